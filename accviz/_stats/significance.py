"""Significance tests on independent counts."""

import numpy as np
from scipy import special

from accviz._arrays import Floats


def homogeneity_p_value(proportions: Floats, sizes: Floats) -> float:
    """Test whether several proportions are equal, by Pearson's chi-squared test."""
    pooled = np.average(proportions, weights=sizes)
    statistic = sizes @ (proportions - pooled) ** 2 / (pooled * (1 - pooled))
    return float(special.chdtrc(len(proportions) - 1, statistic))
