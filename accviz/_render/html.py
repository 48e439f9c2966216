"""Put a page's data, script and script-free tables into a file or a notebook output."""

import json
from dataclasses import dataclass
from html import escape

from accviz._render import bundle
from accviz._render.codec import compress
from accviz._render.page_data import CompressedPage, PageData
from accviz._render.text import Summary, TextTable

# Without these, a notebook typesets a class called $a_b$ as mathematics.
NO_MATH = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True)
class Document:
    """A page at one threshold: the data for its script, and its text for readers without one."""

    data: PageData
    summary: Summary

    def file(self) -> str:
        """Return the page as a whole HTML file."""
        return bundle.fill_file(_text(self.summary.title), self._element({}))

    def fragment(self, saved_id: str = "", stamp: str = "", variable: str = "") -> str:
        """Return the page as HTML for a notebook's output.

        A saved page passes all three arguments: the id by which its live widget finds and hides
        it, the stamp of its state, and the report's name in the notebook.
        """
        # Saved notebooks hold the id in the attribute `data-accviz-twin`, so that name is fixed.
        return self._element({"twin": saved_id, "stamp": stamp, "variable": variable})

    def _element(self, marks: dict[str, str]) -> str:
        """Return the page's element and script, with a `data-accviz-` attribute for each mark.

        The plain tables show until the script runs, and stay where it is not allowed to run.
        """
        unused = _unused_modules(self.data, has_python=bool(marks.get("twin")))
        attributes = "".join(f' data-accviz-{name}="{_text(mark)}"' for name, mark in marks.items())
        page = CompressedPage(
            precomputed=self.data["precomputed"]["compressed"],
            on_release=compress(self.data["on_release"]),
            share=self.data["share"],
            threshold=self.data["threshold"],
        )
        page_json = json.dumps(page, allow_nan=False, separators=(",", ":"))
        return (
            f'<div class="accviz {NO_MATH}" data-accviz="{bundle.version(unused)}"{attributes}>'
            f'{_plain_html(self.summary)}<script type="application/json">{page_json}</script></div>'
            f"<script>{bundle.script(unused)}</script>"
        )


class Snapshot:
    """A page as a notebook output that needs no kernel and no widget."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def _repr_html_(self) -> str:
        return self._document.fragment()

    def _display_(self) -> object:
        import marimo  # only marimo calls this method, and it runs scripts only in a frame

        return marimo.iframe(self._document.file())

    def __repr__(self) -> str:
        return str(self._document.summary)


def _unused_modules(data: PageData, has_python: bool) -> frozenset[str]:
    """Return the script's modules that this page does not need when it has no kernel."""
    content, chosen = data["precomputed"]["static"], data["on_release"]["static"]
    sections = [*content["sections"], *chosen.get("sections", [])]
    kinds = {section["block"]["kind"] for section in sections if "block" in section}
    is_used = {
        "blocks/breakdown.js": "Breakdown" in kinds,
        "blocks/confusions.js": "Confusions" in kinds,
        "blocks/zone.js": "zone" in chosen,
        "parts/handles.js": "zone" in chosen,
        "styles/zone.css": "zone" in chosen,
        "parts/keep.js": has_python,
        "parts/rows.js": "examples" in chosen or "row_lists" in chosen,
        "parts/share.js": False,
        "styles/breakdown.css": "Breakdown" in kinds,
    }
    return frozenset(module for module, used in is_used.items() if not used)


def _text(text: str) -> str:
    """Escape text for HTML, and replace any lone surrogate, which has no UTF-8 form."""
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
