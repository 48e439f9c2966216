"""What a report says, panel by panel, as blocks that any renderer can draw.

A panel is a module here and a line in `PANELS`. `CONTRIBUTING.md` walks through adding one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Chosen, Content, Section
from accviz._errors import InputError, check_choice
from accviz._panels import breakdown, classes, goals, low_confidence, matrix, metrics, swaps
from accviz._panels.applicability import NotApplicable
from accviz._panels.overview import folds, heading, headline, methods, verdict
from accviz._panels.rows import examples, segments
from accviz._panels.scores import calibration, curves, threshold, top_k
from accviz._panels.scores.decision_curves import (
    gains,
    net_benefit,
    why_no_gains,
    why_no_net_benefit,
)


class Output(Flag):
    """Where a panel can appear. The text is also what HTML shows where no script may run."""

    PAGE = auto()
    FIGURE = auto()
    TEXT = auto()
    BY_NAME = auto()  # as a figure, but only in `plot(name)`


PAGE, FIGURE, TEXT, BY_NAME = Output


@dataclass(frozen=True)
class Panel:
    """One part of a report, and where it appears.

    `why_not` returns the reason why the panel does not apply to a report, or None if it applies.
    Only then is `section` called, which may still return None if it has nothing to show. An error
    in either function propagates.

    `section` must return the same blocks at any thresholds: only their series may differ.
    """

    name: str  # by which `Report.plot` draws it, if it is in the figure
    section: Callable[[ThresholdSweep], Section | None]
    outputs: Output = PAGE | FIGURE | TEXT
    drawer: str = ""  # the title under "More" behind which the page folds it
    on_release: bool = False  # whether it is built again when the slider is let go
    why_not: Callable[[ThresholdSweep], NotApplicable | None] = lambda _: None


RANKING, CALIBRATION, ALL_METRICS = "ROC, precision–recall, gains", "Calibration", "All metrics"
ROC, PR = curves.CurvePanel("roc"), curves.CurvePanel("precision_recall")

PANELS = (
    Panel("accuracy", headline.section, PAGE),
    Panel("accuracy", headline.static_section, FIGURE),
    Panel("metrics", metrics.summary, TEXT),
    Panel("threshold_curve", threshold.section, PAGE, why_not=threshold.why_not),
    Panel("threshold_curve", threshold.static_section, FIGURE, why_not=threshold.why_not),
    Panel("breakdown", breakdown.section, PAGE, why_not=breakdown.why_not),
    Panel("breakdown", breakdown.conclusions, PAGE, on_release=True, why_not=breakdown.why_not),
    Panel("breakdown", breakdown.static_section, FIGURE, why_not=breakdown.why_not),
    Panel("over_time", breakdown.beside_subgroups, FIGURE, why_not=breakdown.why_not),
    Panel("over_time", breakdown.over_time, BY_NAME, why_not=breakdown.why_not),
    Panel("breakdown", partial(breakdown.text_table, part=0), TEXT, why_not=breakdown.why_not),
    Panel("breakdown", partial(breakdown.text_table, part=1), TEXT, why_not=breakdown.why_not),
    Panel("confusion_matrix", matrix.before_class_table, PAGE),
    Panel("confusion_matrix", matrix.section, FIGURE | TEXT),
    Panel("classification_report", classes.section),
    Panel("confusion_matrix", matrix.beside_class_table, PAGE),
    Panel("swaps", swaps.section, on_release=True),
    Panel("low_confidence", low_confidence.section, PAGE, why_not=low_confidence.why_not),
    Panel("low_confidence", low_confidence.static_section, FIGURE, why_not=low_confidence.why_not),
    Panel("low_confidence", low_confidence.summary, TEXT, why_not=low_confidence.why_not),
    Panel("segments", segments.section, PAGE | FIGURE, on_release=True, why_not=segments.why_not),
    Panel("top_k", top_k.section, PAGE),
    Panel("folds", folds.section, PAGE | FIGURE, why_not=folds.why_not),
    Panel("roc", ROC.section, PAGE, RANKING, why_not=ROC.why_not),
    Panel("precision_recall", PR.section, PAGE, RANKING, why_not=PR.why_not),
    Panel("roc", ROC.static_section, FIGURE, why_not=ROC.why_not),
    Panel("precision_recall", PR.static_section, FIGURE, why_not=PR.why_not),
    Panel("gains", gains, PAGE | BY_NAME, RANKING, why_not=why_no_gains),
    Panel("net_benefit", net_benefit, PAGE | BY_NAME, RANKING, why_not=why_no_net_benefit),
    Panel(
        "calibration", calibration.section, PAGE | FIGURE, CALIBRATION, why_not=calibration.why_not
    ),
    Panel("calibration", calibration.explanation, PAGE, CALIBRATION, why_not=calibration.why_not),
    Panel("metrics", metrics.prediction_metrics, PAGE, ALL_METRICS),
    Panel("metrics", metrics.score_metrics, PAGE, ALL_METRICS),
    Panel("methods", methods.section, PAGE, "How these numbers are made"),
)


def static_content(sweep: ThresholdSweep, output: Output) -> Content:
    """Return the whole report for the figure or the text."""
    sections = _sections(sweep, lambda panel: output in panel.outputs)
    return Content(heading.heading(sweep), *verdict.static(sweep), sections)


def precomputed(sweep: ThresholdSweep) -> Content:
    """Return the part of the page that does not depend on where the slider was let go."""
    sections = _sections(sweep, lambda panel: PAGE in panel.outputs and not panel.on_release)
    return Content(heading.heading(sweep), *verdict.for_page(sweep), sections, goals.choices(sweep))


def on_release(sweep: ThresholdSweep, with_examples: bool) -> Chosen:
    """Return the part of the page that is chosen at the current threshold."""
    sections = _sections(sweep, lambda panel: PAGE in panel.outputs and panel.on_release)
    rows = examples.examples(sweep) if with_examples else None
    goal, typed_slice = goals.chosen(sweep), low_confidence.typed_slice(sweep)
    return Chosen(verdict.on_release(sweep), sections, rows, goal, typed_slice)


def figure_panel_named(name: object) -> Panel:
    """Return the panel that `plot` knows by a name, or raise an error that lists the names."""
    panels = {panel.name: panel for panel in PANELS if (FIGURE | BY_NAME) & panel.outputs}
    check_choice("panel", name, panels)
    return panels[str(name)]


def figure_section(sweep: ThresholdSweep, name: object) -> Section:
    """Return the one panel that the user asked to plot, or raise an error that says why not."""
    panel = figure_panel_named(name)
    if reason := panel.why_not(sweep):
        raise reason.as_error()
    if section := panel.section(sweep):
        return section
    raise InputError(
        "panel", f"{name!r} does not apply to this report.", "plot() draws all that do."
    )


def _panels_in_order(sweep: ThresholdSweep) -> list[Panel]:
    """List the panels, with a confidence floor's chart moved to just after the matrix.

    A threshold makes the predictions, so its chart comes first. A floor only sets some aside.
    """
    if not sweep.task.defers:
        return list(PANELS)
    charts = [panel for panel in PANELS if panel.name == "threshold_curve"]
    others = [panel for panel in PANELS if panel not in charts]
    end = 1 + max(i for i, panel in enumerate(others) if panel.name == "confusion_matrix")
    return [*others[:end], *charts, *others[end:]]


def _sections(sweep: ThresholdSweep, is_wanted: Callable[[Panel], bool]) -> list[Section]:
    """Return the sections of the wanted panels that apply, each with its place among all panels."""
    return [
        replace(section, name=panel.name, drawer=panel.drawer, position=position)
        for position, panel in enumerate(_panels_in_order(sweep))
        if is_wanted(panel) and not panel.why_not(sweep) and (section := panel.section(sweep))
    ]
