"""Each multilabel row's scores in order, which say at once how near it is to any threshold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from accviz._arrays import Floats, Integers, chunks
from accviz._data.dataset import Scores
from accviz._threads import THREAD_CHUNK, in_parallel


class Nearness(NamedTuple):
    """How the rows stand to one cut."""

    cut: float
    centre: float  # the cut, brought within the scores
    places: Integers  # of each row's highest score under the cut, in the flattened `SortedLabels`
    distance: Floats  # from the centre to each row's nearest score


@dataclass(frozen=True)
class SortedLabels:
    """Arrays with a column a row, and a line for each number of its scores that a cut can pass."""

    scores: Floats  # rising, between a first line of -inf and a further last one of inf
    chances: Floats  # that every label is right, were they independent; empty for margins

    @classmethod
    def of(cls, given: Scores) -> "SortedLabels":
        """Sort scores of (rows, labels)."""
        n_rows, n_labels = given.values.shape
        scores = np.empty((n_labels + 2, n_rows), np.promote_types(given.values.dtype, "f4"))
        scores[0], scores[-1] = -np.inf, np.inf
        chances = np.empty((n_labels + 1 if given.kind == "probability" else 0, n_rows))

        def fill(rows: slice) -> None:
            rising = np.sort(given.values[rows].astype(scores.dtype, order="C"), axis=1).T
            scores[1:-1, rows] = rising
            if len(chances):
                applies, own = rising.astype(np.float64).clip(0, 1), chances[:, rows]
                own[0], own[1:] = 1, np.cumprod(1 - applies, axis=0)
                own[:-1] *= np.cumprod(applies[::-1], axis=0)[::-1]

        in_parallel(fill, chunks(n_rows, n_labels, THREAD_CHUNK), scores.size)
        return cls(scores, chances)

    @np.errstate(over="ignore")  # a distance past the largest float is rightly infinite
    def nearness(self, cut: float, centre: float, n_under: Integers) -> Nearness:
        """Place the rows, of which each has so many scores under the cut."""
        places = n_under.astype(np.intp) * len(n_under) + np.arange(len(n_under))
        under, over = (
            lines.take(places, mode="clip").astype(np.float64, copy=False)  # unchecked is quicker
            for lines in (self.scores, self.scores[1:])
        )
        return Nearness(cut, centre, places, np.minimum(centre - under, over - centre))
