"""What a rule for a finding is given, and what it gives back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from accviz._analyses.segments import Segment
from accviz._analyses.study import Study
from accviz._arrays import Floats
from accviz._metrics.decisions import Metrics
from accviz._metrics.paired import paired_p_value
from accviz._wording import percent, percent_places, quoted

Severity = Literal["warning", "note", "sound"]


@dataclass(frozen=True)
class Finding:
    """Something that the reader of a report should know.

    Attributes
    ----------
    code : str
        A stable name, such as ``"class-missed"``, with an entry in the docs.
    severity : str
        ``"warning"`` or ``"note"``.
    message : str
        This report's own numbers, and the next thing to do.
    """

    code: str
    severity: str
    message: str


@dataclass(frozen=True)
class Remark:
    """The words of a finding or a verdict. The page sets the headline in bold."""

    severity: Severity
    headline: str
    detail: str

    @property
    def message(self) -> str:
        """All of it."""
        return f"{self.headline} {self.detail}".strip()


@dataclass(frozen=True)
class Scene:
    """A study at some thresholds, in rising order. A *stop* is a position among them."""

    study: Study
    thresholds: Floats
    metrics: Metrics
    segments: Sequence[Segment]
    found_at: float  # the threshold at which the segments were found
    _values: dict[str, list[float]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls,
        study: Study,
        thresholds: Sequence[float] | Floats,
        segments: Sequence[Segment],
        found_at: float,
    ) -> Scene:
        """Count a study at these thresholds."""
        rising = np.asarray(thresholds, np.float64)
        return cls(study, rising, study.metrics(rising), segments, found_at)

    @cached_property
    def p_against_baseline(self) -> Floats:
        """The p-value of the model's accuracy against the baseline's."""
        counts = self.metrics.confusion
        model_only = counts.right - (counts.baseline_right - counts.baseline_only)
        return paired_p_value(model_only, counts.baseline_only, counts.total)

    @cached_property
    def smallest_classes(self) -> list[tuple[int, float]]:
        """At each stop, the smallest class that has rows, and how many."""
        rows = self.metrics.confusion.support.rows
        return _least(np.where(rows > 0, rows, np.inf))

    @cached_property
    def weakest_classes(self) -> list[tuple[int, float]]:
        """At each stop, the class with the lowest recall, and that. One with no rows has 1."""
        return _least(np.fmin(self.metrics.per_class["recall"], 1))

    def has_rows(self, stop: int) -> bool:
        """Tell whether any weight is left undeferred."""
        return not math.isnan(self.value("accuracy", stop))

    def defers(self, stop: int) -> bool:
        """Tell whether a confidence floor holds some rows back."""
        deferred = self.metrics.confusion.deferred
        return deferred is not None and bool(deferred.rows[:, stop].any())

    def more_rows(self, stop: int) -> str:
        """Say how to get more rows to judge."""
        if self.defers(stop):
            return "Lower the floor, or judge more rows."
        if self.study.dataset.origin.folds is not None:
            return "Judge more rows."
        return "Judge more rows, or use Report.from_cv."

    def value(self, name: str, stop: int) -> float:
        """Give one metric."""
        if name not in self._values:  # plain floats are quicker, and each stop reads dozens
            self._values[name] = self.metrics.value(name).tolist()
        return self._values[name][stop]

    def headline(self, name: str, stop: int) -> str:
        """Write one metric as a percentage, as finely as the rows deserve."""
        return percent(self.value(name, stop), percent_places(self.value("n", stop)))

    def class_name(self, position: int) -> str:
        """Name a class inside a sentence."""
        return quoted(self.study.dataset.classes.names[position])

    def baseline_answer(self, stop: int) -> str:
        """Name what the baseline always answers."""
        if self.study.dataset.task == "multilabel":
            return "the commonest set of labels"
        return self.class_name(self.metrics.confusion.commonest[stop])


def _least(by_class: Floats) -> list[tuple[int, float]]:
    return list(zip(by_class.argmin(axis=0).tolist(), by_class.min(axis=0).tolist(), strict=True))
