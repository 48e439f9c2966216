"""What a model's decisions cost, and what they save against flagging everything or nothing.

Weights are rescaled to add up to the rows, so a total is that of so many rows like these.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from accviz._arrays import Array, Floats, Integers
from accviz._data.dataset import Dataset
from accviz._data.tally import Tally, cluster_weights, ratio
from accviz._decimals import as_compared
from accviz._inputs.columns.prices import (
    CELLS,
    OF_NEGATIVES,
    OF_POSITIVES,
    Price,
    Prices,
    rows_open_to,
)
from accviz._metrics.table import Metrics
from accviz._stats.intervals import Estimate
from accviz._stats.sample_size import jackknife_variance, without_each_cluster

# A cell that is empty in the sample need not be so in new rows. Jeffreys's limit for a count of 0
# is about so many, and each end of an interval allows for them.
UNSEEN_ROWS = 2.5
# However skewed a total, its interval keeps so many degrees of freedom.
LEAST_FREEDOM = 10

PriceList = Mapping[str, Price]  # by cell


def gains_of_flagging(prices: Prices, dataset: Dataset) -> Floats:
    """Give how much less each row costs, by its weight, where it is flagged."""
    of = prices.of_cell
    gains = np.where(rows_open_to("tp", dataset), of["fn"] - of["tp"], of["tn"] - of["fp"])
    return np.asarray(gains * dataset.row_weights)


@dataclass(frozen=True)
class CostTotals:
    """The totals at the thresholds of some binary `metrics`."""

    metrics: Metrics
    prices: Prices

    @cached_property
    def cost(self) -> Estimate:
        """The price of all the decisions."""
        return self._estimate(self.prices.of_cell)

    @cached_property
    def saving(self) -> Estimate:
        """How much less that is than the cheaper constant answer, whichever that is on new rows."""
        of, free = self.prices.of_cell, dict.fromkeys(CELLS, 0.0)
        against = (
            self._estimate(free | {"tp": of["fn"] - of["tp"], "fp": of["tn"] - of["fp"]}),
            self._estimate(free | {"fn": of["tp"] - of["fn"], "tn": of["fp"] - of["tn"]}),
        )
        return Estimate(*map(np.minimum, *(vars(each).values() for each in against)))

    @property
    def totals(self) -> dict[str, Estimate]:
        """Both, by their names among the metrics."""
        return {"cost": self.cost, "saving": self.saving}

    @cached_property
    def baseline(self) -> tuple[str, float]:
        """What the cheaper constant answer flags, "nothing" or "everything", and its cost."""
        costs = {
            what: sum(self.if_all_were(cell, self.prices.of_cell[cell]) for cell in cells)
            for what, cells in {"nothing": ("fn", "tn"), "everything": ("tp", "fp")}.items()
        }
        return min(costs.items(), key=lambda pair: pair[1])

    def if_all_were(self, cell: str, price: Price) -> float:
        """Price all the rows of the class that a cell belongs to."""
        if isinstance(price, np.ndarray):
            rows = rows_open_to(cell, self._dataset)
            return float(price[rows] @ self._dataset.row_weights[rows]) * self._scale
        return price * float(self._class_of(cell).weight[0]) * self._scale

    def cost_of(self, cell: str, price: Price) -> Floats:
        """Price the rows that are in one cell at each threshold."""
        return np.asarray(self._moments(cell, price)[0, 1])

    def by_cluster(self, prices: PriceList, cells: tuple[str, ...] = CELLS) -> Floats:
        """Price some cells, in sums of (thresholds, batches) that are not rescaled."""
        dataset, sums = self._dataset, []
        for cell in cells:
            if isinstance(price := prices[cell], np.ndarray):
                sums.append(self._sum_over(cell, price * dataset.row_weights, by_cluster=True))
            else:
                sums.append(price * cluster_weights(self.metrics.binary[cell]))
        return np.asarray(np.sum(sums, axis=0))

    def _estimate(self, prices: PriceList) -> Estimate:
        """Give a total the approximate bootstrap interval (ABC) of DiCiccio and Efron (1992).

        It leans to the side on which a few large prices lie. With a prevalence, each class is a
        stratum, and only what varies within it is luck.
        """
        strata = [CELLS] if self._dataset.reweighting is None else [OF_POSITIVES, OF_NEGATIVES]
        total, variance, skew, shifts, steps = np.zeros(()), np.zeros(()), np.zeros(()), [], []
        for cells in strata:
            moments = np.sum([self._moments(cell, prices[cell]) for cell in cells], axis=0)
            mean = moments[0, 1] / moments[0, 0]
            total = total + moments[0, 1]
            variance = variance + _central(moments[1], mean, 2).clip(0)
            skew = skew + _central(moments[2], mean, 3)
            steps += [self._one_more(cell, prices[cell], mean) for cell in cells]
            if self._dataset.clusters is not None:
                shifts.append(self._shifts(prices, cells, mean))
        skewness = np.nan_to_num(ratio(skew, variance**1.5))
        if shifts:
            shift = np.sum(shifts, axis=0)
            of_groups = jackknife_variance(shift)
            by_group = np.nan_to_num(ratio(-(shift**3).sum(-1), (shift**2).sum(-1) ** 1.5))
            skewness = np.where(of_groups > variance, by_group, skewness)
            variance = np.maximum(variance, of_groups)
        acceleration = skewness.clip(-1, 1) / 6
        # A total that leans on a few rows also has a variance that rests on them.
        quantile = special.stdtrit(np.fmax(ratio(4, skewness**2 + 1e-9), LEAST_FREEDOM), 0.975)

        def end(side: int) -> Floats:
            z = acceleration + side * quantile
            reach = np.sqrt(variance) * z / (1 - acceleration * z) ** 2
            unseen = UNSEEN_ROWS * np.max(side * np.array(steps), axis=0).clip(0)
            return np.asarray(total + side * np.hypot(reach, unseen))

        n = float(self._dataset.total.rows)
        least = n * min(np.min(each) for each in prices.values())
        most = n * max(np.max(each) for each in prices.values())
        return Estimate(total, end(-1).clip(least), end(1).clip(max=most)).around(total)

    def _moments(self, cell: str, price: Price) -> Floats:
        """Give Σ weightᵃ · priceᵇ over a cell's rows, as (a from 1 to 3, b from 0 to 3, stops)."""
        is_column = isinstance(price, np.ndarray)
        rows = self._row_tally if is_column else self.metrics.binary[cell]
        weight, square = rows.weight * self._scale, rows.squared_weight * self._scale**2
        powers = weight, square, np.nan_to_num(ratio(square**2, weight))  # exact for single rows
        if not is_column:
            return np.array([[each * price**b for b in range(4)] for each in powers])
        return np.array([[self._sum_over(cell, w * price**b) for b in range(4)] for w in powers])

    def _one_more(self, cell: str, price: Price, mean: Floats) -> Floats:
        """Give how far one more row in a cell would move the total.

        Its price is that of the row which a unit of money is typically in, and so a large one.
        """
        rows, typical = self._class_of(cell), price
        if isinstance(price, np.ndarray):
            size = np.abs(price)
            typical = ratio(self.if_all_were(cell, price * size), self.if_all_were(cell, size))
        return np.nan_to_num(
            (typical - mean) * ratio(rows.squared_weight, rows.weight) * self._scale
        )

    def _shifts(self, prices: PriceList, cells: tuple[str, ...], mean: Floats) -> Floats:
        """Give how a stratum's total shifts without each batch of groups."""
        rows = Tally.stack([self.metrics.binary[cell] for cell in cells]).sum()
        excess = mean[:, None] * cluster_weights(rows) - self.by_cluster(prices, cells)
        leverage = ratio(rows.weight[:, None], without_each_cluster(rows).weight)
        return np.nan_to_num(excess * leverage * self._scale)

    def _sum_over(self, cell: str, values: Floats, by_cluster: bool = False) -> Floats:
        """Add up a number a row, over the rows that are in a cell at each threshold."""
        clusters, rows = self._dataset.clusters, rows_open_to(cell, self._dataset)
        keys, shape = self._bands[rows], [len(self.metrics.confusion.total.weight) + 1]
        if by_cluster and clusters is not None:
            keys, shape = keys * clusters.n + clusters.of_row[rows], [*shape, clusters.n]
        by_band = np.bincount(keys, values[rows], math.prod(shape)).reshape(shape)
        if cell in ("tp", "fp"):
            return np.cumsum(by_band[::-1], axis=0, dtype=np.float64)[::-1][1:]
        return np.cumsum(by_band, axis=0, dtype=np.float64)[:-1]

    def _class_of(self, cell: str) -> Tally:
        flagged, passed = OF_POSITIVES if cell in OF_POSITIVES else OF_NEGATIVES
        return self.metrics.binary[flagged] + self.metrics.binary[passed]

    @cached_property
    def _bands(self) -> Integers:
        """How many of the thresholds each row's score reaches."""
        scores = self._dataset.require_scores("cost").values
        cuts = as_compared(self.metrics.confusion.thresholds, scores.dtype)
        return cuts.searchsorted(scores, "right")

    @property
    def _row_tally(self) -> Tally:
        return self._dataset.weights or Tally.of_rows(self._dataset.row_weights)

    @property
    def _scale(self) -> float:
        return float(self._dataset.total.rows / self._dataset.total.weight)

    @property
    def _dataset(self) -> Dataset:
        return self.metrics.dataset


def _central(sums: Array, centre: Floats, power: int) -> Floats:
    """Give Σ (price - centre)ᵖ from the sums of each power of the price."""
    terms = (math.comb(power, b) * (-centre) ** (power - b) * sums[b] for b in range(power + 1))
    return np.asarray(sum(terms))
