"""From a shell: save a rule, confirm it on other rows, and ask for a review zone."""

import json

import pandas as pd
import pytest

from accviz import DecisionRule, Report, ReviewZone
from tests import kinds
from tests.cli.loans import COLUMNS, FRAME, OPTIONS

CHOOSE = f"report clean.csv {COLUMNS}"
CONFIRM = "report new.csv --true truth --score risk --rule rule.json"
NEW = FRAME[::2].reset_index(drop=True)
PRICES = "cost.fn=amount cost.fp=300"


@pytest.fixture(autouse=True)
def _new_rows(tmp_path):
    NEW.to_csv(tmp_path / "new.csv", index=False)


@pytest.mark.parametrize(
    ("flags", "owner"),
    [
        ("--threshold 0.3", Report),
        (f"--goal {PRICES}", Report),
        ("--review low=0.2 high=inf", ReviewZone),
        ("--review min_recall=90% min_precision=0.6 confidence_level=0.9", ReviewZone),
        (f"--review {PRICES} cost.review=50 reviewer_accuracy=0.9", ReviewZone),
    ],
)
def test_a_saved_rule_is_confirmed_as_in_python(record, tmp_path, flags, owner):
    chosen = record(f"{CHOOSE} {flags} --save-rule rule.json")
    rule = DecisionRule.load(tmp_path / "rule.json")
    assert rule.metrics["recall"] == chosen["metrics"]["recall"]["value"]
    confirmed = record(f"{CONFIRM} --groups client")
    expected = owner.from_rule(
        rule, NEW["truth"], NEW["risk"], features=NEW[["amount"]], groups=NEW["client"]
    ).to_dict()
    assert confirmed | {"findings": []} == expected | {"findings": []}


def test_a_zone_is_the_librarys_and_gates_a_release(run, record):
    zone = Report.from_frame(FRAME, **OPTIONS).review_zone(0.2, 0.6)
    command = f"{CHOOSE} --review low=0.2 high=0.6"
    assert record(command) == json.loads(json.dumps(zone.to_dict()))
    assert run(f"{command} --require 'review_rate < 60%' -o zone.html zone.md zone.png")[0] == 0
    assert run(f"{command} --require 'review_rate < 10%'")[0] == 1


def test_prices_that_were_an_array_are_asked_for_by_column(run, refusal, tmp_path):
    goal = {"cost": {"fn": FRAME["amount"], "fp": 300}}
    Report.from_frame(FRAME, **OPTIONS, goal=goal).rule().save(tmp_path / "rule.json")
    assert refusal(CONFIRM).endswith("as in --goal cost.fn=COL.\n")
    assert (
        "costs its “amount” and a false alarm costs 300"
        in run(f"{CONFIRM} --goal cost.fn=amount")[1]
    )


def test_a_rule_that_fails_its_check_is_not_saved_over_another(run, tmp_path):
    (tmp_path / "rule.json").write_text("in use")
    status, _, errors = run(f"{CHOOSE} --require 'recall >= 0.99' --save-rule rule.json")
    assert (status, (tmp_path / "rule.json").read_text()) == (1, "in use")
    assert "The rule was not saved" in errors


def test_a_missing_column_of_prices_is_blamed_on_what_named_it(run, refusal, tmp_path):
    assert "column of its own" in refusal(f"{CHOOSE} --goal cost.fn=0.6*amount cost.fp=300")
    run(f"{CHOOSE} --goal {PRICES} --save-rule rule.json")
    NEW.drop(columns="amount").to_csv(tmp_path / "new.csv", index=False)
    assert "--rule’s cost.fn is 'amount'" in refusal(CONFIRM)


def test_a_rule_whose_classes_look_like_booleans(record, tmp_path):
    y, scores = kinds.binary_rows()
    truth = [("FALSE", "TRUE")[label] for label in y]
    Report(truth, y_score=scores, pos_label="TRUE").rule().save(tmp_path / "rule.json")
    pd.DataFrame({"truth": truth, "risk": scores}).to_csv(tmp_path / "new.csv", index=False)
    assert record(CONFIRM)["pos_label"] == "TRUE"


def test_a_multiclass_rule_whose_classes_look_like_numbers(record, tmp_path):
    y, scores = kinds.multiclass_rows(3, 90)
    rule = Report(y.astype(str), y_score=scores).rule(0.6)
    rule.save(tmp_path / "rule.json")
    lines = [f"{label},{c},{a},{b}" for label, (a, b, c) in zip(y, scores, strict=True)]
    (tmp_path / "three.csv").write_text("\n".join(["y,p_2,p_0,p_1", *lines]))
    confirmed = record("report three.csv --true y --score p_2 p_0 p_1 --rule rule.json")
    assert confirmed["metrics"]["accuracy"]["value"] == rule.metrics["accuracy"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{CONFIRM} --threshold 0.2", "takes no --threshold"),
        (f"{CONFIRM} --review low=0.1 high=0.2", "takes no --review"),
        (f"{CONFIRM} --pos-label payé", "--pos-label is set by the rule"),
        (f"{CONFIRM} -o rule.json", "--output 'rule.json' is also an input file"),
        (f"{CONFIRM} --save-rule rule.json", "--save-rule 'rule.json' is also an input file"),
        (CONFIRM.replace("risk", "amount"), "--score runs from"),
        (CONFIRM.replace("truth", "country"), "but the rule's classes are"),
        (f"{CHOOSE} --rule none.json", "--rule 'none.json' cannot be read"),
        (f"{CHOOSE} --rule clean.csv", "Save it again with --save-rule."),
        (f"{CHOOSE} --save-rule a.json -o a.json", "are both 'a.json'"),
        (f"{CHOOSE} --save-rule no/rule.json", "--save-rule 'no/rule.json' is in the folder"),
        ("report clean.csv --true truth --pred guess --save-rule a.json", "Pass --score."),
        (f"{CHOOSE} --review low=0.2", "--review high is missing"),
        (f"{CHOOSE} --review {PRICES}", "--review cost.fn=20 cost.fp=5 cost.review=1."),
        (f"{CHOOSE} --review recall=0.9", "Did you mean 'min_recall'?"),
        (f"{CHOOSE} --review min_recall=0.9 --goal min_recall=0.9", "Leave one out."),
        (f"{CHOOSE} --require review_rate<0.1", "pass --review."),
    ],
)
def test_flags_that_do_not_fit_are_refused(run, refusal, command, message):
    run(f"{CHOOSE} --threshold 0.3 --save-rule rule.json")
    assert message in refusal(command)
