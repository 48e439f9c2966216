"""Choose the slider's stops, and the thresholds that it recommends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from accviz._analyses.baseline import BaselineComparison
from accviz._analyses.study import NO_THRESHOLD, Study
from accviz._analyses.thresholds.axes import Axis, choose_axes
from accviz._analyses.thresholds.goals import ChosenGoal, Goal, best_threshold, threshold_at
from accviz._analyses.thresholds.guarantees import safe_cuts
from accviz._analyses.thresholds.label_goals import out_of_fold_by_label
from accviz._analyses.thresholds.tuning import Figures, out_of_fold
from accviz._arrays import Floats
from accviz._counts.ranking import Ranking
from accviz._data.tally import TOLERANCE, ratio
from accviz._decimals import shorter_decimals

# With an axis's round values and the optima, these make about 500 stops.
QUANTILE_STOPS = 170
RARE_QUANTILE_STOPS = 80  # among the rarer half: the positives, or the errors
MIN_STOPS = 12

# What a page can afford: cells of per-class counts, those split by batch of groups, passes over a
# multilabel score, and changes to the matrix. Past any of them it gets fewer stops.
CLASS_BUDGET = 200_000
CLUSTER_BUDGET = 2_000_000
MULTILABEL_BUDGET = 400_000_000
CHANGE_BUDGET = 300_000

# The page has a stop that is safe for each of these percentages, and rounds a typed goal up to one.
# Each adds to a file's size, so those that few would ask for are left out.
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
class Best:
    """A metric's best threshold, or one as good, and how the model does there."""

    threshold: float
    against_baseline: BaselineComparison

    @classmethod
    def at(cls, study: Study, threshold: float) -> "Best":
        """Judge the model at a threshold."""
        return cls(threshold, BaselineComparison(study.metrics(threshold)))

    def value(self, metric: str) -> float:
        """Give any metric there."""
        return float(self.against_baseline.metrics.value(metric)[0])


