"""Cross-validation scores each fold as scikit-learn does, and pools the held-out rows."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn import metrics
from sklearn import model_selection as selection
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from accviz import InputError, Report
from accviz._inputs.estimators import cross_validation
from tests.inputs.reading import assert_same_report, cells, codes, refusal, value

X, Y = make_classification(90, 5, flip_y=0.3, random_state=0)
X3, Y3 = make_classification(90, 5, n_informative=3, n_classes=3, random_state=0)
GROUPS = np.arange(90) // 5
THIRDS = selection.KFold(3, shuffle=True, random_state=1)
TEXTS = [f"{'fine' if label and i % 3 else 'poor'} item{i % 7}" for i, label in enumerate(Y)]


def assert_scores_match(report, model, X, y, roc_auc="roc_auc", **options):
    scoring = {name: name for name in ("accuracy", "balanced_accuracy", "f1_macro")}
    if np.ndim(y) == 2:
        del scoring["balanced_accuracy"]
    expected = selection.cross_validate(
        model, X, y, scoring=scoring | {"roc_auc": roc_auc}, return_train_score=True, **options
    )
    names = [name for name in expected if not name.endswith("_time")]
    assert sorted(report.folds()) == sorted(names)
    np.testing.assert_allclose(report.folds()[names], pd.DataFrame(expected)[names])


@pytest.mark.parametrize(
    ("model", "X", "y", "roc_auc"),
    [
        (LogisticRegression(), sparse.coo_matrix(X), Y, "roc_auc"),
        (RandomForestClassifier(4, random_state=0), pl.DataFrame(X), Y, "roc_auc"),
        (SVC(kernel="precomputed"), X @ X.T, Y, "roc_auc"),
        (make_pipeline(CountVectorizer(), MultinomialNB()), TEXTS, Y.astype(str), "roc_auc"),
        (GaussianNB(), pd.DataFrame(X3), pd.Series(Y3), "roc_auc_ovr"),
        (KNeighborsClassifier(), *make_multilabel_classification(90, random_state=0), "roc_auc"),
    ],
    ids=["sparse", "forest", "kernel", "text", "multiclass", "multilabel"],
)
def test_folds_and_pooled_rows_equal_scikit_learns(model, X, y, roc_auc):
    report = Report.from_cv(model, X, y, cv=THIRDS)
    assert_scores_match(report, model, X, y, roc_auc, cv=THIRDS)
    held_out = selection.cross_val_predict(model, X, y, cv=THIRDS)
    assert cells(report) == cells(Report(y, held_out))
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    "cv",
    [
        selection.TimeSeriesSplit(3),
        selection.ShuffleSplit(3, test_size=0.4, random_state=0),
        selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
        selection.PredefinedSplit(np.arange(90) % 3 - 1),
        list(THIRDS.split(X)),
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_any_splitter_serves_and_n_counts_the_rows_tested(cv):
    report = Report.from_cv(GaussianNB(), X, Y, cv=cv)
    assert_scores_match(report, GaussianNB(), X, Y, cv=cv)
    tested = {row for _, test in selection.check_cv(cv).split(X, Y) for row in test}
    assert value(report, "n") == pytest.approx(len(tested))


@pytest.mark.parametrize(
    ("groups", "kind"),
    [(None, selection.StratifiedKFold), (GROUPS.astype(str), selection.StratifiedGroupKFold)],
)
@pytest.mark.parametrize("cv", [3, None])
def test_a_number_of_folds_is_stratified_shuffled_and_keeps_groups(groups, kind, cv):
    report = Report.from_cv(GaussianNB(), X, Y, cv=cv, groups=groups, random_state=4)
    splitter = kind(cv or 5, shuffle=True, random_state=4)
    assert_scores_match(report, GaussianNB(), X, Y, cv=splitter, groups=groups)


@pytest.mark.parametrize("weights", [None, np.linspace(1, 3, 90)], ids=["plain", "weighted"])
def test_testing_each_row_again_changes_no_value_and_no_interval(weights):
    once, often = (
        Report.from_cv(GaussianNB(), X, Y, cv=list(THIRDS.split(X)) * times, sample_weight=weights)
        for times in (1, 4)
    )
    pd.testing.assert_frame_equal(often.metrics(), once.metrics())
    assert often.low_confidence().low == pytest.approx(once.low_confidence().low)


def test_a_repeated_splitter_has_the_interval_of_its_distinct_rows():
    cv = selection.RepeatedKFold(n_splits=3, n_repeats=4, random_state=0)
    accuracy = Report.from_cv(GaussianNB(), X, Y, cv=cv).metrics().loc["accuracy"]
    # Cross-validation doubles the variance, however often it is repeated.
    normal_width = 2 * 1.96 * np.sqrt(2 * accuracy["value"] * (1 - accuracy["value"]) / len(Y))
    assert accuracy["high"] - accuracy["low"] == pytest.approx(normal_width, rel=0.05)


def test_weights_weigh_the_judging_and_not_the_fitting():
    weights = np.linspace(0, 3, 90)
    report = Report.from_cv(GaussianNB(), X, Y, cv=THIRDS, sample_weight=weights)
    right = selection.cross_val_predict(GaussianNB(), X, Y, cv=THIRDS) == Y
    expected = [np.average(right[test], weights=weights[test]) for _, test in THIRDS.split(X)]
    np.testing.assert_allclose(report.folds()["test_accuracy"], expected)
    assert value(report, "accuracy") == pytest.approx(np.average(right, weights=weights))


def test_a_fold_of_no_weight_has_no_score():
    report = Report.from_cv(GaussianNB(), X, Y, cv=selection.KFold(3), sample_weight=GROUPS > 5)
    assert report.folds()["test_accuracy"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize("cv", [3, THIRDS], ids=["number", "splitter"])
def test_dropping_missing_labels_is_like_dropping_them_first(cv):
    has_label = np.arange(90) % 9 > 0
    report = Report.from_cv(GaussianNB(), X, np.where(has_label, Y, np.nan), cv=cv, missing="drop")
    expected = Report.from_cv(GaussianNB(), X[has_label], Y[has_label], cv=cv)
    pd.testing.assert_frame_equal(report.folds(), expected.folds())
    assert cells(report) == cells(expected)
    assert "rows-dropped" in codes(report)


def test_fixed_splits_keep_their_positions_when_labels_are_dropped():
    y, cv = np.where(np.arange(90) < 10, np.nan, Y), [(np.arange(60), np.arange(60, 90))]
    report = Report.from_cv(GaussianNB(), X, y, cv=cv, missing="drop")
    assert sorted(report.rows().index) == list(range(60, 90))


class Plain:
    """Has no `classes_`, and nothing else of scikit-learn's."""

    def fit(self, X, y):
        self.model = GaussianNB().fit(X, y)

    def predict(self, X):
        return self.model.predict(X)

    def predict_proba(self, X):
        return self.model.predict_proba(X)


