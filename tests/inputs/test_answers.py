"""Logits, a label with its confidence, and answers that are none of the classes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import metrics

from accviz import DecisionRule, Report, compare
from tests import kinds
from tests.inputs.reading import assert_same_numbers, cells, codes, refusal, value

Y, P = kinds.multiclass_rows(3, 600)
GUESS, SURE = P.argmax(axis=1), P.max(axis=1)
BIT, CHANCE = kinds.binary_rows(600)
FLAG, BIT_SURE = (CHANCE >= 0.5).astype(int), np.maximum(CHANCE, 1 - CHANCE)
LABEL_Y, LABEL_P = kinds.multilabel_rows()
NAMES = ["cat", "dog", "owl"]
TRUTH, ANSWER = kinds.language_model_rows()
SHIFT = np.random.default_rng(0).normal(0, 5, (600, 1))

LOGITS = {
    "softmax": (Y, np.log(P) + SHIFT, P),
    "sigmoid": (BIT, special.logit(CHANCE), CHANCE),
    "two columns": (BIT, np.log(np.c_[1 - CHANCE, CHANCE]) + SHIFT, CHANCE),
    "multilabel": (LABEL_Y, special.logit(LABEL_P), LABEL_P),
}


@pytest.mark.parametrize(("true", "logits", "chances"), LOGITS.values(), ids=LOGITS)
def test_logits_give_the_report_and_the_rule_of_their_probabilities(
    true, logits, chances, tmp_path
):
    report = Report(true, y_score=logits, score_kind="logit")
    reference = Report(true, y_score=chances)
    pd.testing.assert_frame_equal(report.metrics(), reference.metrics())
    rule = DecisionRule.load(report.rule(0.7).save(tmp_path / "rule.json"))
    assert rule.score_kind == "logit"
    assert rule.predict(logits).tolist() == reference.rule(0.7).predict(chances).tolist()


def test_a_masked_logit_is_a_probability_of_zero():
    report = Report([0, 1], y_score=[[0, 0, -np.inf], [-np.inf, 0, -np.inf]], score_kind="logit")
    assert value(report, "log_loss") == pytest.approx(np.log(2) / 2)


def test_sure_logits_in_half_precision_do_not_tie():
    logits = np.float16([20, 21, 22, 23])
    assert value(Report([0, 0, 1, 1], y_score=logits, score_kind="logit"), "roc_auc") == 1


def test_a_binary_confidence_gives_back_the_probability():
    report, reference = Report(BIT, FLAG, confidence=BIT_SURE), Report(BIT, y_score=CHANCE)
    pd.testing.assert_frame_equal(report.metrics(), reference.metrics())
    assert value(report, "roc_auc") == pytest.approx(metrics.roc_auc_score(BIT, CHANCE))
    decided = report.rule(0.2).predict(FLAG, confidence=BIT_SURE)
    assert decided.tolist() == (CHANCE >= 0.2).tolist()


def test_a_confidence_of_one_half_keeps_its_prediction():
    assert cells(Report([0, 1], [0, 1], confidence=[0.5, 0.5])) == [[1, 0], [0, 1]]


@pytest.mark.parametrize("floor", [0, 0.6, 0.9])
def test_any_other_confidence_is_a_floor(floor):
    report = Report(Y, GUESS, confidence=SURE, threshold=floor)
    full = Report(Y, y_score=P, threshold=floor)
    assert set(full.metrics().index) - set(report.metrics().index) == {
        "roc_auc",
        "log_loss",
        "brier",
    }
    pd.testing.assert_frame_equal(report.metrics(), full.metrics().loc[report.metrics().index])
    pd.testing.assert_frame_equal(report.calibration(), full.calibration())
    assert report.low_confidence() == full.low_confidence()
    decided = report.rule().predict(GUESS, confidence=SURE, deferred=-1)
    assert decided.tolist() == np.where(floor <= SURE, GUESS, -1).tolist()


def test_a_confidence_under_one_half_is_no_probability_of_two_classes():
    report = Report(BIT, FLAG, confidence=2 * BIT_SURE - 1, threshold=0.5)
    assert value(report, "coverage") == pytest.approx((BIT_SURE >= 0.75).mean())
    assert "roc_auc" not in report.metrics().index


@pytest.mark.parametrize("ask", [lambda r: r.top_k_accuracy(2), lambda r: r.plot("roc")])
def test_a_confidence_cannot_say_what_needs_every_score(ask):
    with refusal("score"):
        ask(Report(Y, GUESS, confidence=SURE))


def test_a_saved_rule_takes_the_records_that_its_report_took(tmp_path):
    names = ["NEGATIVE", "POSITIVE"]
    records = [{"label": names[f], "score": s} for f, s in zip(FLAG, BIT_SURE, strict=True)]
    rule = Report(BIT, records, class_names=names).rule(0.2)
    for loaded in (
        DecisionRule.load(rule.save(tmp_path / "rule.json")),
        pickle.loads(pickle.dumps(rule)),
    ):
        assert loaded.predict(records).tolist() == (CHANCE >= 0.2).tolist()
        assert loaded.predict({"label": "NEGATIVE", "score": 0.7}).tolist() == [1]
    with refusal("contains 'NEUTRAL'"):
        rule.predict([{"label": "NEUTRAL", "score": 0.9}])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"confidence": SURE}, "y_pred, which is not given"),
        ({"y_pred": GUESS, "confidence": SURE, "y_score": P}, "Leave one out"),
        ({"y_pred": GUESS, "confidence": P}, "confidence has 3 columns"),
        ({"y_pred": GUESS, "confidence": SURE[1:]}, "confidence has 599"),
        (
            {"y_pred": GUESS, "confidence": SURE, "score_kind": "logit"},
            "the logit of one class alone",
        ),
        ({"y_pred": GUESS, "ignore": [0, 1, 2]}, "leaves no row"),
        ({"y_pred": GUESS, "ignore": np.nan}, 'missing="drop"'),
        ({"y_pred": GUESS, "task": "multi-class"}, "multiclass"),
        ({"y_pred": GUESS, "class_names": NAMES[:2]}, "2 is a label too"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, words):
    with refusal(words):
        Report(Y, **options)


@pytest.mark.parametrize("weights", [None, 1 + np.arange(600) % 4], ids=["unweighted", "weighted"])
@pytest.mark.parametrize("classes", [kinds.MOODS, kinds.MOODS[:2]], ids=["three", "two"])
def test_answers_outside_the_classes_count_as_in_scikit_learn(weights, classes):
    kept = np.isin(TRUTH, classes)
    true, answer, weights = TRUTH[kept], ANSWER[kept], None if weights is None else weights[kept]
    report = Report(true, answer, classes=classes, sample_weight=weights)
    pooled = np.where(np.isin(answer, classes), answer, "other")
    arguments = {"y_true": true, "y_pred": pooled, "sample_weight": weights}
    expected = {
        "accuracy": metrics.accuracy_score(**arguments),
        "mcc": metrics.matthews_corrcoef(**arguments),
        "kappa": metrics.cohen_kappa_score(true, pooled, sample_weight=weights),
        "balanced_accuracy": metrics.recall_score(**arguments, labels=classes, average="macro"),
    }
    for name in ("precision", "recall", "f1"):
        score = getattr(metrics, f"{name}_score")
        for average in ("macro", "weighted"):
            expected[f"{name}_{average}"] = score(**arguments, labels=classes, average=average)
        if len(classes) == 2:
            expected[name] = score(**arguments, labels=classes[1:], average="macro")
    assert {name: value(report, name) for name in expected} == pytest.approx(expected)
    assert (
        cells(report)
        == metrics.confusion_matrix(**arguments, labels=[*classes, "other"])[:-1].tolist()
    )
    assert list(report.confusion_matrix()) == [*classes, "other"]


def test_an_answer_outside_two_classes_is_neither_flagged_nor_cleared():
    report = Report(list("nnnnyyyy"), list("nny?yy??"), classes=["n", "y"])
    names = ["flag_rate", "false_positive_rate", "specificity", "npv"]
    assert [value(report, name) for name in names] == [3 / 8, 1 / 4, 2 / 4, 1]


def test_the_answers_outside_the_classes_can_be_read():
    report = Report(TRUTH, ANSWER, classes=kinds.MOODS)
    strays = ANSWER[~np.isin(ANSWER, kinds.MOODS)]
    for version in (report, pickle.loads(pickle.dumps(report))):
        assert sorted(version.rows(predicted="other")["y_pred"]) == sorted(strays)


def test_a_class_called_other_keeps_its_name():
    report = Report(["cat", "other"], ["?", "other"], classes=["cat", "other"])
    assert cells(report) == [[0, 0, 1], [0, 1, 0]]
    assert report.confusion_matrix().columns.is_unique


def test_a_near_spelling_outside_the_classes_is_pointed_out():
    assert "labels-differ" in codes(Report(["no", "yes"], ["no", "Yes."], classes=["no", "yes"]))


def test_answers_outside_the_classes_are_errors_in_every_analysis():
    half, sure = np.arange(600) % 2, np.linspace(0.2, 1, 600)
    is_right = TRUTH == ANSWER
    report = Report(TRUTH, ANSWER, classes=kinds.MOODS, by=half, groups=np.arange(600) // 3)
    table = report.breakdown().query("metric == 'accuracy'")
    assert list(table["value"]) == pytest.approx([is_right[half == i].mean() for i in (0, 1)])
    floor = Report(TRUTH, ANSWER, classes=kinds.MOODS, confidence=sure, threshold=0.6)
    assert value(floor, "accuracy") == pytest.approx(is_right[sure >= 0.6].mean())
    models = {"a": ANSWER, "b": TRUTH}
    pairs = compare(
        {k: Report(TRUTH, answers, classes=kinds.MOODS) for k, answers in models.items()}
    ).pairs()
    assert abs(pairs["difference"][0]) == pytest.approx(1 - is_right.mean())


def test_a_list_names_the_labels_from_zero():
    report = Report(Y[Y > 0], Y[Y > 0], class_names=NAMES)
    assert report.to_dict()["class_names"] == ["dog", "owl"]
    assert_same_numbers(Report(Y, np.take(NAMES, GUESS), class_names=NAMES), Report(Y, GUESS))


@pytest.mark.parametrize("miscoded", [2 * FLAG - 1, FLAG + 1, FLAG + 5])
def test_classes_do_not_hide_predictions_in_another_code(miscoded):
    assert codes(Report(BIT, miscoded, classes=[0, 1]))[0] == "labels-differ"
    assert "labels-differ" not in codes(Report(BIT, np.r_[-1, FLAG[1:]], classes=[0, 1]))


def test_probabilities_that_are_declared_as_logits_get_a_warning():
    rule = Report(BIT, y_score=special.logit(CHANCE), score_kind="logit").rule()
    with pytest.warns(UserWarning, match="lies from 0 to 1"):
        rule.predict(CHANCE)


def test_calibration_says_how_to_rescale_a_confidence():
    with refusal("Divide percentages by 100"):
        Report(Y, GUESS, confidence=100 * SURE).calibration()


def test_the_white_of_a_black_and_white_mask_is_no_padding():
    assert "padding-label" not in codes(Report(255 * BIT, 255 * FLAG))


def test_names_stand_for_labels_of_text_too_but_never_take_a_label_s_place():
    names = {"neg": "NEGATIVE", "pos": "POSITIVE"}
    report = Report(
        ["pos", "neg"], ["POSITIVE", "NEGATIVE"], confidence=[0.9, 0.8], class_names=names
    )
    assert cells(report) == [[1, 0], [0, 1]]
    assert report.rule().predict(["POSITIVE"], confidence=[0.7]).tolist() == ["pos"]
    swapped = Report(["a", "b"], ["a", "b"], class_names={"a": "b", "b": "a"})
    assert cells(swapped) == [[1, 0], [0, 1]]


def test_a_rule_takes_every_class_of_one_text_as_one_row():
    rule = Report(Y, y_score=P, class_names=NAMES).rule(0.6)
    one = [{"label": name, "score": p} for name, p in zip(NAMES, [0.1, 0.7, 0.2], strict=True)]
    assert rule.predict(one).tolist() == [1]
    assert rule.predict([record | {"score": 0.9} for record in one]).tolist() == [0, 1, 2]
