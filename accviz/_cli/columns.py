"""Give a file's columns their types, and make a report or a comparison of them."""

from __future__ import annotations

import re
import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from accviz._cli.files import Table, wanted_columns
from accviz._cli.messages import UsageError
from accviz._comparison import Comparison
from accviz._errors import InputError
from accviz._inputs.column_names import label_in_name
from accviz._report import Report

# How programs write a gap among numbers. Among labels, these are labels.
GAPS = ("", "na", "n/a", "nan", "null", "none", "#n/a", "<na>")
_TEXT = (nw.String, nw.Categorical, nw.Enum, nw.Object)
_TRUTHS = {"true": True, "false": False}
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(?:[.,]0+)?")  # so not 01, which is a code
_CODE = re.compile(r"0\d+|\d{16,}")
_FRACTION = re.compile(r"-?0?[.,]\d+")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)


def report(table: Table, flags: Namespace) -> Report:
    """Judge one model."""
    frame = _typed(table, flags, [flags.pred] if flags.pred else [])
    opening = {"threshold": flags.threshold, "goal": flags.goal}
    judged = _report(frame, flags, flags.pred, flags.score, **opening)
    dataset = judged._view.study.dataset
    is_guessed = dataset.scores and dataset.scores.kind == "margin" and not dataset.scores.declared
    if is_guessed and dataset.origin.score_columns == "by classes" and not flags.classes:
        raise UsageError(
            "The columns of --score are not named after the classes, and do not add up to 1. "
            "If they are different models, use accviz compare. If they are one for each class, "
            "give their order with --classes, or for logits pass --score-kind logit."
        )
    return judged


def comparison(table: Table, flags: Namespace) -> Comparison:
    """Compare models. A column holds scores, unless all are true labels, or some with --classes."""
    if flags.goal and flags.threshold is not None:
        raise UsageError("--goal gives each model its own threshold. Leave out --threshold.")
    truth, *models = (
        _spellings(_without_gaps(table.frame[name], flags)) for name in (flags.true, *flags.model)
    )
    are_listed = flags.classes and all(isinstance(label, str) for label in truth)
    of_labels = [
        name
        for name, own in zip(flags.model, models, strict=True)
        if own <= truth or (are_listed and own & truth)
    ]
    frame, goal = _typed(table, flags, of_labels), flags.goal
    if flags.missing == "drop":  # a gap in one model takes the row from all
        frame[flags.true] = frame[flags.true].mask(frame[flags.model].isna().any(axis=1))
    if goal and of_labels:
        raise UsageError(
            f"--goal needs scores, and --model {of_labels[0]!r} holds labels. Leave one out."
        )
    if goal and "cost" in goal:
        goal["cost"] = {c: frame[p] if isinstance(p, str) else p for c, p in goal["cost"].items()}

    def of_model(name: str) -> Report:
        try:
            if name in of_labels:
                return _report(frame, flags, name, [])
            return _report(frame, flags, None, [name], threshold=flags.threshold)
        except InputError as error:
            parts = re.split(r"y_(?:score|pred)\b=?", str(error))
            raise InputError(f"--model {name!r}".join(parts)) from error

    reports = {name: of_model(name) for name in flags.model}
    return Comparison(reports, metric=flags.metric, goal=goal)


def _report(
    frame: Any, flags: Namespace, predicted: str | None, scores: Sequence[str], **opening: Any
) -> Report:
    is_text = nw.from_native(frame).select(flags.true).collect_schema()[flags.true] in _TEXT
    label = str if is_text else _as_label
    options = {
        "y_true": flags.true,
        "y_pred": predicted,
        "y_score": list(scores) or None,
        "confidence": flags.confidence,
        "ignore": list(map(label, flags.ignore)) or None,
        "sample_weight": flags.weight,
        "groups": flags.groups,
        "by": flags.by or None,
        "features": flags.features or None,
        "classes": list(map(label, flags.classes)) or None,
        "pos_label": None if flags.pos_label is None else label(flags.pos_label),
        **{name: getattr(flags, name) for name in ("score_kind", "missing", "prevalence")},
    }
    labels = [each for each in _first_labels(frame, flags.true) if str(each) not in flags.ignore]
    options["pos_label"] = _positive_class(labels, flags, options["pos_label"])
    if "NA" in labels and not flags.classes and (scores or flags.missing == "drop"):
        warnings.warn(
            "'NA' is read as a class. If it stands for a gap, as R writes one, list the real ones "
            "with --classes, and pass --missing drop.",
            stacklevel=1,
        )
    return Report.from_frame(frame, **options, **opening)


def _first_labels(frame: Any, true: str) -> list[Any]:
    distinct = nw.from_native(frame).lazy().select(true).drop_nulls().unique().head(100)
    return list(distinct.collect()[true].to_list())


