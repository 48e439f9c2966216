"""Without `rows=True`, nothing that is handed on tells one row's answer, price or feature."""

import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from accviz import Report, compare
from tests import kinds
from tests.inputs.reading import codes, value
from tests.pages import searchable

Y, P = kinds.binary_rows(400)
TRUTH = ["no", "yes"] * 200
SECRET = "Yes, Ann Vogel has diabetes"


def outputs(judged):
    page = searchable(judged.to_html())
    return page + str(judged) + judged.to_markdown() + json.dumps(judged.to_dict())


def lazily(true, answers):
    frame = pl.DataFrame({"true": true, "answer": answers}).lazy()
    return Report.from_frame(frame, y_true="true", y_pred="answer")


@pytest.mark.parametrize(
    "answers",
    [
        [SECRET, *TRUTH[1:]],
        ["Vogel", "Hmm", "Both", *TRUTH[3:]],
        ["Ann Vogel", *TRUTH[1:]],
        ["Vogel@example.org", *TRUTH[1:]],
        ["患者Vogel确诊糖尿病需要住院治疗", *TRUTH[1:]],
        [SECRET] * 300 + TRUTH[300:],
        [f"{SECRET} ({i % 7})" for i in range(400)],
    ],
    ids=["a sentence", "three words", "a name", "an address", "no spaces", "most rows", "all rows"],
)
@pytest.mark.parametrize(
    "make",
    [
        Report,
        lambda *both: Report(*both, classes=["no", "yes"]),
        lambda *both: Report(*both, confidence=P),
        lazily,
    ],
    ids=["plain", "classes", "confidence", "lazy"],
)
def test_a_stray_answer_is_an_error_whose_text_stays_out(make, answers):
    report = make(TRUTH, answers)
    assert "Vogel" not in outputs(report)
    assert list(report.confusion_matrix()) == ["no", "yes", "other"]
    assert value(report, "recall") == np.mean(np.array(answers[1::2]) == "yes")


def test_nor_is_it_in_a_comparison_a_rule_a_matrix_or_a_multilabel_report(tmp_path):
    report = Report(TRUTH, [SECRET, *TRUTH[1:]], confidence=P)
    assert report.rows(predicted="other")["y_pred"].tolist() == [SECRET]
    assert "Vogel" in searchable(report.to_html(rows=True))
    assert "Vogel" not in report.rule().save(tmp_path / "rule.json").read_text()
    assert "Vogel" not in outputs(compare({"a": report, "b": Report(TRUTH, TRUTH)}))
    matrix = pd.crosstab(np.array(TRUTH), np.array([SECRET, *TRUTH[1:]]))
    assert "Vogel" not in outputs(Report.from_confusion_matrix(matrix))
    square = matrix.reindex(matrix.columns, fill_value=0)
    assert "Vogel" not in outputs(Report.from_confusion_matrix(square))
    intents = ["request to close my account", "bug"] * 200
    assert "Vogel" not in outputs(Report(intents, [SECRET, *intents[1:]]))
    sets = [{"art"}, {"art", "law"}] * 20
    assert "Vogel" not in outputs(Report(sets, [{"art", SECRET}, *sets[1:]]))


def test_a_code_that_many_rows_share_is_named_so_that_it_can_be_mapped():
    report = Report(TRUTH, ["L0", "L1"] * 200, classes=["no", "yes"])
    assert codes(report)[0] == "labels-differ"
    assert "'L0', 'L1'" in str(report)


@pytest.mark.parametrize(
    ("odd", "names"),
    [
        (["X"], ["F", "M + (other)"]),
        ([None] * 3, ["F", "M + (other)"]),
        (["X", "U", None] * 3, ["F", "M + (other)"]),
        (["X", "U"] * 5, ["F", "M", "(other)"]),
    ],
)
def test_a_small_pool_joins_the_smallest_subgroup(odd, names):
    sex = pd.Series([*odd, *["M"] * (150 - len(odd)), *["F"] * 250], name="sex")
    report = Report(Y, y_score=P, by=sex)
    shown = [row for row in report.to_dict()["breakdown"] if row["metric"] == "accuracy"]
    assert [row["subgroup"] for row in shown] == names
    assert sum(row["n"] for row in shown) == 400
    assert report.breakdown()["n"].min() < 10  # the DataFrame stays exact


def test_no_segment_parts_that_subgroup_from_the_pool_again():
    sex = np.array(["X", *["M"] * 149, *["F"] * 250])
    report = Report(Y, np.where(sex == "M", 1 - Y, Y), features={"sex": sex}, by="sex")
    assert report.segments().empty
    assert "where sex is “M + (other)”" in str(report)


def test_a_stray_date_joins_a_period():
    days = pd.Series(pd.date_range("2024-01-01", periods=400)).mask(np.arange(400) == 0)
    assert min(row["n"] for row in Report(Y, Y, by=days).to_dict()["breakdown"]) >= 10


def test_a_total_that_is_one_row_s_price_is_rounded_in_all_but_dataframes(tmp_path):
    y, amounts = np.arange(400) < 30, np.r_[123456.78, np.full(399, 20000.0)]
    perfect = np.where(y, 0.9, 0.1)
    scores, goal = np.r_[0.05, perfect[1:]], {"cost": {"fn": amounts, "fp": 500}}
    report = Report(y, y_score=scores, threshold=0.5, goal=goal)
    both = compare({"a": Report(y, y_score=perfect), "b": report}, goal=goal)
    texts = [outputs(report), outputs(both), report.rule().save(tmp_path / "r.json").read_text()]
    for result in (report.check("cost <= 123456"), both.check("cost <= 0")):
        texts += [str(result), repr(result), result.to_markdown()]
        assert result.table["value"][0] == pytest.approx(123456.78)
    assert not re.search(r"123,?45[67]\b(?! )", "".join(texts).replace("<= 123456", ""))
    assert report.to_dict()["metrics"]["cost"]["value"] == 123000

    report.goal, report.threshold = {"cost": {"fn": 123456.78, "fp": 500}}, 0.5
    assert report.to_dict()["metrics"]["cost"]["value"] == pytest.approx(123456.78)


PERSON = np.arange(400) // 20


@pytest.mark.parametrize(
    "values",
    [
        50000.17 + 1234 * PERSON,
        50017 + 1234 * PERSON,
        np.float32(20.137 + 0.83 * PERSON),
        pd.Timestamp("2020-03-01 10:23:11") + pd.to_timedelta(40 * PERSON, "D"),
    ],
    ids=["cents", "whole", "float32", "times"],
)
def test_a_segment_of_one_person_is_cut_between_the_values_of_a_measurement(values):
    report = Report(Y, y_score=np.where(PERSON == 7, 1 - Y, P), features={"x": values})
    text = report.segments()["segment"][0]
    assert not any(str(measurement) in text for measurement in set(values))
    assert set(report.rows(segment=text).index) == set(np.flatnonzero(PERSON == 7))


def test_years_and_counts_are_still_named_as_they_are():
    report = Report(Y, y_score=np.where(PERSON == 7, 1 - Y, P), features={"year": 2001 + PERSON})
    assert report.segments()["segment"][0] == "year = 2008"
