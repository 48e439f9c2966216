"""What a segment's errors are worth as evidence when its rows come in groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accviz._analyses.segments.binned_features import Segment
from accviz._analyses.segments.counting import SearchRows
from accviz._arrays import Floats, Integers
from accviz._stats.sample_size import jackknife_variance

# A few groups may go far more wrong than their correlation suggests, and the search looks for just
# such tails. By simulation, this much more correlation pays for them.
CORRELATION_MARGIN = 1.5


class GroupedRows:
    """Scales segments' totals down to those of independent rows that would say as much."""

    def __init__(self, rows: SearchRows, groups: Integers) -> None:
        self._rows, self._all_groups, self._groups = rows, groups, groups[rows.positions]
        self._n_groups = max(np.count_nonzero(np.bincount(self._groups)), 1)
        self._excess = rows.errors - rows.expected
        self._spread = np.sqrt(rows.expected * (1 - rows.expected))
        shared = max(_pair_sum(self._groups, rows.weights, self._excess), 0)
        most = _pair_sum(self._groups, rows.weights, self._spread)
        self._correlation = min(CORRELATION_MARGIN * shared / most, 1) if most > 0 else 0.0
        pairs = self._pairs_in(np.flatnonzero(rows.evidence.judged))
        self._covariance = shared / pairs if pairs > 0 else 0.0

    def roughly(self, totals: Floats) -> Floats:
        """Scale many candidates at once, as if each were spread evenly over all the groups."""
        per_group = totals[0] / self._n_groups
        return np.asarray(totals / (1 + self._correlation * np.maximum(per_group - 1, 0)))

    def totals(self, segments: Sequence[Segment]) -> Floats:
        """Count and scale each segment."""
        return np.transpose([*map(self._totals, segments)]) if segments else self._rows.totals([])

    def _totals(self, segment: Segment) -> Floats:
        """Count a segment without its worst group, since one can go wrong as no binomial would."""
        places = self._rows.places(segment)
        if len(places):
            by_group = np.bincount(
                self._groups[places], (self._rows.weights * self._excess)[places]
            )
            others = segment.rows[self._all_groups[segment.rows] != by_group.argmax()]
            segment = replace(segment, rows=others)
        return np.asarray(self._rows.totals([segment])[:, 0] / self._design_effect(segment))

    def _design_effect(self, segment: Segment) -> float:
        """Take the largest of three views of how much more than independent errors these vary."""
        places = self._rows.places(segment)
        groups, spread = self._groups[places], self._spread[places]
        weights = self._rows.weights[places]
        if not (apart := float(weights @ spread**2)) > 0:
            return 1.0
        centred = self._excess[places] - spread**2 * (weights @ self._excess[places]) / apart
        judged = segment.rows[self._rows.evidence.judged[segment.rows]]
        variances = (
            apart + self._correlation * _pair_sum(groups, weights, spread),
            # How many of a group's rows are open to one kind of error is itself a matter of luck.
            apart + self._covariance * self._pairs_in(judged),
            float(jackknife_variance(np.bincount(groups, weights * centred).astype(float))),
        )
        return max(apart, *variances) / apart

    def _pairs_in(self, rows: Integers) -> float:
        counts, ones = self._rows.evidence.counts, np.ones(len(rows))
        return _pair_sum(self._all_groups[rows], ones if counts is None else counts[rows], ones)


def _pair_sum(groups: Integers, counts: Floats, values: Floats) -> float:
    """Sum the products of the values of every two rows of one group."""
    return float((np.bincount(groups, counts * values) ** 2).sum() - counts @ values**2)
