"""Time a piece of work."""

import gc
import time
from collections.abc import Callable

# Enough for one run to escape a hiccup of the machine, and for the first to warm the imports.
RUNS = 3


def seconds(work: Callable[[], object]) -> float:
    """Time one run."""
    gc.collect()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(*works: Callable[[], object], runs: int = RUNS) -> list[float]:
    """Return each function's shortest time. They take turns, so a slow spell is fair to all."""
    turns = [list(map(seconds, works)) for _ in range(runs)]
    return [min(times) for times in zip(*turns, strict=True)]


def best_seconds(work: Callable[[], object]) -> float:
    """Return the shortest time of a few runs."""
    return side_by_side(work)[0]
