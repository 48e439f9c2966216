"""Judge the rows that the model is least sure of."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from accviz._analyses.study import Study
from accviz._arrays import Floats
from accviz._counts.interface import CONFIDENT, Slice
from accviz._metrics.intervals import Estimate, proportion, share
from accviz._tally import ratio
from accviz._wording import amount, counted, percent

DEFAULT_SHARE = 0.05

# The panel shows these side by side, so that the trend is seen and not one lucky slice.
PANEL_SHARES = (0.01, DEFAULT_SHARE, 0.1, 0.2)


@dataclass(frozen=True)
class LowConfidence:
    """How the model does on the rows that it is least sure of.

    Attributes
    ----------
    n : int
        Rows in the slice.
    accuracy, low, high : float
        Their accuracy, and its 95% interval.
    expected_accuracy : float
        The accuracy that their own probabilities predict; NaN for margins.
    rest_accuracy : float
        The accuracy of the other rows.
    error_share : float
        The slice's share of all errors.
    """

    n: int
    accuracy: float
    low: float
    high: float
    expected_accuracy: float
    rest_accuracy: float
    error_share: float


@dataclass(frozen=True)
class UnsureRows:
    """One share's slice at each of several thresholds."""

    share: float
    counts: Slice
    rows: Floats
    accuracy: Estimate
    expected: Floats
    rest: Estimate
    error_share: Floats

    def record(self, stop: int = 0) -> LowConfidence:
        """Give the figures at one threshold."""
        return LowConfidence(
            n=round(float(self.rows[stop])),
            accuracy=float(self.accuracy.value[stop]),
            low=float(self.accuracy.low[stop]),
            high=float(self.accuracy.high[stop]),
            expected_accuracy=float(self.expected[stop]),
            rest_accuracy=float(self.rest.value[stop]),
            error_share=float(self.error_share[stop]),
        )

    def sentence(self, stop: int = 0) -> str:
        """Say how the slice does, beside what its scores expect."""
        found = self.record(stop)
        if math.isnan(found.accuracy):
            return "No rows are left to judge."
        are, their, hold = ("is", "its", "holds") if found.n == 1 else ("are", "their", "hold")
        rows = "row" if found.n == 1 else counted(found.n, "row")
        text = f"The least sure {rows} {are} right {percent(found.accuracy)} of the time"
        if not math.isnan(found.expected_accuracy):
            verdict = "about as"
            if found.expected_accuracy > found.high + 1e-9:
                verdict = "less than"
            elif found.expected_accuracy < found.low - 1e-9:
                verdict = "more than"
            text += f", {verdict} {their} scores expect ({percent(found.expected_accuracy)}),"
        if math.isnan(found.error_share):
            return text.rstrip(",") + "."
        return f"{text} and {hold} {percent(found.error_share)} of all errors."

    def sure_errors(self, stop: int = 0) -> tuple[str, str]:
        """Count the confidently wrong, as a subject and the rest of its sentence."""
        rows = float(self.counts.sure_errors.rows[stop])
        if not rows:
            return "", ""
        is_one = amount(rows) == "1"
        how = f"with {percent(CONFIDENT)} confidence or more"
        if math.isnan(self.counts.expected[stop]):
            how = "in the surer half of the rows"
        return counted(rows, "other error"), f"{'was' if is_one else 'were'} made {how}."


def unsure_rows(study: Study, thresholds: Floats, shares: tuple[float, ...]) -> list[UnsureRows]:
    """Judge each share's slice at each threshold."""
    slices = study.slider("low_confidence").least_sure(thresholds, shares)
    return [
        UnsureRows(
            of_rows,
            counts,
            rows=(counts.right + counts.wrong).rows,
            accuracy=proportion(counts.right, counts.wrong),
            expected=ratio(counts.expected, (counts.right + counts.wrong).weight).clip(0, 1),
            rest=proportion(counts.rest_right, counts.rest_wrong),
            error_share=share(counts.wrong, counts.rest_wrong),
        )
        for of_rows, counts in zip(shares, slices, strict=True)
    ]


def unsure_rows_at(study: Study, threshold: float, of_rows: float = DEFAULT_SHARE) -> UnsureRows:
    """Judge one share's slice at one threshold."""
    return unsure_rows(study, np.array([threshold]), (of_rows,))[0]
