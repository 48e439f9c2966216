"""An advised threshold has no needless digits, and the figures quoted for it are its own."""

import re
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from scipy import special
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, recall_score

from accviz import Report
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds import stops
from accviz._findings import verdict
from accviz._panels.overview.verdict import precomputed
from accviz._text.wording import percent, portion
from tests import kinds
from tests.populations import Population

ADVISED = re.compile(r": at (-?\d[\d.e+-]*)")


def rows_of(seed, n=5000, positives=0.05):
    rows = Population((1 - positives, positives), n_groups=n).draw(np.random.default_rng(seed))
    return rows["y_true"], rows["y_score"]


def advice_of(report):
    advice = verdict(report._view.sweep()).advice
    return advice, float(ADVISED.search(advice)[1])


def digits(value):
    return len(Decimal(repr(value)).normalize().as_tuple().digits) if value else 0


def advice_at_every_stop(report):
    study = report._view.study
    sweep = ThresholdSweep(study, report.threshold, stops.Stops(study).thresholds)
    verdicts, findings = precomputed(sweep)
    remarks = [remark for series in (verdicts, *findings.values()) for remark in series.remarks]
    return [remark.advice if remark else "" for remark in remarks]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "transform",
    [np.asarray, np.float32, np.float16, special.logit, lambda scores: 1e4 * scores - 3000],
    ids=["float64", "float32", "float16", "logits", "points"],
)
def test_the_advice_is_true_at_a_short_threshold_that_is_as_good_as_the_best(seed, transform):
    y, scores = rows_of(seed)
    scores = transform(scores)
    report = Report(y, y_score=scores, threshold=float(np.quantile(scores, 0.98)))
    (advice, advised), best = advice_of(report), report.best_threshold()
    flagged = scores >= advised
    balanced = balanced_accuracy_score(y, flagged)
    assert advice.endswith(
        f"finds {portion(recall_score(y, flagged))} of “1”, and balanced accuracy is "
        f"{percent(balanced, 1)}, with accuracy {percent(accuracy_score(y, flagged), 1)}."
    )
    assert digits(advised) <= min(digits(best), 3)
    assert advised in report.threshold_curve()["threshold"].tolist()
    report.threshold = best
    value, low, high = report.metrics().loc["balanced_accuracy", ["value", "low", "high"]]
    assert -1e-12 <= value - balanced <= min((high - low) / (2 * 1.96) / 4, 0.005)


@pytest.mark.parametrize("seed", range(8))
def test_no_decimal_with_fewer_digits_is_as_good(seed):
    y, scores = rows_of(seed)
    report = Report(y, y_score=scores)
    _, advised = advice_of(report)
    report.threshold = report.best_threshold()
    value, low, high = report.metrics().loc["balanced_accuracy", ["value", "low", "high"]]
    decimals = np.arange(1, 10_000) / 10_000
    shorter = decimals[[digits(decimal) < digits(advised) for decimal in decimals.tolist()]]
    flagged = scores >= shorter[:, None]
    balanced = (flagged[:, y == 1].mean(axis=1) + 1 - flagged[:, y == 0].mean(axis=1)) / 2
    assert (value - balanced > min((high - low) / (2 * 1.96) / 4, 0.005)).all()


def test_advice_on_accuracy_and_on_micro_f1_is_rounded_too():
    y, scores = kinds.binary_rows()
    report = Report(y, y_score=scores, threshold=0.99)
    message = report.findings()[0].message
    advised = float(ADVISED.search(message)[1])
    assert digits(advised) < digits(report.best_threshold("accuracy"))
    assert f"accuracy is {percent(accuracy_score(y, scores >= advised), 1)}." in message

    y, scores = kinds.multilabel_rows()
    report = Report(y, y_score=scores, threshold=0.95)
    advice, advised = advice_of(report)
    assert digits(advised) < digits(report.best_threshold())
    at_advised, best = (
        f1_score(y, scores >= threshold, average="micro")
        for threshold in (advised, report.best_threshold())
    )
    assert f"micro F1 is {percent(at_advised)}." in advice
    assert at_advised >= best - 0.005


@pytest.mark.parametrize("seed", range(6))
def test_rounding_changes_no_conclusion_at_any_stop(seed, monkeypatch):
    y, scores = rows_of(seed, *[(300, 0.3), (3000, 0.1)][seed % 2])
    report = Report(y, y_score=scores)
    thresholds = report._view.sweep().stops.thresholds
    monkeypatch.setattr(stops.Stops, "thresholds", thresholds)
    rounded = advice_at_every_stop(report)
    named = {float(match[1]) for match in map(ADVISED.search, rounded) if match}
    assert named
    assert named <= set(thresholds.tolist())
    monkeypatch.setattr(stops.Stops, "rounded_best", stops.Stops.best)
    exact = advice_at_every_stop(report)
    assert [ADVISED.split(text)[0] for text in rounded] == [
        ADVISED.split(text)[0] for text in exact
    ]


def test_scores_that_need_their_digits_keep_them():
    y, scores = rows_of(0)
    scores = 0.73 + scores / 1e4
    report = Report(y, y_score=scores, threshold=0.73005)
    _, advised = advice_of(report)
    best = balanced_accuracy_score(y, scores >= report.best_threshold())
    assert balanced_accuracy_score(y, scores >= advised) >= best - 0.005


@pytest.mark.parametrize("transform", [np.float32, special.logit])
def test_on_a_lazy_frame_the_advised_threshold_counts_exactly(transform):
    y, scores = rows_of(0, 50_000)
    scores = transform(scores)
    report = Report.from_frame(pl.LazyFrame({"y": y, "s": scores}), y_true="y", y_score="s")
    advice, advised = advice_of(report)
    assert digits(advised) < digits(report.best_threshold())
    report.threshold = advised
    assert report.threshold == advised
    balanced = balanced_accuracy_score(y, scores >= advised)
    assert report.metrics().loc["balanced_accuracy", "value"] == pytest.approx(balanced, abs=1e-12)
    assert f"balanced accuracy is {percent(balanced, 1)}" in advice


def test_a_reader_who_follows_the_advice_still_hears_that_it_flatters():
    y, scores = rows_of(1, 400, 0.1)
    report = Report(y, y_score=scores)
    _, report.threshold = advice_of(report)
    assert report.threshold != report.best_threshold()
    (note,) = (finding for finding in report.findings() if finding.code == "tuned-on-these-rows")
    assert note.message.startswith("This threshold is nearly the best on these rows")
    assert percent(balanced_accuracy_score(y, scores >= report.threshold), 1) in note.message


def test_the_exact_best_is_named_where_the_rounded_one_would_not_help(monkeypatch):
    y, scores = rows_of(0)
    monkeypatch.setattr(
        stops, "_shortest_as_good", lambda study, *_: stops.OperatingPoint.at(study, 1.0)
    )
    report = Report(y, y_score=scores)
    assert advice_of(report)[1] == report.best_threshold()
