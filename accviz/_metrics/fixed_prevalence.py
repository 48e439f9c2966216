"""Intervals where `prevalence=` has set the classes' shares, so only two rates are uncertain.

This is Newcombe's (2011) propagation of imprecision. Recall and specificity share out the normal
quantile as the cosine and the sine of an angle, each moves to its Wilson limit for its share, and a
metric's interval is the range that it covers as the angle goes round.
"""

from dataclasses import replace

import numpy as np

from accviz._arrays import Floats
from accviz._data.tally import Tally, ratio
from accviz._metrics.confusion import ConfusionStatistics as Stats
from accviz._stats.intervals import Estimate
from accviz._stats.sample_size import Z_95, effective_size, proportion_shifts, share

# So many leave an end short by at most half a percent of its distance from the value.
ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


def plausible_counts(stats: Stats) -> Stats:
    """Give the counts at each angle, along a further last axis."""
    confusion = stats.confusion
    right, wrong, support = confusion.hits, confusion.misses, confusion.support
    correlation = np.zeros(right.weight.shape[1:])
    if right.by_cluster is not None:  # a group can be hard for both classes, or score high in both
        first, second = proportion_shifts(right, support)
        spread = np.sqrt((first**2).sum(axis=-1) * (second**2).sum(axis=-1))
        correlation = np.nan_to_num(ratio((first * second).sum(axis=-1), spread)).clip(-1, 1)
    lag = np.stack([0 * correlation, np.arccos(correlation)])[..., None]
    z = Z_95 * np.cos(ANGLES - lag)

    rate, n = share(right, wrong)[..., None], effective_size(right, wrong)[..., None]
    moved = (n * rate + z**2 / 2 + z * np.sqrt(n * rate * (1 - rate) + z**2 / 4)) / (n + z**2)
    hits, misses = (
        Tally.of_rows(support.weight[..., None] * each.clip(0, 1)) for each in (moved, 1 - moved)
    )
    cells = replace(confusion, hits=hits, misses=misses, false_alarms=misses[::-1])
    return Stats(stats.dataset, replace(cells, right=hits.sum(), wrong=misses.sum()))


def estimate(value: Floats, plausible: Floats) -> Estimate:
    """Give a metric the range of its values over the angles."""
    ends = np.fmin.reduce(plausible, axis=-1), np.fmax.reduce(plausible, axis=-1)
    return Estimate(value, *ends).around(value)
