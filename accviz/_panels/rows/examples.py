"""Example rows for a file, with the cell and the slices that each is in at each stop."""

import math

import numpy as np

from accviz._analyses.rows.drill_down import Query, cells_of_rows, matrix_width
from accviz._analyses.rows.example_rows import choose_examples
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Array, Integers
from accviz._blocks.rows import Examples, SliceMarks
from accviz._blocks.series import MatrixSeries, Names, NumberSeries
from accviz._data.cells import Cells
from accviz._panels.classes import paging
from accviz._panels.rows import page

# The page ranks classes by a rounded F1, so its first page may hold any of a few more.
SPARE_CLASSES = 2
# The significant digits that the largest multilabel score keeps.
SCORE_DIGITS = 6


def examples(sweep: ThresholdSweep) -> Examples:
    """Choose the examples at the current threshold, and follow them through every stop."""
    study, dataset = sweep.study, sweep.dataset
    dataset.require_rows("rows=True")
    rows = choose_examples(sweep, _classes_in_view(sweep))
    table = page(study, sweep.current, rows, Query(), start=0, total=len(dataset.true))
    right, accepted = np.empty((2, len(rows), len(sweep)), bool)

    def cells_at(stop: int) -> Integers:
        """Return each example's cells at a stop, and fill in `right` and `accepted` there."""
        decisions = study.counter.decisions(sweep.thresholds[stop], rows)
        right[:, stop], accepted[:, stop] = decisions.right, decisions.accepted
        return 1 + cells_of_rows(study, rows, decisions)

    cells = Cells.from_matrices(map(cells_at, range(len(sweep))))
    shares = sweep.shares if study.has_slider else ()
    scores = np.zeros(len(rows)) if dataset.scores is None else dataset.scores.values[rows]
    return Examples(
        table,
        scores=scores.tolist() if scores.ndim == 1 else [],
        is_two_sided=not sweep.task.defers,
        cells=MatrixSeries(cells, len(sweep), 0),
        width=matrix_width(study),
        predicted_by_cell=_predicted_by_cell(sweep),
        is_right=NumberSeries(right, 0),
        is_accepted=NumberSeries(accepted, 0),
        slices=[_slice_marks(sweep, share, rows) for share in shares],
        segments={
            segment.text: np.flatnonzero(np.isin(rows, segment.rows)).tolist()
            for segment in sweep.segments
        },
        subgroups=[partition.column.codes[rows].tolist() for partition in sweep.partitions],
        label_scores=(Names(dataset.classes.names), _rounded(scores)) if scores.ndim > 1 else None,
    )


def _slice_marks(sweep: ThresholdSweep, share: float, rows: Integers) -> SliceMarks:
    confidence = sweep.study.slider("rows=True").row_confidence(sweep.thresholds, share, rows)
    return SliceMarks(
        share,
        low_confidence=NumberSeries(confidence.unsure.T, 0),
        confidently_wrong=NumberSeries(confidence.confidently_wrong.T, 0),
    )


def _predicted_by_cell(sweep: ThresholdSweep) -> list[str]:
    """Return the label that each cell of the matrix predicts, if the slider changes predictions."""
    names = sweep.dataset.classes.names
    if sweep.task.defers or not sweep.study.has_slider:
        return []
    if sweep.task.has_label_sets:
        return [text for name in names for text in ("", name, "", name)]  # tn, fp, fn and tp
    return [*names, *names]


def _classes_in_view(sweep: ThresholdSweep) -> Integers:
    """Return the classes whose rows of the matrix are in view when the page opens."""
    if (pages := paging(sweep)) is None:
        return np.arange(len(sweep.dataset.classes))
    f1 = sweep.study.metrics(sweep.current).per_class["f1"][:, 0]
    return np.argsort(f1, kind="stable")[: pages.n_rows + SPARE_CLASSES]


def _rounded(scores: Array) -> NumberSeries:
    places = SCORE_DIGITS - math.ceil(math.log10(max(float(np.abs(scores).max()), 1e-200)))
    return NumberSeries(np.round(scores.astype(np.float64), places), places)
