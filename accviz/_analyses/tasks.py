"""What differs between binary, multiclass and multilabel reports: words, metrics and goals.

In a phrase, {positive} and {negative} stand for the names of a binary task's classes, and
{commonest} for the name of the largest class.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from accviz._data.dataset import Dataset, TaskName
from accviz._metrics.table import METRICS
from accviz._text.phrases import InPython, Keyword, Phrase
from accviz._text.wording import in_sentence


@dataclass(frozen=True, kw_only=True)
class Task:
    """The settings that panels and findings read, so that they need not branch on the task."""

    defers: bool = False  # the slider is a confidence floor, which changes no prediction
    has_label_sets: bool = False  # a row has any number of labels

    class_nouns: tuple[str, str] = ("class", "classes")
    titles: Mapping[str, str] = field(default_factory=dict)  # overrides of metrics' titles
    baseline_answer: str = "“{commonest}”"  # follows "always answering" in a sentence
    baseline_caption: str = "always “{commonest}”"
    slider_title: str = "Threshold"
    slider_effect: str
    where_unsure: str = "near the threshold"  # where the least sure rows lie
    histogram_names: tuple[str, str]  # the rows that belong above the threshold, and the rest
    # For each kind of binary error, its name as a column and its cell of the confusion matrix.
    error_kinds: Mapping[str, str] = field(default_factory=dict)

    headline: tuple[str, ...]  # the metrics at the top of the page
    headline_note: str = ""
    summary: tuple[str, ...]  # the metrics that the text lists
    confirmed: tuple[str, ...]  # the metrics that a frozen rule's verdict quotes, with no goal
    chart_metrics: tuple[str, ...]  # of the threshold chart; the last is shown only on request
    curves: tuple[str, ...]  # the curves on which a comparison overlays its models
    by_subgroup: tuple[str, ...]  # the metrics of a breakdown
    gaps: tuple[str, ...]  # the metrics in which a gap between subgroups is a finding

    goals: tuple[str, ...]  # the arguments of `best_threshold` that apply to this task
    wrong_goal: tuple[Phrase, ...]  # the cause and cures of the error for any other goal
    default_goal: str = "balanced_accuracy"
    optima: tuple[str, ...] = ()  # the metrics whose best threshold is one click away
    advised: tuple[str, ...] = ()  # the metrics whose best threshold a finding may recommend
    # The minimums that the page offers: (constrained metric, maximised metric, initial percentage).
    minimums: tuple[tuple[str, str, int], ...] = ()

    @property
    def has_positive_class(self) -> bool:
        """Whether an error is either a miss or a false alarm."""
        return bool(self.error_kinds)

    def title(self, metric: str) -> str:
        """Return a metric's title for this task."""
        return self.titles.get(metric) or METRICS[metric].title

    def noun(self, metric: str) -> str:
        """Return a metric's title as it is written inside a sentence."""
        return in_sentence(self.title(metric))


# The metrics with which a summary starts and ends.
_OPENING = ("accuracy", "baseline_accuracy")
_CLOSING = ("f1_macro", "roc_auc")

