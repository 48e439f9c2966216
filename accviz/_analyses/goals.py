"""Find the threshold that best meets a goal, among all distinct scores."""

import numbers
from bisect import bisect_left
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from accviz._analyses import guarantees
from accviz._analyses.money import gains_of_flagging
from accviz._analyses.study import Study
from accviz._arrays import Floats, Integers
from accviz._counts.binary import BinaryCounter
from accviz._counts.multilabel import MultilabelCounter
from accviz._counts.ranking import Ranking
from accviz._errors import InputError, check_choice, suggestion
from accviz._inputs.options import finite_number, share_argument
from accviz._inputs.prices import Prices, read_prices
from accviz._metrics.label_averages import average_at_cuts
from accviz._metrics.sample_size import share
from accviz._metrics.table import METRICS, Metrics
from accviz._tally import TOLERANCE
from accviz._wording import exact, percent

Objective = Callable[[Metrics], Floats]

# Positives' scores are ruled out a block at a time, and the rest are tried a batch at a time.
BLOCK = 256
BATCH = 1 << 16

# The metric that is made the best of under each limit.
GAINED_UNDER = {
    "min_recall": "precision",
    "min_precision": "recall",
    "min_specificity": "recall",
    "max_flagged": "recall",
    "min_accuracy": "coverage",
    "cost": "cost",
}


@dataclass(frozen=True)
class Goal:
    """The arguments of `Report.best_threshold`, not yet checked."""

    maximize: object = None
    min_recall: object = None
    min_precision: object = None
    min_accuracy: object = None
    cost: object = None
    confidence_level: object = None
    max_flagged: object = None
    min_specificity: object = None
    per_label: object = None

    @classmethod
    def of(cls, given: object) -> "Goal":
        """Take them from a mapping."""
        names = [each.name for each in fields(cls)]
        if not isinstance(given, Mapping):
            example = {"maximize": given} if isinstance(given, str) else {"min_recall": 0.8}
            raise InputError(
                f"goal is {given!r}. Pass a mapping of best_threshold's arguments, "
                f"such as {example}."
            )
        for name in given:
            if name not in names:
                raise InputError(f"goal cannot hold {name!r}. {suggestion(name, names)}")
        return cls(**given)

    @property
    def is_per_label(self) -> bool:
        """Whether each label is to get a threshold of its own."""
        if not isinstance(self.per_label, bool | np.bool_ | None):
            raise InputError(f"per_label is {self.per_label!r}. Pass True or False.")
        return bool(self.per_label)


class OutOfReachError(InputError):
    """A goal that makes sense, and that no threshold meets on these rows."""


@dataclass(frozen=True)
class ChosenGoal:
    """A checked goal: `best_threshold`'s arguments as plain data, and any threshold for it."""

    arguments: dict[str, Any]
    threshold: float | None
    prices: Prices | None = None  # of which `arguments` holds no column

    @property
    def as_given(self) -> dict[str, Any]:
        """A copy of the arguments that sets this goal again."""
        prices = {} if self.prices is None else {"cost": self.prices.given}
        return deepcopy(self.arguments | prices)

    @property
    def kind(self) -> str:
        """The argument that says what is wanted."""
        return next(iter(self.arguments))

    @property
    def optimised(self) -> str:
        """The metric that it makes the best of."""
        return str(self.arguments.get("maximize") or GAINED_UNDER[self.kind])

    @property
    def minimum(self) -> tuple[str, float] | None:
        """The metric that it holds to a minimum, and that minimum."""
        limits = (
            (name, value) for name, value in self.arguments.items() if name.startswith("min_")
        )
        return next(((name.removeprefix("min_"), value) for name, value in limits), None)


def choose_goal(study: Study, given: object, must_be_met: bool = True) -> ChosenGoal:
    """Check a mapping of `best_threshold`'s arguments, and find its threshold."""
    study.slider("goal")
    goal, threshold, prices = Goal.of(given), None, None
    if _single_goal(study, goal)[0] == "cost":
        prices = read_prices(goal.cost, study.dataset)
        goal = replace(goal, cost=prices)
    try:
        threshold = best_threshold(study, goal)
    except OutOfReachError:
        if must_be_met:
            raise
    pairs = _single_goal(study, goal), ("confidence_level", goal.confidence_level)
    arguments = {name: _plain(name, each) for name, each in pairs if each is not None}
    return ChosenGoal(arguments, threshold, prices)


