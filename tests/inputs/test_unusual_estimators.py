"""Outlier detectors, and classifiers that bend scikit-learn's conventions."""

import numpy as np
import pytest
import sklearn
from scipy import special
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import make_classification
from sklearn.ensemble import IsolationForest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

from accviz import Report
from tests.inputs.reading import assert_same_numbers, codes, refusal, value

X, Y = make_classification(300, n_informative=4, random_state=0)
IS_OUTLIER = np.arange(300) % 10 == 0
POINTS = np.random.default_rng(0).normal(size=(300, 3)) * np.where(IS_OUTLIER, 4, 1)[:, None]
FOREST = IsolationForest(n_estimators=20, contamination=0.1, random_state=0)
CODINGS = {
    "the right": (np.where(IS_OUTLIER, -1, 1), -1),
    "0 and 1": (IS_OUTLIER.astype(int), None),
    "booleans": (IS_OUTLIER, None),
    "0 for outliers": (1 - IS_OUTLIER, 0),
    "names": (np.where(IS_OUTLIER, "fraud", "ok"), "fraud"),
}


@pytest.mark.parametrize(("y", "pos_label"), CODINGS.values(), ids=CODINGS)
@pytest.mark.parametrize("detector", [FOREST, make_pipeline(StandardScaler(), OneClassSVM(nu=0.1))])
def test_a_detector_s_outliers_are_the_positives(detector, y, pos_label):
    model = clone(detector).fit(POINTS)
    report = Report.from_estimator(model, POINTS, y, pos_label=pos_label)
    is_flagged, normality = model.predict(POINTS) == -1, model.decision_function(POINTS)
    assert value(report, "roc_auc") == pytest.approx(metrics.roc_auc_score(IS_OUTLIER, -normality))
    assert value(report, "recall") == pytest.approx(metrics.recall_score(IS_OUTLIER, is_flagged))
    decided = report.rule().predict(normality)
    assert (decided == y[0]).tolist() == is_flagged.tolist()


@pytest.mark.parametrize(("y", "pos_label"), CODINGS.values(), ids=CODINGS)
def test_a_detector_is_cross_validated_the_same_way_round(y, pos_label):
    report = Report.from_cv(FOREST, POINTS, y, cv=3, pos_label=pos_label)
    assert min(value(report, "roc_auc"), *report.folds()["test_roc_auc"]) > 0.9


def test_a_detector_needs_to_know_which_name_is_the_outliers():
    with refusal("outlier detector.*pos_label="):
        Report.from_estimator(clone(FOREST).fit(POINTS), POINTS, CODINGS["names"][0])


class CopiesItsSetting(ClassifierMixin, BaseEstimator):
    """Like CatBoost with cat_features, it cannot be cloned."""

    def __init__(self, columns):
        self.columns = list(columns)

    def fit(self, X, y):
        self.model_ = LogisticRegression().fit(X[:, self.columns], y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X[:, self.columns])

    def predict_proba(self, X):
        return self.model_.predict_proba(X[:, self.columns])


def test_a_model_that_cannot_be_cloned_is_copied_and_left_unfitted():
    model = CopiesItsSetting(range(20))
    assert_same_numbers(Report.from_cv(model, X, Y), Report.from_cv(LogisticRegression(), X, Y))
    assert not hasattr(model, "model_")


class EachClassAlone(LogisticRegression):
    """Like LightGBM's multiclassova, its probabilities do not add up to 1."""

    def predict_proba(self, X):
        return special.expit(self.decision_function(X))


class RawScores(LogisticRegression):
    """Like XGBoost's binary:logitraw, it gives a logit, and 1 minus that."""

    def predict_proba(self, X):
        return np.c_[1 - self.decision_function(X), self.decision_function(X)]

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


@pytest.mark.parametrize(("model", "y"), [(EachClassAlone(), Y + IS_OUTLIER), (RawScores(), Y)])
def test_what_predict_proba_gives_need_not_be_probabilities(model, y):
    report = Report.from_estimator(model.fit(X, y), X, y)
    assert value(report, "accuracy") == pytest.approx(model.score(X, y))
    assert report.to_dict()["score_kind"] == "margin"
    assert report.rule().predict(model.predict_proba(X)).tolist() == model.predict(X).tolist()


def test_logits_come_from_the_decision_function():
    model = LogisticRegression().fit(X, Y)
    report = Report.from_estimator(model, X, Y, score_kind="logit")
    assert value(report, "log_loss") == pytest.approx(metrics.log_loss(Y, model.predict_proba(X)))


@pytest.mark.parametrize("routing", [True, False])
def test_a_nested_search_gets_the_groups(routing):
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=GroupKFold(2))
    with sklearn.config_context(enable_metadata_routing=routing):
        report = Report.from_cv(search, X, Y, cv=3, groups=np.arange(300) // 5)
    assert value(report, "n") == 300


def test_only_a_frozen_model_is_doubted_and_not_a_frozen_step():
    scaler, model = StandardScaler().fit(X), LogisticRegression().fit(X, Y)
    inside = make_pipeline(StandardScaler(), FrozenEstimator(model))
    assert "frozen-model" in codes(Report.from_cv(inside, X, Y))
    before = make_pipeline(FrozenEstimator(scaler), LogisticRegression())
    assert "frozen-model" not in codes(Report.from_cv(before, X, Y))


def test_ignored_rows_are_neither_fitted_nor_judged():
    report = Report.from_cv(LogisticRegression(), X, np.where(IS_OUTLIER, -100, Y), ignore=-100)
    plain = Report.from_cv(LogisticRegression(), X[~IS_OUTLIER], Y[~IS_OUTLIER])
    assert_same_numbers(report, plain)


def test_sets_of_labels_are_cross_validated():
    matrix = np.c_[Y, IS_OUTLIER]
    sets = [{name for name, has in zip("ab", row, strict=True) if has} for row in matrix]
    report, plain = (Report.from_cv(KNeighborsClassifier(), X, y) for y in (sets, matrix))
    assert_same_numbers(report, plain)