TASKS: dict[TaskName, Task] = {
    "binary": Task(
        titles={"prevalence": "Prevalence"},  # a column of the breakdown, not in `METRICS`
        slider_effect="A row is flagged “{positive}” when its score is at least the threshold.",
        histogram_names=("true {positive}", "true {negative}"),
        error_kinds={"misses": "fn", "false_alarms": "fp"},
        headline=("accuracy", "balanced_accuracy", "recall", "precision", "roc_auc"),
        summary=(*_OPENING, "balanced_accuracy", "precision", "recall", "f1", *_CLOSING),
        confirmed=("recall", "precision"),
        chart_metrics=("accuracy", "balanced_accuracy", "recall", "precision", "f1"),
        curves=("roc", "precision_recall"),
        by_subgroup=(
            *("prevalence", "flag_rate", "accuracy", "balanced_accuracy"),
            *("recall", "false_positive_rate", "precision", "roc_auc"),
        ),
        gaps=("recall", "false_positive_rate"),
        goals=("maximize", "min_recall", "min_precision", "cost", "max_flagged", "min_specificity"),
        wrong_goal=(
            "is for a multiclass report, which defers rows.",
            InPython(
                'For a binary one, pass maximize="accuracy", min_recall= or min_precision=.',
                otherwise=("Pass a goal such as ", Keyword("min_recall", 0.8), "."),
            ),
        ),
        optima=("balanced_accuracy", "f1"),
        advised=("balanced_accuracy", "accuracy"),
        minimums=(
            ("recall", "precision", 80),
            ("precision", "recall", 70),
            ("specificity", "recall", 95),
        ),
    ),
    "multiclass": Task(
        defers=True,
        slider_title="Confidence threshold",
        slider_effect="A row is deferred when the model’s confidence is under the threshold.",
        where_unsure="just above the threshold",
        histogram_names=("correct", "errors"),
        headline=("accuracy", "balanced_accuracy", "f1_macro", "coverage"),
        summary=(*_OPENING, "balanced_accuracy", "coverage", *_CLOSING),
        confirmed=("accuracy", "coverage"),
        chart_metrics=("accuracy", "balanced_accuracy", "coverage", "f1_macro"),
        curves=("accuracy_coverage",),
        by_subgroup=("accuracy", "balanced_accuracy", "f1_macro", "coverage"),
        gaps=("balanced_accuracy",),  # accuracy would move with the mix of classes
        goals=("min_accuracy",),
        wrong_goal=(
            (
                "cannot be a goal here. A multiclass report takes only ",
                Keyword("min_accuracy"),
                ", since any other goal is best met by deferring every row.",
            ),
            InPython(
                "For one class, use one_vs_rest(label).best_threshold(...).",
                otherwise=("Pass a goal such as ", Keyword("min_accuracy", 0.9), "."),
            ),
        ),
        minimums=(("accuracy", "coverage", 99),),
    ),
    "multilabel": Task(
        has_label_sets=True,
        class_nouns=("label", "labels"),
        titles={"accuracy": "Exact match"},  # the name that says how harsh it is
        baseline_answer="the most common labels",
        baseline_caption="the commonest set",
        slider_effect="A label is given when its score is at least the threshold.",
        histogram_names=("label applies", "does not apply"),
        headline=("accuracy", "jaccard_samples", "f1_micro", "hamming_loss"),
        headline_note="Exact match counts a row only if every label is right. Jaccard and micro "
        "F1 give credit for each true label found, and none for a row that "
        "correctly has no label. Hamming loss also credits every label that is "
        "correctly left off.",
        summary=(*_OPENING, "jaccard_samples", "f1_micro", "hamming_loss", *_CLOSING),
        confirmed=("f1_micro", "f1_macro"),
        chart_metrics=("accuracy", "jaccard_samples", "f1_micro", "hamming_loss"),
        curves=("pooled_precision_recall",),
        by_subgroup=("accuracy", "jaccard_samples", "f1_micro", "hamming_loss"),
        gaps=("f1_micro",),
        goals=("maximize",),
        wrong_goal=(
            "is for one label at a time.",
            InPython(
                "Add per_label=True, use one_vs_rest(label).best_threshold(...), or name a metric, "
                'such as "f1_micro".'
            ),
        ),
        default_goal="f1_micro",
        optima=("f1_micro", "accuracy"),
        advised=("f1_micro",),
    ),
}

# Two classes, with confidences that are not probabilities. The slider is then a confidence floor,
# as for multiclass, but the metrics are binary.
_TWO_CLASSES_WITH_A_FLOOR = replace(
    TASKS["multiclass"],
    titles=TASKS["binary"].titles,
    headline=("accuracy", "balanced_accuracy", "recall", "precision", "coverage"),
    summary=(*_OPENING, "balanced_accuracy", "precision", "recall", "f1", "coverage", "f1_macro"),
    by_subgroup=(*TASKS["binary"].by_subgroup, "coverage"),
    gaps=TASKS["binary"].gaps,
    wrong_goal=(
        (
            "needs the positive class's scores, and this report has a confidence threshold, which "
            "takes only ",
            Keyword("min_accuracy"),
            ".",
        ),
        InPython("Pass those scores as y_score=.", "Pass those as --score, not --confidence."),
    ),
)


def task_of(dataset: Dataset) -> Task:
    """Return the settings that fit a dataset."""
    has_floor_and_positive = dataset.task == "multiclass" and dataset.classes.positive is not None
    return _TWO_CLASSES_WITH_A_FLOOR if has_floor_and_positive else TASKS[dataset.task]
