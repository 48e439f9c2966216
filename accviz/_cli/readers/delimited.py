"""Read CSV and other delimited text, and detect its separator and its header.

Every separator is tried, and the one that splits some line into the wanted columns is used.
"""

import csv
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import islice, tee

import pandas as pd

from accviz._cli.columns import FileTable, WantedColumns
from accviz._cli.messages import UsageError
from accviz._cli.readers import grid
from accviz._cli.readers.csv_rows import Record, RowReader, read_records, split_line

# Where two fit, the first is taken: a comma may be a decimal mark, and a space a part of a text.
SEPARATORS = ("\t", ";", "|", ",", " ")
# The csv module's default limit is shorter than a long document. This is the most on Windows.
LONGEST_FIELD = 2**31 - 1


def read_delimited(text: Iterator[str], wanted: WantedColumns, flags: Namespace) -> FileTable:
    """Read the wanted columns as text."""
    csv.field_size_limit(LONGEST_FIELD)
    separators = [flags.sep] if flags.sep else SEPARATORS
    text, *trials = tee(islice(text, flags.skip_rows, None), 1 + len(separators))
    samples = {mark: _sample(trials.pop(), mark) for mark in separators}
    if not any(samples.values()):
        return FileTable(pd.DataFrame(), [])
    if flags.no_header:
        separator, n_above = max(samples, key=lambda mark: _splits_evenly(samples[mark])), 0
        names = grid.numbered(_usual_width(samples[separator]))
        wanted.require(wanted.find_in(names), names)
    else:
        separator, n_above, names = _header(samples, wanted)
    first_rows = [record for record in samples[separator] if record.number >= n_above]
    records = read_records(islice(text, n_above, None), separator, flags.skip_rows + n_above + 1)
    rows = RowReader(separator, names, wanted, first_rows).rows(records)
    return FileTable(grid.read_body(names, rows, wanted), names, has_semicolons=separator == ";")


def _sample(lines: Iterator[str], separator: str) -> list[Record]:
    """Return the non-empty records among the first ones, as split by one separator."""
    sample = []
    records = read_records(lines, separator, 0)
    for number, fields, raw_lines in islice(records, grid.HEADER_SEARCH_ROWS):
        split = split_line(raw_lines[0], separator, {}) if fields is None else fields
        if any(map(str.strip, split)):
            sample.append(Record(number, split, raw_lines))
    return sample


def _usual_width(sample: Sequence[Record]) -> int:
    """Return the commonest number of fields."""
    widths = [record.width for record in sample]
    return max(widths, key=widths.count, default=0)


def _splits_evenly(sample: Sequence[Record]) -> bool:
    """Tell whether most records have the same number of fields, and more than one."""
    width = _usual_width(sample)
    return width > 1 and 2 * sum(record.width == width for record in sample) > len(sample)


def _header(samples: dict[str, list[Record]], wanted: WantedColumns) -> tuple[str, int, list[str]]:
    """Return the separator, the number of lines down to the end of the header, and its names."""
    headers = {
        mark: grid.find_header([record.fields or () for record in sample], wanted)
        for mark, sample in samples.items()
        if sample
    }

    def fit(mark: str) -> tuple[int, bool]:
        # Words of a title or of a name may be wanted ones too, so spaces must split rows evenly.
        is_even = _splits_evenly(samples[mark])
        return headers[mark][1] * (mark != " " or is_even or len(samples) == 1), is_even

    separator = max(headers, key=fit)
    header, *below = samples[separator][headers[separator][0] :]
    names = list(header.fields or ())
    if header.lines[0].startswith("# "):  # as numpy.savetxt writes it
        uncommented = split_line(header.lines[0][2:], separator, {})
        names = max(uncommented, names, key=lambda candidate: len(wanted.find_in(candidate)))
    cure = "If a character in that name separates the columns, pass it as --sep." * (
        len(names) == 1
    )
    grid.check_header(names, wanted, header is samples[separator][0], cure)
    names = [""] * _has_row_names(names, below, separator) + names
    while not names[-1] and len(names) > _usual_width(below):
        names.pop()
    if separator == " " and below and _usual_width(below) < len(names):
        raise UsageError(
            f"Its header has {len(names)} names, and its rows have fewer fields, so the names "
            "cannot be matched to the columns. Give each column one name, in quotes if it has "
            "spaces."
        )
    return separator, header.number + len(header.lines), names


def _has_row_names(names: Sequence[str], below: Sequence[Record], separator: str) -> bool:
    """Tell whether each row starts with a name that has no column, as from R's write.table."""
    rows = [record.fields for record in below if record.width == len(names) + 1]
    first_fields = {fields[0] for fields in rows if fields}
    if 2 * len(rows) <= len(below) or len(first_fields) < len(rows):
        return False
    # With commas as separators, the extra field could also come from a decimal comma.
    is_quoted = below[0].lines[0].startswith('"')
    return any(fields and fields[-1] for fields in rows) and (separator != "," or is_quoted)
