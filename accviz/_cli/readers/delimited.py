"""Read CSV and its kin. The separator is the one under which a line has the wanted columns."""

from __future__ import annotations

import csv
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import pandas as pd

from accviz._cli.cells.number_formats import is_number
from accviz._cli.columns import OF_LABELS, Table, WantedColumns
from accviz._cli.messages import UsageError
from accviz._cli.readers.grid import (
    HEADER_WITHIN,
    Row,
    check_header,
    find_header,
    numbered,
    under_header,
)

# Where two fit, the first is taken: a comma may be a decimal mark, and a space a part of a text.
SEPARATORS = ("\t", ";", "|", ",", " ")
# The csv module's own limit is less than a long document. This is the most that Windows takes.
LONGEST_FIELD = 2**31 - 1
# Ways to split a line that breaks the rules of quoting: as Spark and R escape a quote, with text
# after a closing quote, with quotes as ordinary letters, and with empty fields between spaces.
_OTHER_DIALECTS: tuple[dict[str, Any], ...] = (
    {"escapechar": "\\", "doublequote": False, "strict": True},
    {},
    {"quoting": csv.QUOTE_NONE},
    {"skipinitialspace": False},
)


class Record(NamedTuple):
    """What the csv module reads as one row. It has no fields if its quotes are out of place."""

    number: int  # of its first line
    fields: list[str] | None
    lines: Sequence[str]


def read_delimited(text: Iterator[str], wanted: WantedColumns, flags: Namespace) -> Table:
    """Read the wanted columns as text."""
    csv.field_size_limit(LONGEST_FIELD)
    text = islice(text, flags.skip_rows, None)
    head, start = list(islice(text, HEADER_WITHIN)), flags.skip_rows + 1
    if not any(map(str.strip, head)):
        return Table(pd.DataFrame(), [])
    separators = [flags.sep] if flags.sep else SEPARATORS
    samples = {mark: _sample(head, mark) for mark in separators}
    if flags.no_header:
        separator, n_above = max(samples, key=lambda mark: _is_even(samples[mark])), 0
        names = numbered(_usual_width(samples[separator]))
        wanted.require(wanted.among(names), names)
    else:
        separator, n_above, names = _header(samples, wanted)
    records = _records(chain(head[n_above:], text), separator, start + n_above)
    rows = _RowReader(separator, names, wanted).rows(records)
    return Table(under_header(names, rows, wanted), names, has_semicolons=separator == ";")


def _records(lines: Iterator[str], separator: str, number: int) -> Iterator[tuple[Any, ...]]:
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


def _sample(head: Sequence[str], separator: str) -> list[Record]:
    """Split the first lines, less the empty ones."""
    sample = []
    for number, fields, lines in _records(iter(head), separator, 0):
        split = _split(lines[0], separator, {}) if fields is None else fields
        if any(map(str.strip, split)):
            sample.append(Record(number, split, lines))
    return sample


def _split(line: str, separator: str, dialect: dict[str, Any]) -> list[str]:
    options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True} | dialect
    try:
        return next(csv.reader([line.rstrip("\n").replace("\0", "")], **options), [])
    except csv.Error:
        return []


def _usual_width(sample: Sequence[Record]) -> int:
    widths = [len(record.fields or ()) for record in sample]
    return max(widths, key=widths.count, default=0)


def _is_even(sample: Sequence[Record]) -> bool:
    """Tell whether a separator splits most lines into as many fields."""
    width = _usual_width(sample)
    return width > 1 and 2 * sum(len(one.fields or ()) == width for one in sample) > len(sample)


