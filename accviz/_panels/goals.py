"""The goals under the slider, and the one that is set."""

from typing import cast

from accviz._analyses.findings.goal import COST_SLACK, miss_rates, on_ranking, workload_limit
from accviz._analyses.goals import plateau
from accviz._analyses.rounding import SHARE_PLACES, PricedErrors
from accviz._analyses.stops import SAFE_CONFIDENCE
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks.goals import (
    Costs,
    GoalArguments,
    GoalChoices,
    GoalMetric,
    Minimum,
    Optimum,
    SetGoal,
    Workload,
)
from accviz._blocks.series import NumberSeries
from accviz._goal_phrases import PHRASES
from accviz._metrics.table import METRICS
from accviz._panels.values import decimals_series, estimate_series, metric_series, weight_places
from accviz._wording import in_sentence, quoted


def choices(sweep: ThresholdSweep) -> GoalChoices | None:
    """Offer the task's optima, minimums and costs."""
    task, stops, roles = sweep.task, sweep.stops, sweep.dataset.classes.roles
    if not sweep.study.has_slider:
        return None
    names = [*stops.optima, *(name for minimum in task.minimums for name in minimum[:2])]
    return GoalChoices(
        start=sweep.study.start,
        optima=[
            Optimum(name, best, plateau(sweep.metrics, sweep.thresholds, name, best))
            for name, best in stops.optima.items()
        ],
        minimums=[Minimum(*each, stops.safe[each[0]]) for each in task.minimums],
        confidence=SAFE_CONFIDENCE,
        costs=_costs(sweep) if "cost" in task.goals else None,
        metrics={name: _metric(sweep, name) for name in names},
        decimals=decimals_series(sweep.metrics.value("n")),
        phrases=PHRASES,
        positive=quoted(roles["positive"]) if roles else "",
        ranking=on_ranking(sweep),
        scores_rank=sweep.study.scores_rank,
    )


def chosen(sweep: ThresholdSweep) -> SetGoal | None:
    """Give the report's goal, with its metric if that is none of those on offer."""
    if (goal := sweep.goal) is None:
        return None
    name = goal.arguments.get("maximize")
    metric = None if name is None or name in sweep.stops.optima else _metric(sweep, name)
    workload = None
    if goal.kind == "max_flagged":
        workload = Workload(*workload_limit(sweep.study, goal), metric_series(sweep, "flag_rate"))
    return SetGoal(cast(GoalArguments, goal.arguments), goal.threshold, metric, workload)


def _metric(sweep: ThresholdSweep, name: str) -> GoalMetric:
    title = in_sentence(sweep.task.title(name))
    return GoalMetric(title, *estimate_series(sweep, name), METRICS[name].is_correlation)


def _costs(sweep: ThresholdSweep) -> Costs:
    errors = PricedErrors.of(sweep.study, sweep.metrics)
    places = weight_places(sweep.dataset) if errors.unit is None else SHARE_PLACES
    return Costs(
        NumberSeries(errors.misses, places),
        NumberSeries(errors.false_alarms, places),
        errors.positives,
        errors.negatives,
        errors.unit,
        most_missed=NumberSeries(miss_rates(sweep.metrics).high),
        slack=COST_SLACK,
    )
