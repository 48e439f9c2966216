"""The binned columns of a table of features, and the segments that conditions on them define."""

import math
import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from accviz._analyses.segments.binning import bin_column
from accviz._analyses.segments.conditions import BinnedColumn, Condition
from accviz._arrays import Floats, Integers
from accviz._errors import InputError, suggestion


@dataclass(frozen=True, eq=False)
class Segment:
    """The rows that meet one or two conditions on the features.

    `text` is the conditions in words, and `rows` the ascending positions of all the rows that meet
    them. A *blind spot* is a segment with more errors than its rows' scores predict.
    """

    text: str
    features: tuple[Hashable, ...]
    rows: Integers
    p_adjusted: float = math.nan  # for a segment that the search found
    blind_to: str = ""  # for a blind spot, the kind of error that it has too many of


def segment_of(
    terms: Sequence[tuple[BinnedColumn, Condition]], rows: Integers | None = None
) -> Segment:
    """Return the segment that meets all the conditions. Pass its `rows` if they are known."""
    if rows is None:
        rows = np.flatnonzero(np.all([column.mask(term) for column, term in terms], axis=0))
    text = " and ".join(column.text(term) for column, term in terms)
    return Segment(text, tuple(dict.fromkeys(column.name for column, _ in terms)), rows)


def rows_by_code(codes: Integers) -> list[Integers]:
    """Return the ascending positions of the rows that have each code, from 0 to the highest."""
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


class BinnedFeatures:
    """The columns of a table, binned once for searches at any threshold.

    `counts` says how many identical rows each row stands for. The columns that are named in
    `withheld` are not searched. Of the rest, `passed_over` names those that are unfit to search,
    such as identifiers and free text, and `searched` counts the others. `columns` holds the
    searched columns that have any condition to test.
    """

    def __init__(
        self, table: pd.DataFrame, counts: Floats | None = None, withheld: Collection[Hashable] = ()
    ) -> None:
        self.counts = None if counts is None else np.asarray(counts, dtype=float)
        binned = {name: bin_column(name, series, self.counts) for name, series in table.items()}
        self._by_name = {name: column for name, (column, _) in binned.items()}
        is_fit = {name: fit for name, (_, fit) in binned.items() if name not in withheld}
        self.passed_over = tuple(name for name, fit in is_fit.items() if not fit)
        searched = [self._by_name[name] for name, fit in is_fit.items() if fit]
        self.searched = len(searched)
        self.columns = tuple(column for column in searched if column and column.conditions)

    def split_by(self, column: Hashable) -> list[Segment]:
        """Return a segment for each bin of a column, even one that the search passes over."""
        if not pd.api.types.is_hashable(column) or column not in self._by_name:
            cause = f"cannot be {column!r}, which is not a column of features."
            raise InputError("by", cause, suggestion(column, self._by_name))
        if (binned := self._by_name[column]) is None:
            cause = f"cannot be {column!r}, which contains values such as lists or dicts."
            raise InputError("by", cause, "Choose a column of numbers, dates or categories.")
        return [
            segment_of([(binned, condition) for condition in binned.bin_conditions(number)], rows)
            for number, rows in enumerate(rows_by_code(binned.bins))
            if len(rows)
        ]

    def find(self, text: str) -> Segment:
        """Return the segment that a search or `split_by` worded as `text`."""
        if isinstance(text, str):
            # A name or a value may itself hold " and ", so try splitting at each one.
            splits = [match.start() for match in re.finditer("(?= and )", text)]
            for parts in [[text], *([text[:at], text[at + len(" and ") :]] for at in splits)]:
                terms = [term for part in parts if (term := self._parse_condition(part))]
                if len(terms) == len(parts):
                    return segment_of(terms)
        raise InputError(
            "segment",
            f"cannot be {text!r}, which is not a rule of this report.",
            'Copy one from the "segment" column of segments() or segments(by=...).',
        )

    def _parse_condition(self, text: str) -> tuple[BinnedColumn, Condition] | None:
        for column in self._by_name.values():
            if column and text.startswith(f"{column.label} ") and text in column.by_text:
                return column, column.by_text[text]
        return None
