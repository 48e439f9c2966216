"""Input that could be misread is read rightly, or refused with a cure, which each test follows."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image
from scipy import sparse
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import AdaBoostClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, TunedThresholdClassifierCV
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from accviz import InputError, Report
from accviz._panels.rows.pictures import _small
from tests import kinds
from tests.inputs.reading import assert_same_numbers, cells, codes, refusal, value
from tests.pages import searchable

Y, P = kinds.binary_rows(400)
X, GUESS, GROUPS = P[:, None], (P >= 0.5).astype(int), np.arange(400) // 10
WORDS = np.array(["no", "yes"], object)


def refusal_of(call):
    with pytest.raises(InputError) as refused:
        call()
    return str(refused.value)


def test_a_near_spelling_among_listed_classes_is_an_error_and_not_the_verdict():
    report = Report(WORDS[Y], ["No", *WORDS[GUESS[1:]]], classes=WORDS)
    assert "labels-differ" not in codes(report)
    assert report.to_dict()["verdict"].startswith("Accuracy is")
    assert "In 1 row, it differs from a class only in case" in str(report)
    assert "a binary task" not in str(report)
    mostly = Report(
        ["no", "yes"] * 5,
        [w for x in ("yes", "yes", "YES", "Yes", "yes.") for w in ("no", x)],
        classes=WORDS,
    )
    assert codes(mostly)[0] == "labels-differ"


def test_a_stray_answer_among_the_names_of_numbered_classes_is_an_error():
    report = Report(Y, ["Hmm", *WORDS[Y[1:]]], class_names=WORDS)
    assert (value(report, "n_correct"), list(report.confusion_matrix())) == (399, [0, 1, "other"])


@pytest.mark.parametrize(
    ("labels", "stand_in"), [(WORDS, "no answer"), ([0, 1], -1), ([False, True], -1)]
)
def test_the_cure_for_no_answer_counts_it_as_an_error(labels, stand_in):
    true, answers = np.take(labels, Y), [None] * 40 + np.take(labels, Y[40:]).tolist()
    said = refusal_of(lambda: Report(true, answers, classes=labels))
    assert str(stand_in) in said
    assert "drop" not in said
    filled = [stand_in if answer is None else answer for answer in answers]
    assert value(Report(true, filled, classes=labels), "accuracy") == 0.9


@pytest.mark.parametrize("odd", [{"y_pred": ["Unsure"]}, {"confidence": [0.4]}])
def test_two_classes_keep_their_metrics_under_a_confidence_floor(odd):
    answers = {"y_pred": list(WORDS[GUESS]), "confidence": list(np.maximum(P, 1 - P))}
    answers |= {name: first + answers[name][1:] for name, first in odd.items()}
    report = Report(WORDS[Y], **answers, classes=WORDS, threshold=0.7, by=GROUPS % 2)
    kept, flagged = np.array(answers["confidence"]) >= 0.7, np.array(answers["y_pred"]) == "yes"
    assert value(report, "coverage") == pytest.approx(kept.mean())
    for name in ("recall", "precision", "f1"):
        score = getattr(metrics, f"{name}_score")(Y[kept], flagged[kept])
        assert value(report, name) == pytest.approx(score)
    assert "Recall of “yes”" in searchable(report.to_html(rows=True))
    assert "recall" in set(report.breakdown()["metric"])
    assert report.plot()
    told = re.search(
        r"on the (\d+)% of rows that the confidence threshold accepts", str(report.check("f1 > 0"))
    )
    assert int(told[1]) == pytest.approx(100 * kept.mean(), abs=0.501)


def test_a_confidence_in_words_needs_their_order():
    levels = ["low", "medium", "high"]
    words = np.take(levels, np.digitize(abs(P - 0.5), [0.15, 0.3]))
    said = refusal_of(lambda: Report(Y, GUESS, confidence=words))
    ordered = eval(re.search(r"as in (.*)\.$", said)[1], {"pandas": pd, "confidence": words})
    for confidence in (ordered, pl.Series(words, dtype=pl.Enum(levels))):
        report = Report(Y, GUESS, confidence=confidence, threshold=1)
        assert value(report, "accuracy") == pytest.approx((Y == GUESS)[words != "low"].mean())
    said = refusal_of(lambda: report.rule().predict(GUESS, confidence=ordered))
    positions = eval(re.search(r"as in (.*)\.$", said)[1], {"confidence": ordered})
    decided = report.rule().predict(GUESS, confidence=positions, deferred=-1)
    assert ((decided == -1) == (words == "low")).all()


@pytest.mark.parametrize(
    "record",
    [
        lambda p: [{"label": "yes", "prob": p}, {"label": "no", "prob": 1 - p}],
        lambda p: {"classes": ["no", "yes"], "scores": [1 - p, p]},
        lambda p: {"displayNames": ["yes", "no"], "confidences": [p, 1 - p], "ids": [7, 8]},
        lambda p: {"label": "yes", "score": p},
        lambda p: {"label": "no", "score": 1 - p},
    ],
    ids=["label and prob", "classes", "display names", "one output", "one output, for the other"],
)
def test_records_give_the_report_and_the_rule_of_their_scores(record):
    records = list(map(record, P))
    report = Report(WORDS[Y], records, pos_label="yes")
    assert value(report, "roc_auc") == pytest.approx(metrics.roc_auc_score(Y, P))
    assert cells(report) == metrics.confusion_matrix(Y, GUESS).tolist()
    assert report.rule(0.2).predict(records).tolist() == WORDS[(P >= 0.2).astype(int)].tolist()


@pytest.mark.parametrize(
    "record",
    [
        lambda p: [{"label": 1, "weight": p}, {"label": 0, "weight": 1 - p}],
        lambda p: {"values": [1 - p, p], "names": [0, 1]},
        lambda p: {"score": p, "predicted_label": int(p >= 0.5)},
    ],
)
def test_the_code_in_a_refusal_of_records_reads_them(record):
    records = list(map(record, P.tolist()))
    code = re.search(r"\[.* for row in y_pred\]", refusal_of(lambda: Report(Y, records)))[0]
    report = Report(Y, eval(code, {"y_pred": records}))
    assert cells(report) == metrics.confusion_matrix(Y, GUESS).tolist()


@pytest.mark.parametrize("task", [None, "multiclass"])
@pytest.mark.parametrize(
    ("name", "ids"), [("id", np.arange(400)), ("file", [f"{i}.png" for i in range(400)])]
)
def test_a_table_that_still_has_its_identifiers_is_refused(name, ids, task):
    true, guess = (pd.DataFrame({name: ids, "target": labels}) for labels in (Y, GUESS))
    with refusal(rf"column '{name}'.*pass y_true\['target'\]"):
        Report(true, guess, task=task)
    with refusal(r"pass y_pred\['target'\]"):
        Report(true["target"], guess, task=task)
    assert value(Report(true["target"], guess["target"]), "accuracy") == (Y == GUESS).mean()


def test_scores_beside_their_identifiers_are_refused():
    with refusal(r"column 'PassengerId'.*y_score\['p'\]"):
        Report(Y, y_score=pd.DataFrame({"PassengerId": range(400), "p": P}))
    assert Report(["en", "id"] * 2, y_score=pd.DataFrame({"id": P[:4], "en": 1 - P[:4]}))


@pytest.mark.parametrize(
    ("down", "across"),
    [
        (pd.Index([0, 1], name="Prediction"), pd.Index([0, 1], name="Reference")),
        (pd.Index([0, 1], name="y_pred"), [0, 1]),
        ([0, 1], pd.Index([0, 1], name="Truth")),
        (pd.Index([0, 1], name="PredictedLabel"), pd.Index([0, 1], name="Label")),
        (["predicted no", "predicted yes"], ["actual no", "actual yes"]),
    ],
)
def test_a_matrix_is_read_the_way_that_its_axes_say(down, across):
    matrix = pd.DataFrame([[900, 30], [60, 110]], down, across)
    for table in (matrix, matrix.T):
        assert cells(Report.from_confusion_matrix(table)) == [[900, 60], [30, 110]]


def test_a_model_that_is_called_the_reference_does_not_turn_a_matrix():
    matrix = pd.crosstab(pd.Series(Y, name="label"), pd.Series(GUESS, name="reference"))
    assert cells(Report.from_confusion_matrix(matrix)) == matrix.to_numpy().tolist()


def test_sparse_labels_are_refused_past_the_limit_before_they_are_made_dense():
    marks = sparse.eye(100_000, 5000, format="csr")
    for container in (marks, sparse.coo_array(marks), [marks[:50_000], marks[50_000:]]):
        with refusal("100,000 rows and 5,000 labels"):
            Report(container, container)
    y, scores = kinds.multilabel_rows()
    dense = y, scores > 0.5
    assert_same_numbers(Report(*map(sparse.csr_matrix, dense)), Report(*dense))


def test_a_picture_with_broken_exif_is_shown_upright():
    # An orientation of 6, and text under a tag that holds a number.
    entries = b"\x01\x12\0\3\0\0\0\1\0\6\0\0" + b"\x01\x03\0\2\0\0\0\4abc\0"
    file = io.BytesIO()
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\2" + entries + bytes(4)
    Image.new("RGB", (40, 20), "red").save(file, "JPEG", exif=exif)
    assert _small(file.getvalue(), None).size == (20, 40)
    html = searchable(Report([0, 1], [1, 0], images=[file.getvalue()] * 2).to_html(rows=True))
    assert "data:image/webp" in html


@pytest.mark.parametrize("kind", [np.float32, np.uint8, bool])
def test_cross_validation_fits_on_the_labels_in_their_own_type(kind):
    class Fussy(GaussianNB):
        def fit(self, X, y):
            assert y.dtype == kind
            return super().fit(X, y)

    assert cells(Report.from_cv(Fussy(), X, Y.astype(kind))) == cells(
        Report.from_cv(GaussianNB(), X, Y)
    )


def grouped_search():
    return GridSearchCV(LogisticRegression(), {"fit_intercept": [True]}, cv=GroupKFold(2))


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), grouped_search()),
        make_pipeline(StandardScaler(), make_pipeline(grouped_search())),
        CalibratedClassifierCV(GaussianNB(), cv=GroupKFold(2)),
    ],
)
def test_groups_reach_a_splitter_inside_the_model(model):
    with refusal("Pass each row's group as groups="):
        Report.from_cv(model, X, Y, cv=2)
    assert value(Report.from_cv(model, X, Y, cv=2, groups=GROUPS), "n") == 400


def test_the_refusal_of_unroutable_groups_does_not_deny_that_they_were_passed():
    class Wrapper(GaussianNB):
        def __init__(self, inner):
            super().__init__()
            self.inner = inner

        def fit(self, X, y):
            self.inner.fit(X, y)
            return super().fit(X, y)

    with refusal("from_cv has groups.*a number of folds"):
        Report.from_cv(Wrapper(grouped_search()), X, Y, cv=2, groups=GROUPS)
    for model in (Wrapper(grouped_search().set_params(cv=2)), AdaBoostClassifier(n_estimators=2)):
        assert Report.from_cv(model, X, Y, cv=2, groups=GROUPS)


def test_a_stack_predicts_only_once_it_is_fitted():
    stack = StackingClassifier([("bayes", GaussianNB())])
    with refusal("not fitted.*from_cv"):
        Report.from_estimator(stack, X, Y)
    assert value(Report.from_cv(stack, X, Y, cv=2), "roc_auc") > 0.7


def test_a_model_with_an_error_of_its_own_is_said_to_be_unfitted():
    class OwnError(Exception):
        pass

    class Booster:
        def is_fitted(self):
            return False

        def predict(self, X):
            raise OwnError

    with refusal("Booster. is not fitted"):
        Report.from_estimator(Booster(), X, Y)


def test_a_model_that_needs_more_than_x_is_to_be_called_by_the_user():
    class PerGroup(GaussianNB):
        def predict(self, X, *, sensitive_features):
            return super().predict(X)

    model = PerGroup().fit(X, Y)
    with refusal(r"call it yourself.*Report\(y, y_pred\)"):
        Report.from_estimator(model, X, Y)
    assert Report(Y, model.predict(X, sensitive_features=GROUPS))


def test_a_network_that_is_already_trained_is_not_cross_validated():
    class Module:
        def __call__(self):
            pass

        def state_dict(self):
            return {}

    class Net(GaussianNB):
        def __init__(self, module):
            super().__init__()
            self.module = module

    trained = Net(Module()).fit(X, Y)
    for model in (trained, make_pipeline(StandardScaler(), trained)):
        with refusal("already trained.*a new module"):
            Report.from_cv(model, X, Y, cv=2)
    for model in (Net(Module()), Net(Module).fit(X, Y)):
        assert Report.from_cv(model, X, Y, cv=2)


def test_a_threshold_that_was_tuned_for_each_label_is_recovered():
    rows, y = make_multilabel_classification(400, n_classes=3, n_labels=1, random_state=0)
    model = MultiOutputClassifier(TunedThresholdClassifierCV(GaussianNB(), cv=2)).fit(rows, y)
    report = Report.from_estimator(model, rows, y)
    assert "scores-disagree" not in codes(report)
    scores = np.column_stack([chances[:, 1] for chances in model.predict_proba(rows)])
    assert (report.rule().predict(scores) == model.predict(rows)).all()
