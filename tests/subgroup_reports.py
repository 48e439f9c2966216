"""A good model that fails some sites, in a way that depends on the threshold."""

import numpy as np

from accviz import Report


def rows_by_site(seed=0):
    """At 0.5, "east" has more false alarms. At 0.7 it has none, and "west" has more misses."""
    rng, n = np.random.default_rng(seed), 3000
    y, site = np.arange(n) % 2, rng.choice(["east", "north", "west"], n)
    scores = np.where(y, 0.8, 0.1) + rng.uniform(0, 0.1, n)
    scores[(site == "east") & (y == 0) & (rng.random(n) < 0.15)] = 0.55
    scores[(site == "west") & (y == 1) & (rng.random(n) < 0.3)] = 0.65
    return y, np.where(rng.random(n) < 0.03, np.where(y, 0.15, 0.85), scores), {"site": site}


def by_site(**options):
    y, scores, by = rows_by_site()
    return Report(y, y_score=scores, by=by, **options)
