"""A minimum promised with 95% confidence holds on new data, and throws little away.

Run with `-s` to see the figures of methods.md.
"""

import functools
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import optimize, special, stats

from accviz import InputError, Report
from accviz._analyses.thresholds.guarantees import guaranteed_cuts
from accviz._counts.ranking import Ranking
from accviz._data.dataset import Scores
from accviz._inputs.numeric import combine_weights
from tests.populations import INDEPENDENT

SAMPLES = 300
# A population is this many equally likely scores, so its true figures are plain sums.
QUANTILES = (np.arange(20_000) + 0.5) / 20_000
POSITIVES = 0.22


def beta(size):
    return stats.beta.ppf(QUANTILES, POSITIVES * size, (1 - POSITIVES) * size)


def logit_normal(spread, mean=POSITIVES):
    logits = spread * special.ndtri(QUANTILES)
    shift = optimize.brentq(lambda by: special.expit(logits + by).mean() - mean, -20, 20)
    return special.expit(logits + shift)


def binormal(gap):
    sizes = round(POSITIVES * len(QUANTILES)), round((1 - POSITIVES) * len(QUANTILES))
    high, low = (special.ndtri((np.arange(size) + 0.5) / size) for size in sizes)
    margins = np.sort(np.append(high + gap, low))
    return special.expit(gap * margins - gap**2 / 2 + special.logit(POSITIVES))


# Calibrated scores, by shape and ROC AUC.
POPULATIONS = {
    "beta 0.83": lambda: beta(3),
    "beta 0.85": lambda: beta(2.3),
    "beta 0.90": lambda: beta(1.5),
    "beta 0.95": lambda: beta(0.7),
    "logit-normal 0.81": lambda: logit_normal(1.4),
    "logit-normal 0.85": lambda: logit_normal(1.8),
    "logit-normal 0.89": lambda: logit_normal(2.2),
    "binormal 0.80": lambda: binormal(1.2),
    "binormal 0.86": lambda: binormal(1.5),
    "binormal 0.95": lambda: binormal(2.3),
}
# For min_precision=0.7: the share of samples that get an answer, and their mean true precision, as
# methods.md gives them. Few of a weak model's rows reach 0.7, so it is often refused.
WEAK = {
    "binormal 0.80": (0.617, 0.780),
    "logit-normal 0.81": (0.617, 0.780),
    "beta 0.83": (0.587, 0.781),
    "beta 0.85": (0.893, 0.781),
    "logit-normal 0.85": (0.970, 0.770),
}


@dataclass
class Outcome:
    answered: float
    broken: float  # the share of samples whose promise is false on new data
    mean: float  # the true figure, over the samples with an answer


def simulate(name, chance, goal, minimum, n=2000, scores=None, weigh=None):
    """`chance` is each score's chance of a positive, or for accuracy of a right answer."""
    rng, scores = np.random.default_rng(0), chance if scores is None else scores
    good_weight, bad_weight = (4, 1) if weigh == "by class" else (1, 1)
    good = np.cumsum(chance[::-1] * good_weight)[::-1]
    bad = np.cumsum((1 - chance[::-1]) * bad_weight)[::-1]
    truth = good / (good[0] if goal == "min_recall" else good + bad)
    cuts = np.empty(SAMPLES)
    for sample in range(SAMPLES):
        rows = rng.integers(0, len(chance), n)
        is_good = rng.random(n) < chance[rows]
        weights = weigh and np.where(is_good, good_weight, bad_weight)
        if weigh == "skewed":
            weights = rng.lognormal(size=n)
        drawn = Scores(scores[rows], "probability", declared=True)
        ranking = Ranking.of(drawn, is_good, combine_weights(weights, None))
        (cuts[sample],) = guaranteed_cuts(INDEPENDENT, ranking, goal, np.array([minimum]), 0.95)
    figures = truth[scores.searchsorted(cuts[~np.isnan(cuts)])]
    mean = figures.mean() if len(figures) else np.nan
    outcome = Outcome(len(figures) / SAMPLES, (figures < minimum).sum() / SAMPLES, mean)
    print(
        f"\n{name}, {goal}={minimum}, {n} rows: answered {outcome.answered:.1%}, "
        f"broken {outcome.broken:.1%}, mean {mean:.3f}"
    )
    return outcome


