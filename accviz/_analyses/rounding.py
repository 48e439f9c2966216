"""Round sums of weights for showing. Exact sums at two stops would give away one row's weight."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from accviz._analyses.study import Study
from accviz._arrays import Floats
from accviz._metrics.table import Metrics
from accviz._wording import SIGNIFICANT_DIGITS, significant

# Enough for a percentage to one decimal. More would undo the rounding of the sums.
SHARE_PLACES = 4


def rounded(study: Study, sums: ArrayLike, totals: ArrayLike) -> Floats:
    """Round each sum to three significant digits of its total. Counts of rows stay as they are.

    A sum that would round to nothing becomes minus one step, which `weight_sum` writes as "<step".

    >>> from accviz import Report
    >>> study = Report([0, 1], [0, 1], sample_weight=[2, 3])._view.study
    >>> rounded(study, [45_678.9, 12.34, 0], 51_234).tolist()
    [45700.0, -100.0, 0.0]
    """
    sums = np.asarray(sums, np.float64)
    if not study.dataset.weighted:
        return sums
    powers = np.floor(np.log10(np.where(totals, totals, 1)) + 1e-9)
    step = 10.0 ** (powers + 1 - SIGNIFICANT_DIGITS)
    steps = np.floor(sums / step + 0.5)
    # Running sums leave a speck where there is nothing.
    return np.asarray(step * np.where((steps == 0) & (sums > 1e-9 * step), -1, steps))


def class_totals(study: Study) -> Floats:
    """Give each class's weight, with nothing deferred."""
    return np.asarray(study.undeferred.confusion.support.weight[:, 0])


def rounded_errors(study: Study, metrics: Metrics) -> tuple[Floats, Floats]:
    """Round the misses and the false alarms of a binary task, or of some of its rows."""
    positives, negatives = binary_totals(study)
    misses, alarms = (metrics.binary[cell].weight for cell in ("fn", "fp"))
    return rounded(study, misses, positives), rounded(study, alarms, negatives)


def binary_totals(study: Study) -> tuple[float, float]:
    """Give the weight of the positives and of the negatives."""
    cells = {name: tally.weight[0] for name, tally in study.undeferred.binary.items()}
    return float(cells["tp"] + cells["fn"]), float(cells["fp"] + cells["tn"])


@dataclass(frozen=True)
class PricedErrors:
    """What prices multiply, in multiples of `unit`, which is None for counts of rows.

    A price magnifies rounding. So weights go as shares of the smaller class, to three digits.
    """

    misses: Floats
    false_alarms: Floats
    positives: float
    negatives: float
    unit: float | None

    @classmethod
    def of(cls, study: Study, metrics: Metrics) -> "PricedErrors":
        """Take them from binary metrics."""
        misses, alarms = (metrics.binary[cell].weight for cell in ("fn", "fp"))
        positives, negatives = binary_totals(study)
        if not study.dataset.weighted:
            return cls(misses, alarms, positives, negatives, None)
        unit = max(
            min(positives, negatives), 1e-9 * (positives + negatives)
        )  # shares stay packable
        misses, alarms, totals = (
            np.round([significant(share) for share in np.divide(each, unit).tolist()], SHARE_PLACES)
            for each in (misses, alarms, [positives, negatives])
        )
        return cls(misses, alarms, float(totals[0]), float(totals[1]), significant(unit))

    def cost(self, miss: float, alarm: float) -> float:
        """Price the errors at the first threshold."""
        return float(miss * self.misses[0] + alarm * self.false_alarms[0])

    def shown(self, cost: float) -> float:
        """Turn a cost into the user's units."""
        return cost if self.unit is None else significant(cost * self.unit)
