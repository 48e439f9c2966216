"""Judge each later model's difference from the first model against requirements."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from accviz._analyses.comparison import READ_AS_PROBABILITIES, PairedComparison
from accviz._analyses.comparison.changes import (
    ClassChange,
    on_rows,
    position_in,
    subgroup_test,
    worst_first,
)
from accviz._analyses.comparison.differences import at_fixed_thresholds, has_exact_test
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.unseen import unseen_change
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.requirements.outcomes import (
    NEEDS_PRICES,
    CheckOutcome,
    RequirementResult,
    judge_estimate,
    judge_warnings,
    missing_metric_error,
    unless_in_doubt,
)
from accviz._findings.requirements.parsing import Requirement
from accviz._findings.requirements.scopes import Scope, name_of_whole, scopes_of
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate
from accviz._text.phrases import InPython, OnCommandLine, Phrase, Sentences

_OR_ANOTHER = Sentences(OnCommandLine("Require another metric."), READ_AS_PROBABILITIES)
_CURES: dict[str, Phrase] = {
    "scores": Sentences("It needs scores from every model.", _OR_ANOTHER),
    "probabilities": Sentences("It needs probabilities from every model.", _OR_ANOTHER),
    "prices": InPython(
        "It needs prices: pass the same cost goal to every report, as goal=.", NEEDS_PRICES
    ),
}


def judge_comparison(
    assessor: ComparisonAssessor, required: Sequence[Requirement], on: str
) -> CheckOutcome:
    """Judge each later model against each requirement.

    A model that meets them all still fails if it clearly misses the goal, and for any class that it
    has lost, unless one of them says how much of that class it may lose.
    """
    comparison, judged, covered = assessor.comparison, list[RequirementResult](), set[int | None]()
    first, *later = comparison.models
    by_class = cache(lambda: {(c.model, c.position): c for c in assessor.classes})
    for requirement in required:
        if not requirement.metric:
            judged += [judge_warnings(requirement, assessor.findings_of(m), m.name) for m in later]
            continue
        scopes = scopes_of(requirement, first.sweep)
        covered.update(_class_whose_loss_is_bounded(scope, first) for scope in scopes)
        for model, scope in product(later, scopes):
            if scope.position is not None and requirement.metric == "recall":
                difference = _interval_of(by_class()[model, scope.position])
            else:
                difference = _difference(comparison, model, scope)
            dataset = model.sweep.dataset
            result = judge_estimate(scope, difference, on, dataset, model.costs, model.name)
            if result.outcome == "pass" and _hides_a_loss(requirement, difference, required):
                result = replace(result, outcome="fail", is_reversed=True)
            judged.append(result)
    for model in [] if assessor.doubts else later:
        if all(result.outcome == "pass" for result in judged if result.model == model.name):
            lost = worst_first([c for c in assessor.classes if c.model is model and c.is_lost])
            judged += [_lost_class(first, c) for c in lost if c.position not in covered]
            judged += [_missed_goal(model)] * (model.surely_misses_goal or model.is_out_of_reach)
    doubts = [doubt for doubts in assessor.doubts.values() for doubt in doubts]
    return CheckOutcome(unless_in_doubt(judged, doubts), first.sweep.dataset.classes, doubts)


def _hides_a_loss(
    requirement: Requirement, change: Estimate, required: Sequence[Requirement]
) -> bool:
    """Return whether "no worse" was written the wrong way round, and the right way is not met.

    `log_loss >= -0.01` and `roc_auc <= 0.01` limit only a gain, so any worse model meets them. That
    is taken to be meant only if another requirement limits the loss. A limit of 0 is no tolerance,
    and asks for a worse model, as in an ablation.
    """
    better = PairedComparison.direction(requirement.metric)
    limits_gain = requirement.sign[0] == ("<" if better > 0 else ">")
    tolerance, most_lost = better * requirement.limit, -change.low if better > 0 else change.high
    limits_loss = any(
        (other.metric, other.selector) == (requirement.metric, requirement.selector)
        and other.sign[0] != requirement.sign[0]
        for other in required
    )
    return bool(limits_gain and not limits_loss and 0 < tolerance < most_lost)


def _class_whose_loss_is_bounded(scope: Scope, first: ComparedModel) -> int | None:
    """Return the position of the class whose fall in recall a requirement limits, if any."""
    required, positive = scope.requirement, first.sweep.dataset.classes.positive
    bound = required.metric + required.sign[0]
    if scope.position is not None or scope.subgroup is not None or positive is None:
        return scope.position if bound == "recall>" else None
    negative = 1 - positive
    return {"recall>": positive, "specificity>": negative, "false_positive_rate<": negative}.get(
        bound
    )


def _missed_goal(model: ComparedModel) -> RequirementResult:
    return RequirementResult(
        Requirement("the goal"),
        1,
        math.nan,
        math.nan,
        "fail",
        model.name,
        ["goal-missed"],
        is_unasked=True,
    )


def _interval_of(change: ClassChange) -> Estimate:
    return Estimate(*map(np.asarray, (change.difference, change.low, change.high)))


def _lost_class(first: ComparedModel, change: ClassChange) -> RequirementResult:
    name = first.sweep.dataset.classes.names[change.position]
    numbers = change.difference, change.low, change.high
    return RequirementResult(
        Requirement(f"recall[{name}]", "recall", ">=", 0, name),
        *numbers,
        outcome="fail",
        model=change.model.name,
        shown=numbers,
        is_unasked=True,
    )


def _difference(comparison: PairedComparison, later: ComparedModel, scope: Scope) -> Estimate:
    """Return the change in the required metric from the first model to a later one.

    Where two models agree on nearly every row, an approximate interval is too narrow to show that
    one is at most a little worse. So unless the test is exact, the interval's half-width is at
    least the change that could hide in kinds of rows that this sample lacks.
    """
    first = comparison.models[0]
    a, b, of_whole = first, later, name_of_whole(scope, first.sweep)
    if scope.position is not None and not later.sweep.dataset.classes.roles:
        of_whole = None  # as where the later model also gives answers that are neither class
    metric = of_whole or scope.requirement.metric
    if of_whole is None and scope.position is not None:
        if (
            first.sweep.dataset.classes.labels[scope.position]
            not in later.sweep.dataset.classes.labels
        ):
            return Estimate.bare(math.nan)
        a, b = (m.one_vs_rest(position_in(m, first, scope.position)) for m in (first, later))
    for model in (a, b):
        if metric not in model.metric_names:
            raise missing_metric_error(
                scope.requirement, model.sweep, _CURES, f" for {model.name!r}"
            )
    if of_whole is None:
        if math.isnan(b.value(metric) - a.value(metric)):
            return Estimate.bare(math.nan)
        change = at_fixed_thresholds(a, b, metric).interval(SIGNIFICANCE)
    elif scope.subgroup is None:
        change = comparison.pair(a, b, comparison.check_metric(metric, "requirement")).difference
    else:
        comparison.check_metric(metric, "requirement")
        a, b = (on_rows(model, scope.subgroup.rows, metric) for model in (first, later))
        change = subgroup_test(comparison, later, (a, b), metric).interval(SIGNIFICANCE)
    if has_exact_test(metric) and not comparison.needs_resampling(first, later, metric):
        return change
    half_width = unseen_change(a.with_prices, metric)
    low, high = change.value - half_width, change.value + half_width
    return Estimate(change.value, np.minimum(change.low, low), np.maximum(change.high, high))
