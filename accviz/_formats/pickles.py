"""The state that a `Report` or a `DecisionRule` pickles as: versioned plain data.

From format 2, it holds only built-in types and the arrays and tables of NumPy and pandas, so
accviz's own classes are free to move. Format 1 held the classes of `_PARTS`, which must therefore
stay importable from the modules where they now are. Format 3 also says how the positive class was
chosen, and the share of the low-confidence slice.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._data.classes import Classes
from accviz._data.dataset import (
    Dataset,
    Pictures,
    Reweighting,
    Rows,
    ScoreDigest,
    ScoreMatrix,
    Scores,
    Subgroups,
)
from accviz._data.origin import Origin
from accviz._data.tally import Tally
from accviz._errors import InputError
from accviz._formats.rule_file import OPTIONAL
from accviz._inputs.columns.pictures import without_damaged
from accviz._inputs.labels.positive_class import is_only_sorted_last

FORMAT = 3

# The name under which each part of a dataset is stored.
_PARTS: dict[str, Any] = {
    "dataset": Dataset,
    "classes": Classes,
    "scores": Scores,
    "score matrix": ScoreMatrix,
    "score digest": ScoreDigest,
    "rows": Rows,
    "pictures": Pictures,
    "subgroups": Subgroups,
    "origin": Origin,
    "reweighting": Reweighting,
    "tally": Tally,
    "unweighted tally": Tally.of_rows,
}
_NAMES = {part: name for name, part in _PARTS.items()}
_FIELD_OF_KEY = {
    "square": "squared_weight",
    "most_tests": "max_times_tested",
    "dealt": "assigned_clusters",
    "by_batch": "by_cluster",
}
_KEY_OF_FIELD = {field: key for key, field in _FIELD_OF_KEY.items()}
_RENAMED = {"recast": "singled_out", "against_rest": "one_vs_rest", **_FIELD_OF_KEY}


def report_state(
    dataset: Dataset,
    given: float | None,
    threshold: float | None,
    goal: Any = None,
    share: float = DEFAULT_SHARE,
) -> dict[str, Any]:
    """Give a report's data, its first and current threshold, its goal and its slice's share."""
    state = {"dataset": _plain(dataset), "chosen": given, "threshold": threshold, "goal": goal}
    return {"format": FORMAT, **state, "low_confidence_share": share}


def read_report_state(state: Any) -> tuple[Dataset, float | None, float | None, Any, float]:
    """Return the dataset, first and current threshold, goal and share, from any format."""
    if isinstance(state, tuple):  # format 1
        state = report_state(*state) | {"format": 1}
    _check_format(state, "Report")
    dataset = _built(state["dataset"])
    if dataset.origin.folds is not None:  # which is all that older pickles say of it
        dataset = replace(dataset, origin=replace(dataset.origin, is_pooled=True))
    if state["format"] < 3 and is_only_sorted_last(dataset):  # it keeps that class, as a guess
        dataset = replace(dataset, classes=replace(dataset.classes, positive_is_guessed=True))
    share = state.get("low_confidence_share", DEFAULT_SHARE)
    return dataset, state["chosen"], state["threshold"], state.get("goal"), share


def rule_state(values: Mapping[str, Any]) -> dict[str, Any]:
    """Give a rule's fields, which are plain as they are."""
    return {"format": FORMAT, **values}


def read_rule_state(state: Mapping[str, Any]) -> dict[str, Any]:
    """Give them back. Format 1 had no optional fields, and no version."""
    _check_format(state, "DecisionRule")
    return dict.fromkeys(OPTIONAL) | {
        name: value for name, value in state.items() if name != "format"
    }


def _check_format(state: Mapping[str, Any], noun: str) -> None:
    if (version := state.get("format", 1)) > FORMAT:
        raise InputError(
            None,
            f"This {noun} was pickled in format version {version}, which is newer than this accviz "
            f"reads ({FORMAT}).",
            "Upgrade accviz.",
        )


def _plain(value: Any) -> Any:
    if isinstance(value, Tally) and not value.weighted:  # joblib would make three arrays of one
        return {"part": "unweighted tally", "rows": value.rows}
    value = without_damaged(value) if isinstance(value, Pictures) else value
    if type(value) in _NAMES:
        own = {_RENAMED.get(name, name): each for name, each in vars(value).items()}
        kept = [field.name for field in fields(value) if field.name in own]
        return {
            "part": _NAMES[type(value)],
            **{_KEY_OF_FIELD.get(name, name): _plain(own[name]) for name in kept},
        }
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value


def _built(value: Any) -> Any:
    if isinstance(value, dict):
        own = {str(_FIELD_OF_KEY.get(name, name)): _built(each) for name, each in value.items()}
        return _PARTS[own.pop("part")](**own)
    return tuple(map(_built, value)) if isinstance(value, tuple) else value
