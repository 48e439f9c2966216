"""Find the pairs of labels in which one is missed and the other is given in its place."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from accviz._analyses.study import Study
from accviz._arrays import Floats, Mask, as_sparse

MAX_SWAPS = 6
# One row with two wrong labels is no pattern.
MIN_ROWS = 2


class Swap(NamedTuple):
    """Two labels, by their positions."""

    missed: int
    given: int


def commonest_swaps(study: Study, threshold: float) -> list[Swap]:
    """List the swaps that are both large and a large share of their label, the largest first.

    By size alone, the chance errors of common labels would crowd out a rare label's one fault.
    """
    dataset, flagged = study.dataset, study.counter.decisions(threshold).predicted
    misses, alarms = as_sparse(dataset.true & ~flagged), as_sparse(flagged & ~dataset.true)
    weight, repeats = dataset.row_weights, study.repeats
    rows = misses.T @ (alarms if repeats is None else alarms * repeats[:, None])
    pairs = sparse.coo_array((misses.T @ (alarms * weight[:, None])) * (rows >= MIN_ROWS))
    pairs.eliminate_zeros()
    shares = pairs.data / study.undeferred.confusion.support.weight[pairs.row, 0]
    chosen = np.lexsort((pairs.col, pairs.row, -pairs.data * shares))[:MAX_SWAPS]
    chosen = chosen[np.argsort(-pairs.data[chosen], kind="stable")]
    return list(map(Swap, pairs.row[chosen].tolist(), pairs.col[chosen].tolist()))


def swapped_weight(study: Study, swap: Swap, thresholds: Floats) -> Floats:
    """Weigh the rows in which two labels are swapped, at each of some rising thresholds."""
    dataset, weight = study.dataset, study.dataset.row_weights
    could_be: Mask = dataset.true[:, swap.missed] & ~dataset.true[:, swap.given]
    if not study.has_slider:
        flagged = study.counter.decisions(thresholds[0]).predicted
        return np.array([weight @ (could_be & ~flagged[:, swap.missed] & flagged[:, swap.given])])
    # A row is swapped from the stop that passes its true label's score, until one passes the other.
    scores = study.slider("swaps").scores.values
    rows = np.flatnonzero(could_be & (scores[:, swap.missed] < scores[:, swap.given]))
    cuts, n_bands = study.ranking.cuts(thresholds), len(thresholds) + 1
    started, ended = (
        np.bincount(cuts.searchsorted(scores[rows, label], "right"), weight[rows], n_bands)
        for label in swap
    )
    return np.asarray((started - ended).cumsum()[:-1].clip(0))
