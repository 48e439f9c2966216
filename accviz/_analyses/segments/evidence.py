"""What a search goes by: which rows are wrong, and how often rows with their scores are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from accviz._arrays import Floats, Integers, Mask
from accviz._data.tally import Tally
from accviz._stats.design.correlated_errors import ErrorRows, IndependentErrors

# By weight, a blind spot's excess of errors must be this many standard errors.
WEIGHTED_Z = 3


@dataclass(frozen=True)
class Evidence:
    """The rows of a report at one threshold. Every array is of shape (rows,)."""

    wrong: Mask
    judged: Mask  # accepted, and of some weight
    counts: Floats | None = None  # of aggregated rows
    confidence: Floats | None = None  # rises with how sure the model is of its answer
    # Each kind of error in which a blind spot may show, and the rows that could make it.
    kinds: Mapping[str, Mask] = field(default_factory=dict)
    weights: Tally | None = None  # only those of `sample_weight`
    error_correlation: Callable[[ErrorRows], IndependentErrors] = lambda _: IndependentErrors()

    @property
    def row_counts(self) -> Floats:
        """How many rows each row stands for: `counts`, or else ones."""
        return np.broadcast_to(1.0, len(self.wrong)) if self.counts is None else self.counts

    @cached_property
    def expected(self) -> Floats:
        """Each judged row's chance of error, by an isotonic fit on its confidence; else NaN."""
        return self._fit(self.row_counts)

    def weighed(self, rows: Integers, kind: str = "") -> tuple[float, float, float, float]:
        """Return some rows' weight, errors and expected errors by weight, and the errors' variance.

        With a `kind` of error, only the rows that could make it count.
        """
        rows = rows[self.judged[rows] & (self.kinds[kind][rows] if kind else True)]
        tally = (self.weights or Tally.of_rows(self.row_counts))[rows]
        chances = self._expected_by_weight[rows]
        weight, errors, expected = (
            tally.weight * factor for factor in (1, self.wrong[rows], chances)
        )
        variance = float(tally.squared_weight @ (chances * (1 - chances)))
        return weight.sum(), errors.sum(), expected.sum(), variance

    def holds_by_weight(self, rows: Integers, kind: str) -> bool:
        """Return whether a blind spot among the rows is one by their weights too.

        Weights may undo how the rows were sampled, and with that an excess of errors.
        """
        if self.weights is None:
            return True
        _, errors, expected, variance = self.weighed(rows, kind)
        return bool(errors - expected > WEIGHTED_Z * np.sqrt(variance))

    @cached_property
    def _expected_by_weight(self) -> Floats:
        return self.expected if self.weights is None else self._fit(self.weights.weight)

    def _fit(self, weights: Floats) -> Floats:
        from scipy.optimize import isotonic_regression  # which is slow to import

        expected = np.full(len(self.wrong), np.nan)
        for could_make in self.kinds.values():
            rows = np.flatnonzero(could_make & self.judged)
            if self.confidence is not None and len(rows):
                _, level = np.unique(self.confidence[rows], return_inverse=True)
                weight = weights[rows]
                sizes, errors = (np.bincount(level, x) for x in (weight, weight * self.wrong[rows]))
                fit = isotonic_regression(errors / sizes, weights=sizes, increasing=False)
                expected[rows] = fit.x[level].clip(0, 1)
        return expected
