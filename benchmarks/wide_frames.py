"""`Report.from_frame` on two Parquet files with a column of scores for each of 100 classes.

Each time is the best of three. Dask runs on threads, and Spark, if it is installed, locally.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from accviz import Report
from benchmarks import samples
from benchmarks.parquet import SPARK_IF_INSTALLED, scan
from benchmarks.results import Result, duration
from benchmarks.samples import Scale
from benchmarks.timing import best_seconds

CLASSES = 100


def measure(scale: Scale) -> Iterator[Result]:
    rows, names = scale.rows(50_000), [f"p_{label}" for label in range(CLASSES)]
    sample = samples.multiclass(rows, CLASSES)
    table = pd.DataFrame(sample.y_score, columns=names).assign(label=sample.y_true)
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, f"{half}.parquet")) for half in range(2)]
        table[: rows // 2].to_parquet(files[0], index=False)
        table[rows // 2 :].to_parquet(files[1], index=False)
        for engine in ("DuckDB", "Polars", "Dask", *SPARK_IF_INSTALLED):
            with scan(engine, files) as frame:
                taken = best_seconds(
                    partial(Report.from_frame, frame, y_true="label", y_score=names)
                )
            yield Result(f"{engine}, {rows:,} rows × {CLASSES} columns", "", duration(taken), None)
