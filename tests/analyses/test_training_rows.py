"""`train=` sets the training rows' figures beside the test rows', and changes nothing else."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from accviz import InputError, Report, compare

X, Y = make_classification(1200, weights=[0.7], flip_y=0.2, random_state=0)
TRAIN, TEST = (X[:800], Y[:800]), (X[800:], Y[800:])


def codes(report):
    return [finding.code for finding in report.findings()]


def test_the_column_equals_scikit_learn_and_follows_the_threshold():
    model = LogisticRegression().fit(*TRAIN)
    report, scores = Report.from_estimator(model, *TEST, train=TRAIN), model.predict_proba(X[:800])
    pd.testing.assert_frame_equal(
        report.metrics().drop(columns="train"), Report.from_estimator(model, *TEST).metrics()
    )
    report.threshold = 0.3
    expected = {
        "n": 800,
        "recall": metrics.recall_score(Y[:800], scores[:, 1] >= 0.3),
        "mcc": metrics.matthews_corrcoef(Y[:800], scores[:, 1] >= 0.3),
        "roc_auc": metrics.roc_auc_score(Y[:800], scores[:, 1]),
        "log_loss": metrics.log_loss(Y[:800], scores),
    }
    assert report.metrics()["train"][list(expected)].to_dict() == pytest.approx(expected)
    assert "overfit" not in codes(report)
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


@pytest.mark.parametrize(
    ("model", "data", "options"),
    [
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.3137), (X, Y), {}),
        (KNeighborsClassifier(4), (X, np.array(["b", "a"])[Y]), {"pos_label": "a"}),
        (LogisticRegression(), (X, Y), {"response_method": "predict"}),
        (DecisionTreeClassifier(max_depth=3), (X, Y + (X[:, 0] > 0)), {}),
        (KNeighborsClassifier(), make_multilabel_classification(1200, random_state=0), {}),
    ],
    ids=["own threshold", "ties", "no scores", "multiclass", "multilabel"],
)
def test_it_opens_on_the_models_own_predictions_on_both_sets(model, data, options):
    train, test = ([part[rows] for part in data] for rows in (slice(1170), slice(1170, None)))
    report = Report.from_estimator(model.fit(*train), *test, train=train, **options)
    accuracy = report.metrics().loc["accuracy"]
    assert accuracy["train"] == pytest.approx(model.score(*train))
    assert accuracy["value"] == pytest.approx(model.score(*test))
    assert "Training" in str(report)
    assert report.to_html()


def test_the_training_rows_may_have_weights_of_their_own():
    model, weights = LogisticRegression().fit(*TRAIN), 1 + 5 * Y[:800]
    report = Report.from_estimator(model, *TEST, train=(*TRAIN, weights))
    assert report.metrics().loc["accuracy", "train"] == pytest.approx(model.score(*TRAIN, weights))


def test_a_tree_that_is_grown_in_full_overfits_and_the_headline_is_of_the_test_rows():
    model = DecisionTreeClassifier(random_state=0).fit(*TRAIN)
    report = Report.from_estimator(model, *TEST, train=TRAIN)
    assert "overfit" in codes(report)
    assert f"{model.score(*TEST):.0%}" in report.to_dict()["verdict"]
    with pytest.raises(InputError, match=r"pass train=\(X, y\)"):
        compare({"train": Report.from_estimator(model, *TRAIN), "test": report})


@pytest.mark.parametrize(
    ("train", "message"),
    [(X, "is a ndarray, and not a pair"), ((X, Y[:5]), "cannot be read .* has 5 rows")],
)
def test_bad_training_rows_are_refused_by_name(train, message):
    with pytest.raises(InputError, match=f"^train {message}"):
        Report.from_estimator(LogisticRegression().fit(*TRAIN), *TEST, train=train)


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize(("n_test", "share"), [(40, 0.5), (200, 0.1), (1000, 0.5)])
def test_overfit_is_seldom_raised_by_chance_and_is_for_a_tree(n_test, share):
    rng, raised = np.random.default_rng(0), []
    for _ in range(200):
        y = rng.random(1000 + n_test) < share
        X = rng.normal(y[:, None], size=(len(y), 2))
        train, test = (X[:1000], y[:1000]), (X[1000:], y[1000:])
        models = LogisticRegression().fit(*train), DecisionTreeClassifier().fit(*train)
        raised.append(
            ["overfit" in codes(Report.from_estimator(m, *test, train=train)) for m in models]
        )
    by_chance, of_tree = np.mean(raised, axis=0)
    print(by_chance, of_tree)
    assert by_chance <= 0.05
    assert of_tree >= 0.95
