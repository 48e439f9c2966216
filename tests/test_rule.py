"""A rule decides as its report counted, wherever it is taken."""

import json
import pickle
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.special import expit, softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, multilabel_confusion_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from accviz import DecisionRule, InputError, Report

SAMPLES = Path(__file__).parent / "samples"
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 3))
CODES = (X[:, 0] + RANDOM.normal(size=300) > 0.5).astype(int)
SPAM = np.array(["ham", "spam"])[CODES]
SCORES = expit(X[:, 0]).round(1)  # many ties, and some at each threshold
PETS = np.array(["cat", "dog", "eel"])
THREE = (X + RANDOM.normal(size=X.shape)).argmax(axis=1)
CHANCES = softmax(X.round(), axis=1)  # ties between classes
MARKS = X + RANDOM.normal(size=X.shape) > 0


def assert_as_counted(report, y_true, predicted):
    matrix = report.confusion_matrix()
    labels = matrix.index.tolist()
    kept = pd.notna(predicted)
    recounted = confusion_matrix(np.asarray(y_true)[kept], predicted[kept].tolist(), labels=labels)
    assert recounted.tolist() == matrix.to_numpy().tolist()


def run_python(script, folder):
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), (3, 7), ("a ", "猫")], ids=str)
@pytest.mark.parametrize("positive", [0, 1])
def test_a_binary_rule_answers_in_the_users_labels(labels, positive, tmp_path):
    y = [labels[code] for code in CODES]
    report = Report(y, y_score=SCORES, pos_label=labels[positive], threshold=0.3)
    predicted = DecisionRule.load(report.rule().save(tmp_path / "rule")).predict(SCORES)
    assert predicted.tolist() == [labels[positive if s >= 0.3 else 1 - positive] for s in SCORES]
    assert {type(label) for label in predicted.tolist()} == {type(labels[0])}
    assert_as_counted(report, y, predicted)


