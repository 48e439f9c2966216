"""Sampling uncertainty: the sampling design, intervals, tests and resampling.

A metric never works out its own sample size. It gives its counts, or its influence function, to
the dataset's `SamplingDesign`. That returns an effective sample size or a variance, which allows
for weights and groups, and a formula for independent rows turns it into an interval or a test.
"""

from accviz._data.dataset import Dataset
from accviz._stats.cluster_design import ClusterDesign
from accviz._stats.design import SamplingDesign


def design_of(dataset: Dataset) -> SamplingDesign:
    """Return the sampling design of a dataset: of clusters if it has groups, and else of rows."""
    if dataset.clusters is None:
        return SamplingDesign(dataset)
    return ClusterDesign(dataset, dataset.clusters)
