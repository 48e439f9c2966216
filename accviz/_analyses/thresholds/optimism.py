"""How much a threshold that was chosen on these rows flatters each metric, by the bootstrap.

Each resample chooses its own threshold. The *optimism* is how much more a metric shows there in the
resample than on the rows themselves, on average (Efron, 1983). An interval allows for it by moving
the limit that would otherwise be too hopeful.
"""

from collections.abc import Container
from dataclasses import replace
from functools import partial

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.thresholds.label_goals import goals_of_labels
from accviz._analyses.thresholds.resampled_goals import GoalSearch, best_candidates
from accviz._analyses.thresholds.tuning import Figures, canonical_order
from accviz._arrays import Floats, Integers
from accviz._data.tally import Tally, ratio
from accviz._inputs.columns.prices import Prices, rows_of_true_class
from accviz._metrics.table import METRICS, Metrics
from accviz._stats.distributions import N_MULTIPLIERS
from accviz._stats.resampling import ClusterBootstrap
from accviz._stats.tuned_constants import (
    BOUNDARY_ROWS,
    OPTIMISM_FACTOR,
    OPTIMISM_FACTOR_OF_LABEL_SETS,
)

# So many thresholds near the chosen one are tried, and as many over all the scores.
N_CANDIDATES = 64

# A resample's threshold is judged twice, along the last axis but one of the arrays here.
IN_RESAMPLE, ON_THE_ROWS = 0, 1


def optimism(study: Study, goal: ChosenGoal) -> Figures:
    """Return the optimism of each metric of the predictions, and of any cost and saving.

    It is negative where the rows show too little of a metric, as they do of the error rate.
    """
    factor = OPTIMISM_FACTOR
    if goal.is_per_label:
        figures = _of_label_thresholds(study, goal)
    elif goal.threshold is None or not all(part.total.weight for part in study.ranking.parts):
        figures = {}
    elif study.task.has_label_sets:
        factor = OPTIMISM_FACTOR_OF_LABEL_SETS
        figures = _of_label_sets(GoalSearch(study, goal, goal.threshold))
    else:
        figures = _of_one_ranking(GoalSearch(study, goal, goal.threshold))
    return {name: factor * figure for name, figure in figures.items()}


class _RankingResamples:
    """The positives and negatives that are flagged at each resample's own threshold.

    Only the bins between the candidates are resampled, so the time does not grow with the rows.
    `flagged` and `totals` are of shape (positives and negatives, 2, resamples). `cost` holds the
    optimism of any cost and saving.
    """

    def __init__(self, search: GoalSearch) -> None:
        study, prices = search.study, search.goal.prices
        thresholds = search.candidates(N_CANDIDATES)
        edges = np.append(-np.inf, thresholds)
        below = Tally.stack([part.below(part.rank(edges)) for part in study.ranking.parts])
        bins = below[:, 1:] - below[:, :-1]
        gains = [] if prices is None else [_gains_by_bin(study, prices, bins, thresholds)]
        # Each class's weight from each bin up. The first is its total, and the last is 0.
        weights, *savings = map(_from_bin_up, study.design.resampled_weights(bins, *gains))
        self.cost: Figures = {}
        if prices is None:
            resampled = _rates(study, weights[:, 1:], weights[:, :1])
            best = best_candidates(search.objective(resampled.value, thresholds))
        else:
            best = best_candidates(saved := savings[0].sum(axis=0)[1:])
            excess = _pick(saved, best) - _from_bin_up(gains[0].weight).sum(axis=0)[1:][best]
            saving = float(excess.mean() * study.dataset.total.rows / study.dataset.total.weight)
            self.cost = {"cost": -saving, "saving": saving}

        of_rows = _from_bin_up(bins.weight)
        self.flagged = np.stack([_pick(weights[:, 1:], best), of_rows[:, 1:][:, best]], axis=1)
        self.totals = np.stack(np.broadcast_arrays(weights[:, 0], of_rows[:, :1]), axis=1)


