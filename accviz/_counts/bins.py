"""Count at many thresholds in one pass, by putting the scores into bins.

A score's *bin* is the number of thresholds that it is at or above, so n thresholds make n + 1 bins.
A score is flagged at threshold i, counting from 0, exactly when its bin is greater than i.
"""

import numpy as np

from accviz._arrays import Array, Floats, Integers, chunks
from accviz._data.tally import Clusters, Tally, tally_by
from accviz._threads import THREAD_CHUNK, in_parallel

# Up to this many cuts, comparing with each is faster than a binary search, which branches randomly.
MAX_COMPARED = 200


def bins_of(values: Array, cuts: Floats) -> Integers:
    """Return each value's bin among ascending cuts, in the narrowest integer type that fits."""
    flat, dtype = values.ravel(), np.min_scalar_type(len(cuts))
    bins = np.zeros(len(flat), dtype)

    def fill(rows: slice) -> None:
        chunk, counts = flat[rows].astype(np.float64, copy=False), bins[rows]
        if len(cuts) > MAX_COMPARED:
            counts[:] = cuts.searchsorted(chunk, "right")
        else:
            for cut in cuts:
                counts += (chunk >= cut).view(np.uint8)

    in_parallel(fill, chunks(len(flat), size=THREAD_CHUNK), len(flat))
    return bins.reshape(values.shape)


def tally_by_bin(
    classes: Integers,
    bins: Integers,
    shape: tuple[int, int],
    weights: Tally | None,
    clusters: Clusters | None = None,
) -> Tally:
    """Tally rows by class and bin, into a table whose `shape` is (classes, bins)."""
    summed = tally_by(classes * shape[1] + bins, shape[0] * shape[1], weights, clusters)
    return summed.map(lambda sums: sums.reshape(*shape, *sums.shape[1:]))


def sum_bins_above(by_bin: Array) -> Array:
    """Return, for each threshold, the sum of the bins at or above it. Bins are the last axis."""
    return np.cumsum(by_bin[..., :0:-1], axis=-1)[..., ::-1]


def sum_above(by_bin: Tally) -> Tally:
    """Turn a tally of (classes, bins) into one of the rows at or above each threshold."""
    return by_bin.map(lambda sums: np.cumsum(sums[:, :0:-1], axis=1)[:, ::-1])


def sum_below(by_bin: Tally) -> Tally:
    """Turn a tally of (classes, bins) into one of the rows below each threshold."""
    return by_bin.map(lambda sums: np.cumsum(sums[:, :-1], axis=1))
