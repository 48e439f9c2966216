"""`Report.from_frame` on two Parquet files with a column of scores for each of 100 classes.

Each time is the best of five, but Dask, on threads, runs once.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from accviz import Report
from benchmarks import samples
from benchmarks.parquet import scan
from benchmarks.results import Result, duration
from benchmarks.samples import Scale
from benchmarks.timing import side_by_side

CLASSES, RUNS = 100, 5


def measure(scale: Scale) -> Iterator[Result]:
    rows, names = scale.rows(50_000), [f"p_{label}" for label in range(CLASSES)]
    sample = samples.multiclass(rows, CLASSES)
    table = pd.DataFrame(sample.y_score, columns=names).assign(label=sample.y_true)
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, f"{half}.parquet")) for half in range(2)]
        table[: rows // 2].to_parquet(files[0], index=False)
        table[rows // 2 :].to_parquet(files[1], index=False)
        for engine in ("DuckDB", "Polars", "Dask"):
            runs = 1 if engine == "Dask" else RUNS
            with scan(engine, files) as frame:
                build = partial(Report.from_frame, frame, y_true="label", y_score=names)
                (seconds,) = side_by_side(build, runs=runs)
            work = f"{engine}, {rows:,} rows × {CLASSES} columns"
            yield Result(work, "", duration(seconds), None)
