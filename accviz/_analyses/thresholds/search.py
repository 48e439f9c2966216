"""Search all the distinct scores for the cut that best meets a goal.

A search gives None where the goal has no value at any cut, as when a class has no true rows.
"""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.money import gains_of_flagging
from accviz._arrays import Floats, Integers, chunks
from accviz._counts.binary import BinaryCounter
from accviz._counts.multilabel import MultilabelCounter
from accviz._counts.ranking import Ranking
from accviz._data.tally import TOLERANCE
from accviz._errors import InputError
from accviz._inputs.columns.prices import Prices
from accviz._metrics.label_averages import average_at_cuts
from accviz._metrics.table import Metrics
from accviz._stats.sample_size import share
from accviz._text.wording import exact, percent

Objective = Callable[[Metrics], Floats]

# The positives' scores are ruled out so many at a time.
BLOCK = 256


class OutOfReachError(InputError):
    """A goal that makes sense, and that no threshold meets on these rows."""


def best_metric(counter: BinaryCounter, metric: str, near: float) -> float | None:
    """Find the cut with the most of a metric. Of equals, take the one nearest to `near`."""
    return _maximise(counter, lambda metrics: metrics.value(metric), near)


def least_cost(counter: BinaryCounter, prices: Prices, near: float) -> float | None:
    """Find the cheapest cut. Only a few scores need trying, if every error has the same price."""
    of, dataset = prices.of_cell, counter.dataset
    miss, alarm = of["fn"] - of["tp"], of["fp"] - of["tn"]
    if not prices.columns and miss >= 0 and alarm >= 0:

        def objective(metrics: Metrics) -> Floats:  # from -1 to 0
            errors = miss * metrics.binary["fn"].weight + alarm * metrics.binary["fp"].weight
            return np.asarray(-errors / ((miss + alarm) * metrics.confusion.total.weight))

        return _maximise(counter, objective, near)
    cuts, level = np.unique(counter.scores.values, return_inverse=True)
    gains = np.bincount(level, gains_of_flagging(prices, dataset))
    savings = np.append(np.cumsum(gains[::-1])[::-1], 0) / (np.abs(gains).sum() or 1)
    return _nearest_best(np.append(cuts.astype(np.float64), np.inf), savings, near)


def most_recall(ranking: Ranking, most_flagged: float) -> float | None:
    """Find the lowest score of a positive at which no more than this share is flagged."""
    if not ranking.positives.total.weight:
        return None
    room, scores = (most_flagged + TOLERANCE) * ranking.total.weight, ranking.positives.scores

    def fits(rank: int) -> bool:
        good, bad = ranking.above(scores[rank])
        return bool(good.weight + bad.weight <= room)

    rank = bisect_left(range(len(scores)), True, key=fits)
    return float(scores[rank]) if rank < len(scores) else np.inf


def best_with_minimum(
    counter: BinaryCounter, name: str, minimum: float, gained: str
) -> float | None:
    """Find the most of the metric `gained` under a minimum, which `name` gives as "min_recall"."""
    held, ranking = name.removeprefix("min_"), counter.ranking

    def objective(metrics: Metrics) -> Floats:
        return np.where(metrics.value(held) >= minimum - TOLERANCE, metrics.value(gained), np.nan)

    # Of thresholds that gain alike, take the one that does best on the minimum.
    cut = _maximise(counter, objective, ranking.lowest if held == "recall" else ranking.highest)
    if cut is not None or not ranking.positives.total.weight or held == "specificity":
        return cut
    best = best_metric(counter, held, ranking.lowest)
    assert best is not None
    raise _out_of_reach(name, minimum, ranking, best)


def most_coverage(ranking: Ranking, minimum: float) -> float:
    """Find the lowest floor at which the accepted rows are accurate enough."""
    wrong = ranking.negatives.scores
    # Accuracy rises only as a floor passes a wrong answer, so try the floors just past those.
    peaks = np.append(ranking.lowest, np.nextafter(wrong[wrong < ranking.highest], np.inf))
    accuracy = share(*ranking.above(peaks))
    meets = accuracy >= minimum - TOLERANCE
    if not meets.any():
        raise _out_of_reach("min_accuracy", minimum, ranking, float(peaks[np.nanargmax(accuracy)]))
    return float(peaks[meets.argmax()])


def best_for_all_labels(study: Study, counter: MultilabelCounter, metric: str) -> float | None:
    """Try each score of a label that applies: every multilabel metric peaks at one of those."""
    cuts = counter.peaks
    rate, _, average = metric.partition("_")
    if average in ("macro", "weighted"):
        weights = study.undeferred.class_weights(average == "weighted")[:, 0]
        values = average_at_cuts(study.dataset, rate, weights, cuts)
    else:
        values = Metrics(study.dataset, counter.pooled_at_peaks).value(metric)
    return _nearest_best(cuts, values, study.default)


def _out_of_reach(name: str, minimum: float, ranking: Ranking, best_cut: float) -> InputError:
    best = float(share(*ranking.above(best_cut)))
    return OutOfReachError(
        name,
        f"={minimum:g} is out of reach. The best {name.removeprefix('min_')} at any "
        f"threshold is {np.floor(best * 1e4 + TOLERANCE * 1e4) / 1e4:g} ({percent(best, 1)}), at "
        f"{exact(ranking.threshold_for(best_cut, best_cut))}.",
        "Ask for that or less.",
    )


def _maximise(counter: BinaryCounter, objective: Objective, near: float) -> float | None:
    """Find the best cut for an objective that likes true positives and dislikes false ones.

    Such an objective peaks at a positive's score, or at flagging all or nothing. A block of those
    scores can do no better than its most true positives with its fewest false ones, which rules
    out nearly every block unseen.
    """
    positives, negatives = counter.ranking.parts

    def evaluate(for_positives: Floats, for_negatives: Floats) -> Floats:
        ranks = positives.rank(for_positives), negatives.rank(for_negatives)
        values = objective(Metrics(counter.dataset, counter.confusion_at_ranks(*ranks)))
        return np.where(np.isnan(values), -np.inf, values)

    starts = np.arange(0, len(positives), BLOCK)
    firsts = positives.scores[starts]
    lasts = positives.scores[np.minimum(starts + BLOCK, len(positives)) - 1]
    ends = np.array([counter.ranking.lowest, np.inf])
    known = np.append(firsts, ends)
    promising: Integers = starts[
        evaluate(firsts, lasts) >= evaluate(known, known).max() - TOLERANCE
    ]

    ranks = (promising[:, None] + np.arange(BLOCK)).ravel()
    cuts = np.append(positives.scores[ranks[ranks < len(positives)]], ends)
    values = np.concatenate([evaluate(cuts[run], cuts[run]) for run in chunks(len(cuts))])
    return _nearest_best(cuts, values, near)


def _nearest_best(cuts: Floats, values: Floats, near: float) -> float | None:
    if not np.isfinite(values).any():
        return None
    best = cuts[values >= np.nanmax(values) - TOLERANCE]
    return float(best[np.abs(best / 2 - near / 2).argmin()])  # halves cannot overflow
