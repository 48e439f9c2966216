"""A new `Report` and one call, against the fastest other libraries: taking turns, best of five.

`metrics()` gives every metric with its interval. Its peer is `numpy.argsort` and then `scors`, for
ROC AUC and average precision alone. `threshold_curve` gives all its columns, at each score in the
rows' order. Its peer is `rapidstats`, for the four counts alone.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import scors
from rapidstats.metrics import confusion_matrix_at_thresholds

from benchmarks import samples
from benchmarks.results import Result, faster, time_ratio
from benchmarks.samples import Sample, Scale
from benchmarks.timing import side_by_side

RUNS = 5
CELLS = ["tn", "fp", "fn", "tp"]


def measure(scale: Scale) -> Iterator[Result]:
    few, many = scale.rows(1_000_000), scale.rows(10_000_000)
    yield faster(f"`metrics()`, {many:,} rows", *_time_areas(samples.binary(many)), least=3)
    for rows in (few, many):
        work = f"Time of `metrics()` with weights, {rows:,} rows"
        yield time_ratio(work, *_time_areas(samples.weighted(rows)), most=1.25)
    work = f"Time of `threshold_curve` at every score, {few:,} rows"
    yield time_ratio(work, *_time_curves(samples.binary(few)), most=2)


def _time_areas(sample: Sample) -> list[float]:
    labels, weights = sample.y_true.astype(np.uint8), sample.sample_weight

    def ours() -> list[float]:
        return list(sample.report().metrics().loc[["roc_auc", "average_precision"], "value"])

    def theirs() -> list[float]:
        order = np.argsort(sample.y_score)
        rising = labels[order], sample.y_score[order], None if weights is None else weights[order]
        areas = scors.roc_auc, scors.average_precision
        return [area(*rising, order=scors.Order.ASCENDING) for area in areas]

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9)
    return side_by_side(ours, theirs, runs=RUNS)


def _time_curves(sample: Sample) -> list[float]:
    def ours() -> object:
        return sample.report().threshold_curve(sample.y_score)[CELLS]

    theirs = partial(confusion_matrix_at_thresholds, sample.y_true, sample.y_score, metrics=CELLS)
    counts = theirs().pivot("metric", index="threshold", values="value").sort("threshold")[CELLS]
    np.testing.assert_array_equal(np.asarray(ours())[sample.y_score.argsort()], counts)
    return side_by_side(ours, theirs, runs=RUNS)
