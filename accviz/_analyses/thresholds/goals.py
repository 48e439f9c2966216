"""Check a goal, and get its threshold from `threshold_search`, or for a promise `guarantees`."""

import numbers
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds import guarantees, search
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._arrays import Floats
from accviz._counts.binary import BinaryCounter
from accviz._counts.multilabel import MultilabelCounter
from accviz._errors import InputError, listing
from accviz._inputs.columns.prices import Prices, read_prices
from accviz._inputs.options import finite_number, share_argument
from accviz._metrics.names import canonical_name, find_metric, metric_suggestion
from accviz._metrics.table import METRICS, Metrics
from accviz._text.phrases import InPython, Keyword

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
                "goal",
                f"is {given!r}.",
                f"Pass a mapping of best_threshold's arguments, such as {example}.",
            )
        known = {canonical_name(str(name)): value for name, value in given.items()}
        for name in given:
            if canonical_name(str(name)) not in names:
                raise InputError("goal", f"cannot hold {name!r}.", metric_suggestion(name, names))
        if len(known) < len(given):
            raise InputError("goal", f"names one limit twice, among {listing(given)}.", "Keep one.")
        return cls(**known)

    @property
    def is_per_label(self) -> bool:
        """Whether each label is to get a threshold of its own."""
        if not isinstance(self.per_label, bool | np.bool_ | None):
            raise InputError("per_label", f"is {self.per_label!r}.", "Pass True or False.")
        return bool(self.per_label)

    def given(self, but: tuple[str, ...] = ()) -> dict[str, object]:
        """Give the arguments that were passed, `but` for some."""
        pairs = vars(self).items()
        return {name: value for name, value in pairs if value is not None and name not in but}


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
    def is_guarantee(self) -> bool:
        """Whether its minimum must hold on new data, with a `confidence_level`."""
        return "confidence_level" in self.arguments

    @property
    def is_per_label(self) -> bool:
        """Whether each label has a threshold of its own for it."""
        return "per_label" in self.arguments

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
    return canonical_name(value) if isinstance(value, str) else float(value)


def best_threshold(study: Study, goal: Goal) -> float:
    """Give the shortest decimal that best meets one goal."""
    counter = study.slider("best_threshold")
    name, value = _single_goal(study, goal)
    if goal.confidence_level is not None:
        return _guaranteed(study, name, value, goal.confidence_level)
    cut: float | None
    if isinstance(counter, MultilabelCounter):
        cut = search.best_for_all_labels(study, counter, _metric(study, value))
    elif not isinstance(counter, BinaryCounter):  # a confidence floor
        cut = search.most_coverage(counter.ranking, share_argument(value, name))
    elif name == "maximize":
        cut = search.best_metric(counter, _metric(study, value), study.default)
    elif name == "cost":
        cut = search.least_cost(counter, read_prices(value, study.dataset), study.default)
    elif name == "max_flagged":
        cut = search.most_recall(counter.ranking, flagged_share(study, value))
    else:
        cut = search.best_with_minimum(
            counter, name, share_argument(value, name), GAINED_UNDER[name]
        )
    if cut is None:
        raise OutOfReachError(
            name,
            f"={value!r} cannot be met: it has no value at any threshold, since a class has no "
            "true rows.",
            "Judge a sample that has both classes.",
        )
    return threshold_at(study, cut)


def threshold_at(study: Study, cut: float) -> float:
    """Give the threshold to show for a cut."""
    if study.task.defers and cut <= study.ranking.lowest:
        return study.default
    return study.ranking.threshold_for(cut, study.default)


def flagged_share(study: Study, limit: object) -> float:
    """Give the share of the weight that `max_flagged` allows."""
    value = -1 if isinstance(limit, bool) else finite_number(limit, "max_flagged")
    if value < 0 or (value > 1 and value % 1):
        raise InputError(
            "max_flagged",
            f"is {limit!r}.",
            "Pass a whole number of rows, such as 200, or a share of them, such as 0.05.",
        )
    return min(value / float(study.dataset.total.rows), 1) if _is_count(limit) else value


def plateau(metrics: Metrics, thresholds: Floats, name: str, best: float) -> tuple[int, int]:
    """Give the first and last stop of the run around `best` that is within one standard error."""
    estimate = metrics[name]
    at = min(int(thresholds.searchsorted(best)), len(thresholds) - 1)
    worse = np.flatnonzero(~(estimate.value >= estimate.value[at] - estimate.standard_error[at]))
    first = worse[worse < at].max(initial=-1) + 1
    last = worse[worse > at].min(initial=len(thresholds)) - 1
    return int(first), int(last)


def _single_goal(study: Study, goal: Goal) -> tuple[str, object]:
    given = goal.given(but=("confidence_level", "per_label"))
    if goal.is_per_label:
        raise InputError(
            "per_label",
            "cannot be part of this goal, which sets one threshold for each model.",
            InPython('Give each report its own, with goal={"maximize": "f1", "per_label": True}.'),
        )
    if len(given) > 1:
        raise InputError(
            "best_threshold", f"takes one goal, and got {' and '.join(given)}.", "Keep one."
        )
    name, value = next(iter(given.items()), ("maximize", study.task.default_goal))
    if name not in study.task.goals:
        raise InputError(name, *study.task.wrong_goal)
    return name, value


def _metric(study: Study, name: object) -> str:
    goals = [each for each in study.undeferred.names if METRICS[each].better == "higher"]
    return find_metric("maximize", name, goals)


def _is_count(limit: Any) -> bool:
    return isinstance(limit, numbers.Integral) or bool(limit > 1)


def _guaranteed(study: Study, name: str, value: object, confidence_level: object) -> float:
    if not name.startswith("min_"):
        raise InputError(
            "confidence_level",
            "says how surely a minimum must hold.",
            InPython(
                "Pass it with min_recall=, min_precision=, min_specificity= or min_accuracy=.",
                otherwise=("Pass it with a minimum, such as ", Keyword("min_recall", 0.8), "."),
            ),
        )
    minimum = share_argument(value, name)
    level = share_argument(confidence_level, "confidence_level")
    if not 0.5 <= level < 1:
        raise InputError(
            "confidence_level", f"is {level:g}.", "Pass 0.5 or more and under 1, as 0.95."
        )
    (cut,) = guarantees.safe_cuts(study.ranking, name, np.array([minimum]), level)
    if not np.isnan(cut):
        return threshold_at(study, float(cut))

    lesser = np.arange(1, 1000) / 1000  # to say, to three decimals, what could be promised
    lesser = lesser[lesser < minimum]
    provable = lesser[~np.isnan(guarantees.safe_cuts(study.ranking, name, lesser, level))]
    best = (
        f"The most they can promise is {provable[-1]:g}." if len(provable) else "They are too few."
    )
    raise OutOfReachError(
        None,
        (
            ("These rows cannot promise ", Keyword(name), f"{minimum:g}"),
            (" with ", Keyword("confidence_level"), f"{level:g}. {best}"),
        ),
        "Ask for less, or judge more rows.",
    )
