"""Findings that point to a mistake in what was passed, and not to a fault in the model."""

import numpy as np

from accviz._analyses.label_mismatch import rows_by_answer
from accviz._analyses.study import Study
from accviz._arrays import Label
from accviz._data.dataset import MIN_ROWS, Dataset
from accviz._errors import listing
from accviz._inputs.labels.stray_answers import free_text_test
from accviz._inputs.scores import are_top_probabilities
from accviz._text.phrases import Argument, InPython, Keyword, Phrase, Sentences
from accviz._text.wording import Remark, decimal, in_words, percent, portion, quoted

# Class weights or a prior can make the predicted class differ from the top-scoring one, but hardly
# in more than this share of the rows.
MAX_OVERRULED_SHARE = 0.5

_Y_SCORE, _CLASSES = Argument("y_score"), Keyword("classes")
_AGREE_FIRST = "First make the labels agree."
_CHECK_COLUMNS = "Check that each column of ", _Y_SCORE, " is for the right class."


def input_warning(headline: str, detail: str, how: Phrase = "") -> Remark:
    """Return a warning of an input mistake. It stays the verdict even under a goal."""
    return Remark("warning", headline, detail, how=how, under_goal="leads")


def scores_inverted(study: Study) -> Remark | None:
    """Warn if the scores rank backwards: the 95% interval of ROC AUC lies below 0.5."""
    auc = study.score_metrics.get("roc_auc")
    if auc is None or not auc.high < 0.5 or _looks_like_a_confidence(study):
        return None
    origin = study.dataset.origin
    if origin.is_pooled:
        # A class that is common in a fold's test rows is rarer in its training rows, and so scores
        # lower there. Pooled scores can therefore rank backwards when no single fold's do.
        by_fold = None if origin.folds is None else origin.folds.get("test_roc_auc")
        if by_fold is None or not by_fold.max() < 0.5:
            return None
    headline = f"The scores point the wrong way: ROC AUC is {decimal(float(auc.value))}"
    return input_warning(f"{headline}, and guessing scores 0.5.", *_inversion_cause(study.dataset))


def _inversion_cause(dataset: Dataset) -> tuple[str, Phrase]:
    """Return the likely cause of inverted scores, and a cure that fits how they were passed."""
    origin, classes, scores = dataset.origin, dataset.classes, dataset.require_scores("ROC AUC")
    if origin.given_as == "confidence":
        cure = (
            "Check that ",
            Argument("y_pred"),
            " is coded in the same way as ",
            Argument("y_true"),
            ".",
        )
        return "The scores come from the model’s confidence in its predictions.", cure
    if origin.outliers is not None:
        cause = f"The detector’s outliers are read as {origin.outliers!r}."
        return cause, ("Name the outliers’ label with ", Keyword("pos_label"), ".")
    if origin.model is not None:
        cause = "The true labels may be coded differently from the training labels."
        return cause, "Check how y is coded, and that it is in the order of X."
    cause = "They may be the scores of another class."
    if origin.is_one_vs_rest:
        return cause, InPython("Check y_score in the report that this one came from.")
    if classes.positive is None:
        return cause, _CHECK_COLUMNS
    if origin.rule is not None:  # which has settled the classes
        return cause, f"Pass the scores of {quoted(classes.roles['positive'])}, as for the rule."
    if origin.score_columns == "by classes":
        swapped = Keyword("classes", list(classes.columns[::-1]))
        return cause, ("If the two columns are swapped, pass ", swapped, ".")
    if origin.score_columns or scores.negative is not None:
        return cause, ("Swap the numbers in the two columns of ", _Y_SCORE, ".")
    positive, negative = quoted(classes.roles["positive"]), classes.labels[1 - classes.positive]
    is_probability = scores.kind == "probability" and origin.given_as is None
    reverse = "subtract them from 1" if is_probability else "negate them"
    cures = (
        f"If a lower score means {positive}, {reverse}. If they are the scores of {negative!r}, "
        "and that is the class to look for, pass "
    )
    return f"They are read as the scores of {positive}.", (
        cures,
        Keyword("pos_label", negative),
        ".",
    )


