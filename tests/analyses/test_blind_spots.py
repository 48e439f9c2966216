"""A blind spot is found, and errors that the scores expect are not called one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.isotonic import IsotonicRegression

from accviz import Report
from tests.populations import Population


def planted(rng, shift):
    """Scores that know two of ten features, and are `shift` too low on 6% of the rows."""
    table = pd.DataFrame(rng.normal(size=(4000, 10))).add_prefix("x")
    logits = 1.5 * table["x0"] + table["x1"] - 3
    is_inside = (table["x2"] > 0.69) & (table["x3"] > 0.69)
    true = rng.random(4000) < expit(logits + shift * is_inside)
    return Report(true, y_score=expit(logits), features=table)


def is_raised(report):
    return "weak-segment" in [finding.code for finding in report.findings()]


@pytest.mark.lengthy
def test_a_planted_blind_spot_comes_first():
    rng = np.random.default_rng(0)
    firsts = [planted(rng, 1.5).segments().iloc[0] for _ in range(200)]
    power = np.mean([first.blind_spot and first.features == ("x2", "x3") for first in firsts])
    print(f"\nThe blind spot comes first in {power:.1%}")
    assert power >= 0.9


def true_probabilities(task, rng):
    table = pd.DataFrame(rng.normal(size=(2000, 6)))
    if task == "multiclass":
        scores = softmax(1.5 * table[[0, 1, 2]].to_numpy(), axis=1)
        true = (scores.cumsum(axis=1) < rng.random((2000, 1))).sum(axis=1)
    else:
        scores = expit(2 * table[[0, 1, 2]].to_numpy() - 1)
        true = rng.random(scores.shape) < scores
    return Report(true, y_score=scores, features=table)


@pytest.mark.lengthy
@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_true_probabilities_have_hard_segments_but_seldom_a_blind_spot(task):
    rng, raised = np.random.default_rng(1), []
    for _ in range(150):
        report = planted(rng, 0) if task == "binary" else true_probabilities(task, rng)
        raised.append([is_raised(report), len(report.segments()) > 0])
    blind, any_segment = np.mean(raised, axis=0)
    print(f"\n{task}: a blind spot in {blind:.1%}")
    assert blind <= 0.05
    assert any_segment > 0.2  # so the errors do gather


@pytest.mark.lengthy
@pytest.mark.parametrize("alike", [0.1, 0.3, 0.9])
@pytest.mark.parametrize("is_skewed", [False, True])
def test_noise_that_describes_groups_seldom_gives_a_segment(alike, is_skewed):
    population = Population(n_groups=100, size=20, alike=alike, is_skewed=is_skewed)
    rng, shown = np.random.default_rng(2), []
    for i in range(150):
        rows = replace(population, is_weighted=i % 2).draw(rng)
        features = pd.DataFrame(rng.normal(size=(100, 5))[rows["groups"]])
        shown.append(len(Report(**rows, features=features).segments()) > 0)
    print(f"\nalike {alike}, skewed {is_skewed}: a segment in {np.mean(shown):.1%}")
    assert np.mean(shown) <= 0.05
    assert len(Report(**rows | {"groups": None}, features=features).segments())


def test_groups_still_show_a_segment_in_which_many_of_them_fail():
    rows = Population(n_groups=200, size=10, alike=0.8).draw(np.random.default_rng(3))
    is_new = rows["groups"] < 40
    rows["y_true"] = rows["y_true"] | is_new
    first = Report(**rows, features=pd.DataFrame({"new": is_new})).segments().iloc[0]
    assert (first.segment, first.blind_spot) == ("new = True", True)


def test_expected_accuracy_is_that_of_an_isotonic_fit_on_the_scores():
    rows = Population(n_groups=3000).draw(np.random.default_rng(4))
    true, scores, side = rows["y_true"], rows["y_score"], np.arange(3000) % 2
    expected = np.empty(3000)
    for flagged in (False, True):
        own = (scores >= 0.5) == flagged
        fit = IsotonicRegression().fit_transform(scores[own], true[own])
        expected[own] = fit if flagged else 1 - fit
    table = Report(**rows, features=pd.DataFrame({"side": side})).segments("side")
    table = table.sort_values("segment")
    assert table["expected_accuracy"].tolist() == pytest.approx(
        [expected[side == code].mean() for code in (0, 1)]
    )
    assert not table["blind_spot"].any()


def test_without_scores_any_weak_segment_is_raised_and_none_is_a_blind_spot():
    plan = pd.DataFrame({"plan": ["basic"] * 50 + ["pro"] * 150})
    report = Report([0, 1] * 100, [0] * 50 + [0, 1] * 75, features=plan)
    (segment,) = report.segments().itertuples()
    assert is_raised(report)
    assert np.isnan(segment.expected_accuracy)
    assert not segment.blind_spot


@pytest.mark.parametrize("seed", range(5))
def test_neither_true_logits_nor_weights_that_undo_the_sampling_make_a_blind_spot(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(4000, 4)))
    logits = 1.5 * table.to_numpy()
    true = (softmax(logits, axis=1).cumsum(axis=1) < rng.random((4000, 1))).sum(axis=1)
    assert not is_raised(Report(true, y_score=logits, features=table))

    scores = expit(logits[:, 0] - 1)
    true = rng.random(4000) < scores
    chance_kept = np.where(~true & (table[1] > 0.5), 0.2, 1)
    kept = rng.random(4000) < chance_kept
    rows = {"y_true": true[kept], "y_score": scores[kept], "features": table[kept]}
    assert is_raised(Report(**rows))
    assert not is_raised(Report(**rows, sample_weight=1 / chance_kept[kept]))
