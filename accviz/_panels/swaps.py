"""What each label of a multilabel task is mistaken for."""

from functools import cache

import numpy as np

from accviz._analyses.swaps import largest_swaps, swapped_weight
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.weak_classes import named_classes
from accviz._blocks import Message, Section
from accviz._blocks.rows import Selection
from accviz._blocks.series import Names, NumberSeries
from accviz._blocks.tables import Column, Table, TextColumn
from accviz._findings.rounding import class_totals
from accviz._panels.values import text_series, unit, weight_series
from accviz._text.wording import in_words, sentences

TITLE, QUESTION = "Swapped labels", "When a label is missed, which wrong one is given instead?"
BEYOND_CHANCE = "more often than chance explains"


def section(sweep: ThresholdSweep) -> Section | None:
    """List the swaps that were found at the current threshold, as they fare at each stop."""
    if not sweep.task.has_label_sets:
        return None
    study, names, swaps = sweep.study, sweep.dataset.classes.names, sweep.swaps
    at = sweep.threshold_in_words(" at {}")
    if not swaps:
        none = Message(f"No two labels are swapped {BEYOND_CHANCE}{at}.")
        return Section(TITLE, QUESTION, messages=[none, _weakest_note(sweep)])
    weights = np.array([swapped_weight(study, swap, sweep.thresholds) for swap in swaps])
    totals = class_totals(study)[[swap.missed for swap in swaps], None]
    shares = NumberSeries(weights / totals, 3)
    table = Table(
        "Missed",
        Names([names[swap.missed] for swap in swaps]),
        [
            TextColumn("Given", [names[swap.given] for swap in swaps], is_names=True),
            Column(unit(sweep.dataset), weight_series(study, weights, totals), "weight"),
            Column("Of label", shares, "percent", has_bars=True, tone=2),
        ],
        selections=[
            Selection(f"{names[given]} in place of {names[missed]}", {"swap": (missed, given)})
            for missed, given, *_ in swaps
        ],
        key="swaps",
    )
    note = f"The table lists the main swaps{at}, leaving out any that could be chance."
    return Section(TITLE, QUESTION, table, [_weakest_note(sweep), Message(note, is_footnote=True)])


def _weakest_note(sweep: ThresholdSweep) -> Message:
    """Say whether each of the weakest labels is swapped for another, unless the table shows it.

    The weakest labels change with the slider, but the swaps were tested at the current threshold.
    """
    recalls, name = sweep.metrics.per_class["recall"], sweep.class_name
    listed, largest = {swap.missed for swap in sweep.swaps}, largest_swaps(sweep.significant_swaps)
    at = sweep.threshold_in_words(" at {}")

    @cache
    def words(*weakest: int) -> str:
        rank = "the weakest label" if len(weakest) == 1 else "among the weakest labels"
        texts = [
            f"{name(label)} is {rank}, and {name(largest[label].given)} is given in its place "
            f"{BEYOND_CHANCE}{at}."
            for label in weakest
            if label in largest and label not in listed
        ]
        if unswapped := [name(label) for label in weakest if label not in largest]:
            verb, whose = ("is", "its") if len(unswapped) == 1 else ("are", "their")
            no_swap = f"no single label is given in {whose} place {BEYOND_CHANCE}{at}"
            texts.append(f"{in_words(unswapped)} {verb} {rank}, but {no_swap}.")
        return sentences(*texts)

    return Message(text_series(sweep, lambda stop: words(*named_classes(recalls[:, stop]))))
