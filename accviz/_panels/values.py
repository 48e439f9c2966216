"""Put a sweep's numbers in the forms that all panels use: series, and columns of a DataFrame."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Array
from accviz._blocks.series import NumberSeries, TextSeries
from accviz._data.classes import label_array
from accviz._data.dataset import Dataset
from accviz._findings.rounding import SHARE_PLACES, money_places, rounded, shown_money
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate
from accviz._text.wording import counted, percent_places

# The page compares typed goals with these, so they keep more places.
PRECISE = (
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "coverage",
    "flag_rate",
    "specificity",
)

# Sums are packed to this many digits of all the weight, which leaves room for the lightest class
# and stays well inside a JavaScript integer.
WEIGHT_DIGITS = 12


def metric_series(sweep: ThresholdSweep, name: str) -> NumberSeries:
    """Give a metric of the predictions at each stop."""
    is_whole = METRICS[name].is_count and sweep.dataset.origin.max_times_tested == 1
    places = fine_places(sweep.dataset) if name in PRECISE else SHARE_PLACES
    return NumberSeries(sweep.metrics.value(name), 0 if is_whole else places)


def fine_places(dataset: Dataset) -> int:
    """Give the most decimal places to which a share may be sent."""
    return SHARE_PLACES if dataset.weighted else 6


def estimate_series(
    sweep: ThresholdSweep, name: str
) -> tuple[NumberSeries, NumberSeries, NumberSeries]:
    """Give a metric of the predictions, and the ends of its interval."""
    estimate = sweep.metrics[name]
    return metric_series(sweep, name), NumberSeries(estimate.low), NumberSeries(estimate.high)


def money_series(
    costs: CostTotals, total: Estimate
) -> tuple[NumberSeries, NumberSeries, NumberSeries]:
    """Give a cost or a saving and the ends of its interval, rounded so as to hide any one price."""
    places = money_places(costs)
    value, low, high = (NumberSeries(shown_money(costs, x), places) for x in vars(total).values())
    return value, low, high


def decimals_series(rows: Array) -> NumberSeries:
    """Give the decimals that a percentage of so many rows deserves at each stop."""
    return NumberSeries([percent_places(each) for each in rows], 0)


def weight_series(study: Study, sums: ArrayLike, totals: ArrayLike) -> NumberSeries:
    """Give counts, or sums of weights that are rounded by their totals."""
    return NumberSeries(rounded(study, sums, totals), weight_places(study.dataset))


def weight_places(dataset: Dataset) -> int:
    """Give the decimal places that counts, or rounded sums of weights, need."""
    if dataset.whole_counts:
        return 0
    return WEIGHT_DIGITS - math.ceil(math.log10(float(dataset.total.weight)))


def text_series(sweep: ThresholdSweep, text_at: Callable[[int], str]) -> TextSeries:
    """Write a text for each stop."""
    return TextSeries([text_at(stop) for stop in range(len(sweep))])


def counted_rows(dataset: Dataset) -> str:
    """Write how many rows were judged, and from how many groups."""
    rows = counted(float(dataset.total.rows), "row")
    return rows if dataset.n_groups is None else f"{rows} from {counted(dataset.n_groups, 'group')}"


def unit(dataset: Dataset) -> str:
    """Name what the cells of the matrix hold."""
    return "Weight" if dataset.weighted else "Rows"


def class_index(dataset: Dataset, name: str) -> pd.Index:
    """Give the labels as an index."""
    return pd.Index(label_array(dataset.classes.labels), name=name)


def weight_column(dataset: Dataset, weights: Array) -> Array:
    """Give sums of weights, as integers where they are counts."""
    return weights.astype(np.int64 if dataset.whole_counts else np.float64, copy=False)


def rows_column(dataset: Dataset, rows: Array) -> Array:
    """Give numbers of rows, as integers unless a splitter tested some again."""
    return rows.round().astype(np.int64) if dataset.origin.max_times_tested == 1 else rows
