"""The note that a threshold flatters the model on the rows that it was chosen on.

The note rests on 10-fold cross-validation of the choice of threshold, and not on a test.
*In-sample* figures are those at the threshold chosen on all the rows. *Out-of-fold* figures judge
each row at the threshold chosen on the other folds.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.thresholds.tuning import Figures, figures_at
from accviz._data.tally import TOLERANCE
from accviz._findings.goal import format_metric
from accviz._findings.rounding import shown_money
from accviz._metrics.table import METRICS
from accviz._stats.variance import kish_size
from accviz._text.wording import Remark, counted, format_money, in_sentence

# The out-of-fold figure must be this much worse to be worth a note. For a cost, it is a share.
OPTIMISM = 0.01

# With this effective number of positives and of negatives, one threshold cannot overfit much.
PLENTY_OF_ROWS = 50_000
# Up to this many scores, every optimum that the page offers is cross-validated in advance. With
# more, only the one that the slider is on.
FEW_SCORES = 20_000


def tuned_on_these_rows(sweep: ThresholdSweep) -> list[Remark | None]:
    """Return a note for each stop that was tuned to these rows and does worse out of fold."""
    study, remarks = sweep.study, {}
    if sweep.dataset.label_thresholds is not None:
        return [None if sweep.is_at_rule[0] else _per_label_note(sweep)]
    if study.has_slider and min(kish_size(p.total) for p in study.ranking.parts) < PLENTY_OF_ROWS:
        goals = _goals_by_threshold(sweep)
        figures = sweep.stops.out_of_fold(list(goals.values()))
        for (threshold, goal), out_of_fold in zip(goals.items(), figures, strict=True):
            remarks[threshold] = _optimism_note(sweep, threshold, goal, out_of_fold)
    return [remarks.get(threshold) for threshold in sweep.thresholds.tolist()]


def _goals_by_threshold(sweep: ThresholdSweep) -> dict[float, ChosenGoal]:
    """Map each of the sweep's thresholds that was tuned to these rows to the goal that chose it."""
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
        if _can_overfit(goal):
            goals[goal.threshold] = goal
    # A frozen rule was chosen elsewhere, and its page points to no threshold that these rows like.
    is_frozen = sweep.dataset.origin.rule is not None
    shown = [sweep.current] if is_frozen else sweep.thresholds
    shown = np.intersect1d(shown, sweep.thresholds[~sweep.is_at_rule])
    return {threshold: goals[threshold] for threshold in goals if threshold in shown}


def _optimism_note(
    sweep: ThresholdSweep, threshold: float, goal: ChosenGoal, out_of_fold: Figures
) -> Remark | None:
    in_sample = figures_at(sweep.study, threshold, goal)
    if goal.prices is not None:
        cost = in_sample["cost"]
        if not out_of_fold["cost"] - cost > (OPTIMISM - TOLERANCE) * abs(cost):
            return None
        costs = CostTotals(sweep.metrics, goal.prices)
        savings = shown_money(costs, [in_sample["saving"], out_of_fold["saving"]]).tolist()
        return _note("This threshold is tuned to", "the saving", *format_money(savings, 2))
    if (metric := _most_optimistic_metric(in_sample, out_of_fold)) is None:
        return None
    figures = (format_metric(metric, values[metric], 1) for values in (in_sample, out_of_fold))
    relation = "tuned to" if threshold == goal.threshold else "nearly the best on"
    return _note(f"This threshold is {relation}", sweep.task.noun(metric), *figures)


def _per_label_note(sweep: ThresholdSweep) -> Remark | None:
    """Return the note for thresholds by label, if the goal chose them, or with no goal, F1 did."""
    goal = sweep.goal or ChosenGoal({"maximize": "f1"}, None)
    if not _can_overfit(goal) or not (by_label := sweep.stops.out_of_fold_by_label(goal)):
        return None
    in_sample, out_of_fold = (
        pd.DataFrame(figures).fillna(0).mean().to_dict() for figures in zip(*by_label, strict=True)
    )
    if (metric := _most_optimistic_metric(in_sample, out_of_fold)) is None:
        return None
    title = f"the mean {in_sentence(METRICS[metric].title)} of {counted(len(by_label), 'label')}"
    figures = (format_metric(metric, values[metric], 1) for values in (in_sample, out_of_fold))
    return _note("These thresholds are tuned to", title, *figures)


def _can_overfit(goal: ChosenGoal) -> bool:
    """Return False for a guarantee, which allows for its own search, and for a workload limit."""
    return not goal.is_guarantee and goal.kind != "max_flagged"


def _most_optimistic_metric(
    in_sample: Mapping[Any, float], out_of_fold: Mapping[Any, float]
) -> str | None:
    """Return the metric that falls the most out of fold, or None if it falls little."""
    worst = max(in_sample, key=lambda name: in_sample[name] - out_of_fold[name])
    return worst if in_sample[worst] - out_of_fold[worst] >= OPTIMISM - TOLERANCE else None


def _note(opening: str, title: str, in_sample: str, out_of_fold: str) -> Remark:
    return Remark(
        "note",
        f"{opening} these rows, where {title} is {in_sample}.",
        f"With the tuning cross-validated in 10 folds, it is {out_of_fold}: a rough but fairer "
        "guide to new rows.",
    )
