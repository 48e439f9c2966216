"""`by=` gives each subgroup scikit-learn's figures, and finds gaps and changes that are real."""

import json
import pickle
import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics
from sklearn.model_selection import RepeatedKFold
from sklearn.naive_bayes import GaussianNB
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from accviz import InputError, Report
from accviz._findings import subgroups as findings
from tests import kinds
from tests.pages import searchable
from tests.populations import Population

N = 1200
RANDOM = np.random.default_rng(1)  # not the seed of the labels, which the sites would repeat
SITE = RANDOM.choice(["north", "east", "south"], N)
DAY = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(360, size=N), "D"))
WEIGHT = RANDOM.integers(1, 5, N)
Y, SCORES = kinds.binary_rows(N)


def by_scikit_learn(y, scores, weight, threshold):
    options = {"sample_weight": weight}
    if y.ndim == 2:
        flagged = scores >= threshold
        return {
            "accuracy": metrics.accuracy_score(y, flagged, **options),
            "jaccard_samples": metrics.jaccard_score(
                y, flagged, average="samples", zero_division=0, **options
            ),
            "f1_micro": metrics.f1_score(y, flagged, average="micro", **options),
            "hamming_loss": metrics.hamming_loss(y, flagged, **options),
        }
    if scores.ndim == 2:
        kept = scores.max(axis=1) >= threshold
        pair, own = (y[kept], scores.argmax(axis=1)[kept]), {"sample_weight": weight[kept]}
        return {
            "accuracy": metrics.accuracy_score(*pair, **own),
            "balanced_accuracy": metrics.balanced_accuracy_score(*pair, **own),
            "f1_macro": metrics.f1_score(*pair, average="macro", **own),
            "coverage": np.average(kept, weights=weight),
        }
    flagged = scores >= threshold
    return {
        "prevalence": np.average(y, weights=weight),
        "flag_rate": np.average(flagged, weights=weight),
        "accuracy": metrics.accuracy_score(y, flagged, **options),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, flagged, **options),
        "recall": metrics.recall_score(y, flagged, **options),
        "false_positive_rate": 1 - metrics.recall_score(y, flagged, pos_label=0, **options),
        "precision": metrics.precision_score(y, flagged, **options),
        "roc_auc": metrics.roc_auc_score(y, scores, **options),
    }


