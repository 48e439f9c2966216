"""Check whether probabilities come true as often as they say."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from accviz._arrays import Floats
from accviz._counts.ranking import Ranking
from accviz._data.tally import Tally
from accviz._stats.design import SamplingDesign
from accviz._stats.intervals import Estimate, proportion_interval
from accviz._stats.significance import goodness_of_fit_p_value
from accviz._stats.variance import kish_size

Strategy = Literal["uniform", "quantile"]

N_BINS = 10

# A decile is cut again at a round score only where each side keeps this many rows.
MIN_ROWS = 30

# A note on calibration needs both: strong evidence, and a gap that would change a decision, either
# in points or as a share of the rarer outcome or of the errors.
SIGNIFICANCE = 0.01
GAP_THAT_MATTERS, RELATIVE_GAP_THAT_MATTERS = 0.05, 0.25


@dataclass(frozen=True)
class Bins:
    """The bins of a reliability diagram that have rows."""

    mean_score: Floats
    positives: Tally
    negatives: Tally
    design: SamplingDesign

    @cached_property
    def total(self) -> Tally:
        """Each bin's rows."""
        return self.positives + self.negatives

    @property
    def observed(self) -> Estimate:
        """Each bin's share of positives, with its interval."""
        return proportion_interval(self.design, self.positives, self.negatives)


@dataclass(frozen=True)
class Calibration:
    """How far off the probabilities are, on bins that follow the scores."""

    bins: Bins
    expected: float  # the mean score
    observed: float
    worst: int  # the bin that adds most to the gap
    gap: float  # the mean distance from score to outcome, by weight: expected calibration error
    net_gap: float  # the gap after each bin's sampling variance is taken off
    p_value: float

    @property
    def is_beyond_chance(self) -> bool:
        """Whether the test of goodness of fit rejects, however small the gap."""
        return self.p_value < SIGNIFICANCE

    @property
    def is_wide(self) -> bool:
        """Whether the gap is wide, in points or relative to the rarer outcome."""
        rarer = min(max(self.expected, self.observed), 1 - min(self.expected, self.observed))
        return self.gap >= GAP_THAT_MATTERS or self.net_gap > RELATIVE_GAP_THAT_MATTERS * rarer

    @property
    def errors(self) -> tuple[float, float]:
        """The expected and the observed error rate, if each bin predicts its likelier outcome."""
        bins, weight = self.bins, self.bins.total.weight
        expected = np.minimum(bins.mean_score, 1 - bins.mean_score) @ weight
        seen = np.where(bins.mean_score < 0.5, bins.positives.weight, bins.negatives.weight).sum()
        return float(expected / weight.sum()), float(seen / weight.sum())

    @property
    def matters(self) -> bool:
        """Whether the gap is wide, or the scores expect far fewer errors than they make."""
        expected, seen = self.errors
        return self.is_wide or seen - expected > RELATIVE_GAP_THAT_MATTERS * seen

    @property
    def is_off(self) -> bool:
        """Whether the probabilities are off both significantly and by enough to matter."""
        return self.is_beyond_chance and self.matters


def reliability(design: SamplingDesign, ranking: Ranking, strategy: Strategy) -> Bins:
    """Bin the scores as scikit-learn's `calibration_curve` does."""
    edges = _round_edges(ranking) if strategy == "uniform" else _deciles(ranking)
    return _bins(design, ranking, edges)


def calibrate(design: SamplingDesign, ranking: Ranking) -> Calibration:
    """Measure and test calibration.

    The bins' edges are the deciles, so that rare events count, and round scores, so that tails do.
    """
    edges = list(_deciles(ranking))
    for edge in _round_edges(ranking):
        below = sum(part.rows_below(part.rank([edge, *edges], "right")) for part in ranking.parts)
        at_edge, *others = np.asarray(below).tolist()
        if min(abs(at_edge - other) for other in (0, *others, ranking.total.rows)) >= MIN_ROWS:
            edges.append(edge)
    bins = _bins(design, ranking, np.sort(edges))
    weight = bins.total.weight / bins.total.weight.sum()
    observed = bins.positives.weight / bins.total.weight
    gaps = np.abs(observed - bins.mean_score) * weight
    by_chance = bins.mean_score * (1 - bins.mean_score) / kish_size(bins.total)
    return Calibration(
        bins,
        expected=float(weight @ bins.mean_score),
        observed=float(weight @ observed),
        worst=int(gaps.argmax()),
        gap=float(gaps.sum()),
        net_gap=float(weight @ np.sqrt(((observed - bins.mean_score) ** 2 - by_chance).clip(0))),
        p_value=goodness_of_fit_p_value(design, bins.positives, bins.negatives, bins.mean_score),
    )


def _round_edges(ranking: Ranking) -> Floats:
    edges = np.linspace(0, 1, N_BINS + 1)[1:-1]
    if ranking.grid is not None:  # a binned score stands for those just above it
        return np.nextafter(ranking.cuts(edges.round(9)), 0)
    return edges


def _deciles(ranking: Ranking) -> Floats:
    n_rows = float(ranking.total.rows)
    places = np.floor((n_rows - 1) * np.linspace(0, 1, N_BINS + 1)[1:-1])
    return ranking.score_from_top(n_rows - places)


def _bins(design: SamplingDesign, ranking: Ranking, inner_edges: Floats) -> Bins:
    """Count the rows above each edge and up to the next."""
    edges = np.concatenate([[-np.inf], inner_edges, [np.inf]])
    tallies, score_sums = [], np.zeros(len(edges) - 1)
    for part in ranking.parts:
        ranks = part.rank(edges, "right")
        tallies.append(part.between(ranks[:-1], ranks[1:]))
        score_sums += part.probability_between(ranks[:-1], ranks[1:])
    positives, negatives = tallies
    weight = (positives + negatives).weight
    used = weight > 0
    mean_scores = np.clip(score_sums[used] / weight[used], 0, 1)
    return Bins(mean_scores, positives[used], negatives[used], design)
