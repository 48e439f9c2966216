"""An average over labels at very many thresholds, without a table of labels by thresholds."""

import numpy as np

from accviz._arrays import CHUNK, Array, Floats, chunks
from accviz._counts.bins import sum_bins_above
from accviz._data.dataset import Dataset
from accviz._data.tally import ratio
from accviz._metrics.confusion import CLASS_RATES


def average_at_cuts(dataset: Dataset, rate: str, label_weights: Array, cuts: Floats) -> Floats:
    """Average the labels' precision, recall or F1 at each rising cut, with 0 for no value.

    A label's rate changes only at its own scores, so the average is the sum of the changes at all
    the scores that reach a cut.
    """
    scores, by_bin = dataset.require_scores("A threshold").values.T, np.zeros(len(cuts) + 1)
    # Each chunk gives a sum for each cut, so many cuts call for large chunks.
    for labels in chunks(len(scores), len(dataset.true), max(CHUNK, len(cuts))):
        of_labels = np.ascontiguousarray(scores[labels], np.float64)
        falling = of_labels.argsort(axis=1)[:, ::-1]
        weights = dataset.row_weights[falling]
        hits = (weights * np.take_along_axis(dataset.true.T[labels], falling, 1)).cumsum(axis=1)
        rates = np.fmax(CLASS_RATES[rate](hits, hits[:, -1:], weights.cumsum(axis=1)), 0)
        changes = np.diff(rates, axis=1, prepend=0) * label_weights[labels, None]
        bins = cuts.searchsorted(np.take_along_axis(of_labels, falling, 1), "right")
        by_bin += np.bincount(bins.ravel(), changes.ravel(), len(by_bin))
    return ratio(sum_bins_above(by_bin), label_weights.sum())
