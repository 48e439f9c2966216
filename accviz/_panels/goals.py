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
    outcome_names,
    price_clauses,
    prices_in_words,
    ranking_sentence,
    saving_certainty,
    workload_limit,
)
from accviz._findings.rounding import SHARE_PLACES, binary_totals, money_places, shown_money
from accviz._findings.subgroups import skill_changed
from accviz._inputs.columns.prices import OF_NEGATIVES, OF_POSITIVES
from accviz._inputs.labels.positive_class import positive_is_ambiguous
from accviz._metrics.table import METRICS
from accviz._panels import other_rows
from accviz._panels.values import (
    decimals_series,
    estimate_series,
    money_series,
    weight_places,
)
from accviz._text.goal_phrases import PHRASES, WEIGHTED_PHRASES
from accviz._text.wording import quoted, significant


def choices(sweep: ThresholdSweep) -> GoalChoices | None:
    """Return the goals that the page offers (optima, minimums and costs), if it has a slider."""
    task, stops, classes = sweep.task, sweep.stops, sweep.dataset.classes
    if not sweep.study.has_slider:
        return None
    is_rule = not sweep.study.goal_can_move
    optima, minimums = ({}, ()) if is_rule else (stops.optima, task.minimums)
    names = [*optima, *(name for minimum in task.minimums for name in minimum[:2])]
    return GoalChoices(
        start=sweep.study.start,
        optima=[
            Optimum(name, best, plateau(sweep.metrics, sweep.thresholds, name, best))
            for name, best in optima.items()
        ],
        minimums=[
            Minimum(metric, gains, offered, stops.guaranteed[metric])
            for metric, gains, offered in minimums
        ],
        confidence=SAFE_CONFIDENCE,
        costs=_costs(sweep) if "cost" in task.goals and not is_rule else None,
        metrics={name: _metric(sweep, name) for name in names},
        decimals=decimals_series(sweep.metrics.value("n")),
        phrases=WEIGHTED_PHRASES if sweep.dataset.weighted else PHRASES,
        positive=quoted(classes.roles["positive"]) if classes.roles else "",
        pos_label=repr(classes.pos_label) * positive_is_ambiguous(sweep.dataset),
        ranking=ranking_sentence(sweep),
        scores_rank=sweep.study.scores_rank,
        drifts=skill_changed(sweep.study) is not None,
        is_rule=is_rule,
    )


def chosen(sweep: ThresholdSweep) -> SetGoal | None:
    """Return the report's goal for the page, with any series that `choices` does not send."""
    if (goal := sweep.goal) is None or not sweep.study.has_slider:
        return None
    name, can_move = goal.arguments.get("maximize"), sweep.study.goal_can_move
    is_offered = name is None or (can_move and name in sweep.stops.optima)
    metric = None if is_offered else _metric(sweep, goal.own_metric)
    workload = money = row_prices = None
    if goal.kind == "max_flagged":
        flagged, low, high = estimate_series(sweep, "flag_rate")
        workload = Workload(*workload_limit(sweep.study, goal), flagged, (low, high))
    if (costs := sweep.costs) is not None:
        money = _money(costs, prices_in_words(sweep, costs.prices))
        row_prices = _row_prices(costs, price_clauses(sweep, costs.prices)) if can_move else None
    recorded = None if can_move else other_rows.series(sweep, goal.own_metric)
    return SetGoal(
        arguments=cast(GoalArguments, goal.arguments),
        threshold=goal.threshold if can_move else None,
        maximized=metric,
        workload=workload,
        money=money,
        row_prices=row_prices or None,
        recorded=recorded.now if recorded else None,
    )


def _row_prices(costs: CostTotals, clauses: dict[str, str]) -> dict[str, RowPrices]:
    """Return rounded sums of each price that differs by row, by its cell of the matrix."""
    places, by_cell = money_places(costs), {}
    for cell, price in costs.prices.of_cell.items():
        if isinstance(price, np.ndarray):
            flagged, passed = (
                NumberSeries(shown_money(costs, costs.cost_of(side, price)), places)
                for side in (OF_POSITIVES if cell in OF_POSITIVES else OF_NEGATIVES)
            )
            total = float(shown_money(costs, costs.if_all_were(cell, price)))
            by_cell[cell] = RowPrices(clauses[cell], flagged, passed, total, 10.0**-places)
    return by_cell


def _money(costs: CostTotals, prices: str) -> Money:
    """Return the cost and the saving at each stop. `prices` describes the prices in words."""
    baseline_flags, baseline_cost = costs.baseline
    saving, low, high = money_series(costs, costs.saving)
    return Money(
        prices=prices,
        flagging=baseline_flags,
        baseline=float(shown_money(costs, baseline_cost)),
        cost=money_series(costs, costs.cost)[0],
        saving=saving,
        low=low,
        high=high,
        outlook=NumberSeries(saving_certainty(costs), 0),
    )


def _metric(sweep: ThresholdSweep, name: str) -> GoalMetric:
    title = sweep.task.noun(name)
    return GoalMetric(title, *estimate_series(sweep, name), METRICS[name].is_decimal)


def _costs(sweep: ThresholdSweep) -> Costs:
    """Return the errors at each stop, and the class totals, which typed prices multiply.

    Without weights these are counts of rows, and `unit` is None. With weights, a high price would
    magnify an error from rounding to a fixed step. So they are then shares of the smaller class, to
    three significant digits, and `unit` is the size of that class in rows of average weight.
    """
    misses, alarms = (sweep.metrics.binary[cell].weight for cell in ("fn", "fp"))
    positives, negatives = binary_totals(sweep.study)
    places, unit = weight_places(sweep.dataset), None
    if sweep.dataset.weighted:
        total = positives + negatives
        smaller = max(min(positives, negatives), 1e-9 * total)  # so the page can encode the shares
        misses, alarms, totals = (
            np.round(list(map(significant, np.divide(sums, smaller).tolist())), SHARE_PLACES)
            for sums in (misses, alarms, [positives, negatives])
        )
        positives, negatives = totals.tolist()
        places, unit = SHARE_PLACES, significant(smaller * float(sweep.dataset.total.rows) / total)
    return Costs(
        misses=NumberSeries(misses, places),
        false_alarms=NumberSeries(alarms, places),
        positives=positives,
        negatives=negatives,
        unit=unit,
        rows=sweep.value("n", 0),
        outcomes=outcome_names(sweep),
        slack=COST_SLACK,
    )
