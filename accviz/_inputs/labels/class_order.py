"""Settle which classes there are, their order, their names and the positive one."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from accviz._arrays import Array, Label
from accviz._data.classes import Classes
from accviz._errors import InputError, listing, suggestion
from accviz._inputs.labels.class_options import ClassOptions, LabelList, names_by_label
from accviz._inputs.labels.codes import (
    MAX_CLASSES,
    Labels,
    as_label,
    check_one_type,
    too_many_classes,
)
from accviz._inputs.labels.column_names import match_names, names_contradict
from accviz._inputs.labels.label_hints import hint_on_labels
from accviz._inputs.labels.positive_class import with_positive_class
from accviz._text.phrases import Argument, InPython, Keyword, OnCommandLine, Phrase, Sentences


@dataclass(frozen=True)
class ColumnLayout:
    """The shape of an argument that has one column a class. One lone column has width 1."""

    argument: str
    width: int
    names: tuple[Hashable, ...] | None = None


def settle_classes(
    seen: Sequence[Labels],
    columns: ColumnLayout | None,
    options: ClassOptions,
    counts: Array | None = None,
) -> Classes:
    """Work out the classes from the labels seen, the truth's first, and the columns of scores."""
    _check_same_type(seen, options)
    labels = known_labels(seen, columns, options)
    if len(labels) > MAX_CLASSES:
        first, *others = (each.argument for each in (*seen, columns) if each is not None)
        aside = Sentences(*(("with ", Argument(name)) for name in others))
        raise too_many_classes(first, len(labels), aside)
    if all(isinstance(value, bool) for value in seen[0].values) and set(labels) <= {0, 1}:
        labels = tuple(map(bool, labels))
    elif not isinstance(labels[0], str):
        labels = tuple(map(int, labels))

    is_single_score = columns is not None and columns.width == 1
    if is_single_score and len(labels) != 2:
        raise _one_score_error(labels, has_predictions=len(seen) > 1)
    if columns is None or is_single_score:
        columns = ColumnLayout("y_score", len(labels))
    classes = Classes(labels, names_of(labels, options), declared=options.declared is not None)
    rows_of = seen[0].rows_by_label(counts) if len(labels) == 2 else {}
    rows = np.array([rows_of.get(label, 0) for label in labels])
    classes = with_positive_class(classes, rows, options, is_single_score)
    return replace(classes, columns=labels_of_scores(columns, labels, options))


def labels_of_scores(columns: ColumnLayout, labels: LabelList, options: ClassOptions) -> LabelList:
    """Say which class each column is for: by an estimator, by name, or by position."""
    if options.fitted is not None:
        return options.fitted
    if columns.width != len(labels):
        raise InputError(
            columns.argument,
            f"has {columns.width:,} columns, but there are {len(labels):,} classes: "
            f"{listing(labels)}.",
            hint_on_labels(labels),
            ("Pass one column a class, and list each column's label in ", Keyword("classes"), "."),
        )
    by_position = options.declared or options.implied or tuple(sorted(labels))
    if columns.names is None:
        return by_position
    by_name = match_names(columns.names, labels, names_of(labels, options))
    if by_name is None and names_contradict(columns.names, by_position):
        raise InputError(
            columns.argument,
            f"has the columns {listing(columns.names)}, of which only some are among the classes "
            f"{listing(labels)}.",
            InPython(
                "Name each column after its class, or pass a plain array and list its columns' "
                "labels in classes=.",
                otherwise="Name each column after its class.",
            ),
        )
    return by_name or by_position


def names_of(labels: LabelList, options: ClassOptions) -> tuple[str, ...]:
    """Give the text to show for each label."""
    if options.class_names is None:
        return tuple(map(str, labels))
    given = names_by_label(options.class_names)
    is_listed = not isinstance(options.class_names, Mapping | pd.Series)
    if is_listed and (unnamed := [label for label in labels if label not in given]):
        raise InputError(
            "class_names",
            f"is a list, whose {len(given):,} items name the labels from 0 up, but {unnamed[0]!r} "
            "is a label too.",
            hint_on_labels(labels),
            f"Pass a mapping such as {{{unnamed[0]!r}: 'its name'}}.",
        )
    # Names for classes that this sample lacks are fine; a key that matches nothing is a slip.
    strays = set(given) - set(labels)
    nameless = set(labels) - set(given)
    if strays and nameless:
        stray = next(key for key in given if key in strays)
        raise InputError(
            "class_names", f"names {stray!r}, which is not a class.", suggestion(stray, labels)
        )
    return tuple(str(given.get(label, label)) for label in labels)


