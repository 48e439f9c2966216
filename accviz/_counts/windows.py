"""Find the run of scores around a threshold that holds a share of the weight."""

from itertools import count
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Integers
from accviz._counts.ranking import Ranking
from accviz._data.tally import TOLERANCE

# Guesses at a window's reach, before plain halving. Each stays this share of the range inside it,
# so that a near miss is followed by one on the other side.
GUESSES = 16
GUESS_MARGIN = 1 / 16


def rounding_slack(size: Any, dtype: np.dtype[Any]) -> Any:
    """Give how far two distances between scores of this size can differ by rounding alone."""
    # A float64 has usually been through many sums; a narrower float cannot afford so wide a berth.
    return size * max(2 * float(np.finfo(dtype).eps), 64 * float(np.finfo(np.float64).eps))


@np.errstate(over="ignore")  # an end past the largest float is rightly infinite
def window(
    ranking: Ranking, cuts: Floats, wanted: Array, both_sides: bool
) -> tuple[Floats, Floats]:
    """Give the ends of the narrowest window at each cut that holds `wanted` weight, with ties.

    `cuts` is (stops,) and `wanted` is (stops,) or (shares, 1). They broadcast, and both ends have
    the shape that they make. A window reaches equally far to each side of its cut, or without
    `both_sides` only upwards.

    Guessing the reach from the weight on either side settles most windows in a few steps: they
    drop out once one doubtful row is left. Floats of one sign sort as their bits do, so halving
    on the bits then finds the exact reach in 64 more at most, however the scores lie.

    >>> from accviz._data.dataset import Scores
    >>> scores = Scores(np.array([0.1, 0.4, 0.55, 0.7, 0.9]), "probability", declared=True)
    >>> ranking = Ranking.of(scores, scores.values > 0.5, None)
    >>> np.round(window(ranking, np.array([0.5]), np.array([2]), both_sides=True), 6).tolist()
    [[0.4], [0.6]]
    """
    centre, cuts, wanted = np.broadcast_arrays(ranking.centre(cuts), cuts, wanted * (1 - TOLERANCE))
    shape = centre.shape
    centre, cuts, wanted = centre.ravel(), cuts.ravel(), wanted.ravel()

    def ends(reach: Floats, at: Integers | slice = slice(None)) -> tuple[Floats, Floats]:
        return (centre[at] - reach if both_sides else cuts[at]), centre[at] + reach

    # The first row is a reach, as bits, that is too short, and the second one that is enough.
    longest = np.float64(2 * (ranking.highest - ranking.lowest)).view(np.int64)
    bits = np.repeat([[-1], [longest]], len(cuts), axis=1)
    n_scores = np.repeat([[-1], [sum(map(len, ranking.parts)) + 1]], len(cuts), axis=1)
    weights = np.repeat([[0.0], [float(ranking.total.weight)]], len(cuts), axis=1)
    unsettled = np.arange(len(cuts))
    steps = count()
    while len(unsettled):
        short, enough = bits[:, unsettled]
        middle = enough - (enough - short) // 2
        if next(steps) < GUESSES:
            guess = _guess(short, enough, weights[:, unsettled], wanted[unsettled])
            middle = np.where((short < guess) & (guess < enough), guess, middle)
        weight, inside = _contents(ranking, *ends(middle.view(np.float64), unsettled))
        side = (weight >= wanted[unsettled]).astype(np.intp)
        bits[side, unsettled], n_scores[side, unsettled] = middle, inside
        weights[side, unsettled] = weight
        has_choice = n_scores[1, unsettled] - n_scores[0, unsettled] > 1
        unsettled = unsettled[has_choice & (bits[1, unsettled] > bits[0, unsettled] + 1)]

    reach = _farthest(ranking, centre, *ends(bits[1].view(np.float64)))
    dtype = ranking.dtype if both_sides else np.dtype(np.float64)
    low, high = ends(reach + rounding_slack(np.abs(centre) + reach, dtype))
    return low.reshape(shape), high.reshape(shape)


@np.errstate(invalid="ignore", divide="ignore")  # the caller sets aside a guess that is no number
def _guess(short: Integers, enough: Integers, weights: Floats, wanted: Floats) -> Integers:
    """Give the reach, as bits, that would hold `wanted` if weight grew evenly between the two."""
    low, high = np.maximum(short, 0).view(np.float64), enough.view(np.float64)
    share = ((wanted - weights[0]) / (weights[1] - weights[0])).clip(GUESS_MARGIN, 1 - GUESS_MARGIN)
    return np.asarray(low + share * (high - low)).view(np.int64)


def _contents(ranking: Ranking, low: Floats, high: Floats) -> tuple[Any, Any]:
    """Give the weight and the number of scores in each window."""
    weight: Any = 0
    n_scores: Any = 0
    for part in ranking.parts:
        first, last = part.rank(low), part.rank(high, "right")
        weight += part.weight_below(last) - part.weight_below(first)
        n_scores += last - first
    return weight, n_scores


def _farthest(ranking: Ranking, centre: Floats, low: Floats, high: Floats) -> Floats:
    """Give the distance to the farthest score in each window."""
    reach = np.zeros(len(centre))
    for part in filter(len, ranking.parts):
        first, last = part.rank(low), part.rank(high, "right")
        outer = part.scores.take([first, last - 1], mode="clip")
        reach = np.where(last > first, np.maximum(reach, np.abs(outer - centre).max(axis=0)), reach)
    return reach
