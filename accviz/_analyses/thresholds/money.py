"""What a model's decisions cost, and what they save against flagging everything or nothing.

Weights are rescaled to add up to the rows, so a total is that of so many rows like these.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from accviz._arrays import Array, Floats, Integers
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally, ratio
from accviz._decimals import as_compared
from accviz._inputs.columns.prices import (
    OF_NEGATIVES,
    OF_POSITIVES,
    Price,
    Prices,
    is_of_positives,
    rows_of_true_class,
)
from accviz._metrics.table import Metrics
from accviz._stats.intervals import Estimate, abc_interval
from accviz._stats.tuned_constants import MAX_TAIL_FACTOR
from accviz._stats.variance import Stratum, kish_size

PriceList = Mapping[str, Price]  # by cell

# What each constant answer flags, and the cells into which it puts the positives and the negatives.
CONSTANT_ANSWERS = {"nothing": ("fn", "tn"), "everything": ("tp", "fp")}


@dataclass(frozen=True)
class CostTotals:
    """The total cost and saving at the thresholds of some binary `metrics`.

    A *cell* is "tp", "fp", "fn" or "tn". Its price is one number, or one for each row.
    """

    metrics: Metrics
    prices: Prices

    @cached_property
    def cost(self) -> Estimate:
        """The summed price of all the decisions."""
        return self.metrics.allowing_for_choice("cost", self._estimate(self.price_of))

    @cached_property
    def saving(self) -> Estimate:
        """The cost of the cheaper constant answer, minus `cost`.

        Either answer may be the cheaper on new rows, so each limit is the lower of the two.
        """
        first, second = map(self._estimate, self._savings_by_cell)
        saving = Estimate(*map(np.minimum, first.parts, second.parts))
        return self.metrics.allowing_for_choice("saving", saving)

    @property
    def totals(self) -> dict[str, Estimate]:
        """The cost and the saving, by their names among the metrics."""
        return {"cost": self.cost, "saving": self.saving}

    @property
    def values(self) -> dict[str, Floats]:
        """The values of `totals`, which are far quicker to work out than their intervals."""
        lists = self.price_of, *self._savings_by_cell
        cost, *savings = (self.priced(prices).weight * self.scale for prices in lists)
        return {"cost": cost, "saving": np.minimum(*savings)}

    @property
    def price_of(self) -> PriceList:
        """The price of a row in each cell."""
        return self.prices.of_cell

    @property
    def cells(self) -> Mapping[str, Tally]:
        """The rows in each cell."""
        return self.metrics.binary

    @cached_property
    def baseline(self) -> tuple[str, float]:
        """What the cheaper constant answer flags, "nothing" or "everything", and its cost."""
        costs = {
            what: sum(self.if_all_were(cell, self.price_of[cell]) for cell in cells)
            for what, cells in CONSTANT_ANSWERS.items()
        }
        return min(costs.items(), key=lambda pair: pair[1])

    @property
    def _savings_by_cell(self) -> list[PriceList]:
        """What a row in each cell saves, against each of the two constant answers."""
        price = self.price_of

        def saving(cell: str, otherwise: str) -> Price:
            return 0.0 if cell == otherwise else price[otherwise] - price[cell]

        return [
            {cell: saving(cell, positive if is_of_positives(cell) else negative) for cell in price}
            for positive, negative in CONSTANT_ANSWERS.values()
        ]

    def effective_rows(self, cells: tuple[str, str]) -> tuple[float, float]:
        """Return a class's rows with a stake, and how many with equal stakes would tell as much.

        A row's stake is the difference between the prices of its two `cells`.
        """
        stakes = np.abs(self.prices.of_cell[cells[0]] - self.prices.of_cell[cells[1]])
        if not stakes.ndim:
            return 0, 0
        stakes *= rows_of_true_class(cells[0], self._dataset)
        rows = self._dataset.row_tally
        return float(rows.rows @ (stakes > 0)), float(kish_size(rows.times(stakes).sum()))

    def if_all_were(self, cell: str, price: Price) -> float:
        """Return the total price if every row of a cell's true class fell into that cell."""
        if isinstance(price, np.ndarray):
            rows = rows_of_true_class(cell, self._dataset)
            return float(price[rows] @ self._dataset.row_weights[rows]) * self.scale
        return price * float(self._class_of(cell).weight[0]) * self.scale

    def cost_of(self, cell: str, price: Price) -> Floats:
        """Return the total price of the rows that are in one cell, at each threshold."""
        return np.asarray(self._moments(cell, price)[0, 1])

    def priced(self, prices: PriceList, cells: Sequence[str] | None = None) -> Tally:
        """Return Σ weight · price over some cells, as a tally's weight. It is not rescaled."""

        def priced_cell(cell: str) -> Tally:
            if isinstance(price := prices[cell], np.ndarray):
                return self._sum_over(cell, price * self._dataset.row_weights)
            return self.cells[cell].map(partial(np.multiply, price))

        return Tally.stack(list(map(priced_cell, cells or prices))).sum()

    def _estimate(self, prices: PriceList) -> Estimate:
        """Return the total of these prices, with the ABC interval, which allows for skew.

        Under `prevalence=`, each class is a stratum.
        """
        design = self.metrics.design
        strata = [list(prices)]
        if design.is_stratified:
            strata = [
                [cell for cell in prices if is_of_positives(cell) == x] for x in (True, False)
            ]
        zero: Floats = np.zeros(())
        total, variance, third_moment, one_more_row = zero, zero, zero, []
        for cells in strata:
            moments = np.sum([self._moments(cell, prices[cell]) for cell in cells], axis=0)
            mean = moments[0, 1] / moments[0, 0]
            total = total + moments[0, 1]
            variance = variance + _central_moment(moments[1], mean, 2).clip(0)
            third_moment = third_moment + _central_moment(moments[2], mean, 3)
            one_more_row += [self._one_more_row(cell, prices[cell], mean) for cell in cells]
        skewness = np.nan_to_num(ratio(third_moment, variance**1.5))
        variance, skewness = design.variance_and_skewness(
            lambda: [self._stratum(prices, cells) for cells in strata], variance, skewness
        )
        _, low, high = abc_interval(total, variance, skewness, np.array(one_more_row)).parts
        n = float(self._dataset.total.rows)
        least = n * min(np.min(price) for price in prices.values())
        most = n * max(np.max(price) for price in prices.values())
        return Estimate(total, low.clip(least), high.clip(max=most)).around(total)

    def _stratum(self, prices: PriceList, cells: Sequence[str]) -> Stratum:
        rows = Tally.stack([self.cells[cell] for cell in cells]).sum()
        return Stratum.of_total(rows, self.priced(prices, cells), self.scale)

    def _moments(self, cell: str, price: Price) -> Floats:
        """Return Σ weightᵃ · priceᵇ over a cell, of shape (a from 1 to 3, b from 0 to 3, stops)."""
        is_column = isinstance(price, np.ndarray)
        rows = self._dataset.row_tally if is_column else self.cells[cell]
        weight, square = rows.weight * self.scale, rows.squared_weight * self.scale**2
        powers = weight, square, np.nan_to_num(ratio(square**2, weight))  # exact for single rows
        if not is_column:
            return np.array([[w * price**b for b in range(4)] for w in powers])
        sums = [[self._sum_over(cell, w * price**b).weight for b in range(4)] for w in powers]
        return np.array(sums)

    def _one_more_row(self, cell: str, price: Price, mean: Floats) -> Floats:
        """Return how far one more row in a cell would move the total.

        That row has the `_unseen_price` and the size-biased mean weight of its class.
        """
        rows, typical = self._class_of(cell), price
        if isinstance(price, np.ndarray):
            typical = self._unseen_price(cell, price)
        weight = ratio(rows.squared_weight, rows.weight) * self.scale
        return np.nan_to_num((typical - mean) * weight)

    def _unseen_price(self, cell: str, price: Floats) -> float:
        """Return the price to expect of a row that matters and that the sample lacks.

        It is the size-biased mean, Σx·|x| / Σ|x|. The longer the tail, the further that falls short
        in most samples. So it is multiplied by twice the logarithms' variance above their mean,
        which for log-normal prices is σ², kept from 1 to `MAX_TAIL_FACTOR`.
        """
        size, total = np.abs(price), partial(self.if_all_were, cell)
        if not (n := total(np.sign(size))):
            return 0.0
        logs = np.log(size, out=np.zeros(len(size)), where=size > 0)
        above = (logs - total(logs) / n).clip(0) * (size > 0)
        spread = 2 * total(above**2) / n
        return float(total(price * size) / total(size) * np.clip(spread, 1, MAX_TAIL_FACTOR))

    def _sum_over(self, cell: str, values: Floats) -> Tally:
        """Sum a value for each row, over the rows that are in a cell at each threshold."""
        n_bins = len(self.metrics.confusion.total.weight) + 1
        sums = self._dataset.sum_by(self._class_and_bin, 2 * n_bins, values)
        by_bin = sums[n_bins:] if cell in OF_POSITIVES else sums[:n_bins]
        if cell in ("tp", "fp"):
            return by_bin.map(lambda bins: np.cumsum(bins[::-1], axis=0)[::-1][1:])
        return by_bin.map(lambda bins: np.cumsum(bins, axis=0)[:-1])

    def _class_of(self, cell: str) -> Tally:
        flagged, passed = OF_POSITIVES if is_of_positives(cell) else OF_NEGATIVES
        return self.metrics.binary[flagged] + self.metrics.binary[passed]

    @cached_property
    def _class_and_bin(self) -> Integers:
        """How many thresholds each row's score reaches, with the positives in bins of their own."""
        scores = self._dataset.require_scores("cost").values
        cuts = as_compared(self.metrics.confusion.thresholds, scores.dtype)
        is_positive = rows_of_true_class("tp", self._dataset)
        return np.asarray(cuts.searchsorted(scores, "right") + (len(cuts) + 1) * is_positive)

    @property
    def scale(self) -> float:
        """The factor that makes the weights add up to the number of rows."""
        return float(self._dataset.total.rows / self._dataset.total.weight)

    @property
    def _dataset(self) -> Dataset:
        return self.metrics.dataset


def _central_moment(sums: Array, center: Floats, power: int) -> Floats:
    """Return Σ (price - center)ᵖ, by the binomial theorem on the sums of the price's powers."""
    terms = (math.comb(power, b) * (-center) ** (power - b) * sums[b] for b in range(power + 1))
    return np.asarray(sum(terms))
