"""A lazy frame gives the report that its rows give in memory, on every engine."""

import json
import pickle
import sys
from importlib import import_module

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import special
from sklearn import metrics

import accviz
from accviz import InputError, Report
from accviz._inputs.engines.batches import Cuts
from tests.inputs.reading import codes
from tests.pages import searchable

N = 1500
PETS = ["p_dog", "p_cat", "p_eel"]
BINNED = ["roc_auc", "average_precision"]
ENGINES = ["polars", "duckdb", "dask", pytest.param("spark", marks=pytest.mark.spark)]

every_engine = pytest.mark.parametrize("engine", ENGINES)
# For cases that differ in what Python does with the sums, and not in what the engine is asked.
quick_engines = pytest.mark.parametrize("engine", ENGINES[:2])


@pytest.fixture(scope="module")
def polars_reader():
    return pl.scan_parquet


@pytest.fixture(scope="module")
def duckdb_reader():
    with duckdb.connect() as connection:
        yield lambda folder: connection.read_parquet(f"{folder}/*.parquet")


@pytest.fixture(scope="module")
def dask_reader():
    import dask
    import dask.dataframe as dd

    with dask.config.set(scheduler="synchronous"):
        yield dd.read_parquet


@pytest.fixture
def dask_cluster():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Without a dashboard, the scheduler still serves its health over HTTP.
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, scheduler_kwargs=http, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def spark_reader(tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
            yield lambda folder: spark.read.parquet(str(folder))


@pytest.fixture
def lazy(engine, request, tmp_path_factory):
    """Write columns to two Parquet files, with NaN kept apart from null, and open them lazily."""

    def open_lazily(columns):
        folder, table = tmp_path_factory.mktemp("rows"), pa.table(columns)
        pq.write_table(table[: len(table) // 2], folder / "0.parquet")
        pq.write_table(table[len(table) // 2 :], folder / "1.parquet")
        return request.getfixturevalue(f"{engine}_reader")(folder)

    return open_lazily


@pytest.fixture
def both(lazy):
    return lambda columns, **options: (
        Report.from_frame(lazy(columns), **options),
        in_memory(columns, **options),
    )


def in_memory(columns, **options):
    return Report.from_frame(pa.table(columns).to_pandas(), **options)


def binary_rows(dtype=np.float64):
    rng = np.random.default_rng(0)
    y = rng.random(N) < 0.3
    logit = rng.normal(3 * y - 2, 3)
    p = special.expit(logit).astype(dtype)
    weights = {"w": rng.exponential(size=N) * (rng.random(N) < 0.9), "c": rng.integers(0, 4, N)}
    return {"y": y.astype(int), "p": p, "q": 1 - p, "logit": logit.astype(dtype), **weights}


def pet_rows():
    """Three classes whose columns are not in sorted order, with many ties between them."""
    rng = np.random.default_rng(1)
    names, y = np.array(["dog", "cat", "eel"]), rng.integers(0, 3, N)
    votes = rng.integers(1, 5, (N, 3)) + 2 * np.eye(3)[y]
    scores = dict(zip(PETS, (votes / votes.sum(axis=1, keepdims=True)).T, strict=True))
    guess = np.where(rng.random(N) < 0.7, y, rng.integers(0, 3, N))
    return binary_rows() | {"y": names[y], "guess": names[guess], **scores}


def grid_of(report):
    return report._view.study.dataset.scores.grid


def assert_same(binned, exact):
    """Compare all that is guaranteed to be exact, and hold ROC AUC to its bound."""
    ours, theirs = binned.metrics(), exact.metrics()
    counted = [table.drop(BINNED, errors="ignore") for table in (ours, theirs)]
    if exact._view.sweep().tuned_stops:  # the bins change how far the search could overfit
        pd.testing.assert_frame_equal(*counted, atol=0.005)
        counted = [table[["value"]] for table in counted]
    pd.testing.assert_frame_equal(*counted, rtol=1e-9)
    pd.testing.assert_frame_equal(binned.confusion_matrix(), exact.confusion_matrix())
    pd.testing.assert_frame_equal(binned.classification_report(), exact.classification_report())
    if "roc_auc" in theirs.index:
        error = abs(ours.loc["roc_auc", "value"] - theirs.loc["roc_auc", "value"])
        assert not error > binned._view.study.score_statistics.roc_auc_error + 1e-12
    if "average_precision" in theirs.index:
        low, high = ours.loc["average_precision", ["low", "high"]]
        value = theirs.loc["average_precision", "value"]
        assert not low - 1e-12 > value
        assert not value > high + 1e-12
    if exact.threshold is not None:
        grid = grid_of(binned)
        curves = binned.threshold_curve(grid), exact.threshold_curve(grid)
        pd.testing.assert_frame_equal(*curves, rtol=1e-9)


def assert_counts_as_numpy_does(report, y, scores):
    grid = grid_of(report)
    curve = report.threshold_curve(grid)
    for name, values in (("tp", scores[y == 1]), ("fp", scores[y == 0])):
        assert curve[name].tolist() == [np.count_nonzero(values >= cut) for cut in grid.tolist()]
    assert (curve["tp"] + curve["fp"]).iloc[[0, -1]].tolist() == [len(y), 0]


def with_neighbours(values):
    below, above = np.nextafter(values, -np.inf), np.nextafter(values, np.inf)
    return np.concatenate([values, below, above, np.nextafter(below, -np.inf)])


@every_engine
def test_weighted_labels_match(both):
    assert_same(*both(pet_rows(), y_true="y", y_pred="guess", sample_weight="w", counts="c"))


@every_engine
def test_weighted_probabilities_match(both):
    binned, exact = both(binary_rows(), y_true="y", y_score="p", sample_weight="w", counts="c")
    assert_same(binned, exact)
    pd.testing.assert_frame_equal(binned.calibration(), exact.calibration())
    assert codes(binned) == codes(exact)


@quick_engines
def test_the_name_of_a_lone_column_of_scores_chooses_the_positive_class(both):
    rows = binary_rows()
    rows = {"y": np.where(rows["y"], "bad", "ok"), "p_bad": rows["p"]}
    binned, exact = both(rows, y_true="y", y_score="p_bad", prevalence=0.1)
    assert binned.rule().pos_label == "bad"
    assert_same(binned, exact)


@quick_engines
@pytest.mark.parametrize("pos_label", [0, 1])
def test_two_columns_of_probabilities_match(both, pos_label):
    rows = binary_rows(np.float32)
    rows["q"] *= np.float32(0.995)
    assert_same(*both(rows, y_true="y", y_score=["q", "p"], pos_label=pos_label))


@every_engine
def test_two_logits_are_subtracted_in_their_own_type(both):
    rows = binary_rows(np.float32)
    rows |= {"y": rows["y"] == 1, "q": rows["logit"].round(2), "p": (9 * rows["p"]).round(2)}
    assert_same(*both(rows, y_true="y", y_score=["q", "p"]))


@every_engine
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_probabilities_on_and_beside_every_threshold_count_exactly(lazy, dtype):
    digits = np.outer(np.arange(1, 100), 10.0 ** np.arange(-12, -3)).ravel()
    round_values = np.concatenate([np.arange(1001) / 1000, digits, 1 - digits])
    round_values = np.array([float(f"{value:.12f}") for value in round_values])
    scores = with_neighbours(round_values.astype(dtype))
    scores = np.concatenate([scores, (round_values * 0.9999).astype(dtype), dtype([-1e-3, 1.001])])
    y = np.arange(len(scores)) % 2
    report = Report.from_frame(lazy({"y": y, "p": scores}), y_true="y", y_score="p")
    assert np.isin(round_values, grid_of(report)).all()
    assert_counts_as_numpy_does(report, y, scores)


@every_engine
def test_margins_on_and_beside_every_threshold_count_exactly(lazy):
    round_values = [float(f"{digits}e{power}") for digits in range(-999, 999) for power in (-2, 0)]
    scores = with_neighbours(np.array(round_values))
    y = np.arange(len(scores)) % 2
    report = Report.from_frame(lazy({"y": y, "s": scores}), y_true="y", y_score="s")
    assert {0, 9.98, 120, -999} <= set(grid_of(report))
    assert_counts_as_numpy_does(report, y, scores)


@quick_engines
@pytest.mark.parametrize(
    "stretch",
    [
        pytest.param(lambda s: (575 + 20 * s).clip(300, 850).astype(np.int16), id="points"),
        pytest.param(lambda s: 1e9 + s, id="far from 0"),
        pytest.param(lambda s: s * 1e-20, id="tiny"),
        pytest.param(lambda s: np.sinh(2 * s), id="heavy tails"),
        pytest.param(lambda s: np.append(s[1:], 1e9), id="an outlier"),
        pytest.param(lambda s: special.log_expit(s).astype(np.float32), id="log-probabilities"),
    ],
)
def test_the_grid_suits_margins_of_any_range(lazy, stretch):
    rows = binary_rows()
    y, scores = rows["y"], stretch(rows["logit"])
    frame = lazy({"y": y, "s": scores})
    report = Report.from_frame(frame, y_true="y", y_score="s", score_kind="margin")
    bound = report._view.study.score_statistics.roc_auc_error
    error = report.metrics().loc["roc_auc", "value"] - metrics.roc_auc_score(y, scores)
    assert abs(error) <= bound < 0.005
    assert_counts_as_numpy_does(report, y, scores)


@quick_engines
@pytest.mark.parametrize("options", [{}, {"sample_weight": "w"}, {"prevalence": 0.02}], ids=str)
@pytest.mark.parametrize("direction", [1, -1, 0])
@pytest.mark.parametrize("width", [1e-5, 5e-3])
def test_average_precision_s_interval_holds_that_of_the_raw_scores(lazy, width, direction, options):
    rng, n_rows = np.random.default_rng(0), 20_000
    y, weights = rng.random(n_rows) < 0.4, rng.lognormal(0, 1, n_rows)
    scores = 0.1002 + width * special.expit(direction * (3 * y + rng.normal(size=n_rows)))
    scores[:2] = 0.001, 0.999  # which keep the grid coarse
    frame = lazy({"y": y, "p": scores, "w": weights})
    report = Report.from_frame(frame, y_true="y", y_score="p", **options)
    if "prevalence" in options:
        weights = np.where(y, 0.02 / y.mean(), 0.98 / (1 - y.mean()))
    exact = metrics.average_precision_score(y, scores, sample_weight=weights if options else None)
    least, most = report._view.study.score_statistics.average_precision_range
    value, low, high = report.metrics().loc["average_precision", ["value", "low", "high"]]
    assert low <= least <= exact + 1e-9
    assert exact - 1e-9 <= most <= high
    assert abs(value - exact) < 0.005 or "Average precision may be off by up to" in str(report)


@quick_engines
def test_ordinary_scores_leave_average_precision_s_interval_almost_as_narrow(lazy):
    rows = binary_rows()
    binned = Report.from_frame(lazy({"y": rows["y"], "p": rows["p"]}), y_true="y", y_score="p")
    widths = [
        np.ptp(report.metrics().loc["average_precision", ["low", "high"]].to_numpy())
        for report in (binned, Report(rows["y"], y_score=rows["p"]))
    ]
    assert widths[0] == pytest.approx(widths[1], rel=0.05)


@quick_engines
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("low", "width"), [(0.495, 0.01), (0.031, 1e-4), (0, 0.02), (0.999, 1e-3)])
def test_the_grid_suits_probabilities_in_a_narrow_range(lazy, low, width, dtype):
    rows = binary_rows()
    y, shares = rows["y"], np.where(np.arange(N) % 2, rows["p"], rows["p"].round(2))
    scores = (low + width * shares).astype(dtype)
    report = Report.from_frame(lazy({"y": y, "p": scores}), y_true="y", y_score="p")
    area = report.metrics().loc["roc_auc", "value"]
    assert area == pytest.approx(metrics.roc_auc_score(y, scores), abs=0.02)
    assert np.isin(np.arange(1001) / 1000, grid_of(report)).all()
    assert_counts_as_numpy_does(report, y, scores)


@every_engine
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_narrow_probabilities_on_and_beside_every_threshold_count_exactly(lazy, dtype):
    round_values = np.array([float(f"{digits}e-5") for digits in range(98_500, 99_900)])
    scores = with_neighbours(round_values.astype(dtype))
    y = np.arange(len(scores)) % 2
    report = Report.from_frame(lazy({"y": y, "p": scores}), y_true="y", y_score="p")
    assert np.isin(round_values, grid_of(report)).all()
    assert_counts_as_numpy_does(report, y, scores)


@quick_engines
def test_probabilities_that_are_all_but_zero_are_counted(lazy):
    y, scores = np.array([0, 1, 1]), np.array([0, 5e-324, 1e-323])
    report = Report.from_frame(lazy({"y": y, "p": scores}), y_true="y", y_score="p")
    assert_counts_as_numpy_does(report, y, scores)


@quick_engines
def test_the_interval_of_roc_auc_allows_for_what_the_bins_hide(lazy):
    y = np.arange(2000) % 2
    scores = np.append([0.1, 0.9], 0.5001 + 1e-6 * y[2:])
    report = Report.from_frame(lazy({"y": y, "p": scores}), y_true="y", y_score="p")
    value, low, high = report.metrics().loc["roc_auc"]
    assert value < 0.51
    assert low <= metrics.roc_auc_score(y, scores) <= high


@quick_engines
@pytest.mark.parametrize("score", [0.0, 1.0, -7.0, 1e17])
def test_one_score_for_every_row_is_counted(lazy, score):
    y, scores = np.array([0, 1, 1]), np.full(3, score)
    report = Report.from_frame(lazy({"y": y, "s": scores}), y_true="y", y_score="s")
    assert_counts_as_numpy_does(report, y, scores)


@quick_engines
@pytest.mark.parametrize(
    ("scores", "flagged"),
    [
        pytest.param([0.2, 0.4999, 0.5, 0.9], [0, 0, 1, 1], id="the usual cut"),
        pytest.param([0.2, 0.5, 0.51, 0.9], [0, 0, 1, 1], id="a forest's ties"),
        pytest.param([0.2, 0.5, np.nextafter(0.5, 1), 0.9], [0, 0, 1, 1], id="one float apart"),
        pytest.param([0.2, 0.31231, 0.31236, 0.9], [0, 0, 1, 1], id="within a bin"),
        pytest.param([0.2, 0.31231, 0.31236, 0.9], [0, 1, 0, 1], id="crossed within a bin"),
        pytest.param([0.2, 0.3, 0.6, 0.9], [0, 0, 0, 0], id="none flagged"),
    ],
)
def test_the_report_opens_on_the_predictions_as_in_memory(both, scores, flagged):
    rows = {"y": [0, 1, 0, 1], "guess": flagged, "p": scores}
    binned, exact = both(rows, y_true="y", y_pred="guess", y_score="p")
    assert binned.threshold == exact.threshold
    assert codes(binned) == codes(exact)
    assert_same(binned, exact)


def assert_same_classes(binned, exact):
    assert_same(binned, exact)
    for k in (1, 2, 3):
        assert binned.top_k_accuracy(k) == pytest.approx(exact.top_k_accuracy(k))
    for label in exact.confusion_matrix().index:
        assert_same(binned.one_vs_rest(label), exact.one_vs_rest(label))


@every_engine
def test_multiclass_probabilities_match_with_ties_to_the_first_column(both):
    binned, exact = both(pet_rows(), y_true="y", y_score=PETS, sample_weight="w")
    assert_same_classes(binned, exact)
    assert binned.rule().score_columns == ("dog", "cat", "eel")


@every_engine
def test_predictions_overrule_multiclass_margins(both):
    rows = pet_rows()
    rows |= {name: np.log(rows[name]).astype(np.float32) for name in PETS}
    binned, exact = both(rows, y_true="y", y_pred="guess", y_score=PETS, counts="c")
    assert_same_classes(binned, exact)
    with pytest.raises(InputError, match="not the top score"):
        binned.rule()


WIDE = [f"p_{name}" for name in "lkjihgfedcba"]


def wide_rows():
    """Twelve classes, with ties, scores on the thresholds, gaps and subgroups."""
    rng = np.random.default_rng(3)
    names, y = np.array([name[2:] for name in WIDE]), rng.integers(0, 12, N)
    scores = rng.multinomial(20, (1 + 4 * np.eye(12)[y]) / 16) / 20
    return binary_rows() | {
        "y": names[y],
        "guess": names[np.where(rng.random(N) < 0.7, y, rng.integers(0, 12, N))],
        "gappy": np.where(np.arange(N) % 50, names[y], np.resize([None, " ", "pad"], N)).tolist(),
        "site": rng.choice(["north", "south", "east"], N),
        **dict(zip(WIDE, scores.T, strict=True)),
    }


def assert_same_wide(binned, exact):
    assert_same(binned, exact)
    for k in (1, 2, 5):
        assert binned.top_k_accuracy(k) == pytest.approx(exact.top_k_accuracy(k))
    for label in "al":
        assert_same(binned.one_vs_rest(label), exact.one_vs_rest(label))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("accviz._inputs.engines.streaming.BATCH_CELLS", 12 * 300)
    monkeypatch.setattr("accviz._inputs.engines.batches.MAX_UNMERGED", 100)


@every_engine
@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize(
    ("change", "options"),
    [
        pytest.param(np.float64, {"sample_weight": "w", "counts": "c"}, id="weighted"),
        pytest.param(np.float32, {"y_pred": "guess"}, id="overruled"),
        pytest.param(lambda p: np.float32(9 * p - 2), {"counts": "c"}, id="margins"),
    ],
)
def test_many_columns_of_scores_match(both, change, options):
    rows = wide_rows()
    rows |= {name: change(rows[name]) for name in WIDE}
    assert_same_wide(*both(rows, y_true="y", y_score=WIDE, **options))


@every_engine
@pytest.mark.usefixtures("small_batches")
def test_many_columns_of_logits_match_with_gaps_padding_and_subgroups(both):
    rows = wide_rows()
    rows |= {name: 9 * rows[name] for name in WIDE}
    rows["p_c"][:800] = np.nan  # all of the first file
    options = {"score_kind": "logit", "missing": "drop", "ignore": "pad", "by": ["site", "c"]}
    binned, exact = both(rows, y_true="gappy", y_score=WIDE, **options)
    assert_same(binned, exact)
    for pair in ((binned, exact), (binned.one_vs_rest("b"), exact.one_vs_rest("b"))):
        actual, expected = (report.breakdown().query("metric != 'roc_auc'") for report in pair)
        pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("size", [1e-9, 1, 1e30, 1e300])
def test_the_table_of_cuts_places_scores_as_a_search_does(dtype, size):
    size = min(size, float(np.finfo(dtype).max) / 4)
    cuts = (np.arange(-1000, 1001) / 1000 * size).astype(dtype)
    spread = np.random.default_rng(4).uniform(-size, size, 50_000).astype(dtype)
    scores = np.concatenate([with_neighbours(cuts[1:]), spread, dtype([-0.0, -1e-44, -1e-300])])
    cuts, scores = cuts.astype(np.float64), scores.astype(np.float64)
    assert (Cuts(cuts).bins_of(scores) == cuts.searchsorted(scores, "right") - 1).all()


def test_a_dask_cluster_counts_without_accviz_on_its_workers(dask_cluster):
    import dask.dataframe as dd

    def hide_accviz():
        sys.modules.update({name: None for name in sys.modules if name.startswith("accviz.")})
        sys.modules["accviz"] = None

    dask_cluster.run(hide_accviz)
    rows = pd.DataFrame(wide_rows()).astype({"y": "category"}).assign(bit=binary_rows()["y"])
    for options in (
        {"y_true": "y", "y_score": WIDE, "sample_weight": "w"},
        {"y_true": "bit", "y_score": "p", "counts": "c"},
    ):
        binned = Report.from_frame(dd.from_pandas(rows, npartitions=5), **options)
        assert_same(binned, Report.from_frame(rows, **options))


# For y_true, y_pred, three scores, sample_weight, counts and by.
PATTERNS = ["*", "^s.*$", "^.*$", "^(", "s", "[ab]", "s?", "^$"]
QUOTED = ["a.b", 'say "x"', "`tick`", "it's", "a b; --", "#1", "x\\y\n", "größe"]
ALIASES = ["y_pred", "y_true", "score_2", "score_0", "by_0", "counts", "sample_weight", "score_1"]
INNER = ["score", "bin", "rows", "weight", "sum", "group_size", "value", "unused_0"]
CASES = ["abc", "Abc", "aBc", "abC", "ABc", "AbC", "aBC", "ABC"]
ODD_NAMES = {"patterns": PATTERNS, "quoted": QUOTED, "aliases": ALIASES, "inner": INNER}
ODD_NAMES |= {"cases": CASES, "bare": ["  ", " ", "select", "NULL", "?", "$1", "{}", "%s"]}


def under_names(frame, names):
    """Rename by position, since a file's reader may refuse or change such names."""
    if isinstance(frame, pl.LazyFrame):
        rows = frame.collect()
        return pl.LazyFrame(dict(zip(names, rows.get_columns(), strict=True)))
    if isinstance(frame, duckdb.DuckDBPyRelation):
        return frame.select(
            *map(duckdb.Expression.alias, map(duckdb.ColumnExpression, frame.columns), names)
        )
    if hasattr(type(frame), "toDF"):
        return frame.toDF(*names)
    return (
        frame.compute().set_axis(names, axis=1).pipe(import_module("dask.dataframe").from_pandas, 2)
    )


def assert_names_do_not_matter(frame, rows, names):
    def report(read, table, names):
        true, predicted, *scores, weight, counts, by = names
        options = {"y_score": scores, "sample_weight": weight, "counts": counts, "by": by}
        return read(table, y_true=true, y_pred=predicted, **options)

    actual, expected = report(Report.from_frame, frame, names), report(in_memory, rows, list(rows))
    pd.testing.assert_frame_equal(
        *(result.metrics().drop(BINNED, errors="ignore") for result in (actual, expected))
    )
    ours, theirs = actual.breakdown(), expected.breakdown()
    assert set(ours.iloc[:, 0]) == {names[-1]}
    assert ours[["subgroup", "n"]].equals(theirs[["subgroup", "n"]])


def rows_for_every_role():
    rows = pet_rows() | {"site": np.resize(["north", "south"], N)}
    return {name: rows[name] for name in ["y", "guess", *sorted(PETS), "w", "c", "site"]}


@every_engine
@pytest.mark.parametrize("kind", ODD_NAMES)
def test_a_column_may_have_any_name(lazy, kind):
    rows, names = rows_for_every_role(), ODD_NAMES[kind]
    assert_names_do_not_matter(under_names(lazy(rows), names), rows, names)


@pytest.mark.parametrize("kind", ODD_NAMES)
@pytest.mark.parametrize("turn", range(8))
@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame])
def test_on_polars_any_name_serves_in_any_role(make, kind, turn):
    rows, names = rows_for_every_role(), np.roll(ODD_NAMES[kind], turn).tolist()
    assert_names_do_not_matter(make(dict(zip(names, rows.values(), strict=True))), rows, names)


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pa.table])
@pytest.mark.parametrize("name", ["", "*", ".a", "^.*$"])
def test_a_lone_column_of_scores_may_have_any_name(make, name):
    frame = make({"y": GOOD["y"], name: GOOD["p"]})
    report = Report.from_frame(frame, y_true="y", y_score=name)
    assert report.confusion_matrix().to_numpy().tolist() == [[2, 0], [1, 1]]


