"""A model as it is compared: at which threshold, and under which goal."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal, choose_goal
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Integers, Mask
from accviz._counts.interface import Decisions
from accviz._data.dataset import Scores
from accviz._errors import InputError
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate


@dataclass(frozen=True, eq=False)
class ComparedModel:
    """One model, frozen at a threshold.

    `goal` is that of the whole comparison. The sweep has the report's own, which may be another.
    """

    name: str
    sweep: ThresholdSweep
    goal: ChosenGoal | None = None
    was_moved: bool = False  # by `compare`, to the threshold that is best for the goal

    @classmethod
    def for_goal(cls, name: str, report: ThresholdSweep, goal: object) -> ComparedModel:
        """Go to the goal's threshold. A frozen rule stays where it is."""
        study = report.study if report.task.has_label_sets else report.study.of_scores
        study.slider("goal", f", for {name!r},")
        refuse_ambiguous_positive(study.dataset, "goal")
        chosen, ranking = choose_goal(study, goal, must_be_met=False), study.ranking
        if not ranking.positives.total.weight:
            raise InputError(
                "goal",
                f"cannot choose a threshold for {name!r}: no row should be flagged or accepted.",
                "Use rows that include positives or, for multiclass, correct predictions.",
            )
        if not study.goal_can_move:
            return cls(name, ThresholdSweep(study, report.current, goal=chosen), chosen)
        if (best := chosen.threshold) is None:
            # It comes nearest by flagging nothing, or for recall, everything.
            cut = ranking.lowest if chosen.kind == "min_recall" else np.inf
            best = ranking.threshold_for(cut, ranking.highest)
        return cls(name, ThresholdSweep(study, best, goal=chosen), chosen, was_moved=True)

    def without_floor(self) -> ComparedModel:
        """Return the model with any confidence floor lifted, so that it answers every row."""
        if not self.sweep.task.defers:
            return self
        return ComparedModel(self.name, ThresholdSweep(self.sweep.study, self.sweep.study.default))

    def part(self, rows: Integers) -> ComparedModel:
        """Return the model on some of the rows, at the same threshold."""
        return ComparedModel(self.name, self.with_prices.part(rows))

    def one_vs_rest(self, position: int) -> ComparedModel:
        """Return the model's decisions on one class or label, as a binary model."""
        return ComparedModel(self.name, self.sweep.one_vs_rest(position))

    @cached_property
    def is_tuned(self) -> bool:
        """Whether a goal chose its one threshold on these rows."""
        goal = self.sweep.goal
        if self.was_moved or goal is None or goal.is_per_label:
            return self.was_moved
        has_choice = bool(self.sweep.study.ranking.positives.total.weight)
        return has_choice and self.sweep.tuned_stops.get(0) is goal

    @property
    def is_out_of_reach(self) -> bool:
        """Whether it was to be moved to the goal, and no threshold meets that."""
        return self.was_moved and self.goal is not None and self.goal.threshold is None

    @cached_property
    def misses_goal(self) -> bool:
        """Whether it breaks the goal's minimum or limit."""
        goal = self.goal
        if self.is_out_of_reach or goal is None or not goal.has_limit:
            return self.is_out_of_reach
        return not goal.is_met_by(self.value(goal.own_metric), self.sweep.study)

    @property
    def surely_misses_goal(self) -> bool:
        """Whether it keeps a threshold at which the whole interval breaks the goal's limit."""
        if self.goal is None or self.was_moved or not self.misses_goal:
            return False
        ends = self.estimate(self.goal.own_metric).parts
        return not any(self.goal.is_met_by(float(end), self.sweep.study) for end in ends)

    @property
    def is_constant(self) -> bool:
        """Whether a binary model flags every row, or none."""
        sweep = self.sweep
        return sweep.task.has_positive_class and sweep.value("flag_rate", 0) in (0, 1)

    @cached_property
    def can_win(self) -> bool:
        """Whether it keeps to any minimum or limit, and not merely by giving one answer to all."""
        has_limit = self.goal is not None and self.goal.has_limit
        return not (self.misses_goal or (has_limit and self.is_constant))

    @cached_property
    def decisions(self) -> Decisions:
        """The model's decision on each row."""
        return self.sweep.study.counter.decisions(self.sweep.current)

    @cached_property
    def succeeds(self) -> Mask:
        """The rows that it answers, and gets right."""
        return self.decisions.right & self.decisions.accepted

    @property
    def flagged(self) -> Mask:
        """The rows that it gives to the positive class."""
        return np.asarray(self.decisions.predicted == self.sweep.dataset.classes.positive)

    @cached_property
    def with_prices(self) -> ThresholdSweep:
        """Its sweep, or for labels that the comparison prices, the same as scores of 0 and 1."""
        if self.sweep.costs or self.goal is None or self.goal.prices is None:
            return self.sweep
        votes = Scores(self.flagged.astype(np.float64), "probability", declared=True)
        study = Study(replace(self.sweep.dataset, predicted=None, scores=votes))
        sweep = ThresholdSweep(
            study, study.default, goal=replace(self.goal, threshold=study.default)
        )
        sweep.tuned_stops = {}  # the labels came as they are
        return sweep

    @property
    def costs(self) -> CostTotals | None:
        """Its cost and saving, at the comparison's prices or else at its report's."""
        return self.with_prices.costs

    @cached_property
    def metric_names(self) -> list[str]:
        """The metrics that it has, in the order of their table."""
        own = self.sweep.metric_names
        return [name for name in METRICS if name in own or (METRICS[name].is_money and self.costs)]

    @property
    def metric_for_labels(self) -> str:
        """The metric to use where a model has no scores. A dominant class cannot carry it."""
        return "balanced_accuracy" if self.sweep.has("balanced_accuracy") else "f1_micro"

    def estimate(self, metric: str) -> Estimate:
        """Return a metric with the model's own interval, or NaN if it lacks that metric."""
        if metric not in self.metric_names and metric not in self.sweep.all_metric_names:
            return Estimate.bare(math.nan)
        return (self.with_prices if METRICS[metric].is_money else self.sweep).estimate(metric)

    def value(self, metric: str) -> float:
        """Return the value of `estimate`, where possible without working out its interval."""
        if not self.sweep.dataset.total.weight:  # as a subgroup may have none
            return math.nan
        if self.sweep.has(metric):
            return self.sweep.value(metric, 0)
        if self.costs and METRICS[metric].is_money:
            return float(self.costs.values[metric][0])
        return float(self.estimate(metric).value)

    def optimism(self, metric: str) -> float:
        """Return how far these rows flatter a metric, since they chose the thresholds."""
        is_flattered = self.is_tuned or self.sweep.dataset.label_thresholds is not None
        return self.sweep.metrics.optimism.get(0, {}).get(metric, 0) if is_flattered else 0


