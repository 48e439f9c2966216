"""Test many thresholds for whether a proportion is above a minimum, at one overall level alpha.

Each test is the exact one-sided binomial test, at the design's effective sample size.
"""

from collections.abc import Callable

import numpy as np

from accviz._arrays import Array, Floats, Integers
from accviz._data.tally import Tally, share
from accviz._stats.design import SamplingDesign
from accviz._stats.distributions import binomial_tail
from accviz._stats.tuned_constants import MAIN_START, SEQUENCE_STARTS
from accviz._stats.variance import kish_size

# With clusters, a tolerance limit is tried at this many ranks.
N_RANKS_TRIED = 400


def tolerance_rank(
    design: SamplingDesign,
    counts_at: Callable[[Integers], tuple[Tally, Tally]],
    n_rows: int,
    minimums: Floats,
    alpha: float,
    try_first_ranks: bool,
) -> Integers:
    """Return the most failures with which a proportion still passes each minimum, or else -1.

    `counts_at` gives the successes and failures where the first so many of `n_rows` sorted rows
    fail. The order statistic at the result is a distribution-free tolerance limit. The proportion
    falls with every rank, so the search needs no correction for multiple testing.
    `try_first_ranks` is for minimums that are so high that the first few failures decide.
    """
    if design.sums_per_count > 1:  # with clusters, each count is a pass over the rows
        ranks = np.unique(np.linspace(0, n_rows - 1, N_RANKS_TRIED).astype(int))
        if try_first_ranks:
            ranks = np.union1d(ranks, np.geomspace(1, n_rows, N_RANKS_TRIED).astype(int) - 1)
        sizes, rates = _sizes_and_rates(design, *counts_at(ranks))
        passes = _p_values(sizes[:, None], rates[:, None], minimums, alpha) <= alpha
        return np.asarray(np.where(passes, ranks[:, None], -1).max(axis=0))
    passing, failing = np.full(len(minimums), -1), np.full(len(minimums), n_rows)
    for _ in range(n_rows.bit_length()):
        middle = np.maximum((passing + failing) // 2, 0)
        passes = _p_values(*_sizes_and_rates(design, *counts_at(middle)), minimums, alpha) <= alpha
        passing, failing = np.where(passes, middle, passing), np.where(passes, failing, middle)
    return passing


def last_passing_test(
    design: SamplingDesign,
    successes: Tally,
    failures: Tally,
    total: Tally,
    minimums: Floats,
    alpha: float,
    resampled_rates: Floats | None = None,
) -> Integers:
    """Return the index of the last test that passes Wiens's (2003) fallback procedure, or else -1.

    `successes` and `failures` tally ever larger subsets of the `total`, such as the rows above ever
    lower thresholds. They are tested in that order. A test that passes hands its share of alpha on
    to the next, and one that fails loses it. The order and the shares never depend on the outcomes,
    so the chance of passing any proportion that is under its minimum is at most alpha. This is
    "Learn then Test" (Angelopoulos and others, 2021).

    The procedure runs once for each of `minimums`. A bootstrap passes one minimum, and
    `resampled_rates` of shape (tests, resamples) in place of the observed proportions. It gets
    only the main start, with all of alpha. With every start, simulations found that the resamples
    vary too little, so that equal models differ over 5% of the time.
    """
    sizes, rates = _sizes_and_rates(design, successes, failures)
    tested, plan = rates[:, None], SEQUENCE_STARTS
    if resampled_rates is not None:
        tested, plan = np.nan_to_num(resampled_rates), [(MAIN_START, 1.0)]
    p_values = _p_values(sizes[:, None], tested, minimums, alpha * min(part for _, part in plan))
    rows, fewest = (successes + failures).rows, _fewest_rows(design, total, minimums, alpha)
    starts = [_start(rows, float(total.rows), fewest, multiple) for multiple, _ in plan]

    n_tests, n_runs = p_values.shape
    test, last, carried = np.arange(n_tests)[:, None], np.full(n_runs, -1), np.zeros(n_runs)
    ends: list[Array | int] = [*starts[1:], n_tests]
    for (_, portion), start, end in zip(plan, starts, ends, strict=True):
        carried += portion * alpha
        fails = (test >= start) & (test < end) & (p_values > carried)
        first_failure = np.where(fails.any(axis=0), fails.argmax(axis=0), end)
        last = np.where(first_failure > start, first_failure - 1, last)
        carried[first_failure < end] = 0
    return last


def _fewest_rows(design: SamplingDesign, total: Tally, minimums: Floats, alpha: float) -> Floats:
    """Return how many rows could prove each minimum: n independent ones do if minimumⁿ ≤ alpha."""
    # The effective size depends on the outcomes, which the starts must not. So take the geometric
    # mean of its two bounds.
    rows_per_unit = float(total.rows) / np.sqrt(kish_size(total) * design.minimum_size(total))
    return np.asarray(rows_per_unit * (np.log(alpha) / np.log(np.minimum(minimums, 1 - 1e-15))))


def _start(rows_in_test: Array, n_rows: float, fewest: Floats, multiple: float) -> Integers:
    """Return the first test that has this multiple of the `fewest` rows, for each minimum."""
    # Short of rows, start part way down: there the minimum can still be met. A fifth more than the
    # fewest rows leaves room for their effective size to fall short.
    rows = np.minimum(multiple * fewest, np.maximum(n_rows / 2, 1.2 * fewest))
    start = rows_in_test.searchsorted(rows if multiple < np.inf else rows + n_rows)
    return np.asarray(start.clip(max=len(rows_in_test) - 1))


def _sizes_and_rates(
    design: SamplingDesign, successes: Tally, failures: Tally
) -> tuple[Floats, Floats]:
    return design.size_for_guarantee(successes, failures), np.nan_to_num(share(successes, failures))


def _p_values(sizes: Floats, rates: Floats, minimums: Floats, least_alpha: float) -> Floats:
    """Return the tests' p-values, with 0 or 1 where the exact tail could change no decision."""
    sizes, rates, minimums = np.broadcast_arrays(sizes, rates, minimums)
    excess = sizes * rates - sizes * minimums
    # A count under its mean has a p-value above any alpha. Hoeffding's bound passes a large excess.
    p_values = (excess <= 0).astype(np.float64)
    is_close = (excess > 0) & (2 * excess**2 <= -np.log(least_alpha) * sizes)
    n, rate = sizes[is_close], rates[is_close]
    p_values[is_close] = binomial_tail(n * rate, n * (1 - rate), minimums[is_close])
    return p_values
