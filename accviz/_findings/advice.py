"""Advise on a weak result. A threshold is recommended only if it helps on these rows."""

import math
from collections.abc import Callable
from functools import cached_property

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.stops import OperatingPoint
from accviz._findings.inputs import input_fix_first
from accviz._text.phrases import Keyword, Phrase
from accviz._text.wording import decimal, exact, percent, places_apart, portion

# From this ROC AUC up, scores rank well. It is the usual limit of "acceptable" discrimination.
GOOD_RANKING = 0.7

# Limits on what the best threshold would add to the metric. A move is advised from the first gain,
# if that is also one standard error. From the second, if that is also two standard errors, the
# current threshold is said to waste the scores.
WORTHWHILE_GAIN, WASTEFUL_GAIN = 0.02, 0.05


def ranking_clause(study: Study) -> str:
    """Return the opening of a sentence on how well binary scores rank, or "" with no ROC AUC.

    The scores are said to rank only if the 95% interval of ROC AUC lies above 0.5. They rank
    well, or weakly, only if it lies wholly on one side of `GOOD_RANKING`.
    """
    auc = study.score_metrics.get("roc_auc")
    if auc is None or not study.dataset.classes.roles or math.isnan(auc.value):
        return ""
    figure = f"(ROC AUC {decimal(float(auc.value))})"
    if study.scores_rank:
        how = "weakly" if auc.high < GOOD_RANKING else "better than chance"
        return f"The scores rank {'well' if auc.low >= GOOD_RANKING else how} {figure}"
    if _has_good_auc(study):
        return f"There are too few rows to show that the scores rank better than chance {figure}"
    return f"The scores do not clearly tell the classes apart {figure}"


def _has_good_auc(study: Study) -> bool:
    auc = study.score_metrics.get("roc_auc")
    return auc is not None and round(float(auc.value), 2) >= GOOD_RANKING


