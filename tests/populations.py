"""Populations whose true figures are known, from which the simulations draw their samples."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import special

from accviz import Report
from accviz._stats import design_of

# Enough rows that the figures of one sample can stand for the population's.
CENSUS = 600_000
# For tallies that a test makes up. Their rows are independent, as those of any plain report are.
INDEPENDENT = design_of(Report([0, 1], [0, 1])._view.study.dataset)


@dataclass(frozen=True)
class Population:
    """Rows in groups. With `alike` above 0, a group shares its truth and that much of its noise."""

    shares: tuple = (0.7, 0.3)  # of the classes, or of the rows that have each label
    separation: float = 1.5
    is_multilabel: bool = False
    n_groups: int = 200
    size: int = 1  # of a group, on average
    is_skewed: bool = False
    alike: float = 0
    is_weighted: bool = False

    def draw(self, rng):
        """Return the arguments of a report."""
        sizes = np.full(self.n_groups, self.size)
        if self.is_skewed:
            sizes = np.ceil(self.size * rng.lognormal(-0.5, 1, self.n_groups)).astype(int)
        groups = np.repeat(np.arange(self.n_groups), sizes)
        units = groups if self.alike else np.arange(len(groups))
        true, scores = self.answers(rng, units)
        weight = rng.lognormal(0, 0.7, len(groups)) if self.is_weighted else None
        groups = groups if self.size > 1 else None
        return {"y_true": true, "y_score": scores, "sample_weight": weight, "groups": groups}

    def answers(self, rng, units):
        """Return the truth of each row, and calibrated probabilities."""
        shares, k, d = np.array(self.shares), len(self.shares), self.separation
        if self.is_multilabel:  # labels go together, and so do the mistakes on one row
            true = _correlated(rng, units[-1] + 1, k)[units] < special.ndtri(shares)
            evidence = d * true + self.noise(rng, units, _correlated, k)
            return true, special.expit(special.logit(shares) + d * evidence - d**2 / 2)
        true = rng.choice(k, units[-1] + 1, p=shares)[units]
        if k == 2:
            return true, self.scores_for(rng, units, true)
        evidence = d * np.eye(k)[true] + self.noise(rng, units, _independent, k)
        return true, special.softmax(np.log(shares) + d * evidence, axis=1)

    def scores_for(self, rng, units, true):
        """Return a new binary model's probabilities for these rows."""
        d = self.separation
        evidence = d * true + self.noise(rng, units, _independent, 1)[:, 0]
        return special.expit(special.logit(self.shares[1]) + d * evidence - d**2 / 2)

    def noise(self, rng, units, normal, k):
        shared, own = normal(rng, units[-1] + 1, k)[units], normal(rng, len(units), k)
        return np.sqrt(self.alike) * shared + np.sqrt(1 - self.alike) * own

    def reports(self, n, seed=0, **options):
        rng = np.random.default_rng(seed)
        return (Report(**self.draw(rng) | options) for _ in range(n))

    @property
    def census(self):
        """A report on the whole population. Neither groups nor weights change its figures."""
        return _census(self.shares, self.separation, self.is_multilabel)


@cache
def _census(*traits):
    return next(replace(Population(*traits), n_groups=CENSUS).reports(1, seed=99))


def _independent(rng, n, k):
    return rng.normal(size=(n, k))


def _correlated(rng, n, k):
    return np.sqrt(0.4) * rng.normal(size=(n, 1)) + np.sqrt(0.6) * rng.normal(size=(n, k))


def coverage(population, n_samples):
    """Give, for each metric, how often its interval holds the truth."""
    truth = population.census.metrics()["value"].drop(["n", "n_correct"])
    tables = [report.metrics().loc[truth.index] for report in population.reports(n_samples)]
    holds = [(table["low"] <= truth) & (truth <= table["high"]) for table in tables]
    return sum(holds) / sum(table["value"].notna() for table in tables)
