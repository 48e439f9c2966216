"""Pursue one goal for each label of a multilabel task, as if each were a binary task."""

from dataclasses import replace

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, choose_goal
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._analyses.thresholds.tuning import Figures, figures_at, out_of_fold
from accviz._data.one_vs_rest import one_vs_rest
from accviz._errors import InputError

# Of more labels, an even choice is cross-validated, since each takes ten searches.
MAX_CROSS_VALIDATED = 40


def choose_for_each_label(study: Study, goal: Goal) -> tuple[ChosenGoal, tuple[float, ...]]:
    """Check the goal, and give each label's threshold. One with no true rows keeps the usual."""
    dataset = study.dataset
    if not study.task.has_label_sets:
        raise InputError(
            "per_label",
            f"is for a multilabel report, and this one is {dataset.task}.",
            "Leave it out.",
        )
    dataset.require_scores("per_label")
    given = _for_one_label(goal)
    chosen = [_choose(study, position, given) for position in range(len(dataset.classes))]
    arguments = chosen[0].arguments | {"per_label": True}
    usual = study.of_scores.default
    thresholds = tuple(usual if each.threshold is None else each.threshold for each in chosen)
    return ChosenGoal(arguments, None), thresholds


def out_of_fold_by_label(study: Study, goal: ChosenGoal) -> list[tuple[Figures, Figures]]:
    """Give figures on these rows and out of fold, for labels whose thresholds are the goal's."""
    thresholds, found = study.dataset.label_thresholds or (), []
    given = {name: value for name, value in goal.arguments.items() if name != "per_label"}
    positions = np.linspace(0, len(thresholds) - 1, MAX_CROSS_VALIDATED).round().astype(int)
    for position in np.unique(positions).tolist():
        own = Study(one_vs_rest(study.dataset, position))
        if own.ranking.positives.total.weight:
            chosen = choose_goal(own, given, must_be_met=False)
            if chosen.threshold != thresholds[position]:
                return []
            found.append(
                (figures_at(own, thresholds[position], None), out_of_fold(own, [chosen])[0])
            )
    return found


def _for_one_label(goal: Goal) -> dict[str, object]:
    if goal.cost is not None:
        raise InputError(
            "cost",
            "and per_label cannot be combined, since labels seldom cost alike.",
            "Use one_vs_rest(label).best_threshold(cost=...) for each.",
        )
    given = goal.given(but=("per_label",))
    if isinstance(goal.maximize, str):  # an average over labels is best where each label's own is
        given["maximize"] = goal.maximize.removesuffix("_macro").removesuffix("_weighted")
    return given or {"maximize": "f1"}


def _choose(study: Study, position: int, given: dict[str, object]) -> ChosenGoal:
    own = Study(one_vs_rest(study.dataset, position))
    if not own.ranking.positives.total.weight:
        return replace(choose_goal(own, given, must_be_met=False), threshold=None)
    try:
        return choose_goal(own, given)
    except OutOfReachError as error:
        label = study.dataset.classes.labels[position]
        fault = str(InputError(error.argument, error.cause))
        raise OutOfReachError(None, (f"For the label {label!r}: ", fault), *error.cures) from error
