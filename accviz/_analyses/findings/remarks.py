"""A `Finding` that an earlier release pickled imports its class from here."""

from accviz._findings.finding import Finding as Finding
