"""Share NumPy's long loops, which release the interpreter's lock, between threads."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from accviz._arrays import CHUNK, Array

Item = TypeVar("Item")
Result = TypeVar("Result")

# For work on fewer numbers than this, starting threads costs more than they save.
MIN_NUMBERS = 1 << 19

# A thread waits for the lock after each of its loops, so it does better with longer ones.
THREAD_CHUNK = 4 * CHUNK


def usable_cores() -> int:
    """Return the number of cores to use, within the CPU affinity and any container's quota.

    `OMP_NUM_THREADS=1` limits it to one. Users can set that, and joblib does for its workers
    when there are as many as cores.
    """
    # Once the main thread has ended, Python starts no pool.
    if os.environ.get("OMP_NUM_THREADS") == "1" or not threading.main_thread().is_alive():
        return 1
    from joblib import cpu_count  # slow to import, and only large inputs need it

    return int(cpu_count())


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], n_numbers: int
) -> list[Result]:
    """Return `function` of each item, in order, using two threads if the work is large enough.

    `n_numbers` is the size of the work: how many numbers the items hold in all.
    """
    if not _should_use_threads(n_numbers):
        return list(map(function, items))
    with ThreadPoolExecutor(2) as pool:  # these loops mostly wait for memory, so more add little
        return list(pool.map(function, items))


def sort_in_parallel(values: Array) -> None:
    """Sort in place: the lower half in one thread, and the upper in the other."""
    if _should_use_threads(len(values)):
        values.partition(middle := len(values) // 2)
        in_parallel(np.ndarray.sort, np.split(values, [middle]), len(values))
    else:
        values.sort()


def _should_use_threads(n_numbers: int) -> bool:
    return n_numbers >= MIN_NUMBERS and usable_cores() > 1
