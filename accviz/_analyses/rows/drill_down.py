"""Find the rows behind a number, and sort them with the most informative first."""

import numbers
from dataclasses import dataclass

import numpy as np

from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._analyses.segments import BinnedFeatures, Segment
from accviz._analyses.study import Study
from accviz._arrays import Array, Floats, Integers, Mask
from accviz._counts.interface import Decisions, SliderCounter
from accviz._errors import InputError, check_choice
from accviz._inputs.options import share_argument
from accviz._text.wording import counted

SLICES = ("low_confidence", "confidently_wrong", "errors", "deferred")


@dataclass(frozen=True)
class Query:
    """Conditions that the rows must all meet. Classes and labels are given by position."""

    true: int | None = None
    predicted: int | None = None
    not_true: int | None = None  # multilabel: a label that the row must lack
    not_predicted: int | None = None
    slice: str | None = None  # one of `SLICES`
    share: float = DEFAULT_SHARE  # the size of the low-confidence slice
    segment: object = None  # a segment's text, or its position among the weak segments
    subgroup: tuple[int, int] | None = None  # a partition's position, and a subgroup's code
    label: int | None = None  # multilabel: the label whose score is shown, and sorts the rows


def swap_query(missed: int, given: int) -> Query:
    """Return a query for the multilabel rows that got the label `given` in place of `missed`."""
    return Query(true=missed, not_predicted=missed, predicted=given, not_true=given, label=missed)


def cell_query(study: Study, row: int, column: int) -> Query:
    """Return a query for the rows in one cell of the page's confusion matrix.

    A multilabel matrix has a row for each label, and the columns tn, fp, fn and tp.
    """
    if study.task.has_label_sets:
        is_true, is_predicted = divmod(column, 2)
        return Query(
            true=row if is_true else None,
            not_true=None if is_true else row,
            predicted=row if is_predicted else None,
            not_predicted=None if is_predicted else row,
            label=row,
        )
    if column == study.dataset.classes.n_columns:
        return Query(true=row, slice="deferred")
    return Query(true=row, predicted=column)


def matrix_width(study: Study) -> int:
    """Return the number of columns in the page's matrix, including any for deferred rows."""
    if study.task.has_label_sets:
        return 4
    return study.dataset.classes.n_columns + (study.task.defers and study.has_slider)


def cells_of_rows(study: Study, rows: Integers, decisions: Decisions) -> Integers:
    """Return the matrix cells that count each row, numbered as matrix row * width + column.

    The shape is (rows, labels) for a multilabel task, and otherwise (rows, 1).
    """
    true, classes = study.dataset.true[rows].astype(np.int64), study.dataset.classes
    if study.task.has_label_sets:
        return np.asarray(4 * np.arange(len(classes)) + 2 * true + decisions.predicted)
    column = np.where(decisions.accepted, classes.column_of(decisions.predicted), classes.n_columns)
    return np.asarray(true * matrix_width(study) + column)[:, None]


def find_rows(study: Study, threshold: float, query: Query) -> Integers:
    """Return the positions of the rows that match a query.

    Errors come first, from the most confident, and then right answers, from the least confident.
    The low-confidence slice runs from the least confident row, right or wrong.
    """
    dataset, counter = study.dataset, study.counter
    dataset.require_rows("rows")
    share = share_argument(query.share, "share")
    if query.slice is not None:
        check_choice("slice", query.slice, SLICES)
    if query.slice not in (None, "errors"):
        study.slider(f"slice={query.slice!r}")  # raises if there is none

    decisions = counter.decisions(threshold)
    keep = _matches_classes(dataset.true, dataset.classes.column_of(decisions.predicted), query)
    keep &= ~decisions.accepted if query.slice == "deferred" else decisions.accepted
    if query.slice == "errors":
        keep &= ~decisions.right
    if query.subgroup is not None:
        column, code = query.subgroup
        keep &= study.partitions.shown(threshold)[column].column.codes == code
    rows: Integers = np.flatnonzero(keep)
    if query.segment is not None:
        members = _find_segment(study, threshold, query.segment).rows
        rows = members[keep[members]]
    right = decisions.right[rows]
    if not isinstance(counter, SliderCounter):
        return rows[np.argsort(right, kind="stable")]

    confidence = counter.row_confidence(np.array([threshold]), share, rows)
    distance = confidence.distance[0]
    if query.slice == "low_confidence":
        order = np.argsort(distance, kind="stable")
        return np.asarray(rows[order[confidence.unsure[0][order]]])
    if (label := query.label) is not None:
        right = decisions.predicted[rows, label] == dataset.true[rows, label]
        distance = _distances(study, threshold, counter.scores.values[rows, label])
    order = np.lexsort((np.where(right, distance, -distance), right))
    if query.slice == "confidently_wrong":
        order = order[confidence.confidently_wrong[0][order]]
    return rows[order]


def label_to_show(
    study: Study, threshold: float, rows: Integers, label: int | None, shows_errors: bool
) -> Integers:
    """Return, for each multilabel row, the label whose score is shown for it.

    That is `label`, if given. Otherwise, with `shows_errors`, it is the row's most confident error.
    Failing that, it is the label whose score is nearest to the threshold.
    """
    if label is not None:
        return np.full(len(rows), label)
    distances = _distances(study, threshold, study.dataset.require_scores("rows").values[rows])
    is_wrong = study.counter.decisions(threshold, rows).predicted != study.dataset.true[rows]
    surest_wrong = np.where(is_wrong, distances, -1).argmax(axis=1)
    has_error = shows_errors & is_wrong.any(axis=1)
    return np.asarray(np.where(has_error, surest_wrong, distances.argmin(axis=1)))


@np.errstate(over="ignore")
def _distances(study: Study, threshold: float, values: Array) -> Floats:
    """Return how far each score lies from the threshold, or from its label's own threshold."""
    scores = study.dataset.require_scores("rows")
    shared = scores.natural_cut if np.isnan(threshold) else threshold
    cut = study.dataset.label_thresholds or shared
    # A threshold far outside the scores sorts them as the nearest score does, but loses precision.
    centre = np.clip(cut, float(scores.values.min()), float(scores.values.max()))
    return np.asarray(np.abs(values.astype(np.float64) - centre))


def require_features(study: Study, purpose: str) -> BinnedFeatures:
    """Return the binned features, or raise an error that says that `purpose` needs them."""
    study.dataset.require_rows(purpose)
    if study.binned_features is None:
        cause = "needs a table of features, and this report has none."
        raise InputError(purpose, cause, "Pass features=.")
    return study.binned_features


def _find_segment(study: Study, threshold: float, segment: object) -> Segment:
    """Return a segment, given its text or its position among the weak segments."""
    features = require_features(study, "segment")
    if not isinstance(segment, numbers.Integral):
        return features.find(str(segment))
    weak = study.weak_segments(threshold)
    if not 0 <= int(segment) < len(weak):
        raise InputError(
            "segment",
            f"is {segment}, but segments() lists {counted(len(weak), 'segment')}.",
            "Pass a position in that table, or a segment's text.",
        )
    return weak[int(segment)]


def _matches_classes(true: Array, predicted: Array, query: Query) -> Mask:
    keep = np.ones(len(true), bool)
    for values, position, wanted in (
        (true, query.true, True),
        (true, query.not_true, False),
        (predicted, query.predicted, True),
        (predicted, query.not_predicted, False),
    ):
        if position is not None:
            keep &= (values[:, position] if values.ndim == 2 else values == position) == wanted
    return keep
