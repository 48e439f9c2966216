"""ROC and precision–recall: through the slider's stops on the page, and every score in print."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.stops import Stops
from accviz._arrays import Floats
from accviz._blocks import Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._counts.ranking import Ranking
from accviz._metrics.score_metrics import Areas, Rate, operating_points
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.values import max_share_places
from accviz._text.wording import decimal, exact

Points: TypeAlias = tuple[NumberSeries, NumberSeries]  # x and y

# Each curve's title, and the rates on its x and y axes. Only a comparison draws the last two.
CURVES: dict[str, tuple[str, Rate, Rate]] = {
    "roc": ("ROC", "False positive rate", "Recall"),
    "precision_recall": ("Precision–recall", "Recall", "Precision"),
    "pooled_precision_recall": ("Precision–recall", "Recall", "Precision"),
    "accuracy_coverage": ("Accuracy against coverage", "Coverage", "Accuracy"),
}

# The cause and the cure, for any curve of a sample with only one class.
NEEDS_TWO_CLASSES = "needs true rows of two classes.", "Evaluate a sample that has both."

# More curves than these cannot be told apart.
MAX_CURVES = 10

# A curve passes through up to this many scores of the positives, and as many of the negatives,
# which is more than print can show.
MAX_POINTS = 1000


def points(name: str, ranking: Ranking, cuts: Floats, places: int = 6) -> Points:
    """Return the x and y of the curve `name` at each cut."""
    _, x_rate, y_rate = CURVES[name]
    rates = operating_points(ranking, cuts)
    return NumberSeries(rates[x_rate], places), NumberSeries(rates[y_rate], places)


def stops_of_scores(sweep: ThresholdSweep) -> Floats:
    """Return the slider's stops or, if the report has no slider yet, those that it would get."""
    return (sweep.stops if sweep.study.has_slider else Stops(sweep.study.of_scores)).thresholds


@dataclass(frozen=True)
class CurvePanel:
    """The panel of the ROC curve, or that of the precision–recall curve."""

    name: Literal["roc", "precision_recall"]

    def why_not(self, sweep: ThresholdSweep) -> NotApplicable | None:
        """Return the reason why this report has no such curve, or None if it has one."""
        name, dataset = self.name, sweep.dataset
        if dataset.scores is None:
            return reason_from(dataset.require_scores, name)
        if not dataset.has_class_scores:
            cure = "Pass y_score=, not confidence=."
            return NotApplicable(name, "needs a score for every class.", cure)
        if (n_classes := len(dataset.classes)) > MAX_CURVES:
            cause = f"can draw up to {MAX_CURVES} classes, and there are {n_classes:,}."
            return NotApplicable(name, cause, f'Use one_vs_rest(label).plot("{name}").')
        return None if areas_by_class(sweep) else NotApplicable(name, *NEEDS_TWO_CLASSES)

    def section(self, sweep: ThresholdSweep) -> Section | None:
        """Show the positive class's curve at the slider's stops, which reveal no row's score."""
        if self.name not in sweep.task.curves or not sweep.study.of_scores.has_slider:
            return None
        return self._binary_section(sweep, self._at_thresholds(sweep, stops_of_scores(sweep)))

    def static_section(self, sweep: ThresholdSweep) -> Section:
        """Show the positive class's curve through all scores, or each class's against the rest."""
        study, is_roc = sweep.study, self.name == "roc"
        if self.name in sweep.task.curves:
            has_dot = study.has_slider and not np.isnan(self._marker(sweep)[1].now)
            dot_legend = f" Dot: threshold {exact(sweep.current)}." * has_dot
            return self._binary_section(sweep, self._at_all_scores(study.ranking), dot_legend)
        names, lines = sweep.dataset.classes.names, []
        for tone, (position, areas) in enumerate(areas_by_class(sweep).items()):
            xs, ys = self._at_all_scores(study.ranking_of(position))
            lines.append(Line(xs, ys, name=names[position], aside=self._area(areas), tone=tone))
        title, x_rate, y_rate = CURVES[self.name]
        question = f"Each against the rest, with its {'AUC' if is_roc else 'average precision'}."
        return Section(title, question, Curves(x_rate, y_rate, lines, (0, 1) if is_roc else None))

    def _binary_section(self, sweep: ThresholdSweep, curve: Points, legend: str = "") -> Section:
        """Show the positive class's `curve`, with a dotted line for a model that guesses."""
        (title, x_rate, y_rate), (areas,) = CURVES[self.name], areas_by_class(sweep).values()
        if self.name == "roc":
            pooled = "With the folds pooled, " * bool(sweep.study.score_statistics.over_folds)
            area = f"{pooled}ROC AUC is {self._area(areas)}"
            question = f"How well does it rank? {area}. Dotted: guessing."
            guessing = 0.0, 1.0
        else:
            question = f"What does recall cost? Average precision is {self._area(areas)}."
            guessing = sweep.study.prevalence, sweep.study.prevalence
        marker = self._marker(sweep) if sweep.study.has_slider else None
        line = Line(*curve, marker=marker, key=self.name)
        return Section(title, question + legend, Curves(x_rate, y_rate, [line], guessing))

    def _area(self, areas: Areas) -> str:
        return decimal(areas.roc if self.name == "roc" else areas.average_precision, 3)

    def _marker(self, sweep: ThresholdSweep) -> Points:
        return self._at_thresholds(sweep, sweep.thresholds)

    def _at_thresholds(self, sweep: ThresholdSweep, thresholds: Floats) -> Points:
        ranking = sweep.study.ranking
        return points(self.name, ranking, ranking.cuts(thresholds), max_share_places(sweep.dataset))

    def _at_all_scores(self, ranking: Ranking) -> Points:
        """Return the curve at every distinct score, or at evenly spaced ranks if there are many."""
        scores = []
        for part in ranking.parts:
            ranks = np.linspace(0, len(part) - 1, min(len(part), MAX_POINTS)).round()
            scores.append(part.scores[ranks.astype(int)])
        xs, ys = points(self.name, ranking, np.append(np.union1d(*scores), np.inf))
        if self.name == "roc":
            return xs, ys
        # A step function, so that the area under it is the average precision.
        return NumberSeries(xs.values.repeat(2)[1:-1]), NumberSeries(ys.values[:-1].repeat(2))


def areas_by_class(sweep: ThresholdSweep) -> dict[int, Areas]:
    """Return the ROC AUC and average precision of each class that has a curve, by its position."""
    by_class = zip(sweep.study.ranked_classes, sweep.study.score_statistics.areas, strict=True)
    return {position: areas for position, areas in by_class if not np.isnan(areas.roc)}
