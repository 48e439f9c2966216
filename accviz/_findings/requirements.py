"""Parse requirements such as "recall >= 0.8", and judge estimates against them.

A requirement passes if the whole 95% interval meets it, fails if none of the interval does, and is
otherwise "unsure". One that the report's own guarantee covers passes too. With `on="value"` the
point estimate decides. The text is parsed by a regular expression, and never run as code.
"""

import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import Literal

import numpy as np

from accviz._analyses.comparison import READ_AS_PROBABILITIES, PairedComparison
from accviz._analyses.comparison.differences import has_exact_test
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.unseen import unseen_change
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.zone import Zone
from accviz._analyses.zone.goal import EXAMPLE_ZONE_PRICES
from accviz._data.classes import Classes
from accviz._data.tally import TOLERANCE
from accviz._errors import InputError, check_choice, listing
from accviz._findings import findings
from accviz._findings.doubts import InputDoubt, input_doubts, model_doubts
from accviz._findings.finding import Finding
from accviz._findings.rounding import without_row_prices
from accviz._findings.subgroups import skill_changed
from accviz._findings.zone import ZoneAssessor
from accviz._inputs.columns.prices import EXAMPLE_PRICES
from accviz._inputs.labels.positive_class import refuse_if_guessed
from accviz._metrics.names import canonical_name, metric_suggestion
from accviz._metrics.table import METRICS
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate
from accviz._text.phrases import InPython, Keyword, OnCommandLine, Phrase, Sentences

Outcome = Literal["pass", "fail", "unsure"]

ON_CHOICES = ("interval", "value")  # what must meet a requirement
NO_WARNINGS = "no warnings"
_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_PATTERN = re.compile(
    r"(\w+) ?([<>]=?) ?([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?) ?(%?)", re.IGNORECASE
)
_COMPLEMENTS = {"accuracy": "error_rate", "specificity": "false_positive_rate"}
_EXAMPLES = f'"recall >= 0.8", "error_rate < 5%" or "{NO_WARNINGS}"'

_NEEDS_PRICES = "It needs prices, such as ", EXAMPLE_PRICES, InPython(", in a cost goal", ""), "."
_OR_ANOTHER = Sentences(OnCommandLine("Require another metric."), READ_AS_PROBABILITIES)
# What to pass to get a metric that a report lacks, by what the metric needs.
_CURES: dict[str, Phrase] = {
    "scores": ("It needs scores: pass ", Keyword("y_score"), "."),
    "probabilities": InPython(
        'It needs probabilities: pass them as y_score=, without score_kind="margin".',
        otherwise="It needs probabilities: pass them as --score, or logits with --score-kind "
        "logit.",
    ),
    "prices": _NEEDS_PRICES,
    "a review zone": InPython(
        "It needs a review zone: check report.review_zone(...) instead.",
        OnCommandLine("It needs a review zone: pass --review.", "report"),
    ),
}
_CURES_IN_A_COMPARISON: dict[str, Phrase] = {
    "scores": Sentences("It needs scores from every model.", _OR_ANOTHER),
    "probabilities": Sentences("It needs probabilities from every model.", _OR_ANOTHER),
    "prices": InPython(
        "It needs prices: give the comparison itself a cost goal, with goal=.", _NEEDS_PRICES
    ),
}


