"""A Sphinx extension that keeps the manual plain Markdown, which also reads well in the repository.

It makes the site's menu from the home page's links, and shows each example's output under it.
"""

import base64
import html
import io
import re
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from docutils import nodes
from matplotlib.figure import Figure
from sphinx.application import Sphinx

from accviz import Comparison, Report, ReviewZone
from tools.examples import Output, is_example, run_in_order

ROOT = Path(__file__).parents[1]
FROM_THE_ROOT = {"changelog": "CHANGELOG.md", "contributing": "CONTRIBUTING.md"}
# Figures get twice the pixels that they are shown at, for sharp screens.
SHOWN_DPI = 90


def setup(app: Sphinx) -> None:
    mpl.use("agg")
    app.connect("source-read", _complete_source)
    app.connect("doctree-read", _add_outputs)


def _complete_source(_app: Sphinx, page: str, source: list[str]) -> None:
    if page in FROM_THE_ROOT:
        text = (ROOT / FROM_THE_ROOT[page]).read_text(encoding="utf-8")
        source[0] = text.replace("](docs/", "](")
    elif page == "index":
        source[0] = source[0].replace("\n## ", _menu(source[0]) + "\n## ", 1)


def _menu(home: str) -> str:
    """Return a part of the menu for each section of the home page, with the pages in its table."""
    parts = []
    for section in home.split("\n## ")[1:]:
        entries = re.findall(r"^\| \[(.+?)\]\((.+?)\.md\)", section, re.MULTILINE)
        lines = [f"{title} <{page}>" for title, page in entries]
        options = [":hidden:", f":caption: {section.splitlines()[0]}"]
        if lines:
            parts.append("\n".join(["", "```{toctree}", *options, *lines, "```", ""]))
    return "".join(parts)


def _add_outputs(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    if page != "index" and not page.startswith("guide/"):
        return
    blocks = [
        block
        for block in doctree.findall(nodes.literal_block)
        if is_example(block.get("language", ""), block.astext())
    ]
    outputs = run_in_order([(block["language"], block.astext()) for block in blocks], page)
    for block, output in zip(blocks, outputs, strict=True):
        shown = nodes.raw("", _as_html(output), format="html", classes=["no-search"])
        block.parent.insert(block.parent.index(block) + 1, shown)


def _as_html(output: Output) -> str:
    """Return an example's output as a notebook would show it."""
    match value := output.value:
        case None:
            shown = ""
        case Report() | ReviewZone() | Comparison():
            shown = f'<div class="output report">{value.snapshot()._repr_html_()}</div>'
        case pd.DataFrame():
            shown = _boxed(value.to_html(border=0, float_format=_short))
        case Figure():
            shown = _boxed(_image(value))
        case _:
            shown = _text(str(value))
    return _text(output.printed) + shown


def _short(number: float) -> str:
    if 0 < abs(number) < 0.001:
        return f"{number:.1e}"
    return f"{number:,.{0 if abs(number) >= 1000 else 3}f}"


def _image(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=2 * SHOWN_DPI)
    data, width = base64.b64encode(picture.getvalue()).decode(), figure.get_figwidth() * SHOWN_DPI
    return f'<img src="data:image/png;base64,{data}" width="{width:.0f}" alt="The figure drawn">'


def _text(text: str) -> str:
    is_table = "   " in text
    wrapping = "" if is_table else ' class="sentences"'
    return _boxed(f"<pre{wrapping}>{html.escape(text.rstrip())}</pre>") if text else ""


def _boxed(content: str) -> str:
    return f'<div class="output">{content}</div>'
