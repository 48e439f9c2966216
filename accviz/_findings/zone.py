"""The verdict on a review zone, and its findings.

"Recall" could mean three things here, so every sentence says which rows it counts.
"""

import math
from functools import cached_property

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.thresholds.search import least_cost
from accviz._analyses.weak_classes import MISSED_RECALL
from accviz._analyses.zone import DECISIONS, Zone
from accviz._counts.binary import BinaryCounter
from accviz._data.tally import TOLERANCE
from accviz._findings import CHECKS, OfStudy, as_findings, method, subgroups, warnings_first
from accviz._findings.confirmation import (
    SAME_ROWS,
    Savings,
    Standing,
    recorded_figures,
    then_and_now,
)
from accviz._findings.finding import Finding
from accviz._findings.goal import ranking_sentence
from accviz._findings.performance import Assessor
from accviz._findings.rounding import shown_money
from accviz._stats.distributions import SIGNIFICANCE
from accviz._text.phrases import InPython
from accviz._text.wording import (
    Remark,
    Severity,
    as_typed,
    exact,
    format_money,
    percent,
    percent_places,
    places_apart,
    quoted,
    sentences,
)

SEVERITIES: tuple[Severity, ...] = ("warning", "note", "good")  # from the worst
MOST_REVIEWED = 0.9  # of the rows, beyond which the model spares a person next to nothing
NOTABLE_OPTIMISM = 0.01  # a point, or of the cost


