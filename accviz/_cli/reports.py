"""Make a report or a comparison of a file's columns."""

from __future__ import annotations

import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

from accviz._cli.cells import labels_in, with_types
from accviz._cli.cells.names import as_label
from accviz._cli.columns import Table, WantedColumns
from accviz._cli.join import read_files
from accviz._cli.messages import CommandLine, UsageError
from accviz._cli.readers import damaged, explaining_failure
from accviz._cli.readers.parquet import scan_parquet
from accviz._comparison import Comparison
from accviz._errors import InputError
from accviz._inputs.labels.column_names import label_in_name
from accviz._report import Report

# Enough of the true labels to tell two classes from more, and to notice an NA among them.
SAMPLED_LABELS = 100
# By R, Python and databases. "None" is as often a class.
_WRITTEN_FOR_A_GAP = ("na", "n/a", "nan", "null", "\\n")


def read(flags: Namespace) -> Callable[[], Report | Comparison]:
    """Read the files, and return the function that judges them."""
    if flags.stream:
        return partial(_streamed_report, _scanned(flags), flags)
    tables, flags = read_files(flags)
    if flags.command == "compare":
        of_labels = _models_of_labels(tables, flags)
        return partial(_comparison, with_types(tables, flags, of_labels), flags, of_labels)
    return partial(_one_model, with_types(tables, flags, [flags.pred] if flags.pred else []), flags)


def _scanned(flags: Namespace) -> Any:
    """Open a file for `--stream`, unless the engine would read its subgroups otherwise."""
    (file,), wanted = flags.files, WantedColumns.of(flags)
    with explaining_failure(file, flags):
        lazy, first_rows = scan_parquet(file, wanted)
    typed = with_types([first_rows], flags, [flags.pred] if flags.pred else [])
    for name in flags.by:
        stored = pd.api.types.infer_dtype(first_rows.frame[name])
        are_read_as_dates = typed[name].dtype.kind == "M" and not stored.startswith("date")
        if are_read_as_dates or stored in ("period", "interval"):
            raise UsageError(
                f"--by {name!r} has the type {stored}, which --stream cannot read as dates or "
                "bands. Leave out --stream, or save that column as plain dates or numbers."
            )
    return lazy


def _streamed_report(lazy: Any, flags: Namespace) -> Report:
    """Count a lazy frame. Only now is most of the file read, and so found to be damaged."""
    errors = import_module("polars.exceptions")
    try:
        return _one_model(lazy, flags)
    except (
        errors.PolarsError,
        errors.PanicException,
        nw.exceptions.NarwhalsError,
        OSError,
    ) as error:
        raise damaged(flags.files[0], error) from error


def _one_model(frame: Any, flags: Namespace) -> Report:
    opening = {"threshold": flags.threshold, "goal": flags.goal}
    judged = _report(frame, flags, flags.pred, flags.score, **opening)
    dataset = judged._view.study.dataset
    is_guessed = dataset.scores and dataset.scores.kind == "margin" and not dataset.scores.declared
    are_unnamed = len(flags.score) > 1 and dataset.origin.score_columns == "by classes"
    if is_guessed and are_unnamed and not flags.classes:
        raise UsageError(
            "The columns of --score are not named after the classes, and do not add up to 1. "
            "If they are different models, use accviz compare. If they are one for each "
            "class, give their order with --classes, or for logits pass --score-kind logit."
        )
    return judged


def _models_of_labels(tables: Sequence[Table], flags: Namespace) -> list[str]:
    """A model's column holds scores, unless all are true labels, or some with --classes."""
    cells = {name: column for table in tables for name, column in table.frame.items()}
    truth = labels_in(cells[flags.true], flags) or set()
    are_listed = flags.classes and all(isinstance(label, str) for label in truth)
    # A yes-or-no test is also a probability of 0 or 1.
    is_one_positive = truth <= {0, 1} and as_label(flags.pos_label or "1") == 1
    if flags.score_kind == "probability" and is_one_positive:
        return []
    return [
        name
        for name in flags.model
        if (own := labels_in(cells[name], flags)) is not None
        and (own <= truth or (are_listed and own & truth))
    ]


def _comparison(frame: pd.DataFrame, flags: Namespace, of_labels: Sequence[str]) -> Comparison:
    goal = flags.goal
    if goal and flags.threshold is not None:
        raise UsageError("--goal gives each model its own threshold. Leave out --threshold.")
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
    labels = _first_labels(frame, flags.true)
    is_text = any(isinstance(label, str) for label in labels) or not labels
    as_in_file = str if is_text else as_label
    options = {
        "y_true": flags.true,
        "y_pred": predicted,
        "y_score": list(scores) or None,
        "confidence": flags.confidence,
        "ignore": list(map(as_in_file, flags.ignore)) or None,
        "sample_weight": flags.weight,
        "groups": flags.groups,
        "by": flags.by or None,
        "features": flags.features or None,
        "classes": list(map(as_in_file, flags.classes)) or None,
        "pos_label": None if flags.pos_label is None else as_in_file(flags.pos_label),
        **{name: getattr(flags, name) for name in ("score_kind", "missing", "prevalence", "title")},
    }
    labels = [label for label in labels if str(label) not in flags.ignore]
    options["pos_label"] = _positive_class(labels, flags, options["pos_label"])
    gap = next((label for label in labels if str(label).lower() in _WRITTEN_FOR_A_GAP), None)
    if gap is not None and not flags.classes and (scores or flags.missing == "drop"):
        warnings.warn(
            f"{gap!r} is read as a class. If it stands for a gap, list the real ones with "
            "--classes, and pass --missing drop.",
            stacklevel=1,
        )
    return Report.from_frame(frame, **options, **opening)


def _first_labels(frame: Any, true: str) -> list[Any]:
    if isinstance(frame, pd.DataFrame):
        return list(frame[true].dropna().drop_duplicates().iloc[:SAMPLED_LABELS].tolist())
    distinct = nw.from_native(frame).select(true).drop_nulls().unique().head(SAMPLED_LABELS)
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