@dataclass(frozen=True)
class Stops:
    """Where a study's slider can go. Each part is worked out when it is first needed."""

    study: Study
    _best: dict[str, Best | None] = field(default_factory=dict, repr=False)
    _rounded: dict[str, Best | None] = field(default_factory=dict, repr=False)
    _out_of_fold: dict[str, Figures] = field(default_factory=dict, repr=False)
    _by_label: dict[str, list[tuple[Figures, Figures]]] = field(default_factory=dict, repr=False)

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        """The scales on which thresholds are drawn. The page opens on the first."""
        return choose_axes(self.study)

    @cached_property
    def optima(self) -> dict[str, float]:
        """The best threshold for each metric that the curve marks."""
        found = {name: self.best(name) for name in self.study.task.optima}
        return {name: best.threshold for name, best in found.items() if best}

    def best(self, metric: str) -> Best | None:
        """Give the threshold with the most of a metric, where the slider offers a choice."""
        if metric not in self._best:
            study, self._best[metric] = self.study, None
            can_choose = study.has_slider and not study.task.defers
            if can_choose and all(part.total.weight for part in study.ranking.parts):
                self._best[metric] = Best.at(study, best_threshold(study, Goal(metric)))
        return self._best[metric]

    def rounded_best(self, metric: str) -> Best | None:
        """Give the threshold to advise: the shortest that is as good as the best."""
        if metric not in self._rounded:
            best = self.best(metric)
            self._rounded[metric] = best and _shortest_as_good(self.study, metric, best)
        return self._rounded[metric]

    def out_of_fold(self, goals: Sequence[ChosenGoal]) -> list[Figures]:
        """Cross-validate the choice of each goal's threshold, once."""
        if new := {repr(goal): goal for goal in goals if repr(goal) not in self._out_of_fold}:
            figures = out_of_fold(self.study, list(new.values()))
            self._out_of_fold.update(zip(new, figures, strict=True))
        return [self._out_of_fold[repr(goal)] for goal in goals]

    def out_of_fold_by_label(self, goal: ChosenGoal) -> list[tuple[Figures, Figures]]:
        """Do likewise where each label has a threshold of its own."""
        if repr(goal) not in self._by_label:
            self._by_label[repr(goal)] = out_of_fold_by_label(self.study, goal)
        return self._by_label[repr(goal)]

    @cached_property
    def safe(self) -> dict[str, list[tuple[float, float | None]]]:
        """For each metric, (percentage, the stop that holds it on new data, if any does).

        A page that can afford few stops leaves some of the percentages out.
        """
        study, found = self.study, {}
        for metric, *_ in study.task.minimums:
            percents = FEWER_SAFE_PERCENTS.get(metric, SAFE_PERCENTS)
            minimums = np.array(percents) / 100
            cuts = safe_cuts(study.ranking, f"min_{metric}", minimums, SAFE_CONFIDENCE)
            # From the most demanding, which is then never left out.
            distinct = np.array(list(dict.fromkeys(cuts[~np.isnan(cuts)][::-1])))
            kept = _evenly(distinct, _most_stops(study) // 2).tolist()
            shown = {cut: threshold_at(study, cut) for cut in kept}
            found[metric] = [
                (percent, shown.get(cut))
                for percent, cut in zip(percents, cuts.tolist(), strict=True)
                if cut in shown or np.isnan(cut)
            ]
        return found

    @cached_property
    def thresholds(self) -> Floats:
        """Round values, quantiles of the scores, all that is recommended, and both extremes."""
        study = self.study
        if not study.has_slider:
            return np.array([NO_THRESHOLD])
        ranking, needed = study.ranking, [study.start, study.default, *self.optima.values()]
        for name in study.task.advised:
            needed += [
                best.threshold for best in (self.best(name), self.rounded_best(name)) if best
            ]
        safe = {each for pairs in self.safe.values() for _, each in pairs if each is not None}
        round_values = np.concatenate([axis.round_values for axis in self.axes])
        if ranking.grid is not None:
            round_values = np.array([ranking.snap(value) for value in round_values])
        others = np.union1d(round_values, _quantiles(ranking, study.default))
        if study.task.defers:  # floors under every score are all the same floor
            others = others[(others > ranking.lowest) | np.isin(others, self.axes[0].ticks)]
        else:
            needed += _extremes(ranking, self.axes)
        return _affordable(
            study, np.array([*needed, *safe]), others, _most_stops(study) - len(safe)
        )


def _shortest_as_good(study: Study, metric: str, best: Best) -> Best:
    """Find the decimal with the fewest significant digits whose loss in `metric` is negligible.

    Advice on accuracy is for beating the baseline, so it must still do that if the best does. Of
    several, take the one with the most of the metric, and then the nearest. This is a stricter form
    of the one-standard-error rule (Breiman et al., 1984, Classification and Regression Trees).
    """
    digits, grid = shorter_decimals(best.threshold), study.ranking.grid
    candidates = np.sort(list(digits)) if grid is None else np.intersect1d(list(digits), grid)
    if not len(candidates):
        return best
    standard_error = best.against_baseline.metrics[metric].standard_error[0]
    allowed = np.minimum(NEGLIGIBLE_STANDARD_ERRORS * standard_error, NEGLIGIBLE_LOSS)
    losses = best.value(metric) - _values_at(study, metric, candidates)
    as_good = [
        (digits[threshold], round(loss / TOLERANCE), abs(threshold - best.threshold), threshold)
        for threshold, loss in zip(candidates.tolist(), losses.tolist(), strict=True)
        if loss <= allowed + TOLERANCE
    ]
    must_beat_baseline = metric == "accuracy" and best.against_baseline.is_above[0]
    for *_, threshold in sorted(as_good):
        rounded = Best.at(study, threshold)
        if not must_beat_baseline or rounded.against_baseline.is_above[0]:
            return rounded
    return best


def _values_at(study: Study, metric: str, thresholds: Floats) -> Floats:
    if metric != "f1_micro":
        return study.metrics(thresholds).value(metric)
    # Micro F1 pools the labels, as the ranking does, which spares a pass over every score.
    hits, false_alarms = study.ranking.above(study.ranking.cuts(thresholds))
    return ratio(
        2 * hits.weight, (hits + false_alarms).weight + study.ranking.positives.total.weight
    )


def _extremes(ranking: Ranking, axes: tuple[Axis, ...]) -> list[float]:
    """Give thresholds that flag everything and nothing, as near to the scores as is tidy."""
    linear = next(axis for axis in axes if not axis.is_log_odds)
    step = (linear.high - linear.low) / 100
    lowest, highest = ranking.lowest, ranking.highest
    return [
        ranking.threshold_within(np.nextafter(lowest - step, -np.inf), lowest, lowest),
        ranking.threshold_within(highest, np.nextafter(highest + step, np.inf), highest)
        if ranking.grid is None and ranking.cuts(highest + step) > highest
        else ranking.threshold_for(np.inf, highest),
    ]


def _most_stops(study: Study) -> int:
    dataset = study.dataset
    most = CLASS_BUDGET // len(dataset.classes)
    if dataset.clusters is not None:
        most = min(most, CLUSTER_BUDGET // (len(dataset.classes) * dataset.clusters.n))
    if study.task.has_label_sets:
        most = min(most, MULTILABEL_BUDGET // (dataset.true.size + 20 * len(dataset.true)))
    return max(most, MIN_STOPS)


def _evenly(values: Floats, most: int) -> Floats:
    return values.take(np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int))


def _affordable(study: Study, needed: Floats, others: Floats, most: int) -> Floats:
    most = min(max(most, MIN_STOPS), len(others))
    while True:
        thresholds = np.union1d(needed, _evenly(others, most))
        if not study.task.defers or most <= MIN_STOPS:
            return thresholds
        if np.count_nonzero(study.counter.cells(thresholds).stop) <= CHANGE_BUDGET:
            return thresholds
        most = max(most // 2, MIN_STOPS)


def _quantiles(ranking: Ranking, near: float) -> list[float]:
    """Give a short decimal between each two neighbouring quantiles."""
    amounts = np.linspace(0, 1, QUANTILE_STOPS + 1) * ranking.total.rows
    scores = ranking.score_from_top(np.maximum(amounts.round(), 1))
    rare = min(ranking.parts, key=lambda part: float(part.total.rows))
    if len(rare):
        rows = np.linspace(0, float(rare.total.rows) - 1, RARE_QUANTILE_STOPS).round().clip(0)
        ranks = rows if rare.running is None else rare.running.rows.searchsorted(rows, "right") - 1
        scores = np.append(scores, rare.scores[ranks.astype(int)])
    return [
        ranking.threshold_within(above, at_most, near)
        for above, at_most in pairwise(np.unique(scores).tolist())
    ]
