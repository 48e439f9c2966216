"""What a search goes by: which rows are wrong, and how often rows with their scores are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from accviz._arrays import Floats, Integers, Mask
from accviz._data.tally import Tally

# By weight, a blind spot's excess of errors must be so many standard errors.
WEIGHTED_Z = 3


@dataclass(frozen=True)
class Evidence:
    """The rows of a report at one threshold. Every array is of shape (rows,)."""

    wrong: Mask
    judged: Mask  # accepted, and of some weight
    counts: Floats | None = None
    groups: Integers | None = None
    confidence: Floats | None = None  # rises with how sure the model is of its answer
    # Each kind of error in which a blind spot may show, and the rows that could make it.
    kinds: Mapping[str, Mask] = field(default_factory=dict)
    weights: Tally | None = None  # only those of `sample_weight`

    @cached_property
    def expected(self) -> Floats:
        """Each judged row's chance of error, by an isotonic fit on its confidence; else NaN."""
        return self._fit(np.ones(len(self.wrong)) if self.counts is None else self.counts)

    def weighed(self, rows: Integers, kind: str = "") -> tuple[float, float, float, float]:
        """Weigh some rows, their errors, those that their scores expect, and the variance of that.

        With a `kind` of error, only the rows that could make it count.
        """
        rows = rows[self.judged[rows] & (self.kinds[kind][rows] if kind else True)]
        own = Tally.of_rows(np.ones(len(rows)) if self.counts is None else self.counts[rows])
        own, chances = self.weights[rows] if self.weights else own, self._expected_by_weight[rows]
        weight, errors, expected = (own.weight * each for each in (1, self.wrong[rows], chances))
        variance = float(own.squared_weight @ (chances * (1 - chances)))
        return weight.sum(), errors.sum(), expected.sum(), variance

    def holds_by_weight(self, rows: Integers, kind: str) -> bool:
        """Tell whether a blind spot among the rows is one by their weights too.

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
                own = weights[rows]
                sizes, errors = (np.bincount(level, x) for x in (own, own * self.wrong[rows]))
                fit = isotonic_regression(errors / sizes, weights=sizes, increasing=False)
                expected[rows] = fit.x[level].clip(0, 1)
        return expected
