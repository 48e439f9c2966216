"""Read what the user has said about the classes: `classes=`, `ignore=` and `class_names=`."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Label
from accviz._errors import InputError
from accviz._inputs.containers import as_array, is_gap, unwrap
from accviz._inputs.labels.codes import MAX_CLASSES, as_label, check_one_type, too_many_classes
from accviz._text.phrases import InPython, Keyword

LabelList = tuple[Label, ...]


@dataclass(frozen=True)
class ClassOptions:
    """What the user, or an estimator or a table, has said about the classes."""

    declared: LabelList | None = None  # classes=
    pos_label: object = None
    class_names: object = None
    implied: LabelList | None = None  # the names of one-hot columns, or of a matrix's rows
    fitted: LabelList | None = None  # an estimator's classes_
    ignored: LabelList = ()  # ignore=
    models_positive: Label | None = None  # the class that an estimator, or its records, name
    score_name: Hashable | None = None  # of a lone column of scores


def read_declared(classes: object) -> LabelList | None:
    """Check `classes=`."""
    if classes is None:
        return None
    is_listed = isinstance(classes, Iterable) or hasattr(classes, "__array__")
    if isinstance(classes, str | Mapping | set | frozenset) or not is_listed:
        raise InputError(
            "classes",
            f"is of type {type(classes).__name__}.",
            InPython(
                "Pass a list of the labels, in order; a mapping from labels to names goes in "
                "class_names=."
            ),
        )
    if isinstance(classes, Iterable) and not hasattr(classes, "__array__"):
        classes = list(classes)
    labels = tuple(as_label(value, "classes") for value in unwrap(classes, "classes").values)
    check_one_type(labels, "classes")
    if not labels:
        raise InputError("classes", "is empty.", "List the labels, or leave it out.")
    if len(labels) > MAX_CLASSES:
        raise too_many_classes("classes", len(labels))
    label, times = Counter(labels).most_common(1)[0]
    if times > 1:
        raise InputError("classes", f"lists {label!r} {times} times.", "List each label once.")
    return labels


def read_ignored(ignore: object) -> LabelList:
    """Check `ignore=`."""
    if ignore is None:
        return ()
    listed = list(ignore) if isinstance(ignore, Iterable) and np.ndim(ignore) else [ignore]  # type: ignore[arg-type]
    listed = list(ignore) if isinstance(ignore, Set) else listed
    if any(map(is_gap, listed)):
        raise InputError(
            "ignore",
            "holds a missing value.",
            ("To leave out gaps, pass ", Keyword("missing", "drop"), "."),
        )
    return tuple(dict.fromkeys(as_label(as_array(each).item(), "ignore") for each in listed))


def names_by_label(class_names: object) -> Mapping[Any, Any]:
    """Read `class_names=`, in which a list names the labels 0, 1, 2 and so on."""
    if isinstance(class_names, Mapping | pd.Series):
        return dict(class_names.items())
    if isinstance(class_names, str | Set) or not isinstance(class_names, Iterable):
        raise InputError(
            "class_names",
            f"is a {type(class_names).__name__}.",
            "Pass a mapping from labels to names, or a list whose first item names the label 0.",
        )
    return dict(enumerate(class_names))
