"""Search all the distinct scores for the cut that best meets a goal.

A search returns None where the goal has no value at any cut, as when a class has no true rows.
"""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from accviz._analyses.study import Study
from accviz._arrays import Floats, chunks
from accviz._counts.binary import BinaryCounter
from accviz._counts.multilabel import MultilabelCounter
from accviz._counts.ranking import Ranking
from accviz._data.tally import TOLERANCE, share
from accviz._errors import InputError
from accviz._inputs.columns.prices import Prices, rows_of_true_class
from accviz._metrics.label_averages import average_at_cuts
from accviz._metrics.table import Metrics
from accviz._text.wording import exact, percent

Objective = Callable[[Metrics], Floats]

# The number of positives' scores that `_maximise` can rule out at once.
BLOCK = 256
# Up to this many, it is quicker to try them all than to rule any out.
FEW_POSITIVES = 4000


class OutOfReachError(InputError):
    """A goal that makes sense, and that no threshold meets on these rows."""


def best_metric(counter: BinaryCounter, metric: str, near: float) -> float | None:
    """Return the cut that maximises a metric. Among ties, take the one nearest to `near`."""
    return _maximise(counter, lambda metrics: metrics.value(metric), near)


def least_cost(counter: BinaryCounter, prices: Prices, near: float) -> float | None:
    """Return the cheapest cut. Among ties, take the one nearest to `near`.

    If prices are the same for every row, and no error is cheaper than the right answer, branch and
    bound applies. Otherwise the saving is summed at every distinct score.
    """
    price = prices.of_cell
    miss, alarm = price["fn"] - price["tp"], price["fp"] - price["tn"]
    if not prices.columns and miss >= 0 and alarm >= 0:

        def objective(metrics: Metrics) -> Floats:  # from -1 to 0, so `TOLERANCE` suits it
            errors = miss * metrics.binary["fn"].weight + alarm * metrics.binary["fp"].weight
            return np.asarray(-errors / ((miss + alarm) * metrics.confusion.total.weight))

        return _maximise(counter, objective, near)
    cuts, cut_of_row = np.unique(counter.scores.values, return_inverse=True)
    gain_if_flagged = np.where(rows_of_true_class("tp", counter.dataset), miss, -alarm)
    gains = np.bincount(cut_of_row, gain_if_flagged * counter.dataset.row_weights)
    savings = np.append(np.cumsum(gains[::-1])[::-1], 0) / (np.abs(gains).sum() or 1)
    return _nearest_best(np.append(cuts.astype(np.float64), np.inf), savings, near)


def most_recall(ranking: Ranking, max_share: float) -> float | None:
    """Return the lowest positive's score that flags at most the share `max_share`, or infinity."""
    if not ranking.positives.total.weight:
        return None
    max_weight, scores = (max_share + TOLERANCE) * ranking.total.weight, ranking.positives.scores

    def fits(rank: int) -> bool:
        hits, false_alarms = ranking.above(scores[rank])
        return bool(hits.weight + false_alarms.weight <= max_weight)

    rank = bisect_left(range(len(scores)), True, key=fits)
    return float(scores[rank]) if rank < len(scores) else np.inf


def best_with_minimum(
    counter: BinaryCounter, name: str, minimum: float, maximised: str
) -> float | None:
    """Return the cut that maximises the metric `maximised`, subject to a minimum on another.

    `name` is the goal's argument, such as "min_recall". Raise an error if no cut meets the minimum.
    """
    limited, ranking = name.removeprefix("min_"), counter.ranking

    def objective(metrics: Metrics) -> Floats:
        meets = metrics.value(limited) >= minimum - TOLERANCE
        return np.where(meets, metrics.value(maximised), np.nan)

    # Among ties, take the cut that does best on the limited metric.
    cut = _maximise(counter, objective, ranking.lowest if limited == "recall" else ranking.highest)
    if cut is not None or not ranking.positives.total.weight or limited == "specificity":
        return cut
    best = best_metric(counter, limited, ranking.lowest)
    assert best is not None
    raise _out_of_reach(name, minimum, ranking, best)


