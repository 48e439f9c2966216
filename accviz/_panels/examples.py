"""Example rows for a file, with the cell and the slices that each is in at each stop."""

from itertools import islice

import numpy as np

from accviz._analyses.drill_down import Query, cells_of_rows, find_rows, matrix_width
from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Integers
from accviz._blocks.rows import Examples
from accviz._blocks.series import MatrixSeries, NumberSeries
from accviz._cells import Cells
from accviz._panels import rows as row_table
from accviz._wording import exact

MAX_EXAMPLES = 500
# A few more than the page lists, since a drag changes which are the worst.
CONFUSIONS_WITH_EXAMPLES = 20
EXAMPLES_A_CONFUSION = 6


def examples(sweep: ThresholdSweep) -> Examples:
    """Choose the examples at the current threshold, and follow them through every stop."""
    study, rows = sweep.study, _chosen(sweep)
    table = row_table.dataframe(study, sweep.current, rows)
    text = row_table.as_text(study, table, start=0, total=len(sweep.dataset.true))
    decisions = [study.counter.decisions(threshold, rows) for threshold in sweep.thresholds]
    cells = np.stack([1 + cells_of_rows(study, rows, each) for each in decisions], axis=-1)
    slices = {}
    if study.has_slider:
        doubt = study.slider("rows=True").doubt(sweep.thresholds, DEFAULT_SHARE, rows)
        slices = {"low_confidence": doubt.unsure, "confidently_wrong": doubt.confidently_wrong}
        if sweep.task.has_label_sets:  # a file holds no other label's score
            text["columns"][3] = f"Score nearest to {exact(sweep.current)}"
    return Examples(
        text,
        scores=table["y_score"].fillna(0).tolist(),
        is_two_sided=not sweep.task.defers,
        cells=MatrixSeries(Cells.from_dense(cells), len(sweep), 0),
        width=matrix_width(study),
        predicted_by_cell=_predicted_by_cell(sweep),
        is_right=NumberSeries(np.transpose([each.right for each in decisions]), 0),
        is_accepted=NumberSeries(np.transpose([each.accepted for each in decisions]), 0),
        slices={name: NumberSeries(marks.T, 0) for name, marks in slices.items()},
        segments={
            segment.text: np.flatnonzero(np.isin(rows, segment.rows)).tolist()
            for segment in sweep.segments
        },
    )


def _predicted_by_cell(sweep: ThresholdSweep) -> list[str]:
    names = sweep.dataset.classes.names
    if sweep.task.defers or not sweep.study.has_slider:
        return []
    if sweep.task.has_label_sets:
        return [each for name in names for each in ("", name, "", name)]
    return [*names, *names]


def _chosen(sweep: ThresholdSweep) -> Integers:
    """Take telling rows, and then rows at random, the same each time."""
    study, at = sweep.study, sweep.current
    sweep.dataset.require_rows("rows=True")
    n_rows = len(sweep.dataset.true)
    errors = find_rows(study, at, Query(slice="errors"))
    telling = [errors[: MAX_EXAMPLES // 4]]
    if study.has_slider:
        telling.append(find_rows(study, at, Query(slice="low_confidence"))[: MAX_EXAMPLES // 4])
    if sweep.task.defers:
        telling.append(_of_worst_confusions(sweep, errors))
    drawn = np.random.default_rng(0).choice(n_rows, min(MAX_EXAMPLES, n_rows), replace=False)
    return np.sort(list(dict.fromkeys(np.concatenate([*telling, drawn]).tolist()))[:MAX_EXAMPLES])


def _of_worst_confusions(sweep: ThresholdSweep, errors: Integers) -> Integers:
    """Take rows from the cells that a reader is likeliest to click, which chance would miss."""
    counter, at = sweep.study.counter, sweep.current
    true, predicted = sweep.dataset.true[errors], counter.decisions(at, errors).predicted
    worst = zip(*counter.cells(np.array([at])).worst_confusions(), strict=True)
    found = [
        errors[(true == row) & (predicted == column)][:EXAMPLES_A_CONFUSION]
        for row, column, _ in islice(worst, CONFUSIONS_WITH_EXAMPLES)
    ]
    return np.concatenate([errors[:0], *found])
