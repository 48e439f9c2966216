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
from accviz._inputs.labels.class_options import ClassOptions, display_names
from accviz._inputs.labels.class_order import ColumnLayout, labels_of_scores, names_to_labels
from accviz._inputs.labels.codes import read_labels
from accviz._inputs.labels.column_names import is_numbering, label_in_name, match_names
from accviz._inputs.numeric import read_numbers
from accviz._inputs.scores import (
    are_top_probabilities,
    class_scores,
    complement,
    from_logits,
    positive_probability,
    settle_kind,
    sums_to_one,
    worst_row_sum,
)
from accviz._inputs.shapes.records import holds_records, is_one_answer, read_records
from accviz._text.phrases import InPython, Keyword, Phrase


@dataclass(frozen=True)
class NewScores:
    """A reader of new scores, which knows the scores that a decision rule was chosen on.

    `kind` is "probability", "margin" or "logit". `method` is the estimator's response method, if
    there was an estimator. `score_type` names the float type to compare the threshold in.
    """

    task: str
    classes: Classes
    kind: str
    method: str | None
    score_type: str | None
    keeps_gaps: bool = False  # for a report, whose `missing=` then decides on them

    def read(self, container: Any, confidence: Any) -> tuple[Floats, Array | None]:
        """Return the numbers to compare with the threshold, and each row's predicted label.

        The labels are None unless the task is multiclass.
        """
        values, labels = self.in_order(container, confidence)
        if values.ndim == 1 or self.task == "multilabel":
            return values, labels
        kind = "probability" if self.kind == "logit" else self.kind
        scores, predicted = class_scores(values, self.classes, None, kind)
        return scores.values, None if predicted is None else self.classes.decode(predicted)

    def in_order(self, container: Any, confidence: Any) -> tuple[Floats, Array | None]:
        """Return scores in a form that leaves nothing to guess, and any labels that came with them.

        `container` holds scores or records, or predicted labels if `confidence` is given. Logits
        become probabilities. One column is the positive class's score, or the confidence in each
        label. A matrix has the rule's `score_columns`, or for multilabel its `classes`.
        """
        if is_one_answer(container) and "label" not in self.classes.labels:
            container = [container]
        container = _as_rows(container, self.task, self.classes, self.kind)
        raw = read_array(container, "scores")
        if are_records := holds_records(raw):
            answers = read_records(raw, n_rows=None)
            if "y_score" in answers:
                scores = replace(answers["y_score"], argument="scores")
                return self._read_scores(scores, must_be_named=True)
            raw, confidence = answers["y_pred"], answers.get("confidence", confidence)
        if confidence is not None:
            return self._read_predictions(replace(raw, argument="scores"), confidence, are_records)
        if self.classes.positive is not None and self.kind == "probability":
            _warn_if_named_after_negative(container, self.classes.labels, self.classes.positive)
        return self._read_scores(raw, must_be_named=False)

    def _read_numbers(self, raw: Unwrapped) -> Floats:
        """Return the numbers, in the float type that the rule was chosen on."""
        numbers = read_numbers(unwrap(raw, raw.argument), are_logits=self.kind == "logit")
        if not self.keeps_gaps:
            _refuse_missing(raw.argument, numbers.missing())
        if self.score_type is None:
            return numbers.values
        largest = float(np.finfo(np.dtype(self.score_type)).max)
        return numbers.values.astype(np.float64).clip(-largest, largest).astype(self.score_type)

    def _read_predictions(
        self, raw: Unwrapped, confidence: Any, are_records: bool
    ) -> tuple[Floats, Array | None]:
        """Read predicted labels with a confidence for each, and return what `in_order` does."""
        if self.task == "multilabel" or self.kind == "logit":
            raise InputError(
                "confidence",
                "is one number per row, and this rule needs all of a row's "
                f"{'logits' if self.kind == 'logit' else 'scores'}.",
                "Pass those as scores.",
            )
        if raw.is_matrix:
            cause = "goes with one predicted label per row, and scores has several columns."
            raise InputError("confidence", cause, "Leave it out, or pass the labels as scores.")
        refuse_words(confidence)
        classes, values = self.classes, self._read_numbers(read_array(confidence, "confidence"))
        labels = names_to_labels(read_labels(unwrap(raw, "scores")), classes.name_of)
        if values.shape != (len(labels),):
            raise InputError(
                "confidence",
                "must have one number for each label in scores.",
                "Pass the same number of each.",
            )
        _refuse_missing("scores", labels.missing())
        _check_kind(values, self.kind, must_sum_to_one=False, argument="confidence")
        if classes.positive is None:
            return values, label_array(labels.values)[labels.codes]
        pos_label = classes.labels[classes.positive]
        strays = [label for label in labels.values if label not in classes.labels]
        known = _complete(values)
        if strays or self.kind == "margin" or (len(known) and not are_top_probabilities(known)):
            # A model with one sigmoid output names the same label in every record.
            if are_records and len(labels.values) == 1 and not strays and self.kind != "margin":
                return (values if labels.values[0] == pos_label else complement(values)), None
            fault = (
                f"scores contains {listing(strays)}"
                if strays
                else "confidence does not contain such probabilities"
            )
            raise InputError(
                None,
                f"This rule needs one of {listing(classes.labels)} with its probability, from 0.5 "
                f"to 1, but {fault}.",
                "Pass those, or the positive class's score alone.",
            )
        return positive_probability(values, labels.among([pos_label])), None

    def _read_scores(self, raw: Unwrapped, must_be_named: bool) -> tuple[Floats, Array | None]:
        """Read a column or a matrix of scores, and return what `in_order` does.

        With `must_be_named`, as for records, columns are matched to classes by name alone.
        """
        classes, columns, kind = self.classes, self.classes.columns, self.kind
        if self.task == "multiclass" and isinstance(raw.first, str):
            raise InputError(
                "scores",
                "contains labels.",
                ("Pass the model's confidence in each label as ", Keyword("confidence"), "."),
            )
        values, is_multilabel = self._read_numbers(raw), self.task == "multilabel"
        if not len(values):
            top = classes.decode(np.empty(0, int)) if self.task == "multiclass" else None
            return np.empty((0, len(classes)) if is_multilabel else 0), top
        if values.ndim == 1 and classes.positive is not None:
            # A lone decision_function is for the estimator's second class, positive or not.
            is_mirrored = kind != "probability" and self.method == "decision_function"
            if is_mirrored and classes.labels[classes.positive] == columns[0]:
                values = -values
        elif values.shape[1:] != (len(columns),):
            alternative = "Or pass the predicted labels, with ", Keyword("confidence"), "."
            raise InputError(
                "scores",
                f"has shape {values.shape}, but the rule needs a column for each of "
                f"{listing(columns)}.",
                (
                    "Pass only those columns",
                    InPython(", as a table: one row is [[a, b, ...]]", ""),
                    ".",
                ),
                "" if is_multilabel else alternative,
            )
        if kind == "logit":
            values, kind = from_logits(values, not is_multilabel, "scores"), "probability"
        _check_kind(values, kind, must_sum_to_one=values.ndim > 1 and not is_multilabel)
        if values.ndim == 1:
            return values, None

        options = ClassOptions(declared=columns, class_names=classes.name_of)
        names = raw.columns or ()
        if must_be_named and not match_names(names, columns, display_names(columns, options)):
            raise InputError(
                None,
                f"The records have scores for {listing(names)}, but the rule's classes are "
                f"{listing(columns)}.",
                (
                    "Use the same names in both",
                    InPython(", or build the report with class_names=", ""),
                    ".",
                ),
            )
        layout = ColumnLayout("scores", width=len(columns), names=raw.columns)
        column_labels = labels_of_scores(layout, columns, options)
        if is_multilabel:
            return values[:, positions_of(classes.labels, column_labels)], None
        if column_labels != columns:  # so that ties break in the report's order of columns
            values = values[:, positions_of(columns, column_labels)]
        return values, None


