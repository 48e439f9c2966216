"""Find thresholds whose minimum holds on new data, allowing for the search itself."""

import numpy as np
from scipy import special

from accviz._arrays import Array, Floats, Integers
from accviz._counts.ranking import Ranking
from accviz._counts.sorted_scores import SortedScores
from accviz._data.tally import Tally
from accviz._stats.sample_size import effective_counts, kish_size, least_size

# Each threshold in the sequence of tests keeps up to 2% more rows than the one before, and no
# more than a 200th of all the rows, so that little is lost between two of them.
GROWTH = 1.02
EVEN_STEPS = 200

# Where the sequence may begin, as multiples of the fewest rows that could prove the goal, and the
# share of the risk that each beginning gets. Few rows prove little, but are the only hope of a
# model that meets the goal only at its very top; many rows prove a goal that is met narrowly.
# By simulation, 6 is near the best single beginning for most models. The rest is insurance.
MAIN_BEGINNING = 6
BEGINNINGS = (
    (2, 0.05),
    (MAIN_BEGINNING, 0.85),
    (25, 0.04),
    (100, 0.02),
    (1000, 0.02),
    (np.inf, 0.02),
)

# A sample that looks good by luck also shows too little of how whole groups go wrong together. So a
# promise allows for so many more groups whose rows are all alike.
UNSEEN_GROUPS = 1.5

# With groups, a limit is tried at so many of the class's scores.
GROUPED_STEPS = 400


def safe_cuts(ranking: Ranking, goal: str, minimums: Floats, confidence_level: float) -> Floats:
    """Give a cut for each minimum that holds with this confidence, or NaN where none does.

    `minimums` and the result are (goals,). On a share `confidence_level` of samples, the true
    value of the goal's metric at each cut is at least its minimum. So 100 positives promise
    80% recall only at a cut that finds 87 of them, and cannot promise 99%:

    >>> from accviz._data.dataset import Scores
    >>> scores = Scores(np.arange(100) / 100, "probability", declared=True)
    >>> ranking = Ranking.of(scores, np.ones(100, bool), None)
    >>> safe_cuts(ranking, "min_recall", np.array([0.8, 0.99]), 0.95).tolist()
    [0.13, nan]
    """
    risk = 1 - confidence_level
    if not (ranking.negatives if goal == "min_specificity" else ranking.positives).total.weight:
        return np.full(len(minimums), np.nan)
    if goal == "min_recall":
        return _tolerance_limits(ranking.positives, minimums, risk, from_top=False)
    if goal == "min_specificity":
        limits = _tolerance_limits(ranking.negatives, minimums, risk, from_top=True)
        return np.nextafter(limits, np.inf)  # a score on the threshold is flagged
    return _precision_cuts(ranking, minimums, risk)


def halfway_size(total: Tally) -> float:
    """Give the rows' worth as evidence, without looking at their labels.

    Under uneven weights it takes more rows to prove as much. How many more it takes in groups
    depends on the labels, so go halfway from independent rows to rows that are all alike.
    """
    return float(np.sqrt(kish_size(total) * least_size(total)))


def fewest_to_prove(minimums: Floats | float, risk: float) -> Floats:
    """Give how many independent rows prove each minimum, if none of them goes wrong."""
    return np.asarray(np.log(risk) / np.log(np.minimum(minimums, 1 - 1e-15)))


def _evidence(good: Tally, bad: Tally) -> tuple[Floats, Floats]:
    return effective_counts(good, bad, UNSEEN_GROUPS)


def _p_value(successes: Array, failures: Array, minimum: Floats) -> Floats:
    """Give the exact chance of doing this well, were the true rate only the minimum."""
    tail = special.betainc(np.maximum(successes, 1e-9), failures + 1, minimum)
    return np.where(successes > 0, tail, 1.0)


