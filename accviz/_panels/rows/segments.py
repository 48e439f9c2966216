"""The segments where the model is weak."""

from functools import partial

import numpy as np
import pandas as pd

from accviz._analyses.rows.drill_down import require_features
from accviz._analyses.segments import Segment, tested
from accviz._analyses.sweep import SegmentMetrics, ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.rows import Selection
from accviz._blocks.series import Names, NumberSeries, TextSeries
from accviz._blocks.tables import Column, Table
from accviz._data.tally import ratio
from accviz._findings.method import blind_spot
from accviz._findings.rounding import binary_totals, round_weight_sums
from accviz._panels.applicability import NotApplicable, reason_from
from accviz._panels.values import rows_column, weight_column
from accviz._text.wording import counted, in_words, percent, weight_sum

COLUMNS = (
    "segment", "features", "n", "share", "accuracy", "low", "high", "error_share", "p_adjusted",
    "baseline_accuracy",
)  # fmt: skip


def why_not(sweep: ThresholdSweep) -> NotApplicable | None:
    """Return the reason why this report cannot be searched for segments, or None if it can."""
    has_features = sweep.study.binned_features is not None
    return None if has_features else reason_from(partial(require_features, sweep.study), "segments")


def dataframe(sweep: ThresholdSweep, groups: list[Segment] | None) -> pd.DataFrame:
    """Return one row per weak segment; or per one of a feature's `groups`, worst first."""
    study, dataset, kinds = sweep.study, sweep.dataset, sweep.task.error_kinds
    # An estimator's X may just not be a table. The result is then empty, and no error.
    if dataset.origin.model is None and (reason := why_not(sweep)):
        raise reason.as_error()
    segments = sweep.segments if groups is None else tested(groups, study.evidence(sweep.current))
    rows = []
    for segment in segments:
        result = sweep.judge(segment)
        metrics = result.metrics
        figures = [
            *(metrics.value("n"), result.share, *metrics["accuracy"].parts, result.error_share),
            *(np.array([segment.p_adjusted]), metrics.value("baseline_accuracy")),
            *(metrics.binary[cell].weight for cell in kinds.values()),
        ]
        weight, _, expected_errors, _ = study.evidence(sweep.current).weighed(segment.rows)
        by_scores = 1 - float(ratio(expected_errors, weight)), bool(segment.blind_to)
        rows.append([segment.text, segment.features, *(array[0] for array in figures), *by_scores])
    table = pd.DataFrame(rows, columns=[*COLUMNS, *kinds, "expected_accuracy", "blind_spot"])
    table = table.astype({"expected_accuracy": float, "blind_spot": bool})
    table["n"] = rows_column(dataset, table["n"].to_numpy(float))
    for kind in kinds:
        table[kind] = weight_column(dataset, table[kind].to_numpy(float))
    if groups is None:
        return table
    return table.sort_values("accuracy", kind="stable", ignore_index=True)


def section(sweep: ThresholdSweep) -> Section:
    """List the segments that were found at the current threshold, as they fare at each stop."""
    features, notes = require_features(sweep.study, "segments"), []
    if sweep.study.has_slider:
        verb = "Found" if sweep.segments else "Searched"
        notes.append(verb + sweep.threshold_in_words(" at {}."))
    if features.passed_over:
        names = in_words([str(name) for name in features.passed_over], most=5)
        notes.append(f"Skipped as identifiers or free text: {names}.")
    footnote = Message(" ".join(notes), is_footnote=True, key="segments-note")
    title, question = "Weak segments", "Where is it worse than chance can explain?"
    if sweep.segments:
        return Section(title, question, _table(sweep), [*_kind_notes(sweep), footnote])
    none = f"No segment is worse than chance explains, in {counted(features.searched, 'column')}."
    none = none if features.searched else "No column could be searched."
    return Section(title, question, messages=[Message(none), footnote])


def _kind_notes(sweep: ThresholdSweep) -> list[Message]:
    """Explain the two kinds of segment: a blind spot, and one that is merely hard."""
    spots, texts = [segment for segment in sweep.segments if segment.blind_to], []
    if spots:
        texts.append(f"In the first blind spot {blind_spot(sweep, spots[0])}.")
    if len(spots) < len(sweep.segments) and sweep.dataset.scores is not None:
        texts.append(
            "A hard segment has many errors, but not clearly more than its scores predict."
        )
    return [Message(" ".join(texts), key="segment-kinds")] if texts else []


def _table(sweep: ThresholdSweep) -> Table:
    texts = [segment.text for segment in sweep.segments]
    results = list(map(sweep.judge, sweep.segments))
    rows = NumberSeries([result.metrics.value("n").round() for result in results], 0)
    accuracy = NumberSeries([result.metrics.value("accuracy") for result in results])
    error_share = NumberSeries([result.error_share for result in results], 3)
    why_undefined = "Every row of this segment is deferred."
    return Table(
        "Segment",
        Names(texts),
        [
            Column("Rows", rows),
            Column("Accuracy", accuracy, "percent", has_bars=True, why_undefined=why_undefined),
            Column("Of errors", error_share, "percent"),
        ],
        details=list(map(partial(_details, sweep), sweep.segments, results)),
        selections=[Selection(text, {"segment": text}) for text in texts],
        key="segment",
    )


def _details(sweep: ThresholdSweep, segment: Segment, result: SegmentMetrics) -> TextSeries:
    """Write the line under a segment's name: its kind, its baseline and its errors at each stop."""
    kind = ""
    if sweep.dataset.scores is not None:
        kind = "blind spot · " if segment.blind_to else "hard · "
    baselines = result.metrics.value("baseline_accuracy")
    texts = [f"{kind}baseline {percent(baseline)}" for baseline in baselines]
    if sweep.task.has_positive_class:
        errors = np.transpose([result.metrics.binary[cell].weight for cell in ("fn", "fp")])
        errors = round_weight_sums(sweep.study, errors, binary_totals(sweep.study))
        for stop, (misses, alarms) in enumerate(errors.tolist()):
            texts[stop] += f" · {weight_sum(misses)} missed · {counted(alarms, 'false alarm')}"
            texts[stop] += ", by weight" * sweep.dataset.weighted
    return TextSeries(texts)
