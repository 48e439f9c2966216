"""Binary models at equal workload: one slider, for the share of the rows that each may flag."""

from decimal import ROUND_CEILING, Context
from functools import partial

import numpy as np

from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.standings import thresholds_for_shares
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
from accviz._findings.comparison import ComparisonAssessor
from accviz._metrics.table import METRICS
from accviz._panels.comparison.ranking import tones
from accviz._panels.values import interval_ends, max_share_places
from accviz._text.wording import exact, percent, quoted, shortened

TITLE = "Share of rows flagged"
LEGEND_CHARACTERS = 30

_INTERVALS_NOTE = Message(
    "Each bar is one model’s own 95% interval. The slider does not change the verdict.",
    is_footnote=True,
)


class _ModelAtShares:
    """One model's threshold, recall, precision and flag rate at each share that it may flag."""

    def __init__(self, model: ComparedModel, tone: int, shares: Floats) -> None:
        study = model.sweep.study.cut_by_threshold
        self.name, self.tone, self._places = model.name, tone, max_share_places(study.dataset)
        self.thresholds = thresholds_for_shares(study, shares)
        rising, order = np.unique(self.thresholds, return_inverse=True)
        metrics = study.metrics(rising)
        self.estimates = {
            name: metrics[name][order] for name in ("recall", "precision", "flag_rate")
        }

    def series(self, metric: str) -> NumberSeries:
        """Return a metric's value at each share."""
        return NumberSeries(self.estimates[metric].value, self._places)


def stops(assessor: ComparisonAssessor) -> tuple[list[float], float | None]:
    """Return the slider's shares, and the one that it opens on.

    That is the goal's workload, or else the positives' share. Where no model has binary scores,
    return no shares and None.
    """
    if not (scored := _scored(assessor)):
        return [], None
    best, goal = min(scored, key=assessor.standings.ranked.index), assessor.comparison.goal
    start = float(f"{best.sweep.study.prevalence:.2g}")
    if goal is not None and goal.kind == "max_flagged":
        start = float(f"{flagged_share(best.sweep.study, goal.arguments['max_flagged']):.4g}")
    elif goal is not None and not best.is_constant:
        start = _rounded_up(best.value("flag_rate"))
    shares = np.concatenate([axis.round_values for axis in share_axes(start)])
    return np.union1d(shares, start).tolist(), start


def _rounded_up(share: float) -> float:
    """Round up to four digits, so that a model may flag every row that it flags for the goal."""
    return float(Context(prec=4, rounding=ROUND_CEILING).create_decimal(f"{share:.12g}"))


def _scored(assessor: ComparisonAssessor) -> dict[ComparedModel, int]:
    """Return the drawn models that have binary scores, each with its colour."""
    return {
        model: tone
        for model, tone in tones(assessor).items()
        if model.sweep.task.has_positive_class and model.sweep.dataset.scores is not None
    }


def _at_shares(assessor: ComparisonAssessor, shares: list[float]) -> list[_ModelAtShares]:
    scored = _scored(assessor)
    ranked = (model for model in assessor.standings.ranked if model in scored)
    return [_ModelAtShares(model, scored[model], np.array(shares)) for model in ranked]


def sections(assessor: ComparisonAssessor) -> list[Section]:
    """Show each model's recall along the share flagged, and its figures at the slider."""
    shares, start = stops(assessor)
    if start is None:
        return []
    models, first = _at_shares(assessor, shares), next(iter(_scored(assessor))).sweep
    positive = first.positive_name
    decimals = NumberSeries(first.places(0), 0)
    chart = ThresholdChart(
        lines=list(map(_line, models)),
        scales=[WHOLE_SCALE],
        decimals=decimals,
        baseline=None,
        unit="share",
        axes=[
            SliderAxis(axis.is_log_odds, axis.low, axis.high, axis.ticks.tolist())
            for axis in share_axes(start)
        ],
    )
    question = f"How much of {positive} does each model find, at the same workload?"
    sections = [Section(TITLE, question, chart, _notes_on_labels(assessor), is_wide=True)]
    for metric, question, note in (
        ("recall", f"How much of {positive} is found?", _thresholds_note(models)),
        ("precision", "How many of the flagged rows are right?", _INTERVALS_NOTE),
    ):
        rows = Intervals([_row(model, metric, decimals) for model in models])
        sections.append(
            Section(f"{METRICS[metric].title} at that workload", question, rows, [note])
        )
    return sections


def static_sections(assessor: ComparisonAssessor) -> list[Section]:
    """Show each model's recall against the share flagged, for the figure."""
    shares, start = stops(assessor)
    if start is None:
        return []
    lines = [
        Line(model.series("flag_rate"), model.series("recall"), name=model.name, tone=model.tone)
        for model in _at_shares(assessor, shares)
    ]
    question = "Which finds more at equal workload? Dotted: guessing."
    return [Section("Workload", question, Curves(TITLE, "Recall", lines, (0, 1)))]


def _line(model: _ModelAtShares) -> MetricLine:
    recall, name = model.series("recall"), shortened(model.name, LEGEND_CHARACTERS)
    return MetricLine(f"model-{model.tone}", name, model.tone, recall, recall, 0, "main", False)


def _row(model: _ModelAtShares, metric: str, decimals: NumberSeries) -> Interval:
    return Interval(
        model.name,
        model.series(metric),
        *interval_ends(model.estimates[metric], 3),
        decimals=decimals,
        why_undefined=METRICS[metric].why_undefined,
        tone=model.tone,
        key=f"{metric}-{model.tone}",
    )


def _thresholds_note(models: list[_ModelAtShares]) -> Message:
    """State each model's threshold and the share that it flags, which ties can keep lower."""

    def sentence(model: _ModelAtShares, share: float, threshold: float) -> str:
        if not share:
            return f"{quoted(model.name)} flags nothing: too many rows tie for its top score."
        return f"{quoted(model.name)} flags {percent(share, 1)} at {exact(threshold)}."

    by_model = [
        map(partial(sentence, model), model.estimates["flag_rate"].value.tolist(), model.thresholds)
        for model in models
    ]
    texts = list(map(" ".join, zip(*by_model, strict=True)))
    return Message(TextSeries(texts), is_footnote=True, key="workloads")


def _notes_on_labels(assessor: ComparisonAssessor) -> list[Message]:
    """State the one workload of each model that has no scores for the slider to cut."""
    texts = [
        f"{quoted(model.name)} gives only labels: it flags "
        f"{percent(model.value('flag_rate'), 1)}, and finds {percent(model.value('recall'), 1)}."
        for model in assessor.comparison.models
        if model.sweep.dataset.scores is None and model.sweep.has("flag_rate")
    ]
    return [Message(" ".join(texts), is_footnote=True)] if texts else []
