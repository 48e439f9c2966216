"""Where a report opens, given a threshold, a goal, both or neither."""

import warnings
from typing import Any

from accviz._analyses.study import Study
from accviz._analyses.thresholds.defaults import reproducing_label_thresholds
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, choose_goal
from accviz._analyses.thresholds.label_goals import choose_for_each_label
from accviz._data.dataset import Dataset
from accviz._errors import InputError, InputWarning
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._inputs.options import finite_number, is_by_label, read_label_thresholds
from accviz._text.phrases import STOP_STREAMING, InPython, OnCommandLine, Phrase
from accviz._view import View, check_threshold


def open_view(dataset: Dataset, threshold: Any, goal: object) -> View:
    """Open at the threshold, or else at the goal's, or else where the study starts."""
    for name, value in (("threshold", threshold), ("goal", goal)):
        if value is not None and dataset.scores is not None:
            refuse_ambiguous_positive(dataset, name)
    is_per_label = goal is not None and Goal.of(goal).is_per_label
    if (
        goal is not None
        and threshold is not None
        and (is_per_label or is_by_label(dataset, threshold))
    ):
        raise InputError(
            "threshold",
            "and goal cannot be combined where each label has its own threshold, since there is no "
            "slider to judge the goal on.",
            "Pass one of them.",
        )
    if is_per_label:
        of_labels, thresholds = choose_for_each_label(Study(dataset), Goal.of(goal))
        view = View(Study(dataset.with_label_thresholds(tuple(thresholds))))
        view.pursue(of_labels, None)
        return view
    if threshold is None and goal is None and dataset.label_thresholds is None:
        threshold = reproducing_label_thresholds(dataset)
    study = _study_at(dataset, threshold)
    if highest := max(study.dataset.label_thresholds or [0]):
        warn_if_odd(study.of_scores, highest, stacklevel=4)
    if study.given_threshold is not None:
        warn_if_odd(study, threshold, stacklevel=4)
    view = View(study)
    if goal is not None:
        chosen = choose_goal(study, goal, must_be_met=threshold is None)
        view.pursue(chosen, chosen.threshold if threshold is None else None)
    return view


def _study_at(dataset: Dataset, threshold: object) -> Study:
    """Read the user's `threshold`: none, one number, or a number for each label."""
    if threshold is None:
        return Study(dataset)
    dataset.require_scores("threshold")
    if is_by_label(dataset, threshold):
        thresholds = read_label_thresholds(threshold, dataset.classes)
        return Study(dataset.with_label_thresholds(thresholds))
    return Study(dataset, finite_number(threshold, "threshold"))


def restore_view(
    dataset: Dataset, given: float | None, threshold: float | None, goal: Any, share: float
) -> View:
    """Open where a pickled report stood, whether or not its goal is met."""
    study = Study(dataset, given)
    view = View(study)
    view.share = share
    if goal is not None and dataset.label_thresholds is not None:
        view.pursue(ChosenGoal(goal, None), None)
    else:
        view.pursue(None if goal is None else choose_goal(study, goal, False), threshold)
    return view


def warn_if_odd(study: Study, asked: float, stacklevel: int) -> None:
    """Warn of a threshold that looks like a percentage, or that had to move to the grid."""
    taken = check_threshold(study, asked)
    if study.slider("threshold").scores.kind == "probability" and 2 < asked <= 100:
        cause: Phrase = f"{asked} is above every probability."
        cure: Phrase = f"For {asked:g}%, pass {asked / 100:g}."
    elif taken != float(asked):
        counted_on = InPython("the lazy frame", "the file")
        cause = (
            f"{asked} snaps to {taken}, the nearest on the grid that ",
            counted_on,
            " was counted on.",
        )
        cure = OnCommandLine(STOP_STREAMING)
    else:
        return
    warnings.warn(InputWarning("threshold", cause, cure), stacklevel=stacklevel)
