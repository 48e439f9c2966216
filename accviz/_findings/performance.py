"""Findings on whether the accuracy is worth anything. They follow the threshold."""

import math
from functools import cached_property
from typing import Literal

import numpy as np

from accviz._analyses.baseline import DOMINANT_SHARE
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.weak_classes import MISSED_RECALL, MOST_NAMED, missed_classes
from accviz._data.tally import TOLERANCE
from accviz._findings.advice import Adviser
from accviz._findings.method import more_rows
from accviz._text.phrases import InPython
from accviz._text.wording import (
    Remark,
    in_words,
    p_value,
    percent,
    percent_places,
    places_apart,
    points_between,
    portion,
    sentences,
)

# docs/findings.md gives the meaning of each of these limits.
WORTHWHILE_TRADE = 0.3
HIDDEN_GAP = 0.1
PASSABLE_RECALL, GOOD_RECALL = 0.5, 0.8
NEGLIGIBLE_SHARE_OF_CLASSES = 0.01
THIN_MARGIN, WIDE_MARGIN = 0.2, 0.5
SUSPICIOUS_ACCURACY, SUSPICIOUS_ROWS = 0.99, 30

WEAKEST_CLASS = "the weakest class"  # a fact that several findings tell
_DOUBTED = ("accuracy", "balanced_accuracy", "n")


