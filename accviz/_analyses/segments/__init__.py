"""Weak segments: readable conditions on the features, under which errors gather beyond chance.

`binning` (with `cuts` and `identifiers`) turns each feature into a column of `conditions`, and
`binned_features` holds those columns. `search` tests every *candidate*, which is one condition or
two, on the sums that `counting` gives.
"""

from accviz._analyses.segments.binned_features import BinnedFeatures, Segment
from accviz._analyses.segments.search import group_p_values, weak_segments

__all__ = ["BinnedFeatures", "Segment", "group_p_values", "weak_segments"]
