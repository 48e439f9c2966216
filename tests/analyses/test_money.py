"""Goals of money and specificity equal brute force, intervals hold, and prices stay private."""

import json
import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk

from accviz import InputError, Report, compare
from accviz._findings.method import few_large_prices
from accviz._panels import goals as goals_panel
from accviz._text.wording import format_money
from tests import kinds
from tests.pages import searchable
from tests.populations import CENSUS, Population

N = 3000
RNG = np.random.default_rng(0)
ROWS = Population((0.85, 0.15), n_groups=N).draw(RNG)
Y, P = ROWS["y_true"], ROWS["y_score"]
AMOUNT = RNG.lognormal(9, 0.8, N).round(2)
LOANS = pd.DataFrame({"y": Y, "p": P, "amount": AMOUNT})


def by_row(cost, y, flagged):
    tp, fp, fn, tn = (cost.get(cell, 0) for cell in ("tp", "fp", "fn", "tn"))
    return np.where(y == 1, np.where(flagged, tp, fn), np.where(flagged, fp, tn))


def total(cost, y, flagged, weight=None):
    return len(y) * np.average(by_row(cost, y, flagged), weights=weight)


def small_sample(seed):
    rng = np.random.default_rng(seed)
    y = np.append([0, 1], rng.random(60) < 0.4).astype(int)
    scores = rng.normal(y).round(seed % 3 + 1).astype([np.float64, np.float32][seed % 2])
    return rng, y, scores, rng.exponential(size=62) if seed % 4 > 1 else None


@pytest.mark.parametrize("seed", range(40))
def test_the_least_cost_and_the_saving_are_those_of_brute_force(seed):
    rng, y, scores, weight = small_sample(seed)
    cost = {
        cell: rng.normal(middle, 3, 62) if rng.random() < 0.4 else rng.normal(middle, 3)
        for cell, middle in {"fn": 4, "fp": 2, "tp": -1, "tn": 0}.items()
    }
    report = Report(y, y_score=scores, sample_weight=weight, goal={"cost": cost})
    totals = [total(cost, y, scores >= cut, weight) for cut in [*np.unique(scores), np.inf]]
    found = report.metrics()["value"]
    assert total(cost, y, scores >= report.threshold, weight) == pytest.approx(min(totals))
    assert found["cost"] == pytest.approx(min(totals))
    assert found["saving"] == pytest.approx(min(totals[0], totals[-1]) - min(totals), abs=1e-9)
    assert list(found.index[-2:]) == ["cost", "saving"]


@pytest.mark.parametrize("seed", range(20))
def test_the_most_recall_at_a_specificity_is_that_of_brute_force(seed):
    rng, y, scores, weight = small_sample(seed)
    least = rng.choice([0.5, 0.8, 0.95, 1])
    alarms, recalls, _ = sk.roc_curve(y, scores, sample_weight=weight, drop_intermediate=False)
    report = Report(y, y_score=scores, sample_weight=weight, goal={"min_specificity": least})
    found, best = report.metrics()["value"], recalls[1 - alarms >= least - 1e-12].max()
    assert found["recall"] == pytest.approx(best)
    assert found["specificity"] == pytest.approx(1 - alarms[recalls == best].min())


@pytest.mark.parametrize("groups", [{}, {"size": 10, "alike": 0.5}], ids=["rows", "groups"])
@pytest.mark.simulation
def test_a_promised_specificity_is_seldom_broken_and_not_far_too_safe(groups):
    population, goal = Population(n_groups=400, **groups), {"min_specificity": 0.9}
    found = [r.best_threshold(**goal, confidence_level=0.95) for r in population.reports(300)]
    true = population.census.threshold_curve(found)["specificity"]
    assert (true < 0.9).mean() <= 0.06
    assert true.median() < 0.94


