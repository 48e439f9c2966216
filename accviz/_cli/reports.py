"""Make a report, a review zone or a comparison of a file's columns."""

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import pandas as pd

from accviz._cli.cells import convert_types, labels_in
from accviz._cli.cells.names import as_label
from accviz._cli.columns import FileTable, WantedColumns
from accviz._cli.compound_names import resolve_compound_names
from accviz._cli.join import read_files
from accviz._cli.messages import CommandLine, UsageError, warn
from accviz._cli.missing_predictions import rows_to_drop
from accviz._cli.readers import explaining_failure, unreadable_file
from accviz._cli.readers.parquet import scan_parquet
from accviz._cli.thresholds import threshold_of_each_model
from accviz._comparison import Comparison
from accviz._errors import InputError
from accviz._inputs.frames import select_by, with_price_columns
from accviz._inputs.labels.column_names import label_in_name
from accviz._opening import open_at_rule, open_view
from accviz._report import Report
from accviz._rule import read_to_confirm
from accviz._zone import ReviewZone

# Enough of the true labels to tell two classes from more, and to notice an NA among them.
SAMPLED_LABELS = 100
# How R, Python and databases write a missing value. "None" is left out, as it is often a class.
_MISSING_WORDS = ("na", "n/a", "nan", "null", "\\n")
# The flags that go to the library as they are.
_PLAIN_OPTIONS = ("score_kind", "missing", "prevalence", "title")


Judged: TypeAlias = Report | ReviewZone | Comparison


def has_zone(flags: Namespace) -> bool:
    """Return whether the flags ask for a review zone, or confirm one."""
    return bool(flags.review) or (flags.rule is not None and flags.rule.review_from is not None)


def read(flags: Namespace) -> Callable[[], Judged]:
    """Read the files, and return a function that builds what is to be judged."""
    if flags.stream:
        return partial(_streamed_report, *_scan_for_streaming(flags))
    tables, flags = read_files(flags)
    if flags.command == "compare":
        label_columns = _models_with_labels(tables, flags)
        frame = convert_types(tables, flags, label_columns)
        return partial(_comparison, frame, flags, label_columns)
    build = _single_report if flags.rule is None else _confirmation
    return partial(build, convert_types(tables, flags), flags)


def _scan_for_streaming(flags: Namespace) -> tuple[Any, Namespace]:
    """Return a lazy frame and the settled flags. Refuse a `--by` that `--stream` would misread."""
    (file,), wanted = flags.files, WantedColumns.of(flags)
    with explaining_failure(file, flags):
        lazy, first_rows = scan_parquet(file, wanted)
    (first_rows,), flags = resolve_compound_names([first_rows], flags)
    typed = convert_types([first_rows], flags)
    for name in flags.by:
        stored = pd.api.types.infer_dtype(first_rows.frame[name])
        are_read_as_dates = typed[name].dtype.kind == "M" and not stored.startswith("date")
        if are_read_as_dates or stored in ("period", "interval"):
            raise UsageError(
                f"--by {name!r} has the type {stored}, which --stream cannot read as dates or "
                "bands. Leave out --stream, or save that column as plain dates or numbers."
            )
    return lazy, flags


def _streamed_report(lazy: Any, flags: Namespace) -> Report | ReviewZone:
    """Build a report of a lazy frame. Most of the file is read only now, so damage shows here."""
    errors = import_module("polars.exceptions")
    failures = errors.PolarsError, errors.PanicException, nw.exceptions.NarwhalsError, OSError
    try:
        return _single_report(lazy, flags)
    except failures as error:
        raise unreadable_file(flags.files[0], error) from error


def _single_report(frame: Any, flags: Namespace) -> Report | ReviewZone:
    """Build a report, or its zone. Refuse `--score` columns that may be several models."""
    report = _report(
        frame, flags, flags.pred, flags.score, threshold=flags.threshold, goal=flags.goal
    )
    dataset = report._view.study.dataset
    if _may_be_several_models(report, flags.score, flags):
        raise UsageError(
            "The columns of --score are not named after the classes, and do not add up to 1. "
            "If they are different models, use accviz compare. If there is one column per "
            "class, give their order with --classes, or for logits pass --score-kind logit."
        )
    if not flags.review:
        return report
    priced = with_price_columns(dataset, flags.review, frame)
    if priced is not dataset:
        report = Report._of(open_view(priced, None, None))
    return report.review_zone(**flags.review)


