"""The note that a threshold flatters the model on the rows that it was chosen on."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.thresholds.tuning import Figures, figures_at
from accviz._data.tally import TOLERANCE
from accviz._findings.goal import figure
from accviz._findings.rounding import shown_money
from accviz._metrics.table import METRICS
from accviz._stats.sample_size import kish_size
from accviz._text.wording import Remark, counted, in_sentence, roughly

# Cross-validation must be worse by so much to be worth a note: points, or a share of a cost.
OPTIMISM = 0.01

# With so many rows of each kind, a choice of threshold has too little to fit. Up to so many scores,
# the page's optima are cross-validated before anyone asks for them.
PLENTY_OF_ROWS, FEW_SCORES = 50_000, 20_000


def tuned_on_these_rows(sweep: ThresholdSweep) -> list[Remark | None]:
    """At a threshold that was the best on these rows, new rows can be expected to do worse."""
    study, remarks = sweep.study, {}
    if sweep.dataset.label_thresholds is not None:
        return [_of_each_label(sweep)]
    if study.has_slider and min(kish_size(p.total) for p in study.ranking.parts) < PLENTY_OF_ROWS:
        tuned = {at: goal for at, goal in _tuned_goals(sweep).items() if at in sweep.thresholds}
        figures = sweep.stops.out_of_fold(list(tuned.values()))
        for (threshold, goal), unseen in zip(tuned.items(), figures, strict=True):
            remarks[threshold] = _optimism(sweep, threshold, goal, unseen)
    return [remarks.get(threshold) for threshold in sweep.thresholds.tolist()]


def _tuned_goals(sweep: ThresholdSweep) -> dict[float, ChosenGoal]:
    """Map each threshold that was picked from all the scores to the goal that picked it."""
    study, stops, goal = sweep.study, sweep.stops, sweep.goal
    is_cheap = sweep.dataset.true.size <= FEW_SCORES
    # A reader who follows the advice lands on a rounded optimum, which flatters about as much.
    rounded = [
        (name, best.threshold)
        for name in stops.optima
        if name in study.task.advised and (best := stops.rounded_best(name))
    ]
    goals = {
        threshold: ChosenGoal({"maximize": name}, stops.optima[name])
        for name, threshold in (*rounded, *stops.optima.items())
        if threshold != study.default and (is_cheap or threshold == sweep.current)
    }
    if goal is not None and goal.threshold is not None:
        goals.pop(goal.threshold, None)
        if _is_tuned(goal):
            goals[goal.threshold] = goal
    return goals


def _optimism(
    sweep: ThresholdSweep, threshold: float, goal: ChosenGoal, unseen: Figures
) -> Remark | None:
    seen = figures_at(sweep.study, threshold, goal.prices)
    if goal.prices is not None:
        if not unseen["cost"] - seen["cost"] > (OPTIMISM - TOLERANCE) * abs(seen["cost"]):
            return None
        costs = CostTotals(sweep.metrics, goal.prices)
        savings = shown_money(costs, [seen["saving"], unseen["saving"]]).tolist()
        return _note("This threshold is tuned to", "the saving", *roughly(savings, 2))
    if (name := _most_flattered(goal, seen, unseen)) is None:
        return None
    figures = (figure(name, each[name], 1) for each in (seen, unseen))
    how = "tuned to" if threshold == goal.threshold else "nearly the best on"
    return _note(f"This threshold is {how}", in_sentence(sweep.task.title(name)), *figures)


def _of_each_label(sweep: ThresholdSweep) -> Remark | None:
    """Judge thresholds by label, if they are the goal's or else those of the best F1."""
    goal = sweep.goal or ChosenGoal({"maximize": "f1"}, None)
    if not _is_tuned(goal) or not (found := sweep.stops.out_of_fold_by_label(goal)):
        return None
    seen, unseen = (
        pd.DataFrame(each).fillna(0).mean().to_dict() for each in zip(*found, strict=True)
    )
    if (name := _most_flattered(goal, seen, unseen)) is None:
        return None
    title = f"the mean {in_sentence(METRICS[name].title)} of {counted(len(found), 'label')}"
    figures = (figure(name, values[name], 1) for values in (seen, unseen))
    return _note("These thresholds are tuned to", title, *figures)


def _is_tuned(goal: ChosenGoal) -> bool:
    """A promise allows for its own search, and a workload is set by the scores alone."""
    return not goal.is_guarantee and goal.kind != "max_flagged"


def _most_flattered(
    goal: ChosenGoal, seen: Mapping[Any, float], unseen: Mapping[Any, float]
) -> str | None:
    names = [goal.minimum[0], goal.optimised] if goal.minimum else [goal.optimised]
    name = max(names, key=lambda each: seen[each] - unseen[each])
    return name if seen[name] - unseen[name] >= OPTIMISM - TOLERANCE else None


def _note(opening: str, title: str, seen: str, unseen: str) -> Remark:
    return Remark(
        "note",
        f"{opening} these rows, where {title} is {seen}.",
        f"Chosen on nine tenths of the rows and judged on the rest in turn, that is {unseen}, "
        "a rough but fairer guide to new rows.",
    )
