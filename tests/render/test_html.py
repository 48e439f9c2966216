"""What an exported file holds, and what it leaves out."""

import re
from dataclasses import is_dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import accviz
from accviz import InputError, Report, _panels
from accviz._analyses.thresholds import stops
from accviz._blocks.series import MatrixSeries, NumberSeries
from tests import kinds
from tests.pages import page_data, searchable


def size(report):
    return len(report.to_html().encode())


def test_the_same_report_always_gives_the_same_file():
    assert kinds.binary().to_html() == kinds.binary().to_html()


def test_a_path_gets_the_same_text_as_utf_8(tmp_path):
    report = kinds.KINDS["long names"]()
    path = report.to_html(str(tmp_path / "report.html"))
    assert path == tmp_path / "report.html"
    assert path.read_bytes().decode("utf-8") == report.to_html()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"counts": np.random.default_rng(0).integers(1, 10**7, 200_000)},
        {"sample_weight": np.random.default_rng(0).lognormal(0, 2, 200_000) * 1e6},
    ],
    ids=["rows", "a trillion rows", "weights"],
)
@pytest.mark.parametrize("sharpness", [1, 6])
def test_a_binary_file_stays_under_250_kb_however_many_rows(options, sharpness):
    names = dict(enumerate(kinds.LONG_NAMES))
    report = kinds.binary(
        lambda p: expit(sharpness * logit(p)), 200_000, class_names=names, **options
    )
    report.threshold = 0.123456
    assert size(report) <= 250_000


def test_a_binary_file_with_five_segments_stays_under_400_kb():
    y, scores = kinds.binary_rows(100_000)
    city = np.random.default_rng(1).integers(30, size=len(y)).astype(str)
    y = np.where(np.isin(city, list("12345")), 1 - y, y)
    report = Report(y, y_score=scores, features={"city": city})
    assert len(report.segments()) == 5
    assert size(report) <= 400_000


def test_a_thousand_classes_stay_under_600_kb():
    rng = np.random.default_rng(0)
    y = rng.integers(1000, size=50_000)
    predicted = np.where(rng.random(len(y)) < 0.7, y, rng.integers(1000, size=len(y)))
    assert size(Report(y, predicted)) <= 600_000


def test_a_matrix_that_changes_too_much_gets_fewer_stops(monkeypatch):
    def n_stops():
        return len(kinds.multiclass(30, 20_000).threshold_curve())

    plenty = n_stops()
    monkeypatch.setattr(stops, "CHANGE_BUDGET", 5000)
    assert stops.MIN_STOPS <= n_stops() < plenty / 2


@pytest.fixture
def private():
    y, scores, features = kinds.rows_with_features()
    index = pd.Index([f"SECRET-id-{i}" for i in range(len(y))])
    features = features.assign(
        email=[f"SECRET{i}@example.com" for i in range(len(y))],
        comment=[
            f"SECRET words that number {i % 700} wrote at some length to us" for i in range(len(y))
        ],
        # Only three rows hold this value, and the model gets them wrong.
        rare=np.where(
            np.isin(np.arange(len(y)), np.flatnonzero(y != (scores >= 0.5))[:3]), "SECRET", "a"
        ),
        salary=7654321 + np.random.default_rng(0).random(len(y)).round(3),
    ).set_axis(index)
    return Report(pd.Series(y, index), y_score=scores, features=features), scores


def test_no_row_index_or_free_text_leaves_unless_asked_for(private):
    report, scores = private
    report.rows(slice="errors")
    report.segments(by="email")
    comparison = accviz.compare({"a": report, "b": report})
    pages = report.to_html(), report.snapshot()._repr_html_(), comparison.to_html()
    for text in map(searchable, pages):
        assert "SECRET" not in text
        assert not any(f"{score:.12f}"[:12] in text for score in scores[scores > 1e-3])
    note = "Skipped as identifiers or free text: email and comment."
    assert note in searchable(report.to_html())
    assert "SECRET-id-" in searchable(report.to_html(rows=True))


def test_example_rows_are_capped_and_hold_the_surest_errors(private):
    report, _ = private
    examples = page_data(report.to_html(rows=True))["on_release"]["static"]["examples"]["table"]
    assert (len(examples["rows"]), examples["total"]) == (500, 3000)
    assert set(report.rows(slice="errors").index[:100]) <= {row[0] for row in examples["rows"]}


def test_rows_that_do_not_exist_cannot_be_exported():
    with pytest.raises(InputError, match="rows=True needs the rows"):
        Report.from_confusion_matrix([[5, 1], [2, 4]]).to_html(rows=True)
    with pytest.raises(InputError, match="rows is 'no'"):
        kinds.binary().to_html(rows="no")


def test_text_that_has_no_utf_8_form_does_not_stop_an_export(tmp_path):
    report = Report([0, 1], [0, 1], class_names={0: "a\udc80"}, title="\udc80")
    text = report.to_html(tmp_path / "report.html").read_text("utf-8")
    assert {"kind": "names", "names": ["a\udc80", "1"]} in page_data(text)["precomputed"][
        "per_stop"
    ]