@pytest.mark.parametrize("option", [None, "sample_weight", "counts", "groups"])
@pytest.mark.parametrize(
    "rows",
    [(Y, SCORES), kinds.multiclass_rows(3, N), kinds.multilabel_rows(N)],
    ids=["binary", "multiclass", "multilabel"],
)
@pytest.mark.thorough
def test_values_and_differences_are_scikit_learns_on_those_rows(rows, option):
    y, scores = rows
    weight = WEIGHT if option in ("sample_weight", "counts") else np.ones(N)
    given = {option: np.arange(N) // 6 if option == "groups" else WEIGHT} if option else {}
    report = Report(y, y_score=scores, by={"site": SITE, "day": DAY}, threshold=0.45, **given)
    table, month = report.breakdown(), DAY.dt.to_period("M").to_numpy()
    assert list(table) == [
        "column",
        "subgroup",
        "metric",
        "n",
        "value",
        "low",
        "high",
        "difference",
        "p_adjusted",
    ]
    assert table["subgroup"].nunique() == 3 + 12
    for (column, subgroup), own in table.groupby(["column", "subgroup"], sort=False):
        inside = (SITE if column == "site" else month) == subgroup
        others = ~inside if column == "site" else month < subgroup
        own = own.set_index("metric")  # noqa: PLW2901
        expected = pd.Series(by_scikit_learn(y[inside], scores[inside], weight[inside], 0.45))
        pd.testing.assert_series_equal(own["value"], expected, check_names=False)
        assert (own["n"] == (weight[inside].sum() if option == "counts" else inside.sum())).all()
        assert ((own["low"] <= own["value"]) & (own["value"] <= own["high"])).all()
        rest = others.any() and by_scikit_learn(y[others], scores[others], weight[others], 0.45)
        if rest and "roc_auc" in rest:  # the mean of the others' own, and not that of their pool
            keys = SITE if column == "site" else month
            parts = [keys == key for key in set(keys[others])]
            areas = [metrics.roc_auc_score(y[p], scores[p], sample_weight=weight[p]) for p in parts]
            rest["roc_auc"] = np.average(areas, weights=[weight[part].sum() for part in parts])
        np.testing.assert_allclose(
            own["difference"], expected - pd.Series(rest or np.nan, expected.index), atol=1e-12
        )
    assert report.to_html(rows=True)


def test_subgroups_pool_to_the_whole_and_have_the_intervals_of_reports_of_their_own():
    report = Report(Y, y_score=SCORES, by=np.where(SITE == "east", None, SITE))
    table = report.breakdown()
    accuracy = table[table["metric"] == "accuracy"]
    assert list(accuracy["subgroup"]) == ["north", "south", None]
    pooled = np.average(accuracy["value"], weights=accuracy["n"])
    assert pooled == pytest.approx(report.metrics().loc["accuracy", "value"])
    north = table[table["subgroup"] == "north"].set_index("metric").drop("prevalence")
    alone = Report(Y[SITE == "north"], y_score=SCORES[SITE == "north"]).metrics()
    pd.testing.assert_frame_equal(north[list(alone)], alone.loc[north.index])


def test_a_p_value_is_that_of_newcombes_interval_adjusted_as_holm_does():
    flagged, raw = SCORES >= 0.5, []
    for site in sorted(set(SITE)):
        counts = [
            n
            for rows in (site == SITE, site != SITE)
            for n in ((flagged == Y)[rows].sum(), rows.sum())
        ]
        gap = counts[0] / counts[1] - counts[2] / counts[3]
        end = confint_proportions_2indep(*counts, method="newcomb")[int(gap < 0)]
        raw.append(2 * stats.norm.sf(stats.norm.isf(0.025) * abs(gap / (gap - end))))
    found = Report(Y, y_score=SCORES, by=SITE).breakdown().query("metric == 'accuracy'")
    np.testing.assert_allclose(found["p_adjusted"], multipletests(raw, method="holm")[1])


def subgroups_of(values, **options):
    y = np.arange(len(values)) % 2
    return list(Report(y, y, by=values, **options).breakdown()["subgroup"].drop_duplicates())


def test_many_numbers_become_round_bands_and_few_stay_as_they_are():
    bands = subgroups_of(np.random.default_rng(0).uniform(18, 80, 2000))
    edges = np.array([band.right for band in bands[:-1]])
    assert {band.closed for band in bands} == {"left"}
    assert (edges % 1 == 0).all()
    np.testing.assert_allclose(edges, [30.4, 42.8, 55.2, 67.6], atol=5)
    assert subgroups_of(np.arange(100) % 12 + 1) == list(range(1, 13))
    assert subgroups_of([True, False, False]) == [False, True]
    assert subgroups_of(["b", 1, "a", 2.5]) == [1, 2.5, "a", "b"]
    assert subgroups_of(pd.Series(pd.Categorical(list("abba"), list("cba"), ordered=True))) == [
        "b",
        "a",
    ]


@pytest.mark.parametrize(
    ("dates", "unit", "n"),
    [
        (pd.date_range("2024-01-01", periods=366), "M", 12),
        (pd.date_range("2024-01-01", periods=366, tz="Asia/Tokyo"), "M", 12),
        (pd.date_range("2024-01-01", periods=366).strftime("%Y-%m-%d"), "M", 12),
        (pd.date_range("2024-01-01", periods=366).date, "M", 12),
        (pd.date_range("2024-01-01", periods=366).strftime("%Y-%m-%dT23:30:00.5-08:00"), "M", 12),
        (pd.date_range("2024-01-01", periods=366).strftime("%Y-%m"), "M", 12),
        (pd.period_range("2024-01-01", periods=366, freq="D"), "D", 366),
        (pd.date_range("2024-01-01", periods=70), "W", 10),
        (pd.date_range("2024-01-01", periods=20), "D", 20),
        (pd.date_range("2024-01-01", periods=700, freq="min"), "h", 12),
        (pd.date_range("2020-01-01", "2023-12-31"), "Q", 16),
        (pd.date_range("2001-01-01", "2020-12-31", freq="W"), "Y", 20),
        (pd.period_range("2024-01-01", periods=100, freq="D"), "D", 100),
        ([date(2024, 5, 2)] * 4, "D", 1),
    ],
    ids=range(14),
)
@pytest.mark.thorough
def test_dates_become_calendar_periods(dates, unit, n):
    periods = subgroups_of(pd.Series(dates))
    assert len(periods) == n
    assert periods[0] == pd.Period(str(dates[0])[:16], unit)
    y = np.arange(len(dates)) % 2
    report = Report(y, y_score=0.2 + y / 2, by=pd.Series(dates))
    assert report.to_html()
    assert report.plot("breakdown")


def test_by_may_name_features_and_follows_rows_that_are_dropped_or_tested_again():
    X = pd.DataFrame({"score": SCORES, "is_east": SITE == "east"})
    expected = Report(Y, y_score=SCORES, by=X["is_east"]).breakdown()
    for report, by in [
        (Report(Y, y_score=SCORES, features=X, by="is_east"), None),
        (Report(Y, y_score=SCORES, features=X), ["is_east"]),
        (Report.from_frame(X.assign(y=Y), y_true="y", y_score="score", by="is_east"), None),
        (pickle.loads(pickle.dumps(Report(Y, y_score=SCORES, by=X[["is_east"]]))), None),
    ]:
        pd.testing.assert_frame_equal(report.breakdown(by), expected)

    gappy = Report(Y, y_score=np.where(SITE == "east", np.nan, SCORES), missing="drop", by=SITE)
    twice = Report.from_cv(
        GaussianNB(), X, Y, cv=RepeatedKFold(n_repeats=2, random_state=0), by=SITE
    )
    sizes = pd.Series(SITE).value_counts().to_dict()
    for report, sites in ((gappy, ["north", "south"]), (twice, ["east", "north", "south"])):
        pd.testing.assert_frame_equal(report.breakdown(), report.breakdown(SITE))
        shown = report.breakdown().query("metric == 'prevalence'")
        assert list(shown["n"]) == [sizes[site] for site in sites]
        np.testing.assert_allclose(shown["value"], [Y[site == SITE].mean() for site in sites])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Report(Y, Y).breakdown(), "Pass by="),
        (lambda: Report(Y, Y, by="site"), "no features"),
        (lambda: Report(Y, Y, by="sight", features={"site": SITE}), "'site'"),
        (lambda: Report(Y, Y, by=SITE[1:]), "by has 1,199 rows"),
        (lambda: Report(Y, Y, by=np.zeros((N, 11))), "limit is 10"),
        (lambda: Report(Y, Y, by={"tags": [["a"]] * N}), "lists or dicts"),
        (lambda: Report(Y, Y, by=object()), "by cannot be read"),
        (lambda: Report(pd.Series(Y), Y).breakdown(pd.Series(SITE)[::-1]), "a different index"),
        (lambda: Report.from_confusion_matrix([[1, 2], [3, 4]], by=[1, 2]), "by needs the rows"),
    ],
)
def test_what_cannot_split_the_rows_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_page_pools_small_subgroups_and_those_past_fifty_and_the_table_does_not():
    names = np.array([f"zone-{i:02}" for i in range(60)]).repeat(np.arange(60) + 11)
    names[:9] = "SECRET"
    y = np.arange(len(names)) % 2
    report = Report(y, y, by=names)
    assert report.breakdown()["subgroup"].nunique() == 61
    record = json.dumps(report.to_dict(), allow_nan=False)
    for text in (searchable(report.to_html()), str(report), record):
        assert ("SECRET" in text, "zone-09" in text, "zone-10" in text) == (False, False, True)
    shown = [row["n"] for row in report.to_dict()["breakdown"] if row["metric"] == "recall"]
    assert (len(shown), sum(shown)) == (51, len(y))


