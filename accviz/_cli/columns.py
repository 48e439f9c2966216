"""List the columns that the flags ask for, and find them among a file's column names."""

from __future__ import annotations

import re
import unicodedata
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pandas as pd

from accviz._cli.messages import UsageError
from accviz._errors import suggestion
from accviz._text.wording import sentences

Column: TypeAlias = "pd.Series[Any]"

LABEL_FLAGS = ("--true", "--pred")
MODEL_FLAGS = ("--pred", "--score", "--confidence", "--model")
JUDGED_FLAGS = ("--true", *MODEL_FLAGS)

# An error lists this many column names, since at a terminal there is no frame to look at.
MAX_LISTED = 100
# The separators between the words of a name. "p_-1" stays unlike "p_1", and "v1.0" unlike "v10".
_BETWEEN_WORDS = re.compile(r"\ufeff|-(?!\d)|(?<!\d)[\s_.]|[\s_.](?!\d)")


@dataclass(frozen=True)
class FileTable:
    """The wanted columns of one file, with their values as stored and their names as typed."""

    frame: pd.DataFrame
    names: Sequence[str]  # of all the file's columns
    has_semicolons: bool = False  # between its fields, which hints at a decimal comma
    keeps_types: bool = False  # the format stores types, so a text of digits is still text


@dataclass(frozen=True)
class WantedColumns:
    """The columns to look for in a file."""

    flag_of: Mapping[str, str]  # for each column, the flag that names it
    required: Collection[str]  # the others may be in a second file
    # For a text such as "race+sex", the columns that are required unless one has that whole name.
    parts_of: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, flags: Namespace) -> WantedColumns:
        """Collect the columns that the flags name. If two flags name one, the first counts."""
        of_prices = "review" if flags.review else "goal"
        prices = (getattr(flags, of_prices) or {}).get("cost", {})
        of_rule = ((flags.rule and flags.rule.goal) or {}).get("cost", {})
        judged = (flag.removeprefix("--") for flag in JUDGED_FLAGS)
        by_flag = {
            **{name: getattr(flags, name) for name in (*judged, "weight")},
            **{
                f"{'rule’s' if of_rule.get(cell) == price else of_prices} cost.{cell}": price
                for cell, price in prices.items()
            },
            **{name: getattr(flags, name) for name in ("by", "features", "groups", "id")},
        }
        flag_of: dict[str, str] = {}
        required, parts_of = [], {}
        for flag, value in by_flag.items():
            for text in value if isinstance(value, list) else [value] * isinstance(value, str):
                if parts := flags.parts_of.get((f"--{flag}", text), ()):
                    parts_of[text] = parts
                else:
                    required.append(text)
                for column in (text, *parts):
                    flag_of.setdefault(column, f"--{flag}")
        return cls(flag_of, list(dict.fromkeys(required)), parts_of)

    def find_in(self, names: Sequence[str]) -> dict[str, list[int]]:
        """Return, for each wanted column that is among `names`, the positions that it is at.

        An exact match is preferred, and then ever looser spellings. A name may occur twice.
        """
        matches: dict[str, list[int]] = {}
        taken: set[int] = set()  # by the judged columns
        for spelling in _SPELLINGS:
            if len(matches) == len(self.flag_of):
                break
            by_spelling = defaultdict(list)
            for position, name in enumerate(names):
                by_spelling[spelling(name)].append(position)
            for column, flag in self.flag_of.items():
                positions, is_judged = by_spelling.get(spelling(column), []), flag in JUDGED_FLAGS
                # Two judged columns may not share a position, or one would be judged by itself.
                is_available = positions and not (is_judged and positions[0] in taken)
                if is_available and column not in matches:
                    matches[column] = positions
                    taken.update(positions if is_judged else ())
        return {column: matches[column] for column in self.flag_of if column in matches}

    def lacking(self, present: Collection[str]) -> list[str]:
        """Return the required columns that are not present, with the parts of compound names."""
        parts = (p for text, parts in self.parts_of.items() if text not in present for p in parts)
        return [column for column in (*self.required, *parts) if column not in present]

    def require(self, present: Collection[str], names: Sequence[str], cure: str = "") -> None:
        """Refuse a file that lacks a required column."""
        for column in self.lacking(present):
            flag, choices = (
                self.flag_of[column],
                suggestion(column, filter(None, names), most=MAX_LISTED),
            )
            subject = f"{flag} is {column!r}"
            if column not in self.required:
                text = next(text for text, parts in self.parts_of.items() if column in parts)
                subject = f"{self.flag_of[text]} {text!r} names {column!r}"
            elif flag == "--model" and len(columns_with_prefix(column, names)) > 1:
                continue  # `expand_prefixes` checks that those are one for each class
            elif flag == "--model" and "," in column:
                cure = "For several columns, name the model, as in --model NAME=COL1,COL2."
            elif flag.startswith("--rule"):
                cure = "Add the column of prices that the rule was chosen with to the file."
            elif " cost." in flag:
                cure = "For one price, write a plain number such as 1500."
                if "*" in column or "/" in column:  # the nearest name would be another price
                    choices, cure = (
                        "",
                        "Compute that in a column of its own, and pass that column's name.",
                    )
            raise UsageError(sentences(f"{subject}, which is not a column. {choices}", cure))

    def single_copy(self, column: str, copies: Sequence[Column]) -> Column:
        """Return a column that a file holds once, or several times with the same values."""
        if not all(copy.equals(copies[0]) for copy in copies[1:]):
            raise UsageError(
                f"{self.flag_of[column]} is {column!r}, and {len(copies)} columns with that name "
                "contain different values. Give each column a name of its own."
            )
        return copies[0]


def columns_with_prefix(prefix: str, names: Sequence[str]) -> list[str]:
    """Return the names that are a prefix, a separator and more, as "old_cat" is for "old"."""
    pattern = re.compile(rf"{re.escape(_ignoring_case(prefix))}[\s_.-].")
    return [name for name in names if pattern.match(_ignoring_case(name))]


def _ignoring_case(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _ignoring_separators(name: str) -> str:
    """Return one spelling for both "Created At" and "created_at"."""
    return _BETWEEN_WORDS.sub("", _ignoring_case(name)) or name


_SPELLINGS: list[Callable[[str], str]] = [str, str.strip, _ignoring_case, _ignoring_separators]