def test_features_of_an_eager_polars_frame_may_have_any_name():
    rows = rows_for_every_role()
    frame = pl.DataFrame(dict(zip(PATTERNS, rows.values(), strict=True)))
    report = Report.from_frame(frame, y_true="*", y_pred="^s.*$", features=PATTERNS[:4])
    assert set(PATTERNS[:4]) <= set(report.rows().columns)


@quick_engines
def test_a_file_may_hold_names_that_read_as_patterns(lazy):
    rows = rows_for_every_role()
    frame = lazy(dict(zip(PATTERNS, rows.values(), strict=True)))
    assert_names_do_not_matter(frame, rows, PATTERNS)


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_a_name_that_two_columns_have_is_refused(lazy):
    frame = lazy(GOOD)
    with pytest.raises(InputError, match="Give each column a name of its own"):
        Report.from_frame(under_names(frame, ["y", "guess", "p", "p"]), y_true="y", y_score="p")


def test_an_arrow_table_with_a_repeated_name_is_refused():
    table = pa.table(GOOD).rename_columns(["y", "guess", "p", "p"])
    with pytest.raises(InputError, match="Give each column a name of its own"):
        Report.from_frame(table, y_true="y", y_score="p")


@every_engine
def test_one_column_may_serve_several_arguments(both):
    options = {"y_pred": "y", "sample_weight": "c", "counts": "c", "by": "c"}
    assert_same(*both(pet_rows(), y_true="y", **options))


