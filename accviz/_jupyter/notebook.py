"""Show a report in a notebook: a live widget, over a saved page that outlasts the kernel.

A widget and HTML in one output show only "model not found" once the notebook is reopened, so
they are two outputs, and the widget hides the saved page for as long as it is there.
"""

from __future__ import annotations

from typing import Any

from accviz._jupyter import ipython
from accviz._jupyter.ipython import get_ipython
from accviz._jupyter.report_widget import ReportWidget
from accviz._jupyter.saved_page import SavedPage
from accviz._jupyter.widget import PageWidget, ZoneWidget
from accviz._view import View
from accviz._zone_view import ZoneView

# ipywidgets keeps every widget, and so its data, until it is closed. These are ours, oldest first.
_OPEN: list[Notebook] = []

# The most widgets that stay open only because a browser may still show them.
MAX_LEFT_ON_SHOW = 8


class Notebook:
    """A report's or a review zone's outputs in a notebook: its widget and its saved page."""

    def __init__(self, report: object, view: View | ZoneView) -> None:
        self._view = view
        self._saved = SavedPage(report, view)
        self._widget: PageWidget[Any] | None = None
        self._runs: dict[str, object] = {}  # by cell, the run that used the widget
        self._is_lent = False  # to the user's code, as `report.widget`
        self._may_be_elsewhere = False  # shown outside the cells of `_runs`
        self._awaits_cell_end = False
        view.observers.append(self._follow)

    def show(self) -> None:
        """Display the saved page and the widget; in a terminal, the text."""
        if ipython.is_only_formatting():
            raise NotImplementedError  # IPython then asks for `as_one_output`
        if ipython.is_terminal():
            ipython.display(self.as_one_output()[0], raw=True)
            return
        data, metadata = _output_of(self._widget_for_this_cell())
        if not ipython.is_voila():
            self._saved.display()
        # With no kernel the saved page says all, and any text here would stand under it.
        ipython.display(data | {"text/plain": ""}, metadata=metadata, raw=True)

    def as_one_output(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the data and metadata of one output with the widget and the text."""
        text = {"text/plain": str(self._view.summary())}
        if get_ipython() is None or ipython.is_terminal():
            return text, {}
        self._may_be_elsewhere = True
        data, metadata = _output_of(self._widget_for_this_cell())
        return data | text, metadata

    def lend_widget(self) -> PageWidget[Any]:
        """Return the widget for the user's code. It stays open while they keep the report."""
        self._is_lent = self._may_be_elsewhere = True
        return self._widget_for_this_cell()

    def _follow(self) -> None:
        """Move the page now, and the saved page when the running cell ends."""
        if self._widget is not None:
            self._widget.follow()
        shell = get_ipython()
        if shell is not None and self._saved.is_displayed and not self._awaits_cell_end:
            self._awaits_cell_end = True
            shell.events.register("post_run_cell", self._cell_ended)

    def _cell_ended(self, _result: object) -> None:
        get_ipython().events.unregister("post_run_cell", self._cell_ended)
        self._awaits_cell_end = False
        self._saved.update()

    def _widget_for_this_cell(self) -> PageWidget[Any]:
        """Return an open widget, and close those of other reports that are no longer needed."""
        if self._widget is not None and not self._widget.is_open:
            self._widget.close()
            self._widget = None
        if self._widget is None:
            view, saved = self._view, self._saved
            self._widget = (
                ReportWidget(view, saved) if isinstance(view, View) else ZoneWidget(view, saved)
            )
        self._widget.follow()
        cell, run, has_id = ipython.running_cell()
        self._runs[cell] = run
        self._may_be_elsewhere |= not has_id
        others = [other for other in _OPEN if other is not self]
        _OPEN[:] = [*others, self]
        for other in others:
            if other._runs.get(cell, run) != run:
                other._runs.pop(cell, None)
        unused = [other for other in others if not other._is_in_use()]
        kept_open = [other for other in unused if other._may_be_on_show()][-MAX_LEFT_ON_SHOW:]
        for other in unused:
            if other not in kept_open:
                other.release()
        return self._widget

    def _is_in_use(self) -> bool:
        """Return whether a cell's latest run or the user's code may still need the widget."""
        if self._widget is None or not self._widget.is_open:
            return False
        return bool(self._runs) or (self._is_lent and self._is_kept())

    def _is_kept(self) -> bool:
        """Return whether the user still holds the report.

        A cell's result does not count, since IPython keeps every one of those in `Out`.
        """
        report = self._saved.report()
        results = getattr(get_ipython(), "user_ns", {}).get("_oh", {})
        return report is not None and all(result is not report for result in list(results.values()))

    def _may_be_on_show(self) -> bool:
        """Return whether a browser may still show the widget outside the cells that used it.

        Some hosts never lower their count of views, so it is used only where cells cannot tell.
        """
        if self._widget is None or not self._widget.may_be_on_show:
            return False
        return self._may_be_elsewhere or self._is_kept()  # as in another cell's Output

    def release(self) -> None:
        """Close the widget, and drop the page's data, which the report can make again."""
        _OPEN[:] = [other for other in _OPEN if other is not self]
        if self._widget is not None:
            self._widget.close()
        self._widget = None
        self._saved.abandon()
        self._view.forget_page()


def _output_of(widget: PageWidget[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    output = widget._repr_mimebundle_()  # its metadata turns on Colab's widget manager
    assert output is not None
    return output
