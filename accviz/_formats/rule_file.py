"""The JSON file that holds a decision rule. A change to what a key means needs a new `FORMAT`."""

import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from accviz._errors import InputError
from accviz._files import PathLike, as_path, write_atomically
from accviz._inputs.estimators.responses import KIND_OF_METHOD

# Format 2 adds a list of thresholds, and logits. A rule that needs neither is saved as format 1, so
# that older releases can still read it.
FORMAT = 2
KIND = "accviz.DecisionRule"
OPTIONAL = ("goal", "score_type", "class_names")


def write_rule(path: PathLike, fields: Mapping[str, Any]) -> Path:
    """Write a rule's fields under the name and the version of the format."""
    is_new = isinstance(fields["threshold"], tuple) or fields["score_kind"] == "logit"
    version = FORMAT if is_new else 1
    kept = {key: value for key, value in fields.items() if value is not None or key not in OPTIONAL}
    record = {"kind": KIND, "format": version, **kept}
    return write_atomically(path, json.dumps(record, indent=2, allow_nan=False) + "\n")


def read_rule(path: PathLike) -> dict[str, Any]:
    """Give a rule's fields, each checked."""
    file = as_path(path)
    try:
        record = json.loads(file.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(
            "path",
            f"{str(file)!r} cannot be read: {error.strerror}.",
            "Pass a file that save wrote.",
        ) from error
    except (ValueError, RecursionError) as error:
        raise _damaged(file, f"it is not valid JSON ({error})") from error
    if not isinstance(record, dict) or record.get("kind") != KIND:
        raise _damaged(file, f'it has no "kind": "{KIND}"')
    version = record.get("format")
    if type(version) is not int or version < 1:
        raise _damaged(file, 'its "format" is missing or not valid')
    if version > FORMAT:
        raise InputError(
            "path",
            f"{str(file)!r} holds a rule of format version {version}, which is newer than this "
            f"accviz reads ({FORMAT}).",
            "Upgrade accviz.",
        )
    fields = {}
    for key in OPTIONAL:
        record.setdefault(key, None)
    for key, is_valid in _checks(record).items():
        if key not in record or not is_valid(record[key]):
            raise _damaged(file, f'its "{key}" is missing or not valid')
        fields[key] = tuple(record[key]) if isinstance(record[key], list) else record[key]
    given = record["threshold"]
    return fields | {"threshold": tuple(map(float, given)) if type(given) is list else float(given)}


def _checks(record: dict[str, Any]) -> dict[str, Callable[[Any], bool]]:
    """Give each field's check, in an order in which a later one can rely on the earlier."""
    task = record.get("task")

    def is_class(value: Any) -> bool:  # by type too, since True == 1 == 1.0
        return type(value) is type(record["classes"][0]) and value in record["classes"]

    def are_columns(value: Any) -> bool:
        if not (_are_labels(value) and is_class(value[0])):
            return False
        columns, classes = set(value), set(record["classes"])
        # Only a multiclass model can lack a column, for a class that it never saw.
        return columns == classes or (task == "multiclass" and columns < classes)

    def is_threshold(value: Any) -> bool:
        if not (isinstance(value, list) and task == "multilabel" and record["format"] > 1):
            return _is_number(value)
        return len(value) == len(record["classes"]) and all(map(_is_number, value))

    def are_names(value: Any) -> bool:
        return isinstance(value, list) and list(map(type, value)) == [str] * len(record["classes"])

    return {
        "task": lambda value: value in ("binary", "multiclass", "multilabel"),
        "classes": lambda value: _are_labels(value) and (len(value) == 2 or task != "binary"),
        "threshold": is_threshold,
        "pos_label": lambda value: is_class(value) if task == "binary" else value is None,
        "score_kind": lambda value: (
            value in ("probability", "margin") or (value == "logit" and record["format"] > 1)
        ),
        "response_method": lambda value: value in (None, *KIND_OF_METHOD),
        "score_columns": are_columns,
        "metrics": lambda value: (
            isinstance(value, dict) and all(x is None or _is_number(x) for x in value.values())
        ),
        "goal": lambda value: isinstance(value, dict | None),
        "score_type": lambda value: value in (None, "float16", "float32"),
        "class_names": lambda value: value is None or are_names(value),
    }


def _damaged(file: Path, fault: str) -> InputError:
    return InputError(
        "path",
        f"{str(file)!r} is damaged, or is not a decision rule: {fault}.",
        "Save it again with report.rule().save(path).",
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return dict(pairs)


def _is_number(value: object) -> bool:
    if type(value) is int:
        return abs(value) < 1e308
    return type(value) is float and math.isfinite(value)


def _are_labels(values: Any) -> bool:
    is_one_type = isinstance(values, list) and set(map(type, values)) in ({str}, {int}, {bool})
    return is_one_type and len(set(values)) == len(values) > 1
