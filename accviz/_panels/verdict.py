"""The verdict at each stop, and the other findings."""

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks.series import RemarkSeries
from accviz._findings import CHECKS, VERDICT_CHECKS, tell_once, under_goal
from accviz._findings.performance import Assessor
from accviz._text.wording import Remark

# These speak of what was searched for at the current threshold, or of the goal.
ON_RELEASE = ("weak-segment", "tuned-on-these-rows", "subgroups-differ")


def precomputed(sweep: ThresholdSweep) -> tuple[RemarkSeries, dict[str, RemarkSeries]]:
    """Give the verdicts as they are with no goal, and each finding where it has more to say.

    A finding that waits for the slider's release is empty here, and only keeps its place.
    """
    assessor = Assessor(sweep)
    by_code: dict[str, list[Remark | None]] = {
        code: [None] * len(sweep) if code in ON_RELEASE else list(check(assessor))
        for code, check in CHECKS.items()
        if code != "goal-missed"  # which is the verdict on the goal
    }
    verdicts, candidates = [], [code for code in VERDICT_CHECKS if any(by_code.get(code, ()))]
    for stop in range(len(sweep)):
        found = {code: remark for code in candidates if (remark := by_code[code][stop])}
        first, others = tell_once(found, assessor, stop)
        verdicts.append(first)
        for code in found:
            by_code[code][stop] = others.get(code)
    return RemarkSeries(verdicts), {code: RemarkSeries(each) for code, each in by_code.items()}


def on_release(sweep: ThresholdSweep) -> dict[str, RemarkSeries]:
    """Give the findings that were left empty."""
    assessor = Assessor(sweep)
    return {code: RemarkSeries(CHECKS[code](assessor)) for code in ON_RELEASE}


def static(sweep: ThresholdSweep) -> tuple[RemarkSeries, dict[str, RemarkSeries]]:
    """Give both parts at one threshold, with the goal put first as the page's script puts it."""
    verdicts, findings = precomputed(sweep)
    return _with_goal_first(sweep, verdicts, findings | on_release(sweep))


def for_the_page(sweep: ThresholdSweep) -> tuple[RemarkSeries, dict[str, RemarkSeries]]:
    """Give the first part. With no slider the script judges no goal, so it is judged here."""
    found = precomputed(sweep)
    return found if sweep.study.has_slider else _with_goal_first(sweep, *found)


def _with_goal_first(
    sweep: ThresholdSweep, verdicts: RemarkSeries, findings: dict[str, RemarkSeries]
) -> tuple[RemarkSeries, dict[str, RemarkSeries]]:
    (usual,) = verdicts.remarks
    if sweep.goal is None or usual is None:
        return verdicts, findings
    said = under_goal(sweep, usual)
    if said is not usual:
        findings = {"verdict": verdicts} | findings
    return RemarkSeries([said]), {
        code: RemarkSeries([remark and remark.given_a_goal() for remark in series.remarks])
        for code, series in findings.items()
    }
