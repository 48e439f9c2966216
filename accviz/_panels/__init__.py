"""What a report says, panel by panel, as blocks that any renderer can draw.

A panel is a module here and a line in `PANELS`. `docs/code.md` walks through adding one.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Chosen, Content, Section
from accviz._errors import InputError, check_choice
from accviz._panels import (
    breakdown,
    calibration,
    classes,
    curves,
    decision_curves,
    examples,
    folds,
    goals,
    headline,
    low_confidence,
    matrix,
    methods,
    metrics,
    segments,
    swaps,
    threshold,
    top_k,
    verdict,
)
from accviz._panels.heading import heading


class Output(Flag):
    """Where a panel can appear. The text is also what HTML shows where no script may run."""

    PAGE = auto()
    FIGURE = auto()
    TEXT = auto()
    ALONE = auto()  # as a figure, but only where it is asked for by name


PAGE, FIGURE, TEXT, ALONE = Output


@dataclass(frozen=True)
class Panel:
    """One part of a report, and where it appears.

    Where the panel does not apply, `section` raises an `InputError` that says why, or gives None.
    At any thresholds it gives the same blocks: only their series may differ.
    """

    name: str  # by which `Report.plot` draws it, if it is in the figure
    section: Callable[[ThresholdSweep], Section | None]
    outputs: Output = PAGE | FIGURE | TEXT
    drawer: str = ""  # the title under "More" behind which the page folds it
    on_release: bool = False  # it is chosen anew when the slider is let go


RANKING, CALIBRATION, ALL_METRICS = "ROC, precision–recall, gains", "Calibration", "All metrics"

PANELS = (
    Panel("accuracy", headline.section, PAGE),
    Panel("accuracy", headline.static_section, FIGURE),
    Panel("metrics", metrics.summary, TEXT),
    Panel("threshold_curve", threshold.section, PAGE),
    Panel("threshold_curve", threshold.static_section, FIGURE),
    Panel("breakdown", breakdown.section, PAGE),
    Panel("breakdown", breakdown.conclusions, PAGE, on_release=True),
    Panel("breakdown", breakdown.static_section, FIGURE),
    Panel("over_time", breakdown.beside_subgroups, FIGURE),
    *(Panel("breakdown", partial(breakdown.table, half), TEXT) for half in (0, 1)),
    Panel("confusion_matrix", matrix.before_class_table, PAGE),
    Panel("confusion_matrix", matrix.section, FIGURE | TEXT),
    Panel("classification_report", classes.section),
    Panel("confusion_matrix", matrix.beside_class_table, PAGE),
    Panel("swaps", swaps.section, on_release=True),
    Panel("low_confidence", low_confidence.section, PAGE),
    Panel("low_confidence", low_confidence.static_section, FIGURE),
    Panel("low_confidence", low_confidence.summary, TEXT),
    Panel("segments", segments.section, PAGE | FIGURE, on_release=True),
    Panel("top_k", top_k.section, PAGE),
    Panel("folds", folds.section, PAGE | FIGURE),
    Panel("roc", partial(curves.through_stops, "roc"), PAGE, RANKING),
    Panel("precision_recall", partial(curves.through_stops, "precision_recall"), PAGE, RANKING),
    Panel("roc", partial(curves.through_scores, "roc"), FIGURE),
    Panel("precision_recall", partial(curves.through_scores, "precision_recall"), FIGURE),
    Panel("gains", decision_curves.gains, PAGE | ALONE, RANKING),
    Panel("net_benefit", decision_curves.net_benefit, PAGE | ALONE, RANKING),
    Panel("calibration", calibration.section, PAGE | FIGURE, CALIBRATION),
    Panel("calibration", calibration.explanation, PAGE, CALIBRATION),
    Panel("metrics", metrics.of_predictions, PAGE, ALL_METRICS),
    Panel("metrics", metrics.of_scores, PAGE, ALL_METRICS),
    Panel("methods", methods.section, PAGE, "How these numbers are made"),
)


def static_content(sweep: ThresholdSweep, output: Output) -> Content:
    """Give the whole report for the figure or the text."""
    sections = _sections(sweep, lambda panel: output in panel.outputs)
    return Content(heading(sweep), *verdict.static(sweep), sections)


def precomputed(sweep: ThresholdSweep) -> Content:
    """Give the part of the page that does not depend on where the slider was let go."""
    sections = _sections(sweep, lambda panel: PAGE in panel.outputs and not panel.on_release)
    return Content(heading(sweep), *verdict.for_the_page(sweep), sections, goals.choices(sweep))


def on_release(sweep: ThresholdSweep, with_examples: bool) -> Chosen:
    """Give the part of the page that is chosen at the current threshold."""
    sections = _sections(sweep, lambda panel: PAGE in panel.outputs and panel.on_release)
    rows = examples.examples(sweep) if with_examples else None
    goal, typed_slice = goals.chosen(sweep), low_confidence.typed_slice(sweep)
    return Chosen(verdict.on_release(sweep), sections, rows, goal, typed_slice)


def figure_section(sweep: ThresholdSweep, name: object) -> Section:
    """Give the one panel that the user asked to plot, or explain why this report has none."""
    panels = {panel.name: panel for panel in PANELS if (FIGURE | ALONE) & panel.outputs}
    check_choice("panel", name, panels)
    if (section := panels[str(name)].section(sweep)) is None:
        raise InputError(
            "panel", f"{name!r} does not apply to this report.", "plot() draws all that do."
        )
    return section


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
    found = []
    for position, panel in enumerate(_panels_in_order(sweep)):
        with suppress(InputError):
            if is_wanted(panel) and (section := panel.section(sweep)):
                found.append(
                    replace(section, name=panel.name, drawer=panel.drawer, position=position)
                )
    return found
