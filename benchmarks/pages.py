"""The size of an exported file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import samples
from benchmarks.exports import binary_page, multiclass_page
from benchmarks.results import Result, at_most
from benchmarks.samples import Scale


def measure(scale: Scale) -> Iterator[Result]:
    for rows in (scale.rows(100_000), scale.rows(10_000_000)):
        yield _size(f"Binary, {rows:,} rows", binary_page(rows), 250)
    rows = scale.rows(100_000)
    yield _size(f"Binary, {rows:,} rows × 50 features", samples.with_features(rows, 50).page(), 400)
    yield _size(f"Binary, {rows:,} rows in 20 subgroups", samples.in_subgroups(rows).page(), 450)
    rows = scale.rows(50_000)
    labels_only = replace(samples.multiclass(rows, 1000, np.float32), y_score=None)
    yield _size(f"1,000 classes, {rows:,} labels", labels_only.page(), 600)
    yield _size(f"{rows:,} × 1,000 scores", multiclass_page(rows, 1000), 2000)


def _size(work: str, page: str, most_kilobytes: int) -> Result:
    return at_most(work, len(page.encode()) / 1000, most_kilobytes, " kB")
