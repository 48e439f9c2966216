"""A model as it is compared, and the metric that it is judged on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal, choose_goal
from accviz._counts.interface import Decisions
from accviz._errors import InputError
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._metrics.table import METRICS


@dataclass(frozen=True)
class ComparedModel:
    """One model, frozen at a threshold."""

    name: str
    sweep: ThresholdSweep

    @classmethod
    def of(cls, name: str, study: Study, threshold: float, goal: object) -> ComparedModel:
        """Go to the goal's threshold. With none, lift any floor, so that all rows are compared."""
        if goal is None:
            return cls(name, ThresholdSweep(study, study.without_floor(threshold)))
        study = study if study.task.has_label_sets else study.of_scores
        study.slider("goal", f", for {name!r},")
        refuse_ambiguous_positive(study.dataset, "goal")
        chosen, ranking = choose_goal(study, goal, must_be_met=False), study.ranking
        if not ranking.positives.total.weight:
            raise InputError(
                "goal",
                f"cannot be pursued for {name!r}: no row belongs above a threshold.",
                "Judge a sample that has positives, or right answers.",
            )
        if (best := chosen.threshold) is None:
            # It comes nearest by flagging nothing, or for recall, everything.
            cut = ranking.lowest if chosen.kind == "min_recall" else np.inf
            best = ranking.threshold_for(cut, ranking.highest)
        return cls(name, ThresholdSweep(study, best, goal=chosen))

    @property
    def goal(self) -> ChosenGoal | None:
        """The goal that set its threshold."""
        return self.sweep.goal

    @property
    def misses_goal(self) -> bool:
        """Whether no threshold meets the goal."""
        return self.goal is not None and self.goal.threshold is None

    @cached_property
    def decisions(self) -> Decisions:
        """The model's decision on each row."""
        return self.sweep.study.counter.decisions(self.sweep.current)

    @cached_property
    def metric_names(self) -> list[str]:
        """The metrics that it has, in the order of their table."""
        names = {*self.sweep.metrics.names, *self.sweep.study.score_metrics}
        return [
            name
            for name, metric in METRICS.items()
            if name in names or (metric.is_money and self.sweep.costs)
        ]

    def value(self, metric: str) -> float:
        """Return the value of one of `metric_names`."""
        if (costs := self.sweep.costs) and METRICS[metric].is_money:
            return float(costs.totals[metric].value[0])
        if self.sweep.has(metric):
            return self.sweep.value(metric, 0)
        return float(self.sweep.study.score_metrics[metric].value)


def least_sure(models: Iterable[ComparedModel]) -> Study:
    """Return the study whose design a test of these models takes: any that is cross-validated."""
    studies = (model.sweep.study for model in models)
    return max(studies, key=lambda study: study.design.variance_factor)
