"""The verdict on a goal, and the finding that it is missed.

The reader of a saved file can type any goal, so the page's script has to judge goals too.
`_render/web/goal.js` fills in the same `PHRASES` by the same steps, and a browser test checks that
the two agree word for word. Everything here is judged at the sweep's first stop, unless it says so.
"""

import math

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal, flagged_share
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Integers
from accviz._findings.advice import ranking_clause
from accviz._findings.rounding import shown_money
from accviz._findings.subgroups import has_drifted
from accviz._inputs.columns.prices import REVIEW, Prices
from accviz._metrics.table import METRICS
from accviz._text.goal_phrases import PHRASES, WEIGHTED_PHRASES
from accviz._text.phrases import InPython, Keyword
from accviz._text.wording import (
    Remark,
    as_typed,
    counted,
    decimal,
    exact,
    format_money,
    in_sentence,
    in_words,
    percent,
    places_apart,
    portion,
    quoted,
    sentences,
)

# A cost that exceeds the lowest by no more than this share counts as about as good.
COST_SLACK = 0.05

MAY_SAVE, SURELY_SAVES = 1, 2  # the codes that `saving_certainty` returns, besides 0
# The name of each cell of a binary confusion matrix. {} stands for the positive class.
OUTCOMES = {
    "fn": "a missed {}",
    "fp": "a false alarm",
    "tp": "a found {}",
    "tn": "a correctly passed row",
}


def goal_verdict(sweep: ThresholdSweep, goal: ChosenGoal) -> Remark:
    """Return the verdict on a goal. It is always a warning if the scores do not clearly rank."""
    if goal.is_per_label:
        remark = _judge_per_label(sweep, goal)
    elif goal.minimum is not None:
        remark = _judge_minimum(sweep, goal, *goal.minimum)
    else:
        judge = {"cost": _judge_cost, "max_flagged": _judge_workload}.get(goal.kind, _judge_maximum)
        remark = judge(sweep, goal)
        remark = remark._replace(detail=sentences(remark.detail, _recall_and_precision(sweep)))
    severity = remark.severity if sweep.study.scores_rank else "warning"
    return Remark(severity, remark.headline, sentences(remark.detail, ranking_sentence(sweep)))


def ranking_sentence(sweep: ThresholdSweep) -> str:
    """Return the sentence on how well the scores rank that ends a verdict on a goal, or ""."""
    if clause := ranking_clause(sweep.study):
        return f"{clause}."
    return "" if sweep.study.scores_rank else "The scores do not clearly rank the rows."


def goal_missed(sweep: ThresholdSweep) -> Remark | None:
    """Warn if, on these rows, the threshold breaks the goal's limit or saves nothing."""
    goal, costs = sweep.goal, sweep.costs
    if goal is None or goal.is_per_label:
        return None
    if _meets_limit(sweep, goal) and (costs is None or saving_certainty(costs)[0] >= MAY_SAVE):
        return None
    how = InPython(
        "Set report.goal again to go back to its threshold.",
        otherwise=("Leave out ", Keyword("threshold"), " to use the goal’s own threshold."),
    )
    return goal_verdict(sweep, goal)._replace(
        how="" if goal.threshold in (None, sweep.current) else how
    )


def format_metric(metric: str, value: float, places: int) -> str:
    """Write a percentage with `places` decimals, or a metric such as kappa as a decimal as fine."""
    return decimal(value, places + 2) if METRICS[metric].is_decimal else percent(value, places)


def workload_limit(study: Study, goal: ChosenGoal) -> tuple[float, str]:
    """Return the share of the rows that a `max_flagged` goal allows, and that limit in words."""
    limit = goal.arguments["max_flagged"]
    share = flagged_share(study, limit)
    if isinstance(limit, float):
        return share, as_typed(share)
    rows = counted(limit, "row") + (" by weight" if study.dataset.weighted else "")
    return share, f"{rows}, or {percent(share, 1)}"


def _meets_limit(sweep: ThresholdSweep, goal: ChosenGoal) -> bool:
    """Return whether a workload limit or a minimum holds on these rows. Other goals always do."""
    return not goal.has_limit or goal.is_met_by(sweep.value(goal.own_metric, 0), sweep.study)


def _judge_workload(sweep: ThresholdSweep, goal: ChosenGoal) -> Remark:
    share, limit = workload_limit(sweep.study, goal)
    flagged = sweep.value("flag_rate", 0)
    if _meets_limit(sweep, goal):
        return Remark("note", PHRASES.within_limit.format(value=percent(flagged, 1), limit=limit))
    value = percent(flagged, places_apart(flagged, share, 1))
    return Remark("warning", PHRASES.over_limit.format(value=value, limit=limit))


def _metric_fields(sweep: ThresholdSweep, metric: str, places: int | None = None) -> dict[str, str]:
    """Return the text for a phrase's fields {metric}, {value}, {low} and {high}."""
    places = sweep.places(0) if places is None else places
    numbers = zip(("value", "low", "high"), sweep.metrics[metric][0].parts, strict=True)
    fields = {name: format_metric(metric, float(number), places) for name, number in numbers}
    return fields | {"metric": sweep.task.noun(metric)}


