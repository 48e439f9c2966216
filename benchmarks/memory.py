"""The most that an unweighted `Report` and `to_html()` hold at once, beyond their input.

Measured by `tracemalloc`, which sees NumPy's arrays.
"""

import tracemalloc
from collections.abc import Callable, Iterator

from benchmarks import samples
from benchmarks.results import Result, at_most
from benchmarks.samples import Scale


def measure(scale: Scale) -> Iterator[Result]:
    samples.binary(samples.MIN_ROWS).page()  # so that imports are not counted
    few, many = scale.rows(1_000_000), scale.rows(10_000_000)
    small, large = (_peak_bytes(samples.binary(rows).page) for rows in (few, many))
    yield at_most(f"Binary, {many:,} rows", large / many, 40, " bytes a row")
    detail = f"{small / 1e6:,.0f} MB to {large / 1e6:,.0f} MB"
    yield at_most(f"Memory, from {few:,} to {many:,} rows", large / small, 11, "×", detail)
    labels = samples.multilabel(500, 500)
    peak = _peak_bytes(lambda: labels.report().to_html(rows=True))
    yield at_most("Multilabel with `rows=True`, 500 rows × 500 labels", peak / 1e6, 500, " MB")


def _peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
