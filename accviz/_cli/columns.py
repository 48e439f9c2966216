"""Say which columns the flags ask for, and find them among a file's names."""

from __future__ import annotations

import re
import unicodedata
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from accviz._cli.messages import UsageError
from accviz._errors import suggestion
from accviz._text.wording import sentences

Column: TypeAlias = "pd.Series[Any]"

OF_LABELS = ("--true", "--pred")
OF_THE_MODEL = ("--pred", "--score", "--confidence", "--model")
JUDGED = ("--true", *OF_THE_MODEL)

# An error lists so many column names, since at a terminal there is no frame to look at.
MOST_LISTED = 100
# What parts the words of a name. So "p_-1" is never "p_1", and "v1.0" is never "v10".
_BETWEEN_WORDS = re.compile(r"\ufeff|-(?!\d)|(?<!\d)[\s_.]|[\s_.](?!\d)")


@dataclass(frozen=True)
class Table:
    """The wanted columns that a file has, as it holds them, under the names in the flags."""

    frame: pd.DataFrame
    names: Sequence[str]  # of all the file's columns
    has_semicolons: bool = False  # as where the comma is the decimal mark
    keeps_types: bool = False  # so that text is text, even if it is of digits


@dataclass(frozen=True)
class WantedColumns:
    """The columns to look for in a file."""

    flag_of: Mapping[str, str]
    required: Collection[str]  # the others may be in a second file

    @classmethod
    def of(cls, flags: Namespace) -> WantedColumns:
        """List each column that a flag names. It is read as the first of its flags needs."""
        prices = (flags.goal or {}).get("cost", {})
        by_flag = {
            **{name: getattr(flags, name) for name in ("true", "pred", "score", "confidence")},
            **{name: getattr(flags, name) for name in ("model", "weight")},
            **{f"goal cost.{cell}": price for cell, price in prices.items()},
            **{name: getattr(flags, name) for name in ("by", "features", "groups", "id")},
        }
        flag_of: dict[str, str] = {}
        for flag, given in by_flag.items():
            for column in given if isinstance(given, list) else [given] * isinstance(given, str):
                flag_of.setdefault(column, f"--{flag}")
        return cls(flag_of, list(flag_of))

    def among(self, names: Sequence[str]) -> dict[str, list[int]]:
        """Return the positions of each wanted column that is there, by its closest spelling."""
        found: dict[str, list[int]] = {}
        judged: set[int] = set()
        for spelling in _SPELLINGS:
            if len(found) < len(self.flag_of):
                positions = defaultdict(list)
                for position, name in enumerate(names):
                    positions[spelling(name)].append(position)
                for column in self.flag_of:
                    own = positions.get(spelling(column))
                    if own and column not in found:
                        is_judged = self.flag_of[column] in JUDGED
                        # Else the truth, or one model, could be judged against itself.
                        if not (is_judged and own[0] in judged):
                            found[column] = own
                            judged.update(own * is_judged)
        return {column: found[column] for column in self.flag_of if column in found}

    def require(self, found: Collection[str], names: Sequence[str], cure: str = "") -> None:
        """Refuse a file that lacks a required column."""
        for column in self.required:
            if column not in found:
                choices = suggestion(column, filter(None, names), most=MOST_LISTED)
                if self.flag_of[column].startswith("--goal"):
                    cure = "For one price, write a plain number such as 1500."
                message = f"{self.flag_of[column]} is {column!r}, which is not a column. {choices}"
                raise UsageError(sentences(message, cure))

    def only_copy(self, column: str, copies: Sequence[Column]) -> Column:
        """Return a column that a file holds once, or several times with the same values."""
        if not all(copy.equals(copies[0]) for copy in copies[1:]):
            raise UsageError(
                f"{self.flag_of[column]} is {column!r}, and {len(copies)} columns of that name "
                "hold different values. Give each column a name of its own."
            )
        return copies[0]


def _in_any_case(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _letters(name: str) -> str:
    """Spell "Created At" and "created_at" alike."""
    return _BETWEEN_WORDS.sub("", _in_any_case(name)) or name


_SPELLINGS: tuple[Callable[[str], str], ...] = (str, str.strip, _in_any_case, _letters)
