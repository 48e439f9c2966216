"""Put a sweep's numbers in the forms that all panels use: series, and columns of a DataFrame."""

import math
from collections.abc import Callable
from typing import TypeAlias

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
from accviz._findings.rounding import SHARE_PLACES, money_places, round_weight_sums, shown_money
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate
from accviz._text.wording import counted, percent_places

# A value, and the low and high ends of its interval.
SeriesWithInterval: TypeAlias = tuple[NumberSeries, NumberSeries, NumberSeries]

# The page compares typed goals with these metrics, so they keep more decimal places.
GOAL_METRICS = (
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "coverage",
    "flag_rate",
    "specificity",
)

# The decimals that a table shows, which make one decimal of a percentage.
DECIMALS = 3

# Sums are packed to this many digits of the total weight, which leaves room for the lightest class
# and stays well inside a JavaScript integer.
WEIGHT_DIGITS = 12


def metric_series(sweep: ThresholdSweep, name: str) -> NumberSeries:
    """Return a metric of the predictions at each stop."""
    is_integer = METRICS[name].is_count and sweep.dataset.origin.max_times_tested == 1
    places = max_share_places(sweep.dataset) if name in GOAL_METRICS else SHARE_PLACES
    return NumberSeries(sweep.metrics.value(name), 0 if is_integer else places)


def max_share_places(dataset: Dataset) -> int:
    """Return the most decimal places to which a share may be sent to the page.

    With weights there are fewer, since a more exact share would reveal a single row's weight.
    """
    return SHARE_PLACES if dataset.weighted else 6


def interval_ends(estimate: Estimate, places: int = 4) -> tuple[NumberSeries, NumberSeries]:
    """Return the low and the high end of an estimate's interval."""
    return NumberSeries(estimate.low, places), NumberSeries(estimate.high, places)


def as_series(estimate: Estimate, places: int = 4) -> SeriesWithInterval:
    """Return an estimate's value and the ends of its interval, all to the same decimal places."""
    return NumberSeries(estimate.value, places), *interval_ends(estimate, places)


def estimate_series(sweep: ThresholdSweep, name: str) -> SeriesWithInterval:
    """Return a metric of the predictions, and the ends of its interval."""
    return metric_series(sweep, name), *interval_ends(sweep.metrics[name])


def rounded_as_shown(values: Array) -> NumberSeries:
    """Round to `DECIMALS` as `decimal` does. One more place would double their size in a file."""
    steps = np.floor(np.abs(values) * 10**DECIMALS + 0.5 + 1e-9)
    return NumberSeries(np.sign(values) * steps / 10**DECIMALS, DECIMALS)


def money_series(costs: CostTotals, total: Estimate) -> SeriesWithInterval:
    """Return a cost or a saving and the ends of its interval, rounded to hide any single price."""
    return as_series(total.map(lambda values: shown_money(costs, values)), money_places(costs))


def decimals_series(n_rows: Array) -> NumberSeries:
    """Return, for each stop, how many decimals to show in a percentage of that many rows."""
    return NumberSeries(list(map(percent_places, n_rows)), 0)


def weight_series(study: Study, sums: ArrayLike, totals: ArrayLike) -> NumberSeries:
    """Return counts as they are, or sums of weights rounded to three digits of their `totals`."""
    return NumberSeries(round_weight_sums(study, sums, totals), weight_places(study.dataset))


def weight_places(dataset: Dataset) -> int:
    """Return the decimal places that counts, or rounded sums of weights, need."""
    if dataset.whole_counts:
        return 0
    return WEIGHT_DIGITS - math.ceil(math.log10(float(dataset.total.weight)))


def text_series(sweep: ThresholdSweep, text_at: Callable[[int], str]) -> TextSeries:
    """Return the text that `text_at` writes for each stop."""
    return TextSeries([text_at(stop) for stop in range(len(sweep))])


def sample_size_text(dataset: Dataset) -> str:
    """Write how many rows were judged, and from how many groups."""
    rows = counted(float(dataset.total.rows), "row")
    return rows if dataset.n_groups is None else f"{rows} from {counted(dataset.n_groups, 'group')}"


def unit(dataset: Dataset) -> str:
    """Return the heading for a column of counts, which hold weight if the rows are weighted."""
    return "Weight" if dataset.weighted else "Rows"


def class_index(dataset: Dataset, name: str) -> pd.Index:
    """Return the class labels as an index with this name."""
    return pd.Index(label_array(dataset.classes.labels), name=name)


def weight_column(dataset: Dataset, weights: Array) -> Array:
    """Return sums of weights, as integers where they are counts."""
    return weights.astype(np.int64 if dataset.whole_counts else np.float64, copy=False)


def rows_column(dataset: Dataset, rows: Array) -> Array:
    """Return numbers of rows, as integers unless cross-validation tested some rows repeatedly."""
    return rows.round().astype(np.int64) if dataset.origin.max_times_tested == 1 else rows
