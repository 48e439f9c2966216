"""Test every candidate of one or two conditions, and keep the few that chance does not explain."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtri, rel_entr

from accviz._analyses.segments.binned_features import BinnedFeatures, Segment, segment_of
from accviz._analyses.segments.conditions import MIN_ROWS, BinnedColumn
from accviz._analyses.segments.counting import Family, SearchRows
from accviz._arrays import Floats, Integers, Mask

# At most this share of reports on errors that fall at random may show any segment.
FALSE_ALARM_RATE = 0.05
# A longer list is not read.
MAX_SEGMENTS = 5
# These keep a search within a second. More rows are sampled, only the most promising columns are
# paired, and where very many pairs of columns show something, only the best are followed up.
MAX_SEARCH_ROWS, MAX_PAIRED_COLUMNS, MAX_FOLLOWED_PAIRS = 100_000, 50, 200
# What a second condition must add to the log likelihood ratio. Luck alone often adds less.
PAIR_MARGIN = 4.0
# A candidate is a near-duplicate unless this share of its excess errors is in rows not yet listed.
NEW_SHARE = 1 / 3


def weak_segments(
    features: BinnedFeatures, wrong: Mask, judged: Mask | None = None
) -> list[Segment]:
    """List the segments with more errors than chance explains, worst first.

    `wrong` and `judged` are masks of shape (rows,). Only the judged rows are evidence, but a
    segment lists all the rows that meet its conditions.

    1. Count the rows and errors of every candidate, a *family* of one or two columns at a time.
    2. Keep those whose error rate passes an exact binomial test against the overall rate,
       Bonferroni-adjusted for all candidates. A pair must also beat both of its halves.
    3. List the best, set its rows aside, and repeat, so that near-duplicates drop out.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"plan": ["basic"] * 40 + ["pro"] * 160, "side": [0, 1] * 100})
    >>> (found,) = weak_segments(BinnedFeatures(table), wrong=np.arange(200) < 30)
    >>> found.text, len(found.rows)
    ('plan = "basic"', 40)
    """
    evidence = SearchRows.judged(features, wrong, judged)
    searched = evidence.sample(MAX_SEARCH_ROWS)
    if not features.columns or not 0 < searched.error_rate < 1:
        return []
    n_tests = _count_candidates(features.columns)
    test = _Test(searched.error_rate, n_tests)
    found = _best_distinct(_candidates(features.columns, searched, test), searched, test)

    test = _Test(evidence.error_rate, n_tests)
    totals = evidence.totals(found)
    p_values = test.p_adjusted(totals)
    return [
        replace(found[i], p_adjusted=float(p_values[i]))
        for i in np.argsort(-test.log_ratio(totals), kind="stable")
        if p_values[i] <= FALSE_ALARM_RATE
    ]


def group_p_values(
    features: BinnedFeatures,
    groups: Sequence[Segment],
    wrong: Mask,
    judged: Mask | None = None,
) -> Floats:
    """Test whether each group is worse than overall: exact, one-sided, and Bonferroni-adjusted."""
    evidence = SearchRows.judged(features, wrong, judged)
    return _Test(evidence.error_rate, len(groups)).p_adjusted(evidence.totals(groups))


@dataclass(frozen=True)
class _Test:
    """Judge candidates against the overall error rate. `totals` is (2, n): rows, then errors."""

    rate: float
    n_tests: int

    def excess(self, totals: Floats) -> Floats:
        return np.asarray(totals[1] - totals[0] * self.rate)

    def log_ratio(self, totals: Floats) -> Floats:
        """The log likelihood ratio of a candidate's own error rate, or 0 if that is no higher."""
        n, errors = totals
        right = np.maximum(n - errors, 0)
        ratio = rel_entr(errors, n * self.rate) + rel_entr(right, n * (1 - self.rate))
        return np.where(self.excess(totals) > 0, ratio, 0)

    def p_adjusted(self, totals: Floats) -> Floats:
        """The binomial chance of so many errors or more, times the number of candidates tried."""
        n, errors = totals
        tail = np.where(errors > 0, betainc(errors, np.maximum(n - errors, 0) + 1, self.rate), 1)
        return np.asarray(np.minimum(tail * self.n_tests, 1))

    def may_pass(self, totals: Floats) -> Mask:
        """Rule out cheaply, by a chi-square bound, nearly all the candidates that `passes` would.

        The tail is at least the normal tail at the root of twice the log ratio (Zubkov and
        Serov, 2013), and the log ratio is at most chi-square, so no passing candidate is lost.
        """
        z = ndtri(FALSE_ALARM_RATE / self.n_tests)
        needed = np.sqrt(totals[0] * (self.rate * (1 - self.rate) * z * z / 2))
        return np.asarray((totals[0] >= MIN_ROWS) & (self.excess(totals) >= needed))

    def passes(self, totals: Floats) -> Mask:
        # By Chernoff's bound a high ratio settles the matter, which saves most of the exact tails.
        passes = self.log_ratio(totals) >= np.log(self.n_tests / FALSE_ALARM_RATE)
        passes[~passes] = self.p_adjusted(totals[:, ~passes]) <= FALSE_ALARM_RATE
        return np.asarray(passes)


