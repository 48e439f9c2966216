"""Every metric, declared once: its name, title, formula, interval, direction and tasks."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial, reduce
from operator import add
from typing import Literal

import numpy as np

from accviz._arrays import Floats
from accviz._data.dataset import Dataset, TaskName
from accviz._data.tally import Tally, ratio, share
from accviz._metrics import gradients
from accviz._metrics.calibration_line import calibration_intercept, calibration_slope
from accviz._metrics.confusion import ConfusionStatistics as Counts
from accviz._metrics.delta_method import delta_method_intervals
from accviz._metrics.score_metrics import ScoreStatistics
from accviz._stats.intervals import Estimate
from accviz._stats.mover import joint_limits


@dataclass(frozen=True)
class Formula:
    """How a metric of the predictions follows from the confusion counts.

    Its interval is that of `interval`, where that returns one. Otherwise it comes from `linearize`,
    by the delta method. `compare` tests a difference by `linearize` too.
    """

    value: Callable[[Counts], Floats]
    interval: Callable[[Counts], Estimate | None] | None = None
    linearize: gradients.Linearize | None = None


def proportion(parts: Callable[[Counts], tuple[Tally, Tally]], name: str = "") -> Formula:
    """Define a proportion by its successes and its failures. It gets Wilson's interval.

    `name` is for a metric that the sampling design treats in a way of its own.
    """
    return Formula(lambda c: share(*parts(c)), lambda c: c.proportion(*parts(c), name))


def cell_proportion(successes: str, failures: str, name: str = "") -> Formula:
    """Define a proportion of binary cells, as "tp" against "fn", or "tp fp" against "tn fn"."""
    cells = tuple(successes.split()), tuple(failures.split())

    def parts(counts: Counts) -> tuple[Tally, Tally]:
        first, second = (reduce(add, map(counts.binary.__getitem__, names)) for names in cells)
        return first, second

    linearize = partial(gradients.binary_proportion, successes=cells[0], failures=cells[1])
    return replace(proportion(parts, name), linearize=linearize)


def likelihood_ratio(of_positives: str, of_negatives: str) -> Formula:
    """Define one cell's share of the positives, over another's share of the negatives."""
    cells = of_positives, of_negatives
    return Formula(lambda c: c.likelihood_ratio(*cells), lambda c: c.likelihood_interval(*cells))


def class_average(name: str, weighted: bool) -> Formula:
    """Define the macro or the weighted average over classes of precision, recall or F1."""
    return Formula(
        value=partial(Counts.average, name=name, weighted=weighted),
        interval=partial(Counts.average_interval, name=name, weighted=weighted),
        linearize=partial(gradients.class_average, name=name, weighted=weighted),
    )


@dataclass(frozen=True)
class Metric:
    """One metric's name, formula and manner of display.

    `formula` is a `Formula` for a metric of the predictions, and a plain function for a metric of
    the scores, which no threshold changes. It is None for cost and saving, which
    `_analyses/thresholds/money.py` adds up, and for a review zone's review rate.
    """

    name: str
    title: str
    better: Literal["higher", "lower", "neither"]  # only "higher" can be maximised
    formula: Formula | Callable[[ScoreStatistics], Estimate] | None
    tasks: tuple[TaskName, ...] = ("binary", "multiclass", "multilabel")
    _: KW_ONLY
    needs: Literal["labels", "scores", "probabilities", "prices", "a review zone"] = "labels"
    why_undefined: str = ""  # shown in place of a NaN that has a cause other than having no rows
    caption: str = ""  # under a headline figure
    tone: int = 4  # its colour and mark, wherever it is drawn
    is_count: bool = False  # of rows, and so written as a whole number
    is_decimal: bool = False  # never written as a percentage, as a correlation is not
    can_pass_one: bool = False
    is_of_truth: bool = False  # the predictions cannot change it, though deferring rows can
    is_on_request: bool = False  # worked out only when it is named, and so on no page or record

    @property
    def is_money(self) -> bool:
        """Whether it is in the units of a goal's prices."""
        return self.needs == "prices"

    @property
    def is_of_scores(self) -> bool:
        """Whether it is a metric of the scores, which no threshold changes."""
        return callable(self.formula)

    @property
    def is_of_one_class(self) -> bool:
        """Whether its value depends on which of two classes is the positive one."""
        return self.tasks == BINARY

    @property
    def can_be_negative(self) -> bool:
        """Whether it can fall below 0, as a correlation can."""
        return self.is_decimal and not self.can_pass_one

    @property
    def is_bounded(self) -> bool:
        """Whether it is at most 1."""
        return not (self.can_pass_one or self.is_count or self.is_money)

    def applies_to(self, dataset: Dataset) -> bool:
        """Return whether a report on this dataset has the metric, with no goal."""
        if self.needs == "labels":  # those of one class also apply under a confidence floor
            has_positive = dataset.classes.positive is not None
            return has_positive if self.is_of_one_class else dataset.task in self.tasks
        if self.is_of_scores and not dataset.has_class_scores:
            return False
        kind = dataset.scores and dataset.scores.kind
        has = {"scores": kind is not None, "probabilities": kind == "probability"}
        return dataset.task in self.tasks and has.get(self.needs, False)


