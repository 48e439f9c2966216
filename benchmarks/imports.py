"""What importing `Report` loads in a new process."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.results import Result, duration
from benchmarks.samples import Scale

HEAVY = ("matplotlib", "ipywidgets", "sklearn")
PROBE = """
import sys, time
start = time.perf_counter()
from accviz import Report
print(time.perf_counter() - start, *sys.modules)
"""


def measure(_scale: Scale) -> Iterator[Result]:
    taken, *modules = subprocess.check_output([sys.executable, "-c", PROBE], text=True).split()
    loaded = [name for name in HEAVY if name in modules]
    measured = f"loads {', '.join(loaded) or 'none'} ({duration(float(taken))})"
    yield Result("Importing `Report`", f"loads none of {', '.join(HEAVY)}", measured, not loaded)