@pytest.mark.parametrize("model", [GaussianNB(), Plain()], ids=["scikit-learn", "plain"])
@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
def test_a_class_absent_from_a_folds_training_gets_no_probability_there(model):
    y, cv = np.where(np.arange(90) < 4, -1, Y3), selection.KFold(3)
    scores = selection.cross_val_predict(GaussianNB(), X3, y, cv=cv, method="predict_proba")
    expected = metrics.roc_auc_score(y, scores, multi_class="ovr")
    assert value(Report.from_cv(model, X3, y, cv=cv), "roc_auc") == pytest.approx(expected)


def test_parallel_folds_give_the_same_report():
    with parallel_config(backend="threading"):
        parallel = Report.from_cv(GaussianNB(), X, Y, cv=3, n_jobs=2)
    assert_same_report(parallel, Report.from_cv(GaussianNB(), X, Y, cv=3))


@pytest.mark.parametrize(("delay", "shows"), [(0, True), (3600, False)])
def test_progress_shows_only_once_fitting_is_slow(delay, shows, monkeypatch, capsys):
    monkeypatch.setattr(cross_validation, "PROGRESS_DELAY", delay)
    Report.from_cv(GaussianNB(), X, Y, cv=2)
    assert ("Fitting folds" in capsys.readouterr().err) == shows


def test_groups_in_another_order_than_the_rows_are_noticed():
    report = Report.from_cv(GaussianNB(), X, pd.Series(Y), cv=2, groups=pd.Series(GROUPS)[::-1])
    assert "index-mismatch" in codes(report)


class NeverFitted(GaussianNB):
    def fit(self, X, y):
        pytest.fail("time was spent on fitting")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"y": Y[:80]}, "y has 80 rows but X has 90"),
        ({"y": X[:, 0]}, "regression target"),
        ({"y": [None, *Y[1:]]}, "y is missing"),
        ({"cv": 1}, "cv cannot split"),
        ({"cv": []}, "no folds"),
        ({"cv": selection.GroupKFold(3)}, "groups"),
        ({"groups": GROUPS[:5]}, "groups has 5"),
        ({"groups": [None, *GROUPS[1:]]}, "groups is missing in 1 row"),
        ({"n_jobs": 0}, "n_jobs is 0"),
        ({"pos_label": 2}, "pos_label is 2"),
        ({"score_kind": "odds"}, "score_kind"),
        ({"sample_weight": -Y}, "negative"),
        ({"estimator": Ridge()}, "regressor"),
    ],
)
def test_bad_input_is_refused_before_any_fitting(options, words):
    with refusal(words):
        Report.from_cv(**{"estimator": NeverFitted(), "X": X, "y": Y} | options)


def test_a_models_failure_to_fit_is_passed_on_with_its_reason():
    with refusal("GaussianNB.*cannot be fitted on a fold.*NaN"):
        Report.from_cv(GaussianNB(), X * np.nan, Y)


def test_a_missing_label_is_placed_among_all_rows_though_some_are_ignored():
    y = [-100, -100, 0, 1, None, 1, 0, 1]
    with pytest.raises(InputError, match="position 4"):
        Report.from_cv(LogisticRegression(), np.zeros((8, 1)), y, ignore=-100)
