"""`compare` leads with a metric that suits the rows, and tests any metric or goal."""

import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, softmax
from statsmodels.stats.contingency_tables import mcnemar

from accviz import InputError, Report, compare
from accviz._panels.comparison import ranking
from tests import kinds
from tests.pages import searchable
from tests.populations import Population
from tests.records import assert_same_numbers, flat

UNTESTED = ["n", "n_correct", "baseline_accuracy", "coverage"]
GOALS = [
    {"min_recall": 0.8},
    {"min_precision": 0.6},
    {"max_flagged": 0.1},
    {"cost": {"fn": 5, "fp": 1}},
    {"maximize": "f1"},
    {"min_recall": 0.6, "confidence_level": 0.9},
]
POPULATIONS = {
    "plain": Population(),
    "weighted": Population(n_groups=300, is_weighted=True),
    "groups": Population(n_groups=40, size=8, alike=0.5),
}
OTHER_TASKS = {
    "multiclass": Population((0.5, 0.3, 0.2), n_groups=300),
    "multilabel": Population((0.4, 0.2, 0.1), is_multilabel=True, n_groups=300),
}


def equal_models(population, rng, **options):
    """Give two reports on one sample, of models that are as good as each other."""
    drawn = population.draw(rng)
    true, d, shares = drawn["y_true"], population.separation, np.array(population.shares)
    if len(shares) == 2:
        units = drawn["groups"] if population.alike else np.arange(len(true))
        scores = [drawn["y_score"], population.scores_for(rng, units, true)]
    else:
        marks = true if population.is_multilabel else np.eye(len(shares))[true]
        scores = np.log(shares) + d * (d * marks + rng.normal(size=(2, *marks.shape))) - 1
        scores = expit(scores) if population.is_multilabel else softmax(scores, axis=2)
    return {
        n: Report(**drawn | {"y_score": s}, **options) for n, s in zip("ab", scores, strict=True)
    }


def rare_positives(n=4000):
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.05
    return y, expit(rng.normal(size=n) + y - 1), rng.random(n)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.lengthy] * (name != "plain"))
        for name in (*POPULATIONS, *OTHER_TASKS)
    ],
)
@pytest.mark.simulation
def test_equal_models_seldom_differ_on_any_metric(name):
    rng, differs = np.random.default_rng(1), []
    for _ in range(500):
        population = (POPULATIONS | OTHER_TASKS)[name]
        options = {"threshold": 0.3} if name != "multiclass" else {}
        both = compare(equal_models(population, rng, **options))._paired
        metrics = [metric for metric in both.models[0].metric_names if metric not in UNTESTED]
        pairs = {metric: both.pairs(metric)[0] for metric in metrics}
        for pair in pairs.values():
            assert pair.is_clear == (pair.difference.low > 0 or pair.difference.high < 0)
        differs.append({metric: pair.is_clear for metric, pair in pairs.items()})
    rates = pd.DataFrame(differs).mean()
    assert rates.max() <= 0.07, rates
    assert rates.median() >= 0.02


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("name", "goal"),
    [
        *((name, goal) for name in ("plain", "groups") for goal in GOALS),
        ("larger", {"min_precision": 0.7, "confidence_level": 0.95}),
        *((name, {"min_precision": 0.5, "confidence_level": 0.9}) for name in POPULATIONS),
        ("multiclass", {"min_accuracy": 0.8, "confidence_level": 0.9}),
        ("weighted", {"min_recall": 0.6, "confidence_level": 0.9}),
        ("larger", {"min_precision": 1}),
        ("larger", {"min_recall": 1}),
        ("multiclass", {"min_accuracy": 0.85}),
        ("multilabel", {"maximize": "f1_micro"}),
    ],
    ids=str,
)
def test_equal_models_seldom_differ_under_a_goal(name, goal):
    larger = {"larger": Population((0.8, 0.2), n_groups=1000)}
    rng, population = np.random.default_rng(2), (POPULATIONS | OTHER_TASKS | larger)[name]
    winners = [compare(equal_models(population, rng), goal=goal).winner for _ in range(200)]
    assert np.mean([winner is not None for winner in winners]) <= 0.07


@pytest.mark.parametrize("goal", [None, *GOALS], ids=str)
def test_a_better_model_wins(goal):
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.25
    reports = {str(d): Report(y, y_score=expit(rng.normal(size=2000) + d * y)) for d in (1.2, 1.8)}
    assert compare(reports, goal=goal).winner == "1.8"


