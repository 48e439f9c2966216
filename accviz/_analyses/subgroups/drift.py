"""Find the run of periods in which a figure differs most clearly from all the earlier ones."""

from dataclasses import dataclass

import numpy as np

from accviz._arrays import Floats, Mask
from accviz._stats.intervals import Estimate, unpaired_z_score, weighted_mean, weighted_terms
from accviz._stats.sample_size import two_sided_p


@dataclass(frozen=True)
class Changes:
    """Every run of periods, from `first` to `last`, against those before it.

    The other arrays are (runs, figures). A z-score is a change in standard errors.
    """

    first: list[int]
    last: list[int]
    before: Floats
    during: Floats
    z_scores: Floats

    @classmethod
    def of(cls, by_period: Estimate, sizes: Floats) -> "Changes":
        """Average figures of (periods, figures) by the periods' sizes, leaving out any NaN."""
        terms = weighted_terms(by_period, sizes[:, None])
        running = np.pad(np.cumsum(terms, axis=1), [(0, 0), (1, 0), (0, 0)])
        first, last = (each + 1 for each in np.triu_indices(max(len(sizes) - 1, 0)))
        before = weighted_mean(running[:, first])
        during = weighted_mean(running[:, last + 1] - running[:, first])
        z_scores = unpaired_z_score(during, before)
        return cls(first.tolist(), last.tolist(), before.value, during.value, z_scores)

    def clearest(self, matters: Mask, risk: float, freedom: Floats) -> tuple[int, int] | None:
        """Give the run and the figure with the clearest change that `matters`, by Bonferroni.

        A run has the degrees of `freedom` of its periods, or of those before it if that is fewer.
        """
        n_tests = np.count_nonzero(~np.isnan(self.z_scores))
        runs = zip(self.first, self.last, strict=True)
        of_runs = [
            min(freedom[:first].sum(), freedom[first : last + 1].sum()) for first, last in runs
        ]
        is_clear = two_sided_p(self.z_scores, np.reshape(of_runs, (-1, 1))) * n_tests < risk
        if not (is_found := is_clear & matters).any():
            return None
        evidence = np.where(is_found, self.z_scores, -1)
        run, figure = np.unravel_index(evidence.argmax(), evidence.shape)
        return int(run), int(figure)
