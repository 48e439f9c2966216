"""Find the classes or subgroups that the brackets of a requirement name."""

from dataclasses import dataclass

from accviz._analyses.class_estimates import OF_NEGATIVE_CLASS
from accviz._analyses.subgroups.partition import Partition, Subgroup
from accviz._analyses.sweep import ThresholdSweep
from accviz._errors import InputError, listing, suggestion
from accviz._findings.requirements.parsing import Requirement
from accviz._metrics.table import METRICS
from accviz._text.phrases import Keyword

EVERY = "*"
_PASS_BY = "For a subgroup, pass its column as ", Keyword("by"), "."


@dataclass(frozen=True)
class Scope:
    """What one row of a check is about: a class by its position, a subgroup, or else all rows."""

    requirement: Requirement
    position: int | None = None
    partition: Partition | None = None
    subgroup: Subgroup | None = None


def scopes_of(requirement: Requirement, sweep: ThresholdSweep) -> list[Scope]:
    """Return the rows of a check that a requirement stands for.

    A name in quotation marks is never a star or a column.
    """
    if (typed := requirement.selector) is None:
        return [Scope(requirement)]
    if typed.strip() == EVERY:
        return _every_class(requirement, sweep)
    classes, columns = sweep.dataset.classes, sweep.dataset.subgroups
    position_of = {name: i for i, name in enumerate(classes.names)}
    position_of |= {str(label): i for i, label in enumerate(classes.labels)}
    position = next((position_of[name] for name in _spellings(typed) if name in position_of), None)
    for index, column in enumerate(columns):
        if (value := _value_after(str(column.name), typed)) is None:
            continue
        own = Partition(sweep.study.counter, column)
        found = _subgroups(requirement, value, own, sweep.study.partitions.tested[index])
        if position is None and not found:
            cause = f"{requirement.text!r} names no subgroup of {column.name!r}."
            names = [subgroup.name for subgroup in own.subgroups]
            raise InputError("requirement", cause, suggestion(value, names))
        if position is None:
            return found
        if found:
            raise InputError(
                "requirement",
                f"{requirement.text!r} names both a class and a subgroup.",
                f'Write ["{typed}"] for the class, or [{column.name}="{value}"] for the subgroup.',
            )
    if position is not None:
        return [Scope(_of_one_class(requirement), position)]
    cure = f"Before the =, name one of the columns {listing(column.name for column in columns)}."
    raise InputError(
        "requirement",
        f"{requirement.text!r} names no class{' or subgroup' * ('=' in typed)}.",
        suggestion(typed, classes.names),
        "" if "=" not in typed else cure if columns else _PASS_BY,
    )


def name_of_whole(scope: Scope, sweep: ThresholdSweep) -> str | None:
    """Return the report's own name for the required metric, or None if only a class has it.

    Of two classes, the negative one's recall is the report's specificity, for example.
    """
    metric, positive = scope.requirement.metric, sweep.dataset.classes.positive
    if scope.position in (None, positive):
        return metric
    return None if positive is None else OF_NEGATIVE_CLASS.get(metric)


def _every_class(requirement: Requirement, sweep: ThresholdSweep) -> list[Scope]:
    """List every class that has true rows, or that the user or the model lists."""
    dataset, requirement = sweep.dataset, _of_one_class(requirement)
    has_rows = sweep.study.undeferred.confusion.support.rows[:, 0] > 0
    is_class = has_rows | (dataset.knows_its_classes & ~dataset.is_ignored)
    names = enumerate(dataset.classes.names)
    return [
        Scope(requirement.about(name), i) for i, name in names if is_class[i] or not is_class.any()
    ]


def _of_one_class(requirement: Requirement) -> Requirement:
    """Refuse a metric that no single class has."""
    of_a_class = [
        name
        for name, metric in METRICS.items()
        if (metric.is_of_one_class and not metric.is_money) or name == "roc_auc"
    ]
    if requirement.metric not in of_a_class:
        cause = (
            f"{requirement.text!r} cannot be checked, since a single class has no "
            f"{requirement.metric}."
        )
        raise InputError("requirement", cause, f"Choose from {listing(of_a_class)}.")
    return requirement


def _subgroups(
    requirement: Requirement, value: str, own: Partition, pooled: Partition
) -> list[Scope]:
    if value.strip() == EVERY:
        return [
            Scope(requirement.about(f"{pooled.name}={subgroup.name}"), None, pooled, subgroup)
            for subgroup in pooled.subgroups
        ]
    matches = (
        Scope(requirement, None, partition, subgroup)
        for name in _spellings(value)
        for partition in (own, pooled)  # the second may have longer periods
        for subgroup in partition.subgroups
        if name in (subgroup.name, str(subgroup.value))
    )
    return list(filter(None, [next(matches, None)]))


def _value_after(column: str, typed: str) -> str | None:
    """Return what follows "column=" in some text. Either side may hold an equals sign too."""
    *before, value = typed.split("=", column.count("=") + 1)
    return value if before and column in _spellings("=".join(before)) else None


def _spellings(typed: str) -> list[str]:
    """Return a name as it was typed, without spaces around it, and without quotation marks."""
    bare = typed.strip()
    is_quoted = len(bare) > 1 and bare[0] + bare[-1] in ('""', "''", "“”")
    return [typed, bare, *[bare[1:-1]] * is_quoted]
