"""A gate judges the metric and the decisions that were meant, and only on input that is sound."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

from accviz import InputError, Report, compare
from accviz._findings.doubts import INPUT_DOUBTS
from accviz._metrics.names import ALIASES
from tests import kinds
from tests.inputs.reading import codes, refusal, value
from tests.pages import searchable

Y, P = kinds.binary_rows(640)
GUESS = (P >= 0.5).astype(int)
THREE, CHANCES = kinds.multiclass_rows(3, 600)
TOP = CHANCES.argmax(axis=1)
WORDS = np.array(["no", "No", "yes"])
MASK = np.array([0, 1, 255])
SHUFFLED = pd.Series(Y, np.arange(640)[::-1])

# The warning, a report that has it, and the same rows after following its cure.
DOUBTS = [
    ("scores-inverted", Report(Y, y_score=-P), Report(Y, y_score=P)),
    (
        "labels-differ",
        Report(WORDS[THREE], WORDS[TOP]),
        Report(WORDS[THREE], WORDS[TOP], classes=WORDS),
    ),
    (
        "labels-differ",
        Report(THREE, (TOP + 1) % 3),
        Report(THREE, (TOP + 1) % 3, classes=[0, 1, 2]),
    ),
    (
        "index-mismatch",
        Report(SHUFFLED, pd.Series(GUESS)),
        Report(SHUFFLED.reset_index(drop=True), pd.Series(GUESS)),
    ),
    ("padding-label", Report(MASK[THREE], MASK[TOP]), Report(MASK[THREE], MASK[TOP], classes=MASK)),
    (
        "shape-guessed",
        Report(np.split(Y, 20), np.split(GUESS, 20)),
        Report(np.split(Y, 20), np.split(GUESS, 20), task="multilabel"),
    ),
]


@pytest.mark.parametrize("on", ["interval", "value"])
@pytest.mark.parametrize(("code", "doubtful", "cleared"), DOUBTS, ids=[row[0] for row in DOUBTS])
def test_nothing_passes_on_doubtful_input_until_the_doubt_is_cleared(code, doubtful, cleared, on):
    result = doubtful.check("n >= 1", "accuracy <= 1", "n < 1", on=on)
    assert result.table["outcome"].tolist() == ["unsure", "unsure", "fail"]
    texts = str(result), repr(result), result.to_markdown(), result.table["reason"][0]
    assert all(code in text and "too few of them" not in text for text in texts)
    assert cleared.check("n >= 1", "accuracy <= 1", on=on)
    assert not compare({"old": doubtful, "new": doubtful}).check("accuracy >= -1", on=on)


def test_every_doubt_is_among_those_cases():
    assert {code for code, *_ in DOUBTS} == set(INPUT_DOUBTS)


def test_a_worse_model_does_not_win_against_a_baseline_that_is_misread():
    new = Report(Y, y_score=0.2 * P + 0.8 * P[::-1])
    both = compare({"old": Report(Y, y_score=1 - P), "new": new})
    assert (both.winner, both.to_dict()["winner"]) == (None, None)
    assert "by more than noise" not in str(both)
    assert "“old” look reversed" in str(both.check("roc_auc >= -0.01", "no warnings"))
    assert compare({"old": Report(Y, y_score=P), "new": new}).winner == "old"


@pytest.mark.parametrize(
    ("scores", "cure", "follow"),
    [(9 - 5 * P, "negate them", np.negative), (1 - P, "subtract them from 1", lambda p: 1 - p)],
)
def test_the_cure_for_a_low_score_that_means_positive_keeps_the_class(scores, cure, follow):
    assert cure in Report(Y, y_score=scores).findings()[0].message
    assert "scores-inverted" not in codes(Report(Y, y_score=follow(scores)))


@pytest.mark.parametrize(("alias", "name"), [*ALIASES.items(), ("F1", "f1")])
def test_another_name_of_a_metric_works_wherever_one_is_named(alias, name):
    report = Report(Y, y_score=P)
    both = compare({"old": Report(Y, y_score=P.round(1)), "new": report}, metric=alias.upper())
    assert report.check(f"{alias.title()} >= 0.5").table["value"][0] == value(report, name)
    assert both.metric == name
    assert both.pairs(alias).equals(both.pairs(name))
    assert both.check(f"{alias} >= 0").table["value"][0] == both.pairs()["difference"][0]


def test_also_in_a_goal():
    report = Report(Y, y_score=P, goal={"min_sensitivity": 0.9})
    assert report.goal == {"min_recall": 0.9}
    assert report.best_threshold("PPV") == report.best_threshold("precision")
    assert Report(Y, y_score=P, goal={"maximize": "TNR"}).goal == {"maximize": "specificity"}
    with refusal("twice"):
        report.goal = {"min_sensitivity": 0.9, "min_recall": 0.8}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[(name, None) for name in ("fnr", "false_negative_rate", "f2", "recall_micro", "fdr")],
        *[(name, None) for name in ("true_positive_rate", "f1_unweighted", "inaccuracy")],
        ("sensitivty", "recall"),
        ("precison", "precision"),
        ("macro_f1", "f1_macro"),
        ("rocauc", "roc_auc"),
    ],
)
def test_only_a_misspelling_is_corrected(typed, meant):
    report = Report(Y, y_score=P)
    for ask in (report.check, lambda _: compare({"a": report, "b": report}, metric=typed)):
        with pytest.raises(InputError) as refused:
            ask(f"{typed} >= 0.5")
        assert (f"Did you mean {meant!r}" if meant else "Choose from") in str(refused.value)
        assert meant or "Did you mean" not in str(refused.value)


def test_a_metric_of_one_class_among_many_is_refused_with_cures_that_work():
    report = Report(THREE, TOP)
    with refusal(r"no single recall\. Use recall_macro\..*as in recall\[0\]"):
        report.check("sensitivity >= 0.5")
    assert report.check("recall_macro >= 0.5")
    assert report.check("recall[0] >= 0.5")
    assert report.one_vs_rest(2).check("sensitivity >= 0.5")


def lazily(y, scores):
    columns = {f"p_{i}": column for i, column in enumerate(scores.T)}
    frame = pl.DataFrame({"y": y, **columns}).lazy()
    return Report.from_frame(frame, y_true="y", y_score=list(columns))


@pytest.mark.parametrize("n_classes", [4, 12])
@pytest.mark.parametrize("make", [lambda y, scores: Report(y, y_score=scores), lazily])
def test_one_class_of_many_keeps_the_model_s_decisions_until_its_score_is_cut(make, n_classes):
    y, scores = kinds.multiclass_rows(n_classes, 900)
    report, class_scores, is_true = make(y, scores), scores[:, 2], y == 2
    one = pickle.loads(pickle.dumps(report.one_vs_rest(2)))
    for metric in ("recall", "precision"):
        assert value(one, metric) == report.classification_report().loc[2, metric]
    assert value(one, "roc_auc") == pytest.approx(
        metrics.roc_auc_score(is_true, class_scores), abs=0.002
    )
    assert one.threshold is None
    assert "scores-disagree" not in codes(one)
    assert "the model’s own predictions" in str(one)
    assert "ROC AUC is" in searchable(one.to_html())
    with refusal("Set the report's threshold or goal"):
        one.rule()

    best = one.best_threshold(min_recall=0.9)
    one.goal = {"min_recall": 0.9}
    assert one.threshold == best
    one = report.one_vs_rest(2)
    one.threshold = 0.3
    assert (
        value(one, "recall")
        == one.rule().metrics["recall"]
        == (class_scores[is_true] >= 0.3).mean()
    )
    assert "predicted from its own score" in str(one)


def test_one_class_of_two_models_is_compared_on_their_own_decisions():
    timid = CHANCES**0.2 / (CHANCES**0.2).sum(axis=1, keepdims=True)  # the same top class
    ones = {n: Report(THREE, y_score=s).one_vs_rest(1) for n, s in [("a", CHANCES), ("b", timid)]}
    assert compare(ones).pairs("recall")["difference"][0] == 0
    assert (compare(ones, goal={"min_recall": 0.95}).metrics().loc["recall"] >= 0.95).all()
    assert ones["a"].plot("gains")


@pytest.mark.parametrize("metric", ["log_loss", "error_rate"])
def test_no_worse_written_the_wrong_way_round_does_not_pass_a_worse_model(metric):
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.5
    scores = (1 / (1 + np.exp(-rng.normal(d * (y - 0.5)))) for d in (3, 2.5))
    old, worse = (Report(y, y_score=p, by={"half": np.arange(4000) % 2}) for p in scores)
    both = compare({"old": old, "new": worse})
    result = both.check(f"{metric} >= -0.01")
    assert not result
    assert "lower is better: require <= 0.01" in repr(result)
    assert both.check(f"{metric} >= -0.01", f"{metric} <= 0.2")
    assert not both.check(f"{metric} >= -0.01", f"{metric}[half=0] <= 0.2")
    assert both.check(f"{metric} > 0")
    assert "higher is better: require >= -0.01" in repr(both.check("roc_auc <= 0.01"))
    assert compare({"worse": worse, "old": old}).check("roc_auc <= 0.2", f"{metric} >= -0.5")
    assert compare({"old": old, "same": old}).check(f"{metric} >= -0.01")
