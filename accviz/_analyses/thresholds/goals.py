"""Validate a goal, and get its threshold from `search`, or from `guarantees` for a guarantee."""

import numbers
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds import guarantees, search
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._arrays import Floats
from accviz._counts.binary import BinaryCounter
from accviz._counts.multilabel import MultilabelCounter
from accviz._data.tally import TOLERANCE
from accviz._errors import InputError, listing
from accviz._inputs.columns.prices import Prices, read_prices
from accviz._inputs.options import finite_number, share_argument
from accviz._metrics.names import canonical_name, find_metric, metric_suggestion
from accviz._metrics.table import METRICS, Metrics, prediction_metrics
from accviz._text.phrases import InPython, Keyword

# The metric that is optimised under each kind of goal, other than `maximize`.
METRIC_OPTIMISED_BY = {
    "min_recall": "precision",
    "min_precision": "recall",
    "min_specificity": "recall",
    "max_flagged": "recall",
    "min_accuracy": "coverage",
    "cost": "cost",
}


@dataclass(frozen=True)
class Goal:
    """The arguments of `Report.best_threshold`, not yet validated."""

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
    def of(cls, mapping: object) -> "Goal":
        """Return the goal in a mapping, whose keys may use aliases such as "min_sensitivity"."""
        names = [field.name for field in fields(cls)]
        if not isinstance(mapping, Mapping):
            example = {"maximize": mapping} if isinstance(mapping, str) else {"min_recall": 0.8}
            cure = f"Pass a mapping of best_threshold's arguments, such as {example}."
            raise InputError("goal", f"is {mapping!r}.", cure)
        arguments = {canonical_name(str(name)): value for name, value in mapping.items()}
        for name in mapping:
            if canonical_name(str(name)) not in names:
                raise InputError(
                    "goal", f"cannot contain {name!r}.", metric_suggestion(name, names)
                )
        if len(arguments) < len(mapping):
            cause = f"names one limit twice, among {listing(mapping)}."
            raise InputError("goal", cause, "Keep one.")
        return cls(**arguments)

    @property
    def is_per_label(self) -> bool:
        """Whether each label is to get a threshold of its own."""
        if not isinstance(self.per_label, bool | np.bool_ | None):
            raise InputError("per_label", f"is {self.per_label!r}.", "Pass True or False.")
        return bool(self.per_label)

    def passed(self, excluding: tuple[str, ...]) -> dict[str, object]:
        """Return the arguments that are not None, apart from those named in `excluding`."""
        names = (field.name for field in fields(self) if field.name not in excluding)
        return {name: value for name in names if (value := getattr(self, name)) is not None}


@dataclass(frozen=True)
class ChosenGoal:
    """A validated goal, and the threshold that was chosen for it.

    `arguments` are those of `best_threshold` as plain data, with the goal itself first. `threshold`
    is None if the goal is out of reach, or if each label has its own.
    """

    arguments: dict[str, Any]
    threshold: float | None
    prices: Prices | None = None  # `arguments` describes columns of prices, but lacks them

    @property
    def as_given(self) -> dict[str, Any]:
        """A copy of the arguments that sets this goal again."""
        return with_given_prices(self.arguments, self.prices)

    @property
    def kind(self) -> str:
        """The name of the goal's main argument, such as "maximize" or "min_recall"."""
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
        """The metric that the goal maximises, or "cost"."""
        return str(self.arguments.get("maximize") or METRIC_OPTIMISED_BY[self.kind])

    @property
    def own_metric(self) -> str:
        """The metric that the goal is about: the one that it limits or maximises, or the saving."""
        of_kind = {"cost": "saving", "max_flagged": "flag_rate"}.get(self.kind)
        return of_kind or (self.minimum[0] if self.minimum else self.optimised)

    @property
    def minimum(self) -> tuple[str, float] | None:
        """The metric that the goal holds to a minimum, and that minimum, if it has one."""
        metric = self.kind.removeprefix("min_")
        return (metric, self.arguments[self.kind]) if self.kind.startswith("min_") else None

    @property
    def has_limit(self) -> bool:
        """Whether it is a minimum or a workload limit, which a threshold can miss."""
        return self.kind not in ("maximize", "cost")

    def is_met_by(self, value: float, study: Study) -> bool:
        """Return whether a value of `own_metric` keeps to the limit, if there is one."""
        if self.kind == "max_flagged":
            return value <= flagged_share(study, self.arguments[self.kind]) + TOLERANCE
        return self.minimum is None or value >= self.minimum[1] - TOLERANCE


