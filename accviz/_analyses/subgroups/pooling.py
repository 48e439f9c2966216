"""Pool the subgroups that are too small to name, and those that a page has no room for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from accviz._analyses.caching import cached_last_call
from accviz._analyses.subgroups.gaps import Gap, named_gaps, wide_gaps
from accviz._analyses.subgroups.partition import Partition
from accviz._arrays import Floats, Mask
from accviz._counts.interface import Counter
from accviz._data.dataset import MIN_ROWS, OTHER, Subgroups
from accviz._inputs.columns.by import MOST_PERIODS, blocks_within, calendar_periods

# A page shows this many subgroups a column, and pools the rest.
MAX_SHOWN = 50


class PooledPartitions:
    """The columns of `by`, as findings test them and as a page shows them."""

    def __init__(self, counter: Counter, start: float) -> None:
        self._counter, self._start = counter, start

    @cached_property
    def tested(self) -> list[Partition]:
        """Each column with all its subgroups of `MIN_ROWS` or more, and none smaller."""
        return [_without_small(self._counter, column, sizes) for column, sizes in self._sized]

    def shares_too_small(self) -> dict[str, float]:
        """Return each column's share of the rows that are in subgroups too small to test."""
        return {
            str(column.name): float(sizes[_is_small(sizes)].sum() / sizes.sum())
            for column, sizes in self._sized
        }

    @cached_property
    def _sized(self) -> list[tuple[Subgroups, Floats]]:
        """Each column before any pooling, with the rows of each of its subgroups."""
        dataset = self._counter.dataset
        repeats = None if dataset.weights is None else dataset.weights.rows
        columns = (_with_longer_periods(column, repeats) for column in dataset.subgroups)
        return [(column, _sizes(column, repeats)) for column in columns]

    @cached_last_call
    def wide_gaps(self, threshold: float) -> list[Gap]:
        """Return the wide gaps among the `tested` subgroups."""
        return wide_gaps(self.tested, threshold)

    def shown(self, threshold: float) -> list[Partition]:
        """Keep up to `MAX_SHOWN` subgroups a column, among them all that a finding names.

        The result is the same object for as long as the same subgroups are kept.
        """
        if not any(map(_has_too_many, self.tested)):
            return self.tested
        by_priority, named = self._by_priority, named_gaps(self.wide_gaps(threshold))
        kept = [
            sorted(list(dict.fromkeys([*_codes_in(partition, named), *codes]))[:MAX_SHOWN])
            for partition, codes in zip(self.tested, by_priority, strict=True)
        ]
        return self._keeping(kept)

    @cached_last_call
    def _keeping(self, kept: list[list[int]]) -> list[Partition]:
        return list(map(_with_only, self.tested, kept))

    @cached_property
    def _by_priority(self) -> list[list[int]]:
        """Each column's subgroups: those that differ where the report opens, and then by size."""
        wide, by_column = self.wide_gaps(self._start), []
        for partition in self.tested:
            largest = sorted(partition.subgroups, key=lambda subgroup: -subgroup.n)
            by_size = [subgroup.code for subgroup in largest if not subgroup.is_pool]
            by_column.append([*_codes_in(partition, wide), *by_size])
        return by_column


def _is_small(sizes: Floats) -> Mask:
    """Mark the subgroups that have too few rows to be named or tested."""
    is_small = sizes < MIN_ROWS
    is_small[-2] = True  # the subgroups that were pooled on reading
    return is_small


def _without_small(counter: Counter, column: Subgroups, sizes: Floats) -> Partition:
    """Move small subgroups into OTHER, and that into the smallest of the rest if it is small too.

    Merely to hide a small pool would let a reader subtract the rest from the totals.
    """
    pool, is_pooled = len(sizes) - 2, _is_small(sizes)
    joined = None
    if 0 < sizes[is_pooled].sum() < MIN_ROWS and not is_pooled.all():
        joined = pool = int(np.where(is_pooled, np.inf, sizes).argmin())
    place = np.where(is_pooled, pool, np.arange(len(sizes))).astype(column.codes.dtype)
    return Partition(counter, replace(column, codes=place[column.codes]), joined=joined)


def _with_longer_periods(column: Subgroups, repeats: Floats | None) -> Subgroups:
    """Merge periods that are too many or too short, which keeps their line whole."""
    if not column.is_over_time:
        return column
    values, sizes = column.values[:-2], _sizes(column, repeats)[:-2]
    is_too_fine = len(values) > MAX_SHOWN or sizes[sizes < MIN_ROWS].sum() > sizes.sum() / 4
    if not is_too_fine:
        return column
    most = int(np.clip(sizes.sum() // (2 * MIN_ROWS), 1, min(MOST_PERIODS, len(values))))
    starts = pd.PeriodIndex(list(values)).start_time
    periods = calendar_periods(starts, sizes, most)
    merged, longer = periods.factorize(sort=True)
    if len(longer) >= len(values):
        return column
    place = np.append(merged, len(longer) + np.arange(2)).astype(column.codes.dtype)
    blocks = np.append(blocks_within(periods, starts), np.zeros(2, np.int8))
    return replace(
        column,
        codes=place[column.codes],
        values=(*longer, OTHER, None),
        block_of_row=blocks[column.codes],
    )


def _sizes(column: Subgroups, repeats: Floats | None) -> Floats:
    """Count the rows of each subgroup. The last two are OTHER and the missing values."""
    return np.bincount(column.codes, repeats, len(column.values)).astype(np.float64).round(6)


def _has_too_many(partition: Partition) -> bool:
    n_named = sum(not subgroup.is_pool for subgroup in partition.subgroups)
    return n_named > MAX_SHOWN and not partition.is_over_time


def _codes_in(partition: Partition, gaps: Sequence[Gap]) -> list[int]:
    return [
        gap.subgroup.code for gap in gaps if gap.partition is partition and not gap.subgroup.is_pool
    ]


def _with_only(partition: Partition, kept: list[int]) -> Partition:
    """Pool every subgroup whose code is not `kept`, if there are too many to show."""
    if not _has_too_many(partition):
        return partition
    column = partition.column
    place = np.full(len(column.values), len(column.values) - 2, column.codes.dtype)
    place[kept] = kept
    return Partition(
        partition.counter, replace(column, codes=place[column.codes]), partition.joined, partition
    )
