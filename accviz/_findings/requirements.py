"""Read requirements such as "recall >= 0.8", and hold estimates to them. No code is run."""

import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import numpy as np

from accviz._analyses.comparison import READ_AS_PROBABILITIES, PairedComparison
from accviz._analyses.comparison.differences import has_exact_test
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.unseen import unseen_change
from accviz._analyses.sweep import ThresholdSweep
from accviz._data.classes import Classes
from accviz._data.tally import TOLERANCE
from accviz._errors import InputError, check_choice, listing
from accviz._findings import findings
from accviz._findings.doubts import InputDoubt, input_doubts, model_doubts
from accviz._findings.rounding import without_row_prices
from accviz._inputs.columns.prices import EXAMPLE_PRICES
from accviz._inputs.labels.positive_class import refuse_if_guessed
from accviz._metrics.names import canonical_name, metric_suggestion
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate
from accviz._text.phrases import InPython, Keyword, OnCommandLine, Phrase, Sentences

Outcome = Literal["pass", "fail", "unsure"]

ON_CHOICES = ("interval", "value")  # what must meet a requirement
NO_WARNINGS = "no warnings"
_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(
    r"(\w+) ?([<>]=?) ?([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?) ?(%?)", re.IGNORECASE
)
_EXAMPLES = f'"recall >= 0.8", "error_rate < 5%" or "{NO_WARNINGS}"'