def _plain(name: str, value: Any) -> Any:
    if name == "max_flagged" and _is_count(value):
        return int(value)
    if isinstance(value, Prices):
        return value.described
    return str(value) if isinstance(value, str) else float(value)


def best_threshold(study: Study, goal: Goal) -> float:
    """Give the shortest decimal that best meets one goal."""
    counter = study.slider("best_threshold")
    name, value = _single_goal(study, goal)
    if goal.confidence_level is not None:
        return _guaranteed(study, name, value, goal.confidence_level)
    cut: float | None
    if isinstance(counter, MultilabelCounter):
        cut = _best_for_all_labels(study, counter, _metric(study, value))
    elif not isinstance(counter, BinaryCounter):  # a confidence floor
        cut = _most_coverage(counter.ranking, share_argument(value, name))
    elif name == "maximize":
        metric = _metric(study, value)
        cut = _maximise(counter, lambda metrics: metrics.value(metric), study.default)
    elif name == "cost":
        cut = _least_cost(counter, read_prices(value, study.dataset), study.default)
    elif name == "max_flagged":
        cut = _most_recall(counter.ranking, flagged_share(study, value))
    else:
        cut = _best_with_minimum(counter, name, share_argument(value, name))
    if cut is None:
        raise OutOfReachError(
            f"{name}={value!r} cannot be met: it has no value at any threshold, since a class "
            "has no true rows. Judge a sample that has both classes."
        )
    return threshold_at(study, cut)


def threshold_at(study: Study, cut: float) -> float:
    """Give the threshold to show for a cut."""
    if study.task.defers and cut <= study.ranking.lowest:
        return study.default
    return study.ranking.threshold_for(cut, study.default)


def plateau(metrics: Metrics, thresholds: Floats, name: str, best: float) -> tuple[int, int]:
    """Give the first and last stop of the run around `best` that is within one standard error."""
    estimate = metrics[name]
    at = min(int(thresholds.searchsorted(best)), len(thresholds) - 1)
    worse = np.flatnonzero(~(estimate.value >= estimate.value[at] - estimate.standard_error[at]))
    first = worse[worse < at].max(initial=-1) + 1
    last = worse[worse > at].min(initial=len(thresholds)) - 1
    return int(first), int(last)


def _single_goal(study: Study, goal: Goal) -> tuple[str, object]:
    given = {name: value for name, value in vars(goal).items() if value is not None}
    given = {name: given[name] for name in given if name not in ("confidence_level", "per_label")}
    if goal.is_per_label:
        raise InputError(
            "per_label cannot be part of this goal, which sets one threshold for each model. "
            'Give each report its own, with goal={"maximize": "f1", "per_label": True}.'
        )
    if len(given) > 1:
        raise InputError(f"best_threshold takes one goal, and got {' and '.join(given)}. Keep one.")
    name, value = next(iter(given.items()), ("maximize", study.task.default_goal))
    if name not in study.task.goals:
        raise InputError(study.task.wrong_goal.format(goal=name))
    return name, value


def _metric(study: Study, name: object) -> str:
    goals = [each for each in study.undeferred.names if METRICS[each].better == "higher"]
    check_choice("maximize", name, goals)
    return str(name)


def _least_cost(counter: BinaryCounter, prices: Prices, near: float) -> float | None:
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


def flagged_share(study: Study, limit: object) -> float:
    """Give the share of the weight that `max_flagged` allows."""
    value = -1 if isinstance(limit, bool) else finite_number(limit, "max_flagged")
    if value < 0 or (value > 1 and value % 1):
        raise InputError(
            f"max_flagged is {limit!r}. Pass a whole number of rows, such as 200, "
            "or a share of them, such as 0.05."
        )
    return min(value / float(study.dataset.total.rows), 1) if _is_count(limit) else value


def _is_count(limit: Any) -> bool:
    return isinstance(limit, numbers.Integral) or bool(limit > 1)


