"""Judge one estimate, or some findings, against a requirement."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._data.classes import Classes
from accviz._data.dataset import Dataset
from accviz._errors import InputError, listing
from accviz._findings.doubts import InputDoubt
from accviz._findings.finding import Finding
from accviz._findings.requirements.parsing import Requirement
from accviz._findings.requirements.scopes import Scope
from accviz._findings.rounding import without_row_prices
from accviz._inputs.columns.prices import EXAMPLE_PRICES
from accviz._inputs.labels.positive_class import refuse_if_guessed
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate
from accviz._text.phrases import InPython, OnCommandLine, Phrase, Sentences

Outcome = Literal["pass", "fail", "unsure"]

NEEDS_PRICES = "It needs prices, such as ", EXAMPLE_PRICES, InPython(", in a cost goal", ""), "."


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
    is_reversed: bool = False  # it limits only a gain, and fails because the model may be worse
    is_unasked: bool = False  # nobody required it, but a later model lost a class or broke the goal


@dataclass(frozen=True)
class CheckOutcome:
    """The outcomes of all the requirements, and what they were judged on."""

    judged: Sequence[RequirementResult]
    classes: Classes
    doubts: Sequence[InputDoubt]
    coverage: float = 1  # the share of the rows that a confidence floor accepts
    units: str = ""  # "rows" or "groups", where `rows_needed` can say how many would settle it
    least_covered: tuple[str, float] | None = None  # of the classes named, and its coverage


def unless_in_doubt(
    results: list[RequirementResult], doubts: Sequence[InputDoubt]
) -> list[RequirementResult]:
    """Return the results, with every pass turned to "unsure" if the input is in doubt."""
    return [
        replace(result, outcome="unsure") if doubts and result.outcome == "pass" else result
        for result in results
    ]


def missing_metric_error(
    requirement: Requirement, sweep: ThresholdSweep, cures: Mapping[str, Phrase], where: str = ""
) -> InputError:
    metric, task = METRICS[requirement.metric], sweep.dataset.task
    cause, another = f"{requirement.text!r} cannot be checked{where}.", "Require another metric."
    cure = cures.get(metric.needs, OnCommandLine(another))
    if metric.name in sweep.all_metric_names:  # so this is a comparison
        cause += f" A comparison does not test a difference in {metric.name}."
        cure = InPython(
            "Check it on each model's own report.", "Check it with accviz report, for each model."
        )
    elif task not in metric.tasks and metric.is_of_one_class:
        average = f"{requirement.metric}_macro"
        cause += f" A {task} report has no single {requirement.metric}."
        example = f"{requirement.metric}[{sweep.dataset.classes.names[0]}]"
        of_one_class: Phrase = f"For one class, name it, as in {example}."
        if metric.is_money:
            of_one_class = InPython(
                "For one class, check the report's one_vs_rest(label).", another
            )
        cure = Sentences(f"Use {average}." * (average in sweep.metric_names), of_one_class)
    elif task not in metric.tasks:
        cause += f" A {task} report has {listing(sweep.metric_names, 40)}."
        cure = OnCommandLine("Require one of those.")
    return InputError("requirement", cause, cure)


def judge_estimate(
    scope: Scope,
    estimate: Estimate,
    on: str,
    dataset: Dataset,
    costs: CostTotals | None,
    model: str | None = None,
) -> RequirementResult:
    """Judge one estimate. An undefined interval is "unsure", unless the value is undefined too.

    That fails. A likelihood ratio with nothing under it has no value, but its interval can decide.
    """
    required = scope.requirement
    if METRICS[required.metric].is_of_one_class and scope.position is None:
        refuse_if_guessed(dataset, "requirement", repr(required.text))
    value, low, high = map(float, estimate.parts)
    ends = (value,) if on == "value" or METRICS[required.metric].is_count else (low, high)
    outcome: Outcome = "pass" if all(map(required.is_met_by, ends)) else "unsure"
    is_undefined = math.isnan(value) and math.isnan(ends[0])
    if is_undefined or not any(required.is_met_by(end) or math.isnan(end) for end in ends):
        outcome = "fail"
    shown = tuple(without_row_prices(costs, required.metric, x) for x in (value, low, high))
    return RequirementResult(required, value, low, high, outcome, model, shown=shown)


def judge_warnings(
    required: Requirement, found: Iterable[Finding], model: str | None = None
) -> RequirementResult:
    """Judge "no warnings". The value is the number of warnings, and has no interval."""
    codes = [finding.code for finding in found if finding.severity == "warning"]
    outcome: Outcome = "fail" if codes else "pass"
    return RequirementResult(
        required, len(codes), math.nan, math.nan, outcome, model, warnings=codes
    )
