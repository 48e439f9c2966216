"""`Report.from_frame` and `to_html()` on Parquet files of binary scores, once, in a new process.

Memory is that process's peak resident size, so it includes Python, the imports and the engine.
Dask runs on threads. Spark, if it is installed, runs locally in a Java process of its own, whose
start is not timed and whose memory is not shown.
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from accviz import Report
from benchmarks import samples
from benchmarks.results import Result, at_most, duration
from benchmarks.samples import Scale

FILES = 100
# Ten times the rows may fill a few more of an engine's buffers, but no more than that.
MAX_GROWTH = 1.25
SPARK_IF_INSTALLED = ("Spark",) if find_spec("pyspark") else ()
SPARK_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}


def measure(scale: Scale) -> Iterator[Result]:
    rows_in_file = scale.rows(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        files = [_write(Path(folder), rows_in_file, seed) for seed in range(FILES)]
        for engine in ("DuckDB", "Polars"):
            peaks = []
            for chosen in (files[: FILES // 10], files):
                rows, taken, peak = _in_a_new_process(engine, chosen)
                peaks.append(peak)
                measured = f"{duration(taken)}, {peak / 1e6:,.0f} MB"
                yield Result(f"{engine}, {rows:,} rows", "", measured, None)
            work = f"{engine}, memory for ten times the rows"
            yield at_most(work, peaks[1] / peaks[0], MAX_GROWTH, "×")
        for engine in ("Dask", *SPARK_IF_INSTALLED):
            rows, taken, peak = _in_a_new_process(engine, files[: FILES // 10])
            memory = "" if engine == "Spark" else f", {peak / 1e6:,.0f} MB"
            yield Result(f"{engine}, {rows:,} rows", "", duration(taken) + memory, None)


def _write(folder: Path, rows: int, seed: int) -> str:
    sample, path = samples.binary(rows, seed), folder / f"{seed}.parquet"
    pd.DataFrame({"label": sample.y_true, "score": sample.y_score}).to_parquet(path)
    return str(path)


def _in_a_new_process(engine: str, files: list[str]) -> tuple[int, float, int]:
    # On Linux a spawned process starts with its parent's peak. A fork server's child does not.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_report_on, engine, files).result()


def _report_on(engine: str, files: list[str]) -> tuple[int, float, int]:
    """Return the rows that the report counted, the seconds taken, and this process's peak bytes."""
    with scan(engine, files) as frame:
        start = time.perf_counter()
        report = Report.from_frame(frame, y_true="label", y_score="score")
        report.to_html()
        taken = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return int(report.confusion_matrix().to_numpy().sum()), taken, peak


@contextmanager
def scan(engine: str, files: list[str]) -> Iterator[Any]:
    """Open Parquet files as a lazy frame."""
    # Imported here, so that one engine's memory is not charged to another.
    if engine == "DuckDB":
        import duckdb

        duckdb.execute("set enable_progress_bar = false")
        yield duckdb.read_parquet(files)
    elif engine == "Polars":
        import polars as pl

        yield pl.scan_parquet(files)
    elif engine == "Dask":
        import dask.dataframe as dd

        yield dd.read_parquet(files)
    else:
        from pyspark.sql import SparkSession

        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        builder = SparkSession.builder.master("local[*]").config(map=SPARK_SETTINGS)
        with builder.getOrCreate() as spark:
            yield spark.read.parquet(*files)
