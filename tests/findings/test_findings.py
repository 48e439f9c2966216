"""Each finding fires where it should and nowhere else, in order, with advice that applies."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

from accviz import Report
from accviz import _findings as findings
from accviz._findings.comparison.regressions import CLASS_REGRESSED, SUBGROUP_REGRESSED

RNG = np.random.default_rng(0)
P = special.expit(RNG.normal(0, 3, 2000))
Y = (RNG.random(2000) < P).astype(int)
GUESS = (P >= 0.5).astype(int)
RARE_P = special.expit(RNG.normal(-3, 1.5, 2000))
RARE_Y = (RNG.random(2000) < RARE_P).astype(int)
X = np.column_stack([special.logit(P), RNG.normal(size=2000)])
THREE_P = special.softmax(RNG.normal(0, 4, (2000, 3)), axis=1)
THREE_Y = (THREE_P.cumsum(axis=1) < RNG.random((2000, 1))).sum(axis=1)
LABEL_P = special.expit(RNG.normal(-1, 5, (2000, 3)))
LABEL_Y = (RNG.random((2000, 3)) < LABEL_P).astype(int)
ROW = np.arange(2000)
DAYS = pd.date_range("2024-01-01", periods=2000, freq="4h")
PLAN = pd.DataFrame({"plan": np.where(ROW < 300, "basic", "pro")})


def matrix(*rows, **options):
    return Report.from_confusion_matrix(np.array(rows), **options)


def scored(**options):
    return Report(Y, **{"y_score": P} | options)


def many_classes(k):
    """One class of `k` is never found."""
    cells = 20 * np.eye(k, dtype=int)
    cells[0, :2] = 0, 20
    return Report.from_confusion_matrix(cells)


def folds(estimator=None, y=Y, **options):
    return Report.from_cv(estimator or LogisticRegression(), X, y, **options)


def sites(prevalences):
    """Each fold is a site, in which the one feature ranks equally well."""
    rng = np.random.default_rng(0)
    y = rng.random(2000) < np.repeat(prevalences, 400)
    return Report.from_cv(LogisticRegression(), rng.normal(0.5 * y)[:, None], y, cv=KFold(5))


def by_code(report):
    return {finding.code: finding for finding in report.findings()}


def verdict(report):
    return findings.verdict(report._view.sweep())


TAGS = np.take(["O", "O", "B-LOC", "I-LOC"], ROW % 4)

# For each code: its severity, a report where it fires, and a similar one where it must not.
CASES = {
    "shape-guessed": (
        "warning",
        lambda: Report(Y.reshape(-1, 16), GUESS.reshape(-1, 16)),
        lambda: Report(Y.reshape(-1, 16), GUESS.reshape(-1, 16), task="multilabel"),
    ),
    "padding-label": (
        "warning",
        lambda: Report(np.where(ROW < 50, 255, THREE_Y), THREE_Y),
        lambda: Report(ROW % 256, ROW % 256),
    ),
    "scores-inverted": (
        "warning",
        lambda: scored(y_score=1 - P),
        lambda: Report([0, 1, 0, 1], y_score=[0.9, 0.2, 0.4, 0.6]),
    ),
    "labels-differ": ("warning", lambda: Report(Y, 2 * GUESS - 1), lambda: Report(Y, 0 * Y)),
    "index-mismatch": (
        "warning",
        lambda: Report(pd.Series(Y), pd.Series(GUESS)[::-1]),
        lambda: Report(pd.Series(Y, ROW + 5000), pd.Series(GUESS)),
    ),
    "scores-disagree": ("warning", lambda: scored(y_pred=Y), lambda: scored(y_pred=1 * (P > 0.8))),
    "off-list-answers": (
        "warning",
        lambda: Report(Y, np.where(ROW < 3, ROW + 7, GUESS)),
        lambda: Report(Y, np.where(ROW < 2, ROW + 7, GUESS)),
    ),
    "frozen-model": (
        "warning",
        lambda: folds(FrozenEstimator(LogisticRegression().fit(X, Y))),
        lambda: folds(LogisticRegression().fit(X, Y)),
    ),
    "groups-split": (
        "warning",
        lambda: folds(groups=ROW % 50, cv=[(ROW[:1000], ROW[1000:])]),
        lambda: folds(groups=ROW % 50),
    ),
    "class-ignored": (
        "warning",
        lambda: Report(TAGS, np.roll(TAGS, 1), ignore="O"),
        lambda: Report(np.where(ROW < 50, -100, Y), GUESS, ignore=-100),
    ),
    "goal-missed": (
        "warning",
        lambda: scored(goal={"min_recall": 0.95}, threshold=0.5),
        lambda: scored(goal={"min_recall": 0.8}, threshold=0.5),
    ),
    "no-better-than-baseline": (
        "warning",
        lambda: matrix([900, 0], [95, 5]),  # 5 fixed and none broken: p = 0.0625
        lambda: matrix([900, 0], [94, 6]),
    ),
    "traded-for-recall": (
        "note",
        lambda: matrix([720, 180], [50, 50]),
        lambda: matrix([720, 180], [51, 49]),
    ),
    "imbalance-hides-errors": (
        "warning",
        lambda: matrix([900, 0], [60, 40]),
        lambda: matrix([900, 0], [25, 75]),  # a gap of exactly 0.1
    ),
    "class-missed": (
        "warning",
        lambda: matrix([900, 0], [91, 9]),
        lambda: matrix([900, 0], [90, 10]),
    ),
    "class-absent": (
        "warning",
        lambda: Report(Y, GUESS, classes=[0, 1, 2]),
        lambda: Report(THREE_Y, y_score=THREE_P, threshold=THREE_P.max()),
    ),
    "thin-margin": (
        "note",
        lambda: matrix([900, 0], [81, 19]),
        lambda: matrix([900, 0], [80, 20]),
    ),
    "too-good": ("note", lambda: matrix([495, 5], [5, 495]), lambda: matrix([990, 0], [1, 9])),
    "small-sample": ("note", lambda: matrix([990, 1], [1, 8]), lambda: matrix([990, 0], [1, 9])),
    "overfit": ("note", lambda: folds(DecisionTreeClassifier(random_state=0)), folds),
    "unstable-folds": ("note", lambda: folds(y=Y ^ (ROW < 200), cv=KFold(5)), folds),
    "pooled-scores-rank-worse": (
        "note",
        lambda: sites(np.linspace(0.05, 0.8, 5)),
        lambda: sites(np.full(5, 0.4)),
    ),
    "miscalibrated": ("note", lambda: scored(y_score=P**3), scored),
    "weak-segment": (
        "note",
        lambda: Report(Y ^ (ROW < 150), y_score=P, features=PLAN),
        lambda: scored(features=PLAN),
    ),
    "rows-dropped": (
        "note",
        lambda: scored(y_score=np.where(ROW < 3, np.nan, P), missing="drop"),
        lambda: scored(missing="drop"),
    ),
    "flattened": (
        "note",
        lambda: Report(THREE_Y.reshape(-1, 20), THREE_Y.reshape(-1, 20)),
        lambda: Report(THREE_Y.reshape(-1, 20), THREE_Y.reshape(-1, 20), groups=range(100)),
    ),
    "entity-tags": (
        "note",
        lambda: Report(TAGS, TAGS),
        lambda: Report(*[np.take(["B-cell", "T-cell", "O"], ROW % 3)] * 2),
    ),
    "score-kind-guessed": (
        "note",
        lambda: scored(y_score=X[:, 0]),
        lambda: scored(y_score=X[:, 0], score_kind="margin"),
    ),
    "few-heavy-weights": (
        "note",
        lambda: scored(sample_weight=np.where(ROW < 100, 20, 1)),
        lambda: scored(counts=np.where(ROW < 100, 20, 1)),
    ),
    "few-large-prices": (
        "note",
        lambda: scored(goal={"cost": {"fn": np.exp(2 * X[:, 1]), "fp": 1}}),
        lambda: scored(goal={"cost": {"fn": np.exp(X[:, 1]), "fp": 1}}),
    ),
    "few-groups": ("note", lambda: scored(groups=ROW % 19), lambda: scored(groups=ROW % 20)),
    "repeated-ids": (
        "note",
        lambda: scored(features=pd.DataFrame({"patient_id": ROW // 2})),
        lambda: scored(features=pd.DataFrame({"patient_id": ROW // 2}), groups=ROW // 2),
    ),
    "tuned-on-these-rows": (
        "note",
        lambda: Report(RARE_Y[:400], y_score=RARE_P[:400], goal={"maximize": "f1"}),
        lambda: Report(RARE_Y[:400], y_score=RARE_P[:400], threshold=0.2),
    ),
    "same-rows": (
        "warning",
        lambda: Report.from_rule(scored().rule(), Y, P),
        lambda: Report.from_rule(scored().rule(), Y[1:], P[1:]),
    ),
    "subgroups-differ": (
        "warning",
        lambda: scored(y_score=np.where(ROW < 300, P / 4, P), by=PLAN),
        lambda: scored(by=PLAN),
    ),
    "subgroups-too-small": (
        "warning",
        lambda: scored(by=(ROW // 9).astype(str)),
        lambda: scored(by=(ROW // 10).astype(str)),
    ),
    "skill-changed": (
        "warning",
        lambda: scored(y_score=np.where(ROW < 1500, P, P[::-1]), by=DAYS),
        lambda: scored(by=DAYS),
    ),
    "errors-rose": (
        "warning",
        lambda: scored(y_score=np.where(ROW < 1500, P, P / 2), by=DAYS),
        lambda: scored(by=DAYS),
    ),
    "class-mix-changed": (
        "note",
        lambda: scored(by=DAYS[np.argsort(np.argsort(Y + ROW % 7, kind="stable"))]),
        lambda: scored(by=DAYS),
    ),
}


@pytest.mark.parametrize("code", CASES)
def test_a_finding_fires(code):
    severity, fires, _ = CASES[code]
    assert by_code(fires())[code].severity == severity


@pytest.mark.parametrize("code", CASES)
def test_a_finding_stays_quiet(code):
    assert code not in by_code(CASES[code][2]())


def test_every_code_is_tested_and_documented_in_order():
    page = (Path(__file__).parents[2] / "docs/reference/findings.md").read_text(encoding="utf-8")
    documented = re.findall(r"^### `(.+)`$", page, re.MULTILINE)
    assert list(findings.CHECKS) == list(CASES)
    assert documented == [*CASES, CLASS_REGRESSED, SUBGROUP_REGRESSED]


@pytest.mark.parametrize(
    ("build", "code", "severity"),
    [
        (lambda: matrix([900, 0], [50, 50]), "imbalance-hides-errors", "note"),
        (lambda: many_classes(100), "class-missed", "warning"),
        (lambda: many_classes(101), "class-missed", "note"),
        (lambda: matrix([30, 5], [5, 30]), "small-sample", "note"),
        (lambda: Report(["a"] * 20, ["a"] * 20), "class-absent", "warning"),
        (lambda: Report(Y, GUESS + 1), "labels-differ", "warning"),
        (lambda: Report(THREE_Y, THREE_Y + 1), "labels-differ", "warning"),
        (lambda: Report(["Spam", "ham"], ["spam ", "ham"]), "labels-differ", "warning"),
        (lambda: Report([0, 1], y_score=np.eye(3)[1:]), "labels-differ", None),
        (lambda: Report(Y, GUESS + (ROW == 0) * (2 - GUESS)), "labels-differ", None),
        (lambda: matrix([720, 180], [50, 50]), "no-better-than-baseline", None),
        (lambda: matrix([200, 350], [0, 450]), "traded-for-recall", None),
        (lambda: matrix([14, 4], [1, 1]), "traded-for-recall", None),
        (lambda: Report(THREE_Y, y_score=THREE_P, threshold=0.999), "too-good", None),
        (lambda: Report(LABEL_Y, LABEL_Y), "too-good", None),
        (lambda: Report(Y[:12], y_score=P[:12]), "miscalibrated", None),
        (lambda: scored(groups=np.where(Y, ROW % 9, 9 + ROW)), "few-groups", "note"),
        (lambda: scored(features=pd.DataFrame({"patient_id": ROW})), "repeated-ids", None),
        (lambda: scored(features=pd.DataFrame({"shop_id": ROW % 20})), "repeated-ids", None),
        (lambda: scored(features=pd.DataFrame({"age": ROW % 60})), "repeated-ids", None),
        (lambda: scored(groups=ROW % 50, sample_weight=ROW % 50 < 5), "few-groups", "note"),
        (lambda: matrix([2, 0], [0, 2]), "too-good", None),
        (lambda: matrix([11, 9], [1, 19]), "no-better-than-baseline", None),
        (lambda: matrix([19, 1], [9, 11]), "no-better-than-baseline", None),
        (lambda: matrix([14, 12], [1, 24]), "no-better-than-baseline", None),
    ],
)
def test_the_finer_points_of_the_rules(build, code, severity):
    assert getattr(by_code(build()).get(code), "severity", None) == severity


@pytest.mark.parametrize(
    "build",
    [
        scored,
        folds,
        lambda: Report(Y, GUESS),
        lambda: scored(sample_weight=1 + ROW % 3),
        lambda: Report(THREE_Y, y_score=THREE_P),
        lambda: Report(THREE_Y, y_score=THREE_P, threshold=0.8),
        lambda: Report(LABEL_Y, y_score=LABEL_P),
    ],
)
def test_a_good_model_gets_no_warning_but_a_summary_with_its_weakest_class(build):
    report = build()
    assert "warning" not in [finding.severity for finding in report.findings()]
    assert "well above" in verdict(report).headline
    assert verdict(report).detail.startswith("The weakest")
    assert "sound" not in str(report)


def test_warnings_come_first_and_the_first_finding_is_the_verdict():
    report = matrix([72, 18, 0], [2, 7, 0], [0, 0, 0])
    assert list(by_code(report)) == ["class-absent", "traded-for-recall", "small-sample"]
    assert verdict(report).message == report.findings()[0].message


def test_a_note_on_the_model_is_the_verdict_but_a_note_on_method_never_is():
    trade, small = matrix([720, 180], [20, 80]), matrix([30, 5], [5, 30])
    assert verdict(trade).message == by_code(trade)["traded-for-recall"].message
    assert list(by_code(small)) == ["small-sample"]
    assert verdict(small).severity == "good"


def test_findings_follow_the_slider():
    report = Report(RARE_Y, y_score=RARE_P)
    assert "imbalance-hides-errors" in by_code(report)
    report.threshold = 0.1
    assert list(by_code(report)) == ["traded-for-recall"]


BASELINE = "no-better-than-baseline"


@pytest.mark.parametrize(
    ("build", "code", "words"),
    [
        (lambda: scored(threshold=1), BASELINE, "another threshold does better: at 0."),
        (lambda: scored(threshold=0), BASELINE, "another threshold does better: at 0."),
        (lambda: scored(y_score=1 - P), BASELINE, "First fix the reversed scores"),
        (lambda: scored(y_score=1 - P), "scores-inverted", "pos_label=0"),
        (lambda: scored(y_score=np.c_[P, 1 - P]), "scores-inverted", "classes=[1, 0]"),
        (lambda: scored(y_score=np.full(2000, 0.4)), BASELINE, "no threshold is sure to help"),
        (lambda: scored(y_pred=1 * (ROW < 3)), BASELINE, "Pass threshold="),
        (lambda: matrix([900, 0], [99, 1]), BASELINE, "y_score="),
        (lambda: matrix([260, 240], [250, 250]), BASELINE, "not clearly above the 50.0%"),
        (
            lambda: matrix([7, 0], [2, 3]),
            BASELINE,
            "could be chance (p = 0.25). Evaluate more rows",
        ),
        (lambda: Report(LABEL_Y, y_score=LABEL_P, threshold=0), BASELINE, "does better: at 0."),
        (
            lambda: Report(THREE_Y, y_score=THREE_P, threshold=THREE_P.max()),
            BASELINE,
            "Defer fewer",
        ),
        (
            lambda: Report.from_cv(LogisticRegression(), X[:40], Y[:40]),
            "small-sample",
            "more rows.",
        ),
        (lambda: Report(Y, GUESS + 1), BASELINE, "make the labels agree"),
        (lambda: Report(Y, GUESS + 1), "class-absent", "make the labels agree"),
        (lambda: Report(pd.Series(Y), pd.Series(GUESS)[::-1]), BASELINE, "rows line up"),
        (lambda: scored(sample_weight=Y), "class-absent", "with any weight"),
    ],
)
def test_the_advice_fits_the_case(build, code, words):
    assert words in by_code(build())[code].message


def test_balanced_class_weights_are_called_miscalibrated_and_plain_ones_are_not():
    features, y = make_classification(6000, weights=[0.9], n_clusters_per_class=1, random_state=0)
    for class_weight in ("balanced", None):
        model = LogisticRegression(class_weight=class_weight).fit(features[:3000], y[:3000])
        report = Report(y[3000:], y_score=model.predict_proba(features[3000:]))
        assert ("miscalibrated" in by_code(report)) == (class_weight == "balanced")


@pytest.mark.parametrize("n", [50, 300, 2000])
@pytest.mark.simulation
def test_calibrated_scores_are_seldom_called_miscalibrated_and_rebalanced_ones_are(n):
    rng, fired = np.random.default_rng(n), []
    for _ in range(200):
        logits = rng.normal(-2, 1.5, n)  # about 19% positives
        true = rng.random(n) < special.expit(logits)
        reports = (Report(true, y_score=special.expit(logits + shift)) for shift in (0, 1.45))
        fired.append([report._view.study.calibration.is_off for report in reports])
    calibrated, rebalanced = np.mean(fired, axis=0)
    print(f"\n{n} rows: calibrated {calibrated:.1%}, rebalanced {rebalanced:.1%}")
    assert calibrated <= 0.03
    assert n < 300 or rebalanced >= 0.95


@pytest.mark.parametrize("seed", range(5))
def test_rare_events_scored_ten_times_too_low_are_miscalibrated(seed):
    rng = np.random.default_rng(seed)
    chances = rng.beta(1, 30, 20_000)
    true = rng.random(20_000) < chances
    message = by_code(Report(true, y_score=chances / 10))["miscalibrated"].message
    assert re.search(r"about (9|10|11) times too small", message)
    assert "miscalibrated" not in by_code(Report(true, y_score=chances))


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("scores", [RARE_P, RARE_P.round(2), RARE_P[:101], RARE_P[:37]])
def test_calibration_bins_are_scikit_learns(strategy, scores):
    true = RARE_Y[: len(scores)]
    table = Report(true, y_score=scores).calibration(strategy)[["observed", "mean_score"]]
    expected = calibration_curve(true, scores, n_bins=10, strategy=strategy)
    np.testing.assert_allclose(table.T, expected, atol=1e-12)
