"""The least confident rows, the confidently wrong, and the rows behind per_label number."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from accviz import Report
from accviz._analyses.low_confidence import unsure_rows
from accviz._analyses.rows.drill_down import cell_query, find_rows
from tests.counts.samples import TASKS, draw


def as_stored(sample, value):
    return float(sample.scores.dtype.type(value))


def nearest_rows(sample, threshold, share):
    """Walk from the least confident row until the share is held, and add the ties."""
    scores, accepted = sample.scores.astype(float), sample.decide(threshold)[1]
    if sample.task == "multiclass":
        distance, centre, eps = scores.max(axis=1), 0, 1e-14
    else:
        centre = np.clip(as_stored(sample, threshold), scores.min(), scores.max())
        distance = np.abs(scores - centre).reshape(len(scores), -1).min(axis=1)
        eps = max(2 * float(np.finfo(sample.scores.dtype).eps), 1e-14)
    held, wanted = 0, share * sample.weight[accepted].sum() - 1e-10
    for row in sorted(np.flatnonzero(accepted), key=distance.__getitem__):
        held += sample.weight[row]
        if held >= wanted:
            return accepted & (distance <= distance[row] + eps * (abs(centre) + abs(distance[row])))
    raise AssertionError


def confident_errors(sample, threshold):
    predicted, accepted = sample.decide(threshold)
    if sample.kind == "margin":
        return accepted & ~sample.right(threshold) & ~nearest_rows(sample, threshold, 0.5)
    if sample.task == "multiclass":
        sure = sample.scores.max(axis=1) >= 0.9
    else:
        cut = np.clip(as_stored(sample, threshold), 0, 1)
        yes, no = 9 * cut / (8 * cut + 1), cut / (9 - 8 * cut)  # 9 times its odds, and a ninth
        is_flagged = sample.scores >= threshold
        sure = np.where(is_flagged, sample.scores >= yes.item(), sample.scores <= no.item())
    return accepted & (sure & (predicted != sample.true)).reshape(len(sure), -1).any(axis=1)


def chance_of_right(sample, threshold):
    scores = sample.scores.astype(float)
    if sample.kind == "margin":
        return np.full(len(scores), np.nan)
    if sample.task == "multiclass":
        return scores.max(axis=1)
    per_label = np.where(sample.scores >= threshold, scores, 1 - scores)
    return per_label.reshape(len(scores), -1).prod(axis=1)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("task", TASKS)
def test_the_slice_and_its_opposite_match_a_walk_over_the_rows(task, seed):
    sample = draw(task, seed)
    report = sample.report()

    def mean(values, rows):
        weight = sample.weight[rows]
        return np.average(values[rows], weights=weight) if weight.any() else np.nan

    for threshold, share in zip(sample.thresholds, (0.05, 0.2, 1, 0.1), strict=True):
        report.threshold = threshold
        right, accepted = sample.right(threshold), sample.decide(threshold)[1]
        if not sample.weight[accepted].any():
            continue
        inside = nearest_rows(sample, threshold, share)
        least_sure = report.low_confidence(share)
        assert least_sure.n == inside.sum()
        np.testing.assert_allclose(
            [
                least_sure.accuracy,
                least_sure.expected_accuracy,
                least_sure.rest_accuracy,
                least_sure.error_share,
            ],
            [
                mean(right, inside),
                mean(chance_of_right(sample, threshold), inside),
                mean(right, accepted & ~inside),
                mean(inside, accepted & ~right),
            ],
            atol=1e-9,
        )
        sure = confident_errors(sample, threshold) & ~inside
        for name, rows in [
            ("low_confidence", inside),
            ("confidently_wrong", sure),
            ("errors", accepted & ~right),
            ("deferred", ~accepted),
        ]:
            assert sorted(report.rows(slice=name, share=share).index) == list(np.flatnonzero(rows))
        (counted,) = unsure_rows(report._view.study, np.array([threshold]), (share,))
        assert counted.tallies.sure_errors.rows[0] == sure.sum()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("task", TASKS)
def test_many_thresholds_at_once_give_each_ones_slice(task, seed):
    sample = draw(task, seed)
    report, thresholds = sample.report(), np.unique([*sample.thresholds, 50])
    (together,) = unsure_rows(report._view.study, thresholds, (0.1,))
    for stop, threshold in enumerate(thresholds):
        report.threshold = threshold
        records = together.record(stop), report.low_confidence(0.1)
        np.testing.assert_allclose(*map(dataclasses.astuple, records))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_distances_that_differ_by_rounding_are_ties(dtype):
    scores = (np.arange(101) / 100).astype(dtype)
    report = Report(np.arange(101) % 2, y_score=scores)
    for step in range(5, 96, 3):
        report.threshold = step / 100
        assert report.low_confidence(0.035).n == 5  # the row that ties with the fourth comes too


def test_five_percent_of_a_hundred_rows_is_five():
    scores = 0.5 + np.arange(100) / 250
    assert Report(np.arange(100) % 2, y_score=scores).low_confidence(0.05).n == 5
    assert Report(np.arange(100) % 2, y_score=scores).low_confidence(0.07).n == 7


def test_the_surest_errors_come_first_and_then_the_least_sure_right_answers():
    report = Report([0, 0, 1, 1, 1], y_score=[0.6, 0.95, 0.99, 0.55, 0.2])
    assert report.rows().index.tolist() == [1, 4, 0, 3, 2]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("task", TASKS)
def test_each_cell_holds_the_weight_of_its_rows(task, seed):
    sample = draw(task, seed)
    threshold = sample.thresholds[0]
    study = sample.report()._view.study
    for cell, weight in np.ndenumerate(study.counter.cells(np.array([threshold])).first()):
        rows = find_rows(study, threshold, cell_query(study, *cell))
        assert sample.weight[rows].sum() == pytest.approx(weight, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("task", TASKS)
def test_the_segments_of_a_column_pool_to_the_whole(task, seed):
    sample = draw(task, seed, n=300)
    shop = np.random.default_rng(seed).choice(np.array(["a", "b", "c", None]), 300)
    threshold = float(np.median(sample.scores.astype(float)))
    report = sample.report(features=pd.DataFrame({"shop": shop}), threshold=threshold)
    segments, overall = report.segments(by="shop"), report.metrics()["value"]
    assert len(segments) == 4
    assert segments["n"].sum() == overall["n"]
    assert segments[["share", "error_share"]].sum().tolist() == pytest.approx([1, 1])
    assert segments["share"] @ segments["accuracy"] == pytest.approx(overall["accuracy"])
    assert [len(report.rows(segment=text)) for text in segments["segment"]] == segments[
        "n"
    ].tolist()


def test_a_miss_just_under_a_low_threshold_is_not_confidently_wrong():
    report = Report([1, 1, 0, 0] + [0] * 40, y_score=[0.06, 0.009, 0.3, 0.45] + [0.079] * 40)
    report.threshold = 0.08  # whose odds are 9 times those of 0.0096, and a ninth of 0.439's
    assert sorted(report.rows(slice="confidently_wrong")["y_score"]) == [0.009, 0.45]
