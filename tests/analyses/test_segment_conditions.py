"""Rules are round, say exactly which rows they hold, and name nothing private."""

import datetime as dt
import json
import operator
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from accviz._analyses.segments import BinnedFeatures
from accviz._errors import InputError

N = 600
rng = np.random.default_rng(0)
normal, few, many = rng.normal(size=N), rng.integers(0, 5, N), rng.integers(0, 200, N)
days = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(many * 31, unit="h"))
words = pd.Series(np.array(["basic", 'say "hi"', "rock and roll", "é", "<b>"])[few])

KINDS = {
    "float": pd.Series(normal),
    "tiny": pd.Series(normal * 1e-200),
    "vast": pd.Series(normal * 1e300),
    "float32": pd.Series(many / 100, dtype="float32"),
    "few float32": pd.Series(few / 10, dtype="float32"),
    "infinite": pd.Series(np.where(few == 0, np.inf, np.where(few == 1, -np.inf, normal))),
    "few infinite": pd.Series(np.where(few == 0, np.inf, few)),
    "mostly zero": pd.Series(np.where(few > 0, 0, abs(normal))),
    "int8": pd.Series(many - 100, dtype="int8"),
    "huge": pd.Series(many + 2**62, dtype="Int64"),
    "unsigned": pd.Series([2**64 - 1 - int(k) for k in many], dtype="UInt64"),
    "beyond 64 bits": pd.Series([10**30 + int(k) for k in many]),
    "decimal": pd.Series([Decimal(int(k)) / 4 for k in many]),
    "sparse": pd.Series(few, dtype=pd.SparseDtype(float, 0)),
    "arrow float": pd.Series(normal, dtype="float64[pyarrow]"),
    "arrow text": words.astype(pd.ArrowDtype(pa.string())),
    "arrow time": days.astype("timestamp[us][pyarrow]"),
    "arrow date": days.dt.date.astype("date32[pyarrow]"),
    "bool": pd.Series(few > 2),
    "nullable bool": pd.Series(few > 2, dtype="boolean"),
    "text": words,
    "category": words.astype("category"),
    "number category": pd.Series(few, dtype="category"),
    "time": days,
    "date": days.dt.date,
    "zoned": days.dt.tz_localize("Asia/Tokyo"),
    "duration": days - days.median(),
    "constant": pd.Series(np.ones(N)),
    "empty": pd.Series([None] * N),
}
OPERATORS = {"<": operator.lt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}


def holds(clause, value):
    """Read one condition as a person would, and try it on one value."""
    if clause.endswith("missing"):
        return pd.isna(value) == (clause == "is missing")
    sign, literal = clause.split(" ", 1)
    if pd.isna(value):
        return sign == "!="
    if isinstance(value, dt.date):
        value, bound = pd.Timestamp(value), pd.Timestamp(literal, tz=getattr(value, "tz", None))
    elif isinstance(value, dt.timedelta):
        bound = pd.Timedelta(literal)
    elif isinstance(value, str):
        bound = json.loads(literal)
    elif isinstance(value, bool | np.bool_):
        bound = {"True": True, "False": False}[literal]
    else:
        bound = type(value)(literal)
    return OPERATORS[sign](value, bound)


def rules(binned_features):
    return [column.text(c) for column in binned_features.columns for c in column.conditions]


def texts(values, counts=None):
    return [
        segment.text
        for segment in BinnedFeatures(pd.DataFrame({"x": values}), counts).split_by("x")
    ]


