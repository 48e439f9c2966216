"""The labels that are given in place of others."""

import numpy as np
import pytest
from scipy import special, stats
from statsmodels.stats.rates import test_poisson_2indep as compare_poisson_rates

from accviz import Report
from accviz._analyses.swaps import HARD_ROW_MARGIN, MAX_SWAPS, swapped_weight
from accviz._analyses.sweep import ThresholdSweep
from accviz._panels.swaps import section
from tests import kinds

UNEVEN = np.geomspace(0.5, 0.005, 8)


def report_of(y, guess, **options):
    return Report(y.astype(int), guess.astype(int), task="multilabel", **options)


def swaps_of(report):
    return report._view.sweep().swaps


def pairs(report):
    return [(swap.missed, swap.given) for swap in swaps_of(report)]


def text_of(report):
    return " ".join(str(report).split())


def draw(rng, n=1500, shares=(0.2,) * 8, together=0, size=1, hardness=0):
    """Give truth and guesses with no swap. Rows in a group of `size` share truth and most luck."""
    group, k, alike = np.arange(n) // size, len(shares), 0.8 * (size > 1)
    common, own = rng.normal(size=(n, 1)), rng.normal(size=(n, k))
    y = (np.sqrt(together) * common + np.sqrt(1 - together) * own < special.ndtri(shares))[group]
    of_group, of_row = rng.normal(size=(2, n, k))
    luck = special.ndtr(np.sqrt(alike) * of_group[group] + np.sqrt(1 - alike) * of_row)
    log_odds = special.logit(np.where(y, 0.3, np.divide(shares, 4)))
    return y, y ^ (luck < special.expit(log_odds + hardness * rng.normal(size=(n, 1))))


def plant(y, guess, missed, given, chosen):
    rows = y[:, missed] & ~y[:, given] & chosen
    guess[rows, missed], guess[rows, given] = False, True


def planted_reports(n_samples, share=0, spread=0, **population):
    """Draw reports in which label 5 is given in place of label 4 in this share of its rows."""
    rng = np.random.default_rng(0)
    for _ in range(n_samples):
        y, guess = draw(rng, **population)
        group, options = np.arange(len(y)) // population.get("size", 1), {}
        if share:
            plant(y, guess, 4, 5, rng.random(len(y))[group] < share)
        if "size" in population:
            options["groups"] = group
        if spread:
            options["sample_weight"] = rng.lognormal(0, spread, len(y))
        yield report_of(y, guess, **options)


@pytest.mark.parametrize("option", [None, "sample_weight", "counts"])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_swaps_are_those_of_a_count_by_hand_at_every_stop(option, dtype):
    y, scores = kinds.wolf_rows(400)
    scores, weights = scores.round(2).astype(dtype), 1 + bool(option) * np.arange(400) % 5
    report = Report(y.astype(int), y_score=scores, **({option: weights} if option else {}))
    stops, view = report.threshold_curve()["threshold"].to_numpy(), report._view
    assert view.sweep().swaps[0][:2] == (0, 1)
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
    assert pairs(report_of(y, guess)) == [(0, 1)]


def one_swap():
    """Of 40 rows of label 0, 20 miss it, and 12 of those get label 1. So do 30 other rows."""
    y = np.zeros((1000, 3), bool)
    y[:40, 0], y[500:600, 1], y[700:800, 2] = True, True, True
    guess = y.copy()
    guess[:20, 0], guess[8:20, 1], guess[100:130, 1] = False, True, True
    guess[700, 2], guess[900, 0] = False, True
    return y, guess


def test_the_p_value_is_the_binomial_tests_times_the_number_of_pairs():
    (swap,) = swaps_of(report_of(*one_swap()))
    p_value = stats.binomtest(12, 20, 42 / 900, alternative="greater").pvalue
    assert swap == pytest.approx((0, 1, 12, 3 * p_value), rel=1e-9, abs=0)  # 0→1, 2→0 and 2→1
    assert p_value > stats.fisher_exact([[12, 8], [30, 850]], "greater").pvalue


def test_on_hard_rows_the_p_value_is_that_of_two_poisson_rates():
    y, guess = one_swap()
    guess[:6, 2], guess[200:300, 2] = True, True
    y, guess = np.repeat(y, 10, axis=0), np.repeat(guess, 10, axis=0)
    exposures = HARD_ROW_MARGIN * 301 / 8802, 1001 / 8802
    test = compare_poisson_rates(
        120, exposures[0], 60, exposures[1], method="exact-cond", alternative="larger"
    )
    (swap,) = swaps_of(report_of(y, guess))
    assert swap.p_adjusted == pytest.approx(4 * test.pvalue, rel=1e-6, abs=0)


