"""The confusion matrix: whole, or with many classes its worst errors and a page of its rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Array
from accviz._blocks import Message, Section
from accviz._blocks.series import MatrixSeries, Names, NumberSeries
from accviz._blocks.tables import CellKind, Confusions, Heatmap
from accviz._counts.multilabel import CELL_NAMES
from accviz._data.cells import Cells
from accviz._data.tally import ratio
from accviz._errors import InputError
from accviz._findings.rounding import class_totals, round_weight_sums
from accviz._panels.classes import needs_whole_width, paging
from accviz._panels.values import class_index, unit, weight_column, weight_places, weight_series

# The four cells of a yes-or-no decision, in the order of `CELL_NAMES`.
OUTCOMES: tuple[tuple[str, CellKind], ...] = (
    ("passed", "right"), ("false alarms", "error"), ("missed", "error"), ("found", "right"),
)  # fmt: skip

# Up to this, no count in a cell needs more than four digits.
SHORT_COUNT = 1000

# Rounded sums of weights often tie, so the page is told the true order of this many errors.
RANKED_ERRORS = 200

# The axes over which each choice of `normalize` makes the cells add up to 1.
NORMALIZE_AXES = {"true": (-1,), "pred": (-2,), "all": (-2, -1)}

# At this many classes the whole matrix takes 5 GB, nearly all of it zeros. ImageNet-21k still fits.
MAX_DENSE_CLASSES = 25_000


def dataframe(sweep: ThresholdSweep, normalize: str | None = None) -> pd.DataFrame:
    """Return true classes down and predicted ones across; for multilabel, one row per label."""
    dataset, k = sweep.dataset, len(sweep.dataset.classes)
    if k > MAX_DENSE_CLASSES and not sweep.task.has_label_sets:
        rows_hint = ', and rows(slice="errors") for each mistake' * (dataset.rows is not None)
        raise InputError(
            "confusion_matrix",
            f"of {k:,} classes would take {8 * k * k / 1e9:.0f} GB, and the limit is "
            f"{MAX_DENSE_CLASSES:,} classes.",
            f"Call classification_report() for one row per class{rows_hint}. The page lists the "
            "worst confusions.",
        )
    cells = weight_column(dataset, sweep.cells.first())
    if sweep.task.has_label_sets:
        cells = _normalized(cells.reshape(k, 2, 2), normalize).reshape(k, 4)
        return pd.DataFrame(cells, class_index(dataset, "label"), list(CELL_NAMES))
    down, across = class_index(dataset, "true"), class_index(dataset, "predicted")
    if other := dataset.classes.other:
        across = across.append(pd.Index([other], name=across.name))
    return pd.DataFrame(_normalized(cells[:, : len(across)], normalize), down, across, copy=False)


def section(sweep: ThresholdSweep) -> Section:
    """Show the matrix, or the worst confusions where it has too many columns."""
    if paging(sweep) is None or sweep.task.has_label_sets:
        return _heatmap_section(sweep)
    heatmap, headings = _heatmap(sweep), ("True", "Predicted", unit(sweep.dataset))
    worst = Confusions(
        names=heatmap.names,
        cells=heatmap.cells,
        headings=headings,
        none="There are no errors here.",
        totals=heatmap.totals,
        heaviest=_heaviest_errors(sweep),
        other=heatmap.other,
    )
    question, notes = "Which mistakes are most common?", rounding_notes(sweep)
    return Section("Worst confusions", question, worst, notes, is_wide=needs_whole_width(sweep))


def before_class_table(sweep: ThresholdSweep) -> Section | None:
    """Show `section` on the page, except for many labels, which `beside_class_table` covers."""
    return None if paging(sweep) and sweep.task.has_label_sets else section(sweep)


def beside_class_table(sweep: ThresholdSweep) -> Section | None:
    """Show the rows of a long matrix for the classes that the reader has paged to."""
    which_rows = " The rows are those of the class table."
    return _heatmap_section(sweep, which_rows) if paging(sweep) else None


def _heatmap_section(sweep: ThresholdSweep, which_rows: str = "") -> Section:
    heatmap, question = _heatmap(sweep), "What is mistaken for what?"
    if heatmap.outcomes:
        question = "Which labels are missed, and which are added?"
    elif not heatmap.captions:
        question += " True down, predicted across."
    question += which_rows
    return Section("Confusion matrix", question, heatmap, rounding_notes(sweep))


def rounding_notes(sweep: ThresholdSweep) -> list[Message]:
    """Return a footnote on the cells, if they are sums of weights."""
    text = (
        "These are weighted sums, not counts of rows. They are rounded to hide individual weights."
    )
    return [Message(text, is_footnote=True)] * sweep.dataset.weighted


def _heatmap(sweep: ThresholdSweep) -> Heatmap:
    dataset, metrics = sweep.dataset, sweep.metrics
    largest_class = metrics.confusion.support.weight[:, 0].max()
    heatmap = Heatmap(
        Names(dataset.classes.names),
        MatrixSeries(_rounded_cells(sweep), len(sweep), weight_places(dataset)),
        other=dataset.classes.other,
        aside="deferred" if sweep.has("coverage") else "",
        paging=paging(sweep),
        has_short_counts=not dataset.weighted and bool(largest_class <= SHORT_COUNT),
        worst_by=NumberSeries(metrics.per_class["f1"]),
    )
    if sweep.task.has_label_sets:
        return replace(heatmap, outcomes=OUTCOMES)
    if dataset.weighted and len(dataset.classes) > 2:
        totals = class_totals(sweep.study)[:, None]
        heatmap = replace(heatmap, totals=weight_series(sweep.study, totals, totals))
    if (positive := dataset.classes.positive) is None or sweep.task.defers:
        return heatmap
    words = [word for word, _ in (OUTCOMES if positive else reversed(OUTCOMES))]
    off_list = ["no class"] * bool(heatmap.other)
    return replace(heatmap, captions=[words[:2] + off_list, words[2:] + off_list])


def _heaviest_errors(sweep: ThresholdSweep) -> list[int]:
    """Return the flat indices of the heaviest errors in a weighted matrix, heaviest first."""
    if not sweep.dataset.weighted:
        return []
    cells = sweep.study.counter.cells(np.array([sweep.study.default]))
    true, predicted, _ = cells.worst_confusions()
    return list(map(int, (true * cells.shape[1] + predicted)[:RANKED_ERRORS]))


def _rounded_cells(sweep: ThresholdSweep) -> Cells:
    """Return the cells, with any sums of weights rounded to hide a single row's weight."""
    cells = sweep.cells
    if not sweep.dataset.weighted:
        return cells
    row, column = np.divmod(cells.cell, cells.shape[1])
    totals = class_totals(sweep.study)[row]
    if sweep.task.has_label_sets:  # the first two cells share out the rows that lack the label
        totals = np.where(column < 2, np.maximum(sweep.dataset.total.weight - totals, 0), totals)
    return replace(cells, value=round_weight_sums(sweep.study, cells.value, totals))


def _normalized(cells: Array, normalize: str | None) -> Array:
    if normalize is None:
        return cells
    return ratio(cells, cells.sum(axis=NORMALIZE_AXES[normalize], keepdims=True))
