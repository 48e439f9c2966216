"""Find the pairs of labels in which one is given in place of the other more than by chance."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from accviz._analyses.study import Study
from accviz._analyses.weak_classes import named_classes
from accviz._arrays import Floats, Integers, Mask, as_sparse, chunks
from accviz._data.dataset import Dataset
from accviz._data.tally import TOLERANCE, Tally, ratio
from accviz._stats.distributions import SIGNIFICANCE, binomial_tail, poisson_tail

MAX_SWAPS = 6
# One row with two wrong labels is no pattern.
MIN_ROWS = 2
# Rows count as hard where their other false alarms have a p-value under this. It is lenient, since
# it only calls for a further test.
SIGN_OF_HARD_ROWS = 0.2
# Hard rows multiply a rare false alarm more than a common one, so a swap must stand out from the
# others by these odds. `test_hard_rows_are_seldom_taken_for_a_swap` guards both limits.
HARD_ROW_MARGIN = 1.5


class Swap(NamedTuple):
    """Two labels, by their positions, and the evidence that one is given in place of the other."""

    missed: int
    given: int
    weight: float  # of the rows in which that happens
    p_adjusted: float


def significant_swaps(study: Study, threshold: float) -> list[Swap]:
    """Test every pair of labels, and return those that are swapped more than chance explains.

    Take the rows that miss label A, and to which label B does not apply. If errors are independent,
    those get B at its usual false positive rate, however the true labels go together. An exact
    one-sided binomial test asks whether they get it more often. That rate includes these rows,
    which makes the test more cautious than Fisher's. Bonferroni's correction allows for all pairs
    of a label that is ever missed with another that is ever wrongly given.

    The p-value is the largest of that test on the rows, the same on their effective counts (Kish,
    1965, Survey Sampling) if they have weights or groups, and that of `_beyond_hard_rows`.
    """
    dataset, flagged = study.dataset, study.counter.decisions(threshold).predicted
    counts = (dataset.row_weights > 0) * (1.0 if study.repeats is None else study.repeats)
    true, misses, alarms = map(
        as_sparse, (dataset.true, dataset.true & ~flagged, flagged & ~dataset.true)
    )
    n_misses, n_alarms, n_negatives = counts @ misses, counts @ alarms, counts.sum() - counts @ true
    is_missed, is_given = n_misses > 0, n_alarms > 0
    n_pairs = is_missed.sum() * is_given.sum() - (is_missed & is_given).sum()
    weight = dataset.row_weights
    weighted_rates = ratio(weight @ alarms, weight.sum() - weight @ true)

    by_label, found = sparse.csr_array((misses * counts[:, None]).T), []
    by_label.eliminate_zeros()
    pairs = zip(_dense_rows(by_label @ alarms), _dense_rows(by_label @ true), strict=True)
    for missed, (swapped, applies) in enumerate(pairs):
        eligible = n_misses[missed] - applies
        given = np.flatnonzero(swapped >= MIN_ROWS - TOLERANCE)
        rates = n_alarms[given] / n_negatives[given]
        p_values = binomial_tail(swapped[given], eligible[given] - swapped[given], rates)
        is_clear = n_pairs * p_values < SIGNIFICANCE
        if not is_clear.any():
            continue
        given, p_values = given[is_clear], p_values[is_clear]
        rows = by_label.indices[by_label.indptr[missed] : by_label.indptr[missed + 1]]
        with_given, without = _tally_given(dataset, flagged, rows, given)
        successes, failures = study.design.effective_counts(with_given, without)
        # Laplace's rule gives a rate also to a label that is never wrongly given elsewhere.
        expected = eligible * (n_alarms - swapped + 1) / (n_negatives - eligible + 2)
        p_values = n_pairs * np.maximum.reduce(
            [
                p_values,
                binomial_tail(successes, failures, weighted_rates[given]),
                _beyond_hard_rows(swapped, expected, given, successes / swapped[given]),
            ]
        )
        tested = zip(given.tolist(), with_given.weight.tolist(), p_values.tolist(), strict=True)
        found += [Swap(missed, label, size, p) for label, size, p in tested if p < SIGNIFICANCE]
    return found


def main_swaps(study: Study, threshold: float, swaps: Sequence[Swap]) -> list[Swap]:
    """Choose a few: first the largest of each label that the findings name, then others by size.

    The others are those that are both large and a large share of their label. By size alone, common
    labels would crowd out a rare label's one fault.
    """
    if not swaps:
        return []
    metrics, largest = study.metrics(threshold), largest_swaps(swaps)
    named, support = named_classes(metrics.per_class["recall"][:, 0]), metrics.confusion.support
    first = [largest[label] for label in named if label in largest]
    others = sorted(
        (swap for swap in swaps if swap not in first),
        key=lambda swap: -swap.weight * (swap.weight / support.weight[swap.missed, 0]),
    )
    return first + sorted(others[: MAX_SWAPS - len(first)], key=lambda swap: -swap.weight)


def largest_swaps(swaps: Sequence[Swap]) -> dict[int, Swap]:
    """Return the largest swap of each missed label."""
    return {swap.missed: swap for swap in sorted(swaps, key=lambda s: (s.weight, -s.given))}


def swapped_weight(study: Study, swap: Swap, thresholds: Floats) -> Floats:
    """Weigh the rows in which two labels are swapped, at each of some rising thresholds."""
    dataset, weight = study.dataset, study.dataset.row_weights
    could_be: Mask = dataset.true[:, swap.missed] & ~dataset.true[:, swap.given]
    if not study.has_slider:
        flagged = study.counter.decisions(thresholds[0]).predicted
        return np.array([weight @ (could_be & ~flagged[:, swap.missed] & flagged[:, swap.given])])
    # A row is swapped from the stop that passes its true label's score, until one passes the other.
    scores = study.slider("swaps").scores.values
    rows = np.flatnonzero(could_be & (scores[:, swap.missed] < scores[:, swap.given]))
    cuts, n_bins = study.ranking.cuts(thresholds), len(thresholds) + 1
    started, ended = (
        np.bincount(cuts.searchsorted(scores[rows, label], "right"), weight[rows], n_bins)
        for label in (swap.missed, swap.given)
    )
    return np.asarray((started - ended).cumsum()[:-1].clip(0))


def _beyond_hard_rows(
    swapped: Floats, expected: Floats, given: Integers, efficiency: Floats
) -> Floats:
    """Return p-values for whether each `given` label stands out among the wrong labels.

    `swapped` counts each label's false alarms on the rows that miss one label, and `expected` is
    what the other rows' rates predict. Rows that are hard for all labels have more of every false
    alarm. Where the other labels show that, by a Poisson test, the given label must also have more
    than its expected share. That is the conditional test of two Poisson rates (Przyborowski and
    Wilenski, 1940, Biometrika 31). Each false alarm counts as `efficiency` independent ones.
    """
    others, others_expected = (np.maximum(x.sum() - x[given], 0) for x in (swapped, expected))
    are_hard = (others > TOLERANCE) & (poisson_tail(others, others_expected) < SIGN_OF_HARD_ROWS)
    allowed = HARD_ROW_MARGIN * expected[given]
    share = allowed / (allowed + others_expected)
    return np.where(
        are_hard, binomial_tail(efficiency * swapped[given], efficiency * others, share), 0.0
    )


def _tally_given(
    dataset: Dataset, flagged: Mask, rows: Integers, labels: Integers
) -> tuple[Tally, Tally]:
    """For each label, tally the false positives and the true negatives among some rows."""
    place, column = np.nonzero(~dataset.true[np.ix_(rows, labels)])
    keys = 2 * column + flagged[rows[place], labels[column]]
    tally = dataset.tally_by(keys, 2 * len(labels), rows[place])
    return tally[1::2], tally[::2]


def _dense_rows(matrix: "sparse.csr_array[np.float64]") -> Iterator[Floats]:
    """Yield each row in full. With thousands of labels, all of them at once would be large."""
    for block in chunks(*matrix.shape):
        yield from matrix[block].toarray()
