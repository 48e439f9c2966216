"""Every metric, declared once: its name, title, formula, interval, direction and tasks."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

from accviz._arrays import Floats
from accviz._data.dataset import Dataset, TaskName
from accviz._data.tally import Tally
from accviz._metrics import delta_method, fixed_prevalence
from accviz._metrics.confusion import ConfusionStatistics as Stats
from accviz._metrics.score_metrics import ScoreStatistics
from accviz._stats.intervals import Estimate, proportion
from accviz._stats.sample_size import share


@dataclass(frozen=True)
class Formula:
    """A metric of the predictions: its value, and one of two ways to its interval."""

    value: Callable[[Stats], Floats]
    estimate: Callable[[Stats], Estimate | None] | None = None
    # For the interval where `estimate` gives none, and for comparing models.
    linearize: delta_method.Linearize | None = None


def share_of(parts: Callable[[Stats], tuple[Tally, Tally]]) -> Formula:
    """Define a proportion, with Wilson's interval, by the rows for it and the rows against it."""
    return Formula(lambda s: share(*parts(s)), lambda s: proportion(*parts(s)))


def average_of(name: str, weighted: bool) -> Formula:
    """Define the average over classes of precision, recall or F1."""
    functions: tuple[Any, ...] = Stats.average, Stats.average_interval, delta_method.average
    return Formula(*(partial(each, name=name, weighted=weighted) for each in functions))


@dataclass(frozen=True)
class Metric:
    """One metric. A plain function as its `formula` judges the scores, whatever the threshold.

    One that needs prices has no formula here: `_analyses/money.py` adds those up.
    """

    name: str
    title: str
    better: Literal["higher", "lower", "neither"]  # only "higher" can be maximised
    formula: Formula | Callable[[ScoreStatistics], Estimate] | None
    tasks: tuple[TaskName, ...] = ("binary", "multiclass", "multilabel")
    _: KW_ONLY
    needs: Literal["labels", "scores", "probabilities", "prices"] = "labels"
    why_undefined: str = ""  # unless that is only for lack of rows
    caption: str = ""  # under a headline figure
    tone: int = 4  # its colour and mark, wherever it is drawn
    is_count: bool = False  # of rows, and so written as a whole number
    is_decimal: bool = False  # never written as a percentage, as a correlation is not
    can_pass_one: bool = False
    is_of_truth: bool = False  # the predictions cannot change it, though deferring rows can

    @property
    def is_money(self) -> bool:
        """Whether it is in the units of a goal's prices."""
        return self.needs == "prices"

    @property
    def is_of_one_class(self) -> bool:
        """Whether its value depends on which of two classes is the positive one."""
        return self.tasks == BINARY

    @property
    def is_bounded(self) -> bool:
        """Whether it is at most 1."""
        return not (self.can_pass_one or self.is_count or self.is_money)

    def applies_to(self, dataset: Dataset) -> bool:
        """Tell whether a report on this dataset has the metric, with no goal."""
        kind = dataset.scores and dataset.scores.kind
        has = {"labels": True, "scores": kind is not None, "probabilities": kind == "probability"}
        if callable(self.formula) and not dataset.has_class_scores:
            return False
        if self.is_of_one_class and self.needs == "labels":  # also under a confidence floor
            return dataset.classes.positive is not None
        return dataset.task in self.tasks and has.get(self.needs, False)


BINARY: tuple[TaskName, ...] = ("binary",)
ONE_LABEL: tuple[TaskName, ...] = ("binary", "multiclass")
MULTILABEL: tuple[TaskName, ...] = ("multilabel",)
TWO_CLASSES = "It needs true rows of two classes."

