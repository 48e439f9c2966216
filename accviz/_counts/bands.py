"""Count at many thresholds in one pass. A score's *band* is how many of them it clears."""

import numpy as np

from accviz._arrays import Integers
from accviz._tally import Batches, Tally, tally_by


def tally_by_band(
    classes: Integers,
    bands: Integers,
    shape: tuple[int, int],
    weights: Tally | None,
    batches: Batches | None = None,
) -> Tally:
    """Tally rows into a table of (classes, bands)."""
    summed = tally_by(classes * shape[1] + bands, shape[0] * shape[1], weights, batches)
    return summed.map(lambda sums: sums.reshape(*shape, *sums.shape[1:]))


def sum_of_later_bands(by_band: Tally) -> Tally:
    """Give, for each class and threshold, the sum over the bands that clear it."""
    return by_band.map(lambda sums: np.cumsum(sums[:, :0:-1], axis=1)[:, ::-1])


def sum_of_earlier_bands(by_band: Tally) -> Tally:
    """Give, for each class and threshold, the sum over the bands that fall short of it."""
    return by_band.map(lambda sums: np.cumsum(sums[:, :-1], axis=1))
