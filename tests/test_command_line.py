"""The command line gives the library's result for files as people save them, or names the cure."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from accviz import Report, compare
from accviz._cli import main
from tests import kinds

Y, P = kinds.binary_rows(400)
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "truth": np.where(Y, "défaut", "payé"),
        "risk": P.round(6),
        "old": RNG.random(400).round(6),
        "guess": np.where(P > 0.4, "défaut", "payé"),
        "amount": RNG.lognormal(7, 1, 400).round(2),
        "country": RNG.choice(["NA", "FR", "007"], 400),
        "client": np.arange(400) // 4,
    }
)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
COLUMNS = "--true truth --score risk --pos-label défaut"
OPTIONS = {"y_true": "truth", "y_score": "risk", "pos_label": "défaut"}
PYTHON = re.compile(r"y_true|y_pred|y_score|sample_weight|pos_label|Report|pandas|Traceback|\w\(")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clean.csv").write_text(CSV, encoding="utf-8")

    def run(command):
        return main(shlex.split(command)), *capsys.readouterr()

    return run


@pytest.fixture
def record(run, tmp_path):
    def record(command):
        status, _, error = run(f"{command} -o record.json")
        assert (status, error) == (0, "")
        return json.loads((tmp_path / "record.json").read_text(encoding="utf-8"))

    return record


@pytest.fixture
def refusal(run):
    def refusal(command):
        status, out, error = run(command)
        assert (status, out, error.count("\n")) == (2, "", 1)
        assert not PYTHON.search(error)
        return error

    return refusal


def expected(**options):
    return Report.from_frame(FRAME, **OPTIONS | options).to_dict()


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--threshold 0.3 --weight amount", {"threshold": 0.3, "sample_weight": "amount"}),
        ("--groups client --by country amount", {"groups": "client", "by": ["country", "amount"]}),
        ("--features amount --features country", {"features": ["amount", "country"]}),
        (
            "--goal max_flagged=20 --prevalence 2%",
            {"goal": {"max_flagged": 20}, "prevalence": 0.02},
        ),
        ("--goal maximize=f1", {"goal": {"maximize": "f1"}}),
        (
            "--goal cost.fn=amount --goal cost.fp=500",
            {"goal": {"cost": {"fn": "amount", "fp": 500}}},
        ),
        ("--pred guess --score-kind margin", {"y_pred": "guess", "score_kind": "margin"}),
    ],
)
def test_flags_are_the_librarys_options(record, flags, options):
    assert record(f"report clean.csv {COLUMNS} {flags}") == expected(**options)


def test_it_prints_the_report_writes_each_kind_of_file_and_exits_by_the_requirements(run, tmp_path):
    report = Report.from_frame(FRAME, **OPTIONS)
    command = f"report clean.csv {COLUMNS} --require 'roc_auc >= 0.6'"
    status, out, _ = run(f"{command} 'recall > 0.99' -o a.html a.md -o a.PNG a.pdf")
    assert status == 1
    assert out.startswith("\n".join(str(report).splitlines()[:2]))
    assert "Check not passed: 1 of 2" in out
    assert (tmp_path / "a.html").read_text(encoding="utf-8") == report.to_html()
    assert (
        (tmp_path / "a.md").read_text(encoding="utf-8").startswith(report.to_markdown() + "\n####")
    )
    assert (tmp_path / "a.PNG").read_bytes()[1:4] + (tmp_path / "a.pdf").read_bytes()[
        1:4
    ] == b"PNGPDF"
    assert run(command)[0] == 0
    unsure = f"{command} 'roc_auc >= {report.metrics().loc['roc_auc', 'value'] - 0.001}'"
    assert (run(unsure)[0], run(f"{unsure} --on value")[0]) == (1, 0)


def test_compare_takes_scores_or_labels_and_gates_on_the_first_model(run, record):
    command = "compare clean.csv --true truth --pos-label défaut --model old --model risk"
    reports = {
        name: Report.from_frame(FRAME, **OPTIONS | {"y_score": name}) for name in ("old", "risk")
    }
    goal = {"cost": {"fn": FRAME["amount"], "fp": 500}}
    found = record(f"{command} --goal cost.fn=amount cost.fp=500")
    assert found == compare(reports, goal=goal).to_dict()
    assert run(f"{command} --require 'roc_auc >= -0.01'")[0] == 0
    assert run(f"{command} --require 'roc_auc <= 0.01'")[0] == 1
    reports["guess"] = Report(FRAME["truth"], FRAME["guess"], pos_label="défaut")
    assert record(f"{command} guess --metric f1") == compare(reports, metric="f1").to_dict()


EUROPEAN = FRAME.to_csv(index=False, sep=";", decimal=",")
SAVED = {  # the file's bytes, and the cures that its messages must name in turn
    "a byte-order mark": (CSV.encode("utf-8-sig"), []),
    "Windows line ends": (CSV.replace("\n", "\r\n").encode(), []),
    "empty rows": (("\n,,,,,,\n" + CSV.replace("\n", "\n\n,,,,,,\n", 9) + ",,,,,,\n").encode(), []),
    "an index column": (FRAME.to_csv().encode(), []),
    "capitals and spaces": (CSV.replace("truth,risk", "Truth , RISK").encode(), []),
    "spaces after commas": (CSV.replace(",", ", ").encode(), []),
    "quotes": (FRAME.to_csv(index=False, quoting=1).encode(), []),
    "semicolons": (CSV.replace(",", ";").encode(), ["--sep ';'"]),
    "tabs": (CSV.replace(",", "\t").encode(), ["--sep '\\t'"]),
    "decimal commas": (EUROPEAN.encode(), ["--sep ';'", "--decimal ','"]),
    "cp1252": (CSV.encode("cp1252"), ["--encoding cp1252"]),
    "UTF-16": (CSV.encode("utf-16"), ["--encoding utf-16"]),
    "a title": (("Model 2, March\n\n" + CSV).encode(), ["--skip-rows 1"]),
    "a padded title": (("Results,,,,,,\n" + CSV).encode(), ["--skip-rows 1"]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result_or_names_the_cure(
    name, tmp_path, record, refusal
):
    content, cures = SAVED[name]
    (tmp_path / "saved.csv").write_bytes(content)
    command = f"report saved.csv {COLUMNS} --by country"
    for cure in cures:
        flag, value = cure.split()
        message = refusal(command)
        assert flag in message
        assert value in message or flag == "--skip-rows"
        command += f" {cure}"
    assert record(command) == expected(by="country")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.tsv", lambda path: FRAME.to_csv(path, sep="\t")),
        ("a.CSV.gz", FRAME.to_csv),
        ("a.jsonl", lambda path: FRAME.to_json(path, lines=True, orient="records")),
        ("a.xlsx", lambda path: FRAME.to_excel(path, startrow=2)),
        ("a[1].parquet", FRAME.to_parquet),
    ],
)
def test_every_format_gives_the_same(name, write, record):
    write(name)
    found = record(f"report '{name}' {COLUMNS} --by country --groups client")
    assert found == expected(by="country", groups="client")


@pytest.mark.parametrize("absent", [(), ("polars",), ("polars", "duckdb")])
def test_parquet_is_counted_by_an_engine_where_there_is_one(absent, record, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: name not in absent)
    FRAME.rename(columns=str.upper).to_parquet("a.parquet")
    found = record(f"report a.parquet {COLUMNS} --by country")
    assert (found["roc_auc_error"] is None) == ("duckdb" in absent)
    assert found["confusion_matrix"] == expected()["confusion_matrix"]
    assert record(f"report a.parquet {COLUMNS} --threshold 0.123456") == expected(
        threshold=0.123456
    )


def test_a_workbook_names_its_sheets(record, refusal):
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"about": ["notes"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Test")
    assert "--sheet with one of 'Notes', 'Test'" in refusal(f"report a.xlsx {COLUMNS}")
    assert "Did you mean 'Test'" in refusal(f"report a.xlsx {COLUMNS} --sheet test")
    assert record(f"report a.xlsx {COLUMNS} --sheet Test") == expected()


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["None", "NA", "null", "nan"], ["NA", "None", "nan", "null"]),
        (["01", "1", "02"], ["01", "02", "1"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["10", "2"], [2, 10]),
        (["1.0", "0.0"], [0, 1]),
        (["TRUE", "FALSE"], [False, True]),
    ],
)
def test_labels_stay_labels(written, classes, ending, record):
    frame = pd.DataFrame({"y": written * 9, "guess": written * 9})
    {
        "csv": frame.to_csv,
        "xlsx": frame.to_excel,
        "jsonl": lambda path: frame.to_json(path, lines=True, orient="records"),
    }[ending](f"a.{ending}")
    found = record(f"report a.{ending} --true y --pred guess")
    assert (repr(found["classes"]), found["metrics"]["n"]["value"]) == (repr(classes), len(frame))


@pytest.mark.parametrize("prefix", ["", "p_", "score_"])
def test_scores_may_be_named_after_their_classes(prefix, record, run):
    y = np.array(["dog", "cat", "eel"] * 9)
    scores = {f"{prefix}{name}": 0.1 + 0.7 * (y == name) for name in ("eel", "cat", "dog")}
    pd.DataFrame({"y": y, **scores}).to_csv("three.csv")
    pd.DataFrame({"y": y, **scores}).query("y != 'eel'").to_csv("two.csv")
    one = f"report two.csv --true y --score {prefix}cat"
    for command in (f"report three.csv --true y --score {' '.join(scores)}", one):
        assert record(command)["metrics"]["accuracy"]["value"] == 1
    assert "named as the score of 'cat'" in run(f"{one} --pos-label dog")[2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--true truht --score risk", "--true is 'truht'.*Did you mean 'truth'.*'client'"),
        ("--true truth", "--pred or --score"),
        ("--score risk", "required: --true"),
        ("--true truth --pred risk", "Pass that column as --score"),
        ("--true truth --score guess", "Predicted labels go in --pred"),
        ("--true truth --score risk old", "use accviz compare"),
        (f"{COLUMNS} --require 'saving > 0'", "--goal cost.fn=10 --goal cost.fp=1"),
        ("--true risk --score old", "--true"),
        (f"{COLUMNS} --pos-label bad", "--pos-label is 'bad'"),
        (f"{COLUMNS} --goal recall=0.8", "Did you mean 'min_recall'"),
        (f"{COLUMNS} --goal min_recall=80", "--goal min_recall is 80"),
        (f"{COLUMNS} --goal min_accuracy=0.9", "--goal min_recall="),
        (f"{COLUMNS} --goal cost.fn=3", "--goal cost.fn=10 --goal cost.fp=1"),
        (f"{COLUMNS} --goal cost.fn=amuont cost.fp=1", "--goal cost.fn is 'amuont'"),
        (f"{COLUMNS} --goal min_recall=0.8 max_flagged=9", "--goal takes one goal"),
        (f"{COLUMNS} --threshold nan", "--threshold is nan"),
        (f"{COLUMNS} --require recall", "--require 'recall' cannot be read"),
        ("--true truth --pred guess --require 'roc_auc > 0.5'", "pass --score"),
        (f"{COLUMNS} -o a.txt", "must end in one of"),
        (f"{COLUMNS} -o absent/a.md", "--output 'absent/a.md' is in the folder"),
        (f"{COLUMNS} --encoding klingon", "--encoding"),
        (f"{COLUMNS} --skip-rows 999", "Check --skip-rows"),
    ],
)
def test_bad_flags_get_one_plain_message(flags, message, refusal):
    assert re.search(message, refusal(f"report clean.csv {flags}"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "has no rows"),
        ("a.csv", "y,p\n", "has no rows"),
        ("a.csv", "y,p\n1,0,8\n0,0,1\n", "as many fields as the header"),
        ("a.csv", "y,p,p\n1,0.8,0.2\n", "a name of its own"),
        ("a.csv", "y,p\n1,0.8\n0,NA\n", "--missing drop"),
        ("a.csv", "y,p\n1,0.8\ny,p\n", "holds 'p', which is not a number"),
        ("a.jsonl", '{"y": 1, "p"', "one object a line"),
        ("a.xlsx", "y,p", "cannot be read"),
        ("a.parquet", "y,p", "cannot be read"),
        ("a.xls", "y,p", "Save it as"),
    ],
)
def test_bad_files_get_one_plain_message(name, content, message, refusal, tmp_path):
    (tmp_path / name).write_text(content)
    assert message in refusal(f"report {name} --true y --score p")


def test_gaps_as_r_writes_them_are_named_and_then_dropped_from_every_model(refusal, record):
    gaps = FRAME.assign(truth=FRAME["truth"].mask(FRAME.index < 2), old=FRAME["old"][:-3])
    gaps.to_csv("r.csv", na_rep="NA")
    command = "compare r.csv --true truth --model risk old --missing drop"
    assert "list the real ones with --classes" in refusal(command)
    found = record(f"{command} --classes payé défaut --pos-label défaut")["models"]
    assert [each["metrics"]["n"]["value"] for each in found.values()] == [395, 395]


def test_a_gap_among_numbered_groups_is_no_group(record):
    FRAME.assign(g=pd.Series(FRAME.index % 40).mask(FRAME.index < 9)).to_csv("r.csv", na_rep="NA")
    found = record("report r.csv --true truth --score risk --groups g --missing drop")
    assert (found["n_groups"], found["metrics"]["n"]["value"]) == (40, 391)


def test_scores_of_the_other_class_get_the_flag_that_turns_them_round(run):
    assert "--pos-label 'défaut'" in run("report clean.csv --true truth --score risk")[1]


def test_the_file_to_read_is_never_written_and_its_text_stays_text(run, refusal, tmp_path):
    lines = '{"y": "\\u001b[2Ja", "g": "b"}\n{"y": "b", "g": "b"}\n'
    (tmp_path / "a.json").write_text(lines)
    assert "is the file to read" in refusal("report a.json --true y --pred g -o a.json")
    _, out, _ = run("report a.json --true y --pred g")
    assert "\\x1b[2Ja" in out
    assert "\x1b" not in out + refusal("report a.json --true y --score y")
    assert (tmp_path / "a.json").read_text() == lines


def test_a_network_s_file_takes_logits_padding_and_a_confidence(record, tmp_path):
    padded = np.where(np.arange(400) % 9, Y, -100)
    frame = pd.DataFrame({"y": padded, "z": np.log(P / (1 - P)), "label": (P >= 0.5).astype(int)})
    frame.assign(sure=np.maximum(P, 1 - P)).to_csv(tmp_path / "net.csv", index=False)
    right = Report(padded, y_score=P, ignore=-100).to_dict()
    for flags in ("--score z --score-kind logit", "--pred label --confidence sure"):
        found = record(f"report net.csv --true y {flags} --ignore -100")
        assert found["n_ignored"] == right["n_ignored"] == 45
        assert found["confusion_matrix"] == right["confusion_matrix"]
        assert found["metrics"]["log_loss"] == pytest.approx(right["metrics"]["log_loss"])


def test_findings_on_a_network_s_file_name_flags(run, record, tmp_path):
    truth, answer = kinds.language_model_rows()
    frame = pd.DataFrame({"y": truth, "said": answer, "right": truth, "padded": [-100, 0, 1] * 200})
    frame.to_csv(tmp_path / "llm.csv", index=False)
    assert "--classes" in run("report llm.csv --true y --pred said")[1]
    assert "--ignore -100" in run("report llm.csv --true padded --pred padded")[1]
    both = record("compare llm.csv --true y --model said --model right --classes angry calm happy")
    assert both["winner"] == "right"
    found = record("report llm.csv --true y --pred said --classes angry calm happy")
    assert found == Report(truth, answer, classes=kinds.MOODS).to_dict() | {
        "findings": found["findings"]
    }
