"""Round sums of weights and of prices before they are shown, to keep single rows private.

Two neighbouring stops can differ by one row. The difference of their exact sums would then be that
row's weight or price.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from accviz._analyses.study import Study
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Floats
from accviz._inputs.columns.prices import OF_NEGATIVES, OF_POSITIVES
from accviz._metrics.table import METRICS
from accviz._text.wording import SIGNIFICANT_DIGITS, significant

# The decimals of a share: enough for a percentage to one decimal. More would undo the rounding.
SHARE_PLACES = 4


def round_weight_sums(study: Study, sums: ArrayLike, totals: ArrayLike) -> Floats:
    """Round each sum to three significant digits of its total. Counts of rows stay as they are.

    A positive sum that would round to 0 is returned as minus one rounding step, which `weight_sum`
    writes as "<100", for example.

    >>> from accviz import Report
    >>> study = Report([0, 1], [0, 1], sample_weight=[2, 3])._view.study
    >>> round_weight_sums(study, [45_678.9, 12.34, 0], 51_234).tolist()
    [45700.0, -100.0, 0.0]
    """
    sums = np.asarray(sums, np.float64)
    if not study.dataset.weighted:
        return sums
    powers = np.floor(np.log10(np.where(totals, totals, 1)) + 1e-9)
    step = 10.0 ** (powers + 1 - SIGNIFICANT_DIGITS)
    steps = np.floor(sums / step + 0.5)
    # Cumulative sums leave floating-point error where the true sum is 0, so ignore tiny ones.
    return np.asarray(step * np.where((steps == 0) & (sums > 1e-9 * step), -1, steps))


def class_totals(study: Study) -> Floats:
    """Return each class's total weight, with nothing deferred."""
    return np.asarray(study.undeferred.confusion.support.weight[:, 0])


def binary_totals(study: Study) -> tuple[float, float]:
    """Return the total weight of the positives and of the negatives."""
    cells = {name: tally.weight[0] for name, tally in study.undeferred.binary.items()}
    return float(cells["tp"] + cells["fn"]), float(cells["fp"] + cells["tn"])


def money_places(costs: CostTotals) -> int:
    """Return the decimal places, often negative, to which totals of money may be shown.

    They keep five digits of the smaller of the two classes' stakes, which is the most that a model
    can save. They keep only four digits of any total that could reveal a row's price or weight.
    """
    stakes = _stakes(costs)
    # The last term keeps the largest total, in units of its last place, within a JavaScript
    # integer.
    scale = max(min(stakes) / 10, *_private_totals(costs), 1e-8 * max(stakes)) or 1
    return SHARE_PLACES - math.ceil(math.log10(scale) - 1e-9)


def shown_money(costs: CostTotals, totals: ArrayLike) -> Floats:
    """Round totals to `money_places`, and to three digits too if they could reveal a row."""
    totals = np.asarray(totals, np.float64)
    if _private_totals(costs):
        totals = np.sign(totals) * np.vectorize(significant)(np.abs(totals))
    return np.asarray(np.round(totals, money_places(costs)) + 0.0)


def without_row_prices(costs: CostTotals | None, metric: str, value: float) -> float:
    """Return a metric's value, rounded as on the page if it is a total of prices by row."""
    if costs is None or not math.isfinite(value):
        return float(value)
    is_private = METRICS[metric].is_money and costs.prices.columns
    return float(shown_money(costs, value) if is_private else value)


def _stakes(costs: CostTotals) -> list[float]:
    """Return the most that decisions can change the cost: on the positives, and the negatives."""
    price, cell_pairs = costs.prices.of_cell, (OF_POSITIVES, OF_NEGATIVES)
    return [costs.if_all_were(a, np.abs(price[a] - price[b])) for a, b in cell_pairs]


def _private_totals(costs: CostTotals) -> list[float]:
    """Return the totals whose exact digits could reveal a row's price or weight.

    There is one for each column of prices. With weights there is also one for each class: the
    size of the smaller class, times this class's mean stake per row.
    """
    prices, weights = costs.prices.of_cell.items(), costs.metrics.dataset.given_weights
    totals = [costs.if_all_were(cell, np.abs(price)) for cell, price in prices if np.ndim(price)]
    if weights is not None and weights.weighted:
        sizes = [costs.if_all_were(cell, 1.0) for cell in ("tp", "fp")]
        pairs = zip(_stakes(costs), sizes, strict=True)
        totals += [stake / size * min(sizes) for stake, size in pairs if size]
    return totals
