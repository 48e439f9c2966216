"""Find the range of scores around a threshold that holds a given weight."""

from itertools import count
from typing import Any

import numpy as np

from accviz._arrays import Array, Floats, Integers
from accviz._counts.ranking import Ranking
from accviz._data.tally import TOLERANCE

# The search interpolates for this many steps, and then only bisects. A guess stays the margin's
# share inside its bracket, so that a near miss is followed by one on the other side.
GUESSES = 16
GUESS_MARGIN = 1 / 16


def rounding_slack(size: Any, dtype: np.dtype[Any]) -> Any:
    """Return how far two distances between scores of this size can differ by rounding alone."""
    # A float64 has usually been through many sums. In a narrower type, 64 steps are too coarse.
    return size * max(2 * float(np.finfo(dtype).eps), 64 * float(np.finfo(np.float64).eps))


@np.errstate(over="ignore")  # an end past the largest float is rightly infinite
def window(
    ranking: Ranking, cuts: Floats, wanted: Array, both_sides: bool
) -> tuple[Floats, Floats]:
    """Return the ends of the narrowest window at each cut that holds `wanted` weight, with ties.

    `cuts` is (stops,) and `wanted` is (stops,) or (shares, 1). Both ends have the shape that they
    broadcast to. A window extends by its half-width to each side of its cut, or without
    `both_sides` only upwards.

    The search brackets each half-width, and stops once the bracket's ends differ by one score.
    Linear interpolation of the weight settles most windows in a few steps. Positive floats sort as
    their bits do, so bisecting the bits then takes at most 64 more, however the scores lie.

    >>> from accviz._data.dataset import Scores
    >>> scores = Scores(np.array([0.1, 0.4, 0.55, 0.7, 0.9]), "probability", declared=True)
    >>> ranking = Ranking.of(scores, scores.values > 0.5, None)
    >>> np.round(window(ranking, np.array([0.5]), np.array([2]), both_sides=True), 6).tolist()
    [[0.4], [0.6]]
    """
    centre = ranking.clip_to_scores(cuts)
    centre, cuts, wanted = np.broadcast_arrays(centre, cuts, wanted * (1 - TOLERANCE))
    shape = centre.shape
    centre, cuts, wanted = centre.ravel(), cuts.ravel(), wanted.ravel()

    def ends(half_width: Floats, at: Integers | slice = slice(None)) -> tuple[Floats, Floats]:
        return (centre[at] - half_width if both_sides else cuts[at]), centre[at] + half_width

    # The bracket. Row 0 is for a half-width that is too short, and row 1 for one that is enough.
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
            guess = _interpolate(short, enough, weights[:, unsettled], wanted[unsettled])
            middle = np.where((short < guess) & (guess < enough), guess, middle)
        weight, inside = _weight_and_count(ranking, *ends(middle.view(np.float64), unsettled))
        side = (weight >= wanted[unsettled]).astype(np.intp)
        bits[side, unsettled], n_scores[side, unsettled] = middle, inside
        weights[side, unsettled] = weight
        has_choice = n_scores[1, unsettled] - n_scores[0, unsettled] > 1
        unsettled = unsettled[has_choice & (bits[1, unsettled] > bits[0, unsettled] + 1)]

    half_width = _farthest_distance(ranking, centre, *ends(bits[1].view(np.float64)))
    dtype = ranking.dtype if both_sides else np.dtype(np.float64)
    low, high = ends(half_width + rounding_slack(np.abs(centre) + half_width, dtype))
    return low.reshape(shape), high.reshape(shape)


@np.errstate(invalid="ignore", divide="ignore")  # the caller discards a guess that is NaN
def _interpolate(short: Integers, enough: Integers, weights: Floats, wanted: Floats) -> Integers:
    """Return the half-width, as bits, that would hold `wanted` if the weight grew linearly."""
    low, high = np.maximum(short, 0).view(np.float64), enough.view(np.float64)
    share = ((wanted - weights[0]) / (weights[1] - weights[0])).clip(GUESS_MARGIN, 1 - GUESS_MARGIN)
    return np.asarray(low + share * (high - low)).view(np.int64)


def _weight_and_count(ranking: Ranking, low: Floats, high: Floats) -> tuple[Any, Any]:
    """Return the weight and the number of scores in each window."""
    weight: Any = 0
    n_scores: Any = 0
    for part in ranking.parts:
        first, last = part.rank(low), part.rank(high, "right")
        weight += part.weight_below(last) - part.weight_below(first)
        n_scores += last - first
    return weight, n_scores


def _farthest_distance(ranking: Ranking, centre: Floats, low: Floats, high: Floats) -> Floats:
    """Return the distance from the centre to the farthest score in each window."""
    farthest = np.zeros(len(centre))
    for part in filter(len, ranking.parts):
        first, last = part.rank(low), part.rank(high, "right")
        distance = np.abs(part.scores.take([first, last - 1], mode="clip") - centre).max(axis=0)
        farthest = np.where(last > first, np.maximum(farthest, distance), farthest)
    return farthest
