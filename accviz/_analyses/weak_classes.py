"""Choose the classes that the findings name, so that a panel can show the same ones."""

import numpy as np

from accviz._arrays import Floats
from accviz._data.tally import TOLERANCE

# A class with a recall under the first counts as missed. The second is how many a finding names.
MISSED_RECALL, MOST_NAMED = 0.1, 3


def missed_classes(recalls: Floats) -> list[int]:
    """Return the positions of the classes that are almost never found, lowest recall first."""
    missed = np.flatnonzero(recalls < MISSED_RECALL - TOLERANCE)
    return list(missed[np.argsort(recalls[missed], kind="stable")].tolist())


def named_classes(recalls: Floats) -> list[int]:
    """Return the missed classes that a finding names, or else the weakest, if it has any miss."""
    weakest = int(np.fmin(recalls, 1).argmin())
    return missed_classes(recalls)[:MOST_NAMED] or ([weakest] if recalls[weakest] < 1 else [])