@every_engine
def test_rows_with_any_kind_of_gap_are_dropped_on_request(both):
    rows = {
        "y": ["a", "b", "a", None, " ", "c", "b", "a", "b", "z", "b"],
        "guess": ["a", "b", "a", "a", "a", "a", "a", "a", "a", "a", None],
        "p": [0.1, 0.8, 0.3, 55.0, 0.2, None, np.nan, 0.4, 0.6, -9.0, 0.5],
        "w": [1.0, 2.0, 3.0, 1.0, -1.0, 1.0, 1.0, np.nan, 1.0, 1.0, 1.0],
        "c": [1, 2, 3, 4, 5, 6, 7, 8, None, 0, 1],
    }
    options = {"y_pred": "guess", "y_score": "p", "sample_weight": "w", "counts": "c"}
    binned, exact = both(rows, y_true="y", missing="drop", **options)
    assert_same(binned, exact)
    assert "rows-dropped" in codes(binned)
    assert binned.findings() == exact.findings()


@pytest.mark.parametrize("read", [duckdb.read_parquet, pl.scan_parquet], ids=["duckdb", "polars"])
@pytest.mark.parametrize(
    ("column", "scores"),
    [("p", "p"), ("logit", "logit"), ("q", ["q", "p"]), ("w", "p"), ("c", "p"), ("y", "p")],
)
def test_nan_is_a_gap_though_the_statistics_of_a_lone_file_omit_it(read, column, scores, tmp_path):
    rows = binary_rows()
    rows[column] = np.where(np.arange(N) % 100 == 7, np.nan, rows[column])
    pq.write_table(pa.table(rows), path := str(tmp_path / "rows.parquet"))
    options = {"y_true": "y", "y_score": scores, "sample_weight": "w", "counts": "c"}
    with pytest.raises(InputError, match="missing or blank in 15 rows"):
        Report.from_frame(read(path), **options)
    options["missing"] = "drop"
    assert_same(Report.from_frame(read(path), **options), in_memory(rows, **options))