def _from_bin_up(bins: Floats) -> Floats:
    """Sum bins along the second axis from each one up, and add a last sum of no bins."""
    sums = np.zeros((len(bins), bins.shape[1] + 1, *bins.shape[2:]))
    np.cumsum(bins[:, ::-1], axis=1, out=sums[:, -2::-1])
    return sums


def _pick(values: Floats, best: Integers) -> Floats:
    """Take each resample's value at its own candidate, from (..., candidates, resamples)."""
    return np.asarray(values[..., best, np.arange(len(best))])


def _pick_tally(best: Integers, tally: Tally) -> Tally:
    return Tally.of_rows(_pick(tally.weight, best))


def _gains_by_bin(study: Study, prices: Prices, bins: Tally, thresholds: Floats) -> Tally:
    """Tally what flagging saves, in the same bins as the rows."""
    price, dataset = prices.of_cell, study.dataset
    of_positive, of_negative = price["fn"] - price["tp"], price["tn"] - price["fp"]
    if not prices.columns:
        return Tally.stack([bins[0].scaled(float(of_positive)), bins[1].scaled(float(of_negative))])
    is_positive, n_bins = rows_of_true_class("tp", dataset), len(thresholds)
    gains = dataset.row_tally.times(np.where(is_positive, of_positive, of_negative))
    keys = thresholds.searchsorted(study.slider("A goal").scores.values, "right")
    tally = replace(dataset, weights=gains).tally_by(keys + n_bins * ~is_positive, 2 * n_bins)
    return Tally.stack([tally[:n_bins], tally[n_bins:]])


def _rates(study: Study, flagged: Floats, totals: Floats) -> Metrics:
    """Return the metrics where so much of the ranking's positives and negatives is flagged.

    Under a confidence floor those are the right and the wrong answers that are accepted. Each is
    shared among the classes as it is over all the rows.
    """
    (tp, fp), (fn, tn), whole = flagged, (totals - flagged).clip(0), study.undeferred
    if not study.task.defers:
        order = 1 if study.dataset.classes.positive else -1
        hits, misses = np.array([tn, tp][::order]), np.array([fp, fn][::order])
        return Metrics(study.dataset, whole.with_cells(hits, misses, misses[::-1]).confusion)
    counts = whole.confusion
    shares = partial(np.multiply.outer, dtype=np.float64)
    hits = shares(counts.hits.weight[:, 0] / counts.right.weight, tp)
    misses, alarms = (
        shares(cell.weight[:, 0] / counts.wrong.weight, fp)
        for cell in (counts.misses, counts.false_alarms)
    )
    accepted = whole.with_cells(hits, misses, alarms).confusion
    return Metrics(study.dataset, replace(accepted, deferred=Tally.of_rows((fn + tn)[None])))


def _of_one_ranking(search: GoalSearch) -> Figures:
    """Return the optimism of a binary threshold, or of a confidence floor.

    The search stops at some positive because it is one, and where few rows are flagged no resample
    can show that. So the optimism is at least what is lost if one flagged positive is a negative.
    """
    resamples, ranking = _RankingResamples(search), search.study.ranking
    tp, fp = ranking.above(ranking.cuts(search.threshold))
    # That is judged as one more resample, at the chosen threshold.
    swap = np.zeros((2, 2, 1))
    swap[:, ON_THE_ROWS, 0] = -_row_weight(tp), _row_weight(tp)
    chosen = np.reshape([tp.weight, fp.weight], (2, 1, 1))
    totals = np.reshape([part.total.weight for part in ranking.parts], (2, 1, 1))
    both = _rates(
        search.study,
        np.concatenate([resamples.flagged, chosen + swap], axis=-1),
        np.concatenate([resamples.totals, totals + swap], axis=-1),
    )
    at_chosen = replace(both.confusion, thresholds=np.array([search.threshold]))  # for net benefit
    names, excess = _excess(Metrics(both.dataset, at_chosen))
    pairs = zip(_means(excess[:, :-1]), _means(excess[:, -1:]), strict=True)
    return resamples.cost | {
        name: max(pair, key=abs) for name, pair in zip(names, pairs, strict=True)
    }


