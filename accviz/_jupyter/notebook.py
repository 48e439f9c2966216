"""Show a report in a notebook: a live widget, over a snapshot that outlasts the kernel.

A widget and HTML in one output show only "model not found" once the notebook is reopened, so
they are two outputs, and the widget hides the snapshot for as long as it is there.
"""

from __future__ import annotations

import os
import uuid
import weakref
from collections.abc import Callable
from typing import Any

import IPython.display
from IPython.core import getipython
from IPython.terminal.interactiveshell import TerminalInteractiveShell

from accviz._jupyter.widget import ReportWidget
from accviz._view import View

# IPython gives these no types, or only in some versions.
display: Callable[..., object] = IPython.display.display
update_display: Callable[..., object] = IPython.display.update_display
get_ipython: Callable[[], Any] = getipython.get_ipython

# ipywidgets keeps every widget, and so its data, until it is closed. These are ours.
_OPEN: set[Notebook] = set()


class Notebook:
    """One report's outputs."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._twin = uuid.uuid4().hex
        self._widget: ReportWidget | None = None
        self._runs: dict[str, object] = {}  # each cell that uses it, and the run that did
        self._lender: Callable[[], object] = lambda: None  # the report, once it lends the widget
        self._saved_at: object = None  # the view's state in the snapshot
        self._awaits_cell_end = False
        view.observers.append(self._follow)

    def show(self) -> None:
        """Display the snapshot and the widget; in a terminal, the text."""
        view = self._view
        if isinstance(get_ipython(), TerminalInteractiveShell):
            display({"text/plain": str(view.summary())}, raw=True)
            return
        widget = self._widget_for_this_cell()
        self._saved_at = view.state
        display(self._snapshot(), raw=True, display_id=self._twin)
        display(widget)

    def lend_widget(self, report: object) -> ReportWidget:
        """Give the widget to the user's code. It stays open for as long as they keep `report`."""
        self._lender = weakref.ref(report)
        return self._widget_for_this_cell()

    def _follow(self) -> None:
        """Move the page now, and the snapshot when the running cell ends."""
        if self._widget is not None:
            self._widget.follow()
        shell = get_ipython()
        if shell is not None and self._saved_at is not None and not self._awaits_cell_end:
            self._awaits_cell_end = True
            shell.events.register("post_run_cell", self._cell_ended)

    def _cell_ended(self, _result: object) -> None:
        get_ipython().events.unregister("post_run_cell", self._cell_ended)
        self._awaits_cell_end = False
        self._update_snapshot()

    def _update_snapshot(self) -> None:
        if self._saved_at not in (None, self._view.state):
            self._saved_at = self._view.state
            update_display(self._snapshot(), raw=True, display_id=self._twin)

    def _snapshot(self) -> dict[str, str]:
        document = self._view.document(has_python=True)
        return {"text/html": document.fragment(self._twin), "text/plain": str(document.summary)}

    def _widget_for_this_cell(self) -> ReportWidget:
        if self._widget is not None and not self._widget.is_open:
            self._widget.close()
            self._widget = None
        if self._widget is None:
            self._widget = ReportWidget(self._view, self._twin, self._update_snapshot)
            _OPEN.add(self)
        cell, run = _running_cell()
        self._runs[cell] = run
        for other in _OPEN - {self}:
            if other._runs.get(cell, run) != run:
                other._runs.pop(cell, None)
            if not other._is_in_use():
                other._release()
        return self._widget

    def _is_in_use(self) -> bool:
        """Whether a cell's latest run, a browser or the user's code may still need the widget."""
        if self._widget is None or not self._widget.is_open:
            return False
        if self._runs or self._widget.is_on_show:
            return True
        report = self._lender()
        # IPython keeps every cell's result in Out, which is no sign that the user wants it.
        results = getattr(get_ipython(), "user_ns", {}).get("_oh", {})
        return report is not None and all(result is not report for result in list(results.values()))

    def _release(self) -> None:
        """Close the widget, and drop the page's data, which the report can make again."""
        _OPEN.discard(self)
        if self._widget is not None:
            self._widget.close()
        self._widget = self._saved_at = None
        self._view.forget_page()


def _running_cell() -> tuple[str, object]:
    """Name the running cell, and this run of it."""
    shell = get_ipython()
    # Voilà runs each cell once and names none, so the same code there is another cell.
    if shell is None or "VOILA_KERNEL_ID" in os.environ:
        return "", None
    request: dict[str, Any] = getattr(shell, "parent_header", None) or {}
    if not request:
        history = shell.history_manager.input_hist_raw
        return history[-1], len(history)
    metadata = request["metadata"]
    cell = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
    # A widget's callback, as under `interact`, has neither an id nor code. All count as one cell.
    return cell or request["content"].get("code", ""), request["header"]["msg_id"]
