"""How the model does on the rows that it is least sure of."""

import math
from dataclasses import replace
from functools import partial

from accviz._analyses.low_confidence import DEFAULT_SHARE, UnsureRows
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.rows import Selection
from accviz._blocks.series import NumberSeries, TextSeries
from accviz._counts.interface import CONFIDENT
from accviz._metrics.intervals import Estimate
from accviz._panels.values import fine_places, text_series
from accviz._wording import amount, counted, percent, portion

TITLE = "Low-confidence rows"

# Where ties or heavy rows make a slice so many times its share, the sentence gives its true size.
SWOLLEN = 1.5


def section(sweep: ThresholdSweep) -> Section:
    """Show the accuracy of ever larger slices of the least sure rows, and of the rest."""
    main = sweep.unsure[DEFAULT_SHARE]
    rows = [_slice_row(sweep, each, each is main) for each in sweep.unsure.values()]
    rows.append(_row(f"The other {percent(1 - DEFAULT_SHARE)}", main.rest))
    question = f"How right is it {sweep.task.where_unsure}? Dot: measured."
    how_sure = "in the surer half of the rows"
    if sweep.dataset.require_scores("low_confidence").kind == "probability":
        question += " Tick: expected."
        how_sure = f"with {percent(CONFIDENT)} confidence or more"
        if not sweep.task.defers:
            how_sure = "with a score far on the wrong side of the threshold"
    messages = [*summary(sweep).messages, _sure_errors(main, how_sure)]
    return Section(TITLE, question, Intervals(rows), messages)


def still_section(sweep: ThresholdSweep) -> Section:
    """Show the same, or just the sentence where a floor leaves no row to draw."""
    return section(sweep) if sweep.unsure[DEFAULT_SHARE].rows[0] else summary(sweep)


def summary(sweep: ThresholdSweep) -> Section:
    """Say in a sentence how the main slice does."""
    whole = "the weight" if sweep.dataset.weighted else "all"
    sentences = text_series(sweep, partial(_sentence, sweep.unsure[DEFAULT_SHARE], whole))
    return Section(TITLE, "", messages=[Message(sentences)])


def _row(title: str, accuracy: Estimate, places: int = 3) -> Interval:
    ends = NumberSeries(accuracy.low, 3), NumberSeries(accuracy.high, 3)
    value = NumberSeries(accuracy.value, places)
    return Interval(title, value, *ends, why_undefined="There are no such rows.")


def _slice_row(sweep: ThresholdSweep, unsure: UnsureRows, is_main: bool) -> Interval:
    title = f"Least sure {percent(unsure.share)}"
    return replace(
        _row(title, unsure.accuracy, fine_places(sweep.dataset) if is_main else 3),
        tick=NumberSeries(unsure.expected, 3),
        is_lit=is_main,
        selection=Selection(title, {"slice": "low_confidence", "share": unsure.share}, not is_main),
        key="low-confidence-accuracy" if is_main else "",
    )


def _sentence(unsure: UnsureRows, whole: str, stop: int) -> str:
    """Say how the slice does, beside what its scores expect."""
    found = unsure.record(stop)
    if math.isnan(found.accuracy):
        return "No rows are left to judge."
    are, their, hold = ("is", "its", "holds") if found.n == 1 else ("are", "their", "hold")
    rows = "row" if found.n == 1 else counted(found.n, "row")
    if found.n > 1 and unsure.held[stop] > SWOLLEN * unsure.share:
        rows += f" ({percent(unsure.held[stop])} of {whole})"
    text = f"The least sure {rows} {are} right {percent(found.accuracy)} of the time"
    if not math.isnan(found.expected_accuracy):
        compared = "about as"
        if found.expected_accuracy > found.high + 1e-9:
            compared = "less than"
        elif found.expected_accuracy < found.low - 1e-9:
            compared = "more than"
        text += f", {compared} {their} scores expect ({percent(found.expected_accuracy)}),"
    if math.isnan(found.error_share):
        return text.rstrip(",") + "."
    return f"{text} and {hold} {portion(found.error_share)} of the errors."


def _sure_errors(unsure: UnsureRows, how_sure: str) -> Message:
    """Count the confidently wrong, wherever there are any."""
    errors = unsure.tallies.sure_errors.rows.tolist()
    verbs = ["was" if amount(n) == "1" else "were" for n in errors]
    rests = [f"{verb} made {how_sure}." if n else "" for n, verb in zip(errors, verbs, strict=True)]
    return Message(
        TextSeries(rests),
        link=TextSeries([counted(n, "other error") if n else "" for n in errors]),
        selection=Selection("Confidently wrong", {"slice": "confidently_wrong"}),
        key="confidently-wrong",
    )
