"""All that can be said about the rows of one table, and the rows that each segment picks out."""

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
    """Conditions in words, and the ascending positions of all the rows that meet them."""

    text: str
    features: tuple[Hashable, ...]
    rows: Integers
    p_adjusted: float = math.nan
    blind_to: str = ""  # for a blind spot, the kind of error that it has too many of


def segment_of(
    terms: Sequence[tuple[BinnedColumn, Condition]], rows: Integers | None = None
) -> Segment:
    """Join conditions into a segment, finding its rows unless they are known."""
    if rows is None:
        rows = np.flatnonzero(np.all([column.mask(term) for column, term in terms], axis=0))
    text = " and ".join(column.text(term) for column, term in terms)
    return Segment(text, tuple(dict.fromkeys(column.name for column, _ in terms)), rows)


class BinnedFeatures:
    """The columns of a table, binned once for searches at any threshold.

    `counts` says how many identical rows each row stands for. The columns that are named in
    `withheld` are not searched.
    """

    def __init__(
        self, table: pd.DataFrame, counts: Floats | None = None, withheld: Collection[Hashable] = ()
    ) -> None:
        self.counts = None if counts is None else np.asarray(counts, dtype=float)
        binned = {name: bin_column(name, series, self.counts) for name, series in table.items()}
        self._by_name = {name: column for name, (column, _) in binned.items()}
        binned = {name: found for name, found in binned.items() if name not in withheld}
        self.passed_over = tuple(name for name, (_, usable) in binned.items() if not usable)
        self.searched = len(binned) - len(self.passed_over)
        self.columns = tuple(c for c, usable in binned.values() if usable and c and c.conditions)

    def split_by(self, column: Hashable) -> list[Segment]:
        """Split all the rows by one column, even one that the search passes over."""
        binned = self._column(column)
        in_order = np.argsort(binned.bins, kind="stable")
        by_bin = np.split(in_order, np.cumsum(np.bincount(binned.bins))[:-1])
        return [
            segment_of([(binned, condition) for condition in binned.group(number)], rows)
            for number, rows in enumerate(by_bin)
            if len(rows)
        ]

    def find(self, text: str) -> Segment:
        """Give the segment that a search or `split_by` worded as `text`."""
        if isinstance(text, str):
            # A name or a value may itself hold " and ", so try each as the joint.
            joints = [match.start() for match in re.finditer("(?= and )", text)]
            for parts in [[text], *([text[:at], text[at + len(" and ") :]] for at in joints)]:
                terms = [term for part in parts if (term := self._term(part))]
                if len(terms) == len(parts):
                    return segment_of(terms)
        raise InputError(
            "segment",
            f"cannot be {text!r}, which is not a rule of this report.",
            'Copy one from the "segment" column of segments() or segments(by=...).',
        )

    def _term(self, text: str) -> tuple[BinnedColumn, Condition] | None:
        for column in self._by_name.values():
            if column and text.startswith(f"{column.label} ") and text in column.by_text:
                return column, column.by_text[text]
        return None

    def _column(self, name: Hashable) -> BinnedColumn:
        if not pd.api.types.is_hashable(name) or name not in self._by_name:
            raise InputError(
                "by",
                f"cannot be {name!r}, which is not a column of features.",
                suggestion(name, self._by_name),
            )
        column = self._by_name[name]
        if column is None:
            raise InputError(
                "by",
                f"cannot be {name!r}, which holds values such as lists or dicts.",
                "Choose a column of numbers, dates or categories.",
            )
        return column
