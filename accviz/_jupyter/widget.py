"""The ipywidgets widget that hosts the page, and answers what the page asks of the kernel."""

import math
import threading
from typing import Generic, TypeVar

import anywidget
import traitlets

from accviz._blocks.rows import RowsPage
from accviz._errors import InputError
from accviz._jupyter.messages import Move, Reply, Request, RowsRequest, Traits
from accviz._jupyter.saved_page import SavedPage
from accviz._render import bundle
from accviz._render.codec import compress
from accviz._view import View
from accviz._zone_view import ZoneView

ViewT = TypeVar("ViewT", bound=View | ZoneView)


class PageWidget(anywidget.AnyWidget, Generic[ViewT]):
    """A page that follows a view, and asks for any change with a request."""

    _esm = bundle.widget_module()
    _threshold = traitlets.Float(None, allow_none=True).tag(sync=True)
    _share = traitlets.Float().tag(sync=True)
    _precomputed = traitlets.Unicode().tag(sync=True)
    _on_release = traitlets.Unicode().tag(sync=True)
    _saved_id = traitlets.Unicode().tag(sync=True)
    _stamp = traitlets.Unicode().tag(sync=True)
    _variable = traitlets.Unicode().tag(sync=True)
    _click = traitlets.Unicode().tag(sync=True)

    # Both are None once it is closed.
    _view: ViewT | None = None
    _saved: SavedPage | None = None
    _is_in_burst = False  # see `MoveRequest`

    def __init__(self, view: ViewT, saved: SavedPage, **public_traits: object) -> None:
        threshold, share = self._position_of(view)
        state = Traits(
            _threshold=threshold,
            _share=share,
            _precomputed=view.precomputed()["compressed"],
            _on_release=compress(view.on_release()),
            _saved_id=saved.id,
            _stamp=saved.stamp,
            _variable=saved.variable(),
            _click="",
        )
        # `_view_count` asks the browser to keep count.
        super().__init__(**state, **public_traits, _view_count=0)
        self._view, self._saved, self._first_layout = view, saved, self.layout
        self._stamp_of_data = saved.stamp
        # JupyterLab can have requests answered in a second thread, while a cell runs.
        self._lock = threading.RLock()
        self.on_msg(PageWidget._answer)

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
            self._view = self._saved = None
            self._precomputed = self._on_release = ""

    def follow(self) -> None:
        """Bring the page to the view's state, with the data that it needs there."""
        view, saved = self._view, self._saved
        if view is None or saved is None or not self.is_open:
            return
        with self._lock, self.hold_sync():
            self._variable, self._stamp = saved.variable(), saved.stamp
            if self._stamp_of_data != self._stamp and not self._is_in_burst:
                self._precomputed = view.precomputed()["compressed"]
                self._on_release = compress(view.on_release())
                self._stamp_of_data = self._stamp
            self._threshold, self._share = self._position_of(view)
            self._follow_publicly(view)  # last, as the user's observers may move it on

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
                reply["rows"] = self._rows(view, request)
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

    def _make_move(self, view: ViewT, move: Move, is_in_burst: bool) -> str:
        """Change the view, or return the reason why it cannot be changed so."""
        self._is_in_burst = is_in_burst
        try:
            self._move(view, move)
        except InputError as error:
            return str(error)
        finally:
            self._is_in_burst = False
        return ""

    def _position_of(self, view: ViewT) -> tuple[float | None, float]:
        """Return the threshold of the slider's first handle, and the low-confidence share."""
        raise NotImplementedError

    def _move(self, view: ViewT, move: Move) -> None:
        raise NotImplementedError

    def _follow_publicly(self, view: ViewT) -> None:
        """Set any trait that the user's code may observe."""

    def _rows(self, view: ViewT, request: RowsRequest) -> RowsPage | None:
        return None

    def __repr__(self) -> str:
        return "<The live report, which needs a running kernel>"


class ZoneWidget(PageWidget[ZoneView]):
    """A review zone's page. Its high threshold travels with the figures at the zone."""

    def _position_of(self, view: ZoneView) -> tuple[float, float]:
        return view.zone.low, 0

    def _move(self, view: ZoneView, move: Move) -> None:
        if move["kind"] == "zone":
            view.move_to(move["low"], math.inf if move["high"] is None else move["high"])
