"""Find a change point: the run of periods that differs most clearly from all earlier ones."""

from dataclasses import dataclass

import numpy as np

from accviz._arrays import Floats, Mask
from accviz._stats.intervals import Estimate
from accviz._stats.mover import unpaired_z_score, weighted_mean, weighted_terms
from accviz._stats.significance import two_sided_p_value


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
        """Test every run, from estimates of shape (periods, figures) and the periods' sizes."""
        terms = weighted_terms(by_period, sizes[:, None])
        running = np.pad(np.cumsum(terms, axis=1), [(0, 0), (1, 0), (0, 0)])
        first, last = (index + 1 for index in np.triu_indices(max(len(sizes) - 1, 0)))
        before = weighted_mean(running[:, first])
        during = weighted_mean(running[:, last + 1] - running[:, first])
        z_scores = unpaired_z_score(during, before)
        return cls(first.tolist(), last.tolist(), before.value, during.value, z_scores)

    def clearest(
        self, matters: Mask, alpha: float, degrees_of_freedom: Floats
    ) -> tuple[int, int] | None:
        """Return the run and the figure with the largest z-score, of the significant changes.

        Only changes that `matters` marks count, and Bonferroni's correction allows for all runs and
        figures. A run has the summed `degrees_of_freedom` of its periods, or of the earlier ones if
        those are fewer.
        """
        n_tests = np.count_nonzero(~np.isnan(self.z_scores))
        of_runs = [
            min(degrees_of_freedom[:first].sum(), degrees_of_freedom[first : last + 1].sum())
            for first, last in zip(self.first, self.last, strict=True)
        ]
        is_clear = two_sided_p_value(self.z_scores, np.reshape(of_runs, (-1, 1))) * n_tests < alpha
        if not (is_found := is_clear & matters).any():
            return None
        evidence = np.where(is_found, self.z_scores, -1)
        run, figure = np.unravel_index(evidence.argmax(), evidence.shape)
        return int(run), int(figure)
