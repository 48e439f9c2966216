"""The headline figures, with ticks at what a model that knows nothing would score."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import NumberSeries, TextSeries
from accviz._data.tally import Tally, ratio
from accviz._metrics.table import METRICS
from accviz._panels import other_rows
from accviz._panels.values import (
    decimals_series,
    estimate_series,
    interval_ends,
    money_series,
    text_series,
)
from accviz._text.wording import amount, counted, format_money, percent, quoted

# From this size, a count in full is too long for a caption.
LONG_COUNT = 1e9


def section(sweep: ThresholdSweep) -> Section:
    """Show the task's headline metrics as tiles. The page's script adds the goal's own."""
    return _tiles(sweep, sweep.task.headline)


def static_section(sweep: ThresholdSweep) -> Section:
    """Show those and the goal's own in the figure, with coverage only if some rows are deferred."""
    names = [name for name in sweep.task.headline if sweep.defers_any(0) or name != "coverage"]
    if sweep.goal and not sweep.goal.is_per_label and sweep.goal.own_metric not in names:
        names.insert(0, sweep.goal.own_metric)
    return _tiles(sweep, names)


def _tiles(sweep: ThresholdSweep, names: Sequence[str]) -> Section:
    tiles = [_tile(sweep, name) for name in names if sweep.has(name)]
    if "saving" in names and (costs := sweep.costs):
        caption = f"against flagging {costs.baseline[0]}"
        series = money_series(costs, costs.saving)
        tiles.insert(0, Interval("Saving", *series, style="money", caption=caption, key="saving"))
    if "roc_auc" in names and "roc_auc" in sweep.study.score_metrics:
        tiles.append(_roc_auc_tile(sweep))
    tiles = [replace(tile, other=other_rows.series(sweep, tile.key)) for tile in tiles]
    question = "Is it worth anything? Ranges: 95% intervals. Ticks: no skill."
    block = Intervals(tiles, "tiles", other_title=other_rows.title(sweep))
    return Section(
        "Accuracy", question, block, [Message(sweep.task.headline_note, is_footnote=True)]
    )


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
    if metric.is_decimal:
        tile = replace(tile, style="decimal", decimals=NumberSeries(2, 0))
    return _ADD_CONTEXT[name](sweep, tile) if name in _ADD_CONTEXT else tile


def _roc_auc_tile(sweep: ThresholdSweep) -> Interval:
    metric, area = METRICS["roc_auc"], sweep.study.score_metrics["roc_auc"]
    is_by_fold = sweep.study.score_statistics.over_folds is not None
    return Interval(
        metric.title,
        NumberSeries(area.value, 6),
        *interval_ends(area),
        style="decimal",
        decimals=NumberSeries(2, 0),
        why_undefined=metric.why_undefined,
        caption="the folds’ mean; " * is_by_fold + "guessing scores 0.5",
        tick=NumberSeries(0.5),
        tone=metric.tone,
        key=metric.name,
    )


def _against_constant(sweep: ThresholdSweep, tile: Interval) -> Interval:
    """Mark the micro F1 of the baseline, which gives every row the same labels."""
    return replace(tile, tick=NumberSeries(sweep.against_baseline.baseline, 3))


def _against_baseline(sweep: ThresholdSweep, tile: Interval) -> Interval:
    """Mark the accuracy of always giving the commonest answer."""

    def caption(stop: int) -> str:
        answer = sweep.baseline_answer(stop, sweep.task.baseline_caption)
        return f"{answer} scores {sweep.percent('baseline_accuracy', stop)}"

    tick = NumberSeries(sweep.metrics.value("baseline_accuracy"), 3)
    return replace(tile, caption=_captions(sweep, caption), tick=tick)


def _against_chance(sweep: ThresholdSweep, tile: Interval) -> Interval:
    """Mark the balanced accuracy of guessing: one over the number of classes that have rows."""
    chance = ratio(1, sweep.metrics.n_present)

    def caption(stop: int) -> str:
        return f"chance scores {percent(chance[stop], int(chance[stop] < 0.01))}"

    return replace(tile, caption=_captions(sweep, caption), tick=NumberSeries(chance, 3))


def _with_positive_counts(sweep: ThresholdSweep, tile: Interval) -> Interval:
    """Name the positive class in a tile of recall or precision, and give the counts behind it."""
    cells, total = sweep.metrics.binary, sweep.metrics.confusion.total
    true, flagged = cells["tp"] + cells["fn"], cells["tp"] + cells["fp"]
    # When rows are flagged at random, recall is the flag rate and precision is the prevalence.
    denominator, by_chance, words, weighted_caption = {
        "recall": (true, flagged, "found", "of its weight is found"),
        "precision": (flagged, true, "flagged are right", "of the flagged weight is right"),
    }[tile.key]
    counts = None if denominator.weighted else _count_captions(cells["tp"], denominator, words)
    return replace(
        tile,
        title=f"{tile.title} of {quoted(sweep.dataset.classes.roles['positive'])}",
        caption=weighted_caption if counts is None else TextSeries(counts),
        decimals=decimals_series(denominator.rows),
        tick=NumberSeries(ratio(by_chance.weight, total.weight), 3),
    )


def _with_coverage_counts(sweep: ThresholdSweep, tile: Interval) -> Interval:
    """Say in the tile of coverage how many rows are accepted, and how many deferred."""
    accepted, deferred = sweep.metrics.coverage()
    whole = accepted + deferred
    captions = ["of the weight is accepted"] * len(sweep)
    if not whole.weighted:
        captions = _count_captions(accepted, whole, "accepted")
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


def _captions(sweep: ThresholdSweep, caption: Callable[[int], str]) -> TextSeries:
    """Return `caption` at each stop, except where the floor accepts no row."""
    none = "no rows are accepted"
    return text_series(sweep, lambda stop: caption(stop) if sweep.accepts_any(stop) else none)


def _count_captions(part: Tally, whole: Tally, words: str) -> list[str]:
    """Write "30 of 40" for each stop, followed by `words`."""
    pairs = zip(part.weight.tolist(), whole.weight.tolist(), strict=True)
    texts = (
        format_money(pair, 3) if pair[1] >= LONG_COUNT else map(amount, pair) for pair in pairs
    )
    return [f"{count} of {total} {words}" for count, total in texts]


# Some metrics mean little alone. These functions add a caption or a tick to their tiles.
_ADD_CONTEXT = {
    "accuracy": _against_baseline,
    "balanced_accuracy": _against_chance,
    "recall": _with_positive_counts,
    "precision": _with_positive_counts,
    "coverage": _with_coverage_counts,
    "f1_micro": _against_constant,
}
