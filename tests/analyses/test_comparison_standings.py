"""The ranking, the models that are tied with the best, and who can win under a goal."""

import pickle

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, softmax
from sklearn import metrics

from accviz import InputError, Report, compare
from accviz._findings.comparison.verdict import comparison_verdict
from accviz._panels.comparison import ranking, workload
from tests.pages import searchable

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(6000) < 0.1
WEAK, STRONG = (expit(d * RANDOM.normal(d * Y) - d**2 / 2 - 2.2) for d in (1, 2))
AMOUNT = RANDOM.lognormal(4, 0.5, len(Y))
PRICES = {"cost": {"fn": 10, "fp": 1}}


def at(scores, threshold=None, goal=None):
    return Report(Y, y_score=scores, threshold=threshold, goal=goal)


def severity(comparison):
    return comparison_verdict(comparison._assessor).severity


def with_accuracies(accuracies, rng, n=500):
    y = rng.integers(2, size=n)
    is_right = 0.6 * rng.normal(size=n) + 0.8 * rng.normal(size=(len(accuracies), n))
    is_right = is_right < stats.norm.ppf(accuracies)[:, None]
    reports = {f"m{i}": Report(y, np.where(right, y, 1 - y)) for i, right in enumerate(is_right)}
    return compare(reports), dict(zip(reports, is_right, strict=True))


@pytest.mark.parametrize("k", [2, 8])
@pytest.mark.parametrize("seed", range(3))
def test_a_model_is_tied_unless_a_one_sided_binomial_test_rules_it_out(k, seed):
    both, right = with_accuracies(
        np.linspace(0.75, 0.75 + 0.015 * k, k), np.random.default_rng(seed)
    )
    table = both.ranking()
    assert table["value"].is_monotonic_decreasing
    for name, row in table.iterrows():
        own = right[name]
        p_values = [
            stats.binomtest(
                (other & ~own).sum(), (other != own).sum(), alternative="greater"
            ).pvalue
            for other in right.values()
            if other is not own
        ]
        assert row["tied_with_best"] == (min(p_values) >= 0.05 / (k - 1))
        interval = stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
        assert row.iloc[:3].tolist() == pytest.approx([own.mean(), *interval])


def equal_in_roc_auc(k, rng, n=400):
    y = rng.random(n) < 0.2
    scores = rng.normal(1.5 * y) + rng.normal(size=(k, n))
    return compare({f"m{i}": Report(y, y_score=one) for i, one in enumerate(scores)})


@pytest.mark.simulation
@pytest.mark.parametrize(
    ("k", "metric", "n_samples"),
    [
        (8, "accuracy", 150),
        pytest.param(30, "accuracy", 100, marks=pytest.mark.lengthy),
        pytest.param(8, "roc_auc", 400, marks=pytest.mark.lengthy),
        pytest.param(30, "roc_auc", 100, marks=pytest.mark.lengthy),
    ],
)
def test_one_of_many_equal_models_stays_tied(k, metric, n_samples):
    rng = np.random.default_rng(0)

    def draw():
        if metric == "roc_auc":
            return equal_in_roc_auc(k, rng)
        return with_accuracies(np.full(k, 0.8), rng)[0]

    # The models are exchangeable, so each of them is one more sample of "a given one".
    rate = np.mean([draw().ranking()["tied_with_best"] for _ in range(n_samples)])
    print(f"{k} models, {metric}: {rate:.1%}")
    assert rate >= 0.94


def test_many_models_lead_with_those_that_are_tied_and_share_no_colour():
    both, _ = with_accuracies(np.array([0.6, *[0.9] * 3, *[0.7] * 8]), np.random.default_rng(0))
    tied = both.ranking().query("tied_with_best").index
    assert set(tied) == {"m1", "m2", "m3"}
    assert "“{}”, “{}” and “{}” are tied for the best accuracy".format(*tied) in repr(both)
    tones = {model.name: tone for model, tone in ranking.tones(both._assessor).items()}
    assert sorted(tones.values()) == list(range(8))
    assert {"m0", *tied} <= tones.keys()
    assert both.plot().axes


def cost_of(scores, threshold, miss=10):
    return np.where(Y, miss * (scores < threshold), 1.0 * (scores >= threshold))


