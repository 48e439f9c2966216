"""A study at some thresholds: what every panel and every finding is worked out from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from accviz._analyses.baseline import BaselineComparison
from accviz._analyses.low_confidence import DEFAULT_SHARE, PANEL_SHARES, UnsureRows, unsure_rows
from accviz._analyses.segments import Segment
from accviz._analyses.study import Study
from accviz._analyses.subgroups.partition import Partition
from accviz._analyses.swaps import Swap, main_swaps, significant_swaps
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.thresholds.label_goals import goal_of_class
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.thresholds.stops import Stops
from accviz._arrays import Floats, Integers, Mask
from accviz._data.cells import Cells
from accviz._data.tally import ratio
from accviz._metrics.table import METRICS, Metrics
from accviz._stats.intervals import Estimate
from accviz._text.wording import exact, percent, percent_places, quoted


@dataclass(frozen=True)
class SegmentMetrics:
    """A segment's own metrics, and its share of the weight and of the errors."""

    metrics: Metrics
    share: Floats
    error_share: Floats


class ThresholdSweep:
    """A study at rising `thresholds`, by default just the `current` one. A *stop* indexes them.

    The page gets a sweep over all the slider's stops, and everything else a sweep of one. Each
    result is worked out when it is first needed, and kept for the next panel.
    """

    def __init__(
        self,
        study: Study,
        current: float,
        thresholds: Sequence[float] | Floats | None = None,
        stops: Stops | None = None,
        goal: ChosenGoal | None = None,
        share: float = DEFAULT_SHARE,
    ) -> None:
        self.study, self.dataset, self.task = study, study.dataset, study.task
        self.current = current  # the report's threshold, at which segments and examples are chosen
        self.thresholds = np.asarray([current] if thresholds is None else thresholds, np.float64)
        self.stops = stops or Stops(study)
        self.goal = goal
        self.share = share  # of the low-confidence slice that is chosen
        self._values: dict[str, list[float]] = {}

    def __len__(self) -> int:
        return len(self.thresholds)

    @cached_property
    def metrics(self) -> Metrics:
        """The metrics of the predictions. Their intervals allow for any `tuned_stops`."""
        study = self.study
        if np.array_equal(self.thresholds, [study.undeferred_threshold], equal_nan=True):
            metrics = study.undeferred  # whose intervals may be known already
        else:
            metrics = study.metrics(self.thresholds)
        optimism = {stop: self.stops.optimism(goal) for stop, goal in self.tuned_stops.items()}
        return replace(metrics, optimism=optimism) if optimism else metrics

    @cached_property
    def tuned_stops(self) -> dict[int, ChosenGoal]:
        """The stops that decide as a threshold does that was chosen on these rows, with its goal.

        A user may well pass the result of `best_threshold` on as `threshold`. So a binary optimum
        counts with no goal too, unless it is the default, and so does each label's best F1. A
        frozen rule was chosen on other rows, even where these would choose the same.
        """
        is_frozen = self.is_at_rule & (not self.study.repeats_rows_of_rule)
        return {stop: goal for stop, goal in self._best_stops().items() if not is_frozen[stop]}

    @cached_property
    def is_at_rule(self) -> Mask:
        """For each stop, whether it has the threshold of a frozen rule that these rows confirm."""
        rule, by_label = self.dataset.origin.rule, self.dataset.label_thresholds
        if rule is None or by_label or isinstance(rule.threshold, tuple):
            return np.full(len(self), rule is not None and rule.threshold == by_label)
        return np.asarray(self.thresholds == rule.threshold)

    def _best_stops(self) -> dict[int, ChosenGoal]:
        study, goal, goals = self.study, self.goal, {}
        if self.dataset.label_thresholds is not None:
            return {0: goal} if (goal := goal or self.stops.implied_label_goal) else {}
        has_moved = study.has_slider and (self.thresholds != study.default).any()
        if has_moved and self.task.has_positive_class:
            optima = self.stops.optima.items()
            goals = {at: ChosenGoal({"maximize": name}, at) for name, at in optima}
            goals.pop(study.default, None)
        if goal is not None and goal.threshold is not None:
            goals[goal.threshold] = goal
        by_stop: dict[int, ChosenGoal] = {}
        for threshold, chosen in goals.items():
            is_alike = study.ranking.n_under(self.thresholds) == study.ranking.n_under(threshold)
            if chosen is not goal:
                is_alike &= self.thresholds != study.default
            by_stop |= dict.fromkeys(np.flatnonzero(is_alike).tolist(), chosen)
        return by_stop

    @cached_property
    def costs(self) -> CostTotals | None:
        """The cost and the saving, where the goal has prices."""
        prices = None if self.goal is None else self.goal.prices
        return None if prices is None else CostTotals(self.metrics, prices)

    @cached_property
    def cells(self) -> Cells:
        """The confusion matrix."""
        return self.study.counter.cells(self.thresholds)

    @property
    def shares(self) -> tuple[float, ...]:
        """The slices' shares, in rising order: those that every page offers, and the chosen one."""
        return tuple(sorted({*PANEL_SHARES, self.share}))

    @cached_property
    def unsure(self) -> dict[float, UnsureRows]:
        """The least sure rows, for each of `shares`."""
        slices = unsure_rows(self.study, self.thresholds, self.shares)
        return {unsure.share: unsure for unsure in slices}

    @cached_property
    def segments(self) -> list[Segment]:
        """The weak segments at the current threshold."""
        return self.study.weak_segments(self.current)

    @cached_property
    def partitions(self) -> list[Partition]:
        """The rows split by each column of `by`, as a page shows them at the current threshold."""
        return self.study.partitions.shown(self.current)

    @cached_property
    def significant_swaps(self) -> list[Swap]:
        """The labels that are swapped beyond chance at the current threshold."""
        return significant_swaps(self.study, self.current) if self.task.has_label_sets else []

    @cached_property
    def swaps(self) -> list[Swap]:
        """The significant swaps that a report lists."""
        return main_swaps(self.study, self.current, self.significant_swaps)

    @cached_property
    def against_baseline(self) -> BaselineComparison:
        """The model, tested against the best constant answer."""
        return BaselineComparison(self.metrics)

    @cached_property
    def smallest_classes(self) -> list[tuple[int, float]]:
        """(class, rows) for the smallest class that has rows, at each stop."""
        rows = self.metrics.confusion.support.rows
        return _smallest(np.where(rows > 0, rows, np.inf))

    @cached_property
    def weakest_classes(self) -> list[tuple[int, float]]:
        """(class, recall) for the lowest recall at each stop. An empty class counts as recall 1."""
        return _smallest(np.fmin(self.metrics.per_class["recall"], 1))

    @cached_property
    def all_metric_names(self) -> list[str]:
        """Every metric that it has, those of the scores and of money too, in the table's order."""
        return [
            name
            for name, metric in METRICS.items()
            if (self.costs if metric.is_money else metric.applies_to(self.dataset))
        ]

    @cached_property
    def metric_names(self) -> list[str]:
        """Those of `all_metric_names` that are worked out without being named."""
        return [name for name in self.all_metric_names if not METRICS[name].is_on_request]

    def estimate(self, name: str) -> Estimate:
        """Return one of `all_metric_names` at the first stop."""
        if self.costs is not None and METRICS[name].is_money:
            return self.costs.totals[name][0]
        formula = METRICS[name].formula
        return formula(self.study.score_statistics) if callable(formula) else self.metrics[name][0]

    def part(self, rows: Integers) -> "ThresholdSweep":
        """Return some of the rows at the current threshold, taken as fixed, with any prices."""
        goal, part = self.goal, ThresholdSweep(self.study.part(rows), self.current)
        if goal is not None and goal.prices is not None:
            # A total rescales the weights to the rows. This keeps the scale of the whole, so that
            # the parts' totals add up to it.
            own, whole = (ratio(t.weight, t.rows) for t in (part.dataset.total, self.dataset.total))
            prices = goal.prices.take(rows)
            scaled = {cell: price * float(own / whole) for cell, price in prices.of_cell.items()}
            part.goal = ChosenGoal(goal.arguments, None, replace(prices, of_cell=scaled))
        part.tuned_stops = {}
        return part

    def one_vs_rest(self, position: int) -> "ThresholdSweep":
        """Return one class or label against the rest, on the decisions at the current threshold."""
        study = self.study.one_vs_rest(self.current, position)
        goal = goal_of_class(self.study, self.goal, position)
        return ThresholdSweep(study, study.start, goal=goal)

    def on_training_rows(self, name: str) -> Floats:
        """Return a metric of the model's training rows at each stop, or NaN if they lack it."""
        training = self.study.training
        assert training is not None
        if not (metric := METRICS[name]).applies_to(training.dataset):
            return np.full(len(self), np.nan)
        if callable(metric.formula):
            return np.full(len(self), metric.formula(training.score_statistics).value)
        values = self._training_metrics.value(name)
        if self.dataset.predicted is None or self.task.defers or name == "net_benefit":
            return np.broadcast_to(values, len(self))
        # The default threshold gives the model's own predictions on the test rows. Its real one may
        # differ a little, and so cut the training rows elsewhere.
        is_own = self.thresholds == self.study.default
        return np.where(is_own, training.undeferred.value(name), values)

    @cached_property
    def _training_metrics(self) -> Metrics:
        return self.study.training_metrics(self.thresholds)

    def judge(self, segment: Segment) -> SegmentMetrics:
        """Count a segment's rows in the way that the whole is counted."""
        rows, whole = self.dataset.take(segment.rows), self.metrics.confusion
        counts = type(self.study.counter)(rows).confusion(self.thresholds)
        return SegmentMetrics(
            Metrics(rows, counts),
            share=ratio(counts.total.weight, whole.total.weight),
            error_share=ratio(counts.wrong.weight, whole.wrong.weight),
        )

    def has(self, metric: str) -> bool:
        """Return whether this report has a metric of the predictions."""
        return metric in self.metrics.names

    def accepts_any(self, stop: int) -> bool:
        """Return whether any weight is left undeferred."""
        return self._accepts[stop]

    @cached_property
    def _accepts(self) -> list[bool]:
        return list((self.metrics.confusion.total.weight != 0).tolist())

    def defers_any(self, stop: int) -> bool:
        """Return whether a confidence floor holds some rows back."""
        return self._defers[stop]

    @cached_property
    def _defers(self) -> list[bool]:
        deferred = self.metrics.confusion.deferred
        rows = np.zeros(len(self)) if deferred is None else deferred.rows.sum(axis=0)
        return list(map(bool, rows))

    def value(self, name: str, stop: int) -> float:
        """Return one metric at one stop."""
        if name not in self._values:  # plain floats are quicker, and each stop reads dozens
            self._values[name] = self.metrics.value(name).tolist()
        return self._values[name][stop]

    def percent(self, name: str, stop: int) -> str:
        """Write one metric as a percentage, with as many decimals as the rows justify."""
        return percent(self.value(name, stop), self.places(stop))

    def places(self, stop: int) -> int:
        """Return how many decimals of a percentage this many rows justify."""
        return percent_places(self.value("n", stop))

    def threshold_in_words(self, phrase: str) -> str:
        """Put "threshold 0.5" or its like into a phrase. With no slider, return ""."""
        if not self.study.has_slider:
            return ""
        return phrase.format(f"{self.task.slider_title.lower()} {exact(self.current)}")

    def class_name(self, position: int) -> str:
        """Name a class inside a sentence."""
        return quoted(self.dataset.classes.names[position])

    @property
    def positive_name(self) -> str:
        """The positive class's name, quoted for a sentence."""
        return quoted(self.dataset.classes.roles["positive"])

    def baseline_answer(self, stop: int, phrase: str = "") -> str:
        """Name what the baseline always answers, by default in the task's words for a sentence."""
        commonest = self.dataset.classes.names[self.metrics.confusion.commonest[stop]]
        return (phrase or self.task.baseline_answer).format(commonest=commonest)


def _smallest(by_class: Floats) -> list[tuple[int, float]]:
    return list(zip(by_class.argmin(axis=0).tolist(), by_class.min(axis=0).tolist(), strict=True))