# In the order in which tables list them. Each entry reads as a row, so it is laid out by hand.
# fmt: off
METRICS = {metric.name: metric for metric in (
    # Rounded, since rows that are tested again and again leave thirds to add up.
    Metric("n", "Rows", "neither", Formula(lambda s: s.confusion.total.rows.round(6)),
           is_count=True, is_of_truth=True),
    Metric("n_correct", "Rows right", "neither", Formula(lambda s: s.confusion.right.rows.round(6)),
           is_count=True),
    Metric("accuracy", "Accuracy", "higher",
           share_of(lambda s: (s.confusion.right, s.confusion.wrong)), tone=0),
    Metric("error_rate", "Error rate", "lower",
           share_of(lambda s: (s.confusion.wrong, s.confusion.right))),
    Metric("baseline_accuracy", "Baseline accuracy", "neither",
           share_of(lambda s: (s.confusion.baseline_right, s.confusion.baseline_wrong)),
           is_of_truth=True),
    Metric("balanced_accuracy", "Balanced accuracy", "higher",
           Formula(Stats.balanced_accuracy, lambda s: s.balanced_interval, delta_method.balanced),
           ONE_LABEL, tone=1),
    Metric("adjusted_balanced_accuracy", "Adjusted balanced accuracy", "higher",
           Formula(lambda s: s.above_chance(s.balanced_accuracy()),
                   lambda s: s.balanced_interval.map(s.above_chance),
                   partial(delta_method.balanced, is_adjusted=True)),
           ONE_LABEL, why_undefined=TWO_CLASSES, is_decimal=True),
    Metric("precision", "Precision", "higher",
           replace(share_of(lambda s: (s.binary["tp"], s.binary["fp"])),
                   linearize=partial(delta_method.of_one_class, name="precision")),
           BINARY, why_undefined="No row is predicted as this class.", tone=3),
    Metric("recall", "Recall", "higher", share_of(lambda s: (s.binary["tp"], s.binary["fn"])),
           BINARY, why_undefined="This class has no true rows here.", tone=2),
    Metric("specificity", "Specificity", "higher",
           share_of(lambda s: s.of_negatives(s.confusion.misses)),
           BINARY, why_undefined="The negative class has no true rows."),
    Metric("f1", "F1", "higher",
           Formula(Stats.f1, Stats.f1_interval, partial(delta_method.of_one_class, name="f1")),
           BINARY, why_undefined="This class is neither true nor predicted in any row here."),
    Metric("mcc", "Matthews correlation", "higher",
           Formula(Stats.mcc, linearize=delta_method.mcc), ONE_LABEL, is_decimal=True),
    Metric("kappa", "Cohen’s kappa", "higher", Formula(Stats.kappa, linearize=delta_method.kappa),
           ONE_LABEL, why_undefined="It needs two classes among truth and predictions.",
           is_decimal=True),
    Metric("hamming_loss", "Hamming loss", "lower",
           Formula(Stats.hamming_loss, Stats.hamming_interval),
           MULTILABEL, caption="of single answers are wrong", tone=2),
    Metric("jaccard_samples", "Jaccard index", "higher",
           Formula(Stats.jaccard, Stats.jaccard_interval),
           MULTILABEL, caption="overlap with the true labels", tone=1),
    Metric("f1_micro", "Micro F1", "higher",
           Formula(Stats.f1_micro, linearize=delta_method.f1_micro),
           MULTILABEL, why_undefined="No label is true or predicted in any row.",
           caption="over all labels of all rows", tone=3),
    *(Metric(f"{name}_{average}", f"{average.title()} {title}", "higher",
             average_of(name, weighted=average == "weighted"), caption=caption)
      for average, caption in (("macro", "every class counts the same"), ("weighted", ""))
      for name, title in (("precision", "precision"), ("recall", "recall"), ("f1", "F1"))),
    Metric("coverage", "Coverage", "higher", share_of(Stats.coverage),
           ("multiclass",), needs="scores", tone=2),
    Metric("roc_auc", "ROC AUC", "higher", lambda s: s.roc_auc,
           needs="scores", why_undefined=TWO_CLASSES),
    Metric("average_precision", "Average precision", "higher", lambda s: s.average_precision,
           BINARY, needs="scores", why_undefined="The positive class has no true rows."),
    Metric("log_loss", "Log loss", "lower", lambda s: s.losses[0],
           ONE_LABEL, needs="probabilities", can_pass_one=True),
    Metric("brier", "Brier score", "lower", lambda s: s.losses[1],
           ONE_LABEL, needs="probabilities", can_pass_one=True),
    Metric("flag_rate", "Flag rate", "neither",
           share_of(lambda s: (s.binary["tp"] + s.binary["fp"], s.binary["tn"] + s.binary["fn"])),
           BINARY),
    Metric("false_positive_rate", "False positive rate", "lower",
           share_of(lambda s: (s.binary["fp"], s.binary["tn"])),
           BINARY, why_undefined="The negative class has no true rows."),
    Metric("npv", "Negative predictive value", "higher",
           replace(share_of(lambda s: s.of_negatives(s.confusion.false_alarms)),
                   linearize=partial(delta_method.of_one_class, name="precision", is_other=True)),
           BINARY, why_undefined="Every row is flagged."),
    Metric("lift", "Lift", "higher", Formula(Stats.lift, Stats.lift_interval, delta_method.lift),
           BINARY, why_undefined="It needs flagged rows, and positives.",
           is_decimal=True, can_pass_one=True),
    # Its threshold says what a false alarm is worth, so two thresholds cannot be ranked by it.
    Metric("net_benefit", "Net benefit", "neither",
           Formula(Stats.net_benefit, linearize=delta_method.net_benefit), BINARY,
           needs="probabilities", why_undefined="It needs a threshold from 0 to under 1.",
           is_decimal=True),
    Metric("cost", "Cost", "lower", None, BINARY, needs="prices"),
    Metric("saving", "Saving", "higher", None, BINARY, needs="prices"),
)}
# fmt: on

