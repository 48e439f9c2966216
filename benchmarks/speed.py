"""A binary report, against the scikit-learn calls that it replaces.

Ours is a new `Report` and `to_html()`, best of three. The baseline is one run of `accuracy_score`,
`balanced_accuracy_score`, `confusion_matrix`, `classification_report`, `roc_auc_score`,
`average_precision_score` and `confusion_matrix_at_thresholds`. A move of the threshold, on a
report that has been shown, stands against the first four.
"""

from collections.abc import Iterator
from itertools import count

from benchmarks import baselines, samples
from benchmarks.results import Result, duration, faster, time_ratio
from benchmarks.samples import Sample, Scale
from benchmarks.timing import best_seconds, seconds, side_by_side

# A typical test set, whose export is nearly all fixed cost.
USUAL_ROWS = 5_000


def measure(scale: Scale) -> Iterator[Result]:
    few, many = scale.rows(1_000_000), scale.rows(10_000_000)
    small, large = samples.binary(few), samples.binary(many)
    warm_up = samples.binary(samples.MIN_ROWS)
    baselines.label_calls(warm_up)
    baselines.binary_score_calls(warm_up)

    ours = best_seconds(large.page)
    labels = seconds(lambda: baselines.label_calls(large))
    scores = seconds(lambda: baselines.binary_score_calls(large))
    yield faster(f"Report and export, {many:,} rows", ours, labels + scores, least=18)
    work = f"Set `threshold` and read `metrics()`, {many:,} rows"
    yield faster(work, _seconds_to_move(large), labels, least=100)

    (usual,) = side_by_side(samples.binary(USUAL_ROWS).page, runs=20)
    yield Result(f"Report and export, {USUAL_ROWS:,} rows", "", duration(usual), None)
    wide = samples.multiclass(rows := scale.rows(50_000), classes=1000)
    taken = best_seconds(lambda: wide.report().metrics())
    yield Result(f"`metrics()`, {rows:,} × 1,000 scores", "", duration(taken), None)

    base = best_seconds(small.page)
    yield time_ratio(f"Time, from {few:,} to {many:,} rows", ours, base, most=13)


def _seconds_to_move(sample: Sample) -> float:
    report = sample.report()
    report.to_html()
    unseen = count(0.123456, 0.1)  # a new value each time, so that no answer is remembered

    def move() -> None:
        report.threshold = next(unseen)
        report.metrics()

    return best_seconds(move)
