"""Choose the rows that travel in a file, so that whatever a reader can click has some."""

from collections.abc import Iterator

import numpy as np

from accviz._analyses.rows.drill_down import Query, find_rows, swap_query
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Array, Integers

MAX_EXAMPLES = 500
# A multilabel row brings a score for each label, so very many labels mean fewer rows.
MAX_LABEL_SCORES, MIN_EXAMPLES = 250_000, 30
# The rows of one cell or one list that come before any others, and the most of a whole slice.
A_PAGE, MOST_OF_A_SLICE = 10, 110
# The most rows that go to the cells after each has its first.
MOST_FURTHER_OF_CELLS = 150
ROWS_A_SUBGROUP = 3

# With many classes, a few more than the page lists, since a drag changes which are the worst.
WORST_CONFUSIONS, MISTAKES_A_CLASS = 20, 3


def choose_examples(sweep: ThresholdSweep, classes_in_view: Integers) -> Integers:
    """Take rows of every list and cell, then the most telling, then some at random, by one seed."""
    study, at, n_rows = sweep.study, sweep.current, len(sweep.dataset.true)
    names = ["errors", *["low_confidence", "confidently_wrong"] * study.has_slider]
    slices = [find_rows(study, at, Query(slice=name, share=sweep.share)) for name in names]
    queries = [Query(segment=each.text) for each in sweep.segments]
    queries += [swap_query(swap.missed, swap.given) for swap in sweep.swaps]
    lists = [*slices, *(find_rows(study, at, query) for query in queries)]

    of_cells = _label_cells if sweep.task.has_label_sets else _class_cells
    cells = sorted(of_cells(sweep, classes_in_view), key=len)  # a small cell is easily missed
    ends = [_from_both_ends(rows) for rows in cells if len(rows)]
    further = [rows[turn] for turn in range(1, A_PAGE) for rows in ends if turn < len(rows)]
    by_priority: list[Integers | list[int]] = [
        *(rows[:A_PAGE] for rows in lists),
        # Mostly each class's right answers, which hundreds of small cells must not crowd out.
        [rows[0] for rows in ends[-len(classes_in_view) :]],
        [rows[0] for rows in ends],
        *_of_subgroups(sweep),
        further[:MOST_FURTHER_OF_CELLS],
        *(rows[:MOST_OF_A_SLICE] for rows in slices[:2]),
        np.random.default_rng(0).choice(n_rows, min(MAX_EXAMPLES, n_rows), replace=False),
    ]
    distinct = dict.fromkeys(int(row) for rows in by_priority for row in rows)
    most = max(MAX_LABEL_SCORES // sweep.dataset.true[0].size, MIN_EXAMPLES)
    return np.sort(list(distinct)[: min(most, MAX_EXAMPLES)])


def _of_subgroups(sweep: ThresholdSweep) -> Iterator[Integers]:
    """Give a few rows of each subgroup, its errors first."""
    if sweep.partitions:
        decisions = sweep.study.counter.decisions(sweep.current)
        rank = decisions.right + 2 * ~decisions.accepted
        for split in sweep.partitions:
            for rows in (each.rows for each in split.subgroups):
                yield rows[np.argsort(rank[rows], kind="stable")[:ROWS_A_SUBGROUP]]


def _from_both_ends(rows: Integers) -> list[int]:
    """Alternate the highest and the lowest scores, which keep a cell filled as the slider moves."""
    pairs = np.column_stack([rows[::-1][:A_PAGE], rows[:A_PAGE]])
    return list(dict.fromkeys(pairs.ravel().tolist()))


def _grouped(keys: Array, rows: Integers, scores: Array | None) -> list[Integers]:
    """Split rows by their keys, each group by rising score."""
    order = np.lexsort((keys[rows],) if scores is None else (scores[rows], keys[rows]))
    return np.split(rows[order], np.flatnonzero(np.diff(keys[rows][order])) + 1)


def _label_cells(sweep: ThresholdSweep, labels: Integers) -> Iterator[Integers]:
    dataset, flagged = sweep.dataset, sweep.study.counter.decisions(sweep.current).predicted
    for label in labels:
        scores = None if dataset.scores is None else dataset.scores.values[:, label]
        cell = 2 * dataset.true[:, label] + flagged[:, label]
        yield from _grouped(cell, np.arange(len(cell)), scores)


def _class_cells(sweep: ThresholdSweep, classes: Integers) -> Iterator[Integers]:
    study, dataset, k = sweep.study, sweep.dataset, sweep.dataset.classes.n_columns
    column = dataset.classes.column_of(study.counter.decisions(sweep.current).predicted)
    cell = dataset.true.astype(np.int64) * k + column
    true, predicted, _ = study.counter.cells(np.array([sweep.current])).worst_confusions()
    other = np.arange(len(dataset.classes), k)
    columns = np.concatenate(
        [classes, other, *(predicted[true == i][:MISTAKES_A_CLASS] for i in classes)]
    )
    wanted = np.append(classes[:, None] * k + columns, (true * k + predicted)[:WORST_CONFUSIONS])
    scores = None if dataset.scores is None else dataset.scores.values
    yield from _grouped(cell, np.flatnonzero(np.isin(cell, wanted)), scores)
    if sweep.task.defers and scores is not None:  # the first of each class to be deferred
        for rows in _grouped(dataset.true, np.flatnonzero(np.isin(dataset.true, classes)), scores):
            yield rows[:A_PAGE][::-1]
