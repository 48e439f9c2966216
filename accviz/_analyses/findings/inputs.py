"""Findings that point to a slip in what was passed, not to a fault in the model."""

import numpy as np

from accviz._analyses.study import Study
from accviz._errors import listing
from accviz._wording import Remark, decimal, in_words, quoted


def scores_inverted(study: Study) -> Remark | None:
    """The scores rank the classes backwards."""
    area = study.score_metrics.get("roc_auc")
    if area is None or not area.high < 0.5:
        return None
    dataset, classes = study.dataset, study.dataset.classes
    cure = "Check that each column of y_score is the right class’s. classes= gives their order."
    if dataset.origin.model is not None:
        cure = "Check that y is coded as it was in training, and is in the order of X."
    elif classes.positive is not None and dataset.require_scores("ROC AUC").negative is None:
        cure = (
            f"y_score is read as the score of {quoted(classes.names[classes.positive])}. Pass that "
            f"class’s column, or pos_label={classes.labels[1 - classes.positive]!r}."
        )
    headline = f"The scores point the wrong way: ROC AUC is {decimal(float(area.value))}"
    return Remark("warning", f"{headline}, and guessing scores 0.5.", cure)


def labels_differ(study: Study) -> Remark | None:
    """Truth and predictions seem to be coded differently."""
    if pair := study.respelt_labels:
        return Remark(
            "warning",
            f"The labels {pair[0]!r} and {pair[1]!r} differ only by case, spaces or stray marks.",
            "They are counted as two classes. If they are one, spell them alike, for example "
            "with .str.strip().str.lower().",
        )
    if study.miscoded_labels is None:
        return None
    true, predicted = study.miscoded_labels
    return Remark(
        "warning",
        f"Truth and predictions seem to be coded differently: y_true has "
        f"{listing(sorted(true), 5)}, and y_pred has {listing(sorted(predicted), 5)}.",
        "Map one onto the other. If these really are all the classes, list them in classes=.",
    )


def index_mismatch(study: Study) -> Remark | None:
    """Two pandas inputs may not line up by position."""
    if (pair := study.dataset.origin.misaligned) is None:
        return None
    return Remark(
        "warning",
        f"{pair[0]} and {pair[1]} differ in their index or its order, and rows pair by position.",
        "If the indexes name the same rows, align them first, with .loc or .reindex. If the "
        "order is right as it is, call .reset_index(drop=True) on both.",
    )


def scores_disagree(study: Study) -> Remark | None:
    """No threshold gives the user's own predictions."""
    if study.dataset.scores is None or study.has_slider:
        return None
    return Remark(
        "warning",
        "No threshold on the scores gives these predictions, so there is no slider.",
        "This report judges the predictions. Check that both come from one model and the same "
        f"rows. To judge the scores, with a slider, pass threshold="
        f"{study.dataset.scores.natural_cut:g}.",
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
    lack, cure = "no true rows", "Split with stratify=, or add rows."
    if study.miscoded_labels or study.respelt_labels:
        cure = "First make the labels agree."
    elif support.rows[absent].any():
        lack, cure = "no true rows with any weight", "Check sample_weight."
    elif study.task.has_label_sets or study.dataset.origin.folds is not None:
        cure = f"Add rows that have {it}."
    return Remark(
        "warning",
        f"{listed} {has} {lack}.",
        f"Nothing here says whether the model can find {it}. {cure}",
    )


def mend_first(study: Study) -> str:
    """Name a slip in the input that would make any other advice premature."""
    if scores_inverted(study):
        return "First put the scores the right way round."
    if study.miscoded_labels or study.respelt_labels:
        return "First make the labels agree."
    return "First check that the rows line up." if study.dataset.origin.misaligned else ""
