"""Decide what kind of scores these are, and reduce them to the number that the slider cuts."""

import numpy as np

from accviz._arrays import Floats, Integers
from accviz._errors import InputError
from accviz._inputs.classes import LabelList
from accviz._inputs.dataset import Classes, ScoreKind, ScoreMatrix, Scores
from accviz._inputs.labels import code_type

SCORE_KINDS = ("auto", "probability", "margin")

# Saved probabilities are often rounded, or summed in float32.
RANGE_SLACK = 1e-3
SUM_SLACK = 0.01
# Where the user vouches for them, a row may be as far off as many columns of two decimals leave it.
DECLARED_SUM_SLACK = 0.05


def settle_kind(score_kind: str, low: float, high: float, worst_sum: float = 1.0) -> ScoreKind:
    """Tell probabilities from margins, by their range and the row sum that is farthest from 1."""
    if score_kind == "margin":
        return "margin"
    in_range = low >= -RANGE_SLACK - 1e-7 and high <= 1 + RANGE_SLACK + 1e-7
    is_vouched_for = score_kind == "probability" and abs(worst_sum - 1) <= DECLARED_SUM_SLACK
    if in_range and (is_vouched_for or sums_to_one(worst_sum)):
        return "probability"
    if score_kind == "auto":
        return "margin"
    fault = (
        f"a row of y_score sums to {worst_sum:.4g}, not 1"
        if in_range
        else f"y_score runs from {low:.4g} to {high:.4g}, outside 0 to 1"
    )
    raise InputError(
        f'score_kind is "probability", but {fault}. Rescale it, or pass score_kind="margin".'
    )


def sums_to_one(row_sum: float) -> bool:
    """Tell whether a row of probabilities is complete."""
    return abs(row_sum - 1) <= SUM_SLACK + 1e-7


def worst_row_sum(matrix: Floats) -> float:
    """Give the row sum that is farthest from 1."""
    sums = np.einsum("ij->i", matrix, dtype=np.float64)  # far quicker than sum on short rows
    return float(sums[np.abs(sums - 1).argmax()])


def independent_scores(values: Floats, score_kind: str) -> Scores:
    """Read scores that each stand alone: one positive class's, or each label's."""
    kind = settle_kind(score_kind, float(values.min()), float(values.max()))
    return Scores(values, kind, score_kind != "auto")


def class_scores(
    values: Floats,
    classes: Classes,
    predicted: Integers | None,
    score_kind: str,
) -> tuple[Scores, Integers | None]:
    """Read one column a class. For multiclass, also give the predictions if there were none."""
    kind = settle_kind(score_kind, float(values.min()), float(values.max()), worst_row_sum(values))
    declared = score_kind != "auto"
    values, column_labels = with_every_class(values, classes.columns, classes.labels, kind)
    column = {label: i for i, label in enumerate(column_labels)}
    column_of = np.array([column[label] for label in classes.labels])

    if classes.positive is not None:
        positive = values[:, column_of[classes.positive]]
        negative = values[:, column_of[1 - classes.positive]]
        if kind == "margin":
            return Scores(_difference(positive, negative), kind, declared), predicted
        return Scores(positive.copy(), kind, declared, negative=negative.copy()), predicted

    top = np.argsort(column_of).astype(code_type(len(classes)))[values.argmax(axis=1)]
    predicted = top if predicted is None else predicted
    confidence = values[np.arange(len(values)), column_of[predicted]]
    overruled = not np.array_equal(predicted, top)
    matrix = ScoreMatrix(values, column_of)
    return Scores(confidence, kind, declared, matrix, overruled=overruled), predicted


def _difference(positive: Floats, negative: Floats) -> Floats:
    """Subtract logits, which may be masked with the most extreme values of their type."""
    largest = np.finfo(positive.dtype).max
    with np.errstate(over="ignore"):
        return np.clip(positive - negative, -largest, largest)


def with_every_class(
    values: Floats, column_labels: LabelList, labels: LabelList, kind: ScoreKind
) -> tuple[Floats, LabelList]:
    """Add a column of the lowest score for each class that a model never saw."""
    scored = set(column_labels)
    unseen = tuple(label for label in labels if label not in scored)
    if not unseen:
        return values, column_labels
    lowest = 0 if kind == "probability" else values.min() - 1
    padding = np.full((len(values), len(unseen)), lowest, values.dtype)
    return np.hstack([values, padding]), column_labels + unseen
