"""The segments where the model is weak."""

from collections.abc import Hashable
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
from accviz._findings.rounding import rounded_errors
from accviz._panels.values import rows_column, weight_column
from accviz._text.wording import counted, in_words, percent, weight_sum

COLUMNS = (
    "segment", "features", "n", "share", "accuracy", "low", "high", "error_share", "p_adjusted",
    "baseline_accuracy",
)  # fmt: skip


def dataframe(sweep: ThresholdSweep, by: Hashable | None = None) -> pd.DataFrame:
    """Give a row for each weak segment, or for each group of the column `by`, worst first."""
    study, dataset, kinds = sweep.study, sweep.dataset, sweep.task.error_kinds
    if by is None:
        if dataset.origin.model is None:  # an estimator's X may just not be a table
            require_features(study, "segments")
        segments = sweep.segments
    else:
        split = require_features(study, "segments").split_by(by)
        segments = tested(split, study.evidence(sweep.current))

    rows = []
    for segment in segments:
        judged = sweep.judge(segment)
        own, accuracy = judged.metrics, judged.metrics["accuracy"]
        figures = [
            *(own.value("n"), judged.share, accuracy.value, accuracy.low, accuracy.high),
            *(judged.error_share, np.array([segment.p_adjusted]), own.value("baseline_accuracy")),
            *(own.binary[cell].weight for cell in kinds.values()),
        ]
        weight, _, expected, _ = study.evidence(sweep.current).weighed(segment.rows)
        by_scores = 1 - float(ratio(expected, weight)), bool(segment.blind_to)
        rows.append([segment.text, segment.features, *(each[0] for each in figures), *by_scores])
    table = pd.DataFrame(rows, columns=[*COLUMNS, *kinds, "expected_accuracy", "blind_spot"])
    table = table.astype({"expected_accuracy": float, "blind_spot": bool})
    table["n"] = rows_column(dataset, table["n"].to_numpy(float))
    for kind in kinds:
        table[kind] = weight_column(dataset, table[kind].to_numpy(float))
    return table if by is None else table.sort_values("accuracy", kind="stable", ignore_index=True)


def section(sweep: ThresholdSweep) -> Section:
    """List the segments that were found at the current threshold, as they fare at each stop."""
    features, notes = require_features(sweep.study, "segments"), []
    if sweep.study.has_slider:
        verb = "Found" if sweep.segments else "Searched"
        notes.append(verb + sweep.threshold_in_words(" at {}."))
    if features.passed_over:
        names = in_words([str(name) for name in features.passed_over], most=5)
        notes.append(f"Passed over as identifiers or free text: {names}.")
    footnote = Message(" ".join(notes), is_footnote=True, key="segments-note")
    title, question = "Weak segments", "Where is it worse than chance variation explains?"
    if sweep.segments:
        return Section(title, question, _table(sweep), [*_kinds(sweep), footnote])
    none = f"No segment is worse than chance explains, in {counted(features.searched, 'column')}."
    none = none if features.searched else "No column could be searched."
    return Section(title, question, messages=[Message(none), footnote])


def _kinds(sweep: ThresholdSweep) -> list[Message]:
    """Say what makes a blind spot, and what a segment that is merely hard."""
    spots, said = [each for each in sweep.segments if each.blind_to], []
    if spots:
        said.append(f"In the first blind spot {blind_spot(sweep, spots[0])}.")
    if len(spots) < len(sweep.segments) and sweep.dataset.scores is not None:
        said.append("A hard segment has many errors, but not clearly more than its scores expect.")
    return [Message(" ".join(said), key="segment-kinds")] if said else []


def _table(sweep: ThresholdSweep) -> Table:
    texts, judged = [each.text for each in sweep.segments], list(map(sweep.judge, sweep.segments))
    accuracy = NumberSeries([each.metrics.value("accuracy") for each in judged])
    why_undefined = "Every row of this segment is deferred."
    return Table(
        "Segment",
        Names(texts),
        [
            Column("Rows", NumberSeries([each.metrics.value("n").round() for each in judged], 0)),
            Column("Accuracy", accuracy, "percent", has_bars=True, why_undefined=why_undefined),
            Column("Of errors", NumberSeries([each.error_share for each in judged], 3), "percent"),
        ],
        details=list(map(partial(_details, sweep), sweep.segments, judged)),
        selections=[Selection(text, {"segment": text}) for text in texts],
        key="segment",
    )


def _details(sweep: ThresholdSweep, segment: Segment, judged: SegmentMetrics) -> TextSeries:
    kind = ""
    if sweep.dataset.scores is not None:
        kind = "blind spot · " if segment.blind_to else "hard · "
    baselines = judged.metrics.value("baseline_accuracy")
    texts = [f"{kind}baseline {percent(each)}" for each in baselines]
    if sweep.task.has_positive_class:
        misses, alarms = rounded_errors(sweep.study, judged.metrics)
        for stop, (missed, alarmed) in enumerate(
            zip(misses.tolist(), alarms.tolist(), strict=True)
        ):
            texts[stop] += f" · {weight_sum(missed)} missed · {counted(alarmed, 'false alarm')}"
            texts[stop] += ", by weight" * sweep.dataset.weighted
    return TextSeries(texts)