@quick_engines
@pytest.mark.parametrize(
    "labels", [[2**60, 2**60 + 1, None], [True, False, None], [1.0, 2.0, np.nan], [b"a", b"b", b""]]
)
def test_labels_of_any_type_survive_a_gap(lazy, labels):
    frame = lazy({"y": labels * 2, "p": [0.1, 0.2, 0.3, 0.7, 0.8, 0.9]})
    report = Report.from_frame(frame, y_true="y", y_score="p", missing="drop")
    assert report.confusion_matrix().to_numpy().tolist() == [[1, 1], [1, 1]]


@pytest.mark.usefixtures("dask_reader")
def test_on_dask_the_types_and_the_repeated_index_of_a_pandas_frame_carry_over():
    import dask.dataframe as dd

    rows = pd.DataFrame(
        {
            "y": pd.Categorical(["low", "high", None, "low", "high"], ["low", "high", "unused"]),
            "p": pd.array([0.2, None, 0.4, 0.7, 0.7], "Float32"),
            "c": pd.array([1, 2, 3, None, 5], "Int64"),
        },
        index=[0, 0, 0, 1, 1],
    )
    options = {"y_true": "y", "y_score": "p", "counts": "c", "missing": "drop"}
    binned = Report.from_frame(dd.from_pandas(rows, npartitions=2), **options)
    assert_same(binned, Report.from_frame(rows, **options))


