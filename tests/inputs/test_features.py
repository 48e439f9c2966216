"""Any kind of table becomes a private pandas frame, and what is no table is told apart."""

import datetime as dt
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from accviz._errors import InputError
from accviz._inputs.columns.features import features_of, read_features

COLUMNS = {"age": [30, 41, 52], "plan": ["basic", "pro", "basic"]}
RECORDS = pd.DataFrame(COLUMNS).to_dict("records")
Customer = namedtuple("Customer", COLUMNS)


@pytest.mark.parametrize("read", [read_features, features_of])
@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        RECORDS,
        [Customer(**record) for record in RECORDS],
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).to_records(index=False),
        pl.DataFrame(COLUMNS),
        pa.table(COLUMNS),
        pa.RecordBatch.from_pydict(COLUMNS),
        {"age": pd.Series(COLUMNS["age"], index=[2, 1, 0]), "plan": pl.Series(COLUMNS["plan"])},
    ],
)
def test_named_tables_keep_their_names_and_values(read, table):
    assert read(table).to_dict("list") == COLUMNS


@pytest.mark.parametrize("read", [read_features, features_of])
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (np.array([[1, 2], [3, 4]]), {"x0": [1, 3], "x1": [2, 4]}),
        ([[1, "a"], [3, "b"]], {"x0": [1, 3], "x1": ["a", "b"]}),
        ([np.array([1, 2]), np.array([3, 4])], {"x0": [1, 3], "x1": [2, 4]}),
        (np.array([1, 2]), {"x0": [1, 2]}),
        ([1, 2], {"x0": [1, 2]}),
        (pd.Series([1, 2]), {"x0": [1, 2]}),
        (pl.Series([1, 2]), {"x0": [1, 2]}),
    ],
)
def test_unnamed_columns_are_numbered(read, table, expected):
    assert read(table).to_dict("list") == expected


def test_the_copy_keeps_the_index_and_ignores_later_edits():
    frame = pd.DataFrame(COLUMNS, index=["c", "a", "b"])
    array = np.ones((2, 2))
    from_frame, from_array = read_features(frame), read_features(array)
    frame.loc["c", "age"] = array[0, 0] = 0
    assert from_frame["age"].to_dict() == {"c": 30, "a": 41, "b": 52}
    assert from_array["x0"].tolist() == [1, 1]


def test_repeated_names_are_made_distinct_in_the_copy_only():
    frame = pd.DataFrame([[1, 2, 3]], columns=["a", "a", "a_2"])
    assert list(read_features(frame)) == ["a", "a_3", "a_2"]
    assert list(frame) == ["a", "a", "a_2"]
    assert list(read_features(pa.table([[1], [2]], names=["a", "a"]))) == ["a", "a_2"]


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_other_libraries_lose_no_value_beside_a_gap(make):
    values = {
        "big": 2**60 + 1,
        "flag": True,
        "day": dt.date(2024, 3, 1),
        "moment": pd.Timestamp("2024-03-01 09:00", tz="Asia/Tokyo").to_pydatetime(),
        "wait": dt.timedelta(hours=3),
        "tags": ["a", "b"],
    }
    table = read_features(make({name: [value, None] for name, value in values.items()}))
    assert table.iloc[1].isna().all()
    assert table.iloc[0].to_dict() == values | {"day": pd.Timestamp("2024-03-01")}
    assert table["moment"][0].hour == 9


def test_polars_is_read_without_pyarrow():
    script = """
import sys; sys.modules["pyarrow"] = None
import datetime, polars as pl
from accviz._inputs.columns.features import read_features
frame = pl.DataFrame({"n": [1, None], "s": ["a", None], "t": [datetime.datetime(2024, 3, 1), None]})
frame = frame.with_columns(c=pl.col("s").cast(pl.Categorical), z=pl.col("t").dt.replace_time_zone("UTC"))
assert read_features(frame).count().tolist() == [1] * 5
"""  # noqa: E501
    subprocess.run([sys.executable, "-c", script], check=True)


NO_TABLES = [
    "age",
    3,
    None,
    [],
    {},
    {"a": 1},
    {"a": [1], "b": [1, 2]},
    [[1, 2], [3]],
    [[[1], [2]], [[3], [4]]],
    [np.zeros((2, 2))] * 3,
    np.zeros((3, 2, 2)),
    sparse.csr_matrix(np.eye(3)),
    pl.LazyFrame(COLUMNS),
]


@pytest.mark.parametrize("features", NO_TABLES)
def test_what_is_no_table_is_refused_by_name(features):
    with pytest.raises(InputError, match=r"^features .* Pass a DataFrame"):
        read_features(features)


@pytest.mark.parametrize(
    "X",
    [
        *NO_TABLES,
        *(make(["a letter", "a note"]) for make in (list, np.array, pd.Series, pl.Series)),
        *(make(np.zeros((3, 201))) for make in (np.array, pd.DataFrame, np.ndarray.tolist)),
    ],
)
def test_an_estimators_input_that_is_no_table_gives_no_features(X):
    assert features_of(X) is None


def test_wide_named_tables_and_lone_text_columns_are_still_tables():
    assert features_of(pd.DataFrame(np.zeros((3, 201))).add_prefix("c")).shape == (3, 201)
    assert features_of(pd.DataFrame({"plan": ["basic", "pro"]})).shape == (2, 1)