def with_given_prices(arguments: dict[str, Any], prices: Prices | None) -> dict[str, Any]:
    """Return a copy of a goal's arguments, with any prices as the user passed them."""
    return deepcopy(arguments | ({} if prices is None else {"cost": prices.given}))


def choose_goal(study: Study, mapping: object, must_be_met: bool = True) -> ChosenGoal:
    """Validate a mapping of `best_threshold`'s arguments, and find its threshold.

    A goal that is out of reach raises an error, or without `must_be_met` gets no threshold.
    """
    study.slider("goal")  # raises if there is none
    goal, threshold, prices = Goal.of(mapping), None, None
    name, value = _single_goal(study, goal)
    if name == "cost":
        value = prices = read_prices(value, study.dataset)
        goal = replace(goal, cost=prices)
    try:
        threshold = best_threshold(study, goal)
    except OutOfReachError:
        if must_be_met:
            raise
    pairs = (name, value), ("confidence_level", goal.confidence_level)
    arguments = {key: _serialisable(key, passed) for key, passed in pairs if passed is not None}
    return ChosenGoal(arguments, threshold, prices)


def _serialisable(name: str, value: Any) -> Any:
    """Return a validated argument in built-in types, as JSON and pickles store it."""
    if name == "max_flagged" and _is_count(value):
        return int(value)
    if isinstance(value, Prices):
        return value.described
    return canonical_name(value) if isinstance(value, str) else float(value)


def best_threshold(study: Study, goal: Goal) -> float:
    """Return the threshold that best meets one goal, as the shortest decimal that does."""
    counter = study.slider("best_threshold")
    name, value = _single_goal(study, goal)
    if goal.confidence_level is not None:
        return _guaranteed_threshold(study, name, value, goal.confidence_level)
    cut: float | None
    if isinstance(counter, MultilabelCounter):
        cut = search.best_for_all_labels(study, counter, _metric_to_maximise(study, value))
    elif not isinstance(counter, BinaryCounter):  # a confidence floor
        cut = search.most_coverage(counter.ranking, share_argument(value, name))
    elif name == "maximize":
        cut = search.best_metric(counter, _metric_to_maximise(study, value), study.default)
    elif name == "cost":
        cut = search.least_cost(counter, read_prices(value, study.dataset), study.default)
    elif name == "max_flagged":
        cut = search.most_recall(counter.ranking, flagged_share(study, value))
    else:
        minimum = share_argument(value, name)
        cut = search.best_with_minimum(counter, name, minimum, METRIC_OPTIMISED_BY[name])
    if cut is None:
        raise OutOfReachError(
            name,
            f"={value!r} cannot be met: it has no value at any threshold, since a class has no "
            "true rows.",
            "Evaluate a sample that has both classes.",
        )
    return threshold_at(study, cut)


def threshold_at(study: Study, cut: float) -> float:
    """Return the shortest decimal that splits the rows as `cut` does.

    For a confidence floor that defers nothing, return the default floor.
    """
    if study.task.defers and cut <= study.ranking.lowest:
        return study.default
    return study.ranking.threshold_for(cut, study.default)


def flagged_share(study: Study, limit: object) -> float:
    """Return `max_flagged`, which is a number of rows or a share, as a share of the weight."""
    value = -1 if isinstance(limit, bool) else finite_number(limit, "max_flagged")
    if value < 0 or (value > 1 and value % 1):
        cure = "Pass a whole number of rows, such as 200, or a fraction of them, such as 0.05."
        raise InputError("max_flagged", f"is {limit!r}.", cure)
    return min(value / float(study.dataset.total.rows), 1) if _is_count(limit) else value


