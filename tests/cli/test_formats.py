"""JSON, Excel and Parquet give what the same rows give as CSV."""

import json
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import roc_auc_score

from accviz import Report
from tests.cli.loans import COLUMNS, FRAME, P, Y, expected

ISO = {"date_format": "iso"}


def json_lines(records, name="a.jsonl"):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def in_parts(frame, folder):
    Path(folder).mkdir()
    frame[:150].to_parquet(f"{folder}/part-0.snappy.parquet", index=False)
    frame[150:].to_parquet(f"{folder}/part-1.snappy.parquet", index=False)
    Path(folder, "_SUCCESS").touch()


WRITERS = {
    "a.csv": FRAME.to_csv,
    "a.jsonl": lambda path: FRAME.to_json(path, lines=True, orient="records", **ISO),
    "a.ndjson.gz": lambda path: FRAME.to_json(path, lines=True, orient="records", **ISO),
    "array.json": lambda path: FRAME.to_json(path, orient="records", indent=2, **ISO),
    "columns.json": lambda path: FRAME.to_json(path, **ISO),
    "index.json": lambda path: FRAME.to_json(path, orient="index", **ISO),
    "results-00000-of-00001": lambda path: FRAME.to_json(path, lines=True, orient="records", **ISO),
    "000000_0": FRAME.to_parquet,
    "split.json": lambda path: FRAME.to_json(path, orient="split", **ISO),
    "table.json": lambda path: FRAME.to_json(path, orient="table"),
    "a.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "a[1].parquet": FRAME.to_parquet,
    "a.parquet.gzip": lambda path: FRAME.to_parquet(path, compression="gzip"),
    "indexed.pq": lambda path: FRAME.set_index("client").to_parquet(path),
    "folder": lambda path: in_parts(FRAME, path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--by country day --weight amount", {"by": ["country", "day"], "sample_weight": "amount"}),
        ("--groups client --features day", {"groups": "client", "features": "day"}),
    ],
)
def test_every_format_gives_the_same(name, flags, options, record):
    WRITERS[name](name)
    assert record(f"report '{name}' {COLUMNS} {flags}") == expected(**options)


def test_parquet_is_binned_only_when_streamed(record):
    FRAME.assign(risk=P**40).rename(columns=str.upper).to_parquet("a.parquet")
    loaded, streamed = (record(f"report a.parquet {COLUMNS} {how}") for how in ("", "--stream"))
    assert loaded["metrics"]["roc_auc"]["value"] == pytest.approx(roc_auc_score(Y, P), abs=1e-12)
    assert loaded["roc_auc_error"] is None
    assert streamed["roc_auc_error"] > 0.01
    assert streamed["confusion_matrix"] == loaded["confusion_matrix"]


@pytest.mark.parametrize("how", ["", "--stream"])
def test_a_partition_is_a_column(how, record):
    months = FRAME.assign(month=FRAME["day"].dt.strftime("%Y-%m"))
    months.to_parquet("folder", partition_cols=["month"])
    result = record(f"report folder {COLUMNS} --by month {how}")["breakdown"]
    sizes = {row["subgroup"]: row["n"] for row in result if row["metric"] == "accuracy"}
    assert sizes == months["month"].value_counts().to_dict()


@pytest.mark.parametrize("how", ["", "--stream"])
def test_parquet_may_have_any_time_zone(how, record):
    at = (FRAME["day"].clip(pd.Timestamp("2024-01-02")) + pd.Timedelta("2h")).dt.tz_localize(
        "+05:30"
    )
    FRAME.assign(at=at).to_parquet("a.parquet")
    result = record(f"report a.parquet {COLUMNS} --by at {how}")["breakdown"]
    sizes = {row["subgroup"]: row["n"] for row in result if row["metric"] == "accuracy"}
    assert sizes == at.dt.tz_convert(None).dt.strftime("%Y-%m").value_counts().to_dict()


@pytest.mark.parametrize(
    "column",
    [
        FRAME["day"].dt.to_period("M"),
        pd.cut(FRAME["amount"], [0, 1000, 1e6]).astype("interval"),
        FRAME["client"].floordiv(4).astype("category"),
        FRAME["client"].floordiv(4).astype(str),
    ],
    ids=["periods", "intervals", "categories", "text"],
)
def test_parquet_keeps_the_types_of_subgroups(column, record):
    (frame := FRAME.assign(part=column)).to_parquet("a.parquet")
    assert record(f"report a.parquet {COLUMNS} --by part") == expected(frame, by="part")