@pytest.mark.parametrize("with_gaps", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_every_text_is_true_of_exactly_its_rows(kind, with_gaps):
    series = KINDS[kind].mask(np.arange(N) % 9 == 0) if with_gaps else KINDS[kind]
    binned_features = pickle.loads(pickle.dumps(BinnedFeatures(series.to_frame("x"))))
    bins, values = binned_features.split_by("x"), list(series.array)
    assert binned_features.passed_over == ()
    assert len(bins) <= 21
    assert sorted(np.concatenate([segment.rows for segment in bins])) == list(range(N))
    for segment in [*bins, *map(binned_features.find, rules(binned_features))]:
        clauses = segment.text.removeprefix("x ").split(" and x ")
        meant = [i for i, value in enumerate(values) if all(holds(c, value) for c in clauses)]
        assert segment.rows.tolist() == binned_features.find(segment.text).rows.tolist() == meant


def test_cuts_are_round_and_near_the_deciles():
    ranges = [f"x >= {low} and x < {low + 10}" for low in range(10, 90, 10)]
    assert texts(np.linspace(0.3, 100.7, 999)) == ["x < 10", *ranges, "x >= 90"]
    assert texts(pd.date_range("2010-01-09", "2019-12-20"))[0] == "x < 2011-01-01"


def test_a_column_of_few_values_is_cut_at_each():
    assert set(rules(BinnedFeatures(pd.DataFrame({"x": [0] * 97 + [1, 2, 7]})))) == {
        *("x = 0", "x = 1", "x = 2", "x = 7"),
        *("x >= 1", "x >= 2", "x < 2", "x < 7"),
    }


def test_a_very_common_value_is_set_apart():
    assert texts([0] * 950 + list(range(1, 51))) == ["x < 1", "x >= 1"]


def test_counts_act_as_repeated_rows():
    table = pd.DataFrame({"x": normal, "serial": np.arange(N), "word": words, "day": days})
    counts = np.where(normal > 0, 5, 1)
    counted, repeated = (
        BinnedFeatures(table, counts),
        BinnedFeatures(table.loc[table.index.repeat(counts)]),
    )
    assert rules(counted) == rules(repeated)
    assert counted.passed_over == repeated.passed_over == ()


def test_identifiers_prose_and_lists_are_passed_over_but_incomes_are_not():
    rng = np.random.default_rng(1)
    unwanted = {
        "row": np.arange(N),
        "shuffled half": rng.permutation(2 * N)[:N],
        "as floats": np.where(few == 0, np.nan, np.arange(N)),
        "account": rng.integers(10**8, 10**9, N),
        "customerId": many,
        "name": [f"person {i}" for i in range(N)],
        "mail": [f"user{k}@example.com" for k in few],
        "remark": [f"please call me back about order {k}" for k in few],
        "tags": [[k] for k in few],
        "arrow tags": pd.Series([[k] for k in few], dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
        "extra": [{"k": k} for k in few],
    }
    wanted = {"income": rng.lognormal(11, 0.6, N).astype(int), "paid": many, "store_id": few}
    binned_features = BinnedFeatures(pd.DataFrame(unwanted | wanted))
    assert binned_features.passed_over == tuple(unwanted)
    assert binned_features.searched == len(wanted)
    assert {rule.split()[0] for rule in rules(binned_features)} == set(wanted)


def test_no_rule_names_a_rare_value_or_a_stray_address():
    values = ["a"] * 50 + ["b"] * 10 + ["rare"] * 9 + ["user@example.com"] * 20
    conditions = rules(BinnedFeatures(pd.DataFrame({"x": values})))
    assert conditions == ['x = "a"', 'x != "a"', 'x = "b"', 'x != "b"']


def test_splitting_by_a_column_gives_every_level_however_many():
    assert len(texts([f"shop {i}" for i in range(3000)])) == 3000


def test_wrong_names_and_rules_are_refused_with_a_cure():
    binned_features = BinnedFeatures(pd.DataFrame({"income": normal, "tags": [[1]] * N}))
    with pytest.raises(InputError, match="Did you mean 'income'"):
        binned_features.split_by("incme")
    with pytest.raises(InputError, match="not a column"):
        binned_features.split_by(["income"])
    with pytest.raises(InputError, match="lists or dicts"):
        binned_features.split_by("tags")
    for text in ["income < 0.123", "", 3]:
        with pytest.raises(InputError, match="not a rule"):
            binned_features.find(text)
