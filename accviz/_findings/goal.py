"""The verdict on a goal, and the finding that it is missed.

A reader of a file can type any goal, so the page's script has to judge it too. `web/goal.js` fills
in the same `PHRASES` by the same steps, and a browser test holds the two together.
"""

import math

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal, flagged_share
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Integers
from accviz._data.tally import TOLERANCE
from accviz._findings.advice import ranking
from accviz._findings.rounding import shown_money
from accviz._findings.subgroups import skill_changed
from accviz._inputs.columns.prices import CELLS
from accviz._metrics.table import METRICS
from accviz._text.goal_phrases import PHRASES, WEIGHTED_PHRASES
from accviz._text.phrases import InPython, Keyword
from accviz._text.wording import (
    Remark,
    Severity,
    as_typed,
    counted,
    decimal,
    exact,
    in_sentence,
    in_words,
    percent,
    places_apart,
    portion,
    quoted,
    roughly,
    sentences,
)

# A cost within this share of the least is about as good.
COST_SLACK = 0.05

MAY_SAVE, SURELY_SAVES = 1, 2  # as `outlooks` gives them
OUTCOMES = {
    "fn": "a missed {}",
    "fp": "a false alarm",
    "tp": "a found {}",
    "tn": "a rightly passed row",
}


def goal_verdict(sweep: ThresholdSweep, goal: ChosenGoal) -> Remark:
    """Judge the goal at the first stop."""
    if goal.is_per_label:
        severity, headline, detail = _of_each_label(sweep, goal)
    elif goal.minimum is not None:
        severity, headline, detail = _of_minimum(sweep, goal, *goal.minimum)
    else:
        judge = {"cost": _of_cost, "max_flagged": _of_workload}.get(goal.kind, _of_maximum)
        severity, headline, detail = judge(sweep, goal)
        detail = sentences(detail, _outcome(sweep))
    severity = severity if sweep.study.scores_rank else "warning"
    return Remark(severity, headline, sentences(detail, on_ranking(sweep)))


def on_ranking(sweep: ThresholdSweep) -> str:
    """Say how the scores rank, as a verdict on a goal ends."""
    opening = ranking(sweep.study)
    if not (opening or sweep.study.scores_rank):
        opening = "The scores do not clearly rank the rows"
    return opening and f"{opening}."


def goal_missed(sweep: ThresholdSweep) -> Remark | None:
    """The first stop does not meet the goal's limit on these rows."""
    goal = sweep.goal
    if goal is None or goal.is_per_label or _keeps_its_limit(sweep, goal):
        return None
    how = InPython(
        "Set report.goal again to go back to its threshold.",
        otherwise=("Leave out ", Keyword("threshold"), " to use the goal’s own threshold."),
    )
    return goal_verdict(sweep, goal)._replace(how="" if goal.threshold is None else how)


def figure(metric: str, value: float, places: int) -> str:
    """Write a metric as a percentage with so many decimals, or a correlation as finely."""
    return decimal(value, places + 2) if METRICS[metric].is_decimal else percent(value, places)


def workload_limit(study: Study, goal: ChosenGoal) -> tuple[float, str]:
    """Give the share that may be flagged, and the limit in words."""
    given = goal.arguments["max_flagged"]
    share = flagged_share(study, given)
    if isinstance(given, float):
        return share, as_typed(share)
    rows = counted(given, "row") + " by weight" * study.dataset.weighted
    return share, f"{rows}, or {percent(share, 1)}"


def _keeps_its_limit(sweep: ThresholdSweep, goal: ChosenGoal) -> bool:
    if goal.kind == "max_flagged":
        return sweep.value("flag_rate", 0) <= workload_limit(sweep.study, goal)[0] + TOLERANCE
    return goal.minimum is None or _meets(sweep, *goal.minimum)


def _of_workload(sweep: ThresholdSweep, goal: ChosenGoal) -> tuple[Severity, str, str]:
    share, limit = workload_limit(sweep.study, goal)
    flagged = sweep.value("flag_rate", 0)
    if _keeps_its_limit(sweep, goal):
        return "note", PHRASES.within_limit.format(value=percent(flagged, 1), limit=limit), ""
    value = percent(flagged, places_apart(flagged, share, 1))
    return "warning", PHRASES.over_limit.format(value=value, limit=limit), ""


def _meets(sweep: ThresholdSweep, metric: str, minimum: float) -> bool:
    return sweep.value(metric, 0) >= minimum - TOLERANCE


