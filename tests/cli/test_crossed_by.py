"""`--by a+b` crosses two columns, unless one column has that whole name."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.cli.loans import COLUMNS, FRAME, expected

ROWS = FRAME.assign(id=FRAME.index, plan=["free", "paid"] * 200)
SIZES = {"+".join(key): n for key, n in ROWS.groupby(["country", "plan"]).size().items()}


def sizes(result):
    return {row["subgroup"]: row["n"] for row in result["breakdown"]}


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl", "xlsx"])
def test_each_part_is_typed_as_it_is_alone(ending, record):
    {
        "csv": ROWS.to_csv,
        "parquet": ROWS.to_parquet,
        "jsonl": lambda path: ROWS.to_json(path, lines=True, orient="records", date_format="iso"),
        "xlsx": ROWS.to_excel,
    }[ending](f"a.{ending}")
    result = record(f"report a.{ending} {COLUMNS} --by plan amount+plan day+plan")
    assert result == expected(ROWS, by=["plan", ["amount", "plan"], ["day", "plan"]])


def test_it_works_with_a_stream_a_rule_and_two_files(record):
    ROWS.to_parquet("a.parquet")
    ROWS[["id", "truth", "country"]].to_csv("truth.csv")
    ROWS[["id", "risk", "plan"]][::-1].to_csv("scores.csv")
    record(f"report a.parquet {COLUMNS} --save-rule rule.json")
    for source in (
        "a.parquet --stream",
        "a.parquet --rule rule.json",
        "truth.csv scores.csv --id id",
    ):
        assert sizes(record(f"report {source} {COLUMNS} --by country+plan")) == SIZES


def test_a_comparison_warns_of_a_gap_that_only_the_crossing_shows(run):
    is_failed = (ROWS["plan"] == "paid") == (ROWS["id"] < 200)
    rows = ROWS.assign(early=ROWS["id"] < 200, new=ROWS["risk"].mask(is_failed, ROWS["old"] / 2))
    rows.to_csv("a.csv")
    command = "compare a.csv --true truth --pos-label défaut --model risk new -o a.json"
    for by, is_found in (("plan early", False), ("plan+early", True)):
        run(f"{command} --require 'no warnings' --by {by}")
        (check,) = json.loads(Path("a.json").read_text(encoding="utf-8"))["check"]
        assert ("subgroups-differ" in check["warnings"]) == is_found


@pytest.mark.parametrize("stream", ["", "--stream"])
@pytest.mark.parametrize("absent", [[], ["country", "plan"]])
def test_a_column_with_a_plus_in_its_name_wins(stream, absent, record):
    ROWS.assign(**{"country+plan": "all"}).drop(columns=absent).to_parquet("a.parquet")
    assert sizes(record(f"report a.parquet {COLUMNS} {stream} --by country+plan")) == {"all": 400}


def test_a_part_that_is_no_column_is_named(refusal):
    message = refusal(f"report clean.csv {COLUMNS} --by contry+day")
    assert (
        "--by 'contry+day' names 'contry', which is not a column. Did you mean 'country'" in message
    )
    assert "--by is 'day+', which is not" in refusal(f"report clean.csv {COLUMNS} --by day+")


def test_two_sheets_that_both_have_the_parts_are_still_refused(refusal):
    with pd.ExcelWriter("a.xlsx") as book:
        for name in ("train", "test"):
            ROWS[:20].to_excel(book, sheet_name=name)
    assert "--sheet" in refusal(f"report a.xlsx {COLUMNS} --by country plan country+plan")
