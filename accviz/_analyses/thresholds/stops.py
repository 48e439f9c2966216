"""Choose the slider's stops, and the thresholds that it recommends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from accviz._analyses.baseline import BaselineComparison
from accviz._analyses.caching import cached_method
from accviz._analyses.study import NO_THRESHOLD, Study
from accviz._analyses.thresholds.axes import Axis, choose_axes
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, best_threshold, threshold_at
from accviz._analyses.thresholds.guarantees import guaranteed_cuts
from accviz._analyses.thresholds.label_goals import is_chosen_by, out_of_fold_by_label
from accviz._analyses.thresholds.optimism import optimism
from accviz._analyses.thresholds.tuning import Figures, out_of_fold
from accviz._arrays import Floats
from accviz._counts.ranking import Ranking
from accviz._data.tally import TOLERANCE, ratio
from accviz._decimals import shorter_decimals

# With an axis's round values and the optima, these make about 500 stops.
QUANTILE_STOPS = 170
RARE_QUANTILE_STOPS = 80  # among the rarer class, or under a floor usually the errors
MIN_STOPS = 12

# Limits on a page's size and time. Past any of them it gets fewer stops. In order, they limit
# stops × classes, stops × classes × clusters, stops × multilabel scores, and the changes to cells
# of the confusion matrix from one stop to the next.
CLASS_BUDGET = 200_000
CLUSTER_BUDGET = 2_000_000
MULTILABEL_BUDGET = 400_000_000
CHANGE_BUDGET = 300_000

# For each of these percentages, the page has a stop that guarantees it as a minimum on new data. A
# typed goal is rounded up to one of them. Each makes a file larger, so unlikely ones are left out.
_HIGH = (*range(50, 100), 99.5, 99.8, 99.9)
SAFE_PERCENTS = (*range(1, 20), *range(20, 50, 5), *_HIGH)
FEWER_SAFE_PERCENTS = {
    "recall": (*range(10, 50, 10), *_HIGH),
    "specificity": (50, 70, 80, 90, 95, 98, 99, 99.5, 99.9),
}
SAFE_CONFIDENCE = 0.95

# A threshold is as good as the best if it loses no more of the metric than this share of its
# standard error. Few rows have a large one, so the loss is also held to half a point.
NEGLIGIBLE_STANDARD_ERRORS, NEGLIGIBLE_LOSS = 0.25, 0.005


@dataclass(frozen=True)
class OperatingPoint:
    """A threshold, and how the model does there."""

    threshold: float
    against_baseline: BaselineComparison

    @classmethod
    def at(cls, study: Study, threshold: float) -> "OperatingPoint":
        """Return a study's operating point at a threshold."""
        return cls(threshold, BaselineComparison(study.metrics(threshold)))

    @cached_method
    def value(self, metric: str) -> float:
        """Return a metric's value at this threshold."""
        return float(self.against_baseline.metrics.value(metric)[0])

    def standard_error(self, metric: str) -> float:
        """Return a metric's standard error at this threshold."""
        return float(self.against_baseline.metrics[metric].standard_error[0])

    def recall(self, position: int) -> float:
        """Return one class's recall at this threshold."""
        return float(self.against_baseline.metrics.per_class["recall"][position, 0])


