"""Choose the scales on which thresholds are drawn, and the round values along them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from accviz._analyses.study import Study
from accviz._arrays import Floats
from accviz._counts.ranking import Ranking

# A linear axis has at most about this many steps between round values, which become stops.
ROUND_STOPS = 200

# The axis opens as log-odds where over half of the scores lie this near to 0 or 1.
CROWDED = 0.01
# It also does where this share of the rows, and half of the rarer class, lie this near to one end.
LOPSIDED_SHARE, OUTER = 0.8, 0.2
# A slider for a share of the rows opens as log-odds where it starts under this.
SMALL_SHARE = 0.1
# A log-odds axis reaches no nearer to 0 or 1 than this many powers of ten.
MAX_DECADES = 9


@dataclass(frozen=True)
class Axis:
    """A linear or log-odds scale for thresholds.

    `low` and `high` are its ends, in log-odds on a log-odds scale. `ticks` and `round_values` are
    always thresholds: those that are labelled, and those that the slider can stop at.
    """

    is_log_odds: bool
    low: float
    high: float
    ticks: Floats
    round_values: Floats

    def share_along(self, thresholds: Floats) -> Floats:
        """Return how far along the axis each threshold lies, from 0 to 1."""
        positions = special.logit(thresholds.clip(0, 1)) if self.is_log_odds else thresholds
        return np.asarray((positions.clip(self.low, self.high) - self.low) / (self.high - self.low))

    def histograms(self, ranking: Ranking, n_bins: int) -> tuple[Floats, Floats]:
        """Return the weight of the ranking's positives and negatives in equal bins of the axis.

        The first and last bins also take the scores beyond the axis.
        """
        positions = np.linspace(self.low, self.high, n_bins + 1)[1:-1]
        edges = special.expit(positions) if self.is_log_odds else _tidy(positions)
        cuts = np.concatenate([[-np.inf], ranking.cuts(edges), [np.inf]])
        positive, negative = (np.diff(part.weight_below(part.rank(cuts))) for part in ranking.parts)
        return positive, negative


def choose_axes(study: Study) -> tuple[Axis, ...]:
    """Return the axis that the page opens on, followed for probabilities by the other scale."""
    ranking = study.ranking
    if study.dataset.require_scores("A slider").kind == "margin":
        low, high = ranking.lowest, ranking.highest
        top, bottom = _trimmed_range(ranking, 0, float(ranking.total.rows))
        if high - low > 4 * (top - bottom) > 0:  # a few far outliers would squeeze the rest
            low, high = bottom, top
        return (_linear(min(low, study.default), max(high, study.default)),)

    # Scores of exactly 0 or 1, as a forest gives, are no easier to tell apart in log-odds.
    positives, negatives = ranking.above(np.array([1, 1 - CROWDED, CROWDED, np.nextafter(0, 1)]))
    n_ones, n_near_1, n_clear_of_0, n_nonzero = (positives + negatives).rows
    top, bottom = _trimmed_range(ranking, n_ones, n_nonzero) if n_nonzero > n_ones else (0.5, 0.5)
    if n_clear_of_0 - n_near_1 < (n_nonzero - n_ones) / 2:
        return _log_odds(bottom, top), _linear(0, 1, ROUND_STOPS // 2)
    if _is_lopsided(ranking):  # a thin tail of very low or high scores is then of no interest
        top, bottom = _trimmed_range(ranking, n_ones, n_nonzero, tail=0.05)
        return _log_odds(bottom, top), _linear(0, 1)
    return _linear(0, 1), _log_odds(bottom, top, steps=(1,))


def share_axes(start: float) -> tuple[Axis, ...]:
    """Return both axes of a slider for a share of the rows, first the one that suits `start`."""
    axes = _linear(0, 1), _log_odds(min(max(start, 1e-6) / 10, 0.001), 0.9)
    return axes if start >= SMALL_SHARE else axes[::-1]


def _is_lopsided(ranking: Ranking) -> bool:
    """Return whether most rows, and half of the rarer class, score near the same end."""
    # Count each class's rows in the top and bottom fifth, leaving out scores of exactly 0 or 1.
    edges = np.array([1, 1 - OUTER, OUTER, np.nextafter(0, 1)])
    above = np.array([tally.rows for tally in ranking.above(edges)])
    in_ends, in_all = np.diff(above)[:, [0, 2]], above[:, 3] - above[:, 0]
    rare = np.argmin([part.total.rows for part in ranking.parts])
    holds_most = in_ends.sum(axis=0) > LOPSIDED_SHARE * in_all.sum()
    return bool((holds_most & (in_ends[rare] >= in_all[rare] / 2)).any())


def _trimmed_range(ranking: Ranking, first: float, last: float, tail: float = 0.005) -> Floats:
    """Return the highest and lowest score of some rows, without a share `tail` at each end.

    The rows are those ranked from `first` to `last`, counting down from the highest score.
    """
    return ranking.score_from_top(np.ceil(first + np.array([tail, 1 - tail]) * (last - first)))


def _linear(low: float, high: float, n_stops: int = ROUND_STOPS) -> Axis:
    """Return a linear axis that covers `low` to `high`, and ends on round ticks."""
    if high - low <= 1e-12 * abs(high):
        margin = max(1.0, 1e-6 * abs(high))
        low, high = low - margin, high + margin
    tick = _round_step((high - low) / 10)
    first, last = math.floor(low / tick + 1e-9), math.ceil(high / tick - 1e-9)
    ticks = _tidy(np.arange(first, last + 1.0) * tick)
    step = _round_step((ticks[-1] - ticks[0]) / n_stops)
    count = round((ticks[-1] - ticks[0]) / step)
    values = _tidy((round(ticks[0] / step) + np.arange(count + 1.0)) * step)
    return Axis(False, float(ticks[0]), float(ticks[-1]), ticks, values)


def _log_odds(bottom: float, top: float, steps: tuple[int, ...] = (1, 2, 3, 5, 7)) -> Axis:
    """Return a log-odds axis that covers the probabilities `bottom` to `top`.

    Its round values lie at `steps` times each power of ten, measured from 0 and from 1.
    """
    decades_0, decades_1 = (
        min(max(math.ceil(-math.log10(max(gap, 1e-300))), 1), MAX_DECADES)
        for gap in (bottom, 1 - top)
    )

    def values(multiples: tuple[int, ...]) -> Floats:
        near_0 = [step / 10**power for power in range(1, decades_0 + 1) for step in multiples]
        near_1 = [1 - step / 10**power for power in range(1, decades_1 + 1) for step in multiples]
        return np.unique(_tidy(np.array([*near_0, 0.5, *near_1])))

    # The half step beyond the last tick is for the stops at 0 and 1, which lie infinitely far.
    ticks = values((1,))
    low, high = special.logit(ticks[[0, -1]])
    return Axis(True, round(low - 0.5, 6), round(high + 0.5, 6), ticks, values(steps))


def _round_step(at_least: float) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that is at least `at_least`."""
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= at_least * (1 - 1e-9))


def _tidy(values: Floats) -> Floats:
    """Remove floating-point error, such as that which makes 0.15 into 0.15000000000000002."""
    return np.array([float(f"{value:.15g}") + 0.0 for value in values])
