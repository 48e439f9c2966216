"""Split the lines of a CSV file into rows, so that a stray quote neither loses nor invents one."""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from accviz._cli.cells.number_formats import is_gap, is_number
from accviz._cli.columns import JUDGED, OF_LABELS, WantedColumns
from accviz._cli.messages import UsageError
from accviz._cli.readers.grid import Row

# Ways to split a line that breaks the rules of quoting: as Spark and R escape a quote, with text
# after a closing quote, with quotes as ordinary letters, and with empty fields between spaces.
_OTHER_DIALECTS: tuple[dict[str, Any], ...] = (
    {"escapechar": "\\", "doublequote": False, "strict": True},
    {},
    {"quoting": csv.QUOTE_NONE},
    {"skipinitialspace": False},
)
# The lines of one quoted field are rows if over this share of them look like rows.
SHARE_LIKE_ROWS = 0.8
# From so many such lines, they may have labels that no row above them has.
MANY_LINES = 5
_LABEL = re.compile(r"-?\w[\w .:'/-]{,60}")


class Record(NamedTuple):
    """What the csv module reads as one row. It has no fields if its quotes are out of place."""

    number: int  # of its first line
    fields: list[str] | None
    lines: Sequence[str]


def records_of(lines: Iterator[str], separator: str, number: int) -> Iterator[tuple[Any, ...]]:
    """Yield the fields of a `Record`. After a stray quote, go on at the next line."""
    taken: list[str] = []

    def noting(source: Iterable[str]) -> Iterator[str]:
        for line in source:
            taken.append(line)
            yield line.replace("\0", "")  # as fixed-width exports pad their text

    again: Iterator[str] = iter(())
    while True:
        source = noting(chain(again, lines))
        try:
            for fields in csv.reader(
                source, delimiter=separator, skipinitialspace=True, strict=True
            ):
                yield number, fields, taken
                number, taken = number + len(taken), []
        except csv.Error:
            yield number, None, taken[:1]
            number, again, taken = number + 1, iter([*taken[1:], *again]), []
        else:
            return


def split_line(line: str, separator: str, dialect: dict[str, Any]) -> list[str]:
    """Split one line by itself, or return no fields if it does not fit the dialect."""
    options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True} | dialect
    try:
        return next(csv.reader([line.rstrip("\n").replace("\0", "")], **options), [])
    except csv.Error:
        return []


class RowReader:
    """Brings each record to the header's width, and sees that no stray quote swallows rows."""

    def __init__(
        self, separator: str, names: Sequence[str], wanted: WantedColumns, sample: Sequence[Record]
    ) -> None:
        self._separator, self._width = separator, len(names)
        flags = {own[0]: wanted.flag_of[name] for name, own in wanted.among(names).items()}
        # The truth and the model's answers tell a row from a line of prose.
        self._judged = {at: flag for at, flag in flags.items() if flag in JUDGED}
        self._of_labels = [place for place, flag in flags.items() if flag in OF_LABELS]
        whole = [record for record in sample if len(record.fields or ()) == self._width]
        self._labels = {fields[at] for _, fields, _ in whole if fields for at in self._of_labels}
        # A program that has put one text of several lines in quotes has done so for all.
        self._quotes_texts = any(
            len(one.lines) > 1 and not self._are_rows(one.lines) for one in whole
        )

    def rows(self, records: Iterator[tuple[Any, ...]]) -> Iterator[Row]:
        """Yield the rows that are not empty."""
        width, labels, of_labels = self._width, self._labels, self._of_labels
        for number, fields, lines in records:
            if fields is None or len(fields) != width or len(lines) > 1:
                yield from self._rows_in(Record(number, fields, lines))
            elif any(fields):
                for place in of_labels:
                    labels.add(fields[place])
                yield number, fields

    def _rows_in(self, record: Record) -> Iterator[Row]:
        number, fields, lines = record
        is_text = (
            self._quotes_texts and len(lines) < MANY_LINES and len(fields or ()) == self._width
        )
        if len(lines) > 1 and not is_text and self._are_rows(lines):
            warnings.warn(
                f"The quotes in rows {number} and {number + len(lines) - 1} are read as ordinary "
                "letters, since the lines from one to the other look like rows.",
                stacklevel=1,
            )
            for offset, line in enumerate(lines):
                yield from self._rows_in(Record(number + offset, None, [line]))
        elif any(map(str.strip, lines if fields is None else fields)) and any(
            row := self._fitted(record)
        ):
            yield number, row

    def _fitted(self, record: Record) -> list[str]:
        """Return a record's fields, one for each column."""
        number, fields, (line, *more_lines) = record
        width = self._width
        if fields is not None and len(fields) >= width and not any(fields[width:]):
            return fields[:width]
        if not more_lines and (split := self._split_alone(line)) is not None:
            return split
        if fields is None:
            raise UsageError(
                f"Row {number} has a quote that is out of place, so it is not known where its "
                'fields end. Put that field in quotes, and write each quote in it twice, as "".'
            )
        # Spreadsheets and editors drop empty fields from the end. Among spaces any may be gone.
        if len(fields) < width and (self._separator != " " or len(fields) == 1):
            return fields + [""] * (width - len(fields))
        raise UsageError(
            f"Row {number} has {len(fields)} fields, and the table has {width} columns. Put in "
            f"quotes any field that holds {self._separator!r}. If the first field holds row "
            "names, give that column a name too."
        )

    def _split_alone(self, line: str) -> list[str] | None:
        splits = (split_line(line, self._separator, dialect) for dialect in _OTHER_DIALECTS)
        return next((fields for fields in splits if len(fields) == self._width), None)

    def _are_rows(self, lines: Sequence[str]) -> bool:
        """Tell rows between two stray quotes from a text in quotes that has several lines."""
        first = self._split_alone(lines[0])
        if first is None or self._split_alone(lines[-1]) is None:
            return False
        is_long = len(lines) >= MANY_LINES
        are_alike = [
            # Prose has a space after its commas, where the rows of most files have none.
            self._is_spaced(line) == self._is_spaced(lines[0])
            and (fields := self._split_alone(line)) is not None
            and all(self._is_alike(fields[at], first[at], at, is_long) for at in self._judged)
            for line in lines
            if line.strip()
        ]
        return sum(are_alike) > SHARE_LIKE_ROWS * len(are_alike) and (is_long or bool(self._judged))

    def _is_spaced(self, line: str) -> bool:
        return line.partition(self._separator)[2].startswith(" ")

    def _is_alike(self, cell: str, top: str, place: int, is_long: bool) -> bool:
        """Tell whether a cell could be its column's label or score, beside the `top` line's."""
        flag = self._judged[place]
        if flag not in OF_LABELS and is_number(cell):
            is_whole, was_whole = (text.lstrip("-").isdecimal() for text in (cell, top))
            return is_long or is_whole == was_whole or not {cell, top}.isdisjoint({"0", "1"})
        if flag in ("--score", "--confidence"):
            return is_gap(cell) or cell.startswith(("[", "{"))
        if cell in self._labels:
            return True
        # A model may answer anything.
        return is_long and (flag != "--true" or is_gap(cell) or bool(_LABEL.fullmatch(cell)))
