"""What a column of `by` is read as: categories, dates, or several columns."""

from collections.abc import Sequence

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from accviz import InputError, Report
from tests.inputs.reading import assert_same_numbers, codes, refusal

TIMES = pd.Series(pd.date_range("2024-01-01 00:05", "2024-12-31", freq="7h"))
SITES = np.arange(800) % 40 + 101


def subgroups(by, n=None):
    y = np.arange(n or len(by)) % 2
    table = Report(y, y, by=by).breakdown().query("metric == 'accuracy'")
    return dict(zip(table["subgroup"], table["n"], strict=True))


@pytest.mark.parametrize(
    "by",
    [
        pd.Series(SITES, dtype="category"),
        pd.Categorical(SITES, ordered=True),
        pd.CategoricalIndex(SITES / 2),
        {"site": pd.Categorical(pd.to_datetime(SITES, unit="D"))},
        pa.table({"site": pa.array(SITES).dictionary_encode()}),
        pd.Series(pd.arrays.ArrowExtensionArray(pa.array(SITES).dictionary_encode())),
        pl.Series([f"{1900 + site}-01" for site in SITES], dtype=pl.Categorical),
    ],
    ids=range(7),
)
def test_a_categorical_is_categories_whatever_its_values(by):
    assert list(subgroups(by, 800).values()) == [20] * 40


@pytest.mark.parametrize("name", ["site", "Clinic No", "storeId", "product_id", "zip_code"])
@pytest.mark.parametrize("dtype", ["int64", "float64", "Int16"])
def test_whole_numbers_under_the_name_of_a_code_are_categories(name, dtype):
    assert subgroups(pd.Series(SITES, name=name, dtype=dtype)) == dict.fromkeys(range(101, 141), 20)


@pytest.mark.parametrize(
    "by",
    [
        *({name: SITES} for name in ("age", "distance_to_store", "lines_of_code", "amount_paid")),
        {"center": SITES / 8},
    ],
    ids=lambda by: next(iter(by)),
)
def test_measurements_are_binned(by):
    assert [type(value) for value in subgroups(by, 800)] == [pd.Interval] * 5


@pytest.mark.parametrize("engine", [lambda frame: frame, pl.from_pandas, duckdb.from_df])
def test_no_gate_passes_where_the_model_fails_one_numbered_site(engine):
    row = np.arange(4000)
    site, y = row // 100 + 101, row % 2
    is_wrong = row // 2 % np.where(site == 117, 2, 10) == 0
    frame = engine(pd.DataFrame({"y": y, "p": y ^ is_wrong, "site": site}))
    report = Report.from_frame(frame, y_true="y", y_pred="p", by="site")
    assert not report.check("no warnings")
    assert any("site is “117”" in finding.message for finding in report.findings())


def test_a_lazy_frame_refuses_too_many_codes_and_bins_them_under_another_name():
    row = np.arange(100_100)
    frame = pl.LazyFrame({"y": row % 2, "order_id": row})
    with pytest.raises(InputError, match="over 100,000 different codes"):
        Report.from_frame(frame, y_true="y", y_pred="y", by="order_id")
    report = Report.from_frame(
        frame.rename({"order_id": "size"}), y_true="y", y_pred="y", by="size"
    )
    assert report.breakdown()["subgroup"].nunique() == 5


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d %H:%M:%S+00", "%Y-%m-%d %H:%M:%S.%f-0530", "%Y-%m-%dT%H:%M:%S+01:00[CET]"),
        *("%Y-%m-%d %H:%M UTC", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y/%m", "%m/%Y"),
        *("%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%d/%m/%y", "%m-%d-%y", "%y-%m-%d"),
        *("%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%b %Y", "%a, %d %b %Y %H:%M:%S GMT"),
        *("%b-%y", "%d%b%Y", "%Y_%m_%d", "%Y-%m-%d %H", "%Y-%m-%d-%H.%M.%S", "%d.%m.%y"),
        *("%d/%b/%Y:%H:%M:%S +0000", "%Y-%m-%d %H:%M:%S America/New_York"),
        *("%a %b %d %H:%M:%S %Y", " %Y-%m-%d "),
    ],
)
def test_text_in_one_format_of_dates_gives_the_periods_that_the_dates_give(form):
    assert subgroups(TIMES.dt.strftime(form)) == subgroups(TIMES)


def test_hours_are_read_without_leading_zeros_and_in_halves_of_the_day():
    times = pd.Series(pd.date_range("2024-01-31 06:00", periods=720, freq="min"))
    for form in ("%Y-%m-%d %H:%M", "%m/%d/%Y %I:%M %p"):
        assert subgroups(times.dt.strftime(form).str.replace(" 0", " ")) == subgroups(times)


