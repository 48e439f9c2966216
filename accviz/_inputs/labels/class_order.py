"""Decide which classes there are, their order, and which class each column of scores is for."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from accviz._arrays import Array, Label
from accviz._data.classes import Classes
from accviz._errors import InputError, listing
from accviz._inputs.labels.class_options import (
    ClassOptions,
    LabelList,
    display_names,
    names_by_label,
)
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
    """The width and the column names of an argument that has a column for each class.

    A single column of scores has width 1.
    """

    argument: str
    width: int
    names: tuple[Hashable, ...] | None = None


def settle_classes(
    seen: Sequence[Labels],
    columns: ColumnLayout | None,
    options: ClassOptions,
    counts: Array | None = None,
) -> Classes:
    """Return the classes, with their order, their names, the positive one and the column order.

    `seen` holds the true labels first, and then any predicted ones. `columns` describes the scores,
    if there are any. `counts` says how many rows each aggregated row stands for.
    """
    _check_same_type(seen, options)
    labels = known_labels(seen, columns, options)
    if len(labels) > MAX_CLASSES:
        first, *others = (source.argument for source in (*seen, columns) if source is not None)
        aside = Sentences(*(("with ", Argument(name)) for name in others))
        raise too_many_classes(first, len(labels), aside)
    if all(isinstance(value, bool) for value in seen[0].values) and set(labels) <= {0, 1}:
        labels = tuple(map(bool, labels))
    elif not isinstance(labels[0], str):
        labels = tuple(map(int, labels))

    is_single_score = columns is not None and columns.width == 1
    if is_single_score and len(labels) != 2:
        raise _single_score_error(labels, has_predictions=len(seen) > 1)
    if columns is None or is_single_score:
        columns = ColumnLayout("y_score", len(labels))
    classes = Classes(labels, display_names(labels, options), declared=options.declared is not None)
    rows_by_label = seen[0].rows_by_label(counts) if len(labels) == 2 else {}
    rows = np.array([rows_by_label.get(label, 0) for label in labels])
    classes = with_positive_class(classes, rows, options, is_single_score)
    return replace(classes, columns=labels_of_scores(columns, labels, options))


def labels_of_scores(columns: ColumnLayout, labels: LabelList, options: ClassOptions) -> LabelList:
    """Return the label of each column of scores.

    An estimator's `classes_` decide first, then the column names, and then the columns' positions.
    """
    if options.fitted is not None:
        return options.fitted
    if columns.width != len(labels):
        raise InputError(
            columns.argument,
            f"has {columns.width:,} columns, but there are {len(labels):,} classes: "
            f"{listing(labels)}.",
            hint_on_labels(labels),
            (
                "Pass one column per class, and list each column's label in ",
                Keyword("classes"),
                ".",
            ),
        )
    by_position = options.declared or options.implied or tuple(sorted(labels))
    if columns.names is None:
        return by_position
    by_name = match_names(columns.names, labels, display_names(labels, options))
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


def names_to_labels(predicted: Labels, class_names: object, known: LabelList = ()) -> Labels:
    """Replace predictions that are names from `class_names=` with the labels that they name.

    A name is left as it is if several classes share it, or if it is itself a label: a key of
    `class_names`, or one of the `known` labels.
    """
    if class_names is None:
        return predicted
    names = {label: str(name) for label, name in names_by_label(class_names).items()}
    uses = Counter([*names.values(), *{*names, *known}])
    label_by_name: dict[Label, Label] = {
        name: as_label(key, "class_names") for key, name in names.items() if uses[name] == 1
    }
    labels = tuple(label_by_name.get(value, value) for value in predicted.values)
    return replace(predicted, values=labels)


def _check_same_type(seen: Sequence[Labels], options: ClassOptions) -> None:
    """Refuse text labels in one place beside numeric labels in another, since none could match."""
    for labels in seen:
        check_one_type(labels.values, labels.argument)
    examples = [(labels.argument, labels.values[0]) for labels in seen]
    examples += [("classes", label) for label in (options.declared or ())[:1]]
    examples += [("the estimator", label) for label in (options.fitted or ())[:1]]
    by_type = {isinstance(label, str): (name, label) for name, label in reversed(examples)}
    if len(by_type) > 1:
        (text_name, text), (number_name, number) = by_type[True], by_type[False]
        cure: Phrase = "Convert one of them, so that both use the same labels."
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
        numbers = Argument(number_name), f" contains numbers such as {number!r}"
        cause = f"contains text such as {text!r}, but ", numbers, ", so no label can match."
        raise InputError(text_name, cause, cure)


def known_labels(
    seen: Sequence[Labels], columns: ColumnLayout | None, options: ClassOptions
) -> LabelList:
    """Return the label of every class, in display order.

    The order is that of `classes=`, or else of `options.implied`, of score columns named exactly as
    the labels, or of a categorical. Any remaining labels are sorted.
    """
    if options.declared is not None:
        for labels in seen:
            _check_declared(labels.argument, labels.values, options.declared)
        _check_declared("the estimator", options.fitted or (), options.declared)
        return options.declared

    present = {value for labels in seen for value in labels.values}
    present |= {*(options.implied or ()), *(options.fitted or ())}
    named = _names_as_labels(columns, present)
    if named is not None and options.implied is None:
        return named

    categories = next((labels.categories for labels in seen if labels.categories), ())
    width = max(columns.width if columns else 0, 2)
    if len(present) < width:  # a model may score the label whose rows are left out
        present |= {label for label in options.ignored if _may_be_scored(label, present, width)}
    # One-hot columns are all the classes that there are.
    if len(present) < width and (options.implied is None or width == 2):
        present = _with_absent_classes(present, width, categories, options.pos_label)
    ordered = [label for label in options.implied or categories if label in present]
    return (*ordered, *sorted(present.difference(ordered)))


def _may_be_scored(label: Label, present: set[Label], width: int) -> bool:
    """Tell whether an ignored label could be that of one of `width` columns of scores."""
    is_text = isinstance(next(iter(present)), str)
    return is_text if isinstance(label, str) else not is_text and 0 <= label < width


def _check_declared(argument: str, labels: LabelList, declared: LabelList) -> None:
    """Refuse labels that `classes=` does not list."""
    allowed, classes = set(declared), Keyword("classes")
    if strays := [label for label in labels if label not in allowed]:
        raise InputError(
            argument,
            (
                f"contains {listing(strays)}, which ",
                classes,
                f" does not list ({listing(declared)}).",
            ),
            hint_on_labels((*declared, *strays)),
            ("Add the unlisted labels to ", classes, ", or fix the labels."),
        )


def _names_as_labels(columns: ColumnLayout | None, present: set[Label]) -> LabelList | None:
    """Return the column names as labels, or None unless they include every label present."""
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


def _with_absent_classes(
    present: set[Label], n_classes: int, categories: LabelList, pos_label: object
) -> set[Label]:
    """Return the labels present, with those that the sample lacks if there is no doubt of them."""
    if len(categories) == n_classes and present <= set(categories):
        return set(categories)
    if n_classes == 2 and present <= {-1, 1} and (present == {-1} or pos_label == -1):
        return {-1, 1}
    if (0 in present or n_classes == 2) and present <= set(range(n_classes)):
        return set(range(n_classes))
    return present


def _single_score_error(labels: LabelList, has_predictions: bool) -> InputError:
    """Return the error for a single column of scores, where there are not exactly two classes."""
    if len(labels) == 1:
        name_one = "name the one that ", Argument("y_score"), " is for in ", Keyword("pos_label")
        return InputError(
            "y_true",
            f"contains only {labels[0]!r}, so the other class is unknown.",
            ("List both in ", Keyword("classes"), ", and ", name_one, "."),
        )
    if_confidence = "If it is the model's confidence in ", Argument("y_pred")
    return InputError(
        "y_score",
        f"has one number per row, but there are {len(labels):,} classes: {listing(labels)}.",
        hint_on_labels(labels),
        InPython("Pass one column per class, such as all of predict_proba(X)."),
        OnCommandLine("Pass one column per class.", "report"),
        OnCommandLine(
            "List a column for each class, as in --model NAME=COL1,COL2,COL3, or pass each "
            "model's predicted labels.",
            "compare",
        ),
        (if_confidence, ", pass it as ", Keyword("confidence"), ".") if has_predictions else "",
    )
