"""Choose the threshold at which a report opens, when the user gives none."""

import math

import numpy as np

from accviz._counts.interface import SliderCounter
from accviz._counts.ranking import Ranking, reproducing_range
from accviz._data.dataset import Dataset
from accviz._data.tally import TOLERANCE
from accviz._decimals import shortest_decimal


def default_threshold(counter: SliderCounter) -> float:
    """Return the default threshold of a binary or multilabel task.

    It reproduces the user's predictions, if there are any. Otherwise it is the scores' natural cut,
    which is 0.5 for probabilities and 0 for margins, or failing that it matches the prevalence.
    """
    dataset, ranking, natural = counter.dataset, counter.ranking, counter.scores.natural_cut
    if dataset.predicted is not None:
        above, at_most = map(float, reproducing_range(dataset))
        if above < ranking.cuts(natural) <= at_most:
            return natural
        return ranking.threshold_within(above, at_most, natural)
    return natural if has_natural_cut(dataset) else _matching_prevalence(ranking)


def reproducing_label_thresholds(dataset: Dataset) -> list[float] | None:
    """Return a threshold for each label that reproduces the user's multilabel predictions.

    Return None if one threshold does so for all the labels, or if some label has none that does.
    """
    scores = dataset.scores
    if dataset.task != "multilabel" or scores is None or dataset.predicted is None:
        return None
    above, at_most = reproducing_range(dataset, axis=0)
    if above.max() < at_most.min() or (above >= at_most).any():
        return None
    natural, dtype = scores.natural_cut, scores.values.dtype
    return [
        natural if low < natural <= high else shortest_decimal(low, high, natural, dtype)
        for low, high in zip(above.tolist(), at_most.tolist(), strict=True)
    ]


def has_natural_cut(dataset: Dataset) -> bool:
    """Return whether 0.5 or 0 is a sensible threshold for the scores.

    It is not for scores such as risk points, which lie on one side of 0 and come with neither a
    declared kind nor predictions.
    """
    scores = dataset.scores
    if scores is None or scores.declared or scores.kind == "probability":
        return True
    return dataset.predicted is not None or bool(scores.values.min() < 0 < scores.values.max())


def lowest_floor(counter: SliderCounter) -> float:
    """Return a floor that defers nothing: 0, or a short decimal just under the lowest margin."""
    ranking, lowest = counter.ranking, counter.ranking.lowest
    if counter.scores.kind == "probability" and lowest >= 0:
        return 0.0
    slack = ranking.highest / 100 - lowest / 100 or abs(lowest) / 100 or 1.0
    return ranking.threshold_within(lowest - slack, lowest, lowest)


def _matching_prevalence(ranking: Ranking) -> float:
    """Return the threshold at which the flagged weight is nearest to that of the positives."""
    target = ranking.positives.total.weight
    (score,) = ranking.score_from_top(np.array([target * (1 - TOLERANCE)]), by_weight=True)
    cuts = np.array([score, math.nextafter(score, math.inf)])
    hits, false_alarms = ranking.above(cuts)
    cut = cuts[np.abs((hits + false_alarms).weight - target).argmin()]
    return ranking.threshold_for(float(cut), near=float(score))