def test_roc_auc_has_the_test_of_delong_worked_out_pair_by_pair():
    y, first = kinds.binary_rows(150)
    scores = first.round(1), (first + np.random.default_rng(1).normal(0, 0.2, 150)).round(1)
    wins = np.array([np.sign(s[y == 1, None] - s[y == 0]) / 2 + 0.5 for s in scores])
    gain = wins[1] - wins[0]
    error = np.hypot(stats.sem(gain.mean(axis=0)), stats.sem(gain.mean(axis=1)))
    reports = {name: Report(y, y_score=s) for name, s in zip("ab", scores, strict=True)}
    (pair,) = compare(reports).pairs("roc_auc").itertuples()
    assert pair.p_value == pytest.approx(2 * stats.norm.sf(abs(gain.mean()) / error))
    assert (pair.low, pair.high) == pytest.approx(stats.norm.interval(0.95, gain.mean(), error))


def test_recall_has_mcnemars_test_among_the_positives():
    y, scores, noise = rare_positives()
    flags = scores > 0.5, noise > 0.65
    table = pd.crosstab(*(flagged[y] for flagged in flags)).to_numpy()
    both = compare({"a": Report(y, flags[0]), "b": Report(y, flags[1])})
    assert both.pairs("recall").loc[0, "p_value"] == pytest.approx(mcnemar(table).pvalue)


@pytest.mark.parametrize("name", ["weighted", *OTHER_TASKS])
@pytest.mark.thorough
def test_each_interval_is_as_wide_as_a_jackknife_of_the_rows_gives(name):
    rng = np.random.default_rng(0)
    population = replace((POPULATIONS | OTHER_TASKS)[name], n_groups=150)
    reports = equal_models(population, rng)
    both, datasets = compare(reports), [report._view.study.dataset for report in reports.values()]
    scores = [(dataset.scores.detail or dataset.scores).values for dataset in datasets]

    def difference(rows):
        weights = datasets[0].row_weights[rows]
        a, b = (
            Report(datasets[0].true[rows], y_score=s[rows], sample_weight=weights) for s in scores
        )
        return b.metrics()["value"] - a.metrics()["value"]

    whole = difference(slice(None))
    shifts = pd.DataFrame([difference(np.arange(150) != row) for row in range(150)])
    for metric, error in (shifts.std() * np.sqrt(149)).drop(UNTESTED, errors="ignore").items():
        (pair,) = both.pairs(metric).itertuples()
        assert pair.difference == pytest.approx(whole[metric])
        assert 0.9 < (pair.high - pair.low) / (2 * 1.96 * error) < 1.3, metric


def test_three_positives_prove_nothing_though_their_variance_is_0():
    y = np.arange(100) < 3
    both = compare({"never": Report(y, y & False), "perfect": Report(y, y)})
    assert (both.metric, both.winner) == ("balanced_accuracy", None)
    assert both.pairs("balanced_accuracy").loc[0, "p_value"] == pytest.approx(0.25)


def test_the_leading_metric_follows_the_rows_and_pairs_goes_by_it():
    y, scores, noise = rare_positives()
    useful, random = Report(y, y_score=scores), Report(y, y_score=noise)
    reports = {"random": random, "useful": useful}
    even = {name: Report(noise < 0.55, y_score=s) for name, s in (("a", scores), ("b", noise))}
    marks, of_labels = kinds.multilabel_rows()
    labelled = {str(power): Report(marks, y_score=of_labels**power) for power in (1, 2)}
    unscored = {"never": Report(y, y & False), "useful": useful}
    for both, metric in [
        (compare(reports), "roc_auc"),
        (compare(unscored), "balanced_accuracy"),
        (compare(even), "accuracy"),
        (compare(labelled), "f1_micro"),
        (compare(reports, metric="brier"), "brier"),
        (compare(reports, goal={"max_flagged": 200}), "recall"),
        (compare(reports, goal={"min_recall": 0.8}, metric="f1"), "f1"),
    ]:  # fmt: skip
        assert both.metric == both.pairs().loc[0, "metric"] == metric
        first, second = both.metrics().loc[metric]
        assert both.pairs().loc[0, "difference"] == pytest.approx(second - first)
    assert compare(reports).winner == compare(reports, metric="brier").winner == "useful"
    assert compare(unscored).winner == "useful"


@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_each_model_goes_to_its_own_threshold_whatever_the_order_of_the_rows(goal):
    y, scores = kinds.binary_rows(1500)
    both = {"a": scores, "b": expit(3 * scores + np.random.default_rng(1).normal(size=1500))}
    found = []
    for order in (slice(None), np.random.default_rng(0).permutation(1500)):
        reports = {name: Report(y[order], y_score=values[order]) for name, values in both.items()}
        found.append(compare(reports, goal=goal).to_dict())
    assert flat(found[0]) == pytest.approx(flat(found[1]))
    for name, report in reports.items():
        assert found[0]["models"][name]["threshold"] == report.best_threshold(**goal)
        assert report.threshold == 0.5