def most_coverage(ranking: Ranking, minimum: float) -> float:
    """Return the lowest confidence floor at which the accepted rows reach an accuracy."""
    wrong = ranking.negatives.scores
    # Accuracy rises only as a floor passes a wrong answer, so try the floors just past those.
    peaks = np.append(ranking.lowest, np.nextafter(wrong[wrong < ranking.highest], np.inf))
    accuracy = share(*ranking.above(peaks))
    meets = accuracy >= minimum - TOLERANCE
    if not meets.any():
        raise _out_of_reach("min_accuracy", minimum, ranking, float(peaks[np.nanargmax(accuracy)]))
    return float(peaks[meets.argmax()])


def best_for_all_labels(study: Study, counter: MultilabelCounter, metric: str) -> float | None:
    """Return the one cut for all labels that maximises a multilabel metric.

    Every such metric peaks at the score of a true label, or where nothing is flagged.
    """
    cuts = counter.peaks
    rate, _, average = metric.partition("_")
    if average in ("macro", "weighted"):
        weights = study.undeferred.class_weights(average == "weighted")[:, 0]
        values = average_at_cuts(study.dataset, rate, weights, cuts)
    else:
        values = Metrics(study.dataset, counter.pooled_at_peaks).value(metric)
    return _nearest_best(cuts, values, study.default)


def _out_of_reach(name: str, minimum: float, ranking: Ranking, best_cut: float) -> InputError:
    """Return the error for an unreachable minimum. It quotes the best value, rounded down."""
    best = float(share(*ranking.above(best_cut)))
    return OutOfReachError(
        name,
        f"={minimum:g} is out of reach. The best {name.removeprefix('min_')} at any "
        f"threshold is {np.floor(best * 1e4 + TOLERANCE * 1e4) / 1e4:g} ({percent(best, 1)}), at "
        f"{exact(ranking.threshold_for(best_cut, best_cut))}.",
        "Ask for that or less.",
    )


def _maximise(counter: BinaryCounter, objective: Objective, near: float) -> float | None:
    """Return the cut that maximises an objective, by branch and bound.

    The objective must not fall with more true positives, nor rise with more false positives. It
    then peaks at a positive's score, or at flagging all or nothing. Those scores are split into
    blocks. No cut in a block can beat the block's most true positives combined with its fewest
    false positives, and that bound rules out nearly every block without evaluating its cuts.
    """
    positives, negatives = counter.ranking.parts
    if len(positives) <= FEW_POSITIVES:
        cuts, counts = counter.at_peaks
        return _nearest_best(cuts, objective(Metrics(counter.dataset, counts)), near)

    def evaluate(positive_cuts: Floats, negative_cuts: Floats, if_nan: float = -np.inf) -> Floats:
        ranks = positives.rank(positive_cuts), negatives.rank(negative_cuts)
        values = objective(Metrics(counter.dataset, counter.confusion_at_ranks(*ranks)))
        return np.where(np.isnan(values), if_nan, values)

    starts = np.arange(0, len(positives), BLOCK)
    firsts = positives.scores[starts]
    lasts = positives.scores[np.minimum(starts + BLOCK, len(positives)) - 1]
    ends = np.array([counter.ranking.lowest, np.inf])
    probes = np.append(firsts, ends)
    upper_bounds = evaluate(firsts, lasts, if_nan=np.inf)  # no value there rules nothing out
    promising = starts[upper_bounds >= evaluate(probes, probes).max() - TOLERANCE]

    ranks = (promising[:, None] + np.arange(BLOCK)).ravel()
    cuts = np.append(positives.scores[ranks[ranks < len(positives)]], ends)
    values = np.concatenate([evaluate(cuts[run], cuts[run]) for run in chunks(len(cuts))])
    return _nearest_best(cuts, values, near)


def _nearest_best(cuts: Floats, values: Floats, near: float) -> float | None:
    """Return the cut with the highest value, and among ties the one nearest to `near`."""
    if not np.isfinite(values).any():
        return None
    best = cuts[values >= np.nanmax(values) - TOLERANCE]
    return float(best[np.abs(best / 2 - near / 2).argmin()])  # halves cannot overflow
