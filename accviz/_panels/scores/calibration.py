"""The reliability diagram: whether probabilities come true as often as they say."""

import pandas as pd

from accviz._analyses.calibration import Bins, Strategy, reliability
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.values import as_series, rows_column
from accviz._text.wording import counted, decimal, in_points, percent

# The diagram zooms in on rare events: its axes end at the first of these that holds every bin.
AXIS_ENDS = (0.001, 0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 1)


def why_not(sweep: ThresholdSweep) -> NotApplicable | None:
    """Return the reason why this report's calibration cannot be judged, or None if it can."""
    if sweep.study.calibration is not None:
        return None
    if (scores := sweep.dataset.scores) is None:
        return reason_from(sweep.dataset.require_scores, "calibration")
    if scores.kind != "margin":
        cause, cure = "is for one label at a time.", "Use one_vs_rest(label).calibration()."
    elif sweep.dataset.origin.given_as == "confidence":
        cause = "needs a confidence from 0 to 1."
        cure = "Divide percentages by 100, and pass numpy.exp of log-probabilities."
    else:
        cause = "needs probabilities, and these scores were read as margins."
        cure = (
            'If they are logits or rounded probabilities, pass score_kind="logit" or '
            '"probability"; if not, get probabilities from CalibratedClassifierCV.'
        )
    return NotApplicable("calibration", cause, cure)


def dataframe(sweep: ThresholdSweep, strategy: Strategy) -> pd.DataFrame:
    """Return one row per bin of probability."""
    if reason := why_not(sweep):
        raise reason.as_error()
    bins = reliability(sweep.study.design, sweep.study.ranking, strategy)
    observed, rows = bins.observed, rows_column(sweep.dataset, bins.total.rows)
    columns = {"observed": observed.value, "low": observed.low, "high": observed.high, "n": rows}
    return pd.DataFrame({"mean_score": bins.mean_score, **columns})


def section(sweep: ThresholdSweep) -> Section:
    """Show each bin's mean score against how often it came true."""
    assert sweep.study.calibration is not None
    question = "Can the scores be read as probabilities? Dotted: perfect."
    return Section("Calibration", question, diagram(sweep, sweep.study.calibration.bins))


def diagram(sweep: ThresholdSweep, bins: Bins) -> Curves:
    """Return a dot for each bin, with its interval."""
    highest = max(bins.mean_score.max(), bins.observed.high.max())
    axis_end = next(end for end in AXIS_ENDS if end >= min(highest, 1))
    places = 0 if axis_end > 0.2 else 2
    points = zip(bins.total.rows, bins.mean_score, bins.observed.value, strict=True)
    dots = [
        f"{counted(n, 'row')}: scored {percent(score, places)}, observed {percent(share, places)}"
        for n, score, share in points
    ]
    xs, (ys, low, high) = NumberSeries(bins.mean_score, 6), as_series(bins.observed, 6)
    line = Line(xs, ys, whiskers=(low, high), dots=dots, is_scattered=True, key="observed")
    x_title, outcome = "Confidence in the top class", "right"
    if not sweep.task.defers:
        x_title, outcome = "Score", sweep.positive_name
    return Curves(x_title, f"Share that is {outcome}", [line], (0, axis_end), most=axis_end)


def explanation(sweep: ThresholdSweep) -> Section:
    """Say how far the scores are from the outcomes, and whether that matters."""
    calibration, metrics, losses = sweep.study.calibration, sweep.study.score_metrics, ""
    assert calibration is not None
    if "brier" in metrics:
        brier, loss = (decimal(float(metrics[name].value), 3) for name in ("brier", "log_loss"))
        losses = f"The Brier score is {brier} and the log loss {loss}; for both, lower is better. "
    if calibration.is_beyond_chance:
        size = "and enough to matter" if calibration.matters else "but small"
        judgement = f"That is more than chance, {size}."
    else:
        judgement = f"That is within chance{', on so few rows' * calibration.matters}."
    sentences = [
        f"Scores and outcomes differ by {in_points(calibration.gap)} on average. {judgement}",
        f"{losses}None of this depends on the threshold.",
    ]
    question = "Each dot is a bin of scores, with its 95% interval."
    return Section("What it shows", question, messages=list(map(Message, sentences)))