def test_the_promise_of_specificity_is_the_binomial_tolerance_limit():
    report = Report([0] * 100 + [1], y_score=np.arange(101) / 101)
    report.goal = {"min_specificity": 0.8, "confidence_level": 0.95}
    assert report.confusion_matrix().loc[0, 0] == stats.binom.ppf(0.95, 100, 0.8) + 1
    with pytest.raises(InputError, match=r"most they can guarantee is 0\.97"):
        report.best_threshold(min_specificity=0.99, confidence_level=0.95)


@pytest.mark.lengthy
@pytest.mark.parametrize("prices", ["plain", "amounts", "gains"])
@pytest.mark.parametrize(
    "population",
    [
        Population(n_groups=300),
        Population((0.95, 0.05), n_groups=2000),
        Population(n_groups=500, is_weighted=True),
        Population(n_groups=100, size=10, alike=0.5),
    ],
    ids=["300 rows", "rare", "weighted", "groups"],
)
def test_the_intervals_of_cost_and_saving_cover_92_to_98_percent(population, prices):
    def cost_for(amounts):
        plain, gains = {"fn": 4, "fp": 1}, {"fn": amounts, "tn": -0.2 * amounts, "tp": 0.1}
        return {"plain": plain, "amounts": {"fn": amounts, "fp": 0.3}, "gains": gains}[prices]

    def totals(rows):
        n = len(rows["y_true"])
        goal = {"cost": cost_for(rng.lognormal(0, 1, n))}
        return Report(**rows, goal=goal, threshold=0.2).metrics().loc[["cost", "saving"]] / n

    rng = np.random.default_rng(0)
    truth = totals(Population(population.shares, n_groups=4 * CENSUS).draw(rng))["value"]
    tables = [totals(population.draw(rng)) for _ in range(500)]
    held = sum((table["low"] <= truth) & (truth <= table["high"]) for table in tables) / 500
    print(held.to_dict())
    assert held.between(0.92, 0.98).all()


def test_a_sample_with_no_errors_does_not_promise_a_cost_of_nothing():
    report = Report([0, 1] * 20, y_score=[0.1, 0.9] * 20, goal={"cost": {"fn": 10, "fp": 1}})
    assert report.metrics().loc["cost"].tolist() == pytest.approx([0, 0, 25])


def test_the_first_sentence_gives_the_saving_and_prices_weigh_no_other_metric():
    cost = {"fn": "amount", "fp": 2000}
    report = Report(Y, y_score=P, features=LOANS[["amount"]], goal={"cost": cost})
    form = r"This saves about (...)M \((...)M to (...)M\) against flagging everything\."
    sentence, *saving = re.match(form, said := report.to_dict()["verdict"]).group(0, 1, 2, 3)
    assert list(map(float, saving)) == pytest.approx(report.metrics().loc["saving"] / 1e6, abs=0.06)
    assert "where a missed “1” costs its “amount” and a false alarm costs 2,000." in said
    assert f"<strong>{sentence}" in searchable(report.to_html())
    plain = Report(Y, y_score=P, threshold=report.threshold).metrics()
    pd.testing.assert_series_equal(report.metrics()["value"].iloc[:-2], plain["value"])


@pytest.mark.parametrize(
    ("totals", "texts"),
    [
        ([1_234_567, 912_000, 1_480_000], "1.2M 0.9M 1.5M"),
        ([1_234_567, 1_231_000, 1_238_000], "1.235M 1.231M 1.238M"),
        ([860, -530, 1190], "900 -500 1,200"),
        ([20_400, -300_000, 340_000], "20k -300k 340k"),
        ([0.0123, 0, 0.02], "0.012 0 0.020"),
        ([5, 2, 9], "5 2 9"),
    ],
)
def test_money_is_written_in_one_unit_and_finely_enough(totals, texts):
    assert format_money(totals, 2) == texts.split()


