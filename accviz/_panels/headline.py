"""The headline figures, each with a tick where knowing nothing would score."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import NumberSeries, TextSeries
from accviz._data.tally import Tally, ratio
from accviz._metrics.table import METRICS
from accviz._panels.values import decimals_series, estimate_series, text_series
from accviz._text.wording import amount, counted, percent, quoted, roughly

# From here, a count in full is too long for a caption.
LONG_COUNT = 1e9


def section(sweep: ThresholdSweep) -> Section:
    """Show the task's headline metrics as tiles."""
    return _section(sweep, sweep.task.headline)


def static_section(sweep: ThresholdSweep) -> Section:
    """Show the same, but coverage only if some rows are deferred."""
    names = [name for name in sweep.task.headline if name != "coverage" or sweep.defers_any(0)]
    return _section(sweep, names)


def _section(sweep: ThresholdSweep, names: Sequence[str]) -> Section:
    tiles = [_tile(sweep, name) for name in names if sweep.has(name)]
    if "roc_auc" in sweep.task.headline and "roc_auc" in sweep.study.score_metrics:
        tiles.append(_of_ranking(sweep))
    question = "Is it worth anything? Ranges: 95% intervals. Ticks: knowing nothing."
    note = Message(sweep.task.headline_note, is_footnote=True)
    return Section("Accuracy", question, Intervals(tiles, "tiles"), [note])


def _tile(sweep: ThresholdSweep, name: str) -> Interval:
    metric = METRICS[name]
    tile = Interval(
        sweep.task.title(name),
        *estimate_series(sweep, name),
        decimals=decimals_series(sweep.metrics.value("n")),
        why_undefined=metric.why_undefined,
        caption=metric.caption,
        tone=metric.tone,
        key=name,
    )
    return _CONTEXTS[name](sweep, tile) if name in _CONTEXTS else tile


def _of_ranking(sweep: ThresholdSweep) -> Interval:
    metric, area = METRICS["roc_auc"], sweep.study.score_metrics["roc_auc"]
    return Interval(
        metric.title,
        *(NumberSeries(area.value, 6), NumberSeries(area.low), NumberSeries(area.high)),
        style="decimal",
        decimals=NumberSeries(2, 0),
        why_undefined=metric.why_undefined,
        caption="guessing scores 0.5",
        tick=NumberSeries(0.5),
        tone=metric.tone,
        key=metric.name,
    )


def _against_constant(sweep: ThresholdSweep, tile: Interval) -> Interval:
    return replace(tile, tick=NumberSeries(sweep.against_baseline.baseline, 3))


def _against_baseline(sweep: ThresholdSweep, tile: Interval) -> Interval:
    def caption(stop: int) -> str:
        answer = sweep.baseline_answer(stop, sweep.task.baseline_caption)
        return f"{answer} scores {sweep.percent('baseline_accuracy', stop)}"

    tick = NumberSeries(sweep.metrics.value("baseline_accuracy"), 3)
    return replace(tile, caption=_of_accepted(sweep, caption), tick=tick)


def _against_chance(sweep: ThresholdSweep, tile: Interval) -> Interval:
    chance = ratio(1, sweep.metrics.n_present)

    def caption(stop: int) -> str:
        return f"chance scores {percent(chance[stop], int(chance[stop] < 0.01))}"

    return replace(tile, caption=_of_accepted(sweep, caption), tick=NumberSeries(chance, 3))


def _of_positive_class(sweep: ThresholdSweep, tile: Interval) -> Interval:
    cells, total = sweep.metrics.binary, sweep.metrics.confusion.total
    true, flagged = cells["tp"] + cells["fn"], cells["tp"] + cells["fp"]
    # Flagging at random finds as large a share as it flags, as precisely as the class is common.
    whole, other, words, by_weight = {
        "recall": (true, flagged, "found", "of its weight is found"),
        "precision": (flagged, true, "flagged are right", "of the flagged weight is right"),
    }[tile.key]
    return replace(
        tile,
        title=f"{tile.title} of {quoted(sweep.dataset.classes.roles['positive'])}",
        caption=by_weight if whole.weighted else TextSeries(_so_many_of(cells["tp"], whole, words)),
        decimals=decimals_series(whole.rows),
        tick=NumberSeries(ratio(other.weight, total.weight), 3),
    )


def _of_all_rows(sweep: ThresholdSweep, tile: Interval) -> Interval:
    accepted, deferred = sweep.metrics.coverage()
    whole = accepted + deferred
    captions = ["of the weight is accepted"] * len(sweep)
    if not whole.weighted:
        captions = _so_many_of(accepted, whole, "accepted")
    for stop in np.flatnonzero(deferred.rows):
        captions[stop] += f"; {counted(deferred.rows[stop], 'row')} deferred"
    # With no floor, new rows would all be accepted too, so there is no interval.
    has_floor = sweep.thresholds > sweep.study.undeferred_threshold
    low, high = (
        end and NumberSeries(np.where(has_floor, end.values, np.nan), end.places)
        for end in (tile.low, tile.high)
    )
    decimals = decimals_series(whole.rows)
    return replace(tile, low=low, high=high, caption=TextSeries(captions), decimals=decimals)


def _of_accepted(sweep: ThresholdSweep, caption: Callable[[int], str]) -> TextSeries:
    none = "no rows are accepted"
    return text_series(sweep, lambda stop: caption(stop) if sweep.accepts_any(stop) else none)


def _so_many_of(part: Tally, whole: Tally, words: str) -> list[str]:
    pairs = zip(part.weight.tolist(), whole.weight.tolist(), strict=True)
    texts = (roughly(pair, 3) if pair[1] >= LONG_COUNT else map(amount, pair) for pair in pairs)
    return [f"{some} of {every} {words}" for some, every in texts]


# Metrics that mean little without something to set them against.
_CONTEXTS = {
    "accuracy": _against_baseline,
    "balanced_accuracy": _against_chance,
    "recall": _of_positive_class,
    "precision": _of_positive_class,
    "coverage": _of_all_rows,
    "f1_micro": _against_constant,
}
