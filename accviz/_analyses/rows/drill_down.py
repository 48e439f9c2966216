"""Pick out the rows behind a number, most telling first."""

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
    """Conditions that rows must all meet. Classes are positions."""

    true: int | None = None
    predicted: int | None = None
    not_true: int | None = None  # multilabel cells
    not_predicted: int | None = None
    slice: str | None = None
    share: float = DEFAULT_SHARE
    segment: object = None
    subgroup: tuple[int, int] | None = None  # a column of `by` as the page shows it, and a code
    label: int | None = None  # multilabel: the one whose score is shown, and orders the rows


def swap_query(missed: int, given: int) -> Query:
    """Ask for the rows that were given one label in place of another."""
    return Query(true=missed, not_predicted=missed, predicted=given, not_true=given, label=missed)


def cell_query(study: Study, row: int, column: int) -> Query:
    """Ask for the rows of one cell of the page's matrix."""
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
    """Count the columns of the page's matrix: a label's four cells, or classes and deferred."""
    if study.task.has_label_sets:
        return 4
    return study.dataset.classes.n_columns + (study.task.defers and study.has_slider)


def cells_of_rows(study: Study, rows: Integers, decisions: Decisions) -> Integers:
    """Give the cells that each row is counted in, as row * width + column: one, or one a label."""
    true, k = study.dataset.true[rows].astype(np.int64), len(study.dataset.classes)
    if study.task.has_label_sets:
        return np.asarray(4 * np.arange(k) + 2 * true + decisions.predicted)
    classes = study.dataset.classes
    column = np.where(decisions.accepted, classes.column_of(decisions.predicted), classes.n_columns)
    return np.asarray(true * matrix_width(study) + column)[:, None]


def find_rows(study: Study, threshold: float, query: Query) -> Integers:
    """Give the positions of the matching rows.

    Errors come first, the surest at the top, and then right answers from the least sure. The
    low-confidence slice runs from the least sure, right or wrong.
    """
    dataset, counter = study.dataset, study.counter
    dataset.require_rows("rows")
    share = share_argument(query.share, "share")
    if query.slice is not None:
        check_choice("slice", query.slice, SLICES)
    if query.slice not in (None, "errors"):
        study.slider(f"slice={query.slice!r}")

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
        members = find_segment(study, threshold, query.segment).rows
        rows = members[keep[members]]
    right = decisions.right[rows]
    if not isinstance(counter, SliderCounter):
        return rows[np.argsort(right, kind="stable")]

    doubt = counter.doubt(np.array([threshold]), share, rows)
    distance = doubt.distance[0]
    if query.slice == "low_confidence":
        order = np.argsort(distance, kind="stable")
        return np.asarray(rows[order[doubt.unsure[0][order]]])
    if (label := query.label) is not None:
        right = decisions.predicted[rows, label] == dataset.true[rows, label]
        distance = _distances(study, threshold, counter.scores.values[rows, label])
    order = np.lexsort((np.where(right, distance, -distance), right))
    if query.slice == "confidently_wrong":
        order = order[doubt.confidently_wrong[0][order]]
    return rows[order]


def telling_labels(
    study: Study, threshold: float, rows: Integers, label: int | None, shows_errors: bool
) -> Integers:
    """Give, for each multilabel row, the label whose score stands for it.

    That is `label`, or else its surest error if those are shown, or the nearest to the threshold.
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
    scores = study.dataset.require_scores("rows")
    cut = study.dataset.label_thresholds or (
        scores.natural_cut if np.isnan(threshold) else threshold
    )
    # Beyond the scores, a threshold only blurs their distances by rounding.
    centre = np.clip(cut, float(scores.values.min()), float(scores.values.max()))
    return np.asarray(np.abs(values.astype(np.float64) - centre))


def require_features(study: Study, purpose: str) -> BinnedFeatures:
    """Give the binned features, or explain why `purpose` cannot be served."""
    study.dataset.require_rows(purpose)
    if study.binned_features is None:
        raise InputError(
            purpose, "needs a table of features, and this report has none.", "Pass features=."
        )
    return study.binned_features


def find_segment(study: Study, threshold: float, segment: object) -> Segment:
    """Find a segment by its text, or by its position among the weak ones."""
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
