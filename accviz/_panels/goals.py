"""The goals under the slider, and the one that is set."""

from typing import cast

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import plateau
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.thresholds.stops import SAFE_CONFIDENCE
from accviz._blocks.goal_controls import (
    Costs,
    GoalArguments,
    GoalChoices,
    GoalMetric,
    Minimum,
    Money,
    Optimum,
    RowPrices,
    SetGoal,
    Workload,
)
from accviz._blocks.series import NumberSeries
from accviz._findings.goal import (
    COST_SLACK,
    on_ranking,
    outcome_names,
    outlooks,
    price_clauses,
    prices_in_words,
    workload_limit,
)
from accviz._findings.rounding import SHARE_PLACES, PricedErrors, money_places, shown_money
from accviz._findings.subgroups import skill_changed
from accviz._inputs.columns.prices import OF_NEGATIVES, OF_POSITIVES
from accviz._inputs.labels.positive_class import is_turned
from accviz._metrics.table import METRICS
from accviz._panels.values import (
    decimals_series,
    estimate_series,
    metric_series,
    money_series,
    weight_places,
)
from accviz._text.goal_phrases import PHRASES, WEIGHTED_PHRASES
from accviz._text.wording import in_sentence, quoted


def choices(sweep: ThresholdSweep) -> GoalChoices | None:
    """Offer the task's optima, minimums and costs."""
    task, stops, classes = sweep.task, sweep.stops, sweep.dataset.classes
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
        phrases=WEIGHTED_PHRASES if sweep.dataset.weighted else PHRASES,
        positive=quoted(classes.roles["positive"]) if classes.roles else "",
        pos_label=repr(classes.pos_label) * is_turned(sweep.dataset),
        ranking=on_ranking(sweep),
        scores_rank=sweep.study.scores_rank,
        drifts=skill_changed(sweep.study) is not None,
    )


def chosen(sweep: ThresholdSweep) -> SetGoal | None:
    """Give the report's goal, with its metric if that is none of those on offer."""
    if (goal := sweep.goal) is None or not sweep.study.has_slider:
        return None
    name = goal.arguments.get("maximize")
    metric = None if name is None or name in sweep.stops.optima else _metric(sweep, name)
    workload = None
    if goal.kind == "max_flagged":
        workload = Workload(*workload_limit(sweep.study, goal), metric_series(sweep, "flag_rate"))
    money = row_prices = None
    if sweep.costs is not None:
        money = _money(sweep.costs, prices_in_words(sweep, goal))
        row_prices = _row_prices(sweep.costs, price_clauses(sweep, goal)) or None
    arguments = cast(GoalArguments, goal.arguments)
    return SetGoal(arguments, goal.threshold, metric, workload, money, row_prices)


def _row_prices(costs: CostTotals, clauses: dict[str, str]) -> dict[str, RowPrices]:
    places, found = money_places(costs), {}
    for cell, price in costs.prices.of_cell.items():
        if isinstance(price, np.ndarray):
            flagged, passed = (
                NumberSeries(shown_money(costs, costs.cost_of(side, price)), places)
                for side in (OF_POSITIVES if cell in OF_POSITIVES else OF_NEGATIVES)
            )
            whole = float(shown_money(costs, costs.if_all_were(cell, price)))
            found[cell] = RowPrices(clauses[cell], flagged, passed, whole, least_step=10.0**-places)
    return found


def _money(costs: CostTotals, prices: str) -> Money:
    what, baseline = costs.baseline
    return Money(
        prices,
        what,
        float(shown_money(costs, baseline)),
        money_series(costs, costs.cost)[0],
        *money_series(costs, costs.saving),
        outlook=NumberSeries(outlooks(costs), 0),
    )


def _metric(sweep: ThresholdSweep, name: str) -> GoalMetric:
    title = in_sentence(sweep.task.title(name))
    return GoalMetric(title, *estimate_series(sweep, name), METRICS[name].is_decimal)


def _costs(sweep: ThresholdSweep) -> Costs:
    errors = PricedErrors.of(sweep.study, sweep.metrics)
    places = weight_places(sweep.dataset) if errors.unit is None else SHARE_PLACES
    return Costs(
        NumberSeries(errors.misses, places),
        NumberSeries(errors.false_alarms, places),
        errors.positives,
        errors.negatives,
        errors.unit,
        rows=sweep.value("n", 0),
        outcomes=outcome_names(sweep),
        slack=COST_SLACK,
    )
