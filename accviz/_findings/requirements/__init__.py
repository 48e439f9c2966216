"""Judge a report or a review zone against requirements such as "recall >= 0.8".

A requirement passes if the whole 95% interval meets it, fails if none of the interval does, and is
otherwise "unsure". One that the report's own guarantee covers passes too. With `on="value"` the
point estimate decides.

`parsing` reads the text, `scopes` finds what its brackets name, and `outcomes` judges one estimate.
`of_comparison` judges the differences between models.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from accviz._analyses.class_estimates import against_rest, allowing_for_choice
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.zone import Zone
from accviz._analyses.zone.goal import EXAMPLE_ZONE_PRICES
from accviz._data.tally import TOLERANCE, share
from accviz._errors import InputError, listing
from accviz._findings import findings
from accviz._findings.doubts import input_doubts
from accviz._findings.requirements.outcomes import (
    NEEDS_PRICES,
    CheckOutcome,
    judge_estimate,
    judge_warnings,
    missing_metric_error,
    unless_in_doubt,
)
from accviz._findings.requirements.parsing import Requirement
from accviz._findings.requirements.scopes import Scope, name_of_whole, scopes_of
from accviz._findings.subgroups import has_drifted
from accviz._findings.zone import ZoneAssessor
from accviz._metrics.table import METRICS
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate
from accviz._text.phrases import InPython, Keyword, OnCommandLine, Phrase

# What to pass to get a metric that a report lacks, by what the metric needs.
_CURES: dict[str, Phrase] = {
    "scores": ("It needs scores: pass ", Keyword("y_score"), "."),
    "probabilities": InPython(
        'It needs probabilities: pass them as y_score=, without score_kind="margin".',
        otherwise="It needs probabilities: pass them as --score, or logits with --score-kind "
        "logit.",
    ),
    "prices": NEEDS_PRICES,
    "a review zone": InPython(
        "It needs a review zone: check report.review_zone(...) instead.",
        OnCommandLine("It needs a review zone: pass --review.", "report"),
    ),
}


def judge_report(sweep: ThresholdSweep, required: Iterable[Requirement], on: str) -> CheckOutcome:
    """Judge a report against each requirement."""
    dataset, judged, named = sweep.dataset, [], set[int | None]()
    for requirement in required:
        if not requirement.metric:
            judged.append(judge_warnings(requirement, findings(sweep)))
            continue
        for scope in scopes_of(requirement, sweep):
            named.add(scope.position)
            result = judge_estimate(scope, _estimate(sweep, scope), on, dataset, sweep.costs)
            if result.outcome == "unsure" and _is_guaranteed(scope, sweep):
                result = replace(result, outcome="pass", is_guaranteed=True)
            judged.append(result)
    doubts = input_doubts(sweep.study)
    required_metrics = (result.requirement.metric for result in judged)
    is_of_accepted = any(not name or not METRICS[name].is_of_scores for name in required_metrics)
    coverage = sweep.value("coverage", 0) if sweep.defers_any(0) and is_of_accepted else 1
    units = "groups" if dataset.n_groups else "rows"
    return CheckOutcome(
        unless_in_doubt(judged, doubts),
        dataset.classes,
        doubts,
        coverage,
        units,
        least_covered=_least_covered(sweep, [i for i in named if i is not None]),
    )


def _least_covered(sweep: ThresholdSweep, positions: Sequence[int]) -> tuple[str, float] | None:
    """Return the one of some classes of which a floor accepts the least, and that share."""
    counts = sweep.metrics.confusion
    if not positions or counts.deferred is None:
        return None
    shares = np.nan_to_num(share(counts.support, counts.deferred)[:, 0], nan=1)
    least = min(positions, key=shares.__getitem__)
    return sweep.dataset.classes.names[least], float(shares[least])


def _estimate(sweep: ThresholdSweep, scope: Scope) -> Estimate:
    """Return the required metric of a class, of a subgroup, or of all the rows."""
    metric = name_of_whole(scope, sweep)
    if metric is None:
        return _of_class(sweep, scope)
    if metric not in sweep.all_metric_names:
        raise missing_metric_error(scope.requirement, sweep, _CURES)
    if scope.partition is None or scope.subgroup is None:
        return sweep.estimate(metric)
    if METRICS[metric].is_of_scores and sweep.dataset.rows is None:  # the scores are in bins
        if metric != "roc_auc" or sweep.dataset.task != "binary":
            sweep.dataset.require_rows("requirement", f" {scope.requirement.text!r}")
        return scope.partition.roc_auc[scope.partition.subgroups.index(scope.subgroup)]
    return allowing_for_choice(sweep, metric, sweep.part(scope.subgroup.rows).estimate(metric))


def _of_class(sweep: ThresholdSweep, scope: Scope) -> Estimate:
    """Return the required metric of one class against the rest."""
    metric, position, counts = scope.requirement.metric, scope.position, sweep.metrics.confusion
    assert position is not None
    errors = {"recall": counts.misses, "precision": counts.false_alarms}.get(metric)
    if sweep.dataset.task == "multiclass" and errors is not None:
        return sweep.metrics.proportion(counts.hits[position], errors[position])[0]
    if sweep.defers_any(0) and not METRICS[metric].is_of_scores:
        raise InputError(
            "requirement",
            f"{scope.requirement.text!r} cannot be checked while a confidence threshold defers "
            "rows.",
            "Require that class's recall and precision.",
        )
    binary = sweep.one_vs_rest(position)
    if metric not in binary.all_metric_names:
        raise missing_metric_error(scope.requirement, binary, _CURES)
    return against_rest(sweep, binary, metric)


def judge_zone(zone: Zone, required: Iterable[Requirement], on: str) -> CheckOutcome:
    """Judge a review zone against each requirement."""
    assessor, judged = ZoneAssessor(zone), []
    estimates = zone.estimates | zone.study.score_metrics
    for requirement in required:
        metric = requirement.metric
        if not metric:
            judged.append(judge_warnings(requirement, assessor.findings()))
        elif requirement.selector is not None:
            cause = (
                f"{requirement.text!r} cannot be checked, since a zone is evaluated on all its "
                "rows."
            )
            raise InputError("requirement", cause, "Leave out the brackets.")
        elif metric in estimates:
            result = judge_estimate(
                Scope(requirement), estimates[metric], on, zone.study.dataset, zone.costs
            )
            if result.outcome == "unsure" and assessor.is_promised(metric):
                is_implied = requirement.is_implied_by(metric, zone.goal.minimums[metric])
                result = (
                    replace(result, outcome="pass", is_guaranteed=True) if is_implied else result
                )
            judged.append(result)
        else:
            cause = (
                f"{requirement.text!r} cannot be checked. This zone has {listing(estimates, 40)}."
            )
            prices = (
                "For a cost or a saving, give the zone prices, as in ",
                EXAMPLE_ZONE_PRICES,
                ".",
            )
            cure = prices if METRICS[metric].is_money else "Require one of those."
            raise InputError("requirement", cause, cure)
    doubts = input_doubts(zone.study)
    return CheckOutcome(unless_in_doubt(judged, doubts), zone.study.dataset.classes, doubts)


def _is_guaranteed(scope: Scope, sweep: ThresholdSweep) -> bool:
    """Return whether the report is at the threshold of a guarantee that implies a requirement.

    A guarantee is one-sided, and so holds where the two-sided interval still reaches below it.
    """
    goal, name = sweep.goal, name_of_whole(scope, sweep)
    if name is None or scope.subgroup is not None:
        return False
    if goal is None or goal.minimum is None or goal.threshold != sweep.current:
        return False
    metric, minimum = goal.minimum
    if goal.arguments.get("confidence_level", 0) < 1 - SIGNIFICANCE - TOLERANCE:
        return False
    if has_drifted(sweep):  # later rows may not be like these
        return False
    required = replace(scope.requirement, metric=name)
    return sweep.dataset.origin.rule is None and required.is_implied_by(metric, minimum)
