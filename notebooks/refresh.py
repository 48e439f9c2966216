"""Run the notebooks, and save them with outputs that are small and need no script.

Run `python notebooks/refresh.py` before committing a notebook. Paths as arguments choose some.
"""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

WIDGET = "application/vnd.jupyter.widget-view+json"
SCRIPT = re.compile(r"<script\b.*?</script>", re.DOTALL)
# They tie a page to its script and its widget, and one of them is new in every run.
HOOKS = re.compile(r' data-accviz(-\w+)?="[^"]*"')
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


class FirstOutputs(NotebookClient):
    """Keeps each output as its cell left it, though a later cell moves that report's threshold."""

    def process_message(
        self, msg: dict[str, Any], cell: NotebookNode, cell_index: int
    ) -> NotebookNode | None:
        # Showing a report again replaces its earlier outputs too, by their display id.
        msg["content"].pop("transient", None)
        return super().process_message(msg, cell, cell_index)


def without_scripts(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Drop the widgets, and cut each page down to its tables."""
    kept = [output for output in outputs if WIDGET not in output.get("data", {})]
    for output in kept:
        if html := output.get("data", {}).get("text/html"):
            output.data["text/html"] = HOOKS.sub("", SCRIPT.sub("", html))
    return kept


def refresh(path: Path) -> None:
    """Run one notebook in a folder of its own, and save it in place."""
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        client = FirstOutputs(notebook, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = without_scripts(cell.outputs)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    chosen = [Path(argument) for argument in sys.argv[1:]]
    for path in chosen or sorted(Path(__file__).parent.glob("*.ipynb")):
        refresh(path)
        print(f"{path.name}: {path.stat().st_size / 1000:.0f} kB")