def test_counts_are_repeated_rows_and_the_scale_of_weights_changes_nothing():
    y, guess = one_swap()
    counts = 1 + np.arange(len(y)) % 3
    (repeated,) = swaps_of(report_of(y.repeat(counts, axis=0), guess.repeat(counts, axis=0)))
    assert swaps_of(report_of(y, guess, counts=counts)) == [pytest.approx(repeated, abs=0)]
    (plain,) = swaps_of(report_of(y, guess))
    (heavy,) = swaps_of(report_of(y, guess, sample_weight=np.full(len(y), 1e6)))
    assert heavy.p_adjusted == pytest.approx(plain.p_adjusted, abs=0)


@pytest.mark.parametrize("weight", [0, 1e-3])
def test_rows_of_little_weight_make_no_swap(weight):
    weights = np.ones(1000)
    weights[8:20] = weight
    assert not pairs(report_of(*one_swap(), sample_weight=weights))


def test_the_rows_of_one_group_make_no_swap():
    groups = np.arange(1000)
    assert pairs(report_of(*one_swap(), groups=groups // 2)) == [(0, 1)]
    groups[8:20] = 8
    assert not pairs(report_of(*one_swap(), groups=groups))


def test_a_label_can_be_swapped_with_two_others_by_a_model_with_no_other_fault():
    y = np.eye(8, dtype=bool)[np.arange(800) % 8]
    guess = y.copy()
    plant(y, guess, 0, 1, np.arange(800) < 500)
    plant(y, guess, 0, 2, np.arange(800) >= 500)
    assert pairs(report_of(y, guess)) == [(0, 1), (0, 2)]


def many_swaps(n_rare):
    """Eight common labels are each swapped with the next. The rare ones are never found."""
    rng = np.random.default_rng(0)
    y = rng.random((8000, 8 + n_rare)) < [*[0.1] * 8, *[0.003] * n_rare]
    guess = y.copy()
    for label in range(8):
        plant(y, guess, label, (label + 1) % 8, rng.random(len(y)) < 0.6)
    guess[:, 8:] = False
    return y, guess


def test_the_weakest_labels_swap_comes_first_though_larger_ones_could_fill_the_list():
    y, guess = many_swaps(1)
    plant(y, guess, 8, 0, True)
    report = report_of(y, guess)
    assert "finds none of “8”" in text_of(report)
    assert pairs(report)[0] == (8, 0)
    assert len(pairs(report)) == MAX_SWAPS
    assert "no single label" not in text_of(report)


def test_every_label_that_a_finding_names_has_its_swap_or_a_sentence():
    y, guess = many_swaps(1)
    said = (
        "“8” is the weakest label, but no single label is given in its place more often than chance"
    )
    assert said in text_of(report_of(y, guess))
    y, guess = many_swaps(4)
    plant(y, guess, 9, 0, True)
    report = report_of(y, guess)
    assert "each of “8”, “9”, “10” and 1 more" in text_of(report)
    assert pairs(report)[0] == (9, 0)
    assert "“8” and “10” are among the weakest labels, but no single label" in text_of(report)


def test_a_label_that_is_weakest_at_another_stop_has_its_unlisted_swap_named():
    y, guess = many_swaps(1)
    guess[:, 8] = y[:, 8]
    plant(y, guess, 8, 0, np.arange(len(y)) % 2 == 0)
    scores = guess * [*[0.9] * 8, 0.6]
    study = Report(y.astype(int), y_score=scores)._view.study
    at_start, higher = section(ThresholdSweep(study, 0.5, [0.5, 0.7])).messages[0].text.texts
    assert not at_start
    assert higher == (
        "“8” is the weakest label, and “0” is given in its place more often than chance explains "
        "at threshold 0.5."
    )


def test_no_label_is_called_weakest_where_none_is_missed():
    y, guess = one_swap()
    assert "weakest" not in text_of(report_of(y, y | guess))


@pytest.mark.simulation
@pytest.mark.parametrize(
    "population",
    [
        {"n": 200},
        {"shares": UNEVEN, "together": 0.7},
        {"size": 15},
        {"spread": 1.5},
        {"shares": UNEVEN, "together": 0.5, "size": 5, "spread": 1},
    ],
    ids=["small", "uneven and correlated", "groups", "weights", "all"],
)
def test_independent_errors_are_seldom_taken_for_a_swap(population):
    assert np.mean([bool(pairs(report)) for report in planted_reports(100, **population)]) <= 0.05


@pytest.mark.simulation
@pytest.mark.parametrize(
    "population", [{"hardness": 1}, {"hardness": 2}, {"hardness": 2, "shares": UNEVEN}]
)
def test_hard_rows_are_seldom_taken_for_a_swap(population):
    assert np.mean([bool(pairs(report)) for report in planted_reports(100, **population)]) <= 0.05


@pytest.mark.simulation
@pytest.mark.parametrize(
    "population", [{"n": 400}, {"shares": UNEVEN}, {"size": 5}, {"spread": 1}, {"hardness": 2}]
)
def test_a_planted_swap_is_found(population):
    found = [(4, 5) in pairs(report) for report in planted_reports(30, 0.4, **population)]
    assert np.mean(found) >= 0.9