@pytest.mark.parametrize(
    "contain",
    [
        list,
        lambda s: s[:, None],
        lambda s: pd.Series(s, index=np.arange(len(s))[::-1]),
        pd.array,
        pl.Series,
        pa.array,
        lambda s: np.column_stack([1 - s, s]),
        lambda s: pd.DataFrame({"spam": s, "ham": 1 - s}),
        lambda s: pl.DataFrame({"p_spam": s, "p_ham": 1 - s}),
    ],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_any_container_and_float_type_is_decided_as_numpy_compares_it(contain, dtype):
    scores = SCORES.astype(dtype)
    assert (scores == dtype(0.7)).any()  # in float32 these are under the float64 0.7
    report = Report(SPAM, y_score=contain(scores), threshold=0.7)
    predicted = report.rule().predict(contain(scores))
    assert ((predicted == "spam") == (scores >= dtype(0.7))).all()
    assert_as_counted(report, SPAM, predicted)


def test_two_columns_of_margins_score_as_their_difference():
    report = Report(SPAM, y_score=X[:, :2], threshold=0.4)
    predicted = report.rule().predict(X[:, :2])
    assert ((predicted == "spam") == (X[:, 1] - X[:, 0] >= 0.4)).all()
    assert_as_counted(report, SPAM, predicted)


@pytest.mark.parametrize("scores", [CHANCES, CHANCES.astype(np.float32), X.round()])
@pytest.mark.parametrize("classes", [None, ["eel", "cat", "dog"]])
def test_a_multiclass_rule_defers_what_the_report_deferred(scores, classes):
    report = Report(PETS[THREE], y_score=scores, classes=classes, threshold=0.5)
    predicted = report.rule().predict(scores)
    top = np.array(classes or PETS, object)[scores.argmax(axis=1)]
    assert predicted.tolist() == np.where(scores.max(axis=1) >= 0.5, top, None).tolist()
    assert pd.isna(predicted).sum() == report.classification_report()["deferred"].sum() > 0
    assert_as_counted(report, PETS[THREE], predicted)


def test_named_columns_may_come_in_any_order_and_ties_still_fall_as_they_did():
    frame = pd.DataFrame(CHANCES, columns=PETS)[["dog", "eel", "cat"]]
    report = Report(PETS[THREE], y_score=frame, classes=PETS)
    for passed in (
        frame,
        frame.to_numpy(),
        frame[["cat", "eel", "dog"]],
        frame.add_prefix("p_"),
    ):
        assert_as_counted(report, PETS[THREE], report.rule().predict(passed))
    with pytest.raises(InputError, match="only some are"):
        report.rule().predict(frame.set_axis(["cat", "fox", "dog"], axis=1))


def test_a_multilabel_rule_marks_each_label_in_the_reports_order():
    truth, scores = pd.DataFrame(MARKS, columns=PETS), pd.DataFrame(expit(X), columns=PETS)
    order = ["eel", "cat", "dog"]
    report = Report(truth, y_score=scores, classes=order, threshold=0.6)
    for passed in (scores, scores.to_numpy(), scores[["dog", "cat", "eel"]]):
        cells = multilabel_confusion_matrix(truth[order], report.rule().predict(passed))
        assert cells.reshape(3, 4).tolist() == report.confusion_matrix().to_numpy().tolist()


def test_a_class_that_the_model_never_saw_needs_no_column(tmp_path):
    model = LogisticRegression().fit(X[THREE < 2], THREE[THREE < 2])
    report = Report.from_estimator(model, X, THREE)
    rule = DecisionRule.load(report.rule().save(tmp_path / "rule"))
    assert_as_counted(report, THREE, rule.predict(model.predict_proba(X)))


def test_a_rule_from_a_lazy_frame_decides_the_raw_scores():
    frame = pl.DataFrame({"y": SPAM, "score": expit(X[:, 0])})
    report = Report.from_frame(frame.lazy(), y_true="y", y_score="score", threshold=0.3)
    assert_as_counted(report, SPAM, report.rule().predict(frame["score"]))


@pytest.mark.parametrize(
    ("marker", "kind"),
    [(-1, "i"), (np.int8(-1), "i"), (None, "O"), ("ask", "O"), (pd.NA, "O"), ((1, 2), "O")],
    ids=repr,
)
def test_the_caller_chooses_the_mark_of_a_deferred_row(marker, kind):
    rule = Report(THREE, y_score=CHANCES).rule(0.6)
    predicted = rule.predict([[0.1, 0.1, 0.8], [0.4, 0.3, 0.3]], deferred=marker)
    assert (predicted[0], predicted.dtype.kind) == (2, kind)
    assert predicted[1] is marker or predicted[1] == marker
    with pytest.raises(InputError, match="which is a class"):
        rule.predict(CHANCES, deferred=0)


def test_no_rows_get_no_answers():
    assert Report(SPAM, y_score=SCORES).rule().predict([]).shape == (0,)
    assert Report(THREE, y_score=CHANCES).rule().predict(CHANCES[:0]).shape == (0,)
    assert Report(MARKS, y_score=expit(X)).rule().predict(X[:0]).shape == (0, 3)


@pytest.mark.parametrize(
    ("task", "scores", "cause"),
    [
        ("binary", [0.2, np.nan], "missing at position 1"),
        ("binary", [0.2, np.inf], "infinite"),
        ("binary", ["0.2"], "text"),
        ("binary", 0.2, "single float"),
        ("binary", [-2.0, 3.0], "runs from -2 to 3"),
        ("binary", [[0.2, 0.3, 0.5]], "a column for each"),
        ("multiclass", [0.2, 0.3, 0.5], "a column for each"),
        ("multiclass", [[0.2, 0.3, 0.1]], "sums to 0.6"),
        ("multilabel", [[0.2, 3, 0.1]], "chosen on probabilities"),
    ],
)
def test_scores_of_another_kind_or_shape_are_refused(task, scores, cause):
    with pytest.raises(InputError, match=cause):
        DecisionRule.load(SAMPLES / f"rule_1_{task}.json").predict(scores)


def test_a_report_that_no_threshold_reproduces_has_no_rule():
    for report in (
        Report(SPAM, SPAM),
        Report(SPAM, SPAM, y_score=SCORES),
        Report(THREE, THREE, y_score=CHANCES),
    ):
        with pytest.raises(InputError, match="rule needs"):
            report.rule()


def test_a_rule_keeps_the_figures_of_its_threshold_and_moves_nothing():
    report = Report(SPAM, y_score=SCORES)
    rule = report.rule(0.8)
    assert report.threshold == 0.5
    assert rule.metrics["recall"] == pytest.approx((SCORES[CODES == 1] >= 0.8).mean())
    assert report.rule(2).metrics["precision"] is None


@pytest.mark.parametrize("pos_label", ["ham", "spam"])
@pytest.mark.parametrize(
    ("model", "method", "threshold"),
    [
        (LogisticRegression(), "predict_proba", 0.3),
        (LogisticRegression(), "decision_function", -0.7),
        (make_pipeline(StandardScaler(), LinearSVC()), "decision_function", 0.2),
        (RandomForestClassifier(4, random_state=0), "predict_proba", None),  # ties at 0.5
    ],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_wrapped_model_and_its_raw_scores_give_what_the_report_counted(
    model, method, threshold, pos_label, dtype
):
    rows = pd.DataFrame(X.astype(dtype), columns=list("abc"))
    model.fit(rows[:150], SPAM[:150])
    before = pickle.dumps(model)
    report = Report.from_estimator(
        model, rows, SPAM, response_method=method, pos_label=pos_label, threshold=threshold
    )
    for rule_threshold in (report.threshold, report.best_threshold("f1")):
        report.threshold = rule_threshold
        predicted = report.rule().wrap(model).predict(rows)
        assert predicted.tolist() == report.rows()["y_pred"].sort_index().tolist()
        assert predicted.tolist() == report.rule().predict(getattr(model, method)(rows)).tolist()
        assert_as_counted(report, SPAM, predicted)
    assert pickle.dumps(model) == before


def test_a_rule_from_bare_scores_wraps_the_method_of_their_kind():
    model = LogisticRegression().fit(X, CODES)
    for scores in (model.predict_proba(X)[:, 1], model.decision_function(X)):
        rule = Report(CODES, y_score=scores).rule(0.3)
        assert (rule.wrap(model).predict(X) == (scores >= 0.3)).all()


def test_wrap_refuses_what_would_decide_differently():
    model = LogisticRegression().fit(X, CODES)
    report = Report.from_estimator(model, X, CODES)
    as_margins = Report.from_estimator(model, X, CODES, score_kind="margin")

    class Homemade:
        classes_, predict, predict_proba = model.classes_, model.predict, model.predict_proba

    for rule, estimator, cause in [
        (Report(THREE, y_score=CHANCES).rule(), model, "for binary rules"),
        (report.rule(), LogisticRegression(), "not fitted"),
        (report.rule(), LogisticRegression().fit(X, SPAM), "has the classes 'ham'"),
        (report.rule(), LinearSVC().fit(X, CODES), "no predict_proba"),
        (report.rule(), Homemade(), "not a scikit-learn classifier"),
        (report.one_vs_rest(1).rule(), model, "the rule has False, True"),
        (as_margins.rule(), model, "score_kind"),
    ]:
        with pytest.raises(InputError, match=cause):
            rule.wrap(estimator)


def test_a_wrapped_model_unpickles_where_accviz_cannot_be_imported(tmp_path):
    model = LogisticRegression().fit(X, SPAM)
    rule = Report.from_estimator(model, X, SPAM).rule(0.2)
    (tmp_path / "model").write_bytes(pickle.dumps((rule.wrap(model), X)))
    script = (
        "import json, pickle, sys; sys.modules['accviz'] = None;"
        "model, X = pickle.load(open('model', 'rb')); print(json.dumps(model.predict(X).tolist()))"
    )
    expected = np.where(model.predict_proba(X)[:, 1] >= 0.2, "spam", "ham")
    assert run_python(script, tmp_path) == expected.tolist()


def test_a_saved_rule_decides_alike_in_a_fresh_process(tmp_path):
    cases = [(SPAM, expit(X[:, 0])), (PETS[THREE], CHANCES), (MARKS, X)]
    expected = []
    for i, (y, scores) in enumerate(cases):
        rule = Report(y, y_score=scores).rule(float(scores[:3].max()))  # needs all 17 digits
        assert DecisionRule.load(rule.save(tmp_path / f"{i}.json")) == rule
        np.save(tmp_path / f"{i}.npy", scores)
        expected.append(rule.predict(scores).tolist())
    script = (
        "import json, numpy; from accviz import DecisionRule as Rule; print(json.dumps("
        "[Rule.load(f'{i}.json').predict(numpy.load(f'{i}.npy')).tolist() for i in range(3)]))"
    )
    assert run_python(script, tmp_path) == expected


SAMPLE_REPORTS = {
    "binary": lambda: Report(["ham", "ham", "spam", "spam"], y_score=[0.1, 0.4, 0.35, 0.8]),
    "multiclass": lambda: Report(
        [0, 1, 2], y_score=[[8, 1, 1], [2, 3, 5], [1, 2, 7]] / np.float64(10)
    ),
    "multilabel": lambda: Report(
        [[1, 0, 1], [0, 1, 1]], y_score=[[0.9, 0.2, 0.4], [0.7, 0.8, 0.6]]
    ),
}


@pytest.mark.parametrize(
    ("task", "scores", "answers"),
    [
        ("binary", [0.59, 0.6], ["ham", "spam"]),
        ("multiclass", [[0.2, 0.6, 0.2], [0.5, 0.3, 0.2]], [1, None]),
        ("multilabel", [[0.6, 0.1, 0.9]], [[1, 0, 1]]),
    ],
)
def test_files_of_format_1_are_read_and_format_3_is_written(task, scores, answers, tmp_path):
    sample = SAMPLES / f"rule_1_{task}.json"
    assert DecisionRule.load(sample).predict(scores).tolist() == answers
    then = json.loads(sample.read_text())
    now = json.loads(SAMPLE_REPORTS[task]().rule(0.6).save(tmp_path / "rule").read_text())
    for name, value in then.pop("metrics").items():
        assert now["metrics"][name] == pytest.approx(value)
    assert {key: now[key] for key in then} == then | {"format": 3}


def test_a_file_holds_every_attribute_of_a_rule(tmp_path):
    scores, names = SCORES.astype(np.float32), ["ham", "spam"]
    report = Report(CODES, y_score=scores, class_names=names, prevalence=0.1)
    rule = report.review_zone(min_recall=0.9).rule()
    path = rule.save(tmp_path / "rule.json")
    assert list(json.loads(path.read_text())) == ["kind", "format", *asdict(rule)]
    assert asdict(DecisionRule.load(path)) == asdict(rule)


def edited(tmp_path, task="binary", **changes):
    record = json.loads((SAMPLES / f"rule_1_{task}.json").read_text()) | changes
    path = tmp_path / "rule.json"
    path.write_text(json.dumps({key: value for key, value in record.items() if value is not ...}))
    return path


@pytest.mark.parametrize(
    ("task", "key", "values"),
    [
        ("binary", "kind", [..., "other"]),
        ("binary", "format", [..., 0, "1", True, 1.5]),
        ("binary", "threshold", [..., None, "0.6", True, np.nan, np.inf, 10**400, [0.6]]),
        ("binary", "classes", [..., "ab", [], ["spam"], ["a", "a"], ["spam", 1], [[1], [2]]]),
        ("binary", "pos_label", [..., None, "eggs", ["spam"]]),
        ("binary", "score_kind", [..., "odds", {}, "logit"]),  # logits need format 2
        ("binary", "response_method", [..., "__reduce__", []]),
        ("binary", "score_columns", [..., ["spam"], ["ham", "eggs"]]),
        ("binary", "metrics", [..., [], {"recall": "high"}]),
        ("multiclass", "pos_label", [1]),
        ("multiclass", "score_columns", [[False, True], [0, 1, 3]]),
        ("multilabel", "score_columns", [[0, 1]]),
        ("multilabel", "threshold", [[0.5, 0.5, 0.5]]),  # a list needs format 2
    ],
)
def test_a_damaged_field_is_named(tmp_path, task, key, values):
    for value in values:
        with pytest.raises(InputError, match=f'damaged.*"{key}"'):
            DecisionRule.load(edited(tmp_path, task, **{key: value}))


def test_a_file_that_is_cut_short_or_is_no_rule_is_refused(tmp_path):
    whole, path = (SAMPLES / "rule_1_binary.json").read_bytes().strip(), tmp_path / "rule.json"
    with pytest.raises(InputError, match="cannot be read"):
        DecisionRule.load(path)
    twice = whole.replace(b'"task"', b'"threshold": 0.1, "task"')
    others = [twice, b"[]", b"[" * 100_000, pickle.dumps({}), whole.replace(b"binary", b"ternary")]
    for content in [*(whole[:end] for end in range(0, len(whole), 37)), *others]:
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            DecisionRule.load(path)


def test_a_newer_format_asks_for_an_upgrade_and_a_new_key_does_not(tmp_path):
    with pytest.raises(InputError, match=r"version 4.*Upgrade accviz"):
        DecisionRule.load(edited(tmp_path, format=4, threshold=...))
    rule = DecisionRule.load(SAMPLES / "rule_1_binary.json")
    assert DecisionRule.load(edited(tmp_path, owner="x", threshold=1)) == replace(rule, threshold=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_a_windows_editor_saved_again_is_read(tmp_path, encoding):
    sample, path = SAMPLES / "rule_1_binary.json", tmp_path / "rule.json"
    path.write_text(sample.read_text(), encoding, newline="\r\n")
    assert DecisionRule.load(path) == DecisionRule.load(sample)


@pytest.mark.parametrize(
    ("classes", "columns"),
    [(["ham", "spam"], ["spam", "ham"]), ([0, 1], ["p_1", "p_0"]), ([False, True], [True, False])],
)
def test_one_row_of_named_scores_is_one_row(classes, columns):
    rule = Report(classes, y_score=[0.1, 0.8]).rule()
    row = pd.DataFrame([[0.1, 0.9]], columns=columns).iloc[0]
    assert rule.predict(row).tolist() == rule.predict(row.to_dict()).tolist() == classes[:1]


def test_one_row_of_three_classes_is_one_row_and_a_doubtful_pair_is_two_with_a_warning():
    scores = pd.DataFrame(np.eye(3), columns=list("abc"))
    assert Report(list("abc"), y_score=scores).rule().predict(scores.iloc[1]).tolist() == ["b"]
    rule = Report([0, 1], y_score=[0.1, 0.8]).rule()
    for pair in ([0.9, 0.1], pd.Series([0.9, 0.1]), pd.Series([0.9, 0.2], ["ann", "bob"])):
        assert rule.predict(pair).tolist() == [1, 0]
    with pytest.warns(UserWarning, match="read as two rows"):
        assert rule.predict(pd.Series([0.9, 0.1], ["no", "yes"])).tolist() == [1, 0]


@pytest.mark.filterwarnings("error")
def test_a_lone_column_that_is_named_after_the_other_class_gets_a_warning():
    rule = Report(["ham", "spam"], y_score=[0.1, 0.8]).rule()
    assert rule.predict(pd.Series([0.9], name="p_spam")).tolist() == ["spam"]
    for scores in ({"ham": 0.9}, pd.DataFrame({"p_ham": [0.9]}), pl.Series("ham", [0.9])):
        with pytest.warns(UserWarning, match="read as the score of 'spam'"):
            assert rule.predict(scores).tolist() == ["spam"]
    unnamed = pd.Series([0.1, 0.8], name="0")
    assert Report([0, 1], y_score=unnamed).rule().predict(unnamed).tolist() == [0, 1]


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_the_container_of_narrow_scores_makes_no_difference(dtype, tmp_path):
    y, scores = [0, 0, 0, 1, 1, 1], np.array([0.6, 0.65, 0.69, 0.7, 0.7, 0.9], dtype)
    report = Report(y, y_score=scores, goal={"min_recall": 1})
    rule = DecisionRule.load(path := report.rule().save(tmp_path / "rule.json"))
    for passed in (
        scores,
        scores.tolist(),
        scores.astype(float),
        [0.6, 0.65, 0.69, 0.7, 0.7, 0.9],
    ):
        assert rule.predict(passed).tolist() == y
    record = json.loads(path.read_text())
    assert (record["format"], record["threshold"], record.pop("score_type")) == (3, 0.7, dtype)
    path.write_text(json.dumps(record | {"format": 1}))  # as an older release saved it
    old = DecisionRule.load(path).predict(np.float32([0.7]).tolist())
    assert old.tolist() == [0]


def in_format_3(sample):
    return sample.read_text().replace('"format": 2', '"format": 3')


def test_the_sample_of_format_2_decides_as_it_did_and_is_what_is_saved(tmp_path):
    sample = SAMPLES / "rule_2_multilabel.json"
    rule = DecisionRule.load(sample)
    assert rule.predict([[0.3, 0.3], [0.6, 0.1]]).tolist() == [[0, 1], [1, 0]]
    assert rule.save(tmp_path / "again.json").read_text() == in_format_3(sample)


def test_the_sample_of_a_rule_on_logits_decides_as_it_did_and_is_what_is_saved(tmp_path):
    sample = SAMPLES / "rule_2_logits.json"
    rule = DecisionRule.load(sample)
    assert rule.predict([-1.0, -0.8]).tolist() == [0, 1]  # 0.27 and 0.31, against 0.3
    assert rule.save(tmp_path / "again.json").read_text() == in_format_3(sample)


def test_a_confidence_beside_columns_of_scores_is_refused():
    scores = np.eye(3)[[0, 1, 2, 0]] * 0.7 + 0.1
    rule = Report([0, 1, 2, 1], y_score=scores).rule()
    with pytest.raises(InputError, match="confidence goes with one predicted label per row"):
        rule.predict(scores, confidence=[0.8] * 4)


def test_a_report_that_awaits_a_threshold_gives_a_rule_at_one():
    scores = np.array([[0.7, 0.2, 0.1], [0.2, 0.5, 0.3], [0.1, 0.3, 0.6], [0.4, 0.35, 0.25]])
    one_of_many = Report([0, 1, 2, 1], y_score=scores).one_vs_rest(1)
    by_label = Report(scores > 0.32, y_score=scores, threshold=[0.3, 0.3, 0.4])
    assert one_of_many.rule(0.3).threshold == by_label.rule(0.3).threshold == 0.3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("threshold", ["x", "0.5", [0.5], {0: 0.5}, np.nan], ids=repr)
def test_a_rule_at_what_is_no_number_is_refused(threshold):
    with pytest.raises(InputError, match="threshold"):
        Report([0, 1], y_score=[0.2, 0.7]).rule(threshold)
