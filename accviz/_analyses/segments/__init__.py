"""Weak segments: readable conditions on the features, under which errors gather beyond chance.

`binning` (with `cuts` and `identifiers`) turns each feature into a column of `conditions`, and
`binned_features` holds those columns. `search` tests every *candidate*, which is one condition or
two, on the sums that `counting` makes of the `evidence`.
"""

from accviz._analyses.segments.binned_features import BinnedFeatures, Segment
from accviz._analyses.segments.evidence import Evidence
from accviz._analyses.segments.search import tested, weak_segments

__all__ = ["BinnedFeatures", "Evidence", "Segment", "tested", "weak_segments"]
