"""Check that reports judge the same rows, in the same way."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._data.classes import Classes
from accviz._data.dataset import Dataset, Subgroups
from accviz._data.one_vs_rest import with_other_class_positive
from accviz._data.tally import Tally
from accviz._errors import InputError
from accviz._inputs.alignment import indexes_disagree
from accviz._text.phrases import Argument, InPython, Keyword, Phrase


def made_alike(reports: Mapping[str, ThresholdSweep]) -> dict[str, ThresholdSweep]:
    """Refuse reports on different rows. Give the others one positive class and the same groups."""
    turned = _with_one_positive_class(reports)
    studies = _on_the_same_rows({name: report.study for name, report in turned.items()})
    return {
        name: ThresholdSweep(studies[name], report.current, goal=report.goal)
        for name, report in turned.items()
    }


def _with_one_positive_class(reports: Mapping[str, ThresholdSweep]) -> Mapping[str, ThresholdSweep]:
    """Bring each guessed positive class into line with the others', on the same decisions."""
    all_classes = (report.dataset.classes for report in reports.values())
    # A known class leads; else the one that sorted order gives, which a lone column of scores has.
    leader = min(
        (classes for classes in all_classes if classes.roles),
        key=lambda classes: (classes.positive_is_guessed, classes.positive_is_turned),
        default=None,
    )
    if leader is None:
        return reports
    return {name: _with_positive_of(leader, report) for name, report in reports.items()}


def _with_positive_of(leader: Classes, report: ThresholdSweep) -> ThresholdSweep:
    study, dataset, current = report.study, report.dataset, report.dataset.classes
    can_follow = current.positive_is_guessed and set(current.labels) == set(leader.labels)
    if not can_follow or _positive_choice(current) == _positive_choice(leader):
        return report
    classes = replace(
        current,
        positive_is_guessed=leader.positive_is_guessed,
        positive_is_turned=leader.positive_is_turned,
    )
    dataset = replace(dataset, classes=classes)
    if current.pos_label == leader.pos_label:
        return ThresholdSweep(
            Study(dataset, study.given_threshold), report.current, goal=report.goal
        )
    predicted = study.counter.decisions(report.current).predicted
    turned = Study(with_other_class_positive(dataset, predicted), None)
    return ThresholdSweep(turned, turned.start)


def _positive_choice(classes: Classes) -> tuple[object, bool, bool]:
    return classes.pos_label, classes.positive_is_guessed, classes.positive_is_turned


def _on_the_same_rows(studies: Mapping[str, Study]) -> dict[str, Study]:
    """Refuse different rows, and give any groups and subgroups to the studies that lack them.

    ROC AUC is the mean over the folds only where all share their folds. Otherwise all are pooled.
    """
    for name, study in studies.items():
        study.dataset.require_rows("compare", f", for {name!r},")
    for first, other in combinations(studies, 2):
        if fault := _how_rows_differ(studies[first].dataset, studies[other].dataset):
            raise InputError(
                None,
                (f"{first!r} and {other!r} cannot be compared: ", fault, "."),
                InPython(
                    "Build each report from the same rows, in the same order and with the same "
                    "options. To compare training and test metrics, pass train=(X, y) to "
                    "Report.from_estimator. To compare different rows, such as two months, "
                    "put them all in one report and pass by=.",
                    otherwise="Evaluate each model separately, with accviz report.",
                ),
            )
    datasets = [study.dataset for study in studies.values()]
    # A model of plain labels has no ROC AUC, so it has no say in how the others' is computed.
    folds = [dataset.fold_of_row for dataset in datasets if dataset.has_class_scores]
    known = [fold for fold in folds if fold is not None]
    share_folds = sum(np.array_equal(known[0], other) for other in known) == len(folds)

    columns = _columns_of_all(studies)

    def alike(study: Study) -> Study:
        dataset = study.dataset.with_groups_from(datasets)
        if [c.name for c in dataset.subgroups] != [c.name for c in columns]:
            dataset = replace(dataset, subgroups=columns)
        if dataset.fold_of_row is not None and not share_folds:
            dataset = replace(dataset, fold_of_row=None)
        return study if dataset is study.dataset else Study(dataset, study.given_threshold)

    return {name: alike(study) for name, study in studies.items()}


def _columns_of_all(studies: Mapping[str, Study]) -> tuple[Subgroups, ...]:
    """Return each column of `by` once. Another column under the same name gains its model's."""
    columns: dict[Hashable, Subgroups] = {}
    for model, study in studies.items():
        for column in study.dataset.subgroups:
            known = columns.setdefault(column.name, column)
            if not np.array_equal(known.codes, column.codes):
                name = f"{column.name} of {model}"
                columns[name] = replace(column, name=name)
    return tuple(columns.values())


def _how_rows_differ(first: Dataset, other: Dataset) -> Phrase | None:
    if len(first.true) != len(other.true):
        return f"one has {len(first.true):,} rows and the other {len(other.true):,}"
    if first.true.shape != other.true.shape:
        return "they have different labels"
    position = {label: i for i, label in enumerate(other.classes.labels)}
    in_other = np.array([position.get(label, -1) for label in first.classes.labels])
    if first.true.ndim == 2:
        is_same = (in_other >= 0).all() and np.array_equal(first.true, other.true[:, in_other])
    else:
        is_same = np.array_equal(in_other[first.true], other.true)
    if not is_same:
        return "their ", Argument("y_true"), " differ"
    mine, theirs = first.require_rows("compare"), other.require_rows("compare")
    if indexes_disagree(mine.index, theirs.index):
        return "their rows have different indexes"
    if (first.origin.dropped or other.origin.dropped) and not mine.index.equals(theirs.index):
        return Keyword("missing", "drop"), " removed different rows from each"
    shares = {
        side.reweighting and round(side.reweighting.prevalence, 12) for side in (first, other)
    }
    if len(shares) > 1:
        return "they differ in prevalence"
    if first.weighted != other.weighted:
        return (
            "only one has ",
            Argument("sample_weight"),
            ", so their rows have different weights",
        )
    if not np.allclose(_relative_weights(first), _relative_weights(other), rtol=1e-6, atol=0):
        return "their rows have different weights"
    if first.contradicts_groups_of(other):
        return "their rows are in different groups"
    positive, other_positive = first.classes.positive, other.classes.positive
    if positive is not None and other_positive is not None and in_other[positive] != other_positive:
        return (
            "they have different positive classes, so each needs the same ",
            Keyword("pos_label"),
        )
    return None


def _relative_weights(dataset: Dataset) -> Floats:
    weights = dataset.weights or Tally.of_rows(np.ones(1))
    return np.stack([weights.rows, weights.weight / weights.weight.max()])
