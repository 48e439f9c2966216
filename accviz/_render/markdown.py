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
    """Write a report or a comparison, so that it fits a comment on GitHub."""

    def written(cut: _Cuts) -> list[str]:
        notes = cut.first(summary.notes, "note")
        return [
            f"### {escaped(cut.text(summary.title, SENTENCE_LENGTH))}",
            escaped(cut.text(summary.subtitle, SENTENCE_LENGTH)),
            f"**{escaped(cut.text(summary.verdict, SENTENCE_LENGTH))}**",
            *(as_table(cut.table(table)) for table in summary.tables),
            "\n".join(f"- {escaped(cut.text(note, SENTENCE_LENGTH))}" for note in notes),
        ]

    sizes = [size for table in summary.tables for size in (len(table.rows), len(table.header))]
    return _fitted(written, max([len(summary.notes), *sizes]), REPORT_LENGTH)


def check_as_markdown(table: TextTable, by_importance: TextTable) -> str:
    """Write a check's table, or where that is too long, the first rows of `by_importance`."""

    def written(cut: _Cuts) -> list[str]:
        return [as_table(table if cut.most is None else cut.table(by_importance))]

    return _fitted(written, len(table.rows), CHECK_LENGTH)


class _Cuts:
    """Keeps the first `most` rows, columns and notes, and lists what it has left out."""

    def __init__(self, most: int | None) -> None:
        self.most, self.left_out = most, dict[str, None]()

    def text(self, text: str, length: int) -> str:
        if self.most is None or len(text) <= length:
            return text
        self.left_out["the ends of long names and sentences"] = None
        return shortened(text, length)

    def first(
        self, items: Sequence[_Item], noun: str, where: str = "", least: int = 1
    ) -> Sequence[_Item]:
        kept = items if self.most is None else items[: max(self.most, least)]
        if len(kept) < len(items):
            self.left_out[counted(len(items) - len(kept), noun) + where] = None
        return kept

    def table(self, table: TextTable) -> TextTable:
        title = self.text(table.title, SENTENCE_LENGTH)
        where = f" of {quoted(shortened(title, NAME_LENGTH))}"
        width = len(self.first(table.header, "column", where, least=FEWEST_COLUMNS))
        header, *rows = (
            [self.text(cell, NAME_LENGTH) for cell in row[:width]]
            for row in (table.header, *self.first(table.rows, "row", where))
        )
        return TextTable(title, header, rows)


def _fitted(written: Callable[[_Cuts], list[str]], n_items: int, length: int) -> str:
    """Cut more and more until the text fits. It then ends by saying what is gone."""
    for most in (None, *(n_items >> halvings for halvings in range(n_items.bit_length() + 1))):
        blocks = written(cut := _Cuts(most))
        if gone := list(cut.left_out):
            listed = escaped(in_words(gone, len(gone)))
            blocks.append(f"*Left out, to fit a comment on GitHub: {listed}.*")
        if len(text := "\n\n".join(filter(None, blocks)) + "\n") <= length:
            break
    return text


def as_table(table: TextTable) -> str:
    """Write a table under its title, with its figures to the right."""
    header, *rows = (list(map(escaped, row)) for row in (table.header, *table.rows))
    rule = [":--", *["--:"] * (len(header) - 1)]
    lines = (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n".join([f"#### {escaped(table.title)}", "", *lines])


def escaped(text: str) -> str:
    r"""Write text so that it shows as it is.

    >>> print(escaped("*a* | [b](http://c)"))
    \*a\* \| \[b\](http\://c)
    """
    text = _MARKUP.sub(r"\\\g<0>", one_line(text).strip())
    return _MENTION.sub("&#8288;", _LIST_NUMBER.sub(r"\1\\", text))
