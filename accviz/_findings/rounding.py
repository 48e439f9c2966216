"""Round sums of weights and prices for showing. Exact sums at two stops would give a row away."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from accviz._analyses.study import Study
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Floats
from accviz._inputs.columns.prices import OF_NEGATIVES, OF_POSITIVES
from accviz._metrics.table import METRICS, Metrics
from accviz._text.wording import SIGNIFICANT_DIGITS, significant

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
        least_unit = 1e-9 * (positives + negatives)  # so that the shares can still be packed
        unit = max(min(positives, negatives), least_unit)
        misses, alarms, totals = (
            np.round([significant(share) for share in np.divide(each, unit).tolist()], SHARE_PLACES)
            for each in (misses, alarms, [positives, negatives])
        )
        in_rows = unit * float(study.dataset.total.rows) / (positives + negatives)
        return cls(misses, alarms, float(totals[0]), float(totals[1]), significant(in_rows))


def money_places(costs: CostTotals) -> int:
    """Give the decimal places, often negative, to which totals of money may be shown.

    They keep five digits of the smaller class's stake, which is the most that a model can save, but
    only four of any total that could give a row away.
    """
    stakes = _stakes(costs)
    # Nor are they so fine that the largest total would not fit in a JavaScript integer.
    scale = max(min(stakes) / 10, *_private_totals(costs), 1e-8 * max(stakes)) or 1
    return SHARE_PLACES - math.ceil(math.log10(scale) - 1e-9)


def shown_money(costs: CostTotals, totals: ArrayLike) -> Floats:
    """Round totals to those places, and private ones to three significant digits too."""
    totals = np.asarray(totals, np.float64)
    if _private_totals(costs):
        totals = np.sign(totals) * np.vectorize(significant)(np.abs(totals))
    return np.asarray(np.round(totals, money_places(costs)) + 0.0)


def without_row_prices(costs: CostTotals | None, metric: str, value: float) -> float:
    """Round a total of prices by row as a page does, since it may be one row's. Leave all else."""
    if costs is None or not math.isfinite(value):
        return float(value)
    is_private = METRICS[metric].is_money and costs.prices.columns
    return float(shown_money(costs, value) if is_private else value)


def _stakes(costs: CostTotals) -> list[float]:
    """Give, for each class, how much its decisions can change the cost."""
    of = costs.prices.of_cell
    return [costs.if_all_were(a, np.abs(of[a] - of[b])) for a, b in (OF_POSITIVES, OF_NEGATIVES)]


def _private_totals(costs: CostTotals) -> list[float]:
    """Total each column of prices; and with weights, the smaller class at each class's price."""
    of, weights = costs.prices.of_cell, costs.metrics.dataset.given_weights
    totals = [costs.if_all_were(cell, np.abs(of[cell])) for cell in of if np.ndim(of[cell])]
    if weights is not None and weights.weighted:
        sizes = [costs.if_all_were(cell, 1.0) for cell in ("tp", "fp")]
        pairs = zip(_stakes(costs), sizes, strict=True)
        totals += [stake / size * min(sizes) for stake, size in pairs if size]
    return totals
