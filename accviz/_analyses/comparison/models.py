"""A model as it is compared, and the metric that it is judged on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accviz._analyses.goals import ChosenGoal, choose_goal
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._counts.interface import Decisions
from accviz._errors import InputError
from accviz._metrics.table import METRICS, Metrics

# What a cost goal is judged on. It is no metric of a report, since it needs the goal's prices.
COST = "cost"

# The metric that is made the most of under each limit.
GAINED_UNDER = {
    "min_recall": "precision",
    "min_precision": "recall",
    "max_flagged": "recall",
    "min_accuracy": "coverage",
    "cost": COST,
}


@dataclass(frozen=True)
class ComparedModel:
    """One model, frozen at a threshold."""

    name: str
    sweep: ThresholdSweep
    goal: ChosenGoal | None = None

    @classmethod
    def of(cls, name: str, study: Study, threshold: float, goal: object) -> ComparedModel:
        """Go to the goal's threshold. With none, lift any floor, so that all rows are compared."""
        if goal is None:
            return cls(name, ThresholdSweep(study, study.without_floor(threshold)))
        study.slider(f"goal, for {name!r},")
        chosen, ranking = choose_goal(study, goal, must_be_met=False), study.ranking
        if not ranking.good.total.weight:
            raise InputError(
                f"goal cannot be pursued for {name!r}: no row belongs above a threshold. "
                "Judge a sample that has positives, or right answers."
            )
        if chosen.threshold is not None:
            return cls(name, ThresholdSweep(study, chosen.threshold), chosen)
        # It comes nearest by flagging nothing, or for recall, everything.
        cut = ranking.lowest if chosen.kind == "min_recall" else np.inf
        return cls(name, ThresholdSweep(study, ranking.threshold_for(cut, ranking.highest)), chosen)

    @property
    def misses_goal(self) -> bool:
        """Whether no threshold meets the goal."""
        return self.goal is not None and self.goal.threshold is None

    @cached_property
    def decisions(self) -> Decisions:
        """What it does with each row."""
        return self.sweep.study.counter.decisions(self.sweep.current)

    @cached_property
    def metric_names(self) -> list[str]:
        """The metrics that it has, in the order of their table."""
        own = {*self.sweep.metrics.names, *self.sweep.study.score_metrics}
        priced = [COST] * (self.goal is not None and self.goal.kind == COST)
        return [*(name for name in METRICS if name in own), *priced]

    def value(self, metric: str) -> float:
        """Give one of them."""
        if metric == COST or self.sweep.has(metric):
            return float(self.value_in(self.sweep.metrics, metric)[0])
        return float(self.sweep.study.score_metrics[metric].value)

    def value_in(self, metrics: Metrics, metric: str) -> Floats:
        """Work out a metric of the predictions, or the cost, from any counts of these rows."""
        if metric != COST:
            return metrics.value(metric)
        assert self.goal is not None
        prices, cells = self.goal.arguments[COST], metrics.binary
        cost = prices["fn"] * cells["fn"].weight + prices["fp"] * cells["fp"].weight
        return np.asarray(cost * (self.sweep.dataset.total.weight / metrics.confusion.total.weight))


def optimised_by(goal: ChosenGoal) -> str:
    """Name the metric that a goal makes the best of."""
    return str(goal.arguments.get("maximize") or GAINED_UNDER[goal.kind])
