"""Turn a report's numbers into findings and a verdict.

1. A *check* compares a number with a named limit, or reads the result of a statistical test. If
   there is something to say, it returns a `Remark`: a severity, a headline, detail and advice.
   Otherwise it returns None. `CHECKS` lists every check under its code, and the manual
   documents each code.
2. `findings` runs all the checks at one threshold. Each remark becomes a `Finding`, which is the
   public form: a code, a severity and one message.
3. The *verdict* is the remark that opens a report. `choose_verdict` picks it from the remarks of
   `VERDICT_CHECKS`: the first warning, or else the first note. If there is neither, the verdict
   says how the model compares with the baseline.
4. If the user has set a goal, `under_goal` replaces that verdict with one on the goal, unless it
   warns of an input mistake. After `from_rule`, `confirmation` does the same for the rule.
5. A warning on the subgroups or periods of `by=` then joins the verdict. `subgroups.with_warnings`
   puts it first, unless the verdict is a warning already.

`inputs` and `reading` check the input, `performance` the model, `method` and `tuned` how it was
measured, and `subgroups` the columns of `by=`. `comparison` gives the verdict on several models,
`zone` that on a review zone, and `requirements` the outcome of `check()`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import TypeAlias

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._findings import confirmation, goal, inputs, method, reading, subgroups, tuned
from accviz._findings.doubts import INPUT_DOUBTS
from accviz._findings.finding import Finding
from accviz._findings.performance import Assessor
from accviz._text.terminal import one_line
from accviz._text.wording import Remark, sentences

# Returns one remark for each stop of the assessor's sweep, or None where it has nothing to say.
Check: TypeAlias = Callable[[Assessor], Sequence[Remark | None]]

# With more classes than this, the verdict opens with overall accuracy, and a finding about a few
# of the classes follows as its detail.
MANY_CLASSES = 20
ABOUT_A_FEW_CLASSES = ("class-missed", "class-absent")
# The findings whose advice is to raise balanced accuracy.
ABOUT_BALANCE = ("imbalance-hides-errors", "class-missed")


@dataclass(frozen=True)
class OfStudy:
    """A check that runs once on the study, since no threshold changes its remark."""

    remark_on: Callable[[Study], Remark | None]

    def __call__(self, assessor: Assessor) -> Sequence[Remark | None]:
        return [self.remark_on(assessor.sweep.study)] * len(assessor.sweep)


def _at_current(check: Callable[[ThresholdSweep], Remark | None]) -> Check:
    """Return a check that runs once, at the report's threshold, and repeats at every stop."""
    return lambda assessor: [check(assessor.sweep)] * len(assessor.sweep)


def _goal_missed(sweep: ThresholdSweep) -> Remark | None:
    is_frozen = sweep.dataset.origin.rule is not None
    return confirmation.RuleAssessor(sweep).goal_missed() if is_frozen else goal.goal_missed(sweep)


def _per_stop(check: Callable[[Assessor, int], Remark | None]) -> Check:
    """Return a check that runs at every stop, except where all the rows are deferred."""
    return lambda assessor: [
        check(assessor, stop) if assessor.sweep.accepts_any(stop) else None
        for stop in range(len(assessor.sweep))
    ]


# Within a severity, findings come in this order. `choose_verdict` picks from `VERDICT_CHECKS`.
VERDICT_CHECKS: dict[str, Check] = {
    **{code: OfStudy(check) for code, (check, _) in INPUT_DOUBTS.items()},
    "scores-disagree": OfStudy(inputs.scores_disagree),
    "off-list-answers": OfStudy(reading.off_list_answers),
    "frozen-model": OfStudy(inputs.frozen_model),
    "groups-split": OfStudy(inputs.groups_split),
    "class-ignored": OfStudy(reading.ignored_class),
    "goal-missed": _at_current(_goal_missed),
    "no-better-than-baseline": _per_stop(Assessor.no_better_than_baseline),
    "traded-for-recall": _per_stop(Assessor.traded_for_recall),
    "imbalance-hides-errors": _per_stop(Assessor.imbalance_hides_errors),
    "class-missed": _per_stop(Assessor.class_missed),
    "class-absent": OfStudy(inputs.class_absent),
    "thin-margin": _per_stop(Assessor.thin_margin),
    "too-good": _per_stop(Assessor.too_good),
}
CHECKS: dict[str, Check] = VERDICT_CHECKS | {
    "small-sample": _per_stop(lambda assessor, stop: method.small_sample(assessor.sweep, stop)),
    "overfit": OfStudy(method.overfit),
    "unstable-folds": OfStudy(method.unstable_folds),
    "pooled-scores-rank-worse": OfStudy(method.pooled_scores_rank_worse),
    "miscalibrated": OfStudy(method.miscalibrated),
    "weak-segment": _at_current(method.weak_segment),
    "rows-dropped": OfStudy(method.rows_dropped),
    "flattened": OfStudy(reading.flattened),
    "entity-tags": OfStudy(reading.entity_tags),
    "score-kind-guessed": OfStudy(reading.score_kind_guessed),
    "few-heavy-weights": OfStudy(method.few_heavy_weights),
    "few-large-prices": _at_current(method.few_large_prices),
    "few-groups": OfStudy(method.few_groups),
    "repeated-ids": OfStudy(method.repeated_ids),
    "tuned-on-these-rows": lambda assessor: tuned.tuned_on_these_rows(assessor.sweep),
    "same-rows": OfStudy(confirmation.same_rows),
    "subgroups-differ": _at_current(subgroups.subgroups_differ),
    "subgroups-too-small": OfStudy(subgroups.subgroups_too_small),
    "skill-changed": OfStudy(subgroups.skill_changed),
    "errors-rose": _at_current(subgroups.errors_rose),
    "class-mix-changed": OfStudy(subgroups.class_mix_changed),
}


