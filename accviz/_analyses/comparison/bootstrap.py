"""A bootstrap in which each model chooses its threshold for the goal anew.

Thresholds that were chosen on these rows are as much luck as the counts at them. The rows are dealt
into batches and counted once; a resample then only weighs the batches.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.thresholds.goals import flagged_share
from accviz._analyses.thresholds.guarantees import MAIN_BEGINNING, fewest_to_prove, halfway_size
from accviz._analyses.thresholds.money import CostTotals
from accviz._arrays import Floats, Integers, Mask
from accviz._counts import counter_for
from accviz._counts.interface import Confusion
from accviz._data.dataset import MIN_CLUSTERS, max_clusters
from accviz._data.tally import TOLERANCE, Clusters, Tally, cluster_weights, ratio
from accviz._metrics.table import Metrics
from accviz._stats.paired import Variance
from accviz._stats.sample_size import least_size

# Enough to give a standard error to about 3%.
N_RESAMPLES = 500

# A resample chooses among so many thresholds near the chosen one, and as many over all the scores.
# Near means within so many square roots of the positives' number: 8 standard errors or more.
N_THRESHOLDS, NEAR = 200, 4
# The most counts that are held at once, by class, threshold and resample or batch.
MOST_COUNTS = 2_000_000

# A few unlucky rows can move a promise far, so what it gains has heavy tails. By simulation, they
# are about those of Student's distribution with so many degrees of freedom.
PROMISE_FREEDOM = 6


class Resamples:
    """The same resamples of the rows, or of whole groups, for every model."""

    def __init__(self, models: Sequence[ComparedModel]) -> None:
        rng = np.random.default_rng(0)
        self._lines, self._weights, self._batch = _deal(models, rng)
        n = int(self._batch.max()) + 1
        # The scarcer kind of row limits what the resamples can show.
        rarer = min(float(least_size(part.total)) for part in models[0].sweep.study.ranking.parts)
        self._n_units = min(max(rarer, 2), n)
        self._freedom = min(self._n_units - 1, *map(_freedom_of_limit, models))
        self._times_drawn = rng.multinomial(n, np.full(n, 1 / n), N_RESAMPLES).T.astype(np.float64)

    def spread(self, differences: Floats) -> Variance:
        """Give how much a difference varies over the resamples in which it has a value."""
        known, n = differences[~np.isnan(differences)], self._n_units
        if len(known) < 2 or n < 2:
            return Variance(np.inf)
        return Variance(float(known.var(ddof=1)) * n / (n - 1), self._freedom)

    def values(self, model: ComparedModel, metric: str) -> Floats:
        """Give a metric in each resample, at the threshold that the goal gets there."""
        taken = model.sweep.dataset.take(self._lines)
        clusters = Clusters(self._batch, len(self._times_drawn))
        dataset = replace(taken, weights=self._weights, groups=None, assigned_clusters=clusters)
        thresholds = _candidates(model)
        counts, goal = counter_for(dataset).confusion(thresholds), model.goal
        assert goal is not None
        cluster_costs = None
        if goal.prices is not None:
            prices = goal.prices.take(self._lines)
            cluster_costs = CostTotals(Metrics(dataset, counts), prices).by_cluster(prices.of_cell)
        step, found = max(MOST_COUNTS // (len(dataset.classes) * len(thresholds)), 2), []
        for start in range(0, N_RESAMPLES, step):
            times_drawn = self._times_drawn[:, start : start + step]
            metrics = Metrics(dataset, _weighed(counts, times_drawn))
            if cluster_costs is None:
                merit, values = _merit(model, metrics), metrics.value(metric)
            else:  # in a difference, the saving is minus the cost
                merit = (
                    -cluster_costs
                    @ times_drawn
                    * dataset.total.rows
                    / metrics.confusion.total.weight
                )
                money = {"cost": -merit, "saving": merit}
                values = money[metric] if metric in money else metrics.value(metric)
            merit = np.nan_to_num(merit, nan=-np.inf, neginf=-np.inf)
            best = len(thresholds) - 1 - merit[::-1].argmax(axis=0)  # of equals, the highest
            if _fits_luck(model):
                best[::2] = np.roll(best, 1)[::2]
            found.append(values[best, np.arange(len(best))])
        return np.concatenate(found)


def _freedom_of_limit(model: ComparedModel) -> float:
    """Give few degrees of freedom to a minimum that allows few errors, as one of 100% does.

    Its threshold rests on the most extreme scores, and no resample can go beyond those.
    """
    if model.goal is None or model.goal.minimum is None or model.misses_goal:
        return np.inf
    held, least = model.goal.minimum
    most = PROMISE_FREEDOM if model.goal.is_guarantee else np.inf
    ranking = model.sweep.study.ranking
    good, bad = ranking.above(ranking.cuts(model.sweep.current))
    among = {"recall": ranking.positives.total, "specificity": ranking.negatives.total}.get(
        held, good + bad
    )
    return min(3 + 2 * (1 - least) * float(among.rows), most)


def _fits_luck(model: ComparedModel) -> bool:
    """Tell whether every second resample is to be judged at the threshold of another.

    A best value varies less over resamples than over new samples, since each fits the same luck
    again, and so does a promise. Judged wholly at other thresholds, they vary too much.
    """
    goal = model.goal
    return goal is not None and (goal.is_guarantee or goal.kind in ("maximize", "cost"))


def _weighed(counts: Confusion, times_drawn: Floats) -> Confusion:
    """Give the counts of some resamples, along a further last axis."""

    def weigh(tally: Tally) -> Tally:
        return Tally.of_rows(cluster_weights(tally) @ times_drawn)

    return replace(counts.map(weigh), deferred=counts.deferred and weigh(counts.deferred))


def _merit(model: ComparedModel, metrics: Metrics) -> Floats:
    """Rank the thresholds by the goal. One that breaks its limit gets NaN."""
    goal = model.goal
    assert goal is not None
    gained = metrics.value(goal.optimised)
    if goal.kind == "max_flagged":
        most = flagged_share(model.sweep.study, goal.arguments["max_flagged"])
        return np.where(metrics.value("flag_rate") <= most + TOLERANCE, gained, np.nan)
    if goal.minimum is None:
        return gained
    held, least = goal.minimum
    values = metrics.value(held)
    if not goal.is_guarantee:
        return np.where(values >= least - TOLERANCE, gained, np.nan)
    if held in ("recall", "specificity"):  # a promise asks these rows for as much as they gave
        return np.where(values >= model.value(held) - TOLERANCE, gained, np.nan)
    return np.where(_is_promised(model, metrics, held, least), gained, np.nan)


def _is_promised(model: ComparedModel, metrics: Metrics, held: str, least: float) -> Mask:
    """Mimic `guarantees.py`, whose tests run down from the top and end at the first that fails.

    Where that is, and whether there is a promise at all, is largely luck.
    """
    assert model.goal is not None
    total, risk = model.sweep.study.ranking.total, 1 - model.goal.arguments["confidence_level"]
    size = halfway_size(total)
    sizes = size * metrics.value("flag_rate" if held == "precision" else "coverage")
    margin = -special.ndtri(risk) * np.sqrt(ratio(least * (1 - least), sizes))
    is_tested = sizes >= min(MAIN_BEGINNING * float(fewest_to_prove(least, risk)), size / 2)
    fails = is_tested & ~(metrics.value(held) >= least + margin)
    return np.asarray(is_tested & ~np.logical_or.accumulate(fails[::-1])[::-1])


def _candidates(model: ComparedModel) -> Floats:
    """Give rising thresholds at the good rows' scores, and last one that no score reaches."""
    ranking, n_classes = model.sweep.study.ranking, len(model.sweep.dataset.classes)
    scores, n = (
        ranking.positives.scores,
        min(N_THRESHOLDS, max(N_THRESHOLDS * 100 // n_classes, 25)),
    )
    chosen = ranking.positives.rank(ranking.cuts(model.sweep.current))
    near = chosen + NEAR * np.sqrt(len(scores)) * np.linspace(-1, 1, n)
    ranks = np.concatenate([near, [chosen], np.linspace(0, len(scores), n)]).round().astype(int)
    return np.union1d(scores[ranks.clip(0, len(scores) - 1)], [ranking.lowest, np.inf])


def _deal(
    models: Sequence[ComparedModel], rng: np.random.Generator
) -> tuple[Integers, Tally | None, Integers]:
    """Give lines of the data, their weights and their batches, whatever the order of the rows."""
    dataset = models[0].sweep.dataset
    if dataset.clusters is not None:
        return np.arange(len(dataset.true)), dataset.weights, dataset.clusters.of_row
    costs = models[0].sweep.costs
    keys = [*(costs.prices.columns if costs else ()), dataset.row_weights]
    for model in sorted(models, key=lambda each: each.name):
        scores = model.sweep.dataset.require_scores("goal").values
        keys += [model.decisions.right, scores if scores.ndim == 1 else scores.sum(axis=1)]
    lines, n = np.lexsort(keys), max_clusters(len(dataset.classes))
    weights = dataset.weights_of(lines)
    if dataset.origin.max_times_tested > 1:  # the tests of one row stay together
        row = pd.factorize(dataset.require_rows("goal").index[lines])[0]
        return lines, weights, rng.permutation(row.max() + 1)[row] % n
    if weights is None or weights.rows.max() <= 1:
        return lines, weights, rng.permutation(len(lines)) % n
    # A line that counts several rows shares them out.
    counts = weights.rows.round().astype(np.int64)
    if counts.sum() <= MOST_COUNTS:
        line, rows = np.repeat(np.arange(len(lines)), counts), np.ones(1, np.int64)
        batch = rng.permutation(len(line)) % n
    else:
        n = min(n, max(5 * MOST_COUNTS // len(lines), MIN_CLUSTERS))
        shared = rng.multinomial(counts, np.full(n, 1 / n))
        (line, batch), rows = np.nonzero(shared), shared[shared > 0]
    return lines[line], weights[line].map(lambda sums: sums * rows / counts[line]), batch
