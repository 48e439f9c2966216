"""Each sentence is true, its advice works, and neither depends on what the classes are called."""

import ast
import re

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, recall_score
from sklearn.model_selection import LeaveOneOut, ShuffleSplit

from accviz import Report, compare
from accviz._findings import verdict
from tests import kinds
from tests.pages import searchable
from tests.populations import Population

NAMED_THRESHOLD = re.compile(r"\bat (-?\d+(?:\.\d+)?(?:e-?\d+)?)(?:,| the model)")
Y, SCORES = kinds.binary_rows()
LOGITS = np.column_stack([-special.logit(SCORES), special.logit(SCORES)])


def messages(report):
    return {finding.code: finding.message for finding in report.findings()}


def verdict_of(report):
    return verdict(report._view.sweep())


def random_rows(seed, shares=None):
    rng = np.random.default_rng(seed)
    positives = rng.choice([0.03, 0.1, 0.3, 0.5, 0.9])
    population = Population(
        shares or (1 - positives, positives),
        separation=rng.choice([0.2, 0.7, 1.5, 3]),
        is_multilabel=bool(shares) and sum(shares) != 1,
        n_groups=rng.choice([40, 300, 2000]),
        size=rng.choice([1, 1, 3]),
        alike=0.5,
        is_weighted=rng.random() < 0.3,
    )
    rows = population.draw(rng)
    return rows | {"threshold": round(np.quantile(rows["y_score"], rng.random()), 4)}


def complained_of(code, rows, threshold, weakest):
    """Return the figure that a finding is about, by scikit-learn."""
    answers = rows["y_true"], (rows["y_score"] >= threshold).astype(int)
    weight = {"sample_weight": rows["sample_weight"]}
    if rows["y_true"].ndim == 2:
        return f1_score(*answers, average="micro", zero_division=0, **weight)
    if code == "class-missed":
        return recall_score(*answers, pos_label=weakest, **weight)
    score = balanced_accuracy_score if code == "imbalance-hides-errors" else accuracy_score
    return score(*answers, **weight)


@pytest.mark.thorough
def test_the_threshold_that_a_finding_names_improves_what_it_complains_of():
    followed = []
    for seed in range(200):
        rows = random_rows(seed, (0.3, 0.1, 0.05) if seed % 8 == 0 else None)
        report = Report(**rows)
        weakest = report.classification_report()["recall"].idxmin()
        for code, message in messages(report).items():
            assert not re.search("(lower|higher) threshold", message)
            for named in map(float, NAMED_THRESHOLD.findall(message)):
                before, after = (
                    complained_of(code, rows, threshold, weakest)
                    for threshold in (rows["threshold"], named)
                )
                assert after > before, (seed, message)
                assert named in report.threshold_curve()["threshold"].tolist()  # a slider's stop
                followed.append(code)
    for code in ("no-better-than-baseline", "imbalance-hides-errors", "class-missed"):
        assert followed.count(code) >= 5, code


@pytest.mark.parametrize("seed", range(40))
def test_renaming_and_reordering_the_classes_changes_no_finding(seed):
    rng, k = np.random.default_rng(seed), 2 + seed % 3
    size = rng.choice([8, 20, 200])  # the classes tie, so that any of them is the baseline
    cells = np.array([rng.multinomial(size, rng.dirichlet(1 + 2 * row)) for row in np.eye(k)])
    order = rng.permutation(k) if k > 2 else [1, 0]
    first = Report.from_confusion_matrix(cells)
    second = Report.from_confusion_matrix(cells[order][:, order], classes=list("zyxw")[:k])
    assert list(messages(first)) == list(messages(second))
    assert verdict_of(first).severity == verdict_of(second).severity

    rows = random_rows(seed, (0.5, 0.3, 0.2) if k > 2 else None)
    names = np.array(list("cab")[: max(rows["y_score"].ndim + 1, 2)])
    renamed = {"y_true": names[rows["y_true"]], "classes": list(names)}
    if k == 2:
        renamed |= {"classes": list(names[::-1]), "pos_label": names[1]}
    rows["classes"] = list(range(len(names)))
    assert list(messages(Report(**rows))) == list(messages(Report(**rows | renamed)))


@pytest.mark.parametrize(
    "arguments",
    [
        {"y_score": 1 - SCORES},
        {"y_score": LOGITS[:, ::-1]},
        {"y_score": np.column_stack([SCORES, 1 - SCORES])},
        {"y_score": LOGITS, "classes": [1, 0]},
        {"y_true": np.array(["ham", "spam"])[Y], "y_score": LOGITS[:, ::-1]},
        {"y_score": pd.DataFrame(LOGITS[:, ::-1], columns=["first", "second"])},
    ],
)
def test_the_argument_that_inverted_scores_call_for_cures_them(arguments):
    arguments = {"y_true": Y} | arguments
    ((name, value),) = re.findall(
        r"(\w+)=(.+)\.$", messages(Report(**arguments))["scores-inverted"]
    )
    cured = Report(**arguments | {name: ast.literal_eval(value)})
    assert cured.metrics().loc["roc_auc", "value"] > 0.8


