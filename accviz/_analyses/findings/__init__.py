"""Say in words what is wrong with a model or with how it was measured, worst first."""

from collections.abc import Callable, Iterable, Sequence

from accviz._analyses.findings import inputs, method, performance
from accviz._analyses.findings.remarks import Finding
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._wording import Remark

# Gives a finding's words at each stop, or None where it does not apply.
Check = Callable[[ThresholdSweep], Sequence[Remark | None]]


def _static(check: Callable[[Study], Remark | None]) -> Check:
    """Repeat, at each stop, a remark that does not depend on the threshold."""
    return lambda sweep: [check(sweep.study)] * len(sweep)


def _per_stop(check: Callable[[ThresholdSweep, int], Remark | None]) -> Check:
    """Judge each stop at which there are rows to judge."""
    return lambda sweep: [
        check(sweep, stop) if sweep.accepts_any(stop) else None for stop in range(len(sweep))
    ]


# Within a severity, findings come in this order. Only the first group can be the verdict.
VERDICT_CHECKS: dict[str, Check] = {
    "scores-inverted": _static(inputs.scores_inverted),
    "labels-differ": _static(inputs.labels_differ),
    "index-mismatch": _static(inputs.index_mismatch),
    "scores-disagree": _static(inputs.scores_disagree),
    "no-better-than-baseline": _per_stop(performance.no_better_than_baseline),
    "traded-for-recall": _per_stop(performance.traded_for_recall),
    "imbalance-hides-errors": _per_stop(performance.imbalance_hides_errors),
    "class-missed": _per_stop(performance.class_missed),
    "class-absent": _static(inputs.class_absent),
    "thin-margin": _per_stop(performance.thin_margin),
    "too-good": _per_stop(performance.too_good),
}
CHECKS: dict[str, Check] = VERDICT_CHECKS | {
    "small-sample": _per_stop(method.small_sample),
    "overfit": _static(method.overfit),
    "unstable-folds": _static(method.unstable_folds),
    "miscalibrated": _static(method.miscalibrated),
    "weak-segment": method.weak_segment,
    "rows-dropped": _static(method.rows_dropped),
    "few-heavy-weights": _static(method.few_heavy_weights),
}


def findings(sweep: ThresholdSweep) -> list[Finding]:
    """List the findings at the first stop, warnings first."""
    found = [
        Finding(code, remark.severity, remark.message)
        for code, check in CHECKS.items()
        if (remark := check(sweep)[0]) is not None
    ]
    return sorted(found, key=lambda finding: finding.severity != "warning")


def choose_verdict(remarks: Iterable[Remark | None], sweep: ThresholdSweep, stop: int) -> Remark:
    """Choose the verdict from what the `VERDICT_CHECKS` say at one stop."""
    found = [remark for remark in remarks if remark is not None]
    if not found:
        return performance.sound(sweep, stop)
    return min(found, key=lambda remark: remark.severity != "warning")


def verdict(sweep: ThresholdSweep) -> Remark:
    """Give the verdict at the first stop."""
    return choose_verdict((check(sweep)[0] for check in VERDICT_CHECKS.values()), sweep, 0)
