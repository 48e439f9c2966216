"""Judge the rows that the model is least sure of."""

from dataclasses import dataclass

from accviz._analyses.study import Study
from accviz._arrays import Floats
from accviz._counts.interface import SliceCounts
from accviz._data.tally import ratio, share
from accviz._stats.intervals import Estimate, proportion_interval
from accviz._threads import in_parallel

DEFAULT_SHARE = 0.05

# The panel shows these side by side, so that the trend is seen and not one lucky slice.
PANEL_SHARES = (0.01, DEFAULT_SHARE, 0.1, 0.2)


@dataclass(frozen=True)
class LowConfidence:
    """How the model does on its least confident rows.

    Attributes
    ----------
    n : int
        The number of those rows.
    accuracy : float
        Their accuracy.
    low : float
        The lower limit of its 95% interval.
    high : float
        The upper limit.
    expected_accuracy : float
        The accuracy that their own probabilities predict; NaN for margins.
    rest_accuracy : float
        The accuracy of the other rows.
    error_share : float
        Their fraction of all the model's errors.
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
    """The least sure `share` of the rows, called a slice, at each of several thresholds."""

    share: float
    tallies: SliceCounts
    rows: Floats
    held: Floats  # its true share of the weight, which ties can make larger
    accuracy: Estimate
    expected: Floats
    rest: Estimate
    error_share: Floats

    def record(self, stop: int = 0) -> LowConfidence:
        """Return the figures at one threshold."""
        return LowConfidence(
            n=round(float(self.rows[stop])),
            accuracy=float(self.accuracy.value[stop]),
            low=float(self.accuracy.low[stop]),
            high=float(self.accuracy.high[stop]),
            expected_accuracy=float(self.expected[stop]),
            rest_accuracy=float(self.rest.value[stop]),
            error_share=float(self.error_share[stop]),
        )


def unsure_rows(study: Study, thresholds: Floats, shares: tuple[float, ...]) -> list[UnsureRows]:
    """Return the accuracy and the errors of the least sure rows, for each of `shares`."""
    slices = study.slider("low_confidence").least_sure(thresholds, shares)

    def judge(position: int) -> UnsureRows:
        tallies = slices[position]
        inside = tallies.right + tallies.wrong
        return UnsureRows(
            shares[position],
            tallies,
            rows=inside.rows,
            held=share(inside, tallies.rest_right + tallies.rest_wrong),
            accuracy=proportion_interval(study.design, tallies.right, tallies.wrong),
            expected=ratio(tallies.expected, inside.weight).clip(0, 1),
            rest=proportion_interval(study.design, tallies.rest_right, tallies.rest_wrong),
            error_share=share(tallies.wrong, tallies.rest_wrong),
        )

    n_numbers = len(shares) * len(thresholds) * study.design.sums_per_count
    return in_parallel(judge, range(len(shares)), n_numbers)