@dataclass(frozen=True)
class Requirement:
    """A limit on a metric. With no metric, it requires that there be no warnings.

    `text` is as the user typed it.
    """

    text: str
    metric: str = ""
    sign: str = "<="
    limit: float = 0

    def is_met_by(self, value: float) -> bool:
        """Return whether a value meets the limit. Within rounding error, it equals the limit."""
        is_on_limit = math.isclose(value, self.limit, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        return bool(_OPERATORS[self.sign](self.limit if is_on_limit else value, self.limit))

    def is_implied_by(self, metric: str, minimum: float) -> bool:
        """Return whether it must hold if a metric is at least `minimum`."""
        if self.metric == _COMPLEMENTS.get(metric):
            return self.sign[0] == "<" and self.limit >= 1 - minimum - TOLERANCE
        return self.metric == metric and self.sign[0] == ">" and self.limit <= minimum + TOLERANCE


@dataclass(frozen=True)
class RequirementResult:
    """The outcome of one requirement, with the estimate that it was judged on."""

    requirement: Requirement
    value: float
    low: float
    high: float
    outcome: Outcome
    model: str | None = None  # its name, in a comparison
    warnings: Sequence[str] = ()  # the codes of the warnings that fail "no warnings"
    shown: tuple[float, ...] = ()  # value, low and high for display, with private totals rounded
    is_guaranteed: bool = False  # it passes by the goal's guarantee, and not by its interval


@dataclass(frozen=True)
class CheckOutcome:
    """The outcomes of all the requirements, and what they were judged on."""

    judged: Sequence[RequirementResult]
    classes: Classes
    doubts: Sequence[InputDoubt]
    coverage: float = 1  # the share of the rows that a confidence floor accepts
    units: str = ""  # "rows" or "groups", where `rows_needed` can say how many would settle it


def read_requirements(texts: Sequence[object], on: object) -> list[Requirement]:
    """Validate the arguments of `check`, and return its requirements."""
    check_choice("on", on, ON_CHOICES)
    if not texts:
        cure = f"Pass at least one, such as {_EXAMPLES}."
        raise InputError("check", "has no requirements.", cure)
    return list(map(_parse, texts))


def judge_report(sweep: ThresholdSweep, required: Iterable[Requirement], on: str) -> CheckOutcome:
    """Judge a report against each requirement."""
    estimates, judged = sweep.estimates(), []
    for requirement in required:
        if not requirement.metric:
            judged.append(_judge_warnings(requirement, findings(sweep)))
        elif requirement.metric in estimates:
            result = _judge_estimate(
                requirement, estimates[requirement.metric], on, sweep.study, sweep.costs
            )
            if result.outcome == "unsure" and _is_guaranteed(requirement, sweep):
                result = replace(result, outcome="pass", is_guaranteed=True)
            judged.append(result)
        else:
            raise _missing_metric_error(requirement, sweep, _CURES)
    doubts = input_doubts(sweep.study)
    is_of_accepted = any(
        result.requirement.metric not in sweep.study.score_metrics for result in judged
    )
    coverage = sweep.value("coverage", 0) if sweep.defers_any(0) and is_of_accepted else 1
    judged = _unless_in_doubt(judged, doubts)
    units = "groups" if sweep.dataset.n_groups else "rows"
    return CheckOutcome(judged, sweep.dataset.classes, doubts, coverage, units)


def judge_zone(zone: Zone, required: Iterable[Requirement], on: str) -> CheckOutcome:
    """Judge a review zone against each requirement."""
    assessor, judged = ZoneAssessor(zone), []
    estimates = zone.estimates | zone.study.score_metrics
    for requirement in required:
        metric = requirement.metric
        if not metric:
            judged.append(_judge_warnings(requirement, assessor.findings()))
        elif metric in estimates:
            result = _judge_estimate(requirement, estimates[metric], on, zone.study, zone.costs)
            if result.outcome == "unsure" and assessor.is_promised(metric):
                is_implied = requirement.is_implied_by(metric, zone.goal.minimums[metric])
                result = (
                    replace(result, outcome="pass", is_guaranteed=True) if is_implied else result
                )
            judged.append(result)
        else:
            cause = (
                f"{requirement.text!r} cannot be judged. This zone has {listing(estimates, 40)}."
            )
            prices = "For money, give it prices, as in ", EXAMPLE_ZONE_PRICES, "."
            cure = prices if METRICS[metric].is_money else "Require one of those."
            raise InputError("requirement", cause, cure)
    doubts = input_doubts(zone.study)
    return CheckOutcome(_unless_in_doubt(judged, doubts), zone.study.dataset.classes, doubts)


def judge_comparison(
    comparison: PairedComparison, required: Iterable[Requirement], on: str
) -> CheckOutcome:
    """Judge each later model's difference from the first model against each requirement."""
    (first, *later), judged = comparison.models, []
    for requirement, model in product(required, later):
        if requirement.metric:
            difference = _difference(comparison, model, requirement)
            judged.append(
                _judge_estimate(
                    requirement, difference, on, model.sweep.study, model.sweep.costs, model.name
                )
            )
        else:
            judged.append(_judge_warnings(requirement, findings(model.sweep), model.name))
    doubts = [doubt for model in comparison.models for doubt in model_doubts(model)]
    return CheckOutcome(_unless_in_doubt(judged, doubts), first.sweep.dataset.classes, doubts)


def _is_guaranteed(required: Requirement, sweep: ThresholdSweep) -> bool:
    """Return whether the report is at the threshold of a guarantee that implies a requirement.

    A guarantee is one-sided, and so holds where the two-sided interval still reaches below it.
    """
    goal = sweep.goal
    if goal is None or goal.minimum is None or goal.threshold != sweep.current:
        return False
    metric, minimum = goal.minimum
    if goal.arguments.get("confidence_level", 0) < 1 - SIGNIFICANCE - TOLERANCE:
        return False
    if skill_changed(sweep.study):  # the verdict withdraws the guarantee too
        return False
    return sweep.dataset.origin.rule is None and required.is_implied_by(metric, minimum)


def _unless_in_doubt(
    results: list[RequirementResult], doubts: Sequence[InputDoubt]
) -> list[RequirementResult]:
    """Return the results, with every pass turned to "unsure" if the input is in doubt."""
    return [
        replace(result, outcome="unsure") if doubts and result.outcome == "pass" else result
        for result in results
    ]


def _difference(paired: PairedComparison, later: ComparedModel, required: Requirement) -> Estimate:
    """Return the change in the required metric from the first model to a later one.

    Where two models agree on nearly every row, an approximate interval is too narrow to show that
    one is at most a little worse. So unless the test is exact, the interval's half-width is at
    least the change that could hide in kinds of rows that this sample lacks.
    """
    first, metric = paired.models[0], required.metric
    for model in (first, later):
        if metric not in model.metric_names:
            where = f" for {model.name!r}"
            raise _missing_metric_error(required, model.sweep, _CURES_IN_A_COMPARISON, where)
    change = paired.pair(first, later, paired.check_metric(metric, "requirement")).difference
    if has_exact_test(metric) and not paired.follows_goal(metric):
        return change
    half_width = unseen_change(first.sweep, metric)
    low, high = change.value - half_width, change.value + half_width
    return Estimate(change.value, np.minimum(change.low, low), np.maximum(change.high, high))


def _missing_metric_error(
    requirement: Requirement, sweep: ThresholdSweep, cures: Mapping[str, Phrase], where: str = ""
) -> InputError:
    metric, task = METRICS[requirement.metric], sweep.dataset.task
    cause, another = f"{requirement.text!r} cannot be judged{where}.", "Require another metric."
    cure = cures.get(metric.needs, OnCommandLine(another))
    if task not in metric.tasks and metric.is_of_one_class:
        average = f"{requirement.metric}_macro"
        cause += f" A {task} report has no single {requirement.metric}."
        cure = Sentences(
            f"Use {average}." if average in sweep.estimates() else OnCommandLine(another),
            InPython("For one class, check the report's one_vs_rest(label)."),
        )
    elif task not in metric.tasks:
        cause += f" A {task} report has {listing(sweep.estimates(), 40)}."
        cure = OnCommandLine("Require one of those.")
    return InputError("requirement", cause, cure)


def _parse(original: object) -> Requirement:
    if not isinstance(original, str):
        cure = f"Pass each as text of its own, such as {_EXAMPLES}."
        raise InputError("requirement", f"is {original!r}.", cure)
    text = " ".join(original.split())
    if text.lower() == NO_WARNINGS:
        return Requirement(original)
    if not (match := _PATTERN.fullmatch(text)):
        cure = f"Write one metric, one of >=, >, <= and <, and a number, such as {_EXAMPLES}."
        raise InputError("requirement", f"{original!r} cannot be read.", cure)
    typed, sign, number, percent = match.groups()
    if (name := canonical_name(typed)) not in METRICS:
        cure = metric_suggestion(typed, METRICS)
        raise InputError("requirement", f"{original!r} names no metric.", cure)
    limit = float(Decimal(number) / (100 if percent else 1))
    if abs(limit) > 1 and METRICS[name].is_bounded:  # so it could never pass, or never fail
        raise InputError(
            "requirement",
            f"{original!r} is out of range, since {name} is at most 1.",
            "Write a share such as 0.8, or a percentage such as 80%.",
        )
    return Requirement(original, name, sign, limit)


def _judge_estimate(
    required: Requirement,
    estimate: Estimate,
    on: str,
    study: Study,
    costs: CostTotals | None,
    model: str | None = None,
) -> RequirementResult:
    """Judge one estimate. An undefined value fails, and an undefined interval is "unsure"."""
    if METRICS[required.metric].is_of_one_class:
        refuse_if_guessed(study.dataset, "requirement", repr(required.text))
    value, low, high = map(float, estimate.parts)
    ends = (value,) if on == "value" or METRICS[required.metric].is_count else (low, high)
    outcome: Outcome = "pass" if all(map(required.is_met_by, ends)) else "unsure"
    if math.isnan(value) or not any(required.is_met_by(end) or math.isnan(end) for end in ends):
        outcome = "fail"
    shown = tuple(without_row_prices(costs, required.metric, x) for x in (value, low, high))
    return RequirementResult(required, value, low, high, outcome, model, shown=shown)


def _judge_warnings(
    required: Requirement, found: Iterable[Finding], model: str | None = None
) -> RequirementResult:
    """Judge "no warnings". The value is the number of warnings, and has no interval."""
    codes = [finding.code for finding in found if finding.severity == "warning"]
    outcome: Outcome = "fail" if codes else "pass"
    return RequirementResult(
        required, len(codes), math.nan, math.nan, outcome, model, warnings=codes
    )
