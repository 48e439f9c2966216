"""Which models are tied with the best, and whether one of them is the clear leader."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.differences import at_fixed_thresholds
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._data.tally import TOLERANCE
from accviz._stats.distributions import SIGNIFICANCE


@dataclass(frozen=True)
class LabelsAgainstScores:
    """A model that gives only labels, against the best of those with scores.

    Labels have no ROC AUC. Where it can be, the `rival` is cut to flag as many rows as the labels
    do, so that neither gains from where its threshold happens to lie.
    """

    labels: ComparedModel
    rival: ComparedModel
    is_cut: bool
    metric: str
    p_value: float

    @property
    def sign(self) -> int:
        """1 if the labels are clearly better, -1 if they are clearly worse, and otherwise 0."""
        if self.labels.is_constant:  # so it ranks no better than chance
            return -int(self.rival.sweep.study.scores_rank)
        lead = self.labels.value(self.metric) - self.rival.value(self.metric)
        return int(np.sign(lead)) if self.p_value < SIGNIFICANCE else 0


class Standings:
    """The models of a comparison from the best down, by its leading metric."""

    def __init__(self, comparison: PairedComparison) -> None:
        self._comparison, self.ranked = comparison, comparison.ranked()
        self.best = self.ranked[0]

    @cached_property
    def is_set_by_goal(self) -> bool:
        """Whether the goal moved the leading metric to its limit, so that it tells nothing."""
        goal, metric = self._comparison.goal, self._comparison.metric
        if goal is None or not goal.has_limit or not any(model.is_tuned for model in self.ranked):
            return False
        mirrors = {"false_positive_rate": "specificity", "error_rate": "accuracy"}
        return goal.own_metric == mirrors.get(metric, metric)

    @cached_property
    def contenders(self) -> list[ComparedModel]:
        """The models that can win, and have a value."""
        metric = self._comparison.metric
        return [m for m in self.ranked if m.can_win and not math.isnan(m.value(metric))]

    @cached_property
    def tied(self) -> list[ComparedModel]:
        """The models that may be the best, as in Gupta's subset selection.

        A model is ruled out if some rival beats it in a one-sided test, with Bonferroni's
        correction for its rivals. So the true best stays in with a probability of 95% or more.
        """
        level = SIGNIFICANCE / max(len(self.contenders) - 1, 1)

        def is_beaten(model: ComparedModel) -> bool:
            rivals = (rival for rival in self.contenders if self._is_higher(rival, model))
            return any(self._comparison.pair(model, rival).p_value / 2 < level for rival in rivals)

        tied = [m for m in self.contenders if self.is_set_by_goal or not is_beaten(m)]
        return tied + [result.labels for result in self.of_labels if result.sign >= 0]

    @cached_property
    def leader(self) -> ComparedModel | None:
        """The model that is better than all others by more than noise, if there is one."""
        best, metric = self.best, self._comparison.metric
        if best not in self.contenders or self.is_set_by_goal:
            return None
        others = (model for model in self.ranked[1:] if metric in model.metric_names)
        is_clear = all(other.surely_misses_goal or self.is_ahead(best, other) for other in others)
        return best if is_clear and all(result.sign <= 0 for result in self.of_labels) else None

    @cached_property
    def of_labels(self) -> list[LabelsAgainstScores]:
        """The result of each model that lacks the leading metric, since it has no scores."""
        metric = self._comparison.metric
        unscored = (model for model in self.ranked if metric not in model.metric_names)
        return [_against_scores(model, self.best) for model in unscored]

    def is_ahead(self, model: ComparedModel, other: ComparedModel) -> bool:
        """Return whether one model is better than another by more than noise."""
        return self._is_higher(model, other) and self._comparison.pair(other, model).is_clear

    def _is_higher(self, model: ComparedModel, other: ComparedModel) -> bool:
        metric = self._comparison.metric
        return self._comparison.direction(metric) * (model.value(metric) - other.value(metric)) > 0


def thresholds_for_shares(study: Study, shares: Floats) -> list[float]:
    """Return the thresholds that flag the top scores up to each share, less ties that exceed it."""
    ranking, budget = study.ranking, (shares + TOLERANCE) * study.ranking.total.weight
    above_limit = np.nextafter(ranking.score_from_top(budget, by_weight=True), np.inf)
    cuts = np.where(shares < 1, above_limit, ranking.lowest)
    return [ranking.threshold_for(cut, study.default) for cut in cuts.tolist()]


def _against_scores(labels: ComparedModel, best: ComparedModel) -> LabelsAgainstScores:
    is_cut = best.sweep.task.has_positive_class and labels.sweep.has("flag_rate")
    if is_cut:
        study = best.sweep.study.cut_by_threshold
        (threshold,) = thresholds_for_shares(study, np.array([labels.value("flag_rate")]))
        best = ComparedModel(best.name, ThresholdSweep(study, threshold))
    metric = labels.metric_for_labels
    p_value = at_fixed_thresholds(labels, best, metric).p_value
    return LabelsAgainstScores(labels, best, is_cut, metric, p_value)