class Assessor:
    """Words each of these findings, and the verdict where there is none, at any stop of a sweep."""

    def __init__(self, sweep: ThresholdSweep) -> None:
        self.sweep, self.against_baseline = sweep, sweep.against_baseline
        self._has_balanced = sweep.has("balanced_accuracy")

    def no_better_than_baseline(self, stop: int) -> Remark | None:
        """The model is not clearly above the best constant answer."""
        if self._beats_baseline[stop] or self._is_trade(stop) or not self._baseline[stop]:
            return None
        sweep, adviser = self.sweep, self.adviser
        remark = Remark("warning", self._not_above(stop), under_goal=self._under_goal)
        if self._baseline[stop] > 1 - TOLERANCE:
            detail = "Every row that counts here has the same answer."
            if sweep.defers_any(stop):
                return remark._replace(detail=detail, advice="Defer fewer rows.")
            return remark._replace(detail=f"{detail} Judge rows of every class.")
        if self._removed[stop] >= THIN_MARGIN - TOLERANCE:  # a wide gap, on too few rows
            cure, how = more_rows(sweep)
            return remark._replace(detail=sentences(self._could_be_chance(stop), cure), how=how)
        detail = sentences(self._could_be_chance(stop), self._what_it_finds(stop), adviser.obstacle)
        advice = adviser.for_accuracy(stop)
        return remark._replace(detail=detail, advice=advice, how=adviser.how, fact=WEAKEST_CLASS)

    def traded_for_recall(self, stop: int) -> Remark | None:
        """Accuracy is no better than the baseline because the model looks for the rare classes."""
        if self._beats_baseline[stop] or not self._is_trade(stop):
            return None
        sweep, found = self.sweep, "In return, the model finds some of the smaller classes"
        if sweep.task.has_positive_class:
            rare = 1 - int(sweep.metrics.confusion.commonest[stop])
            recall = sweep.metrics.per_class["recall"][rare, stop]
            found = f"But the model finds {portion(recall)} of {sweep.class_name(rare)}"
        found += f", and balanced accuracy is {sweep.percent('balanced_accuracy', stop)}."
        detail = sentences(self._could_be_chance(stop), found)
        advice = self.adviser.on_the_scores(stop, faults_accuracy=True)
        fact = WEAKEST_CLASS * sweep.task.has_positive_class
        return Remark("note", self._not_above(stop), detail, advice, fact=fact)

    def imbalance_hides_errors(self, stop: int) -> Remark | None:
        """The large classes carry the accuracy."""
        sweep, adviser = self.sweep, self.adviser
        if not self._has_balanced:
            return None
        gap = sweep.value("accuracy", stop) - sweep.value("balanced_accuracy", stop)
        if gap <= HIDDEN_GAP + TOLERANCE:
            return None
        is_passable = sweep.weakest_classes[stop][1] >= PASSABLE_RECALL - TOLERANCE
        return Remark(
            "note" if is_passable else "warning",
            f"{self._it_is(stop)}, but balanced accuracy is only "
            f"{sweep.percent('balanced_accuracy', stop)}.",
            sentences(self._what_it_finds(stop), adviser.obstacle),
            advice=adviser.for_balance(stop),
            how=adviser.how,
            under_goal=self._under_goal,
            fact=WEAKEST_CLASS,
        )

    def class_missed(self, stop: int) -> Remark | None:
        """The model almost never finds some class."""
        sweep, adviser = self.sweep, self.adviser
        if sweep.weakest_classes[stop][1] >= MISSED_RECALL - TOLERANCE:
            return None
        recalls = sweep.metrics.per_class["recall"][:, stop]
        missed = missed_classes(recalls)
        headline, fact = self._what_it_finds(stop), WEAKEST_CLASS
        if len(missed) > 1:
            worst = [sweep.class_name(position) for position in missed[:MOST_NAMED]]
            names = in_words(worst, MOST_NAMED, len(missed))
            headline = f"{self._finds(stop)} under {percent(MISSED_RECALL)} of each of {names}."
            fact = ""
        is_negligible = len(missed) < NEGLIGIBLE_SHARE_OF_CLASSES * len(recalls)
        if is_negligible and len(missed) == 1:  # one of very many, which alone would seem arbitrary
            headline = self._weakest(stop)
        remark = Remark("note" if is_negligible else "warning", headline, fact=fact)
        if sweep.task.has_label_sets and sweep.study.has_slider:
            how = InPython(
                'To give each label its own threshold, use best_threshold("f1", per_label=True). '
                "To study one alone, use one_vs_rest(label)."
            )
            return remark._replace(how=how)
        advice = adviser.for_balance(stop)
        return remark._replace(
            detail="" if is_negligible else adviser.obstacle, advice=advice, how=adviser.how
        )

    def thin_margin(self, stop: int) -> Remark | None:
        """The model beats the baseline, but by little."""
        if not self._beats_baseline[stop] or self._removed[stop] >= THIN_MARGIN - TOLERANCE:
            return None
        return self.what_was_shown(stop)

    def too_good(self, stop: int) -> Remark | None:
        """The model is so good that a leak is the likelier story."""
        sweep = self.sweep
        if not self._has_balanced:
            return None
        if sweep.task.defers:  # deferring the hard rows flatters any model
            accuracy, balanced, n = self._undeferred
        else:
            accuracy, balanced, n = (sweep.value(name, stop) for name in _DOUBTED)
        if min(accuracy, balanced) < SUSPICIOUS_ACCURACY - TOLERANCE or n < SUSPICIOUS_ROWS:
            return None
        subject = "With nothing deferred, accuracy" if sweep.defers_any(stop) else "Accuracy"
        return Remark(
            "note",
            f"{subject} is {percent(accuracy, percent_places(n))}, and balanced accuracy "
            f"{percent(balanced, percent_places(n))}: good enough to doubt.",
            "Rule out leakage: test rows that the model trained on, duplicates, or a feature that "
            "gives the answer away.",
        )

    def what_was_shown(self, stop: int) -> Remark:
        """Say how the model stands against the baseline, and where it is weakest."""
        sweep, removed = self.sweep, self._removed[stop]
        if not sweep.accepts_any(stop):
            return Remark("note", "Every row is deferred.", advice="Lower the floor to judge some.")
        if not self._baseline[stop]:
            return Remark("note", "No label applies to any row.")
        if not self._beats_baseline[stop]:
            return Remark("note", self._not_above(stop))
        it_is, baseline = self._beside_baseline(stop)
        is_thin = removed < THIN_MARGIN - TOLERANCE
        by = "only a little " if is_thin else "well " if removed >= WIDE_MARGIN else ""
        gain = ""
        if not self.against_baseline.interval_is_above[stop]:
            ends = (
                float(self.against_baseline.gain.low[stop]),
                float(self.against_baseline.gain.high[stop]),
            )
            gain = f"On the same rows, the gain is {points_between(*ends, sweep.places(stop))}."
        recall, unanswered = sweep.weakest_classes[stop][1], self._never_answered(stop)
        is_good = recall >= GOOD_RECALL - TOLERANCE and removed >= WIDE_MARGIN and not unanswered
        return Remark(
            "good" if is_good else "note",
            f"{it_is}, {by}above the {baseline} of always answering {sweep.baseline_answer(stop)}.",
            sentences(gain, self._weakest(stop) * (recall < 1), unanswered),
            self.adviser.on_the_scores(stop, faults_accuracy=is_thin),
            fact=WEAKEST_CLASS,
        )

    # These wait to be asked for: the findings that follow a release of the slider need none.
    @cached_property
    def adviser(self) -> Adviser:
        """What words the advice."""
        return Adviser(self.sweep)

    @cached_property
    def _beats_baseline(self) -> list[bool]:
        return list(map(bool, self.against_baseline.is_above))

    @cached_property
    def _removed(self) -> list[float]:
        return list(map(float, self.against_baseline.errors_removed))

    @cached_property
    def _baseline(self) -> list[float]:
        return list(map(float, self.against_baseline.baseline))

    @property
    def _under_goal(self) -> Literal["", "yields"]:
        return "yields" if self.sweep.study.scores_rank else ""

    @cached_property
    def _undeferred(self) -> list[float]:
        return [float(self.sweep.study.undeferred.value(name)[0]) for name in _DOUBTED]

    def _is_trade(self, stop: int) -> bool:
        if not (self._has_balanced and self._baseline[stop] >= DOMINANT_SHARE - TOLERANCE):
            return False
        adjusted = self.sweep.metrics["adjusted_balanced_accuracy"]
        return bool(adjusted.value[stop] >= WORTHWHILE_TRADE - TOLERANCE and adjusted.low[stop] > 0)

    def _it_is(self, stop: int, places: int | None = None) -> str:
        sweep, name = self.sweep, self.against_baseline.name
        subject = sweep.task.title(name)
        if sweep.defers_any(stop):
            subject += f" on the accepted {percent(sweep.value('coverage', stop))} of rows"
        places = sweep.places(stop) if places is None else places
        return f"{subject} is {percent(sweep.value(name, stop), places)}"

    def _beside_baseline(self, stop: int) -> tuple[str, str]:
        """Write the figure and the baseline finely enough to tell them apart."""
        value, baseline = self.sweep.value(self.against_baseline.name, stop), self._baseline[stop]
        places = places_apart(value, baseline, self.sweep.places(stop))
        return self._it_is(stop, places), percent(baseline, places)

    def _not_above(self, stop: int) -> str:
        answering = f"always answering {self.sweep.baseline_answer(stop)}"
        if self.against_baseline.is_below[stop]:
            it_is, baseline = self._beside_baseline(stop)
            return f"{it_is}, below the {baseline} of {answering}."
        baseline = percent(self._baseline[stop], self.sweep.places(stop))
        how = "not clearly above" if self._removed[stop] > TOLERANCE else "no better than"
        return f"{self._it_is(stop)}, {how} the {baseline} of {answering}."

    def _could_be_chance(self, stop: int) -> str:
        chance = float(self.against_baseline.p_value[stop])
        if math.isnan(chance) or not self._removed[stop] > TOLERANCE:
            return ""
        return f"On these rows, that gap can be chance ({p_value(chance)})."

    def _weakest(self, stop: int) -> str:
        sweep, (weakest, recall) = self.sweep, self.sweep.weakest_classes[stop]
        return (
            f"The weakest {sweep.task.class_nouns[0]} is {sweep.class_name(weakest)}: the model "
            f"finds {portion(recall)} of {'its accepted rows' if sweep.defers_any(stop) else 'it'}."
        )

    def _never_answered(self, stop: int) -> str:
        """Name the classes that a floor defers whole, and that no figure therefore speaks of."""
        sweep, counts = self.sweep, self.sweep.metrics.confusion
        if counts.deferred is None or not sweep.defers_any(stop):
            return ""
        gone = np.flatnonzero(
            (counts.support.rows[:, stop] == 0) & (counts.deferred.rows[:, stop] > 0)
        )
        names = [sweep.class_name(each) for each in gone[:3]]
        return f"Every row of {in_words(names, total=len(gone))} is deferred." if names else ""

    def _finds(self, stop: int) -> str:
        among = "Among the accepted rows, the" if self.sweep.defers_any(stop) else "The"
        return f"{among} model finds"

    def _what_it_finds(self, stop: int) -> str:
        weakest, found = self.sweep.weakest_classes[stop]
        if not found < 1:
            return ""
        return f"{self._finds(stop)} {portion(found)} of {self.sweep.class_name(weakest)}."
