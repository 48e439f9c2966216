"""What `codec.py` packs, `series.js` unpacks."""

import numpy as np
import pytest

from accviz._blocks.series import MatrixSeries, Names, NumberSeries, RemarkSeries, TextSeries
from accviz._data.cells import Cells
from accviz._render import bundle
from accviz._render.codec import compress, pack
from accviz._text.wording import Remark, decimal

READ = """async ([source, part, stops, nRows]) => {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const { decompressPage, unpack } = await import(url);
  const { precomputed } = await decompressPage({ precomputed: part, on_release: part });
  const [series] = unpack(precomputed, []);
  const plain = (value, row) =>
    value?.get ? Array.from({ length: value.width }, (_, column) => value.get(row, column)) : value;
  return stops.map((stop) =>
    Array.from({ length: nRows }, (_, row) => plain(series.at(stop, row), row)));
}"""


@pytest.fixture(scope="module")
def shared_page(browser):
    with browser.new_page() as page:
        yield page


@pytest.fixture
def page(shared_page, page_errors):
    """One page serves every test, since each reading imports the modules afresh."""
    shared_page.on("pageerror", lambda error: page_errors.append(error.stack or error.message))
    return shared_page


def round_trip(page, series, stops, n_rows=1):
    """Return what the script reads at each of these stops, in this order, for each row."""
    part = compress([pack(series)])
    return page.evaluate(READ, [bundle.read("series.js"), part, list(stops), n_rows])


def runs(rng, shape, choices):
    """Draw values that often repeat, once or many times, as neighbouring stops do."""
    size = np.prod(shape)
    return np.repeat(rng.choice(choices, size), rng.choice([1, 1, 2, 3, 40], size))[:size].reshape(
        shape
    )


@pytest.mark.parametrize(
    ("places", "scale"), [(0, 1), (0, 10**11), (4, 1e-4), (-3, 1e3), (14, 1e-14)]
)
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 300), (7, 1), (7, 50)])
def test_numbers_come_back_with_their_gaps(page, places, scale, shape):
    choices = np.array([np.nan, 0, 1, -1, 2, 15, 16, -17, 1023, 9999]) * scale
    values = runs(np.random.default_rng(shape), shape, choices)
    unpacked = round_trip(page, NumberSeries(values, places), range(shape[1]), shape[0])
    np.testing.assert_allclose(np.transpose(unpacked), values, rtol=1e-14)


def test_rounding_twice_gives_the_digits_of_rounding_once(page):
    values = np.array([0.124996, 0.125, 0.125004, 0.994999, 0.995, 1 / 3])
    unpacked = round_trip(page, NumberSeries(values, 3), range(len(values)))
    assert [decimal(value) for (value,) in unpacked] == list(map(decimal, values))


def test_a_series_of_one_value_holds_at_every_stop(page):
    assert round_trip(page, NumberSeries(0.25), [0, 9]) == [[0.25], [0.25]]
    assert round_trip(page, Names(["a", "b"]), [9]) == [[["a", "b"]]]


def test_texts_come_back_whatever_marks_they_hold(page):
    choices = ["", "1,200 of 3.5", "1,200 of 7", "0 of 7", "a;b|c 1", "a;b|c 2", "12", "类 ٣", "|;"]
    texts = runs(np.random.default_rng(0), (900,), choices).tolist()
    assert round_trip(page, TextSeries(texts), range(900)) == [[text] for text in texts]


def test_remarks_come_back_in_their_parts(page):
    parts = "warning", "Up 1%.", "Two\nlines", "Try 0.2.", "Pass x=1.", "yields"
    remarks = [None, Remark("note", "Up 1%."), Remark(*parts, metric="recall"), None, None]
    fields = "severity", "headline", "detail", "advice", "how", "underGoal", "metric"
    assert [remark for (remark,) in round_trip(page, RemarkSeries(remarks), range(5))] == [
        None,
        dict.fromkeys(fields, "") | {"severity": "note", "headline": "Up 1%."},
        dict(zip(fields, [*parts, "recall"], strict=True)) | {"detail": "Two lines"},
        None,
        None,
    ]


@pytest.mark.parametrize(("places", "scale"), [(0, 1), (3, 0.125)])
def test_a_matrix_comes_back_at_stops_visited_in_any_order(page, places, scale):
    rng = np.random.default_rng(0)
    matrices = runs(rng, (4, 5, 60), [0, 0, 1, 7, 10**9]) * scale
    stops = rng.integers(60, size=100).tolist()
    unpacked = round_trip(page, MatrixSeries(Cells.from_dense(matrices), 60, places), stops, 4)
    np.testing.assert_array_equal(np.moveaxis(unpacked, 0, -1), matrices[..., stops])
