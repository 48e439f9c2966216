"""The ways of counting that only many rows, labels or thresholds bring out."""

import gc
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from accviz import InputError, Report, _threads
from accviz._analyses.rows.example_rows import choose_examples
from accviz._analyses.study import Study
from accviz._analyses.thresholds import curve
from accviz._counts.interface import Gradient
from accviz._counts.sorted_scores import ascending_order
from tests.counts.samples import TASKS, draw

LARGEST = np.finfo(float).max


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(5))
def test_scores_that_differ_only_in_their_last_bits_are_put_in_order(seed, dtype):
    rng = np.random.default_rng(seed)
    centres = rng.choice([-1e30, -0.5, -0.0, 0.0, 1e-40, 0.5, 1.0], 5000).astype(dtype)
    scores = centres + rng.integers(-9000, 9000, 5000).astype(dtype) * np.spacing(centres)
    scores[:6] = np.inf, -np.inf, 0.0, -0.0, np.finfo(dtype).max, np.finfo(dtype).min
    positions = np.flatnonzero(rng.random(5000) < 0.8)
    order = ascending_order(scores, positions)
    assert sorted(order) == list(positions)
    np.testing.assert_array_equal(scores[order], np.sort(scores[positions]))


def test_saturated_weighted_scores_give_scikit_learns_areas():
    rng = np.random.default_rng(0)
    steps = rng.integers(0, 4000, 60_000)
    true, scores = rng.random(60_000) < 1 - steps / 4000, 1 - steps * 2.0**-53
    weights = rng.lognormal(size=60_000)
    values = Report(true, y_score=scores, sample_weight=weights).metrics()["value"]
    areas = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    for name, area in areas.items():
        assert values[name] == pytest.approx(area(true, scores, sample_weight=weights), abs=1e-11)


@pytest.mark.parametrize("seed", [0, 1, 3])
@pytest.mark.parametrize("task", TASKS)
def test_two_threads_give_what_one_gives(task, seed, monkeypatch):
    sample = draw(task, seed, 70_000 if task == "binary" else 20_000)

    def results():
        report = sample.report()
        return report.to_html(), report.threshold_curve(sample.scores.ravel()[:70_000]).to_numpy()

    monkeypatch.setattr(_threads, "usable_cores", lambda: 1)
    page, table = results()
    monkeypatch.setattr(_threads, "usable_cores", lambda: 2)
    monkeypatch.setattr(_threads, "MIN_NUMBERS", 1)
    threaded_page, threaded_table = results()
    assert threaded_page == page
    np.testing.assert_array_equal(threaded_table, table)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("task", TASKS)
def test_a_curve_that_is_counted_in_runs_keeps_the_order_given(task, seed, monkeypatch):
    sample = draw(task, seed)
    thresholds = np.random.default_rng(seed).choice(sample.scores.ravel(), 40).astype(float)
    singly = pd.concat([sample.report().threshold_curve([threshold]) for threshold in thresholds])
    monkeypatch.setattr(curve, "CHUNK", 14)
    monkeypatch.setattr(curve, "LONG_RUN", 30)
    table = sample.report().threshold_curve(thresholds)
    pd.testing.assert_frame_equal(table, singly.reset_index(drop=True), atol=1e-12)
    right = [sample.right(threshold) & sample.decide(threshold)[1] for threshold in thresholds]
    assert table["n_correct"].tolist() == np.sum(right, axis=1).tolist()