def _of_label_sets(search: GoalSearch) -> Figures:
    """Return the optimism of one threshold for all labels. Whole rows are resampled."""
    dataset, names, by_run = search.study.dataset, _flattered(search.study.undeferred), []
    bootstrap = ClusterBootstrap(dataset, partial(canonical_order, dataset))
    for on_the_rows, metrics, _, best in search.in_resamples(bootstrap, 3 * N_CANDIDATES):
        picked = Metrics(dataset, metrics.confusion.map(partial(_pick_tally, best)))
        by_run.append([picked.value(name) - on_the_rows.value(name)[best] for name in names])
    return dict(zip(names, _means(np.hstack(by_run)), strict=True))


def _of_label_thresholds(study: Study, goal: ChosenGoal) -> Figures:
    """Return the optimism of a threshold for each label, from each label's own resamples."""
    whole = study.undeferred
    counts = whole.confusion
    # Each is (labels, in the resample or on the rows, resamples). They start as the labels' counts.
    hits, misses, alarms = (
        np.tile(cell.weight[..., None].astype(np.float64), (2, N_MULTIPLIERS))
        for cell in (counts.hits, counts.misses, counts.false_alarms)
    )
    for label, binary, chosen in goals_of_labels(study, goal):
        if chosen.threshold is not None and binary.ranking.negatives.total.weight:
            resamples = _RankingResamples(GoalSearch(binary, chosen, chosen.threshold))
            hits[label], alarms[label] = resamples.flagged
            boundary = BOUNDARY_ROWS * _row_weight(binary.ranking.positives.total)
            hits[label, ON_THE_ROWS] = (hits[label, ON_THE_ROWS] - boundary).clip(0)
            misses[label] = (resamples.totals[0] - hits[label]).clip(0)
    both = Metrics(study.dataset, whole.with_cells(hits, misses, alarms).confusion)
    of_rows = _of_whole_rows(whole, both)
    names, excess = _excess(both, leaving_out=of_rows)
    return dict(zip(names, _means(excess), strict=True)) | of_rows


def _of_whole_rows(observed: Metrics, both: Metrics) -> Figures:
    """Approximate the optimism of the metrics of whole rows, from the labels' own counts.

    Exact match falls as if the errors that are added fell on rows at random. The Jaccard index
    falls by the same share as that of all labels together does.
    """
    errors, hits = both.label_errors, both.confusion.hits.sum().weight
    more_errors = np.mean(errors[ON_THE_ROWS] - errors[IN_RESAMPLE])
    per_row = float(more_errors / observed.confusion.total.weight[0])
    spoilt = float(observed.value("accuracy")[0] * -np.expm1(-per_row))
    pooled = ratio(hits, hits + errors)
    (share_lost,) = _means(1 - ratio(pooled[ON_THE_ROWS], pooled[IN_RESAMPLE])[None])
    return {
        "accuracy": spoilt,
        "error_rate": -spoilt,
        "hamming_loss": -per_row / len(observed.dataset.classes),
        "jaccard_samples": float(observed.value("jaccard_samples")[0]) * share_lost,
    }


def _row_weight(rows: Tally) -> float:
    """Return the size-biased mean weight of some rows, or 0 if there are none."""
    return float(np.minimum(np.nan_to_num(ratio(rows.squared_weight, rows.weight)), rows.weight))


def _excess(both: Metrics, leaving_out: Container[str] = ()) -> tuple[list[str], Floats]:
    """Return the metrics' names, and how far each is above its value on the rows, by resample."""
    names = [name for name in _flattered(both) if name not in leaving_out]
    values = np.array([both.value(name) for name in names])
    return names, values[:, IN_RESAMPLE] - values[:, ON_THE_ROWS]


def _flattered(metrics: Metrics) -> list[str]:
    """List the metrics that a threshold can flatter."""
    applying = map(METRICS.__getitem__, metrics.names)
    return [metric.name for metric in applying if not (metric.is_count or metric.is_of_truth)]


def _means(values: Floats) -> list[float]:
    """Average along the second axis over the values that are not NaN, and give 0 for none."""
    n_known = np.count_nonzero(~np.isnan(values), axis=1)
    return list((np.nansum(values, axis=1) / np.maximum(n_known, 1)).tolist())