@pytest.mark.parametrize("miss", [10, AMOUNT])
def test_reports_that_share_prices_are_compared_in_money_at_their_own_thresholds(miss):
    goal = {"cost": {"fn": miss, "fp": 1}}
    both = compare({"old": at(WEAK, 0.1, goal), "new": at(STRONG, 0.9, goal)})
    old, new = cost_of(WEAK, 0.1, miss), cost_of(STRONG, 0.9, miss)
    assert (both.metric, both.winner) == ("cost", "old")
    assert both.metrics().loc["cost"].tolist() == pytest.approx([old.sum(), new.sum()])
    (pair,) = both.pairs().itertuples()
    expected = np.multiply(stats.ttest_rel(new, old).confidence_interval(), len(Y))
    assert [pair.low, pair.high] == pytest.approx(expected, rel=0.005)
    assert both.pairs("saving").loc[0, "difference"] == pytest.approx(-pair.difference)
    assert both.check("saving >= 0").table["outcome"].tolist() == ["fail"]
    assert pickle.loads(pickle.dumps(both)).to_dict() == both.to_dict()


def test_a_goal_does_not_move_a_frozen_rule_and_says_where_it_moves_a_threshold():
    reports = {"old": at(WEAK, 0.1), "new": at(STRONG, 0.9)}
    frozen = {
        name: Report.from_rule(
            Report(Y[:999], y_score=scores[:999]).rule(report.threshold), Y, scores
        )
        for (name, report), scores in zip(reports.items(), (WEAK, STRONG), strict=True)
    }
    both = compare(frozen, goal=PRICES)
    expected = [cost_of(WEAK, 0.1).sum(), cost_of(STRONG, 0.9).sum()]
    assert both.metrics().loc["cost"].tolist() == expected
    assert pickle.loads(pickle.dumps(both)).to_dict() == both.to_dict()
    assert "and “new” from 0.9 to 0." in str(compare(reports, goal=PRICES))
    assert "moved" not in str(compare({"old": at(WEAK), "new": at(STRONG)}, goal=PRICES))


@pytest.mark.parametrize("goal", [PRICES, {"min_recall": 0.8}, {"maximize": "f1"}], ids=str)
def test_a_shared_goal_that_chose_the_thresholds_is_judged_as_a_goal_of_the_comparison(goal):
    shared = compare({"a": at(WEAK, goal=goal), "b": at(STRONG, goal=goal)})
    passed = compare({"a": at(WEAK), "b": at(STRONG)}, goal=goal)
    assert shared.pairs().equals(passed.pairs())
    assert shared.classes().equals(passed.classes())


def test_confidence_floors_are_kept_only_to_compare_coverage():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=2000)
    scores = [softmax(rng.normal(size=(2000, 3)) + d * np.eye(3)[y], axis=1) for d in (1.5, 2)]
    options = {"goal": {"min_accuracy": 0.9}, "threshold": 0.7}
    reports = {str(i): Report(y, y_score=p, **options) for i, p in enumerate(scores)}
    both = compare(reports)
    assert both.metrics().loc["coverage"].tolist() == [np.mean(p.max(1) >= 0.7) for p in scores]
    assert (both.metric, both.winner) == ("coverage", "1")
    accuracies = [metrics.accuracy_score(y, p.argmax(1)) for p in scores]
    assert compare(reports, metric="accuracy").metrics().loc["accuracy"].tolist() == accuracies


def test_money_is_refused_where_the_prices_differ():
    reports = {"a": at(WEAK, 0.1, PRICES), "b": at(STRONG, 0.1, {"cost": {"fn": 2, "fp": 1}})}
    both = compare(reports)
    assert both.metric == "roc_auc"
    assert "cost" not in both.metrics().index
    assert "cost" not in both.to_dict()["models"]["a"]["metrics"]
    assert "different prices, so their costs are not compared" in str(both)
    for ask in (
        lambda: compare(reports, metric="cost"),
        lambda: both.pairs("saving"),
        lambda: both.check("cost <= 0"),
    ):
        with pytest.raises(InputError, match="different prices"):
            ask()
    assert compare(reports, goal=PRICES).metric == "cost"


@pytest.mark.parametrize("metric", [None, "roc_auc"])
def test_a_model_that_misses_the_minimum_cannot_win(metric):
    goal = {"min_recall": 0.8}
    both = compare({"meets": at(WEAK, 0.04, goal), "misses": at(STRONG, 0.5, goal)}, metric=metric)
    assert both.ranking()["tied_with_best"].to_dict() == {"meets": True, "misses": False}
    assert both.winner == "meets"
    assert "Only “meets” meets the goal of recall of at least 80%" in repr(both)
    recall = metrics.recall_score(Y, STRONG >= 0.5)
    assert f"“misses” misses the goal: its recall is {recall:.1%}." in str(both)
    assert "goal-missed" in repr(both.check("no warnings"))


