"""The four metrics that are worked out only when named: their values, and their intervals."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import class_likelihood_ratios
from statsmodels.stats.proportion import confint_proportions_2indep

from accviz import InputError, Report, compare
from tests.populations import Population

RATIOS = ["positive_likelihood_ratio", "negative_likelihood_ratio"]
LINE = ["calibration_slope", "calibration_intercept"]
RANDOM = np.random.default_rng(0)
TRUE_ODDS = RANDOM.normal(-1, 1.5, 3000)
Y = RANDOM.random(3000) < expit(TRUE_ODDS)
P = expit(1.6 * TRUE_ODDS + 0.7)
WEIGHTS = RANDOM.lognormal(0, 0.5, 3000)


def regressions(y, p, fit=None, **weights):
    """Return statsmodels' fits for the slope and for the intercept."""
    options = {"family": sm.families.Binomial(), **weights}
    models = (
        sm.GLM(y * 1.0, sm.add_constant(logit(p)), **options),
        sm.GLM(y * 1.0, np.ones(len(y)), offset=logit(p), **options),
    )
    return [model.fit(**fit or {}) for model in models]


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.9])
def test_likelihood_ratios_are_scikit_learns(threshold, weights):
    found = Report(Y, y_score=P, threshold=threshold, sample_weight=weights).metrics(RATIOS)
    expected = class_likelihood_ratios(Y, threshold <= P, sample_weight=weights)
    assert found["value"].tolist() == pytest.approx(expected)


def test_their_intervals_are_near_statsmodels_score_intervals():
    found = Report.from_confusion_matrix([[170, 30], [20, 60]]).metrics(RATIOS)
    for name, counts in zip(RATIOS, [(60, 80, 30, 200), (20, 80, 170, 200)], strict=True):
        expected = confint_proportions_2indep(*counts, method="score", compare="ratio")
        assert found.loc[name, ["low", "high"]].tolist() == pytest.approx(expected, rel=0.01)


def test_likelihood_ratios_follow_the_positive_class_and_not_the_prevalence():
    plain = Report(Y, y_score=P).metrics(RATIOS)
    np.testing.assert_allclose(Report(Y, y_score=P, prevalence=0.01).metrics(RATIOS), plain)
    turned = Report(Y, P >= 0.5, pos_label=False).metrics(RATIOS)
    np.testing.assert_allclose(1 / turned[["value", "high", "low"]][::-1], plain)


def test_with_no_false_positive_the_ratio_has_no_value_but_has_a_lower_limit():
    report = Report.from_confusion_matrix([[200, 0], [20, 60]])
    value, low, high = report.metrics(RATIOS[:1]).iloc[0]
    assert np.isnan(value)
    with np.errstate(divide="ignore"):
        expected, _ = confint_proportions_2indep(60, 80, 0, 200, method="score", compare="ratio")
    assert (low, high) == (pytest.approx(expected, rel=0.02), np.inf)
    assert report.table(RATIOS[:1], digits=0).iloc[0, 0] == "n/a (39–inf)"


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_the_slope_and_the_intercept_are_statsmodels_with_its_sandwich_intervals(weights):
    found = Report(Y, y_score=P, sample_weight=weights).metrics(LINE)
    fits = regressions(Y, P, {"cov_type": "HC0"}, var_weights=weights)
    assert found["value"].tolist() == pytest.approx([fit.params[-1] for fit in fits], rel=1e-7)
    half_widths = (found["high"] - found["low"]) / 2
    assert half_widths.tolist() == pytest.approx([1.96 * fit.bse[-1] for fit in fits], rel=0.025)


def test_with_groups_their_intervals_are_statsmodels_clustered_ones():
    rows = Population(n_groups=400, size=10, alike=0.8).draw(np.random.default_rng(0))
    fit = {"cov_type": "cluster", "cov_kwds": {"groups": rows["groups"]}}
    found, fits = Report(**rows).metrics(LINE), regressions(rows["y_true"], rows["y_score"], fit)
    half_widths = (found["high"] - found["low"]) / 2
    assert half_widths.tolist() == pytest.approx([1.96 * fit.bse[-1] for fit in fits], rel=0.05)


def test_counts_give_the_line_of_the_repeated_rows():
    counts = np.arange(300) % 3 + 1
    repeated = Report(Y[:300].repeat(counts), y_score=P[:300].repeat(counts))
    counted = Report(Y[:300], y_score=P[:300], counts=counts)
    np.testing.assert_allclose(counted.metrics(LINE + RATIOS), repeated.metrics(LINE + RATIOS))


