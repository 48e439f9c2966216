"""Count at many thresholds in one pass. A score's *band* is how many of them it clears."""

import numpy as np

from accviz._arrays import Array, Integers
from accviz._tally import Tally, tally_by


def tally_by_band(
    classes: Integers, bands: Integers, shape: tuple[int, int], weights: Tally | None
) -> Tally:
    """Tally rows into a table of (classes, bands)."""
    summed = tally_by(classes * shape[1] + bands, shape[0] * shape[1], weights)
    return summed.map(lambda sums: sums.reshape(shape))


def sum_of_later_bands(by_band: Array) -> Array:
    """Give, for each threshold, the sum over the bands that clear it."""
    return np.cumsum(by_band[..., :0:-1], axis=-1)[..., ::-1]


def sum_of_earlier_bands(by_band: Array) -> Array:
    """Give, for each threshold, the sum over the bands that fall short of it."""
    return np.cumsum(by_band[..., :-1], axis=-1)