def test_no_argument_is_advised_that_could_not_cure_inverted_scores():
    y, scores = kinds.multiclass_rows(3, 600)
    for report in (
        Report(y, y_score=scores[:, [1, 2, 0]]).one_vs_rest(0),
        Report(Y, y_score=pd.DataFrame(LOGITS[:, ::-1], columns=["0", "1"])),
        Report(np.eye(2)[Y], y_score=special.softmax(LOGITS[:, ::-1], axis=1)),
    ):
        assert "=" not in messages(report)["scores-inverted"]


def test_pooling_the_folds_of_a_model_that_knows_nothing_is_not_called_inversion():
    report = Report.from_cv(
        DummyClassifier(), np.zeros((40, 1)), [0, 0, 0, 1] * 10, cv=LeaveOneOut()
    )
    assert report.metrics().loc["roc_auc", "value"] == 0
    assert "scores-inverted" not in [*messages(report), *messages(report.one_vs_rest(1))]


def test_two_rows_are_not_called_below_the_baseline_and_a_real_gap_shows_its_digits():
    assert "94.7%, no better than the 94.8%" in repr(
        Report.from_confusion_matrix([[9334, 6], [513, 4]])
    )
    assert "94.75%, below the 94.76%" in repr(
        Report.from_confusion_matrix([[94_751, 9], [5240, 0]])
    )