def _tolerance_limits(rows: SortedScores, minimums: Floats, risk: float, from_top: bool) -> Floats:
    """Give the order statistic of a class's scores up to which its rows may go wrong.

    The errors are the lowest scores, or else the highest, and the limit itself is not one.
    """

    def evidence(n_errors: Integers) -> tuple[Floats, Floats]:
        rank = len(rows) - n_errors if from_top else n_errors
        sides = rows.above(rank), rows.below(rank)
        return _evidence(*sides[:: -1 if from_top else 1])

    if rows.clusters is not None:  # each count is then a pass over the rows, so make one
        tried = np.unique(np.linspace(0, len(rows) - 1, GROUPED_STEPS).astype(int))
        if from_top:  # a high specificity turns on the first few
            tried = np.union1d(tried, np.geomspace(1, len(rows), GROUPED_STEPS).astype(int) - 1)
        holds = _p_value_table(*evidence(tried), minimums, risk) <= risk
        safe = np.where(holds, tried[:, None], -1).max(axis=0)
    else:
        safe, unsafe = np.full(len(minimums), -1), np.full(len(minimums), len(rows))
        for _ in range(len(rows).bit_length()):
            middle = np.maximum((safe + unsafe) // 2, 0)
            holds = _p_value(*evidence(middle), minimums) <= risk
            safe, unsafe = np.where(holds, middle, safe), np.where(holds, unsafe, middle)
    return np.where(safe >= 0, rows.scores[-1 - safe if from_top else safe], np.nan)


def _precision_cuts(ranking: Ranking, minimums: Floats, risk: float) -> Floats:
    """Test ever lower thresholds in a fixed order, by Wiens's (2003) fallback procedure.

    A test that passes hands its share of the risk on to the next, and one that fails loses it.
    The order and the shares depend on the scores and the weights, never on the labels, so the
    chance of passing any threshold that falls short is at most `risk`.
    """
    n_rows = float(ranking.total.rows)
    steps = np.arange(np.ceil(np.log(max(n_rows, 1)) / np.log(GROWTH)) + 1)
    amounts = np.append(GROWTH**steps, np.linspace(1, n_rows, EVEN_STEPS))
    cuts = np.unique(ranking.score_from_top(np.unique(np.ceil(amounts))))[::-1]
    good, bad = ranking.above(cuts)

    fewest = n_rows / halfway_size(ranking.total) * fewest_to_prove(minimums, risk)
    firsts = []
    for multiple, _ in BEGINNINGS:
        # Short of rows, begin part way down: there the goal can still be met, and proved.
        rows = np.minimum(multiple * fewest, np.maximum(n_rows / 2, 1.2 * fewest))
        first = (good + bad).rows.searchsorted(rows if multiple < np.inf else rows + n_rows)
        firsts.append(np.minimum(first, len(cuts) - 1))

    least_risk = risk * min(portion for _, portion in BEGINNINGS)
    p_values = _p_value_table(*_evidence(good, bad), minimums, least_risk)
    step = np.arange(len(cuts))[:, None]
    found, carried = np.full(len(minimums), np.nan), np.zeros(len(minimums))
    ends: list[Array | int] = [*firsts[1:], len(cuts)]
    for (_, portion), first, end in zip(BEGINNINGS, firsts, ends, strict=True):
        carried += portion * risk
        fails = (step >= first) & (step < end) & (p_values > carried)
        reached = np.where(fails.any(axis=0), fails.argmax(axis=0), end)
        found = np.where(reached > first, cuts[reached - 1], found)
        carried[reached < end] = 0
    return found


def _p_value_table(successes: Floats, failures: Floats, minimums: Floats, least: float) -> Floats:
    """Give the p-values of (cuts, minimums), with 0 or 1 where the test is beyond doubt."""
    size = (successes + failures)[:, None]
    lead = successes[:, None] - size * minimums
    # Hoeffding's bound passes a wide lead. A count under its mean has a p-value above any risk.
    table = (lead <= 0).astype(np.float64)
    cut, minimum = np.nonzero((lead > 0) & (2 * lead**2 <= -np.log(least) * size))
    table[cut, minimum] = _p_value(successes[cut], failures[cut], minimums[minimum])
    return table