def test_a_given_prevalence_moves_the_intercept():
    weights = np.where(Y, 0.02 / Y.mean(), 0.98 / (1 - Y.mean()))
    expected = [fit.params[-1] for fit in regressions(Y, P, var_weights=weights)]
    found = Report(Y, y_score=P, prevalence=0.02).metrics(LINE)["value"]
    assert found.tolist() == pytest.approx(expected, rel=1e-6)


def test_a_forests_zeros_and_ones_neither_vanish_nor_decide_the_slope():
    rounded = expit(TRUE_ODDS * 2).round(2)
    assert (Y & (rounded == 0)).sum() > 5
    (expected, _) = regressions(Y, rounded.clip(0.001, 0.999))
    (slope,) = Report(Y, y_score=rounded).metrics(LINE[:1])["value"]
    assert slope == pytest.approx(expected.params[-1])
    assert slope == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("y", "p", "has_value"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9], [False, True]),
        ([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9], [False, True]),
        ([0, 0, 1, 1], [0.3] * 4, [False, True]),
        ([1, 1, 1], [0.2, 0.5, 0.9], [False, False]),
        ([0, 1, 0, 1], [0.0, 5e-324, 1.0, 1.0], [True, True]),
    ],
    ids=["separated", "touching", "constant", "one class", "extreme"],
)
def test_a_line_that_has_no_finite_fit_has_no_value(y, p, has_value):
    found = Report(y, y_score=p, classes=[0, 1], score_kind="probability").metrics(LINE)
    assert found["value"].notna().tolist() == has_value


def test_they_stay_off_the_page_the_record_and_the_default_table():
    report = Report(Y, y_score=P, goal={"min_recall": 0.8})
    report.metrics(LINE + RATIOS)
    both = compare({"a": report, "b": report})
    for names in (
        report.metrics().index,
        report.threshold_curve().columns,
        report.to_dict()["metrics"],
        report.rule().metrics,
        both.metrics().index,
    ):
        assert "recall" in names
        assert not set(names) & {*LINE, *RATIOS}


def test_a_check_takes_them_for_all_rows_a_class_or_a_subgroup():
    half = np.arange(3000) % 2
    report = Report(Y, y_score=P, by={"half": half})
    for name in RATIOS + LINE:
        table = report.check(f"{name} >= 0", f"{name}[half=1] >= 0", f"{name}[False] >= 0").table
        reports = report, Report(Y[1::2], y_score=P[1::2]), report.one_vs_rest(False)
        expected = np.vstack([one.metrics(name) for one in reports])
        np.testing.assert_allclose(table[["value", "low", "high"]], expected)
    outcomes = report.check("calibration_slope >= 0.8", "calibration_slope >= 0.5").table["outcome"]
    assert outcomes.tolist() == ["fail", "pass"]


def test_a_ratio_with_no_value_is_checked_by_its_interval():
    report = Report.from_confusion_matrix([[200, 0], [20, 60]])
    result = report.check(*(f"{RATIOS[0]} {limit}" for limit in (">= 10", ">= 100", "<= 10")))
    assert result.table["outcome"].tolist() == ["pass", "unsure", "fail"]
    assert "to inf" in str(result)
    assert not Report([0, 1] * 50, [0] * 100).check(f"{RATIOS[0]} >= 1")


def test_a_comparison_says_that_it_does_not_test_them():
    both = compare({"a": Report(Y, y_score=P), "b": Report(Y, y_score=P**2)})
    for name in RATIOS + LINE:
        with pytest.raises(InputError, match="does not test a difference"):
            both.check(f"{name} >= 0")
        with pytest.raises(InputError, match="does not test a difference"):
            both.pairs(name)


def test_rows_needed_takes_them():
    report = Report(Y, y_score=P)
    for name, (_, low, high) in report.metrics(RATIOS + LINE).iterrows():
        assert report.rows_needed(name, (high - low) / 4) == pytest.approx(12_000, abs=1)


def test_training_rows_get_them_too():
    X = TRUE_ODDS[:, None]
    model = LogisticRegression(C=1e9, tol=1e-9).fit(X[:2000], Y[:2000])
    report = Report.from_estimator(model, X[2000:], Y[2000:], train=(X[:2000], Y[:2000]))
    expected = [1, 0, *class_likelihood_ratios(Y[:2000], model.predict(X[:2000]))]
    assert report.metrics(LINE + RATIOS)["train"].tolist() == pytest.approx(expected, abs=1e-4)


def test_binned_scores_have_the_ratios_but_no_line():
    frame = pl.LazyFrame({"y": Y, "p": P})
    report = Report.from_frame(frame, y_true="y", y_score="p")
    np.testing.assert_allclose(report.metrics(RATIOS), Report(Y, y_score=P).metrics(RATIOS))
    with pytest.raises(InputError, match="calibration_slope needs the rows"):
        report.metrics(LINE)


