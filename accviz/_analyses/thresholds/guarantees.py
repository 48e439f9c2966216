"""Find thresholds whose minimum holds on new data, allowing for the search itself."""

import numpy as np

from accviz._arrays import Floats, Integers
from accviz._counts.ranking import Ranking
from accviz._counts.sorted_scores import SortedScores
from accviz._data.tally import Tally
from accviz._stats.design import SamplingDesign
from accviz._stats.sequential_tests import last_passing_test, tolerance_rank

# Each threshold in the sequence of tests keeps up to 2% more rows than the one before, and no
# more than a 200th of all the rows, so that little is lost between two of them.
GROWTH = 1.02
EVEN_STEPS = 200


def guaranteed_cuts(
    design: SamplingDesign, ranking: Ranking, goal: str, minimums: Floats, confidence_level: float
) -> Floats:
    """Return a cut for each minimum that holds with this confidence, or NaN where none does.

    On a share `confidence_level` of samples, the true value of the goal's metric at each cut is at
    least its minimum. So 100 positives guarantee 80% recall only at a cut that finds 87 of them,
    and cannot guarantee 99%:

    >>> from accviz import Report
    >>> study = Report([1] * 100 + [0], y_score=np.arange(101) / 100)._view.study
    >>> minimums = np.array([0.8, 0.99])
    >>> guaranteed_cuts(study.design, study.ranking, "min_recall", minimums, 0.95).tolist()
    [0.13, nan]
    """
    alpha, of_negatives = 1 - confidence_level, goal == "min_specificity"
    rows = ranking.negatives if of_negatives else ranking.positives
    if not rows.total.weight:
        return np.full(len(minimums), np.nan)
    if goal in ("min_recall", "min_specificity"):
        limits = _tolerance_limits(design, rows, minimums, alpha, from_top=of_negatives)
        # A negative whose score is on the threshold would be flagged.
        return np.nextafter(limits, np.inf) if of_negatives else limits
    cuts = _falling_cuts(ranking)
    last = last_passing_test(design, *ranking.above(cuts), ranking.total, minimums, alpha)
    return np.where(last >= 0, cuts[last], np.nan)


def _tolerance_limits(
    design: SamplingDesign, rows: SortedScores, minimums: Floats, alpha: float, from_top: bool
) -> Floats:
    """Return the order statistic of a class's scores up to which its rows may be errors.

    The errors are the lowest scores, or `from_top` the highest. The limit itself is not an error.
    """

    def counts_at(n_errors: Integers) -> tuple[Tally, Tally]:
        if from_top:
            return rows.below(len(rows) - n_errors), rows.above(len(rows) - n_errors)
        return rows.above(n_errors), rows.below(n_errors)

    rank = tolerance_rank(design, counts_at, len(rows), minimums, alpha, try_first_ranks=from_top)
    return np.where(rank >= 0, rows.scores[-1 - rank if from_top else rank], np.nan)


def _falling_cuts(ranking: Ranking) -> Floats:
    """Return the cuts at which precision is tested. They depend on the scores, never on labels."""
    n_rows = float(ranking.total.rows)
    steps = np.arange(np.ceil(np.log(max(n_rows, 1)) / np.log(GROWTH)) + 1)
    amounts = np.append(GROWTH**steps, np.linspace(1, n_rows, EVEN_STEPS))
    return np.unique(ranking.score_from_top(np.unique(np.ceil(amounts))))[::-1]