GOOD = {"y": [0, 1, 1, 0], "guess": [0, 1, 0, 0], "p": [0.1, 0.9, 0.4, 0.2], "w": [1, 2, 1, 1]}
FAULTS = {
    "null label": ({"y": [0, None, 1, None]}, {}),
    "NaN score": ({"p": [0.1, np.nan, None, 0.2]}, {}),
    "NaN weight": ({"w": [1, np.nan, 1, 2]}, {"sample_weight": "w"}),
    "infinite score": ({"p": [0.1, -np.inf, 0.3, 0.2]}, {}),
    "text score": ({"p": ["0,1", "0,9", "0,4", "0,2"]}, {}),
    "empty": ({name: pa.array(values)[:0] for name, values in GOOD.items()}, {}),
    "fraction of a row": ({"w": [1, 2.5, 1, 7]}, {"counts": "w"}),
    "infinite count": ({"w": [1, np.inf, 1, 1]}, {"counts": "w"}),
}
FAULTS_IN_THE_SUMS = {
    "nothing left": ({"p": [np.nan] * 4}, {"missing": "drop"}),
    "negative weight": ({"w": [1, -2, 5, 1]}, {"sample_weight": "w"}),
    "no weight": ({"w": [0] * 4}, {"sample_weight": "w"}),
    "no rows": ({"w": [0] * 4}, {"counts": "w"}),
    "two weights": ({}, {"sample_weight": ["w", "p"]}),
    "fractions as y_pred": ({"guess": [0.25] * 4}, {}),
    "mixed types": ({"y": ["a"] * 4, "guess": [1] * 4}, {}),
    "three classes": ({"y": [0, 1, 2, 0]}, {}),
    "undeclared class": ({}, {"classes": [0, 2]}),
    "not probabilities": ({"p": [0.1, 3, 0.4, 0.2]}, {"score_kind": "probability"}),
    "short of 1": ({"w": [0.5] * 4}, {"y_score": ["w", "p"], "score_kind": "probability"}),
    "unknown option": ({}, {"score_kind": "odds"}),
    "too many rows in all": ({"y": [1] * 4, "guess": [1] * 4, "w": [3e15] * 4}, {"counts": "w"}),
    "not multilabel": ({}, {"task": "multilabel"}),
    "not binary": ({"y": [0, 1, 2, 0]}, {"y_score": None, "task": "binary"}),
    "prevalence of one class": ({"y": [1] * 4}, {"prevalence": 0.1}),
    "prevalence with scores against their name": (
        {"y": ["ok", "bad", "bad", "ok"], "p_bad": [0.9, 0.1, 0.6, 0.8]},
        {"y_pred": None, "y_score": "p_bad", "prevalence": 0.1},
    ),
}