@functools.cache
def precision_outcome(name):
    return simulate(name, POPULATIONS[name](), "min_precision", 0.7)


@pytest.mark.parametrize("name", ["beta 0.90", "logit-normal 0.81", "binormal 0.95"])
@pytest.mark.simulation
def test_recall_holds_and_averages_at_most_84_percent(name):
    outcome = simulate(name, POPULATIONS[name](), "min_recall", 0.8)
    assert outcome.broken <= 0.05
    assert outcome.answered == 1
    assert outcome.mean <= 0.84


@pytest.mark.parametrize("name", POPULATIONS)
@pytest.mark.simulation
def test_precision_holds(name):
    outcome = precision_outcome(name)
    assert outcome.answered >= 0.5  # or a search that never answered would never be wrong
    assert outcome.broken <= 0.05


@pytest.mark.parametrize("name", [name for name in POPULATIONS if name not in WEAK])
@pytest.mark.simulation
def test_precision_gets_an_answer_that_averages_at_most_77_percent(name):
    outcome = precision_outcome(name)
    assert outcome.answered >= 0.95
    assert outcome.mean <= 0.77


@pytest.mark.parametrize("name", WEAK)
@pytest.mark.simulation
def test_precision_is_answered_as_documented_for_weak_models(name):
    outcome, (answered, mean) = precision_outcome(name), WEAK[name]
    assert outcome.answered == pytest.approx(answered, abs=0.01)
    assert outcome.mean == pytest.approx(mean, abs=0.002)


@pytest.mark.simulation
def test_scores_without_information_seldom_get_a_promise():
    chance = np.full(len(QUANTILES), POSITIVES)
    assert simulate("noise", chance, "min_precision", 0.225, scores=QUANTILES).answered <= 0.05


@pytest.mark.parametrize(("goal", "minimum"), [("min_recall", 0.8), ("min_precision", 0.7)])
@pytest.mark.parametrize("twist", ["ties", "skewed", "by class"])
@pytest.mark.simulation
def test_a_promise_holds_with_ties_and_weights(twist, goal, minimum):
    chance = binormal(1.8)
    options = {"scores": chance.round(1)} if twist == "ties" else {"weigh": twist}
    outcome = simulate(twist, chance, goal, minimum, **options)
    assert outcome.broken <= 0.05
    assert outcome.answered >= 0.9


@pytest.mark.parametrize("n", [1000, 3000, 10_000])
def test_a_good_model_gets_a_floor_for_99_percent_accuracy(n):
    outcome = simulate("95% accurate", logit_normal(3, mean=0.95), "min_accuracy", 0.99, n)
    assert outcome.broken <= 0.05
    assert outcome.answered >= 0.9


def test_the_threshold_for_recall_is_the_binomial_order_statistic():
    rng = np.random.default_rng(0)
    scores, true = rng.random(1000), np.arange(1000) < 300
    found = Report(true, y_score=scores).best_threshold(min_recall=0.8, confidence_level=0.95)
    assert (scores[true] >= found).sum() == stats.binom.ppf(0.95, 300, 0.8) + 1


@pytest.mark.parametrize("goal", ["min_recall", "min_precision"])
def test_many_minimums_at_once_match_the_report_whatever_the_form_of_the_rows(goal):
    rng = np.random.default_rng(1)
    scores = rng.choice(binormal(1.8), 600)
    true, counts = rng.random(600) < scores, rng.integers(1, 4, 600)
    counted = Report(true, y_score=scores, counts=counts)
    repeated = Report(true.repeat(counts), y_score=scores.repeat(counts))
    minimums = np.array([0.1, 0.5, 0.7, 0.8, 1])
    cuts = guaranteed_cuts(
        repeated._view.study.design, repeated._view.study.ranking, goal, minimums, 0.95
    )
    for minimum, cut in zip(minimums[:-1], cuts[:-1], strict=True):
        found = counted.best_threshold(**{goal: minimum}, confidence_level=0.95)
        assert np.array_equal(scores >= found, scores >= cut)
    assert np.isnan(cuts[-1])
    with pytest.raises(InputError, match="cannot guarantee"):
        counted.best_threshold(**{goal: 1}, confidence_level=0.95)
