"""A report, a comparison or a review zone as plain data, for experiment trackers.

Later releases add keys and change none. Every key is spelt out here, or is the name of a metric,
of a goal's argument, or of a column in a public DataFrame.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.zone import DECISIONS, Zone
from accviz._data.origin import FrozenRule
from accviz._findings import findings, verdict
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.comparison.verdict import comparison_verdict
from accviz._findings.rounding import without_row_prices
from accviz._findings.zone import ZoneAssessor
from accviz._panels import breakdown, matrix, metrics
from accviz._panels import classes as class_table
from accviz._panels.comparison import changes, ranking
from accviz._panels.zone import counts as zone_tables
from accviz._stats.intervals import Estimate

FORMAT = 1
COMPARISON_FORMAT = 1
ZONE_FORMAT = 1

# A matrix of more classes is millions of zeros, which no tracker wants.
MAX_MATRIX_CLASSES = 1000

# Each key is the name of a public attribute of `Finding` or of `LowConfidence`.
FINDING_KEYS = ("code", "severity", "message")
LOW_CONFIDENCE_KEYS = (
    "n", "accuracy", "low", "high", "expected_accuracy", "rest_accuracy", "error_share",
)  # fmt: skip
_ESTIMATE_KEYS = (
    "value", "difference", "low", "high", "low_adjusted", "high_adjusted", "train", "before",
    "after",
)  # fmt: skip


def report_record(sweep: ThresholdSweep) -> dict[str, Any]:
    """Return a report's record: the numbers of its main panels, with None for NaN."""
    study, dataset = sweep.study, sweep.dataset
    classes, origin = dataset.classes, dataset.origin
    has_matrix = sweep.task.has_label_sets or len(classes) <= MAX_MATRIX_CLASSES
    low_confidence = sweep.unsure[sweep.share].record() if study.has_slider else None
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
        "findings": [_attributes(finding, FINDING_KEYS) for finding in findings(sweep)],
        "metrics": metric_records(sweep),
        "roc_auc_error": study.score_statistics.roc_auc_error,
        "confusion_matrix": matrix.dataframe(sweep).to_numpy().tolist() if has_matrix else None,
        "classification_report": class_table.dataframe(sweep).to_dict("records"),
        "low_confidence": low_confidence and _attributes(low_confidence, LOW_CONFIDENCE_KEYS),
        "folds": None if origin.folds is None else origin.folds.to_dict("records"),
        "goal": sweep.goal and sweep.goal.arguments,
        "n_groups": dataset.n_groups,
        "breakdown": breakdown.records(sweep),
        "n_ignored": origin.ignored,
        "other_column": classes.other or None,
        "prevalence": dataset.reweighting and dataset.reweighting.prevalence,
        "low_confidence_share": sweep.share if study.has_slider else None,
        "rule": _rule_record(origin.rule),
    }
    return dict(strict_json(record))


def zone_record(zone: Zone) -> dict[str, Any]:
    """Return a review zone's record, with None for NaN and for an infinite threshold."""
    dataset, assessor = zone.study.dataset, ZoneAssessor(zone)
    classes, origin = dataset.classes, dataset.origin
    record = {
        "format": ZONE_FORMAT,
        "title": origin.title,
        "model": origin.model,
        "classes": classes.labels,
        "class_names": classes.names,
        "pos_label": classes.pos_label,
        "score_kind": dataset.scores and dataset.scores.kind,
        "weighted": dataset.weighted,
        "thresholds": (zone.low, zone.high),
        "verdict": assessor.verdict.message,
        "findings": [_attributes(finding, FINDING_KEYS) for finding in assessor.findings()],
        "metrics": zone_metric_records(zone),
        "decisions": DECISIONS,
        "confusion_matrix": zone_tables.matrix(zone).to_numpy().tolist(),
        "goal": zone.goal.arguments or None,
        "n_groups": dataset.n_groups,
        "prevalence": dataset.reweighting and dataset.reweighting.prevalence,
        "rule": _rule_record(origin.rule),
    }
    return dict(strict_json(record))


