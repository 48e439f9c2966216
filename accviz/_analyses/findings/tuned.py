"""The note that a threshold flatters the model on the rows that it was chosen on."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from accviz._analyses.findings.goal import figure
from accviz._analyses.goals import ChosenGoal
from accviz._analyses.money import Ledger
from accviz._analyses.rounding import shown_money
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.tuning import Figures, figures_at
from accviz._metrics.sample_size import kish_size
from accviz._metrics.table import METRICS
from accviz._tally import TOLERANCE
from accviz._wording import Remark, counted, in_sentence, roughly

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
        goals = [each for each in _tuned_goals(sweep) if each.threshold in sweep.thresholds]
        for goal, unseen in zip(goals, sweep.stops.out_of_fold(goals), strict=True):
            remarks[goal.threshold] = _optimism(sweep, goal, unseen)
    return [remarks.get(threshold) for threshold in sweep.thresholds.tolist()]


def _tuned_goals(sweep: ThresholdSweep) -> list[ChosenGoal]:
    """List the goals whose thresholds were picked from all the scores, the user's own last."""
    study, goal = sweep.study, sweep.goal
    is_cheap = sweep.dataset.true.size <= FEW_SCORES
    goals = [
        ChosenGoal({"maximize": name}, threshold)
        for name, threshold in sweep.stops.optima.items()
        if threshold != study.default and (is_cheap or threshold == sweep.current)
    ]
    if goal is None:
        return goals
    others = [each for each in goals if each.threshold != goal.threshold]
    return [*others, goal] if _is_tuned(goal) else others


def _optimism(sweep: ThresholdSweep, goal: ChosenGoal, unseen: Figures) -> Remark | None:
    assert goal.threshold is not None
    seen = figures_at(sweep.study, goal.threshold, goal.prices)
    if goal.prices is not None:
        if not unseen["cost"] - seen["cost"] > (OPTIMISM - TOLERANCE) * abs(seen["cost"]):
            return None
        ledger = Ledger(sweep.metrics, goal.prices)
        savings = shown_money(ledger, [seen["saving"], unseen["saving"]]).tolist()
        return _note("This threshold is", "the saving", *roughly(savings, 2))
    if (name := _most_flattered(goal, seen, unseen)) is None:
        return None
    figures = (figure(name, each[name], 1) for each in (seen, unseen))
    return _note("This threshold is", in_sentence(sweep.task.title(name)), *figures)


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
    return _note("These thresholds are", title, *(figure(name, x[name], 1) for x in (seen, unseen)))


def _is_tuned(goal: ChosenGoal) -> bool:
    """A promise allows for its own search, and a workload is set by the scores alone."""
    return not goal.is_promise and goal.kind != "max_flagged"


def _most_flattered(
    goal: ChosenGoal, seen: Mapping[Any, float], unseen: Mapping[Any, float]
) -> str | None:
    names = [goal.minimum[0], goal.optimised] if goal.minimum else [goal.optimised]
    name = max(names, key=lambda each: seen[each] - unseen[each])
    return name if seen[name] - unseen[name] >= OPTIMISM - TOLERANCE else None


def _note(subject: str, title: str, seen: str, unseen: str) -> Remark:
    return Remark(
        "note",
        f"{subject} tuned to these rows, where {title} is {seen}.",
        f"Chosen on nine tenths of the rows and judged on the rest in turn, that is {unseen}, "
        "a rough but fairer guide to new rows.",
    )
