"""The verdict at each stop, and the other findings."""

from typing import TypeAlias

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks.series import RemarkSeries
from accviz._findings import CHECKS, VERDICT_CHECKS, choose_verdict, under_goal
from accviz._findings.performance import Assessor
from accviz._text.wording import Remark

# The verdict, and the other findings by their codes.
Remarks: TypeAlias = tuple[RemarkSeries, dict[str, RemarkSeries]]

# These findings depend on a search at the current threshold or on the goal, so they are worked out
# when the slider is let go.
ON_RELEASE = ("weak-segment", "few-large-prices", "tuned-on-these-rows", "subgroups-differ")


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
    return _with_goal_first(sweep, verdicts, findings | on_release(sweep))


def for_page(sweep: ThresholdSweep) -> Remarks:
    """Return the precomputed remarks for the page.

    The page's script judges the goal only where there is a slider. Otherwise it is judged here.
    """
    remarks = precomputed(sweep)
    return remarks if sweep.study.has_slider else _with_goal_first(sweep, *remarks)


def _with_goal_first(
    sweep: ThresholdSweep, verdicts: RemarkSeries, findings: dict[str, RemarkSeries]
) -> Remarks:
    """Put the verdict on any goal first, as the page's script does, for a sweep of one threshold.

    The usual verdict then becomes a finding, and all findings drop their advice on the threshold.
    """
    (usual,) = verdicts.remarks
    if sweep.goal is None or usual is None:
        return verdicts, findings
    verdict = under_goal(sweep, usual)
    if verdict is not usual:
        findings = {"verdict": verdicts} | findings
    return RemarkSeries([verdict]), {
        code: RemarkSeries([remark and remark.given_a_goal() for remark in series.remarks])
        for code, series in findings.items()
    }