@pytest.mark.parametrize(
    "column",
    [FRAME["day"].dt.to_period("M"), 45292 + FRAME["client"], FRAME["day"].dt.strftime("%Y%m%d")],
)
def test_streaming_refuses_dates_that_it_would_cut_into_bands(column, refusal):
    FRAME.assign(day=column).to_parquet("a.parquet")
    assert "Leave out --stream" in refusal(f"report a.parquet {COLUMNS} --by day --stream")


@pytest.mark.parametrize("how", ["", "--stream"])
@pytest.mark.parametrize("part", [0, -1])
def test_a_damaged_page_is_bad_input(how, part, refusal):
    pd.concat([FRAME] * 60).to_parquet("a.parquet", row_group_size=4000, use_dictionary=False)
    metadata = pq.read_metadata("a.parquet")
    page = metadata.row_group(part % metadata.num_row_groups).column(1).data_page_offset
    with Path("a.parquet").open("r+b") as file:
        file.seek(page)
        file.write(b"\xff" * 200)
    assert "'a.parquet' cannot be read" in refusal(f"report a.parquet {COLUMNS} {how}")


def test_the_parts_of_a_folder_may_differ_in_their_types(record):
    frame = FRAME.assign(amount=FRAME["amount"].mask(FRAME.index < 150, 7))
    in_parts(frame, "folder")
    frame[:150].astype({"amount": int}).to_parquet("folder/part-0.snappy.parquet", index=False)
    assert record(f"report folder {COLUMNS} --weight amount") == expected(
        frame, sample_weight="amount"
    )


def test_parquet_with_no_rows_is_refused(refusal):
    FRAME[:0].to_parquet("a.parquet")
    assert "It has no rows" in refusal(f"report a.parquet {COLUMNS}")


def test_a_folder_that_is_no_plain_parquet_is_refused(refusal):
    Path("empty").mkdir()
    assert "no Parquet files" in refusal(f"report empty {COLUMNS}")
    in_parts(FRAME, "delta")
    Path("delta/_delta_log").mkdir()
    assert "Delta Lake" in refusal(f"report delta {COLUMNS}")


@pytest.mark.parametrize(("package", "how"), [("pyarrow", ""), ("polars", "--stream")])
def test_a_missing_reader_names_its_extra(package, how, refusal, monkeypatch):
    FRAME.to_parquet("a.parquet")
    monkeypatch.setitem(sys.modules, package, None)
    assert "accviz[parquet]" in refusal(f"report a.parquet {COLUMNS} {how}")


def as_json_lines(records):
    json_lines(records)
    return "a.jsonl"


def as_parquet(records):
    pq.write_table(pa.Table.from_pylist(records), "a.parquet")
    return "a.parquet"


def as_csv(records):
    pd.DataFrame(records).to_csv("a.csv")
    return "a.csv"


@pytest.mark.parametrize("save", [as_json_lines, as_parquet])
def test_a_dotted_name_reaches_a_nested_field(save, record, refusal):
    rows = zip(Y.tolist(), P.tolist(), strict=True)
    name = save([{"case": {"y": int(y)}, "out": {"scores": [1 - p, p]}} for y, p in rows])
    result = record(f"report {name} --true case.y --score out.scores.1")
    assert result == Report(Y * 1, y_score=P).to_dict()
    assert "'case.label'" in refusal(f"report {name} --true case --score out.scores")
    assert "'case.y'" in refusal(f"report {name} --true y --score out.scores")


@pytest.mark.parametrize("save", [as_json_lines, as_parquet, as_csv])
@pytest.mark.parametrize(
    "field",
    [
        list,
        lambda row: dict(zip(("eel", "dog", "cat"), row[::-1], strict=True)),
        lambda row: [
            {"label": name, "score": score}
            for name, score in zip(("cat", "dog", "eel"), row, strict=True)
        ],
    ],
    ids=["list", "mapping", "records"],
)
def test_one_field_may_hold_all_the_scores(save, field, record):
    rng = np.random.default_rng(0)
    scores = rng.dirichlet([1, 1, 1], 90)
    y = np.take(["cat", "dog", "eel"], (scores + rng.random((90, 3))).argmax(axis=1)).tolist()
    name = save([{"y": y[i], "s": field(scores[i].tolist())} for i in range(90)])
    result, right = record(f"report {name} --true y --score s"), Report(y, y_score=scores).to_dict()
    for metric in ("accuracy", "roc_auc", "log_loss"):
        assert result["metrics"][metric] == pytest.approx(right["metrics"][metric])