PATIENTS = Population(n_groups=100, size=20, alike=0.8)
POPULATIONS = {
    "200 rows": Population(),
    "60 rows": Population(n_groups=60),
    "200 rows, 10% positive": Population((0.9, 0.1)),
    "200 rows, a strong model": Population(separation=3),
    "400 weighted rows": Population(n_groups=400, is_weighted=True),
    "100 even groups": PATIENTS,
    "30 even groups": replace(PATIENTS, n_groups=30),
    "100 skewed groups": replace(PATIENTS, is_skewed=True),
    "100 skewed groups, weighted": replace(PATIENTS, is_skewed=True, is_weighted=True),
}
IN_EVERY_RUN = ("200 rows", "100 even groups")


def covered(reports, truths):
    """Return how often the interval of each of the four holds its true value."""
    tables = np.array([report.metrics(RATIOS + LINE).to_numpy() for report in reports])
    return ((tables[..., 1] <= truths) & (truths <= tables[..., 2])).mean(axis=0)


@pytest.mark.simulation
@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.lengthy] * (n not in IN_EVERY_RUN)) for n in POPULATIONS],
)
def test_their_intervals_cover_92_to_98_percent_of_the_time(name):
    population = POPULATIONS[name]
    truths = np.array([*population.census.metrics(RATIOS)["value"], 1, 0])
    found = covered(population.reports(700), truths)
    print(f"\n{name}: {found.round(3)}")
    assert ((found >= 0.92) & (found <= 0.98)).all()


@pytest.mark.simulation
@pytest.mark.lengthy
def test_without_their_groups_those_intervals_are_far_too_narrow():
    truths = np.array([*PATIENTS.census.metrics(RATIOS)["value"], 1, 0])
    found = covered(PATIENTS.reports(200, groups=None), truths)
    print(f"\nNo groups: {found.round(3)}")
    assert (found < 0.6).all()


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize(
    "goal", [{"maximize": "f1"}, {"min_specificity": 0.95}, {"min_recall": 0.95}], ids=str
)
def test_the_ratios_intervals_hold_at_a_threshold_that_these_rows_chose(goal):
    population = Population(n_groups=400)
    reports = list(population.reports(300, goal=goal))
    thresholds = [report.threshold for report in reports]
    true = population.census.threshold_curve(np.unique(thresholds)).set_index("threshold")
    recall, specificity = true.loc[thresholds, ["recall", "specificity"]].to_numpy().T
    truths = np.broadcast_arrays(recall / (1 - specificity), (1 - recall) / specificity, 1, 0)
    found = covered(reports, np.transpose(truths))
    print(f"\n{goal}: {found.round(3)}")
    assert (found >= 0.94).all()


def test_a_lucky_top_row_proves_no_likelihood_ratio():
    y = np.r_[1, 1, np.tile([0] * 9 + [1], 100)]
    report = Report(y, y_score=np.linspace(1, 0, len(y)), goal={"maximize": "precision"})
    assert report.confusion_matrix()[1].tolist() == [0, 2]
    assert not report.check(f"{RATIOS[0]} > 1")


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize("prevalence", [0.05, 0.1, 0.2])
def test_random_scores_that_are_tuned_for_precision_seldom_show_a_ratio_above_one(prevalence):
    rng, goal = np.random.default_rng(0), {"maximize": "precision"}
    reports = [
        Report(rng.random(1000) < prevalence, y_score=rng.random(1000), goal=goal)
        for _ in range(500)
    ]
    found = covered(reports, np.ones(4))[:2]
    print(f"\n{prevalence}: {found.round(3)}")
    assert (found >= 0.975).all()


def test_one_tiny_score_does_not_move_the_zeros():
    p = expit(TRUE_ODDS * 2).round(2)
    tiny = np.where(np.arange(3000) == np.flatnonzero((p == 0) & ~Y)[0], 1e-300, p)
    before, after = (Report(Y, y_score=scores).metrics(LINE) for scores in (p, tiny))
    np.testing.assert_allclose(after, before, atol=0.005)


@pytest.mark.simulation
@pytest.mark.lengthy
def test_the_intervals_hold_at_a_given_prevalence():
    population, shift = Population(n_groups=400), logit(0.01) - logit(0.3)
    truths = np.array([*population.census.metrics(RATIOS)["value"], 1, shift])
    found = covered(population.reports(700, prevalence=0.01), truths)
    print(f"\nPrevalence: {found.round(3)}")
    assert (found >= 0.92).all()
