"""The curve over thresholds, the histograms of scores, and the slider's axes."""

from __future__ import annotations

from accviz._analyses.axes import Axis
from accviz._arrays import Floats
from accviz._metrics.titles import title_of
from accviz._outputs import captions
from accviz._outputs.headlines import LINES, histogram_names
from accviz._outputs.page.series import Json
from accviz._outputs.page.sheet import Sheet

HISTOGRAM_BINS = 60


def fixed(sheet: Sheet) -> Json | None:
    study, task = sheet.study, sheet.dataset.task
    if not study.has_slider:
        return None
    if task == "binary":
        rule = f"A row is flagged {sheet.positive} when its score is at least the threshold."
    elif task == "multilabel":
        rule = "A label is given when its score is at least the threshold."
    else:
        rule = "A row is deferred when the model’s confidence is under the floor."
    is_floor = task == "multiclass"
    return {
        "title": captions.threshold_name(study),
        "question": f"What do I gain and lose by moving it? {rule}",
        "lines": [
            {"metric": name, "title": title_of(name, task), "on": name != LINES[task][-1]}
            for name in LINES[task]
        ],
        "baseline": "" if is_floor else f"always {sheet.scene.baseline_answer(0)}",
        "groups": list(histogram_names(sheet.scene)),
        "isFloor": is_floor,
        "axes": [_axis(sheet, axis) for axis in sheet.stops.axes],
    }


def _axis(sheet: Sheet, axis: Axis) -> Json:
    return {
        "isLogOdds": axis.is_log_odds,
        "low": axis.low,
        "high": axis.high,
        "ticks": axis.ticks.tolist(),
        "histograms": list(map(_heights, axis.histograms(sheet.study.ranking, HISTOGRAM_BINS))),
    }


def _heights(weights: Floats) -> list[float]:
    """Scale bars to the tallest by square root, so that thin tails stay visible."""
    return [
        round((weight / weights.max()) ** 0.5, 3) if weight else 0 for weight in weights.tolist()
    ]
