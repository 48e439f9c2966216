"""Example rows for a file, with the cell and the slices that each is in at each stop."""

from __future__ import annotations

from itertools import islice

import numpy as np

from accviz._analyses.drill_down import Query, find_rows
from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._arrays import Array, Integers
from accviz._counts.interface import SliderCounts
from accviz._outputs import tables
from accviz._outputs.page import series
from accviz._outputs.page.row_text import rows_as_text
from accviz._outputs.page.series import Json
from accviz._outputs.page.sheet import Sheet
from accviz._wording import exact

MOST_EXAMPLES = 500
# A few more than the page lists, since a drag changes which are the worst.
CONFUSIONS_WITH_EXAMPLES = 20
EXAMPLES_A_CONFUSION = 6

# The bits of an example's state.
IS_RIGHT, IS_UNSURE, IS_CONFIDENTLY_WRONG = 1, 2, 4


def fixed(sheet: Sheet) -> Json | None:
    if not sheet.with_rows:
        return None
    rows, at = _chosen(sheet), sheet.scene.found_at
    table = tables.rows_table(sheet.study, at, rows)
    predicted = sheet.study.counts.decisions(at, rows).predicted
    text = rows_as_text(table, sheet.dataset)
    if sheet.dataset.task == "multilabel" and sheet.study.has_slider:
        text["columns"][3] = f"Score nearest to {exact(at)}"  # a file holds no other label's
    return {
        **text,
        "ofRows": len(sheet.dataset.true),
        "scores": table["y_score"].fillna(0).tolist(),
        "classes": predicted.tolist() if sheet.dataset.task == "multiclass" else None,
        "segments": {
            segment.text: np.flatnonzero(np.isin(rows, segment.rows)).tolist()
            for segment in sheet.scene.segments
        },
    }


def moving(sheet: Sheet) -> Json:
    rows, counts, thresholds = _chosen(sheet), sheet.study.counts, sheet.scene.thresholds
    cells, states = map(np.array, zip(*(_place(sheet, rows, at) for at in thresholds), strict=True))
    if isinstance(counts, SliderCounts):
        doubt = counts.doubt(thresholds, DEFAULT_SHARE, rows)
        states += IS_UNSURE * doubt.unsure + IS_CONFIDENTLY_WRONG * doubt.confidently_wrong
    return {
        "cells": series.table(cells.transpose(1, 2, 0), places=0),
        "states": series.table(states.T[:, None, :], places=0),
    }


def _chosen(sheet: Sheet) -> Integers:
    """Take telling rows, and then rows at random, the same each time."""
    study, at = sheet.study, sheet.scene.found_at
    sheet.dataset.require_rows("rows=True")
    n_rows = len(sheet.dataset.true)
    errors = find_rows(study, at, Query(slice="errors"))
    telling = [errors[: MOST_EXAMPLES // 4]]
    if study.has_slider:
        telling.append(find_rows(study, at, Query(slice="low_confidence"))[: MOST_EXAMPLES // 4])
    if sheet.dataset.task == "multiclass":
        telling.append(_of_worst_confusions(sheet, errors))
    drawn = np.random.default_rng(0).choice(n_rows, min(MOST_EXAMPLES, n_rows), replace=False)
    return np.sort(list(dict.fromkeys(np.concatenate([*telling, drawn]).tolist()))[:MOST_EXAMPLES])


def _of_worst_confusions(sheet: Sheet, errors: Integers) -> Integers:
    """Take rows from the cells that a reader is likeliest to click, which chance would miss."""
    study, at = sheet.study, sheet.scene.found_at
    true, predicted = sheet.dataset.true[errors], study.counts.decisions(at, errors).predicted
    worst = zip(*study.counts.cells(np.array([at])).worst_confusions(), strict=True)
    found = [
        errors[(true == row) & (predicted == column)][:EXAMPLES_A_CONFUSION]
        for row, column, _ in islice(worst, CONFUSIONS_WITH_EXAMPLES)
    ]
    return np.concatenate([errors[:0], *found])


def _place(sheet: Sheet, rows: Integers, threshold: float) -> tuple[Array, Array]:
    """Give each row's cells in the page's matrix, one a label, and whether the row is right."""
    decisions = sheet.study.counts.decisions(threshold, rows)
    true, k = sheet.dataset.true[rows].astype(np.int64), len(sheet.dataset.classes)
    if sheet.dataset.task == "multilabel":
        cells = 4 * np.arange(k) + 2 * true + decisions.predicted
    else:
        width = k + (sheet.metrics.confusion.deferred is not None)
        cells = (true * width + np.where(decisions.accepted, decisions.predicted, k))[:, None]
    return cells, IS_RIGHT * decisions.right.astype(np.int64)
