"""Settle which classes there are, their order, their names and the positive one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from accviz._arrays import Label
from accviz._errors import InputError, listing, suggestion
from accviz._inputs.column_names import match_names, names_contradict
from accviz._inputs.containers import unwrap
from accviz._inputs.dataset import Classes
from accviz._inputs.labels import MAX_CLASSES, Labels, as_label, check_one_type, too_many_classes

LabelList = tuple[Label, ...]

# What copying and exporting leave in text: terminal colours, HTML and invisible characters.
STRAY_MARKS = re.compile(r"\x1b\[[\d;]*m|</?[a-z]+>|&nbsp;|[\x00\xad\u200b-\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class ClassOptions:
    """What the user, or an estimator or a table, has said about the classes."""

    declared: LabelList | None = None  # classes=
    pos_label: object = None
    class_names: object = None
    implied: LabelList | None = None  # the names of one-hot columns, or of a matrix's rows
    fitted: LabelList | None = None  # an estimator's classes_


@dataclass(frozen=True)
class ColumnLayout:
    """The shape of an argument that has one column a class. One lone column has width 1."""

    argument: str
    width: int
    names: tuple[Hashable, ...] | None = None


def read_declared(classes: object) -> LabelList | None:
    """Check `classes=`."""
    if classes is None:
        return None
    is_listed = isinstance(classes, Iterable) or hasattr(classes, "__array__")
    if isinstance(classes, str | Mapping | set | frozenset) or not is_listed:
        raise InputError(
            f"classes is of type {type(classes).__name__}. Pass a list of the labels, in order; "
            "a mapping from labels to names goes in class_names=."
        )
    if isinstance(classes, Iterable) and not hasattr(classes, "__array__"):
        classes = list(classes)
    labels = tuple(as_label(value, "classes") for value in unwrap(classes, "classes").values)
    check_one_type(labels, "classes")
    if not labels:
        raise InputError("classes is empty. List the labels, or leave it out.")
    if len(labels) > MAX_CLASSES:
        raise too_many_classes("classes", len(labels))
    label, times = Counter(labels).most_common(1)[0]
    if times > 1:
        raise InputError(f"classes lists {label!r} {times} times. List each label once.")
    return labels


def settle_classes(
    seen: Sequence[Labels], columns: ColumnLayout | None, options: ClassOptions
) -> Classes:
    """Work out the classes from the labels seen and the columns of scores."""
    _check_same_type(seen, options)
    labels = _known_labels(seen, columns, options)
    if len(labels) > MAX_CLASSES:
        arguments = " with ".join(each.argument for each in (*seen, columns) if each is not None)
        raise too_many_classes(arguments, len(labels))
    if all(isinstance(value, bool) for value in seen[0].values) and set(labels) <= {0, 1}:
        labels = tuple(map(bool, labels))
    elif not isinstance(labels[0], str):
        labels = tuple(map(int, labels))

    is_single_score = columns is not None and columns.width == 1
    if is_single_score and len(labels) != 2:
        raise _one_score_error(labels)
    if columns is None or is_single_score:
        columns = ColumnLayout("y_score", len(labels))
    return Classes(
        labels,
        names_of(labels, options),
        positive=_positive(Classes(labels, ()), options, is_single_score),
        declared=options.declared is not None,
        columns=labels_of_scores(columns, labels, options),
        positive_is_named=options.pos_label is not None,
    )


def labels_of_scores(columns: ColumnLayout, labels: LabelList, options: ClassOptions) -> LabelList:
    """Say which class each column is for: by an estimator, by name, or by position."""
    if options.fitted is not None:
        return options.fitted
    if columns.width != len(labels):
        raise InputError(
            f"{columns.argument} has {columns.width:,} columns, but there are {len(labels):,} "
            f"classes: {listing(labels)}. Pass one column a class, and list each column's label "
            f"in classes=.{_spelling_hint(labels)}"
        )
    by_position = options.declared or options.implied or tuple(sorted(labels))
    if columns.names is None:
        return by_position
    by_name = match_names(columns.names, labels, names_of(labels, options))
    if by_name is None and names_contradict(columns.names, by_position):
        raise InputError(
            f"{columns.argument} has the columns {listing(columns.names)}, of which only some are "
            f"among the classes {listing(labels)}. Name each column after its class, "
            "or pass a plain array and list its columns' labels in classes=."
        )
    return by_name or by_position


def names_of(labels: LabelList, options: ClassOptions) -> tuple[str, ...]:
    """Give the text to show for each label."""
    given = options.class_names
    if given is None:
        return tuple(map(str, labels))
    if isinstance(given, pd.Series):
        given = given.to_dict()
    if not isinstance(given, Mapping):
        raise InputError(
            f"class_names is a {type(given).__name__}, and names are tied to labels, never to "
            f"positions. Pass a mapping such as {{{labels[0]!r}: 'its name'}}."
        )
    # Names for classes that this sample lacks are fine; a key that matches nothing is a slip.
    strays = set(given) - set(labels)
    nameless = set(labels) - set(given)
    if strays and nameless:
        stray = next(key for key in given if key in strays)
        raise InputError(
            f"class_names names {stray!r}, which is not a class. {suggestion(stray, labels)}"
        )
    return tuple(str(given.get(label, label)) for label in labels)


def spelt_alike(labels: Iterable[Label]) -> tuple[str, str] | None:
    """Find two labels that differ only by letter case, spaces or stray marks."""
    first_spelling: dict[str, str] = {}
    for label in labels:
        plain = _plain_spelling(label) if isinstance(label, str) else ""
        if plain and first_spelling.setdefault(plain, str(label)) != label:
            return first_spelling[plain], str(label)
    return None


def _plain_spelling(label: str) -> str:
    text = STRAY_MARKS.sub("", unicodedata.normalize("NFKC", label))
    text = " ".join(text.split()).casefold().removesuffix(".")
    # Only marks on both sides are wrapping: the grade "A*" is not the grade "A".
    while len(text) > 2 and text[0] == text[-1] and text[0] in "\"'`*":
        text = text[1:-1]
    return text


def _check_same_type(seen: Sequence[Labels], options: ClassOptions) -> None:
    examples = [(labels.argument, labels.values[0]) for labels in seen]
    examples += [("classes", label) for label in (options.declared or ())[:1]]
    examples += [("the estimator", label) for label in (options.fitted or ())[:1]]
    by_type = {isinstance(label, str): (name, label) for name, label in reversed(examples)}
    if len(by_type) > 1:
        (text_name, text), (number_name, number) = by_type[True], by_type[False]
        cure = "Convert one to the other's labels."
        if text_name == "classes":
            cure = f"To show names for numbers, pass class_names={{{number!r}: 'its name', ...}}."
        raise InputError(
            f"{text_name} holds text such as {text!r}, but {number_name} holds numbers such as "
            f"{number!r}, so no label can match. {cure}"
        )


def _known_labels(
    seen: Sequence[Labels], columns: ColumnLayout | None, options: ClassOptions
) -> LabelList:
    """List every class in display order."""
    if options.declared is not None:
        sources = [(labels.argument, labels.values) for labels in seen]
        _check_declared([*sources, ("the estimator", options.fitted or ())], options.declared)
        return options.declared

    present = {value for labels in seen for value in labels.values}
    present |= {*(options.implied or ()), *(options.fitted or ())}
    named = _names_as_labels(columns, present)
    if named is not None and options.implied is None:
        return named

    categories = next((labels.categories for labels in seen if labels.categories), ())
    wanted = max(columns.width if columns else 0, 2)
    # One-hot columns are all the classes that there are.
    if len(present) < wanted and (options.implied is None or wanted == 2):
        present = _fill_in(present, wanted, categories, options.pos_label)
    ordered = [label for label in options.implied or categories if label in present]
    return (*ordered, *sorted(present.difference(ordered)))


def _check_declared(sources: Iterable[tuple[str, LabelList]], declared: LabelList) -> None:
    allowed = set(declared)
    for argument, values in sources:
        if strays := [value for value in values if value not in allowed]:
            raise InputError(
                f"{argument} holds {listing(strays)}, which classes= does not list "
                f"({listing(declared)}). Add to classes=, or mend the labels."
            )


def _names_as_labels(columns: ColumnLayout | None, present: set[Label]) -> LabelList | None:
    """Give the column names as labels, where every label seen is among them."""
    if columns is None or columns.names is None:
        return None
    example = next(iter(present))
    by_text = {str(label): label for label in present}
    labels: list[Label] = []
    for name in columns.names:
        text = str(name)
        if text in by_text or isinstance(example, str):
            labels.append(by_text.get(text, text))
        elif isinstance(name, float | np.floating) and float(name).is_integer():
            labels.append(int(name))
        elif text.removeprefix("-").isdecimal():
            labels.append(int(text))
        else:
            return None
    return tuple(labels) if len(set(labels)) == len(labels) and present <= set(labels) else None


def _fill_in(
    present: set[Label], wanted: int, categories: LabelList, pos_label: object
) -> set[Label]:
    """Add the classes that the sample lacks, where there is no doubt about them."""
    if len(categories) == wanted and present <= set(categories):
        return set(categories)
    if wanted == 2 and present <= {-1, 1} and (present == {-1} or pos_label == -1):
        return {-1, 1}
    if (0 in present or wanted == 2) and present <= set(range(wanted)):
        return set(range(wanted))
    return present


def _positive(classes: Classes, options: ClassOptions, is_single_score: bool) -> int | None:
    labels = classes.labels
    if options.pos_label is not None:
        position = classes.position(options.pos_label, "pos_label")
        if len(labels) > 2:
            raise InputError(
                f"pos_label is for two classes, and there are {len(labels):,}: {listing(labels)}. "
                f"Leave it out, and call one_vs_rest({options.pos_label!r}) on the report."
                f"{_spelling_hint(labels)}"
            )
        return position if len(labels) == 2 else None
    if len(labels) != 2:
        return None
    if set(labels) in ({0, 1}, {-1, 1}):
        return labels.index(1)
    if options.fitted is not None and len(options.fitted) == 2:
        return labels.index(options.fitted[1])
    if options.declared is None:
        return labels.index(max(labels))
    if is_single_score and labels[1] != max(labels):
        raise InputError(
            f"y_score has one column, and classes= is not in sorted order, so it could be the "
            f"score of {labels[0]!r} or of {labels[1]!r}. Say which with pos_label=."
        )
    return 1


def _one_score_error(labels: LabelList) -> InputError:
    if len(labels) == 1:
        return InputError(
            f"y_true holds only {labels[0]!r}, so the other class is unknown. "
            "List both in classes=, and name the one that y_score is for in pos_label=."
        )
    return InputError(
        f"y_score has one number a row, but there are {len(labels):,} classes: {listing(labels)}. "
        f"Pass one column a class, such as all of predict_proba(X).{_spelling_hint(labels)}"
    )


def _spelling_hint(labels: LabelList) -> str:
    pair = spelt_alike(labels)
    if pair is None:
        return ""
    return f" {pair[0]!r} and {pair[1]!r} are spelt almost alike: are they one class?"
