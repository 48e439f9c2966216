"""The verdict at each stop, and the other findings."""

from typing import TypeAlias

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks.series import RemarkSeries
from accviz._findings import CHECKS, VERDICT_CHECKS, choose_verdict, subgroups, under_goal
from accviz._findings.performance import Assessor
from accviz._text.wording import Remark

# The verdict, and the other findings by their codes.
Remarks: TypeAlias = tuple[RemarkSeries, dict[str, RemarkSeries]]

# These findings depend on a search at the current threshold or on the goal, so they are worked out
# when the slider is let go.
ON_RELEASE = (
    "weak-segment",
    "few-large-prices",
    "tuned-on-these-rows",
    "subgroups-differ",
    "errors-rose",
)


def precomputed(sweep: ThresholdSweep) -> Remarks:
    """Return the verdict at each stop, ignoring any goal, and what each finding adds to it.

    The findings in `ON_RELEASE` are empty here, and only keep their place in the order.
    """
    assessor = Assessor(sweep)
    by_code: dict[str, list[Remark | None]] = {
        code: [None] * len(sweep) if code in ON_RELEASE else list(check(assessor))
        for code, check in CHECKS.items()
        if code != "goal-missed"  # which is the verdict on the goal
    }
    verdicts, candidates = [], [code for code in VERDICT_CHECKS if any(by_code.get(code, ()))]
    for stop in range(len(sweep)):
        at_stop = {code: remark for code in candidates if (remark := by_code[code][stop])}
        verdict, others = choose_verdict(at_stop, assessor, stop)
        verdicts.append(verdict)
        for code in at_stop:
            by_code[code][stop] = others.get(code)
    return RemarkSeries(verdicts), {code: RemarkSeries(by_code[code]) for code in by_code}


def on_release(sweep: ThresholdSweep) -> dict[str, RemarkSeries]:
    """Return the findings that `precomputed` leaves empty."""
    assessor = Assessor(sweep)
    return {code: RemarkSeries(CHECKS[code](assessor)) for code in ON_RELEASE}


def static(sweep: ThresholdSweep) -> Remarks:
    """Return the verdict and all the findings at one threshold, for the text and the figure."""
    verdicts, findings = precomputed(sweep)
    verdicts, findings = _with_goal_first(sweep, verdicts, findings | on_release(sweep))
    warnings = {code: findings.pop(code).remarks[0] for code in subgroups.WARNINGS}
    (verdict,) = filter(None, verdicts.remarks)
    return RemarkSeries([subgroups.with_warnings(verdict, warnings)]), findings


def for_page(sweep: ThresholdSweep) -> Remarks:
    """Return the precomputed remarks for the page.

    The page's script judges the goal only where there is a slider and no frozen rule. It
    always adds the warnings on subgroups itself, since one of them is worked out on release.
    """
    remarks = precomputed(sweep)
    return remarks if sweep.study.goal_can_move else _with_goal_first(sweep, *remarks)


def _with_goal_first(
    sweep: ThresholdSweep, verdicts: RemarkSeries, findings: dict[str, RemarkSeries]
) -> Remarks:
    """Put the verdict on any goal or frozen rule first, as the page's script does for a goal.

    The usual verdict then becomes a finding. Under a goal, findings drop their advice.
    """
    if sweep.goal is None and sweep.dataset.origin.rule is None:
        return verdicts, findings
    usual = [remark for remark in verdicts.remarks if remark]
    leading = under_goal(sweep, usual)
    displaced = [None if new is old else old for new, old in zip(leading, usual, strict=True)]
    findings = {"verdict": RemarkSeries(displaced)} | findings
    if sweep.goal is not None:
        findings = {
            code: RemarkSeries([remark and remark.given_a_goal() for remark in series.remarks])
            for code, series in findings.items()
        }
    return RemarkSeries(leading), findings
