"""The variance of a difference between models that each chose a threshold for the same goal."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from accviz._analyses.comparison.models import ComparedModel, least_sure
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.thresholds.resampled_goals import GoalSearch
from accviz._arrays import Floats, Integers
from accviz._stats.resampling import ClusterBootstrap
from accviz._stats.tuned_constants import DEGREES_OF_FREEDOM_OF_GUARANTEE
from accviz._stats.variance import Variance, kish_size

# So many thresholds near the chosen one are tried, and as many over all the scores.
N_CANDIDATES = 200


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
        assert model.goal is not None
        search, by_run = GoalSearch(model.sweep.study, model.goal, model.sweep.current), []
        for _, metrics, cost, best in search.in_resamples(self._bootstrap, N_CANDIDATES):
            # In a difference, the saving is minus the cost.
            money = {} if cost is None else {"cost": cost, "saving": -cost}
            values = money[metric] if metric in money else metrics.value(metric)
            if _needs_selection_correction(model.goal):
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


def _canonical_order(models: Sequence[ComparedModel]) -> Integers:
    """Sort the rows by their content, so that the order in which they came changes nothing."""
    first = models[0].sweep
    keys = [*(first.costs.prices.columns if first.costs else ()), first.dataset.row_weights]
    for model in sorted(models, key=lambda model: model.name):
        scores = model.sweep.dataset.require_scores("goal").values
        keys += [model.decisions.right, scores if scores.ndim == 1 else scores.sum(axis=1)]
    return np.lexsort(keys)
