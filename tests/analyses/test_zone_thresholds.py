"""A review zone's thresholds equal brute force, its figures a count by hand, and promises hold."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from statsmodels.stats.proportion import proportion_confint

from accviz import InputError, Report
from tests import kinds
from tests.populations import Population

SEEDS = range(40)


def small_sample(seed):
    """Return labels, scores with many ties, and for odd seeds weights, some of them 0."""
    rng = np.random.default_rng(seed)
    y = np.arange(n := rng.integers(8, 60)) % 3 == 0
    scores = special.expit(rng.normal(1.5 * y - 0.7)).round(rng.integers(1, 3))
    weights = np.ones(n) if seed % 2 == 0 else rng.lognormal(0, 1, n) * (np.arange(n) != 4)
    return y, scores, weights


def all_zones(scores):
    return combinations_with_replacement([*np.unique(scores), np.inf], 2)


def decide(scores, low, high):
    return scores < low, (low <= scores) & (scores < high), scores >= high


def cost_by_hand(y, scores, weights, zone, price, right):
    passed, reviewed, flagged = decide(scores, *zone)
    if_passed = np.where(y, price["fn"], price.get("tn", 0))
    if_flagged = np.where(y, price.get("tp", 0), price["fp"])
    if_right, if_wrong = np.where(y, if_flagged, if_passed), np.where(y, if_passed, if_flagged)
    if_reviewed = price["review"] + right * if_right + (1 - right) * if_wrong
    by_row = passed * if_passed + reviewed * if_reviewed + flagged * if_flagged
    return np.average(by_row, weights=weights) * len(y)


def rates_by_hand(y, scores, weights, zone, right):
    """Return the share reviewed, recall and precision. With no flagged row, precision is 1."""
    _, reviewed, flagged = decide(scores, *zone)
    recall = np.average((flagged + right * reviewed)[y], weights=weights[y])
    precision = np.average(y, weights=weights * flagged) if weights @ flagged else 1
    return np.average(reviewed, weights=weights), recall, precision


@pytest.mark.parametrize("by_row", [False, True], ids=["flat prices", "prices by row"])
@pytest.mark.parametrize("right", [1, 0.85])
def test_the_cheapest_zone_equals_brute_force(by_row, right):
    for seed in SEEDS:
        (y, scores, weights), rng = small_sample(seed), np.random.default_rng(seed)
        scales = {"fn": 20, "fp": 5, "review": 1.5} | ({"tp": -2, "tn": 0.5} if seed % 3 else {})
        size = len(y) if by_row else None
        price = {cell: scale * rng.lognormal(0, 0.8, size) for cell, scale in scales.items()}
        report = Report(y, y_score=scores, sample_weight=weights)
        zone = report.review_zone(cost=price, reviewer_accuracy=right)
        costs = [cost_by_hand(y, scores, weights, z, price, right) for z in all_zones(scores)]
        ours = cost_by_hand(y, scores, weights, zone.thresholds, price, right)
        assert ours == pytest.approx(min(costs))
        ends = (np.inf, np.inf), (0, 0)
        baseline = min(cost_by_hand(y, scores, weights, end, price, right) for end in ends)
        values = zone.metrics()["value"]
        assert [values["cost"], values["saving"]] == pytest.approx([ours, baseline - ours])


def test_of_equally_cheap_zones_the_one_with_the_fewest_reviews_is_taken():
    price = {"fn": 2, "fp": 2, "review": 1}
    for seed in SEEDS[::2]:
        y, scores, weights = small_sample(seed)
        zone = Report(y, y_score=scores).review_zone(cost=price)

        def key(zone, y=y, scores=scores, weights=weights):
            cost = cost_by_hand(y, scores, weights, zone, price, 1)
            return round(cost, 9), decide(scores, *zone)[1].sum()

        assert key(zone.thresholds) == min(map(key, all_zones(scores)))


@pytest.mark.parametrize("right", [1, 0.9])
@pytest.mark.parametrize(("recall", "precision"), [(0.95, 0.8), (0.8, 1), (0.6, 0.5), (1, 0.6)])
def test_the_zone_with_the_fewest_reviews_equals_brute_force(recall, precision, right):
    goal = {"min_recall": recall, "min_precision": precision, "reviewer_accuracy": right}
    for seed in SEEDS:
        y, scores, weights = small_sample(seed)
        rates = [rates_by_hand(y, scores, weights, zone, right) for zone in all_zones(scores)]
        feasible = [n for n, r, p in rates if r >= recall - 1e-12 and p >= precision - 1e-12]
        report = Report(y, y_score=scores, sample_weight=weights)
        if not feasible:
            with pytest.raises(InputError, match=r"min_recall=.* out of reach.*reviewer_accuracy"):
                report.review_zone(**goal)
            continue
        low, high = (zone := report.review_zone(**goal)).thresholds
        reviews, found, precise = rates_by_hand(y, scores, weights, (low, high), right)
        assert reviews == pytest.approx(min(feasible))
        assert min(found - recall, precise - precision) >= -1e-12
        assert zone.metrics().loc["recall", "value"] == pytest.approx(found)
        assert (high == np.inf) == (scores.max() < high)


def test_the_figures_equal_a_count_by_hand_with_statsmodels_intervals():
    y, scores = kinds.binary_rows(1000)
    zone = Report(y, y_score=scores).review_zone(0.2, 0.6)
    passed, reviewed, flagged = decide(scores, 0.2, 0.6)
    counts = [[(rows & (y == k)).sum() for rows in (passed, reviewed, flagged)] for k in (0, 1)]
    assert zone.confusion_matrix().to_numpy().tolist() == counts
    shares = {
        "review_rate": reviewed,
        "recall": ~passed[y == 1],
        "npv": y[passed] == 0,
        "precision": y[flagged] == 1,
        "flag_rate": flagged,
    }
    assert list(zone.metrics().index) == list(shares)
    for name, rows in shares.items():
        expected = rows.mean(), *proportion_confint(rows.sum(), len(rows), method="wilson")
        assert zone.metrics().loc[name].tolist() == pytest.approx(expected)


def test_a_zone_with_no_review_has_a_reports_money_and_its_intervals():
    (y, scores), price = kinds.binary_rows(1000), {"fn": 20, "fp": np.linspace(1, 9, 1000)}
    report = Report(y, y_score=scores, goal={"cost": price}, threshold=0.4)
    zone = report.review_zone(0.4, 0.4, cost=price | {"review": 1})
    money = ["cost", "saving"]
    assert zone.metrics().loc[money].to_numpy() == pytest.approx(
        report.metrics().loc[money].to_numpy()
    )


def test_counts_give_the_zone_of_the_rows_that_they_stand_for():
    y, scores, _ = small_sample(2)
    counts = np.arange(len(y)) % 4 * 30 + 1
    for goal in (
        {"cost": {"fn": 20, "fp": 5, "review": 1}},
        {"min_recall": 0.9, "min_precision": 0.7, "confidence_level": 0.95},
    ):
        counted = Report(y, y_score=scores, counts=counts).review_zone(**goal)
        repeated = Report(y.repeat(counts), y_score=scores.repeat(counts)).review_zone(**goal)
        assert counted.confusion_matrix().equals(repeated.confusion_matrix())


def true_rates(population, low, high, right=1):
    """Return the recall and the precision of a zone in a population with normal evidence."""
    d, prevalence = population.separation, population.shares[1]
    cuts = special.logit(np.clip([low, high], 0, 1)) - special.logit(prevalence)
    hits, alarms = stats.norm.sf(cuts / d + d / 2 - d), stats.norm.sf(cuts / d + d / 2)
    found, false = prevalence * hits[1], (1 - prevalence) * alarms[1]
    return right * hits[0] + (1 - right) * hits[1], found / (found + false) if found else 1


INDEPENDENT = Population(separation=2, n_groups=1500)
GROUPED = Population(separation=2, n_groups=400, size=8, alike=0.5, is_skewed=True)
PROMISES = [
    (INDEPENDENT, 1),
    (GROUPED, 1),
    pytest.param(INDEPENDENT, 0.9, marks=pytest.mark.lengthy),
    pytest.param(GROUPED, 0.9, marks=pytest.mark.lengthy),
    pytest.param(Population((0.9, 0.1), 2.5, n_groups=4000), 1, marks=pytest.mark.lengthy),
    pytest.param(Population(n_groups=3000, is_weighted=True), 1, marks=pytest.mark.lengthy),
]


@pytest.mark.simulation
@pytest.mark.parametrize(("population", "right"), PROMISES)
def test_two_promises_are_jointly_broken_at_most_5_percent_of_the_time(population, right):
    recall, n_broken, n_flagging, n_samples = 0.95 if right == 1 else 0.85, 0, 0, 600
    goal = {"min_recall": recall, "min_precision": 0.8, "confidence_level": 0.95}
    for report in population.reports(n_samples):
        try:
            low, high = report.review_zone(**goal, reviewer_accuracy=right).thresholds
        except InputError:  # with a reviewer who errs, some samples cannot promise that recall
            assert right < 1
            continue
        found, precision = true_rates(population, low, high, right)
        n_broken += found < recall or precision < 0.8
        n_flagging += np.isfinite(high)
    print(f"broken {n_broken / n_samples:.1%}, with a high threshold {n_flagging / n_samples:.0%}")
    assert n_broken <= 0.05 * n_samples
    assert n_flagging >= 0.4 * n_samples  # since flagging nothing keeps any promise


PRICES = {"fn": 20, "fp": 5, "review": 1}


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize("population", [Population(n_groups=400), INDEPENDENT, GROUPED])
@pytest.mark.parametrize(
    "goal",
    [
        {"low": 0.2, "high": 0.7, "cost": PRICES, "reviewer_accuracy": 0.9},
        {"cost": PRICES},
        {"cost": PRICES, "reviewer_accuracy": 0.9},
        {"min_recall": 0.95, "min_precision": 0.8},
    ],
    ids=["given", "cheapest", "cheapest with errors", "minimums"],
)
def test_a_zones_intervals_hold_its_true_figures_also_where_these_rows_chose_it(population, goal):
    holds, flatters, census = [], [], population.census
    judged_by = {key: goal[key] for key in goal.keys() & {"cost", "reviewer_accuracy"}}
    for report in population.reports(300):
        table = (zone := report.review_zone(**goal)).metrics()
        truth = _values_in(census, zone.thresholds, judged_by, report.metrics().loc["n", "value"])
        truth = truth.reindex(table.index).where(table["value"].notna())
        holds.append(~((truth < table["low"]) | (truth > table["high"])))
        is_lower_better = table.index.isin(["cost", "review_rate"])
        flatters.append((truth > table["high"]).where(is_lower_better, truth < table["low"]))
    covered, false_passes = sum(holds) / len(holds), sum(flatters) / len(holds)
    print(covered.round(3).to_dict(), false_passes.round(3).to_dict())
    assert covered.min() >= 0.91
    assert false_passes.max() <= 0.06


def _values_in(census, thresholds, judged_by, n_rows):
    """Return a zone's figures in the whole population, with money for so many rows."""
    curve = census.threshold_curve([thresholds[0], min(thresholds[1], 2)])
    (low, high), right = (row for _, row in curve.iterrows()), judged_by.get("reviewer_accuracy", 1)
    values = {
        "review_rate": low["flag_rate"] - high["flag_rate"],
        "recall": right * low["recall"] + (1 - right) * high["recall"],
        "npv": low["npv"],
        "precision": high["precision"],
        "flag_rate": high["flag_rate"],
    }
    positives, negatives = low["tp"] + low["fn"], low["fp"] + low["tn"]
    alarms = high["fp"] + (1 - right) * (low["fp"] - high["fp"])
    cost = 20 * (1 - values["recall"]) * positives + 5 * alarms
    scale = n_rows / (positives + negatives)
    values["cost"] = cost * scale + values["review_rate"] * n_rows
    values["saving"] = min(20 * positives, 5 * negatives) * scale - values["cost"]
    return pd.Series(values)
