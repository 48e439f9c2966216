"""The public names, signatures and columns stay as they are, and the manual has each of them."""

import dataclasses
import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import accviz
from accviz import Comparison, DecisionRule, Report, ReviewZone
from accviz._metrics import table
from accviz._metrics.names import ALIASES

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
PROPERTY = "a property"
CONSTRUCTOR = (
    "(y_true, y_pred=None, *, y_score=None, classes=None, pos_label=None, threshold=None, "
    'sample_weight=None, counts=None, features=None, score_kind="auto", class_names=None, '
    'missing="raise", title=None, groups=None, goal=None, by=None, prevalence=None, '
    "confidence=None, ignore=None, task=None, images=None)"
)
MEMBERS = {
    Report: {
        "from_estimator": '(estimator, X, y, *, response_method="auto", train=None, **options)',
        "from_rule": "(rule, y_true, y_score, **options)",
        "from_cv": (
            "(estimator, X, y, *, cv=5, groups=None, random_state=0, n_jobs=None, **options)"
        ),
        "from_frame": (
            "(frame, *, y_true, y_pred=None, y_score=None, sample_weight=None, counts=None, "
            "features=None, groups=None, by=None, **options)"
        ),
        "from_confusion_matrix": "(matrix, **options)",
        "threshold": PROPERTY,
        "goal": PROPERTY,
        "low_confidence_share": PROPERTY,
        "selection": PROPERTY,
        "widget": PROPERTY,
        "metrics": "(names=None)",
        "table": "(names=None, *, digits=2, by=None)",
        "confusion_matrix": "(normalize=None)",
        "classification_report": "(*, intervals=False)",
        "threshold_curve": "(thresholds=None)",
        "low_confidence": "(share=None)",
        "findings": "()",
        "top_k_accuracy": "(k)",
        "folds": "()",
        "calibration": '(strategy="uniform")',
        "segments": "(by=None)",
        "breakdown": "(by=None)",
        "rows": "(*, true=None, predicted=None, slice=None, share=None, segment=None)",
        "one_vs_rest": "(label)",
        "best_threshold": (
            "(maximize=None, *, min_recall=None, min_precision=None, min_accuracy=None, "
            "cost=None, confidence_level=None, max_flagged=None, min_specificity=None, "
            "per_label=False)"
        ),
        "rows_needed": "(metric, half_width=0.05)",
        "review_zone": (
            "(low=None, high=None, *, min_recall=None, min_precision=None, confidence_level=None, "
            "cost=None, reviewer_accuracy=None)"
        ),
        "rule": "(threshold=None)",
        "snapshot": "()",
        "to_html": "(path=None, *, rows=False)",
        "plot": "(panel=None, *, ax=None, label=None, color=None)",
        "to_dict": "()",
        "check": '(*requirements, on="interval")',
        "to_markdown": "()",
    },
    DecisionRule: {
        "predict": "(scores, *, deferred=None, confidence=None)",
        "wrap": "(estimator)",
        "save": "(path)",
        "load": "(path)",
    },
    ReviewZone: {
        "from_rule": "(rule, y_true, y_score, **options)",
        "thresholds": PROPERTY,
        "confusion_matrix": "()",
        "metrics": "()",
        "findings": "()",
        "rows": "(decision)",
        "rule": "()",
        "check": '(*requirements, on="interval")',
        "snapshot": "()",
        "to_html": "(path=None)",
        "to_markdown": "()",
        "plot": "(panel=None, *, ax=None)",
        "to_dict": "()",
    },
    Comparison: {
        "metric": PROPERTY,
        "winner": PROPERTY,
        "metrics": "(names=None)",
        "table": "(names=None, *, digits=2)",
        "pairs": "(metric=None)",
        "ranking": "()",
        "classes": "()",
        "breakdown": "(by=None)",
        "rows": "(change, *, model=None, true=None)",
        "findings": "()",
        "plot": "(panel=None, *, ax=None)",
        "to_dict": "()",
        "check": '(*requirements, on="interval")',
        "to_markdown": "()",
        "snapshot": "()",
        "to_html": "(path=None, *, rows=False)",
    },
}
FIELDS = {
    "rule": (
        "task threshold classes pos_label score_kind response_method score_columns metrics goal "
        "score_type class_names review_from prevalence"
    ),
    "finding": "code severity message",
    "low_confidence": "n accuracy low high expected_accuracy rest_accuracy error_share",
    "metrics": "value low high",
    "classification_report": "precision recall f1 support",
    "calibration": "mean_score observed low high n",
    "segments": (
        "segment features n share accuracy low high error_share p_adjusted baseline_accuracy "
        "misses false_alarms expected_accuracy blind_spot"
    ),
    "breakdown": "column subgroup metric n value low high difference p_adjusted",
    "pairs": "a b fixed broken difference low high p_value p_adjusted metric "
    "low_adjusted high_adjusted",
    "to_dict": (
        "format title model task classes class_names pos_label score_kind weighted threshold "
        "verdict findings metrics roc_auc_error confusion_matrix classification_report "
        "low_confidence folds goal n_groups breakdown n_ignored other_column prevalence "
        "low_confidence_share rule"
    ),
    "zone": (
        "format title model classes class_names pos_label score_kind weighted thresholds verdict "
        "findings metrics decisions confusion_matrix goal n_groups prevalence rule"
    ),
}
EVERY_REPORT = (
    "n n_correct accuracy error_rate baseline_accuracy precision_macro recall_macro f1_macro "
    "precision_weighted recall_weighted f1_weighted"
)
ONE_LABEL = "balanced_accuracy adjusted_balanced_accuracy mcc kappa"
BINARY = f"{ONE_LABEL} precision recall specificity f1 flag_rate false_positive_rate npv lift"
MULTILABEL = "hamming_loss jaccard_samples f1_micro"
MARKS = np.array([[1, 1, 0], [0, 0, 1], [1, 0, 0]])
METRICS = {
    "binary labels": ({"y_true": [0, 1], "y_pred": [1, 1]}, BINARY),
    "binary margins": (
        {"y_true": [0, 1], "y_score": [-2, 3]},
        f"{BINARY} roc_auc average_precision",
    ),
    "binary probabilities": (
        {"y_true": [0, 1], "y_score": [0.2, 0.7]},
        f"{BINARY} roc_auc average_precision log_loss brier net_benefit",
    ),
    "multiclass labels": ({"y_true": [0, 1, 2], "y_pred": [0, 1, 1]}, ONE_LABEL),
    "multiclass probabilities": (
        {"y_true": [0, 1, 2], "y_score": 0.1 + 0.7 * np.eye(3)},
        f"{ONE_LABEL} coverage roc_auc log_loss brier",
    ),
    "multilabel labels": ({"y_true": MARKS, "y_pred": MARKS}, MULTILABEL),
    "multilabel probabilities": (
        {"y_true": MARKS, "y_score": 0.1 + 0.7 * MARKS},
        f"{MULTILABEL} roc_auc",
    ),
}


