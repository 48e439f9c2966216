"""The classification report."""

import numpy as np
import pandas as pd

from accviz._analyses.class_estimates import of_every_class
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Section
from accviz._blocks.series import Names, NumberSeries
from accviz._blocks.tables import Column, Paging, Table, TextColumn
from accviz._findings.rounding import class_totals
from accviz._metrics.table import METRICS
from accviz._panels.values import class_index, metric_series, unit, weight_column, weight_series
from accviz._text.wording import exact

# Past this, the cells of a matrix are too small to read, and the page shows a few classes at once.
MAX_CLASSES_IN_FULL = 24
CLASSES_PER_PAGE = 10

# A longer name takes three lines or more in a table of half the page's width.
LONG_NAME = 32

AVERAGES = ("macro", "weighted")


def dataframe(sweep: ThresholdSweep, with_intervals: bool = False) -> pd.DataFrame:
    """Return one row per class."""
    confusion = sweep.metrics.confusion
    columns = {name: values[:, 0] for name, values in sweep.metrics.per_class.items()}
    for name, tally in {"support": confusion.support, "deferred": confusion.deferred}.items():
        if tally is not None:
            columns[name] = weight_column(sweep.dataset, tally.weight[:, 0])
    if sweep.dataset.label_thresholds is not None:
        columns["threshold"] = np.array(sweep.dataset.label_thresholds)
    for name in sweep.metrics.per_class if with_intervals else ():
        _, columns[f"{name}_low"], columns[f"{name}_high"] = of_every_class(sweep, name).parts
    return pd.DataFrame(columns, class_index(sweep.dataset, "class"))


def section(sweep: ThresholdSweep) -> Section:
    """List each class's precision, recall, F1 and size, and their averages."""
    dataset, per_class, noun = sweep.dataset, sweep.metrics.per_class, sweep.task.class_nouns[0]
    columns: list[Column | TextColumn] = [
        Column(
            METRICS[name].title,
            NumberSeries(values, 3),
            style="decimal",
            decimals=2,
            has_bars=True,
            why_undefined=METRICS[name].why_undefined,
            footers=[metric_series(sweep, f"{name}_{average}") for average in AVERAGES],
        )
        for name, values in per_class.items()
    ]
    support = sweep.metrics.confusion.support.weight
    class_weights = class_totals(sweep.study)
    sizes = weight_series(sweep.study, support, class_weights[:, None])
    totals = [weight_series(sweep.study, support.sum(axis=0), class_weights.sum())] * len(AVERAGES)
    columns.append(Column(unit(dataset), sizes, "weight", footers=totals))
    if thresholds := list(map(exact, dataset.label_thresholds or ())):
        columns.append(TextColumn("Threshold", thresholds, n_footers=len(AVERAGES)))
    table = Table(
        noun.title(),
        Names(dataset.classes.names),
        columns,
        footers=[f"{average.title()} average" for average in AVERAGES],
        worst_by=list(per_class).index("f1"),
        paging=paging(sweep),
        is_sortable=True,
        key="classes",
    )
    question = f"Which {noun} does worst?"
    return Section("Classification report", question, table, is_wide=needs_whole_width(sweep))


def paging(sweep: ThresholdSweep) -> Paging | None:
    """Return how the page splits the classes into pages, or None if they all fit."""
    is_many = len(sweep.dataset.classes) > MAX_CLASSES_IN_FULL
    return Paging(CLASSES_PER_PAGE, sweep.task.class_nouns[1]) if is_many else None


def needs_whole_width(sweep: ThresholdSweep) -> bool:
    """Return whether a paged list of these classes is too cramped in half of the page."""
    return bool(paging(sweep)) and max(map(len, sweep.dataset.classes.names)) > LONG_NAME