def assert_same_error(lazy, changes, options):
    options = {"y_true": "y", "y_pred": "guess", "y_score": "p"} | options
    with pytest.raises(InputError) as expected:
        in_memory(GOOD | changes, **options)
    with pytest.raises(InputError) as actual:
        Report.from_frame(lazy(GOOD | changes), **options)
    assert str(actual.value) == str(expected.value).replace(", first at position 1", "")


@every_engine
@pytest.mark.parametrize("fault", FAULTS)
def test_bad_values_get_the_error_that_they_get_in_memory(lazy, fault):
    assert_same_error(lazy, *FAULTS[fault])


@quick_engines
@pytest.mark.parametrize("fault", FAULTS_IN_THE_SUMS)
def test_bad_sums_get_the_error_that_they_get_in_memory(lazy, fault):
    assert_same_error(lazy, *FAULTS_IN_THE_SUMS[fault])


@quick_engines
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y_true": "y", "y_pred": "guess", "features": "w"}, "features needs the rows"),
        ({"y_true": ["y", "guess"], "y_score": ["p", "w"]}, "collect a multilabel"),
        ({"y_true": "pair", "y_score": "p"}, "collect a frame of sets"),
        ({"y_true": "y", "y_score": "pair"}, "one column per class"),
        ({"y_true": "y", "y_score": "huge"}, "Clip the scores"),
    ],
)
def test_what_an_engine_cannot_count_is_refused(lazy, options, message):
    frame = lazy(GOOD | {"pair": [[0, 1]] * 4, "huge": [0, 1, 2, 1.7e308]})
    with pytest.raises(InputError, match=message):
        Report.from_frame(frame, **options)


