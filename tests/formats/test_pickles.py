"""Pickles of every format load, and give the numbers that they gave when they were made.

Each sample holds a (Report or DecisionRule, what it then gave) for each kind of input. They were
made with the oldest NumPy and pandas that accviz allows, whose pickles all later ones read.
"""

import io
import json
import pickle
import pickletools
from pathlib import Path

import joblib
import pandas as pd
import pytest

from accviz import DecisionRule, InputError, Report
from accviz._formats.pickles import FORMAT
from tests import kinds

SAMPLES = Path(__file__).parents[1] / "samples"
FORMATS = range(1, FORMAT + 1)


def load(name):
    return pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())


def flat(value, path=""):
    """Give each leaf of plain data under its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in items for k, v in flat(each, f"{path}/{key}").items()}


@pytest.mark.parametrize("version", [*FORMATS, "2_earlier_defaults"])
def test_a_pickled_report_gives_the_same_numbers_and_rows(version):
    samples = load(f"reports_{version}")
    assert len(samples) >= 5
    for report, record, rows in samples.values():
        now = flat(report.to_dict())
        # Later releases may reword sentences, and add intervals where there were none.
        then = {
            path: value
            for path, value in flat(json.loads(record)).items()
            if value is not None and not path.startswith(("/verdict", "/findings"))
        }
        assert {path: now[path] for path in then} == pytest.approx(then)
        assert rows is None or report.rows().to_csv(lineterminator="\n") == rows
        assert report.to_html()


def test_what_format_1_kept_under_other_names_is_carried_over():
    samples = load("reports_1")
    assert "judged by its own score" in str(samples["one of many"][0])
    assert samples["lazy"][0].one_vs_rest(1).threshold == 0.5


def test_what_was_stored_keeps_a_class_that_would_not_be_chosen_now():
    samples = {name: sample[0] for name, sample in load("reports_2_earlier_defaults").items()}
    report = samples["common class"]
    assert (report.to_dict()["pos_label"], report.threshold) == ("ok", 0.8)
    assert (samples["one of many"].threshold, samples["goal"].goal) == (0.5, {"min_recall": 0.9})
    ((pickled, *_),) = load("rules_2_earlier_defaults").values()
    for rule in (pickled, report.rule(), DecisionRule.load(SAMPLES / "rule_1_common_class.json")):
        assert (rule.pos_label, rule.predict([0.7, 0.85]).tolist()) == ("ok", ["fraud", "ok"])
    with pytest.raises(InputError, match="pos_label"):
        report.check("recall >= 0.1")
    assert report.one_vs_rest("ok").check("recall >= 0.1")


def test_a_pickle_remembers_that_its_positive_class_is_a_guess():
    report = load("reports_3")["binary"][0]
    with pytest.raises(InputError, match="pos_label='fraud'"):
        report.threshold = 0.3


@pytest.mark.parametrize("version", FORMATS)
def test_a_pickled_rule_decides_as_it_did(version):
    samples = load(f"rules_{version}")
    assert len(samples) == 3
    for rule, fields, scores, decided in samples.values():
        assert {name: getattr(rule, name) for name in fields} == fields
        assert rule.predict(scores).tolist() == decided


@pytest.mark.parametrize("kind", ["binary", "3 classes", "multilabel", "folds"])
def test_a_pickle_names_no_class_of_ours_but_the_public_one(kind):
    report = kinds.KINDS[kind]()
    for each, module in ((report, "accviz._report"), (report.rule(), "accviz._rule")):
        words = [str(word) for _, word, _ in pickletools.genops(pickle.dumps(each))]
        assert [word for word in words if word.startswith("accviz")] == [module]


def test_a_finding_pickled_by_the_first_release_loads():
    saved = (
        b"caccviz._analyses.findings.remarks\nFinding\n)\x81"
        b"(Vcode\nVtoo-good\nVseverity\nVnote\nVmessage\nVText.\ndb."
    )
    assert vars(pickle.loads(saved)) == {"code": "too-good", "severity": "note", "message": "Text."}


def test_a_newer_format_asks_for_an_upgrade(monkeypatch):
    report = kinds.binary(n=20)
    with monkeypatch.context() as patch:
        patch.setattr("accviz._formats.pickles.FORMAT", FORMAT + 1)
        newer = pickle.dumps(report), pickle.dumps(report.rule())
    for each in newer:
        with pytest.raises(InputError, match="Upgrade accviz"):
            pickle.loads(each)


def test_joblib_does_not_turn_counts_into_weights():
    report, file = Report([0, 1, 1], [0, 1, 0], counts=[50, 30, 20]), io.BytesIO()
    joblib.dump(report, file)
    file.seek(0)
    pd.testing.assert_frame_equal(joblib.load(file).confusion_matrix(), report.confusion_matrix())
