"""Findings on the classes and subgroups in which a later model is worse than the first."""

from collections.abc import Callable, Sequence

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.changes import ChangeT, ClassChange, SubgroupChange
from accviz._analyses.comparison.class_in_subgroup import ClassInSubgroupChange
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.weak_classes import MOST_NAMED
from accviz._data.dataset import MIN_ROWS
from accviz._findings.comparison.figures import before_and_after, title_of
from accviz._text.phrases import InPython, Keyword, Phrase
from accviz._text.wording import (
    Remark,
    amount,
    counted,
    in_words,
    portion,
    quoted,
    sentences,
)

CLASS_REGRESSED, SUBGROUP_REGRESSED = "class-regressed", "subgroup-regressed"


def class_regressed(
    comparison: PairedComparison, losses: Sequence[ClassChange], changes: Sequence[ClassChange]
) -> Remark:
    """Warn of one later model's `losses`, given from the worst. `changes` has every class's."""
    first, worst = comparison.models[0], losses[0]
    detail = _detail(losses, lambda change: f"on {first.sweep.class_name(change.position)}")
    return Remark(
        "warning",
        recall_against_first(first, worst),
        sentences(detail, gain_in_return(first, worst, changes)),
        how=_how_to_list_rows(comparison, worst),
    )


def _how_to_list_rows(
    comparison: PairedComparison, change: ClassChange | ClassInSubgroupChange
) -> Phrase:
    label = comparison.models[0].sweep.dataset.classes.labels[change.position]
    is_last = change.model is comparison.models[-1]
    of_model = "" if is_last else (", ", Keyword("model", change.model.name))
    call = 'comparison.rows("broken"', of_model, ", ", Keyword("true", label), ")"
    return InPython(("List the broken rows of that class with ", call, "."))


def recall_against_first(first: ComparedModel, change: ClassChange) -> str:
    """Return a sentence on how much of a class a later model finds, and how much the first does."""
    return (
        f"{quoted(change.model.name)} finds {portion(change.after)} of "
        f"{first.sweep.class_name(change.position)}, while {quoted(first.name)} finds "
        f"{portion(change.before)}."
    )


def gain_in_return(first: ComparedModel, loss: ClassChange, changes: Sequence[ClassChange]) -> str:
    """Return a sentence on what the other of two classes gains, since a threshold trades them."""
    for change in changes if first.sweep.dataset.classes.roles else ():
        if change.model is loss.model and change.loss < 0:
            return (
                f"In return, {quoted(change.model.name)} finds {portion(change.after)} of "
                f"{first.sweep.class_name(change.position)}, up from {portion(change.before)}."
            )
    return ""


def subgroup_regressed(comparison: PairedComparison, losses: Sequence[SubgroupChange]) -> Remark:
    """Warn of one challenger's regressions by subgroup. The headline is on the first of them."""
    first, worst = comparison.models[0], losses[0]

    def place_of(change: SubgroupChange) -> str:
        if isinstance(change, ClassInSubgroupChange):
            return f"in the recall of {first.sweep.class_name(change.position)} {_where(change)}"
        return _where(change)

    how: Phrase = InPython("See every subgroup with comparison.breakdown().")
    metric = title_of(first, worst.metric)
    if isinstance(worst, ClassInSubgroupChange):  # which the breakdown does not show
        how = _how_to_list_rows(comparison, worst)
        metric = f"the recall of {first.sweep.class_name(worst.position)}"
    before, after = before_and_after(worst)
    values = "" if worst.is_private else f": {metric} is {after}, against {before}"
    return Remark(
        "warning",
        f"{quoted(worst.model.name)} is worse than {quoted(first.name)} {_where(worst)}{values}.",
        _detail(losses, place_of),
        how=how,
    )


def _where(change: SubgroupChange) -> str:
    if change.subgroup.is_pool:
        return f"where {change.partition.name} has a rare value (under {MIN_ROWS} rows each)"
    return f"where {change.partition.name} is {quoted(change.subgroup.name)}"


def _detail(losses: Sequence[ChangeT], place_of: Callable[[ChangeT], str]) -> str:
    worst, *others = losses
    also = [
        place_of(change)
        + f" (from {' to '.join(before_and_after(change))})" * (not change.is_private)
        for change in others[: MOST_NAMED - 1]
    ]
    return sentences(
        f"Of those {counted(worst.n, 'row')}, {quoted(worst.model.name)} breaks "
        f"{amount(worst.broken)} and fixes {amount(worst.fixed)}.",
        f"It is also worse {in_words(also, total=len(others))}." if others else "",
        f"{'These losses are' if others else 'The loss is'} statistically significant.",
    )
