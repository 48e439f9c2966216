"""A study as someone is looking at it: its threshold, goal, slice and selection."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from accviz import _panels as panels
from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._analyses.rows.drill_down import Query
from accviz._analyses.study import Study
from accviz._analyses.subgroups.partition import Partition
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.thresholds.stops import Stops
from accviz._arrays import Floats
from accviz._inputs.options import finite_number, share_argument
from accviz._render import page_data
from accviz._render.html import Document
from accviz._render.page_data import OnRelease, PageData, Precomputed
from accviz._render.text import Summary, summarize
from accviz._text.phrases import PYTHON, Interface


def check_threshold(study: Study, threshold: object) -> float:
    """Check a threshold that the user gave, and move it onto the grid if there is one."""
    study.slider("threshold")
    return study.on_grid(finite_number(threshold, "threshold"))


class State(NamedTuple):
    """The settings that a reader can change, and that a page reflects."""

    threshold: float | None  # None where there is no slider
    goal: ChosenGoal | None
    share: float


class View:
    """Owns what changes. It never refers to its `Report`, which may be gone while it is shown."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.stops = Stops(study)
        self.goal: ChosenGoal | None = None
        self.share = DEFAULT_SHARE  # of the rows, in the low-confidence slice
        self.selected: Query | None = None
        self.observers: list[Callable[[], None]] = []  # called after every change of `state`
        self._moved_to: float | None = None
        self._precomputed: Precomputed | None = None
        self._shown_partitions: list[Partition] = []

    @property
    def threshold(self) -> float:
        """The current threshold; NaN where there is no slider."""
        return self.study.start if self._moved_to is None else self._moved_to

    @property
    def state(self) -> State:
        """The threshold, the goal and the share."""
        return State(self.threshold if self.study.has_slider else None, self.goal, self.share)

    def choose_share(self, share: object) -> None:
        """Set the size of the low-confidence slice, and tell the observers."""
        self.study.slider("low_confidence_share")
        self.share = share_argument(share, "low_confidence_share")
        self._notify_observers()

    def move_to(self, threshold: object) -> None:
        """Set the threshold, and tell the observers."""
        self.pursue(self.goal, check_threshold(self.study, threshold))

    def pursue(self, goal: ChosenGoal | None, threshold: float | None) -> None:
        """Set or clear the goal, go to any checked threshold, and tell the observers."""
        if goal is not self.goal and not self.study.goal_can_move:
            self.forget_page()  # whose verdicts are on the goal
        self.goal, self._moved_to = goal, self._moved_to if threshold is None else threshold
        self._notify_observers()

    def _notify_observers(self) -> None:
        for observer in self.observers:
            observer()

    def sweep(self, thresholds: Sequence[float] | Floats | None = None) -> ThresholdSweep:
        """Return the study at some thresholds, by default the current one."""
        return ThresholdSweep(
            self.study, self.threshold, thresholds, self.stops, self.goal, self.share
        )

    def summary(self, interface: Interface | None = PYTHON) -> Summary:
        """Return the report as text."""
        return summarize(panels.static_content(self.sweep(), panels.TEXT), interface)

    def precomputed(self) -> Precomputed:
        """Return the part of the page's data that is the same wherever the slider is, and keep it.

        It changes only where a finding comes to name a subgroup that the page has pooled.
        """
        partitions = self.study.partitions.shown(self.threshold)
        if self._precomputed is None or partitions is not self._shown_partitions:
            self._shown_partitions = partitions
            thresholds = self.stops.thresholds.tolist() if self.study.has_slider else []
            # It outlasts any goal that a slider can follow.
            goal = None if self.study.goal_can_move else self.goal
            content = panels.precomputed(self._at_all_stops(goal))
            self._precomputed = page_data.precomputed(content, thresholds)
        return self._precomputed

    def forget_page(self) -> None:
        """Free the precomputed data, which can be made again."""
        self._precomputed = None

    def on_release(self, with_examples: bool = False) -> OnRelease:
        """Return the page's data that depends on the current threshold.

        If that threshold or the goal's is none of the slider's stops, it is added as a spare stop.
        So is the goal's where it is a stop whose intervals do not yet allow for that goal.
        """
        chosen, spares = panels.on_release(self._at_all_stops(self.goal), with_examples), []
        of_goal = self.goal.threshold if self.goal and self.study.goal_can_move else None
        optima = () if of_goal is None else self._at_all_stops().tuned_stops.values()
        for threshold in dict.fromkeys([self.state.threshold, of_goal]):
            is_new = threshold == of_goal and self.goal not in optima
            if threshold is not None and (is_new or threshold not in self.stops.thresholds):
                here = self.sweep([threshold])
                parts = panels.precomputed(here), panels.on_release(here, with_examples)
                spares.append((threshold, *parts))
        return page_data.on_release(self.precomputed(), chosen, spares)

    def document(self, with_examples: bool = False, has_python: bool = False) -> Document:
        """Return the page as it now stands, for a file or a notebook output."""
        data = PageData(
            precomputed=self.precomputed(),
            on_release=self.on_release(with_examples),
            share=self.share,
            threshold=self.state.threshold,
        )
        return Document(data, self.summary(PYTHON if has_python else None))

    def _at_all_stops(self, goal: ChosenGoal | None = None) -> ThresholdSweep:
        stops = self.stops
        return ThresholdSweep(self.study, self.threshold, stops.thresholds, stops, goal, self.share)
