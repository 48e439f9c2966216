"""Read the scores of new rows for a decision rule, in the way that its report read `y_score`."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Label, Mask
from accviz._data.classes import Classes, label_array, positions_of
from accviz._errors import InputError, InputWarning, listing
from accviz._inputs.columns.confidence import refuse_words
from accviz._inputs.containers import Unwrapped, read_array, unwrap
from accviz._inputs.labels.class_options import ClassOptions
from accviz._inputs.labels.class_order import (
    ColumnLayout,
    by_their_names,
    labels_of_scores,
    names_of,
)
from accviz._inputs.labels.codes import read_labels
from accviz._inputs.labels.column_names import is_numbering, label_in_name, match_names
from accviz._inputs.numeric import read_numbers
from accviz._inputs.scores import (
    class_scores,
    complement,
    from_logits,
    is_of_the_likelier,
    positive_probability,
    settle_kind,
    sums_to_one,
    worst_row_sum,
)
from accviz._inputs.shapes.records import holds_records, is_one_answer, read_records


@dataclass(frozen=True)
class NewScores:
    """What a rule knows of the scores that it was chosen on."""

    task: str
    classes: Classes
    kind: str
    method: str | None
    score_type: str | None

    def read(self, container: Any, confidence: Any) -> tuple[Floats, Array | None]:
        """Give the numbers to compare with the threshold, and for multiclass each row's label."""
        if is_one_answer(container) and "label" not in self.classes.labels:
            container = [container]
        container = _as_rows(container, self.task, self.classes, self.kind)
        given = read_array(container, "scores")
        if are_records := holds_records(given):
            found = read_records(given, None)
            if "y_score" in found:
                return self._of_scores(
                    replace(found["y_score"], argument="scores"), must_be_named=True
                )
            given, confidence = found["y_pred"], found.get("confidence", confidence)
        if confidence is not None:
            return self._of_labels(replace(given, argument="scores"), confidence, are_records)
        if self.classes.positive is not None and self.kind == "probability":
            _warn_of_the_other_class(container, self.classes.labels, self.classes.positive)
        return self._of_scores(given, must_be_named=False)

    def _numbers(self, given: Unwrapped) -> Floats:
        numbers = read_numbers(unwrap(given, given.argument), are_logits=self.kind == "logit")
        if (gaps := numbers.missing()).any():
            raise _missing(given.argument, gaps)
        if self.score_type is None:
            return numbers.values
        largest = float(np.finfo(np.dtype(self.score_type)).max)
        return numbers.values.astype(np.float64).clip(-largest, largest).astype(self.score_type)

    def _of_labels(
        self, given: Unwrapped, confidence: Any, are_records: bool
    ) -> tuple[Floats, Array | None]:
        if self.task == "multilabel" or self.kind == "logit":
            raise InputError(
                "confidence",
                "is one number a row, and this rule needs all of a row's "
                f"{'logits' if self.kind == 'logit' else 'scores'}.",
                "Pass those as scores.",
            )
        refuse_words(confidence)
        classes, values = self.classes, self._numbers(read_array(confidence, "confidence"))
        labels = by_their_names(read_labels(unwrap(given, "scores")), classes.name_of)
        if values.shape != (len(labels),):
            raise InputError(
                "confidence", "must have one number for each label in scores.", "Pass as many."
            )
        if (gaps := labels.missing()).any():
            raise _missing("scores", gaps)
        if len(values):
            _check_kind(values, self.kind, must_sum_to_one=False, argument="confidence")
        if classes.positive is None:
            return values, label_array(labels.values)[labels.codes]
        strays = [label for label in labels.values if label not in classes.labels]
        if are_records and len(labels.values) == 1 and not strays and self.kind == "probability":
            is_positive = labels.values[0] == classes.labels[classes.positive]
            if not is_of_the_likelier(values):  # a model with one output, which is for that label
                return (values if is_positive else complement(values)), None
        if strays or self.kind == "margin" or (len(values) and not is_of_the_likelier(values)):
            fault = (
                f"scores holds {listing(strays)}" if strays else "that is not what confidence holds"
            )
            raise InputError(
                None,
                f"This rule needs one of {listing(classes.labels)} with its probability, from 0.5 "
                f"to 1, but {fault}.",
                "Pass those, or the positive class's score alone.",
            )
        return positive_probability(values, labels.among([classes.labels[classes.positive]])), None

    def _of_scores(self, given: Unwrapped, must_be_named: bool) -> tuple[Floats, Array | None]:
        classes, columns, kind = self.classes, self.classes.columns, self.kind
        if self.task == "multiclass" and isinstance(given.first, str):
            raise InputError(
                "scores", "holds labels.", "Pass how sure the model is of each as confidence=."
            )
        values, is_multilabel = self._numbers(given), self.task == "multilabel"
        if not len(values):
            top = classes.decode(np.empty(0, int)) if self.task == "multiclass" else None
            return np.empty((0, len(classes)) if is_multilabel else 0), top
        if values.ndim == 1 and classes.positive is not None:
            # A lone decision_function is for the estimator's second class, positive or not.
            is_mirrored = kind != "probability" and self.method == "decision_function"
            if is_mirrored and classes.labels[classes.positive] == columns[0]:
                values = -values
        elif values.shape[1:] != (len(columns),):
            or_else = " Or pass the predicted labels, with confidence=." * (not is_multilabel)
            raise InputError(
                "scores",
                f"has shape {values.shape}, but the rule needs a column for each of "
                f"{listing(columns)}.",
                f"Pass just those, as a table: one row is [[a, b, ...]].{or_else}",
            )
        if kind == "logit":
            values, kind = from_logits(values, not is_multilabel, "scores"), "probability"
        _check_kind(values, kind, must_sum_to_one=values.ndim > 1 and not is_multilabel)
        if values.ndim == 1:
            return values, None

        options = ClassOptions(declared=columns, class_names=classes.name_of)
        if must_be_named and not match_names(
            given.columns or (), columns, names_of(columns, options)
        ):
            raise InputError(
                None,
                f"The records score {listing(given.columns or ())}, but the rule's classes are "
                f"{listing(columns)}.",
                "Name them alike, or build the report with class_names=.",
            )
        found = labels_of_scores(
            ColumnLayout("scores", len(columns), given.columns), columns, options
        )
        if is_multilabel:
            return values[:, positions_of(classes.labels, found)], None
        if found != columns:  # a tie goes to the report's first column, whatever the order here
            values = values[:, positions_of(columns, found)]
        scores, first = class_scores(values, classes, None, kind)
        return scores.values, None if first is None else classes.decode(first)


