"""With `groups=`, values stay as they are, and the groups are the independent units."""

import contextlib
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from accviz import InputError, Report, compare
from tests.pages import searchable
from tests.populations import Population

PATIENTS = {"n_groups": 100, "size": 20}
SHAPES = {
    "even": {},
    "skewed": {"is_skewed": True},
    "skewed and weighted": {"is_skewed": True, "is_weighted": True},
}
ROWS = Population(**PATIENTS, alike=0.8).draw(np.random.default_rng(0))
UNGROUPED = ROWS | {"groups": None}


def widths(report):
    table = report.metrics().drop(["n", "n_correct"])
    return table["high"] - table["low"]


def promises(population, n_samples, metric, minimum):
    """Give the thresholds that were promised, and the share of samples whose promise broke."""
    promised, goal = [], {f"min_{metric}": minimum, "confidence_level": 0.95}
    for report in population.reports(n_samples):
        with contextlib.suppress(InputError):
            promised.append(report.best_threshold(**goal))
    true = population.census.threshold_curve(promised)[metric]
    return promised, (true < minimum).sum() / n_samples


def test_groups_change_no_value_and_widen_every_interval():
    grouped, plain = Report(**ROWS), Report(**UNGROUPED)
    pd.testing.assert_series_equal(grouped.metrics()["value"], plain.metrics()["value"])
    assert (widths(grouped) > 2 * widths(plain)).all()
    for table in (
        Report.calibration,
        lambda report: pd.DataFrame([vars(report.low_confidence(0.2))]),
    ):
        wide, narrow = table(grouped), table(plain)
        assert (wide["high"] - wide["low"]).sum() > (narrow["high"] - narrow["low"]).sum()
    assert "2,000 rows from 100 groups" in str(grouped)


@pytest.mark.parametrize("n_groups", [400, 20_000])
def test_the_standard_error_is_statsmodels_cluster_robust_one(n_groups):
    rows = Population(n_groups=n_groups, size=5, alike=0.8).draw(np.random.default_rng(1))
    right = (rows["y_score"] >= 0.5) == rows["y_true"]
    fit = sm.OLS(right, np.ones(len(right))).fit(
        cov_type="cluster", cov_kwds={"groups": rows["groups"]}
    )
    tolerance = 0.02 if n_groups < 512 else 0.08  # past that, groups are dealt into batches
    assert widths(Report(**rows))["accuracy"] / 3.92 == pytest.approx(fit.bse[0], rel=tolerance)


def test_groups_of_one_row_give_the_plain_intervals():
    plain, alone = Report(**UNGROUPED), np.arange(2000)
    pd.testing.assert_frame_equal(Report(**ROWS | {"groups": alone}).metrics(), plain.metrics())
    nearly = widths(Report(**ROWS | {"groups": alone.clip(1)})) / widths(plain)
    assert nearly.between(0.99, 1.1).all()


def test_copies_of_a_row_in_its_group_add_nothing():
    y, scores = ROWS["y_true"][::20], ROWS["y_score"][::20]
    once, own = Report(y, y_score=scores), np.arange(100)
    repeated = Report(y.repeat(20), y_score=scores.repeat(20), groups=own.repeat(20))
    counted = Report(y, y_score=scores, groups=own, counts=np.full(100, 20))
    pd.testing.assert_frame_equal(counted.metrics(), repeated.metrics())
    assert (widths(repeated) / widths(once)).between(0.9, 1.2).all()


@pytest.mark.lengthy
@pytest.mark.parametrize("shape", SHAPES)
def test_groups_of_independent_rows_widen_the_intervals_by_under_a_fifth(shape):
    population, rng = Population(n_groups=30, size=20, **SHAPES[shape]), np.random.default_rng(2)
    samples = (population.draw(rng) for _ in range(150))
    wider = [widths(Report(**rows)) / widths(Report(**rows | {"groups": None})) for rows in samples]
    print(f"\n{shape}: {np.mean(wider) - 1:.1%} wider")
    assert np.mean(wider) < 1.2


