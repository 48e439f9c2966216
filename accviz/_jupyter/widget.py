"""The ipywidgets widget that hosts the page, and answers what the page asks of the kernel."""

import threading
from typing import Any

import anywidget
import traitlets

from accviz._analyses.rows.drill_down import Query, cell_query, find_rows, swap_query
from accviz._analyses.thresholds.goals import choose_goal
from accviz._blocks.goal_controls import GoalArguments
from accviz._blocks.rows import PICTURES_A_PAGE, ROWS_A_PAGE, RowsPage
from accviz._errors import InputError
from accviz._inputs.columns.prices import PER_ROW, Prices
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._jupyter.messages import Move, Reply, Request, RowsRequest, Traits
from accviz._jupyter.saved_page import SavedPage
from accviz._panels import rows
from accviz._render import bundle
from accviz._render.codec import compress
from accviz._view import View, check_threshold


class ReportWidget(anywidget.AnyWidget):
    """A report's page. Its `threshold` and the report's are one state."""

    _esm = bundle.widget_module()
    # A Float that allows None would let None past the check below, and refuse a NumPy float32.
    threshold: Any = traitlets.TraitType(None).tag(sync=True)
    _threshold = traitlets.Float(None, allow_none=True).tag(sync=True)
    _share = traitlets.Float().tag(sync=True)
    _precomputed = traitlets.Unicode().tag(sync=True)
    _on_release = traitlets.Unicode().tag(sync=True)
    _saved_id = traitlets.Unicode().tag(sync=True)
    _stamp = traitlets.Unicode().tag(sync=True)
    _variable = traitlets.Unicode().tag(sync=True)
    _click = traitlets.Unicode().tag(sync=True)

    # Both are None once it is closed.
    _view: View | None = None
    _saved: SavedPage | None = None
    # The prices of the last goal that had one for each row, which the page cannot send back.
    _row_prices: Prices | None = None
    _is_in_burst = False  # see `MoveRequest`

    def __init__(self, view: View, saved: SavedPage) -> None:
        state = Traits(
            threshold=view.state.threshold,
            _threshold=view.state.threshold,
            _share=view.share,
            _precomputed=view.precomputed()["compressed"],
            _on_release=compress(view.on_release()),
            _saved_id=saved.id,
            _stamp=saved.stamp,
            _variable=saved.variable(),
            _click="",
        )
        super().__init__(**state, _view_count=0)  # which asks the browser to keep count
        self._view, self._saved, self._first_layout = view, saved, self.layout
        self._stamp_of_data = saved.stamp
        # JupyterLab can have requests answered in a second thread, while a cell runs.
        self._lock = threading.RLock()
        self.on_msg(ReportWidget._answer)

    @property
    def is_open(self) -> bool:
        """False once closed. marimo closes just the comm, on running the widget's cell again."""
        return self.comm is not None and not getattr(self.comm, "_closed", False)

    @property
    def may_be_on_show(self) -> bool:
        """Whether a browser reports a view of the widget. Some hosts never report its removal."""
        return self.is_open and bool(self._view_count)

    @property
    def model_id(self) -> str:
        """The widget's id, also once closed. Otherwise one old box breaks all on a reload."""
        return str(self._model_id if self.comm is None else self.comm.comm_id)

    def close(self) -> None:
        """Close the widget and drop its data, since a box that holds it is kept for ever."""
        super().close()
        if self._view is not None:
            self._first_layout.close()
            self._view = self._saved = self._row_prices = None
            self._precomputed = self._on_release = ""

    def follow(self) -> None:
        """Bring the page to the view's state, with the data that it needs there."""
        view, saved = self._view, self._saved
        if view is None or saved is None or not self.is_open:
            return
        with self._lock, self.hold_sync():
            if view.goal and view.goal.prices and view.goal.prices.columns:
                self._row_prices = view.goal.prices
            self._variable, self._stamp = saved.variable(), saved.stamp
            if self._stamp_of_data != self._stamp and not self._is_in_burst:
                self._precomputed = view.precomputed()["compressed"]
                self._on_release = compress(view.on_release())
                self._stamp_of_data = self._stamp
            self._threshold, self._share = view.state.threshold, view.share
            self.threshold = view.state.threshold  # last, as the user's observers may move it on

    @traitlets.validate("threshold")
    def _check_threshold(self, proposal: Any) -> Any:
        if self._view is None:  # closed, but a link to it must not break the other end
            return proposal.value
        if proposal.value is None and not self._view.study.has_slider:
            return None
        threshold = check_threshold(self._view.study, proposal.value)
        # On the page, the reader sees which class the slider is for.
        if "threshold" not in self._property_lock and threshold != self._view.threshold:
            refuse_ambiguous_positive(self._view.study.dataset, "threshold")
        return threshold

    @traitlets.observe("threshold")
    def _threshold_changed(self, change: Any) -> None:
        if self._view is not None and change.new not in (None, self._view.threshold):
            self._view.move_to(change.new)

    def _answer(self, request: Request, _buffers: object) -> None:
        """Carry out a request from the page, and always send a reply."""
        view, saved = self._view, self._saved
        if view is None or saved is None:
            return
        reply = Reply(id=request["id"], stamp="", refusal="", rows=None, saved=None)
        try:
            if request["kind"] == "move":
                with self._lock:
                    reply["refusal"] = self._make_move(
                        view, request["move"], request["is_in_burst"]
                    )
            elif request["kind"] == "rows":
                reply["rows"] = _page_of_rows(view, request)
                self._click = request["id"] if request["is_click"] else self._click
                self._variable = saved.variable()
            else:
                self.follow()
                if request["kind"] == "rest":
                    saved.update()
                else:
                    reply["saved"] = saved.by_mime_type()
        finally:  # even if a user's observer raises, or the page would stop following Python
            reply["stamp"] = saved.stamp
            self.send(reply)

    def _make_move(self, view: View, move: Move, is_in_burst: bool) -> str:
        """Change the view, or return the reason why it cannot be changed so."""
        self._is_in_burst = is_in_burst
        try:
            if move["kind"] == "threshold":
                view.move_to(move["threshold"])
            elif move["kind"] == "share":
                view.choose_share(move["share"])
            elif move["goal"] is None:
                view.pursue(None, None)
            elif view.goal is not None and move["goal"] == view.goal.arguments:
                view.pursue(view.goal, view.goal.threshold)
            else:  # the page says by itself what is out of reach
                goal = choose_goal(view.study, self._with_prices(move["goal"]), must_be_met=False)
                view.pursue(goal, goal.threshold)
        except InputError as error:
            return str(error)
        finally:
            self._is_in_burst = False
        return ""

    def _with_prices(self, goal: GoalArguments) -> dict[str, object]:
        """Return a goal's arguments, with the column of prices in place of each `PER_ROW`."""
        if "cost" not in goal or self._row_prices is None:
            return dict(goal)
        columns, prices = self._row_prices.given, goal["cost"].items()
        return {
            "cost": {cell: columns[cell] if price == PER_ROW else price for cell, price in prices}
        }

    def __repr__(self) -> str:
        return "<The live report, which needs a running kernel>"


def _page_of_rows(view: View, request: RowsRequest) -> RowsPage:
    """Return the page of rows that was asked for. A click also sets the report's selection."""
    where, study = request["where"], view.study
    if "cell" in where:
        query = cell_query(study, *where["cell"])
    elif "subgroup" in where:
        query = Query(subgroup=where["subgroup"])
    elif "swap" in where:
        query = swap_query(*where["swap"])
    else:
        query = Query(slice=where.get("slice"), share=view.share, segment=where.get("segment"))
    if request["is_click"]:
        view.selected = query
    positions = find_rows(study, view.threshold, query)
    size = PICTURES_A_PAGE if study.dataset.require_rows("rows").pictures else ROWS_A_PAGE
    start = size * max(min(request["page"], (len(positions) - 1) // size), 0)
    shown = positions[start : start + size]
    return rows.page(study, view.threshold, shown, query, start, len(positions))
