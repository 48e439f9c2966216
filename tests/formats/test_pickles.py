"""Pickles of every format load, and give the numbers that they gave when they were made.

Each sample maps a kind of input to a Report, a DecisionRule or a Comparison, and what it then gave.
They were made from synthetic data with the oldest NumPy and pandas that accviz allows, whose
pickles all later ones read.
"""

import io
import json
import pickle
import pickletools
from dataclasses import fields, is_dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from accviz import DecisionRule, InputError, Report, compare
from accviz._formats.migrations import Format1Object
from accviz._formats.pickles import FORMAT, SCHEMA, read_report_state
from accviz._formats.rule_file import RULE_KEYS
from tests import kinds
from tests.records import assert_same_numbers, flat

SAMPLES = Path(__file__).parents[1] / "samples"
FORMATS = range(1, FORMAT + 1)
# Analyses set these on data that they derive. A report's own dataset never has them.
FIELDS_NOT_STORED = {"dataset": {"assigned_clusters"}, "tally": {"by_cluster"}}


def load(name):
    return pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())


class RawState:
    """Stands in for a public class, and keeps its pickled state unread."""

    def __setstate__(self, state):
        self.state = state


class RawUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        return RawState if module.startswith("accviz") else super().find_class(module, name)


def stored_keys(value):
    """Return the keys of a state at every depth, with its version and the names of its parts."""
    if isinstance(value, tuple):
        return [stored_keys(item) for item in value if isinstance(item, dict)]
    if not isinstance(value, dict):
        return None
    return {
        key: item if key in ("format", "part") else stored_keys(item)
        for key, item in value.items()
        if key != "metrics"  # a rule's, whose names are data
    }


@pytest.mark.parametrize("version", [*FORMATS, "2_earlier_defaults", "3_every_part"])
def test_a_pickled_report_gives_the_same_numbers_and_rows(version):
    samples = load(f"reports_{version}")
    assert len(samples) >= 5
    for report, record, rows in samples.values():
        sweep = report._view.sweep()
        has_widened = version not in (3, "3_every_part") and (
            sweep.dataset.origin.is_pooled or bool(sweep.tuned_stops)
        )
        assert_same_numbers(report.to_dict(), json.loads(record), has_widened)
        assert rows is None or report.rows().to_csv(lineterminator="\n") == rows
        assert report.to_html()


@pytest.mark.parametrize("name", ["comparisons_3", "zones_3"])
def test_a_pickled_comparison_or_zone_gives_the_same_numbers(name):
    samples = load(name)
    assert len(samples) == 2
    for comparison, record in samples.values():
        assert_same_numbers(comparison.to_dict(), json.loads(record))
        assert comparison.to_html()


@pytest.mark.parametrize(
    "name", ["reports_{}_every_part", "rules_{}", "comparisons_{}", "zones_{}"]
)
def test_the_keys_that_are_written_are_those_of_the_kept_sample(name):
    name = name.format(FORMAT)
    kept = RawUnpickler(io.BytesIO((SAMPLES / f"{name}.pickle").read_bytes())).load()
    for kind, (loaded, *_) in load(name).items():
        assert stored_keys(loaded.__getstate__()) == stored_keys(kept[kind][0].state), kind


def test_the_kept_sample_has_every_part_of_the_schema():
    reports = [report for report, *_ in load(f"reports_{FORMAT}_every_part").values()]
    leaves = flat([stored_keys(report.__getstate__()) for report in reports])
    assert {value for path, value in leaves.items() if path.endswith("/part")} == set(SCHEMA)


@pytest.mark.parametrize(
    "part", [part for part, schema in SCHEMA.items() if is_dataclass(schema.constructor)]
)
def test_the_schema_declares_every_field(part):
    declared = set(SCHEMA[part].field_of_key.values()) | FIELDS_NOT_STORED.get(part, set())
    assert declared == {field.name for field in fields(SCHEMA[part].constructor)}


def test_every_field_of_a_rule_is_stored():
    assert set(RULE_KEYS) == {field.name for field in fields(DecisionRule)}


def test_what_format_1_kept_under_other_names_is_carried_over():
    samples = load("reports_1")
    assert "predicted from its own score" in str(samples["one of many"][0])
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
    for rule, attributes, scores, decided in samples.values():
        assert {name: getattr(rule, name) for name in attributes} == attributes
        assert rule.predict(scores).tolist() == decided


@pytest.mark.parametrize("kind", ["binary", "3 classes", "multilabel", "folds"])
def test_a_pickle_names_no_class_of_ours_but_the_public_one(kind):
    report = kinds.KINDS[kind]()
    modules = {"accviz._report": report, "accviz._rule": report.rule()}
    modules["accviz._comparison"] = compare({"old": report, "new": report})
    if kind == "binary":
        modules["accviz._zone"] = report.review_zone()
    for module, public_object in modules.items():
        words = [str(word) for _, word, _ in pickletools.genops(pickle.dumps(public_object))]
        assert [word for word in words if word.startswith("accviz")] == [module]


def test_format_1_through_joblib_gains_no_weights():
    def as_joblib_loads_it(value):
        for name, part in vars(value).items():
            if isinstance(part, Format1Object):
                as_joblib_loads_it(part)
            elif isinstance(part, np.ndarray):
                setattr(value, name, part.copy())

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return RawState if name == "Report" else super().find_class(module, name)

    with (SAMPLES / "reports_1.pickle").open("rb") as file:
        states = [report.state for report, *_ in Unpickler(file).load().values()]
    states = [state for state in states if state[0].weights is not None]
    weighted = [read_report_state(state).dataset.weighted for state in states]
    for state in states:
        as_joblib_loads_it(state[0])
    assert [read_report_state(state).dataset.weighted for state in states] == weighted
    assert set(weighted) == {False, True}


def test_a_finding_pickled_by_the_first_release_loads():
    saved = (
        b"caccviz._analyses.findings.remarks\nFinding\n)\x81"
        b"(Vcode\nVtoo-good\nVseverity\nVnote\nVmessage\nVText.\ndb."
    )
    assert vars(pickle.loads(saved)) == {"code": "too-good", "severity": "note", "message": "Text."}


def test_a_low_confidence_record_and_an_error_pickled_by_the_first_release_load():
    saved = b"caccviz._analyses.low_confidence\nLowConfidence\n)\x81(Vn\nI5\ndb."
    assert type(pickle.loads(saved)) is type(kinds.binary(n=20).low_confidence())
    error = pickle.loads(b"caccviz\nInputError\n(Vy_true is empty.\ntR.")
    assert (type(error), str(error)) == (InputError, "y_true is empty.")


def test_a_newer_format_asks_for_an_upgrade(monkeypatch):
    report = kinds.binary(n=20)
    with monkeypatch.context() as patch:
        patch.setattr("accviz._formats.pickles.FORMAT", FORMAT + 1)
        objects = (
            report,
            report.rule(),
            compare({"old": report, "new": report}),
            report.review_zone(),
        )
        newer = {type(public).__name__: pickle.dumps(public) for public in objects}
    for class_name, pickled in newer.items():
        with pytest.raises(InputError, match=f"This {class_name} .* Upgrade accviz"):
            pickle.loads(pickled)


def test_joblib_does_not_turn_counts_into_weights():
    report, file = Report([0, 1, 1], [0, 1, 0], counts=[50, 30, 20]), io.BytesIO()
    joblib.dump(report, file)
    file.seek(0)
    pd.testing.assert_frame_equal(joblib.load(file).confusion_matrix(), report.confusion_matrix())