def findings(sweep: ThresholdSweep) -> list[Finding]:
    """Return the findings at the sweep's first stop, warnings first."""
    return as_findings(remarks_at(sweep))


def remarks_at(sweep: ThresholdSweep) -> dict[str, Remark]:
    """Return, by code, the remarks of all the checks at the sweep's first stop."""
    remarks = _run_checks(Assessor(sweep), CHECKS)
    if sweep.goal is not None:
        remarks = {code: remark.given_a_goal() for code, remark in remarks.items()}
    return remarks


def as_findings(remarks: Mapping[str, Remark]) -> list[Finding]:
    """Return remarks in their public form, warnings first."""
    return [
        Finding(code, remark.severity, one_line(remark.message))
        for code, remark in warnings_first(remarks).items()
    ]


def verdict(sweep: ThresholdSweep) -> Remark:
    """Return the verdict at the sweep's first stop."""
    assessor = Assessor(sweep)
    codes = (code for code in VERDICT_CHECKS if code != "goal-missed")  # left to `under_goal`
    without_goal, _ = choose_verdict(_run_checks(assessor, codes), assessor, 0)
    on_all_rows = under_goal(sweep, [without_goal])[0]
    return subgroups.with_warnings(on_all_rows, _run_checks(assessor, subgroups.WARNINGS))


def under_goal(sweep: ThresholdSweep, without_goal: Sequence[Remark]) -> Sequence[Remark]:
    """Return the verdict on any goal or frozen rule at each stop, given those with neither.

    An input warning stays the verdict, since it makes the goal's figures unreliable too. A goal
    with no rule is judged only in a sweep of one stop, since the page's script judges the others.
    """
    if sweep.dataset.origin.rule is not None:
        return list(starmap(confirmation.RuleAssessor(sweep).verdict, enumerate(without_goal)))
    if sweep.goal is None or without_goal[0].under_goal == "leads":
        return without_goal
    return [goal.goal_verdict(sweep, sweep.goal)]


def choose_verdict(
    remarks: Mapping[str, Remark], assessor: Assessor, stop: int
) -> tuple[Remark, dict[str, Remark]]:
    """Choose the verdict at one stop, and drop the remarks that would repeat what is said already.

    `remarks` holds, by code, what the `VERDICT_CHECKS` returned there. The verdict is the first
    warning, or else the first note, or else a comparison with the baseline. Several checks can
    state the same thing, such as the weakest class's recall. Their remarks then have the same
    `fact`, and only the first of them is kept.

    Return the verdict, and by code the remarks that remain to be shown under it.
    """
    others = warnings_first(remarks)
    lead_code = next((c for c in others if others[c].fact not in reading.NEVER_VERDICT), None)
    if lead_code is None:
        return assessor.summary(stop), others
    lead = others.pop(lead_code)
    if lead_code in ABOUT_A_FEW_CLASSES and len(assessor.sweep.dataset.classes) > MANY_CLASSES:
        summary = assessor.summary(stop)
        detail, advice = sentences(lead.headline, lead.detail), lead.advice or summary.advice
        lead = lead._replace(headline=summary.headline, detail=detail, advice=advice)
        others.pop("thin-margin", None)  # its remark is the summary
    stated_facts = {lead.fact}
    for code, remark in list(others.items()):
        if remark.fact and remark.fact in stated_facts:
            del others[code]
            if lead_code == "no-better-than-baseline" and code in ABOUT_BALANCE and remark.advice:
                # Prefer the advice that finds the weakest class to advice that raises accuracy,
                # which may do so by giving up on that class.
                balanced = assessor.sweep.percent("balanced_accuracy", stop)
                detail = sentences(lead.detail, f"Balanced accuracy is only {balanced}.")
                lead, lead_code = lead._replace(detail=detail, advice=remark.advice), code
        stated_facts.add(remark.fact)
    return lead, others


def _run_checks(assessor: Assessor, codes: Iterable[str]) -> dict[str, Remark]:
    """Return, by code, the remarks of some checks at the first stop."""
    return {code: remark for code in codes if (remark := CHECKS[code](assessor)[0])}


def warnings_first(remarks: Mapping[str, Remark]) -> dict[str, Remark]:
    """Return the remarks with the warnings first, and otherwise in their order."""
    return dict(sorted(remarks.items(), key=lambda item: item[1].severity != "warning"))
