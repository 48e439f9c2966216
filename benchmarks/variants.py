"""Weights, text labels, ten classes, groups and review zones, timed as a binary report is.

For ten classes the baseline is the four calls on labels, with `log_loss`, `brier_score_loss`,
`top_k_accuracy_score` and `roc_auc_score`. For groups and subgroups it is accviz without them, and
for a review zone it is the report's own export.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import baselines, samples
from benchmarks.results import Result, faster, time_ratio
from benchmarks.samples import Sample, Scale
from benchmarks.timing import best_seconds, seconds

NAMES = np.array(["ham", "spam"])
MINIMUMS = {"min_recall": 0.95, "min_precision": 0.8}
ZONE_GOALS: dict[str, dict[str, Any]] = {
    "by prices": {"cost": {"fn": 20, "fp": 5, "review": 1}},
    "by minimums": MINIMUMS,
    "by promised minimums": MINIMUMS | {"confidence_level": 0.95},
}


def measure(scale: Scale) -> Iterator[Result]:
    rows = scale.rows(1_000_000)
    binary_calls = baselines.binary_score_calls
    text_calls = partial(binary_calls, pos_label="spam")
    variants: list[tuple[str, Callable[[int], Sample], Callable[[Sample], None], int]] = [
        ("Weighted", samples.weighted, binary_calls, 5),
        ("Text labels in a pandas Series", partial(_text, pd.Series), text_calls, 30),
        ("Text labels in a NumPy `U` array", partial(_text, np.asarray), text_calls, 30),
        (
            "10 classes",
            partial(samples.multiclass, classes=10),
            baselines.multiclass_score_calls,
            3,
        ),
    ]
    for name, make, score_calls, least in variants:
        _baseline_seconds(make(samples.MIN_ROWS), score_calls)  # to warm it up
        sample = make(rows)
        ours, baseline = best_seconds(sample.page), _baseline_seconds(sample, score_calls)
        yield faster(f"{name}, {rows:,} rows", ours, baseline, least)

    sample, n_groups = samples.binary(rows), rows // 10
    grouped = replace(sample, groups=np.random.default_rng(1).integers(n_groups, size=rows))
    without, ours = best_seconds(sample.page), best_seconds(grouped.page)
    yield time_ratio(f"Time, with {n_groups:,} groups of {rows:,} rows", ours, without, most=5)
    ours = best_seconds(samples.in_subgroups(rows).page)
    yield time_ratio(f"Time, with 20 subgroups of {rows:,} rows", ours, without, most=3)
    for name, goal in ZONE_GOALS.items():
        ours = best_seconds(partial(_zone_page, sample, goal))
        yield time_ratio(f"Time, a review zone {name}, {rows:,} rows", ours, without, most=2)


def _zone_page(sample: Sample, goal: dict[str, Any]) -> str:
    return sample.report().review_zone(**goal).to_html()


def _baseline_seconds(sample: Sample, score_calls: Callable[[Sample], None]) -> float:
    return seconds(partial(baselines.label_calls, sample)) + seconds(partial(score_calls, sample))


def _text(container: Callable[[Any], Any], rows: int) -> Sample:
    sample = samples.binary(rows)
    y_true, y_pred = container(NAMES[sample.y_true]), container(NAMES[sample.y_pred])
    return replace(sample, y_true=y_true, y_pred=y_pred)
