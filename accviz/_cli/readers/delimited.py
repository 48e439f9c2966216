"""Read CSV and its kin. The separator is the one under which a line has the wanted columns."""

from __future__ import annotations

import csv
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import islice, tee

import pandas as pd

from accviz._cli.columns import Table, WantedColumns
from accviz._cli.messages import UsageError
from accviz._cli.readers.csv_rows import Record, RowReader, records_of, split_line
from accviz._cli.readers.grid import (
    HEADER_WITHIN,
    check_header,
    find_header,
    numbered,
    under_header,
)

# Where two fit, the first is taken: a comma may be a decimal mark, and a space a part of a text.
SEPARATORS = ("\t", ";", "|", ",", " ")
# The csv module's own limit is less than a long document. This is the most that Windows takes.
LONGEST_FIELD = 2**31 - 1


def read_delimited(text: Iterator[str], wanted: WantedColumns, flags: Namespace) -> Table:
    """Read the wanted columns as text."""
    csv.field_size_limit(LONGEST_FIELD)
    separators = [flags.sep] if flags.sep else SEPARATORS
    text, *trials = tee(islice(text, flags.skip_rows, None), 1 + len(separators))
    samples = {mark: _sample(trials.pop(), mark) for mark in separators}
    if not any(samples.values()):
        return Table(pd.DataFrame(), [])
    if flags.no_header:
        separator, n_above = max(samples, key=lambda mark: _is_even(samples[mark])), 0
        names = numbered(_usual_width(samples[separator]))
        wanted.require(wanted.among(names), names)
    else:
        separator, n_above, names = _header(samples, wanted)
    first_rows = [record for record in samples[separator] if record.number >= n_above]
    records = records_of(islice(text, n_above, None), separator, flags.skip_rows + n_above + 1)
    rows = RowReader(separator, names, wanted, first_rows).rows(records)
    return Table(under_header(names, rows, wanted), names, has_semicolons=separator == ";")


def _sample(lines: Iterator[str], separator: str) -> list[Record]:
    """Split the first rows, less the empty ones."""
    sample = []
    for number, fields, own in islice(records_of(lines, separator, 0), HEADER_WITHIN):
        split = split_line(own[0], separator, {}) if fields is None else fields
        if any(map(str.strip, split)):
            sample.append(Record(number, split, own))
    return sample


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

    separator = max(headers, key=fit)
    header, *below = samples[separator][headers[separator][0] :]
    names = list(header.fields or ())
    if header.lines[0].startswith("# "):  # as numpy.savetxt writes it
        uncommented = split_line(header.lines[0][2:], separator, {})
        names = max(uncommented, names, key=lambda own: len(wanted.among(own)))
    cure = "If a mark in that name separates the columns, pass it as --sep." * (len(names) == 1)
    check_header(names, wanted, header is samples[separator][0], cure)
    names = [""] * _has_row_names(names, below, separator) + names
    while not names[-1] and len(names) > _usual_width(below):
        names.pop()
    if separator == " " and below and _usual_width(below) < len(names):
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
