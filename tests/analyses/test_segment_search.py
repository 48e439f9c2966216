"""The search finds planted segments, words them simply, and stays quiet on chance."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from accviz._analyses.segments import BinnedFeatures, Evidence, weak_segments
from accviz._analyses.segments import tested as judge_each

KINDS = ["continuous", "count", "categorical"]


def simulate(kind, rng, n=4000, width=20):
    """Make independent features, and mark about 5% of the rows by two conditions on them."""
    if kind == "continuous":
        table = pd.DataFrame(rng.normal(size=(n, width)))
        planted = (table[3] < -0.76) & (table[7] >= 0.76)  # 22% each: not at a decile
    elif kind == "count":
        table = pd.DataFrame(rng.poisson(2.05, size=(n, width)))
        planted = (table[3] >= 3) & (table[7] >= 4)
    else:
        table = pd.DataFrame(rng.choice(list("abcde"), (n, width), p=[0.25, 0.2, 0.2, 0.2, 0.15]))
        planted = (table[3] == "a") & (table[7] == "b")
    return table.add_prefix("x"), planted.to_numpy()


def errors(rng, planted, rate=0.5):
    return rng.random(len(planted)) < np.where(planted, rate, 0.1)


def evidence(wrong, judged=None, counts=None):
    return Evidence(
        np.asarray(wrong), np.ones(len(wrong), bool) if judged is None else judged, counts
    )


def search(table, wrong, judged=None, counts=None):
    features = BinnedFeatures(table, counts)
    return weak_segments(features, evidence(wrong, judged, features.counts))


def false_alarm_rate(kind, tables, draws):
    rng, shown = np.random.default_rng(0), []
    for _ in range(tables):
        binned_features = BinnedFeatures(simulate(kind, rng, n=2000)[0])
        rates = np.resize([0.02, 0.1, 0.3], draws)
        shown += [
            bool(weak_segments(binned_features, evidence(rng.random(2000) < rate)))
            for rate in rates
        ]
    return np.mean(shown)


def power(kind, rate, tables, draws):
    """How often the first segment is the planted one: the same columns, and mostly its rows."""
    rng, first = np.random.default_rng(1), []
    for _ in range(tables):
        table, planted = simulate(kind, rng)
        binned_features, rows = BinnedFeatures(table), np.flatnonzero(planted)
        for _ in range(draws):
            found = weak_segments(binned_features, evidence(errors(rng, planted, rate)))
            first.append(
                bool(found)
                and found[0].features == ("x3", "x7")
                and len(np.intersect1d(found[0].rows, rows))
                >= 0.5 * len(np.union1d(found[0].rows, rows))
            )
    return np.mean(first)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.thorough
def test_random_errors_show_a_segment_in_at_most_one_report_of_twenty(kind):
    assert false_alarm_rate(kind, tables=4, draws=24) <= 0.05


@pytest.mark.parametrize(("rate", "target"), [(0.4, 0.95), (0.3, 0.85)])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.thorough
def test_a_planted_segment_comes_first(kind, rate, target):
    assert power(kind, rate, tables=4, draws=12) >= target


@pytest.mark.lengthy
@pytest.mark.parametrize("kind", KINDS)
def test_hard_segments_are_seldom_false_and_seldom_missed_over_many_reports(kind):
    """Print a column of the table in methods.md."""
    false_alarms = false_alarm_rate(kind, tables=10, draws=42)
    strong, weak = (power(kind, rate, tables=10, draws=20) for rate in (0.4, 0.3))
    print(
        f"\n{kind}: a segment by chance in {false_alarms:.1%}; "
        f"first with 40% errors in {strong:.1%}, with 30% in {weak:.1%}"
    )
    assert false_alarms <= 0.05
    assert strong >= 0.95
    assert weak >= 0.85


@pytest.fixture
def rng():
    return np.random.default_rng(2)


@pytest.fixture
def customers(rng):
    return pd.DataFrame(
        {
            "age": rng.integers(18, 38, 6000),
            "plan": rng.choice(["basic", "plus", "pro"], 6000),
            "spend": np.where(rng.random(6000) < 0.05, np.nan, rng.lognormal(size=6000)),
            "vip": rng.random(6000) < 0.2,
        }
    )


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ('age < 25 and plan = "basic"', "age < 25 and plan == 'basic'"),
        ('plan != "pro" and vip = True', "plan != 'pro' and vip"),
        ("age >= 25 and age < 29", "25 <= age < 29"),
        ("age = 30", "age == 30"),
        ("spend is missing", "spend != spend"),
        ("vip = True", "vip"),
    ],
)
def test_one_weakness_gives_one_rule_in_its_simplest_words(customers, rng, text, query):
    planted = customers.eval(query).to_numpy()
    (found,) = search(customers, errors(rng, planted))
    assert found.text == text
    assert np.array_equal(found.rows, np.flatnonzero(planted))
    assert np.array_equal(BinnedFeatures(customers).find(text).rows, found.rows)


def test_copies_of_a_column_fold_while_separate_weaknesses_stay(customers, rng):
    customers["months"] = customers["age"] * 12
    wrong = errors(rng, customers.eval("age < 22 or spend != spend"))
    assert [s.text for s in search(customers, wrong)] == ["age < 22", "spend is missing"]


def test_at_most_five_are_listed_by_likelihood_ratio(rng):
    shop = rng.integers(0, 200, 40_000)
    wrong = errors(rng, shop % 25 == 0, rate=0.6)
    found = search(pd.DataFrame({"shop": [f"s{k}" for k in shop]}), wrong)
    ratios = []
    for segment in found:
        k, n = wrong[segment.rows].sum(), len(segment.rows)
        ratios.append(stats.binom.logpmf(k, n, k / n) - stats.binom.logpmf(k, n, wrong.mean()))
        assert (shop[segment.rows] % 25 == 0).all()
    assert len(found) == 5
    assert ratios == sorted(ratios, reverse=True)


def test_the_p_value_is_the_exact_tail_times_the_rules_tried():
    wrong = np.r_[np.arange(100) < 30, np.arange(900) < 70]
    (found,) = search(pd.DataFrame({"new": np.arange(1000) < 100}), wrong)
    tail = stats.binomtest(30, 100, 0.1, alternative="greater").pvalue
    assert found.p_adjusted == pytest.approx(3 * tail, rel=1e-9, abs=0)  # 2 conditions, 1 pair


def test_unjudged_rows_are_listed_but_are_no_evidence(customers, rng):
    vip = customers["vip"].to_numpy()
    wrong = errors(rng, vip)
    assert search(customers, wrong, judged=~(vip & wrong)) == []
    (found,) = search(customers, wrong, judged=np.arange(6000) % 2 == 0)
    assert np.array_equal(found.rows, np.flatnonzero(vip))


def test_counts_give_what_repeated_rows_give(customers, rng):
    rows = customers.drop(columns="spend").assign(wrong=errors(rng, customers.eval("age < 21")))
    counted = rows.value_counts().reset_index()
    (expected,) = search(rows.drop(columns="wrong"), rows["wrong"])
    (found,) = search(counted[["age", "plan", "vip"]], counted["wrong"], counts=counted["count"])
    assert found.text == expected.text
    assert found.p_adjusted == pytest.approx(expected.p_adjusted, rel=1e-9, abs=0)


@pytest.mark.parametrize(("size", "listed"), [(9, 0), (10, 1)])
def test_a_segment_needs_ten_rows(size, listed):
    wrong = np.arange(1000) < size
    assert len(search(pd.DataFrame({"x": wrong}), wrong)) == listed


def test_nothing_to_compare_gives_no_segments(customers):
    nobody, vip = np.zeros(6000, dtype=bool), customers["vip"]
    assert search(customers, nobody) == search(customers, ~nobody) == []
    assert search(customers, vip, judged=nobody) == []
    assert search(pd.DataFrame({"row": range(6000), "same": 1}), vip) == []


def test_a_long_table_is_sampled_but_all_rows_are_listed(rng):
    table = pd.DataFrame(rng.integers(0, 5, (150_000, 2)), columns=["a", "b"])
    planted = table.eval("a == 1 and b >= 3")
    (found,) = search(table, errors(rng, planted))
    assert np.array_equal(found.rows, np.flatnonzero(planted))


def test_a_wide_table_pairs_its_promising_columns(rng):
    table = pd.DataFrame(rng.integers(0, 4, (3000, 300)))
    found = search(table, errors(rng, (table[170] == 0) & (table[299] == 2)))
    assert [segment.text for segment in found] == ["column 170 = 0 and column 299 = 2"]


def test_group_p_values_match_scipy(customers, rng):
    wrong = errors(rng, customers["plan"] == "pro", rate=0.13)
    judged = np.arange(6000) % 3 > 0
    binned_features = BinnedFeatures(customers)
    groups = binned_features.split_by("plan")
    seen = [wrong[group.rows][judged[group.rows]] for group in groups]
    tails = [stats.binom.sf(w.sum() - 1, len(w), wrong[judged].mean()) for w in seen]
    found = np.array(
        [segment.p_adjusted for segment in judge_each(groups, evidence(wrong, judged))]
    )
    assert found == pytest.approx(np.minimum(3 * np.array(tails), 1))
    assert found.min() < 0.5
