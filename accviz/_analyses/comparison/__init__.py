"""Compare models on the same rows, and test whether they differ by more than noise.

`same_rows` checks the reports, and `models` puts each at its threshold. `differences` tests a pair
at fixed thresholds, and `bootstrap` at those of a goal.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from accviz._analyses.baseline import DOMINANT_SHARE
from accviz._analyses.comparison.bootstrap import GoalBootstrap
from accviz._analyses.comparison.differences import at_fixed_thresholds, t_test
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.same_rows import on_the_same_rows, with_one_positive_class
from accviz._analyses.study import Study
from accviz._data.tally import Tally
from accviz._errors import InputError
from accviz._metrics.names import find_metric
from accviz._metrics.table import METRICS
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate
from accviz._stats.paired import PairedTest
from accviz._stats.significance import holm_adjusted, holm_level
from accviz._text.phrases import InPython, Keyword, OnCommandLine

# The command line takes a column of 0 and 1 for labels, unless it is told otherwise.
READ_AS_PROBABILITIES = OnCommandLine(
    (
        "Or if all the models give probabilities, even if only 0 and 1, pass ",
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
        outcomes = 2 * self.a.decisions.right + self.b.decisions.right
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
    """Two or more models on the same rows, and the `metric` that they are judged on."""

    def __init__(
        self, reports: Mapping[str, tuple[Study, float]], metric: object, goal: object
    ) -> None:
        reports = with_one_positive_class(reports)
        studies = on_the_same_rows({name: study for name, (study, _) in reports.items()})
        self.models = [ComparedModel.of(n, studies[n], reports[n][1], goal) for n in reports]
        self.goal = self.models[0].goal
        self._pairs: dict[str, list[Pair]] = {}
        self.asked_metric = self._gained = None if self.goal is None else self.goal.optimised
        if metric is not None:
            if self.direction(name := self._find_metric(metric, "metric")) == 0:
                raise InputError(
                    "metric",
                    f"is {metric!r}, of which neither more nor less is better.",
                    InPython(
                        f"Pass another, and test this one with pairs({metric!r}).",
                        (
                            "Pass another, and test its change with ",
                            Keyword("requirement", f"{name} >= 0"),
                            ".",
                        ),
                    ),
                )
            self.asked_metric = self.check_metric(name)
        self.metric = self.asked_metric or self._default_metric()

    def _find_metric(self, metric: object, argument: str) -> str:
        known = dict.fromkeys(name for model in self.models for name in model.metric_names)
        fixed = ["n", "n_correct", "baseline_accuracy", *["coverage"] * (self.goal is None)]
        return find_metric(argument, metric, [name for name in known if name not in fixed])

    def check_metric(self, metric: object, argument: str = "metric") -> str:
        """Refuse what is no metric of every model, or cannot differ between them."""
        metric = self._find_metric(metric, argument)
        for model in self.models:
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
        if metric not in self._pairs:
            tests = self._tests(metric)
            adjusted = holm_adjusted(np.array([test.p_value for test in tests]))
            rows = zip(combinations(self.models, 2), tests, adjusted.tolist(), strict=True)
            level = holm_level(adjusted)
            self._pairs[metric] = [
                Pair(a, b, test.interval(SIGNIFICANCE), test.interval(level), test.p_value, p)
                for (a, b), test, p in rows
            ]
        return self._pairs[metric]

    def pair(self, a: ComparedModel, b: ComparedModel, metric: str | None = None) -> Pair:
        """Return the change from `a` to `b`, by default in the leading metric."""
        pairs = self.pairs(metric or self.metric)
        pair = next(pair for pair in pairs if {id(pair.a), id(pair.b)} == {id(a), id(b)})
        return pair if pair.a is a else pair.reversed()

    def ranked(self, metric: str | None = None) -> list[ComparedModel]:
        """List the models from the best, with last any that misses the goal or has no value."""
        name = metric or self.metric
        scores = [self.direction(name) * model.value(name) for model in self.models]
        misses = [model.misses_goal and self.follows_goal(name) for model in self.models]
        return [self.models[i] for i in np.lexsort((np.negative(scores), np.array(misses)))]

    def follows_goal(self, metric: str) -> bool:
        """Return whether a metric depends on the thresholds that a goal has set."""
        return self.goal is not None and metric not in self.models[0].sweep.study.score_metrics

    @property
    def clear_leader(self) -> ComparedModel | None:
        """The model that is better than all others by more than noise, if there is one."""
        best, *others = self.ranked()
        return best if all(self.is_ahead(best, other) for other in others) else None

    def is_ahead(self, model: ComparedModel, other: ComparedModel) -> bool:
        """Return whether one model is better than another by more than noise."""
        pair = self.pair(other, model)
        return pair.is_clear and self.direction(self.metric) * float(pair.difference.value) > 0

    def _default_metric(self) -> str:
        """Choose accuracy, unless one class dominates or the task is multilabel."""
        first = self.models[0].sweep
        if first.task.has_label_sets:
            return "f1_micro"
        # With one true class, balanced accuracy is accuracy, which has an exact test.
        if first.value("baseline_accuracy", 0) < DOMINANT_SHARE or first.metrics.n_present[0] == 1:
            return "accuracy"
        has_scores = all("roc_auc" in model.metric_names for model in self.models)
        return "roc_auc" if has_scores else "balanced_accuracy"

    def _tests(self, metric: str) -> list[PairedTest]:
        """Return the test of each pair, with no allowance for the others."""
        resampled = {}
        if self.follows_goal(metric):
            resampled = {model.name: self._bootstrap.values(model, metric) for model in self.models}

        def test(a: ComparedModel, b: ComparedModel) -> PairedTest:
            difference, missing = b.value(metric) - a.value(metric), a.misses_goal + b.misses_goal
            # One that misses the goal flags nothing, which is a fair score only in what it gains.
            is_fair = not (resampled and missing) or (missing == 1 and metric == self._gained)
            if math.isnan(difference) or not is_fair:
                return PairedTest(math.nan, lambda _: Estimate.bare(np.nan))
            if not resampled:
                return at_fixed_thresholds(a, b, metric)
            variance = self._bootstrap.variance(resampled[b.name] - resampled[a.name])
            return t_test(a, b, metric, variance)

        return [test(a, b) for a, b in combinations(self.models, 2)]

    @cached_property
    def _bootstrap(self) -> GoalBootstrap:
        return GoalBootstrap(self.models)