def test_a_gap_in_false_alarms_is_found_though_accuracy_is_the_same():
    # ProPublica's counts for COMPAS: tn, fp, fn and tp of Black and of white defendants.
    counts = [990, 805, 532, 1369, 1139, 349, 461, 505]
    race = {"race": np.repeat(["Black", "white"], 4)}
    report = Report([0, 0, 1, 1] * 2, [0, 1] * 4, counts=counts, by=race)
    (finding,) = [finding for finding in report.findings() if finding.code == "subgroups-differ"]
    assert finding.severity == "warning"
    assert "False positive rate is 45% where race is “Black”, against 23%" in finding.message
    assert "Recall is 52% where race is “white”, against 72%" in finding.message
    assert "fair" not in str(report).lower()
    assert "45% (43–47)" in str(report)


def test_a_gap_under_five_points_is_no_finding_however_sure():
    report = Report([1] * 4, [0, 1] * 2, counts=[20_000, 80_000, 24_000, 76_000], by=list("aabb"))
    assert report.breakdown().query("metric == 'recall'")["p_adjusted"].max() < 1e-9
    assert "subgroups-differ" not in {finding.code for finding in report.findings()}


@pytest.mark.parametrize(
    ("population", "n_subgroups"),
    [
        (Population(n_groups=1000), 2),
        pytest.param(Population(n_groups=1000), 20, marks=pytest.mark.lengthy),
        (Population((0.95, 0.05), n_groups=2000), 8),
        (Population(n_groups=1000, is_weighted=True), 5),
        (Population(n_groups=100, size=10, alike=0.5), 4),
        (Population((0.5, 0.3, 0.2), n_groups=600), 5),
        (Population((0.4, 0.2, 0.1), is_multilabel=True, n_groups=600), 5),
    ],
)
@pytest.mark.simulation
def test_equal_subgroups_seldom_differ(population, n_subgroups):
    by = np.arange(population.n_groups).repeat(population.size) % n_subgroups
    reports = population.reports(400, by=by)
    assert np.mean([bool(findings.subgroups_differ(r._view.sweep())) for r in reports]) <= 0.05


