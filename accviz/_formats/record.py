"""A report or a comparison as plain data, for experiment trackers.

Later releases add keys and change none.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.sweep import ThresholdSweep
from accviz._findings import findings, verdict
from accviz._findings.comparison import comparison_verdict
from accviz._findings.doubts import winner_of
from accviz._findings.rounding import without_row_prices
from accviz._panels import breakdown, matrix, metrics
from accviz._panels import classes as class_table

FORMAT = 1
COMPARISON_FORMAT = 1

# A matrix of more classes is millions of zeros, which no tracker wants.
MAX_MATRIX_CLASSES = 1000


def as_record(sweep: ThresholdSweep) -> dict[str, Any]:
    """Give the numbers of the main panels, with None for NaN."""
    study, dataset = sweep.study, sweep.dataset
    classes, origin = dataset.classes, dataset.origin
    has_matrix = sweep.task.has_label_sets or len(classes) <= MAX_MATRIX_CLASSES
    unsure = asdict(sweep.unsure[sweep.share].record()) if study.has_slider else None
    record = {
        "format": FORMAT,
        "title": origin.title,
        "model": origin.model,
        "task": dataset.task,
        "classes": classes.labels,
        "class_names": classes.names,
        "pos_label": classes.pos_label,
        "score_kind": dataset.scores and dataset.scores.kind,
        "weighted": dataset.weighted,
        "threshold": dataset.label_thresholds or sweep.current,
        "verdict": verdict(sweep).message,
        "findings": [asdict(finding) for finding in findings(sweep)],
        "metrics": metric_records(sweep),
        "roc_auc_error": study.score_statistics.roc_auc_error,
        "confusion_matrix": matrix.dataframe(sweep).to_numpy().tolist() if has_matrix else None,
        "classification_report": class_table.dataframe(sweep).to_dict("records"),
        "low_confidence": unsure,
        "folds": None if origin.folds is None else origin.folds.to_dict("records"),
        "goal": sweep.goal and sweep.goal.arguments,
        "n_groups": dataset.n_groups,
        "breakdown": breakdown.records(sweep),
        "n_ignored": origin.ignored,
        "other_column": classes.other or None,
        "prevalence": dataset.reweighting and dataset.reweighting.prevalence,
        "low_confidence_share": sweep.share if study.has_slider else None,
    }
    return {key: strict_json(value) for key, value in record.items()}


def comparison_record(comparison: PairedComparison) -> dict[str, Any]:
    """Give a comparison's verdict, each model's metrics, and the pairs on its leading metric."""
    winner, goal = winner_of(comparison), comparison.goal
    models = {
        model.name: {
            "threshold": model.sweep.dataset.label_thresholds or model.sweep.current,
            "metrics": metric_records(model.sweep),
        }
        for model in comparison.models
    }
    record = {
        "format": COMPARISON_FORMAT,
        "metric": comparison.metric,
        "goal": goal and goal.arguments,
        "winner": winner and winner.name,
        "verdict": comparison_verdict(comparison).message,
        "models": models,
        "pairs": [
            pair | _publishable(comparison.models[0].sweep, comparison.metric, pair)
            for pair in pair_records(comparison, comparison.metric)
        ],
    }
    return {key: strict_json(value) for key, value in record.items()}


def metric_records(sweep: ThresholdSweep) -> dict[str, dict[str, float]]:
    """Give each metric's value and interval. No total of money shows a single row's price."""
    table = metrics.dataframe(sweep).to_dict("index")
    return {str(name): _publishable(sweep, str(name), row) for name, row in table.items()}


def _publishable(sweep: ThresholdSweep, metric: str, record: Mapping[Any, Any]) -> dict[str, float]:
    keys = (key for key in ("value", "difference", "low", "high") if key in record)
    return {key: without_row_prices(sweep.costs, metric, record[key]) for key in keys}


def pair_records(comparison: PairedComparison, metric: str) -> list[dict[str, Any]]:
    """Give a record for each pair of models."""
    records = []
    for pair in comparison.pairs(metric):
        fixed, broken = (round(float(rows.rows)) for rows in pair.changes())
        difference, low, high = map(float, vars(pair.difference).values())
        records.append(
            {"a": pair.a.name, "b": pair.b.name, "fixed": fixed, "broken": broken}
            | {"difference": difference, "low": low, "high": high}
            | {"p_value": pair.p_value, "p_adjusted": pair.p_adjusted, "metric": metric}
        )
    return records


def strict_json(value: Any) -> Any:
    """Copy data with only what JSON has: lists for tuples, and None for NaN."""
    if isinstance(value, dict):
        return {key: strict_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [strict_json(each) for each in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
