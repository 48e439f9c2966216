"""The reliability diagram: whether probabilities come true as often as they say."""

from typing import get_args

import pandas as pd

from accviz._analyses.calibration import Calibration, Strategy, reliability
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._errors import InputError, check_choice
from accviz._panels.values import rows_column
from accviz._text.wording import counted, decimal, in_points, percent, quoted

# The diagram zooms in on rare events, to the first of these that holds every bin.
AXIS_ENDS = (0.001, 0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 1)


def dataframe(sweep: ThresholdSweep, strategy: Strategy = "uniform") -> pd.DataFrame:
    """Give a row a bin."""
    check_choice("strategy", strategy, get_args(Strategy))
    _calibration(sweep)
    bins = reliability(sweep.study.ranking, strategy)
    observed, rows = bins.observed, rows_column(sweep.dataset, bins.total.rows)
    columns = {"observed": observed.value, "low": observed.low, "high": observed.high, "n": rows}
    return pd.DataFrame({"mean_score": bins.mean_score, **columns})


def section(sweep: ThresholdSweep) -> Section:
    """Show each bin's mean score against how often it came true."""
    found = _calibration(sweep).bins
    observed = found.observed
    highest = max(found.mean_score.max(), observed.high.max())
    most = next(each for each in AXIS_ENDS if each >= min(highest, 1))
    places = 0 if most > 0.2 else 2
    dots = [
        f"{counted(rows, 'row')}: scored {percent(score, places)}, "
        f"observed {percent(share, places)}"
        for rows, score, share in zip(
            found.total.rows, found.mean_score, observed.value, strict=True
        )
    ]
    xs, ys = NumberSeries(found.mean_score, 6), NumberSeries(observed.value, 6)
    whiskers = NumberSeries(observed.low, 6), NumberSeries(observed.high, 6)
    line = Line(xs, ys, whiskers=whiskers, dots=dots, is_scattered=True, key="observed")
    across, outcome = "Confidence in the top class", "right"
    if not sweep.task.defers:
        across, outcome = "Score", quoted(sweep.dataset.classes.roles["positive"])
    curves = Curves(across, f"Share that is {outcome}", [line], reference=(0, most), most=most)
    return Section("Calibration", "Can the scores be read as chances? Dotted: perfect.", curves)


def explanation(sweep: ThresholdSweep) -> Section:
    """Say how far off the scores are."""
    found, metrics = _calibration(sweep), sweep.study.score_metrics
    losses = ""
    if "brier" in metrics:
        brier, log_loss = (decimal(float(metrics[name].value), 3) for name in ("brier", "log_loss"))
        losses = (
            f"The Brier score is {brier} and the log loss {log_loss}; for both, lower is better. "
        )
    if found.is_beyond_chance:
        matters = "enough to matter" if found.matters else "small"
        judgement = f"That is more than chance, {'and' if found.matters else 'but'} {matters}."
    else:
        judgement = f"That is within chance{', on so few rows' * found.matters}."
    sentences = [
        f"Scores and outcomes differ by {in_points(found.gap)} on average. {judgement}",
        f"{losses}None of this depends on the threshold.",
    ]
    question = "Each dot is a bin of scores, with its 95% interval."
    return Section("What it shows", question, messages=list(map(Message, sentences)))


def _calibration(sweep: ThresholdSweep) -> Calibration:
    scores = sweep.dataset.require_scores("calibration")
    if (found := sweep.study.calibration) is None:
        if scores.kind != "margin":
            raise InputError(
                "calibration",
                "is for one label at a time.",
                "Use one_vs_rest(label).calibration().",
            )
        if sweep.dataset.origin.given_as == "confidence":
            raise InputError(
                "calibration",
                "needs a confidence from 0 to 1.",
                "Divide percentages by 100, and pass numpy.exp of log-probabilities.",
            )
        raise InputError(
            "calibration",
            "needs probabilities, and these scores were read as margins.",
            'If they are logits or rounded probabilities, pass score_kind="logit" or '
            '"probability"; if not, get probabilities from CalibratedClassifierCV.',
        )
    return found
