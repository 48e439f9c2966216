"""A comparison of models, in the same blocks as a report, with one series per model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._arrays import Floats
from accviz._blocks import Content, Heading, Message, Section
from accviz._blocks.charts import Curves, Interval, Intervals, Line
from accviz._blocks.series import Names, NumberSeries, RemarkSeries
from accviz._blocks.tables import Table, TextColumn
from accviz._findings.comparison import (
    DECIMAL_METRICS,
    comparison_verdict,
    gain_of,
    title_of,
    written_metric,
)
from accviz._findings.doubts import model_doubts
from accviz._metrics.table import METRICS
from accviz._panels.comparison import workload
from accviz._panels.scores.curves import CURVES, points
from accviz._panels.values import as_series, sample_size_text
from accviz._text.wording import NOT_AVAILABLE, decimal, exact, p_value, quoted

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
    """Return the verdict and the two main tables."""
    return _content(comparison, [_metrics(comparison), _pairs(comparison)])


def figure_content(comparison: PairedComparison) -> Content:
    """Return the figures with their intervals, the pairs and the curves."""
    curves = [*workload.static_sections(comparison), *_curves(comparison.models)]
    return _content(comparison, [_pairs(comparison), _side_by_side(comparison), *curves])


def page_content(comparison: PairedComparison) -> Content:
    """Return the whole page. Only the sections on workload follow its slider."""
    models = comparison.models
    first = [_side_by_side(comparison), _pairs(comparison), *workload.sections(comparison)]
    return _content(comparison, [*first, *_curves(models), _metrics(comparison), _classes(models)])


def _content(comparison: PairedComparison, sections: Sequence[Section]) -> Content:
    """Add the heading, the verdict and the doubts about each model's input to the sections."""
    models, dataset = comparison.models, comparison.models[0].sweep.dataset
    parts = [f"{len(models):,} models", f"the same {sample_size_text(dataset)}"]
    if dataset.reweighting:
        parts.append(f"weighted to {100 * dataset.reweighting.prevalence:.4g}% positives")
    elif dataset.weighted:
        parts.append("weighted")
    if positive := dataset.classes.roles.get("positive"):
        parts.append(f"positive class {quoted(positive)}")
    doubts = [
        doubt.remark._replace(headline=f"{quoted(model.name)}: {doubt.remark.headline}")
        for model in models
        for doubt in model_doubts(model)
    ]
    title, *other_titles = {model.sweep.dataset.origin.title for model in models}
    return Content(
        Heading(title if title and not other_titles else "Model comparison", " · ".join(parts)),
        RemarkSeries([comparison_verdict(comparison)]),
        {str(i): RemarkSeries([remark]) for i, remark in enumerate(doubts)},
        [replace(section, name=section.name or section.title) for section in sections],
    )


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Make a table of rows of text, each of which begins with its name."""
    names, *columns = zip(*rows, strict=True)
    return Table("", Names(names), list(map(TextColumn, headings, columns)))


def _side_by_side(comparison: PairedComparison) -> Section:
    """Show the leading metric, if it is a share, and then the usual ones."""
    models, first, rows = comparison.models, comparison.models[0].sweep, []
    estimates = [model.sweep.estimates() for model in models]
    for name in dict.fromkeys([comparison.metric, *SIDE_BY_SIDE]):
        is_share = METRICS[name].is_bounded and not METRICS[name].is_decimal
        if is_share and all(name in by_metric for by_metric in estimates):
            is_decimal = name in DECIMAL_METRICS
            rows += [
                Interval(
                    model.name,
                    *as_series(estimates[position][name], 6),
                    style="decimal" if is_decimal else "percent",
                    decimals=NumberSeries(first.places(0) + 2 * is_decimal, 0),
                    tone=position,
                    group="" if position else first.task.title(name),
                )
                for position, model in enumerate(models)
            ]
    question = "How sure is each figure alone? Bar: 95% interval."
    return Section("Side by side", question, Intervals(rows, is_zoomed=True))


def _metrics(comparison: PairedComparison) -> Section:
    """List the main metrics, with one column per model."""
    models, has_goal = comparison.models, comparison.goal is not None
    sweeps, task = [model.sweep for model in models], models[0].sweep.task

    def cell(model: ComparedModel, name: str) -> str:
        if name not in model.metric_names:
            return ""
        value, is_money = model.value(name), METRICS[name].is_money
        return written_metric(model, name, value, 0) if is_money else decimal(value, 3)

    rows = [
        [task.title(name), *(cell(model, name) for model in models)]
        for name in dict.fromkeys([*task.summary, comparison.metric, "cost", "saving"])
        # Without a goal, nothing is deferred.
        if (name != "coverage" or has_goal) and any(name in m.metric_names for m in models)
    ]
    thresholds = [
        exact(s.current) if s.study.has_slider and (has_goal or not s.task.defers) else ""
        for s in sweeps
    ]
    if any(thresholds):
        rows.insert(0, [task.slider_title, *thresholds])
    return Section("Metrics", "What does each score?", _table([m.name for m in models], rows))


def _pairs(comparison: PairedComparison) -> Section:
    """List each pair with the better model first, as the verdict has it."""
    metric, rows, unit = comparison.metric, [], ""
    for better, worse in combinations(comparison.ranked(), 2):
        pair = comparison.pair(worse, better)
        cells = [NOT_AVAILABLE, "not tested"]
        if not np.isnan(pair.p_value):
            gain, low, high, unit = gain_of(pair, metric)
            verdict = "real" if pair.is_clear else "noise"
            verdict = "in doubt" if model_doubts(better) or model_doubts(worse) else verdict
            cells = [f"{gain}\n({low} to {high})", f"{verdict},\n{p_value(pair.p_adjusted)}"]
        rows.append([f"{better.name} over {worse.name}", *cells])
    headings = [f"Lead{unit and ', points'} (95% interval)", "Verdict"]
    table = replace(_table(headings, rows), heading="Pair", key="pairs")
    notes = ["“Noise” means that these rows cannot tell the two apart, not that they are equal."]
    if len(rows) > 1:
        notes.append("The intervals and p-values allow for all the pairs.")
    if any(model.sweep.dataset.origin.is_refitted for model in comparison.models):
        notes.append("The tests allow for the folds sharing their training rows.")
        if metric == "roc_auc" and comparison.models[0].sweep.dataset.fold_of_row is None:
            notes.append("The models do not share their folds, so ROC AUC is of pooled scores.")
    if comparison.goal is not None:
        notes.append("The tests allow for the thresholds having been chosen on these rows.")
    title = f"Pairs, by {title_of(comparison.models[0], metric)}"
    note = Message(" ".join(notes), is_footnote=True)
    return Section(title, "Is the difference more than noise?", table, [note], name="pairs")


def _curves(models: Sequence[ComparedModel]) -> list[Section]:
    """Show each of the task's curves, with one line per model that has a slider."""
    task, sections = models[0].sweep.task, []
    for name in task.curves:
        title, x_rate, y_rate = CURVES[name]
        lines = [
            _line(name, model, position)
            for position, model in enumerate(models)
            if model.sweep.study.has_slider and model.sweep.task is task
        ]
        if lines:
            curves = Curves(x_rate, y_rate, lines, is_zoomed=True)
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
        """Return a model's metric for each class of the first model, or NaN if it lacks one."""
        labels = model.sweep.dataset.classes.labels
        by_label = dict(zip(labels, model.sweep.metrics.per_class[metric][:, 0], strict=True))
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
    table = _table(headings, [[classes.names[i], *(texts[i] for texts in columns)] for i in shown])
    return Section(title, "Which classes gain, and which lose?", table, is_wide=True)


def _with_change(value: float, change: float) -> str:
    if np.isnan(change):
        return decimal(value)
    return f"{decimal(value)} ({'−' if change <= -0.005 else '+'}{decimal(abs(change))})"
