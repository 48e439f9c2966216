"""The JSON file that holds a decision rule. A change to what a key means needs a new `FORMAT`.

Only format 3 is written. Each format only adds to the one before, so a valid older file migrates as
it is.

- Format 2 adds a list of thresholds, and the score kind "logit".
- Format 3 adds "prevalence" and "review_from", beside which a threshold of null is infinity.
"""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from accviz._errors import InputError
from accviz._files import PathLike, as_path, write_atomically
from accviz._inputs.estimators.responses import KIND_OF_METHOD
from accviz._text.phrases import InPython

FORMAT = 3
KIND = "accviz.DecisionRule"
# A file leaves these out where they are None.
_OPTIONAL_KEYS = ("goal", "score_type", "class_names", "review_from", "prevalence")
# What a file and a pickle store. Each key is the name of a public attribute of `DecisionRule`.
RULE_KEYS = (
    "task", "threshold", "classes", "pos_label", "score_kind", "response_method", "score_columns",
    "metrics", *_OPTIONAL_KEYS,
)  # fmt: skip


def write_rule(path: PathLike, rule: object) -> Path:
    """Write a `DecisionRule` to a file, and return the file's path."""
    record = {"kind": KIND, "format": FORMAT}
    for key in RULE_KEYS:
        if (value := getattr(rule, key)) is not None or key not in _OPTIONAL_KEYS:
            record[key] = None if key == "threshold" and value == math.inf else value
    return write_atomically(path, json.dumps(record, indent=2, allow_nan=False) + "\n")


def read_rule(path: PathLike) -> dict[str, Any]:
    """Return the arguments of the `DecisionRule` in a file, after checking each of them."""
    file = as_path(path)
    record: dict[str, Any] = dict.fromkeys(_OPTIONAL_KEYS) | _read_record(file)
    arguments: dict[str, Any] = {}
    for key, is_valid in _validators(record).items():
        if key not in record or not is_valid(record[key]):
            raise _damaged_file_error(file, f'its "{key}" is missing or not valid')
        arguments[key] = tuple(record[key]) if isinstance(record[key], list) else record[key]
    # JSON may hold whole numbers.
    threshold = math.inf if record["threshold"] is None else record["threshold"]
    threshold = tuple(map(float, threshold)) if isinstance(threshold, list) else float(threshold)
    review_from = None if record["review_from"] is None else float(record["review_from"])
    return arguments | {"threshold": threshold, "review_from": review_from}


def _read_record(file: Path) -> dict[str, Any]:
    """Return a file's JSON object, if it says that it is a rule of a format that can be read."""
    try:
        record = json.loads(file.read_bytes(), object_pairs_hook=_dict_without_duplicates)
    except OSError as error:
        raise InputError(
            "path",
            f"{str(file)!r} cannot be read: {error.strerror}.",
            InPython(
                "Pass a file that DecisionRule.save wrote.", "Pass a file that --save-rule wrote."
            ),
        ) from error
    except (ValueError, RecursionError) as error:
        raise _damaged_file_error(file, f"it is not valid JSON ({error})") from error
    if not isinstance(record, dict) or record.get("kind") != KIND:
        raise _damaged_file_error(file, f'it has no "kind": "{KIND}"')
    version = record.get("format")
    if type(version) is not int or version < 1:
        raise _damaged_file_error(file, 'its "format" is missing or not valid')
    if version > FORMAT:
        raise InputError(
            "path",
            f"{str(file)!r} contains a rule of format version {version}, which is newer than this "
            f"accviz reads ({FORMAT}).",
            "Upgrade accviz.",
        )
    return record


def _validators(record: dict[str, Any]) -> dict[str, Callable[[Any], bool]]:
    """Return a check of each key's value, in an order in which each can rely on those before it."""
    task, is_format_1 = record.get("task"), record["format"] == 1

    def is_class(value: Any) -> bool:  # by type too, since True == 1 == 1.0
        return type(value) is type(record["classes"][0]) and value in record["classes"]

    def are_columns(value: Any) -> bool:
        if not (_are_labels(value) and is_class(value[0])):
            return False
        columns, classes = set(value), set(record["classes"])
        # Only a multiclass model can lack a column, for a class that it never saw.
        return columns == classes or (task == "multiclass" and columns < classes)

    def is_review_from(value: Any) -> bool:
        if value is None:
            return True
        high = math.inf if record["threshold"] is None else record["threshold"]
        return task == "binary" and record["format"] >= 3 and _is_number(value) and value <= high

    def is_threshold(value: Any) -> bool:
        if value is None:
            return record["review_from"] is not None
        if is_format_1 or task != "multilabel" or not isinstance(value, list):
            return _is_number(value)
        return len(value) == len(record["classes"]) and all(map(_is_number, value))

    def are_names(value: Any) -> bool:
        return isinstance(value, list) and list(map(type, value)) == [str] * len(record["classes"])

    return {
        "task": lambda value: value in ("binary", "multiclass", "multilabel"),
        "classes": lambda value: _are_labels(value) and (len(value) == 2 or task != "binary"),
        "threshold": is_threshold,
        "review_from": is_review_from,
        "pos_label": lambda value: is_class(value) if task == "binary" else value is None,
        "score_kind": lambda value: (
            value in ("probability", "margin") or (value == "logit" and not is_format_1)
        ),
        "response_method": lambda value: value in (None, *KIND_OF_METHOD),
        "score_columns": are_columns,
        "metrics": lambda value: (
            isinstance(value, dict) and all(x is None or _is_number(x) for x in value.values())
        ),
        "goal": lambda value: isinstance(value, dict | None),
        "score_type": lambda value: value in (None, "float16", "float32"),
        "class_names": lambda value: value is None or are_names(value),
        "prevalence": lambda value: (
            value is None or (task == "binary" and _is_number(value) and 0 < value < 1)
        ),
    }


def _damaged_file_error(file: Path, fault: str) -> InputError:
    return InputError(
        "path",
        f"{str(file)!r} is damaged, or is not a decision rule: {fault}.",
        InPython("Save it again with report.rule().save(path).", "Save it again with --save-rule."),
    )


def _dict_without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return dict(pairs)


def _is_number(value: object) -> bool:
    """Return whether a value is a finite float, or an integer that a float can hold."""
    if type(value) is int:
        return abs(value) < 1e308
    return type(value) is float and math.isfinite(value)


def _are_labels(values: Any) -> bool:
    """Return whether a value is a list of two or more different labels, all of one type."""
    is_one_type = isinstance(values, list) and set(map(type, values)) in ({str}, {int}, {bool})
    return is_one_type and len(set(values)) == len(values) > 1
