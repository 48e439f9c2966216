"""The text as GitHub's Markdown, in which nothing that the user wrote is read as markup."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from accviz._render.text import Summary, TextTable
from accviz._text.terminal import one_line
from accviz._text.wording import counted, in_words, quoted, shortened

# Emphasis, code, links, HTML, entities, cells, mathematics and headings; then bare addresses and
# emoji; then what would open a list.
_MARKUP = re.compile(r"[\\`*_~\[\]<>&|$#]|:(?=[\w/+-])|(?<=www)\.|^[-+](?= |-)", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)]( |$))")
# GitHub notifies a person, or links an issue, even past a backslash. A word joiner stops that.
_MENTION = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)")

# GitHub refuses a longer comment. A report leaves room in it for a check, and for a line between.
COMMENT_LENGTH, CHECK_LENGTH = 65_536, 8_000
REPORT_LENGTH = COMMENT_LENGTH - CHECK_LENGTH - 1
# Past those, names are cut to this many characters, and sentences to ten times as many. Then the
# number of rows, columns and notes is halved until all fits.
NAME_LENGTH, SENTENCE_LENGTH = 60, 600
FEWEST_COLUMNS = 6  # which a table of metrics or of classes needs

_Item = TypeVar("_Item")


def as_markdown(summary: Summary) -> str:
    """Return a report or a comparison as Markdown, shortened to fit a comment on GitHub."""

    def blocks_of(trimmer: _Trimmer) -> list[str]:
        notes = trimmer.first(summary.notes, "note")
        return [
            f"### {escaped(trimmer.text(summary.title))}",
            escaped(trimmer.text(summary.subtitle)),
            f"**{escaped(trimmer.text(summary.verdict))}**",
            *(as_table(trimmer.table(table)) for table in summary.tables),
            "\n".join(f"- {escaped(trimmer.text(note))}" for note in notes),
        ]

    sizes = [size for table in summary.tables for size in (len(table.rows), len(table.header))]
    return _fitted(blocks_of, max([len(summary.notes), *sizes]), REPORT_LENGTH)


def check_as_markdown(table: TextTable, by_importance: TextTable) -> str:
    """Return a check's table as Markdown or, if too long, the first rows of `by_importance`."""

    def blocks_of(trimmer: _Trimmer) -> list[str]:
        return [as_table(table if trimmer.max_items is None else trimmer.table(by_importance))]

    return _fitted(blocks_of, len(table.rows), CHECK_LENGTH)


class _Trimmer:
    """Keeps the first `max_items` rows, columns and notes, or all if that is None.

    `left_out` describes what was dropped. It is a dict in order to be an ordered set.
    """

    def __init__(self, max_items: int | None) -> None:
        self.max_items, self.left_out = max_items, dict[str, None]()

    def text(self, text: str, length: int = SENTENCE_LENGTH) -> str:
        if self.max_items is None or len(text) <= length:
            return text
        self.left_out["the ends of long names and sentences"] = None
        return shortened(text, length)

    def first(
        self, items: Sequence[_Item], noun: str, where: str = "", least: int = 1
    ) -> Sequence[_Item]:
        kept = items if self.max_items is None else items[: max(self.max_items, least)]
        if len(kept) < len(items):
            self.left_out[counted(len(items) - len(kept), noun) + where] = None
        return kept

    def table(self, table: TextTable) -> TextTable:
        title = self.text(table.title)
        where = f" of {quoted(shortened(title, NAME_LENGTH))}"
        width = len(self.first(table.header, "column", where, least=FEWEST_COLUMNS))
        header, *rows = (
            [self.text(cell, NAME_LENGTH) for cell in row[:width]]
            for row in (table.header, *self.first(table.rows, "row", where))
        )
        return TextTable(title, header, rows)


def _fitted(blocks_of: Callable[[_Trimmer], list[str]], n_items: int, length: int) -> str:
    """Return the Markdown, halving the items kept until it fits. It says what was left out."""
    for max_items in (None, *(n_items >> halvings for halvings in range(n_items.bit_length() + 1))):
        blocks = blocks_of(trimmer := _Trimmer(max_items))
        if gone := list(trimmer.left_out):
            listed = escaped(in_words(gone, len(gone)))
            blocks.append(f"*Left out, to fit a comment on GitHub: {listed}.*")
        if len(text := "\n\n".join(filter(None, blocks)) + "\n") <= length:
            break
    return text


def as_table(table: TextTable) -> str:
    """Return a table as Markdown, under its title and with its figures aligned right."""
    header, *rows = (list(map(escaped, row)) for row in (table.header, *table.rows))
    rule = [":--", *["--:"] * (len(header) - 1)]
    lines = (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n".join([f"#### {escaped(table.title)}", "", *lines])


def escaped(text: str) -> str:
    r"""Return text escaped so that Markdown shows it literally.

    >>> print(escaped("*a* | [b](http://c)"))
    \*a\* \| \[b\](http\://c)
    """
    text = _MARKUP.sub(r"\\\g<0>", one_line(text).strip())
    return _MENTION.sub("&#8288;", _LIST_NUMBER.sub(r"\1\\", text))
