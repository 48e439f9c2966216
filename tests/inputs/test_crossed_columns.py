"""A list inside `by` crosses its columns into one column of subgroups."""

import pickle
import tracemalloc

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score

from accviz import Report
from tests.inputs.reading import codes, refusal
from tests.pages import searchable

N = 1200
BY = ["region", ["race", "sex"], "sex"]


def people():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "race": rng.choice(["Asian", "Black", "White"], N),
            "sex": rng.choice(["female", "male"], N),
            "region": rng.choice(["north", "south"], N),
            "age": rng.integers(18, 80, N),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=N), "D"),
            "plan": rng.choice(np.array(["free", "paid", None]), N),
            "repeats": rng.integers(1, 4, N),
            "y": rng.integers(2, size=N),
        }
    )
    rows.loc[rows["race"] == "Asian", "sex"] = "male"  # so that one combination has no rows
    is_failed = (rows["race"] == "Black") & (rows["sex"] == "female")
    return rows.assign(p=(rng.random(N) * 0.6 + 0.4 * rows["y"] * ~is_failed).round(2))


ROWS = people()
Y, P = ROWS["y"], ROWS["p"]


def of_frame(by, frame=ROWS, **options):
    return Report.from_frame(frame, y_true="y", y_score="p", by=by, **options)


def figures(report, figure="n", metric="accuracy"):
    table = report.breakdown().query("metric == @metric")
    return dict(zip(table["subgroup"], table[figure], strict=True))


def test_each_combination_that_has_rows_is_a_subgroup_with_its_own_figures():
    report, groups = of_frame([["race", "sex"]]), ROWS.groupby(["race", "sex"])
    assert list(figures(report).items()) == list(groups.size().items())
    assert len(figures(report)) == 5
    recalls = {key: recall_score(rows["y"], rows["p"] >= 0.5) for key, rows in groups}
    assert figures(report, "value", "recall") == pytest.approx(recalls)


def test_every_way_to_give_by_crosses_alike():
    expected = of_frame(BY).breakdown()
    assert expected["column"].unique().tolist() == ["region", "race+sex", "sex"]
    plain = Report(Y, y_score=P, features=ROWS)
    columns = [ROWS["region"], [ROWS["race"], ROWS["sex"]], ROWS["sex"].copy()]
    for breakdown in (
        Report(Y, y_score=P, features=ROWS, by=BY).breakdown(),
        Report(Y, y_score=P, features=ROWS, by=tuple(BY)).breakdown(),
        Report(Y, y_score=P, by=columns).breakdown(),
        Report.from_rule(plain.rule(), Y, P, features=ROWS, by=BY).breakdown(),
        of_frame(BY, pl.from_pandas(ROWS)).breakdown(),
        plain.breakdown(BY),
        plain.breakdown(columns),
        pickle.loads(pickle.dumps(of_frame(BY))).breakdown(),
    ):
        pd.testing.assert_frame_equal(breakdown, expected)


def test_the_columns_of_an_estimator_s_input_can_be_crossed():
    X, by = ROWS[["p", "repeats"]].assign(old=ROWS["age"] > 50), [["repeats", "old"]]
    sizes = X.groupby(by[0]).size().to_dict()
    assert figures(Report.from_estimator(LogisticRegression().fit(X, Y), X, Y, by=by)) == sizes
    assert figures(Report.from_cv(LogisticRegression(), X, Y, cv=2, by=by)) == sizes


def test_each_part_is_binned_and_dated_as_it_is_alone_and_a_gap_is_none():
    report = of_frame([["age", "plan"], ["day", "sex"]])
    ages = pd.IntervalIndex(list(figures(of_frame("age"))))
    plans, months = ROWS["plan"].fillna(""), ROWS["day"].dt.to_period("M")
    by_age = ROWS.groupby([pd.cut(ROWS["age"], ages), plans], observed=True).size()
    expected = {(age, plan or None): n for (age, plan), n in by_age.items()}
    assert figures(report) == expected | ROWS.groupby([months, "sex"]).size().to_dict()
    names = {row["subgroup"] for row in report.to_dict()["breakdown"]}
    assert {f"under {ages[0].right:g}+(missing)", "2024-01+female"} <= names
    assert not any(column.is_over_time for column in report._view.study.dataset.subgroups)


def test_the_page_the_text_and_the_finding_join_the_names_with_a_plus():
    report = of_frame([["race", "sex"]])
    (finding,) = (finding for finding in report.findings() if finding.code == "subgroups-differ")
    for text in (finding.message, str(report), searchable(report.to_html())):
        assert "Black+female" in text
        assert "race+sex" in text


def test_dropped_rows_and_counts_are_allowed_for():
    rows = ROWS.assign(p=P.mask(ROWS.index < 50))
    sizes = rows[50:].groupby(["race", "sex"])["repeats"].sum().to_dict()
    assert figures(of_frame([["race", "sex"]], rows, missing="drop", counts="repeats")) == sizes


