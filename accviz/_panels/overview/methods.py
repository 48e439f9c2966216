"""How the numbers are made, for a reader who has only the file."""

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._counts.interface import CONFIDENT_ODDS

# In the order in which the page lists them. `section` ends those on the baseline and prevalence.
DEFINITIONS = {
    "Metrics": (
        "Each is defined as in scikit-learn. A ratio with a zero denominator shows as n/a, and "
        "counts as 0 in an average."
    ),
    "Balanced accuracy": "The mean of each class’s recall, so that a small class counts as much as "
    "a large one.",
    "Intervals": (
        "95% intervals: Wilson’s for a proportion, and the delta method for most of the rest. A "
        "tick on a bar marks what a model with no skill would score. "
    ),
    "The baseline": (
        "The best constant prediction. The model beats it if the model’s whole interval "
    ),
    "Groups": (
        "Rows of one group need not be independent, so every interval and test accounts for how "
        "much the groups differ."
    ),
    "Weights": (
        "Cells are sums of weights. They are rounded to three digits of their class’s total, to "
        "hide the weight of any one row. Metrics come from the exact sums. Intervals use the "
        "effective number of rows, so the scale of the weights does not matter."
    ),
    "Prevalence": (
        "The two classes are reweighted to their prevalence in real use, which is taken as known. "
        "Recall and specificity are as in the sample, and the other metrics follow from those two."
    ),
    "The slider": (
        "Every metric is exact at the threshold on display, and the slider snaps to its nearest "
        "position. Each histogram has a square-root scale, up to its own tallest bar. “About as "
        "good” means within one standard error of the best."
    ),
    "Low confidence": (
        "The rows whose scores are nearest to the threshold, with any ties. “Expected” is the "
        "accuracy that their own probabilities predict. A probability is far from the threshold "
        f"if their odds differ by a factor of {CONFIDENT_ODDS} or more."
    ),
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
        texts["The baseline"] += (
            "lies above it, or if McNemar’s paired test shows that the model is better."
        )
    if dataset.origin.is_refitted:
        texts["Intervals"] += (
            "They describe this way of training a model on this many rows. The folds share their "
            "training rows, so every variance is doubled."
        )
    else:
        texts["Intervals"] += (
            "They cover sampling noise in the test rows, but not in the training rows."
        )
    if sweep.dataset.scores is not None:
        texts["Intervals"] += (
            " If a goal chose the threshold on these rows, that choice biases the metrics. Each "
            "interval is then widened on one side by the estimated bias."
        )
    if "roc_auc" in sweep.study.score_metrics and sweep.study.score_statistics.over_folds:
        texts["Folds"] += " ROC AUC is the mean of the folds’ own, except in curves and subgroups."
    if is_used["Folds"]:
        texts["Prevalence"] += " The folds’ scores are not reweighted."
    terms = [Message(text, term=term) for term, text in texts.items() if is_used.get(term, True)]
    return Section("Methods", "How are these numbers made?", messages=terms)
