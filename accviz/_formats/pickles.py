"""The state that a `Report`, `Comparison`, `ReviewZone` or `DecisionRule` pickles as.

A state is versioned plain data: built-in types, the arrays and tables of NumPy and pandas, and any
pictures as the user passed them. It names no private class, and all its keys are declared here, so
the classes of `_data/` are free to change.

To add, remove or redefine a key after a release, raise `FORMAT`, add a step to `migrations.py`, and
keep a sample in `tests/samples/`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.low_confidence import DEFAULT_SHARE
from accviz._analyses.study import Study
from accviz._analyses.zone import Zone
from accviz._analyses.zone.goal import read_zone_goal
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
from accviz._data.origin import FrozenRule, Origin
from accviz._data.tally import Tally
from accviz._errors import InputError
from accviz._formats.migrations import upgrade_report, upgrade_rule
from accviz._formats.rule_file import RULE_KEYS
from accviz._inputs.columns.pictures import without_damaged
from accviz._inputs.labels.positive_class import is_only_sorted_last

FORMAT = 3


@dataclass(frozen=True)
class PartSchema:
    """How one class of `_data/` is stored: as a dict of `keys`, with its name under "part".

    A key holds the field of the same name, unless `renamed` maps it to another. So when a field is
    renamed, its key stays as it is, and `renamed` gains an entry.
    """

    constructor: Callable[..., Any]
    keys: tuple[str, ...]
    renamed: Mapping[str, str] = field(default_factory=dict)

    @property
    def field_of_key(self) -> dict[str, str]:
        """The name of the field that each stored key holds."""
        return {key: self.renamed.get(key, key) for key in self.keys}


SCHEMA = {
    "dataset": PartSchema(
        Dataset,
        ("task", "classes", "true", "predicted", "scores", "weights", "rows", "origin", "groups",
         "subgroups", "reweighting", "label_thresholds", "fold_of_row", "training"),
    ),
    "classes": PartSchema(
        Classes,
        ("labels", "names", "positive", "declared", "columns", "positive_is_named", "off_list",
         "positive_is_guessed", "positive_is_turned", "positive_is_by_score_name"),
    ),
    "scores": PartSchema(
        Scores,
        ("values", "kind", "declared", "detail", "negative", "overruled", "share_overruled", "grid",
         "means"),
    ),
    "score matrix": PartSchema(ScoreMatrix, ("values", "column_of")),
    "score digest": PartSchema(
        ScoreDigest, ("log_loss", "brier", "rank_weights", "one_vs_rest", "variances")
    ),
    "rows": PartSchema(Rows, ("index", "features", "places", "n_given", "pictures", "prices")),
    "pictures": PartSchema(Pictures, ("sources", "of_row", "folder")),
    "subgroups": PartSchema(Subgroups, ("name", "codes", "values", "is_over_time", "block_of_row")),
    "origin": PartSchema(
        Origin,
        ("title", "model", "method", "folds", "fold_sizes", "most_tests", "singled_out", "dropped",
         "given", "is_pooled", "splits_groups", "is_one_vs_rest", "score_columns", "misaligned",
         "ignored", "ignored_labels", "given_as", "scores_resemble", "n_sequences", "guessed_from",
         "is_frozen", "outliers", "rule"),
        renamed={"most_tests": "max_times_tested"},
    ),
    "frozen rule": PartSchema(FrozenRule, ("threshold", "review_from", "metrics", "prices")),
    "reweighting": PartSchema(Reweighting, ("prevalence", "factors", "had_weights")),
    "tally": PartSchema(Tally, ("rows", "weight", "square"), renamed={"square": "squared_weight"}),
    # Its three sums are one array. joblib would load three copies, which would pass for weights.
    "unweighted tally": PartSchema(Tally.of_rows, ("rows",)),
}  # fmt: skip
_PART_OF_CLASS = {schema.constructor: part for part, schema in SCHEMA.items()}


class StoredReport(NamedTuple):
    """What a report's pickle holds."""

    dataset: Dataset
    given_threshold: float | None  # the one that the report was built with
    threshold: float | None  # the current one, or None where there is no slider
    goal: Any
    low_confidence_share: float


