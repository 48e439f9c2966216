"""The periods of a column of dates, with intervals that allow for the shocks of time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from accviz._analyses.subgroups.partition import Partition
from accviz._arrays import Floats
from accviz._data.dataset import BLOCKS_PER_PERIOD
from accviz._data.tally import ratio
from accviz._stats.intervals import Estimate
from accviz._stats.shocks import Shocks, shocks_of_blocks, with_more_variance

# Shocks that rest on fewer comparisons than this could not be told from the change looked for.
FEWEST_COMPARISONS = 7
# Neighbours cannot tell shocks from a model that fails again and again. So a whole period's shock
# is taken to have at most this standard deviation, in ROC AUC or in a share.
LARGEST_SHOCK = 0.04


@dataclass(frozen=True)
class Timeline:
    """Some figures of each period, in arrays of shape (periods, figures)."""

    of_rows: Estimate  # with intervals for the luck of the rows alone
    weights: Floats  # of each period
    group_degrees_of_freedom: Floats  # of each period
    within_periods: Shocks | None  # where the dates are fine enough to show them
    breaks: tuple[int, ...] = ()  # the periods at which a change is thought to begin or end

    @classmethod
    def of(cls, partition: Partition, estimate: Callable[[Partition], Estimate]) -> "Timeline":
        """Apply `estimate` to the periods of a partition, and to any blocks that they have."""
        of_rows, weights, shocks = estimate(partition), _weights(partition), None
        if (blocks := partition.blocks) is not None:
            shocks = _shocks_within(partition, of_rows, estimate(blocks))
        return cls(of_rows, weights, partition.degrees_of_freedom[: len(weights)], shocks)

    def with_breaks(self, *periods: int) -> "Timeline":
        """Return the timeline in which the steps up to these periods do not count as shocks."""
        return replace(self, breaks=(*self.breaks, *periods))

    @cached_property
    def shocks(self) -> Shocks:
        """The variance that time adds to each period: from its blocks, or else its neighbours."""
        if self.within_periods is not None:
            return self.within_periods
        later = np.setdiff1d(np.arange(1, len(self.weights)), self.breaks)
        if len(self.weights) <= FEWEST_COMPARISONS or len(later) < FEWEST_COMPARISONS / 2:
            return Shocks(np.zeros(self.of_rows.value.shape), np.ones(self.of_rows.value.shape[1]))
        pairs = np.column_stack([later - 1, later])
        variance, degrees_of_freedom = shocks_of_blocks(self.of_rows[pairs], self.weights[pairs])
        # The pairs overlap, which leaves them two thirds of their degrees of freedom.
        degrees_of_freedom = np.where(
            variance < LARGEST_SHOCK**2, degrees_of_freedom * 2 / 3, np.inf
        )
        variance = np.minimum(variance, LARGEST_SHOCK**2)
        return Shocks(np.tile(variance, (len(self.weights), 1)), degrees_of_freedom)

    @cached_property
    def estimates(self) -> Estimate:
        """Each period's figures, with intervals for the level that the model had at that time."""
        return with_more_variance(self.of_rows, self.shocks.variance)

    @property
    def shock_degrees_of_freedom(self) -> Floats:
        """Those of each figure's shocks, or infinity where it shows none."""
        return np.where(self.shocks.variance.any(axis=0), self.shocks.degrees_of_freedom, np.inf)


def _shocks_within(partition: Partition, by_period: Estimate, by_block: Estimate) -> Shocks | None:
    """Return each period's shocks, by how much the blocks of a period differ, if enough do."""
    blocks = partition.blocks
    assert blocks is not None
    places = np.full((len(partition.column.values), BLOCKS_PER_PERIOD), -1)
    places.flat[[block.code for block in blocks.periods]] = np.arange(len(blocks.periods))
    places = places[[period.code for period in partition.periods]]
    weights = np.where(places >= 0, _weights(blocks)[places], 0)
    variance, degrees_of_freedom = shocks_of_blocks(by_block[places], weights)
    if degrees_of_freedom.max() < FEWEST_COMPARISONS:
        return None
    squared_shares = np.nan_to_num(ratio(weights, weights.sum(axis=1, keepdims=True))) ** 2
    # Blocks have no groups, so their shocks hold what a period's interval has for those already.
    as_rows = np.nansum(squared_shares[..., None] * by_block[places].standard_error ** 2, axis=1)
    of_groups = np.fmax(by_period.standard_error**2 - as_rows, 0)
    added = np.outer(squared_shares.sum(axis=1), variance) - of_groups
    return Shocks(added.clip(0), degrees_of_freedom)


def _weights(partition: Partition) -> Floats:
    """Return each period's share of the weight of all the rows."""
    weights = [period.counter.dataset.total.weight for period in partition.periods]
    return np.array(weights, np.float64) / float(partition.counter.dataset.total.weight)