@pytest.mark.parametrize(
    "values",
    [
        *(["T1", "T2"], ["1st", "2nd"], ["3-4", "5-6"], ["4012", "4013"], ["4012-01", "4012-02"]),
        *(["1.2.10", "1.3.11"], ["2024.1", "2024.2"], ["May", "June"], ["20240131", "20240229"]),
        *(["17.10.12", "16.12.10"], ["10.2.1", "10.3.1"], ["20-11-74", "20-11-75"]),
        *(["2011-12", "2012-13"], ["2024-01-31", "north"], ["10:30", "11:30"], ["now", "today"]),
    ],
    ids=str,
)
def test_other_text_stays_categories(values):
    assert subgroups(values * 20) == dict.fromkeys(values, 20)


@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2023-01-01", periods=24, freq="MS").shift(14, "D"),
        pd.date_range("2020-02-01", periods=60, freq="MS").shift(-1, "D"),
    ],
)
def test_a_short_year_comes_last_unless_the_days_plainly_do(dates):
    days = pd.Series(dates.repeat(10))
    assert subgroups(days.dt.strftime("%d/%m/%y")) == subgroups(days)


def test_gaps_among_dates_are_one_subgroup_however_many():
    sizes = subgroups(TIMES.dt.strftime("%d/%m/%Y").mask(TIMES.index % 3 == 0, "N/A"))
    assert (len(sizes), sizes[None]) == (13, len(TIMES[::3]))


def test_dates_that_could_be_read_two_ways_are_refused_with_cures_that_work():
    firsts = TIMES.dt.to_period("M").dt.start_time
    texts = firsts.dt.strftime("%d/%m/%Y")
    with refusal(r"'01/02/2024'.*day first or month first.*year first.*dayfirst=True"):
        subgroups(texts)
    for cured in (pd.to_datetime(texts, dayfirst=True), firsts.dt.strftime("%Y-%m-%d")):
        assert subgroups(cured) == subgroups(TIMES)
    assert len(subgroups(["01/01/2024", "02/02/2024"] * 20)) == 2
    with refusal("several forms"):
        subgroups(["31/01/2024", "01/31/2024", "2024-02-01"] * 20)


@pytest.mark.parametrize("open_lazily", [lambda t: pl.from_arrow(t).lazy(), duckdb.from_arrow])
def test_a_lazy_frame_reads_day_first_text_and_finds_the_fall(open_lazily):
    rng, times = np.random.default_rng(0), TIMES.repeat(5)
    y = rng.random(len(times)) < 0.3
    scores = rng.normal(np.where(times.dt.month < 9, 2, 0.5) * y)
    table = pa.table({"y": y, "p": scores, "day": times.dt.strftime("%d/%m/%Y").tolist()})
    report = Report.from_frame(open_lazily(table), y_true="y", y_score="p", by="day")
    assert "skill-changed" in codes(report)
    assert report.breakdown()["n"].unique().tolist() == list(
        dict.fromkeys(subgroups(times).values())
    )


def test_a_list_of_columns_is_a_table():
    y, table = (
        SITES % 2,
        pd.DataFrame({"site": SITES % 3, "sex": np.take(["F", "M"], SITES // 121)}),
    )
    expected = Report(y, y, by=table).breakdown()
    columns = [table["site"], table["sex"]]
    for breakdown in (
        Report(y, y, by=columns).breakdown(),
        Report(y, y, by=list(map(pl.from_pandas, columns))).breakdown(),
        Report(y, y).breakdown(columns),
        Report(y, y, features=columns, by=["site", "sex"]).breakdown(),
    ):
        pd.testing.assert_frame_equal(breakdown, expected)
    assert Report(y, y, by=[SITES % 3, SITES % 2]).breakdown()["column"].nunique() == 2
    with refusal("indexes differ"):
        Report(y, y, by=[table["site"], table["sex"][::-1]])
    assert "index-mismatch" in codes(Report(pd.Series(y), y, by=[c[::-1] for c in columns]))


class Column(Sequence):
    """As a column of Hugging Face's `datasets` is: a sequence, and nothing more."""

    def __init__(self, values):
        self._values = np.asarray(values).tolist()

    def __len__(self):
        return len(self._values)

    def __getitem__(self, key):
        return self._values[key]


def test_a_data_set_s_column_serves_for_any_argument():
    arguments = {"y_true": SITES % 2, "y_score": SITES / 200, "groups": SITES, "by": SITES % 3}
    arguments |= {"sample_weight": SITES, "features": SITES % 5}
    report, reference = Report(**{k: Column(v) for k, v in arguments.items()}), Report(**arguments)
    assert_same_numbers(report, reference)
    assert report.breakdown(Column(SITES % 3)).equals(reference.breakdown())
    site = Column(SITES % 3)
    site.column_name = "site"
    assert set(reference.breakdown(site)["column"]) == {"site"}