def _header(samples: dict[str, list[Record]], wanted: WantedColumns) -> tuple[str, int, list[str]]:
    """Return the separator, the number of lines down to the end of the header, and its names."""
    headers = {
        mark: find_header([record.fields or () for record in sample], wanted)
        for mark, sample in samples.items()
        if sample
    }

    def fit(mark: str) -> tuple[int, bool]:
        # Words of a title or of a name may be wanted ones too, so spaces must split rows evenly.
        is_even = _is_even(samples[mark])
        return headers[mark][1] * (mark != " " or is_even or len(samples) == 1), is_even

    if not headers:
        raise UsageError("It has no rows. It needs a header, and rows under it.")
    separator = max(headers, key=fit)
    header, *below = samples[separator][headers[separator][0] :]
    names = list(header.fields or ())
    if header.lines[0].startswith("# "):  # as numpy.savetxt writes it
        names = _split(header.lines[0][2:], separator, {})
    cure = "If a mark in that name separates the columns, pass it as --sep." * (len(names) == 1)
    check_header(names, wanted, header is samples[separator][0], cure)
    names = [""] * _has_row_names(names, below, separator) + names
    while not names[-1] and len(names) > _usual_width(below):
        names.pop()
    if len(below) > 1 and max(len(record.fields or ()) for record in below) < len(names):
        raise UsageError(
            f"Its header has {len(names)} names, and its rows have fewer fields, so it is not "
            "known which name is whose. Give each column one name, in quotes if it has spaces."
        )
    return separator, header.number + len(header.lines), names


def _has_row_names(names: Sequence[str], below: Sequence[Record], separator: str) -> bool:
    """Tell whether each row opens with a name that has no column, as R's write.table has it."""
    rows = [record.fields for record in below if len(record.fields or ()) == len(names) + 1]
    first_fields = {fields[0] for fields in rows if fields}
    if 2 * len(rows) <= len(below) or len(first_fields) < len(rows):
        return False
    # Among commas, the field too many could as well come from a decimal comma.
    is_quoted = below[0].lines[0].startswith('"')
    return any(fields and fields[-1] for fields in rows) and (separator != "," or is_quoted)


class _RowReader:
    """Brings each record to the header's width, and sees that no stray quote swallows rows."""

    def __init__(self, separator: str, names: Sequence[str], wanted: WantedColumns) -> None:
        self._separator, self._width = separator, len(names)
        # The truth, or in a file without it the model's answer, tells a row from a line of prose.
        column, (self._key, *_) = next(iter(wanted.among(names).items()))
        self._key_is_label = wanted.flag_of[column] in OF_LABELS
        self._labels: set[str] = set()

    def rows(self, records: Iterator[tuple[Any, ...]]) -> Iterator[Row]:
        """Yield the rows that are not empty."""
        width, key, labels = self._width, self._key, self._labels
        for number, fields, lines in records:
            if fields is None or len(fields) != width or len(lines) > 1:
                yield from self._rows_in(Record(number, fields, lines))
            elif any(fields):
                if self._key_is_label:
                    labels.add(fields[key])
                yield number, fields

    def _rows_in(self, record: Record) -> Iterator[Row]:
        number, fields, lines = record
        if len(lines) > 1 and self._are_rows(lines):
            for offset, line in enumerate(lines):
                yield from self._rows_in(Record(number + offset, None, [line]))
        elif any(map(str.strip, lines if fields is None else fields)):
            row = self._fitted(record)
            if self._key_is_label:
                self._labels.add(row[self._key])
            if any(row):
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
        splits = (_split(line, self._separator, dialect) for dialect in _OTHER_DIALECTS)
        return next((fields for fields in splits if len(fields) == self._width), None)

    def _are_rows(self, lines: Sequence[str]) -> bool:
        """Tell rows between two stray quotes from a text in quotes that has several lines."""
        rows = [self._split_alone(line) for line in lines]
        if rows[0] is None or rows[-1] is None:
            return False
        # Prose has a space after its commas, where the rows of most files have none.
        spaced = [line.partition(self._separator)[2].startswith(" ") for line in lines]
        values = [
            fields[self._key]
            for fields, is_spaced in zip(rows, spaced, strict=True)
            if fields is not None and is_spaced == spaced[0]
        ]
        if sum(is_number(value) or value in self._labels for value in values) > 1:
            return True
        # At the top of a file, not every label has been seen.
        is_early = self._key_is_label and len(self._labels) < 2 and not is_number(values[0])
        return is_early and len(values) == len(lines) and not spaced[0]
