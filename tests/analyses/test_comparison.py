"""`compare` tells a real difference from noise, and only on the same rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from accviz import InputError, Report, compare
from accviz._data.tally import Tally
from accviz._stats.paired import mcnemar_p_value, paired_difference_interval
from tests.populations import INDEPENDENT

RANDOM = np.random.default_rng(0)
Y = RANDOM.integers(2, size=400)
GUESSES = {
    name: np.where(RANDOM.random(400) < accuracy, Y, 1 - Y)
    for name, accuracy in {"a": 0.7, "b": 0.74, "c": 0.8, "d": 0.9}.items()
}
SCORES = expit(RANDOM.normal(size=400) + 2 * Y - 1)
WEIGHT = RANDOM.lognormal(size=400)


def pairs_of(names="abcd", rows=slice(None), **options):
    return compare({n: Report(Y[rows], GUESSES[n][rows], **options) for n in names}).pairs()


def with_changes(fixed, broken, same=50):
    a = np.repeat([0, 1, 1], [fixed, broken, same])
    b = np.repeat([1, 0, 1], [fixed, broken, same])
    return compare({"old": Report(np.ones_like(a), a), "new": Report(np.ones_like(a), b)})


def test_every_pair_has_statsmodels_p_value_and_holm_adjustment():
    pairs = pairs_of()
    assert (pairs["a"] + pairs["b"]).tolist() == ["ab", "ac", "ad", "bc", "bd", "cd"]
    for pair in pairs.itertuples():
        table = pd.crosstab(GUESSES[pair.a] == Y, GUESSES[pair.b] == Y).to_numpy()
        assert (pair.fixed, pair.broken) == (table[0, 1], table[1, 0])
        assert pair.p_value == pytest.approx(mcnemar(table, exact=True).pvalue, rel=1e-9, abs=0)
        gain = accuracy_score(Y, GUESSES[pair.b]) - accuracy_score(Y, GUESSES[pair.a])
        assert pair.difference == pytest.approx(gain)
    np.testing.assert_allclose(
        pairs["p_adjusted"], multipletests(pairs["p_value"], method="holm")[1]
    )


@pytest.mark.parametrize("changes", [(0, 0), (1, 0), (0, 6), (5, 5), (5, 6), (3000, 3200)], ids=str)
def test_few_or_equal_changes_have_the_exact_p_value(changes):
    (pair,) = with_changes(*changes).pairs().itertuples()
    assert pair.p_value == pytest.approx(mcnemar([[0, changes[0]], [changes[1], 0]]).pvalue)
    assert pair.low < pair.difference < pair.high


def simulate(n, chances, spread):
    """Tally the fixed, the broken and all rows of 4,000 samples, with log-normal weights."""
    random = np.random.default_rng(n)
    outcome = random.choice(3, (4000, n), p=[*chances, 1 - sum(chances)])
    weight = random.lognormal(sigma=spread, size=outcome.shape)

    def tally(rows):
        if not spread:
            return Tally.of_rows(rows.sum(axis=1))
        return Tally(*((rows * weight**power).sum(axis=1) for power in range(3)))

    return tally(outcome == 0), tally(outcome == 1), tally(outcome >= 0)


@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize("n", [30, 100, 500])
@pytest.mark.parametrize("chances", [(0.02, 0.01), (0.1, 0.1), (0.15, 0.02), (0.4, 0.2)], ids=str)
@pytest.mark.simulation
def test_the_interval_covers_the_true_difference(n, chances, spread):
    found, truth = (
        paired_difference_interval(INDEPENDENT, *simulate(n, chances, spread)),
        chances[0] - chances[1],
    )
    covered = np.mean((found.low <= truth) & (truth <= found.high))
    assert covered >= 0.93
    if n * min(chances) >= 50:  # and where rows are plenty, it is no wider than it must be
        # Under weights the exact test is cautious, and the interval must agree with it.
        assert covered <= (0.98 if spread else 0.97)


@pytest.mark.parametrize("n", [30, 100, 500])
@pytest.mark.simulation
def test_equal_models_seldom_differ_under_weights(n):
    assert (
        np.mean(mcnemar_p_value(INDEPENDENT, *simulate(n, (0.1, 0.1), spread=1)[:2]) < 0.05) <= 0.05
    )


@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize("n", [12, 100, 500])
def test_the_interval_excludes_zero_exactly_where_the_test_rejects(n, spread):
    fixed, broken, total = simulate(n, (0.05 + 1.5 / n**0.5, 0.05), spread)
    found, rejects = (
        paired_difference_interval(INDEPENDENT, fixed, broken, total),
        mcnemar_p_value(INDEPENDENT, fixed, broken) < 0.05,
    )
    assert 0.05 < rejects.mean() < 0.999
    assert np.array_equal((found.low > 0) | (found.high < 0), rejects)


def test_weights_give_the_exact_test_at_their_effective_size_whatever_their_scale():
    pairs = pairs_of("ac", sample_weight=WEIGHT)
    gains = (GUESSES["c"] == Y).astype(int) - (GUESSES["a"] == Y)
    weight, is_fixed = WEIGHT[gains != 0], gains[gains != 0] > 0
    share = np.average(is_fixed, weights=weight)
    spread = max(weight @ weight, weight**2 @ (is_fixed - share) ** 2 / (share * (1 - share)))
    fewer, more = sorted(weight.sum() ** 2 / spread * np.array([share, 1 - share]))
    assert pairs.loc[0, "difference"] == pytest.approx(np.average(gains, weights=WEIGHT))
    assert pairs.loc[0, "p_value"] == pytest.approx(2 * stats.beta.cdf(0.5, more, fewer + 1))
    assert pairs.loc[0, "fixed"] == (gains > 0).sum()
    pd.testing.assert_frame_equal(pairs_of("ac", sample_weight=1000 * WEIGHT), pairs)


def test_counts_are_repeated_rows():
    counts = np.random.default_rng(1).integers(4, size=400)
    pd.testing.assert_frame_equal(
        pairs_of(counts=counts), pairs_of(rows=np.repeat(np.arange(400), counts))
    )


def test_each_report_is_taken_at_its_threshold_and_later_drags_change_nothing():
    low, high = Report(Y, y_score=SCORES, threshold=0.2), Report(Y, y_score=SCORES)
    high.threshold = 0.6
    comparison = compare({"low": low, "high": high})
    low.threshold = high.threshold = 0.9
    expected = [accuracy_score(Y, threshold <= SCORES) for threshold in (0.2, 0.6)]
    assert comparison.metrics().loc["accuracy"].tolist() == pytest.approx(expected)
    assert comparison.pairs().loc[0, "difference"] == pytest.approx(expected[1] - expected[0])
    assert ["Threshold", "0.2", "0.6"] in [line.split() for line in str(comparison).splitlines()]


def test_multiclass_reports_are_compared_with_nothing_deferred_in_any_order_of_classes():
    random = np.random.default_rng(2)
    y = random.integers(3, size=200)
    scores = softmax(random.normal(size=(200, 3)) + np.eye(3)[y], axis=1)
    floored = Report(y, y_score=scores, threshold=0.7)
    comparison = compare({"floored": floored, "perfect": Report(y, y, classes=[2, 0, 1])})
    assert comparison.pairs().loc[0, "fixed"] == (scores.argmax(axis=1) != y).sum()
    assert comparison.metrics().loc["roc_auc"].isna().tolist() == [False, True]
    assert floored.threshold == 0.7


def test_multilabel_reports_are_compared_by_exact_match():
    truth = [[1, 1], [0, 1], [1, 0]]
    reports = {"a": Report(truth, [[1, 0], [0, 1], [0, 0]]), "b": Report(truth, truth)}
    assert compare(reports).pairs().loc[0, ["fixed", "broken"]].tolist() == [2, 0]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda: Report(Y[1:], Y[1:]), "rows and the other"),
        (lambda: Report(Y[::-1], Y), "y_true differ"),
        (lambda: Report(Y.astype(str), Y.astype(str)), "y_true differ"),
        (lambda: Report(pd.Series(Y, np.arange(400) + 900), Y), "different indexes"),
        (lambda: Report(Y, Y, sample_weight=WEIGHT), "different weights"),
        (lambda: Report(Y, Y, sample_weight=np.ones(400)), "different weights"),
        (lambda: Report(Y, Y, counts=np.full(400, 2)), "different weights"),
        (lambda: Report(Y, Y, pos_label=0), "different positive classes"),
        (lambda: Report(np.column_stack([Y, Y]), np.column_stack([Y, Y])), "different labels"),
        (lambda: Report.from_confusion_matrix([[200, 0], [0, 200]]), "needs the rows"),
    ],
)
def test_different_rows_are_refused(other, cause):
    first = Report(pd.Series(Y, np.arange(400) + 1), GUESSES["a"])
    for reports in ({"a": first, "b": other()}, {"b": other(), "a": first}):
        with pytest.raises(InputError, match=cause):
            compare(reports)


def test_anything_but_two_named_reports_is_refused():
    report = Report(Y, Y)
    for reports in (
        [report, report],
        {"a": report},
        {1: report, "1": report},
        {"a": report, "b": Y},
    ):
        with pytest.raises(InputError, match="reports"):
            compare(reports)


def test_the_verdict_says_whether_the_difference_is_more_than_noise():
    assert "could be noise" in repr(with_changes(5, 0))  # p = 0.0625
    assert "“new” is more accurate than “old”" in repr(with_changes(6, 0))  # p = 0.03125
    assert "“old” fixes 20 rows that “new” gets wrong, and breaks 2." in str(with_changes(2, 20))


def test_a_weighted_verdict_never_contradicts_its_own_interval():
    y, weights = np.ones(54, int), np.ones(54)
    old = Report(y, np.arange(54) >= 4, sample_weight=weights)
    comparison = compare({"old": old, "new": Report(y, y, sample_weight=weights)})
    (pair,) = comparison.pairs().itertuples()
    assert pair.p_value == pytest.approx(0.125)  # as four heads in four tosses
    assert pair.low < 0
    assert "could be noise" in repr(comparison)


def test_reports_that_dropped_different_rows_are_refused():
    reports = {
        str(gap): Report(
            [0] * 5 + [1] * 5, y_score=np.where(np.arange(10) == gap, np.nan, 0.7), missing="drop"
        )
        for gap in (9, 5)
    }
    with pytest.raises(InputError, match="removed different rows"):
        compare(reports)


def test_a_slip_in_one_models_input_comes_before_any_winner():
    scores = 0.2 + 0.6 * Y
    comparison = compare({"a": Report(Y, y_score=1 - scores), "b": Report(Y, y_score=scores)})
    assert "The scores of “a” look reversed" in repr(comparison)
    assert comparison.winner is None
    assert "“a”: The scores point the wrong way" in str(comparison)


def test_a_weighted_verdict_gives_the_weight_behind_its_rows():
    y, is_heavy = np.ones(400, int), np.arange(400) < 100
    weights = np.where(is_heavy, 7, 1)
    guesses = {"a": ~is_heavy, "b": np.arange(400) < 200}
    text = str(
        compare(
            {
                name: Report(y, predicted, sample_weight=weights, classes=[0, 1])
                for name, predicted in guesses.items()
            }
        )
    )
    assert "fixes 100 rows (70% of the weight) that “a” gets wrong, and breaks 200 (20%)" in text


def test_the_most_accurate_is_said_to_lose_on_balance_only_where_that_was_shown():
    y = np.arange(1000) < 100
    reports = {"idle": Report(y, np.arange(1000) < 20), "keen": Report(y, np.arange(1000) < 300)}
    caveat = "But “keen” has higher balanced accuracy than “idle”, by more than noise: 89% against"
    assert caveat in str(compare(reports, metric="accuracy"))
    reports["keen"] = Report(y, np.abs(np.arange(1000) - 90) < 20)
    assert "But" not in str(compare(reports, metric="accuracy"))