def plateau(metrics: Metrics, thresholds: Floats, name: str, best: float) -> tuple[int, int]:
    """Return the first and last stop of the stretch around the threshold `best` that is as good.

    A stop is as good if the metric `name` is within one standard error of its value at `best`.
    """
    estimate = metrics.at_fixed_thresholds(name)
    peak = min(int(thresholds.searchsorted(best)), len(thresholds) - 1)
    lowest = estimate.value[peak] - estimate.standard_error[peak]
    worse = np.flatnonzero(~(estimate.value >= lowest))  # which includes NaN
    first = worse[worse < peak].max(initial=-1) + 1
    last = worse[worse > peak].min(initial=len(thresholds)) - 1
    return int(first), int(last)


def _single_goal(study: Study, goal: Goal) -> tuple[str, object]:
    """Return the name and value of the one goal that was passed, or of the task's default."""
    passed = goal.passed(excluding=("confidence_level", "per_label"))
    if goal.is_per_label:
        raise InputError(
            "per_label",
            "cannot be part of this goal, which sets one threshold for each model.",
            InPython('Give each report its own, with goal={"maximize": "f1", "per_label": True}.'),
        )
    if len(passed) > 1:
        cause = f"takes one goal, and got {' and '.join(passed)}."
        raise InputError("best_threshold", cause, "Keep one.")
    name, value = next(iter(passed.items()), ("maximize", study.task.default_goal))
    if name not in study.task.goals:
        raise InputError(name, *study.task.wrong_goal)
    return name, value


def _metric_to_maximise(study: Study, name: object) -> str:
    names = prediction_metrics(study.dataset)
    choices = [metric for metric in names if METRICS[metric].better == "higher"]
    return find_metric("maximize", name, choices)


def _is_count(limit: Any) -> bool:
    """Return whether `max_flagged` is a number of rows. 1 is one row, and 1.0 is all of them."""
    return isinstance(limit, numbers.Integral) or bool(limit > 1)


def confidence_argument(confidence_level: object) -> float:
    """Return `confidence_level` as a float, or refuse it."""
    level = share_argument(confidence_level, "confidence_level")
    if not 0.5 <= level < 1:
        cure = "Pass a number that is 0.5 or more and under 1, such as 0.95."
        raise InputError("confidence_level", f"is {level:g}.", cure)
    return level


def _guaranteed_threshold(
    study: Study, name: str, value: object, confidence_level: object
) -> float:
    """Return a threshold at which a minimum holds on new data, with the given confidence."""
    if not name.startswith("min_"):
        raise InputError(
            "confidence_level",
            "applies only to a goal with a minimum.",
            InPython(
                "Pass it with min_recall=, min_precision=, min_specificity= or min_accuracy=.",
                otherwise=("Pass it with a minimum, such as ", Keyword("min_recall", 0.8), "."),
            ),
        )
    minimum = share_argument(value, name)
    level = confidence_argument(confidence_level)
    cuts_for = partial(guarantees.guaranteed_cuts, study.design, study.ranking, name)
    (cut,) = cuts_for(np.array([minimum]), level)
    if not np.isnan(cut):
        return threshold_at(study, float(cut))

    lesser = np.arange(1, 1000) / 1000  # to find, to three decimals, what can be guaranteed
    lesser = lesser[lesser < minimum]
    provable = lesser[~np.isnan(cuts_for(lesser, level))]
    best = (
        f"The most they can guarantee is {provable[-1]:g}"
        if len(provable)
        else "There are too few of them"
    )
    asked = Keyword(name), f"{minimum:g} with ", Keyword("confidence_level"), f"{level:g}"
    cause = "These rows cannot guarantee ", asked, f". {best}."
    raise OutOfReachError(None, cause, "Ask for less, or evaluate more rows.")
