"""The reliability diagram: whether probabilities come true as often as they say."""

import pandas as pd

from accviz._analyses.calibration import Calibration
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._errors import InputError
from accviz._panels.values import rows_column
from accviz._wording import counted, decimal, percent, quoted


def dataframe(sweep: ThresholdSweep) -> pd.DataFrame:
    """Give a row a bin."""
    found = _calibration(sweep)
    observed, rows = found.observed, rows_column(sweep.dataset, found.rows)
    columns = {"observed": observed.value, "low": observed.low, "high": observed.high, "n": rows}
    return pd.DataFrame({"mean_score": found.mean_score, **columns})


def section(sweep: ThresholdSweep) -> Section:
    """Show each bin's mean score against how often it came true."""
    found = _calibration(sweep)
    observed = found.observed
    dots = [
        f"{counted(rows, 'row')}: scored {percent(score)}, observed {percent(share)}"
        for rows, score, share in zip(found.rows, found.mean_score, observed.value, strict=True)
    ]
    xs, ys = NumberSeries(found.mean_score), NumberSeries(observed.value)
    whiskers = NumberSeries(observed.low), NumberSeries(observed.high)
    line = Line(xs, ys, whiskers=whiskers, dots=dots, is_scattered=True, key="observed")
    across, outcome = "Confidence in the top class", "right"
    if not sweep.task.defers:
        across, outcome = "Score", quoted(sweep.dataset.classes.roles["positive"])
    curves = Curves(across, f"Share that is {outcome}", [line], reference=(0, 1))
    return Section("Calibration", "Can the scores be read as chances? Dotted: perfect.", curves)


def explanation(sweep: ThresholdSweep) -> Section:
    """Say how far off the scores are."""
    found, metrics = _calibration(sweep), sweep.study.score_metrics
    brier, log_loss = (decimal(float(metrics[name].value), 3) for name in ("brier", "log_loss"))
    judgement = (
        "That is more than chance, and enough to matter. Refit with CalibratedClassifierCV before "
        "you read scores as chances."
        if found.is_off
        else "That is within chance, or too little to matter."
    )
    sentences = [
        f"Scores and outcomes differ by {decimal(100 * found.gap, 1)} points on average. "
        f"{judgement}",
        f"The Brier score is {brier} and the log loss {log_loss}; for both, lower is better. "
        "None of this depends on the threshold.",
    ]
    question = "Each dot is a bin of scores, with its 95% interval."
    return Section("What it shows", question, messages=list(map(Message, sentences)))


def _calibration(sweep: ThresholdSweep) -> Calibration:
    scores = sweep.dataset.require_scores("calibration")
    if (found := sweep.study.calibration) is None:
        raise InputError(
            "calibration needs probabilities, and these scores were read as margins. If they are "
            'rounded probabilities, pass score_kind="probability"; if not, get probabilities from '
            "CalibratedClassifierCV."
            if scores.kind == "margin"
            else "calibration is for one label at a time. Use one_vs_rest(label).calibration()."
        )
    return found
