"""Notes on how far the figures can be trusted. None of them is ever the verdict."""

import numpy as np
from scipy import special

from accviz._analyses.findings.inputs import mend_first
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._metrics.intervals import kish_size
from accviz._metrics.table import METRICS
from accviz._tally import TOLERANCE
from accviz._wording import Remark, amount, counted, decimal, exact, p_value, percent, quoted

# docs/findings.md gives the meaning of each of these limits.
WIDE_INTERVAL = 0.1
FEW_ROWS = 10
OVERFIT_GAP = 0.1
UNSTABLE_SIGNIFICANCE = 0.01
EFFECTIVE_SHARE = 0.5


def small_sample(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """There are too few rows, overall or in a class."""
    accuracy = sweep.metrics["accuracy"]
    low, high = accuracy.low[stop], accuracy.high[stop]
    noun = "accepted row" if sweep.defers_any(stop) else "row"
    if high - low > WIDE_INTERVAL:
        weighted = " and these weights" if sweep.dataset.weighted else ""
        return Remark(
            "note",
            f"With {counted(sweep.value('n', stop), noun)}{weighted}, the true accuracy could be "
            f"anywhere from {percent(low)} to {percent(high)}.",
            more_rows(sweep, stop),
        )
    smallest, rows = sweep.smallest_classes[stop]
    if not 0 < round(rows, 6) < FEW_ROWS:
        return None
    return Remark(
        "note",
        f"{sweep.class_name(smallest)} has only {counted(rows, noun)}.",
        "Its figures, and the averages over classes, are rough. Judge more rows of it.",
    )


def more_rows(sweep: ThresholdSweep, stop: int) -> str:
    """Say how to get more rows to judge."""
    if sweep.defers_any(stop):
        return "Lower the floor, or judge more rows."
    if sweep.dataset.origin.folds is not None:
        return "Judge more rows."
    return "Judge more rows, or use Report.from_cv."


def overfit(study: Study) -> Remark | None:
    """The model does far better on the rows that it trained on."""
    if (folds := study.dataset.origin.folds) is None:
        return None
    means = folds.mean().dropna()
    names = [name.removeprefix("test_") for name in means.index if name.startswith("test_")]
    gaps = {name: means.get(f"train_{name}", 0) - means[f"test_{name}"] for name in names}
    if max(gaps.values(), default=0) <= OVERFIT_GAP + TOLERANCE:
        return None
    worst = max(gaps, key=gaps.__getitem__)
    return Remark(
        "note",
        f"{METRICS[worst].title} is {decimal(means[f'train_{worst}'])} on training rows, but "
        f"{decimal(means[f'test_{worst}'])} on test rows.",
        "That is usual for forests. For other models, try more regularisation or more rows.",
    )


def unstable_folds(study: Study) -> Remark | None:
    """The folds' accuracies differ by more than sampling explains: a test of homogeneity."""
    folds, sizes = study.dataset.origin.folds, study.dataset.origin.fold_sizes
    if folds is None or sizes is None:
        return None
    scored = folds["test_accuracy"].notna().to_numpy()
    accuracy, n = folds["test_accuracy"].to_numpy()[scored], kish_size(sizes)[scored]
    pooled = np.average(accuracy, weights=n)
    if len(accuracy) < 2 or not 0 < pooled < 1:
        return None
    statistic = (n * (accuracy - pooled) ** 2).sum() / (pooled * (1 - pooled))
    chance = float(special.chdtrc(len(accuracy) - 1, statistic))
    if chance >= UNSTABLE_SIGNIFICANCE:
        return None
    return Remark(
        "note",
        f"Accuracy runs from {percent(accuracy.min())} to {percent(accuracy.max())} over the "
        f"folds, more than their size explains ({p_value(chance)}).",
        "Look for groups or drift in the rows, and trust the spread of the folds over the "
        "pooled interval.",
    )


def miscalibrated(study: Study) -> Remark | None:
    """The probabilities do not come true as often as they say."""
    calibration = study.calibration
    if calibration is None or not calibration.is_off:
        return None
    cure = "Before you read scores as chances, refit with scikit-learn’s CalibratedClassifierCV."
    worst, positive = calibration.worst, study.dataset.classes.roles.get("positive")
    outcome = "right" if positive is None else quoted(positive)
    return Remark(
        "note",
        f"The probabilities are off by {decimal(100 * calibration.gap, 0)} points on average.",
        f"Rows scored about {decimal(calibration.mean_score[worst])} are {outcome} "
        f"{percent(calibration.observed.value[worst])} of the time. {mend_first(study) or cure}",
    )


def weak_segment(sweep: ThresholdSweep) -> list[Remark | None]:
    """Errors gather in one segment, wherever its accuracy is still below the overall one."""
    stops = range(len(sweep))
    if not sweep.segments:
        return [None for _ in stops]
    segment = sweep.segments[0]
    own = sweep.judge(segment)
    accuracy, overall = own.metrics["accuracy"].value, sweep.metrics["accuracy"].value
    baseline = own.metrics.value("baseline_accuracy")

    def remark(stop: int) -> Remark:
        is_elsewhere = sweep.study.has_slider and sweep.thresholds[stop] != sweep.current
        found = f"It was found at {exact(sweep.current)}. " if is_elsewhere else ""
        return Remark(
            "note",
            f"Where {segment.text}, accuracy is {percent(accuracy[stop])}, against "
            f"{percent(overall[stop])} overall.",
            f"That segment holds {percent(own.error_share[stop])} of the errors, and its own "
            f"baseline is {percent(baseline[stop])}. {found}"
            "Read its rows with report.rows(segment=0).",
        )

    return [remark(stop) if accuracy[stop] < overall[stop] else None for stop in stops]


def rows_dropped(study: Study) -> Remark | None:
    """Rows with gaps were left out."""
    dropped = study.dataset.origin.dropped
    if not dropped:
        return None
    given = dropped + float(study.dataset.total.rows)
    return Remark(
        "note",
        f"{dropped:,} of {amount(given)} rows had a missing value, and "
        f"{'is' if dropped == 1 else 'are'} left out.",
        "If gaps are commoner among the hard rows, these figures flatter the model.",
    )


def few_heavy_weights(study: Study) -> Remark | None:
    """A few rows carry most of the weight."""
    total = study.dataset.total
    effective = float(kish_size(total))
    if effective >= (EFFECTIVE_SHARE - TOLERANCE) * total.rows:
        return None
    return Remark(
        "note",
        f"The weights are so uneven that {counted(float(total.rows), 'row')} tell as much as "
        f"{counted(round(effective), 'equal one')}.",
        "The intervals allow for it. Check that the heaviest rows deserve their weight.",
    )
