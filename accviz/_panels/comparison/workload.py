"""Binary models at equal workload: one slider, for the share of the rows that each may flag."""

import numpy as np

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.thresholds.axes import share_axes
from accviz._analyses.thresholds.goals import flagged_share
from accviz._arrays import Floats
from accviz._blocks import Message, Section
from accviz._blocks.charts import (
    WHOLE_SCALE,
    Curves,
    Interval,
    Intervals,
    Line,
    MetricLine,
    SliderAxis,
    ThresholdChart,
)
from accviz._blocks.series import NumberSeries, TextSeries
from accviz._data.tally import TOLERANCE
from accviz._metrics.table import METRICS
from accviz._panels.values import interval_ends, max_share_places
from accviz._text.wording import exact, percent, quoted, shortened

TITLE = "Share of rows flagged"
LEGEND_CHARACTERS = 26

_INTERVALS_NOTE = Message(
    "Each bar is one model’s own 95% interval. The verdict and the pairs do not follow the slider.",
    is_footnote=True,
)


class _ModelAtShares:
    """One model's threshold, recall, precision and flag rate at each share that it may flag."""

    def __init__(self, model: ComparedModel, shares: Floats) -> None:
        """Flag the highest scores up to each share, leaving out ties that would exceed it."""
        study = model.sweep.study
        self.name, self._places = model.name, max_share_places(study.dataset)
        ranking, budget = study.ranking, (shares + TOLERANCE) * study.ranking.total.weight
        above_limit = np.nextafter(ranking.score_from_top(budget, by_weight=True), np.inf)
        cuts = np.where(shares < 1, above_limit, ranking.lowest)
        self.thresholds = [ranking.threshold_for(cut, study.default) for cut in cuts.tolist()]
        rising, order = np.unique(self.thresholds, return_inverse=True)
        metrics = study.metrics(rising)
        self.estimates = {
            name: metrics[name][order] for name in ("recall", "precision", "flag_rate")
        }

    def series(self, metric: str) -> NumberSeries:
        """Return a metric's value at each share."""
        return NumberSeries(self.estimates[metric].value, self._places)


def stops(comparison: PairedComparison) -> tuple[list[float], float | None]:
    """Return the slider's shares, and the one that it opens on.

    Unless every model has binary scores and a slider, return no shares and None.
    """
    sweeps, goal = [model.sweep for model in comparison.models], comparison.goal
    if not all(sweep.study.has_slider and sweep.task.has_positive_class for sweep in sweeps):
        return [], None
    start = float(f"{sweeps[0].study.prevalence:.2g}")
    if goal is not None and goal.kind == "max_flagged":
        start = flagged_share(sweeps[0].study, goal.arguments["max_flagged"])
        start = float(f"{start:.4g}")
    shares = np.concatenate([axis.round_values for axis in share_axes(start)])
    return np.union1d(shares, start).tolist(), start


def sections(comparison: PairedComparison) -> list[Section]:
    """Show each model's recall along the share flagged, and its figures at the slider."""
    shares, start = stops(comparison)
    if start is None:
        return []
    models = [_ModelAtShares(model, np.array(shares)) for model in comparison.models]
    first = comparison.models[0].sweep
    positive = first.positive_name
    decimals = NumberSeries(first.places(0), 0)
    chart = ThresholdChart(
        lines=[_line(model, i) for i, model in enumerate(models)],
        scales=[WHOLE_SCALE],
        decimals=decimals,
        baseline=None,
        unit="share",
        axes=[
            SliderAxis(axis.is_log_odds, axis.low, axis.high, axis.ticks.tolist())
            for axis in share_axes(start)
        ],
    )
    question = f"If each may flag the same share of the rows, how much of {positive} does it find?"
    sections = [Section(TITLE, question, chart, is_wide=True)]
    for metric, question, note in (
        ("recall", f"How much of {positive} is found?", _thresholds_note(models)),
        ("precision", "How many of the flagged rows are right?", _INTERVALS_NOTE),
    ):
        rows = Intervals([_row(model, i, metric, decimals) for i, model in enumerate(models)])
        sections.append(
            Section(f"{METRICS[metric].title} at that workload", question, rows, [note])
        )
    return sections


def static_sections(comparison: PairedComparison) -> list[Section]:
    """Show each model's recall against the share flagged, for the figure."""
    shares, start = stops(comparison)
    if start is None:
        return []
    models = [_ModelAtShares(model, np.array(shares)) for model in comparison.models]
    lines = [
        Line(model.series("flag_rate"), model.series("recall"), name=model.name, tone=i)
        for i, model in enumerate(models)
    ]
    question = "Which finds more at equal workload? Dotted: guessing."
    return [Section("Workload", question, Curves(TITLE, "Recall", lines, (0, 1)))]


def _line(model: _ModelAtShares, position: int) -> MetricLine:
    recall, name = model.series("recall"), shortened(model.name, LEGEND_CHARACTERS)
    return MetricLine(f"model-{position}", name, position, recall, recall, 0, "main", False)


def _row(model: _ModelAtShares, position: int, metric: str, decimals: NumberSeries) -> Interval:
    return Interval(
        model.name,
        model.series(metric),
        *interval_ends(model.estimates[metric], 3),
        decimals=decimals,
        why_undefined=METRICS[metric].why_undefined,
        tone=position,
        key=f"{metric}-{position}",
    )


def _thresholds_note(models: list[_ModelAtShares]) -> Message:
    """State each model's threshold and the share that it flags, which ties can keep lower."""
    by_model = []
    for model in models:
        flagged = (percent(share, 1) for share in model.estimates["flag_rate"].value.tolist())
        pairs = zip(flagged, map(exact, model.thresholds), strict=True)
        by_model.append([f"{quoted(model.name)} flags {share} at {cut}." for share, cut in pairs])
    series = TextSeries(list(map(" ".join, zip(*by_model, strict=True))))
    return Message(series, is_footnote=True, key="workloads")
