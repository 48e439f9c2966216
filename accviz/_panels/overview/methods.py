"""How the numbers are made, for a reader who has only the file."""

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._counts.interface import CONFIDENT_ODDS

# In the order in which the page lists them. `section` ends those on the baseline and prevalence.
DEFINITIONS = {
    "Metrics": "Each is defined as in scikit-learn. A ratio with nothing under it shows as n/a, "
    "and counts as 0 in an average.",
    "Balanced accuracy": "The mean of each class’s recall, so that a small class counts as much as "
    "a large one.",
    "Intervals": "95% intervals: Wilson’s for a share of the rows, and the delta method for most "
    "of the rest. A tick on a bar marks what knowing nothing would score. ",
    "The baseline": "The best answer that ignores the rows. The model beats it where its whole "
    "interval ",
    "Groups": "Rows of one group need not be independent, so every interval and test goes by how "
    "much the groups differ.",
    "Weights": "Cells add up weights, rounded to three digits of their class’s total so as to hide "
    "any one row’s. Metrics come from the exact sums. Intervals use the effective number of rows, "
    "so the scale of the weights means nothing.",
    "Prevalence": "The two classes are weighed to the shares that they have where the model is "
    "used, which are taken as known. Recall and specificity are as in the sample, and the other "
    "figures follow from those two.",
    "The slider": "Every metric is exact at the threshold on display, and the slider snaps to the "
    "nearest stop. Each histogram is scaled to its own tallest bar, by square root. “About as "
    "good” means within one standard error of the best.",
    "Low confidence": "The rows whose scores are nearest to the threshold, with any ties. "
    "“Expected” is the accuracy that their own probabilities predict. A probability is far from a "
    f"threshold where its odds are {CONFIDENT_ODDS} times the threshold’s, or the other way round.",
    "Weak segments": "Rules of one or two conditions whose errors pass an exact binomial test, "
    "corrected for every rule tried. A blind spot has more errors than rows with the same scores. "
    "A segment shows where errors gather, not why.",
    "Folds": "The report pools each row’s prediction from a model that did not train on it. Fold "
    "scores are those of the estimator’s own predict, and do not follow the slider.",
}


def section(sweep: ThresholdSweep) -> Section:
    """Define the terms that this report uses."""
    dataset, texts = sweep.dataset, dict(DEFINITIONS)
    is_used = {  # the other terms are in every report
        "Balanced accuracy": sweep.has("balanced_accuracy"),
        "Groups": dataset.groups is not None,
        "Weights": dataset.weighted,
        "Prevalence": dataset.reweighting is not None,
        "The slider": sweep.study.has_slider,
        "Low confidence": sweep.study.has_slider,
        "Weak segments": dataset.rows is not None and dataset.rows.features is not None,
        "Folds": dataset.origin.folds is not None,
    }
    if sweep.task.has_label_sets:
        texts["The baseline"] += "of micro F1 lies above it."
    else:
        texts["The baseline"] += "lies above it, or where McNemar’s test says so, row by row."
    if dataset.origin.is_refitted:
        texts["Intervals"] += (
            "They are for this way of training a model on so many rows. The folds share their "
            "training rows, so every variance is doubled."
        )
    else:
        texts["Intervals"] += "They cover the luck of which rows were tested, not trained on."
    if sweep.dataset.scores is not None:
        texts["Intervals"] += (
            " Where a goal chose the threshold on these rows, the hopeful end of an interval is "
            "moved out by how much that choice flatters the figure."
        )
    if "roc_auc" in sweep.study.score_metrics and sweep.study.score_statistics.over_folds:
        texts["Folds"] += " ROC AUC is the mean of the folds’ own, except in curves and subgroups."
    if is_used["Folds"]:
        texts["Prevalence"] += " The folds’ scores are those of the sample."
    terms = [Message(text, term=term) for term, text in texts.items() if is_used.get(term, True)]
    return Section("Methods", "How are these numbers made?", messages=terms)
