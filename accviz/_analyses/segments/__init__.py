"""Weak segments: readable rules for the rows where errors gather beyond chance.

`binning` (with `cuts` and `identifiers`) turns each feature into a column of `conditions`, the
`binned_features` holds those columns, and `search` tests every condition and pair on `counting`'s sums.
"""

from accviz._analyses.segments.binned_features import BinnedFeatures, Segment
from accviz._analyses.segments.search import group_p_values, weak_segments

__all__ = ["BinnedFeatures", "Segment", "group_p_values", "weak_segments"]
