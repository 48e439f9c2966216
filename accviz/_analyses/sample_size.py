"""How many rows, or groups, would give a metric an interval of a given width."""

import math

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._errors import InputError
from accviz._inputs.columns.prices import Prices
from accviz._inputs.options import finite_number
from accviz._metrics.names import find_metric
from accviz._metrics.table import METRICS
from accviz._stats.intervals import Estimate, wilson_size
from accviz._stats.tuned_constants import NARROWING_POWER
from accviz._text.wording import format_money

# A share's interval is at most 1 wide. No sample could give one that is narrower than the second.
WIDEST_HALF, NARROWEST_HALF = 0.5, 1e-9
# Money has no natural scale, so a width that is this much narrower than today's is a slip.
MOST_NARROWING = 1000
MOST_REPEATED_VALUES = 2_000_000


def rows_needed(sweep: ThresholdSweep, metric: object, half_width: object) -> int:
    """Return the units in all, of the same kind as these, for an interval of ± `half_width`.

    A variance falls as one over the units, so they scale with the squared width. A share near 0 or
    1 does not follow that law in a small sample, so every share is scaled as Wilson's interval is.
    """
    names = [name for name in sweep.all_metric_names if not METRICS[name].is_count]
    name = find_metric("metric", metric, names)
    wanted, kind = finite_number(half_width, "half_width"), METRICS[name]
    is_share = kind.is_bounded and not kind.can_be_negative
    if not NARROWEST_HALF <= wanted < (WIDEST_HALF if is_share else math.inf):
        cause = f"is {half_width!r}, but it must be above 0{' and under 0.5' * is_share}."
        raise InputError("half_width", cause, "For ± 5 percentage points, pass 0.05.")
    prices = sweep.costs.prices if sweep.costs else None
    estimate = _at_fixed_threshold(sweep.study, sweep.current, prices, name)
    value, now = float(estimate.value), _half_width(estimate)
    if not 0 < now < (WIDEST_HALF if is_share else math.inf):
        raise InputError(
            "metric",
            f"is {metric!r}, which has no interval on these rows to scale from. "
            f"{kind.why_undefined * math.isnan(value)}".strip(),
            "Name another metric, or evaluate more rows first.",
        )
    if kind.is_money and wanted * MOST_NARROWING < now:
        raise InputError(
            "half_width",
            f"is {half_width!r}, but {name} is an amount of money, now known to ± "
            f"{format_money([now], 2)[0]}.",
            f"Pass an amount, such as {float(f'{now / 2:.1g}'):.15g}.",
        )

    def growth(start: float) -> float:
        if is_share:
            return wilson_size(value, wanted) / wilson_size(value, start)
        return (start / wanted) ** 2

    factor = growth(now * _narrowing_with_more_groups(sweep, prices, name, growth(now)))
    return math.ceil(sweep.study.design.n_units * factor - 1e-6) or 1


def _narrowing_with_more_groups(
    sweep: ThresholdSweep, prices: Prices | None, name: str, factor: float
) -> float:
    """Return how much narrower than the square-root law an interval gets, with more groups.

    Few groups give a rough variance, for which the interval is widened. That allowance wears off,
    so it is measured on these rows repeated as new groups.
    """
    dataset = sweep.dataset
    times = int(min(factor, dataset.most_copies, MOST_REPEATED_VALUES / dataset.true.size))
    needs_score_matrix = dataset.task == "multiclass" and callable(METRICS[name].formula)
    if times < 2 or needs_score_matrix:  # which a copy lacks
        return 1

    def half_width(copies: int) -> float:
        study = Study(dataset.copied(copies), sweep.study.given_threshold)
        rows = np.tile(np.arange(len(dataset.true)), copies)
        estimate = _at_fixed_threshold(study, sweep.current, prices and prices.take(rows), name)
        return _half_width(estimate) / (copies if METRICS[name].is_money else 1)

    narrowing = half_width(times) * math.sqrt(times) / half_width(1)
    return float(narrowing**NARROWING_POWER) if 0 < narrowing < 1 else 1


def _half_width(estimate: Estimate) -> float:
    return float(estimate.high - estimate.low) / 2


def _at_fixed_threshold(
    study: Study, threshold: float, prices: Prices | None, name: str
) -> Estimate:
    """Return an estimate with no allowance for tuning, which new rows will not need."""
    if callable(formula := METRICS[name].formula):
        return formula(study.score_statistics)
    metrics = study.metrics(threshold)
    if prices is not None and METRICS[name].is_money:
        return CostTotals(metrics, prices).totals[name][0]
    return metrics[name][0]