def _positive_class(labels: Sequence[Any], flags: Namespace, given: object) -> object:
    """Give `--pos-label`, or the one of two classes that a model's scores are named after."""
    for column in flags.model or flags.score * (len(flags.score) == 1):
        if len(labels) == 2 and (named := label_in_name(column, labels)) is not None:
            given = named if given is None else given
            if given != named:
                warnings.warn(
                    f"{column!r} is named as the score of {named!r}, but is read as that of the "
                    f"positive class, {given!r}.",
                    stacklevel=1,
                )
    return given


def _typed(table: Table, flags: Namespace, predicted: Sequence[str]) -> Any:
    """Read labels as labels, scores and prices as numbers, and the rest as whichever they are."""
    if table.is_typed:
        return table.frame
    frame, of_labels = table.frame, list(dict.fromkeys([flags.true, *predicted]))
    frame = frame.assign(**{name: _without_gaps(frame[name], flags) for name in of_labels})
    if flags.pred:
        _refuse_scores_as_labels(frame[flags.pred], frame[flags.true])
    typed = dict(zip(of_labels, _labels([frame[name] for name in of_labels]), strict=True))
    for name, flag in wanted_columns(flags).items():
        if flag == "--groups":
            (typed[name],) = _labels([_without_gaps_among_numbers(frame[name])])
        elif name not in typed:
            typed[name] = _numbers(frame[name], flag, flags.decimal)
    return pd.DataFrame(typed, frame.index)


def _without_gaps(labels: pd.Series[Any], flags: Namespace) -> pd.Series[Any]:
    """Take a word such as NA for a gap, where `--classes` shows that it is no label."""
    if not flags.classes:
        return labels
    text = labels.astype(str)
    return labels.mask(text.str.lower().isin(GAPS) & ~text.isin(flags.classes))


def _without_gaps_among_numbers(column: pd.Series[Any]) -> pd.Series[Any]:
    known = column.mask(column.astype(str).str.lower().isin(GAPS))
    return column if any(isinstance(each, str) for each in _spellings(known)) else known


def _as_label(text: str) -> object:
    """Read true, false and whole numbers as such. Anything else is text."""
    whole = _WHOLE.fullmatch(text.strip())
    return int(whole[1]) if whole else _TRUTHS.get(text.strip().lower(), text)


def _spellings(column: pd.Series[Any]) -> set[object]:
    return {_as_label(text) for text in column.dropna().astype(str).unique()}


def _refuse_scores_as_labels(predicted: pd.Series[Any], true: pd.Series[Any]) -> None:
    """As text, each score would pass for a class of its own."""
    strays = (str(each) for each in _spellings(predicted) - _spellings(true))
    if fraction := min(filter(_FRACTION.fullmatch, strays), default=None):
        raise UsageError(
            f"--pred holds fractions such as {fraction}, which look like scores. "
            "Pass that column as --score."
        )


def _labels(columns: Sequence[pd.Series[Any]]) -> list[pd.Series[Any]]:
    """Keep the labels as text, unless every one of them is a whole number or a truth."""
    texts = [column.dropna().astype(str) for column in columns]
    values = {text: _as_label(text) for column in texts for text in column.unique()}
    if any(isinstance(value, str) for value in values.values()):
        return texts
    are_truths = all(isinstance(value, bool) for value in values.values())
    kind = pd.BooleanDtype() if are_truths else pd.Int64Dtype()
    return [column.astype(object).map(values).astype(kind) for column in texts]


def _numbers(column: pd.Series[Any], flag: str, decimal: str) -> pd.Series[Any]:
    """Read a column as numbers. One of subgroups or features may be anything else instead."""
    may_be_text, given = flag in ("--by", "--features"), column.dropna().infer_objects()
    if given.dtype.kind in "biufM":
        return given
    codes, distinct = pd.factorize(given.astype(str))
    numbers = np.full(len(distinct), np.nan)
    for i, text in enumerate(distinct.str.strip()):
        if may_be_text and _CODE.fullmatch(text):
            return given.astype(str)
        try:
            numbers[i] = np.nan if text.lower() in GAPS else _number(text, decimal)
        except ValueError:
            has_comma = decimal == "." and _DECIMAL_COMMA.fullmatch(text)
            if may_be_text and not has_comma:
                return given.astype(str)
            cure = f"Write plain numbers, with {decimal!r} as the decimal mark and no other sign."
            if has_comma:
                cure = "If the commas are decimal marks, pass --decimal ','."
            elif flag == "--score":
                cure += " Predicted labels go in --pred."
            elif flag == "--model":
                cure += " Predicted labels must be spelt as in --true."
            raise UsageError(
                f"{flag} {column.name!r} holds {text!r}, which is not a number. {cure}"
            ) from None
    is_whole = may_be_text and (numbers % 1 == 0).all()
    return pd.Series(numbers[codes], given.index, int if is_whole else float)


def _number(text: str, decimal: str) -> float:
    if "_" in text or (decimal == "," and "." in text):  # a point then parts thousands
        raise ValueError(text)
    return float(text.replace(decimal, "."))
