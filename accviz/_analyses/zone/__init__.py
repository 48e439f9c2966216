"""A review zone: scores under `low` pass, those from `high` up are flagged, and the rest reviewed.

Recall and NPV are those of a report at `low`, and precision and the flag rate those at `high`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.money import CostTotals, PriceList
from accviz._analyses.thresholds.tuning import Figures
from accviz._analyses.zone.best_pair import found_and_missed
from accviz._analyses.zone.goal import ZoneGoal
from accviz._arrays import Floats, Integers
from accviz._counts.interface import ALL_ROWS
from accviz._data.tally import Tally
from accviz._inputs.columns.prices import REVIEWED_NEGATIVE, REVIEWED_POSITIVE, is_of_positives
from accviz._metrics.table import Metrics
from accviz._stats.intervals import Estimate

DECISIONS = ("passed", "reviewed", "flagged")
# The cell of each decision, for the negatives and for the positives.
CELLS_BY_CLASS = (("tn", REVIEWED_NEGATIVE, "fp"), ("fn", REVIEWED_POSITIVE, "tp"))


@dataclass(frozen=True)
class Zone:
    """Two thresholds on the study of a `goal`, with the counts and the metrics there."""

    goal: ZoneGoal
    low: float
    high: float

    @property
    def study(self) -> Study:
        """The rows, with their sorted scores."""
        return self.goal.study

    @property
    def is_at_rule(self) -> bool:
        """Whether it has the thresholds of a frozen rule that these rows confirm."""
        rule = self.study.dataset.origin.rule
        return rule is not None and (self.low, self.high) == (rule.review_from, rule.threshold)

    @cached_property
    def cells(self) -> dict[str, Tally]:
        """The rows in each of the six cells."""
        low, high = self._at_low.binary, self.at_high.binary
        return {
            "tn": low["tn"],
            REVIEWED_NEGATIVE: low["fp"] - high["fp"],
            "fp": high["fp"],
            "fn": low["fn"],
            REVIEWED_POSITIVE: low["tp"] - high["tp"],
            "tp": high["tp"],
        }

    @property
    def reviewed(self) -> Tally:
        """The rows that a person reviews."""
        return self.cells[REVIEWED_NEGATIVE] + self.cells[REVIEWED_POSITIVE]

    @property
    def matrix(self) -> Floats:
        """The weight of each true class, in the order of the classes, by decision."""
        rows = [[self.cells[cell].weight[0] for cell in cells] for cells in CELLS_BY_CLASS]
        return np.array(rows if self.study.dataset.classes.positive else rows[::-1])

    @cached_property
    def decisions(self) -> Integers:
        """Each row's decision, as a position in `DECISIONS`."""
        counter = self.study.slider("review_zone")
        low, high = (counter.is_at_or_above(end, ALL_ROWS) for end in (self.low, self.high))
        return np.add(low, high, dtype=np.intp)

    @cached_property
    def costs(self) -> CostTotals | None:
        """The cost and the saving, where the goal has prices."""
        if self.goal.prices is None:
            return None
        low, high = self._optimism
        optimism = {name: low.get(name, 0) + high.get(name, 0) for name in ("cost", "saving")}
        return _ZoneCosts(replace(self._at_low, optimism={0: optimism}), self.goal.prices, self)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The zone's metrics, whose intervals allow for thresholds that these rows chose."""
        cells, at_low, at_high = self.cells, self._at_low, self.at_high
        (low, high), right = self._optimism, self.goal.reviewer_accuracy
        decided = at_low.confusion.total - self.reviewed
        found = found_and_missed(cells["tp"], cells[REVIEWED_POSITIVE], cells["fn"], right)
        estimates = {
            "review_rate": at_low.proportion(self.reviewed, decided, "flag_rate"),
            "recall": at_low.proportion(*found, "recall"),
            "npv": at_low["npv"],
            "precision": at_high["precision"],
            "flag_rate": at_high["flag_rate"],
        }
        optimism = {
            "review_rate": low.get("flag_rate", 0) - high.get("flag_rate", 0),
            "recall": right * low.get("recall", 0) + (1 - right) * high.get("recall", 0),
            "npv": low.get("npv", 0),
            "precision": high.get("precision", 0),
            "flag_rate": high.get("flag_rate", 0),
        }
        for name, excess in optimism.items():
            estimates[name] = estimates[name].allowing_for(np.array([excess]), 0, 1)
        estimates |= {} if self.costs is None else self.costs.totals
        return {name: estimate[0] for name, estimate in estimates.items()}

    @cached_property
    def _optimism(self) -> tuple[Figures, Figures]:
        """The optimism of each threshold that decides as the one that the goal would choose."""
        study = self.study
        if (self.is_at_rule and not study.repeats_rows_of_rule) or not (chosen := self.goal.chosen):
            return {}, {}
        low, high = study.ranking.n_under(chosen) == study.ranking.n_under((self.low, self.high))
        return self.goal.optimism[0] if low else {}, self.goal.optimism[1] if high else {}

    @cached_property
    def _at_low(self) -> Metrics:
        return self.study.metrics(self.low)

    @cached_property
    def at_high(self) -> Metrics:
        """The metrics of a report whose threshold is `high`."""
        return self.study.metrics(self.high)


@dataclass(frozen=True)
class _ZoneCosts(CostTotals):
    """The totals of a zone's six cells. `metrics` are those at its low threshold."""

    zone: Zone

    @property
    def price_of(self) -> PriceList:
        return self.zone.goal.price_of

    @property
    def cells(self) -> Mapping[str, Tally]:
        return self.zone.cells

    def _sum_over(self, cell: str, values: Floats) -> Tally:
        decision = CELLS_BY_CLASS[is_of_positives(cell)].index(cell)
        key = len(DECISIONS) * is_of_positives(cell) + decision
        return self._dataset.sum_by(self._cell_of_row, 2 * len(DECISIONS), values)[key : key + 1]

    @cached_property
    def _cell_of_row(self) -> Integers:
        is_positive = self._dataset.true == self._dataset.classes.positive
        return np.asarray(len(DECISIONS) * is_positive + self.zone.decisions)
