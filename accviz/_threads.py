"""Share NumPy's long loops, which release the interpreter's lock, between threads."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from accviz._arrays import CHUNK, Array

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# With fewer numbers in all, starting threads costs more than they save.
MIN_NUMBERS = 1 << 19

# A thread waits for the lock after each of its loops, so it does better with longer ones.
THREAD_CHUNK = 4 * CHUNK


def usable_cores() -> int:
    """Count the cores to use. joblib's workers ask for one, as users can, by `OMP_NUM_THREADS`."""
    # Once the main thread has ended, Python starts no pool.
    if os.environ.get("OMP_NUM_THREADS") == "1" or not threading.main_thread().is_alive():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    function: Callable[[Item], Outcome], items: Iterable[Item], n_numbers: int
) -> list[Outcome]:
    """Map a function over items that hold `n_numbers` in all. The result is that of one thread."""
    if not _is_worth_threads(n_numbers):
        return list(map(function, items))
    with ThreadPoolExecutor(2) as pool:  # these loops mostly wait for memory, so more add little
        return list(pool.map(function, items))


def sort_in_parallel(values: Array) -> None:
    """Sort in place: the lower half in one thread, and the upper in the other."""
    if _is_worth_threads(len(values)):
        values.partition(middle := len(values) // 2)
        in_parallel(np.ndarray.sort, np.split(values, [middle]), len(values))
    else:
        values.sort()


def _is_worth_threads(n_numbers: int) -> bool:
    return n_numbers >= MIN_NUMBERS and usable_cores() > 1