@every_engine
@pytest.mark.parametrize(("start", "message"), [(0, "in its first"), (100_000, "60,000 different")])
def test_identifiers_are_refused_wherever_they_start(lazy, start, message):
    ids = np.tile(np.maximum(np.arange(160_000), start), 2)
    with pytest.raises(InputError, match=f"{message}.*identifiers"):
        Report.from_frame(lazy({"y": ids % 2, "id": ids}), y_true="y", y_pred="id")


@quick_engines
def test_many_pairs_of_few_classes_are_all_counted(both):
    true, guess = np.divmod(np.arange(250**2), 250)
    assert_same(*both({"y": true, "guess": guess}, y_true="y", y_pred="guess"))


@quick_engines
def test_what_comes_back_does_not_grow_with_the_rows(lazy):
    scores = np.random.default_rng(2).uniform(0.01, 0.99, 400_000)
    frame = lazy({"y": np.arange(len(scores)) % 2, "p": scores})
    assert len(Report.from_frame(frame, y_true="y", y_score="p")._view.study.dataset.true) < 2100


@quick_engines
@pytest.mark.parametrize(
    ("rows", "scores", "goal"),
    [
        (binary_rows(), "p", {"min_recall": 0.8}),
        (binary_rows(), "logit", {"maximize": "f1"}),
        (pet_rows(), PETS, {"min_accuracy": 0.9}),
    ],
)
def test_every_method_works_from_counts_or_says_that_it_needs_rows(both, rows, scores, goal):
    binned, exact = both(rows, y_true="y", y_score=scores)
    assert np.isin(binned.threshold_curve()["threshold"], grid_of(binned)).all()
    with pytest.warns(UserWarning, match="0.40004 snaps to 0.4"):
        binned.threshold = 0.40004
    assert "ROC AUC is within" in searchable(binned.to_html())
    assert binned.plot().axes
    assert binned.threshold == 0.4
    binned.threshold = exact.threshold = binned.best_threshold(**goal)
    assert binned.threshold == exact.threshold == binned.rule().threshold
    assert_same(pickle.loads(pickle.dumps(binned)), exact)
    assert binned.low_confidence(0.2).n == pytest.approx(exact.low_confidence(0.2).n, rel=0.05)
    assert (
        json.loads(json.dumps(binned.to_dict(), allow_nan=False)).keys() == exact.to_dict().keys()
    )
    assert str(binned).splitlines()[0] == str(exact).splitlines()[0]
    for needs_rows in (
        binned.rows,
        binned.segments,
        lambda: binned.selection,
        lambda: accviz.compare({"lazy": binned, "eager": exact}),
    ):
        with pytest.raises(InputError, match="needs the rows"):
            needs_rows()