def reference(name):
    return (REFERENCE / name).read_text(encoding="utf-8")


def signature(function):
    """Write a signature as the docs do: with no types and no `self`."""
    parameters = inspect.signature(function).parameters.values()
    bare = [param.replace(annotation=param.empty) for param in parameters if param.name != "self"]
    return str(inspect.Signature(bare)).replace("'", '"')


def members(owner):
    # A dataclass field with a default is an attribute of its class too, and belongs in FIELDS.
    fields = owner.__annotations__ if dataclasses.is_dataclass(owner) else {}
    names = [name for name in dir(owner) if not name.startswith("_") and name not in fields]
    public = {name: getattr(owner, name) for name in names}
    return {
        name: PROPERTY if isinstance(member, property) else signature(member)
        for name, member in public.items()
    }


def undocumented(names, text):
    """List the names that are neither in backticks nor at the head of a docstring's entry."""
    heads = re.findall(r"^ *\**([\w, ]+?)(?: : .*)?$", text, re.MULTILINE)
    entries = {name for head in heads for name in head.split(", ")}
    return [name for name in names if f"`{name}`" not in text and name not in entries]


def test_the_package_has_six_public_names():
    names = ["Comparison", "DecisionRule", "InputError", "Report", "ReviewZone", "compare"]
    assert sorted(accviz.__all__) == names
    assert [name for name in dir(accviz) if not name.startswith("_")] == names


def test_the_changelog_starts_with_this_version():
    changelog = (REFERENCE.parents[1] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.search(r"^## (\S+)", changelog, re.MULTILINE)[1] in ("Unreleased", accviz.__version__)


def test_an_input_error_is_a_value_error():
    assert issubclass(accviz.InputError, ValueError)


def test_the_constructors_keep_their_signatures():
    assert signature(Report) == CONSTRUCTOR
    assert (
        signature(accviz.compare) == signature(Comparison) == "(reports, *, metric=None, goal=None)"
    )
    for function in (Report, accviz.compare):
        assert not undocumented(inspect.signature(function).parameters, function.__doc__)


@pytest.mark.parametrize("owner", MEMBERS)
def test_a_class_keeps_its_members_and_their_signatures(owner):
    assert members(owner) == MEMBERS[owner]


@pytest.mark.parametrize("owner", MEMBERS)
def test_a_docstring_that_lists_parameters_lists_them_all(owner):
    for name in members(owner):
        member = getattr(owner, name)
        assert member.__doc__, name
        if "Parameters\n" in member.__doc__:
            parameters = set(inspect.signature(member).parameters) - {"self"}
            assert not undocumented(parameters, member.__doc__), name


def test_tables_and_records_keep_their_fields():
    report = Report([0, 1] * 5, y_score=[0.2, 0.4] * 5, features=pd.DataFrame({"age": range(10)}))
    results = {
        "rule": dataclasses.asdict(report.rule()),
        "finding": dataclasses.asdict(report.findings()[0]),
        "low_confidence": dataclasses.asdict(report.low_confidence()),
        "metrics": report.metrics(),
        "classification_report": report.classification_report(),
        "calibration": report.calibration(),
        "segments": report.segments(),
        "breakdown": report.breakdown(report.rows()["y_true"].to_numpy()),
        "pairs": accviz.compare({"one": report, "other": report}).pairs(),
        "to_dict": report.to_dict(),
        "zone": report.review_zone().to_dict(),
    }
    assert {name: " ".join(fields) for name, fields in results.items()} == FIELDS
    described = {
        "rule": DecisionRule.__doc__,
        "finding": report.findings()[0].__doc__,
        "low_confidence": report.low_confidence().__doc__,
        "pairs": Comparison.pairs.__doc__,
        **dict.fromkeys(("to_dict", "zone"), reference("file-formats.md")),
    }
    for name, fields in FIELDS.items():
        text = described.get(name) or getattr(Report, name).__doc__
        assert not undocumented(fields.split(), text), name


@pytest.mark.parametrize("kind", METRICS)
def test_a_kind_of_report_keeps_its_metric_names(kind):
    arguments, extra = METRICS[kind]
    names = Report(**arguments).metrics().index
    assert sorted(names) == sorted(f"{EVERY_REPORT} {extra}".split())


def test_the_reference_lists_every_metric_and_alias():
    assert not undocumented([*table.METRICS, *ALIASES], reference("metrics.md"))
