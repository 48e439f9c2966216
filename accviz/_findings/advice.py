"""What to do about a weak result. A threshold is named only once it has been seen to help."""

import math
from collections.abc import Callable
from functools import cached_property

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.stops import Best
from accviz._findings.inputs import mend_first
from accviz._text.phrases import Keyword, Phrase
from accviz._text.wording import decimal, exact, percent, places_apart, portion

# From this ROC AUC up, scores rank well. It is the usual limit of "acceptable" discrimination.
GOOD_RANKING = 0.7

# A threshold is worth moving for the first of these gains, if that is a standard error too. It
# wastes the scores by the second, if that is two.
WORTHWHILE_GAIN, WASTE = 0.02, 0.05


def ranking(study: Study) -> str:
    """Say whether binary scores rank usefully, as the opening of a sentence."""
    area = study.score_metrics.get("roc_auc")
    if area is None or not study.dataset.classes.roles or math.isnan(area.value):
        return ""
    is_good = _is_good_area(study)
    figure = f"(ROC AUC {decimal(float(area.value))})"
    if study.scores_rank:
        return f"The scores rank {'well' if is_good else 'weakly'} {figure}"
    if is_good:
        return f"The rows are too few to show that the scores rank {figure}"
    return f"The scores do not clearly tell the classes apart {figure}"


def _is_good_area(study: Study) -> bool:
    area = study.score_metrics.get("roc_auc")
    return area is not None and round(float(area.value), 2) >= GOOD_RANKING


def _recall(best: Best, position: int) -> float:
    return float(best.against_baseline.metrics.per_class["recall"][position, 0])


class Adviser:
    """Words the advice at each stop of a sweep. Most of it is the same at every stop.

    The *fairest* threshold has the best balanced accuracy, or for sets of labels, micro F1.
    It decides what is said. The threshold that is named, with its own figures, is a rounded one.
    """

    def __init__(self, sweep: ThresholdSweep) -> None:
        self._sweep, self._metric = sweep, sweep.task.default_goal
        self.ranking = ranking(sweep.study)
        self._but = "but" if _is_good_area(sweep.study) else "and"
        self.obstacle, self.how = self._obstacle()
        can_advise = not self.obstacle and self._metric in sweep.task.advised
        self._fairest = sweep.stops.best(self._metric) if can_advise else None
        self._brings: dict[tuple[float, int], str] = {}

    def on_the_scores(self, stop: int, faults_accuracy: bool) -> str:
        """Tell how the scores rank from how this threshold uses them.

        After a remark that `faults_accuracy`, no threshold is named that would not raise it.
        """
        if self._fairest is None:
            return ""
        if self._gains[stop] >= WORTHWHILE_GAIN:
            is_binary = bool(self.ranking)
            advice = self.for_balance(
                stop, is_binary, must_gain_accuracy=faults_accuracy and is_binary
            )
            return advice or (self.ranking and f"{self.ranking}.")
        return self.ranking and f"{self.ranking}, and this threshold makes good use of them."

    def for_balance(
        self, stop: int, must_find_more: bool = True, must_gain_accuracy: bool = False
    ) -> str:
        """Name the fairest threshold, if it is worth the move and helps the weakest class."""
        if self._fairest is None or not self._gains[stop] >= self._limits[0]:
            return ""
        weakest, recall = self._sweep.weakest_classes[stop]

        def helps(best: Best) -> bool:
            if must_find_more and not _recall(best, weakest) > recall:
                return False
            return not must_gain_accuracy or self._gains_accuracy(best, stop)

        if (advised := self._to_name(self._metric, helps)) is None:
            return ""
        if (key := (advised.threshold, weakest)) not in self._brings:
            self._brings[key] = self._what_it_brings(advised, weakest)
        brings = self._brings[key]
        if not self.ranking:
            return f"Another threshold does better: {brings}."
        if self._gains[stop] >= self._limits[1]:
            return f"{self.ranking}, {self._but} this threshold wastes them: {brings}."
        return f"{self.ranking}, and could be used more evenly: {brings}."

    def for_accuracy(self, stop: int) -> str:
        """Name the threshold that beats the baseline, or say how near the best one comes."""
        if self._fairest is None or not self.ranking:
            return self.for_balance(stop, must_find_more=False)
        sweep = self._sweep

        def helps(best: Best) -> bool:
            return bool(best.against_baseline.is_above[0]) and self._gains_accuracy(best, stop)

        if advised := self._to_name("accuracy", helps):
            there, now = advised.value("accuracy"), sweep.value("accuracy", stop)
            written = percent(there, places_apart(there, now, sweep.places(stop)))
            better = f"at {exact(advised.threshold)}, accuracy is {written}"
            return f"{self.ranking}, and another threshold does better: {better}."
        most_accurate = sweep.stops.best("accuracy")
        assert most_accurate is not None
        written = percent(most_accurate.value("accuracy"), sweep.places(stop))
        return (
            f"{self.ranking}, {self._but} the best accuracy that any threshold gives is {written}."
        )

    def _to_name(self, metric: str, helps: Callable[[Best], bool]) -> Best | None:
        """Return the threshold to advise for a metric, or None if its best one does not help.

        Rounding must change no conclusion, so where only the exact best helps, that is named.
        """
        stops = self._sweep.stops
        if (best := stops.best(metric)) is None or not helps(best):
            return None
        rounded = stops.rounded_best(metric)
        return rounded if rounded and helps(rounded) else best

    def _gains_accuracy(self, best: Best, stop: int) -> bool:
        return best.value("accuracy") > self._sweep.value("accuracy", stop)

    def _what_it_brings(self, best: Best, weakest: int) -> str:
        sweep = self._sweep
        figure, accuracy = (
            percent(best.value(name), sweep.places(0)) for name in (self._metric, "accuracy")
        )
        if not self.ranking:
            return f"at {exact(best.threshold)}, micro F1 is {figure}"
        return (
            f"at {exact(best.threshold)} the model finds {portion(_recall(best, weakest))} of "
            f"{sweep.class_name(weakest)}, and balanced accuracy is {figure}, with accuracy "
            f"{accuracy}"
        )

    @cached_property
    def _gains(self) -> list[float]:
        assert self._fairest is not None
        return list(self._fairest.value(self._metric) - self._sweep.metrics.value(self._metric))

    @cached_property
    def _limits(self) -> tuple[float, float]:
        assert self._fairest is not None
        standard_error = float(
            self._fairest.against_baseline.metrics[self._metric].standard_error[0]
        )
        return max(WORTHWHILE_GAIN, standard_error), max(WASTE, 2 * standard_error)

    def _obstacle(self) -> tuple[str, Phrase]:
        """Say why no threshold can be advised, and what to pass to change that."""
        study = self._sweep.study
        if first := mend_first(study):
            return first, ""
        if study.task.defers:
            return "See in the confusion matrix which classes it mixes up.", ""
        if study.dataset.scores is None:
            gain = ", would let you try other thresholds."
            return "", ("Scores, passed as ", Keyword("y_score"), gain)
        if study.has_only_votes:
            cure = "Pass probabilities as ", Keyword("y_score"), "."
            return "The scores are all 0 or 1, so no threshold helps.", cure
        if study.dataset.label_thresholds is not None:
            return "", ""
        if not study.has_slider:
            return "", ("Pass ", Keyword("threshold"), " to try other thresholds on the scores.")
        if not study.scores_rank:
            opening = self.ranking or "The scores do not clearly tell where a label applies"
            return f"{opening}, so no threshold is sure to help.", ""
        return "", ""
