"""A comparison of models, in the same blocks as a report.

`ranking` says which model is best, `changes` where a later one differs from the first, `rows`
which rows it broke, `workload` how they all do when they flag as many rows, and `overlay` draws
their curves on the same axes.
"""

from collections.abc import Sequence
from dataclasses import replace

from accviz._blocks import Chosen, Content, Heading, Section
from accviz._blocks.charts import Curves
from accviz._blocks.line_chart import LineChart
from accviz._blocks.series import RemarkSeries
from accviz._errors import InputError, check_choice
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.comparison.verdict import comparison_verdict
from accviz._panels.comparison import changes, overlay, ranking, rows, workload
from accviz._panels.scores.curves import CURVES
from accviz._panels.values import sample_size_text
from accviz._text.phrases import Keyword
from accviz._text.wording import quoted

# The most rows of a table of classes or subgroups, in the text and in the figure.
CHANGES_IN_TEXT, CHANGES_IN_FIGURE = 12, 8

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
    models = assessor.comparison.models
    curves = [*dict.fromkeys([*overlay.OVERLAID, *models[0].sweep.task.curves])]
    if isinstance(name, str) and name in curves:  # which need none of the paired tests
        return overlay.charts(models, name)
    sections = {"ranking": ranking.section(assessor)}
    for table in changes.static_sections(assessor, CHANGES_IN_TEXT):
        sections["breakdown" if table.name == "by_subgroup" else "classes"] = table
    if name == "breakdown" and name not in sections:
        cure = "Pass ", Keyword("by"), " to the reports."
        raise InputError("panel", "'breakdown' needs subgroups.", cure)
    check_choice("panel", name, [*curves, *sections])
    return sections[str(name)]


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
        lines = [
            overlay.curve_of(name, m, tone) for m, tone in tones.items() if m.sweep.task is task
        ]
        curves = Curves(x_rate, y_rate, lines, is_zoomed=True)
        sections.append(Section(title, CURVE_QUESTIONS[name], curves))
    return sections
