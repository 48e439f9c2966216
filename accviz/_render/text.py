"""Content as words and tables of text, for the terminal and for pages that run no script."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from accviz._blocks import Content, Section
from accviz._blocks.charts import Curves, Intervals
from accviz._blocks.tables import Confusions, Heatmap, Table, TextColumn
from accviz._text.phrases import Interface
from accviz._text.terminal import printable
from accviz._text.wording import percent, sentences, weight_sum

# Past this many rows, a table of text shows only the worst, and a curve only every nth point.
MAX_TABLE_ROWS = 20
MAX_CONFUSIONS = 12

# With more columns than this, a matrix numbers them, unless their names are about as short.
MAX_NAMED_COLUMNS = 13
SHORT_NAME = 4


@dataclass(frozen=True)
class TextTable:
    """Cells of text. The first of each row is its heading."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        rows = [list(map(printable, row)) for row in (self.header, *self.rows)]
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        lines = [printable(self.title)]
        for first, *rest in rows:
            cells = [
                " " * (width - _width(cell)) + cell
                for cell, width in zip(rest, widths[1:], strict=True)
            ]
            lines.append("  ".join(["", first + " " * (widths[0] - _width(first)), *cells]))
        return "\n".join(map(str.rstrip, lines))


@dataclass(frozen=True)
class Summary:
    """A report or a comparison, written out at one threshold."""

    title: str
    subtitle: str
    verdict: str
    tables: Sequence[TextTable]
    notes: Sequence[str]

    def __str__(self) -> str:
        blocks = [
            f"{printable(self.title)}\n{printable(self.subtitle)}",
            printable(self.verdict),
            *map(str, self.tables),
            "\n".join(f"- {printable(note)}" for note in self.notes),
        ]
        return "\n\n".join(filter(None, blocks))


def summarize(content: Content, interface: Interface | None) -> Summary:
    """Return a summary with each block as a table, and the findings and messages as notes.

    With no `interface`, as in a file, the reader is not told what to pass.
    """
    heading, sections = content.heading, content.sections
    findings = [remark for series in content.findings.values() if (remark := series.remarks[0])]
    findings.sort(key=lambda remark: remark.severity != "warning")
    notes = [remark.worded(interface) for remark in findings]
    for message in (message for section in sections for message in section.messages):
        how = interface.words(message.how) if interface and message.how else ""
        notes.append(sentences(str(message), how))
    hints = () if interface is None else map(interface.words, heading.hints)
    return Summary(
        heading.title,
        " · ".join(filter(None, [heading.subtitle, heading.threshold])),
        content.verdict_now.worded(interface),
        list(filter(None, map(_table_of, sections))),
        list(dict.fromkeys(filter(None, [*notes, *heading.notes, *hints]))),
    )


def _table_of(section: Section) -> TextTable | None:
    title, block = section.title, section.block
    match block:
        case Intervals(rows, other_title=other):
            header = ["", "Value", "95% interval", *filter(None, [other])]
            cells = [
                [row.title, row.written(), row.written_interval(), row.written_other()]
                for row in rows
            ]
            return TextTable(title, header, [row[: len(header)] for row in cells])
        case Table():
            return _table(title, block)
        case Confusions():
            return _table(title, block.table(MAX_CONFUSIONS)[0])
        case Heatmap():
            return _heatmap(title, block)
        case Curves():
            return _curves(title, block)
    return None


def _table(title: str, table: Table) -> TextTable:
    shown, names = table.rows_that_fit(MAX_TABLE_ROWS), table.names.names
    columns = [column.written(shown)[: len(shown)] for column in table.columns]
    # One column of names needs no heading, but two have to be told apart.
    has_more_names = any(isinstance(col, TextColumn) and col.is_names for col in table.columns)
    header = [table.heading if has_more_names else "", *(col.title for col in table.columns)]
    rows = list(zip((names[row] for row in shown), *columns, strict=True))
    return TextTable(title + _worst_suffix(len(shown), len(names)), header, rows)


def _heatmap(title: str, heatmap: Heatmap) -> TextTable:
    grid = heatmap.static(MAX_TABLE_ROWS)
    down, across = grid.down, grid.across
    if len(across) > MAX_NAMED_COLUMNS and max(map(_width, down)) > SHORT_NAME:
        numbers = [f"[{position + 1}]" for position in range(len(down))]
        across = [*numbers, *across[len(down) :]]
        down = [f"{name} {number}" for name, number in zip(down, numbers, strict=True)]
    title += "" if heatmap.outcomes else " (true down, predicted across)"
    rows = [
        [name, *map(weight_sum, counts)] for name, counts in zip(down, grid.counts, strict=True)
    ]
    return TextTable(
        title + _worst_suffix(len(rows), len(heatmap.names.names)), ["", *across], rows
    )


def _curves(title: str, curves: Curves) -> TextTable:
    rows = []
    for line in curves.lines:
        xs, ys = curves.x_labels or list(map(percent, line.xs.values)), line.ys.values
        step = 1 + (len(ys) - 1) * len(curves.lines) // MAX_TABLE_ROWS
        rows += [[line.name, xs[i], percent(ys[i], 1)] for i in range(0, len(ys), step)]
    return TextTable(title, ["", curves.across, curves.up], rows)


def _worst_suffix(shown: int, total: int) -> str:
    return "" if shown == total else f" (the worst {shown} of {total:,})"


def _width(text: str) -> int:
    """Return the width of text in terminal columns. Chinese characters take two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
