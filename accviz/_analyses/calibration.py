"""Check whether probabilities come true as often as they say."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from accviz._arrays import Floats
from accviz._counts.ranking import Ranking
from accviz._metrics.intervals import Estimate, kish_size, proportion

N_BINS = 10

# A note on calibration needs both: strong evidence, and a gap that would change a decision.
SIGNIFICANCE = 0.01
GAP_THAT_MATTERS = 0.05


@dataclass(frozen=True)
class Calibration:
    """The bins of a reliability diagram that have rows, and how far off they are in all."""

    mean_score: Floats
    observed: Estimate
    rows: Floats
    worst: int  # the bin that adds most to the gap
    gap: float  # the mean distance from score to outcome, by weight: expected calibration error
    p_value: float

    @property
    def is_off(self) -> bool:
        """Whether the probabilities are off, significantly and by enough to matter."""
        return self.p_value < SIGNIFICANCE and self.gap >= GAP_THAT_MATTERS


def calibrate(ranking: Ranking) -> Calibration:
    """Bin the scores as scikit-learn's `calibration_curve` does, and test the bins together."""
    edges = np.linspace(0, 1, N_BINS + 1)
    if ranking.grid is not None:  # a binned score stands for those just above it
        edges = np.nextafter(ranking.cuts(edges.round(9)), 0)
    edges[0], edges[-1] = -np.inf, np.inf
    good_rank, bad_rank = (part.rank(edges, "right") for part in ranking.parts)
    good = ranking.good.between(good_rank[:-1], good_rank[1:])
    bad = ranking.bad.between(bad_rank[:-1], bad_rank[1:])
    score_sums = ranking.good.probability_between(good_rank[:-1], good_rank[1:])
    score_sums += ranking.bad.probability_between(bad_rank[:-1], bad_rank[1:])

    used = (good + bad).weight > 0
    good, bad = good[used], bad[used]
    total = good + bad
    mean_score = np.clip(score_sums[used] / total.weight, 0, 1)
    observed = proportion(good, bad)
    # A likelihood-ratio test, which unlike chi-square bears bins that expect almost no positives.
    expected = mean_score.clip(1e-6, 1 - 1e-6)
    divergence = special.rel_entr(observed.value, expected)
    divergence += special.rel_entr(1 - observed.value, 1 - expected)
    statistic = max(float(2 * kish_size(total) @ divergence), 0)
    gaps = np.abs(observed.value - mean_score) * total.weight
    return Calibration(
        mean_score,
        observed,
        total.rows,
        worst=int(gaps.argmax()),
        gap=float(gaps.sum() / total.weight.sum()),
        p_value=float(special.chdtrc(len(mean_score), statistic)),
    )
