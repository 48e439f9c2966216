"""Decide what kind of scores these are, and reduce them to the numbers that a threshold cuts."""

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
RANGE_TOLERANCE = 1e-3
SUM_TOLERANCE = 0.01
# With score_kind="probability", allow for many columns that were each rounded to two decimals.
DECLARED_SUM_SLACK = 0.05

# A network's logits stay within this of 0. Larger scores are on some scale of their own.
LARGEST_LOGIT = 100
# Fewer logits than this may all lie from 0 to 1 by chance, so they get no warning.
MIN_LOGITS_TO_WARN = 10


def settle_kind(
    score_kind: str, values: Floats, worst_sum: float = 1.0, argument: str = "y_score"
) -> ScoreKind:
    """Return "probability" or "margin", and refuse declared probabilities that cannot be so.

    `score_kind` is what the user declared, or "auto". Of `values`, only the lowest and the highest
    matter. `worst_sum` is the row sum that is farthest from 1.
    """
    if score_kind == "margin":
        return "margin"
    low, high = float(values.min()), float(values.max())
    in_range = low >= -RANGE_TOLERANCE - 1e-7 and high <= 1 + RANGE_TOLERANCE + 1e-7
    is_declared_and_near = score_kind == "probability" and abs(worst_sum - 1) <= DECLARED_SUM_SLACK
    if in_range and (is_declared_and_near or sums_to_one(worst_sum)):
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


def resemblance(values: Floats, worst_sum: float | None) -> Resemblance | None:
    """Guess whether scores that are not probabilities are percentages, logarithms or logits.

    Of `values`, only the lowest and the highest matter. `worst_sum` is the row sum that is farthest
    from 1, or None where rows need not sum to 1. Return None if no guess fits.
    """
    low, high = float(values.min()), float(values.max())
    if low >= 0 and high <= 1 + RANGE_TOLERANCE:
        return None
    adds_up = high > 50 if worst_sum is None else sums_to_one(worst_sum / 100)
    if low >= 0 and high <= 100 * (1 + RANGE_TOLERANCE) and adds_up:
        return "percentages"
    if np.log(0.5) < high <= 0:
        return "log-probabilities"
    is_modest = max(-low, high) <= LARGEST_LOGIT
    return "logits" if is_modest and (worst_sum is not None or low < 0 < high) else None


def from_logits(logits: Floats, are_exclusive: bool, argument: str = "y_score") -> Floats:
    """Return float64 probabilities, and warn if the logits look like probabilities already.

    A matrix whose classes `are_exclusive` gets the softmax of each row. Anything else gets the
    sigmoid of each score.
    """
    wide = logits.astype(np.float64)  # in a narrower type, confident answers would tie at 1
    cure = OnCommandLine(("If they are probabilities, leave out ", Keyword("score_kind"), "."))
    if wide.ndim == 1 or not are_exclusive:
        if wide.size >= MIN_LOGITS_TO_WARN and wide.min() >= 0 and wide.max() <= 1:
            cause = "is read as logits, but lies from 0 to 1, as probabilities do."
            warnings.warn(InputWarning(argument, cause, cure), stacklevel=2)
        return np.asarray(special.expit(wide))
    with np.errstate(over="ignore"):
        if len(wide) > 1 and wide.min() >= 0 and sums_to_one(worst_row_sum(wide)):
            cause = "is read as logits, but its rows are probabilities that add up to 1."
            warnings.warn(InputWarning(argument, cause, cure), stacklevel=2)
        return np.asarray(special.softmax(wide, axis=1))


def logit_confidence_error() -> InputError:
    """Return the error for `confidence=` together with `score_kind="logit"`."""
    reason = ", since the logit of one class alone does not give a probability."
    return InputError(
        "confidence",
        ("cannot be combined with ", Keyword("score_kind", "logit"), reason),
        (
            "Pass the logits of all classes as ",
            Keyword("y_score"),
            ", or leave ",
            Argument("score_kind"),
            " out.",
        ),
    )


def are_top_probabilities(confidence: Floats) -> bool:
    """Tell whether every confidence is from 0.5 to 1, as the larger of two probabilities is."""
    return bool(
        confidence.min() >= 0.5 - RANGE_TOLERANCE and confidence.max() <= 1 + RANGE_TOLERANCE
    )


def positive_probability(confidence: Floats, is_flagged: Mask) -> Floats:
    """Return the positive class's probability, from the confidence in each binary prediction.

    `is_flagged` marks the rows that are predicted positive. Their result is at least 0.5 and that
    of the others is below 0.5, so a threshold of 0.5 gives back the predictions.
    """
    half = confidence.dtype.type(0.5)
    other = complement(confidence).clip(0, np.nextafter(half, half - half))
    return np.where(is_flagged, confidence.clip(half), other)


def complement(probabilities: Floats) -> Floats:
    """Return 1 - p, rounded so that 1 - 0.9 reaches a threshold of 0.1."""
    return np.asarray((1 - probabilities.astype(np.float64)).round(15).astype(probabilities.dtype))


def sums_to_one(row_sum: float) -> bool:
    """Tell whether the sum of a row of probabilities is 1, within `SUM_TOLERANCE`."""
    return abs(row_sum - 1) <= SUM_TOLERANCE + 1e-7


def worst_row_sum(matrix: Floats) -> float:
    """Return the row sum that is farthest from 1."""
    sums = np.einsum("ij->i", matrix, dtype=np.float64)  # far quicker than sum on short rows
    return float(sums[np.abs(sums - 1).argmax()])


def independent_scores(values: Floats, score_kind: str, argument: str = "y_score") -> Scores:
    """Return `Scores` for values that need not sum to 1, such as one class's or each label's."""
    kind = settle_kind(score_kind, values, argument=argument)
    return Scores(values, kind, declared=score_kind != "auto")


def class_scores(
    values: Floats, classes: Classes, predicted: Integers | None, score_kind: str
) -> tuple[Scores, Integers | None]:
    """Reduce a matrix with a column for each class to one score a row.

    Return the scores and the predicted class positions. A binary task's score is the positive
    class's probability, or the difference of the two margins, and `predicted` is returned as it is.
    A multiclass score is that of the predicted class, which defaults to the highest-scoring one.
    """
    kind = settle_kind(score_kind, values, worst_row_sum(values))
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
    scores = Scores(confidence, kind, declared, matrix, overruled=overruled, share_overruled=share)
    return scores, predicted


def _difference(positive: Floats, negative: Floats) -> Floats:
    """Subtract logits, which may be masked with the most extreme values of their type."""
    largest = np.finfo(positive.dtype).max
    with np.errstate(over="ignore"):
        return np.clip(positive - negative, -largest, largest)


def with_every_class(
    values: Floats, column_labels: LabelList, labels: LabelList, kind: ScoreKind
) -> tuple[Floats, LabelList]:
    """Return the scores and their column labels, with a column added for each unscored class.

    A class that the model never saw gets a probability of 0, or a margin below all the others.
    """
    scored = set(column_labels)
    unseen = tuple(label for label in labels if label not in scored)
    if not unseen:
        return values, column_labels
    lowest = 0 if kind == "probability" else values.min() - 1
    padding = np.full((len(values), len(unseen)), lowest, values.dtype)
    return np.hstack([values, padding]), column_labels + unseen
