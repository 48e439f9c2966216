"""Figures from other rows, to set beside a report's: its training rows', or a frozen rule's."""

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks.series import NumberSeries
from accviz._findings.confirmation import recorded_figures
from accviz._findings.rounding import SHARE_PLACES, money_places, shown_money
from accviz._metrics.table import METRICS

TRAINING, EXPECTED = "Training", "Expected"


def title(sweep: ThresholdSweep) -> str:
    """Return the heading of such figures, or "" if the report has none."""
    if sweep.study.training is not None:
        return TRAINING
    rule = sweep.dataset.origin.rule
    return EXPECTED if rule is not None and rule.metrics else ""


def series(sweep: ThresholdSweep, name: str) -> NumberSeries | None:
    """Return one metric of the other rows, if it is known."""
    if sweep.study.training is not None:
        is_known = not METRICS[name].is_money
        return NumberSeries(sweep.on_training_rows(name), SHARE_PLACES) if is_known else None
    if (value := recorded_figures(sweep.study, sweep.costs).get(name)) is None:
        return None
    if sweep.costs is not None and METRICS[name].is_money:
        return NumberSeries(shown_money(sweep.costs, value), money_places(sweep.costs))
    return NumberSeries(value, SHARE_PLACES)