def report_state(
    dataset: Dataset,
    given_threshold: float | None,
    threshold: float | None,
    goal: Any = None,
    low_confidence_share: float = DEFAULT_SHARE,
) -> dict[str, Any]:
    """Return the state that a report pickles as. The arguments are those of `StoredReport`."""
    return {
        "format": FORMAT,
        "dataset": _encode(dataset),
        "chosen": given_threshold,
        "threshold": threshold,
        "goal": goal,
        "low_confidence_share": low_confidence_share,
    }


def read_report_state(state: Any) -> StoredReport:
    """Return what a report's pickle holds, from a state of any format."""
    version = _readable_version(state, "Report")
    state = upgrade_report(state, version)
    dataset = _decode(state["dataset"])
    # Older formats do not say whether the positive class was a guess, so today's rule decides.
    if version < 3 and is_only_sorted_last(dataset):
        dataset = replace(dataset, classes=replace(dataset.classes, positive_is_guessed=True))
    return StoredReport(
        dataset=dataset,
        given_threshold=state["chosen"],
        threshold=state["threshold"],
        goal=state["goal"],
        low_confidence_share=state.get("low_confidence_share", DEFAULT_SHARE),
    )


def comparison_state(comparison: PairedComparison) -> dict[str, Any]:
    """Return the state that a comparison pickles as: its reports' states, its metric and goal."""
    reports = {
        name: report_state(
            report.dataset,
            report.study.given_threshold,
            report.current if report.study.has_slider else None,
            report.goal and report.goal.as_given,
        )
        for name, report in comparison.reports.items()
    }
    goal = comparison.asked_goal and comparison.asked_goal.as_given
    return {"format": FORMAT, "reports": reports, "metric": comparison.asked_metric, "goal": goal}


def read_comparison_state(state: Mapping[str, Any]) -> tuple[dict[str, StoredReport], Any, Any]:
    """Return the reports, the metric and the goal that a comparison's pickle holds."""
    _readable_version(state, "Comparison")
    reports = {name: read_report_state(report) for name, report in state["reports"].items()}
    return reports, state["metric"], state["goal"]


def zone_state(zone: Zone) -> dict[str, Any]:
    """Return the state that a `ReviewZone` pickles as."""
    return {
        "format": FORMAT,
        "dataset": _encode(zone.study.dataset),
        "thresholds": (zone.low, zone.high),
        "goal": zone.goal.as_given,
    }


def read_zone_state(state: Mapping[str, Any]) -> Zone:
    """Return the zone that a state describes."""
    _readable_version(state, "ReviewZone")
    goal = read_zone_goal(Study(_decode(state["dataset"])), state["goal"])
    return Zone(goal, *state["thresholds"])


def rule_state(rule: object) -> dict[str, Any]:
    """Return the state that a `DecisionRule` pickles as."""
    return {"format": FORMAT} | {key: getattr(rule, key) for key in RULE_KEYS}


def read_rule_state(state: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of a `DecisionRule`, from a state of any format."""
    state = upgrade_rule(state, _readable_version(state, "DecisionRule"))
    return {key: state[key] for key in RULE_KEYS}


def _readable_version(state: Any, class_name: str) -> int:
    """Return a state's format version, or refuse one that is too new. Format 1 stored none."""
    version: int = state.get("format", 1) if isinstance(state, Mapping) else 1
    if version > FORMAT:
        raise InputError(
            None,
            f"This {class_name} was pickled in format version {version}, which is newer than this "
            f"accviz reads ({FORMAT}).",
            "Upgrade accviz.",
        )
    return version


def _encode(value: Any) -> Any:
    """Return a value as plain data, with a dict in place of each object that `SCHEMA` declares."""
    if isinstance(value, tuple):
        return tuple(map(_encode, value))
    if (part := _PART_OF_CLASS.get(type(value))) is None:
        return value
    if isinstance(value, Tally) and not value.weighted:
        part = "unweighted tally"
    if isinstance(value, Pictures):
        value = without_damaged(value)
    fields = SCHEMA[part].field_of_key.items()
    return {"part": part} | {key: _encode(getattr(value, name)) for key, name in fields}


def _decode(value: Any) -> Any:
    """Return plain data of the current format as the objects that `SCHEMA` declares."""
    if isinstance(value, tuple):
        return tuple(map(_decode, value))
    if not isinstance(value, dict):
        return value
    schema = SCHEMA[value["part"]]
    fields = schema.field_of_key.items()
    return schema.constructor(**{name: _decode(value[key]) for key, name in fields})
