"""Tables for a paper: metrics by name, as text with intervals, and intervals for each class."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.proportion import proportion_confint

from accviz import InputError, Report, compare

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(1200) < 0.3
P, WEAKER = (expit(RANDOM.normal(gap * Y - 1.5)) for gap in (2, 1))
CLASSES = RANDOM.integers(4, size=600)
SCORES = softmax(RANDOM.normal(2 * np.eye(4)[CLASSES]), axis=1)
MARKS = RANDOM.random((400, 3)) < 0.3
MARK_SCORES = expit(RANDOM.normal(2 * MARKS - 1.5))
RATES = ("precision", "recall", "f1")


def test_metrics_come_in_the_order_and_under_the_names_given():
    report = Report(Y, y_score=P)
    names = ["AUROC", "Sensitivity", "n", "Brier score", "recall", "Positive predictive value"]
    found = report.metrics(names)
    assert found.index.tolist() == names
    own = ["roc_auc", "recall", "n", "brier", "recall", "precision"]
    np.testing.assert_array_equal(found, report.metrics().loc[own])
    assert report.metrics("ppv").index.tolist() == ["ppv"]
    assert report.metrics(iter(["f1"])).index.tolist() == ["f1"]


@pytest.mark.parametrize(
    ("report", "names", "message"),
    [
        (Report(Y, y_score=P), ["sensitivty"], "not a metric. Did you mean 'recall'"),
        (Report(Y, y_score=P), ["calibration slop"], "Did you mean 'calibration_slope'"),
        (Report(Y, y_score=P), [], "Pass a list of metrics"),
        (Report(Y, y_score=P), 3, "Pass a list of metrics"),
        (Report(Y, y_score=P), np.array("f1"), "Pass a list of metrics"),
        (Report(Y, y_score=P), {"recall": "Sens"}, "Pass a list of metrics"),
        (Report(Y, y_score=P), ["cost"], "It needs prices"),
        (Report(Y, y_score=P), ["hamming_loss"], "A binary report has 'n'"),
        (Report(Y, P > 0.5), ["auc"], "pass y_score="),
        (Report(Y, y_score=9 * P), ["calibration_slope"], "It needs probabilities"),
        (Report(CLASSES, y_score=SCORES), ["recall"], "Use recall_macro .* one_vs_rest"),
        (Report(CLASSES, y_score=SCORES), ["calibration_slope"], r"slope\. For one class"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_name_that_has_no_value_says_what_to_do(report, names, message):
    for method in (report.metrics, report.table):
        with pytest.raises(InputError, match=f"^names .*{message}"):
            method(names)


def test_a_table_is_the_metrics_as_text():
    report = Report.from_confusion_matrix([[1500, 100], [12, 33]], title="Biopsy")
    low, high = proportion_confint(33, 45, method="wilson")
    assert (round(low, 2), round(high, 2)) == (0.59, 0.84)
    assert report.table(["Sensitivity", "n"]).to_dict() == {
        "Biopsy": {"Sensitivity": "0.73 (0.59–0.84)", "n": "1,645"}
    }
    assert report.table("recall", digits=3).iloc[0, 0] == f"0.733 ({low:.3f}–{high:.3f})"
    assert report.table().index.equals(report.metrics().index)


def test_negative_limits_money_and_missing_values_are_legible_and_fit_for_latex():
    coin = Report([0, 1] * 20, [0, 0, 1, 1] * 10)
    assert coin.table("mcc").iloc[0, 0] == "0.00 (-0.30 to 0.30)"
    assert Report([0, 1], [0, 0]).table("precision").iloc[0, 0] == "n/a"
    priced = Report(Y, y_score=P, goal={"cost": {"fn": 100, "fp": 20}})
    cost = priced.metrics().loc["cost"]
    assert priced.table("cost").iloc[0, 0] == "{:,.0f} ({:,.0f}–{:,.0f})".format(*cost)
    latex = priced.table([*priced.metrics().index, "calibration_intercept"]).to_latex(escape=True)
    assert latex.replace("–", "").isascii()


@pytest.mark.parametrize("digits", [-1, 2.0, "2", True, None, 99])
def test_digits_must_be_a_whole_number(digits):
    with pytest.raises(InputError, match=r"^digits is"):
        Report(Y, y_score=P).table(digits=digits)


def test_the_column_is_the_title_or_the_estimator():
    model = LogisticRegression().fit(P[:, None], Y)
    assert list(Report.from_estimator(model, P[:, None], Y).table()) == ["LogisticRegression"]
    assert list(Report(Y, y_score=P).table()) == ["Model"]


def test_a_table_names_a_positive_class_that_was_only_guessed():
    labels = np.array(["benign", "malign"] * 30)
    assert "malign" in Report(labels, labels).table().index.name
    assert Report(labels, labels, pos_label="malign").table().index.name is None


def test_a_comparison_has_a_column_for_each_model_with_its_own_intervals():
    groups = np.arange(1200) // 4
    reports = {
        "full": Report(Y, y_score=P, groups=groups),
        "clinical": Report(Y, y_score=WEAKER, groups=groups),
        "rule": Report(Y, WEAKER > 0.3, groups=groups),
    }
    both, names = compare(reports), ["Sensitivity", "positive_likelihood_ratio"]
    of_scores = ["AUC", "calibration_slope"]
    table, values = both.table(names + of_scores), both.metrics(names + of_scores)
    assert list(table) == list(values) == list(reports)
    for name, report in reports.items():
        own = names + of_scores * (name != "rule")
        assert table.loc[own, name].tolist() == report.table(own).iloc[:, 0].tolist()
        assert values.loc[own, name].tolist() == report.metrics(own)["value"].tolist()
    assert table.loc[of_scores, "rule"].tolist() == ["n/a", "n/a"]
    assert both.table().index.equals(both.metrics().index)


def test_a_comparisons_table_is_at_the_thresholds_that_it_compares():
    reports = {"a": Report(Y, y_score=P), "b": Report(Y, y_score=WEAKER)}
    table = compare(reports, goal={"min_recall": 0.9}).table(["recall"], digits=1)
    assert [text[:3] for text in table.iloc[0]] == ["0.9", "0.9"]


def test_each_class_gets_wilsons_intervals():
    report = Report(CLASSES, y_score=SCORES)
    table, cells = report.classification_report(intervals=True), report.confusion_matrix()
    pd.testing.assert_frame_equal(table.iloc[:, :-6], report.classification_report())
    hits = np.diag(cells)
    for name, axis in {"precision": 0, "recall": 1}.items():
        expected = proportion_confint(hits, cells.sum(axis=axis).to_numpy(), method="wilson")
        np.testing.assert_allclose(table[[f"{name}_low", f"{name}_high"]].T, expected)


@pytest.mark.parametrize(
    "options",
    [
        {"y_true": Y, "y_score": P},
        {"y_true": Y, "y_score": P, "goal": {"min_recall": 0.8}},
        {"y_true": Y, "y_score": P, "prevalence": 0.02},
        {"y_true": Y, "y_score": P, "groups": np.arange(1200) // 30, "sample_weight": WEAKER},
        {"y_true": CLASSES, "y_score": SCORES, "groups": np.arange(600) // 30},
        {"y_true": MARKS, "y_score": MARK_SCORES},
        {"y_true": MARKS, "y_score": MARK_SCORES, "goal": {"maximize": "f1", "per_label": True}},
    ],
    ids=["binary", "goal", "prevalence", "groups", "classes", "labels", "tuned labels"],
)
def test_the_intervals_of_each_class_are_those_that_a_check_uses(options):
    report = Report(**options)
    table = report.classification_report(intervals=True)
    for name in RATES:
        expected = report.check(f"{name}[*] >= 0").table[["value", "low", "high"]]
        np.testing.assert_allclose(table[[name, f"{name}_low", f"{name}_high"]], expected)


@pytest.mark.parametrize(
    "report",
    [
        Report(CLASSES, y_score=SCORES, threshold=0.6),
        Report(Y, P > 0.5, confidence=WEAKER, threshold=0.3),
        Report(["no", "yes"] * 20, ["no", "yes", "eh", "no"] * 10, classes=["no", "yes"]),
        Report([0, 1, 2] * 9, [0, 1, 1] * 9, classes=[0, 1, 2, 3]),
        Report([1] * 9, [1] * 9),
    ],
    ids=["deferred", "two classes, deferred", "other answers", "empty classes", "one class"],
)
def test_every_value_lies_within_its_interval_and_no_value_has_none(report):
    table = report.classification_report(intervals=True)
    for name in RATES:
        value, low, high = (table[f"{name}{end}"] for end in ("", "_low", "_high"))
        assert value.isna().tolist() == low.isna().tolist()
        assert ((low <= value) & (value <= high) & (low < high))[value.notna()].all()


def test_a_table_by_subgroup_has_the_table_of_each_subgroups_own_rows():
    sex, groups = pd.Series(np.resize(["f", "f", "m"], 1200), name="sex"), np.arange(1200) // 12
    names = ["n", "C-statistic", "Specificity", "NPV", "Calibration slope"]
    report = Report(Y, y_score=P, groups=groups, by=sex)
    table = report.table(names, by="sex")
    assert list(table) == ["All", "sex: f", "sex: m"]
    assert table["All"].tolist() == report.table(names)["Model"].tolist()
    for value in "fm":
        rows = (sex == value).to_numpy()
        own = Report(Y[rows], y_score=P[rows], groups=groups[rows]).table(names)
        assert table[f"sex: {value}"].tolist() == own["Model"].tolist()
    pd.testing.assert_frame_equal(Report(Y, y_score=P, groups=groups).table(names, by=sex), table)


def test_a_subgroup_with_one_class_or_one_row_has_no_value_for_what_it_cannot_show():
    column = np.where(Y, "ill", "well")
    column[0] = "one"
    report = Report(Y, y_score=P, goal={"cost": {"fn": 5, "fp": 1}})
    names = [*report.metrics().index, "calibration_slope", "negative_likelihood_ratio"]
    table = report.table(names, by={"state": column})
    assert set(table.loc[["roc_auc", *names[-2:]]].iloc[:, 1:].to_numpy().ravel()) == {"n/a"}


def test_a_table_says_when_it_covers_only_some_rows():
    report = Report(CLASSES, y_score=SCORES, threshold=0.7)
    assert list(report.table()) == [f"Model (coverage {np.mean(SCORES.max(axis=1) >= 0.7):.2f})"]


def test_a_model_of_labels_does_not_change_the_others_roc_auc():
    reports = {
        name: Report.from_cv(LogisticRegression(), scores[:, None], Y)
        for name, scores in {"a": P, "b": WEAKER}.items()
    }
    both = compare({"rule": Report(Y, P > 0.5), **reports})
    assert both.metrics("auc")["a"].item() == reports["a"].metrics("auc")["value"].item()
    assert both.pairs("ROC AUC")["p_value"].iloc[-1] == compare(reports).pairs()["p_value"].item()
    assert "pooled" not in str(both)


def test_a_table_takes_the_names_of_the_reports_own_columns_and_of_features():
    frame = pd.DataFrame({"y": Y, "p": P, "g": Y ^ (P > 0.5), "h": WEAKER > 0.3, "k": P > 0.2})
    report = Report.from_frame(frame, y_true="y", y_score="p", by=["g", ["g", "h"]], features=["k"])
    headings = report.table("n", by=["k", ["g", "h"], "g"]).columns
    assert [name.split(":")[0] for name in headings] == ["All", *"kk", *["g+h"] * 4, *"gg"]
    with pytest.raises(InputError, match="Did you mean 'region'"):
        Report(Y, y_score=P, by={"region": frame["g"]}).table(by="Region")


def test_a_subgroup_with_no_weight_has_no_cost():
    half = np.arange(1200) % 2
    report = Report(Y, y_score=P, sample_weight=half, goal={"cost": {"fn": 5, "fp": 1}})
    assert report.table("cost", by={"half": half})["half: 0"].item() == "n/a"


def test_a_minus_sign_is_no_part_of_a_metrics_name():
    with pytest.raises(InputError, match="cannot be '-f1'"):
        Report(Y, y_score=P).best_threshold("-f1")


def test_at_a_tuned_threshold_every_output_gives_a_subgroup_the_interval_that_a_check_uses():
    by = {"half": np.arange(1200) % 2}
    tuned = Report(Y, y_score=P, by=by, goal={"min_recall": 0.9})
    fixed = Report(Y, y_score=P, by=by, threshold=tuned.threshold)
    found, plain = (r.breakdown().query("metric == 'recall'") for r in (tuned, fixed))
    expected = tuned.check("recall[half=*] >= 0").table
    np.testing.assert_allclose(found[["value", "low", "high"]], expected[["value", "low", "high"]])
    assert (found["low"] < plain["low"]).all()
    (bars,) = tuned.plot("breakdown").axes[0].collections
    np.testing.assert_allclose(np.array(bars.get_segments())[:2, 0, 0], expected["low"], atol=1e-6)
