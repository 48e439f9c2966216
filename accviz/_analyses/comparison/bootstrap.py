"""The variance of a difference between models whose thresholds were chosen on these rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from accviz._analyses.comparison.models import ComparedModel, least_sure
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.thresholds.resampled_goals import GoalSearch, Resampled, resampled_at
from accviz._arrays import Floats, Integers
from accviz._data.tally import ratio
from accviz._stats.resampling import ClusterBootstrap
from accviz._stats.tuned_constants import DEGREES_OF_FREEDOM_OF_GUARANTEE
from accviz._stats.variance import Variance, kish_size

# So many thresholds near the chosen one are tried, and as many over all the scores.
N_CANDIDATES = 200


class GoalBootstrap:
    """The same resamples for every model. In each, a tuned model chooses its threshold again."""

    def __init__(self, models: Sequence[ComparedModel]) -> None:
        study = least_sure(models)
        self._bootstrap = ClusterBootstrap(study.dataset, partial(_canonical_order, models))
        # The rarer kind of row limits what the resamples can show. A multilabel ranking holds
        # single labels, and not rows, so the design does not apply to it.
        size_of = kish_size if study.task.has_label_sets else study.design.minimum_size
        ranking = least_sure(model for model in models if model.sweep.study.has_slider).ranking
        self._size = min(float(size_of(part.total)) for part in ranking.parts)
        self._degrees_of_freedom = min(map(_degrees_of_freedom, models))
        self._known: dict[tuple[str, str], Floats] = {}

    def variance(self, differences: Floats) -> Variance:
        """Return the variance of the difference between two models' `values` or `recalls`."""
        return self._bootstrap.variance(differences, self._size, self._degrees_of_freedom)

    def values(self, model: ComparedModel, metric: str) -> Floats:
        """Return a metric in each resample."""

        def figure(run: Resampled) -> Floats:
            # In a difference, the saving is minus the cost.
            money = {} if run.cost is None else {"cost": run.cost, "saving": -run.cost}
            return money[metric] if metric in money else run.metrics.value(metric)

        return self._in_resamples(model, metric, figure)

    def recalls(self, model: ComparedModel) -> Floats:
        """Return each class's recall, in shape (classes, resamples). A deferred row is a miss."""

        def figure(run: Resampled) -> Floats:
            counts = run.metrics.confusion
            rows = counts.support if counts.deferred is None else counts.support + counts.deferred
            return ratio(counts.hits.weight, rows.weight)

        return self._in_resamples(model, "recalls", figure)

    def _in_resamples(
        self, model: ComparedModel, name: str, figure: Callable[[Resampled], Floats]
    ) -> Floats:
        if (model.name, name) not in self._known:
            by_run = [
                figure(run)[..., run.best, np.arange(len(run.best))] for run in self._runs(model)
            ]
            self._known[model.name, name] = np.concatenate(by_run, axis=-1)
        return self._known[model.name, name]

    def _runs(self, model: ComparedModel) -> Iterator[Resampled]:
        sweep = model.with_prices
        if not model.is_tuned or sweep.goal is None:
            prices = sweep.goal.prices if sweep.goal else None
            for run in resampled_at(sweep.thresholds, sweep.study, prices, self._bootstrap):
                yield Resampled(*run, best=np.zeros(run[1].confusion.total.weight.size, np.intp))
            return
        search = GoalSearch(sweep.study, sweep.goal, sweep.current)
        for chosen in search.in_resamples(self._bootstrap, N_CANDIDATES):
            if _needs_selection_correction(sweep.goal):
                chosen.best[::2] = np.roll(chosen.best, 1)[::2]
            yield chosen


def _degrees_of_freedom(model: ComparedModel) -> float:
    """Return few degrees of freedom for a minimum that allows few errors, as one of 100% does.

    Its threshold rests on the most extreme scores, and no resample can go beyond those.
    """
    goal = model.sweep.goal
    if not model.is_tuned or goal is None or goal.minimum is None or model.is_out_of_reach:
        return np.inf
    metric, minimum = goal.minimum
    ranking = model.sweep.study.ranking
    tp, fp = ranking.above(ranking.cuts(model.sweep.current))
    classes = {"recall": ranking.positives.total, "specificity": ranking.negatives.total}
    rows = classes.get(metric, tp + fp)
    most = DEGREES_OF_FREEDOM_OF_GUARANTEE if goal.is_guarantee else np.inf
    return min(3 + 2 * (1 - minimum) * float(rows.rows), most)


def _needs_selection_correction(goal: ChosenGoal) -> bool:
    """Return whether every second resample is to be judged at the threshold of another.

    An optimum varies less over resamples than over new samples, since every resample overfits the
    same noise. So does a guarantee. With all judged at other thresholds, they would vary too much.
    """
    return goal.is_guarantee or goal.kind in ("maximize", "cost")


def _canonical_order(models: Sequence[ComparedModel]) -> Integers:
    """Sort the rows by their content, so that the order in which they came changes nothing."""
    first = models[0]
    keys = [*(first.costs.prices.columns if first.costs else ()), first.sweep.dataset.row_weights]
    for model in sorted(models, key=lambda model: model.name):
        keys.append(model.decisions.right)
        if (scores := model.sweep.dataset.scores) is not None:
            keys.append(scores.values if scores.values.ndim == 1 else scores.values.sum(axis=1))
    return np.lexsort(keys)