# What a report must have been given, to have a metric.
_NEEDS_PRICES = "It needs prices, such as ", EXAMPLE_PRICES, InPython(", in a cost goal", ""), "."
_OR_ANOTHER = Sentences(OnCommandLine("Require another metric."), READ_AS_PROBABILITIES)
_CURES: dict[str, Phrase] = {
    "scores": ("It needs scores: pass ", Keyword("y_score"), "."),
    "probabilities": InPython(
        'It needs probabilities: pass them as y_score=, without score_kind="margin".',
        otherwise="It needs probabilities: pass them as --score, or logits with --score-kind "
        "logit.",
    ),
    "prices": _NEEDS_PRICES,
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
    """A limit on a metric; or, with no metric, that there be no warnings."""

    text: str
    metric: str = ""
    sign: str = "<="
    limit: float = 0

    def is_met_by(self, value: float) -> bool:
        """Tell whether a number meets it. One that is off the limit only by rounding is on it."""
        is_on_limit = math.isclose(value, self.limit, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        return bool(_SIGNS[self.sign](self.limit if is_on_limit else value, self.limit))


@dataclass(frozen=True)
class Judged:
    """What became of one requirement."""

    requirement: Requirement
    value: float
    low: float
    high: float
    outcome: Outcome
    model: str | None = None  # in a comparison
    warnings: Sequence[str] = ()  # their codes
    shown: tuple[float, ...] = ()  # those three numbers to print, which give no row's price away


@dataclass(frozen=True)
class CheckOutcome:
    """What became of all the requirements, and what they were judged on."""

    judged: Sequence[Judged]
    classes: Classes
    doubts: Sequence[InputDoubt]
    coverage: float = 1  # the share of the rows that a confidence floor accepts

    @classmethod
    def of(
        cls, judged: Iterable[Judged], classes: Classes, doubts: Sequence[InputDoubt]
    ) -> "CheckOutcome":
        """Let no requirement pass on input that is in doubt."""
        capped = [
            replace(one, outcome="unsure") if doubts and one.outcome == "pass" else one
            for one in judged
        ]
        return cls(capped, classes, doubts)


def read_requirements(texts: Sequence[object], on: object) -> list[Requirement]:
    """Check the arguments of `check`."""
    check_choice("on", on, ON_CHOICES)
    if not texts:
        raise InputError(
            "check", "has no requirements.", f"Pass at least one, such as {_EXAMPLES}."
        )
    return list(map(_read, texts))


def judge_report(sweep: ThresholdSweep, wanted: Iterable[Requirement], on: str) -> CheckOutcome:
    """Hold a report to each requirement."""
    estimates = sweep.estimates()

    def judge(each: Requirement) -> Judged:
        if not each.metric:
            return _of_warnings(each, sweep)
        if each.metric not in estimates:
            raise _lacking(each, sweep, _CURES)
        return _of_estimate(each, estimates[each.metric], on, sweep)

    found = CheckOutcome.of(map(judge, wanted), sweep.dataset.classes, input_doubts(sweep.study))
    return replace(found, coverage=sweep.value("coverage", 0)) if sweep.defers_any(0) else found


def judge_comparison(
    comparison: PairedComparison, wanted: Iterable[Requirement], on: str
) -> CheckOutcome:
    """Hold each later model's difference from the first to each requirement."""
    (first, *later), judged = comparison.models, []
    for each in wanted:
        for model in later:
            if each.metric:
                difference = _difference(comparison, first, model, each)
                judged.append(_of_estimate(each, difference, on, model.sweep, model.name))
            else:
                judged.append(_of_warnings(each, model.sweep, model.name))
    doubts = [doubt for model in comparison.models for doubt in model_doubts(model)]
    return CheckOutcome.of(judged, first.sweep.dataset.classes, doubts)


def _difference(
    comparison: PairedComparison, first: ComparedModel, later: ComparedModel, each: Requirement
) -> Estimate:
    for model in (first, later):
        if each.metric not in model.metric_names:
            raise _lacking(each, model.sweep, _CURES_IN_A_COMPARISON, f" for {model.name!r}")
    metric = comparison.check_metric(each.metric, "requirement")
    found = comparison.pair(first, later, metric).difference
    if has_exact_test(each.metric) and not comparison.follows_goal(each.metric):
        return found
    reach = unseen_change(first.sweep, each.metric)
    value, low, high = vars(found).values()
    return Estimate(value, np.minimum(low, value - reach), np.maximum(high, value + reach))


def _lacking(
    each: Requirement, sweep: ThresholdSweep, cures: Mapping[str, Phrase], where: str = ""
) -> InputError:
    metric, task = METRICS[each.metric], sweep.dataset.task
    cause, another = f"{each.text!r} cannot be judged{where}.", "Require another metric."
    cure = cures.get(metric.needs, OnCommandLine(another))
    if task not in metric.tasks and metric.is_of_one_class:
        average = f"{each.metric}_macro"
        cause += f" A {task} report has no single {each.metric}."
        cure = Sentences(
            f"Use {average}." if average in sweep.estimates() else OnCommandLine(another),
            InPython("For one class, check the report's one_vs_rest(label)."),
        )
    elif task not in metric.tasks:
        cause += f" A {task} report has {listing(sweep.estimates(), 40)}."
        cure = OnCommandLine("Require one of those.")
    return InputError("requirement", cause, cure)


def _read(given: object) -> Requirement:
    if not isinstance(given, str):
        raise InputError(
            "requirement", f"is {given!r}.", f"Pass each as text of its own, such as {_EXAMPLES}."
        )
    text = " ".join(given.split())
    if text.lower() == NO_WARNINGS:
        return Requirement(given)
    if not (form := _FORM.fullmatch(text)):
        raise InputError(
            "requirement",
            f"{given!r} cannot be read.",
            f"Write one metric, one of >=, >, <= and <, and a number, such as {_EXAMPLES}.",
        )
    typed, sign, number, percent = form.groups()
    if (name := canonical_name(typed)) not in METRICS:
        raise InputError(
            "requirement", f"{given!r} names no metric.", metric_suggestion(typed, METRICS)
        )
    limit = float(Decimal(number) / (100 if percent else 1))
    if abs(limit) > 1 and METRICS[name].is_bounded:  # so it could never pass, or never fail
        raise InputError(
            "requirement",
            f"{given!r} is out of range, since {name} is at most 1.",
            "Write a share such as 0.8, or a percentage such as 80%.",
        )
    return Requirement(given, name, sign, limit)


def _of_estimate(
    each: Requirement, found: Estimate, on: str, sweep: ThresholdSweep, model: str | None = None
) -> Judged:
    if METRICS[each.metric].is_of_one_class:
        refuse_if_guessed(sweep.dataset, "requirement", repr(each.text))
    value, low, high = map(float, vars(found).values())
    ends = (value,) if on == "value" or METRICS[each.metric].is_count else (low, high)
    outcome: Outcome = "unsure"
    if math.isnan(value):
        outcome = "fail"
    elif all(map(each.is_met_by, ends)):
        outcome = "pass"
    elif not any(each.is_met_by(end) or math.isnan(end) for end in ends):
        outcome = "fail"
    shown = tuple(without_row_prices(sweep.costs, each.metric, x) for x in (value, low, high))
    return Judged(each, value, low, high, outcome, model, shown=shown)


def _of_warnings(each: Requirement, sweep: ThresholdSweep, model: str | None = None) -> Judged:
    codes = [finding.code for finding in findings(sweep) if finding.severity == "warning"]
    return Judged(each, len(codes), math.nan, math.nan, "fail" if codes else "pass", model, codes)
