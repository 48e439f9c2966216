"""Turn the arguments of a report into a `Dataset`, for all data that is in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from accviz._arrays import Array, Integers, Label, Mask
from accviz._data.dataset import Dataset, Rows
from accviz._data.origin import Origin
from accviz._errors import InputError, listing
from accviz._inputs import alignment
from accviz._inputs.arguments import (
    MODEL_OUTPUTS,
    ROW_ARGUMENTS,
    WEIGHTS,
    Arguments,
    check_options,
    class_options,
)
from accviz._inputs.columns.by import read_by
from accviz._inputs.columns.by_forms import (
    ByTable,
    has_inner_list,
    is_list_of_rows,
    joined_columns,
    named_features,
)
from accviz._inputs.columns.confidence import ranks_of_words
from accviz._inputs.columns.features import features_of, read_features, table_of_columns
from accviz._inputs.columns.groups import Groups, read_groups
from accviz._inputs.columns.pictures import read_pictures
from accviz._inputs.containers import as_list_if_sequence, lone_column_name, read_array, unwrap
from accviz._inputs.labels.class_options import ClassOptions, LabelList
from accviz._inputs.labels.codes import Labels, read_labels
from accviz._inputs.numeric import Numbers, check_weights, combine_weights, read_numbers
from accviz._inputs.outcomes import names_match_classes, read_outcomes, read_sigmoid_records
from accviz._inputs.prevalence import at_prevalence
from accviz._inputs.scores import resemblance, worst_row_sum
from accviz._inputs.shapes.interpretation import Shaped, convert_to_rows, read_without_reshaping
from accviz._inputs.shapes.sequences import Sequences
from accviz._text.phrases import Argument, InPython, Keyword


@dataclass(frozen=True)
class Source:
    """What a constructor of `Report` knows beyond the user's `Arguments`."""

    origin: Origin = field(default_factory=Origin)
    fitted: LabelList | None = None  # an estimator's classes_, which its score columns follow
    estimator_pos_label: Label | None = None  # the class that an estimator's threshold is for
    implied: LabelList | None = None  # classes that exist, even if they have no rows
    X: object = None  # an estimator's input, which may supply the features and the index
    tested: Integers | None = None  # the row that each prediction is for, after a splitter
    folds: Integers | None = None  # and the fold that it was made in
    has_rows: bool = True  # False where only counts were given


_Columns = dict[str, Labels | Numbers | Groups]


def assemble(arguments: Arguments, source: Source | None = None) -> Dataset:
    """Check the arguments, drop the rows that do not count, and return an encoded copy."""
    source = source or Source()
    check_options(arguments)
    options = class_options(arguments)
    implied = tuple(label for label in source.implied or () if label not in options.ignored)
    options = replace(
        options,
        implied=implied or None,
        fitted=source.fitted,
        estimator_pos_label=source.estimator_pos_label,
        score_name=lone_column_name(arguments.y_score),
    )
    arguments = _with_plain_containers(arguments)
    containers = {name: getattr(arguments, name) for name in ROW_ARGUMENTS} | {"X": source.X}
    if isinstance(arguments.by, ByTable):
        containers["by"] = arguments.by.table
    indexes = {
        name: container.index
        for name, container in containers.items()
        if isinstance(container, pd.Series | pd.DataFrame)
    }
    if (ranks := ranks_of_words(arguments.confidence)) is not None:
        arguments = replace(arguments, confidence=ranks, score_kind="margin")
    shaped = (
        convert_to_rows(arguments, options)
        if source.tested is None
        else read_without_reshaping(arguments)
    )
    columns = _read_columns(arguments, shaped, options)
    rows = _read_rows(arguments, shaped, columns, source, indexes.values())

    if source.tested is not None:  # the model's output already has a row for each test
        taken, rows = _take(_without_answers(columns), rows, source.tested)
        columns |= taken
    if source.folds is not None:
        columns["folds"] = Groups(source.folds)
    is_ignored = ignored_rows(columns["y_true"], options.ignored)
    n_ignored = alignment.count_rows_in(is_ignored, _unchecked_counts(columns))
    if is_ignored.any():
        columns, rows = _take(columns, rows, np.flatnonzero(~is_ignored))
    columns, rows, n_dropped = _drop_rows(columns, rows, arguments.missing)

    sample_weight, counts = (_checked_weights(columns.get(name)) for name in WEIGHTS)
    max_times_tested = 1
    if source.tested is not None and rows.places is not None:
        times_tested = np.bincount(rows.places)[rows.places]
        max_times_tested = int(times_tested.max())
        if max_times_tested > 1:  # a row is one piece of evidence, however often it is tested
            counts = (1.0 if counts is None else counts.astype(np.float64)) / times_tested

    task = "multilabel" if shaped.reading == "sets" else arguments.task
    if "confidence" in columns and arguments.confidence is None:  # it came from records
        columns, options = read_sigmoid_records(columns, options, counts)
    dataset = read_outcomes(columns, options, arguments.score_kind, task, counts)
    origin = replace(
        _note_how_it_was_read(arguments, shaped, columns, dataset, source.origin),
        title=None if arguments.title is None else str(arguments.title),
        max_times_tested=max_times_tested,
        dropped=source.origin.dropped + n_dropped,
        ignored=source.origin.ignored + n_ignored,
        ignored_labels=options.ignored,
        misaligned=alignment.misaligned_pair(indexes),
    )
    weights = combine_weights(sample_weight, counts)
    groups, folds, by = columns.get("groups"), columns.get("folds"), arguments.by
    if by is not None and shaped.sequences is not None:
        by = _spread_by(by, shaped.sequences, rows)
    dataset = replace(
        dataset,
        weights=weights,
        rows=rows if source.has_rows else None,
        origin=origin,
        groups=groups.codes if isinstance(groups, Groups) else None,
        fold_of_row=folds.codes if isinstance(folds, Groups) else None,
        subgroups=() if by is None else read_by(by, rows, weights),
    )
    return at_prevalence(dataset, arguments.prevalence)


