"""Find the threshold that best meets a goal, among all distinct scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from accviz._analyses import guarantees
from accviz._analyses.study import Study
from accviz._arrays import Floats, Integers
from accviz._counts.binary import BinaryCounts
from accviz._counts.multilabel import MultilabelCounts
from accviz._counts.ranking import Ranking
from accviz._errors import InputError, check_choice
from accviz._inputs.options import finite_number, share_argument
from accviz._metrics.decisions import Metrics
from accviz._metrics.intervals import share
from accviz._tally import HAIR
from accviz._wording import exact, percent

Objective = Callable[[Metrics], Floats]

# Positives' scores are ruled out a block at a time, and the rest are tried a batch at a time.
BLOCK = 256
BATCH = 1 << 16

_NOT_GOALS = ("n", "n_correct", "error_rate", "baseline_accuracy", "hamming_loss")


@dataclass(frozen=True)
class Goal:
    """The arguments of `Report.best_threshold`, not yet checked."""

    maximize: object = None
    min_recall: object = None
    min_precision: object = None
    min_accuracy: object = None
    cost: object = None
    confidence_level: object = None


def best_threshold(study: Study, goal: Goal) -> float:
    """Give the shortest decimal that best meets one goal."""
    counts = study.slider("best_threshold")
    name, value = _single_goal(study, goal)
    if goal.confidence_level is not None:
        return _guaranteed(study, name, value, goal.confidence_level)
    cut: float | None
    if isinstance(counts, MultilabelCounts):
        cut = _best_for_all_labels(counts, _metric(study, value), study.default)
    elif not isinstance(counts, BinaryCounts):
        cut = _most_coverage(counts.ranking, share_argument(value, name))
    elif name == "maximize":
        metric = _metric(study, value)
        cut = _maximise(counts, lambda metrics: metrics.value(metric), study.default)
    elif name == "cost":
        cut = _maximise(counts, _saving(value), study.default)
    else:
        cut = _best_with_minimum(counts, name, share_argument(value, name))
    if cut is None:
        raise InputError(
            f"{name}={value!r} cannot be met: it has no value at any threshold, since a class "
            "has no true rows. Judge a sample that has both classes."
        )
    return threshold_at(study, cut)


def threshold_at(study: Study, cut: float) -> float:
    """Give the threshold to show for a cut."""
    if study.dataset.task == "multiclass" and cut <= study.ranking.lowest:
        return study.default
    return study.ranking.threshold_for(cut, study.default)


def _single_goal(study: Study, goal: Goal) -> tuple[str, object]:
    given = {name: value for name, value in vars(goal).items() if value is not None}
    given.pop("confidence_level", None)
    if len(given) > 1:
        raise InputError(f"best_threshold takes one goal, and got {' and '.join(given)}. Keep one.")
    task = study.dataset.task
    default = "f1_micro" if task == "multilabel" else "balanced_accuracy"
    name, value = next(iter(given.items()), ("maximize", default))
    if task == "multiclass" and name != "min_accuracy":
        raise InputError(
            "A multiclass report takes only min_accuracy=, since deferring every row would win "
            "any other goal. For one class, use one_vs_rest(label).best_threshold(...)."
        )
    if task == "multilabel" and name != "maximize":
        raise InputError(
            f"{name} is for one label at a time. Use one_vs_rest(label).best_threshold(...), "
            'or name a metric, such as "f1_micro".'
        )
    if task == "binary" and name == "min_accuracy":
        raise InputError(
            "min_accuracy is for a multiclass report, which defers rows. For a binary one, pass "
            '"accuracy", min_recall= or min_precision=.'
        )
    return name, value


def _metric(study: Study, name: object) -> str:
    check_choice("maximize", name, (n for n in study.undeferred.names if n not in _NOT_GOALS))
    return str(name)


def _saving(cost: object) -> Objective:
    if not isinstance(cost, Mapping) or set(cost) != {"fn", "fp"}:
        raise InputError(
            f"cost is {cost!r}. Give the price of a miss and of a false alarm, "
            'such as {"fn": 10, "fp": 1}.'
        )
    miss, alarm = (finite_number(cost[key], f"cost[{key!r}]") for key in ("fn", "fp"))
    if min(miss, alarm) < 0 or miss + alarm == 0:
        raise InputError(f"cost is {cost!r}. Neither may be negative, and one must be above 0.")
    return lambda metrics: (
        -(miss * metrics.binary["fn"].weight + alarm * metrics.binary["fp"].weight)
        / ((miss + alarm) * metrics.confusion.total.weight)
    )


def _best_with_minimum(counts: BinaryCounts, name: str, minimum: float) -> float | None:
    held, gained = ("recall", "precision") if name == "min_recall" else ("precision", "recall")
    ranking = counts.ranking

    def objective(metrics: Metrics) -> Floats:
        return np.where(metrics.value(held) >= minimum - HAIR, metrics.value(gained), np.nan)

    # Of thresholds that gain alike, take the one that does best on the minimum.
    cut = _maximise(counts, objective, ranking.lowest if held == "recall" else ranking.highest)
    if cut is not None or not ranking.good.total.weight:
        return cut
    best = _maximise(counts, lambda metrics: metrics.value(held), ranking.lowest)
    assert best is not None
    raise _out_of_reach(name, minimum, ranking, best)


def _out_of_reach(name: str, minimum: float, ranking: Ranking, best_cut: float) -> InputError:
    best = float(share(*ranking.above(best_cut)))
    return InputError(
        f"{name}={minimum:g} is out of reach. The best {name.removeprefix('min_')} at any "
        f"threshold is {np.floor(best * 1e4 + HAIR * 1e4) / 1e4:g} ({percent(best, 1)}), at "
        f"{exact(ranking.threshold_for(best_cut, best_cut))}. Ask for that or less."
    )


def _maximise(counts: BinaryCounts, objective: Objective, near: float) -> float | None:
    """Find the best cut for an objective that likes true positives and dislikes false ones.

    Such an objective peaks at a positive's score, or at flagging all or nothing. A block of those
    scores can do no better than its most true positives with its fewest false ones, which rules
    out nearly every block unseen.
    """
    positives, negatives = counts.ranking.ladders

    def evaluate(for_positives: Floats, for_negatives: Floats) -> Floats:
        ranks = positives.rank(for_positives), negatives.rank(for_negatives)
        values = objective(Metrics(counts.dataset, counts.confusion_at_ranks(*ranks)))
        return np.where(np.isnan(values), -np.inf, values)

    starts = np.arange(0, len(positives), BLOCK)
    firsts = positives.scores[starts]
    lasts = positives.scores[np.minimum(starts + BLOCK, len(positives)) - 1]
    ends = np.array([counts.ranking.lowest, np.inf])
    known = np.append(firsts, ends)
    promising: Integers = starts[evaluate(firsts, lasts) >= evaluate(known, known).max() - HAIR]

    ranks = (promising[:, None] + np.arange(BLOCK)).ravel()
    cuts = np.append(positives.scores[ranks[ranks < len(positives)]], ends)
    batches = np.split(cuts, range(BATCH, len(cuts), BATCH))
    return _nearest_best(cuts, np.concatenate([evaluate(each, each) for each in batches]), near)


def _nearest_best(cuts: Floats, values: Floats, near: float) -> float | None:
    if not np.isfinite(values).any():
        return None
    best = cuts[values >= np.nanmax(values) - HAIR]
    return float(best[np.abs(best / 2 - near / 2).argmin()])  # halves cannot overflow


def _most_coverage(ranking: Ranking, minimum: float) -> float:
    """Find the lowest floor at which the accepted rows are accurate enough."""
    wrong = ranking.bad.scores
    # Accuracy rises only as a floor passes a wrong answer, so try the floors just past those.
    peaks = np.append(ranking.lowest, np.nextafter(wrong[wrong < ranking.highest], np.inf))
    accuracy = share(*ranking.above(peaks))
    meets = accuracy >= minimum - HAIR
    if not meets.any():
        raise _out_of_reach("min_accuracy", minimum, ranking, float(peaks[np.nanargmax(accuracy)]))
    return float(peaks[meets.argmax()])


def _best_for_all_labels(counts: MultilabelCounts, metric: str, near: float) -> float | None:
    """Try each score of a label that applies: every multilabel metric peaks at one of those."""
    cuts = np.append(np.unique(counts.ranking.good.scores), np.inf)
    pooled = not metric.endswith(("_macro", "_weighted"))
    step = BATCH * 64 // (1 if pooled else len(counts.dataset.classes))
    values = [
        Metrics(counts.dataset, counts.confusion(batch, pooled)).value(metric)
        for batch in np.split(cuts, range(step, len(cuts), step))
    ]
    return _nearest_best(cuts, np.concatenate(values), near)


def _guaranteed(study: Study, name: str, value: object, confidence_level: object) -> float:
    if not name.startswith("min_"):
        raise InputError(
            "confidence_level says how surely a minimum must hold. "
            "Pass it with min_recall=, min_precision= or min_accuracy=."
        )
    minimum = share_argument(value, name)
    level = share_argument(confidence_level, "confidence_level")
    if not 0.5 <= level < 1:
        raise InputError(f"confidence_level is {level:g}. Pass 0.5 or more and under 1, as 0.95.")
    (cut,) = guarantees.safe_cuts(study.ranking, name, np.array([minimum]), level)
    if not np.isnan(cut):
        return threshold_at(study, float(cut))

    lesser = np.arange(1, 1000) / 1000
    lesser = lesser[lesser < minimum]
    provable = lesser[~np.isnan(guarantees.safe_cuts(study.ranking, name, lesser, level))]
    best = (
        f"The most they can promise is {provable[-1]:g}." if len(provable) else "They are too few."
    )
    raise InputError(
        f"These rows cannot promise {name}={minimum:g} with confidence_level={level:g}. "
        f"{best} Ask for less, or judge more rows."
    )
