"""Delimited text gives the clean file's result however it was saved, or an error says why not."""

import csv
import gzip
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from accviz import Report
from tests.cli.loans import COLUMNS, CSV, FRAME, P, Y, expected

FLAGS = f"{COLUMNS} --by country day --weight amount"
CLEAN = expected(by=["country", "day"], sample_weight="amount")
HEADER, *LINES = CSV.splitlines(keepends=True)
EMPTY = "," * HEADER.count(",") + "\n"


def saved(**options):
    return FRAME.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def write(text, name="saved.csv"):
    Path(name).write_bytes(text.encode())


LAYOUTS = {
    "a byte-order mark": "\ufeff" + CSV,
    "Windows line ends": CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "empty rows": "\n" + EMPTY + CSV.replace("\n", "\n  \n" + EMPTY, 9) + EMPTY,
    "an index column": saved(index=True),
    "capitals and spaces": CSV.replace("truth,risk", "Truth , RISK"),
    "spaces after commas": saved(quoting=csv.QUOTE_NONNUMERIC).replace(",", ", "),
    "spaces before commas": saved(quoting=csv.QUOTE_ALL).replace(",", " ,"),
    "semicolons": saved(sep=";"),
    "tabs": saved(sep="\t"),
    "pipes": saved(sep="|"),
    "spaces": saved(sep=" "),
    "aligned columns": FRAME.to_string(index=False, float_format="{:.6f}".format),
    "decimal commas": saved(sep=";", decimal=","),
    "decimal commas in quotes": saved(decimal=","),
    "a title": "Risk and truth by country, March\n\n" + CSV,
    "a padded title": "Results" + EMPTY + CSV,
    "a title with a quote": '"Best model\n' + CSV,
    "details of the export": "target,truth\nscore,risk\n# 2024-12-01\n" + CSV,
    "Excel's line for the separator": "sep=;\n" + saved(sep=";"),
    "a header as a comment": "# " + saved(sep=" "),
    "a header of two lines": CSV.replace("old", '"old\nmodel"', 1),
    "a separator after each row": HEADER + "".join(LINES).replace("\n", ",\n"),
    "a separator after the header": CSV.replace("\n", ",\n", 1),
    "R's write.table": saved(sep=" ", index=True, index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "R's row names with no quotes": saved(sep="\t", index=True, index_label=False),
    "rows without their empty last field": CSV.replace("\n", ",note\n", 1),
    "a column twice": FRAME[[*FRAME, "risk"]].to_csv(),
    "two files end to end": HEADER + "".join(LINES[:99]) + HEADER + "".join(LINES[99:]),
    "a very long text": FRAME.assign(note=["a" * 200_000] + ["b"] * 399).to_csv(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_needs_no_flag(layout, record):
    write(LAYOUTS[layout])
    assert record(f"report saved.csv {FLAGS}") == CLEAN


def test_flags_override_what_is_found(record, refusal):
    write("About the model\n" * 150 + saved(sep="^"))
    assert "--skip-rows" in refusal(f"report saved.csv {FLAGS}")
    assert "--sep" in refusal(f"report saved.csv {FLAGS} --skip-rows 150")
    assert record(f"report saved.csv {FLAGS} --skip-rows 150 --sep ^") == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_encoding_is_never_guessed(encoding, record, refusal):
    Path("saved.csv").write_bytes(CSV.encode(encoding))
    assert encoding in refusal(f"report saved.csv {FLAGS}")
    assert record(f"report saved.csv {FLAGS} --encoding {encoding}") == CLEAN


def test_an_archive_may_have_the_hidden_files_of_macos(record, refusal):
    Path("a.CSV.gz").write_bytes(gzip.compress(CSV.encode()))
    assert record(f"report a.CSV.gz {FLAGS}") == CLEAN
    with zipfile.ZipFile("Archive.zip", "w") as archive:
        for name in ("results/", "__MACOSX/results/._a.csv", "results/.DS_Store"):
            archive.writestr(name, "")
        archive.writestr("results/a.csv", CSV)
    assert record(f"report Archive.zip {FLAGS}") == CLEAN
    with zipfile.ZipFile("Archive.zip", "a") as archive:
        archive.writestr("b.csv", CSV)
    assert "It contains 2 files" in refusal(f"report Archive.zip {FLAGS}")


NOTES = {
    "an opening and an inner quote": {10: '"so good he said', 300: 'a 5" screen'},
    "a pair that looks like one field": {10: '"so good', 300: 'a screen of 5"'},
    "a pair on the first two rows": {0: '"so good', 1: 'he said"'},
    "a pair on the first and the last row": {0: '"so good', 399: 'he said"'},
    "a quote that is never closed": {10: '"so good'},
    "ditto marks": dict.fromkeys(range(5, 400), '"'),
    "escapes as Spark writes them": {10: r'"he said \"no, thanks\""', 20: r'"5\""'},
    "text after the closing quote": {10: '"Heat" was good'},
    "texts of several lines": {0: '"Dear Sir,\n\nyes, no, maybe"', 50: '"a\nb"', 51: '"1\n2"'},
    "several lines beside a stray quote": {10: '"stray', 50: '"a\nb"'},
}


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize("labels", [(0, 1), ("no", "yes")])
@pytest.mark.parametrize("notes", NOTES)
def test_quotes_in_an_unused_text_lose_no_row(notes, labels, is_first, separator, run):
    y, order = np.take(labels, Y * 1), slice(None, None, -1 if is_first else 1)
    rows = [("y", "p", "note"), *((y[i], P[i], NOTES[notes].get(i, "ok")) for i in range(400))]
    write("".join(separator.join(map(str, row[order])) + "\n" for row in rows))
    warning = ""
    if notes.startswith("a pair"):
        first, last = (row + 2 for row in NOTES[notes])
        warning = (
            f"The quotes in rows {first} and {last} are read as ordinary characters, since the "
            "lines between them look like separate rows."
        )
    status, _, said = run("report saved.csv --true y --score p -o a.json")
    assert status == 0
    assert json.loads(Path("a.json").read_text("utf-8")) == Report(y, y_score=P).to_dict()
    assert warning in said


@pytest.mark.parametrize(
    "text",
    [
        "Hello, dear, friend\nthanks, again, bye\n1, 2, 3\nsee, you, soon",
        "Order placed\n1,200,000",
        "Flat\n12,High St,Leeds",
        "def f(a,b):\n  return g(a,b,c)",
        "a line\n" * 150,
    ],
    ids=range(5),
)
@pytest.mark.parametrize("flag", ["--score", "--pred"])
@pytest.mark.parametrize("order", [["y", "p", "text"], ["text", "y", "p"]], ids="".join)
def test_a_text_of_several_lines_that_have_commas_is_one_field(text, flag, order, record):
    answers = P if flag == "--score" else (P > 0.5) * 1
    rows = pd.DataFrame({"y": Y * 1, "p": answers, "text": [text, "ok"] * 200})
    rows[order].to_csv("saved.csv", index=False)
    right = Report(Y * 1, **{f"y_{flag[2:]}": answers})
    assert record(f"report saved.csv --true y {flag} p") == right.to_dict()


@pytest.mark.parametrize("seed", range(30))
def test_a_file_that_is_quoted_properly_keeps_its_rows_whatever_its_texts(seed, record):
    rng = np.random.default_rng(seed)
    pieces = ["0", "1", ",", ",", "\n", '"', "0.5", " ", "1,200", "Total", "\\"]
    texts = ["".join(rng.choice(pieces, rng.integers(9))) for _ in Y]
    rows = pd.DataFrame({"y": Y * 1, "guess": (P > 0.5) * 1, "text": texts})
    rows[list(rng.permutation(rows.columns))].to_csv("saved.csv", index=False)
    result = record("report saved.csv --true y --pred guess")
    assert result == Report(rows["y"], rows["guess"]).to_dict()


def test_stray_quotes_lose_no_row_beside_answers_in_free_text(run):
    notes = {10: '"so good', 300: 'a screen of 5"'}
    rows = [
        f"{('no', 'yes')[i % 2]}\tI'd say ({i % 7})!\t{notes.get(i, 'ok')}\n" for i in range(400)
    ]
    write("y\tguess\tnote\n" + "".join(rows))
    assert "\n400 rows" in run("report saved.csv --true y --pred guess")[1]


def test_a_name_is_found_loosely_but_never_as_another_column(record, refusal):
    write("# of visits,Is Late,v10,v2\n" + "1,0,0.1,0.2\n2,1,0.9,0.7\n" * 10)
    assert record("report saved.csv --true is_late --score V10 --by '# of visits'")["breakdown"]
    assert "not a column" in refusal("report saved.csv --true is_late --score v1.0")
    assert "not a column" in refusal("report saved.csv --true is_late --pred IS_LATE")
    assert "not a column" in refusal("compare saved.csv --true is_late --model v2 V2")


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_a_file_with_no_header_is_read_by_position(separator, record, refusal):
    rows = pd.DataFrame({"y": Y * 1, "p": P})
    rows.to_csv("a.out", sep=separator, decimal=".,"[separator == ";"], header=False, index=False)
    assert "--no-header" in refusal("report a.out --true 1 --score 2")
    assert "--no-header" in refusal("report a.out --true y --score p")
    result = record("report a.out --true 1 --score 2 --no-header")
    assert result == Report(Y * 1, y_score=P).to_dict()


def test_a_row_of_data_is_not_taken_for_the_header(record, refusal):
    write("2,2\n" * 20 + "1,2\n" + "1,1\n" * 20)
    assert "--no-header" in refusal("report saved.csv --true 1 --pred 2")
    assert record("report saved.csv --true 1 --pred 2 --no-header")["metrics"]["n"]["value"] == 41


def test_labels_that_are_also_names_of_columns_stay_rows(record):
    write("a,b\n" + "a,a\na,b\nb,b\n" * 9)
    assert record("report saved.csv --true a --pred b")["confusion_matrix"] == [[9, 9], [0, 9]]


def test_numpy_s_own_format_is_read(record):
    np.savetxt("saved.txt", np.column_stack([Y, P]), header="y p")
    assert record("report saved.txt --true y --score p") == Report(Y * 1, y_score=P).to_dict()


VOTES = pd.DataFrame({"id": range(400), "y": Y * 1, "guess": (P > 0.5) * 1, "amount": 100})
SUMS = ",".join(map(str, VOTES.sum()[1:]))
OTHER_ROWS = {
    "Total," + SUMS: "Row 402 contains totals, and is left out.",
    "Gesamt,,,40000": "Row 402 contains totals, and is left out.",
    "400," + SUMS: "Row 402 contains totals, and is left out.",
    ",,,40000": "Row 402 contains totals, and is left out.",
    f"Sum,{SUMS}\nAverage,0.3,0.2,100": "Rows 402 and 403 contain totals, and are left out.",
    "\n(400 rows)": "Row 403 contains notes, and is left out.",
    "Source: the loan book,,,": "Row 402 contains notes, and is left out.",
}


@pytest.mark.parametrize("footer", OTHER_ROWS)
def test_totals_and_notes_are_left_out_aloud(footer, record):
    write(VOTES.to_csv(index=False, lineterminator="\n") + footer)
    result = record("report saved.csv --true y --pred guess --weight amount", OTHER_ROWS[footer])
    assert result == Report(VOTES["y"], VOTES["guess"], sample_weight=VOTES["amount"]).to_dict()


def test_subtotals_and_units_are_left_out_aloud(record, run):
    parts = [VOTES[:1], VOTES[1:200], VOTES[200:]]  # the first has sums of 0 or 1
    lines = ["id,y,guess,amount\n,0/1,0/1,EUR\n"]
    for name, part in zip(("East", "North", "South"), parts, strict=True):
        sums = ",".join(map(str, part.sum()[1:]))
        lines += [
            part.to_csv(index=False, header=False, lineterminator="\n"),
            f"{name} Total,{sums}\n",
        ]
    write("".join(lines))
    warning = (
        "Row 2 contains units, and is left out.\n"
        "accviz: warning: Rows 4, 204 and 405 contain totals, and are left out."
    )
    result = record("report saved.csv --true y --pred guess", warning)
    assert result == Report(VOTES["y"], VOTES["guess"]).to_dict()


@pytest.mark.parametrize(
    "rows",
    [
        "name,y,guess\n" + "Acme,0,0\nTotal,1,1\n" * 15,
        "y,guess\n" + "date,date\nprice,price\n" * 13 + "total,total\ntotal,price\n" * 2,
        "y,guess\n" + "0,0\n1,1\n" * 14 + "2,2\n7,7\n",
        "y,guess\n" + "0,0\n" * 28 + "1,1\n1,1\n",
        "y,guess\n" + "0,0\n" * 29 + "1,1\n",
        "y,guess\n" + "a b,a b\nc,c\n" * 14 + "c,c\nno such,no such\n",
        "y,guess\n" + "0,0\n" * 27 + "1,1\n1,0\n2,1\n",
        "text,y,guess\n"
        + "a,0,0\nb,1,1\n" * 13
        + "total junk,1,0\nTotal mess,0,0\n"
        + "Total loss,2,1\nc,0,0\n",
        "y,guess\n" + "good,good\n" * 29 + "average,good\n",
        "text,y,guess\n" + "a,0,0\nb,1,1\n" * 14 + "c,1,1\nwhat is my total,2,1\n",
        "y,guess\n" + "rare,a\n" + "a,a\n" * 29,
    ],
)
def test_a_case_is_not_taken_for_totals_units_or_a_note(rows, record):
    write(rows)
    assert record("report saved.csv --true y --pred guess")["metrics"]["n"]["value"] == 30


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "has no rows"),
        ("a.csv", "y,p\n", "has no rows"),
        ("a.csv", "y,p\n1,0,8\n0,0,1\n", "Row 2 has 3 fields, and the table has 2"),
        ("a.csv", 'y,p,a,b\n1,0.8,"x,y",z"\n0,0.1,"x,y,z,w,v\n', "Row 3 has a quote"),
        ("a.csv", "y,p,p\n1,0.8,0.2\n", "a name of its own"),
        ("a.csv", "y,p\n1,0.8\n0,NA\n", "--missing drop"),
        ("a.csv", "y,p\n1,0.8\n0,0.1\n1,0.7\n,0.4\n", "--missing drop"),
        ("a.csv", "id,y,p\n1,,\n2,0,0.1\n3,1,0.7\n4,0,0.4\n", "--missing drop"),
        ("a.csv", "y,p\n1,0.8\n0,0.1\n\ny,p\n1,0.2\n", "Row 5 is the header of a second table"),
        ("a.csv", "y,p\n1,0.8\n0,0.1\nModel B,\ny,p\n1,0.2\n", "second table"),
        ("a.csv", "y,p\n1,0.8\n0,0.1\np,y\n0.2,1\n", "second table"),
        ("a.csv", "y,p,q\n1,0.8,0.1\n0,0.1,0.2\ny,q,p\n1,0.2,0.3\n", "second table"),
        ("a.txt", "my id y p\n7 1 0.8\n8 0 0.1\n", "its rows have fewer fields"),
        (
            "a.csv",
            "Title\ny;q\n1;0,8\n",
            "--score is 'p', which is not a column. Choose from 'y', 'q'",
        ),
        ("a.xlsx", "y,p", "cannot be read"),
        ("a.csv.gz", "y,p", "cannot be read"),
        ("a.parquet", "y,p", "cannot be read"),
        ("a.xls", "y,p", "Save it as"),
    ],
)
def test_bad_files_get_one_plain_message(name, content, message, refusal):
    write(content, name)
    assert message in refusal(f"report {name} --true y --score p")
