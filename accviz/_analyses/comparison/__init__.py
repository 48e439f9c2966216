"""Compare models on the same rows, and test whether they differ by more than noise.

`same_rows` checks the reports, and `models` puts each at its threshold. `differences` tests a pair
at fixed thresholds, and `bootstrap` at those that a goal chose. `standings` ranks the models, and
`changes` finds the classes and subgroups in which a later model differs from the first.
`class_in_subgroup` finds a class that fails within one subgroup.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import combinations

import numpy as np

from accviz._analyses.baseline import DOMINANT_SHARE
from accviz._analyses.caching import cached_method
from accviz._analyses.comparison.bootstrap import GoalBootstrap
from accviz._analyses.comparison.differences import at_fixed_thresholds, influence, t_test
from accviz._analyses.comparison.models import ComparedModel, at_own_thresholds
from accviz._analyses.comparison.same_rows import made_alike
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._data.tally import Tally
from accviz._errors import InputError
from accviz._metrics.names import canonical_name, find_metric
from accviz._metrics.table import METRICS
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate
from accviz._stats.paired import NO_TEST, PairedTest, more_cautious_of
from accviz._stats.significance import holm_adjusted, holm_level
from accviz._stats.variance import Variance
from accviz._text.phrases import InPython, Keyword, OnCommandLine

# The command line takes a column of 0 and 1 for labels, unless it is told otherwise.
READ_AS_PROBABILITIES = OnCommandLine(
    (
        "Or, if every model gives probabilities (even just 0 and 1), pass ",
        Keyword("score_kind", "probability"),
        ".",
    )
)


@dataclass(frozen=True)
class Pair:
    """What changes from model `a` to model `b`. All is NaN where one has no value.

    `difference` has the pair's own 95% interval, which agrees with `p_value`. That of
    `adjusted_difference` allows for all the pairs, and agrees with `p_adjusted`.
    """

    a: ComparedModel
    b: ComparedModel
    difference: Estimate
    adjusted_difference: Estimate
    p_value: float
    p_adjusted: float

    @property
    def is_clear(self) -> bool:
        """Whether the difference is significant, after adjustment."""
        return self.p_adjusted < SIGNIFICANCE

    def changes(self) -> tuple[Tally, Tally]:
        """Tally the rows that only `b` gets right, and those that only `a` does."""
        outcomes = 2 * self.a.succeeds + self.b.succeeds
        cells = self.a.sweep.dataset.tally_by(outcomes, 4)
        return cells[1], cells[2]

    def reversed(self) -> Pair:
        """Return the change from `b` to `a`."""
        own, adjusted = (
            Estimate(0 - change.value, 0 - change.high, 0 - change.low)
            for change in (self.difference, self.adjusted_difference)
        )
        return Pair(self.b, self.a, own, adjusted, self.p_value, self.p_adjusted)


class PairedComparison:
    """Two or more models on the same rows, and the `metric` that they are judged on.

    `reports` holds each report as it stood. `goal` is the one that was passed, or else one that
    the reports share.
    """

    def __init__(self, reports: Mapping[str, ThresholdSweep], metric: object, goal: object) -> None:
        self.reports, alike = reports, made_alike(reports)
        if goal is None:
            self.models = at_own_thresholds(
                alike, None if metric is None else canonical_name(str(metric))
            )
        else:
            self.models = [ComparedModel.for_goal(name, alike[name], goal) for name in alike]
        self.goal = self.models[0].goal
        self.asked_goal = None if goal is None else self.goal
        self.asked_metric = None
        if metric is not None:
            if self.direction(name := self._find_metric(metric, "metric")) == 0:
                raise InputError(
                    "metric",
                    f"is {metric!r}, which cannot rank the models: neither more nor less of it "
                    "is better.",
                    InPython(
                        f"Pass another metric, and test this one with pairs({metric!r}).",
                        (
                            "Pass another metric, and test the change in this one with ",
                            Keyword("requirement", f"{name} >= 0"),
                            ".",
                        ),
                    ),
                )
            self.asked_metric = self.check_metric(name)
        self.metric = self.asked_metric or self._default_metric()

    @cached_property
    def prices_differ(self) -> bool:
        """Whether two reports put different prices on the same decisions."""
        return len({model.costs.prices.digest for model in self.models if model.costs}) > 1

    @cached_property
    def metric_names(self) -> list[str]:
        """The metrics that any model has, in the order of their table."""
        known = {name for model in self.models for name in model.metric_names}
        return [
            name
            for name, metric in METRICS.items()
            if name in known and not (metric.is_money and self.prices_differ)
        ]

    def _find_metric(self, metric: object, argument: str) -> str:
        money = (name for name in METRICS if METRICS[name].is_money)
        if self.prices_differ and canonical_name(str(metric)) in money:
            raise InputError(
                argument,
                f"cannot use {metric!r}, since the reports have different prices.",
                InPython("Give every report the same goal."),
            )
        if (named := METRICS.get(canonical_name(str(metric)))) and named.is_on_request:
            raise InputError(
                argument,
                f"is {metric!r}, but a comparison does not test a difference in that.",
                InPython("Use table() or one_vs_rest for each model's own value.", "Pass another."),
            )
        fixed = ["n", "n_correct", "baseline_accuracy", *["coverage"] * (self.goal is None)]
        return find_metric(argument, metric, [n for n in self.metric_names if n not in fixed])

    def check_metric(self, metric: object, argument: str = "metric") -> str:
        """Refuse a metric that cannot differ between the models, or that one of them lacks.

        Beside two models with scores, one that gives only labels may lack a metric of the scores.
        """
        metric = self._find_metric(metric, argument)
        for model in self._scored if METRICS[metric].is_of_scores and self._scored else self.models:
            if metric not in model.metric_names:
                needs = METRICS[metric].needs
                scores = f"{needs} as ", Keyword("y_score")
                wanted = "the same classes" if needs == "labels" else scores
                raise InputError(
                    "metric",
                    f"is {metric!r}, which {model.name!r} lacks.",
                    InPython(
                        ("Give its report ", wanted, ", or pass another metric."),
                        ("Pass another ", Keyword("metric"), "."),
                    ),
                    "" if needs == "labels" else READ_AS_PROBABILITIES,
                )
        return metric

    @staticmethod
    def direction(metric: str) -> int:
        """Return 1 where more of a metric is better, -1 where less is, and else 0."""
        return {"higher": 1, "lower": -1}.get(METRICS[metric].better, 0)

    def pairs(self, metric: str) -> list[Pair]:
        """Test every pair of models in the order given, with Holm's adjustment."""
        return list(self._pairs(metric).values())

    def pair(self, a: ComparedModel, b: ComparedModel, metric: str | None = None) -> Pair:
        """Return the change from `a` to `b`, by default in the leading metric."""
        pairs = self._pairs(metric or self.metric)
        return pairs[a, b] if (a, b) in pairs else pairs[b, a].reversed()

    def ranked(self, metric: str | None = None) -> list[ComparedModel]:
        """List the models from the best, with last any that cannot win or has no value."""
        name = metric or self.metric
        scores = [self.direction(name) * model.value(name) for model in self.models]
        is_out = [not model.can_win for model in self.models]
        return [self.models[i] for i in np.lexsort((np.negative(scores), np.array(is_out)))]

    @staticmethod
    def needs_resampling(a: ComparedModel, b: ComparedModel, metric: str) -> bool:
        """Return whether a metric depends on a tuned threshold, or on which rows are deferred."""
        defers = metric != "coverage" and (a.sweep.defers_any(0) or b.sweep.defers_any(0))
        return not METRICS[metric].is_of_scores and (a.is_tuned or b.is_tuned or defers)

    def resampled_variance(self, a: ComparedModel, b: ComparedModel, metric: str) -> Variance:
        """Return the variance of a difference that `needs_resampling`."""
        values = self.bootstrap.values
        return self.bootstrap.variance(values(b, metric) - values(a, metric))

    @cached_property
    def bootstrap(self) -> GoalBootstrap:
        """The resamples, which all the tests share."""
        return GoalBootstrap(self.models)

    @cached_property
    def _scored(self) -> list[ComparedModel]:
        """The models that have a score for each class, if there are at least two."""
        scored = [model for model in self.models if model.sweep.dataset.has_class_scores]
        return scored if len(scored) > 1 else []

    def _default_metric(self) -> str:
        """Choose the goal's, or else accuracy, unless one class dominates or it is multilabel."""
        first = self.models[0].sweep
        if self.goal is not None:
            return self.goal.optimised
        if first.task.has_label_sets:
            return "f1_micro"
        # With one true class, balanced accuracy is accuracy, which has an exact test.
        if first.value("baseline_accuracy", 0) < DOMINANT_SHARE or first.metrics.n_present[0] == 1:
            return "accuracy"
        return "roc_auc" if self._scored else "balanced_accuracy"

    @cached_method
    def _pairs(self, metric: str) -> dict[tuple[ComparedModel, ComparedModel], Pair]:
        influence_of = cache(partial(influence, metric=metric))
        models = list(combinations(self.models, 2))
        tests = [self._test(a, b, metric, influence_of) for a, b in models]
        adjusted = holm_adjusted(np.array([test.p_value for test in tests]))
        level = holm_level(adjusted)
        return {
            (a, b): Pair(a, b, test.interval(SIGNIFICANCE), test.interval(level), test.p_value, p)
            for (a, b), test, p in zip(models, tests, adjusted.tolist(), strict=True)
        }

    def _test(
        self,
        a: ComparedModel,
        b: ComparedModel,
        metric: str,
        influence_of: Callable[[ComparedModel], Floats],
    ) -> PairedTest:
        """Return the test of one pair, with no allowance for the others."""
        if math.isnan(b.value(metric) - a.value(metric)):
            return NO_TEST
        # One that cannot meet the goal flags nothing, which is a fair score only in what it gains.
        n_unmet = (a.is_out_of_reach + b.is_out_of_reach) * (not METRICS[metric].is_of_scores)
        if n_unmet > (self.goal is not None and metric == self.goal.optimised):
            return NO_TEST
        if self.needs_resampling(a, b, metric):
            test = t_test(a, b, metric, variance := self.resampled_variance(a, b, metric))
        else:
            test, variance = at_fixed_thresholds(a, b, metric, influence_of), None
        # These rows flatter two models about alike if they chose one threshold for each.
        if (a.is_tuned and b.is_tuned) or not (bias := b.optimism(metric) - a.optimism(metric)):
            return test
        variance = variance or Variance(float(test.interval(SIGNIFICANCE).standard_error) ** 2)
        return more_cautious_of(test, t_test(a, b, metric, variance, bias))
