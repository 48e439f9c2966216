"""A review zone's six counts, and the rows behind them."""

import numpy as np
import pandas as pd

from accviz._analyses.rows.drill_down import Query
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.zone import DECISIONS, Zone
from accviz._blocks import Section
from accviz._blocks.series import Names, NumberSeries
from accviz._blocks.tables import Column, Table
from accviz._blocks.zone import ByHandle, ZoneCounts
from accviz._findings.rounding import round_weight_sums
from accviz._panels.matrix import rounding_notes
from accviz._panels.rows import table_of
from accviz._panels.values import class_index, weight_column, weight_places, weight_series

TITLE, QUESTION = "Decisions", "What becomes of each true class?"
CAPTIONS = (("correctly passed", "reviewed", "false alarms"), ("missed", "reviewed", "found"))


def matrix(zone: Zone) -> pd.DataFrame:
    """Return the true classes down, and the decisions across."""
    dataset = zone.study.dataset
    decisions = pd.Index(DECISIONS, name="decision")
    return pd.DataFrame(
        weight_column(dataset, zone.matrix), class_index(dataset, "true"), decisions
    )


def rows(zone: Zone, decision: str) -> pd.DataFrame:
    """Return the rows that get one decision, from the highest score down."""
    scores = zone.study.dataset.require_scores("rows").values
    positions = np.flatnonzero(zone.decisions == DECISIONS.index(decision))
    positions = positions[np.argsort(-scores[positions], kind="stable")]
    table = table_of(zone.study, zone.low, positions, Query())
    return table.iloc[:, [0, *range(2, table.shape[1])]]  # a zone predicts no label


def section(sweep: ThresholdSweep) -> Section:
    """Show the counts as a grid that follows both handles."""
    cells, places, counts = sweep.metrics.binary, weight_places(sweep.dataset), []
    for passed, flagged in (("tn", "fp"), ("fn", "tp")):
        total = cells[passed].weight + cells[flagged].weight
        under, over = (
            round_weight_sums(sweep.study, cells[cell].weight, total) for cell in (passed, flagged)
        )
        # A sum that is too small to show counts as nothing in a difference.
        reviewed = NumberSeries(over.clip(0), places), NumberSeries(-over.clip(0), places)
        counts.append(
            [
                ByHandle(low=NumberSeries(under, places)),
                ByHandle(*reviewed),
                ByHandle(high=NumberSeries(over, places)),
            ]
        )
    roles = sweep.dataset.classes.roles
    block = ZoneCounts([roles["negative"], roles["positive"]], DECISIONS, counts, CAPTIONS)
    return Section(TITLE, QUESTION, block, rounding_notes(sweep))


def static_section(zone: Zone) -> Section:
    """Show the counts as a table."""
    study, weights = zone.study, zone.matrix
    totals = weights.sum(axis=1, keepdims=True)
    columns = [
        Column(decision.capitalize(), weight_series(study, weights[:, [i]], totals), "weight")
        for i, decision in enumerate(DECISIONS)
    ]
    table = Table("True class", Names(study.dataset.classes.names), columns)
    return Section(TITLE, QUESTION, table, rounding_notes(ThresholdSweep(study, zone.low)))
