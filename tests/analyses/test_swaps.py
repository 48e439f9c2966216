"""The labels that are given in place of others."""

import numpy as np
import pytest

from accviz import Report
from accviz._analyses.swaps import swapped_weight
from tests import kinds


@pytest.mark.parametrize("option", [None, "sample_weight", "counts"])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_swaps_are_those_of_a_count_by_hand_at_every_stop(option, dtype):
    y, scores = kinds.wolf_rows(400)
    scores, weights = scores.round(2).astype(dtype), 1 + bool(option) * np.arange(400) % 5
    report = Report(y.astype(int), y_score=scores, **({option: weights} if option else {}))
    stops, view = report.threshold_curve()["threshold"].to_numpy(), report._view
    assert view.sweep().swaps[0] == (0, 1)
    for swap in view.sweep().swaps:
        flagged = scores >= stops.astype(dtype)[:, None, None]
        is_swapped = (y & ~flagged)[..., swap.missed] & (flagged & ~y)[..., swap.given]
        assert swapped_weight(view.study, swap, stops) == pytest.approx(is_swapped @ weights)


def test_the_text_links_the_two_labels_with_or_without_scores():
    y, scores = kinds.wolf_rows(2000)
    n = np.sum(y[:, 0] & ~y[:, 1] & (scores[:, 0] < 0.5) & (scores[:, 1] >= 0.5))
    labels_only = Report(y.astype(int), (scores >= 0.5).astype(int), classes=kinds.ANIMALS)
    for report in (kinds.wolves(2000), labels_only):
        lines = [line.split() for line in str(report).splitlines()]
        assert ["wolf", "husky", str(n), f"{n / y[:, 0].sum():.0%}"] in lines
    assert "No two labels are swapped" in str(Report(y.astype(int), y.astype(int)))


def test_a_rare_labels_one_fault_is_not_crowded_out_by_chance_among_common_ones():
    rng = np.random.default_rng(0)
    y = rng.random((20_000, 8)) < [0.001, 0.001, *[0.4] * 6]
    guess = y ^ (rng.random(y.shape) < [0, 0, *[0.1] * 6])
    guess[:, 0] = False
    guess[:, 1] = y[:, 0] | y[:, 1]
    assert (0, 1) in Report(y.astype(int), guess.astype(int))._view.sweep().swaps
