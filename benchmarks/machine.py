"""Say what the benchmarks run on."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil

PACKAGES = (
    "accviz", "numpy", "pandas", "scikit-learn", "matplotlib", "ipywidgets", "jupyterlab",
    "duckdb", "polars", "dask", "rapidstats", "scors",
)  # fmt: skip


def describe_machine() -> str:
    """Return the hardware and the versions, as a Markdown list."""
    memory = psutil.virtual_memory().total / 2**30
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"- {_processor()}, {psutil.cpu_count()} logical cores, {memory:.0f} GiB, "
        f"{platform.system()} {platform.machine()}\n"
        f"- Load average at the start: {psutil.getloadavg()[0]:.1f}\n"
        f"- Python {platform.python_version()}, {versions}"
    )


def _processor() -> str:
    info = Path("/proc/cpuinfo")  # on Linux, `platform.processor` gives only the architecture
    match = info.exists() and re.search(r"model name\s*: (.+)", info.read_text(encoding="utf-8"))
    return match[1] if match else platform.processor()
