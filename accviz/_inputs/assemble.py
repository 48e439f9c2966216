"""Turn the arguments of a report into a `Dataset`. Every constructor ends here."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from accviz._arrays import Array, Integers, Label, Mask
from accviz._data.classes import Classes
from accviz._data.dataset import Dataset, Rows
from accviz._data.origin import Origin, Resemblance
from accviz._errors import InputError, listing
from accviz._inputs import alignment
from accviz._inputs.arguments import ANSWERS, Arguments, check_options, class_options
from accviz._inputs.columns.by import names_features, read_by
from accviz._inputs.columns.confidence import ranks_of_words
from accviz._inputs.columns.features import read_features, table_of_columns
from accviz._inputs.columns.groups import Groups, read_groups
from accviz._inputs.columns.pictures import read_pictures
from accviz._inputs.containers import as_list_if_sequence, lone_column_name, read_array, unwrap
from accviz._inputs.labels.class_options import ClassOptions, LabelList
from accviz._inputs.labels.codes import Labels, read_labels
from accviz._inputs.labels.column_names import match_names
from accviz._inputs.numeric import Numbers, check_weights, combine_weights, read_numbers
from accviz._inputs.outcomes import Outcomes, read_outcomes, with_one_output
from accviz._inputs.prevalence import at_prevalence
from accviz._inputs.scores import resemblance, worst_row_sum
from accviz._inputs.shapes.interpretation import Shaped, as_they_are, into_rows
from accviz._text.phrases import Argument, InPython, Keyword


@dataclass(frozen=True)
class Source:
    """What a constructor knows beyond those arguments."""

    origin: Origin = field(default_factory=Origin)
    fitted: LabelList | None = None  # an estimator's classes_, which its score columns follow
    models_positive: Label | None = None  # the class that an estimator's threshold is for
    implied: LabelList | None = None  # classes that exist, with rows or without
    table: pd.DataFrame | None = None  # features that are already read
    indexes: Mapping[str, pd.Index] = field(default_factory=dict)  # of other arguments, as X
    tested: Integers | None = None  # the row that each prediction is for, after a splitter
    has_rows: bool = True


_Columns = dict[str, Labels | Numbers | Groups]


def assemble(arguments: Arguments, source: Source | None = None) -> Dataset:
    """Check, copy and encode everything, once."""
    source = source or Source()
    check_options(arguments)
    options = class_options(arguments)
    implied = tuple(label for label in source.implied or () if label not in options.ignored)
    options = replace(
        options,
        implied=implied or None,
        fitted=source.fitted,
        models_positive=source.models_positive,
        score_name=lone_column_name(arguments.y_score),
    )
    arguments = _with_plain_containers(arguments)
    indexes = {**alignment.pandas_indexes(vars(arguments)), **source.indexes}
    if (ranks := ranks_of_words(arguments.confidence)) is not None:
        arguments = replace(arguments, confidence=ranks, score_kind="margin")
    shaped = into_rows(arguments, options) if source.tested is None else as_they_are(arguments)
    columns = _read_columns(arguments, shaped, options)
    rows = _read_rows(arguments, shaped, columns, source, indexes)

    if source.tested is not None:
        of_rows = {name: column for name, column in columns.items() if name not in ANSWERS}
        of_rows, rows = _take(of_rows, rows, source.tested)
        columns |= of_rows
    columns, rows, n_ignored = _without_ignored(columns, rows, options.ignored)
    kept, dropped = _rows_to_keep(columns, arguments.missing, rows.places)
    if kept is not None:
        columns, rows = _take(columns, rows, kept)

    sample_weight, counts = _weights(columns, "sample_weight"), _weights(columns, "counts")
    max_times_tested = 1
    if source.tested is not None and rows.places is not None:
        tests = np.bincount(rows.places)[rows.places]
        max_times_tested = int(tests.max())
        if max_times_tested > 1:  # a row is one piece of evidence, however often it is tested
            counts = (1.0 if counts is None else counts.astype(np.float64)) / tests

    task = "multilabel" if shaped.reading == "sets" else arguments.task
    if "confidence" in columns and arguments.confidence is None:  # it came from records
        columns, options = with_one_output(columns, options, counts)
    outcomes = read_outcomes(columns, options, arguments.score_kind, task, counts)
    origin = replace(
        _how_it_was_read(arguments, shaped, columns, outcomes, source.origin),
        title=None if arguments.title is None else str(arguments.title),
        max_times_tested=max_times_tested,
        dropped=source.origin.dropped + dropped,
        ignored=source.origin.ignored + n_ignored,
        ignored_labels=options.ignored,
        misaligned=alignment.misaligned_pair(indexes),
    )
    weights = combine_weights(sample_weight, counts)
    groups, by = columns.get("groups"), arguments.by
    if by is not None and shaped.sequences is not None and not names_features(by, rows):
        by = shaped.sequences.spread_table(by, "by")
    dataset = Dataset(
        **vars(outcomes),
        weights=weights,
        rows=rows if source.has_rows else None,
        origin=origin,
        groups=groups.codes if isinstance(groups, Groups) else None,
        subgroups=() if by is None else read_by(by, rows, weights),
    )
    return at_prevalence(dataset, arguments.prevalence)


def _with_plain_containers(arguments: Arguments) -> Arguments:
    """Fetch the truth and the answers once if they are lazy, and join any list of columns."""
    plain = {name: as_list_if_sequence(getattr(arguments, name)) for name in ("y_true", *ANSWERS)}
    for name, given in (("by", arguments.by), ("features", arguments.features)):
        if isinstance(given, list | tuple) and given and is_list_like(given[0]):
            plain[name] = table_of_columns(given, len(read_array(plain["y_true"], "y_true")), name)
    return replace(arguments, **plain)


def read_targets(container: object, argument: str, declared: LabelList | None) -> Labels | Numbers:
    """Read truth or predictions: a column of labels, or a matrix of 0 and 1."""
    column = unwrap(container, argument)
    if not column.is_matrix:
        return read_labels(column, declared or ())
    if isinstance(column.first, str):
        raise InputError(
            argument,
            "has several columns of text.",
            "Pass one label a row, or for a multilabel task a list of labels a row, in both the "
            "truth and the predictions.",
        )
    return read_numbers(column)


def ignored_rows(true: Labels | Numbers | Groups, ignored: LabelList) -> Mask:
    """Mark the rows whose true label is among those of `ignore`."""
    if not ignored:
        return np.zeros(len(true), bool)
    if not isinstance(true, Labels):
        raise InputError(
            "ignore",
            (
                "leaves out rows by their one true label, and ",
                Argument("y_true"),
                " is read as a matrix of labels.",
            ),
            InPython('Leave it out, or if the rows are sequences of 0 and 1, pass task="binary".'),
        )
    as_text = {str(label): label for label in true.values}
    for label in ignored:
        if (own := as_text.get(str(label), label)) not in ignored:
            raise InputError(
                "ignore",
                (f"is {label!r}, but ", Argument("y_true"), f" holds {own!r}."),
                ("Pass ", Keyword("ignore", own), "."),
            )
    marked = true.among(ignored)
    if marked.all():
        raise InputError(
            "ignore", f"is {listing(ignored)}, which leaves no row.", "Pass only padding."
        )
    return marked


def _read_columns(arguments: Arguments, shaped: Shaped, options: ClassOptions) -> _Columns:
    given, columns = dict(shaped.given), _Columns()
    for name in ("sample_weight", "counts", "groups"):
        if (container := getattr(arguments, name)) is not None:
            given[name] = (shaped.sequences.spread if shaped.sequences else unwrap)(container, name)
    for name in sorted(given, key=lambda each: each != "y_true"):
        if name in ("y_true", "y_pred"):
            columns[name] = read_targets(given[name], name, options.declared)
        elif name == "groups":
            columns[name] = read_groups(given[name])
        else:
            are_logits = name == "y_score" and arguments.score_kind == "logit"
            columns[name] = read_numbers(unwrap(given[name], name), are_logits)
    return columns


def _read_rows(
    arguments: Arguments,
    shaped: Shaped,
    columns: _Columns,
    source: Source,
    indexes: Mapping[str, pd.Index],
) -> Rows:
    sequences, n_rows = shaped.sequences, len(columns["y_true"])
    table = source.table if sequences is None else None
    if arguments.features is not None:
        read = read_features if sequences is None else sequences.spread_table
        table = read(arguments.features, "features")
    _check_lengths(columns, table, source)
    index = alignment.user_index(indexes, n_rows)
    if sequences is not None and len(index) == len(sequences):
        index = index[sequences.of_row]
    if arguments.images is None:
        return Rows(index, table)
    return Rows(index, table, pictures=read_pictures(arguments.images, n_rows, sequences))


def _check_lengths(columns: _Columns, table: pd.DataFrame | None, source: Source) -> None:
    sized: dict[str, Sized] = {
        name: column
        for name, column in columns.items()
        if source.tested is None or name not in ANSWERS
    }
    alignment.check_lengths(sized if table is None else {**sized, "features": table})


def _without_ignored(
    columns: _Columns, rows: Rows, ignored: LabelList
) -> tuple[_Columns, Rows, int]:
    if not ignored or not (marked := ignored_rows(columns["y_true"], ignored)).any():
        return columns, rows, 0
    n_ignored = alignment.rows_in(marked, _repeats(columns))
    return *_take(columns, rows, np.flatnonzero(~marked)), n_ignored


def _repeats(columns: _Columns) -> Array | None:
    """Give `counts` before they are checked, unless they are of a shape that will be refused."""
    counts = columns.get("counts")
    return counts.values if isinstance(counts, Numbers) and counts.values.ndim == 1 else None


def _rows_to_keep(
    columns: _Columns, missing: str, places: Integers | None
) -> tuple[Integers | None, int]:
    """Give the rows that count, or None for all, and how many were dropped for gaps."""
    incomplete = alignment.incomplete_rows(columns.values(), missing, places)
    if (counts := _repeats(columns)) is None:
        if incomplete is None:
            return None, 0
        return np.flatnonzero(~incomplete), int(incomplete.sum())
    if incomplete is None:
        incomplete = np.zeros(len(counts), bool)
    dropped = alignment.rows_in(incomplete, counts)
    # A row repeated no times is not there. If that is every row, `check_weights` says so.
    keep = ~incomplete & (counts != 0)
    if keep.all():
        return None, 0
    return np.flatnonzero(keep if keep.any() else ~incomplete), dropped


def _take(columns: _Columns, rows: Rows, kept: Integers) -> tuple[_Columns, Rows]:
    features = None if rows.features is None else rows.features.iloc[kept]
    taken = {name: column.take(kept) for name, column in columns.items()}
    places = kept if rows.places is None else rows.places[kept]
    return taken, Rows(rows.index[kept], features, places, rows.given_length, rows.pictures)


def _how_it_was_read(
    arguments: Arguments, shaped: Shaped, columns: _Columns, outcomes: Outcomes, origin: Origin
) -> Origin:
    """Note what the findings need, to doubt a guess about the shape or the kind of scores."""
    origin = replace(origin, score_columns=_score_columns(columns, outcomes.classes))
    if shaped.scores_are_records and not _are_named(columns["y_score"], outcomes.classes):
        raise InputError(
            None,
            f"The records score {listing(shaped.given['y_score'].columns or ())}, but the classes "
            f"are {listing(outcomes.classes.labels)}.",
            "Say which label each name stands for, as in class_names={0: 'its name', ...}.",
        )
    if "confidence" in columns:
        origin = replace(origin, given_as="confidence")
    elif "y_score" in columns and arguments.score_kind == "logit":
        origin = replace(origin, given_as="logits")
    if shaped.reading == "sequences" and shaped.sequences is not None:
        origin = replace(origin, n_sequences=len(shaped.sequences), guessed_from=shaped.doubt)
    true, scores = columns["y_true"], outcomes.scores
    is_said = arguments.task or origin.model or shaped.reading == "sets"
    if outcomes.task == "multilabel" and isinstance(true, Numbers) and not is_said:
        truth = arguments.y_true
        is_list = isinstance(truth, list | tuple) and hasattr(truth[0], "shape")
        origin = replace(origin, guessed_from="a list of arrays" if is_list else "a matrix")
    if scores is not None and scores.kind == "margin" and not (scores.declared or origin.model):
        given = columns.get("y_score", columns.get("confidence"))
        origin = replace(origin, scores_resemble=_resemblance(given, outcomes))
    return origin


def _resemblance(scores: object, outcomes: Outcomes) -> Resemblance | None:
    assert isinstance(scores, Numbers)
    values = scores.values
    has_sums = values.ndim > 1 and outcomes.task != "multilabel"
    worst_sum = worst_row_sum(values) if has_sums else None
    return resemblance(float(values.min()), float(values.max()), worst_sum)


def _are_named(scores: object, classes: Classes) -> bool:
    names = scores.columns if isinstance(scores, Numbers) else None
    return bool(names and match_names(names, classes.labels, classes.names))


def _score_columns(columns: _Columns, classes: Classes) -> Literal["by classes", "fixed"] | None:
    scores = columns.get("y_score")
    if not isinstance(scores, Numbers) or scores.values.ndim == 1:
        return None
    is_one_hot = any(isinstance(columns.get(name), Numbers) for name in ("y_true", "y_pred"))
    return "fixed" if is_one_hot or _are_named(scores, classes) else "by classes"


def _weights(columns: _Columns, name: str) -> Array | None:
    column = columns.get(name)
    if not isinstance(column, Numbers):
        return None
    check_weights(column)
    return column.values