def test_an_interval_that_includes_zero_keeps_its_minus_sign():
    y = np.arange(20_000) % 2
    first, second = (y ^ (np.arange(20_000) // 11 == start) for start in (0, 1))
    second[11:14] = y[11:14]
    text = str(compare({"first": Report(y, first), "second": Report(y, second)}))
    assert re.search(r"between -0\.0\d and 0\.\d\d points", text)


def test_a_share_under_one_percent_is_put_in_words():
    assert (
        "finds under 1% of"
        in messages(Report.from_confusion_matrix([[9000, 0], [999, 1]]))["class-missed"]
    )


def test_a_table_with_nothing_to_search_says_so():
    html = searchable(
        Report(Y, y_score=SCORES, features=pd.DataFrame({"id": range(len(Y))})).to_html()
    )
    assert "No column could be searched." in html
    assert "in 0 columns" not in html


def test_a_weak_segment_never_reads_the_same_as_the_whole():
    cells = pd.DataFrame({"y": [1, 1, 1, 1, 0], "guess": [1, 0, 1, 0, 0], "plan": list("aabbb")})
    counts = [936_000, 64_000, 44_000, 56_000, 900_000]
    report = Report(cells["y"], cells["guess"], counts=counts, features=cells[["plan"]])
    assert "93.6%, against 94.0% overall" in messages(report)["weak-segment"]


def test_dropped_rows_are_counted_among_all_the_rows_given():
    y = np.where(np.arange(300) < 20, np.nan, Y[:300])
    splitter = ShuffleSplit(1, test_size=0.1, random_state=0)
    report = Report.from_cv(DummyClassifier(), np.zeros((300, 1)), y, cv=splitter, missing="drop")
    assert messages(report)["rows-dropped"].startswith("20 of 300 rows")


def test_a_modest_model_is_not_praised():
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=2000)
    poor = Report(y, np.where(rng.random(2000) < 0.22, y, rng.integers(10, size=2000)))
    deaths = Report.from_confusion_matrix([[570, 30], [172, 228]], classes=["lived", "died"])
    assert verdict_of(poor).severity == verdict_of(deaths).severity == "note"
    assert "The weakest class is “died”: the model finds 57% of it." in str(deaths)


def test_with_many_classes_the_verdict_leads_with_the_whole():
    cells = 20 * np.eye(200, dtype=int)
    cells[7, 7:9] = 0, 20
    report = Report.from_confusion_matrix(cells)
    assert verdict_of(report).headline.startswith("Accuracy is 99.5%, well above the 0.5%")
    assert str(report).count("“7”: the model finds none of it") == 1


def test_hundreds_of_labels_are_judged_by_their_own_figures():
    rng = np.random.default_rng(0)
    scores = special.expit(rng.normal(-4, 2, (1000, 300)))
    report = Report(rng.random(scores.shape) < scores, y_score=scores, threshold=0.2)
    assert report.metrics().loc["accuracy", "value"] == 0
    assert "no-better-than-baseline" not in messages(report)
    assert verdict_of(report).headline.startswith("Micro F1 is 4")


def test_the_text_tells_a_fact_once_and_findings_keep_every_code():
    report = Report.from_confusion_matrix([[900, 0], [99, 1]])
    assert len(messages(report)) == 3
    assert str(report).count("finds 1% of") == 1


def test_a_file_gives_no_python_to_a_reader_without_scripts():
    report = Report(Y, y_score=1 - SCORES)
    assert "pos_label=" in str(report)
    assert "pos_label=" not in report.to_html().partition("<script")[0]


def test_a_verdict_that_advises_on_balance_says_what_is_wrong_with_it():
    report = next(Population((0.95, 0.05), 1, n_groups=8000).reports(1))
    assert re.search(r"Balanced accuracy is only 50\.\d%.*wastes them", verdict_of(report).message)
    report.threshold = 0.1  # where traded-for-recall tells the same fact, and names no threshold
    assert NAMED_THRESHOLD.search(verdict_of(report).message)


def test_a_price_that_was_worked_out_from_a_column_is_not_said_to_be_that_column():
    amount = pd.Series(np.linspace(100, 900, len(Y)), name="amount")
    report = Report(Y, y_score=SCORES, goal={"cost": {"fn": 0.6 * amount, "fp": 5}})
    assert "costs a price given for each row and" in verdict_of(report).message
    assert "amount" not in str(report)


def test_a_frames_column_that_was_given_by_name_is_named():
    frame = pd.DataFrame({"y": Y, "p": SCORES, "amount": np.linspace(100, 900, len(Y))})
    goal = {"cost": {"fn": "amount", "fp": 5}}
    report = Report.from_frame(frame, y_true="y", y_score="p", goal=goal)
    assert "costs its “amount” and" in verdict_of(report).message
    assert report.rule().goal == report.goal == goal


@pytest.mark.parametrize(("late_separation", "severity"), [(2, "good"), (0.8, "note")])
def test_nothing_is_guaranteed_for_later_rows_where_the_model_has_got_worse(
    late_separation, severity
):
    report = kinds.drifting(late_separation, goal={"min_recall": 0.6, "confidence_level": 0.95})
    remark = verdict_of(report)
    on_goal = (remark, *remark.followed_by)[-1]  # a fall in skill comes before it
    assert on_goal.severity == severity
    assert ("The minimum holds on new data" in remark.message) == (severity == "good")
    assert ("later rows may fall short" in remark.message) == ("skill-changed" in messages(report))


def test_the_gaps_that_go_unnamed_are_counted_as_the_breakdown_lists_them():
    rng = np.random.default_rng(0)
    site, y = rng.integers(6, size=30_000), rng.random(30_000) < 0.4
    report = Report(y, y_score=special.expit(rng.normal(2 * y - 1 + (site - 2.5) / 2)), by=site)
    table = report.breakdown().query("metric in ['recall', 'false_positive_rate']")
    n_gaps = ((table["p_adjusted"] < 0.05) & (table["difference"].abs() >= 0.05)).sum()
    message = messages(report)["subgroups-differ"]
    assert n_gaps > 6
    assert f"has {n_gaps - message.count('in the other rows')} more such gaps" in message


@pytest.mark.parametrize(("boldness", "is_off"), [(1, False), (1.7, True)])
def test_overconfidence_on_even_classes_is_set_against_the_errors(boldness, is_off):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 6, 20_000)
    y = rng.random(20_000) < special.expit(logits)
    report = Report(y, y_score=special.expit(boldness * logits))
    assert report._view.study.calibration.gap < 0.05
    errors = f"but it occurs in {np.mean(y != (logits >= 0)):.1%}."
    assert (errors in messages(report).get("miscalibrated", "")) == is_off


def test_a_floor_that_defers_a_whole_class_says_so_and_is_not_green():
    true = np.repeat([0, 1, 2], 100)
    predicted = np.where(np.arange(300) < 5, 1, true)
    report = Report(true, predicted, confidence=np.where(true == 2, 0.6, 0.9), threshold=0.8)
    remark = verdict_of(report)
    assert remark.severity == "note"
    assert "finds 95% of its accepted rows. Every row of “2” is deferred." in remark.message


def test_a_slice_that_ties_have_swollen_gives_its_true_share():
    scores = np.repeat([0.1, 0.45, 0.9], [30, 40, 30])
    text = str(Report(np.arange(100) > 50, y_score=scores))
    assert "the 40 least confident rows" in text
    assert "The other 60% are right 100% of the time. Tied scores make the slice larger" in text
