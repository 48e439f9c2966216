"""The command line gives the library's result, exits by the requirements, and names each cure."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from accviz import Report, compare
from tests import kinds
from tests.cli.loans import COLUMNS, FRAME, OPTIONS, P, Y, expected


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
        ("--title 'Loans, March'", {"title": "Loans, March"}),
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
    result = record(f"{command} --goal cost.fn=amount cost.fp=500")
    assert result == compare(reports, goal=goal).to_dict()
    assert run(f"{command} --require 'roc_auc >= -0.01'")[0] == 0
    assert run(f"{command} --require 'roc_auc <= 0.01'")[0] == 1
    reports["guess"] = Report(FRAME["truth"], FRAME["guess"], pos_label="défaut")
    assert record(f"{command} guess --metric f1") == compare(reports, metric="f1").to_dict()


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
    result = record(f"report a.{ending} --true y --pred guess")
    assert (repr(result["classes"]), result["metrics"]["n"]["value"]) == (repr(classes), len(frame))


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
        (f"{COLUMNS} --require 'saving > 0'", "--goal cost.fn=10 cost.fp=1"),
        ("--true risk --score old", "--true"),
        (f"{COLUMNS} --pos-label bad", "--pos-label is 'bad'"),
        (f"{COLUMNS} --goal recall=0.8", "Did you mean 'min_recall'"),
        (f"{COLUMNS} --goal min_recall=80", "--goal min_recall is 80"),
        (f"{COLUMNS} --goal min_accuracy=0.9", "--goal min_recall="),
        (f"{COLUMNS} --goal cost.fn=3", "--goal cost.fn=10 cost.fp=1"),
        (f"{COLUMNS} --goal cost.fn=amuont cost.fp=1", "--goal cost.fn is 'amuont'"),
        (f"{COLUMNS} --goal min_recall=0.8 max_flagged=9", "--goal takes one goal"),
        (f"{COLUMNS} --threshold nan", "--threshold is nan"),
        (f"{COLUMNS} --require recall", "--require 'recall' cannot be read"),
        ("--true truth --pred guess --require 'roc_auc > 0.5'", "pass --score"),
        (f"{COLUMNS} -o a.txt", "must end in one of"),
        (f"{COLUMNS} -o absent/a.md", "--output 'absent/a.md' is in the folder"),
        (f"{COLUMNS} --date-format dd/mm/yyyy", "is not a format with a year"),
        (f"{COLUMNS} --date-format %Y%Q", "is not a format with a year"),
        (f"{COLUMNS} --date-format %d/%m/%Y --by country", "matches no column"),
        (f"{COLUMNS} --decimal , --thousands ,", "Leave one out"),
        (f"{COLUMNS} --id client", "--id joins two files"),
        (f"{COLUMNS} --stream", "--stream works only on one Parquet"),
        (f"{COLUMNS} --encoding klingon", "--encoding"),
        (f"{COLUMNS} --skip-rows 999", "Check --skip-rows"),
    ],
)
def test_bad_flags_get_one_plain_message(flags, message, refusal):
    assert re.search(message, refusal(f"report clean.csv {flags}"))


def test_gaps_as_r_writes_them_are_named_and_then_dropped_from_every_model(refusal, record):
    gaps = FRAME.assign(truth=FRAME["truth"].mask(FRAME.index < 2), old=FRAME["old"][:-3])
    gaps.to_csv("r.csv", na_rep="NA")
    command = "compare r.csv --true truth --model risk old --missing drop"
    assert "list the real classes with --classes" in refusal(command)
    result = record(f"{command} --classes payé défaut --pos-label défaut")["models"]
    assert [model["metrics"]["n"]["value"] for model in result.values()] == [395, 395]


def test_a_gap_among_numbered_groups_is_no_group(record):
    FRAME.assign(g=pd.Series(FRAME.index % 40).mask(FRAME.index < 9)).to_csv("r.csv", na_rep="NA")
    result = record("report r.csv --true truth --score risk --groups g --missing drop")
    assert (result["n_groups"], result["metrics"]["n"]["value"]) == (40, 391)


def test_scores_of_the_other_class_get_the_flag_that_turns_them_round(run):
    assert "--pos-label 'défaut'" in run("report clean.csv --true truth --score risk")[1]


def test_the_file_to_read_is_never_written_and_its_text_stays_text(run, refusal, tmp_path):
    lines = '{"y": "\\u001b[2Ja", "g": "b"}\n{"y": "b", "g": "b"}\n'
    (tmp_path / "a.json").write_text(lines)
    assert "is also an input file" in refusal("report a.json --true y --pred g -o a.json")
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
        result = record(f"report net.csv --true y {flags} --ignore -100")
        assert result["n_ignored"] == right["n_ignored"] == 45
        assert result["confusion_matrix"] == right["confusion_matrix"]
        assert result["metrics"]["log_loss"] == pytest.approx(right["metrics"]["log_loss"])


def test_findings_on_a_network_s_file_name_flags(run, record, tmp_path):
    truth, answer = kinds.language_model_rows()
    frame = pd.DataFrame({"y": truth, "said": answer, "right": truth, "padded": [-100, 0, 1] * 200})
    frame.to_csv(tmp_path / "llm.csv", index=False)
    assert "--classes" in run("report llm.csv --true y --pred said")[1]
    assert "--ignore -100" in run("report llm.csv --true padded --pred padded")[1]
    both = record("compare llm.csv --true y --model said --model right --classes angry calm happy")
    assert both["winner"] == "right"
    result = record("report llm.csv --true y --pred said --classes angry calm happy")
    assert result == Report(truth, answer, classes=kinds.MOODS).to_dict() | {
        "findings": result["findings"]
    }


def test_a_comparison_takes_a_title_and_a_yes_or_no_test_as_probabilities(run, record):
    pd.DataFrame({"y": Y * 1, "test": (P > 0.6) * 1, "model": P}).to_csv("a.csv")
    command = "compare a.csv --true y --model test model --threshold 0.1"
    command += " --require 'net_benefit > -1'"
    assert "--score-kind probability" in run(command)[2]
    command += " --score-kind probability"
    test = Report(Y * 1, y_score=(P > 0.6) * 1.0, threshold=0.1).to_dict()["metrics"]
    assert record(command)["models"]["test"]["metrics"]["net_benefit"] == test["net_benefit"]
    assert run(f"{command} --title Screening")[1].startswith("Screening\n")


def test_json_holds_the_outcomes_with_no_single_price(run, tmp_path):
    command = f"report clean.csv {COLUMNS} --goal cost.fn=amount cost.fp=500 -o a.json"
    assert run(f"{command} --require 'roc_auc > 0.6' 'cost < 1' 'no warnings'")[0] == 1
    result = json.loads((tmp_path / "a.json").read_text(encoding="utf-8"))
    area, cost, warnings = result["check"]
    assert area == result["metrics"]["roc_auc"] | {
        "requirement": "roc_auc > 0.6",
        "outcome": "pass",
        "pos_label": "défaut",
    }
    assert (cost["outcome"], cost["value"]) == ("fail", result["metrics"]["cost"]["value"])
    codes = [finding["code"] for finding in result["findings"] if finding["severity"] == "warning"]
    assert (warnings["warnings"], warnings["low"]) == (codes, None)


def test_a_fault_of_our_own_is_not_taken_for_a_failed_requirement(run, monkeypatch):
    monkeypatch.setattr(Report, "from_frame", lambda *_, **__: 1 / 0)
    status, out, error = run(f"report clean.csv {COLUMNS}")
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert "ZeroDivisionError" in error


def started(folder, *python_options, **streams):
    package = str(Path(sys.modules["accviz"].__file__).parents[1])
    command = [sys.executable, *python_options, "-m", "accviz", "report", "clean.csv"]
    return subprocess.Popen(
        [*command, *COLUMNS.split()],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": package},
        stderr=subprocess.PIPE,
        text=True,
        **streams,
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.usefixtures("run")
def test_a_full_standard_output_gets_one_message(tmp_path):
    with Path("/dev/full").open("w") as full, started(tmp_path, stdout=full) as process:
        (message,) = process.stderr.readlines()
    assert process.returncode == 2
    assert "cannot be printed" in message


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.usefixtures("run")
def test_ctrl_c_gets_one_line_even_while_the_libraries_are_imported(tmp_path):
    def as_in_a_terminal():  # a job in the background inherits an ignored signal
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    streams = {"stdout": subprocess.DEVNULL, "preexec_fn": as_in_a_terminal}
    with started(tmp_path, "-X", "importtime", **streams) as process:
        next(line for line in process.stderr if line.rstrip().endswith(" numpy"))
        process.send_signal(signal.SIGINT)
        said = [line for line in process.stderr if not line.startswith("import time:")]
    assert (process.returncode, said) == (130, ["accviz: interrupted\n"])


def test_a_guessed_positive_class_is_told_with_its_flag(run):
    assert (
        "To confirm it, pass --pos-label 'défaut'."
        in run("report clean.csv --true truth --pred guess")[1]
    )
