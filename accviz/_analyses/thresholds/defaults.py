"""Choose the threshold at which a report opens, when the user gives none."""

import math

import numpy as np

from accviz._counts.interface import SliderCounter
from accviz._counts.ranking import Ranking, reproducing_range
from accviz._data.dataset import Dataset
from accviz._data.tally import TOLERANCE
from accviz._decimals import shortest_decimal


def default_threshold(counter: SliderCounter) -> float:
    """Give the user's own predictions, or take the scores' natural cut."""
    dataset, ranking, natural = counter.dataset, counter.ranking, counter.scores.natural_cut
    if dataset.predicted is not None:
        above, at_most = map(float, reproducing_range(dataset))
        if above < ranking.cuts(natural) <= at_most:
            return natural
        return ranking.threshold_within(above, at_most, natural)
    return natural if has_natural_cut(dataset) else _matching_prevalence(ranking)


def reproducing_label_thresholds(dataset: Dataset) -> list[float] | None:
    """Find a threshold for each label that gives the predictions, where one for all does not."""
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
    """Give False for undeclared scores that all lie on one side of 0, such as risk points."""
    scores = dataset.scores
    if scores is None or scores.declared or scores.kind == "probability":
        return True
    return dataset.predicted is not None or bool(scores.values.min() < 0 < scores.values.max())


def lowest_floor(counter: SliderCounter) -> float:
    """Give 0 for probabilities; else a short decimal just under the lowest score."""
    ranking, lowest = counter.ranking, counter.ranking.lowest
    if counter.scores.kind == "probability" and lowest >= 0:
        return 0.0
    slack = ranking.highest / 100 - lowest / 100 or abs(lowest) / 100 or 1.0
    return ranking.threshold_within(lowest - slack, lowest, lowest)


def _matching_prevalence(ranking: Ranking) -> float:
    """Give the threshold that flags as nearly as many rows as are positive."""
    positives = ranking.positives.total.weight
    (enough,) = ranking.score_from_top(np.array([positives * (1 - TOLERANCE)]), by_weight=True)
    cuts = np.array([enough, math.nextafter(enough, math.inf)])
    good, bad = ranking.above(cuts)
    cut = cuts[np.abs((good + bad).weight - positives).argmin()]
    return ranking.threshold_for(float(cut), near=float(enough))