@pytest.mark.lengthy
@pytest.mark.parametrize("alike", [0.3, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_guaranteed_recall_holds_and_is_still_given(shape, alike):
    population = Population(**PATIENTS, alike=alike, **SHAPES[shape])
    promised, broken = promises(population, 500, "recall", 0.8)
    print(f"\n{shape}, alike {alike}: promised {len(promised) / 500:.1%}, broken {broken:.1%}")
    assert len(promised) >= 400
    assert broken <= 0.06


@pytest.mark.lengthy
@pytest.mark.parametrize("shape", SHAPES)
def test_a_promised_precision_holds(shape):
    population = Population(separation=2.5, **PATIENTS, alike=0.6, **SHAPES[shape])
    promised, broken = promises(population, 150, "precision", 0.6)
    print(f"\n{shape}: precision promised {len(promised) / 150:.1%}, broken {broken:.1%}")
    assert len(promised) >= 50
    assert broken <= 0.06


@pytest.mark.lengthy
@pytest.mark.parametrize("shape", SHAPES)
def test_equal_models_seldom_differ_and_true_chances_are_seldom_miscalibrated(shape):
    population, rng = Population(**PATIENTS, alike=0.8, **SHAPES[shape]), np.random.default_rng(3)
    fired = []
    for _ in range(500):
        rows = population.draw(rng)
        other = {"y_score": population.scores_for(rng, rows["groups"], rows["y_true"])}
        first = Report(**rows)
        (pair,) = compare({"a": first, "b": Report(**rows | other)}).pairs().itertuples()
        assert (pair.p_value < 0.05) == (pair.low > 0 or pair.high < 0)
        fired.append([pair.p_value < 0.05, first._view.study.calibration.is_off])
    differ, miscalibrated = np.mean(fired, axis=0)
    print(f"\n{shape}: differ {differ:.1%}, miscalibrated {miscalibrated:.1%}")
    assert differ <= 0.06
    assert miscalibrated <= 0.03


def test_a_comparison_shares_one_reports_groups_and_refuses_two_groupings():
    grouped, other = Report(**ROWS), {"threshold": 0.3}
    both = compare({"a": Report(**ROWS | other), "b": grouped})
    one = compare({"a": Report(**UNGROUPED | other), "b": grouped})
    pd.testing.assert_frame_equal(one.pairs(), both.pairs())
    assert str(pickle.loads(pickle.dumps(one))) == str(both)
    with pytest.raises(InputError, match="different groups"):
        compare({"a": grouped, "b": Report(**ROWS | {"groups": ROWS["groups"] // 2})})


def test_every_way_in_gives_the_same_intervals_and_no_name_gets_out():
    names = np.array([f"patient {group:03}" for group in ROWS["groups"]])
    frame = pd.DataFrame({"y": ROWS["y_true"], "p": ROWS["y_score"], "who": names})
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(ROWS["groups"], unit="D")
    for report in (
        Report(**ROWS | {"groups": names.tolist()}),
        Report(**ROWS | {"groups": pd.Categorical(names)}),
        Report(**ROWS | {"groups": days}),
        Report.from_frame(frame, y_true="y", y_score="p", groups="who"),
        Report.from_frame(pl.from_pandas(frame), y_true="y", y_score="p", groups="who"),
        pickle.loads(pickle.dumps(Report(**ROWS))),
    ):
        pd.testing.assert_frame_equal(report.metrics(), Report(**ROWS).metrics())
        assert report.to_dict()["n_groups"] == 100
    named = Report(**ROWS | {"groups": names})
    assert "patient" not in searchable(named.to_html(rows=True))
    assert b"patient" not in pickle.dumps(named)


def test_cross_validation_counts_its_groups_too():
    given = LogisticRegression(), ROWS["y_score"][:, None], ROWS["y_true"]
    grouped = Report.from_cv(*given, groups=ROWS["groups"])
    assert widths(grouped)["accuracy"] > 2 * widths(Report.from_cv(*given))["accuracy"]
    assert grouped.one_vs_rest(1).to_dict()["n_groups"] == 100


def test_groups_that_cannot_be_used_are_refused_with_a_cure():
    frame = pl.DataFrame({"y": [0, 1], "guess": [0, 1], "who": ["a", "b"]})
    columns = {"y_true": "y", "y_pred": "guess", "groups": "who"}
    for build, words in [
        (lambda: Report([0, 1], [0, 1], groups=["a"]), "groups has 1"),
        (lambda: Report([0, 1], [0, 1], groups=["a", None]), "groups is missing"),
        (lambda: Report([0, 1], [0, 1], groups=[[1, 2], [3, 4]]), "ngroup"),
        (lambda: Report.from_frame(frame.lazy(), **columns), "groups needs the rows"),
        (lambda: Report.from_confusion_matrix([[1, 0], [0, 1]], groups=[1]), "needs the rows"),
    ]:
        with pytest.raises(InputError, match=words):
            build()
    dropped = Report([0, 1, 1], [0, 1, 0], groups=["a", "b", None], missing="drop")
    assert dropped.metrics().loc["accuracy", "value"] == 1


@pytest.mark.parametrize("traits", [{}, {"shares": (0.5, 0.3, 0.2)}, {"is_multilabel": True}])
@pytest.mark.parametrize("n_groups", [1, 2, 5])
def test_a_handful_of_groups_gives_wide_intervals_and_a_page(traits, n_groups):
    rows = Population(n_groups=n_groups, size=100, **traits).draw(np.random.default_rng(4))
    report = Report(**rows, features=pd.DataFrame({"x": np.arange(100 * n_groups) % 3}))
    assert "few-groups" in [finding.code for finding in report.findings()]
    assert widths(report).notna().all()
    assert n_groups > 1 or (widths(report) > 0.25).all()
    assert report.to_html()


def test_one_group_gives_no_metric_a_narrow_interval():
    rows = Population(n_groups=2000).draw(np.random.default_rng(0))
    table = Report(**rows | {"groups": np.zeros(2000)}).metrics()
    widths = (table["high"] - table["low"])[["accuracy", "f1", "mcc", "kappa", "f1_macro"]]
    assert (widths > 0.8).all()


def test_multilabel_models_in_groups_are_compared_under_a_goal():
    population = Population((0.4, 0.2), is_multilabel=True, n_groups=60, size=5, alike=0.3)
    rows = population.draw(np.random.default_rng(0))
    noise = np.random.default_rng(1).random(rows["y_score"].shape)
    reports = {"model": Report(**rows), "noise": Report(**rows | {"y_score": noise})}
    assert compare(reports, goal={"maximize": "f1_macro"}).winner == "model"
