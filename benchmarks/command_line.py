"""`accviz report` on a file of five columns, against pandas' reader and `Report.from_frame`.

Both run in this process, so neither time has the imports. pandas is told the file's dialect.
"""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from accviz import Report
from accviz._cli import main
from benchmarks import samples
from benchmarks.results import Result, duration
from benchmarks.samples import Scale
from benchmarks.timing import side_by_side

EUROPEAN = {"sep": ";", "decimal": ","}
JSON_LINES = {"lines": True, "orient": "records"}
FILES = {
    "a.csv": ("CSV", partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "b.csv": (
        "CSV with decimal commas",
        partial(pd.DataFrame.to_csv, index=False, **EUROPEAN),
        partial(pd.read_csv, **EUROPEAN),
    ),
    "a.jsonl": (
        "JSON Lines",
        partial(pd.DataFrame.to_json, **JSON_LINES),
        partial(pd.read_json, **JSON_LINES),
    ),
    "a.parquet": ("Parquet", pd.DataFrame.to_parquet, pd.read_parquet),
}


def measure(scale: Scale) -> Iterator[Result]:
    n_rows, rng = scale.rows(1_000_000), np.random.default_rng(0)
    sample = samples.binary(n_rows)
    frame = pd.DataFrame(
        {
            "id": np.arange(n_rows),
            "y": sample.y_true,
            "p": sample.y_score,
            "amount": rng.lognormal(7, 1, n_rows).round(2),
            "note": rng.choice(["late, twice", "fine"], n_rows),
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, (kind, write, read) in FILES.items():
            write(frame, path := Path(folder, name))
            ours, baseline = side_by_side(partial(_command, path), partial(_in_python, read, path))
            measured = f"{duration(ours)} against {duration(baseline)}"
            yield Result(f"{kind}, {n_rows:,} rows", "", measured, None)


def _command(path: Path) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(["report", str(path), "--true", "y", "--score", "p"]) == 0


def _in_python(read, path: Path) -> None:
    str(Report.from_frame(read(path), y_true="y", y_score="p"))
