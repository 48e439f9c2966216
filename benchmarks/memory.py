"""The most that a binary, unweighted `Report` and `to_html()` hold at once, beyond their input.

Measured by `tracemalloc`, which sees NumPy's arrays.
"""

import tracemalloc
from collections.abc import Iterator

from benchmarks import samples
from benchmarks.results import Result, at_most
from benchmarks.samples import Scale


def measure(scale: Scale) -> Iterator[Result]:
    samples.binary(samples.MIN_ROWS).page()  # so that imports are not counted
    few, many = scale.rows(1_000_000), scale.rows(10_000_000)
    small, large = _peak_bytes(few), _peak_bytes(many)
    yield at_most(f"Peak extra memory, {many:,} rows", large / many, 40, " bytes a row")
    detail = f"{small / 1e6:,.0f} MB to {large / 1e6:,.0f} MB"
    yield at_most(f"Memory, from {few:,} to {many:,} rows", large / small, 11, "×", detail)


def _peak_bytes(rows: int) -> int:
    sample = samples.binary(rows)
    tracemalloc.start()
    try:
        sample.page()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
