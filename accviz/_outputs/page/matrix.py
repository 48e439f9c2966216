"""The confusion matrix."""

from __future__ import annotations

from accviz._outputs import captions
from accviz._outputs.page import series
from accviz._outputs.page.series import Json
from accviz._outputs.page.sheet import Sheet

# Past this, cells are too small to read, and the page shows the classes in view instead.
MOST_CLASSES_IN_FULL = 24
# A longer name takes three lines or more in a table of half the page's width.
LONGEST_NAME_IN_HALF = 32


def fixed(sheet: Sheet) -> Json:
    dataset = sheet.dataset
    return {
        "task": dataset.task,
        "names": list(dataset.classes.names),
        "positive": dataset.classes.positive,
        "defers": sheet.metrics.confusion.deferred is not None,
        "isMany": len(dataset.classes) > MOST_CLASSES_IN_FULL,
        "hasLongNames": max(map(len, dataset.classes.names)) > LONGEST_NAME_IN_HALF,
        "unit": captions.unit(sheet.study),
    }


def moving(sheet: Sheet) -> Json:
    thresholds = sheet.scene.thresholds
    cells = sheet.study.counts.cells(thresholds)
    return {"cells": series.changes(cells, len(thresholds), series.weight_places(sheet.dataset))}