def _count_candidates(columns: Sequence[BinnedColumn]) -> int:
    """Count every condition and every pair of them, whether or not the search gets to it."""
    pairable = sum(len(column.membership) for column in columns)
    return sum(len(column.conditions) for column in columns) + pairable * (pairable - 1) // 2


class _Shortlist(NamedTuple):
    """The candidates of one family that are still in the running."""

    family: Family
    members: Integers  # positions in what `SearchRows.count` gives for the family
    merit: Floats  # the log likelihood ratio, less the margin for a pair
    excess: Floats  # errors beyond those that the overall rate would give

    def weak_in(self, totals: Floats, test: _Test) -> _Shortlist:
        """Keep the candidates that pass on these totals, with enough of their excess in them."""
        totals = totals[:, self.members]
        keep = test.may_pass(totals) & (test.excess(totals) >= NEW_SHARE * self.excess)
        keep[keep] = test.passes(totals[:, keep])
        return _Shortlist(self.family, self.members[keep], self.merit[keep], self.excess[keep])

    def best(self) -> Segment:
        best = int(self.members[self.merit.argmax()])
        picks = divmod(best, len(self.family[1].membership)) if len(self.family) == 2 else (best,)
        return segment_of([(c, c.conditions[i]) for c, i in zip(self.family, picks, strict=True)])


def _candidates(
    columns: Sequence[BinnedColumn], rows: SearchRows, test: _Test
) -> Iterator[_Shortlist]:
    """Find those that may pass, leaving out pairs that say no more than one of their halves."""
    alone = {column: test.log_ratio(rows.count((column,))) for column in columns}
    promising = set(sorted(columns, key=lambda c: -alone[c].max())[:MAX_PAIRED_COLUMNS])
    pairs = combinations_with_replacement([c for c in columns if c in promising], 2)
    families: list[Family] = [*((column,) for column in columns), *pairs]
    for family in families:
        totals = rows.count(family)
        members = np.flatnonzero(test.may_pass(totals))
        if not len(members):
            continue
        merit = test.log_ratio(totals[:, members])
        if len(family) == 2:
            first, second = family
            i, j = np.divmod(members, len(second.membership))
            merit -= PAIR_MARGIN
            keep = merit >= np.maximum(alone[first][i], alone[second][j])
            if first is second:
                keep &= i < j  # each range once, with its lower end first
            members, merit = members[keep], merit[keep]
        if len(members):
            yield _Shortlist(family, members, merit, test.excess(totals[:, members]))


def _best_distinct(
    candidates: Iterable[_Shortlist], rows: SearchRows, test: _Test
) -> list[Segment]:
    """List the best candidate that is weak on the rows not yet listed, again and again."""
    found: list[Segment] = []
    # A family's merit can only fall as rows get listed, so only the head needs counting afresh.
    ranked = sorted((-c.merit.max(), order, c) for order, c in enumerate(candidates))
    queue = [entry for entry in ranked if len(entry[-1].family) == 1]
    queue += [entry for entry in ranked if len(entry[-1].family) == 2][:MAX_FOLLOWED_PAIRS]
    heapq.heapify(queue)
    while queue and len(found) < MAX_SEGMENTS:
        _, order, head = heapq.heappop(queue)
        head = head.weak_in(rows.count(head.family), test)
        if not len(head.members):
            continue
        heapq.heappush(queue, (-head.merit.max(), order, head))
        if queue[0][-1] is head:
            found.append(head.best())
            rows = rows.without(found[-1])
    return found