def _missing(argument: str, gaps: Mask) -> InputError:
    return InputError(
        argument,
        f"is missing at position {gaps.argmax():,}.",
        "Fill the gaps, or leave those rows out.",
    )


def _as_rows(container: Any, task: str, classes: Classes, kind: str) -> Any:
    """Turn a Series or a mapping whose keys name the classes into a table of one row."""
    if isinstance(container, Mapping) and all(map(np.isscalar, container.values())):
        return pd.DataFrame([container])
    if not isinstance(container, pd.Series) or len(container) != len(classes.columns):
        return container
    index, row = container.index, container.to_frame().T.infer_objects()
    if task != "binary":  # one number a row would be of no use
        return row
    if index.dtype.kind not in "Ob":  # numbers or dates, which may as well name two rows
        return container
    values = read_numbers(unwrap(container, "scores")).values
    is_complete = kind == "probability" and sums_to_one(float(values.sum()))
    is_named = match_names(list(index), classes.columns) is not None
    # "p_0" and "p_1" are classes, but "id_0" and "id_1" are rows.
    if is_named and (is_complete or not is_numbering(list(index)) or set(index) == {"0", "1"}):
        return row
    if is_named or is_complete:
        warnings.warn(
            InputWarning(
                "scores",
                f"is read as two rows, {listing(index)}.",
                "If it is one row with a score for each class, pass scores.to_frame().T; if not, "
                "scores.to_numpy().",
            ),
            stacklevel=4,
        )
    return container


def _warn_of_the_other_class(container: Any, labels: tuple[Label, ...], positive: int) -> None:
    name, *others = list(getattr(container, "columns", ())) or [getattr(container, "name", None)]
    if not others and label_in_name(name, labels) == labels[1 - positive]:
        warnings.warn(
            InputWarning(
                "scores",
                f"is named {name!r}, but one column is read as the score of {labels[positive]!r}.",
                "Pass that class's column, or both; or if the name misleads, a plain array.",
            ),
            stacklevel=4,
        )


def _check_kind(values: Floats, kind: str, must_sum_to_one: bool, argument: str = "scores") -> None:
    if kind == "margin":
        return
    low, high = float(values.min()), float(values.max())
    if settle_kind("auto", low, high) != kind:
        fault = f"runs from {low:.4g} to {high:.4g}"
    elif must_sum_to_one and settle_kind("auto", low, high, total := worst_row_sum(values)) != kind:
        fault = f"has a row that sums to {total:.4g}"
    else:
        return
    raise InputError(
        argument,
        f"{fault}, but the rule was chosen on probabilities.",
        "Pass the same kind of score.",
    )
