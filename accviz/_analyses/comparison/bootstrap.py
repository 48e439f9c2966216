"""A bootstrap in which each model chooses its threshold for the goal again.

A threshold that was chosen on these rows varies from sample to sample, as the counts at it do. So
each resample picks its own from a few hundred candidates, and is judged there.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from accviz._analyses.comparison.models import ComparedModel, least_sure
from accviz._analyses.thresholds.goals import ChosenGoal, flagged_share
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Floats, Integers, Mask, chunks
from accviz._counts import counter_for
from accviz._data.tally import TOLERANCE
from accviz._metrics.table import Metrics
from accviz._stats.resampling import MAX_COUNTS, N_RESAMPLES, ClusterBootstrap
from accviz._stats.sequential_tests import last_passing_test
from accviz._stats.tuned_constants import DEGREES_OF_FREEDOM_OF_GUARANTEE
from accviz._stats.variance import Variance, kish_size

# The candidates are this many thresholds near the chosen one, and as many over all the scores.
N_THRESHOLDS = 200
# "Near" is within this many times √(positives) ranks, which is 8 standard errors or more.
NEAR = 4


class GoalBootstrap:
    """The same resamples for every model of a comparison under a goal."""

    def __init__(self, models: Sequence[ComparedModel]) -> None:
        study = least_sure(models)
        self._bootstrap = ClusterBootstrap(study.dataset, partial(_canonical_order, models))
        # The rarer kind of row limits what the resamples can show. A multilabel ranking holds
        # single labels, and not rows, so the design does not apply to it.
        size_of = kish_size if study.task.has_label_sets else study.design.minimum_size
        self._size = min(float(size_of(part.total)) for part in study.ranking.parts)
        self._degrees_of_freedom = min(map(_degrees_of_freedom, models))

    def variance(self, differences: Floats) -> Variance:
        """Return the variance of the difference between two models' `values`."""
        return self._bootstrap.variance(differences, self._size, self._degrees_of_freedom)

    def values(self, model: ComparedModel, metric: str) -> Floats:
        """Return a metric in each resample, at the threshold that the goal gets there."""
        dataset, thresholds = self._bootstrap.clustered(model.sweep.dataset), _candidates(model)
        counts, goal = counter_for(dataset).confusion(thresholds), model.goal
        assert goal is not None
        cost = None
        if goal.prices is not None:
            prices = goal.prices.take(self._bootstrap.rows)
            cost = CostTotals(Metrics(dataset, counts), prices).priced(prices.of_cell)
        by_run = []
        for run in chunks(
            N_RESAMPLES, min(len(dataset.classes) * len(thresholds), MAX_COUNTS // 2), MAX_COUNTS
        ):
            resample = partial(self._bootstrap.resample, resamples=run)
            deferred = counts.deferred and resample(counts.deferred)
            metrics = Metrics(dataset, replace(counts.map(resample), deferred=deferred))
            if cost is None:
                objective = _objective(model, goal, metrics, thresholds)
                values = metrics.value(metric)
            else:  # in a difference, the saving is minus the cost
                mean_cost = resample(cost).weight / metrics.confusion.total.weight
                objective = -mean_cost * dataset.total.rows
                money = {"cost": -objective, "saving": objective}
                values = money[metric] if metric in money else metrics.value(metric)
            objective = np.nan_to_num(objective, nan=-np.inf, neginf=-np.inf)
            best = len(thresholds) - 1 - objective[::-1].argmax(axis=0)  # of equals, the highest
            if _needs_selection_correction(goal):
                best[::2] = np.roll(best, 1)[::2]
            by_run.append(values[best, np.arange(len(best))])
        return np.concatenate(by_run)


def _degrees_of_freedom(model: ComparedModel) -> float:
    """Return few degrees of freedom for a minimum that allows few errors, as one of 100% does.

    Its threshold rests on the most extreme scores, and no resample can go beyond those.
    """
    if model.goal is None or model.goal.minimum is None or model.misses_goal:
        return np.inf
    metric, minimum = model.goal.minimum
    ranking = model.sweep.study.ranking
    tp, fp = ranking.above(ranking.cuts(model.sweep.current))
    classes = {"recall": ranking.positives.total, "specificity": ranking.negatives.total}
    rows = classes.get(metric, tp + fp)
    most = DEGREES_OF_FREEDOM_OF_GUARANTEE if model.goal.is_guarantee else np.inf
    return min(3 + 2 * (1 - minimum) * float(rows.rows), most)


def _needs_selection_correction(goal: ChosenGoal) -> bool:
    """Return whether every second resample is to be judged at the threshold of another.

    An optimum varies less over resamples than over new samples, since every resample overfits the
    same noise. So does a guarantee. With all judged at other thresholds, they would vary too much.
    """
    return goal.is_guarantee or goal.kind in ("maximize", "cost")


def _objective(
    model: ComparedModel, goal: ChosenGoal, metrics: Metrics, thresholds: Floats
) -> Floats:
    """Return what the goal maximizes, by threshold and resample; NaN where it breaks a limit."""
    optimized = metrics.value(goal.optimised)
    if goal.kind == "max_flagged":
        limit = flagged_share(model.sweep.study, goal.arguments["max_flagged"])
        return np.where(metrics.value("flag_rate") <= limit + TOLERANCE, optimized, np.nan)
    if goal.minimum is None:
        return optimized
    metric, minimum = goal.minimum
    values = metrics.value(metric)
    if goal.is_guarantee and metric in ("precision", "accuracy"):
        return np.where(_is_guaranteed(model, goal, values, thresholds), optimized, np.nan)
    if goal.is_guarantee:  # a tolerance limit is at the same rank in every resample
        minimum = model.value(metric)
    return np.where(values >= minimum - TOLERANCE, optimized, np.nan)


def _is_guaranteed(
    model: ComparedModel, goal: ChosenGoal, rates: Floats, thresholds: Floats
) -> Mask:
    """Run the guarantee's own sequence of tests on each resample's precision or accuracy."""
    assert goal.minimum is not None
    study, alpha = model.sweep.study, 1 - goal.arguments["confidence_level"]
    tp, fp = study.ranking.above(thresholds[::-1])
    minimums = np.array(goal.minimum[1:])
    last = last_passing_test(
        study.design, tp, fp, study.ranking.total, minimums, alpha, rates[::-1]
    )
    return np.asarray(np.arange(len(thresholds))[::-1, None] <= last)


def _candidates(model: ComparedModel) -> Floats:
    """Return rising thresholds at the positives' scores, and last one that no score reaches."""
    ranking, n_classes = model.sweep.study.ranking, len(model.sweep.dataset.classes)
    scores = ranking.positives.scores
    n = min(N_THRESHOLDS, max(N_THRESHOLDS * 100 // n_classes, 25))
    chosen = ranking.positives.rank(ranking.cuts(model.sweep.current))
    near = chosen + NEAR * np.sqrt(len(scores)) * np.linspace(-1, 1, n)
    ranks = np.concatenate([near, [chosen], np.linspace(0, len(scores), n)]).round().astype(int)
    return np.union1d(scores[ranks.clip(0, len(scores) - 1)], [ranking.lowest, np.inf])


def _canonical_order(models: Sequence[ComparedModel]) -> Integers:
    """Sort the rows by their content, so that the order in which they came changes nothing."""
    first = models[0].sweep
    keys = [*(first.costs.prices.columns if first.costs else ()), first.dataset.row_weights]
    for model in sorted(models, key=lambda model: model.name):
        scores = model.sweep.dataset.require_scores("goal").values
        keys += [model.decisions.right, scores if scores.ndim == 1 else scores.sum(axis=1)]
    return np.lexsort(keys)
