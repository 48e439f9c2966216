"""Read answers that come as records, as from a text pipeline or a language model."""

import re
from collections.abc import Hashable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from accviz._errors import InputError, listing
from accviz._inputs.containers import Unwrapped, as_array, is_gap, object_array

SCORE_KEYS = ("score", "confidence", "prob", "probability")
# The keys of a list of labels and of their scores, as zero-shot pipelines and cloud services give.
LIST_KEYS = (("labels", "scores"), ("classes", "scores"), ("displayNames", "confidences"))
# Keys that hold a prediction, and so are no classes.
_PREDICTION_KEY = re.compile(
    r"(?i)(predicted|pred|prediction|y_pred|y_hat)([\W_]?(label|class))?|class"
)
# A softmax adds up to 1 this closely, even in half precision.
SOFTMAX_SLACK = 0.005

# What a row says: a score for each of some labels. A label that came alone has None.
Scored = dict[Hashable, Any]


def holds_records(given: Unwrapped) -> bool:
    """Tell whether each row is a mapping, or a list of them."""
    first = given.first
    while isinstance(first, list | tuple | np.ndarray) and np.size(first := list(first)[:1]):
        (first,) = first
    return isinstance(first, Mapping)


def is_one_answer(container: Any) -> bool:
    """Tell what a pipeline says of one text: a record, or one a class whose scores add up to 1."""
    if isinstance(container, Mapping):
        return "label" in container or any(labels in container for labels, _ in LIST_KEYS)
    if not isinstance(container, list) or len(container) < 2:
        return False
    pairs = [{"label", key} for key in SCORE_KEYS]
    if not all(isinstance(each, Mapping) and each.keys() in pairs for each in container):
        return False
    scored = [_scored(each, "scores") for each in container]
    scores = {label: score or 0 for each in scored for label, score in each.items()}
    return len(scores) == len(container) and abs(sum(scores.values()) - 1) <= SOFTMAX_SLACK


def read_records(
    given: Unwrapped, n_rows: int | None, are_sets: bool = False
) -> dict[str, Unwrapped]:
    """Give `y_score`, where each row scores the same classes; or `y_pred` and its `confidence`.

    Where there are more than `n_rows` records only once their lists are joined, those are batches.
    With `are_sets`, a row predicts all the labels that it names.
    """
    rows = list(given.values)
    if n_rows not in (None, len(rows)) and not any(isinstance(row, Mapping) for row in rows):
        joined = list(chain.from_iterable(row for row in rows if not is_gap(row)))
        rows = joined if len(joined) == n_rows else rows
    scored = [_scored(row, given.argument) for row in rows]
    names = max(scored, key=len)
    if len(names) > 1 and all(not row or row.keys() == names.keys() for row in scored):
        columns = tuple(sorted(names, key=str))
        values = as_array([[row.get(name, np.nan) for name in columns] for row in scored])
        return {"y_score": Unwrapped("y_score", values, columns)}
    if are_sets:
        sets = (None if is_gap(row) else set(each) for row, each in zip(rows, scored, strict=True))
        return {"y_pred": Unwrapped("y_pred", object_array(tuple(sets)))}
    if len(rows) > 1 and len(names) == 1 and all(_is_keyed_by(row, names) for row in rows):
        (name,) = names
        raise InputError(
            given.argument,
            f"scores only {name!r} in every row.",
            f"If that is the positive class, pass [row[{name!r}] for row in {given.argument}] as "
            "its scores.",
        )

    tops = [max(row.items(), key=lambda pair: pair[1] or 0, default=(None, None)) for row in scored]
    labels, scores = (object_array(each) for each in zip(*tops, strict=True))
    found = {"y_pred": Unwrapped("y_pred", labels)}
    if any(score is not None for score in scores):
        found["confidence"] = Unwrapped(f"The score in {given.argument}", scores)
    return found


def refuse_as_truth(given: Unwrapped) -> InputError:
    """Explain that the truth is a label, and no record."""
    if isinstance(given.first, Mapping) and given.values.ndim == 1:
        return _unreadable(given.first, given.argument)
    return InputError(given.argument, "holds lists of records.", "Pass their labels.")


