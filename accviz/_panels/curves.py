"""ROC and precision–recall: through the slider's stops on the page, and every score in print."""

from typing import Literal

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.stops import Stops
from accviz._arrays import Floats
from accviz._blocks import Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._counts.ranking import Ranking
from accviz._errors import InputError
from accviz._metrics.score_metrics import Areas, Rate, operating_points
from accviz._panels.values import fine_places
from accviz._text.wording import decimal, exact

CurveName = Literal["roc", "precision_recall"]

# Each curve's title, and its rates across and up. A comparison draws the last two as well.
CURVES: dict[str, tuple[str, Rate, Rate]] = {
    "roc": ("ROC", "False positive rate", "Recall"),
    "precision_recall": ("Precision–recall", "Recall", "Precision"),
    "pooled_precision_recall": ("Precision–recall", "Recall", "Precision"),
    "accuracy_coverage": ("Accuracy against coverage", "Coverage", "Accuracy"),
}

# More curves than these cannot be told apart.
MAX_CURVES = 10

# A curve passes through this many scores of each half of the rows: more than print can show.
MAX_POINTS = 1000


def points(
    name: str, ranking: Ranking, cuts: Floats, places: int = 6
) -> tuple[NumberSeries, NumberSeries]:
    """Give a curve's position across and up at each cut."""
    _, across, up = CURVES[name]
    rates = operating_points(ranking, cuts)
    return NumberSeries(rates[across], places), NumberSeries(rates[up], places)


def through_stops(name: CurveName, sweep: ThresholdSweep) -> Section | None:
    """Show the positive class's curve at the stops, which give away no row's score."""
    study = sweep.study
    if name not in sweep.task.curves or not study.of_scores.has_slider:
        return None
    (areas,) = _areas(name, sweep).values()
    stops = sweep.stops if study.has_slider else Stops(study.of_scores)
    xs, ys = _at_thresholds(name, sweep, stops.thresholds)
    return _of_positive_class(name, sweep, areas, xs, ys)


def through_scores(name: CurveName, sweep: ThresholdSweep) -> Section:
    """Show the positive class's curve, or that of each class against the rest."""
    sweep.dataset.require_scores(name)
    if not sweep.dataset.has_class_scores:
        raise InputError(name, "needs a score for every class.", "Pass y_score=, not confidence=.")
    study, names = sweep.study, sweep.dataset.classes.names
    if len(names) > MAX_CURVES:
        raise InputError(
            name,
            f"draws a curve a class, up to {MAX_CURVES}, and there are {len(names):,}.",
            f'Use one_vs_rest(label).plot("{name}").',
        )
    areas = _areas(name, sweep)
    if name in sweep.task.curves:
        (own,) = areas.values()
        is_marked = study.has_slider and not np.isnan(_marker(name, sweep)[1].now)
        about_dot = f" Dot: threshold {exact(sweep.current)}." * is_marked
        return _of_positive_class(
            name, sweep, own, *_at_every_score(name, study.ranking), about_dot
        )
    lines = [
        Line(
            *_at_every_score(name, study.ranking_of(i)),
            name=names[i],
            aside=_area(name, own),
            tone=tone,
        )
        for tone, (i, own) in enumerate(areas.items())
    ]
    (title, across, up), is_roc = CURVES[name], name == "roc"
    question = f"Each against the rest, with its {'AUC' if is_roc else 'average precision'}."
    return Section(title, question, Curves(across, up, lines, (0, 1) if is_roc else None))


def _areas(name: CurveName, sweep: ThresholdSweep) -> dict[int, Areas]:
    """Give the areas of each class that has a curve."""
    by_class = zip(sweep.study.ranked_classes, sweep.study.score_statistics.areas, strict=True)
    if found := {position: areas for position, areas in by_class if not np.isnan(areas.roc)}:
        return found
    raise InputError(name, "needs true rows of two classes.", "Judge a sample that has both.")


def _area(name: CurveName, areas: Areas) -> str:
    return decimal(areas.roc if name == "roc" else areas.average_precision, 3)


def _marker(name: CurveName, sweep: ThresholdSweep) -> tuple[NumberSeries, NumberSeries]:
    return _at_thresholds(name, sweep, sweep.thresholds)


def _at_thresholds(
    name: CurveName, sweep: ThresholdSweep, thresholds: Floats
) -> tuple[NumberSeries, NumberSeries]:
    ranking = sweep.study.ranking
    return points(name, ranking, ranking.cuts(thresholds), fine_places(sweep.dataset))


def _of_positive_class(
    name: CurveName,
    sweep: ThresholdSweep,
    areas: Areas,
    xs: NumberSeries,
    ys: NumberSeries,
    about_dot: str = "",
) -> Section:
    title, across, up = CURVES[name]
    prevalence = sweep.study.prevalence
    question, guessing = {
        "roc": ("How well does it rank? ROC AUC is {}. Dotted: guessing.", (0.0, 1.0)),
        "precision_recall": (
            "What does recall cost? Average precision is {}.",
            (prevalence, prevalence),
        ),
    }[name]
    line = Line(xs, ys, marker=_marker(name, sweep) if sweep.study.has_slider else None, key=name)
    question = question.format(_area(name, areas)) + about_dot
    return Section(title, question, Curves(across, up, [line], guessing))


def _at_every_score(name: CurveName, ranking: Ranking) -> tuple[NumberSeries, NumberSeries]:
    """Go through every distinct score, or an even choice of them where they are many."""
    chosen = []
    for part in ranking.parts:
        ranks = np.linspace(0, len(part) - 1, min(len(part), MAX_POINTS)).round()
        chosen.append(part.scores[ranks.astype(int)])
    xs, ys = points(name, ranking, np.append(np.union1d(*chosen), np.inf))
    if name == "roc":
        return xs, ys
    # In steps, whose area is the average precision.
    return NumberSeries(xs.values.repeat(2)[1:-1]), NumberSeries(ys.values[:-1].repeat(2))
