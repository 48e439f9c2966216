"""Findings that point to a slip in what was passed, not to a fault in the model."""

import numpy as np

from accviz._analyses.study import Study
from accviz._errors import listing
from accviz._inputs.dataset import Dataset
from accviz._wording import Remark, decimal, in_words, quoted


def scores_inverted(study: Study) -> Remark | None:
    """The scores rank the classes backwards."""
    area = study.score_metrics.get("roc_auc")
    if area is None or not area.high < 0.5:
        return None
    origin = study.dataset.origin
    if origin.is_pooled:
        # Each fold's model leans away from the class that its test rows took, so pooled scores can
        # rank backwards when no fold's do.
        by_fold = None if origin.folds is None else origin.folds.get("test_roc_auc")
        if by_fold is None or not by_fold.max() < 0.5:
            return None
    headline = f"The scores point the wrong way: ROC AUC is {decimal(float(area.value))}"
    return _slip(f"{headline}, and guessing scores 0.5.", *_turning_round(study.dataset))


def _turning_round(dataset: Dataset) -> tuple[str, str]:
    """Give the likely cause of inverted scores, and the cure for the call that the user made."""
    origin, classes, scores = dataset.origin, dataset.classes, dataset.require_scores("ROC AUC")
    if origin.model is not None:
        return (
            "The truth may be coded otherwise than in training.",
            "Check how y is coded, and that it is in the order of X.",
        )
    cause = "They may be another class’s."
    if origin.is_one_vs_rest:
        return cause, "Check y_score in the report that this one came from."
    if classes.positive is None:
        return cause, "Check that each column of y_score is the right class’s."
    if origin.score_columns == "by classes":
        return cause, f"If the two columns are swapped, pass classes={list(classes.columns[::-1])}."
    if origin.score_columns or scores.negative is not None:
        return cause, "Swap the numbers in the two columns of y_score."
    return (
        f"They are read as those of {quoted(classes.names[classes.positive])}.",
        f"Pass that class’s scores, or pos_label={classes.labels[1 - classes.positive]!r}.",
    )


def _slip(headline: str, detail: str = "", how: str = "") -> Remark:
    return Remark("warning", headline, detail, how=how, under_goal="leads")


def labels_differ(study: Study) -> Remark | None:
    """Truth and predictions seem to be coded differently."""
    if pair := study.respelt_labels:
        return _slip(
            f"The labels {pair[0]!r} and {pair[1]!r} differ only by case, spaces or stray marks.",
            "They are counted as two classes. If they are one, spell them alike.",
            "For example, use .str.strip().str.lower().",
        )
    if study.miscoded_labels is None:
        return None
    true, predicted = study.miscoded_labels
    return _slip(
        f"Truth and predictions seem to be coded differently: the truth has "
        f"{listing(sorted(true), 5)}, and the predictions have {listing(sorted(predicted), 5)}.",
        "Map one onto the other.",
        "If these really are all the classes, list them in classes=.",
    )


def index_mismatch(study: Study) -> Remark | None:
    """Two pandas inputs may not line up by position."""
    if (pair := study.dataset.origin.misaligned) is None:
        return None
    return _slip(
        f"{pair[0]} and {pair[1]} differ in their index or its order, and rows pair by position.",
        "Truth and predictions may then be those of different rows.",
        "If the indexes name the same rows, align them first, with .loc or .reindex. If the "
        "order is right as it is, call .reset_index(drop=True) on both.",
    )


def scores_disagree(study: Study) -> Remark | None:
    """No threshold gives the user's own predictions."""
    if study.dataset.scores is None or study.has_slider or study.dataset.label_thresholds:
        return None
    return _slip(
        "No threshold on the scores gives these predictions, so there is no slider.",
        "This report judges the predictions. Check that both come from one model and the same "
        "rows.",
        f"To judge the scores, with a slider, pass threshold={study.dataset.scores.natural_cut:g}.",
    )


def groups_split(study: Study) -> Remark | None:
    """Cross-validation trained on the groups that it tested."""
    if not study.dataset.origin.splits_groups:
        return None
    return _slip(
        "Some groups are on both sides of a split, so the model had seen them.",
        "These figures, and any promise, may not hold for new groups.",
        "Pass a number of folds as cv=, or a splitter that keeps groups whole.",
    )


def class_absent(study: Study) -> Remark | None:
    """A known class has no true rows."""
    names = study.dataset.classes.names
    if len(names) == 1:
        return Remark(
            "warning",
            f"There is only one class, {quoted(names[0])}.",
            "Any model that always answers it is perfect here. Judge rows of every class.",
        )
    support = study.undeferred.confusion.support[:, 0]
    absent = np.flatnonzero(support.weight == 0)
    if not len(absent):
        return None
    listed = in_words([quoted(names[position]) for position in absent[:3]], total=len(absent))
    has, it = ("has", "it") if len(absent) == 1 else ("have", "them")
    lack, cure, how = "no true rows", f"Add rows that have {it}.", ""
    if study.miscoded_labels or study.respelt_labels:
        cure = "First make the labels agree."
    elif support.rows[absent].any():
        lack, cure = "no true rows with any weight", "Check the weights."
    elif not (study.task.has_label_sets or study.dataset.origin.is_pooled):
        how = "If the split lost them, split with stratify=."
    return Remark(
        "warning",
        f"{listed} {has} {lack}.",
        f"Nothing here says whether the model can find {it}. {cure}",
        how=how,
    )


def mend_first(study: Study) -> str:
    """Name a slip in the input that would make any other advice premature."""
    if scores_inverted(study):
        return "First put the scores the right way round."
    if study.miscoded_labels or study.respelt_labels:
        return "First make the labels agree."
    return "First check that the rows line up." if study.dataset.origin.misaligned else ""