@pytest.mark.parametrize("goal", [None, {"cost": {"fn": 1, "fp": 1}}], ids=str)
@pytest.mark.parametrize("most", [4, 100_000])
def test_counts_are_worth_as_much_as_repeated_rows(goal, most):
    y, scores = kinds.binary_rows(300)
    both = {"a": scores, "b": 0.2 * scores + 0.8 * scores[::-1]}
    counts = np.random.default_rng(0).integers(1, most, 300)
    counted = compare({n: Report(y, y_score=s, counts=counts) for n, s in both.items()}, goal=goal)
    few = counts if most == 4 else counts // 100 + 1
    rows = np.repeat(np.arange(300), few)
    repeated = compare({n: Report(y[rows], y_score=s[rows]) for n, s in both.items()}, goal=goal)
    metric = "roc_auc" if goal is None else "error_rate"
    widths = [np.ptp(c.pairs(metric).loc[0, ["low", "high"]]) for c in (counted, repeated)]
    assert widths[0] * np.sqrt(counts.sum() / few.sum()) == pytest.approx(widths[1], rel=0.15)
    assert counted.winner == "a"


def pairs_on_the_page(comparison):
    table = ranking.pairs(comparison._assessor).block
    return list(zip(table.names.names, *(column.texts for column in table.columns), strict=True))


def test_the_verdict_accounts_for_every_model_and_the_table_runs_its_way():
    y, scores, noise = rare_positives()
    twin = scores + np.random.default_rng(1).normal(0, 0.02, len(y))
    given = {"random": noise, "twin": twin.clip(0, 1), "useful": scores}
    both = compare({name: Report(y, y_score=values) for name, values in given.items()})
    text, (best, second, _) = str(both), both.metrics().loc["roc_auc"].sort_values()[::-1].index
    assert both.winner is None
    assert f"between “{best}” and “{second}” could be noise" in text
    assert f"“{best}” is clearly better than “random” (0." in text
    assert f"“{best}” has a warning of its own: accuracy is 81.6%, but balanced" in text
    assert "positive class “True”" in text
    standings = re.findall(r"(?m)^  (\w+) .* (tied|behind)$", text)
    assert standings == [(best, "tied"), (second, "tied"), ("random", "behind")]
    assert [(name, cells[1].split(",")[0]) for name, *cells in pairs_on_the_page(both)] == [
        (f"{best} over {second}", "noise"),
        (f"{best} over random", "real"),
        (f"{second} over random", "real"),
    ]


def test_models_that_are_all_below_the_baseline_get_a_warning():
    rng = np.random.default_rng(0)
    y = rng.random(1000) < 0.3
    both = compare({name: Report(y, rng.random(1000) < 0.4) for name in "abc"})
    assert "No model clearly beats the 7" in repr(both)


def test_a_model_that_cannot_meet_the_goal_is_named_and_never_wins():
    y, scores, noise = rare_positives()
    reports = {"random": Report(y, y_score=noise.round(1)), "useful": Report(y, y_score=scores)}
    both = compare(reports, goal={"min_precision": 0.12})
    assert "Only “useful” has a threshold with precision of at least 12%" in repr(both)
    assert "No threshold meets the goal for “random”." in str(both)
    assert compare(reports, goal={"min_precision": 0.12}, metric="specificity").winner is None
    assert both.metrics().loc["recall", "random"] == 0
    never = compare(reports, goal={"min_precision": 0.9, "confidence_level": 0.95})
    assert never.winner is None
    assert "No model has a threshold with precision of at least 90%" in repr(never)


def test_a_model_with_no_value_is_named_and_not_tested():
    y, scores, _ = rare_positives()
    both = compare(
        {"never": Report(y, y & False), "useful": Report(y, scores > 0.5)}, metric="precision"
    )
    assert both.pairs().loc[0, ["difference", "p_value"]].isna().all()
    assert both.winner is None
    assert "There is no precision for “never”." in str(both)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "auc"}, "metric.*roc_auc"),
        ({"metric": "roc_auc"}, "'labels' lacks. Give its report scores"),
        ({"metric": "flag_rate"}, "neither more nor less"),
        ({"metric": "cost"}, "metric"),
        ({"goal": {"min_recall": 0.8}}, "goal, for 'labels', needs scores"),
        ({"goal": "f1"}, "goal is 'f1'"),
    ],
)
def test_a_metric_or_goal_that_does_not_fit_is_refused(options, message):
    y, scores, _ = rare_positives()
    with pytest.raises(InputError, match=message):
        compare({"scored": Report(y, y_score=scores), "labels": Report(y, y)}, **options)