def labels_differ(study: Study) -> Remark | None:
    """Warn if the true and predicted labels seem to be spelt, coded or ordered differently.

    Only the last rests on a test, which `_classes_permuted` describes.
    """
    classes = study.dataset.classes
    if pair := study.respelt_labels:
        effect = "They are counted as two classes."
        if pair[1] in classes.off_list:
            effect = (
                "The model usually spells that class differently, and each such row counts as an "
                "error."
            )
        return input_warning(
            f"The labels {pair[0]!r} and {pair[1]!r} differ only in case, spaces or punctuation.",
            f"{effect} If they are one class, spell them the same way.",
            Sentences(
                InPython("For example, use .str.strip(' .').str.lower()."),
                ("If not, list both in ", _CLASSES, "."),
            ),
        )
    if study.miscoded_labels is None:
        return _classes_permuted(study)
    true, predicted = study.miscoded_labels
    quotable = sorted(predicted - _private_answers(study), key=lambda x: (isinstance(x, str), x))
    to_dismiss = "If these really are all the classes, list them in ", _CLASSES, "."
    return input_warning(
        f"Truth and predictions seem to be coded differently: the truth has "
        f"{listing(sorted(true), 5)}, and the predictions have "
        f"{listing(quotable, 5) or 'only other text'}.",
        "Map one onto the other.",
        "" if classes.declared else to_dismiss,
    )


def _private_answers(study: Study) -> set[Label]:
    """Return the predicted texts that must not be quoted, being rare or free text."""
    is_free_text = free_text_test(study.dataset.classes.labels)
    return {
        answer
        for answer, rows in rows_by_answer(study.dataset).items()
        if isinstance(answer, str) and (rows < MIN_ROWS or is_free_text(answer))
    }


def _classes_permuted(study: Study) -> Remark | None:
    """Warn if the model would be far more accurate with its predicted classes renamed.

    The gain must be beyond chance by Chernoff's bound, times the number of possible renamings.
    """
    if (renaming := study.renaming) is None:
        return None
    dataset, names = study.dataset, study.dataset.classes.names
    true, predicted = quoted(names[renaming.true]), quoted(names[renaming.predicted])
    from_scores = dataset.has_class_scores and not dataset.require_scores("Renaming").overruled
    relabel = "Map the predictions onto the truth’s labels."
    remark = input_warning(
        f"Accuracy is {percent(study.undeferred.value('accuracy')[0])}, but would be "
        f"{percent(renaming.accuracy)} if the predicted classes had other names.",
        f"For example, {true} is mostly predicted as {predicted}. The model may number its classes "
        "in another order.",
        _column_order_cure(dataset) if from_scores else relabel,
    )
    # Passing classes= confirms the labels, unless it also sets the order of the score columns,
    # which is the very thing in doubt.
    can_confirm = dataset.origin.score_columns != "by classes" or dataset.origin.model is not None
    if can_confirm and dataset.classes.declared:
        return remark._replace(severity="note", under_goal="")
    to_dismiss = "If the labels are right, list them in ", _CLASSES, "."
    return remark._replace(how=Sentences(remark.how, to_dismiss if can_confirm else ""))


def _column_order_cure(dataset: Dataset) -> Phrase:
    labels = dataset.classes.columns
    if dataset.origin.model is not None:
        return "Check that y is coded in the same way as it was in training."
    if dataset.origin.score_columns != "by classes":
        return _CHECK_COLUMNS
    cure = "List the label of each column of ", _Y_SCORE, ", in order, in ", _CLASSES, "."
    are_digits = all(isinstance(label, str) and label.isdecimal() for label in labels)
    if are_digits and list(labels) != sorted(labels, key=int):
        return Sentences(cure, "As text, '10' sorts before '2'.")
    return cure


def index_mismatch(study: Study) -> Remark | None:
    """Warn if two pandas inputs have different indexes, since rows are paired by position."""
    if (pair := study.dataset.origin.misaligned) is None:
        return None
    return input_warning(
        f"{pair[0]} and {pair[1]} differ in their index or its order, but rows are paired by "
        "position.",
        "A true label may then be paired with another row’s prediction.",
        InPython(
            "If the indexes name the same rows, align them first, with .loc or .reindex. If the "
            "order is already right, call .reset_index(drop=True) on both."
        ),
    )


