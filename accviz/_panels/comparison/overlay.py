"""One curve for each model of a comparison, to draw on the same axes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks.charts import Curves, Line
from accviz._blocks.line_chart import ChartLine, LineChart
from accviz._errors import InputError
from accviz._panels import figure_panel_named, figure_section
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.line_charts import decision_curve_of_labels, from_curves, plain_chart
from accviz._panels.scores.curves import CURVES, points

CURVE_POINTS = 200
# The panels of a report that `plot` draws for all the models on the same axes.
OVERLAID = ("roc", "precision_recall", "calibration", "gains", "net_benefit")
POINT_OF_LABELS = {
    "roc": ("false_positive_rate", "recall"),
    "precision_recall": ("recall", "precision"),
    "gains": ("flag_rate", "recall"),
}


def charts(models: Sequence[ComparedModel], name: str) -> dict[str, LineChart]:
    """Return each model's chart, or raise the reason why none has it."""

    def why_not(sweep: ThresholdSweep) -> NotApplicable | None:
        if name in OVERLAID:
            return figure_panel_named(name).why_not(sweep)
        return reason_from(sweep.study.slider, name)

    reasons = [why_not(model.sweep) for model in models]
    charts = {m.name: _chart_of(m, name) for m, why in zip(models, reasons, strict=True) if not why}
    # That a model has no scores says least, since others may have them.
    named = min(range(len(models)), key=lambda i: models[i].sweep.dataset.scores is None)
    if not charts and (reason := reasons[named]):
        cause = f"{name!r} applies to none of these models. For {models[named].name!r}:"
        raise InputError("panel", cause, str(reason.as_error()))
    drawn = next(iter(charts.values()))
    return {
        model.name: charts.get(model.name) or _without_curve(model, name, drawn) for model in models
    }


def _chart_of(model: ComparedModel, name: str) -> LineChart:
    sweep = model.sweep
    if name in OVERLAID:
        chart = plain_chart(sweep, name, figure_section(sweep, name))
        assert chart is not None
        return chart
    _, x_rate, y_rate = CURVES[name]
    line = replace(curve_of(name, model, 0), name="")
    return from_curves(Curves(x_rate, y_rate, [line], is_zoomed=True))


def _without_curve(model: ComparedModel, name: str, like: LineChart) -> LineChart:
    """Draw what can be drawn of a model without the needed scores, or keep it in the legend."""
    is_binary_labels = model.sweep.task.has_positive_class and model.sweep.dataset.scores is None
    if is_binary_labels and name == "net_benefit":
        line = decision_curve_of_labels(model.sweep, like.lines[0].xs)
    elif is_binary_labels and name in POINT_OF_LABELS:
        x, y = (np.array([model.value(rate)]) for rate in POINT_OF_LABELS[name])
        line = ChartLine(x, y, has_markers=True, key="point")
    else:
        lacking = "scores" if model.sweep.dataset.scores is None else "probabilities"
        line = ChartLine(np.zeros(0), np.zeros(0), summary=f"no {lacking}")
    return replace(like, lines=[line])


def curve_of(name: str, model: ComparedModel, tone: int) -> Line:
    """Return one of `CURVES` for a model, with a dot at its threshold."""
    scores = model.sweep.study.ranking
    steps = np.linspace(0, 1, CURVE_POINTS) ** 2  # closer at the top, where precision moves most
    cuts = np.append(np.inf, scores.score_from_top(np.maximum(steps * scores.total.rows, 1)))
    marker = points(name, scores, scores.cuts(model.sweep.thresholds))
    return Line(*points(name, scores, cuts, 4), name=model.name, tone=tone, marker=marker)