def _may_be_several_models(report: Report, scores: Sequence[str], flags: Namespace) -> bool:
    """Tell whether nothing shows that several columns of scores are one for each class."""
    dataset = report._view.study.dataset
    is_guessed = dataset.scores and dataset.scores.kind == "margin" and not dataset.scores.declared
    are_unnamed = len(scores) > 1 and dataset.origin.score_columns == "by classes"
    return bool(is_guessed and are_unnamed and not flags.classes)


def _confirmation(frame: pd.DataFrame, flags: Namespace) -> Report | ReviewZone:
    """Judge the rule of `--rule` on a file's columns."""
    rule, true = flags.rule, frame[flags.true]
    is_text = isinstance(rule.classes[0], str)
    as_in_rule = str if is_text else as_label

    def columns(names: Any) -> Any:
        return frame[names] if names else None

    def as_labels(column: Any) -> Any:  # a rule's classes may be texts that look like numbers
        if not is_text:
            return column
        spelling = {as_label(str(label)): label for label in rule.classes}
        return column.astype(object).map(lambda x: spelling.get(x, str(x)), na_action="ignore")

    options = {
        "confidence": columns(flags.confidence),
        "sample_weight": columns(flags.weight),
        "classes": list(map(as_in_rule, flags.classes)) or None,
        "pos_label": flags.pos_label and as_in_rule(flags.pos_label),
        "ignore": list(map(as_in_rule, flags.ignore)) or None,
        "goal": flags.review or flags.goal,
        "by": select_by(frame, flags.by_entries) if flags.by else None,
        **{name: columns(getattr(flags, name)) for name in ("groups", "features")},
        **{name: getattr(flags, name) for name in _PLAIN_OPTIONS},
        "prevalence": rule.prevalence if flags.prevalence is None else flags.prevalence,
    }
    scores = flags.score[0] if len(flags.score) == 1 else flags.score
    answers = as_labels(frame[flags.pred]) if flags.pred else frame[scores]
    dataset, goal = read_to_confirm(rule, as_labels(true), answers, options)
    dataset = with_price_columns(dataset, goal, frame)
    if rule.review_from is None:
        return Report._of(open_at_rule(dataset, goal))
    return ReviewZone._at_rule(rule, dataset, goal)


def _models_with_labels(tables: Sequence[FileTable], flags: Namespace) -> list[str]:
    """Return the `--model` columns that hold predicted labels. The others hold scores.

    A column holds labels if all its values are true labels. With `--classes` and true labels that
    are text, it is enough that some are.
    """
    cells = {name: column for table in tables for name, column in table.frame.items()}
    truth = labels_in(cells[flags.true], flags) or set()
    are_listed = flags.classes and all(isinstance(label, str) for label in truth)
    # A yes-or-no test is also a probability of 0 or 1.
    is_one_positive = truth <= {0, 1} and as_label(flags.pos_label or "1") == 1
    if flags.score_kind == "probability" and is_one_positive:
        return []
    return [
        name
        for name in dict.fromkeys(_lone_columns(flags))
        if (values := labels_in(cells[name], flags)) is not None
        and (values <= truth or (are_listed and values & truth))
    ]


def _lone_columns(flags: Namespace) -> list[str]:
    """Return the columns of `--score` or `--model` that are a model's only one."""
    models = [flags.score, *flags.columns_of_model.values()]
    return [columns[0] for columns in models if len(columns) == 1]


def _comparison(frame: pd.DataFrame, flags: Namespace, label_columns: Sequence[str]) -> Comparison:
    """Build the comparison of `accviz compare`. `label_columns` are the models without scores."""
    models, goal = flags.columns_of_model, flags.goal
    scored = [
        name for name in models if len(models[name]) > 1 or models[name][0] not in label_columns
    ]
    thresholds = threshold_of_each_model(flags.threshold or (), list(models), scored)
    if goal:
        _check_goal_applies(list(models), scored, thresholds)
    # Checked without --missing drop too, or the error would advise a flag that does not help.
    is_dropped = rows_to_drop(frame, flags)
    if flags.missing == "drop":
        frame[flags.true] = frame[flags.true].mask(is_dropped)

    def model_report(name: str) -> Report:
        try:
            if name not in scored:
                return _report(frame, flags, models[name][0], [])
            opening = {"threshold": thresholds[name], "goal": goal} if name in thresholds else {}
            report = _report(frame, flags, None, models[name], **opening)
        except InputError as error:
            raise UsageError(error.worded(CommandLine("compare", name))) from error
        _check_scored_model(name, report, flags, has_threshold=name in thresholds)
        return report

    reports = {name: model_report(name) for name in models}
    if thresholds:  # which any goal only judges, so it is in the reports
        return Comparison(reports, metric=flags.metric)
    if goal and "cost" in goal:
        for cell, price in goal["cost"].items():
            goal["cost"][cell] = frame[price] if isinstance(price, str) else price
    return Comparison(reports, metric=flags.metric, goal=goal)


