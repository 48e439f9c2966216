"""A report as plain data, for experiment trackers. Later releases add keys and change none."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from accviz._analyses.findings import findings_at, verdict_at
from accviz._analyses.low_confidence import unsure_rows_at
from accviz._analyses.study import Study
from accviz._outputs import tables

FORMAT = 1

# A matrix of more classes is millions of zeros, which no tracker wants.
MOST_MATRIX_CLASSES = 1000


def as_record(study: Study, threshold: float) -> dict[str, Any]:
    """Give the numbers of the main panels, with None for NaN."""
    dataset = study.dataset
    classes, origin = dataset.classes, dataset.origin
    has_matrix = dataset.task == "multilabel" or len(classes) <= MOST_MATRIX_CLASSES
    unsure = None
    if study.has_slider:
        unsure = asdict(unsure_rows_at(study, threshold).record())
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
        "threshold": threshold,
        "verdict": verdict_at(study, threshold).message,
        "findings": [asdict(finding) for finding in findings_at(study, threshold)],
        "metrics": tables.metrics_table(study, threshold).to_dict("index"),
        "roc_auc_error": study.roc_auc_error,
        "confusion_matrix": (
            tables.matrix_table(study, threshold).to_numpy().tolist() if has_matrix else None
        ),
        "classification_report": tables.class_table(study, threshold).to_dict("records"),
        "low_confidence": unsure,
        "folds": None if origin.folds is None else origin.folds.to_dict("records"),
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
