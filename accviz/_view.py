"""A study as someone is looking at it: the threshold and the selection, the only mutable state."""

from collections.abc import Callable

import numpy as np

from accviz import _panels as panels
from accviz._analyses.drill_down import Query, find_rows
from accviz._analyses.stops import Stops
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Integers
from accviz._render import page_data
from accviz._render.html import Document
from accviz._render.page_data import OnRelease, PageData, Precomputed
from accviz._render.text import Summary, summarize


class View:
    """Owns what changes. It never refers to its `Report`, which may be gone while it is shown."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.stops = Stops(study)
        self.selected: Query | None = None
        self.observers: list[Callable[[], None]] = []  # each is called after every move
        self._moved_to: float | None = None
        self._precomputed: Precomputed | None = None

    @property
    def threshold(self) -> float:
        """The current threshold; NaN where there is no slider."""
        return self.study.start if self._moved_to is None else self._moved_to

    def move_to(self, threshold: object) -> None:
        """Set the threshold, and tell the observers."""
        self._moved_to = self.study.check_threshold(threshold)
        for observer in self.observers:
            observer()

    def sweep(self) -> ThresholdSweep:
        """Give the study at the current threshold."""
        return ThresholdSweep(self.study, self.threshold, stops=self.stops)

    def selected_rows(self) -> Integers:
        """Give the positions of the rows that were last clicked."""
        self.study.dataset.require_rows("selection")
        if self.selected is None:
            return np.empty(0, np.intp)
        return find_rows(self.study, self.threshold, self.selected)

    def summary(self) -> Summary:
        """Give the report as text."""
        return summarize(panels.still_content(self.sweep(), panels.TEXT))

    def precomputed(self) -> Precomputed:
        """Give the part of the page's data that is the same wherever the slider is, and keep it."""
        if self._precomputed is None:
            thresholds = self.stops.thresholds.tolist() if self.study.has_slider else []
            content = panels.precomputed(self._at_all_stops())
            self._precomputed = page_data.precomputed(content, thresholds)
        return self._precomputed

    def forget_page(self) -> None:
        """Free that data, which can be made again."""
        self._precomputed = None

    def on_release(self, with_examples: bool = False) -> OnRelease:
        """Give the rest: what is chosen at this threshold, and a spare stop if it is not one."""
        chosen, spare = panels.on_release(self._at_all_stops(), with_examples), None
        if self.study.has_slider and self.threshold not in self.stops.thresholds:
            here = self.sweep()
            spare = self.threshold, panels.precomputed(here), panels.on_release(here, with_examples)
        return page_data.on_release(self.precomputed(), chosen, spare)

    def document(self, with_examples: bool = False) -> Document:
        """Give the page as it now stands, for a file or a notebook output."""
        data = PageData(
            precomputed=self.precomputed(),
            on_release=self.on_release(with_examples),
            threshold=self.threshold if self.study.has_slider else None,
        )
        return Document(data, self.summary())

    def _at_all_stops(self) -> ThresholdSweep:
        return ThresholdSweep(self.study, self.threshold, self.stops.thresholds, self.stops)
