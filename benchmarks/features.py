"""What `features=` adds to a report and its export, and how `rows()` grows with it; best of three.

The columns are numbers, text, counts and booleans, some with gaps. One weak segment is planted.
For `rows()` they are floats, on 2,000 rows.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks import samples
from benchmarks.results import Result, at_most, duration, time_ratio
from benchmarks.samples import Scale
from benchmarks.timing import best_seconds, side_by_side

COLUMNS = 50


def measure(scale: Scale) -> Iterator[Result]:
    rows = scale.rows(100_000)
    sample = samples.with_features(rows, COLUMNS)
    if sample.report().segments().empty:
        raise RuntimeError("The search missed the planted segment, so its time means nothing.")
    without, with_search = (
        best_seconds(replace(sample, features=None).page),
        best_seconds(sample.page),
    )
    work = f"Segment search, {rows:,} rows × {COLUMNS} columns"
    detail = f"{duration(without)} to {duration(with_search)}"
    yield at_most(work, 1000 * (with_search - without), 1000, " ms", detail)

    rng, small = np.random.default_rng(0), samples.binary(2000)
    tables = (pd.DataFrame(rng.random((2000, width))).add_prefix("x") for width in (1000, 4000))
    narrow, wide = side_by_side(*(replace(small, features=table).report().rows for table in tables))
    yield time_ratio("`rows()`, from 1,000 to 4,000 columns", wide, narrow, most=6)
