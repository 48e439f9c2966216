"""A binned column, the conditions that can be put on it, and their wording."""

from __future__ import annotations

import json
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats, Integers, Mask

# Pairs of features are counted in a square table with this many bins a side. The last bin pools a
# column's rarer levels, so only a condition on earlier bins is *pairable* with another feature's.
PAIRED_BINS = 32


class Condition(NamedTuple):
    """Selects the bins in `range(start, stop)`, or with a negated operator all the others."""

    operator: str
    start: int
    stop: int

    @property
    def negated(self) -> bool:
        return self.operator in ("!=", "is not missing")


MISSING = Condition("is missing", 0, 1)
NOT_MISSING = Condition("is not missing", 0, 1)


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    """One feature, reduced to a bin for each row. Bin 0 holds the missing values."""

    name: Hashable
    bins: Integers
    values: Array | pd.Index[Any]  # what bins 1, 2, ... hold, or for ranges where they start
    conditions: tuple[Condition, ...]  # those that the search may use, the pairable ones first
    has_ranges: bool = False

    @property
    def label(self) -> str:
        """The column's name in a condition. A number gets a prefix, since `0 < 5` would mislead."""
        return f"column {self.name}" if isinstance(self.name, int | np.integer) else str(self.name)

    def text(self, condition: Condition) -> str:
        """Return a condition in words, such as `age < 25`."""
        operator, start, stop = condition
        if start == 0:
            return f"{self.label} {operator}"
        value = self.values[(stop if operator == "<" else start) - 1]
        return f"{self.label} {operator} {_literal(value)}"

    def mask(self, condition: Condition) -> Mask:
        """Return a mask of the rows that meet a condition."""
        inside = (self.bins >= condition.start) & (self.bins < condition.stop)
        return ~inside if condition.negated else inside

    def bin_conditions(self, number: int) -> list[Condition]:
        """Return the conditions that together select exactly one bin."""
        if number == 0:
            return [MISSING]
        if not self.has_ranges:
            return [Condition("=", number, number + 1)]
        end = len(self.values) + 1
        lower = [Condition(">=", number, end)] if number > 1 else []
        upper = [Condition("<", 1, number + 1)] if number + 1 < end else []
        return lower + upper

    def totals(self, by_bin: Floats) -> Floats:
        """Turn sums by bin, along the last axis, into sums by condition."""
        start, stop, negated = self._spans
        before = np.insert(np.cumsum(by_bin, axis=-1), 0, 0, axis=-1)
        inside = before[..., stop] - before[..., start]
        return np.where(negated, before[..., -1:] - inside, inside)

    @cached_property
    def membership(self) -> Floats:
        """A 0/1 matrix of (pairable conditions, `PAIRED_BINS`): the bins that each one selects."""
        start, stop, negated = self._spans[:, self._spans[1] < PAIRED_BINS, np.newaxis]
        bins = np.arange(PAIRED_BINS)
        return np.asarray(((bins >= start) & (bins < stop)) != negated, dtype=float)

    @cached_property
    def by_text(self) -> dict[str, Condition]:
        """Every condition that the search or a single bin can use, keyed by its words."""
        by_bin = map(self.bin_conditions, range(len(self.values) + 1))
        return {self.text(condition): condition for condition in chain(self.conditions, *by_bin)}

    @cached_property
    def _spans(self) -> Integers:
        """The conditions' starts, stops and negations, in an array of (3, conditions)."""
        spans = [(c.start, c.stop, c.negated) for c in self.conditions]
        return np.array(spans, dtype=np.intp).reshape(-1, 3).T


def _literal(value: object) -> str:
    """Write a value in the shortest way that still means exactly that value."""
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if isinstance(value, np.timedelta64 | pd.Timedelta):
        return str(pd.Timedelta(value)).removesuffix(" 00:00:00")
    if isinstance(value, float | np.floating):
        if 1e-6 <= abs(float(value)) < 1e16:
            return np.format_float_positional(value, trim="-")
        return str(value) if value else "0"
    if isinstance(value, int | np.integer | np.bool_):
        return str(value)
    return json.dumps(str(value), ensure_ascii=False)
