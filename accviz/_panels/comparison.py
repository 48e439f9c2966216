"""A comparison of models, in the same blocks as a report, with a series a model."""

from collections.abc import Sequence

import numpy as np

from accviz._analyses.comparison import ComparedModel, PairedComparison
from accviz._analyses.findings.comparison import comparison_verdict, input_faults
from accviz._arrays import Floats
from accviz._blocks import Content, Heading, Section
from accviz._blocks.charts import Curves, Interval, Intervals, Line
from accviz._blocks.series import Names, RemarkSeries
from accviz._blocks.tables import Table, TextColumn
from accviz._metrics.table import METRICS
from accviz._panels.curves import CURVES, points
from accviz._panels.values import counted_rows, decimals_series, estimate_series
from accviz._wording import (
    amount,
    decimal,
    exact,
    interval,
    p_value,
    places_for_signs,
    quoted,
)

CURVE_POINTS = 200
LISTED_CLASSES = 15
SIDE_BY_SIDE = ("accuracy", "balanced_accuracy", "recall", "precision")

CURVE_QUESTIONS = {
    "roc": "Which ranks the rows better? Dot: its threshold.",
    "precision_recall": "Which is more precise at the recall I need?",
    "pooled_precision_recall": "Over all labels of all rows. Dot: its threshold.",
    "accuracy_coverage": "Which gains more by deferring?",
}


def text_content(comparison: PairedComparison) -> Content:
    """Give the verdict and the two main tables."""
    return _content(comparison, [_metrics(comparison.models), _pairs(comparison)])


def page_content(comparison: PairedComparison) -> Content:
    """Give the whole page. It has no slider, and so one stop."""
    models = comparison.models
    tables = [_side_by_side(models), _metrics(models), _pairs(comparison)]
    return _content(comparison, [*tables, *_curves(models), _classes(models)])


def _content(comparison: PairedComparison, sections: Sequence[Section]) -> Content:
    models, dataset = comparison.models, comparison.models[0].sweep.dataset
    subtitle = f"{len(models):,} models · the same {counted_rows(dataset)}"
    faults = [
        fault._replace(headline=f"{quoted(model.name)}: {fault.headline}")
        for model in models
        for fault in input_faults(model)
    ]
    return Content(
        Heading("Model comparison", subtitle + " · weighted" * dataset.weighted),
        RemarkSeries([comparison_verdict(comparison)]),
        {str(i): RemarkSeries([fault]) for i, fault in enumerate(faults)},
        sections,
    )


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Make a table of rows of text, each of which begins with its name."""
    names, *columns = zip(*rows, strict=True)
    return Table("", Names(names), list(map(TextColumn, headings, columns)))


def _side_by_side(models: Sequence[ComparedModel]) -> Section:
    first = models[0].sweep
    rows = [
        Interval(
            model.name,
            *estimate_series(model.sweep, name),
            decimals=decimals_series(first.metrics.value("n")),
            tone=position,
            group="" if position else first.task.title(name),
        )
        for name in SIDE_BY_SIDE
        if all(model.sweep.has(name) for model in models)
        for position, model in enumerate(models)
    ]
    question = "How sure is each figure? Bar: 95% interval."
    return Section("Side by side", question, Intervals(rows, is_zoomed=True))


def _metrics(models: Sequence[ComparedModel]) -> Section:
    sweeps, task = [model.sweep for model in models], models[0].sweep.task
    found = [sweep.estimates() for sweep in sweeps]
    rows = [
        [
            task.title(name),
            *(decimal(float(own[name].value), 3) if name in own else "" for own in found),
        ]
        for name in task.summary
        if name != "coverage" and any(name in own for own in found)  # nothing is deferred here
    ]
    thresholds = [
        exact(s.current) if s.study.has_slider and not s.task.defers else "" for s in sweeps
    ]
    if any(thresholds):
        rows.insert(0, ["Threshold", *thresholds])
    return Section("Metrics", "What does each score?", _table([m.name for m in models], rows))


def _pairs(comparison: PairedComparison) -> Section:
    rows = [
        [
            f"{pair.a.name} to {pair.b.name}",
            amount(float(pair.fixed.rows)),
            amount(float(pair.broken.rows)),
            decimal(float(pair.difference.value), 3),
            _signed_interval(float(pair.difference.low), float(pair.difference.high)),
            p_value(pair.p_value),
            p_value(pair.p_adjusted),
        ]
        for pair in comparison.pairs
    ]
    headings = ["Fixed", "Broken", "Gain in accuracy", "95% interval", "Alone", "Holm-adjusted"]
    question = "Is the difference more than noise? Fixed: rows that only the second gets right."
    return Section("Pairs", question, _table(headings, rows), is_wide=True)


def _signed_interval(low: float, high: float) -> str:
    return interval(low, high, places=2 + places_for_signs(low, high, 1))


def _curves(models: Sequence[ComparedModel]) -> list[Section]:
    task, sections = models[0].sweep.task, []
    for name in task.curves:
        title, across, up = CURVES[name]
        lines = [
            _line(name, model, position)
            for position, model in enumerate(models)
            if model.sweep.study.has_slider and model.sweep.task is task
        ]
        if lines:
            curves = Curves(across, up, lines, is_zoomed=True)
            sections.append(Section(title, CURVE_QUESTIONS[name], curves))
    return sections


def _line(name: str, model: ComparedModel, position: int) -> Line:
    ranking = model.sweep.study.ranking
    steps = np.linspace(0, 1, CURVE_POINTS) ** 2  # closer at the top, where precision moves most
    cuts = np.append(np.inf, ranking.score_from_top(np.maximum(steps * ranking.total.rows, 1)))
    marker = points(name, ranking, ranking.cuts(model.sweep.thresholds))
    return Line(*points(name, ranking, cuts, 4), name=model.name, tone=position, marker=marker)


def _classes(models: Sequence[ComparedModel]) -> Section:
    """List recall and F1 by class, with each later model's difference from the first."""
    first, *others = models
    classes = first.sweep.dataset.classes

    def in_first_order(model: ComparedModel, metric: str) -> Floats:
        own = model.sweep.dataset.classes.labels
        by_label = dict(zip(own, model.sweep.metrics.per_class[metric][:, 0], strict=True))
        return np.array([by_label.get(label, np.nan) for label in classes.labels])

    headings, columns, change = [], [], np.zeros(len(classes))
    for metric in ("recall", "f1"):
        base = in_first_order(first, metric)
        headings += [f"{METRICS[metric].title}, {model.name}" for model in models]
        columns.append(list(map(decimal, base)))
        for values in (in_first_order(other, metric) for other in others):
            columns.append(list(map(_with_change, values, values - base)))
            change = np.fmax(change, np.abs(values - base))
    shown, title = np.arange(len(classes)), "Classes"
    if len(classes) > LISTED_CLASSES:
        shown = np.argsort(-change, kind="stable")[:LISTED_CLASSES]
        title = f"The {LISTED_CLASSES} classes that differ most"
    table = _table(headings, [[classes.names[i], *(each[i] for each in columns)] for i in shown])
    return Section(title, "Which classes gain, and which lose?", table, is_wide=True)


def _with_change(value: float, change: float) -> str:
    if np.isnan(change):
        return decimal(value)
    return f"{decimal(value)} ({'−' if change < 0 else '+'}{decimal(abs(change))})"