def _judge_minimum(sweep: ThresholdSweep, goal: ChosenGoal, metric: str, minimum: float) -> Remark:
    """Judge a minimum by the metric's value, and how sure that is by its 95% interval.

    Where the goal's guarantee covers this threshold, quote the guarantee in place of the interval.
    """
    if math.isnan(sweep.value(metric, 0)):
        return Remark("warning", PHRASES.no_value.format(**_metric_fields(sweep, metric)))
    estimate, is_met, places = sweep.metrics[metric][0], _meets_limit(sweep, goal), sweep.places(0)
    is_sure = bool(estimate.low >= minimum if is_met else estimate.high < minimum)
    if is_met:
        certainty = PHRASES.surely_met if is_sure else PHRASES.barely_met
    else:
        certainty = PHRASES.surely_missed if is_sure else PHRASES.barely_missed
        places = places_apart(float(estimate.value), minimum, places)
    fields = _metric_fields(sweep, metric, places) | {"minimum": as_typed(minimum)}
    if goal.is_guarantee and _guarantee_covers(goal, metric, sweep.thresholds[0]):
        fields["confidence"] = as_typed(goal.arguments["confidence_level"])
        is_sure = not has_drifted(sweep)
        certainty = PHRASES.guaranteed if is_sure else PHRASES.guaranteed_but_drifts
    constant = constant_answer(sweep, 0) if is_met else ""
    detail = constant or certainty.format(**fields)
    if not math.isnan(sweep.value(goal.optimised, 0)):
        detail = sentences(detail, PHRASES.beside.format(**_metric_fields(sweep, goal.optimised)))
    headline = (PHRASES.met if is_met else PHRASES.missed).format(**fields)
    if constant or not is_met:
        return Remark("warning", headline, detail)
    return Remark("good" if is_sure else "note", headline, detail)


def constant_answer(sweep: ThresholdSweep, stop: int) -> str:
    """Return a sentence if a binary model flags every row or none, and otherwise ""."""
    if sweep.task.defers or not sweep.has("specificity"):
        return ""
    phrases = {(1.0, 0.0): PHRASES.only_by_flagging_all, (0.0, 1.0): PHRASES.only_by_flagging_none}
    return phrases.get((sweep.value("recall", stop), sweep.value("specificity", stop)), "")


def _guarantee_covers(goal: ChosenGoal, metric: str, threshold: float) -> bool:
    """Return whether the guarantee for the goal's own threshold also holds at `threshold`.

    Recall cannot fall at a lower threshold, nor specificity at a higher one. Other metrics can.
    """
    chosen = math.nan if goal.threshold is None else goal.threshold
    is_safer = {"recall": threshold < chosen, "specificity": threshold > chosen}.get(metric)
    return bool(is_safer or threshold == chosen)


def _judge_maximum(sweep: ThresholdSweep, goal: ChosenGoal) -> Remark:
    metric = goal.arguments["maximize"]
    value, fields = sweep.value(metric, 0), _metric_fields(sweep, metric)
    if math.isnan(value):
        return Remark("warning", PHRASES.no_value.format(**fields))
    best = value if goal.threshold is None else sweep.study.metrics(goal.threshold).value(metric)[0]
    fields["best"] = format_metric(metric, float(best), sweep.places(0))
    headline = PHRASES.best if fields["best"] == fields["value"] else PHRASES.short_of_best
    return Remark("note", headline.format(**fields), PHRASES.interval.format(**fields))


def _judge_cost(sweep: ThresholdSweep, goal: ChosenGoal) -> Remark:
    """Judge the saving against the cheaper of flagging everything and flagging nothing.

    The verdict is good if the saving's 95% interval lies above 0, and the cost is near the lowest.
    """
    costs = sweep.costs
    assert costs is not None
    assert goal.threshold is not None
    at_best = CostTotals(sweep.study.metrics(goal.threshold), costs.prices).saving.value[0]
    baseline_flags, baseline = costs.baseline
    totals = np.array([*costs.saving[0].parts, at_best, baseline, costs.cost.value[0]])
    saving, low, high, best_saving, baseline, cost = shown_money(costs, totals).tolist()
    fields = dict(zip(("saving", "low", "high"), format_money([saving, low, high], 2), strict=True))
    sign = -1 if cost < 0 and baseline <= 0 else 1  # negative costs are worded as gains
    amounts = format_money([sign * cost, sign * baseline], 4 if abs(baseline) < 10_000 else 3)
    fields |= {"cost": amounts[0], "other": amounts[1], "rows": counted(sweep.value("n", 0), "row")}
    fields |= {"what": baseline_flags, "prices": prices_in_words(sweep, costs.prices)}
    fields["best"] = format_money([best_saving, saving], 2)[0]
    outlook = saving_certainty(costs)[0]
    saves, is_sure = outlook >= MAY_SAVE, outlook >= SURELY_SAVES and sweep.study.scores_rank
    phrases = WEIGHTED_PHRASES if sweep.dataset.weighted else PHRASES
    is_near_best = best_saving - saving <= COST_SLACK * abs(baseline - best_saving)
    return Remark(
        "good" if is_sure and is_near_best else "note" if saves else "warning",
        (PHRASES.saves if saves else PHRASES.saves_nothing).format(**fields),
        sentences(
            PHRASES.could_be_luck if saves and not is_sure else "",
            PHRASES.loses.format(loss=format_money([-saving], 2)[0]) if saving < 0 else "",
            (phrases.totals if sign > 0 else phrases.gains).format(**fields),
            PHRASES.saves_more.format(**fields) if best_saving > max(saving, 0) else "",
        ),
    )


