"""The window around a threshold holds the rows that sorting by distance would take."""

import numpy as np
import pytest

from accviz import Report

N = 5000
# Weight grows anything but evenly with the half-width, so interpolation fails and bisection runs.
SCORES = {
    "even": lambda rng: rng.random(N),
    "over 30 powers of ten": lambda rng: 10 ** rng.uniform(-30, 0, N),
    "two tight clumps": lambda rng: rng.choice([0.001, 0.999], N) + rng.normal(0, 1e-6, N),
    "few values": lambda rng: rng.choice([0, 0.125, 0.5, 1], N, p=[0.9, 0.06, 0.02, 0.02]),
    "one far outlier": lambda rng: np.append(rng.normal(size=N - 1), 1e200),
}


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("kind", SCORES)
def test_the_least_sure_rows_are_the_nearest(kind, is_weighted):
    rng = np.random.default_rng(0)
    scores = SCORES[kind](rng)
    weights = rng.lognormal(0, 2, N) if is_weighted else np.ones(N)
    report = Report(
        rng.random(N) < 0.3, y_score=scores, sample_weight=weights if is_weighted else None
    )
    for threshold in rng.choice(scores, 4):
        report.threshold = threshold
        distance = np.abs(scores - threshold)
        order = distance.argsort()
        for share in (0.001, 0.05, 0.2):
            last = order[weights[order].cumsum().searchsorted(share * weights.sum())]
            # The window is wider by what rounding can do to a distance.
            nearest = np.sum(distance <= distance[last])
            tied = np.sum(distance <= distance[last] + 1e-13 * (abs(threshold) + distance[last]))
            assert nearest <= report.low_confidence(share).n <= tied
