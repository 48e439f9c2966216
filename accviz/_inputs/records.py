"""Read answers that come as records, as from a text pipeline or a language model."""

from collections.abc import Hashable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from accviz._arrays import Array
from accviz._errors import InputError, listing
from accviz._inputs.containers import Unwrapped, as_array, is_gap

SCORE_KEYS = ("score", "confidence")

# What a row says: a score for each of some labels. A label that came alone has None.
Scored = dict[Hashable, Any]


def holds_records(given: Unwrapped) -> bool:
    """Tell whether each row is a mapping, or a list of them."""
    first = given.first
    while isinstance(first, list | tuple | np.ndarray) and np.size(first := list(first)[:1]):
        (first,) = first
    return isinstance(first, Mapping)


def read_records(given: Unwrapped, n_rows: int | None) -> dict[str, Unwrapped]:
    """Give `y_score`, where each row scores the same classes; or `y_pred` and its `confidence`.

    Where there are more than `n_rows` records only once their lists are joined, those are batches.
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

    tops = [max(row.items(), key=lambda pair: pair[1] or 0, default=(None, None)) for row in scored]
    labels, scores = (_objects(each) for each in zip(*tops, strict=True))
    found = {"y_pred": Unwrapped("y_pred", labels)}
    if any(score is not None for score in scores):
        found["confidence"] = Unwrapped(f"The score in {given.argument}", scores)
    return found


def refuse_as_truth(given: Unwrapped) -> InputError:
    """Explain that the truth is a label, and no record."""
    if isinstance(given.first, Mapping) and given.values.ndim == 1:
        return _unreadable(given.first, given.argument)
    return InputError(f"{given.argument} holds lists of records. Pass their labels.")


def _scored(row: Any, argument: str) -> Scored:
    if is_gap(row):
        return {}
    if isinstance(row, list | tuple | np.ndarray):
        parts = [_scored(each, argument) for each in row]
        merged = {label: score for part in parts for label, score in part.items()}
        if len(merged) < sum(map(len, parts)):
            raise InputError(
                f"{argument} has a row whose records name one label twice. Pass one record for "
                "each row of y_true, or for each row a list with one record a class."
            )
        return merged
    if not isinstance(row, Mapping):
        raise InputError(f"{argument} holds {row!r} among its records. Pass a record, or None.")
    if "labels" in row and "scores" in row and len(row["labels"]) == len(row["scores"]):
        return dict(zip(row["labels"], row["scores"], strict=True))  # a zero-shot pipeline's
    if isinstance(row.get("label", []), Hashable):
        score = next((row[key] for key in SCORE_KEYS if key in row), None)
        return {} if is_gap(row["label"]) else {row["label"]: _number(score, row, argument)}
    return {label: _number(score, row, argument) for label, score in row.items()}


def _number(score: Any, row: Mapping[Any, Any], argument: str) -> float | None:
    if is_gap(score):
        return None
    if not hasattr(score, "__float__") or np.ndim(score):
        raise _unreadable(row, argument)
    return float(as_array(score)) if hasattr(score, "detach") else float(score)


def _unreadable(record: Mapping[Any, Any], argument: str) -> InputError:
    texts = [key for key, value in record.items() if isinstance(value, str)]
    key = "label" if "label" in record else next(iter(texts or record), "label")
    others = ", and any numbers likewise as confidence=" * (argument != "y_true")
    return InputError(
        f"{argument} holds records with the keys {listing(record)}. Pick out the labels, as in "
        f"[row[{key!r}] for row in {argument}]{others}."
    )


def _objects(values: tuple[Any, ...]) -> Array:
    return np.fromiter(values, object, len(values))
