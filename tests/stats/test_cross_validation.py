"""After `from_cv`, intervals are for the learner, and ROC AUC is the mean of the folds' own."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import model_selection
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from accviz import Report, compare
from accviz._inputs.estimators import cross_validation
from tests.pages import searchable


class LeastSquares(ClassifierMixin, BaseEstimator):
    """Regresses each class's indicator on the features, which is quick enough to simulate."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        design = np.column_stack([np.ones(len(X)), X])
        self.coef_ = np.linalg.solve(design.T @ design, design.T @ (y[:, None] == self.classes_))
        return self

    def predict_proba(self, X):
        return special.softmax(2 * (self.coef_[0] + X @ self.coef_[1:]), axis=1)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def draw(rng, n, signal, shares=(0.75, 0.25), width=25, design="rows"):
    """Return labels, two tables of equally good features, and the options of a report."""
    size = 3 if design == "groups" else 1
    groups = np.arange(n) // size
    y = rng.choice(len(shares), n, p=shares)[groups]
    means = signal / np.sqrt(2) * np.eye(len(shares), width)[y]
    tables = [
        means + 0.7 * rng.normal(size=(n, width))[groups] + 0.714 * rng.normal(size=(n, width))
        for _ in range(2)
    ]
    options = {"groups": {"groups": groups}, "weights": {"sample_weight": rng.lognormal(0, 0.5, n)}}
    return y, tables, options.get(design, {})


def ten_sites(rng, n=3000):
    """Return features that rank alike in every site, though the sites differ in prevalence."""
    site = np.arange(n) % 10
    y = (rng.random(n) < np.linspace(0.05, 0.7, 10)[site]).astype(int)
    return rng.normal(0.3 * y)[:, None], y, site


Y, (A, B), _ = draw(np.random.default_rng(0), 300, 1.2)
FOLDS = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)


@pytest.mark.parametrize(
    "cv",
    [
        FOLDS,
        model_selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
        model_selection.ShuffleSplit(4, test_size=0.3, random_state=0),
        model_selection.TimeSeriesSplit(3),
    ],
    ids=lambda cv: type(cv).__name__,
)
@pytest.mark.parametrize("shares", [(0.75, 0.25), (0.5, 0.3, 0.2)], ids=["binary", "multiclass"])
def test_roc_auc_is_that_of_cross_val_score(cv, shares):
    y, (X, _), _ = draw(np.random.default_rng(0), 300, 1.2, shares)
    report = Report.from_cv(LogisticRegression(), X, y, cv=cv)
    by_fold = model_selection.cross_val_score(
        LogisticRegression(), X, y, cv=cv, scoring="roc_auc_ovr"
    )
    value, low, high = report.metrics().loc["roc_auc"]
    assert value == pytest.approx(by_fold.mean())
    assert value - 0.2 < low < value - 0.04
    assert value + 0.04 < high < value + 0.2
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(report)).metrics(), report.metrics())


def test_a_fold_that_lacks_a_class_leaves_roc_auc_pooled():
    cv, model = model_selection.LeaveOneOut(), LeastSquares()
    scores = model_selection.cross_val_predict(
        model, A[:40, :2], Y[:40], cv=cv, method="predict_proba"
    )
    report = Report.from_cv(model, A[:40, :2], Y[:40], cv=cv)
    assert report.metrics().loc["roc_auc", "value"] == pytest.approx(
        roc_auc_score(Y[:40], scores[:, 1])
    )
    assert "folds’ mean" not in searchable(report.to_html())


def test_sites_of_different_prevalence_get_their_mean_and_a_note_on_the_pooled_scores():
    X, y, site = ten_sites(np.random.default_rng(0))
    options = {"groups": site, "cv": model_selection.LeaveOneGroupOut()}
    report = Report.from_cv(LogisticRegression(), X, y, **options)
    by_site = model_selection.cross_val_score(
        LogisticRegression(), X, y, scoring="roc_auc", **options
    )
    scores = model_selection.cross_val_predict(
        LogisticRegression(), X, y, method="predict_proba", **options
    )
    pooled, (value, low, high) = roc_auc_score(y, scores[:, 1]), report.metrics().loc["roc_auc"]
    assert value == pytest.approx(by_site.mean())
    assert high - low > 3.92 * by_site.std(ddof=1) / np.sqrt(10)
    message = {f.code: f.message for f in report.findings()}["pooled-scores-rank-worse"]
    assert f"{value:.2f} on average within a fold, but only {pooled:.2f}" in message
    assert f"With the folds pooled, ROC AUC is {pooled:.3f}" in searchable(report.to_html())


@pytest.mark.parametrize("shares_folds", [True, False])
def test_a_comparison_takes_the_folds_mean_only_where_the_folds_are_shared(shares_folds):
    other = FOLDS if shares_folds else model_selection.KFold(4)
    model, expected, reports = LogisticRegression(), [], {}
    for name, X, cv in (("a", A, FOLDS), ("b", B, other)):
        reports[name] = Report.from_cv(model, X, Y, cv=cv)
        scores = model_selection.cross_val_predict(model, X, Y, cv=cv, method="decision_function")
        by_fold = model_selection.cross_val_score(model, X, Y, cv=cv, scoring="roc_auc")
        expected.append(by_fold.mean() if shares_folds else roc_auc_score(Y, scores))
    difference = compare(reports).pairs("roc_auc")["difference"].item()
    assert difference == pytest.approx(expected[1] - expected[0])


