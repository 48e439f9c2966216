"""The verdict at each stop, and the other findings."""

from accviz._analyses.findings import CHECKS, VERDICT_CHECKS, choose_verdict
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks.series import RemarkSeries

# These speak of what was searched for at the current threshold.
ON_RELEASE = ("weak-segment",)


def precomputed(sweep: ThresholdSweep) -> tuple[RemarkSeries, dict[str, RemarkSeries]]:
    """Give the verdicts, and each finding where it is not the verdict.

    A finding that waits for the slider's release is empty here, and only keeps its place.
    """
    by_code = {
        code: [None] * len(sweep) if code in ON_RELEASE else check(sweep)
        for code, check in CHECKS.items()
    }
    by_stop = zip(*(by_code[code] for code in VERDICT_CHECKS), strict=True)
    verdicts = [choose_verdict(remarks, sweep, stop) for stop, remarks in enumerate(by_stop)]
    others = {
        code: [None if own is first else own for own, first in zip(remarks, verdicts, strict=True)]
        for code, remarks in by_code.items()
    }
    return RemarkSeries(verdicts), {code: RemarkSeries(each) for code, each in others.items()}


def on_release(sweep: ThresholdSweep) -> dict[str, RemarkSeries]:
    """Give the findings that were left empty."""
    return {code: RemarkSeries(CHECKS[code](sweep)) for code in ON_RELEASE}
