"""Where a report or a review zone opens, given a threshold, a goal, both or neither."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from accviz._analyses.low_confidence import unsure_rows
from accviz._analyses.study import Study
from accviz._analyses.thresholds.defaults import reproducing_label_thresholds
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, choose_goal
from accviz._analyses.thresholds.label_goals import choose_for_each_label, per_label_arguments
from accviz._analyses.zone import Zone
from accviz._analyses.zone.goal import read_zone_goal
from accviz._data.dataset import Dataset
from accviz._errors import InputError, InputWarning
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._inputs.options import finite_number, is_by_label, read_label_thresholds
from accviz._text.phrases import STOP_STREAMING, InPython, Keyword, OnCommandLine, Phrase
from accviz._view import View, check_threshold
from accviz._zone_view import ZoneView, check_thresholds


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
            "and goal cannot be combined when each label has its own threshold, since there is "
            "then no slider to evaluate the goal on.",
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


def open_at_rule(dataset: Dataset, goal: object) -> View:
    """Open at the threshold of the dataset's frozen rule, whatever the goal would choose."""
    rule = dataset.origin.rule
    assert rule is not None
    view = View(_study_at(dataset, rule.threshold))
    view.pursue(goal_to_confirm(view.study, goal), None)
    return view


def goal_to_confirm(study: Study, goal: object) -> ChosenGoal | None:
    """Validate a goal that judges a frozen rule. These rows need not be able to meet it."""
    if goal is None:
        return None
    if study.dataset.label_thresholds is not None and Goal.of(goal).is_per_label:
        return ChosenGoal(per_label_arguments(study, Goal.of(goal)), None)
    return choose_goal(study, goal, must_be_met=False)


def open_zone(view: View, low: object, high: object, goal: object) -> ZoneView:
    """Open at the thresholds, or else at the goal's, or else on the low-confidence slice."""
    study = _study_for_zone(view.study)
    threshold = view.threshold if view.study.has_slider else study.start
    wanted = read_zone_goal(study, goal)
    if low is not None or high is not None:
        thresholds = check_thresholds(study, low, high)
        warn_if_zone_is_odd(study, low, high, stacklevel=5)
    elif wanted.can_choose:
        thresholds = wanted.choose()
    else:
        (unsure,) = unsure_rows(study, np.array([threshold]), (view.share,))
        first, last = float(unsure.tallies.low[0]), float(unsure.tallies.high[0])
        near = study.ranking.threshold_for
        thresholds = near(first, threshold), near(math.nextafter(last, math.inf), threshold)
    return ZoneView(Zone(wanted, *thresholds))


def _study_for_zone(study: Study) -> Study:
    """Return the study of a report's binary scores, as rows that a zone is chosen on."""
    dataset = study.dataset
    dataset.require_scores("review_zone")
    if dataset.task != "binary":
        cure: Phrase = InPython("For one class, use one_vs_rest(label).review_zone(...).")
        if not dataset.has_class_scores:
            cure = "Pass the positive class's scores as ", Keyword("y_score"), "."
        floor = (
            "To send the least confident rows to a person, set a confidence threshold with ",
            Keyword("threshold"),
            ".",
        )
        cause = "needs two classes, and the positive class's score."
        raise InputError("review_zone", cause, cure, floor if study.task.defers else "")
    refuse_ambiguous_positive(dataset, "review_zone")
    if dataset.origin.rule is None and dataset.training is None:
        return study.cut_by_threshold
    origin = replace(dataset.origin, rule=None)
    return Study(replace(dataset.without_predictions(), origin=origin, training=None))


def warn_if_zone_is_odd(study: Study, low: Any, high: Any, stacklevel: int) -> None:
    """Warn of each of a zone's checked thresholds as `warn_if_odd` does."""
    for name, threshold in (("low", low), ("high", high)):
        if math.isfinite(threshold):
            warn_if_odd(study, threshold, stacklevel, name)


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


def warn_if_odd(study: Study, asked: float, stacklevel: int, argument: str = "threshold") -> None:
    """Warn of a threshold that looks like a percentage, or that had to move to the grid."""
    taken = check_threshold(study, asked)
    if study.slider("threshold").scores.kind == "probability" and 2 < asked <= 100:
        cause: Phrase = f"{asked} is above every probability."
        cure: Phrase = f"For {asked:g}%, pass {asked / 100:g}."
    elif taken != float(asked):
        counted_on = InPython("the lazy frame", "the file")
        cause = (
            f"{asked} snaps to {taken}, the nearest bin edge with which ",
            counted_on,
            " was counted.",
        )
        cure = OnCommandLine(STOP_STREAMING)
    else:
        return
    warnings.warn(InputWarning(argument, cause, cure), stacklevel=stacklevel)