MONTH = pd.period_range("2024-01", periods=12, freq="M").repeat(1000)


def a_year(rng, shares=(0.2, 0.2), areas=(0.85, 0.85), when=range(6, 12), has_scores=True):
    """Give a study of twelve months, in some of which the second share and ROC AUC hold."""
    is_changed = np.isin(np.arange(12), when).repeat(1000).astype(int)
    y = rng.random(len(MONTH)) < np.take(shares, is_changed)
    scores = rng.normal(size=len(y)) + y * (np.sqrt(2) * stats.norm.ppf(areas))[is_changed] - 1
    given = {"y_score": scores} if has_scores else {"y_pred": scores > 0}
    return Report(y, **given, by=pd.Series(MONTH))._view.study


@pytest.mark.parametrize("has_scores", [True, False])
@pytest.mark.parametrize(
    ("change", "worse", "mixed"),
    [
        ({}, (0, 0.05), (0, 0.05)),
        ({"shares": (0.2, 0.4)}, (0, 0.05), (0.99, 1)),
        ({"areas": (0.85, 0.75)}, (0.9, 1), (0, 0.05)),
        ({"areas": (0.75, 0.85)}, (0, 0.05), (0, 0.05)),
    ],
    ids=str,
)
@pytest.mark.simulation
def test_a_fall_in_skill_is_told_from_a_new_mix_of_classes(change, worse, mixed, has_scores):
    rng = np.random.default_rng(0)
    years = [a_year(rng, **change, has_scores=has_scores) for _ in range(100)]
    for check, (least, most) in (
        (findings.skill_changed, worse),
        (findings.class_mix_changed, mixed),
    ):
        assert least <= np.mean([bool(check(year)) for year in years]) <= most


@pytest.mark.simulation
def test_days_that_are_each_good_or_bad_as_a_whole_raise_nothing():
    population = Population(n_groups=120, size=20, alike=0.5)
    years = [r._view.study for r in population.reports(200, by=pd.Series(MONTH[::5]))]
    for check in (findings.skill_changed, findings.class_mix_changed):
        assert np.mean([bool(check(year)) for year in years]) <= 0.05