def zone_metric_records(
    zone: Zone, with_those_of_the_rows: bool = False
) -> dict[str, dict[str, float]]:
    """Return a zone's metrics by name, and on request `n` and the metrics of the scores."""
    estimates = dict(zone.estimates)
    if with_those_of_the_rows:
        estimates |= {"n": Estimate.bare(zone.study.dataset.total.rows)} | zone.study.score_metrics
    table = metrics.as_dataframe(estimates).to_dict("index")
    return {
        str(name): _rounded_for_export(zone.costs, str(name), row) for name, row in table.items()
    }


def _rule_record(rule: FrozenRule | None) -> dict[str, Any] | None:
    """Return what the rule that a report confirms had recorded."""
    if rule is None:
        return None
    return {
        "threshold": rule.threshold,
        "review_from": rule.review_from,
        "metrics": dict(rule.metrics),
    }


def comparison_record(assessor: ComparisonAssessor) -> dict[str, Any]:
    """Return a comparison's record: its verdict, each model's metrics, and its tests."""
    comparison, winner = assessor.comparison, assessor.winner
    metric, goal, first = comparison.metric, comparison.goal, comparison.models[0]
    models = {
        model.name: {
            "threshold": model.sweep.dataset.label_thresholds or model.sweep.current,
            "metrics": _model_records(comparison, model),
        }
        for model in comparison.models
    }

    def rounded(rows: Iterable[dict[Any, Any]]) -> list[dict[Any, Any]]:
        return [row | _rounded_for_export(first.costs, metric, row) for row in rows]

    subgroups = changes.subgroup_table(comparison, assessor.subgroups, for_export=True)
    record = {
        "format": COMPARISON_FORMAT,
        "metric": metric,
        "goal": goal and goal.arguments,
        "winner": winner and winner.name,
        "verdict": comparison_verdict(assessor).message,
        "models": models,
        "pairs": rounded(pair_records(comparison, metric)),
        "ranking": rounded(ranking.dataframe(assessor).reset_index().to_dict("records")),
        "findings": [_attributes(finding, FINDING_KEYS) for finding in assessor.findings()],
        "classes": changes.class_table(comparison, assessor.classes).to_dict("records"),
        "breakdown": rounded(subgroups.to_dict("records")) or None,
    }
    return dict(strict_json(record))


def _model_records(comparison: PairedComparison, model: ComparedModel) -> dict[str, Any]:
    """Return a model's metrics, with money only where all the models have the same prices."""
    own = metric_records(model.with_prices) | metric_records(model.sweep)
    return {name: own[name] for name in comparison.metric_names if name in model.metric_names}


def metric_records(sweep: ThresholdSweep) -> dict[str, dict[str, float]]:
    """Return each metric's value and interval, by name, with money rounded for export."""
    table = metrics.dataframe(sweep).to_dict("index")
    return {
        str(name): _rounded_for_export(sweep.costs, str(name), row) for name, row in table.items()
    }


def _rounded_for_export(
    costs: CostTotals | None, metric: str, record: Mapping[Any, Any]
) -> dict[str, float]:
    """Return a record's estimate and interval, rounded where they could reveal one row's price."""
    keys = (key for key in _ESTIMATE_KEYS if key in record)
    return {key: without_row_prices(costs, metric, record[key]) for key in keys}


def pair_records(comparison: PairedComparison, metric: str) -> list[dict[str, Any]]:
    """Return the rows of `Comparison.pairs`: the test of each pair of models on one metric."""
    records = []
    for pair in comparison.pairs(metric):
        fixed, broken = (round(float(tally.rows)) for tally in pair.changes())
        records.append(
            {
                "a": pair.a.name,
                "b": pair.b.name,
                "fixed": fixed,
                "broken": broken,
                "difference": float(pair.difference.value),
                "low": float(pair.difference.low),
                "high": float(pair.difference.high),
                "p_value": pair.p_value,
                "p_adjusted": pair.p_adjusted,
                "metric": metric,
                "low_adjusted": float(pair.adjusted_difference.low),
                "high_adjusted": float(pair.adjusted_difference.high),
            }
        )
    return records


def _attributes(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def strict_json(value: Any) -> Any:
    """Return a copy of data that JSON can hold: lists for tuples, and None for NaN or infinity."""
    if isinstance(value, dict):
        return {key: strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [strict_json(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
