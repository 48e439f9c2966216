"""Bring the state of an older pickle up to the current format, one version at a time.

Each step works on plain data. This module imports nothing of accviz, and spells out its own
defaults, so that no change to today's classes can alter what an old pickle means.

- Format 1 had no version. A report was a tuple that held accviz's own objects.
- Format 2 is a dict, in which each of those objects is a dict with its name under "part".
- Format 3 adds how the positive class was chosen, the share of the low-confidence slice, the
  training rows, the rule that a report confirms, and review zones.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

_RENAMED_IN_FORMAT_2 = {"recast": "singled_out", "against_rest": "one_vs_rest"}

# For each part, the keys that format 2 may lack and format 3 has, with the value that they take.
_REQUIRED_IN_FORMAT_3: dict[str, dict[str, Any]] = {
    "dataset": {
        "groups": None, "subgroups": (), "reweighting": None, "label_thresholds": None,
        "fold_of_row": None, "training": None,
    },
    "classes": {
        "off_list": (), "positive_is_guessed": False, "positive_is_turned": False,
        "positive_is_by_score_name": False,
    },
    "scores": {"share_overruled": 0},
    "score digest": {"variances": (math.nan, math.nan)},
    "rows": {"places": None, "n_given": None, "pictures": None, "prices": None},
    "subgroups": {"block_of_row": None},
    "origin": {
        "given": None, "is_pooled": False, "splits_groups": False, "is_one_vs_rest": False,
        "score_columns": None, "ignored": 0, "ignored_labels": (), "given_as": None,
        "scores_resemble": None, "n_sequences": 0, "guessed_from": None, "is_frozen": False,
        "outliers": None, "rule": None,
    },
}  # fmt: skip


class Format1Object:
    """An object from a pickle of format 1. It only holds the attributes that were pickled."""

    part: str  # its name from format 2 on


def stand_in(part: str) -> type[Format1Object]:
    """Return a class that a pickle of format 1 can load in place of the one that it names."""
    return type(f"Format 1 {part}", (Format1Object,), {"part": part})


def upgrade_report(state: Any, version: int) -> Any:
    """Return a report's state in the current format, given the format that it is in."""
    for step in (_report_1_to_2, _report_2_to_3)[version - 1 :]:
        state = step(state)
    return state


def upgrade_rule(state: Mapping[str, Any], version: int) -> Mapping[str, Any]:
    """Return a rule's state in the current format. Before format 3, it could lack some keys."""
    if version < 3:
        absent = dict.fromkeys(("goal", "score_type", "class_names", "review_from", "prevalence"))
        state = {**absent, **state, "format": 3}
    return state


def _report_1_to_2(state: tuple[Any, ...]) -> dict[str, Any]:
    dataset, chosen, threshold = state
    return {"format": 2, "dataset": _part_1_to_2(dataset), "chosen": chosen, "threshold": threshold}


def _part_1_to_2(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_part_1_to_2, value))
    if not isinstance(value, Format1Object):
        return value
    attributes = vars(value)
    # Without weights, a tally's sums were one array, of which joblib loads three equal copies.
    if value.part == "tally" and all(
        np.array_equal(attributes["rows"], x) for x in attributes.values()
    ):
        return {"part": "unweighted tally", "rows": attributes["rows"]}
    return {"part": value.part} | {
        _RENAMED_IN_FORMAT_2.get(name, name): _part_1_to_2(attribute)
        for name, attribute in attributes.items()
        if name != "total"  # a dataset's cached property
    }


def _report_2_to_3(state: dict[str, Any]) -> dict[str, Any]:
    return {"goal": None, **state, "format": 3, "dataset": _part_2_to_3(state["dataset"])}


def _part_2_to_3(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_part_2_to_3, value))
    if not isinstance(value, dict):
        return value
    stored = {key: _part_2_to_3(item) for key, item in value.items()}
    if stored["part"] == "origin" and stored["folds"] is not None:
        stored["is_pooled"] = True  # the oldest pickles show a cross-validation only by its folds
    return _REQUIRED_IN_FORMAT_3.get(stored["part"], {}) | stored
