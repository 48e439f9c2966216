"""Report pickles of format 1 import this name from here."""

from accviz._formats.migrations import stand_in

Tally = stand_in("tally")
