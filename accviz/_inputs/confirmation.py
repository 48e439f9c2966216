"""Read new rows for a frozen decision rule, which settles the classes and the kind of score."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from accviz._arrays import Label
from accviz._data.dataset import Dataset, ScoreKind
from accviz._errors import InputError, listing
from accviz._inputs.arguments import Arguments
from accviz._inputs.assemble import Source, assemble, read_targets
from accviz._inputs.columns.prices import PER_ROW
from accviz._inputs.labels.class_options import read_ignored
from accviz._inputs.labels.codes import Labels
from accviz._inputs.new_scores import NewScores
from accviz._text.phrases import InPython


def read_for_rule(reader: NewScores, arguments: Arguments) -> Dataset:
    """Return the dataset in which the rule's threshold decides exactly as `predict` does."""
    _refuse_contradictions(reader, arguments)
    try:
        values, labels = replace(reader, keeps_gaps=True).in_order(
            arguments.y_score, arguments.confidence
        )
    except InputError as error:  # which speaks of `predict`'s argument
        name = "y_score" if error.argument == "scores" else error.argument
        raise InputError(name, error.cause, *error.cures) from None
    classes = reader.classes
    kind: ScoreKind = "margin" if reader.kind == "margin" else "probability"
    columns = classes.labels if reader.task == "multilabel" else classes.columns
    scores: Any = values
    if isinstance(arguments.y_score, pd.Series | pd.DataFrame) and len(arguments.y_score) == len(
        values
    ):
        scores = pd.DataFrame(values, arguments.y_score.index)  # so that its index is checked
        scores = scores[0].rename(None) if values.ndim == 1 else scores.set_axis(columns, axis=1)
    answers: dict[str, Any] = {"y_score": scores, "confidence": None, "score_kind": kind}
    if labels is not None:  # read as margins, so that two classes keep their confidence floor
        answers = {"y_score": None, "y_pred": labels, "confidence": scores, "score_kind": "margin"}
    unknown = _unknown_classes(reader, arguments)
    names = arguments.class_names
    dataset = assemble(
        replace(
            arguments,
            **answers,
            classes=classes.labels + unknown,
            pos_label=arguments.pos_label if classes.positive is None else classes.pos_label,
            class_names=classes.name_of or None if names is None else names,
            task=reader.task,
        ),
        Source(fitted=columns if values.ndim == 2 and reader.task != "multilabel" else None),
    )
    given_as = "logits" if reader.kind == "logit" else dataset.origin.given_as
    return replace(
        dataset,
        scores=replace(dataset.require_scores("from_rule"), kind=kind),
        # A label that the rule lacks may be padding or a misspelling, which findings should see.
        classes=replace(dataset.classes, declared=not unknown),
        origin=replace(dataset.origin, given_as=given_as, method=reader.method),
    )


def _refuse_contradictions(reader: NewScores, arguments: Arguments) -> None:
    """Refuse an option that the rule settles, unless it says the same."""
    classes, listed = reader.classes, arguments.classes
    is_same = {
        "y_pred": arguments.y_pred is None,
        "task": arguments.task in (None, reader.task),
        "score_kind": arguments.score_kind in ("auto", reader.kind),
        "classes": listed is None
        or (pd.api.types.is_list_like(listed) and list(listed) == list(classes.labels)),
        "pos_label": classes.positive is None
        or (
            pd.api.types.is_scalar(arguments.pos_label)
            and arguments.pos_label
            in (None, classes.pos_label, classes.name_of.get(classes.labels[classes.positive]))
        ),
    }
    for name, agrees in is_same.items():
        if not agrees:
            raise InputError(
                name, "is set by the rule, which has a different value.", "Leave it out."
            )


def _unknown_classes(reader: NewScores, arguments: Arguments) -> tuple[Label, ...]:
    """Return the true labels that a multiclass rule can never give. A binary rule refuses any."""
    known = reader.classes.labels
    true = reader.task != "multilabel" and read_targets(arguments.y_true, "y_true", known)
    if not isinstance(true, Labels):
        return ()
    unknown = sorted(set(true.values) - {*known, *read_ignored(arguments.ignore)}, key=str)
    is_other_type = any(isinstance(label, str) != isinstance(known[0], str) for label in unknown)
    if is_other_type or (unknown and reader.task == "binary"):
        raise InputError(
            "y_true",
            f"contains {listing(unknown)}, but the rule's classes are {listing(known)}.",
            "Write the labels as they were when the rule was chosen.",
        )
    return tuple(unknown)


def goal_for_rule(recorded: Mapping[str, Any] | None, given: Any, flag: str) -> Any:
    """Return the goal to judge a rule by: the one that it recorded, unless the user gives one.

    A rule holds no column of prices. A goal that gives only such columns completes the rule's own,
    and so does one that gives only a reviewer's accuracy.
    """
    prices = (recorded or {}).get("cost")
    prices = prices if isinstance(prices, Mapping) else {}
    by_row = [cell for cell, price in prices.items() if isinstance(price, str)]
    new = given.get("cost") if isinstance(given, Mapping) else None
    if recorded and isinstance(new, Mapping) and by_row and set(new) <= set(by_row):
        given = {**recorded, **given, "cost": {**prices, **new}}
    if isinstance(given, Mapping) and set(given) == {"reviewer_accuracy"}:
        given = {**(recorded or {}), **given}
    goal = recorded if given is None else given
    cost = goal.get("cost") if isinstance(goal, Mapping) else None
    for cell, price in cost.items() if isinstance(cost, Mapping) else ():
        if isinstance(price, str) and price == PER_ROW:
            raise InputError(
                "rule",
                f"was chosen with a price of {cell!r} for each row, but does not store those "
                "prices.",
                InPython(
                    "Pass the prices of the new rows, as in "
                    f'goal={{"cost": {{"{cell}": prices}}}}.',
                    f"Name their column, as in {flag} cost.{cell}=COL.",
                ),
            )
    return goal


def recorded_prices(goal: Mapping[str, Any] | None) -> tuple[tuple[str, float], ...]:
    """Return a goal's prices as `FrozenRule` holds them, in order, with NaN for each column."""
    prices = (goal or {}).get("cost")
    pairs = sorted(prices.items()) if isinstance(prices, Mapping) else []
    return tuple((cell, x if isinstance(x, int | float) else math.nan) for cell, x in pairs)
