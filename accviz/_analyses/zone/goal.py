"""Validate what a review zone is asked to achieve, and find its thresholds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.thresholds.goals import (
    ChosenGoal,
    confidence_argument,
    threshold_at,
    with_given_prices,
)
from accviz._analyses.thresholds.money import PriceList
from accviz._analyses.thresholds.optimism import optimism
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._analyses.thresholds.tuning import Figures
from accviz._analyses.zone import best_pair
from accviz._errors import InputError
from accviz._inputs.columns.prices import (
    CELLS,
    REVIEW,
    REVIEWED_NEGATIVE,
    REVIEWED_POSITIVE,
    Prices,
    read_prices,
)
from accviz._inputs.options import share_argument
from accviz._metrics.names import canonical_name, metric_suggestion
from accviz._text.phrases import Keyword

ZONE_ARGUMENTS = ("min_recall", "min_precision", "confidence_level", "cost", "reviewer_accuracy")
EXAMPLE_ZONE_PRICES = Keyword("cost", {"fn": 20, "fp": 5, REVIEW: 1})


@dataclass(frozen=True)
class ZoneGoal:
    """What a zone on a `study` is judged by: minimums, prices or neither.

    `arguments` are those of `review_zone` that were passed, as plain data.
    """

    study: Study
    arguments: dict[str, Any]
    prices: Prices | None = None

    @property
    def as_given(self) -> dict[str, Any]:
        """A copy of the arguments that sets this goal again."""
        return with_given_prices(self.arguments, self.prices)

    @property
    def reviewer_accuracy(self) -> float:
        """The share of the reviewed rows, of either class, that a person gets right."""
        return float(self.arguments.get("reviewer_accuracy", 1))

    @property
    def minimums(self) -> dict[str, float]:
        """The least recall and the least precision, where they were given, by metric."""
        names = (name for name in self.arguments if name.startswith("min_"))
        return {name.removeprefix("min_"): self.arguments[name] for name in names}

    @property
    def can_choose(self) -> bool:
        """Whether it says what makes one zone better than another."""
        return bool(self.prices or self.minimums)

    @cached_property
    def price_of(self) -> PriceList:
        """The price of a row in each of the six cells. A reviewer's error has its usual price."""
        assert self.prices is not None
        price, right = self.prices.of_cell, self.reviewer_accuracy
        return {cell: price[cell] for cell in CELLS} | {
            REVIEWED_POSITIVE: price[REVIEW] + right * price["tp"] + (1 - right) * price["fn"],
            REVIEWED_NEGATIVE: price[REVIEW] + right * price["tn"] + (1 - right) * price["fp"],
        }

    @property
    def savings_by_handle(self) -> best_pair.SavingsByHandle:
        """What a positive and a negative save by reaching the low threshold, and then the high."""
        price = self.price_of
        positive, negative = price[REVIEWED_POSITIVE], price[REVIEWED_NEGATIVE]
        by_review = price["fn"] - positive, price["tn"] - negative
        return by_review, (positive - price["tp"], negative - price["fp"])

    def choose(self) -> tuple[float, float]:
        """Return the best thresholds as short decimals, or raise if the goal is out of reach."""
        if isinstance(self._best, OutOfReachError):
            raise self._best
        return self._best

    @property
    def chosen(self) -> tuple[float, float] | None:
        """The thresholds that the goal chooses on these rows, if it chooses any."""
        return self._best if self.can_choose and isinstance(self._best, tuple) else None

    @cached_property
    def _best(self) -> tuple[float, float] | OutOfReachError:
        try:
            low, high = self._best_cuts()
        except OutOfReachError as error:
            return error
        if low == high or np.isfinite(high):
            return threshold_at(self.study, low), threshold_at(self.study, high)
        return threshold_at(self.study, low), high

    def _best_cuts(self) -> tuple[float, float]:
        if not all(part.total.weight for part in self.study.ranking.parts):
            cause = "cannot choose a zone, since a class has no true rows."
            raise OutOfReachError("review_zone", cause, "Evaluate a sample that has both classes.")
        if self.prices is not None:
            return best_pair.cheapest(self.study, self.savings_by_handle)
        wanted = self.minimums
        minimums = best_pair.Minimums(
            wanted.get("recall"), wanted.get("precision"), self.reviewer_accuracy
        )
        if level := self.arguments.get("confidence_level"):
            return best_pair.guaranteed(self.study, minimums, level)
        return best_pair.fewest_reviews(self.study, minimums)

    @cached_property
    def optimism(self) -> tuple[Figures, Figures]:
        """How much each of the `chosen` thresholds flatters the metrics at it.

        Each is the answer to a goal for one threshold, whose bootstrap therefore serves.
        """
        low, high = (
            optimism(self.study, goal) if goal else {} for goal in self._goals_of_handles()
        )
        if self.prices and self.chosen and self.chosen[0] == self.chosen[1]:  # one choice, not two
            high = high | {"cost": 0, "saving": 0}
        return low, high

    def _goals_of_handles(self) -> list[ChosenGoal | None]:
        assert self.chosen is not None
        low, high = self.chosen
        if self.prices is None:
            level = self.arguments.get("confidence_level")
            promise = {"confidence_level": 1 - (1 - level) / len(self.minimums)} if level else {}
            return [
                ChosenGoal({name: self.arguments[name]} | promise, threshold)
                if name in self.arguments
                else None
                for name, threshold in (("min_recall", low), ("min_precision", high))
            ]
        price = {cell: self.price_of[cell] for cell in CELLS}
        reviewed = self.price_of[REVIEWED_POSITIVE], self.price_of[REVIEWED_NEGATIVE]
        # The low threshold chooses between passing and a review, and the high one between a review
        # and flagging. Where they meet, the choice is between passing and flagging.
        sides = ("tp", "fp"), ("fn", "tn")
        lists = [price | dict(zip(cells, reviewed, strict=True)) for cells in sides]
        return [
            ChosenGoal({"cost": {}}, threshold, Prices(price if low == high else prices, {}, ""))
            for prices, threshold in zip(lists, (low, high), strict=True)
        ]


