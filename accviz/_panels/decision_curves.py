"""The gains chart and the decision curve: what each workload finds, and what it is worth."""

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.stops import Stops
from accviz._arrays import Floats
from accviz._blocks import Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._data.tally import ratio
from accviz._errors import InputError
from accviz._metrics.table import Metrics
from accviz._panels.calibration import AXIS_ENDS
from accviz._panels.metrics import as_shown
from accviz._panels.values import metric_series
from accviz._text.wording import quoted

# A decision curve is drawn through so many even steps, out to the first end of an axis that is
# beyond the thresholds at which the model is still of use.
N_POINTS = 50
STILL_OF_USE = 0.02  # of the most net benefit that there can be


def gains(sweep: ThresholdSweep) -> Section:
    """Show the share of the positives found, along the share of the rows flagged."""
    _check(sweep, "gains")
    study = sweep.study.of_scores
    stops = sweep.stops if study is sweep.study else Stops(study)
    along = sweep if len(sweep) > 1 else ThresholdSweep(study, 0, stops.thresholds)
    (xs, ys), marker = (
        (as_shown(each.metrics.value("flag_rate")), metric_series(each, "recall"))
        for each in (along, sweep)
    )
    positive = quoted(sweep.dataset.classes.roles["positive"])
    line = Line(xs, ys, marker=marker if sweep.study.has_slider else None, key="gains")
    question = f"How much of {positive} is in the top rows? Dotted: guessing."
    return Section("Gains", question, Curves("Share of rows flagged", "Recall", [line], (0, 1)))


def net_benefit(sweep: ThresholdSweep) -> Section:
    """Show Vickers and Elkin's decision curve, as a share of what a perfect model would gain."""
    _check(sweep, "net_benefit")
    if not sweep.has("net_benefit"):
        raise InputError(
            "net_benefit",
            "needs probabilities, and these scores were read as margins.",
            "Get probabilities from CalibratedClassifierCV.",
        )
    study, prevalence = sweep.study.of_scores, sweep.study.prevalence

    def standardised(metrics: Metrics) -> Floats:
        return np.asarray(metrics.value("net_benefit") / prevalence)

    at_ends = standardised(study.metrics(np.array(AXIS_ENDS[:-1])))
    end = AXIS_ENDS[int(np.flatnonzero(at_ends > STILL_OF_USE).max(initial=-1)) + 1]
    thresholds = np.linspace(0, end, N_POINTS + 1).round(6)
    if study.ranking.grid is not None:
        thresholds = np.array([study.ranking.snap(each) for each in thresholds])
    of_all = 1 - (1 - prevalence) / prevalence * ratio(thresholds, 1 - thresholds)
    across = NumberSeries(thresholds, 6)
    lines = [
        Line(across, NumberSeries(values.clip(0), 3), name=name, tone=tone)
        for tone, (name, values) in enumerate(
            [("the model", standardised(study.metrics(thresholds))), ("flag all", of_all)]
        )
    ]
    question = "Where does it beat flagging all? At 0%, flagging none is as good or better."
    curves = Curves("Threshold", "Share of a perfect model’s", lines, most_across=end)
    return Section("Net benefit", question, curves)


def _check(sweep: ThresholdSweep, name: str) -> None:
    if not sweep.task.has_positive_class:
        raise InputError(name, "is for two classes.", f'Use one_vs_rest(label).plot("{name}").')
    sweep.study.of_scores.slider(name)
    if not all(part.total.weight for part in sweep.study.ranking.parts):
        raise InputError(name, "needs true rows of two classes.", "Judge a sample that has both.")