def _written(sweep: ThresholdSweep, metric: str, places: int | None = None) -> dict[str, str]:
    estimate = sweep.metrics[metric][0]
    places = sweep.places(0) if places is None else places
    figures = {name: figure(metric, float(each), places) for name, each in vars(estimate).items()}
    return figures | {"metric": in_sentence(sweep.task.title(metric))}


def _of_minimum(
    sweep: ThresholdSweep, goal: ChosenGoal, metric: str, minimum: float
) -> tuple[Severity, str, str]:
    if math.isnan(sweep.value(metric, 0)):
        return "warning", PHRASES.no_value.format(**_written(sweep, metric)), ""
    estimate, is_met = sweep.metrics[metric][0], _meets(sweep, metric, minimum)
    is_sure = bool(estimate.low >= minimum if is_met else estimate.high < minimum)
    places = sweep.places(0)
    if not is_met:
        places = places_apart(float(estimate.value), minimum, places)
    words = _written(sweep, metric, places) | {"minimum": as_typed(minimum)}
    if is_met:
        sureness = PHRASES.surely_met if is_sure else PHRASES.barely_met
    else:
        sureness = PHRASES.surely_missed if is_sure else PHRASES.barely_missed
    if goal.is_guarantee and _inherits(goal, metric, sweep.thresholds[0]):
        words["confidence"] = as_typed(goal.arguments["confidence_level"])
        is_sure = skill_changed(sweep.study) is None
        sureness = PHRASES.promised if is_sure else PHRASES.promised_but_drifts
    gains = goal.optimised
    other = PHRASES.beside.format(**_written(sweep, gains))
    constant = _constant_answer(sweep) * is_met
    return (
        ("good" if is_sure else "note") if is_met and not constant else "warning",
        (PHRASES.met if is_met else PHRASES.missed).format(**words),
        sentences(
            constant or sureness.format(**words), "" if math.isnan(sweep.value(gains, 0)) else other
        ),
    )


def _constant_answer(sweep: ThresholdSweep) -> str:
    """Say so if a binary model gives every row the same answer at the first stop."""
    if sweep.task.defers or not sweep.has("specificity"):
        return ""
    rates = sweep.value("recall", 0), sweep.value("specificity", 0)
    phrases = {(1.0, 0.0): PHRASES.only_by_flagging_all, (0.0, 1.0): PHRASES.only_by_flagging_none}
    return phrases.get(rates, "")


def _inherits(goal: ChosenGoal, metric: str, threshold: float) -> bool:
    """Tell whether a goal's promise holds here too. Recall and specificity each rise one way."""
    best = math.nan if goal.threshold is None else goal.threshold
    is_safer = {"recall": threshold < best, "specificity": threshold > best}.get(metric)
    return bool(is_safer or threshold == best)


def _of_maximum(sweep: ThresholdSweep, goal: ChosenGoal) -> tuple[Severity, str, str]:
    metric = goal.arguments["maximize"]
    value, words = sweep.value(metric, 0), _written(sweep, metric)
    if math.isnan(value):
        return "warning", PHRASES.no_value.format(**words), ""
    best = value if goal.threshold is None else sweep.study.metrics(goal.threshold).value(metric)[0]
    words["best"] = figure(metric, float(best), sweep.places(0))
    headline = PHRASES.best if words["best"] == words["value"] else PHRASES.short_of_best
    return "note", headline.format(**words), PHRASES.interval.format(**words)


def _of_cost(sweep: ThresholdSweep, goal: ChosenGoal) -> tuple[Severity, str, str]:
    costs = sweep.costs
    assert costs is not None
    assert goal.threshold is not None
    at_best = CostTotals(sweep.study.metrics(goal.threshold), costs.prices).saving.value[0]
    what, baseline = costs.baseline
    totals = [
        *(each[0] for each in vars(costs.saving).values()),
        at_best,
        baseline,
        costs.cost.value[0],
    ]
    saving, low, high, most, other, cost = shown_money(costs, totals).tolist()
    words = dict(zip(("saving", "low", "high"), roughly([saving, low, high], 2), strict=True))
    sign = -1 if cost < 0 >= other else 1
    amounts = roughly([sign * cost, sign * other], 4 if abs(other) < 10_000 else 3)
    words |= zip(("cost", "other"), amounts, strict=True)
    words |= {"what": what, "prices": prices_in_words(sweep, goal)}
    words |= {"rows": counted(sweep.value("n", 0), "row"), "best": roughly([most, saving], 2)[0]}
    saves, is_sure = (bool(outlooks(costs)[0] >= level) for level in (MAY_SAVE, SURELY_SAVES))
    is_sure &= sweep.study.scores_rank
    phrases = WEIGHTED_PHRASES if sweep.dataset.weighted else PHRASES
    is_near_best = most - saving <= COST_SLACK * abs(other - most)
    return (
        "good" if is_sure and is_near_best else "note" if saves else "warning",
        (PHRASES.saves if saves else PHRASES.saves_nothing).format(**words),
        sentences(
            PHRASES.could_be_luck * (saves and not is_sure),
            PHRASES.loses.format(loss=roughly([-saving], 2)[0]) * (saving < 0),
            (phrases.totals if sign > 0 else phrases.gains).format(**words),
            PHRASES.saves_more.format(**words) * (most > max(saving, 0)),
        ),
    )