def test_every_way_to_give_a_column_of_prices_gives_the_same_and_can_be_set_again():
    expected = Report(Y, y_score=P, goal={"cost": {"fn": AMOUNT, "fp": 900}}).metrics()
    named = {"cost": {"fn": "amount", "fp": 900}}
    gaps = np.where(Y == 1, AMOUNT, np.nan)  # a good loan's loss is of no account
    for report in (
        Report(Y, y_score=P, features=LOANS, goal=named),
        Report.from_frame(LOANS, y_true="y", y_score="p", goal=named),
        Report(Y, y_score=P, sample_weight=[7] * N, goal={"cost": {"fn": list(gaps), "fp": 900}}),
        Report(
            [None, *Y], y_score=[0, *P], missing="drop",
            goal={"cost": {"fn": pd.Series([1e9, *AMOUNT]), "fp": [900] * (N + 1)}},
        ),
    ):  # fmt: skip
        report.goal = report.goal
        for version in (report, pickle.loads(pickle.dumps(report))):
            pd.testing.assert_frame_equal(version.metrics(), expected, rtol=1e-3)


def test_the_users_prices_are_copied_and_the_order_of_rows_changes_nothing():
    amounts, order = AMOUNT.copy(), np.random.default_rng(1).permutation(N)
    report = Report(Y, y_score=P.round(2), goal={"cost": {"fn": amounts, "fp": 900}})
    amounts[:] = report.goal["cost"]["fn"][:] = 0
    goal = {"cost": {"fn": AMOUNT[order], "fp": 900}}
    assert str(Report(Y[order], y_score=P[order].round(2), goal=goal)) == str(report)


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        ({"fn": AMOUNT[1:], "fp": 1}, r"cost\['fn'\] has 2,999 prices and y_true has 3,000"),
        ({"fn": "amuont", "fp": 1}, "Did you mean 'amount'"),
        ({"fn": np.where(Y, np.nan, 1), "fp": 1}, "missing for 4.. of the rows"),
        ({"fn": LOANS["amount"][::-1], "fp": 1}, "differ in their index"),
        ({"fn": 1, "tp": 0}, "prices only"),
        ({"miss": 1, "fp": 1}, "cannot price 'miss'"),
        ({"fn": 2, "tp": 2, "fp": 0}, "the same whatever is flagged"),
        ({"fn": 1e80, "fp": 1}, "larger unit"),
    ],
)
def test_bad_prices_are_refused(cost, message):
    with pytest.raises(InputError, match=message):
        Report(Y, y_score=P, features=LOANS).best_threshold(cost=cost)


def test_no_price_reaches_a_file_a_record_or_a_rule_and_totals_are_rounded(tmp_path):
    report = Report(Y, y_score=P, goal={"cost": {"fn": AMOUNT, "fp": 900}})
    saved = report.rule().save(tmp_path / "rule.json").read_text()
    assert report.to_dict()["goal"] == {"cost": {"fn": "per row", "fp": 900}}
    everything = (
        searchable(report.to_html()) + json.dumps(report.to_dict()) + saved + report.to_markdown()
    )
    assert not {str(amount) for amount in AMOUNT} & set(re.findall(r"\d{4,}\.\d\d\b", everything))
    money = goals_panel.chosen(report._view.sweep(report._view.stops.thresholds)).money
    for series in (money.saving, money.low, money.high):
        totals = np.append(series.values, money.baseline).astype(int)
        assert np.gcd.reduce(totals) >= 1e-4 * AMOUNT[Y == 1].sum()


def test_a_comparison_goes_by_the_same_totals():
    worse = replace(Population((0.85, 0.15)), separation=0.6).scores_for(RNG, np.arange(N), Y)
    reports = {"old": Report(Y, y_score=worse), "new": Report(Y, y_score=P)}
    goal = {"cost": {"fn": AMOUNT, "fp": 2000}}
    both = compare(reports, goal=goal)
    alone = Report(Y, y_score=P, goal=goal).metrics()["value"][-2:]
    assert both.metrics()["new"][-2:].tolist() == pytest.approx(alone.tolist())
    assert (both.metric, both.winner) == ("cost", "new")
    assert both.check("saving > 0", "cost < 0")
    assert pickle.loads(pickle.dumps(both)).to_dict() == both.to_dict()


