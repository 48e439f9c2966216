"""Sampling uncertainty: the sampling design, intervals, tests and resampling.

A metric never works out its own sample size. It gives its counts, or its influence function, to
the dataset's `SamplingDesign`. That returns an effective sample size or a variance, which allows
for weights, groups and folds, and a formula for independent rows turns it into an interval or test.
"""

from accviz._data.dataset import Dataset
from accviz._stats.design import SamplingDesign
from accviz._stats.design.cluster_design import ClusterDesign
from accviz._stats.design.cross_validated import CrossValidatedDesign


def design_of(dataset: Dataset) -> SamplingDesign:
    """Return the sampling design of a dataset: of rows or of clusters, and perhaps out of fold."""
    clusters = dataset.clusters
    design = SamplingDesign(dataset) if clusters is None else ClusterDesign(dataset, clusters)
    return CrossValidatedDesign(dataset, design) if dataset.origin.is_refitted else design
