"""The ipywidgets widget that hosts the page, and answers what the page asks of the kernel."""

from typing import Any

import anywidget
import traitlets

from accviz._analyses.drill_down import Query, cell_query, find_rows, swap_query
from accviz._analyses.goals import choose_goal
from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._blocks.rows import PICTURES_A_PAGE, ROWS_A_PAGE, RowsPage
from accviz._inputs.positive_class import refuse_if_turned
from accviz._jupyter.messages import GoalRequest, Reply, Request, RowsRequest, Traits
from accviz._jupyter.saved_page import SavedPage
from accviz._panels import rows
from accviz._render import bundle
from accviz._view import View


class ReportWidget(anywidget.AnyWidget):
    """A report's page. Its `threshold` and the report's are one state."""

    _esm = bundle.widget_module()
    # A Float that allows None would let None past the check below, and refuse a NumPy float32.
    threshold: Any = traitlets.TraitType(None).tag(sync=True)
    _precomputed: Any = traitlets.Dict().tag(sync=True)
    _on_release: Any = traitlets.Dict().tag(sync=True)
    _twin = traitlets.Unicode().tag(sync=True)
    _stamp = traitlets.Unicode().tag(sync=True)
    _variable = traitlets.Unicode().tag(sync=True)
    _click = traitlets.Unicode().tag(sync=True)

    # Both are None once it is closed.
    _view: View | None = None
    _saved: SavedPage | None = None

    def __init__(self, view: View, saved: SavedPage) -> None:
        state = Traits(
            threshold=view.state[0],
            _precomputed=view.precomputed(),
            _on_release=view.on_release(),
            _twin=saved.twin,
            _stamp=saved.stamp,
            _variable=saved.variable(),
            _click="",
        )
        super().__init__(**state, _view_count=0)  # which asks the browser to keep count
        self._view, self._saved, self._own_layout = view, saved, self.layout
        self.on_msg(ReportWidget._answer)

    @property
    def is_open(self) -> bool:
        """False once closed. marimo closes just the comm, on running the widget's cell again."""
        return self.comm is not None and not getattr(self.comm, "_closed", False)

    @property
    def may_be_on_show(self) -> bool:
        """Whether a browser has shown it, and not said that it stopped. Some hosts never say."""
        return self.is_open and bool(self._view_count)

    @property
    def model_id(self) -> str:
        """Answer when closed too, or one old box would stop all widgets surviving a reload."""
        return str(self._model_id if self.comm is None else self.comm.comm_id)

    def close(self) -> None:
        """Let go of the data as well, since a box that holds the widget is kept for ever."""
        super().close()
        if self._view is not None:
            self._own_layout.close()
            self._view = self._saved = None
            self._precomputed, self._on_release = {}, {}

    def follow(self) -> None:
        """Bring the page to the view's threshold and goal, with the data that it needs there."""
        if self._view is None or self._saved is None or not self.is_open:
            return
        with self.hold_sync():
            self._variable = self._saved.variable()
            if self._stamp != self._saved.stamp:
                self._stamp = self._saved.stamp
                self._precomputed = self._view.precomputed()
                self._on_release = self._view.on_release()
                self.threshold = self._view.threshold

    @traitlets.validate("threshold")
    def _check_threshold(self, proposal: Any) -> Any:
        if self._view is None:  # closed, but a link to it must not break the other end
            return proposal.value
        if proposal.value is None and not self._view.study.has_slider:
            return None
        threshold = self._view.study.check_threshold(proposal.value)
        # On the page, the reader sees which class the slider is for.
        if "threshold" not in self._property_lock and threshold != self._view.threshold:
            refuse_if_turned(self._view.study.dataset, "threshold")
        return threshold

    @traitlets.observe("threshold")
    def _threshold_changed(self, change: Any) -> None:
        if self._view is not None and change.new not in (None, self._view.threshold):
            self._view.move_to(change.new)

    def _answer(self, request: Request, _buffers: object) -> None:
        view, saved = self._view, self._saved
        if view is None or saved is None:
            return
        if request["kind"] == "goal":
            _pursue(view, request)
        elif (threshold := request.get("threshold")) is not None:
            view.move_to(threshold)
        self.follow()  # the report may have got another name
        reply = Reply(id=request["id"], stamp=saved.stamp, rows=None, saved=None)
        if request["kind"] == "rest":
            saved.update()
        elif request["kind"] == "snapshot":
            reply["saved"] = saved.by_mime_type()
        elif request["kind"] == "rows":
            reply["rows"] = _page_of_rows(view, request)
            self._click = request["id"] if request["is_click"] else self._click
        self.send(reply)

    def __repr__(self) -> str:
        return "<The live report, which needs a running kernel>"


def _pursue(view: View, request: GoalRequest) -> None:
    goal, threshold = None, view.study.check_threshold(request["threshold"])
    if view.goal is not None and request["goal"] == view.goal.arguments:
        goal = view.goal  # with any column of prices, which the page does not have
    elif request["goal"] is not None:  # the page says by itself what is out of reach
        goal = choose_goal(view.study, request["goal"], must_be_met=False)
    view.pursue(goal, threshold if goal is None or goal.threshold is None else goal.threshold)


def _page_of_rows(view: View, request: RowsRequest) -> RowsPage:
    where, study = request["where"], view.study
    if "cell" in where:
        query = cell_query(study, *where["cell"])
    elif "subgroup" in where:
        query = Query(subgroup=where["subgroup"])
    elif "swap" in where:
        query = swap_query(*where["swap"])
    else:
        share = where.get("share", DEFAULT_SHARE)
        query = Query(slice=where.get("slice"), share=share, segment=where.get("segment"))
    if request["is_click"]:
        view.selected = query
    found = find_rows(study, view.threshold, query)
    size = PICTURES_A_PAGE if study.dataset.require_rows("rows").pictures else ROWS_A_PAGE
    start = size * max(min(request["page"], (len(found) - 1) // size), 0)
    shown = found[start : start + size]
    return rows.page(study, view.threshold, shown, query, start, len(found))
