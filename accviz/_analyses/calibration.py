"""Check whether probabilities come true as often as they say."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._counts.ranking import Ranking
from accviz._data.tally import Tally, cluster_weights, ratio
from accviz._stats.intervals import Estimate, proportion
from accviz._stats.sample_size import effective_size, jackknife_variance, kish_size, least_size

Strategy = Literal["uniform", "quantile"]

N_BINS = 10

# A tenth of the rows is cut again at a round score only where each side keeps so many rows.
MIN_ROWS = 30

# A note on calibration needs both: strong evidence, and a gap that would change a decision, either
# in points or as a share of the rarer outcome or of the errors.
SIGNIFICANCE = 0.01
GAP_THAT_MATTERS, RELATIVE_GAP_THAT_MATTERS = 0.05, 0.25


@dataclass(frozen=True)
class Bins:
    """The bins of a reliability diagram that have rows."""

    mean_score: Floats
    good: Tally
    bad: Tally

    @cached_property
    def total(self) -> Tally:
        """Each bin's rows."""
        return self.good + self.bad

    @property
    def observed(self) -> Estimate:
        """How often each bin's score came true."""
        return proportion(self.good, self.bad)


@dataclass(frozen=True)
class Calibration:
    """How far off the probabilities are, on bins that follow the scores."""

    bins: Bins
    expected: float  # the mean score
    observed: float
    worst: int  # the bin that adds most to the gap
    gap: float  # the mean distance from score to outcome, by weight: expected calibration error
    net_gap: float  # the same, less what chance adds to each bin
    p_value: float

    @property
    def is_beyond_chance(self) -> bool:
        """Whether the probabilities are surely off, however little."""
        return self.p_value < SIGNIFICANCE

    @property
    def is_wide(self) -> bool:
        """Whether the gap is wide."""
        rarer = min(max(self.expected, self.observed), 1 - min(self.expected, self.observed))
        return self.gap >= GAP_THAT_MATTERS or self.net_gap > RELATIVE_GAP_THAT_MATTERS * rarer

    @property
    def errors(self) -> tuple[float, float]:
        """The share of rows whose less likely outcome comes: as the scores expect, and as seen."""
        scores, good, bad = self.bins.mean_score, self.bins.good.weight, self.bins.bad.weight
        expected, total = np.minimum(scores, 1 - scores) @ (good + bad), (good + bad).sum()
        return float(expected / total), float(np.where(scores < 0.5, good, bad).sum() / total)

    @property
    def matters(self) -> bool:
        """Whether the gap is wide, or the scores expect far fewer errors than they make."""
        expected, seen = self.errors
        return self.is_wide or seen - expected > RELATIVE_GAP_THAT_MATTERS * seen

    @property
    def is_off(self) -> bool:
        """Whether they are off surely, and by enough to matter."""
        return self.is_beyond_chance and self.matters


def reliability(ranking: Ranking, strategy: Strategy) -> Bins:
    """Bin the scores as scikit-learn's `calibration_curve` does."""
    return _bins(ranking, _round_edges(ranking) if strategy == "uniform" else _deciles(ranking))


def calibrate(ranking: Ranking) -> Calibration:
    """Bin at the deciles, so that rare events count, and at round scores, so that tails do."""
    edges = list(_deciles(ranking))
    for edge in _round_edges(ranking):
        below = sum(part.rows_below(part.rank([edge, *edges], "right")) for part in ranking.parts)
        own, *others = np.asarray(below).tolist()
        if min(abs(own - each) for each in (0, *others, ranking.total.rows)) >= MIN_ROWS:
            edges.append(edge)
    bins = _bins(ranking, np.sort(edges))
    weight = bins.total.weight / bins.total.weight.sum()
    observed = bins.good.weight / bins.total.weight
    gaps = np.abs(observed - bins.mean_score) * weight
    by_chance = bins.mean_score * (1 - bins.mean_score) / kish_size(bins.total)
    return Calibration(
        bins,
        expected=float(weight @ bins.mean_score),
        observed=float(weight @ observed),
        worst=int(gaps.argmax()),
        gap=float(gaps.sum()),
        net_gap=float(weight @ np.sqrt(((observed - bins.mean_score) ** 2 - by_chance).clip(0))),
        p_value=_p_value(bins),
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


def _bins(ranking: Ranking, inner_edges: Floats) -> Bins:
    """Count the rows above each edge and up to the next."""
    edges = np.concatenate([[-np.inf], inner_edges, [np.inf]])
    tallies, score_sums = [], np.zeros(len(edges) - 1)
    for part in ranking.parts:
        ranks = part.rank(edges, "right")
        tallies.append(part.between(ranks[:-1], ranks[1:]))
        score_sums += part.probability_between(ranks[:-1], ranks[1:])
    good, bad = tallies
    weight = (good + bad).weight
    used = weight > 0
    return Bins(np.clip(score_sums[used] / weight[used], 0, 1), good[used], bad[used])


def _p_value(bins: Bins) -> float:
    """Test the bins together, and their total, which sees a steady drift sooner.

    Both are likelihood-ratio tests, which unlike chi-square bear bins that expect almost nothing.
    """
    total, expected = bins.total, bins.mean_score.clip(1e-12, 1 - 1e-12)
    sizes, overall_size = kish_size(total), kish_size(total.sum())
    if total.by_cluster is not None:
        # One group spans many bins, so each has at least the design effect of their sum.
        excess = cluster_weights(bins.good).sum(axis=0) - expected @ cluster_weights(total)
        excess -= excess.sum() * cluster_weights(total.sum()) / total.sum().weight
        of_rows = total.squared_weight @ (expected * (1 - expected))
        effect = np.fmax(ratio(jackknife_variance(excess), of_rows), 1)
        effect = np.minimum(effect, overall_size / least_size(total.sum()))
        sizes = np.minimum(sizes / effect, effective_size(bins.good, bins.bad))
        overall_size = overall_size / effect

    def statistic(observed: Floats, expected: Floats, size: Floats) -> float:
        both = special.rel_entr(observed, expected) + special.rel_entr(1 - observed, 1 - expected)
        return max(float(np.sum(2 * size * both)), 0)

    observed, weight = bins.good.weight / total.weight, total.weight / total.weight.sum()
    by_bin = special.chdtrc(len(expected), statistic(observed, expected, sizes))
    pooled = (weight @ observed).clip(0, 1), weight @ expected
    return min(2 * float(min(by_bin, special.chdtrc(1, statistic(*pooled, overall_size)))), 1)