def _check_goal_applies(
    models: Sequence[str], scored: Sequence[str], thresholds: Mapping[str, float]
) -> None:
    """Refuse a goal unless it can choose every model's threshold, or all of them are given."""
    for name in models:
        if not thresholds and name not in scored:
            raise UsageError(
                f"--goal needs scores, but --model {name!r} contains labels. Leave out the goal or "
                "that model."
            )
        if thresholds and name in scored and name not in thresholds:
            raise UsageError(
                f"--goal evaluates the thresholds in --threshold, but --model {name!r} has none. "
                "Give it one, or leave out --threshold so that the goal chooses every threshold."
            )


def _check_scored_model(name: str, report: Report, flags: Namespace, has_threshold: bool) -> None:
    """Refuse columns that may not be one for each class, and a threshold that would do nothing."""
    if _may_be_several_models(report, flags.columns_of_model[name], flags):
        raise UsageError(
            f"The columns of --model {name!r} are not named after the classes, and do not add up "
            "to 1. Give their order with --classes, or for logits pass --score-kind logit."
        )
    if (
        has_threshold
        and report._view.study.task.defers
        and "min_accuracy" not in (flags.goal or {})
    ):
        raise UsageError(
            f"--threshold would do nothing: --model {name!r} has multiclass scores, and a "
            "comparison defers no rows. Leave out --threshold. Or, to use it as a confidence "
            "threshold, pass --goal min_accuracy=0.9."
        )


def _report(
    frame: Any, flags: Namespace, predicted: str | None, scores: Sequence[str], **options: Any
) -> Report:
    """Call `Report.from_frame` for one model, with the flags' labels typed as the file's are."""
    distinct = nw.from_native(frame).lazy().select(flags.true).drop_nulls().unique()
    labels = distinct.head(SAMPLED_LABELS).collect()[flags.true].to_list()
    is_text = any(isinstance(label, str) for label in labels) or not labels
    as_in_file = str if is_text else as_label
    labels = [label for label in labels if str(label) not in flags.ignore]
    pos_label = None if flags.pos_label is None else as_in_file(flags.pos_label)
    pos_label = _positive_class(labels, flags, pos_label)
    suspect = next((label for label in labels if str(label).lower() in _MISSING_WORDS), None)
    if suspect is not None and not flags.classes and (scores or flags.missing == "drop"):
        warn(
            f"{suspect!r} is read as a class. If it means a missing value, list the real classes "
            "with --classes, and pass --missing drop."
        )
    return Report.from_frame(
        frame,
        y_true=flags.true,
        y_pred=predicted,
        y_score=list(scores) or None,
        confidence=flags.confidence,
        ignore=list(map(as_in_file, flags.ignore)) or None,
        sample_weight=flags.weight,
        groups=flags.groups,
        by=flags.by_entries or None,
        features=flags.features or None,
        classes=list(map(as_in_file, flags.classes)) or None,
        pos_label=pos_label,
        **{name: getattr(flags, name) for name in _PLAIN_OPTIONS},
        **options,
    )


def _positive_class(labels: Sequence[Any], flags: Namespace, positive: Any) -> Any:
    """Return `positive` if it is set, or the one of two classes that the scores are named after."""
    if positive is None and not flags.model and all(isinstance(label, str) for label in labels):
        return None  # the report reads the name itself, and checks it against the scores
    for column in _lone_columns(flags):
        if len(labels) == 2 and (named := label_in_name(column, labels)) is not None:
            positive = named if positive is None else positive
            if positive != named:
                warn(
                    f"{column!r} is named as the score of {named!r}, but is read as that of the "
                    f"positive class, {positive!r}."
                )
    return positive
