"""A comparison says which classes, subgroups and rows a later model made worse."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from accviz import InputError, Report, compare
from accviz._findings.comparison.verdict import comparison_verdict
from tests import kinds
from tests.pages import searchable

NAMES = np.array(["ant", "bee", "cat", "dog"])
RANDOM = np.random.default_rng(0)
Y = RANDOM.choice(NAMES, 3000, p=[0.4, 0.3, 0.27, 0.03])
ROWS = pd.DataFrame(
    {
        "region": RANDOM.choice(["north", "south", "west"], 3000),
        "age": RANDOM.integers(90, size=3000),
    },
    index=pd.Index([f"row {i}" for i in range(3000)], name="id"),
)


def guesses(y, accuracy, rng):
    classes, codes = np.unique(y, return_inverse=True)
    wrong = classes[(codes + rng.integers(1, len(classes), len(y))) % len(classes)]
    return np.where(rng.random(len(y)) < accuracy, y, wrong)


OLD, BETTER = guesses(Y, 0.7, RANDOM), guesses(Y, 0.97, RANDOM)
NO_DOGS = np.where(BETTER == "dog", "cat", BETTER)
BAD_IN_THE_SOUTH = np.where(ROWS["region"] == "south", guesses(Y, 0.55, RANDOM), BETTER)


def against_old(options=None, **later):
    truth, answers = pd.Series(Y, ROWS.index), {"old": OLD, **later}
    return compare({name: Report(truth, guess, **options or {}) for name, guess in answers.items()})


def verdict_of(comparison):
    return comparison_verdict(comparison._assessor)


def regressions(comparison):
    return [finding.code for finding in comparison.findings() if finding.code.endswith("regressed")]


def test_each_class_has_statsmodels_exact_test_and_holms_adjustment():
    later = {"better": BETTER, "no dogs": NO_DOGS}
    table = against_old(**later).classes()
    assert list(zip(table["model"], table["class"], strict=True)) == [
        (model, name) for model in later for name in NAMES
    ]
    for _, row in table.iterrows():
        old, new = (
            guess[row["class"] == Y] == row["class"] for guess in (OLD, later[row["model"]])
        )
        fixed, broken = (new & ~old).sum(), (old & ~new).sum()
        assert (row["n"], row["fixed"], row["broken"]) == (len(old), fixed, broken)
        assert (row["before"], row["after"]) == pytest.approx((old.mean(), new.mean()))
        assert row["low"] < row["difference"] == pytest.approx(new.mean() - old.mean())
        expected = mcnemar([[0, fixed], [broken, 0]], exact=True).pvalue
        assert row["p_value"] == pytest.approx(expected, rel=1e-9, abs=0)
    np.testing.assert_allclose(
        table["p_adjusted"], multipletests(table["p_value"], method="holm")[1]
    )


def test_classes_are_matched_by_label_and_weighed_as_scikit_learn_does():
    weight = np.random.default_rng(1).lognormal(size=len(Y))
    old = Report(Y, OLD, sample_weight=weight)
    new = Report(Y, BETTER, sample_weight=weight, classes=NAMES[::-1])
    table = compare({"old": old, "new": new}).classes()
    recalls = [
        metrics.recall_score(Y, p, average=None, sample_weight=weight) for p in (OLD, BETTER)
    ]
    np.testing.assert_allclose(table["difference"], recalls[1] - recalls[0])
    assert table["n"].tolist() == np.unique(Y, return_counts=True)[1].tolist()


def test_each_label_of_a_multilabel_task_has_its_own_rows():
    y, scores = kinds.multilabel_rows()
    y, labels = y.astype(bool), list("abcd")
    old, new = scores >= 0.5, scores >= [0.5, 0.9, 0.3, 0.5]
    flipped = Report(
        y[:, ::-1], y_score=scores[:, ::-1], classes=labels[::-1], threshold=[0.5, 0.3, 0.9, 0.5]
    )
    both = compare({"old": Report(y, old, classes=labels), "new": flipped})
    broken = y & old & ~new
    assert both.classes()["broken"].tolist() == broken.sum(axis=0).tolist()
    assert both.classes()["fixed"].tolist() == (y & new & ~old).sum(axis=0).tolist()
    rows = both.rows("broken", true="b")
    assert sorted(rows.index) == np.flatnonzero(broken[:, 1]).tolist() != []
    np.testing.assert_allclose(rows["y_score_after"], scores[rows.index, 1])
    assert len(both.rows("broken")) == both.pairs().loc[0, "broken"]


def test_the_rows_are_those_of_a_count_by_hand_under_the_users_index():
    both = against_old({"features": ROWS}, better=BETTER, worse=NO_DOGS)
    for rows, is_meant in [
        (both.rows("broken"), (OLD == Y) & (NO_DOGS != Y)),
        (both.rows("broken", true="dog"), (OLD == Y) & (Y == "dog")),
        (both.rows("fixed", model="better", true="bee"), (OLD != Y) & (BETTER == Y) & (Y == "bee")),
    ]:
        pd.testing.assert_frame_equal(rows[["region", "age"]], ROWS[is_meant])
        assert rows["y_true"].tolist() == Y[is_meant].tolist()
        assert rows["y_pred_before"].tolist() == OLD[is_meant].tolist()
    assert set(both.rows("broken", true="dog")["y_pred_after"]) <= {"ant", "bee", "cat"}


def test_broken_rows_have_both_scores_and_run_from_the_surest_error():
    y, old = kinds.binary_rows()
    new = expit(np.random.default_rng(1).normal(2.0 * y - 1))
    named = pd.Series(y, np.arange(len(y)) + 500)
    rows = compare({"a": Report(y, y_score=old), "b": Report(named, y_score=new)}).rows("broken")
    assert len(rows) == np.sum(((old >= 0.5) == y) & ((new >= 0.5) != y))
    np.testing.assert_allclose(rows["y_score_before"], old[rows.index - 500])
    np.testing.assert_allclose(rows["y_score_after"], new[rows.index - 500])
    assert (rows["y_score_after"] - 0.5).abs().is_monotonic_decreasing


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda both: both.rows("worse"), "change cannot be 'worse'"),
        (lambda both: both.rows("broken", model="old"), "not one of the models after 'old'"),
        (lambda both: both.rows("broken", true="dgo"), "Did you mean 'dog'"),
        (lambda both: both.breakdown(), "Pass by="),
        (lambda both: both.breakdown(ROWS["age"][::-1]), "a different index"),
        (lambda both: both.to_html(rows="yes"), "Pass True"),
    ],
)
def test_a_bad_argument_is_named(ask, message):
    with pytest.raises(InputError, match=message):
        ask(against_old(new=BETTER))


def test_a_winner_that_lost_a_class_gets_a_warning_that_names_it():
    assert verdict_of(against_old(new=BETTER)).severity == "good"
    both = against_old(new=NO_DOGS)
    assert (both.winner, verdict_of(both).severity) == ("new", "warning")
    assert "But “new” finds none of “dog”, while “old” finds " in repr(both)
    assert regressions(both) == ["class-regressed"]
    assert "class-regressed" in repr(both.check("no warnings"))


def test_a_challenger_that_lost_a_class_passes_no_gate_unless_that_loss_is_allowed():
    both = against_old(good=BETTER, new=NO_DOGS)
    gate = both.check("accuracy >= 0", "balanced_accuracy >= -0.05", "f1_macro >= -0.05")
    assert not gate
    failed = gate.table.query("outcome != 'pass'")
    assert failed[["requirement", "model"]].to_numpy().tolist() == [["recall[dog]", "new"]]
    assert "To accept that, require 'recall[dog] >= -1' too" in str(gate)
    assert both.check("accuracy >= 0", "recall[dog] >= -1")
    assert not both.check("accuracy >= 0", "recall[cat] >= -1")


def test_a_champion_that_stays_is_not_green_over_a_challenger_that_lost_a_class():
    both = against_old(new=np.where(Y == "dog", "cat", OLD))
    assert (both.winner, verdict_of(both).severity) == ("old", "warning")
    assert "“new” finds none of “dog”" in repr(both)


def test_a_small_lost_class_among_many_is_named_though_it_could_be_chance():
    y = np.repeat(np.arange(300), 6)
    old = np.where(np.arange(len(y)) % 6 > 0, y, (y + 1) % 300)
    both = compare({"old": Report(y, old), "new": Report(y, np.where(y == 7, 8, y))})
    assert (both.winner, verdict_of(both).severity, regressions(both)) == ("new", "note", [])
    assert "“new” finds none of “7”, while “old” finds 83%. That class has only 6" in str(both)


def test_a_lost_class_of_ten_rows_among_a_thousand_stops_every_gate():
    y = np.repeat(np.arange(1000), 10)
    old = np.where(np.arange(len(y)) % 10 > 0, y, (y + 1) % 1000)
    both = compare({"old": Report(y, old), "new": Report(y, np.where(y == 7, 8, y))})
    assert (verdict_of(both).severity, regressions(both)) == ("warning", [])
    gate = both.check("accuracy >= 0", "no warnings").table
    assert gate["outcome"].tolist() == ["pass", "pass", "fail"]


def test_a_winner_with_a_warning_of_its_own_is_not_green():
    rng = np.random.default_rng(0)
    y = rng.random(5000) < 0.05
    weak, strong = (Report(y, y_score=expit(rng.normal(d * y - 3.5))) for d in (0.3, 1.2))
    both = compare({"weak": weak, "strong": strong})
    assert (both.winner, verdict_of(both).severity) == ("strong", "warning")
    assert "But at threshold 0.5 “strong” finds " in repr(both)


def test_probabilities_that_are_far_too_large_are_a_finding_beside_the_losses():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 30, 5000).clip(max=0.14)
    y = rng.random(5000) < p
    both = compare({"true": Report(y, y_score=p), "large": Report(y, y_score=7 * p)})
    (finding,) = (finding for finding in both.findings() if finding.code == "miscalibrated")
    assert finding.message.startswith("“large”: The probabilities of “True” are about 7 times too")
    losses = [f"{metrics.log_loss(y, scores):.3f}" for scores in (p, 7 * p)]
    assert ["Log", "loss", *losses] in [line.split() for line in str(both).splitlines()]
    assert "Brier score" in searchable(both.to_html())


def test_a_small_fall_keeps_its_sign_and_a_digit():
    y = np.repeat([0, 1], 5000)
    both = compare({"old": Report(y, y), "new": Report(y, np.where(np.arange(10_000) == 0, 1, y))})
    assert "100.00% → 99.98%  " in str(both)
    assert " -0.02 (" in str(both)


def test_each_subgroup_has_the_exact_test_of_its_own_rows():
    both = against_old({"by": ROWS["region"]}, new=BAD_IN_THE_SOUTH)
    table = both.breakdown()
    for row in table.itertuples():
        old, new = ((p == Y)[ROWS["region"] == row.subgroup] for p in (OLD, BAD_IN_THE_SOUTH))
        assert (row.column, row.n, row.broken) == ("region", len(old), (old & ~new).sum())
        assert row.difference == pytest.approx(new.mean() - old.mean())
        expected = mcnemar(pd.crosstab(old, new), exact=True).pvalue
        assert row.p_value == pytest.approx(expected, rel=1e-9, abs=0)
    np.testing.assert_allclose(
        table["p_adjusted"], multipletests(table["p_value"], method="holm")[1]
    )
    assert (regressions(both), verdict_of(both).severity) == (["subgroup-regressed"], "warning")
    assert "But “new” is worse than “old” where region is “south”: accuracy is 5" in repr(both)
    assert "subgroup-regressed" in repr(both.check("no warnings"))
    later = against_old({"features": ROWS}, new=BAD_IN_THE_SOUTH)
    pd.testing.assert_frame_equal(later.breakdown("region"), table)


def test_the_by_of_any_report_serves_all_and_small_subgroups_stay_out_of_files():
    by = ROWS["region"].mask(np.arange(3000) < 3, "tiny village")
    both = compare({"old": Report(Y, OLD), "new": Report(Y, BAD_IN_THE_SOUTH, by=by.to_frame())})
    assert "tiny village" in both.breakdown()["subgroup"].tolist()
    for text in (str(both), searchable(both.to_html()), json.dumps(both.to_dict())):
        assert "south" in text
        assert "tiny village" not in text


def scored(task, rng, n=1500):
    k = 2 if task == "binary" else 3
    y = rng.choice(k, n, p=[0.8, 0.2] if k == 2 else [0.7, 0.2, 0.1])
    scores = softmax(rng.normal(size=(2, n, k)) + 1.5 * np.eye(k)[y], axis=2)
    return y, scores[..., 1] if k == 2 else scores


@pytest.mark.parametrize(
    ("task", "metric", "score"),
    [
        ("binary", None, metrics.roc_auc_score),
        ("binary", "f1", lambda y, p: metrics.f1_score(y, p >= 0.5)),
        ("binary", "average_precision", metrics.average_precision_score),
        ("multiclass", None, lambda y, p: metrics.roc_auc_score(y, p, multi_class="ovr")),
        ("multiclass", "log_loss", metrics.log_loss),
    ],
)
def test_a_subgroup_is_judged_on_the_leading_metric_as_scikit_learn_scores_it(task, metric, score):
    rng = np.random.default_rng(0)
    (y, scores), site = scored(task, rng), rng.choice(["a", "b"], 1500)
    reports = {str(i): Report(y, y_score=p, by={"site": site}) for i, p in enumerate(scores)}
    for row in compare(reports, metric=metric).breakdown().itertuples():
        expected = [score(y[site == row.subgroup], p[site == row.subgroup]) for p in scores]
        assert [row.before, row.after] == pytest.approx(expected)
        assert row.low < row.difference < row.high


def test_a_file_holds_rows_only_on_request():
    both = against_old({"features": ROWS}, new=NO_DOGS)
    worst = both.rows("broken", true="dog").index[0]
    assert f'"{worst}"' not in searchable(both.to_html())
    assert f'"{worst}"' in searchable(both.to_html(rows=True))


def test_the_record_and_a_pickle_keep_the_changes():
    both = against_old({"by": ROWS["region"]}, new=NO_DOGS)
    record = json.loads(json.dumps(both.to_dict(), allow_nan=False))
    assert record["classes"] == both.classes().to_dict("records")
    assert record["breakdown"] == both.breakdown().to_dict("records")
    assert [row["model"] for row in record["ranking"]] == ["new", "old"]
    assert record["findings"][0]["code"] == "class-regressed"
    assert pickle.loads(pickle.dumps(both)).to_dict() == both.to_dict()


def test_a_collapse_in_a_subgroup_is_seen_though_only_the_first_report_has_by():
    rng = np.random.default_rng(0)
    y, site = rng.random(4000) < 0.2, np.where(rng.random(4000) < 0.1, "south", "north")
    old, new = (expit(rng.normal(d * (y - 0.5))) for d in (2, 5))
    new[site == "south"] *= 0.4
    both = compare(
        {"old": Report(y, y_score=old, by={"site": site}), "new": Report(y, y_score=new)}
    )
    assert verdict_of(both).severity == "warning"
    assert "subgroups-differ" in repr(both.check("no warnings"))


def test_two_columns_of_one_name_are_both_kept():
    old, new = (
        Report(Y, OLD, by={"g": ROWS["region"]}),
        Report(Y, BETTER, by={"g": ROWS["age"] > 9}),
    )
    assert compare({"old": old, "new": new}).breakdown()["column"].unique().tolist() == [
        "g",
        "g of new",
    ]


def test_a_class_that_a_floor_defers_whole_is_lost():
    rng = np.random.default_rng(0)
    y = rng.choice(4, 4000, p=[0.32, 0.32, 0.32, 0.04])
    old, new = (softmax(rng.normal(size=(4000, 4)) + d * np.eye(4)[y], axis=1) for d in (2.2, 4))
    new[y == 3] = [0.24, 0.24, 0.24, 0.28]
    options = {"goal": {"min_accuracy": 0.9}, "threshold": 0.5}
    reports = {"old": Report(y, y_score=old, **options), "new": Report(y, y_score=new, **options)}
    both = compare(reports)
    assert "But “new” finds none of “3”" in repr(both)
    assert not both.check("coverage >= 0")
    was_found = (y == 3) & (old.argmax(axis=1) == 3) & (old.max(axis=1) >= 0.5)
    assert sorted(both.rows("broken", true=3).index) == np.flatnonzero(was_found).tolist()
    assert "that the confidence threshold accepts (0% of “3”)" in str(
        reports["new"].check("recall[*] >= 0.5")
    )


def test_a_class_that_is_now_mostly_false_alarms_keeps_the_verdict_from_green():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 20_000, p=[0.5, 0.495, 0.005])
    old = np.where((rng.random(len(y)) < 0.85) | (y == 2), y, 1 - y)
    both = compare(
        {"old": Report(y, old), "new": Report(y, np.where(rng.random(len(y)) < 0.92, y, 2))}
    )
    assert (both.winner, verdict_of(both).severity) == ("new", "note")
    assert "But “old” has higher macro F1 than “new”" in str(both)


def test_finding_less_of_a_class_than_a_constant_answer_does_is_no_regression():
    both = compare({"dummy": Report(Y, np.full(len(Y), "ant")), "model": Report(Y, OLD)})
    assert both.classes()["difference"].iloc[0] < -0.25
    assert (regressions(both), verdict_of(both).severity) == ([], "good")


def test_only_a_lower_limit_on_recall_allows_a_lost_class():
    assert not against_old(new=NO_DOGS).check("accuracy >= 0", "recall[*] <= 0.9")


def test_reports_with_different_classes_or_weightless_subgroups_are_compared():
    y, scores = kinds.binary_rows()
    stray = np.where(np.arange(len(y)) < 30, 9, scores > 0.5)
    for reports in ([Report(y, stray), Report(y, y_score=scores)][::step] for step in (1, -1)):
        both = compare(dict(zip("ab", reports, strict=True)))
        assert "Share of rows flagged" in searchable(both.to_html(rows=True))
        assert both.check("precision[1] >= -0.5")
    listed = Report(Y, OLD, classes=[*NAMES, "eel"])
    table = compare({"a": listed, "b": Report(Y, BETTER)}).check("precision[*] >= -1").table
    assert table["outcome"].tolist() == ["pass"] * 4 + ["fail"]
    options = {"sample_weight": 1.0 * (ROWS["region"] != "west"), "by": ROWS["region"]}
    both = compare(
        {"a": Report(Y, OLD, **options), "b": Report(Y, BETTER, **options)}, metric="f1_macro"
    )
    assert both.breakdown()["difference"].isna().tolist() == [False, False, True]
    assert "west" in str(both)


def equal_classifiers(k, rng, n=2000, n_groups=None, is_weighted=False):
    """Two models that are equally good in every class, on rows that differ in difficulty."""
    groups = np.arange(n) % (n_groups or n)
    y, difficulty = rng.integers(k, size=n), rng.normal(size=n)
    options = {
        "by": {
            "site": rng.integers(8, size=n)[groups],
            "plan": rng.choice(3, n, p=[0.9, 0.08, 0.02]),
        },
        "groups": groups if n_groups else None,
        "sample_weight": rng.lognormal(size=n) if is_weighted else None,
    }
    y = y[groups]
    luck = rng.normal(size=(2, n))[:, groups] + 0.5 * rng.normal(size=(2, n))
    answers = np.where(luck + difficulty < 0.8, y, (y + 1) % k)
    return compare({str(i): Report(y, guess, **options) for i, guess in enumerate(answers)})


def equal_scores(rng, n=2000, share=0.1, **options):
    y, site = rng.random(n) < share, rng.integers(20, size=n)
    scores = expit(rng.normal(size=n) + rng.normal(size=(2, n)) + 2 * y - 2)
    return compare(
        {str(i): Report(y, y_score=p, by={"site": site}) for i, p in enumerate(scores)}, **options
    )


EQUALS = {
    "3 classes": lambda rng: equal_classifiers(3, rng, 300),
    "100 classes": lambda rng: equal_classifiers(100, rng, 5000),
    "3 classes in groups": lambda rng: equal_classifiers(3, rng, 1200, n_groups=120),
    "100 classes in groups": lambda rng: equal_classifiers(100, rng, 6000, n_groups=600),
    "3 weighted classes": lambda rng: equal_classifiers(3, rng, 300, is_weighted=True),
    "ROC AUC on few positives": lambda rng: equal_scores(rng, share=0.04),
    "average precision": lambda rng: equal_scores(rng, metric="average_precision"),
    "precision": lambda rng: equal_scores(rng, metric="precision"),
    "log loss": lambda rng: equal_scores(rng, metric="log_loss"),
    "best F1": lambda rng: equal_scores(rng, goal={"maximize": "f1"}),
    "a minimum of recall": lambda rng: equal_scores(rng, goal={"min_recall": 0.8}),
    "a minimum of precision": lambda rng: equal_scores(rng, goal={"min_precision": 0.4}),
    "cost": lambda rng: equal_scores(rng, goal={"cost": {"fn": 10, "fp": 1}}),
}


@pytest.mark.simulation
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.lengthy] * (i > 1)) for i, name in enumerate(EQUALS)],
)
def test_equal_models_seldom_regress(name):
    rng = np.random.default_rng(0)
    assessors = (EQUALS[name](rng)._assessor for _ in range(300))
    rate = np.mean([bool(one.regressions(one.comparison.models[1])) for one in assessors])
    print(f"{name}: {rate:.1%}")
    assert rate <= 0.05


@pytest.mark.simulation
def test_a_class_of_fifty_rows_that_loses_half_is_found_among_a_hundred():
    rng, y, n_found = np.random.default_rng(0), np.repeat(np.arange(100), 50), 0
    for _ in range(50):
        old, new = guesses(y, 0.85, rng), guesses(y, np.where(y == 3, 0.25, 0.85), rng)
        changes = compare({"old": Report(y, old), "new": Report(y, new)})._assessor.classes
        n_found += changes[3].is_regression
    assert n_found >= 47


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize("recall", [0.3, 0.4, 0.5, 0.8])
def test_equal_models_seldom_lose_one_of_a_thousand_small_classes(recall):
    rng, y, n_lost = np.random.default_rng(0), np.repeat(np.arange(1000), 10), 0
    for _ in range(300):  # their errors are independent, which is the worst case
        both = compare({name: Report(y, guesses(y, recall, rng)) for name in "ab"})
        n_lost += any(change.is_lost for change in both._assessor.classes)
    print(f"recall {recall}: {n_lost / 300:.1%}")
    assert n_lost / 300 <= 0.05
