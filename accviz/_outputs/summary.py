"""A report as words and tables of text, for the terminal and for pages that run no script."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from accviz._analyses.contest import Contest
from accviz._analyses.findings import findings_at, slips, verdict_at
from accviz._analyses.low_confidence import unsure_rows_at
from accviz._analyses.study import Study
from accviz._counts.multilabel import CELL_NAMES
from accviz._metrics.titles import COUNTS, title_of
from accviz._outputs import captions, tables
from accviz._wording import amount, counted, decimal, exact, p_value, quoted

# Past these, a table of text shows only the worst.
MOST_CLASSES_AS_TEXT = 12
MOST_TABLE_ROWS = 20

MAIN_METRICS = (
    "accuracy", "baseline_accuracy", "balanced_accuracy", "coverage", "precision", "recall", "f1",
    "jaccard_samples", "f1_micro", "hamming_loss", "f1_macro", "roc_auc",
)  # fmt: skip


@dataclass(frozen=True)
class Table:
    """Cells of text. The first of each row is its heading."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Summary:
    """What a reader needs first."""

    title: str
    subtitle: str
    verdict: str
    tables: Sequence[Table]
    notes: Sequence[str]

    def __str__(self) -> str:
        blocks = [f"{self.title}\n{self.subtitle}", self.verdict, *map(_aligned, self.tables)]
        return "\n\n".join([*blocks, *filter(None, ["\n".join(f"- {n}" for n in self.notes)])])


def summarize(study: Study, threshold: float) -> Summary:
    """Summarize one report at a threshold."""
    verdict = verdict_at(study, threshold).message
    subtitle = captions.subtitle(study)
    notes = [each.message for each in findings_at(study, threshold) if each.message != verdict]
    if study.has_slider:
        subtitle.append(f"{captions.threshold_name(study).lower()} {exact(threshold)}")
        notes.append(unsure_rows_at(study, threshold).sentence())
    return Summary(
        captions.title(study),
        " · ".join(subtitle),
        verdict,
        [_metrics(study, threshold), _matrix(study, threshold), _classes(study, threshold)],
        notes + captions.notes(study),
    )


def summarize_contest(contest: Contest) -> Summary:
    """Summarize a comparison."""
    entrants = contest.entrants
    found = [tables.estimates(each.study, each.metrics) for each in entrants]
    rows = [
        [
            title_of(name, entrants[0].study.dataset.task),
            *(metric_text(name, float(f[name].value)) if name in f else "" for f in found),
        ]
        for name in MAIN_METRICS
        if name != "coverage" and any(name in each for each in found)
    ]
    thresholds = [entrant_threshold(each.study, each.threshold) for each in entrants]
    if any(thresholds):
        rows.insert(0, ["Threshold", *thresholds])
    pairs = [
        [
            f"{pair.a.name} to {pair.b.name}",
            amount(float(pair.fixed.rows)),
            amount(float(pair.broken.rows)),
            decimal(float(pair.difference.value), 3),
            _interval(float(pair.difference.low), float(pair.difference.high)),
            p_value(pair.p_adjusted),
        ]
        for pair in contest.pairs
    ]
    dataset = entrants[0].study.dataset
    subtitle = [
        counted(len(entrants), "model"),
        f"the same {counted(float(dataset.total.rows), 'row')}",
    ]
    header = ["", "Fixed", "Broken", "Gain in accuracy", "95% interval", "Holm-adjusted"]
    return Summary(
        "Model comparison",
        " · ".join(subtitle + ["weighted"] * dataset.weighted),
        contest.verdict().message,
        [
            Table("Metrics", ["", *(each.name for each in entrants)], rows),
            Table("Pairs", header, pairs),
        ],
        [f"{quoted(each.name)}: {slip.message}" for each in entrants for slip in slips(each.study)],
    )


def entrant_threshold(study: Study, threshold: float) -> str:
    """Write the threshold at which a model is compared, if one matters."""
    return exact(threshold) if study.has_slider and study.dataset.task != "multiclass" else ""


def metric_text(name: str, value: float) -> str:
    """Write one metric for a table."""
    return amount(value) if name in COUNTS else decimal(value, 3)


def _interval(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{decimal(low, 3)} to {decimal(high, 3)}"


def _metrics(study: Study, threshold: float) -> Table:
    table = tables.metrics_table(study, threshold)
    shown = table.loc[[name for name in MAIN_METRICS if name in table.index]]
    rows = [
        [title_of(name, study.dataset.task), metric_text(name, value), _interval(low, high)]
        for name, value, low, high in shown.itertuples()
    ]
    return Table("Metrics", ["", "Value", "95% interval"], rows)


def _matrix(study: Study, threshold: float) -> Table:
    names = study.dataset.classes.names
    cells = study.counts.cells(np.array([threshold]))
    if study.dataset.task == "multilabel":
        matrix, across = cells.first()[:MOST_TABLE_ROWS], list(CELL_NAMES)
        title = "Confusion matrix" + _of(len(matrix), len(names), "first")
    elif len(names) <= MOST_CLASSES_AS_TEXT:
        matrix, across = cells.first(), [*names, "deferred"]
        if not matrix[:, len(names) :].any():
            matrix, across = matrix[:, : len(names)], across[:-1]
        title = "Confusion matrix (true down, predicted across)"
    else:
        worst = zip(
            *(each[:MOST_CLASSES_AS_TEXT] for each in cells.worst_confusions()), strict=True
        )
        rows = [[names[true], names[predicted], amount(value)] for true, predicted, value in worst]
        return Table("Worst confusions", ["True", "Predicted", captions.unit(study)], rows)
    rows = [[name, *map(amount, row)] for name, row in zip(names, matrix, strict=False)]
    return Table(title, ["", *across], rows)


def _classes(study: Study, threshold: float) -> Table:
    names = study.dataset.classes.names
    table = tables.class_table(study, threshold).reset_index(drop=True)
    if len(names) > MOST_TABLE_ROWS:
        table = table.sort_values("f1", kind="stable").head(MOST_TABLE_ROWS)
    rows = [
        [names[position], decimal(precision), decimal(recall), decimal(f1), amount(support)]
        for position, precision, recall, f1, support, *_ in table.itertuples()
    ]
    title = "Classification report" + _of(len(rows), len(names), "worst")
    return Table(title, ["", "Precision", "Recall", "F1", captions.unit(study)], rows)


def _of(shown: int, total: int, which: str) -> str:
    return "" if shown == total else f" (the {which} {shown} of {total:,})"


def _aligned(table: Table) -> str:
    rows = [[" ".join(cell.splitlines()) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [table.title]
    for first, *rest in rows:
        cells = [
            " " * (width - _width(cell)) + cell
            for cell, width in zip(rest, widths[1:], strict=True)
        ]
        lines.append("  ".join(["", first + " " * (widths[0] - _width(first)), *cells]).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    """Count terminal columns, where Chinese characters take two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
