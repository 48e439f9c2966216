"""Make a report or a comparison of a file's columns."""

from __future__ import annotations

import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw

from accviz._cli.columns import as_label, labels_in, with_types
from accviz._cli.files import Table
from accviz._cli.messages import CommandLine, UsageError
from accviz._comparison import Comparison
from accviz._errors import InputError
from accviz._inputs.column_names import label_in_name
from accviz._report import Report

# Enough of the true labels to tell two classes from more, and to notice an NA among them.
SAMPLED_LABELS = 100
_TEXT = (nw.String, nw.Categorical, nw.Enum, nw.Object)


def report(table: Table, flags: Namespace) -> Report:
    """Judge one model."""
    frame = with_types(table, flags, [flags.pred] if flags.pred else [])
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
    truth, *models = (labels_in(table.frame[name], flags) for name in (flags.true, *flags.model))
    are_listed = flags.classes and all(isinstance(label, str) for label in truth)
    of_labels = [
        name
        for name, own in zip(flags.model, models, strict=True)
        if own <= truth or (are_listed and own & truth)
    ]
    frame, goal = with_types(table, flags, of_labels), flags.goal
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
            raise UsageError(error.worded(CommandLine("compare", name))) from error

    reports = {name: of_model(name) for name in flags.model}
    return Comparison(reports, metric=flags.metric, goal=goal)


def _report(
    frame: Any, flags: Namespace, predicted: str | None, scores: Sequence[str], **opening: Any
) -> Report:
    is_text = nw.from_native(frame).select(flags.true).collect_schema()[flags.true] in _TEXT
    label = str if is_text else as_label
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
    distinct = nw.from_native(frame).lazy().select(true).drop_nulls().unique().head(SAMPLED_LABELS)
    return list(distinct.collect()[true].to_list())


def _positive_class(labels: Sequence[Any], flags: Namespace, given: object) -> object:
    """Give `--pos-label`, or the one of two classes that a model's scores are named after."""
    if given is None and not flags.model and all(isinstance(label, str) for label in labels):
        return None  # the report reads the name itself, and doubts one that the scores contradict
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
