"""A comparison of models, in the same blocks as a report.

`ranking` says which model is best, `changes` where a later one differs from the first, `rows`
which rows it broke, and `workload` how they all do when they flag as many rows.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Chosen, Content, Heading, Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.line_chart import ChartLine, LineChart
from accviz._blocks.series import RemarkSeries
from accviz._errors import InputError, check_choice
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.comparison.verdict import comparison_verdict
from accviz._panels import figure_panel_named, figure_section
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.comparison import changes, ranking, rows, workload
from accviz._panels.line_charts import decision_curve_of_labels, from_curves, plain_chart
from accviz._panels.scores.curves import CURVES, points
from accviz._panels.values import sample_size_text
from accviz._text.phrases import Keyword
from accviz._text.wording import quoted

CURVE_POINTS = 200
# The most rows of a table of classes or subgroups, in the text and in the figure.
CHANGES_IN_TEXT, CHANGES_IN_FIGURE = 12, 8

# The panels of a report that `plot` draws for all the models on the same axes.
OVERLAID = ("roc", "precision_recall", "calibration", "gains", "net_benefit")
POINT_OF_LABELS = {
    "roc": ("false_positive_rate", "recall"),
    "precision_recall": ("recall", "precision"),
    "gains": ("flag_rate", "recall"),
}

CURVE_QUESTIONS = {
    "roc": "Which ranks the rows better? Dot: its threshold.",
    "precision_recall": "Which is more precise at the recall I need?",
    "pooled_precision_recall": "Over all labels of all rows. Dot: its threshold.",
    "accuracy_coverage": "Which gains more by deferring?",
}


def text_content(assessor: ComparisonAssessor) -> Content:
    """Return the verdict and the main tables."""
    tables = ranking.table(assessor), ranking.metrics(assessor)
    return _content(assessor, [*tables, *changes.static_sections(assessor, CHANGES_IN_TEXT)])


def figure_content(assessor: ComparisonAssessor) -> Content:
    """Return the ranking, the changes and the curves."""
    tables = changes.static_sections(assessor, CHANGES_IN_FIGURE)
    curves = [*workload.static_sections(assessor), *_curves(assessor)]
    return _content(assessor, [ranking.section(assessor), *curves[:1], *tables, *curves[1:]])


def figure_panel(assessor: ComparisonAssessor, name: object) -> Section | dict[str, LineChart]:
    """Return the one panel that the user asked to plot: a section, or each model's curves."""
    models, tables = assessor.comparison.models, changes.static_sections(assessor, CHANGES_IN_TEXT)
    sections = {"ranking": ranking.section(assessor)}
    for table in tables:
        sections["breakdown" if table.name == "by_subgroup" else "classes"] = table
    own = [curve for curve in models[0].sweep.task.curves if curve not in OVERLAID]
    if name == "breakdown" and name not in sections:
        cure = "Pass ", Keyword("by"), " to the reports."
        raise InputError("panel", "'breakdown' needs subgroups.", cure)
    check_choice("panel", name, [*OVERLAID, *own, *sections])
    if name in sections:
        return sections[str(name)]
    return _overlaid(models, str(name))


def _overlaid(models: Sequence[ComparedModel], name: str) -> dict[str, LineChart]:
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
    line = replace(_line(name, model, 0), name="")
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


def page_content(assessor: ComparisonAssessor, with_rows: bool) -> tuple[Content, Chosen]:
    """Return the page, and any example rows. Only the sections on workload follow its slider."""
    examples = rows.examples(assessor) if with_rows else {}
    curves = _curves(assessor)
    drawer = ", ".join(section.title for section in curves)
    sections = [
        ranking.section(assessor),
        ranking.metrics(assessor),
        *changes.sections(assessor, list(examples)),
        *workload.sections(assessor),
        *(replace(section, drawer=drawer) for section in curves),
        replace(ranking.pairs(assessor), drawer="Tests of each pair"),
    ]
    return _content(assessor, sections), Chosen(row_lists=list(examples.values()))


def _content(assessor: ComparisonAssessor, sections: Sequence[Section]) -> Content:
    """Add the heading, the verdict and the findings to the sections."""
    models = assessor.comparison.models
    dataset = models[0].sweep.dataset
    parts = [f"{len(models):,} models", f"the same {sample_size_text(dataset)}"]
    if dataset.reweighting:
        parts.append(f"weighted to {100 * dataset.reweighting.prevalence:.4g}% positives")
    elif dataset.weighted:
        parts.append("weighted")
    if positive := dataset.classes.roles.get("positive"):
        parts.append(f"positive class {quoted(positive)}")
    title, *other_titles = {model.sweep.dataset.origin.title for model in models}
    return Content(
        Heading(title if title and not other_titles else "Model comparison", " · ".join(parts)),
        RemarkSeries([comparison_verdict(assessor)]),
        {str(i): RemarkSeries([remark]) for i, remark in enumerate(assessor.shown_remarks())},
        [replace(section, name=section.name or section.title) for section in sections],
    )


def _curves(assessor: ComparisonAssessor) -> list[Section]:
    """Show each of the task's curves, with a line for each drawn model that has a slider."""
    tones = {m: tone for m, tone in ranking.tones(assessor).items() if m.sweep.study.has_slider}
    if not tones:
        return []
    task, sections = next(iter(tones)).sweep.task, []
    for name in task.curves:
        title, x_rate, y_rate = CURVES[name]
        lines = [_line(name, m, tone) for m, tone in tones.items() if m.sweep.task is task]
        curves = Curves(x_rate, y_rate, lines, is_zoomed=True)
        sections.append(Section(title, CURVE_QUESTIONS[name], curves))
    return sections


def _line(name: str, model: ComparedModel, tone: int) -> Line:
    scores = model.sweep.study.ranking
    steps = np.linspace(0, 1, CURVE_POINTS) ** 2  # closer at the top, where precision moves most
    cuts = np.append(np.inf, scores.score_from_top(np.maximum(steps * scores.total.rows, 1)))
    marker = points(name, scores, scores.cuts(model.sweep.thresholds))
    return Line(*points(name, scores, cuts, 4), name=model.name, tone=tone, marker=marker)