def by_their_names(predicted: Labels, class_names: object, known: LabelList = ()) -> Labels:
    """Read predictions that are the names of classes as those classes, unless they are labels."""
    if class_names is None:
        return predicted
    names = {label: str(name) for label, name in names_by_label(class_names).items()}
    times = Counter([*names.values(), *{*names, *known}])
    of_name = {
        name: as_label(key, "class_names") for key, name in names.items() if times[name] == 1
    }
    return replace(predicted, values=tuple(of_name.get(each, each) for each in predicted.values))  # type: ignore[arg-type]


def _check_same_type(seen: Sequence[Labels], options: ClassOptions) -> None:
    for labels in seen:
        check_one_type(labels.values, labels.argument)
    examples = [(labels.argument, labels.values[0]) for labels in seen]
    examples += [("classes", label) for label in (options.declared or ())[:1]]
    examples += [("the estimator", label) for label in (options.fitted or ())[:1]]
    by_type = {isinstance(label, str): (name, label) for name, label in reversed(examples)}
    if len(by_type) > 1:
        (text_name, text), (number_name, number) = by_type[True], by_type[False]
        cure: Phrase = "Convert one to the other's labels."
        if (text_name, number_name) == ("y_pred", "y_true"):
            cure = InPython(
                "Say which number each name stands for, as in class_names={0: 'its name', ...}.",
                otherwise=cure,
            )
        elif text_name == "classes":
            cure = InPython(
                f"To show names for numbers, pass class_names={{{number!r}: 'its name', ...}}.",
                otherwise="List the labels as the file has them.",
            )
        raise InputError(
            text_name,
            (
                f"holds text such as {text!r}, but ",
                Argument(number_name),
                f" holds numbers such as {number!r}, so no label can match.",
            ),
            cure,
        )


def known_labels(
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
    if len(present) < wanted:  # a model may score the label whose rows are left out
        present |= {each for each in options.ignored if _could_have_a_column(each, present, wanted)}
    # One-hot columns are all the classes that there are.
    if len(present) < wanted and (options.implied is None or wanted == 2):
        present = _fill_in(present, wanted, categories, options.pos_label)
    ordered = [label for label in options.implied or categories if label in present]
    return (*ordered, *sorted(present.difference(ordered)))


def _could_have_a_column(label: Label, present: set[Label], width: int) -> bool:
    is_text = isinstance(next(iter(present)), str)
    return is_text if isinstance(label, str) else not is_text and 0 <= label < width


def _check_declared(sources: Iterable[tuple[str, LabelList]], declared: LabelList) -> None:
    allowed = set(declared)
    for argument, values in sources:
        if strays := [value for value in values if value not in allowed]:
            raise InputError(
                argument,
                (
                    f"holds {listing(strays)}, which ",
                    Keyword("classes"),
                    f" does not list ({listing(declared)}).",
                ),
                hint_on_labels((*declared, *strays)),
                ("Add to ", Keyword("classes"), ", or mend the labels."),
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


def _one_score_error(labels: LabelList, has_predictions: bool) -> InputError:
    if len(labels) == 1:
        name_one = (
            "name the one that ",
            Argument("y_score"),
            " is for in ",
            Keyword("pos_label"),
            ".",
        )
        return InputError(
            "y_true",
            f"holds only {labels[0]!r}, so the other class is unknown.",
            ("List both in ", Keyword("classes"), ", and ", name_one),
        )
    or_else = (
        "If it is how sure the model is of ",
        Argument("y_pred"),
        ", pass it as ",
        Keyword("confidence"),
        ".",
    )
    return InputError(
        "y_score",
        f"has one number a row, but there are {len(labels):,} classes: {listing(labels)}.",
        hint_on_labels(labels),
        InPython("Pass one column a class, such as all of predict_proba(X)."),
        OnCommandLine("Pass one column a class.", "report"),
        OnCommandLine("With more than two classes, pass each model's predicted labels.", "compare"),
        or_else if has_predictions else "",
    )