def _complete(values: Floats) -> Floats:
    """Return the rows that have no gap."""
    has_gap = np.isnan(values).any(axis=tuple(range(1, values.ndim)))
    return values[~has_gap] if has_gap.any() else values


def _refuse_missing(argument: str, is_missing: Mask) -> None:
    if is_missing.any():
        cause = f"is missing at position {is_missing.argmax():,}."
        raise InputError(argument, cause, "Fill in the missing values, or leave those rows out.")


def _as_rows(container: Any, task: str, classes: Classes, kind: str) -> Any:
    """Turn a Series or a mapping that holds one score for each class into a table of one row.

    Anything else is returned unchanged. In a binary task a Series of two numbers could also be two
    rows, so its index decides, with a warning where that is unclear.
    """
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
        _warn(
            f"is read as two rows, {listing(index)}.",
            "If it is one row with a score for each class, pass scores.to_frame().T; if not, "
            "scores.to_numpy().",
        )
    return container


def _warn_if_named_after_negative(container: Any, labels: tuple[Label, ...], positive: int) -> None:
    """Warn if a single column of scores is named after the negative class."""
    name, *others = list(getattr(container, "columns", ())) or [getattr(container, "name", None)]
    if not others and label_in_name(name, labels) == labels[1 - positive]:
        _warn(
            f"is named {name!r}, but one column is read as the score of {labels[positive]!r}.",
            (
                "Pass that class's column, or both",
                InPython(". If only the name is wrong, pass a plain array", ""),
                ".",
            ),
        )


def _warn(cause: str, cure: Phrase) -> None:
    """Warn about `scores`, at the user's call of `DecisionRule.predict`."""
    warnings.warn(InputWarning("scores", cause, cure), stacklevel=6)


def _check_kind(values: Floats, kind: str, must_sum_to_one: bool, argument: str = "scores") -> None:
    """Refuse scores that are not probabilities, if the rule was chosen on probabilities."""
    if kind == "margin" or not len(values := _complete(values)):
        return
    if settle_kind("auto", values) == "margin":
        fault = f"runs from {values.min():.4g} to {values.max():.4g}"
    elif must_sum_to_one and not sums_to_one(total := worst_row_sum(values)):
        fault = f"has a row that sums to {total:.4g}"
    else:
        return
    cause = f"{fault}, but the rule was chosen on probabilities."
    raise InputError(argument, cause, "Pass the same kind of score.")