@pytest.mark.parametrize(
    "scores",
    [
        [0.5] * 4,
        [0, 0, 1, 1],
        [0, 0, 0, 0],
        [-1e-30, 0, 1e-30, 2e-30],
        [1e-300, 1e-200, 1e-100, 1e-50],
        [-1e300, -1, 1, 1e300],
        [1e15, 1e15 + 1, 1e15 + 2, 1e15 + 3],
        [7, 7, 7, 7],
        np.array([1000, 2000, 30000, 65000], "float16"),
        np.array([-0.0005, 0.2, 0.9999999, 1.0005], "float32"),
    ],
    ids=str,
)
@pytest.mark.parametrize("y", [[0, 1, 0, 1], [1, 1, 1, 1], [0, 0, 0, 0]], ids=str)
def test_odd_scores_still_get_stops_from_flagging_all_to_flagging_none(y, scores):
    report = Report(y, y_score=scores)
    curve = report.threshold_curve()
    flagged = curve["tp"] + curve["fp"]
    assert set(flagged) == {np.sum(np.asarray(scores) >= cut) for cut in scores} | {0}
    assert page_data(report.to_html(rows=True))["precomputed"]["thresholds"] == list(
        curve["threshold"]
    )


@pytest.mark.parametrize(
    ("column", "spelling"),
    [
        ("patient_name", lambda i: f"Alice {chr(65 + i % 26)}{chr(97 + i // 26)}"),
        ("ref", lambda i: f"078-05-{1000 + i}"),
        ("contact", lambda i: f"+44 7700 900{i:03}"),
        ("account_no", lambda i: 4_000_000 + 13 * i),
    ],
)
def test_a_person_with_many_rows_is_not_named_as_a_segment(column, spelling):
    person = np.arange(4000) % 200
    y = np.arange(4000) // 200 % 2
    features = {column: [spelling(i) for i in person.tolist()]}
    report = Report(y, np.where(person == 7, 1 - y, y), features=features)
    assert f"Skipped as identifiers or free text: {column}." in searchable(report.to_html())
    assert str(spelling(7)) not in searchable(report.to_html())


@pytest.mark.parametrize(
    ("column", "values", "is_private"),
    [
        ("ssn", [f"078-05-{1120 + i}" for i in range(8)], True),
        ("SSN", [78_051_120 + i for i in range(8)], True),
        ("phone", [f"555-01{i:02}" for i in range(8)], True),
        ("homePhone", [5_550_100.0 + i for i in range(8)], True),
        ("patient_name", list("ABCDEFGH"), True),
        ("Last Name", list("ABCDEFGH"), True),
        ("customer id", list(range(8)), True),
        ("contact", [f"+44 7700 900{i:03}" for i in range(8)], True),
        ("phone1", [5_550_100 + i for i in range(8)], True),
        ("phone_home", [f"555-01{i:02}" for i in range(8)], True),
        ("ssn_last4", [1120 + i for i in range(8)], True),
        ("name_first", list("ABCDEFGH"), True),
        ("doctor_name", list("ABCDEFGH"), True),
        ("home_address", [f"{i} High Street" for i in range(8)], True),
        ("income_band", [f"{i}0000-{i}9999" for i in range(1, 9)], False),
        ("years_at_address", list(range(8)), False),
        ("phone_type", list("ABCDEFGH"), False),
        ("client", ["web", *["ios"] * 7], False),
        ("plan_name", list("ABCDEFGH"), False),
        ("store_id", list(range(8)), False),
        ("has_phone", [True, *[False] * 7], False),
        ("phone", ["yes", *["no"] * 7], False),
        ("day", [f"2020-01-0{1 + i} 10" for i in range(8)], False),
    ],
)
def test_a_column_of_few_people_is_passed_over_and_one_of_categories_is_not(
    column, values, is_private
):
    which, y = np.arange(4000) % 8, np.arange(4000) // 8 % 2
    report = Report(y, np.where(which == 0, 1 - y, y), features={column: np.take(values, which)})
    assert report.segments().empty == is_private
    assert (f"identifiers or free text: {column}." in searchable(report.to_html())) == is_private


def series_in(block):
    if isinstance(block, NumberSeries | MatrixSeries):
        yield block
    elif is_dataclass(block):
        yield from series_in(list(vars(block).values()))
    elif isinstance(block, list | tuple | dict):
        for member in block.values() if isinstance(block, dict) else block:
            yield from series_in(member)


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_a_file_holds_no_sum_of_weights_to_more_than_three_digits(task):
    y, scores, features = kinds.rows_with_features(400)
    if task != "binary":
        y, scores = kinds.multiclass_rows(4, 400) if task == "multiclass" else kinds.wolf_rows(400)
    amounts = np.random.default_rng(2).uniform(1e7, 9e7, 400).round(2)
    goal = {"cost": {"fn": 7, "fp": 1}} if task == "binary" else None
    report = Report(y, y_score=scores, sample_weight=amounts, features=features, goal=goal)
    view = report._view
    content = _panels.precomputed(view._at_all_stops()), _panels.on_release(view.sweep(), False)
    sums = []
    for series in series_in(content):
        values = series.cells.value if isinstance(series, MatrixSeries) else series.values
        if np.nanmax(values, initial=0) > 1e6:
            sums += values.ravel().tolist()
        elif values.size > 100:  # a share at each stop
            assert series.places <= 4
    html = searchable(report.to_html())
    body = html[: html.rindex("<script>")]
    sums += [
        float(text.replace(",", ""))
        for text in re.findall(r'(?<=[ >"])\d{1,3}(?:,\d{3}){2,}\b', body)
    ]
    sums += [float(text) for text in re.findall(r"(?<=:)\d{7,}\.\d+", body)]
    assert len(sums) > 100
    assert [float(f"{total:.3g}") for total in sums] == pytest.approx(sums, rel=1e-12)
    assert report.classification_report()["support"].iloc[1] % 1  # which stays exact


def test_a_binary_file_with_twenty_subgroups_stays_under_450_kb():
    by = np.char.add("a subgroup called ", (np.arange(200_000) % 20).astype(str))
    assert size(kinds.binary(n=200_000, by=by, threshold=0.123456)) <= 450_000
