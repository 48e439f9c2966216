"""Pursue one goal for each label of a multilabel task, as if each were a binary task."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, choose_goal
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._analyses.thresholds.tuning import Figures, figures_at, out_of_fold
from accviz._data.one_vs_rest import one_vs_rest
from accviz._errors import InputError

# Cross-validation takes ten searches a label, so at most this many, evenly spaced, are validated.
MAX_CROSS_VALIDATED = 40


def choose_for_each_label(study: Study, goal: Goal) -> tuple[ChosenGoal, tuple[float, ...]]:
    """Return the validated goal, and the threshold that meets it for each label.

    A label with no true rows keeps the default threshold.
    """
    dataset = study.dataset
    if not study.task.has_label_sets:
        cause = f"is for a multilabel report, and this one is {dataset.task}."
        raise InputError("per_label", cause, "Leave it out.")
    dataset.require_scores("per_label")
    arguments = _binary_arguments(goal)
    goals = [_choose_for_label(study, label, arguments) for label in range(len(dataset.classes))]
    default = study.of_scores.default
    thresholds = tuple(default if best.threshold is None else best.threshold for best in goals)
    return ChosenGoal(goals[0].arguments | {"per_label": True}, None), thresholds


def goals_of_labels(study: Study, goal: ChosenGoal) -> Iterator[tuple[int, Study, ChosenGoal]]:
    """Yield each label that has true rows: its position, its binary task, and its own goal."""
    for label in range(len(study.dataset.classes)):
        if (chosen := goal_of_class(study, goal, label)) is not None:
            yield label, Study(one_vs_rest(study.dataset, label)), chosen


def goal_of_class(study: Study, goal: ChosenGoal | None, position: int) -> ChosenGoal | None:
    """Return the goal that chose the threshold of one class or label by itself, if any did."""
    if goal is None or (thresholds := study.dataset.label_thresholds) is None:
        is_own = study.task.has_positive_class and position == study.dataset.classes.positive
        return goal if is_own else None
    arguments = {name: value for name, value in goal.arguments.items() if name != "per_label"}
    has_rows = study.undeferred.confusion.support.weight[position, 0] > 0
    return ChosenGoal(arguments, thresholds[position]) if has_rows else None


def is_chosen_by(study: Study, goal: ChosenGoal) -> bool:
    """Return whether the labels' thresholds are those that a goal would choose on these rows."""
    return all(
        chosen.threshold == choose_goal(binary, chosen.arguments, must_be_met=False).threshold
        for _, binary, chosen in goals_of_labels(study, goal)
    )


def out_of_fold_by_label(study: Study, goal: ChosenGoal) -> list[tuple[Figures, Figures]]:
    """Return the in-sample and out-of-fold figures of the labels that have true rows.

    Return an empty list if the study's thresholds are not the ones that the goal would choose.
    """
    thresholds, figures = study.dataset.label_thresholds or (), []
    arguments = {name: value for name, value in goal.arguments.items() if name != "per_label"}
    labels = np.linspace(0, len(thresholds) - 1, MAX_CROSS_VALIDATED).round().astype(int)
    for label in np.unique(labels).tolist():
        binary = Study(one_vs_rest(study.dataset, label))
        if binary.ranking.positives.total.weight:
            chosen = choose_goal(binary, arguments, must_be_met=False)
            if chosen.threshold != thresholds[label]:
                return []
            in_sample = figures_at(binary, thresholds[label], chosen)
            figures.append((in_sample, out_of_fold(binary, [chosen])[0]))
    return figures


def per_label_arguments(study: Study, goal: Goal) -> dict[str, object]:
    """Return a per-label goal's validated arguments, whether or not each label can meet it."""
    first = Study(one_vs_rest(study.dataset, 0))
    return choose_goal(first, _binary_arguments(goal), False).arguments | {"per_label": True}


def _binary_arguments(goal: Goal) -> dict[str, object]:
    """Return a per-label goal as the arguments for one label's binary task."""
    if goal.cost is not None:
        raise InputError(
            "cost",
            "and per_label cannot be combined, since labels rarely have the same prices.",
            "Use one_vs_rest(label).best_threshold(cost=...) for each.",
        )
    arguments = goal.passed(excluding=("per_label",))
    if isinstance(goal.maximize, str):  # maximising every label's metric maximises their average
        arguments["maximize"] = goal.maximize.removesuffix("_macro").removesuffix("_weighted")
    return arguments or {"maximize": "f1"}


def _choose_for_label(study: Study, position: int, arguments: dict[str, object]) -> ChosenGoal:
    binary = Study(one_vs_rest(study.dataset, position))
    if not binary.ranking.positives.total.weight:
        return replace(choose_goal(binary, arguments, must_be_met=False), threshold=None)
    try:
        return choose_goal(binary, arguments)
    except OutOfReachError as error:
        label = study.dataset.classes.labels[position]
        cause = str(InputError(error.argument, error.cause))
        raise OutOfReachError(None, (f"For the label {label!r}: ", cause), *error.cures) from error
