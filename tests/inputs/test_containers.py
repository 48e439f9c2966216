"""One data set gives one report, whatever holds it and whatever type its labels have."""

import enum
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.metrics import confusion_matrix

from accviz import Report
from accviz._inputs.labels import codes as label_reading
from tests.inputs.reading import (
    assert_same_numbers,
    assert_same_report,
    cells,
    codes,
    labels,
    refusal,
    value,
)


class Tensor:
    """Offers nothing but `__array__`, and like PyTorch refuses it while it tracks gradients."""

    def __init__(self, values, tracks=True):
        self.values, self.tracks = values, tracks

    def detach(self):
        return Tensor(self.values, tracks=False)

    def __array__(self, dtype=None, copy=None):
        if self.tracks:
            raise RuntimeError("detach first")
        return self.values


def in_arrow(values):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values)))


COLUMNS = {
    "list": np.ndarray.tolist,
    "tuple of scalars": tuple,
    "objects": lambda a: a.astype(object),
    "column vector": lambda a: a[:, None],
    "nested list": lambda a: a[:, None].tolist(),
    "strided": lambda a: np.repeat(a, 2)[::2],
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "masked": lambda a: np.ma.array(a, mask=False),
    "tensor": Tensor,
    "series": lambda a: pd.Series(a, index=np.arange(len(a)) // 2 + 7),
    "index": pd.Index,
    "nullable": lambda a: pd.array(a.tolist()),
    "arrow-backed": in_arrow,
    "categorical": pd.Categorical,
    "pandas frame": lambda a: pd.DataFrame({"x": a}),
    "polars": pl.Series,
    "polars frame": lambda a: pl.DataFrame({"x": a}),
    "arrow": pa.array,
    "arrow chunks": lambda a: pa.chunked_array([a[:9], a[9:]]),
    "arrow dictionary": lambda a: pa.array(a).dictionary_encode(),
}
MATRICES = {
    "lists": np.ndarray.tolist,
    "list of rows": list,
    "fortran": np.asfortranarray,
    "matrix": lambda a: a.view(np.matrix),
    "tensor": Tensor,
    "sparse matrix": sparse.csr_matrix,
    "sparse array": sparse.coo_array,
    "pandas": pd.DataFrame,
    "nullable": lambda a: pd.DataFrame(a).convert_dtypes(),
    "series of tuples": lambda a: pd.Series(map(tuple, a)),
    "arrow-backed lists": lambda a: in_arrow(a.tolist()),
    "polars": lambda a: pl.DataFrame(a, orient="row"),
    "polars arrays": pl.Series,
    "polars list column": lambda a: pl.DataFrame({"p": a.tolist()}),
    "arrow lists": lambda a: pa.array(a.tolist()),
    "arrow table": lambda a: pl.DataFrame(a, orient="row").to_arrow(),
}
Size = enum.IntEnum("Size", "SMALL MEDIUM LARGE")
LABEL_TYPES = {
    "int8": np.array([-128, 0, 127], np.int8),
    "uint16": np.array([300, 999, 65_535], np.uint16),
    "uint64": np.array([2**64 - 3, 2**64 - 2, 2**64 - 1], np.uint64),
    "huge": np.array([-1, 2**70, 2**70 + 1], object),
    "whole floats": np.array([1, 2, 3], np.float32),
    "decimals": np.array([Decimal(1), Decimal(2), Decimal(3)]),
    "enum": np.array(list(Size), object),
    "text": np.array(["ant", "bee", "蝶"]),
    "bytes": np.array([b"ant", b"bee", b"cat"]),
    "names of averages": np.array(["accuracy", "macro avg", "weighted avg"]),
}


def sample(seed, n_classes, n_rows=60):
    rng = np.random.default_rng(seed)
    true = rng.permutation(np.arange(n_rows) % n_classes)
    odds = np.exp(rng.normal(size=(n_rows, n_classes)) + np.eye(n_classes)[true])
    return true, odds / odds.sum(axis=1, keepdims=True), rng.uniform(0.5, 2, n_rows)


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("names", [[0, 1], [False, True], ["no", "yes"]], ids=str)
def test_every_kind_of_column_gives_the_same_report(kind, names):
    true, scores, weights = sample(len(kind), 2)
    arguments = {
        "y_true": np.array(names)[true],
        "y_pred": np.array(names)[scores.argmax(axis=1)],
        "y_score": scores[:, 1],
        "sample_weight": weights,
    }
    report = Report(**{name: COLUMNS[kind](values) for name, values in arguments.items()})
    assert_same_report(report, Report(**arguments))
    expected = confusion_matrix(arguments["y_true"], arguments["y_pred"], sample_weight=weights)
    np.testing.assert_allclose(cells(report), expected)


@pytest.mark.parametrize("kind", MATRICES)
def test_every_kind_of_matrix_gives_the_same_report(kind):
    true, scores, _ = sample(len(kind), 3)
    one_hot, held = np.eye(3, dtype=int)[true], MATRICES[kind]
    assert_same_report(Report(held(one_hot), y_score=held(scores)), Report(true, y_score=scores))
    marks = (scores > 0.3).astype(int)
    assert_same_report(Report(held(marks), held(one_hot)), Report(marks, one_hot))


@pytest.mark.parametrize("kind", LABEL_TYPES)
def test_every_type_of_label_gives_the_same_numbers(kind):
    true, scores, _ = sample(len(kind), 3)
    names, predicted = LABEL_TYPES[kind], scores.argmax(axis=1)
    report = Report(names[true], names[predicted], y_score=scores)
    assert_same_numbers(report, Report(true, y_score=scores))
    assert cells(report) == confusion_matrix(true, predicted).tolist()


def test_booleans_integers_and_whole_floats_match_each_other():
    assert cells(Report([True, True, False], [1.0, 0.0, 0.0])) == [[1, 0], [1, 1]]


def test_narrow_labels_do_not_overflow_among_many_classes():
    true = np.repeat(np.arange(300, dtype=np.uint16), 3)
    predicted = np.roll(true, 1)
    assert cells(Report(true, predicted)) == confusion_matrix(true, predicted).tolist()


def test_text_labels_that_share_a_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(label_reading, "HASH_MULTIPLIER", 1)  # so that anagrams collide
    report = Report(np.array(["on", "no", "up"]), np.array(["on", "on", "up"]))
    assert cells(report) == [[0, 1, 0], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("rare", ["ham", "hat", "spa", "spam!", "é"])
def test_one_odd_text_among_thousands_of_two_others_is_its_own_class(rare, order):
    y_true, y_pred = np.random.default_rng(0).choice(["ham", "spam"], (2, 9000))
    y_true = y_true.astype(f"{order}U5")
    y_true[4321] = rare
    assert cells(Report(y_true, y_pred)) == confusion_matrix(y_true.tolist(), y_pred).tolist()


GAPPED = {
    "list": list,
    "list with NaN": lambda v: [np.nan if item is None else item for item in v],
    "nullable": pd.array,
    "categorical": lambda v: pd.Categorical(pd.array(v)),
    "arrow-backed": in_arrow,
    "masked": lambda v: np.ma.array([v[0], v[0], *v[2:]], mask=[0, 1, 0, 0]),
    "polars": pl.Series,
    "polars frame": lambda v: pl.DataFrame({"x": v}),
    "arrow": pa.array,
    "arrow dictionary": lambda v: pa.array(v).dictionary_encode(),
    "chunked dictionary": lambda v: pa.chunked_array([pa.array(v).dictionary_encode()]),
}


@pytest.mark.parametrize("kind", GAPPED)
@pytest.mark.parametrize("pair", [("a", "b"), (False, True), (2**60, 2**60 + 1)], ids=str)
def test_a_gap_is_refused_or_dropped_and_never_becomes_a_label(kind, pair):
    first, second = pair
    true, predicted = GAPPED[kind]([first, None, second, second]), [first, first, first, second]
    with refusal("y_true is missing or blank in 1 row, first at position 1.*missing="):
        Report(true, predicted)
    report = Report(true, predicted, missing="drop")
    assert (labels(report), cells(report)) == ([first, second], [[1, 0], [1, 1]])
    assert "rows-dropped" in codes(report)


@pytest.mark.parametrize("held", [list, pd.Series, pl.Series, pa.array, in_arrow])
def test_a_missing_list_of_scores_is_a_gap(held):
    scores = held([None, [0.6, 0.3, 0.1], [0.1, 0.3, 0.6]])
    with refusal("y_score is missing"):
        Report([1, 0, 1], y_score=scores)
    assert value(Report([1, 0, 1], y_score=scores, missing="drop"), "accuracy") == 0.5


@pytest.mark.parametrize(
    "held",
    [
        np.asarray,
        pl.Series,
        pa.array,
        in_arrow,
        lambda a: pd.Series(a, dtype="Float32"),
        lambda a: pd.Series(a, dtype=pd.SparseDtype("float32")),
        lambda a: pd.DataFrame({"0": 1 - a, "1": a}, dtype="Float32"),
    ],
)
def test_float32_scores_meet_a_threshold_as_float32(held):
    scores = np.array([0.9, 0.2], np.float32)  # as a float64, the first is below 0.9
    assert cells(Report([1, 0], y_score=held(scores), threshold=0.9)) == [[1, 0], [0, 1]]


@pytest.mark.parametrize("held", [np.asarray, lambda a: pd.DataFrame(a, copy=False)])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_users_arrays_are_neither_changed_nor_kept(held, n_classes):
    def build(true, scores, weights):
        true = true.view(np.int8)
        return Report(held(true), y_score=held(scores), sample_weight=held(weights))

    true, scores, weights = sample(0, n_classes)
    arrays = [true.astype(np.int8), scores[:, 1].copy() if n_classes == 2 else scores, weights]
    copies = [array.copy() for array in arrays]
    report = build(*arrays)
    str(build(*arrays))
    for array, copy in zip(arrays, copies, strict=True):
        np.testing.assert_array_equal(array, copy)
        array[:] = 0
    assert_same_report(report, build(*copies))


@pytest.mark.parametrize(
    ("true", "words"),
    [
        ([], "y_true is empty"),
        ("truth", "y_true is a single str.*from_frame"),
        ({0, 1}, "y_true is a single set"),
        ([0, 1, 1], "y_true has 3 rows but y_pred has 2"),
        (np.zeros((2, 2, 2)), "several labels per row, but y_pred has one"),
        ([["a"], ["a", "b"]], "several labels per row, but y_pred has one"),
        ([["a", "b"], ["b", "c"]], "several labels per row, but y_pred has one"),
        ([{"a"}, {"b"}], "y_pred contains the single label 0, among sets"),
        (pd.to_datetime(["2020-01-01", "2020-01-02"]), "Labels are text, integers or booleans"),
        ([0, "1"], "y_true mixes text"),
        (["0", "1"], "y_true contains text.*y_pred contains numbers"),
        ([0.5, 2.25], "y_true contains fractions.*regression"),
        ([0, np.inf], "y_true contains inf"),
        (["caf\udce9", "tea"], "not valid text"),
        (pl.LazyFrame({"y": [0, 1]}), "lazy frame"),
    ],
)
def test_what_cannot_be_labels_is_refused_with_the_reason(true, words):
    with refusal(words):
        Report(true, [0, 1])
