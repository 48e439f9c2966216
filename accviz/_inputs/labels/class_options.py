"""Read what the user has said about the classes: `classes=`, `ignore=` and `class_names=`."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Label
from accviz._errors import InputError, suggestion
from accviz._inputs.containers import as_array, is_missing, unwrap
from accviz._inputs.labels.codes import MAX_CLASSES, as_label, check_one_type, too_many_classes
from accviz._inputs.labels.label_hints import hint_on_labels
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
    estimator_pos_label: Label | None = None  # the class that a model or its records score
    score_name: Hashable | None = None  # the name of y_score, if it is a single column


def read_declared(classes: object) -> LabelList | None:
    """Return the labels of `classes=`, which must be distinct and of one type, or None."""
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
    """Return the distinct labels of `ignore=`, which is one label or several."""
    if ignore is None:
        return ()
    listed = list(ignore) if isinstance(ignore, Iterable) and np.ndim(ignore) else [ignore]  # type: ignore[arg-type]
    listed = list(ignore) if isinstance(ignore, Set) else listed
    if any(map(is_missing, listed)):
        raise InputError(
            "ignore",
            "contains a missing value.",
            ("To leave out rows with missing values, pass ", Keyword("missing", "drop"), "."),
        )
    return tuple(dict.fromkeys(as_label(as_array(value).item(), "ignore") for value in listed))


def names_by_label(class_names: object) -> Mapping[Any, Any]:
    """Return `class_names=` as a mapping from label to name. A list names the labels 0, 1, 2..."""
    if isinstance(class_names, Mapping | pd.Series):
        return dict(class_names.items())
    if isinstance(class_names, str | Set) or not isinstance(class_names, Iterable):
        raise InputError(
            "class_names",
            f"is a {type(class_names).__name__}.",
            "Pass a mapping from labels to names, or a list whose first item names the label 0.",
        )
    return dict(enumerate(class_names))


def display_names(labels: LabelList, options: ClassOptions) -> tuple[str, ...]:
    """Return the text to show for each label: its entry in `class_names=`, or the label itself."""
    if options.class_names is None:
        return tuple(map(str, labels))
    names = names_by_label(options.class_names)
    unnamed = [label for label in labels if label not in names]
    if unnamed and not isinstance(options.class_names, Mapping | pd.Series):
        raise InputError(
            "class_names",
            f"is a list, whose {len(names):,} items name the labels 0, 1 and so on, but "
            f"{unnamed[0]!r} is a label too.",
            hint_on_labels(labels),
            f"Pass a mapping such as {{{unnamed[0]!r}: 'its name'}}.",
        )
    # A name for a class that this sample lacks is fine. But while some label has no name, an unused
    # key is probably that label, mistyped.
    if unnamed and (unused := set(names) - set(labels)):
        stray = next(key for key in names if key in unused)
        raise InputError(
            "class_names", f"names {stray!r}, which is not a class.", suggestion(stray, labels)
        )
    return tuple(str(names.get(label, label)) for label in labels)