@dataclass(frozen=True)
class Stops:
    """Where a study's slider can go. Each result is computed on first use, and cached."""

    study: Study
    _out_of_fold: dict[str, Figures] = field(default_factory=dict, repr=False)

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        """The scales on which thresholds are drawn. The page opens on the first."""
        return choose_axes(self.study)

    @cached_property
    def optima(self) -> dict[str, float]:
        """The best threshold for each metric that the curve marks."""
        return {name: top.threshold for name in self.study.task.optima if (top := self.best(name))}

    @cached_method
    def best(self, metric: str) -> OperatingPoint | None:
        """Return the point that maximises a metric, or None if there is no threshold to choose."""
        study = self.study
        can_choose = study.has_slider and not study.task.defers
        if can_choose and all(part.total.weight for part in study.ranking.parts):
            return OperatingPoint.at(study, best_threshold(study, Goal(maximize=metric)))
        return None

    @cached_method
    def rounded_best(self, metric: str) -> OperatingPoint | None:
        """Return the point to recommend: the shortest decimal that is as good as the best."""
        best = self.best(metric)
        return best and _shortest_as_good(self.study, metric, best)

    @cached_property
    def implied_label_goal(self) -> ChosenGoal | None:
        """The goal of each label's best F1, if the labels' thresholds are just those."""
        goal = ChosenGoal({"maximize": "f1", "per_label": True}, None)
        has_thresholds = self.study.dataset.label_thresholds is not None
        return goal if has_thresholds and is_chosen_by(self.study, goal) else None

    @cached_method
    def optimism(self, goal: ChosenGoal) -> Figures:
        """Return how much each metric is flattered at the threshold that a goal chose."""
        return optimism(self.study, goal)

    def out_of_fold(self, goals: Sequence[ChosenGoal]) -> list[Figures]:
        """Return each goal's figures when its choice of threshold is cross-validated."""
        if new := {repr(goal): goal for goal in goals if repr(goal) not in self._out_of_fold}:
            figures = out_of_fold(self.study, list(new.values()))
            self._out_of_fold.update(zip(new, figures, strict=True))
        return [self._out_of_fold[repr(goal)] for goal in goals]

    @cached_method
    def out_of_fold_by_label(self, goal: ChosenGoal) -> list[tuple[Figures, Figures]]:
        """Return the labels' in-sample and out-of-fold figures, under a per-label goal."""
        return out_of_fold_by_label(self.study, goal)

    @cached_property
    def guaranteed(self) -> dict[str, list[tuple[float, float | None]]]:
        """For each metric, pairs of a minimum in percent and the threshold that guarantees it.

        The threshold is None where these rows cannot guarantee the minimum. A page that can afford
        few stops leaves some of the percentages out.
        """
        study, by_metric = self.study, {}
        for metric, *_ in study.task.minimums:
            percents = FEWER_SAFE_PERCENTS.get(metric, SAFE_PERCENTS)
            minimums = np.array(percents) / 100
            cuts = guaranteed_cuts(
                study.design, study.ranking, f"min_{metric}", minimums, SAFE_CONFIDENCE
            )
            # Start from the highest minimum, so that thinning never drops it.
            distinct = np.array(list(dict.fromkeys(cuts[~np.isnan(cuts)][::-1])))
            kept = _evenly_spaced(distinct, _max_stops(study) // 2).tolist()
            threshold_of = {cut: threshold_at(study, cut) for cut in kept}
            by_metric[metric] = [
                (percent, threshold_of.get(cut))
                for percent, cut in zip(percents, cuts.tolist(), strict=True)
                if cut in threshold_of or np.isnan(cut)
            ]
        return by_metric

    @cached_property
    def thresholds(self) -> Floats:
        """The stops: round values, quantiles of the scores, recommendations, and both extremes."""
        study = self.study
        if not study.has_slider:
            return np.array([NO_THRESHOLD])
        ranking, needed = study.ranking, [study.start, study.default, *self.optima.values()]
        for name in study.task.advised:
            points = self.best(name), self.rounded_best(name)
            needed += [point.threshold for point in points if point]
        safe = {stop for pairs in self.guaranteed.values() for _, stop in pairs if stop is not None}
        round_values = np.concatenate([axis.round_values for axis in self.axes])
        if ranking.grid is not None:
            round_values = np.array([ranking.snap(value) for value in round_values])
        optional = np.union1d(round_values, _quantile_stops(ranking, study.default))
        if study.task.defers:  # floors under every score are all the same floor
            optional = optional[(optional > ranking.lowest) | np.isin(optional, self.axes[0].ticks)]
        else:
            needed += _extreme_stops(ranking, self.axes)
        limit = _max_stops(study) - len(safe)
        return _within_budget(study, np.array([*needed, *safe]), optional, limit)


def _shortest_as_good(study: Study, metric: str, best: OperatingPoint) -> OperatingPoint:
    """Return the decimal with the fewest significant digits whose loss in `metric` is negligible.

    Advice on accuracy is for beating the baseline, so it must still do that if the best does. Of
    several, take the one with the most of the metric, and then the nearest. This is a stricter form
    of the one-standard-error rule (Breiman et al., 1984, Classification and Regression Trees).
    """
    digits, grid = shorter_decimals(best.threshold), study.ranking.grid
    candidates = np.sort(list(digits)) if grid is None else np.intersect1d(list(digits), grid)
    if not len(candidates):
        return best
    allowed = np.minimum(NEGLIGIBLE_STANDARD_ERRORS * best.standard_error(metric), NEGLIGIBLE_LOSS)
    losses = best.value(metric) - _values_at(study, metric, candidates)
    as_good = [
        (digits[threshold], round(loss / TOLERANCE), abs(threshold - best.threshold), threshold)
        for threshold, loss in zip(candidates.tolist(), losses.tolist(), strict=True)
        if loss <= allowed + TOLERANCE
    ]
    must_beat_baseline = metric == "accuracy" and best.against_baseline.is_above[0]
    for *_, threshold in sorted(as_good):
        rounded = OperatingPoint.at(study, threshold)
        if not must_beat_baseline or rounded.against_baseline.is_above[0]:
            return rounded
    return best


def _values_at(study: Study, metric: str, thresholds: Floats) -> Floats:
    """Return a metric at several thresholds, without intervals."""
    if metric != "f1_micro":
        return study.metrics(thresholds).value(metric)
    # `study.metrics` gives the same micro F1, but passes over every score of every label. The
    # ranking has pooled and sorted them already, so a binary search does, about 100 times as fast.
    hits, false_alarms = study.ranking.above(study.ranking.cuts(thresholds))
    flagged, true = (hits + false_alarms).weight, study.ranking.positives.total.weight
    return ratio(2 * hits.weight, flagged + true)


def _extreme_stops(ranking: Ranking, axes: tuple[Axis, ...]) -> list[float]:
    """Return two short decimals near the scores: one flags every row, and one flags none."""
    linear = next(axis for axis in axes if not axis.is_log_odds)
    step = (linear.high - linear.low) / 100
    lowest, highest = ranking.lowest, ranking.highest
    return [
        ranking.threshold_within(np.nextafter(lowest - step, -np.inf), lowest, lowest),
        ranking.threshold_within(highest, np.nextafter(highest + step, np.inf), highest)
        if ranking.grid is None and ranking.cuts(highest + step) > highest
        else ranking.threshold_for(np.inf, highest),
    ]


def _max_stops(study: Study) -> int:
    dataset = study.dataset
    limit = min(CLASS_BUDGET, CLUSTER_BUDGET // study.design.sums_per_count) // len(dataset.classes)
    if study.task.has_label_sets:
        limit = min(limit, MULTILABEL_BUDGET // (dataset.true.size + 20 * len(dataset.true)))
    return max(limit, MIN_STOPS)


def _evenly_spaced(values: Floats, n: int) -> Floats:
    """Return up to `n` of the values, at evenly spaced positions from the first."""
    return values.take(np.linspace(0, len(values) - 1, min(n, len(values))).round().astype(int))


def _within_budget(study: Study, needed: Floats, optional: Floats, limit: int) -> Floats:
    """Return all the `needed` thresholds and up to `limit` of the `optional` ones, sorted.

    For a confidence floor, halve that limit until the matrix's changes fit in `CHANGE_BUDGET`.
    """
    limit = min(max(limit, MIN_STOPS), len(optional))
    while True:
        thresholds = np.union1d(needed, _evenly_spaced(optional, limit))
        if not study.task.defers or limit <= MIN_STOPS:
            return thresholds
        if np.count_nonzero(study.counter.cells(thresholds).stop) <= CHANGE_BUDGET:
            return thresholds
        limit = max(limit // 2, MIN_STOPS)


def _quantile_stops(ranking: Ranking, near: float) -> list[float]:
    """Return a short decimal between each two neighbouring quantiles of the scores."""
    amounts = np.linspace(0, 1, QUANTILE_STOPS + 1) * ranking.total.rows
    scores = ranking.score_from_top(np.maximum(amounts.round(), 1))
    rare = min(ranking.parts, key=lambda part: float(part.total.rows))
    if len(rare):
        rows = np.linspace(0, float(rare.total.rows) - 1, RARE_QUANTILE_STOPS).round().clip(0)
        scores = np.append(scores, rare.score_of_row(rows))
    return [
        ranking.threshold_within(above, at_most, near)
        for above, at_most in pairwise(np.unique(scores).tolist())
    ]
