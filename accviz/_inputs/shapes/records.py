"""Read answers that come as records, as from a text pipeline or a language model."""

import re
from collections.abc import Hashable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from accviz._errors import InputError, listing
from accviz._inputs.containers import Unwrapped, as_array, is_missing, object_array

SCORE_KEYS = ("score", "confidence", "prob", "probability")
# The keys of a list of labels and of their scores, as zero-shot pipelines and cloud services give.
LIST_KEYS = (("labels", "scores"), ("classes", "scores"), ("displayNames", "confidences"))
# Keys that hold a prediction, and so are no classes.
_PREDICTION_KEY = re.compile(
    r"(?i)(predicted|pred|prediction|y_pred|y_hat)([\W_]?(label|class))?|class"
)
# A softmax adds up to 1 this closely, even in half precision.
SOFTMAX_TOLERANCE = 0.005

# One row's score for each label that it names. A label that came with no score has None.
ScoreByLabel = dict[Hashable, Any]


def holds_records(raw: Unwrapped) -> bool:
    """Tell whether the rows are mappings or lists of them, judging by the first."""
    first = raw.first
    while isinstance(first, list | tuple | np.ndarray) and np.size(first := list(first)[:1]):
        (first,) = first
    return isinstance(first, Mapping)


def is_one_answer(container: Any) -> bool:
    """Tell whether a container is a pipeline's output for one text, and so just one row.

    That is a single record, or a list with a record for each class whose scores add up to 1.
    """
    if isinstance(container, Mapping):
        return "label" in container or any(labels in container for labels, _ in LIST_KEYS)
    if not isinstance(container, list) or len(container) < 2:
        return False
    key_sets = [{"label", key} for key in SCORE_KEYS]
    if not all(isinstance(record, Mapping) and record.keys() in key_sets for record in container):
        return False
    parts = [_read_row(record, "scores") for record in container]
    scores = {label: score or 0 for part in parts for label, score in part.items()}
    return len(scores) == len(container) and abs(sum(scores.values()) - 1) <= SOFTMAX_TOLERANCE


def read_records(
    raw: Unwrapped, n_rows: int | None, are_sets: bool = False
) -> dict[str, Unwrapped]:
    """Return the arguments that records stand for, by name.

    If every row scores the same two or more classes, that is `y_score`. Otherwise it is `y_pred`:
    each row's top label, with its score as `confidence` if there are scores. With `are_sets`, a row
    predicts all the labels that it names instead.

    `n_rows` is the number of rows expected, if known. Lists of records are joined as batches if
    only that gives this number.
    """
    rows = list(raw.values)
    if n_rows not in (None, len(rows)) and not any(isinstance(row, Mapping) for row in rows):
        joined = list(chain.from_iterable(row for row in rows if not is_missing(row)))
        rows = joined if len(joined) == n_rows else rows
    scored = [_read_row(row, raw.argument) for row in rows]
    names = max(scored, key=len)
    if len(names) > 1 and all(not row or row.keys() == names.keys() for row in scored):
        columns = tuple(sorted(names, key=str))
        values = as_array([[row.get(name, np.nan) for name in columns] for row in scored])
        return {"y_score": Unwrapped("y_score", values, columns)}
    if are_sets:
        sets = [None if is_missing(row) else set(scored[i]) for i, row in enumerate(rows)]
        return {"y_pred": Unwrapped("y_pred", object_array(sets))}
    if len(rows) > 1 and len(names) == 1 and all(_is_keyed_by(row, names) for row in rows):
        (name,) = names
        raise InputError(
            raw.argument,
            f"has a score only for {name!r} in every row.",
            f"If that is the positive class, pass [row[{name!r}] for row in {raw.argument}] as "
            "its scores.",
        )

    tops = [max(row.items(), key=lambda pair: pair[1] or 0, default=(None, None)) for row in scored]
    labels, scores = map(object_array, zip(*tops, strict=True))
    answers = {"y_pred": Unwrapped("y_pred", labels)}
    if any(score is not None for score in scores):
        answers["confidence"] = Unwrapped(f"The score in {raw.argument}", scores)
    return answers


def records_as_truth_error(raw: Unwrapped) -> InputError:
    """Return the error for records that were passed as the truth, which must be labels."""
    if isinstance(raw.first, Mapping) and raw.values.ndim == 1:
        return _layout_error(raw.first, raw.argument)
    return InputError(raw.argument, "contains lists of records.", "Pass their labels.")


def _is_keyed_by(row: Any, names: ScoreByLabel) -> bool:
    """Tell whether a row is missing, or is a mapping with exactly the keys of `names`."""
    return is_missing(row) or (isinstance(row, Mapping) and row.keys() == names.keys())