BINARY: tuple[TaskName, ...] = ("binary",)
ONE_LABEL: tuple[TaskName, ...] = ("binary", "multiclass")
MULTILABEL: tuple[TaskName, ...] = ("multilabel",)
TWO_CLASSES = "It needs true rows of two classes."

# In the order in which tables list them. Each entry reads as a row, so it is laid out by hand.
# fmt: off
METRICS = {metric.name: metric for metric in (
    # Rounded, since rows that are tested again and again leave thirds to add up.
    Metric("n", "Rows", "neither", Formula(lambda c: c.confusion.total.rows.round(6)),
           is_count=True, is_of_truth=True),
    Metric("n_correct", "Rows right", "neither", Formula(lambda c: c.confusion.right.rows.round(6)),
           is_count=True),
    Metric("accuracy", "Accuracy", "higher",
           proportion(lambda c: (c.confusion.right, c.confusion.wrong)), tone=0),
    Metric("error_rate", "Error rate", "lower",
           proportion(lambda c: (c.confusion.wrong, c.confusion.right))),
    Metric("baseline_accuracy", "Baseline accuracy", "neither",
           Formula(lambda c: share(c.confusion.baseline_right, c.confusion.baseline_wrong),
                   lambda c: c.share_of_truth(c.confusion.baseline_right,
                                              c.confusion.baseline_wrong)),
           is_of_truth=True),
    Metric("balanced_accuracy", "Balanced accuracy", "higher",
           Formula(Counts.balanced_accuracy, lambda c: c.balanced_interval,
                   gradients.balanced_accuracy), ONE_LABEL, tone=1),
    Metric("adjusted_balanced_accuracy", "Adjusted balanced accuracy", "higher",
           Formula(lambda c: c.above_chance(c.balanced_accuracy()),
                   lambda c: c.balanced_interval.map(c.above_chance),
                   partial(gradients.balanced_accuracy, adjusted=True)),
           ONE_LABEL, why_undefined=TWO_CLASSES, is_decimal=True),
    Metric("precision", "Precision", "higher", cell_proportion("tp", "fp"),
           BINARY, why_undefined="No row is predicted as this class.", tone=3),
    Metric("recall", "Recall", "higher", cell_proportion("tp", "fn", "recall"),
           BINARY, why_undefined="This class has no true rows here.", tone=2),
    Metric("specificity", "Specificity", "higher",
           proportion(lambda c: c.of_negatives(c.confusion.misses), "specificity"),
           BINARY, why_undefined="The negative class has no true rows."),
    Metric("f1", "F1", "higher",
           Formula(Counts.f1, Counts.f1_interval, partial(gradients.one_class_rate, name="f1")),
           BINARY, why_undefined="This class is neither true nor predicted in any row here."),
    Metric("mcc", "Matthews correlation", "higher",
           Formula(Counts.mcc, linearize=gradients.mcc), ONE_LABEL, is_decimal=True),
    Metric("kappa", "Cohen’s kappa", "higher", Formula(Counts.kappa, linearize=gradients.kappa),
           ONE_LABEL, why_undefined="It needs two classes among truth and predictions.",
           is_decimal=True),
    Metric("hamming_loss", "Hamming loss", "lower",
           Formula(Counts.hamming_loss, Counts.hamming_interval),
           MULTILABEL, caption="of label predictions are wrong", tone=2),
    Metric("jaccard_samples", "Jaccard index", "higher",
           Formula(Counts.jaccard, Counts.jaccard_interval),
           MULTILABEL, caption="overlap with the true labels", tone=1),
    Metric("f1_micro", "Micro F1", "higher",
           Formula(Counts.f1_micro, linearize=gradients.f1_micro),
           MULTILABEL, why_undefined="No label is true or predicted in any row.",
           caption="over all labels of all rows", tone=3),
    *(Metric(f"{name}_{average}", f"{average.title()} {title}", "higher",
             class_average(name, weighted=average == "weighted"), caption=caption)
      for average, caption in (("macro", "every class counts the same"), ("weighted", ""))
      for name, title in (("precision", "precision"), ("recall", "recall"), ("f1", "F1"))),
    Metric("coverage", "Coverage", "higher", proportion(Counts.coverage),
           ("multiclass",), needs="scores", tone=2),
    Metric("roc_auc", "ROC AUC", "higher", lambda s: s.roc_auc,
           needs="scores", why_undefined=TWO_CLASSES),
    Metric("average_precision", "Average precision", "higher", lambda s: s.average_precision,
           BINARY, needs="scores", why_undefined="The positive class has no true rows."),
    Metric("log_loss", "Log loss", "lower", lambda s: s.losses["log_loss"],
           ONE_LABEL, needs="probabilities", can_pass_one=True),
    Metric("brier", "Brier score", "lower", lambda s: s.losses["brier"],
           ONE_LABEL, needs="probabilities", can_pass_one=True),
    Metric("flag_rate", "Flag rate", "neither", cell_proportion("tp fp", "tn fn", "flag_rate"),
           BINARY),
    Metric("false_positive_rate", "False positive rate", "lower",
           cell_proportion("fp", "tn", "false_positive_rate"),
           BINARY, why_undefined="The negative class has no true rows."),
    Metric("npv", "Negative predictive value", "higher",
           replace(proportion(lambda c: c.of_negatives(c.confusion.false_alarms)),
                   linearize=partial(gradients.one_class_rate, name="precision", negative=True)),
           BINARY, why_undefined="Every row is flagged."),
    Metric("lift", "Lift", "higher", Formula(Counts.lift, Counts.lift_interval, gradients.lift),
           BINARY, why_undefined="It needs flagged rows, and positives.",
           is_decimal=True, can_pass_one=True),
    # Its threshold says what a false alarm is worth, so two thresholds cannot be ranked by it.
    Metric("net_benefit", "Net benefit", "neither",
           Formula(Counts.net_benefit, linearize=gradients.net_benefit), BINARY,
           needs="probabilities", why_undefined="It needs a threshold from 0 to under 1.",
           is_decimal=True),
    Metric("positive_likelihood_ratio", "Positive likelihood ratio", "higher",
           likelihood_ratio("tp", "fp"), BINARY,
           why_undefined="It needs positives, and a false positive.",
           is_decimal=True, can_pass_one=True, is_on_request=True),
    Metric("negative_likelihood_ratio", "Negative likelihood ratio", "lower",
           likelihood_ratio("fn", "tn"), BINARY,
           why_undefined="It needs positives, and a true negative.",
           is_decimal=True, can_pass_one=True, is_on_request=True),
    Metric("calibration_slope", "Calibration slope", "neither",
           lambda s: calibration_slope(s.dataset), BINARY, needs="probabilities",
           why_undefined="It needs two classes whose scores overlap.",
           is_decimal=True, can_pass_one=True, is_on_request=True),
    Metric("calibration_intercept", "Calibration intercept", "neither",
           lambda s: calibration_intercept(s.dataset), BINARY, needs="probabilities",
           why_undefined=TWO_CLASSES, is_decimal=True, can_pass_one=True, is_on_request=True),
    Metric("review_rate", "Review rate", "lower", None, needs="a review zone"),
    Metric("cost", "Cost", "lower", None, BINARY, needs="prices"),
    Metric("saving", "Saving", "higher", None, BINARY, needs="prices"),
)}
# fmt: on

