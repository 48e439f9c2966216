"""Feed a lazy frame to a `BatchCounter` a batch at a time, on threads or on Dask's workers."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any

import narwhals.stable.v2 as nw

from accviz._data import losses
from accviz._inputs.engines import batches
from accviz._inputs.engines.batches import BatchCounter, ClassSums, Columns
from accviz._inputs.engines.queries import Lazy, as_arrays, is_dask
from accviz._threads import usable_cores

# The time to plan and run a query grows with its columns. From this many, NumPy is far quicker.
MIN_COLUMNS = 10
# The number of scores in a batch, which take 24 MB: enough that its sums are far fewer.
BATCH_CELLS = 3_000_000
# Each thread holds a batch in memory, and more threads would mostly wait for the merging.
MAX_THREADS = 4


def should_count_in_batches(frame: Lazy, n_columns: int) -> bool:
    """Return whether to sum `n_columns` of scores in NumPy, rather than in queries.

    Spark always uses queries, since its executors need not have Python.
    """
    can_stream = frame.implementation.is_polars() or frame.implementation.is_duckdb()
    # Dask takes longer to plan even a narrow query than to run it.
    return is_dask(frame) or (can_stream and n_columns >= MIN_COLUMNS)


def count_in_batches(frame: Lazy, counter: BatchCounter) -> ClassSums:
    """Return the sums of all the rows, from one pass over the frame."""
    keys = [*counter.positions, *counter.subgroup_columns]
    frame = frame.select(*keys, *counter.tally_columns, *counter.score_columns)
    n_rows = max(BATCH_CELLS // len(counter.score_columns), 1)
    if is_dask(frame):
        return _count_on_workers(frame.to_native(), counter, n_rows)
    return counter.merge(_count_on_threads(_read_batches(frame, n_rows), counter))


def _count_on_threads(parts: Iterator[Columns], counter: BatchCounter) -> Iterator[ClassSums]:
    """Count a few batches at once. `Executor.map` would fetch them all first."""
    if (n_threads := min(usable_cores(), MAX_THREADS)) == 1:
        yield from map(counter.count, parts)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        running: deque[Future[ClassSums]] = deque()
        for part in parts:
            running.append(pool.submit(counter.count, part))
            if len(running) > n_threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _read_batches(frame: Lazy, n_rows: int) -> Iterator[Columns]:
    native = frame.to_native()
    if frame.implementation.is_polars():
        parts = native.collect_batches(chunk_size=n_rows, engine="streaming")
    else:
        # Colab's DuckDB has only `fetch_arrow_reader`, which newer versions deprecate.
        is_new = hasattr(type(native), "to_arrow_reader")
        reader = native.to_arrow_reader(n_rows) if is_new else native.fetch_arrow_reader(n_rows)
        parts = (import_module("pyarrow").Table.from_batches([batch]) for batch in reader)
    return (as_arrays(nw.from_native(part, eager_only=True)) for part in parts)


def _count_on_workers(native: Any, counter: BatchCounter, n_rows: int) -> ClassSums:
    """Count each of Dask's partitions, and merge the sums in a tree."""
    # These modules and the local functions below travel as code, so the workers need no accviz.
    for module in (batches, losses):
        import_module("cloudpickle").register_pickle_by_value(module)

    def count(rows: Any) -> ClassSums:
        starts = range(0, max(len(rows), 1), n_rows)
        return counter.merge(counter.count(rows.iloc[start : start + n_rows]) for start in starts)

    def merge(*parts: ClassSums) -> ClassSums:
        return counter.merge(parts)

    delayed = import_module("dask").delayed
    parts = [delayed(count)(partition) for partition in native.to_delayed()]
    while len(parts) > 1:
        parts = [delayed(merge)(*parts[i : i + 4]) for i in range(0, len(parts), 4)]
    return ClassSums(*parts[0].compute())