def read_zone_goal(study: Study, mapping: object) -> ZoneGoal:
    """Validate a mapping of `review_zone`'s keywords. Those that are None are left out."""
    if not isinstance(mapping, Mapping):
        cure = 'Pass a mapping of review_zone\'s keywords, such as {"min_recall": 0.95}.'
        raise InputError("goal", f"is {mapping!r}.", cure)
    for name in mapping:
        if canonical_name(str(name)) not in ZONE_ARGUMENTS:
            cure = metric_suggestion(name, ZONE_ARGUMENTS)
            raise InputError("goal", f"of a review zone cannot contain {name!r}.", cure)
    given = {canonical_name(name): value for name, value in mapping.items() if value is not None}
    has_minimum = "min_recall" in given or "min_precision" in given
    if has_minimum and "cost" in given:
        raise InputError("review_zone", "takes minimums or prices, and got both.", "Keep one.")
    if "confidence_level" in given and not has_minimum:
        cure_ = "Pass it with ", Keyword("min_recall"), " and ", Keyword("min_precision"), "."
        raise InputError("confidence_level", "applies only to a goal with a minimum.", cure_)
    arguments, prices = dict[str, Any](), None
    for name in (name for name in ZONE_ARGUMENTS if name in given):
        if name == "cost":
            prices = _read_zone_prices(given[name], study)
            arguments[name] = prices.described
        elif name == "confidence_level":
            arguments[name] = confidence_argument(given[name])
        else:
            arguments[name] = share_argument(given[name], name)
    return ZoneGoal(study, arguments, prices)


def _read_zone_prices(cost: object, study: Study) -> Prices:
    prices = cost if isinstance(cost, Mapping) else {}
    if REVIEW not in prices or not all(
        prices.keys() & pair for pair in ({"fn", "tp"}, {"fp", "tn"})
    ):
        raise InputError(
            "cost",
            ("of a review zone needs the price of a miss, of a false alarm and of a review."),
            ("Pass all three, as in ", EXAMPLE_ZONE_PRICES, "."),
        )
    return read_prices(cost, study.dataset, (*CELLS, REVIEW))