def outlooks(costs: CostTotals) -> Integers:
    """Say at each threshold how surely the model saves enough to be shown."""
    saves = shown_money(costs, costs.saving.value) > 0
    return np.add(saves, saves & (costs.saving.low > 0), dtype=np.intp)


def prices_in_words(sweep: ThresholdSweep, goal: ChosenGoal) -> str:
    """Say what each outcome costs or gains, as in "a missed “bad” costs its “amount”"."""
    return in_words(list(price_clauses(sweep, goal).values()), len(CELLS))


def price_clauses(sweep: ThresholdSweep, goal: ChosenGoal) -> dict[str, str]:
    """Give those words for each cell that has a price."""
    assert goal.prices is not None
    given, outcomes, clauses = goal.prices.given, outcome_names(sweep), {}
    for cell in filter(given.__contains__, CELLS):
        price, by_row = given[cell], goal.prices.of_cell[cell]
        verb = "gains" if np.min(by_row) < 0 >= np.max(by_row) else "costs"
        if isinstance(price, float):
            how_much = f"{abs(price):,.15g}"
        elif isinstance(price, str):
            how_much = f"its {quoted(price)}"
        else:  # a Series keeps its name through arithmetic, so it may not be that column itself
            name = getattr(price, "name", None)
            how_much = "its own amount" + f" (from {quoted(str(name))})" * isinstance(name, str)
        clauses[cell] = sentences(outcomes[cell], verb, how_much)
    return clauses


def outcome_names(sweep: ThresholdSweep) -> dict[str, str]:
    """Name each cell of a binary matrix, as in "a missed “bad”"."""
    positive = quoted(sweep.dataset.classes.roles["positive"])
    return {cell: name.format(positive) for cell, name in OUTCOMES.items()}


def goal_in_words(sweep: ThresholdSweep, goal: ChosenGoal) -> str:
    """Word a goal's limit or prices, as in "with recall of at least 80%"."""
    if goal.minimum is not None:
        held, least = goal.minimum
        promised = " promised for new data" * goal.is_guarantee
        return f"with {held} of at least {as_typed(least)}{promised}"
    if goal.prices is not None:
        return f"where {prices_in_words(sweep, goal)}"
    if goal.kind == "max_flagged":
        most = goal.arguments["max_flagged"]
        limit = f"{as_typed(most)} of the rows" if isinstance(most, float) else counted(most, "row")
        return f"flagging at most {limit}{' by weight' * sweep.dataset.weighted}"
    title = METRICS[goal.optimised].title if sweep.dataset.label_thresholds else None
    return f"each at its best {in_sentence(title or sweep.task.title(goal.optimised))}"


def _of_each_label(sweep: ThresholdSweep, goal: ChosenGoal) -> tuple[Severity, str, str]:
    usual = sweep.study.of_scores
    before, places = usual.undeferred, sweep.places(0)
    macro, micro = (
        f"{sweep.percent(name, 0)}, against {percent(before.value(name)[0], places)}"
        for name in ("f1_macro", "f1_micro")
    )
    return (
        "note",
        f"The labels have thresholds of their own, {goal_in_words(sweep, goal)}.",
        f"Macro F1 is {macro} at {exact(usual.start)} for all. Micro F1 is {micro}.",
    )


def _outcome(sweep: ThresholdSweep) -> str:
    if not sweep.has("recall") or math.isnan(sweep.value("recall", 0)):
        return ""
    recall, precision = sweep.value("recall", 0), sweep.value("precision", 0)
    if math.isnan(precision):
        return PHRASES.flags_nothing
    positive = quoted(sweep.dataset.classes.roles["positive"])
    return PHRASES.finds.format(
        recall=portion(recall), precision=portion(precision), positive=positive
    )
