"""The hooks by which notebooks show a report or a review zone. Nothing heavy is imported here."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from accviz._render.html import Snapshot
from accviz._render.text import Summary
from accviz._text.phrases import Interface

if TYPE_CHECKING:
    from accviz._jupyter.notebook import Notebook
    from accviz._view import View
    from accviz._zone_view import ZoneView


class Displayed:
    """An object whose view is a live page at the end of a cell, and text anywhere else."""

    __slots__ = ("__weakref__", "_notebook", "_view")

    _view: View | ZoneView
    _notebook: Notebook | None

    def _summary(self, interface: Interface | None) -> Summary:
        return self._view.summary(interface)

    def _in_notebook(self) -> Notebook:
        if self._notebook is None:
            from accviz._jupyter.notebook import Notebook

            self._notebook = Notebook(self, self._view)
        return self._notebook

    def _ipython_display_(self) -> None:
        self._in_notebook().show()

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        return self._in_notebook().as_one_output()

    def _repr_html_(self) -> str:
        return Snapshot(self._view.document())._repr_html_()

    def _display_(self) -> object:
        return self._in_notebook().lend_widget()  # marimo's hook

    def __str__(self) -> str:
        return str(self._view.summary())