def _with_plain_containers(arguments: Arguments) -> Arguments:
    """Fetch any lazy sequence of truth or answers once, and join a list of columns into a table."""
    plain = {
        name: as_list_if_sequence(getattr(arguments, name)) for name in ("y_true", *MODEL_OUTPUTS)
    }
    by, features = arguments.by, arguments.features
    if _starts_with_several(by) or has_inner_list(by):
        plain["by"] = joined_columns(by, len(read_array(plain["y_true"], "y_true")))
    if _starts_with_several(features):
        n_rows = len(read_array(plain["y_true"], "y_true"))
        plain["features"] = table_of_columns(features, n_rows, "features")
    return replace(arguments, **plain)


def _starts_with_several(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and is_list_like(value[0])


def _spread_by(by: object, sequences: Sequences, rows: Rows) -> object:
    """Give `by` a value for each element of the sequences, unless it names features."""
    if isinstance(by, ByTable):
        return replace(by, table=sequences.spread_table(by.table, "by"))
    is_nested_as_truth = has_inner_list(by) and is_list_of_rows(by, len(sequences))
    if is_nested_as_truth or named_features(by, rows) is None:
        return sequences.spread_table(by, "by")
    return by


def read_targets(container: object, argument: str, declared: LabelList | None) -> Labels | Numbers:
    """Read truth or predictions: a column of labels, or a matrix of 0 and 1."""
    column = unwrap(container, argument)
    if not column.is_matrix:
        return read_labels(column, declared)
    if isinstance(column.first, str):
        raise InputError(
            argument,
            "has several columns of text.",
            "Pass one label per row, in both the truth and the predictions. For a multilabel "
            "task, pass a list of labels per row.",
        )
    return read_numbers(column)


def ignored_rows(true: Labels | Numbers | Groups, ignored: LabelList) -> Mask:
    """Mark the rows whose true label is among those of `ignore`."""
    if not ignored:
        return np.zeros(len(true), bool)
    if not isinstance(true, Labels):
        purpose = "needs one true label per row, but "
        raise InputError(
            "ignore",
            (purpose, Argument("y_true"), " is read as a matrix of labels."),
            InPython('Leave it out, or if the rows are sequences of 0 and 1, pass task="binary".'),
        )
    as_text = {str(label): label for label in true.values}
    for label in ignored:  # catch "-100" passed for -100, or the reverse
        if (actual := as_text.get(str(label), label)) not in ignored:
            raise InputError(
                "ignore",
                (f"is {label!r}, but ", Argument("y_true"), f" contains {actual!r}."),
                ("Pass ", Keyword("ignore", actual), "."),
            )
    marked = true.among(ignored)
    if marked.all():
        raise InputError(
            "ignore",
            f"is {listing(ignored)}, which leaves no row.",
            "Ignore only the labels that mark padding.",
        )
    return marked


def _read_columns(arguments: Arguments, shaped: Shaped, options: ClassOptions) -> _Columns:
    """Read the truth, the answers, the weights and the groups, with the truth first."""
    arrays, columns = dict(shaped.given), _Columns()
    read = shaped.sequences.spread if shaped.sequences else unwrap
    for name in (*WEIGHTS, "groups"):
        if (container := getattr(arguments, name)) is not None:
            arrays[name] = read(container, name)
    for name in sorted(arrays, key=lambda argument: argument != "y_true"):
        if name in ("y_true", "y_pred"):
            columns[name] = read_targets(arrays[name], name, options.declared)
        elif name == "groups":
            columns[name] = read_groups(arrays[name])
        else:
            are_logits = name == "y_score" and arguments.score_kind == "logit"
            columns[name] = read_numbers(unwrap(arrays[name], name), are_logits)
    return columns


def _read_rows(
    arguments: Arguments,
    shaped: Shaped,
    columns: _Columns,
    source: Source,
    indexes: Iterable[pd.Index],
) -> Rows:
    """Check that the columns are equally long, and return the rows' index, features and images."""
    sequences, n_rows = shaped.sequences, len(columns["y_true"])
    features = pictures = None
    if arguments.features is not None:
        read = read_features if sequences is None else sequences.spread_table
        features = read(arguments.features, "features")
    elif source.X is not None and sequences is None:
        features = features_of(source.X)
    aligned = columns if source.tested is None else _without_answers(columns)
    alignment.check_lengths(aligned if features is None else {**aligned, "features": features})
    index = alignment.user_index(indexes, n_rows)
    if sequences is not None and len(index) == len(sequences):
        index = index[sequences.of_row]
    if arguments.images is not None:
        pictures = read_pictures(arguments.images, n_rows, sequences)
    return Rows(index, features, pictures=pictures)


def _without_answers(columns: _Columns) -> _Columns:
    return {name: column for name, column in columns.items() if name not in MODEL_OUTPUTS}


def _unchecked_counts(columns: _Columns) -> Array | None:
    """Return the values of `counts`, or None if there are none or their shape will be refused."""
    counts = columns.get("counts")
    return counts.values if isinstance(counts, Numbers) and counts.values.ndim == 1 else None


def _drop_rows(columns: _Columns, rows: Rows, missing: str) -> tuple[_Columns, Rows, int]:
    """Drop the rows with a gap or a count of 0. Return the rest, and how many rows had gaps."""
    incomplete = alignment.incomplete_rows(list(columns.values()), missing, rows.places)
    counts, keep = _unchecked_counts(columns), ~incomplete
    # If every row has a count of 0, they stay for `check_weights` to refuse.
    if counts is not None and (is_counted := keep & (counts != 0)).any():
        keep = is_counted
    if not keep.all():
        columns, rows = _take(columns, rows, np.flatnonzero(keep))
    return columns, rows, alignment.count_rows_in(incomplete, counts)


def _take(columns: _Columns, rows: Rows, kept: Integers) -> tuple[_Columns, Rows]:
    features = None if rows.features is None else rows.features.iloc[kept]
    taken = {name: column.take(kept) for name, column in columns.items()}
    places = kept if rows.places is None else rows.places[kept]
    index, n_given = rows.index[kept], rows.given_length
    return taken, replace(rows, index=index, features=features, places=places, n_given=n_given)


def _note_how_it_was_read(
    arguments: Arguments, shaped: Shaped, columns: _Columns, dataset: Dataset, origin: Origin
) -> Origin:
    """Return `origin` with the guesses about shapes and scores, which findings may question."""
    true, raw_scores = columns["y_true"], columns.get("y_score", columns.get("confidence"))
    names = raw_scores.columns if isinstance(raw_scores, Numbers) else None
    if shaped.scores_are_records and not names_match_classes(names, dataset.classes):
        raise InputError(
            None,
            f"The records have scores for {listing(names or ())}, but the classes are "
            f"{listing(dataset.classes.labels)}.",
            "Say which label each name stands for, as in class_names={0: 'its name', ...}.",
        )
    if shaped.reading == "sequences" and shaped.sequences is not None:
        origin = replace(origin, n_sequences=len(shaped.sequences), guessed_from=shaped.doubt)
    task_is_known = arguments.task or origin.model or shaped.reading == "sets"
    if dataset.task == "multilabel" and isinstance(true, Numbers) and not task_is_known:
        truth = arguments.y_true
        is_list = isinstance(truth, list | tuple) and hasattr(truth[0], "shape")
        origin = replace(origin, guessed_from="a list of arrays" if is_list else "a matrix")
    if dataset.scores is None or not isinstance(raw_scores, Numbers):
        return origin

    values = raw_scores.values
    if values.ndim > 1:
        is_one_hot = isinstance(true, Numbers) or isinstance(columns.get("y_pred"), Numbers)
        is_fixed = is_one_hot or names_match_classes(names, dataset.classes)
        origin = replace(origin, score_columns="fixed" if is_fixed else "by classes")
    if "confidence" in columns:
        origin = replace(origin, given_as="confidence")
    elif arguments.score_kind == "logit":
        origin = replace(origin, given_as="logits")
    if dataset.scores.kind == "margin" and not (dataset.scores.declared or origin.model):
        has_sums = values.ndim > 1 and dataset.task != "multilabel"
        worst_sum = worst_row_sum(values) if has_sums else None
        origin = replace(origin, scores_resemble=resemblance(values, worst_sum))
    return origin


def _checked_weights(column: Labels | Numbers | Groups | None) -> Array | None:
    if not isinstance(column, Numbers):
        return None
    check_weights(column)
    return column.values
