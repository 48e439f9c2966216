"""The gains chart and the decision curve: what each workload finds, and what it is worth."""

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._blocks import Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._data.tally import ratio
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.scores.calibration import AXIS_ENDS
from accviz._panels.scores.curves import NEEDS_TWO_CLASSES, Points, stops_of_scores
from accviz._panels.values import metric_series, rounded_as_shown

# A decision curve is drawn in this many even steps.
N_STEPS = 50
# Its axis ends at the next of `AXIS_ENDS` after the last one at which the model still has more than
# this share of a perfect model's net benefit.
MIN_USEFUL_BENEFIT = 0.02


def why_no_gains(sweep: ThresholdSweep, name: str = "gains") -> NotApplicable | None:
    """Return the reason why the chart `name` cannot follow the positive class's scores, if any."""
    if not sweep.task.has_positive_class:
        return NotApplicable(name, "is for two classes.", f'Use one_vs_rest(label).plot("{name}").')
    if reason := reason_from(sweep.study.of_scores.slider, name):
        return reason
    has_both_classes = all(part.total.weight for part in sweep.study.ranking.parts)
    return None if has_both_classes else NotApplicable(name, *NEEDS_TWO_CLASSES)


def why_no_net_benefit(sweep: ThresholdSweep) -> NotApplicable | None:
    """Return the reason why this report has no decision curve, or None if it has one."""
    if (reason := why_no_gains(sweep, "net_benefit")) or sweep.has("net_benefit"):
        return reason
    cause = "needs probabilities, and these scores were read as margins."
    return NotApplicable("net_benefit", cause, "Get probabilities from CalibratedClassifierCV.")


def gains(sweep: ThresholdSweep) -> Section:
    """Show the share of the positives found, against the share of the rows flagged."""
    all_stops = sweep
    if len(sweep) == 1:
        all_stops = ThresholdSweep(sweep.study.of_scores, 0, stops_of_scores(sweep))
    marker = _gains_points(sweep) if sweep.study.has_slider else None
    positive = sweep.positive_name
    line = Line(*_gains_points(all_stops), marker=marker, key="gains")
    question = f"How much of {positive} is in the top rows? Dotted: guessing."
    return Section("Gains", question, Curves("Share of rows flagged", "Recall", [line], (0, 1)))


def _gains_points(sweep: ThresholdSweep) -> Points:
    return rounded_as_shown(sweep.metrics.value("flag_rate")), metric_series(sweep, "recall")


def net_benefits(sweep: ThresholdSweep) -> tuple[Floats, Floats, Floats]:
    """Return the thresholds of the decision curve, the model's net benefit, and flagging all's."""
    study, prevalence = sweep.study.of_scores, sweep.study.prevalence
    at_ends = study.metrics(np.array(AXIS_ENDS[:-1])).value("net_benefit") / prevalence
    end = AXIS_ENDS[int(np.flatnonzero(at_ends > MIN_USEFUL_BENEFIT).max(initial=-1)) + 1]
    thresholds = np.array(list(map(study.ranking.snap, np.linspace(0, end, N_STEPS + 1).round(6))))
    of_all = prevalence - (1 - prevalence) * ratio(thresholds, 1 - thresholds)
    return thresholds, study.metrics(thresholds).value("net_benefit"), of_all


def net_benefit(sweep: ThresholdSweep) -> Section:
    """Show Vickers and Elkin's decision curve, as a share of a perfect model's net benefit.

    A perfect model's net benefit is the prevalence, at every threshold.
    """
    thresholds, *benefits = net_benefits(sweep)
    model, flag_all = (NumberSeries(ys.clip(0) / sweep.study.prevalence, 3) for ys in benefits)
    xs = NumberSeries(thresholds, 6)
    lines = [Line(xs, model, name="the model", tone=0), Line(xs, flag_all, name="flag all", tone=1)]
    end = min(AXIS_ENDS, key=lambda end: abs(end - thresholds[-1]))
    question = "Net benefit at each threshold, against flagging every row or none (0%)."
    curves = Curves("Threshold", "Share of a perfect model’s", lines, x_limit=end)
    return Section("Net benefit", question, curves)