def test_a_comparison_allows_for_the_folds_whichever_model_has_them():
    reports = {
        "cv": Report.from_cv(LeastSquares(), A, Y, cv=FOLDS),
        "rule": Report(Y, y_score=B[:, 1]),
    }
    turned = dict(reversed(reports.items()))
    for metric in ("accuracy", "roc_auc", "mcc"):
        first, second = (compare(models).pairs(metric)["p_value"] for models in (reports, turned))
        assert first.item() == pytest.approx(second.item())


def test_accuracy_has_wilsons_interval_for_half_the_rows_unless_nothing_is_trained():
    frozen = FrozenEstimator(LogisticRegression().fit(B, Y))
    for model, n in ((LeastSquares(), 150), (frozen, 300)):
        table = Report.from_cv(model, A, Y, cv=FOLDS).metrics()
        for name, size in (("accuracy", n), ("baseline_accuracy", 300)):
            value, *limits = table.loc[name]
            assert limits == pytest.approx(proportion_confint(value * size, size, method="wilson"))


def test_for_a_good_learner_only_the_flag_rates_interval_is_over_half_as_wide_again():
    y, (X, _), _ = draw(np.random.default_rng(0), 600, 2.2, width=5)
    model = LogisticRegression()
    scores = model_selection.cross_val_predict(model, X, y, cv=FOLDS, method="predict_proba")
    ours, pooled = Report.from_cv(model, X, y, cv=FOLDS), Report(y, y_score=scores)
    widths = [report.metrics().eval("high - low").dropna() for report in (ours, pooled)]
    ratios = widths[0] / widths[1]
    assert ratios.drop(["baseline_accuracy", "flag_rate"]).between(1.25, 1.5).all()
    assert 1.5 < ratios["flag_rate"] < 1.75  # which no less would cover


@pytest.fixture
def without_fold_scores(monkeypatch):
    """Skip scikit-learn's scoring of each fold, which takes most of a small report's time."""
    monkeypatch.setattr(cross_validation, "score_fold", lambda *_: {"accuracy": 0.5})


CASES = {
    "noise": {"signal": 0},
    "noise, even classes": {"signal": 0, "shares": (0.5, 0.5)},
    "weak": {"signal": 0.7},
    "good, few features": {"signal": 1.5, "width": 4},
    "three classes": {"signal": 0.8, "shares": (0.5, 0.3, 0.2)},
    "noise, weights": {"signal": 0, "design": "weights"},
    "weak, groups": {"signal": 0.7, "design": "groups"},
}


@pytest.mark.lengthy
@pytest.mark.usefixtures("without_fold_scores")
@pytest.mark.parametrize("case", CASES)
def test_intervals_hold_the_learners_true_figures(case):
    rng, traits, tables, winners, on_new_rows = np.random.default_rng(0), CASES[case], [], [], []
    for seed in range(400):
        y, features, options = draw(rng, 300, **traits)
        a, b = (
            Report.from_cv(LeastSquares(), X, y, random_state=seed, **options) for X in features
        )
        tables += [a.metrics(), b.metrics()]
        both = compare({"a": a, "b": b})
        names = ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc", "log_loss")
        winners.append({name: both.pairs(name)["p_value"].item() < 0.05 for name in names})
        # The learner's true figures are the mean of models that have a fold's training rows.
        new_y, (new_X, _), _ = draw(rng, 3000, **traits | {"design": "rows"})
        scores = LeastSquares().fit(features[0][:240], y[:240]).predict_proba(new_X)
        on_new_rows.append(Report(new_y, y_score=scores).metrics()["value"])
    left_out = ["n", "n_correct", "coverage", "baseline_accuracy"]
    truth = pd.DataFrame(on_new_rows).mean().drop(left_out, errors="ignore")
    tables = [table.loc[truth.index] for table in tables]
    held = sum((table["low"] <= truth) & (truth <= table["high"]) for table in tables)
    held /= sum(table["value"].notna() for table in tables)
    ranks = np.mean([table.loc["roc_auc", "low"] > 0.5 for table in tables])
    winners = pd.DataFrame(winners).mean()
    print(f"{held.min():.1%} ({held.idxmin()}), ROC AUC {held['roc_auc']:.1%}; ranks {ranks:.1%}")
    print(f"false winners {winners.max():.1%} ({winners.idxmax()})")
    assert held[held < 0.92].to_dict() == {}
    assert winners.max() <= 0.07
    assert traits["signal"] or ranks <= 0.04


def test_probabilities_that_tie_are_not_blamed_on_the_folds():
    report = Report.from_cv(SGDClassifier(loss="modified_huber", random_state=0), 10 * A[:, :4], Y)
    message = {f.code: f.message for f in report.findings()}["pooled-scores-rank-worse"]
    assert "Many of the probabilities are tied." in message
