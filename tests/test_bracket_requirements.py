"""A requirement can name a class, every class or a subgroup, on a report and on a comparison."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from accviz import InputError, Report, compare
from tests import kinds

RANDOM = np.random.default_rng(0)
K = RANDOM.integers(3, size=1500)
SHARES = softmax(RANDOM.normal(size=(2, 1500, 3)) + [[[2]], [[1.5]]] * np.eye(3)[K], axis=2)
TOP = SHARES.argmax(axis=2)
Y = RANDOM.random(1500) < 0.3
SCORES = expit(RANDOM.normal(2 * Y - 1, size=(2, 1500)))
REGION = RANDOM.choice(["north", "south"], 1500)
SOUTH = REGION == "south"


def figures(result):
    return result.table[["value", "low", "high"]].to_numpy()


@pytest.mark.parametrize(
    "name",
    [
        *("big cat", " two  spaces ", "a[1]", "]", "x] >= 0.9", "k=v", "a <= 5", "50%", "猫"),
        *("line\nbreak", "'quoted'", "__import__('os').abort()"),
    ],
)
def test_any_name_of_a_class_is_taken_as_text(name):
    names = np.array([name, "other", "third"], dtype=object)
    old, new = (Report(names[K], names[top]) for top in TOP)
    recalls = [np.mean(top[K == 0] == 0) for top in TOP]
    assert figures(old.check(f"recall[{name}] >= 0.5"))[0, 0] == pytest.approx(recalls[0])
    change = compare({"old": old, "new": new}).check(f" Recall [{name}]>=-50 % ")
    assert figures(change)[0, 0] == pytest.approx(recalls[1] - recalls[0])
    assert change


def test_a_star_gives_each_class_its_wilson_interval():
    result = Report(K, TOP[0], class_names=["a", "b", "c"]).check("recall[*] >= 0.84")
    assert result.table["requirement"].tolist() == [f"recall[{x}] >= 0.84" for x in "abc"]
    hits, sizes = np.bincount(K[TOP[0] == K]), np.bincount(K)
    expected = [hits / sizes, *proportion_confint(hits, sizes, method="wilson")]
    np.testing.assert_allclose(figures(result), np.transpose(expected))


@pytest.mark.parametrize(
    ("metric", "score"),
    [
        ("precision", lambda k: metrics.precision_score(k == K, TOP[0] == k)),
        ("f1", lambda k: metrics.f1_score(k == K, TOP[0] == k)),
        ("specificity", lambda k: metrics.recall_score(k != K, TOP[0] != k)),
        ("roc_auc", lambda k: metrics.roc_auc_score(k == K, SHARES[0][:, k])),
    ],
)
def test_other_metrics_of_a_class_are_scikit_learns(metric, score):
    old, new = (Report(K, y_score=shares) for shares in SHARES)
    assert figures(old.check(f"{metric}[*] > 0"))[:, 0] == pytest.approx(list(map(score, range(3))))
    values = [figures(report.check(f"{metric}[*] > 0"))[:, 0] for report in (old, new)]
    changes = figures(compare({"old": old, "new": new}).check(f"{metric}[*] > 0"))
    assert changes[:, 0] == pytest.approx(values[1] - values[0])
    assert (changes[:, 1] < changes[:, 0]).all()


def test_naming_one_of_two_classes_needs_no_positive_class():
    words = np.array(["blue", "red"])
    y, guess = words[K % 2 * (K > 0) | (K == 2) & SOUTH], words[1 * SOUTH]
    report = Report(y, guess)
    with pytest.raises(InputError, match="pos_label"):
        report.check("recall >= 0.1")
    expected = metrics.recall_score(y, guess, average=None)
    assert figures(report.check("recall[*] >= 0.1"))[:, 0] == pytest.approx(expected)


def test_a_class_keeps_the_allowance_for_a_tuned_threshold_and_its_promise():
    tuned = Report(Y, y_score=SCORES[0], goal={"maximize": "f1"})
    by_class = tuned.check("recall[False] > 0", "recall[True] > 0", "precision[True] > 0")
    whole = tuned.check("specificity > 0", "recall > 0", "precision > 0")
    np.testing.assert_array_equal(figures(by_class), figures(whole))
    goal = {"min_recall": 0.8, "confidence_level": 0.95}
    promised = Report(Y, y_score=SCORES[0], goal=goal, by={"all": np.ones(1500)})
    assert promised.check("recall[True] >= 0.8")
    assert not promised.check("recall[all=1] >= 0.8")


def test_under_a_floor_a_class_is_judged_on_its_accepted_rows():
    report = Report(K, y_score=SHARES[0], threshold=0.7)
    expected = report.classification_report()["recall"]
    assert figures(report.check("recall[*] > 0"))[:, 0] == pytest.approx(expected)
    with pytest.raises(InputError, match="recall and precision"):
        report.check("f1[0] > 0")


def test_a_label_of_a_multilabel_report_is_named_like_a_class():
    y, scores = kinds.multilabel_rows()
    result = Report(y, y_score=scores).check("recall[*] > 0")
    assert figures(result)[:, 0] == pytest.approx(
        metrics.recall_score(y, scores >= 0.5, average=None)
    )


def test_a_star_fails_a_listed_class_with_no_rows_and_skips_a_stray_answer():
    assert not Report(K, K, classes=[0, 1, 2, 3]).check("recall[*] >= 0.5")
    assert Report(K, np.where(np.arange(1500) == 0, 3, K)).check("recall[*] >= 0.5")


def test_a_class_called_star_is_named_in_quotation_marks():
    names = np.array(["*", "a", "b"])
    report = Report(names[K], names[TOP[0]])
    assert [len(report.check(f"recall[{x}] > 0").table) for x in ("*", '"*"')] == [3, 1]


@pytest.mark.parametrize("metric", ["recall", "false_positive_rate", "f1", "roc_auc", "log_loss"])
def test_a_subgroup_is_judged_as_a_report_of_its_rows_would_be(metric):
    whole = [Report(Y, y_score=p, by={"the region": REGION}) for p in SCORES]
    south = [Report(Y[SOUTH], y_score=p[SOUTH]) for p in SCORES]
    required = f"{metric}[the region = south] >= 0"
    np.testing.assert_allclose(
        figures(whole[0].check(required)), figures(south[0].check(f"{metric} >= 0"))
    )
    of_subgroup, alone = (compare(dict(zip("ab", pair, strict=True))) for pair in (whole, south))
    np.testing.assert_allclose(
        figures(of_subgroup.check(required))[0],
        figures(alone.check(f"{metric} >= 0"))[0],
        atol=0.002,
    )


def test_subgroups_are_named_as_they_are_shown_and_a_star_stands_for_all():
    month = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(1500) % 360, "D")
    by = pd.DataFrame(
        {"a=b": np.where(SOUTH, "c=d", "e"), "day": month, "age": np.arange(1500) % 100}
    )
    report = Report(Y, y_score=SCORES[0], by=by)
    for selector, rows in [
        ("a=b=c=d", SOUTH),
        ("day=2024-02", month.month == 2),
        ("age=under 20", by["age"] < 20),
    ]:
        assert figures(report.check(f"n[{selector}] > 0"))[0, 0] == rows.sum()
    assert figures(report.check("n[age=*] > 0"))[:, 0].tolist() == [300] * 5


def test_a_lazy_frame_has_classes_and_subgroups_too():
    frame = pl.DataFrame({"y": Y, "p": SCORES[0], "region": REGION})
    required = "recall[*] > 0", "recall[region=south] > 0", "roc_auc[region=south] > 0"
    eager, lazy = (
        Report.from_frame(one, y_true="y", y_score="p", by="region")
        for one in (frame, frame.lazy())
    )
    np.testing.assert_allclose(
        *(figures(r.check(*required))[:, 0] for r in (eager, lazy)), atol=1e-3
    )
    with pytest.raises(InputError, match="needs the rows"):
        lazy.check("log_loss[region=south] < 1")


def test_a_long_check_lists_its_failures_first():
    y = np.repeat(np.arange(200), 40)
    result = Report(y, np.where(y >= 180, 0, y)).check("recall[*] >= 0.5")
    assert len(result.table) == 200
    assert "180 of 200 requirements met (the worst 50 are listed)" in str(result)
    assert "recall[180]" in str(result).splitlines()[2]
    assert repr(result).endswith("; and 12 more>")


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ("recall[cta] > 0", "names no class.*Did you mean 'cat'"),
        ("recall[] > 0", "names no class"),
        ("recall[cat > 0", "cannot be read"),
        ("recall[cat] > 0; print(1)", "cannot be read"),
        ("accuracy[cat] > 0", "a single class has no accuracy"),
        ("roc_auc[cat] > 0", "It needs scores"),
        ("accuracy[region=suoth] > 0", "no subgroup of 'region'.*Did you mean 'south'"),
        ("accuracy[town=x] > 0", "no class or subgroup.*'region'"),
        ("recall[region=north] > 0", "both a class and a subgroup"),
        ("recall[region=south] > 0", "no single recall"),
    ],
)
def test_brackets_that_name_nothing_are_refused(requirement, message):
    names = np.array(["cat", "dog", "region=north"])
    report = Report(names[K], names[TOP[0]], by={"region": REGION})
    for judged in (report, compare({"a": report, "b": report})):
        with pytest.raises(InputError, match=message):
            judged.check(requirement)
    assert report.check('recall["region=north"] > 0', 'accuracy[region="north"] > 0')


def test_a_zone_refuses_brackets():
    with pytest.raises(InputError, match="Leave out the brackets"):
        Report(Y, y_score=SCORES[0]).review_zone(0.3, 0.7).check("recall[True] > 0")
