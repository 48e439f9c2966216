"""Tables of the metrics that a user names: as numbers, or as text such as "0.73 (0.59–0.84)"."""

import math
import numbers
from collections.abc import Sequence
from typing import Any

import pandas as pd

from accviz._analyses.class_estimates import allowing_for_choice
from accviz._analyses.comparison import PairedComparison
from accviz._analyses.subgroups.partition import Partition
from accviz._analyses.sweep import ThresholdSweep
from accviz._data.dataset import Subgroups
from accviz._errors import InputError
from accviz._metrics.names import read_metric_names
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate
from accviz._text.wording import decimal

# A float has no more to give.
MAX_DIGITS = 15
# From here up, an amount of money is written with no decimals.
WHOLE_AMOUNT = 100


def chosen_metrics(
    sweeps: Sequence[ThresholdSweep], by_default: list[str], names: object
) -> tuple["pd.Index[str]", list[str]]:
    """Return a table's index, with the names as they were given, and the metric of each row."""
    if names is None:
        return pd.Index(by_default, name="metric"), by_default
    on_request = (n for sweep in sweeps for n in sweep.all_metric_names if METRICS[n].is_on_request)
    available = dict.fromkeys([*by_default, *on_request])
    labels, metrics = zip(*read_metric_names(names, available, sweeps[0].dataset.task), strict=True)
    return pd.Index(labels, name="metric"), list(metrics)


def name_of_model(sweep: ThresholdSweep) -> str:
    """Return the report's title, or else its estimator's name, or ""."""
    return sweep.dataset.origin.title or sweep.dataset.origin.model or ""


def of_report(
    sweep: ThresholdSweep, names: object, digits: object, by: Sequence[Subgroups]
) -> pd.DataFrame:
    """Return one column of text under the model's name, and then one for each subgroup."""
    index, metrics = chosen_metrics([sweep], sweep.metric_names, names)
    heading = "All" if by else name_of_model(sweep) or "Model"
    columns = [(heading, sweep, list(map(sweep.estimate, metrics)))]
    for partition in (Partition(sweep.study.counter, column) for column in by):
        for subgroup in partition.subgroups:
            part = sweep.part(subgroup.rows)
            estimates = [
                allowing_for_choice(sweep, name, part.estimate(name))
                if part.dataset.total.weight
                else Estimate.bare(math.nan)
                for name in metrics
            ]
            columns.append((f"{partition.name}: {subgroup.name}", part, estimates))
    return _as_text(index, metrics, columns, digits)


def of_comparison(comparison: PairedComparison, names: object, digits: object) -> pd.DataFrame:
    """Return a column of text for each model."""
    index, metrics = _chosen_for(comparison, names)
    columns = [(m.name, m.sweep, list(map(m.estimate, metrics))) for m in comparison.models]
    return _as_text(index, metrics, columns, digits)


def values_of_comparison(comparison: PairedComparison, names: object) -> pd.DataFrame:
    """Return a column of values for each model."""
    index, metrics = _chosen_for(comparison, names)
    return pd.DataFrame({m.name: list(map(m.value, metrics)) for m in comparison.models}, index)


def with_interval(estimate: Estimate, digits: int = 2) -> str:
    """Write "0.73 (0.59–0.84)". As in journals, limits with a minus sign are joined by "to".

    Besides the dash, which LaTeX knows, the text is ASCII.
    """
    value, low, high = (
        str(part) if math.isinf(part) else decimal(part, digits)
        for part in map(float, estimate.parts)
    )
    if math.isnan(estimate.low):
        return value
    return f"{value} ({low}{' to ' if low.startswith('-') else '–'}{high})"


def _chosen_for(comparison: PairedComparison, names: object) -> tuple["pd.Index[str]", list[str]]:
    sweeps = [model.sweep for model in comparison.models]
    return chosen_metrics(sweeps, comparison.metric_names, names)


def _as_text(
    index: "pd.Index[str]",
    metrics: Sequence[str],
    columns: Sequence[tuple[str, ThresholdSweep, Sequence[Estimate]]],
    digits: Any,
) -> pd.DataFrame:
    """Write each column, which is given as its heading, its rows, and its metrics' estimates."""
    is_whole = isinstance(digits, numbers.Integral) and not isinstance(digits, bool)
    if not is_whole or digits not in range(MAX_DIGITS + 1):
        cure = f"Pass the number of decimals, from 0 to {MAX_DIGITS}."
        raise InputError("digits", f"is {digits!r}.", cure)

    def cell(name: str, estimate: Estimate) -> str:
        metric = METRICS[name]
        is_large_amount = metric.is_money and abs(estimate.value) >= WHOLE_AMOUNT
        return with_interval(estimate, 0 if metric.is_count or is_large_amount else int(digits))

    def heading(name: str, sweep: ThresholdSweep) -> str:
        if not sweep.defers_any(0):
            return name
        return f"{name} (coverage {decimal(sweep.value('coverage', 0), int(digits))})"

    # Sensitivity is that of one class. Where nobody chose it, the table has to say which.
    # Otherwise the index has no name, which LaTeX would give a row of its own.
    classes, corner = columns[0][1].dataset.classes, None
    if classes.positive is not None and classes.positive_is_guessed:
        corner = f"Positive class: {classes.names[classes.positive]}"
    cells = [list(map(cell, metrics, estimates)) for _, _, estimates in columns]
    headings = [heading(name, sweep) for name, sweep, _ in columns]
    return pd.DataFrame(list(zip(*cells, strict=True)), index.rename(corner), headings)