def test_small_combinations_are_pooled_and_memory_does_not_grow_with_the_product_of_the_levels():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(200, size=(3000, 10))).astype("category")
    table.iloc[:30] = 7  # of 200 ** 10 combinations, which is more than an int64 can number
    y = np.arange(3000) % 2
    tracemalloc.start()
    report = Report(y, y, features=table, by=[list(table)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sizes = figures(report)
    assert (len(sizes), sizes[(7,) * 10], sizes["(other)"]) == (201, 30, 3000 - 30 - 199)
    assert peak < 10e6


def test_a_value_that_its_own_column_pools_stays_in_the_pool():
    y = np.arange(500) % 2
    sizes = figures(Report(y, y, by=[[pd.Categorical(np.arange(500) // 2), np.zeros(500, int)]]))
    assert sizes == {(i, 0): 2 for i in range(200)} | {"(other)": 100}


@pytest.mark.parametrize(
    "open_lazily", [lambda table: pl.from_arrow(table).lazy(), duckdb.from_arrow]
)
@pytest.mark.parametrize("answers", [{"y_score": "p"}, {"y_pred": "guess"}])
def test_a_lazy_frame_is_crossed_as_its_rows_are(open_lazily, answers):
    rows = ROWS.assign(guess=(P >= 0.5) * 1)
    by = ["day", ["day", "plan"], ["age", "race", "sex"]]
    lazy, eager = (
        Report.from_frame(frame, y_true="y", by=by, counts="repeats", **answers).breakdown()
        for frame in (open_lazily(pa.table(rows)), rows)
    )
    exact = "metric != 'roc_auc'"
    pd.testing.assert_frame_equal(lazy.query(exact).iloc[:, :8], eager.query(exact).iloc[:, :8])


def test_one_class_of_a_lazy_frame_keeps_the_crossed_column():
    rows = ROWS.assign(y=ROWS["repeats"], p_1=P / 2, p_2=P / 2 + 0.001, p_3=0.999 - P)
    options = {"y_true": "y", "y_score": ["p_1", "p_2", "p_3"], "by": [["race", "sex"]]}
    lazy = Report.from_frame(pl.from_pandas(rows).lazy(), **options).one_vs_rest(3)
    shares = (rows["y"] == 3).groupby([rows["race"], rows["sex"]]).mean().to_dict()
    assert figures(lazy, "value", "prevalence") == pytest.approx(shares)


def test_sequences_take_crossed_columns_and_still_take_a_value_for_each_element():
    y = [["a", "b", "c"], ["a", "b"], ["c"]]
    table = pd.DataFrame({"lang": ["en", "en", "fr"], "source": ["web", "book", "web"]})
    options = {"y_true": y, "y_pred": y, "task": "multiclass", "features": table}
    sizes = {("en", "book"): 2, ("en", "web"): 3, ("fr", "web"): 1}
    assert figures(Report(**options, by=[["lang", "source"]])) == sizes
    assert figures(Report(**options, by=[[table["lang"], table["source"]]])) == sizes
    assert figures(Report(**options, by=y)) == {"a": 2, "b": 2, "c": 2}


def test_lists_of_rows_and_of_columns_and_a_tuple_that_is_a_name_are_not_crossed():
    y, features = [0, 1, 1], pd.DataFrame({"a": [1, 1, 2], "b": [3, 4, 4], ("a", "b"): [5, 5, 5]})

    def sizes(by):
        return figures(Report(y, y, features=features, by=by))

    assert sizes([["a", "x"], ["a", "y"], ["b", "y"]]) == {"a": 2, "b": 1, "x": 1, "y": 2}
    assert sizes([["a", "b", "b"]]) == {"a": 1, "b": 2}
    assert sizes(("a", "b")) == sizes([("a", "b")]) == {5: 3}
    assert sizes([[("a", "b"), "a"]]) == {(5, 1): 2, (5, 2): 1}
    assert sizes([["a"]]) == sizes("a")


def test_crossed_columns_pair_by_position_and_their_indexes_are_checked():
    race, sex = ROWS["race"], ROWS["sex"]
    assert "index-mismatch" in codes(Report(Y, y_score=P, by=[[race[::-1], sex[::-1]]]))
    with refusal("indexes differ"):
        Report(Y, y_score=P, by=[[race, sex[::-1]]])


def test_the_limit_of_ten_columns_counts_a_crossed_one_once():
    table = pd.DataFrame({f"c{i}": Y for i in range(12)}).assign(y=Y, p=P)
    pairs = [[f"c{i}", f"c{i + 1}"] for i in range(11)]
    assert of_frame(pairs[:10], table).breakdown()["column"].nunique() == 10
    for frame in (table, pl.from_pandas(table).lazy()):
        with refusal("has 11 columns, and the limit is 10"):
            of_frame(pairs, frame)


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ([["race", "sexx"]], "'sexx', which is not a column.*Did you mean 'sex'"),
        ("race+sex", r"by=\[\['race', 'sex'\]\]"),
        ([("race", "sex")], r"by=\[\['race', 'sex'\]\]"),
    ],
)
def test_a_name_that_is_no_column_is_refused_with_a_cure(by, message):
    with refusal(message):
        of_frame(by)
    with refusal(message):
        Report(Y, y_score=P, features=ROWS, by=by)


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ([["race", "sex"]], "there are no features"),
        ([[ROWS[["race", "sex"]], ROWS["age"]]], "Pass each column on its own"),
        ([[ROWS["race"], ROWS["sex"][1:]]], "a value for each row"),
        ([["race", ROWS["sex"]]], "only names, or only columns"),
        (["region", [ROWS["race"], ROWS["sex"]]], "only names, or only columns"),
    ],
)
def test_what_cannot_be_crossed_is_refused(by, message):
    with refusal(message):
        Report(Y, y_score=P, by=by)
