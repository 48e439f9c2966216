"""The note that a threshold flatters the model on the rows that it was chosen on."""

from accviz._analyses.findings.goal import figure
from accviz._analyses.goals import ChosenGoal
from accviz._analyses.rounding import PricedErrors
from accviz._analyses.sweep import ThresholdSweep
from accviz._metrics.sample_size import kish_size
from accviz._metrics.table import Metrics
from accviz._tally import TOLERANCE
from accviz._wording import Remark, amount, in_sentence

# Cross-validation must be worse by so much to be worth a note: points, or a share of a cost.
OPTIMISM = 0.01

# With so many rows of each kind, a choice of threshold has too little to fit. Up to so many scores,
# the page's optima are cross-validated before anyone asks for them.
PLENTY_OF_ROWS, FEW_SCORES = 50_000, 20_000


def tuned_on_these_rows(sweep: ThresholdSweep) -> list[Remark | None]:
    """At a threshold that was the best on these rows, new rows can be expected to do worse."""
    study, remarks = sweep.study, {}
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
    # A promise allows for its own search, and a workload is set by the scores alone.
    is_tuned = "confidence_level" not in goal.arguments and goal.kind != "max_flagged"
    return [*others, goal] if is_tuned else others


def _optimism(sweep: ThresholdSweep, goal: ChosenGoal, unseen: Metrics) -> Remark | None:
    assert goal.threshold is not None
    seen = sweep.study.metrics(goal.threshold)
    if "cost" in goal.arguments:
        prices = goal.arguments["cost"]
        errors = [PricedErrors.of(sweep.study, each) for each in (seen, unseen)]
        here, there = (each.cost(prices["fn"], prices["fp"]) for each in errors)
        if not there >= here * (1 + OPTIMISM) or there == here:
            return None
        title, figures = "the cost", tuple(amount(errors[0].shown(each)) for each in (here, there))
    else:
        held = goal.minimum and goal.minimum[0]
        pairs = (pair[:2] for pair in sweep.task.minimums if pair[0] == held)
        names = next(pairs, (goal.arguments.get("maximize", ""),))
        drops = {name: float(seen.value(name)[0] - unseen.value(name)[0]) for name in names}
        name = max(drops, key=drops.__getitem__)
        if not drops[name] >= OPTIMISM - TOLERANCE:
            return None
        title = in_sentence(sweep.task.title(name))
        figures = tuple(figure(name, each.value(name)[0], 1) for each in (seen, unseen))
    return Remark(
        "note",
        f"This threshold is tuned to these rows, where {title} is {figures[0]}.",
        f"Chosen on nine tenths of the rows and judged on the rest in turn, it gives {figures[1]}, "
        "a rough but fairer guide to new rows.",
    )
