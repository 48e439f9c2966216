"""Find change points: the runs of periods that differ clearly from the periods around them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from accviz._analyses.subgroups.timeline import Timeline
from accviz._arrays import Floats, Integers, Mask
from accviz._data.tally import TOLERANCE
from accviz._stats.distributions import Z_95
from accviz._stats.intervals import Estimate
from accviz._stats.mover import unpaired_z_score, weighted_mean, weighted_terms
from accviz._stats.significance import two_sided_p_value

# A bad start is this share of the periods at most. After a longer one, the model has improved.
LONGEST_START = 0.25


@dataclass(frozen=True)
class Change:
    """A run of periods, from `first` to `last`, in which one figure differs from its usual value.

    That is its value in the earlier periods or, for a run that starts with the first, the later.
    """

    first: int
    last: int
    figure: int
    during: float
    usual: float


@dataclass(frozen=True)
class _Runs:
    """Every run of periods against its other periods. The estimates are of (runs, figures)."""

    first: Integers
    last: Integers
    during: Estimate
    usual: Estimate
    z_scores: Floats
    p_values: Floats  # two-sided, with Bonferroni's correction for all runs and figures

    @classmethod
    def of(cls, timeline: Timeline, weights: Floats, from_start: bool) -> "_Runs":
        """Test runs against the earlier periods. `from_start` adds those that have none."""
        n = len(weights)
        first, last = (ends[0 if from_start else n :] for ends in np.triu_indices(n))
        start, stop = np.where(first, 0, last + 1), np.where(first, first, n)
        terms = weighted_terms(timeline.estimates, weights[:, None])
        running = np.pad(np.cumsum(terms, axis=1), [(0, 0), (1, 0), (0, 0)])
        during = weighted_mean(running[:, last + 1] - running[:, first])
        usual = weighted_mean(running[:, stop] - running[:, start])
        z_scores = unpaired_z_score(during, usual)

        # A side has its periods' summed degrees of freedom. The cap keeps infinity out of sums.
        summed = np.append(0, np.cumsum(timeline.group_degrees_of_freedom.clip(max=1e9)))
        of_sides = np.minimum(summed[last + 1] - summed[first], summed[stop] - summed[start])
        fewest = np.minimum(of_sides[:, None], timeline.shock_degrees_of_freedom).clip(1)
        p_values = two_sided_p_value(z_scores, fewest) * np.count_nonzero(~np.isnan(z_scores))
        return cls(first, last, during, usual, z_scores, p_values)

    def hold_any(self, marked: Mask) -> Mask:
        """Return whether each run holds a marked period. The marks may differ from run to run."""
        periods = np.arange(marked.shape[-1])
        is_inside = (self.first[:, None] <= periods) & (periods <= self.last[:, None])
        return np.asarray((is_inside & marked).any(axis=1, keepdims=True))

    def clearest(self, among: Mask) -> Change | None:
        """Return the run and the figure with the largest z-score, among those that are marked."""
        if not among.any():
            return None
        at = np.unravel_index(np.where(among, self.z_scores, -1).argmax(), among.shape)
        return Change(
            first=int(self.first[at[0]]),
            last=int(self.last[at[0]]),
            figure=int(at[1]),
            during=float(self.during.value[at]),
            usual=float(self.usual.value[at]),
        )


def clearest_change(
    timeline: Timeline, matters: Callable[[Floats, Floats], Mask], alpha: float
) -> Change | None:
    """Return the clearest significant change, of those whose values before and during `matter`."""
    runs = _Runs.of(timeline, timeline.weights, from_start=False)
    timeline = _without_clearest_steps(timeline, runs, matters(runs.usual.value, runs.during.value))
    runs = _Runs.of(timeline, timeline.weights, from_start=False)
    return runs.clearest((runs.p_values < alpha) & matters(runs.usual.value, runs.during.value))


def falls(timeline: Timeline, least: float, alpha: float) -> list[Change]:
    """Return the runs in which a figure is clearly lower by at least `least`, the clearest first.

    Each is set aside before the next is looked for, so that it lowers no other's usual value.
    """
    weights, found = timeline.weights.copy(), list[Change]()
    while True:
        runs = _Runs.of(timeline, weights, from_start=True)
        timeline = _without_clearest_steps(timeline, runs, runs.usual.value > runs.during.value)
        runs = _Runs.of(timeline, weights, from_start=True)
        is_fall = runs.usual.value - runs.during.value >= least - TOLERANCE
        is_fall &= runs.p_values < 2 * alpha  # only a fall counts, and the test is two-sided
        is_fall &= (runs.first > 0)[:, None] | _is_bad_start(runs, is_fall, len(weights))

        # Two bad months are told apart from a good one between them.
        by_period = timeline.estimates[:, 0]
        is_good = by_period.value > runs.usual.value - least
        is_good &= unpaired_z_score(by_period, runs.during) > Z_95
        is_fall &= ~runs.hold_any(weights < timeline.weights)
        fall = runs.clearest(is_fall & ~runs.hold_any(is_good)) or runs.clearest(is_fall)
        if fall is None:
            return found
        found.append(fall)
        weights[fall.first : fall.last + 1] = 0


def _without_clearest_steps(timeline: Timeline, runs: _Runs, among: Mask) -> Timeline:
    """Keep the ends of the likeliest change from counting as shocks, which would hide it."""
    change = runs.clearest(among & ~np.isnan(runs.z_scores))
    return timeline if change is None else timeline.with_breaks(change.first, change.last + 1)


def _is_bad_start(runs: _Runs, is_fall: Mask, n_periods: int) -> Mask:
    """Mark the clearest fall among the opening runs, if it is short."""
    start = runs.clearest(is_fall & (runs.first == 0)[:, None])
    longest = max(LONGEST_START * n_periods, 1) if n_periods > 2 else 0
    is_short = start is not None and start.last + 1 <= longest
    return np.asarray(runs.last == (start.last if start and is_short else -1))[:, None]
