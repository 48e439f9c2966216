"""Count at many thresholds in one pass. A score's *band* is how many of them it clears."""

import numpy as np

from accviz._arrays import Array, Floats, Integers, chunks
from accviz._data.tally import Clusters, Tally, tally_by
from accviz._threads import THREAD_CHUNK, in_parallel

# Up to so many cuts, comparing with each is quicker than a binary search with its random branches.
MAX_COMPARED = 200


def bands_of(values: Array, cuts: Floats) -> Integers:
    """Count the rising cuts that each value reaches, in the narrowest type that holds that."""
    flat, dtype = values.ravel(), np.min_scalar_type(len(cuts))
    bands = np.zeros(len(flat), dtype)

    def fill(run: slice) -> None:
        own, counts = flat[run].astype(np.float64, copy=False), bands[run]
        if len(cuts) > MAX_COMPARED:
            counts[:] = cuts.searchsorted(own, "right")
        else:
            for cut in cuts:
                counts += (own >= cut).view(np.uint8)

    in_parallel(fill, chunks(len(flat), size=THREAD_CHUNK), len(flat))
    return bands.reshape(values.shape)


def tally_by_band(
    classes: Integers,
    bands: Integers,
    shape: tuple[int, int],
    weights: Tally | None,
    clusters: Clusters | None = None,
) -> Tally:
    """Tally rows into a table of (classes, bands)."""
    summed = tally_by(classes * shape[1] + bands, shape[0] * shape[1], weights, clusters)
    return summed.map(lambda sums: sums.reshape(*shape, *sums.shape[1:]))


def later_sums(by_band: Array) -> Array:
    """Give, for each threshold, the sum along the last axis over the bands that clear it."""
    return np.cumsum(by_band[..., :0:-1], axis=-1)[..., ::-1]


def sum_of_later_bands(by_band: Tally) -> Tally:
    """Give, for each class and threshold, the sum over the bands that clear it."""
    return by_band.map(lambda sums: np.cumsum(sums[:, :0:-1], axis=1)[:, ::-1])


def sum_of_earlier_bands(by_band: Tally) -> Tally:
    """Give, for each class and threshold, the sum over the bands that fall short of it."""
    return by_band.map(lambda sums: np.cumsum(sums[:, :-1], axis=1))