def test_a_shortfall_that_could_be_chance_makes_no_winner_of_the_other_model():
    goal, just_under = {"min_recall": 0.8}, np.quantile(STRONG[Y], 0.21)
    both = compare({"meets": at(WEAK, 0.04, goal), "misses": at(STRONG, just_under, goal)})
    assert both.winner is None
    assert "though that could be chance" in str(both)


@pytest.mark.parametrize("metric", [None, "recall", "npv", "f1"])
def test_a_model_that_meets_a_recall_only_by_flagging_every_row_never_wins(metric):
    reports = {"always no": at(np.zeros(len(Y))), "useful": at(STRONG)}
    both = compare(reports, goal={"min_recall": 0.8}, metric=metric)
    assert both.winner == (None if metric in ("recall", "npv") else "useful")
    assert both.ranking()["tied_with_best"].to_dict() == {"useful": True, "always no": False}
    assert "“always no” met the goal only by flagging every row or none." in str(both)


def test_the_metric_that_a_goal_holds_fixed_has_no_winner():
    reports = {"coarse": at((WEAK > 0.02) * 1.0), "useful": at(STRONG)}
    both = compare(reports, goal={"min_recall": 0.8}, metric="recall")
    assert both.winner is None
    assert "The goal sets each model’s recall, so compare the models on precision." in repr(both)


@pytest.mark.parametrize("labels", [Y & False, WEAK > 0.2])
def test_a_baseline_of_labels_leaves_the_scored_models_to_their_scores(labels):
    scored = {"weak": at(WEAK), "strong": at(STRONG)}
    both = compare({"rule": Report(Y, labels), **scored})
    assert (both.metric, both.winner) == ("roc_auc", "strong")
    assert both.pairs().iloc[-1]["p_adjusted"] == compare(scored).pairs().loc[0, "p_adjusted"]
    assert both.ranking()["tied_with_best"].to_dict() == {
        "strong": True,
        "weak": False,
        "rule": False,
    }
    assert workload.stops(both._assessor)[1] == 0.1
    assert "“rule” gives only labels: it flags" in searchable(both.to_html())
    if labels.any():
        as_many = np.sort(STRONG)[-labels.sum()] <= STRONG
        own, other = (metrics.balanced_accuracy_score(Y, p) for p in (labels, as_many))
        values = f"{own:.0%}, against {other:.0%} for “strong” when it flags no more rows."
        assert f"compared on balanced accuracy. It is clearly worse: {values}" in str(both)


def test_labels_that_beat_the_best_scores_leave_no_winner():
    both = compare({"weak": at(WEAK), "strong": at(STRONG), "oracle": Report(Y, Y)})
    assert both.winner is None
    assert severity(both) != "good"
    assert "“oracle” beats the best of the models with scores" in repr(both)


@pytest.mark.parametrize("threshold", [0.1, None])
def test_a_baseline_of_labels_is_priced_by_the_goal_of_the_others(threshold):
    goal = {"cost": {"fn": AMOUNT, "fp": 1}}
    both = compare({"rule": Report(Y, WEAK >= 0.2), "model": at(STRONG, threshold, goal)})
    assert both.ranking().loc["rule", "value"] == pytest.approx(cost_of(WEAK, 0.2, AMOUNT).sum())
    assert (both.metric, both.winner) == ("cost", "model")
    assert "cost" in both.to_dict()["models"]["rule"]["metrics"]


def test_under_a_goal_the_slider_opens_at_the_best_models_workload():
    both = compare({"weak": at(WEAK), "strong": at(STRONG)}, goal={"min_recall": 0.95})
    flagged = both.metrics().loc["flag_rate", "strong"]
    assert flagged <= workload.stops(both._assessor)[1] < flagged + 1e-4
    assert str(both).index("\n  Precision ") < str(both).index("\n  Accuracy ")


def test_the_cheaper_of_two_rules_that_lose_money_is_no_safe_choice():
    goal = {"cost": {"fn": 1, "fp": 20}}
    both = compare({"old": at(WEAK, 0.1, goal), "new": at(STRONG, 0.1, goal)})
    assert (both.winner, severity(both)) == ("new", "warning")
    assert "no saving against flagging nothing" in repr(both)
    assert "goal-missed" in repr(both.check("no warnings"))
    labels = compare({"old": at(WEAK, 0.1, goal), "new": Report(Y, STRONG >= 0.1)})
    assert "goal-missed" in repr(labels.check("no warnings"))


