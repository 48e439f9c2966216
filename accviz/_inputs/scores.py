"""Decide what kind of scores these are, and reduce them to the number that the slider cuts."""

import warnings

import numpy as np
from scipy import special

from accviz._arrays import Floats, Integers, Mask
from accviz._data.classes import Classes, positions_of
from accviz._data.dataset import ScoreKind, ScoreMatrix, Scores
from accviz._data.origin import Resemblance
from accviz._errors import InputError, InputWarning
from accviz._inputs.labels.class_options import LabelList
from accviz._inputs.labels.codes import code_type
from accviz._text.phrases import Argument, Keyword, OnCommandLine

SCORE_KINDS = ("auto", "probability", "margin", "logit")

# Saved probabilities are often rounded, or summed in float32.
RANGE_SLACK = 1e-3
SUM_SLACK = 0.01
# Where the user vouches for them, a row may be as far off as many columns of two decimals leave it.
DECLARED_SUM_SLACK = 0.05

# A network's logits stay within this of 0. Larger scores are on some scale of their own.
LARGEST_LOGIT = 100
# A few logits may all lie from 0 to 1 by chance.
ENOUGH_TO_TELL = 10


def settle_kind(
    score_kind: str, low: float, high: float, worst_sum: float = 1.0, argument: str = "y_score"
) -> ScoreKind:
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
        ("a row of ", Argument("y_score"), f" sums to {worst_sum:.4g}, not 1")
        if in_range
        else (Argument(argument), f" runs from {low:.4g} to {high:.4g}, outside 0 to 1")
    )
    raise InputError(
        "score_kind",
        ('is "probability", but ', fault, "."),
        ("Rescale it, or pass ", Keyword("score_kind", "margin"), "."),
    )


def resemblance(low: float, high: float, worst_sum: float | None) -> Resemblance | None:
    """Guess what scores that are no probabilities might be. One column has no row sums."""
    if low >= 0 and high <= 1 + RANGE_SLACK:
        return None
    adds_up = high > 50 if worst_sum is None else sums_to_one(worst_sum / 100)
    if low >= 0 and high <= 100 * (1 + RANGE_SLACK) and adds_up:
        return "percentages"
    if np.log(0.5) < high <= 0:
        return "log-probabilities"
    is_modest = max(-low, high) <= LARGEST_LOGIT
    return "logits" if is_modest and (worst_sum is not None or low < 0 < high) else None


def from_logits(logits: Floats, are_exclusive: bool, argument: str = "y_score") -> Floats:
    """Take the softmax of each row, or else the sigmoid of each score."""
    wide = logits.astype(np.float64)  # in which sure answers still differ
    cure = OnCommandLine(("If they are probabilities, leave out ", Keyword("score_kind"), "."))
    if wide.ndim == 1 or not are_exclusive:
        if wide.size >= ENOUGH_TO_TELL and wide.min() >= 0 and wide.max() <= 1:
            doubt = "is read as logits, but lies from 0 to 1, as probabilities do."
            warnings.warn(InputWarning(argument, doubt, cure), stacklevel=2)
        return np.asarray(special.expit(wide))
    with np.errstate(over="ignore"):
        if len(wide) > 1 and wide.min() >= 0 and sums_to_one(worst_row_sum(wide)):
            doubt = "is read as logits, but its rows are probabilities that add up to 1."
            warnings.warn(InputWarning(argument, doubt, cure), stacklevel=2)
        return np.asarray(special.softmax(wide, axis=1))


def no_logit_is_a_confidence() -> InputError:
    """Refuse the top logit alone."""
    return InputError(
        "confidence",
        (
            "cannot be combined with ",
            Keyword("score_kind", "logit"),
            ", since one logit of several gives no probability.",
        ),
        ("Pass them all as ", Keyword("y_score"), ", or leave ", Argument("score_kind"), " out."),
    )


def is_of_the_likelier(confidence: Floats) -> bool:
    """Tell whether each number could be the larger of two probabilities."""
    return bool(confidence.min() >= 0.5 - RANGE_SLACK and confidence.max() <= 1 + RANGE_SLACK)


def positive_probability(confidence: Floats, is_flagged: Mask) -> Floats:
    """Recover it, on the side of 0.5 that the prediction is on."""
    half = confidence.dtype.type(0.5)
    other = complement(confidence).clip(0, np.nextafter(half, half - half))
    return np.where(is_flagged, confidence.clip(half), other)


def complement(probabilities: Floats) -> Floats:
    """Subtract from 1, with rounding, so that 1 - 0.9 reaches a threshold of 0.1."""
    return np.asarray((1 - probabilities.astype(np.float64)).round(15).astype(probabilities.dtype))


def sums_to_one(row_sum: float) -> bool:
    """Tell whether a row of probabilities is complete."""
    return abs(row_sum - 1) <= SUM_SLACK + 1e-7


def worst_row_sum(matrix: Floats) -> float:
    """Give the row sum that is farthest from 1."""
    sums = np.einsum("ij->i", matrix, dtype=np.float64)  # far quicker than sum on short rows
    return float(sums[np.abs(sums - 1).argmax()])


def independent_scores(values: Floats, score_kind: str, argument: str = "y_score") -> Scores:
    """Read scores that each stand alone: one positive class's, or each label's."""
    kind = settle_kind(score_kind, float(values.min()), float(values.max()), 1.0, argument)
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
    column_of = np.array(positions_of(classes.labels, column_labels))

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
    share = float((confidence < values.max(axis=1)).mean()) if overruled else 0.0
    matrix = ScoreMatrix(values, column_of)
    return Scores(confidence, kind, declared, matrix, None, overruled, share), predicted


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