# The classes' shares change neither these nor their intervals.
_OF_EACH_CLASS = (
    *("n", "n_correct", "recall", "specificity", "false_positive_rate"),
    *("balanced_accuracy", "adjusted_balanced_accuracy", "recall_macro"),
)


@dataclass(frozen=True)
class Metrics(Stats):
    """The metrics of the predictions at some thresholds, each worked out when it is asked for."""

    _estimates: dict[str, Estimate | None] = field(default_factory=dict, repr=False)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The metrics that apply, in the table's order."""
        metrics = (each for each in METRICS.values() if isinstance(each.formula, Formula))
        return tuple(metric.name for metric in metrics if metric.applies_to(self.dataset))

    def __getitem__(self, name: str) -> Estimate:
        return self._direct(name) or self._linearised[name]

    def _direct(self, name: str) -> Estimate | None:
        if name not in self._estimates:
            formula = _formula(name)
            if self.dataset.reweighting is not None and name not in _OF_EACH_CLASS:
                found: Estimate | None = self._at_fixed_prevalence(name)
            else:
                found = formula.estimate(self) if formula.estimate else None
            has_none = found is None and formula.linearize is None
            self._estimates[name] = Estimate.bare(self.value(name)) if has_none else found
        return self._estimates[name]

    def _at_fixed_prevalence(self, name: str) -> Estimate:
        value = self.value(name)
        if name == "baseline_accuracy":  # which the user has set
            return Estimate(value, value, value)
        return fixed_prevalence.estimate(value, _formula(name).value(self._plausible))

    @cached_property
    def _plausible(self) -> Stats:
        return fixed_prevalence.plausible_counts(self)

    @cached_property
    def _linearised(self) -> dict[str, Estimate]:
        metrics = {
            name: (formula.value, formula.linearize)
            for name in self.names
            if (formula := _formula(name)).linearize is not None and not self._direct(name)
        }
        return dict(zip(metrics, delta_method.estimates(self, list(metrics.values())), strict=True))

    def value(self, name: str) -> Floats:
        """Give a metric without the cost of its interval."""
        return _formula(name).value(self)


def score_metrics(statistics: ScoreStatistics) -> dict[str, Estimate]:
    """Give the metrics of the scores that apply, in the table's order."""
    return {
        name: metric.formula(statistics)
        for name, metric in METRICS.items()
        if callable(metric.formula) and metric.applies_to(statistics.dataset)
    }


def _formula(name: str) -> Formula:
    formula = METRICS[name].formula
    assert isinstance(formula, Formula)
    return formula
