"""A report as plain data, for experiment trackers. Later releases add keys and change none."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from accviz._analyses.findings import findings, verdict
from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._analyses.sweep import ThresholdSweep
from accviz._panels import classes as class_table
from accviz._panels import matrix, metrics

FORMAT = 1

# A matrix of more classes is millions of zeros, which no tracker wants.
MAX_MATRIX_CLASSES = 1000


def as_record(sweep: ThresholdSweep) -> dict[str, Any]:
    """Give the numbers of the main panels, with None for NaN."""
    study, dataset = sweep.study, sweep.dataset
    classes, origin = dataset.classes, dataset.origin
    has_matrix = sweep.task.has_label_sets or len(classes) <= MAX_MATRIX_CLASSES
    unsure = asdict(sweep.unsure[DEFAULT_SHARE].record()) if study.has_slider else None
    record = {
        "format": FORMAT,
        "title": origin.title,
        "model": origin.model,
        "task": dataset.task,
        "classes": classes.labels,
        "class_names": classes.names,
        "pos_label": None if classes.positive is None else classes.labels[classes.positive],
        "score_kind": dataset.scores and dataset.scores.kind,
        "weighted": dataset.weighted,
        "threshold": sweep.current,
        "verdict": verdict(sweep).message,
        "findings": [asdict(finding) for finding in findings(sweep)],
        "metrics": metrics.dataframe(sweep).to_dict("index"),
        "roc_auc_error": study.score_statistics.roc_auc_error,
        "confusion_matrix": matrix.dataframe(sweep).to_numpy().tolist() if has_matrix else None,
        "classification_report": class_table.dataframe(sweep).to_dict("records"),
        "low_confidence": unsure,
        "folds": None if origin.folds is None else origin.folds.to_dict("records"),
        "goal": sweep.goal and sweep.goal.arguments,
        "n_groups": dataset.n_groups,
    }
    return {key: strict_json(value) for key, value in record.items()}


def strict_json(value: Any) -> Any:
    """Copy data with only what JSON has: lists for tuples, and None for NaN."""
    if isinstance(value, dict):
        return {key: strict_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [strict_json(each) for each in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