@pytest.mark.parametrize("n_stops", [1, 3, 30, 250])
@pytest.mark.parametrize("seed", range(4))
def test_sums_over_multilabel_rows_equal_those_of_each_row_in_turn(seed, n_stops):
    sample, rng = (
        draw("multilabel", seed, 300 if n_stops > 30 else 40_000),
        np.random.default_rng(0),
    )
    thresholds = np.sort(rng.choice(sample.scores.ravel(), n_stops)).astype(float)
    counts = Study(sample.report()._view.study.dataset).counter.confusion(thresholds)
    gradient = Gradient(*rng.normal(size=(3, 2, len(sample.classes), n_stops)))
    variance, sums, true = counts.delta_variance(gradient), counts.row_sums(), sample.true == 1
    for stop, threshold in enumerate(thresholds):
        flagged = sample.scores >= threshold
        cells = true & flagged, true & ~flagged, flagged & ~true
        influence = sum(
            cell @ part[:, :, stop].T for cell, part in zip(cells, gradient, strict=True)
        )
        jaccard = cells[0].sum(axis=1) / np.maximum((true | flagged).sum(axis=1), 1)
        squares, errors = sample.weight**2, (true != flagged).sum(axis=1)
        assert variance[:, stop] == pytest.approx(squares @ influence**2)
        assert sums.overlap.weight[stop] == pytest.approx(sample.weight @ jaccard)
        assert sums.overlap_squared[stop] == pytest.approx(squares @ jaccard**2)
        assert sums.errors_squared[stop] == pytest.approx(squares @ errors**2)


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_the_best_average_over_many_labels_is_scikit_learns(average):
    rng = np.random.default_rng(0)
    scores = rng.random((400, 200)).round(1)
    true = rng.random(scores.shape) < scores**3 * rng.random(200)

    def f1_at(threshold):
        return sk.f1_score(true, scores >= threshold, average=average, zero_division=0)

    best = Report(true, y_score=scores).best_threshold(f"f1_{average}")
    assert f1_at(best) == max(map(f1_at, np.unique(scores)))


def test_a_threshold_under_every_float32_flags_every_label():
    scores = np.float32([[-3, 2], [4, 1], [-1, 5]])
    table = Report([[1, 1], [1, 1], [0, 1]], y_score=scores).threshold_curve([-LARGEST, LARGEST])
    assert table["n_correct"].tolist() == [2, 0]


@pytest.fixture(scope="module")
def many_classes():
    true = np.arange(300_000) % 30_000
    predicted = np.where(np.arange(300_000) < 7, true + 1, true)
    return Report(true, predicted, confidence=np.linspace(0.2, 1, 300_000))


def test_a_matrix_too_large_to_hold_is_refused_with_alternatives_that_work(many_classes):
    with pytest.raises(InputError, match=r"30,000 classes would take 7 GB.*rows\(slice="):
        many_classes.confusion_matrix()
    assert len(many_classes.classification_report()) == 30_000
    assert len(many_classes.rows(slice="errors")) == 7


def test_a_curve_too_long_for_its_classes_is_refused_with_the_most_that_it_takes(many_classes):
    with pytest.raises(InputError, match=r"thresholds contains 10,000 values.*at most 6,666"):
        many_classes.threshold_curve(np.linspace(0, 1, 10_000))


def test_thousands_of_labels_get_fewer_example_rows():
    rng = np.random.default_rng(0)
    scores = rng.random((300, 2500)) ** 20
    report = Report(rng.random(scores.shape) < scores, y_score=scores)
    assert len(choose_examples(report._view.sweep(), np.arange(10))) == 100


def test_a_thread_that_outlives_the_main_one_can_still_count():
    program = """
import threading, numpy as np, accviz
def work():
    threading.main_thread().join()
    scores = np.linspace(0, 1, 600_000)
    print(accviz.Report(scores > 0.5, y_score=scores).metrics().loc["roc_auc", "value"])
threading.Thread(target=work).start()
"""
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=environment).strip() == b"1.0"
    )


def test_a_long_multilabel_curve_is_not_kept():
    rng = np.random.default_rng(0)
    scores = rng.random((200, 100))
    report = Report(rng.random(scores.shape) < scores, y_score=scores)
    tracemalloc.start()
    report.threshold_curve(np.linspace(0, 1, 5000))
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 2e6  # its counts take 4 MB a table
