"""Which classes the findings single out, so that a panel can speak of the same ones."""

import numpy as np

from accviz._arrays import Floats
from accviz._data.tally import TOLERANCE

# A class with a lower recall is almost never found. A finding names so many of those.
MISSED_RECALL, MOST_NAMED = 0.1, 3


def missed_classes(recalls: Floats) -> list[int]:
    """List the classes that are almost never found, the lowest recall first."""
    missed = np.flatnonzero(recalls < MISSED_RECALL - TOLERANCE)
    return list(missed[np.argsort(recalls[missed], kind="stable")].tolist())


def named_classes(recalls: Floats) -> list[int]:
    """List those that a finding names, or else the weakest class, unless it is always found."""
    weakest = int(np.fmin(recalls, 1).argmin())
    return missed_classes(recalls)[:MOST_NAMED] or [weakest] * bool(recalls[weakest] < 1)