def _most_recall(ranking: Ranking, most_flagged: float) -> float | None:
    """Find the lowest score of a positive at which no more than this share is flagged."""
    if not ranking.good.total.weight:
        return None
    room, scores = (most_flagged + TOLERANCE) * ranking.total.weight, ranking.good.scores

    def fits(rank: int) -> bool:
        good, bad = ranking.above(scores[rank])
        return bool(good.weight + bad.weight <= room)

    rank = bisect_left(range(len(scores)), True, key=fits)
    return float(scores[rank]) if rank < len(scores) else np.inf


def _best_with_minimum(counter: BinaryCounter, name: str, minimum: float) -> float | None:
    held, gained, ranking = name.removeprefix("min_"), GAINED_UNDER[name], counter.ranking

    def objective(metrics: Metrics) -> Floats:
        return np.where(metrics.value(held) >= minimum - TOLERANCE, metrics.value(gained), np.nan)

    # Of thresholds that gain alike, take the one that does best on the minimum.
    cut = _maximise(counter, objective, ranking.lowest if held == "recall" else ranking.highest)
    if cut is not None or not ranking.good.total.weight or held == "specificity":
        return cut
    best = _maximise(counter, lambda metrics: metrics.value(held), ranking.lowest)
    assert best is not None
    raise _out_of_reach(name, minimum, ranking, best)


def _out_of_reach(name: str, minimum: float, ranking: Ranking, best_cut: float) -> InputError:
    best = float(share(*ranking.above(best_cut)))
    return OutOfReachError(
        f"{name}={minimum:g} is out of reach. The best {name.removeprefix('min_')} at any "
        f"threshold is {np.floor(best * 1e4 + TOLERANCE * 1e4) / 1e4:g} ({percent(best, 1)}), at "
        f"{exact(ranking.threshold_for(best_cut, best_cut))}. Ask for that or less."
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
    batches = np.split(cuts, range(BATCH, len(cuts), BATCH))
    return _nearest_best(cuts, np.concatenate([evaluate(each, each) for each in batches]), near)


def _nearest_best(cuts: Floats, values: Floats, near: float) -> float | None:
    if not np.isfinite(values).any():
        return None
    best = cuts[values >= np.nanmax(values) - TOLERANCE]
    return float(best[np.abs(best / 2 - near / 2).argmin()])  # halves cannot overflow


def _most_coverage(ranking: Ranking, minimum: float) -> float:
    """Find the lowest floor at which the accepted rows are accurate enough."""
    wrong = ranking.bad.scores
    # Accuracy rises only as a floor passes a wrong answer, so try the floors just past those.
    peaks = np.append(ranking.lowest, np.nextafter(wrong[wrong < ranking.highest], np.inf))
    accuracy = share(*ranking.above(peaks))
    meets = accuracy >= minimum - TOLERANCE
    if not meets.any():
        raise _out_of_reach("min_accuracy", minimum, ranking, float(peaks[np.nanargmax(accuracy)]))
    return float(peaks[meets.argmax()])


def _best_for_all_labels(study: Study, counter: MultilabelCounter, metric: str) -> float | None:
    """Try each score of a label that applies: every multilabel metric peaks at one of those."""
    cuts = np.append(np.unique(counter.ranking.good.scores), np.inf)
    rate, _, average = metric.partition("_")
    if average in ("macro", "weighted"):
        weights = study.undeferred.class_weights(average == "weighted")[:, 0]
        values = average_at_cuts(study.dataset, rate, weights, cuts)
    else:
        values = Metrics(study.dataset, counter.pooled_confusion(cuts)).value(metric)
    return _nearest_best(cuts, values, study.default)


def _guaranteed(study: Study, name: str, value: object, confidence_level: object) -> float:
    if not name.startswith("min_"):
        raise InputError(
            "confidence_level says how surely a minimum must hold. "
            "Pass it with min_recall=, min_precision=, min_specificity= or min_accuracy=."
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
    raise OutOfReachError(
        f"These rows cannot promise {name}={minimum:g} with confidence_level={level:g}. "
        f"{best} Ask for less, or judge more rows."
    )