def scores_disagree(study: Study) -> Remark | None:
    """Warn if the predictions that were passed do not follow from the scores."""
    scores = study.dataset.scores
    if scores is not None and scores.share_overruled > MAX_OVERRULED_SHARE:
        share = portion(scores.share_overruled)
        return input_warning(
            f"The predicted class does not have the top score in {share} of rows.",
            "The scores’ columns, or their rows, may be in another order. If so, ROC AUC, the "
            "confidence threshold and everything else based on the scores is wrong.",
            _column_order_cure(study.dataset),
        )
    if scores is None or study.has_slider or study.dataset.awaits_threshold:
        return None
    if _looks_like_a_confidence(study):
        rescaled = ", divided by 100" if scores.kind == "margin" else ""
        return input_warning(
            "The scores look like the model’s confidence in whichever class it predicted.",
            f"They are read as the scores of {quoted(study.dataset.classes.roles['positive'])}, "
            "so ROC AUC and everything else based on them is wrong, and there is no slider.",
            ("Pass them as ", Keyword("confidence"), f"{rescaled}, not as ", _Y_SCORE, "."),
        )
    threshold = Keyword("threshold", scores.natural_cut or 0)  # written as 0, and not 0.0
    cause = "Check that both come from one model and the same rows."
    if study.dataset.origin.is_pooled:
        cause = "The model may have tuned a different threshold in each fold."
    return input_warning(
        "No threshold on the scores gives these predictions, so there is no slider.",
        f"This report evaluates the predictions. {cause}",
        ("To evaluate the scores, with a slider, pass ", threshold, "."),
    )


def _looks_like_a_confidence(study: Study) -> bool:
    """Return whether binary scores look like the probability of whichever class was predicted."""
    dataset, scores = study.dataset, study.dataset.scores
    if scores is None or study.has_slider or dataset.task != "binary" or dataset.origin.model:
        return False
    scale = 100 if dataset.origin.scores_resemble == "percentages" else 1
    is_one_column = dataset.origin.score_columns is None and dataset.origin.given_as is None
    return is_one_column and are_top_probabilities(scores.values / scale)


def frozen_model(study: Study) -> Remark | None:
    """Warn if the model is frozen, so that cross-validation could not refit it."""
    if not study.dataset.origin.is_frozen:
        return None
    return input_warning(
        "The model is frozen, so it was not refitted in any fold.",
        "If it was trained on any of these rows, these metrics are optimistic.",
        "Cross-validate it without FrozenEstimator, or evaluate it on new rows with "
        "from_estimator.",
    )


def groups_split(study: Study) -> Remark | None:
    """Warn if cross-validation put rows of one cluster in both training and test sets."""
    if not study.dataset.origin.splits_groups:
        return None
    return input_warning(
        "Some groups are in both the training and the test rows of a fold.",
        "These metrics, and any guarantee, may not hold for new groups.",
        InPython("Pass a number of folds as cv=, or a splitter that keeps each group together."),
    )


def class_absent(study: Study) -> Remark | None:
    """Warn if a known class has no true rows, or if there is only one class."""
    names = study.dataset.classes.names
    if len(names) == 1:
        detail = "Any model that always predicts it is perfect here. Evaluate rows of every class."
        return Remark("warning", f"There is only one class, {quoted(names[0])}.", detail)
    support = study.undeferred.confusion.support[:, 0]
    is_absent = support.weight == 0
    is_absent[study.stray_answers] = False
    absent = np.flatnonzero(is_absent & ~study.dataset.is_ignored)
    if not len(absent):
        return None
    listed = in_words([quoted(names[position]) for position in absent[:3]], total=len(absent))
    has, it = ("has", "it") if len(absent) == 1 else ("have", "them")
    lack, cure = "no true rows", f"Add rows that have {it}."
    how: Phrase = ""
    if study.miscoded_labels or study.respelt_labels:
        cure = _AGREE_FIRST
    elif support.rows[absent].any():
        lack, cure = "no true rows with any weight", "Check the weights."
    elif not (study.task.has_label_sets or study.dataset.origin.is_pooled):
        how = "If the split lost them, ", InPython("split with stratify=", "stratify it"), "."
        are_predicted = study.undeferred.confusion.flagged.rows[absent].all()
        if are_predicted and not study.dataset.knows_its_classes:
            cure = "Each such class counts as 0 in the averages over classes."
            how = "If such predictions are not classes, list the real classes in ", _CLASSES, "."
    detail = f"Nothing here says whether the model can find {it}. {cure}"
    return Remark("warning", f"{listed} {has} {lack}.", detail, how=how)


def input_fix_first(study: Study) -> str:
    """Return a sentence on the input mistake to fix before any other advice applies, or ""."""
    if scores_inverted(study):
        return "First fix the reversed scores."
    if (remark := labels_differ(study)) and remark.severity == "warning":
        return _AGREE_FIRST
    return "First check that the rows line up." if study.dataset.origin.misaligned else ""
