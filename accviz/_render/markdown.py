"""The text as GitHub's Markdown, in which nothing that the user wrote is read as markup."""

import re

from accviz._render.text import Summary, TextTable
from accviz._terminal import one_line

# Emphasis, code, links, HTML, entities, cells, mathematics and headings; then bare addresses and
# emoji; then what would open a list.
_MARKUP = re.compile(r"[\\`*_~\[\]<>&|$#]|:(?=[\w/+-])|(?<=www)\.|^[-+](?= |-)", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)]( |$))")
# GitHub notifies a person, or links an issue, even past a backslash. A word joiner stops that.
_MENTION = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)")


def as_markdown(summary: Summary) -> str:
    """Write a report or a comparison."""
    blocks = [
        f"### {escaped(summary.title)}",
        escaped(summary.subtitle),
        f"**{escaped(summary.verdict)}**",
        *map(as_table, summary.tables),
        "\n".join(f"- {escaped(note)}" for note in summary.notes),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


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