LIKELIHOOD_RATIOS = ("positive_likelihood_ratio", "negative_likelihood_ratio")

# These count rows, or are made of proportions within a true class. So `prevalence=` changes neither
# their values nor their own intervals.
_INDEPENDENT_OF_PREVALENCE = (
    *("n", "n_correct", "recall", "specificity", "false_positive_rate"),
    *("balanced_accuracy", "adjusted_balanced_accuracy", "recall_macro"),
    *LIKELIHOOD_RATIOS,
)


@dataclass(frozen=True)
class Metrics(Counts):
    """The metrics of the predictions at some thresholds, each worked out when it is asked for.

    `metrics["recall"]` is an `Estimate`, and `metrics.value("recall")` the value alone.

    `optimism` is for thresholds that were chosen on these rows. By the position of each, it holds
    how much the rows overstate each metric there. The intervals allow for that.
    """

    optimism: Mapping[int, Mapping[str, float]] = field(default_factory=dict)
    _intervals: dict[str, Estimate | None] = field(default_factory=dict, repr=False)
    _estimates: dict[str, Estimate] = field(default_factory=dict, repr=False, init=False)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The metrics that apply, in the table's order, less those that must be named."""
        return prediction_metrics(self.dataset)

    def value(self, name: str) -> Floats:
        """Return a metric without the cost of its interval."""
        return formula_of(name).value(self)

    def __getitem__(self, name: str) -> Estimate:
        if name not in self._estimates:
            self._estimates[name] = self.allowing_for_choice(name, self.at_fixed_thresholds(name))
        return self._estimates[name]

    def at_fixed_thresholds(self, name: str) -> Estimate:
        """Return a metric with the interval that it has at thresholds chosen beforehand."""
        return self._own_interval(name) or self._by_delta_method[name]

    def allowing_for_choice(self, name: str, estimate: Estimate) -> Estimate:
        """Return a metric's estimate with its `optimism` allowed for."""
        if not self.optimism:
            return estimate
        if name in LIKELIHOOD_RATIOS:
            return self._ratio_allowing_for_choice(name, estimate)
        metric, optimism = METRICS[name], np.zeros(estimate.value.shape)
        for stop, by_metric in self.optimism.items():
            optimism[..., stop] = by_metric.get(name, 0)
        least = -np.inf if metric.is_money else -1 if metric.can_be_negative else 0
        return estimate.allowing_for(optimism, least, 1 if metric.is_bounded else np.inf)

    def _ratio_allowing_for_choice(self, name: str, estimate: Estimate) -> Estimate:
        """Scale a likelihood ratio's limits as far as optimism has moved those of its two rates.

        The ratio's own optimism is unknown where it is largest: with no false positive.
        """

        def stretch(rate: str) -> tuple[Floats, Floats]:
            limits = np.array([e.parts[1:] for e in (self.at_fixed_thresholds(rate), self[rate])])
            before, after = limits if name == LIKELIHOOD_RATIOS[0] else 1 - limits[:, ::-1]
            low, high = np.nan_to_num(ratio(after, before), nan=1)
            return low, high

        (top_low, top_high), (bottom_low, bottom_high) = map(
            stretch, ("recall", "false_positive_rate")
        )
        high = np.where(bottom_low > 0, ratio(estimate.high * top_high, bottom_low), np.inf)
        return Estimate(estimate.value, estimate.low * top_low / bottom_high, high)

    def _own_interval(self, name: str) -> Estimate | None:
        """Return a metric's estimate, or None where that is left to the delta method."""
        if name not in self._intervals:
            formula = formula_of(name)
            if self.design.is_stratified and name not in _INDEPENDENT_OF_PREVALENCE:
                self._intervals[name] = self._at_fixed_prevalence(name)
            elif formula.interval is not None:
                self._intervals[name] = formula.interval(self)
            else:
                self._intervals[name] = (
                    None if formula.linearize else Estimate.bare(self.value(name))
                )
        return self._intervals[name]

    @cached_property
    def _by_delta_method(self) -> dict[str, Estimate]:
        metrics = {
            name: (formula.value, formula.linearize, 1 if METRICS[name].is_bounded else np.inf)
            for name in self.names
            if (formula := formula_of(name)).linearize is not None and not self._own_interval(name)
        }
        return dict(zip(metrics, delta_method_intervals(self, list(metrics.values())), strict=True))

    def _at_fixed_prevalence(self, name: str) -> Estimate:
        """Return a metric's range over the joint limits of recall and specificity.

        Where `prevalence=` has fixed the classes' shares, only those two rates are uncertain.
        """
        value = self.value(name)
        if name == "baseline_accuracy":  # which the user has set
            return Estimate(value, value, value)
        values = formula_of(name).value(self._at_joint_limits)
        return Estimate(value, np.fmin.reduce(values, -1), np.fmax.reduce(values, -1)).around(value)

    @cached_property
    def _at_joint_limits(self) -> Counts:
        recalls = joint_limits(self.design, self.confusion.hits, self.confusion.misses)
        support = self.confusion.support.weight[..., None]
        hits, misses = support * recalls.clip(0, 1), support * (1 - recalls).clip(0, 1)
        return self.with_cells(hits, misses, false_alarms=misses[::-1])


def prediction_metrics(dataset: Dataset) -> tuple[str, ...]:
    """List the metrics of the predictions that a dataset has without their being named."""
    metrics = (metric for metric in METRICS.values() if isinstance(metric.formula, Formula))
    return tuple(
        metric.name for metric in metrics if metric.applies_to(dataset) and not metric.is_on_request
    )


def score_metrics(statistics: ScoreStatistics) -> dict[str, Estimate]:
    """Return the metrics of the scores that apply, in the table's order."""
    return {
        name: metric.formula(statistics)
        for name, metric in METRICS.items()
        if callable(metric.formula)
        and metric.applies_to(statistics.dataset)
        and not metric.is_on_request
    }


def formula_of(name: str) -> Formula:
    """Return the formula of a metric of the predictions."""
    formula = METRICS[name].formula
    assert isinstance(formula, Formula)
    return formula
