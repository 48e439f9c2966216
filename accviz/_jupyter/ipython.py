"""What IPython and its host can tell of where a report is being shown."""

import inspect
import os
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import IPython.display
from IPython.core import getipython
from IPython.core.formatters import DisplayFormatter
from IPython.terminal.interactiveshell import TerminalInteractiveShell

# IPython gives these no types, or only in some versions.
display: Callable[..., object] = IPython.display.display
update_display: Callable[..., object] = IPython.display.update_display
get_ipython: Callable[[], Any] = getipython.get_ipython

# The functions that format an object in order to add it to the running cell.
_DISPLAYERS = ("display", "compute_format_data")


class CellRun(NamedTuple):
    """One run of one cell."""

    cell: str
    run: object
    has_id: bool = False  # if not, `cell` is its code, which several cells may share


def is_terminal() -> bool:
    """Return whether only text can be shown."""
    return isinstance(get_ipython(), TerminalInteractiveShell)


def is_voila() -> bool:
    """Return whether the notebook is served as an app, which saves nothing."""
    return "VOILA_KERNEL_ID" in os.environ


def is_only_formatting() -> bool:
    """Return whether the caller wants the output's data, as `Output.append_display_data` does.

    IPython runs the same hook for that as for displaying, so only the stack tells them apart.
    """
    frame, codes = inspect.currentframe(), []
    while frame is not None:
        codes.append(frame.f_code)
        frame = frame.f_back
    formatting = inspect.unwrap(DisplayFormatter.format).__code__
    # A host's own formatter may wrap IPython's under the same name.
    callers = (
        caller
        for callee, caller in pairwise(codes)
        if callee.co_name == "format" and caller.co_name != "format"
    )
    return formatting in codes and next(callers).co_name not in _DISPLAYERS


def running_cell() -> CellRun:
    """Return identifiers of the running cell and of this run of it."""
    shell = get_ipython()
    # Voilà runs each cell once and names none, so the same code there is another cell.
    if shell is None or is_voila():
        return CellRun("", None)
    request: dict[str, Any] = getattr(shell, "parent_header", None) or {}
    if not request:
        history = shell.history_manager.input_hist_raw
        return CellRun(history[-1], len(history))
    metadata, run = request["metadata"], request["header"]["msg_id"]
    if cell := metadata.get("cellId") or metadata.get("colab", {}).get("cell_id"):
        return CellRun(cell, run, has_id=True)
    # A widget's callback, as under `interact`, has neither an id nor code. All count as one cell.
    return CellRun(request["content"].get("code", ""), run)