def test_gains_and_net_benefit_are_drawn_by_name_and_explain_where_they_cannot_be():
    report = Report(Y, y_score=P, threshold=0.2)
    curve = report.threshold_curve()
    (line,) = (drawn for drawn in report.plot("gains").axes[0].lines if drawn.get_gid() == "curve")
    np.testing.assert_allclose(line.get_xydata(), curve[["flag_rate", "recall"]], atol=6e-4)
    model = next(e for e in report.plot("net_benefit").axes[0].lines if e.get_gid() == "curve")
    at = dict(model.get_xydata())
    assert at[0.2] == pytest.approx(report.metrics().loc["net_benefit", "value"])
    with pytest.raises(InputError, match="net_benefit needs probabilities"):
        Report(Y, y_score=P + 5).plot("net_benefit")
    with pytest.raises(InputError, match="gains is for two classes"):
        Report([0, 1, 2], [0, 1, 2]).plot("gains")


def test_weighted_totals_are_not_called_what_these_rows_cost():
    report = kinds.binary(prevalence=0.05, goal={"cost": {"fn": 10, "fp": 1}})
    assert "With their weights, 3,000 rows would cost" in report.to_dict()["verdict"]


@pytest.mark.lengthy
@pytest.mark.parametrize(
    "population",
    [
        Population(n_groups=300),
        Population((0.95, 0.05), n_groups=2000),
        Population(n_groups=5000),
        Population(n_groups=500, is_weighted=True),
        Population(n_groups=100, size=10, alike=0.5),
    ],
    ids=["300 rows", "rare", "5,000 rows", "weighted", "groups"],
)
def test_with_long_tailed_prices_the_intervals_cover_91_percent_and_a_note_says_so(population):
    mean, rng, held, noted = np.exp(2**2 / 2), np.random.default_rng(0), [], []
    census = Report(**Population(population.shares, n_groups=CENSUS).draw(rng), threshold=0.2)
    (tn, fp), (fn, tp) = census.confusion_matrix().to_numpy() / CENSUS
    alarm = mean / 4
    truth = np.array([fn * mean + fp * alarm, min(tp * mean - fp * alarm, tn * alarm - fn * mean)])
    for _ in range(600):
        n = len((rows := population.draw(rng))["y_true"])
        goal = {"cost": {"fn": rng.lognormal(0, 2, n), "fp": alarm}}
        sweep = Report(**rows, goal=goal, threshold=0.2)._view.sweep()
        totals = zip(sweep.costs.totals.values(), truth * n, strict=True)
        held.append([total.low[0] <= true <= total.high[0] for total, true in totals])
        noted.append(bool(few_large_prices(sweep)))
    print(np.mean(held, axis=0), np.mean(noted))
    assert np.mean(held, axis=0).min() >= 0.91
    assert np.mean(noted) >= 0.5


@pytest.mark.parametrize("miss", [10, np.linspace(1, 30, 500)], ids=["flat", "by row"])
def test_the_threshold_curve_has_the_money_at_thresholds_in_any_order(miss):
    y, scores = kinds.binary_rows(500)
    report, thresholds = (
        Report(y, y_score=scores, goal={"cost": {"fn": miss, "fp": 2}}),
        [0.7, 0.1, 0.7],
    )
    curve = report.threshold_curve(thresholds)
    costs = np.array(
        [np.where(y, miss * (scores < t), 2 * (scores >= t)).sum() for t in thresholds]
    )
    assert curve["cost"].tolist() == pytest.approx(costs)
    assert curve["saving"].tolist() == pytest.approx(2 * (y == 0).sum() - costs)
    report.goal = None
    assert "saving" not in report.threshold_curve()