class ZoneAssessor:
    """Judges a zone against its goal and any frozen rule, and words the result."""

    def __init__(self, zone: Zone) -> None:
        self.zone, self._study = zone, zone.study
        self.sweep = ThresholdSweep(zone.study, zone.low)
        self.places = percent_places(float(zone.study.dataset.total.rows))
        self._savings = Savings(self.sweep, zone.costs) if zone.costs else None
        self._clauses, roles = metric_clauses(zone), zone.study.dataset.classes.roles
        self._positive, self._negative = quoted(roles["positive"]), quoted(roles["negative"])

    @cached_property
    def remarks(self) -> dict[str, Remark]:
        """The findings by code, warnings first: a report's on its input, and those of the zone."""
        remarks = {
            code: check.remark_on(self._study)
            for code, check in CHECKS.items()
            if isinstance(check, OfStudy)
        }
        remarks |= {
            "goal-missed": self._goal_missed(),
            "no-better-than-baseline": self._no_better_than_baseline(),
            "class-missed": self._class_missed(),
            "too-good": Assessor(ThresholdSweep(self._study, self._study.start)).too_good(0),
            "tuned-on-these-rows": self._tuned_on_these_rows(),
            "small-sample": method.small_class(self.sweep, 0),
            "few-large-prices": method.uneven_prices(self.zone.costs) if self.zone.costs else None,
            "subgroups-differ": subgroups.subgroups_differ(self.sweep),
            "errors-rose": subgroups.errors_rose(self.sweep),
        }
        return warnings_first({code: remark for code in CHECKS if (remark := remarks.get(code))})

    def findings(self) -> list[Finding]:
        """Return the findings in their public form."""
        return as_findings(self.remarks)

    @property
    def verdict(self) -> Remark:
        """The remark that opens the text, with any warnings on subgroups and periods."""
        return subgroups.with_warnings(self._on_all_rows, self.remarks)

    @cached_property
    def _on_all_rows(self) -> Remark:
        """The verdict on the zone as a whole. A warning about the input comes before any other."""
        for remark in self.remarks.values():
            if remark.under_goal == "leads":
                return remark
        severity, headline, detail = self._against_goal()
        objection = self.remarks.get("no-better-than-baseline") or self.remarks.get("class-missed")
        if objection:
            severity, detail = "warning", sentences(objection.headline, detail)
        opening, rule = "", self._study.dataset.origin.rule
        if self._study.repeats_rows_of_rule:
            severity, opening = "warning", SAME_ROWS.headline
        elif rule is not None and not self.zone.is_at_rule:
            opening = "This is not the rule’s zone."
        severity = "note" if opening and severity == "good" else severity
        return Remark(severity, headline, sentences(opening, detail, self._then_and_now()))

    @property
    def other_remarks(self) -> dict[str, Remark]:
        """The findings that the verdict does not already state."""
        # That the scores do not rank is listed too, since it outlasts a move of the handles.
        stated = ["goal-missed", "class-missed"]
        stated += ["no-better-than-baseline"] * self._study.scores_rank
        stated = [] if self._on_all_rows.under_goal == "leads" else stated
        return {
            code: remark
            for code, remark in self.remarks.items()
            if remark is not self._on_all_rows and code not in (*stated, *subgroups.WARNINGS)
        }

    @property
    def for_page(self) -> dict[str, Remark]:
        """The verdict and the findings, with the warnings on subgroups left for the script to add.

        It has to add them to its own verdicts too, once a handle has moved.
        """
        warnings = {code: self.remarks[code] for code in subgroups.WARNINGS if code in self.remarks}
        return {"verdict": self._on_all_rows} | self.other_remarks | warnings

    def is_promised(self, metric: str) -> bool:
        """Return whether a minimum holds on new data with 95% confidence, at these thresholds."""
        level = self.zone.goal.arguments.get("confidence_level", 0)
        is_enough = level >= 1 - SIGNIFICANCE - TOLERANCE and metric in self.zone.goal.minimums
        return is_enough and self._is_at_promise and not subgroups.has_drifted(self.sweep)

    @property
    def _is_at_promise(self) -> bool:
        zone = self.zone
        if "confidence_level" not in zone.goal.arguments or self._study.dataset.origin.rule:
            return False
        return zone.goal.chosen == (zone.low, zone.high)

    def _against_goal(self) -> tuple[Severity, str, str]:
        zone, rate = self.zone, float(self.zone.estimates["review_rate"].value)
        reviews = f"a person reviews {percent(rate, self.places)} of the rows"
        reviews = (
            reviews + " by weight" * self._study.dataset.weighted if rate else "no row is reviewed"
        )
        subject = "The rule" if zone.is_at_rule else "This zone"
        if (savings := self._savings) is not None:
            single, is_single_better = self._single_threshold()
            headline = f"{subject} {savings.predicate(0)}, and {reviews}."
            severity = self._severity(savings.standing(0))
            severity = "note" if is_single_better and severity == "good" else severity
            return severity, headline, sentences(savings.detail(0), self._reviewer(), single)
        if not (standings := self._standings):
            figures = (self._figure(name) for name in self._clauses if self._has(name))
            return "note", f"{reviews.capitalize()}.", sentences(*figures, self._reviewer())
        verb = "meets" if all(standing.is_met for standing in standings.values()) else "misses"
        severity = min(map(self._severity, standings.values()), key=SEVERITIES.index)
        details = [self._minimum(name, standing) for name, standing in standings.items()]
        if "precision" in zone.goal.minimums and "precision" not in standings:
            wanted = as_typed(zone.goal.minimums["precision"])
            details.append(
                "No row is flagged without a review, so this does not show that the model can "
                f"reach {wanted} precision."
            )
        if self._is_at_promise:
            level = as_typed(zone.goal.arguments["confidence_level"])
            severity, promise = "good", "The goal is met on new data from the same source too"
            if subgroups.has_drifted(self.sweep):
                severity = "note"
                promise = (
                    "The model did worse in some periods, so the goal is met only on rows like "
                    "these"
                )
            details.append(f"{promise}, with {level} confidence.")
        headline = f"{subject} {verb} the goal on these rows, and {reviews}."
        return severity, headline, sentences(*details, self._reviewer())

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        """How each minimum stands. With no flagged row there is no false alarm to count."""
        return {
            name: Standing.of(self.zone.estimates[name], minimum)
            for name, minimum in self.zone.goal.minimums.items()
            if name == "recall" or self._has(name)
        }

    def _severity(self, standing: Standing) -> Severity:
        """Return a warning for any miss, unless a frozen rule's could be chance."""
        is_frozen = self._study.dataset.origin.rule is not None
        return standing.severity if is_frozen or standing.is_met else "warning"

    def _goal_missed(self) -> Remark | None:
        standings = list(self._standings.values())
        if self._savings is not None:
            standings = [self._savings.standing(0)]
        if all(standing.is_met for standing in standings):
            return None
        return Remark(*self._against_goal())

    def _no_better_than_baseline(self) -> Remark | None:
        """Warn if the scores are of no use, or if the zone makes no use of them."""
        if not self._study.scores_rank:
            detail = "A person might as well review rows that are picked at random."
            return Remark("warning", ranking_sentence(self.sweep), detail)
        for decision, weight in zip(DECISIONS, self.zone.matrix.T, strict=True):
            if weight.sum() >= self.zone.matrix.sum() * (1 - TOLERANCE):
                return Remark("warning", f"Every row is {decision}, which needs no model.")
        if self.zone.estimates["review_rate"].value > MOST_REVIEWED + TOLERANCE:
            return Remark(
                "warning", "Nearly every row is reviewed, so the model saves little work."
            )
        return None

    def _tuned_on_these_rows(self) -> Remark | None:
        """Note that the goal's zone flatters the rows that chose it, where that matters."""
        zone = self.zone
        if self._study.dataset.origin.rule or zone.goal.chosen != (zone.low, zone.high):
            return None
        low, high = zone.goal.optimism
        excess = max(low.get("recall", 0), high.get("precision", 0))
        if zone.costs is not None:
            money = low.get("saving", 0) + high.get("saving", 0)
            excess = money / max(abs(float(zone.estimates["cost"].value)), TOLERANCE)
        if self._is_at_promise or not excess >= NOTABLE_OPTIMISM:
            return None
        return Remark(
            "note",
            "The goal’s zone was chosen on these rows, so it may do a little worse on others.",
            "Its intervals account for that.",
            how=InPython(
                "To confirm it on other rows, pass its rule to ReviewZone.from_rule.",
                "To confirm it on other rows, use --save-rule, and then --rule.",
            ),
        )

    def _class_missed(self) -> Remark | None:
        """Warn if nearly all the positives get through, or nearly all the negatives are flagged."""
        if (recall := float(self.zone.estimates["recall"].value)) < MISSED_RECALL - TOLERANCE:
            share = percent(1 - recall, self.places)
            return Remark("warning", f"{share} of {self._positive} are missed.")
        specificity = float(self.zone.at_high.value("specificity")[0])
        if specificity < MISSED_RECALL - TOLERANCE:
            share = percent(1 - specificity, self.places)
            return Remark("warning", f"{share} of {self._negative} are flagged with no review.")
        return None

    def _has(self, metric: str) -> bool:
        return not math.isnan(self.zone.estimates[metric].value)

    def _figure(self, metric: str) -> str:
        value = percent(float(self.zone.estimates[metric].value), self.places)
        return f"{value} {self._clauses[metric]}."

    def _minimum(self, metric: str, standing: Standing) -> str:
        estimate, minimum = self.zone.estimates[metric], self.zone.goal.minimums[metric]
        if not self._has(metric):
            return f"No row here is {self._positive}."
        places = self.places
        places = places if standing.is_met else places_apart(float(estimate.value), minimum, places)
        value, low, high = (percent(float(part), places) for part in estimate.parts)
        doubt = "; on new rows it could fall short"
        doubt = doubt if standing.is_met else "; the shortfall could be chance"
        return (
            f"{value} ({low} to {high}) {self._clauses[metric]}, and at least {as_typed(minimum)} "
            f"is wanted{doubt * (not standing.is_sure and not self._is_at_promise)}."
        )

    def _reviewer(self) -> str:
        """State what is assumed of the reviewer, wherever some row is reviewed."""
        right = self.zone.goal.reviewer_accuracy
        how_often = "always right" if right == 1 else f"right {as_typed(right)} of the time"
        return f"The reviewer is assumed to be {how_often}." * bool(self.zone.reviewed.rows[0])

    def _single_threshold(self) -> tuple[str, bool]:
        """Say what the best single threshold saves, and whether that is more than the zone does.

        On a frozen rule's rows that would be tuning, so nothing is said.
        """
        study, counter, costs = self._study, self._study.counter, self.zone.costs
        if costs is None or study.dataset.origin.rule or not self.zone.reviewed.rows[0]:
            return "", False
        assert isinstance(counter, BinaryCounter)
        prices = costs.prices.without_review()
        if (cut := least_cost(counter, prices, study.default)) is None:
            return "", False
        saving = CostTotals(study.metrics(cut), prices).values["saving"]
        written = format_money(shown_money(costs, saving).tolist(), 2)[0]
        is_better = bool(saving[0] > self.zone.estimates["saving"].value * (1 + TOLERANCE))
        return f"With no reviews, the best single threshold saves {written}.", is_better

    def _then_and_now(self) -> str:
        """Set a frozen rule's figures beside these. A verdict on money already does."""
        if self.zone.costs:
            return ""
        nouns = {"review_rate": "the review rate", "recall": "recall", "precision": "precision"}
        values = {name: float(self.zone.estimates[name].value) for name in filter(self._has, nouns)}
        recorded = recorded_figures(self._study, None)
        return then_and_now(recorded, values, nouns.__getitem__, self.places)


def metric_clauses(zone: Zone) -> dict[str, str]:
    """Return the words that follow each metric's figure in a sentence."""
    roles = zone.study.dataset.classes.roles
    positive, negative = quoted(roles["positive"]), quoted(roles["negative"])
    caught = "flagged or reviewed"
    if zone.goal.reviewer_accuracy < 1:
        caught = "flagged, or found by the reviewer"
    return {
        "recall": f"of {positive} are {caught}",
        "npv": f"of the passed rows are {negative}",
        "precision": f"of the flagged rows are {positive}",
    }


def thresholds_in_words(low: float, high: float) -> str:
    """Write which scores a zone reviews, for a heading."""
    if low == high:
        return f"no review, flagged from {exact(low)}"
    return f"reviewed from {exact(low)}" + f", flagged from {exact(high)}" * math.isfinite(high)