@pytest.mark.parametrize(
    ("when", "words"),
    [(range(6, 12), "from 2024-07 on"), ([10], "in 2024-11"), ([3, 4], "from 2024-04 to 2024-05")],
)
def test_a_change_says_when(when, words):
    year = a_year(np.random.default_rng(0), (0.2, 0.4), (0.85, 0.65), when)
    assert f"does worse {words}: ROC AUC is 0.6" in findings.skill_changed(year).message
    assert f"{words}, up from 2" in findings.class_mix_changed(year).message


def test_periods_raise_no_finding_on_subgroups_and_other_tasks_follow_their_skill():
    for y, scores in (kinds.multiclass_rows(3, 12_000), kinds.multilabel_rows(12_000)):
        scores[8000:] = scores[8000:][::-1]
        found = {
            finding.code: finding.message
            for finding in Report(y, y_score=scores, by=MONTH).findings()
        }
        assert "from 2024-09 on: ROC AUC" in found["skill-changed"]
        assert not {"subgroups-differ", "class-mix-changed"} & set(found)


@pytest.mark.parametrize("mess", ["1970-01-01", "9999-12-31", "", "N/A", "days"])
def test_a_few_stray_dates_do_not_hide_a_fall(mess):
    rng = np.random.default_rng(0)
    days = pd.Series(pd.date_range("2023-01-01", "2023-12-31").repeat(20))
    y = rng.random(len(days)) < 0.3
    scores = rng.normal(np.where(days.dt.month < 9, 1.5, 0.4) * y)
    by = days.dt.to_period("D") if mess == "days" else days.astype(str).mask(days.index < 5, mess)
    assert "does worse from 2023-09 on" in str(Report(y, y_score=scores, by=by))


@pytest.mark.parametrize("has_scores", [True, False])
@pytest.mark.parametrize("task", ["multiclass", "multilabel", "late labels"])
@pytest.mark.simulation
def test_no_change_of_mix_is_taken_for_a_fall_in_skill(task, has_scores):
    rng, is_late, fired = np.random.default_rng(0), np.arange(3600) >= 1800, []
    for _ in range(40):
        if task == "multiclass":  # the first two classes are alike, and become the common ones
            y = np.where(
                is_late,
                rng.choice(3, 3600, p=[0.4, 0.4, 0.2]),
                rng.choice(3, 3600, p=[0.1, 0.1, 0.8]),
            )
            scores = np.array([[1, 0.5, -2], [0.5, 1, -2], [-2, -2, 2]])[y] + rng.normal(
                size=(3600, 3)
            )
            guess = scores.argmax(axis=1)
        else:
            shares = np.where(is_late, 0.1, 0.4)[:, None] * np.ones(4)
            y = (
                rng.random(shares.shape) < shares
                if task == "multilabel"
                else rng.random(3600) < 0.3 * is_late
            )
            scores = rng.normal(1.5 * y - 1.2)
            guess = scores >= 0
        given = {"y_score": scores} if has_scores else {"y_pred": guess}
        study = Report(y, **given, by=pd.Series(MONTH[::10].repeat(3)))._view.study
        assert findings.class_mix_changed(study)
        fired.append(bool(findings.skill_changed(study)))
    assert np.mean(fired) <= 0.05


def test_scores_that_drift_past_the_threshold_are_told_though_they_rank_as_well():
    rng = np.random.default_rng(0)
    y = rng.random(len(MONTH)) < 0.2
    report = Report(y, y_score=expit(rng.normal(2 * y - 1 - 2.5 * (MONTH.month >= 9))), by=MONTH)
    assert "skill-changed" not in {finding.code for finding in report.findings()}
    assert re.search(r"Recall at threshold 0.5 is \d% from 2024-09 on, down from 8", str(report))


def test_a_column_with_nothing_to_compare_claims_no_test():
    html = searchable(
        Report(Y, y_score=SCORES, by={"one": ["a"] * N, "day": ["2024-05-05"] * N}).to_html()
    )
    assert "Too few subgroups or periods" in html
    assert "no clear fall" not in html
    assert "2024-0" in str(Report(Y, Y, by=pd.cut(DAY, 3, right=False)))
    with pytest.raises(InputError, match="durations"):
        Report(Y, Y, by=DAY - DAY[0])