def saving_certainty(costs: CostTotals) -> Integers:
    """Return a code for each threshold that says how sure the saving is.

    It is 0 if the rounded saving is not positive, `SURELY_SAVES` if the whole 95% interval is
    positive too, and otherwise `MAY_SAVE`.
    """
    saves = shown_money(costs, costs.saving.value) > 0
    return np.add(saves, saves & (costs.saving.low > 0), dtype=np.intp)


def prices_in_words(sweep: ThresholdSweep, prices: Prices) -> str:
    """Return all the prices in words: "a missed “bad” costs 10 and a false alarm …"."""
    clauses = list(price_clauses(sweep, prices).values())
    return in_words(clauses, len(clauses))


def price_clauses(sweep: ThresholdSweep, prices: Prices) -> dict[str, str]:
    """Return a clause such as "a false alarm costs 2" for each cell that has a price."""
    outcomes, clauses = outcome_names(sweep) | {REVIEW: "a review"}, {}
    for cell in (cell for cell in outcomes if cell in prices.given):
        price, by_row = prices.given[cell], prices.of_cell[cell]
        verb = "gains" if np.min(by_row) < 0 and np.max(by_row) <= 0 else "costs"
        if isinstance(price, float):
            how_much = f"{abs(price):,.15g}"
        elif isinstance(price, str):
            how_much = f"its {quoted(price)}"
        else:  # a Series keeps its name through arithmetic, so that name says nothing
            how_much = "a price given for each row"
        clauses[cell] = sentences(outcomes[cell], verb, how_much)
    return clauses


def outcome_names(sweep: ThresholdSweep) -> dict[str, str]:
    """Return a name for each cell of a binary confusion matrix, such as "a missed “bad”"."""
    positive = sweep.positive_name
    return {cell: name.format(positive) for cell, name in OUTCOMES.items()}


def goal_in_words(sweep: ThresholdSweep, goal: ChosenGoal, drifted: bool = False) -> str:
    """Return a goal as a clause, such as "with recall of at least 80%".

    With `drifted`, a guarantee is not said to cover new data.
    """
    if goal.minimum is not None:
        metric, minimum = goal.minimum
        guarantee = ""
        if goal.is_guarantee:
            guarantee = f" guaranteed for {'rows like these' if drifted else 'new data'}"
        return f"with {metric} of at least {as_typed(minimum)}{guarantee}"
    if goal.prices is not None:
        return f"where {prices_in_words(sweep, goal.prices)}"
    if goal.kind == "max_flagged":
        most = goal.arguments["max_flagged"]
        limit = f"{as_typed(most)} of the rows" if isinstance(most, float) else counted(most, "row")
        return f"flagging at most {limit}{' by weight' if sweep.dataset.weighted else ''}"
    # A single label's accuracy is plain accuracy, and not the task's "exact match".
    title = METRICS[goal.optimised].title if sweep.dataset.label_thresholds else None
    return f"each at its best {in_sentence(title or sweep.task.title(goal.optimised))}"


def _judge_per_label(sweep: ThresholdSweep, goal: ChosenGoal) -> Remark:
    """Compare F1 at the labels' own thresholds with F1 at the default threshold for all."""
    shared, places = sweep.study.of_scores, sweep.places(0)
    macro, micro = (
        f"{sweep.percent(name, 0)}, against {percent(shared.undeferred.value(name)[0], places)}"
        for name in ("f1_macro", "f1_micro")
    )
    drifted = goal.is_guarantee and has_drifted(sweep)
    headline = f"Each label has its own threshold, {goal_in_words(sweep, goal, drifted)}."
    detail = f"Macro F1 is {macro} with {exact(shared.start)} for all labels. Micro F1 is {micro}."
    return Remark("note", headline, detail)


def _recall_and_precision(sweep: ThresholdSweep) -> str:
    if not sweep.has("recall") or math.isnan(sweep.value("recall", 0)):
        return ""
    if math.isnan(sweep.value("precision", 0)):
        return PHRASES.flags_nothing
    recall, precision = (portion(sweep.value(name, 0)) for name in ("recall", "precision"))
    positive = sweep.positive_name
    return PHRASES.finds.format(recall=recall, precision=precision, positive=positive)
