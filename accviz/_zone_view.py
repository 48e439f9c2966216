"""A review zone as someone is looking at it, with the thresholds that they have moved it to."""

import math
import numbers
from collections.abc import Callable

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.stops import Stops
from accviz._analyses.zone import Zone
from accviz._errors import InputError
from accviz._inputs.options import finite_number
from accviz._panels import zone as panels
from accviz._render import page_data
from accviz._render.html import Document
from accviz._render.page_data import OnRelease, PageData, Precomputed
from accviz._render.text import Summary, summarize
from accviz._text.phrases import PYTHON, Argument, InPython, Interface


def check_thresholds(study: Study, low: object, high: object) -> tuple[float, float]:
    """Check a zone's thresholds, and move them onto the grid if there is one."""
    is_endless = isinstance(high, numbers.Real) and high == math.inf
    if low is None or high is None:
        name, other = ("low", "high") if low is None else ("high", "low")
        endless = InPython(
            "To flag no row without a review, pass high=math.inf.",
            "To flag no row without a review, pass --review high=inf.",
        )
        raise InputError(
            name, ("is missing, and ", Argument(other), " is given."), "Pass both.", endless
        )
    first = finite_number(low, "low")
    second = math.inf if is_endless else finite_number(high, "high")
    if first > second:
        cause = f"is {first:g}, which is above ", Argument("high"), f", {second:g}."
        raise InputError("low", cause, "Pass the lower threshold first.")
    return study.on_grid(first), second if is_endless else study.on_grid(second)


class ZoneView:
    """Owns what changes. It never refers to its `ReviewZone`, which may be gone while shown."""

    def __init__(self, zone: Zone) -> None:
        self.zone, self.stops = zone, Stops(zone.study)
        self.observers: list[Callable[[], None]] = []  # called after every change of `state`
        self._precomputed: Precomputed | None = None

    @property
    def state(self) -> tuple[float, float]:
        """The low and the high threshold."""
        return self.zone.low, self.zone.high

    def move_to(self, low: object, high: object) -> None:
        """Set the thresholds, and tell the observers."""
        self.zone = Zone(self.zone.goal, *check_thresholds(self.zone.study, low, high))
        for observer in self.observers:
            observer()

    def summary(self, interface: Interface | None = PYTHON) -> Summary:
        """Return the zone as text."""
        return summarize(panels.static_content(self.zone, None), interface)

    def precomputed(self) -> Precomputed:
        """Return the part of the page's data that is the same for any thresholds, and keep it."""
        if self._precomputed is None:
            thresholds = self.stops.thresholds.tolist()
            content = panels.precomputed(self.zone, self._sweep(thresholds))
            self._precomputed = page_data.precomputed(content, thresholds)
        return self._precomputed

    def forget_page(self) -> None:
        """Free the precomputed data, which can be made again."""
        self._precomputed = None

    def on_release(self) -> OnRelease:
        """Return the page's data at the zone, with spare stops for thresholds that lack one."""
        chosen = panels.on_release(self.zone)
        thresholds = {*self.state, *(panels.home_of(self.zone) or ())} - {math.inf}
        spares = [
            (threshold, panels.precomputed(self.zone, self._sweep([threshold])), chosen)
            for threshold in sorted(thresholds.difference(self.stops.thresholds.tolist()))
        ]
        return page_data.on_release(self.precomputed(), chosen, spares)

    def document(self, has_python: bool = False) -> Document:
        """Return the page as it now stands, for a file or a notebook output."""
        data = PageData(
            precomputed=self.precomputed(),
            on_release=self.on_release(),
            share=0,
            threshold=self.zone.low,
        )
        return Document(data, self.summary(PYTHON if has_python else None))

    def _sweep(self, thresholds: list[float]) -> ThresholdSweep:
        return ThresholdSweep(self.zone.study, thresholds[0], thresholds, self.stops)
