"""Sort the scores within each multilabel row, to find its nearest score to any threshold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from accviz._arrays import Floats, Integers, chunks
from accviz._data.dataset import Scores
from accviz._threads import THREAD_CHUNK, in_parallel


class Nearness(NamedTuple):
    """How near each row's scores come to one cut."""

    cut: float
    centre: float  # the cut, clipped to the range of the scores
    places: Integers  # flat index into `SortedLabels` of each row's highest score under the cut
    distance: Floats  # from the centre to each row's nearest score


@dataclass(frozen=True)
class SortedLabels:
    """Each row's scores in ascending order, with one column for each row of the dataset.

    `scores` is (labels + 2, rows), padded with -inf and inf. So if a cut has i of a row's scores
    under it, it lies between `scores[i]` and `scores[i + 1]`. `p_right[i]` is then the probability
    that all of the row's labels are right, taking them as independent. It is empty for margins.
    """

    scores: Floats
    p_right: Floats

    @classmethod
    def of(cls, unsorted: Scores) -> "SortedLabels":
        """Sort scores of (rows, labels)."""
        n_rows, n_labels = unsorted.values.shape
        scores = np.empty((n_labels + 2, n_rows), np.promote_types(unsorted.values.dtype, "f4"))
        scores[0], scores[-1] = -np.inf, np.inf
        p_right = np.empty((n_labels + 1 if unsorted.kind == "probability" else 0, n_rows))

        def fill(rows: slice) -> None:
            ascending = np.sort(unsorted.values[rows].astype(scores.dtype, order="C"), axis=1).T
            scores[1:-1, rows] = ascending
            if len(p_right):
                applies, chunk = ascending.astype(np.float64).clip(0, 1), p_right[:, rows]
                chunk[0], chunk[1:] = 1, np.cumprod(1 - applies, axis=0)
                chunk[:-1] *= np.cumprod(applies[::-1], axis=0)[::-1]

        in_parallel(fill, chunks(n_rows, n_labels, THREAD_CHUNK), scores.size)
        return cls(scores, p_right)

    @np.errstate(over="ignore")  # a distance past the largest float is rightly infinite
    def nearness(self, cut: float, centre: float, n_under: Integers) -> Nearness:
        """Return the rows' nearness to a cut, given how many of each row's scores are under it."""
        places = n_under.astype(np.intp) * len(n_under) + np.arange(len(n_under))
        under, over = (
            scores.take(places, mode="clip").astype(np.float64, copy=False)  # "clip" is faster
            for scores in (self.scores, self.scores[1:])
        )
        return Nearness(cut, centre, places, np.minimum(centre - under, over - centre))
