"""What each label of a multilabel task is mistaken for."""

import numpy as np

from accviz._analyses.rounding import class_totals
from accviz._analyses.swaps import swapped_weight
from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.rows import Selection
from accviz._blocks.series import Names, NumberSeries
from accviz._blocks.tables import Column, Table, TextColumn
from accviz._panels.values import unit, weight_series

TITLE, QUESTION = "Swapped labels", "Where a label is missed, which wrong one is given instead?"


def section(sweep: ThresholdSweep) -> Section | None:
    """List the swaps that were found at the current threshold, as they fare at each stop."""
    if not sweep.task.has_label_sets:
        return None
    study, names, swaps = sweep.study, sweep.dataset.classes.names, sweep.swaps
    at = sweep.threshold_in_words(" at {}")
    if not swaps:
        none = Message(f"No two labels are swapped in more than one row{at}.")
        return Section(TITLE, QUESTION, messages=[none])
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
            for missed, given in swaps
        ],
        key="swaps",
    )
    note = Message(at and f"These swaps were the main ones{at}.", is_footnote=True)
    return Section(TITLE, QUESTION, table, [note])