def test_a_challenger_that_gains_by_breaking_the_limit_passes_no_gate():
    goal = {"max_flagged": 200}
    gate = compare({"old": at(STRONG, goal=goal), "new": at(STRONG, 0.1, goal)}).check(
        "recall >= 0"
    )
    assert gate.table["outcome"].tolist() == ["pass", "fail"]
    assert "but a model misses the goal" in str(gate)


def test_a_goal_on_rows_with_no_positives_is_judged_at_the_reports_thresholds():
    none = Report(np.zeros(50, int), y_score=WEAK[:50], classes=[0, 1], goal=PRICES)
    assert compare({"a": none, "b": none}).to_dict()["winner"] is None


def test_the_costs_of_weighted_subgroups_add_up_to_the_whole():
    site = np.arange(len(Y)) % 2
    options = {
        "sample_weight": 1 + 9 * site,
        "by": {"site": site},
        "goal": PRICES,
        "threshold": 0.1,
    }
    both = compare(
        {"a": Report(Y, y_score=WEAK, **options), "b": Report(Y, y_score=STRONG, **options)}
    )
    totals = both.breakdown()[["before", "after"]].sum().tolist()
    assert totals == pytest.approx(both.metrics().loc["cost"].tolist())


def test_no_export_gives_the_price_of_a_subgroups_only_error():
    y, site = np.arange(400) % 2, np.where(np.arange(400) < 12, "tiny", "large")
    price = np.where(np.arange(400) == 1, 73_219.37, 10)
    options = {"goal": {"cost": {"fn": price, "fp": 1}}, "threshold": 0.5, "by": {"site": site}}
    scores = {"a": 0.1 + 0.8 * y, "b": np.where(np.arange(400) % 40 == 1, 0.1, 0.1 + 0.8 * y)}
    both = compare({name: Report(y, y_score=p, **options) for name, p in scores.items()})
    assert both.breakdown()["after"].tolist() == pytest.approx([90, 73_219.37])
    assert [row["after"] is None for row in both.to_dict()["breakdown"]] == [False, True]
    (line,) = (line for line in str(both).splitlines() if "site: tiny" in line)
    assert line.split()[2:] == ["withheld", "12", "0", "1"]


@pytest.mark.simulation
def test_thresholds_tuned_for_each_label_do_not_beat_equal_scores():
    rng, n_wins = np.random.default_rng(0), 0
    for _ in range(10):
        y = rng.random((150, 30)) < 0.2
        old, new = expit(2 * rng.normal(2 * y, size=(2, *y.shape)) - 2 + np.log(0.25))
        tuned = Report(y, y_score=new, goal={"maximize": "f1", "per_label": True})
        n_wins += (
            compare({"old": Report(y, y_score=old, threshold=0.38), "new": tuned}).winner == "new"
        )
    assert n_wins == 0


def tuned_against_frozen(rng, n=1000):
    """Two equally good models. One is at the truly best threshold, and the other is tuned."""
    y = rng.random(n) < 0.1
    frozen, tuned = expit(1.5 * rng.normal(1.5 * y, size=(2, n)) - 1.125 + np.log(1 / 9))
    old = Report(y, y_score=frozen, goal=PRICES, threshold=1 / 11)
    return compare({"old": old, "new": Report(y, y_score=tuned, goal=PRICES)})


def frozen_with_skewed_prices(rng, n=1000):
    y, goal = rng.random(n) < 0.1, {"cost": {"fn": rng.lognormal(2, 1.5, n), "fp": 1}}
    scores = expit(rng.normal(1.5 * y - 2, size=(2, n)))
    options = {"goal": goal, "threshold": 0.2}
    return compare(
        {
            name: Report(y, y_score=p, **options)
            for name, p in zip(("old", "new"), scores, strict=True)
        }
    )


@pytest.mark.simulation
@pytest.mark.lengthy
@pytest.mark.parametrize("draw", [tuned_against_frozen, frozen_with_skewed_prices])
def test_an_equally_good_challenger_seldom_wins_in_money(draw):
    rng = np.random.default_rng(0)
    rate = np.mean([draw(rng).winner == "new" for _ in range(500)])
    print(f"{draw.__name__}: {rate:.1%}")
    assert rate <= 0.04
