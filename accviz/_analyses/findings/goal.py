"""The verdict on a goal, and the finding that it is missed.

A reader of a file can type any goal, so the page's script has to judge it too. `web/goal.js` fills
in the same `PHRASES` by the same steps, and a browser test holds the two together.
"""

import math

from accviz._analyses.findings.advice import ranking
from accviz._analyses.goals import ChosenGoal, flagged_share
from accviz._analyses.rounding import PricedErrors
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._goal_phrases import PHRASES
from accviz._metrics.intervals import Estimate, proportion
from accviz._metrics.table import METRICS, Metrics
from accviz._tally import TOLERANCE
from accviz._wording import (
    Remark,
    Severity,
    amount,
    counted,
    decimal,
    exact,
    in_sentence,
    percent,
    places_apart,
    portion,
    quoted,
    sentences,
)

# A cost within this share of the least is about as good.
COST_SLACK = 0.05


def goal_verdict(sweep: ThresholdSweep, goal: ChosenGoal) -> Remark:
    """Judge the goal at the first stop."""
    if goal.minimum is not None:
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
    if goal is None or _keeps_its_limit(sweep, goal):
        return None
    how = "Set report.goal again to go back to its threshold." * (goal.threshold is not None)
    return goal_verdict(sweep, goal)._replace(how=how)


def miss_rates(metrics: Metrics) -> Estimate:
    """Estimate the positives' share of the rows that are not flagged."""
    return proportion(metrics.binary["fn"], metrics.binary["tn"])


def figure(metric: str, value: float, places: int) -> str:
    """Write a metric as a percentage with so many decimals, or a correlation as finely."""
    return decimal(value, places + 2) if METRICS[metric].is_correlation else percent(value, places)


def workload_limit(study: Study, goal: ChosenGoal) -> tuple[float, str]:
    """Give the share that may be flagged, and the limit in words."""
    given = goal.arguments["max_flagged"]
    share = flagged_share(study, given)
    if isinstance(given, float):
        return share, as_typed(share)
    return (
        share,
        f"{counted(given, 'row')}{' by weight' * study.dataset.weighted}, or {percent(share, 1)}",
    )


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
    if "confidence_level" in goal.arguments and _inherits(goal, metric, sweep.thresholds[0]):
        words["confidence"] = as_typed(goal.arguments["confidence_level"])
        sureness, is_sure = PHRASES.promised, True
    gains = next(gains for held, gains, _ in sweep.task.minimums if held == metric)
    other = PHRASES.beside.format(**_written(sweep, gains))
    return (
        ("good" if is_sure else "note") if is_met else "warning",
        (PHRASES.met if is_met else PHRASES.missed).format(**words),
        sentences(sureness.format(**words), "" if math.isnan(sweep.value(gains, 0)) else other),
    )


def _inherits(goal: ChosenGoal, metric: str, threshold: float) -> bool:
    """Tell whether a goal's promise holds here too. Recall can only rise under its threshold."""
    best = math.nan if goal.threshold is None else goal.threshold
    return bool(threshold <= best if metric == "recall" else threshold == best)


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
    miss, alarm = goal.arguments["cost"]["fn"], goal.arguments["cost"]["fp"]
    assert goal.threshold is not None
    errors, at_best = (
        PricedErrors.of(sweep.study, each)
        for each in (sweep.metrics, sweep.study.metrics(goal.threshold))
    )
    cost, least = errors.cost(miss, alarm), at_best.cost(miss, alarm)
    other = min(miss * errors.positives, alarm * errors.negatives)
    # Flagging a row pays where its chance of being positive is above this.
    break_even = alarm / (miss + alarm)
    if other == miss * errors.positives:
        what, is_sure = "nothing", sweep.metrics["precision"].low[0] > break_even
    else:
        what, is_sure = "everything", miss_rates(sweep.metrics).high[0] < break_even
    saves = cost < other * (1 - 1e-9)
    words = {"miss": exact(miss), "alarm": exact(alarm), "what": what}
    words["positive"] = quoted(sweep.dataset.classes.roles["positive"])
    costs = {"cost": cost, "least": least, "other": other}
    words |= {name: amount(errors.shown(each)) for name, each in costs.items()}
    words["saving"] = portion(1 - cost / other) if saves else ""
    is_sure = saves and bool(is_sure) and sweep.study.scores_rank
    saving = PHRASES.saves if is_sure else PHRASES.may_save if saves else PHRASES.saves_nothing
    is_cheapest = cost <= least or words["cost"] == words["least"]
    return (
        "good" if is_sure and cost <= (1 + COST_SLACK) * least else "note" if saves else "warning",
        (PHRASES.cheapest if is_cheapest else PHRASES.costlier).format(**words),
        saving.format(**words),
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


def as_typed(share: float) -> str:
    """Write a share as the percentage that the user would type."""
    return f"{exact(round(100 * share, 9))}%"