@pytest.mark.parametrize("save", [as_json_lines, as_parquet])
def test_long_ids_beside_a_gap_and_tiny_scores_stay_exact(save, record):
    rows = [
        {"y": i % 2, "p": (i + 1) * 1e-320, "user": 1234567890123456000 + i // 2 if i else None}
        for i in range(400)
    ]
    result = record(f"report {save(rows)} --true y --score p --groups user --missing drop")
    assert result["n_groups"] == 200
    right = roc_auc_score(np.arange(1, 400) % 2, np.arange(1, 400))
    assert result["metrics"]["roc_auc"]["value"] == pytest.approx(right)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"y": 1, "p": 0.5}\n{"y": 1, "p"', "Line 2 is not valid JSON"),
        ("[1, 0.5]\n[0, 0.2]\n", "no field names"),
        ("\n", "has no rows"),
    ],
)
def test_bad_json_gets_one_plain_message(content, message, refusal):
    Path("a.jsonl").write_text(content)
    assert message in refusal("report a.jsonl --true y --score p")


def test_json_may_have_comments_and_a_comma_after_the_last_item(record):
    lines = '{"y": "a,}", "guess": "a,}",}\n{"y": "b", "guess": "b", "seen": [1,],\n},\n'
    Path("a.jsonl").write_text(f"```jsonl\n// exported today\n{lines * 9}```\n")
    result = record("report a.jsonl --true y --pred guess")
    assert (result["classes"], result["confusion_matrix"]) == (["a,}", "b"], [[9, 0], [0, 9]])


def test_the_visible_sheet_with_the_columns_is_judged_unless_there_are_two(record, refusal):
    old = FRAME.assign(risk=FRAME["old"])
    with pd.ExcelWriter("a.xlsx", engine="openpyxl") as book:
        old.to_excel(book, sheet_name="Old")
        pd.DataFrame({"about": ["truth"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Test")
        old.to_excel(book, sheet_name="Copy")
        book.book.active, book.sheets["Old"].sheet_state = 1, "hidden"
    assert "The sheets 'Test', 'Copy' all have" in refusal(f"report a.xlsx {COLUMNS}")
    assert record(f"report a.xlsx {COLUMNS} --sheet Test") == expected()
    book = openpyxl.load_workbook("a.xlsx")
    book["Copy"].sheet_state = "hidden"
    book.save("a.xlsx")
    assert record(f"report a.xlsx {COLUMNS}") == expected()
    assert record(f"report a.xlsx {COLUMNS} --sheet Old") == expected(old)
    assert "Did you mean 'Test'" in refusal(f"report a.xlsx {COLUMNS} --sheet test")
    assert "pass --sheet with 'Old', 'Test'" in refusal(f"report a.xlsx {COLUMNS} --sheet Notes")


def test_a_merged_cell_counts_in_each_of_its_rows(record):
    by_country = FRAME.sort_values("country")
    by_country.set_index(["country", "client"]).to_excel("a.xlsx", engine="openpyxl")
    assert openpyxl.load_workbook("a.xlsx").active.merged_cells.ranges
    assert record(f"report a.xlsx {COLUMNS} --by country") == expected(by_country, by="country")


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (b"><f>B2</f><v/>", "C2 contains a formula .* recalculate"),
        (b"><f>B2</f><v>0</v>", "C2 contains a formula .* recalculate"),  # as XlsxWriter stores it
        (b' t="str"><f>B2</f><v></v>', "--missing drop"),
    ],
)
def test_a_formula_that_was_never_calculated_is_refused(stored, message, refusal):
    rows = pd.DataFrame({"y": Y * 1, "p": P, "score": "=B2"})
    rows.to_excel("b.xlsx", index=False, engine="openpyxl")
    with zipfile.ZipFile("b.xlsx") as source, zipfile.ZipFile("a.xlsx", "w") as changed:
        for name in source.namelist():
            changed.writestr(
                name, re.sub(rb"><f>B2</f><v(?: ?/>|></v>)", stored, source.read(name))
            )
    assert re.search(message, refusal("report a.xlsx --true y --score score"))
