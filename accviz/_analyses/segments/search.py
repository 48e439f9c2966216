"""Test every candidate of one or two conditions, and keep the few that chance does not explain."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from accviz._analyses.segments.binned_features import BinnedFeatures, Segment, segment_of
from accviz._analyses.segments.conditions import BinnedColumn
from accviz._analyses.segments.counting import Family, SearchRows
from accviz._analyses.segments.evidence import Evidence
from accviz._arrays import Floats, Integers, Mask
from accviz._data.dataset import MIN_ROWS
from accviz._data.tally import ratio
from accviz._stats.design.correlated_errors import IndependentErrors
from accviz._stats.distributions import (
    binomial_log_likelihood_ratio,
    binomial_tail,
    normal_quantile,
)

# At most this share of reports on errors that fall at random may show any segment.
FALSE_ALARM_RATE = 0.05
# A longer list is not read.
MAX_SEGMENTS = 5
# These keep a search within a second. More rows are sampled, only the most promising columns are
# paired, and where very many pairs of columns show something, only the best are followed up.
MAX_SEARCH_ROWS, MAX_PAIRED_COLUMNS, MAX_FOLLOWED_PAIRS = 100_000, 50, 200
# Blind spots cost more to count, so they get this many rows times paired columns squared: every
# column of a few thousand rows, and ten of the most rows, where single columns show more.
BLIND_SPOT_BUDGET = 10_000_000
# What a second condition must add to the log likelihood ratio. Luck alone often adds less.
PAIR_MARGIN = 4.0
# A candidate is a near-duplicate unless this share of its excess errors is in rows not yet listed.
NEW_SHARE = 1 / 3


def weak_segments(features: BinnedFeatures, evidence: Evidence) -> list[Segment]:
    """List the segments with more errors than chance explains: blind spots first, worst first.

    A *blind spot* has more errors of one kind than rows with the same scores have. Any other
    segment is *hard*: it has more errors than the whole, as even a perfect model does somewhere.
    Only judged rows are evidence, but a segment lists all the rows that meet its conditions.

    1. Count the rows and errors of every candidate, a *family* of one or two columns at a time.
    2. Keep those whose errors pass an exact binomial test, Bonferroni-adjusted for all candidates.
       A pair must also beat both of its halves.
    3. List the best, set its rows aside, and repeat, so that near-duplicates drop out.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"plan": ["basic"] * 40 + ["pro"] * 160, "side": [0, 1] * 100})
    >>> evidence = Evidence(wrong=np.arange(200) < 30, judged=np.ones(200, bool))
    >>> (found,) = weak_segments(BinnedFeatures(table), evidence)
    >>> found.text, len(found.rows)
    ('plan = "basic"', 40)
    """
    n_tests = _count_candidates(features.columns)
    n_paired = int(np.sqrt(BLIND_SPOT_BUDGET / min(len(evidence.wrong), MAX_SEARCH_ROWS)))
    found: list[Segment] = []
    for kind, rows in _by_kind(evidence).items():
        spots = _search(features.columns, rows, n_tests * len(evidence.kinds), n_paired, found)
        spots = [spot for spot in spots if evidence.holds_by_weight(spot.rows, kind)]
        found += [replace(spot, blind_to=kind) for spot in spots]
    found.sort(key=lambda segment: segment.p_adjusted)
    if len(found) < MAX_SEGMENTS:
        rows = SearchRows(evidence, np.flatnonzero(evidence.judged))
        found += _search(features.columns, rows, n_tests, MAX_PAIRED_COLUMNS, found)
    return found[:MAX_SEGMENTS]


def tested(segments: Sequence[Segment], evidence: Evidence) -> list[Segment]:
    """Test whether each segment is worse than overall, and whether it is a blind spot."""
    rows = SearchRows(evidence, np.flatnonzero(evidence.judged))
    p_values = _BinomialTest.of(rows, len(segments)).judge(segments)
    found = [
        replace(segment, p_adjusted=float(p)) for segment, p in zip(segments, p_values, strict=True)
    ]
    for kind, rows in _by_kind(evidence).items():
        p_values = _BinomialTest.of(rows, len(segments) * len(evidence.kinds)).judge(segments)
        for i in np.flatnonzero(p_values <= FALSE_ALARM_RATE):
            if evidence.holds_by_weight(found[i].rows, kind):
                found[i] = replace(found[i], blind_to=kind)
    return found


def _by_kind(evidence: Evidence) -> dict[str, SearchRows]:
    return {
        kind: SearchRows(evidence, np.flatnonzero(could_make & evidence.judged), by_score=True)
        for kind, could_make in evidence.kinds.items()
    }


def _search(
    columns: Sequence[BinnedColumn],
    rows: SearchRows,
    n_tests: int,
    n_paired: int,
    listed: Sequence[Segment],
) -> list[Segment]:
    """Search a sample of the rows for more than is `listed`, and test what it finds on them all."""
    searched = rows.sample(MAX_SEARCH_ROWS)
    if not columns or not 0 < searched.error_rate < 1:
        return []
    on_all = _BinomialTest.of(rows, n_tests)
    test = replace(on_all, rate=None if rows.by_score else searched.error_rate)
    candidates = _candidates(columns, searched, test, min(n_paired, MAX_PAIRED_COLUMNS))
    found = _best_distinct(candidates, reduce(SearchRows.without, listed, searched), test)
    p_values = on_all.judge(found)
    log_ratios = on_all.log_ratio(rows.totals([segment.rows for segment in found]))
    return [
        replace(found[i], p_adjusted=float(p_values[i]))
        for i in np.argsort(-log_ratios, kind="stable")
        if p_values[i] <= FALSE_ALARM_RATE
    ]


@dataclass(frozen=True)
class _BinomialTest:
    """Judge candidates by their `totals`, which are stacked as `SearchRows` counts them."""

    rate: float | None  # the overall error rate, unless each row has its own
    n_tests: int
    rows: SearchRows
    errors: IndependentErrors

    @classmethod
    def of(cls, rows: SearchRows, n_tests: int) -> _BinomialTest:
        rate = None if rows.by_score else rows.error_rate
        return cls(rate, n_tests, rows, rows.evidence.error_correlation(rows))

    def count(self, rows: SearchRows, family: Family) -> Floats:
        """Return the totals of a family's candidates, over an approximate design effect."""
        return self.errors.approximate(rows.count(family))

    def judge(self, segments: Sequence[Segment]) -> Floats:
        """Return segments' adjusted p-values on all the rows, each with its own design effect."""
        subsets = [self.errors.trimmed(segment.rows) for segment in segments]
        design_effects = np.array([self.errors.design_effect(subset) for subset in subsets])
        return self.p_adjusted(self.rows.totals(subsets) / design_effects)

    def binomial(self, totals: Floats) -> tuple[Floats, Floats | float]:
        """Return the trials and the rate of a binomial with the errors' mean and variance."""
        if self.rate is not None:
            return totals[0], self.rate
        rate = np.fmin(np.fmax(ratio(totals[3], totals[2]), 1e-12), 1 - 1e-12)
        return np.maximum(totals[2] / rate, totals[1]), rate

    def excess(self, totals: Floats) -> Floats:
        return np.asarray(totals[1] - (totals[2] if self.rate is None else totals[0] * self.rate))

    def log_ratio(self, totals: Floats) -> Floats:
        """The log likelihood ratio of a candidate's own error rate, or 0 if that is no higher."""
        log_ratio = binomial_log_likelihood_ratio(totals[1], *self.binomial(totals))
        return np.where(self.excess(totals) > 0, log_ratio, 0)

    def p_adjusted(self, totals: Floats) -> Floats:
        """The binomial chance of this many errors or more, times the number of candidates tried."""
        (n, rate), errors = self.binomial(totals), totals[1]
        tail = binomial_tail(errors, np.maximum(n - errors, 0), rate)
        return np.asarray(np.minimum(tail * self.n_tests, 1))

    def may_pass(self, totals: Floats) -> Mask:
        """Rule out cheaply, by a chi-square bound, nearly all the candidates that `passes` would.

        The tail is at least the normal tail at the root of twice the log ratio (Zubkov and
        Serov, 2013), and the log ratio is at most chi-square, so no passing candidate is lost.
        """
        if self.rate is None:
            variance = np.maximum(totals[2] - totals[3], 1e-9)
        else:
            variance = totals[0] * (self.rate * (1 - self.rate))
        needed = np.sqrt(variance * (normal_quantile(FALSE_ALARM_RATE / self.n_tests) ** 2 / 2))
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
    excess: Floats  # errors beyond those expected

    def weak_in(self, totals: Floats, test: _BinomialTest) -> _Shortlist:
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
    columns: Sequence[BinnedColumn], rows: SearchRows, test: _BinomialTest, n_paired: int
) -> Iterator[_Shortlist]:
    """Yield the candidates that may pass, less the pairs that beat only one half or neither."""
    counted = {column: test.count(rows, (column,)) for column in columns}
    alone = {column: test.log_ratio(totals) for column, totals in counted.items()}
    promising = set(sorted(columns, key=lambda c: -alone[c].max())[:n_paired])
    pairs = combinations_with_replacement([c for c in columns if c in promising], 2)
    families: list[Family] = [*((column,) for column in columns), *pairs]
    for family in families:
        totals = counted[family[0]] if len(family) == 1 else test.count(rows, family)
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
    candidates: Iterable[_Shortlist], rows: SearchRows, test: _BinomialTest
) -> list[Segment]:
    """List the best candidate that is weak on the `rows` not yet listed, again and again."""
    found: list[Segment] = []
    # A family's merit can only fall as rows get listed, so only the head needs counting afresh.
    ranked = sorted((-c.merit.max(), order, c) for order, c in enumerate(candidates))
    queue = [entry for entry in ranked if len(entry[-1].family) == 1]
    queue += [entry for entry in ranked if len(entry[-1].family) == 2][:MAX_FOLLOWED_PAIRS]
    heapq.heapify(queue)
    while queue and len(found) < MAX_SEGMENTS:
        _, order, head = heapq.heappop(queue)
        head = head.weak_in(test.count(rows, head.family), test)
        if not len(head.members):
            continue
        heapq.heappush(queue, (-head.merit.max(), order, head))
        if queue[0][-1] is not head:
            continue
        best = head.best()
        # Until now the design effect was approximate, so a few bad groups could pass.
        if test.errors.approximation_is_exact or test.judge([best])[0] <= FALSE_ALARM_RATE:
            found.append(best)
            rows = rows.without(best)
        else:
            heapq.heappop(queue)
    return found