def at_own_thresholds(
    reports: Mapping[str, ThresholdSweep], metric: str | None
) -> list[ComparedModel]:
    """Return the models as their reports stand, under the goal that they share, if any.

    Confidence floors are lifted, unless the models are to be compared on their coverage.
    """
    goal = _shared_goal(list(reports.values()))
    if goal is not None and goal.optimised == "coverage":
        if metric in (None, "coverage"):
            return [ComparedModel(name, report, goal) for name, report in reports.items()]
        goal = None
    return [ComparedModel(name, report, goal).without_floor() for name, report in reports.items()]


def _shared_goal(reports: list[ThresholdSweep]) -> ChosenGoal | None:
    """Return the goal that all the reports have. Plain labels can have none, and need none."""
    goals = [
        report.goal
        for report in reports
        if report.goal or report.study.has_slider or report.task.defers
    ]
    first = next(iter(goals), None)
    if first is None or first.is_per_label:
        return None

    def is_same(goal: ChosenGoal | None) -> bool:
        if goal is None or first.prices or goal.prices:  # a column may be named, or passed itself
            return goal is not None and goal.prices == first.prices
        return repr(goal.arguments) == repr(first.arguments)  # 1 row is not a share of 1.0

    return first if all(map(is_same, goals)) else None


def least_sure(models: Iterable[ComparedModel]) -> Study:
    """Return the study whose design a test of these models takes: any that is cross-validated."""
    studies = (model.sweep.study for model in models)
    return max(studies, key=lambda study: study.design.variance_factor)
