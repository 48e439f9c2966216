"""Share NumPy's long loops, which release the interpreter's lock, between two threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# These loops mostly wait for memory, so more would add little.
MOST_THREADS = 2

# With fewer numbers in all, starting threads costs more than they save.
LEAST_NUMBERS = 1 << 19


def in_parallel(
    function: Callable[[Item], Outcome], items: Iterable[Item], n_numbers: int
) -> list[Outcome]:
    """Map a function over items that hold `n_numbers` in all. The result is that of one thread."""
    if n_numbers < LEAST_NUMBERS or (os.cpu_count() or 1) < MOST_THREADS:
        return list(map(function, items))
    with ThreadPoolExecutor(MOST_THREADS) as pool:
        return list(pool.map(function, items))
