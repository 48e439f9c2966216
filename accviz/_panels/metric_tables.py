"""Tables of the metrics that a user names: as numbers, or as text such as "0.73 (0.59–0.84)"."""

import math
import numbers
from collections.abc import Mapping, Sequence

import pandas as pd

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.sweep import ThresholdSweep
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


def of_report(sweep: ThresholdSweep, names: object, digits: object) -> pd.DataFrame:
    """Return one column of text, headed by the model's name."""
    index, metrics = chosen_metrics([sweep], sweep.metric_names, names)
    column = {name_of_model(sweep) or "Model": list(map(sweep.estimate, metrics))}
    return _as_text(sweep, index, metrics, column, digits)


def of_comparison(comparison: PairedComparison, names: object, digits: object) -> pd.DataFrame:
    """Return a column of text for each model."""
    index, metrics = _chosen_for(comparison, names)
    columns = {m.name: [_estimate(m, name) for name in metrics] for m in comparison.models}
    return _as_text(comparison.models[0].sweep, index, metrics, columns, digits)


def values_of_comparison(comparison: PairedComparison, names: object) -> pd.DataFrame:
    """Return a column of values for each model."""

    def value(model: ComparedModel, name: str) -> float:
        is_on_request = METRICS[name].is_on_request
        return float(_estimate(model, name).value) if is_on_request else model.value(name)

    index, metrics = _chosen_for(comparison, names)
    columns = {m.name: [value(m, name) for name in metrics] for m in comparison.models}
    return pd.DataFrame(columns, index)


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


def _estimate(model: ComparedModel, name: str) -> Estimate:
    """Return a model's metric, or NaN if it lacks it."""
    if METRICS[name].is_on_request and name in model.sweep.all_metric_names:
        return model.sweep.estimate(name)
    return model.estimate(name)


def _as_text(
    sweep: ThresholdSweep,
    index: "pd.Index[str]",
    metrics: Sequence[str],
    columns: Mapping[str, Sequence[Estimate]],
    digits: object,
) -> pd.DataFrame:
    is_whole = isinstance(digits, numbers.Integral) and not isinstance(digits, bool)
    if not is_whole or digits not in range(MAX_DIGITS + 1):
        cure = f"Pass the number of decimals, from 0 to {MAX_DIGITS}."
        raise InputError("digits", f"is {digits!r}.", cure)

    def cell(name: str, estimate: Estimate) -> str:
        metric = METRICS[name]
        is_large_amount = metric.is_money and abs(estimate.value) >= WHOLE_AMOUNT
        return with_interval(
            estimate, 0 if metric.is_count or is_large_amount else int(str(digits))
        )

    classes = sweep.dataset.classes
    # Sensitivity is that of one class. Where nobody chose it, the table has to say which.
    if classes.positive is not None and classes.positive_is_guessed:
        index = index.rename(f"metric (positive class: {classes.names[classes.positive]})")
    return pd.DataFrame(
        {model: list(map(cell, metrics, estimates)) for model, estimates in columns.items()}, index
    )