def test_different_rows_are_pointed_to_by():
    with pytest.raises(InputError, match="by="):
        compare({"may": Report([0, 1], [0, 1]), "june": Report([0, 1, 1], [0, 1, 1])})


def sample_comparison():
    y, steps = np.arange(60) % 3 == 0, np.arange(60)
    scores = {"old": (steps * 7 % 60 + 25 * y) / 100, "new": (steps * 11 % 60 + 40 * y) / 100}
    return compare({n: Report(y, y_score=s) for n, s in scores.items()}, metric="roc_auc")


def test_the_record_keeps_every_key_of_its_first_format_and_a_pickle_its_goal():
    then = json.loads((Path(__file__).parents[1] / "samples" / "comparison_1.json").read_bytes())
    now = json.loads(json.dumps(sample_comparison().to_dict(), allow_nan=False))
    assert flat(then).keys() <= flat(now).keys()
    assert_same_numbers(now, then)
    both = compare(equal_models(Population(), np.random.default_rng(0)), goal={"max_flagged": 20})
    assert pickle.loads(pickle.dumps(both)).to_dict() == both.to_dict()


def test_metrics_come_in_the_order_of_their_table_and_a_cost_is_listed():
    y, scores, _ = rare_positives()
    names = compare({"labels": Report(y, y), "scored": Report(y, y_score=scores)}).metrics().index
    assert list(names[-6:-3]) == ["brier", "flag_rate", "false_positive_rate"]
    twins = dict.fromkeys("ab", Report(y, y_score=scores))
    both = compare(twins, goal={"cost": {"fn": 10, "fp": 1}})
    flagged = scores >= both.to_dict()["models"]["a"]["threshold"]
    cost = 10 * np.sum(y & ~flagged) + np.sum(~y & flagged)
    assert both.metrics().iloc[-2].tolist() == [cost, cost]
    assert f"{cost:,} against {cost:,}. They score the same in every row." in str(both)
    with pytest.raises(InputError, match="goal cannot choose a threshold"):
        compare(dict.fromkeys("ab", Report(y & False, y_score=scores)), goal={"maximize": "f1"})


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1", "mcc"])
def test_a_model_that_mends_one_row_is_about_as_good_and_passes_the_gate(metric):
    y = np.arange(3000) % 4 == 0
    old = y ^ (np.arange(3000) % 7 == 0)
    both = compare(
        {"old": Report(y, old), "new": Report(y, old | (np.arange(3000) == 0))}, metric=metric
    )
    pair = both.pairs().iloc[0]
    assert -0.005 < pair["low"] < 0 < pair["difference"] < pair["high"] < 0.007
    assert pair["p_value"] > 0.99
    assert both.check(f"{metric} >= -0.01")
    assert not both.check(f"{metric} > 0")


def test_a_single_group_shows_nothing_of_a_difference():
    reports = equal_models(Population(n_groups=1, size=200), np.random.default_rng(0))
    assert not compare(reports).check("roc_auc >= -0.2")


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "f1"])
def test_the_intervals_on_the_page_exclude_zero_just_where_a_pair_is_called_real(metric):
    rng, n_unadjusted, n_real = np.random.default_rng(0), 0, 0
    for _ in range(6):
        y = rng.random(600) < 0.4
        skills = [1.2] * 6 + [0.9, 0.5]
        models = {
            f"m{i}": Report(y, y_score=rng.normal(d * (y - 0.5))) for i, d in enumerate(skills)
        }
        pairs = (eight := compare(models, metric=metric)).pairs()
        is_real = pairs["p_adjusted"] < 0.05
        assert (is_real == (pairs["low_adjusted"] * pairs["high_adjusted"] > 0)).all()
        n_unadjusted += (~is_real & (pairs["low"] * pairs["high"] > 0)).sum()
        n_real += is_real.sum()
        listed = " ".join(" ".join(row) for row in pairs_on_the_page(eight))
        shown = re.findall(r"\((\S+) to (\S+)\) (real|noise)", listed)
        assert len(shown) == 28
        assert all((float(low.replace("−", "-")) > 0) == (word == "real") for low, _, word in shown)
    assert n_unadjusted > 5
    assert n_real > 5
    assert "Intervals and p-values are corrected for multiple comparisons" in searchable(
        eight.to_html()
    )
