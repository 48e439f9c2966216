"""`Report.from_frame` on two Parquet files with a column of scores for each of 100 classes.

The baseline is the first release. Each time is the best of five, but Dask, on threads, runs once.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from accviz import Report
from benchmarks import samples
from benchmarks.parquet import scan
from benchmarks.release import now_and_in_release
from benchmarks.results import Result, faster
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
            ours, old = now_and_in_release(_seconds, engine, files, names, runs)
            yield faster(f"{engine}, {rows:,} rows × {CLASSES} columns", ours, old, least=3)


def _seconds(engine: str, files: list[str], names: list[str], runs: int) -> float:
    with scan(engine, files) as frame:
        work = partial(Report.from_frame, frame, y_true="label", y_score=names)
        return side_by_side(work, runs=runs)[0]
