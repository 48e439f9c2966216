"""Frames give the report of their columns, and an untidy CSV file is never misread in silence."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from accviz import Report
from tests.inputs.reading import assert_same_report, cells, codes, refusal

COLUMNS = {
    "truth": ["a", "b", None, "c", "c"],
    "said": ["a", "c", "b", "c", "a"],
    "c": [0.1, 0.5, 0.2, 0.8, 0.3],
    "a": [0.7, 0.1, 0.2, 0.1, 0.6],
    "b": [0.2, 0.4, 0.6, 0.1, 0.1],
    "weight": [1.0, 2.0, 1.0, 0.5, 3.0],
    "times": [4, 1, 2, 3, 1],
}
SCORES = np.column_stack([COLUMNS[label] for label in "abc"])
CSV = "truth,said,score\nham,ham,0.1\nham,spam,0.7\nspam,spam,0.9\n"
ANSWERS = [{"y_pred": "said"}, {"y_score": "score"}]


def read(text, answers, **options):
    return Report.from_frame(pd.read_csv(io.StringIO(text)), y_true="truth", **answers, **options)


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("scores", [["c", "a", "b"], "lists"], ids=str)
def test_a_frame_gives_the_report_of_its_columns(make_frame, scores):
    names = {"y_true": "truth", "y_pred": "said", "sample_weight": "weight", "counts": "times"}
    frame = make_frame(COLUMNS | {"lists": SCORES.tolist()})
    options = {"classes": ["a", "b", "c"], "missing": "drop"}
    report = Report.from_frame(frame, **names, y_score=scores, features="times", **options)
    arrays = {argument: COLUMNS[name] for argument, name in names.items()}
    assert_same_report(report, Report(**arrays, y_score=SCORES, **options))
    assert report.rows()["times"].to_dict() == {0: 4, 1: 1, 3: 3, 4: 1}


def test_columns_may_be_named_by_booleans():
    frame = pd.DataFrame({"y": [True, False], True: [0.8, 0.3], False: [0.2, 0.7]})
    assert cells(Report.from_frame(frame, y_true="y", y_score=[True, False])) == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("frame", "y_true", "words"),
    [
        (pd.DataFrame(COLUMNS), "Trut", "Did you mean 'truth'"),
        (pl.DataFrame(COLUMNS), "Trut", "Did you mean 'truth'"),
        (pd.DataFrame(COLUMNS), pd.Series(COLUMNS["said"]), "takes column names"),
        (pd.DataFrame(COLUMNS)[["a", "a", "said"]], "a", "more than once"),
        (COLUMNS, "truth", "frame is a dict"),
    ],
)
def test_what_names_no_column_is_refused(frame, y_true, words):
    with refusal(words):
        Report.from_frame(frame, y_true=y_true, y_pred="said")


@pytest.mark.parametrize(
    "spelling",
    [
        "SPAM",
        " spam ",
        "spam\N{NO-BREAK SPACE}",
        "spam.",
        "\N{FULLWIDTH LATIN SMALL LETTER S}pam",
        "spam\N{ZERO WIDTH SPACE}",
        "'spam'",
        "**spam**",
        "<b>spam</b>",
        "\x1b[31mspam\x1b[0m",
    ],
)
def test_a_label_spelt_two_ways_is_pointed_out(spelling):
    text = f"{CSV}{spelling},spam,0.8\n"
    assert "labels-differ" in codes(read(text, ANSWERS[0]))
    with refusal("are they one class"):
        read(text, ANSWERS[1])


def test_an_accent_composed_two_ways_is_pointed_out():
    true = ["caf\N{LATIN SMALL LETTER E WITH ACUTE}", "cafe\N{COMBINING ACUTE ACCENT}", "tea"]
    assert "labels-differ" in codes(Report(true, true))


@pytest.mark.parametrize("true", [["A", "A*", "A+", "A-"], [".", "''", "``"], ["<s>", "<pad>"]])
def test_marks_that_tell_classes_apart_raise_no_doubt(true):
    assert "labels-differ" not in codes(Report(true, true))


@pytest.mark.parametrize("answers", ANSWERS, ids=str)
def test_empty_rows_are_refused_or_dropped(answers):
    with refusal("missing or blank in 2 rows"):
        read(f"{CSV},,\n,,\n", answers)
    assert cells(read(f"{CSV},,\n,,\n", answers, missing="drop")) == [[1, 1], [0, 1]]


@pytest.mark.parametrize(
    ("text", "answers", "words"),
    [
        (CSV + CSV, ANSWERS[0], "header seems to be repeated"),
        (CSV + CSV, ANSWERS[1], "text such as 'score'"),
        (CSV.replace(",", ";"), ANSWERS[0], "sep="),
        (f"Results,,\n{CSV}", ANSWERS[0], "skiprows="),
        (CSV.replace("truth", "truth "), ANSWERS[0], "Did you mean 'truth '"),
        (CSV.replace("0.7", "70%"), ANSWERS[1], "percent signs"),
        (CSV.replace("0.7", '"0,7"'), ANSWERS[1], "decimal="),
        (CSV.replace("0.7", "#DIV/0!"), ANSWERS[1], "text such as '#DIV/0!'"),
    ],
)
def test_a_badly_read_file_is_refused_with_the_cause(text, answers, words):
    with refusal(words):
        read(text, answers)
