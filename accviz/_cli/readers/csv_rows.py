"""Split the lines of a CSV file into rows, so that a stray quote neither loses nor invents one."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from accviz._cli.cells.number_formats import is_missing, is_number
from accviz._cli.columns import JUDGED_FLAGS, LABEL_FLAGS, WantedColumns
from accviz._cli.messages import UsageError, warn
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
# If there are at least this many such lines, they may have labels that no row above them has.
MANY_LINES = 5
_LABEL = re.compile(r"-?\w[\w .:'/-]{,60}")


class Record(NamedTuple):
    """What the csv module reads as one row. It has no fields if its quotes are out of place."""

    number: int  # of its first line
    fields: list[str] | None
    lines: Sequence[str]

    @property
    def width(self) -> int:
        """The number of fields."""
        return len(self.fields or ())


def read_records(lines: Iterator[str], separator: str, number: int) -> Iterator[tuple[Any, ...]]:
    """Yield each record, numbering lines from `number`. After a stray quote, resume a line later.

    For speed, a record is a plain tuple with the members of `Record`.
    """
    consumed: list[str] = []

    def remembering(source: Iterable[str]) -> Iterator[str]:
        for line in source:
            consumed.append(line)
            yield line.replace("\0", "")  # as fixed-width exports pad their text

    retried: Iterator[str] = iter(())
    while True:
        source = remembering(chain(retried, lines))
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for fields in reader:
                yield number, fields, consumed
                number, consumed = number + len(consumed), []
        except csv.Error:
            yield number, None, consumed[:1]
            number, retried, consumed = number + 1, iter([*consumed[1:], *retried]), []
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
    """Fits each record to the header's width, and recovers the rows between two stray quotes."""

    def __init__(
        self, separator: str, names: Sequence[str], wanted: WantedColumns, sample: Sequence[Record]
    ) -> None:
        self._separator, self._width = separator, len(names)
        flags = {at[0]: wanted.flag_of[name] for name, at in wanted.find_in(names).items()}
        # The truth and the model's answers tell a row from a line of prose.
        self._judged = {at: flag for at, flag in flags.items() if flag in JUDGED_FLAGS}
        self._label_positions = [at for at, flag in flags.items() if flag in LABEL_FLAGS]
        whole = [record for record in sample if record.width == self._width]
        self._labels = {row[at] for _, row, _ in whole if row for at in self._label_positions}
        # A program that has quoted one text of several lines correctly has done so for all.
        self._has_multiline_text = any(
            len(lines) > 1 and not self._are_rows(lines) for _, _, lines in whole
        )

    def rows(self, records: Iterator[tuple[Any, ...]]) -> Iterator[Row]:
        """Yield the rows that are not empty."""
        width, labels, label_positions = self._width, self._labels, self._label_positions
        for number, fields, lines in records:
            if fields is None or len(fields) != width or len(lines) > 1:
                yield from self._rows_in(Record(number, fields, lines))
            elif any(fields):
                for position in label_positions:
                    labels.add(fields[position])
                yield number, fields

    def _rows_in(self, record: Record) -> Iterator[Row]:
        """Yield the rows of an irregular record: none, one, or one for each of its lines."""
        number, fields, lines = record
        is_text = self._has_multiline_text and record.width == self._width
        if len(lines) > 1 and not (is_text and len(lines) < MANY_LINES) and self._are_rows(lines):
            warn(
                f"The quotes in rows {number} and {number + len(lines) - 1} are read as ordinary "
                "characters, since the lines between them look like separate rows."
            )
            for offset, line in enumerate(lines):
                yield from self._rows_in(Record(number + offset, None, [line]))
        elif any(map(str.strip, lines if fields is None else fields)):
            row = self._fit_to_header(record)
            if any(row):
                yield number, row

    def _fit_to_header(self, record: Record) -> list[str]:
        """Return a record's fields, one for each column."""
        number, fields, (line, *more_lines) = record
        width = self._width
        if fields is not None and len(fields) >= width and not any(fields[width:]):
            return fields[:width]
        if not more_lines and (split := self._split_alone(line)) is not None:
            return split
        if fields is None:
            raise UsageError(
                f"Row {number} has a quote that is out of place, so it is unclear where its "
                'fields end. Put that field in quotes, and write each quote in it twice, as "".'
            )
        # Spreadsheets and editors drop empty fields from the end. Between spaces, any may be gone.
        if len(fields) < width and (self._separator != " " or len(fields) == 1):
            return fields + [""] * (width - len(fields))
        raise UsageError(
            f"Row {number} has {len(fields)} fields, and the table has {width} columns. Put in "
            f"quotes any field that contains {self._separator!r}. If the first field contains row "
            "names, give that column a name too."
        )

    def _split_alone(self, line: str) -> list[str] | None:
        """Split a line in the first dialect that gives the header's width, or return None."""
        splits = (split_line(line, self._separator, dialect) for dialect in _OTHER_DIALECTS)
        return next((fields for fields in splits if len(fields) == self._width), None)

    def _are_rows(self, lines: Sequence[str]) -> bool:
        """Tell whether lines are rows between two stray quotes, and not one quoted text."""
        first = self._split_alone(lines[0])
        if first is None or self._split_alone(lines[-1]) is None:
            return False
        is_long = len(lines) >= MANY_LINES
        are_alike = [
            # Prose has a space after its commas, where the rows of most files have none.
            self._is_spaced(line) == self._is_spaced(lines[0])
            and (fields := self._split_alone(line)) is not None
            and all(self._fits_column(fields[at], first[at], at, is_long) for at in self._judged)
            for line in lines
            if line.strip()
        ]
        return sum(are_alike) > SHARE_LIKE_ROWS * len(are_alike) and (is_long or bool(self._judged))

    def _is_spaced(self, line: str) -> bool:
        return line.partition(self._separator)[2].startswith(" ")

    def _fits_column(self, cell: str, first_cell: str, position: int, is_long: bool) -> bool:
        """Tell whether a cell could be a label or a score of its column.

        `first_cell` is from the record's first line. The test is looser for a long record.
        """
        flag = self._judged[position]
        if flag not in LABEL_FLAGS and is_number(cell):
            is_whole, was_whole = (text.lstrip("-").isdecimal() for text in (cell, first_cell))
            return is_long or is_whole == was_whole or not {cell, first_cell}.isdisjoint({"0", "1"})
        if flag in ("--score", "--confidence"):
            return is_missing(cell) or cell.startswith(("[", "{"))
        if cell in self._labels:
            return True
        # A model may answer anything.
        return is_long and (flag != "--true" or is_missing(cell) or bool(_LABEL.fullmatch(cell)))
