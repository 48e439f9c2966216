"""Read matrices of 0 and 1: one-hot rows, or the labels of a multilabel task."""

import numpy as np

from accviz._arrays import Array, Mask
from accviz._data.classes import Classes, positions_of
from accviz._errors import InputError, listing
from accviz._inputs.labels.class_options import (
    ClassOptions,
    LabelList,
    display_names,
    read_declared,
)
from accviz._inputs.labels.codes import Labels
from accviz._inputs.labels.column_names import match_names, names_contradict
from accviz._inputs.numeric import Numbers, as_indicators
from accviz._inputs.scores import sums_to_one, worst_row_sum


def is_multilabel(
    true: Labels | Numbers,
    predicted: Labels | Numbers | None,
    scores: Numbers | None,
    task: str | None,
) -> bool:
    """Tell whether the task is multilabel. `task` decides, if the user gave it.

    Otherwise a matrix of truth is multilabel unless the truth and the model both pick one class a
    row: the truth and any matrix of predictions are one-hot, and a matrix of scores sums to 1.
    Beside predicted labels, the scores are not looked at.
    """
    if isinstance(true, Labels) and task == "multilabel":
        raise InputError(
            "task",
            "is 'multilabel', but y_true has one label per row.",
            "Give each row a set of labels, or a 0 or 1 for each label.",
        )
    if isinstance(true, Labels) or task is not None:
        return task == "multilabel"
    if not is_one_hot(as_indicators(true)):
        return True
    if isinstance(predicted, Numbers) and not is_one_hot(as_indicators(predicted)):
        return True
    if scores is None or scores.values.ndim == 1 or isinstance(predicted, Labels):
        return False
    return not sums_to_one(worst_row_sum(scores.values))


def is_one_hot(indicators: Mask) -> bool:
    """Tell whether every row has exactly one 1."""
    return bool((indicators.sum(axis=1) == 1).all())


def labels_of_columns(true: Numbers, declared: LabelList | None) -> LabelList:
    """Return each truth column's label: from `classes=`, or else its name, or else its position."""
    width = true.values.shape[1]
    if declared is None:
        try:
            return read_declared(true.columns) or tuple(range(width))
        except InputError as error:
            raise InputError(
                true.argument,
                f"has the columns {listing(true.columns or ())}, which cannot serve as labels.",
                "Give each a name of its own, or list the labels in classes=.",
            ) from error
    if len(declared) != width:
        raise InputError(
            "classes",
            f"lists {len(declared):,} labels, but y_true has {width:,} columns.",
            "List one label per column.",
        )
    return match_names(true.columns, declared) or declared


def one_hot_labels(matrix: Numbers, column_labels: LabelList) -> Labels:
    """Turn one-hot rows into labels."""
    indicators = as_indicators(matrix)
    if not is_one_hot(indicators):
        raise InputError(
            matrix.argument,
            "marks several classes or none in some rows, but y_true has one label per row.",
            "Pass one label per row, or make y_true a matrix of 0 and 1 too.",
        )
    codes = indicators.argmax(axis=1).astype(np.int32)
    return Labels(matrix.argument, codes, column_labels).take(np.arange(len(codes)))


def multilabel_classes(column_labels: LabelList, options: ClassOptions) -> Classes:
    """Return the classes of a multilabel task, in display order."""
    if options.pos_label is not None:
        raise InputError(
            "pos_label",
            "is for two classes, and y_true is multilabel.",
            "Leave it out, and call one_vs_rest(label) on the report.",
        )
    labels = options.declared or column_labels
    names = display_names(labels, options)
    return Classes(labels, names, declared=options.declared is not None, columns=column_labels)


def in_label_order(matrix: Labels | Numbers, by_position: LabelList, classes: Classes) -> Array:
    """Return a multilabel argument's values, with their columns in the order of `classes`.

    Columns are matched by name. If their names say nothing, `by_position` gives their labels.
    """
    labels = classes.labels
    if isinstance(matrix, Labels) or matrix.values.shape[1:] != (len(labels),):
        width = 1 if isinstance(matrix, Labels) else matrix.values[0].size
        raise InputError(
            "y_true",
            f"is multilabel, with {len(labels):,} columns, but {matrix.argument} has {width:,}.",
            "Pass one column per label in each.",
        )
    names = matrix.columns
    by_name = match_names(names, labels, classes.names)
    if names and by_name is None and names_contradict(names, by_position):
        raise InputError(
            matrix.argument,
            f"has the columns {listing(names)}, but the labels are {listing(labels)}.",
            "Name each column after its label.",
        )
    order = positions_of(labels, by_name or by_position)
    return matrix.values if order == sorted(order) else matrix.values.take(order, axis=1)
