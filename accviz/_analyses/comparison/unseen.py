"""How far two models could differ on kinds of rows that this sample happens not to have.

Where they agree on nearly every row, a variance that is estimated from the rest is near 0. That
does for a test of no difference, but it cannot show that a model is at most a little worse.
"""

from dataclasses import replace

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._data.tally import Tally
from accviz._metrics.table import METRICS, Metrics
from accviz._stats.distributions import Z_95


def unseen_change(sweep: ThresholdSweep, metric: str) -> float:
    """Return how far a metric would move if one class lost as many hits as could go unseen.

    That is the share z² / (n + z²) of the class: Wilson's upper limit for 0 events in n rows.
    """
    counts = sweep.metrics.confusion
    support = counts.support[:, 0]
    sizes = sweep.study.design.minimum_size(support)
    unseen = np.nan_to_num(support.weight * Z_95**2 / (sizes + Z_95**2))
    if sweep.costs is not None and METRICS[metric].is_money:
        prices, order = sweep.costs.prices.of_cell, 1 if sweep.dataset.classes.positive else -1
        pairs = (("fp", "tn"), ("fn", "tp"))[::order]
        of_error = [np.mean(np.abs(prices[wrong] - prices[right])) for wrong, right in pairs]
        return float(np.max(unseen * of_error) * counts.total.rows[0] / counts.total.weight[0])
    if not sweep.has(metric):
        return 0.0

    # One column for the smallest class and one for the largest, each lost to the other.
    ends = np.where(unseen > 0, support.weight, np.inf).argmin(), support.weight.argmax()
    lost, gained = np.zeros((2, len(unseen), 2))
    for column, (loser, gainer) in enumerate((ends, ends[::-1])):
        lost[loser, column] = min(unseen[loser], counts.hits.weight[loser, 0])
        gained[gainer if gainer != loser else loser - 1, column] = lost[loser, column]

    def moved(tally: Tally, by: Floats) -> Tally:
        return Tally.of_rows(np.maximum(tally.weight + by, 0))

    rows = np.minimum(lost.sum(axis=0), counts.right.weight)
    changed = replace(
        counts.with_overlap(lambda overlap: moved(overlap, -rows)),
        hits=moved(counts.hits, -lost),
        misses=moved(counts.misses, lost),
        false_alarms=moved(counts.false_alarms, gained),
        right=moved(counts.right, -rows),
        wrong=moved(counts.wrong, rows),
    )
    changes = Metrics(sweep.dataset, changed).value(metric) - sweep.value(metric, 0)
    return float(np.nan_to_num(np.abs(changes)).max())
