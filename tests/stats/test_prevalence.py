"""`prevalence=` gives the figures of production, with intervals that are no wider than need be."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special

from accviz import InputError, Report, compare
from tests.populations import CENSUS, Population

ROWS = Population((0.6, 0.4), n_groups=800).draw(np.random.default_rng(0))
Y, P = ROWS["y_true"], ROWS["y_score"]
WEIGHT = np.random.default_rng(1).exponential(size=800)


def test_precision_is_that_of_yardstick_on_the_pathology_table():
    report = Report.from_confusion_matrix([[54, 32], [27, 231]], prevalence=0.5)
    found = report.metrics()["value"]
    assert found[["precision", "npv", "n"]].tolist() == pytest.approx([0.70642, 0.85714, 344], 1e-5)
    assert "75% of rows, weighted to a prevalence of 50%" in str(report)
    assert report.to_dict()["prevalence"] == 0.5


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
def test_values_are_those_of_class_weights_and_each_class_keeps_its_interval(weight):
    given = np.ones(800) if weight is None else weight
    factors = np.array([0.98, 0.02]) / np.bincount(Y, given)
    report = Report(Y, y_score=P, sample_weight=weight, prevalence=0.02)
    by_hand = Report(Y, y_score=P, sample_weight=given * factors[Y])
    pd.testing.assert_series_equal(report.metrics()["value"], by_hand.metrics()["value"])
    kept, sample = ["recall", "specificity", "roc_auc"], Report(Y, y_score=P, sample_weight=weight)
    pd.testing.assert_frame_equal(report.metrics().loc[kept], sample.metrics().loc[kept])
    assert report.best_threshold("f1") == by_hand.best_threshold("f1")
    assert report.best_threshold(max_flagged=20) == by_hand.best_threshold(max_flagged=0.025)
    pd.testing.assert_frame_equal(report.rows(), sample.rows())
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    assert report.one_vs_rest(0).to_dict()["prevalence"] == 0.98


def test_its_weights_are_not_blamed_on_the_user():
    codes = [finding.code for finding in Report(Y, y_score=P, prevalence=0.99).findings()]
    assert "few-heavy-weights" not in codes


def test_a_lazy_frame_gives_the_same():
    frame = pl.DataFrame({"y": Y, "p": P, "w": WEIGHT})
    lazy, eager = (
        Report.from_frame(rows, y_true="y", y_score="p", sample_weight="w", prevalence=0.1)
        .metrics()
        .drop(["roc_auc", "average_precision"])
        for rows in (frame.lazy(), frame)
    )
    pd.testing.assert_frame_equal(lazy, eager)


def case_control(rng, sizes, group_size):
    """Draw so many rows of each class. A group holds both, and is as hard for each."""
    y = np.repeat([0, 1], sizes)
    groups = np.arange(len(y)) % (len(y) // group_size)
    ease = rng.normal(size=len(y))[groups] * (2 * y - 1)
    noise = np.sqrt(0.7) * rng.normal(size=len(y)) + np.sqrt(0.3) * ease
    rows = {"y_true": y, "y_score": special.expit(1.5 * (1.5 * y + noise) - 1.8)}
    return rows | {"groups": groups if group_size > 1 else None}


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("sizes", "prevalence", "group_size"),
    [((86, 258), 0.5, 1), ((200, 200), 0.05, 1), ((1000, 100), 0.01, 1), ((600, 600), 0.2, 12)],
)
def test_intervals_cover_and_are_not_wide(sizes, prevalence, group_size):
    def table(sizes, group_size):
        rows = case_control(rng, sizes, group_size)
        goal, n = {"cost": {"fn": 2 / prevalence, "fp": 1}}, sum(sizes)
        found = Report(**rows, prevalence=prevalence, goal=goal, threshold=0.5).metrics()
        found.loc[["cost", "saving"]] /= n
        return found.drop(["n", "n_correct", "baseline_accuracy"])

    rng = np.random.default_rng(0)
    truth = table((2 * CENSUS, 2 * CENSUS), 1)["value"]
    tables = pd.concat([table(sizes, group_size) for _ in range(800)])
    true = truth[tables.index].to_numpy()
    held = ((tables["low"] <= true) & (true <= tables["high"])).groupby("metric").mean()
    width = (tables["high"] - tables["low"]).groupby("metric").mean()
    width /= 3.92 * tables["value"].groupby("metric").std()
    print(pd.DataFrame({"held": held, "width": width}).agg(["min", "idxmin", "max", "idxmax"]))
    print("precision", held["precision"], width["precision"])
    assert held[~held.between(0.92, 0.98)].to_dict() == {}
    assert width[width > 1.25].to_dict() == {}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Report(Y, Y, prevalence=5), r"For 5%, pass 0\.05"),
        (lambda: Report(Y, Y, prevalence=1), "almost no weight"),
        (lambda: Report([0, 1, 2], [0, 1, 2], prevalence=0.1), "this task is multiclass"),
        (lambda: Report([0, 0], [0, 1], prevalence=0.1), "true rows of both classes"),
        (
            lambda: compare({"a": Report(Y, Y, prevalence=0.1), "b": Report(Y, Y)}),
            "differ in prevalence",
        ),
    ],
)
def test_a_prevalence_that_cannot_work_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()
