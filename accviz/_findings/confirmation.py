"""The verdict on a frozen rule: what it recorded when it was chosen, beside what new rows show.

Nothing here recommends another threshold, since that would tune the rule to the rows that test it.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.weak_classes import MISSED_RECALL, MOST_NAMED
from accviz._data.tally import TOLERANCE
from accviz._findings.goal import (
    constant_answer,
    format_metric,
    prices_in_words,
    ranking_sentence,
    workload_limit,
)
from accviz._findings.rounding import shown_money
from accviz._inputs.confirmation import recorded_prices
from accviz._stats.distributions import SIGNIFICANCE, normal_quantile
from accviz._stats.intervals import Estimate
from accviz._text.goal_phrases import PHRASES
from accviz._text.wording import (
    Remark,
    Severity,
    as_typed,
    counted,
    exact,
    format_money,
    in_words,
    percent,
    places_apart,
    sentences,
)

SAME_ROWS = Remark(
    "warning",
    "These seem to be the rows that the rule was chosen on, so they do not confirm it.",
    "To confirm the rule, evaluate it on other rows.",
)


class Standing(NamedTuple):
    """Whether an estimate keeps to a limit, and whether its whole interval is on that side."""

    is_met: bool
    is_sure: bool

    @classmethod
    def of(cls, estimate: Estimate, limit: float, sign: int = 1) -> "Standing":
        """Judge an estimate against a minimum, or with a `sign` of -1 against a maximum."""
        value, *ends = (sign * (float(x) - limit) >= -TOLERANCE for x in estimate.parts)
        return cls(value, all(end == value for end in ends))

    @property
    def severity(self) -> Severity:
        """How a frozen rule fares. A shortfall that could be chance is only a note."""
        return "note" if not self.is_sure else "good" if self.is_met else "warning"


def recorded_figures(study: Study, costs: CostTotals | None) -> dict[str, float]:
    """Return the figures that a frozen rule recorded, or none if there is no such rule.

    Money is scaled to as many rows as these, and left out if the prices have changed.
    """
    if (rule := study.dataset.origin.rule) is None:
        return {}
    figures = dict(rule.metrics)
    money = {name: figures.pop(name) for name in ("cost", "saving") if name in figures}
    if costs is None or not figures.get("n"):
        return figures
    now, then = (
        pd.Series(dict(prices), dtype=float)
        for prices in (recorded_prices({"cost": costs.prices.described}), rule.prices)
    )
    if not now.equals(then):
        return figures
    scale = float(study.dataset.total.rows) / figures["n"]
    return figures | {name: total * scale for name, total in money.items()}


def same_rows(study: Study) -> Remark | None:
    """Warn that a rule is being confirmed on the rows that chose it."""
    return SAME_ROWS if study.repeats_rows_of_rule else None


def then_and_now(
    recorded: Mapping[str, float],
    values: Mapping[str, float],
    noun: Callable[[str], str],
    places: int,
) -> str:
    """Return a sentence that sets each of `values` beside what the rule recorded of it."""
    clauses = [
        f"{noun(name)} was {format_metric(name, recorded[name], places)} "
        f"(here {format_metric(name, value, places)})"
        for name, value in values.items()
        if name in recorded
    ]
    return f"When the rule was chosen, {in_words(clauses, len(clauses))}." if clauses else ""


class Savings:
    """Words what some decisions save, at any of their stops."""

    def __init__(self, sweep: ThresholdSweep, costs: CostTotals) -> None:
        self._flagging, baseline = costs.baseline
        totals = np.broadcast_arrays(*costs.saving.parts, costs.cost.value, baseline)
        self._totals = shown_money(costs, totals).T.tolist()
        self._prices = prices_in_words(sweep, costs.prices)
        rows, is_weighted = counted(float(sweep.dataset.total.rows), "row"), sweep.dataset.weighted
        self._rows = f"With their weights, {rows} would" if is_weighted else f"These {rows}"
        self._recorded = recorded_figures(sweep.study, costs).get("saving")

    def standing(self, stop: int) -> Standing:
        """Return whether the decisions save anything."""
        saving, low, high, *_ = self._totals[stop]
        return Standing(saving > 0, low > 0 if saving > 0 else high < 0)

    def predicate(self, stop: int) -> str:
        """Return words such as "saves about 20k (5k to 35k) against flagging nothing"."""
        saving, low, high, *_ = self._totals[stop]
        verb, totals = (
            ("saves", [saving, low, high]) if saving >= 0 else ("loses", [-saving, -high, -low])
        )
        about, *ends = format_money(totals, 2)
        return f"{verb} about {about} ({' to '.join(ends)}) against flagging {self._flagging}"

    def detail(self, stop: int) -> str:
        """Return sentences on how sure that is, on what a rule recorded, and on the prices."""
        saving, low, high, cost, baseline = self._totals[stop]
        expected = ""
        if self._recorded is not None:  # in the unit of `predicate`
            amount = format_money([abs(self._recorded), max(-low, high)], 2)[0]
            verb = "saved" if self._recorded >= 0 else "lost"
            expected = f"When the rule was chosen, it {verb} {amount} on the same number of rows."
        sign = -1 if cost < 0 and baseline <= 0 else 1  # negative costs are worded as gains
        own, other = format_money([sign * cost, sign * baseline], 4 if abs(baseline) < 1e4 else 3)
        verb = "cost" if sign > 0 else "gain"
        return sentences(
            "That could be chance." if saving and not self.standing(stop).is_sure else "",
            expected,
            f"{self._rows} {verb} {own}, against {other}, where {self._prices}.",
        )


class RuleAssessor:
    """Judges a frozen rule at any stop of a sweep, also where the slider has left the rule."""

    def __init__(self, sweep: ThresholdSweep) -> None:
        self._sweep, self._recorded = sweep, recorded_figures(sweep.study, None)
        self._savings = Savings(sweep, sweep.costs) if sweep.costs else None

    def verdict(self, stop: int, usual: Remark) -> Remark:
        """Return the verdict, given that of a report with no goal. Its warning stays one."""
        if usual.under_goal == "leads":
            return usual
        sweep, objection = self._sweep, self._objection(stop, usual)
        remark = self._against_goal(stop) or self._figures(stop)
        caveat = "" if sweep.is_at_rule[stop] else self._where_the_rule_is()
        severity = "note" if caveat and remark.severity == "good" else remark.severity
        comparison = ""
        if self._savings is None:
            values, places = self._main_values(stop), sweep.places(stop)
            comparison = then_and_now(self._recorded, values, sweep.task.noun, places)
        detail = sentences(caveat, objection, remark.detail, comparison)
        return Remark("warning" if objection else severity, remark.headline, detail)

    def goal_missed(self) -> Remark | None:
        """Report that the rule misses its limit or saves nothing: a warning only if surely so."""
        standing = self._standing(0)
        return None if standing is None or standing.is_met else self._against_goal(0)

    def _objection(self, stop: int, usual: Remark) -> str:
        """Return why the verdict is a warning even if the goal is met, or ""."""
        sweep, study = self._sweep, self._sweep.study
        if study.repeats_rows_of_rule:
            return SAME_ROWS.headline
        if sweep.goal and (constant := constant_answer(sweep, stop)):
            return constant
        if (usual.given_a_goal() if sweep.goal else usual).severity == "warning":
            return usual.headline
        if sweep.goal and sweep.dataset.has_class_scores and not study.scores_rank:
            return ranking_sentence(sweep)
        weakest, recall = sweep.weakest_classes[stop]
        if sweep.dataset.task == "binary" and recall < MISSED_RECALL - TOLERANCE:
            return (
                f"But the model is right for only {percent(recall, 1)} of "
                f"{sweep.class_name(weakest)}."
            )
        return ""

    def _where_the_rule_is(self) -> str:
        rule = self._sweep.dataset.origin.rule
        assert rule is not None
        if isinstance(rule.threshold, tuple):
            return "The rule has other thresholds."
        return f"This is not the rule’s threshold, which is {exact(rule.threshold)}."

    def _main_values(self, stop: int) -> dict[str, float]:
        sweep, goal = self._sweep, self._sweep.goal
        names: Sequence[str] = sweep.task.confirmed
        if goal is not None and not goal.is_per_label:
            names = [goal.own_metric, *(names if goal.kind == "maximize" else [goal.optimised])]
        return {name: sweep.value(name, stop) for name in names if sweep.has(name)}

    def _figures(self, stop: int) -> Remark:
        sweep = self._sweep
        figures = [
            f"{sweep.task.noun(name)} is {format_metric(name, value, sweep.places(stop))}"
            for name, value in self._main_values(stop).items()
        ]
        where = "Under the rule" if sweep.is_at_rule[stop] else "Here"
        return Remark("note", f"{where}, {in_words(figures)}.")

    @cached_property
    def _limit(self) -> tuple[float, int, str] | None:
        """The goal's limit; 1 for a minimum or -1 for a maximum; and the limit in words."""
        goal = self._sweep.goal
        if goal is None or goal.kind in ("maximize", "cost"):
            return None
        if goal.minimum is not None:
            return goal.minimum[1], 1, f"at least {as_typed(goal.minimum[1])} is wanted"
        share, words = workload_limit(self._sweep.study, goal)
        return share, -1, f"the limit is {words}"

    def _standing(self, stop: int) -> Standing | None:
        if self._savings is not None:
            return self._savings.standing(stop)
        if self._limit is None or self._sweep.goal is None:
            return None
        if self._sweep.goal.is_per_label:
            misses = self._labels_that_miss
            return Standing(not misses, any(misses.values()))
        return Standing.of(self._sweep.metrics[self._sweep.goal.own_metric][stop], *self._limit[:2])

    @cached_property
    def _labels_that_miss(self) -> dict[int, bool]:
        """The labels that miss a limit on each, worst first, and whether each surely does.

        Among many labels some miss by chance, so their intervals are widened as Bonferroni's are.
        """
        sweep, goal = self._sweep, self._sweep.goal
        assert goal is not None
        assert self._limit is not None
        (limit, sign, _), n_labels = self._limit, len(sweep.dataset.classes)
        z, widened = (normal_quantile(1 - SIGNIFICANCE / 2 / n) for n in (1, n_labels))
        misses = []
        for label in range(n_labels):
            estimate = sweep.study.one_vs_rest(sweep.current, label).undeferred[goal.own_metric][0]
            if (shortfall := sign * (limit - float(estimate.value))) > TOLERANCE:
                margin = abs(float((estimate.high if sign > 0 else estimate.low) - estimate.value))
                misses.append((shortfall > margin * widened / z, shortfall, label))
        return {label: is_sure for is_sure, _, label in sorted(misses, reverse=True)}

    def _against_label_limits(self, standing: Standing, wanted: str) -> Remark:
        sweep, misses = self._sweep, self._labels_that_miss
        assert sweep.goal is not None
        detail = f"For each label’s {sweep.task.noun(sweep.goal.own_metric)}, {wanted}."
        if not misses:
            return Remark("note", "Every label meets the goal on these rows.", detail)
        names = in_words(list(map(sweep.class_name, misses)), MOST_NAMED, len(misses))
        chance = "" if standing.is_sure else "The shortfall could be chance."
        headline = f"The rule misses the goal on these rows for {names}."
        return Remark(standing.severity, headline, sentences(detail, chance))

    def _against_goal(self, stop: int) -> Remark | None:
        """Judge a limit or a saving. Other goals cannot be missed."""
        sweep, standing = self._sweep, self._standing(stop)
        subject = "The rule" if sweep.is_at_rule[stop] else "This threshold"
        if standing is None or sweep.goal is None:
            return None
        if self._savings is not None:
            headline = f"{subject} {self._savings.predicate(stop)}."
            return Remark(standing.severity, headline, self._savings.detail(stop))
        assert self._limit is not None
        (limit, _, wanted), metric = self._limit, sweep.goal.own_metric
        if sweep.goal.is_per_label:
            return self._against_label_limits(standing, wanted)
        estimate, noun = sweep.metrics[metric][stop], sweep.task.noun(metric)
        places = sweep.places(stop)
        if math.isnan(estimate.value):
            return Remark("warning", f"{subject} misses the goal: no row counts towards {noun}.")
        places = places if standing.is_met else places_apart(float(estimate.value), limit, places)
        value, low, high = (percent(float(part), places) for part in estimate.parts)
        verb = "meets" if standing.is_met else "misses"
        if standing.is_met:
            certainty = PHRASES.surely_met if standing.is_sure else PHRASES.barely_met
        else:
            certainty = PHRASES.surely_missed if standing.is_sure else PHRASES.barely_missed
        return Remark(
            standing.severity,
            f"{subject} {verb} the goal on these rows: {noun} is {value}, and {wanted}.",
            certainty.format(low=low, high=high),
        )
