"""Put a page's data, script and script-free tables into a file or a notebook output."""

import json
from dataclasses import dataclass
from html import escape

from accviz._render import bundle
from accviz._render.page_data import PageData
from accviz._render.text import Summary, TextTable

# Without these, a notebook typesets a class called $a_b$ as mathematics.
NO_MATH = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True)
class Document:
    """A page at one threshold."""

    data: PageData
    summary: Summary

    def file(self) -> str:
        """Give a whole HTML file."""
        return bundle.fill_file(_text(self.summary.title), self._element({}))

    def fragment(self, twin: str = "", stamp: str = "", variable: str = "") -> str:
        """Give the page as a notebook output. A live widget hides the one that is its `twin`."""
        return self._element({"twin": twin, "stamp": stamp, "variable": variable})

    def _element(self, marks: dict[str, str]) -> str:
        """The tables show until the script runs, and stay where it is not allowed to."""
        unused = _unused_modules(self.data, has_python=bool(marks.get("twin")))
        data = "".join(f' data-accviz-{name}="{_text(mark)}"' for name, mark in marks.items())
        return (
            f'<div class="accviz {NO_MATH}" data-accviz="{bundle.version(unused)}"{data}>'
            f"{_plain_html(self.summary)}"
            f'<script type="application/json">{script_safe_json(self.data)}</script></div>'
            f"<script>{bundle.script(unused)}</script>"
        )


class Snapshot:
    """A page as a notebook output that needs no kernel and no widget."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def _repr_html_(self) -> str:
        return self._document.fragment()

    def _display_(self) -> object:
        import marimo  # this is its hook; it runs a script only inside a frame

        return marimo.iframe(self._document.file())

    def __repr__(self) -> str:
        return str(self._document.summary)


def _unused_modules(data: PageData, has_python: bool) -> frozenset[str]:
    """Name the script's modules that this page has no use for, without a kernel."""
    content, chosen = data["precomputed"]["static"], data["on_release"]["static"]
    sections = [*content["sections"], *chosen.get("sections", [])]
    kinds = {section["block"]["kind"] for section in sections if "block" in section}
    is_used = {
        "blocks/breakdown.js": "Breakdown" in kinds,
        "blocks/confusions.js": "Confusions" in kinds,
        "parts/keep.js": has_python,
        "parts/rows.js": "examples" in chosen,
        "parts/share.js": False,
        "styles/breakdown.css": "Breakdown" in kinds,
    }
    return frozenset(module for module, used in is_used.items() if not used)


def script_safe_json(data: object) -> str:
    """Write JSON that cannot end the script element around it, whatever text it holds."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # A lone surrogate has no UTF-8 form, and Python's escape for it is also JSON's.
    return text.replace("<", "\\u003c").encode("utf-8", "backslashreplace").decode()


def _text(text: str) -> str:
    return escape(text).encode("utf-8", "replace").decode()


def _plain_html(summary: Summary) -> str:
    notes = "".join(f"<li>{_text(note)}</li>" for note in summary.notes)
    return (
        f"<h3>{_text(summary.title)}</h3><p>{_text(summary.subtitle)}</p>"
        f"<p><strong>{_text(summary.verdict)}</strong></p>"
        f"{''.join(map(_plain_table, summary.tables))}{notes and f'<ul>{notes}</ul>'}"
    )


def _plain_table(table: TextTable) -> str:
    header = "".join(f"<th>{_text(cell)}</th>" for cell in table.header)
    body = "".join(
        f"<tr><th>{_text(first)}</th>{''.join(f'<td>{_text(cell)}</td>' for cell in rest)}</tr>"
        for first, *rest in table.rows
    )
    return (
        f"<h4>{_text(table.title)}</h4>"
        f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
    )
