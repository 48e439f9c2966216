"""Choose the example rows of a saved file, so that whatever a reader can click shows some."""

from collections.abc import Iterator

import numpy as np

from accviz._analyses.rows.drill_down import Query, find_rows, swap_query
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Array, Integers

MAX_EXAMPLES = 500
# A multilabel row brings a score for each label, so very many labels mean fewer rows.
MAX_LABEL_SCORES, MIN_EXAMPLES = 250_000, 30
# A list or a cell first gets one page of rows. A slice can get up to the second number in all.
PAGE_ROWS, MAX_SLICE_ROWS = 10, 110
# The most rows that all the cells together get, after each has its first.
MAX_EXTRA_CELL_ROWS = 150
ROWS_PER_SUBGROUP = 3

# With many classes, the cells that get rows: the worst overall, and each class's worst. These are a
# few more than the page lists, since moving the slider changes which cells are the worst.
WORST_CONFUSIONS, CONFUSIONS_PER_CLASS = 20, 3


def choose_examples(sweep: ThresholdSweep, classes_in_view: Integers) -> Integers:
    """Return the sorted positions of the example rows.

    Rows are taken by priority until the limit is reached: some for every list, cell and subgroup,
    then more of the errors and the least sure rows, then random rows. The seed is fixed.
    """
    study, threshold, n_rows = sweep.study, sweep.current, len(sweep.dataset.true)
    names = ["errors", *["low_confidence", "confidently_wrong"] * study.has_slider]
    slices = [find_rows(study, threshold, Query(slice=name, share=sweep.share)) for name in names]
    queries = [Query(segment=segment.text) for segment in sweep.segments]
    queries += [swap_query(swap.missed, swap.given) for swap in sweep.swaps]
    lists = [*slices, *(find_rows(study, threshold, query) for query in queries)]

    rows_by_cell = _label_cells if sweep.task.has_label_sets else _class_cells
    # The smallest cells go first, since random rows are the least likely to fill them.
    cells = sorted(rows_by_cell(sweep, classes_in_view), key=len)
    extremes = [_from_both_ends(rows) for rows in cells if len(rows)]
    extra = [rows[turn] for turn in range(1, PAGE_ROWS) for rows in extremes if turn < len(rows)]
    by_priority: list[Integers | list[int]] = [
        *(rows[:PAGE_ROWS] for rows in lists),
        # The largest cells are mostly right answers, which many small cells must not crowd out.
        [rows[0] for rows in extremes[-len(classes_in_view) :]],
        [rows[0] for rows in extremes],
        *_subgroup_rows(sweep),
        extra[:MAX_EXTRA_CELL_ROWS],
        *(rows[:MAX_SLICE_ROWS] for rows in slices[:2]),
        np.random.default_rng(0).choice(n_rows, min(MAX_EXAMPLES, n_rows), replace=False),
    ]
    distinct = dict.fromkeys(int(row) for rows in by_priority for row in rows)
    limit = max(MAX_LABEL_SCORES // sweep.dataset.true[0].size, MIN_EXAMPLES)
    return np.sort(list(distinct)[: min(limit, MAX_EXAMPLES)])


def _subgroup_rows(sweep: ThresholdSweep) -> Iterator[Integers]:
    """Yield a few rows of each subgroup: errors first, and deferred rows last."""
    if sweep.partitions:
        decisions = sweep.study.counter.decisions(sweep.current)
        rank = decisions.right + 2 * ~decisions.accepted
        for partition in sweep.partitions:
            for rows in (subgroup.rows for subgroup in partition.subgroups):
                yield rows[np.argsort(rank[rows], kind="stable")[:ROWS_PER_SUBGROUP]]


def _from_both_ends(rows: Integers) -> list[int]:
    """Return rows from the highest and the lowest scores in turn, given rows by rising score.

    Whichever way the slider moves, one of those ends stays in the cell the longest.
    """
    pairs = np.column_stack([rows[::-1][:PAGE_ROWS], rows[:PAGE_ROWS]])
    return list(dict.fromkeys(pairs.ravel().tolist()))


def _split_by_key(keys: Array, rows: Integers, scores: Array | None) -> list[Integers]:
    """Split `rows` by their value in `keys`, and sort each part by rising score."""
    order = np.lexsort((keys[rows],) if scores is None else (scores[rows], keys[rows]))
    return np.split(rows[order], np.flatnonzero(np.diff(keys[rows][order])) + 1)


def _label_cells(sweep: ThresholdSweep, labels: Integers) -> Iterator[Integers]:
    """Yield the rows in each of the four cells of each label, by rising score."""
    dataset, flagged = sweep.dataset, sweep.study.counter.decisions(sweep.current).predicted
    for label in labels:
        scores = None if dataset.scores is None else dataset.scores.values[:, label]
        cell = 2 * dataset.true[:, label] + flagged[:, label]
        yield from _split_by_key(cell, np.arange(len(cell)), scores)


def _class_cells(sweep: ThresholdSweep, classes: Integers) -> Iterator[Integers]:
    """Yield the rows in each cell that the page can show for `classes`, by rising score."""
    study, dataset, k = sweep.study, sweep.dataset, sweep.dataset.classes.n_columns
    column = dataset.classes.column_of(study.counter.decisions(sweep.current).predicted)
    cell = dataset.true.astype(np.int64) * k + column
    true, predicted, _ = study.counter.cells(np.array([sweep.current])).worst_confusions()
    confused_with = (predicted[true == i][:CONFUSIONS_PER_CLASS] for i in classes)
    columns = np.concatenate([classes, np.arange(len(dataset.classes), k), *confused_with])
    wanted = np.append(classes[:, None] * k + columns, (true * k + predicted)[:WORST_CONFUSIONS])
    scores = None if dataset.scores is None else dataset.scores.values
    yield from _split_by_key(cell, np.flatnonzero(np.isin(cell, wanted)), scores)
    if sweep.task.defers and scores is not None:  # each class's first rows to be deferred
        in_view = np.flatnonzero(np.isin(dataset.true, classes))
        for rows in _split_by_key(dataset.true, in_view, scores):
            yield rows[:PAGE_ROWS][::-1]