@every_engine
@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (binary_rows, {"y_score": "p", "sample_weight": "w", "counts": "c"}),
        (pet_rows, {"y_score": PETS, "threshold": 0.5}),
        (pet_rows, {"y_pred": "y"}),
    ],
)
def test_subgroups_intervals_and_periods_are_counted_by_the_engine(both, rows, options):
    rng, columns = np.random.default_rng(2), rows()
    columns["site"] = pa.array(rng.choice(np.array(["a", "b", " ", None]), N).tolist())
    columns["age"] = np.where(rng.random(N) < 0.05, np.nan, rng.uniform(18, 80, N))
    columns["day"] = np.datetime64("2024-01-01", "us") + rng.integers(8000, size=N).astype("m8[h]")
    columns["day"][:30] = np.datetime64("NaT")
    if "y_score" in options:  # so that there is a fall to find
        is_late = columns["day"] >= np.datetime64("2024-08-01")
        columns["p"] = np.where(is_late, columns["q"], columns["p"])
        for name in set(PETS) & set(columns):
            columns[name] = np.where(is_late, columns[name][::-1], columns[name])
    lazily, eagerly = both(columns, y_true="y", by=["site", "age", "day"], **options)
    actual, expected = lazily.breakdown(), eagerly.breakdown()
    is_binned = expected["metric"] == "roc_auc"
    pd.testing.assert_frame_equal(actual[~is_binned], expected[~is_binned])
    np.testing.assert_allclose(actual["value"][is_binned], expected["value"][is_binned], atol=0.015)
    for report in (lazily, eagerly):
        assert ("does worse from 2024-08 on" in str(report)) == ("y_score" in options)
    assert lazily.to_html()


@quick_engines
def test_a_lazy_column_of_very_many_values_gets_intervals_or_a_refusal(lazy, monkeypatch):
    monkeypatch.setattr("accviz._inputs.engines.subgroup_keys.MAX_FETCHED", 100)
    columns = binary_rows() | {"key": np.arange(N).astype(str)}
    table = Report.from_frame(lazy(columns), y_true="y", y_score="p", by="logit").breakdown()
    intervals = table.drop_duplicates("subgroup")
    assert len(intervals) == 5
    assert list(intervals["n"]) == [
        sum(x in interval for x in columns["logit"]) for interval in intervals["subgroup"]
    ]
    with pytest.raises(InputError, match="by is the column 'key', which has over 100"):
        Report.from_frame(lazy(columns), y_true="y", y_score="p", by="key")


def network_rows():
    rows = pet_rows()
    scores = np.column_stack([rows[name] for name in PETS])
    bit = binary_rows()
    return rows | {
        **{f"z{name[1:]}": np.log(rows[name]) + 3 for name in PETS},
        "sure": scores.max(axis=1),
        "answer": np.where(np.arange(N) % 40, rows["guess"], "no idea"),
        "shouted": np.char.upper(rows["guess"]),
        "bit": bit["y"],
        "padded": np.where(np.arange(N) % 7, bit["y"], -100),
        "flag": (bit["p"] >= 0.5).astype(int),
        "bit_sure": np.maximum(bit["p"], 1 - bit["p"]),
    }


NETWORK_OPTIONS = {
    "softmax": {"y_true": "y", "y_score": ["z_dog", "z_cat", "z_eel"], "score_kind": "logit"},
    "sigmoid": {"y_true": "padded", "y_score": "logit", "score_kind": "logit", "ignore": -100},
    "floor": {
        "y_true": "y",
        "y_pred": "answer",
        "confidence": "sure",
        "classes": ["cat", "dog", "eel"],
    },
    "named": {
        "y_true": "y",
        "y_pred": "shouted",
        "confidence": "sure",
        "class_names": {"cat": "CAT", "dog": "DOG", "eel": "EEL"},
    },
    "recovered": {"y_true": "bit", "y_pred": "flag", "confidence": "bit_sure"},
}


@every_engine
@pytest.mark.parametrize("options", NETWORK_OPTIONS.values(), ids=NETWORK_OPTIONS)
def test_logits_confidences_padding_and_stray_answers_match(both, options):
    binned, exact = both(network_rows(), **options)
    ours, theirs = (side.metrics().drop(BINNED, errors="ignore") for side in (binned, exact))
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6)
    pd.testing.assert_frame_equal(binned.confusion_matrix(), exact.confusion_matrix())
    assert binned.to_dict()["n_ignored"] == exact.to_dict()["n_ignored"]
    assert binned.rule().score_kind == exact.rule().score_kind


@pytest.mark.spark
def test_the_cure_for_a_column_of_spark_vectors_works(spark_reader):
    from pyspark.ml.functions import vector_to_array
    from pyspark.ml.linalg import Vectors
    from pyspark.sql import SparkSession

    rows = [(y, Vectors.dense(1 - p, p)) for y, p in [(0, 0.2), (1, 0.7), (1, 0.4)]]
    frame = SparkSession.active().createDataFrame(rows, ["label", "probability"])
    options = {"y_true": "label", "y_score": "probability"}
    cells = [[1, 0], [1, 1]]
    assert Report.from_frame(frame.toPandas(), **options).to_dict()["confusion_matrix"] == cells
    with pytest.raises(InputError, match=r"vector_to_array\('probability'\)\[1\]"):
        Report.from_frame(frame, **options)
    cured = frame.withColumn("probability", vector_to_array("probability")[1])
    assert Report.from_frame(cured, **options).to_dict()["confusion_matrix"] == cells