def _is_keyed_by(row: Any, names: Scored) -> bool:
    return is_gap(row) or (isinstance(row, Mapping) and row.keys() == names.keys())


def _scored(row: Any, argument: str) -> Scored:
    if is_gap(row):
        return {}
    if isinstance(row, list | tuple | np.ndarray):
        if any(isinstance(each, Mapping) and {"start", "end"} <= each.keys() for each in row):
            raise InputError(
                argument,
                "holds spans of text, and accviz judges a label for each token.",
                "Pass the model's logits as y_score=, or a list of tags as long as each true one.",
            )
        parts = [_scored(each, argument) for each in row]
        merged = {label: score for part in parts for label, score in part.items()}
        if len(merged) < sum(map(len, parts)):
            raise InputError(
                argument,
                "has a row whose records name one label twice.",
                "Pass one record for each row of y_true, or for each row a list with one record a "
                "class.",
            )
        if len(merged) > 1 and all(score is None for score in merged.values()):
            _refuse_unknown_score(row[0], argument)
        return merged
    if not isinstance(row, Mapping):
        raise InputError(argument, f"holds {row!r} among its records.", "Pass a record, or None.")
    if keys := next((pair for pair in LIST_KEYS if all(key in row for key in pair)), None):
        labels, scores = (np.atleast_1d(as_array(row[key])) for key in keys)
        if labels.shape != scores.shape or labels.ndim > 1:
            raise _unreadable(row, argument)
        pairs = zip(labels.tolist(), scores.tolist(), strict=True)
        return {name: _number(score, row, argument) for name, score in pairs if not is_gap(name)}
    if isinstance(row.get("label", []), Hashable):
        score = next((row[key] for key in SCORE_KEYS if key in row), None)
        return {} if is_gap(row["label"]) else {row["label"]: _number(score, row, argument)}
    if _prediction_key(row) is not None and any(key in row for key in SCORE_KEYS):
        raise _unreadable(row, argument)
    return {label: _number(score, row, argument) for label, score in row.items()}


def _prediction_key(record: Mapping[Any, Any]) -> Any:
    return next((key for key in record if _PREDICTION_KEY.fullmatch(str(key))), None)


def _refuse_unknown_score(record: Any, argument: str) -> None:
    """Refuse records of a label whose score has a key that is none of `SCORE_KEYS`."""
    items = record.items() if isinstance(record, Mapping) else ()
    if key := next((key for key, value in items if isinstance(value, float)), None):
        raise InputError(
            argument,
            f"holds records with the keys {listing(record)}.",
            f"If {key!r} is each label's score, pass "
            f"[{{one['label']: one[{key!r}] for one in row}} for row in {argument}].",
        )


def _number(score: Any, row: Mapping[Any, Any], argument: str) -> float | None:
    if is_gap(score):
        return None
    if isinstance(score, str) or not hasattr(score, "__float__") or np.ndim(score):
        raise _unreadable(row, argument)
    return float(as_array(score)) if hasattr(score, "detach") else float(score)


def _unreadable(record: Mapping[Any, Any], argument: str) -> InputError:
    cause = f"holds records with the keys {listing(record)}."
    lists = [key for key, value in record.items() if np.ndim(as_array([value])) == 2]
    lists.sort(key=lambda key: as_array(record[key]).dtype.kind == "f")
    are_pairs = len(lists) == 2 and len(record[lists[0]]) == len(record[lists[1]])
    if are_pairs and argument != "y_true" and _prediction_key(record) is None:
        return InputError(
            argument,
            cause,
            "Pair each label with its score, as in "
            f"[dict(zip(row[{lists[0]!r}], row[{lists[1]!r}])) for row in {argument}].",
        )
    texts = [key for key, value in record.items() if isinstance(value, str)]
    key = "label" if "label" in record else _prediction_key(record)
    key = next(iter(texts or record), "label") if key is None else key
    others = (
        ", and any numbers likewise: as y_score= if they are the positive class's or every "
        "class's, and as confidence= if they are the predicted label's"
    )
    return InputError(
        argument,
        cause,
        f"Pick out the labels, as in [row[{key!r}] for row in {argument}]"
        f"{others * (argument != 'y_true')}.",
    )