class Adviser:
    """Writes the advice on the threshold, at any stop of a sweep.

    The advice rests on the threshold with the best balanced accuracy, or for a multilabel task the
    best micro F1. That exact optimum decides what is said. The threshold that a sentence names is
    a rounded one, and the figures quoted are those at the rounded threshold.

    Where no threshold can be advised, as when there are no scores, the methods return "".
    `obstacle` is then any sentence that says why, and `how` what the user could pass to change it.
    """

    def __init__(self, sweep: ThresholdSweep) -> None:
        self._sweep, self._metric = sweep, sweep.task.default_goal
        self._ranking = ranking_clause(sweep.study)  # "" unless the task is binary
        self._and_or_but = "and" if "weakly" in self._ranking else "but"
        self.obstacle, self.how = _obstacle(sweep.study)
        is_frozen = sweep.dataset.origin.rule is not None
        can_advise = not (self.obstacle or is_frozen) and self._metric in sweep.task.advised
        self._optimum = sweep.stops.best(self._metric) if can_advise else None
        self._descriptions: dict[tuple[float, int], str] = {}  # most stops share one

    def on_the_scores(self, stop: int, must_gain_accuracy: bool) -> str:
        """Say how well the scores rank, and whether this threshold makes good use of them.

        With `must_gain_accuracy`, a binary threshold is named only if it raises accuracy too. That
        is for advice that follows a complaint about accuracy.
        """
        if self._optimum is None:
            return ""
        if self._gains[stop] >= WORTHWHILE_GAIN:
            is_binary = bool(self._ranking)
            advice = self.for_balance(stop, is_binary, must_gain_accuracy and is_binary)
            return advice or (self._ranking and f"{self._ranking}.")
        return self._ranking and f"{self._ranking}, and this threshold makes good use of them."

    def for_balance(
        self, stop: int, must_gain_recall: bool = True, must_gain_accuracy: bool = False
    ) -> str:
        """Recommend the optimum, if it gains enough to be worth the move.

        The flags also require that it raises the weakest class's recall, or accuracy.
        """
        if self._optimum is None or not self._gains[stop] >= self._gain_limits[0]:
            return ""
        weakest, recall = self._sweep.weakest_classes[stop]

        def helps(point: OperatingPoint) -> bool:
            if must_gain_recall and not point.recall(weakest) > recall:
                return False
            return not must_gain_accuracy or self._gains_accuracy(point, stop)

        if (advised := self._recommend(self._metric, helps)) is None:
            return ""
        if (key := (advised.threshold, weakest)) not in self._descriptions:
            self._descriptions[key] = self._describe(advised, weakest)
        result = self._descriptions[key]
        if not self._ranking:
            return f"Another threshold does better: {result}."
        if self._gains[stop] >= self._gain_limits[1]:
            return f"{self._ranking}, {self._and_or_but} this threshold wastes them: {result}."
        return f"{self._ranking}, and another threshold treats the classes more evenly: {result}."

    def for_accuracy(self, stop: int) -> str:
        """Recommend a threshold that beats the baseline, or else quote the best accuracy of any."""
        if self._optimum is None or not self._ranking:
            return self.for_balance(stop, must_gain_recall=False)
        sweep = self._sweep

        def helps(point: OperatingPoint) -> bool:
            return bool(point.against_baseline.is_above[0]) and self._gains_accuracy(point, stop)

        if advised := self._recommend("accuracy", helps):
            accuracy, current = advised.value("accuracy"), sweep.value("accuracy", stop)
            written = percent(accuracy, places_apart(accuracy, current, sweep.places(stop)))
            result = f"at {exact(advised.threshold)}, accuracy is {written}"
            return f"{self._ranking}, and another threshold does better: {result}."
        most_accurate = sweep.stops.best("accuracy")
        assert most_accurate is not None
        written = percent(most_accurate.value("accuracy"), sweep.places(stop))
        result = f"the best accuracy that any threshold gives is {written}"
        return f"{self._ranking}, {self._and_or_but} {result}."

    def _recommend(
        self, metric: str, helps: Callable[[OperatingPoint], bool]
    ) -> OperatingPoint | None:
        """Return the rounded best threshold for a metric, or None if the best does not help.

        Rounding must change no conclusion, so if only the exact best helps, return that.
        """
        if (best := self._sweep.stops.best(metric)) is None or not helps(best):
            return None
        rounded = self._sweep.stops.rounded_best(metric)
        return rounded if rounded and helps(rounded) else best

    def _gains_accuracy(self, point: OperatingPoint, stop: int) -> bool:
        return point.value("accuracy") > self._sweep.value("accuracy", stop)

    def _describe(self, point: OperatingPoint, weakest: int) -> str:
        """Return a clause on how the model does at a recommended threshold."""
        places = self._sweep.places(0)
        figure = percent(point.value(self._metric), places)
        if not self._ranking:
            return f"at {exact(point.threshold)}, micro F1 is {figure}"
        return (
            f"at {exact(point.threshold)} the model finds {portion(point.recall(weakest))} of "
            f"{self._sweep.class_name(weakest)}, and balanced accuracy is {figure}, with accuracy "
            f"{percent(point.value('accuracy'), places)}"
        )

    @cached_property
    def _gains(self) -> list[float]:
        """What a move to the optimum would add to the metric, from each stop."""
        assert self._optimum is not None
        return list(self._optimum.value(self._metric) - self._sweep.metrics.value(self._metric))

    @cached_property
    def _gain_limits(self) -> tuple[float, float]:
        """The least gain that is worth a move, and the least that means the scores are wasted."""
        assert self._optimum is not None
        standard_error = self._optimum.standard_error(self._metric)
        return max(WORTHWHILE_GAIN, standard_error), max(WASTEFUL_GAIN, 2 * standard_error)


def _obstacle(study: Study) -> tuple[str, Phrase]:
    """Return why no threshold can be advised, and what to pass to change that. Either may be ""."""
    if fix_the_input := input_fix_first(study):
        return fix_the_input, ""
    if study.task.defers:
        return "The confusion matrix shows which classes it mixes up.", ""
    if study.dataset.scores is None:
        benefit = ", would let you try other thresholds."
        return "", ("Scores, passed as ", Keyword("y_score"), benefit)
    if study.has_only_votes:
        cure = "Pass probabilities as ", Keyword("y_score"), "."
        return "The scores are all 0 or 1, so no threshold helps.", cure
    if study.dataset.label_thresholds is not None:
        return "", ""
    if not study.has_slider:
        return "", ("Pass ", Keyword("threshold"), " to try other thresholds on the scores.")
    if not study.scores_rank:
        opening = ranking_clause(study) or "The scores do not clearly tell when a label applies"
        return f"{opening}, so no threshold is sure to help.", ""
    return "", ""
