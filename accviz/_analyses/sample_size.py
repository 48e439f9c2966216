"""How many rows, or groups, would give a metric an interval of a given width."""

import math

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._errors import InputError
from accviz._inputs.options import finite_number
from accviz._metrics.names import find_metric
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate, wilson_size

# A share's interval is at most 1 wide. No sample could give one that is narrower than the second.
WIDEST_HALF, NARROWEST_HALF = 0.5, 1e-9


def rows_needed(sweep: ThresholdSweep, metric: object, half_width: object) -> int:
    """Return the units in all, of the same kind as these, for an interval of ± `half_width`.

    A variance falls as one over the units, so they scale with the squared width. A share near 0 or
    1 does not follow that law in a small sample, so every share is scaled as Wilson's interval is.
    """
    names = [name for name in sweep.estimates() if not METRICS[name].is_count]
    name = find_metric("metric", metric, names)
    wanted, kind = finite_number(half_width, "half_width"), METRICS[name]
    is_share = kind.is_bounded and not kind.can_be_negative
    if not NARROWEST_HALF <= wanted < (WIDEST_HALF if is_share else math.inf):
        cause = f"is {half_width!r}, but it must be above 0{' and under 0.5' * is_share}."
        raise InputError("half_width", cause, "For five points to either side, pass 0.05.")
    value, low, high = map(float, _at_fixed_threshold(sweep, name).parts)
    if not 0 < (now := (high - low) / 2) < (WIDEST_HALF if is_share else math.inf):
        raise InputError(
            "metric",
            f"is {metric!r}, which has no interval on these rows to scale from. "
            f"{kind.why_undefined * math.isnan(value)}".strip(),
            "Name another metric, or judge more rows first.",
        )
    factor = (now / wanted) ** 2
    if is_share:
        factor = wilson_size(value, wanted) / wilson_size(value, now)
    return math.ceil(sweep.study.design.n_units * factor - 1e-6) or 1


def _at_fixed_threshold(sweep: ThresholdSweep, name: str) -> Estimate:
    """Return an estimate with no allowance for tuning, which new rows will not need."""
    if name in sweep.study.score_metrics:
        return sweep.study.score_metrics[name]
    metrics = sweep.study.metrics(sweep.current)
    if sweep.costs is not None and METRICS[name].is_money:
        return CostTotals(metrics, sweep.costs.prices).totals[name][0]
    return metrics[name][0]