def _read_row(row: Any, argument: str) -> ScoreByLabel:
    """Return one row's score for each label that it names.

    A row is a list of records, or one record. A record holds lists of labels and scores, or a
    "label" with an optional score, or maps each label to its score.
    """
    if is_missing(row):
        return {}
    if isinstance(row, list | tuple | np.ndarray):
        return _merge_records(row, argument)
    if not isinstance(row, Mapping):
        raise InputError(
            argument, f"contains {row!r} among its records.", "Pass a record, or None."
        )
    if keys := next((pair for pair in LIST_KEYS if all(key in row for key in pair)), None):
        labels, scores = (np.atleast_1d(as_array(row[key])) for key in keys)
        if labels.shape != scores.shape or labels.ndim > 1:
            raise _layout_error(row, argument)
        pairs = zip(labels.tolist(), scores.tolist(), strict=True)
        return {
            name: _read_score(score, row, argument) for name, score in pairs if not is_missing(name)
        }
    if isinstance(row.get("label", []), Hashable):
        score = next((row[key] for key in SCORE_KEYS if key in row), None)
        return {} if is_missing(row["label"]) else {row["label"]: _read_score(score, row, argument)}
    if _prediction_key(row) is not None and any(key in row for key in SCORE_KEYS):
        raise _layout_error(row, argument)
    return {label: _read_score(score, row, argument) for label, score in row.items()}


def _prediction_key(record: Mapping[Any, Any]) -> Any:
    """Return a record's first key that names a prediction, such as "predicted_label", or None."""
    return next((key for key in record if _PREDICTION_KEY.fullmatch(str(key))), None)


def _merge_records(records: Any, argument: str) -> ScoreByLabel:
    """Return the score for each label in one row's list of records."""
    if any(isinstance(record, Mapping) and {"start", "end"} <= record.keys() for record in records):
        raise InputError(
            argument,
            "contains spans of text, and accviz evaluates one label per token.",
            "Pass the model's logits as y_score=, or one predicted tag for each true tag.",
        )
    parts = [_read_row(record, argument) for record in records]
    merged = {label: score for part in parts for label, score in part.items()}
    if len(merged) < sum(map(len, parts)):
        raise InputError(
            argument,
            "has a row whose records name one label twice.",
            "Pass one record for each row of y_true, or a list for each row with one record per "
            "class.",
        )
    # Several labels with no score suggest that the scores have a key that is not in SCORE_KEYS.
    if len(merged) > 1 and all(score is None for score in merged.values()):
        items = records[0].items() if isinstance(records[0], Mapping) else ()
        if key := next((key for key, value in items if isinstance(value, float)), None):
            code = f"[{{one['label']: one[{key!r}] for one in row}} for row in {argument}]"
            cure = f"If {key!r} is each label's score, pass {code}."
            raise InputError(
                argument, f"contains records with the keys {listing(records[0])}.", cure
            )
    return merged


def _read_score(score: Any, row: Mapping[Any, Any], argument: str) -> float | None:
    """Return a score as a float, or None if it is missing. `row` is for the error message."""
    if is_missing(score):
        return None
    if isinstance(score, str) or not hasattr(score, "__float__") or np.ndim(score):
        raise _layout_error(row, argument)
    return float(as_array(score)) if hasattr(score, "detach") else float(score)


def _layout_error(record: Mapping[Any, Any], argument: str) -> InputError:
    """Return the error for records of an unknown layout, with code that would extract the data."""
    cause = f"contains records with the keys {listing(record)}."
    list_keys = [key for key, value in record.items() if np.ndim(as_array([value])) == 2]
    list_keys.sort(key=lambda key: as_array(record[key]).dtype.kind == "f")  # labels, then scores
    are_pairs = len(list_keys) == 2 and len(record[list_keys[0]]) == len(record[list_keys[1]])
    if are_pairs and argument != "y_true" and _prediction_key(record) is None:
        code = f"[dict(zip(row[{list_keys[0]!r}], row[{list_keys[1]!r}])) for row in {argument}]"
        return InputError(argument, cause, f"Pair each label with its score, as in {code}.")
    text_keys = [key for key, value in record.items() if isinstance(value, str)]
    key = "label" if "label" in record else _prediction_key(record)
    key = next(iter(text_keys or record), "label") if key is None else key
    cure = f"Pick out the labels, as in [row[{key!r}] for row in {argument}]"
    if argument != "y_true":
        cure += (
            ". Pick out any numbers in the same way. Pass scores of the positive class or of "
            "every class as y_score=, and scores of the predicted label as confidence="
        )
    return InputError(argument, cause, f"{cure}.")
