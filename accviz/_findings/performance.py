"""Findings on whether the model's accuracy is worth anything. They change with the threshold."""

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

# From this adjusted balanced accuracy up, the rare classes make up for a loss of accuracy.
WORTHWHILE_TRADE = 0.3
# Accuracy hides errors where it exceeds balanced accuracy by more than this.
HIDDEN_GAP = 0.1
# Of the weakest class. From the first, hidden errors are only a note. A "good" verdict needs the
# second.
PASSABLE_RECALL, GOOD_RECALL = 0.5, 0.8
# Missed classes are only a note where they are under this share of all the classes.
NEGLIGIBLE_SHARE_OF_CLASSES = 0.01
# Shares of the baseline's errors that the model removes. Under the first it is "only a little
# above" the baseline, and from the second "well above".
THIN_MARGIN, WIDE_MARGIN = 0.2, 0.5
# So high an accuracy and balanced accuracy, on at least so many rows, suggest leakage.
SUSPICIOUS_ACCURACY, SUSPICIOUS_ROWS = 0.99, 30

# The `fact` of every remark that states the weakest class's recall, so that it is shown only once.
WEAKEST_CLASS = "the weakest class"


class Assessor:
    """Judges the model's performance at any stop of a sweep.

    Each check is a method, named after its finding, that takes a stop and returns a remark or None.
    `summary` gives the verdict where no check has anything to say. A page runs the checks at some
    500 stops, so they share one assessor, and with it one `Adviser`.

    The *baseline* is the best constant answer. The model *beats* it if the 95% interval of its
    accuracy lies above the baseline's accuracy, or if it is ahead by McNemar's exact test. A
    multilabel model is judged by the interval of its micro F1 alone.
    """

    def __init__(self, sweep: ThresholdSweep) -> None:
        self.sweep, self._comparison = sweep, sweep.against_baseline
        self._has_balanced_accuracy = sweep.has("balanced_accuracy")

    def no_better_than_baseline(self, stop: int) -> Remark | None:
        """Warn if the model does not beat the baseline, by its interval or by McNemar's test."""
        sweep, baseline = self.sweep, self._comparison.baseline[stop]
        if self._comparison.is_above[stop] or self._trades_for_recall(stop) or not baseline:
            return None
        remark = Remark("warning", self._not_above_baseline(stop), under_goal=self._under_goal)
        if baseline > 1 - TOLERANCE:
            detail = "Every row evaluated here has the same true label."
            if sweep.defers_any(stop):
                return remark._replace(detail=detail, advice="Defer fewer rows.")
            return remark._replace(detail=f"{detail} Evaluate rows of every class.")
        chance, adviser = self._could_be_chance(stop), self._adviser
        if self._comparison.errors_removed[stop] >= THIN_MARGIN - TOLERANCE:  # so too few rows
            cure, how = more_rows(sweep)
            return remark._replace(detail=sentences(chance, cure), how=how)
        detail = sentences(chance, self._weakest_recall(stop), adviser.obstacle)
        advice = adviser.for_accuracy(stop)
        return remark._replace(detail=detail, advice=advice, how=adviser.how, fact=WEAKEST_CLASS)

    def traded_for_recall(self, stop: int) -> Remark | None:
        """Note that the model does not beat the baseline because it looks for the rare classes.

        The 95% interval of adjusted balanced accuracy must lie above 0, which is chance.
        """
        if self._comparison.is_above[stop] or not self._trades_for_recall(stop):
            return None
        sweep, benefit = self.sweep, "In return, the model finds some of the smaller classes"
        if sweep.task.has_positive_class:
            rare = 1 - int(sweep.metrics.confusion.commonest[stop])
            recall = sweep.metrics.per_class["recall"][rare, stop]
            benefit = f"But the model finds {portion(recall)} of {sweep.class_name(rare)}"
        benefit += f", and balanced accuracy is {sweep.percent('balanced_accuracy', stop)}."
        detail = sentences(self._could_be_chance(stop), benefit)
        advice = self._adviser.on_the_scores(stop, must_gain_accuracy=True)
        fact = WEAKEST_CLASS if sweep.task.has_positive_class else ""
        return Remark("note", self._not_above_baseline(stop), detail, advice, fact=fact)

    def imbalance_hides_errors(self, stop: int) -> Remark | None:
        """Warn if accuracy is far above balanced accuracy, so that the large classes carry it."""
        if not self._has_balanced_accuracy:
            return None
        sweep, adviser = self.sweep, self._adviser
        gap = sweep.value("accuracy", stop) - sweep.value("balanced_accuracy", stop)
        if gap <= HIDDEN_GAP + TOLERANCE:
            return None
        is_passable = sweep.weakest_classes[stop][1] >= PASSABLE_RECALL - TOLERANCE
        balanced = sweep.percent("balanced_accuracy", stop)
        return Remark(
            "note" if is_passable else "warning",
            f"{self._accuracy_clause(stop)}, but balanced accuracy is only {balanced}.",
            sentences(self._weakest_recall(stop), adviser.obstacle),
            advice=adviser.for_balance(stop),
            how=adviser.how,
            under_goal=self._under_goal,
            fact=WEAKEST_CLASS,
        )

    def class_missed(self, stop: int) -> Remark | None:
        """Warn if the model almost never finds some class."""
        sweep, adviser = self.sweep, self._adviser
        if sweep.weakest_classes[stop][1] >= MISSED_RECALL - TOLERANCE:
            return None
        missed = missed_classes(sweep.metrics.per_class["recall"][:, stop])
        is_negligible = len(missed) < NEGLIGIBLE_SHARE_OF_CLASSES * len(sweep.dataset.classes)
        headline, fact = self._weakest_recall(stop), WEAKEST_CLASS
        if len(missed) > 1:
            worst = [sweep.class_name(position) for position in missed[:MOST_NAMED]]
            names, limit = in_words(worst, MOST_NAMED, len(missed)), percent(MISSED_RECALL)
            headline, fact = f"{self._model_finds(stop)} under {limit} of each of {names}.", ""
        elif is_negligible:  # one class among very many would seem arbitrary, unless called weakest
            headline = self._weakest_class(stop)
        remark = Remark("note" if is_negligible else "warning", headline, fact=fact)
        if sweep.task.has_label_sets and sweep.study.has_slider and not sweep.dataset.origin.rule:
            how = InPython(
                'To give each label its own threshold, use best_threshold("f1", per_label=True). '
                "To study one alone, use one_vs_rest(label)."
            )
            return remark._replace(how=how)
        detail = "" if is_negligible else adviser.obstacle
        return remark._replace(detail=detail, advice=adviser.for_balance(stop), how=adviser.how)

    def thin_margin(self, stop: int) -> Remark | None:
        """Note that the model beats the baseline, but removes few of its errors."""
        is_wide = self._comparison.errors_removed[stop] >= THIN_MARGIN - TOLERANCE
        return self.summary(stop) if self._comparison.is_above[stop] and not is_wide else None

    def too_good(self, stop: int) -> Remark | None:
        """Note that the model is so accurate that the answer may have leaked into its features."""
        if not self._has_balanced_accuracy:
            return None
        sweep, names = self.sweep, ("accuracy", "balanced_accuracy", "n")
        if sweep.task.defers:  # deferring the hard rows flatters any model, so judge all the rows
            accuracy, balanced, n = (self._undeferred.value(name, 0) for name in names)
        else:
            accuracy, balanced, n = (sweep.value(name, stop) for name in names)
        if min(accuracy, balanced) < SUSPICIOUS_ACCURACY - TOLERANCE or n < SUSPICIOUS_ROWS:
            return None
        subject = "With nothing deferred, accuracy" if sweep.defers_any(stop) else "Accuracy"
        return Remark(
            "note",
            f"{subject} is {percent(accuracy, percent_places(n))}, and balanced accuracy "
            f"{percent(balanced, percent_places(n))}: suspiciously high.",
            "Rule out leakage: test rows that the model trained on, duplicates, or a feature that "
            "gives the answer away.",
        )

    def summary(self, stop: int) -> Remark:
        """Return a remark on how the model compares with the baseline, and on its weakest class."""
        sweep, comparison = self.sweep, self._comparison
        if not sweep.accepts_any(stop):
            return Remark(
                "note", "Every row is deferred.", advice="Lower the threshold to accept some."
            )
        if not comparison.baseline[stop]:
            return Remark("note", "No label applies to any row.")
        if not comparison.is_above[stop]:
            return Remark("note", self._not_above_baseline(stop))
        is_thin = bool(comparison.errors_removed[stop] < THIN_MARGIN - TOLERANCE)
        is_wide = comparison.errors_removed[stop] >= WIDE_MARGIN
        above = "only a little above" if is_thin else "well above" if is_wide else "above"
        gain = ""
        if not comparison.interval_is_above[stop]:  # only the paired test shows it, so quote that
            low, high = float(comparison.gain.low[stop]), float(comparison.gain.high[stop])
            gain = f"On the same rows, the gain is {points_between(low, high, sweep.places(stop))}."
        recall, deferred = sweep.weakest_classes[stop][1], self._wholly_deferred_classes(stop)
        return Remark(
            "good" if recall >= GOOD_RECALL - TOLERANCE and is_wide and not deferred else "note",
            self._versus_baseline(stop, above, must_differ=True),
            sentences(gain, self._weakest_class(stop) if recall < 1 else "", deferred),
            self._adviser.on_the_scores(stop, must_gain_accuracy=is_thin),
            fact=WEAKEST_CLASS,
        )

    @cached_property
    def _adviser(self) -> Adviser:
        """Made on first use, since the checks that rerun on the slider's release need no advice."""
        return Adviser(self.sweep)

    @cached_property
    def _undeferred(self) -> ThresholdSweep:
        """A sweep of one stop, at which no row is deferred."""
        return ThresholdSweep(self.sweep.study, self.sweep.study.undeferred_threshold)

    @property
    def _under_goal(self) -> Literal["", "yields"]:
        """Under a goal, a complaint about accuracy is only a note, provided the scores rank."""
        return "yields" if self.sweep.study.scores_rank else ""

    def _trades_for_recall(self, stop: int) -> bool:
        """Return whether one class dominates, and balanced accuracy is well above chance."""
        is_imbalanced = self._comparison.baseline[stop] >= DOMINANT_SHARE - TOLERANCE
        if not (self._has_balanced_accuracy and is_imbalanced):
            return False
        adjusted = self.sweep.metrics["adjusted_balanced_accuracy"]
        return bool(adjusted.value[stop] >= WORTHWHILE_TRADE - TOLERANCE and adjusted.low[stop] > 0)

    def _accuracy_clause(self, stop: int, places: int | None = None) -> str:
        """Return a clause such as "Accuracy is 91%". For a multilabel task it quotes micro F1."""
        sweep, metric = self.sweep, self._comparison.name
        subject = sweep.task.title(metric)
        if sweep.defers_any(stop):
            subject += f" on the accepted {percent(sweep.value('coverage', stop))} of rows"
        places = sweep.places(stop) if places is None else places
        return f"{subject} is {percent(sweep.value(metric, stop), places)}"

    def _versus_baseline(self, stop: int, relation: str, must_differ: bool) -> str:
        """Return a sentence such as "Accuracy is 91%, above the 60% of always answering “ham”."

        With `must_differ`, the two figures get more decimals if they would read the same.
        """
        sweep, baseline = self.sweep, float(self._comparison.baseline[stop])
        places = sweep.places(stop)
        if must_differ:
            places = places_apart(sweep.value(self._comparison.name, stop), baseline, places)
        constant = f"{percent(baseline, places)} of always predicting {sweep.baseline_answer(stop)}"
        return f"{self._accuracy_clause(stop, places)}, {relation} the {constant}."

    def _not_above_baseline(self, stop: int) -> str:
        if self._comparison.is_below[stop]:
            return self._versus_baseline(stop, "below", must_differ=True)
        is_ahead = self._comparison.errors_removed[stop] > TOLERANCE
        relation = "not clearly above" if is_ahead else "no better than"
        return self._versus_baseline(stop, relation, must_differ=False)

    def _could_be_chance(self, stop: int) -> str:
        """Return a sentence with the p-value of McNemar's test, if the model is ahead at all."""
        p = float(self._comparison.p_value[stop])
        if math.isnan(p) or not self._comparison.errors_removed[stop] > TOLERANCE:
            return ""
        return f"On these rows, that gap could be chance ({p_value(p)})."

    def _weakest_class(self, stop: int) -> str:
        sweep, (weakest, recall) = self.sweep, self.sweep.weakest_classes[stop]
        return (
            f"The weakest {sweep.task.class_nouns[0]} is {sweep.class_name(weakest)}: the model "
            f"finds {portion(recall)} of {'its accepted rows' if sweep.defers_any(stop) else 'it'}."
        )

    def _weakest_recall(self, stop: int) -> str:
        """Return a sentence on the weakest class's recall, or "" if every class is always found."""
        weakest, recall = self.sweep.weakest_classes[stop]
        if not recall < 1:
            return ""
        return f"{self._model_finds(stop)} {portion(recall)} of {self.sweep.class_name(weakest)}."

    def _model_finds(self, stop: int) -> str:
        opening = "Among the accepted rows, the" if self.sweep.defers_any(stop) else "The"
        return f"{opening} model finds"

    def _wholly_deferred_classes(self, stop: int) -> str:
        """Return a sentence on any classes whose rows are all deferred, and so are in no metric."""
        sweep, confusion = self.sweep, self.sweep.metrics.confusion
        if confusion.deferred is None or not sweep.defers_any(stop):
            return ""
        accepted, deferred = confusion.support.rows[:, stop], confusion.deferred.rows[:, stop]
        classes = np.flatnonzero((accepted == 0) & (deferred > 0))
        names = [sweep.class_name(position) for position in classes[:3]]
        return f"Every row of {in_words(names, total=len(classes))} is deferred." if names else ""
