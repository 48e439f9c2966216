"""Say in words what is wrong with a model or with how it was measured, worst first."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._findings import goal, inputs, method, reading, subgroups, tuned
from accviz._findings.doubts import INPUT_DOUBTS
from accviz._findings.finding import Finding
from accviz._findings.performance import Assessor
from accviz._findings.reading import BESIDE_THE_VERDICT
from accviz._text.terminal import one_line
from accviz._text.wording import Remark, sentences

# Gives a finding's words at each stop, or None where it does not apply.
Check: TypeAlias = Callable[[Assessor], Sequence[Remark | None]]

# With more classes than this, a finding about a few of them does not open the verdict.
MANY_CLASSES = 20
ABOUT_A_FEW_CLASSES = ("class-missed", "class-absent")
ABOUT_BALANCE = ("imbalance-hides-errors", "class-missed")


def _static(check: Callable[[Study], Remark | None]) -> Check:
    """Repeat, at each stop, a remark that does not depend on the threshold."""
    return _at_current(lambda sweep: check(sweep.study))


def _at_current(check: Callable[[ThresholdSweep], Remark | None]) -> Check:
    """Repeat, at each stop, a remark about the report's own threshold."""
    return lambda assessor: [check(assessor.sweep)] * len(assessor.sweep)


def _per_stop(check: Callable[[Assessor, int], Remark | None]) -> Check:
    """Judge each stop at which there are rows to judge."""
    return lambda assessor: [
        check(assessor, stop) if assessor.sweep.accepts_any(stop) else None
        for stop in range(len(assessor.sweep))
    ]


# Within a severity, findings come in this order. Only the first group can be the verdict.
VERDICT_CHECKS: dict[str, Check] = {
    **{code: _static(doubt.check) for code, doubt in INPUT_DOUBTS.items()},
    "scores-disagree": _static(inputs.scores_disagree),
    "off-list-answers": _static(reading.off_list_answers),
    "frozen-model": _static(inputs.frozen_model),
    "groups-split": _static(inputs.groups_split),
    "goal-missed": _at_current(goal.goal_missed),
    "no-better-than-baseline": _per_stop(Assessor.no_better_than_baseline),
    "traded-for-recall": _per_stop(Assessor.traded_for_recall),
    "imbalance-hides-errors": _per_stop(Assessor.imbalance_hides_errors),
    "class-missed": _per_stop(Assessor.class_missed),
    "class-absent": _static(inputs.class_absent),
    "thin-margin": _per_stop(Assessor.thin_margin),
    "too-good": _per_stop(Assessor.too_good),
}
CHECKS: dict[str, Check] = VERDICT_CHECKS | {
    "small-sample": _per_stop(lambda assessor, stop: method.small_sample(assessor.sweep, stop)),
    "overfit": _static(method.overfit),
    "unstable-folds": _static(method.unstable_folds),
    "miscalibrated": _static(method.miscalibrated),
    "weak-segment": _at_current(method.weak_segment),
    "rows-dropped": _static(method.rows_dropped),
    "class-ignored": _static(reading.ignored_class),
    "flattened": _static(reading.flattened),
    "entity-tags": _static(reading.entity_tags),
    "score-kind-guessed": _static(reading.score_kind_guessed),
    "few-heavy-weights": _static(method.few_heavy_weights),
    "few-groups": _static(method.few_groups),
    "repeated-ids": _static(method.repeated_ids),
    "tuned-on-these-rows": lambda assessor: tuned.tuned_on_these_rows(assessor.sweep),
    "subgroups-differ": _at_current(subgroups.subgroups_differ),
    "subgroups-too-small": _static(subgroups.subgroups_too_small),
    "skill-changed": _static(subgroups.skill_changed),
    "class-mix-changed": _static(subgroups.class_mix_changed),
}


def findings(sweep: ThresholdSweep) -> list[Finding]:
    """List the findings at the first stop, warnings first."""
    remarks = _at_one_stop(Assessor(sweep), CHECKS)
    if sweep.goal is not None:
        remarks = {code: remark.given_a_goal() for code, remark in remarks.items()}
    found = [Finding(code, each.severity, one_line(each.message)) for code, each in remarks.items()]
    return sorted(found, key=lambda finding: finding.severity != "warning")


def verdict(sweep: ThresholdSweep) -> Remark:
    """Give the verdict at the first stop."""
    assessor = Assessor(sweep)
    codes = (code for code in VERDICT_CHECKS if code != "goal-missed")  # `under_goal` says that
    usual, _ = tell_once(_at_one_stop(assessor, codes), assessor, 0)
    return usual if sweep.goal is None else under_goal(sweep, usual)


def under_goal(sweep: ThresholdSweep, usual: Remark) -> Remark:
    """Give the verdict on the sweep's goal, unless the `usual` one is of a slip in the input."""
    assert sweep.goal is not None
    return usual if usual.under_goal == "leads" else goal.goal_verdict(sweep, sweep.goal)


def tell_once(
    found: Mapping[str, Remark], assessor: Assessor, stop: int
) -> tuple[Remark, dict[str, Remark]]:
    """Make a verdict of what the `VERDICT_CHECKS` found, and give those that have more to say."""
    others = dict(sorted(found.items(), key=lambda pair: pair[1].severity != "warning"))
    code = next((code for code, each in others.items() if each.fact != BESIDE_THE_VERDICT), None)
    if code is None:
        return assessor.what_was_shown(stop), others
    first = others.pop(code)
    if code in ABOUT_A_FEW_CLASSES and len(assessor.sweep.dataset.classes) > MANY_CLASSES:
        whole = assessor.what_was_shown(stop)
        detail, advice = sentences(first.headline, first.detail), first.advice or whole.advice
        first = first._replace(headline=whole.headline, detail=detail, advice=advice)
        others.pop("thin-margin", None)
    told = {first.fact}
    for later, remark in list(others.items()):
        if remark.fact and remark.fact in told:
            del others[later]
            if code == "no-better-than-baseline" and later in ABOUT_BALANCE and remark.advice:
                # Finding the weakest class matters more than accuracy that is gained by losing it.
                balanced = assessor.sweep.percent("balanced_accuracy", stop)
                detail = sentences(first.detail, f"Balanced accuracy is only {balanced}.")
                first, code = first._replace(detail=detail, advice=remark.advice), later
        told.add(remark.fact)
    return first, others


def _at_one_stop(assessor: Assessor, codes: Iterable[str]) -> dict[str, Remark]:
    return {code: remark for code in codes if (remark := CHECKS[code](assessor)[0])}
