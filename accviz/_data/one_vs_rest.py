"""Turn one class or label of a dataset into a binary problem."""

from dataclasses import replace

import numpy as np

from accviz._arrays import Array
from accviz._data.classes import Classes
from accviz._data.dataset import Dataset, ScoreDigest, ScoreMatrix, Scores
from accviz._data.origin import FrozenRule
from accviz._errors import InputError


def one_vs_rest(dataset: Dataset, position: int) -> Dataset:
    """Return the dataset in which `True` is this class, and `False` is all the others."""
    name = dataset.classes.names[position]
    columns: tuple[bool, ...] = (False, True)
    if len(dataset.classes) == 2:  # a rule will meet the two columns in the user's order
        columns = tuple(
            label == dataset.classes.labels[position] for label in dataset.classes.columns
        )
    classes = Classes(
        (False, True), (f"not {name}", name), positive=1, columns=columns, positive_is_named=True
    )
    title = ": ".join(filter(None, [dataset.origin.title, f"{name} against the rest"]))
    origin = replace(
        dataset.origin, title=title, method=None, folds=None, fold_sizes=None, is_one_vs_rest=True
    )
    origin = replace(
        origin, scores_resemble=None, guessed_from=None, rule=_rule_of(dataset, position)
    )
    if origin.given_as == "logits" and dataset.task == "multiclass":
        origin = replace(origin, given_as=None)  # one logit does not give this class's probability
    if dataset.task == "multiclass" and dataset.has_class_scores:
        origin = replace(origin, singled_out="one of many")
    elif dataset.task == "binary" and dataset.classes.positive != position:
        origin = replace(origin, singled_out="negative class")
        dataset = replace(
            dataset, reweighting=dataset.reweighting and dataset.reweighting.turned_round()
        )
    detail = dataset.scores and dataset.scores.detail
    if isinstance(detail, ScoreDigest) and detail.one_vs_rest:
        return replace(detail.one_vs_rest[position], classes=classes, origin=origin)

    is_multilabel = dataset.task == "multilabel"
    true = dataset.true[:, position] if is_multilabel else dataset.true == position
    scores = _scores_of(dataset, position) if dataset.has_class_scores else None
    predicted = None
    if scores is None and (given := dataset.predicted) is not None:
        predicted = (given[:, position] if is_multilabel else given == position).astype(np.int8)
    return replace(
        dataset,
        task="binary",
        classes=classes,
        true=true.astype(np.int8),
        predicted=predicted,
        scores=scores,
        origin=origin,
        label_thresholds=None,
        training=None,
    )


def _rule_of(dataset: Dataset, position: int) -> FrozenRule | None:
    """Return the part of a frozen rule that decides on one class or label alone, if any does."""
    rule = dataset.origin.rule
    if rule is None or dataset.task != "multilabel":
        return rule if dataset.task == "binary" and position == dataset.classes.positive else None
    threshold = rule.threshold
    return FrozenRule(threshold[position] if isinstance(threshold, tuple) else threshold)


def with_other_class_positive(dataset: Dataset, predicted: Array) -> Dataset:
    """Return the same decisions and ranking, where the negative one of two classes is positive."""
    classes, scores = dataset.classes, dataset.scores
    assert classes.positive is not None
    if scores is not None and dataset.task == "binary":
        if scores.negative is not None:
            scores = replace(scores, values=scores.negative, negative=scores.values)
        else:  # in float64, so that scores near 0 do not tie
            values = scores.values.astype(np.float64)
            scores = replace(scores, values=-values if scores.kind == "margin" else 1 - values)
    return replace(
        dataset,
        classes=replace(classes, positive=1 - classes.positive),
        predicted=predicted,
        scores=scores,
        reweighting=dataset.reweighting and dataset.reweighting.turned_round(),
        training=None,
    )


def _scores_of(dataset: Dataset, position: int) -> Scores | None:
    scores = dataset.scores
    if scores is None or position == dataset.classes.positive:
        return scores
    if isinstance(scores.detail, ScoreMatrix):
        values = scores.detail.values[:, scores.detail.column_of[position]]
    elif dataset.task == "multilabel":
        values = scores.values[:, position]
    else:
        if dataset.rows is None:  # bins do not mirror exactly
            raise InputError(
                "one_vs_rest",
                "of the negative class needs the rows themselves, and a lazy frame gives only "
                "counts.",
                "Build a report with pos_label= and that class's scores.",
            )
        values = -scores.values if scores.kind == "margin" else 1 - scores.values
        values = values if scores.negative is None else scores.negative
    return Scores(np.ascontiguousarray(values), scores.kind, scores.declared)
