"""Findings on whether the accuracy is worth anything. They follow the threshold."""

import math

import numpy as np

from accviz._analyses.findings.inputs import mend_first
from accviz._analyses.findings.method import more_rows
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._metrics.paired import SIGNIFICANCE
from accviz._tally import TOLERANCE, ratio
from accviz._wording import Remark, exact, in_words, p_value, percent, percent_places

# docs/findings.md gives the meaning of each of these limits.
DOMINANT_SHARE = 0.6
WORTHWHILE_TRADE = 0.3
HIDDEN_GAP = 0.1
PASSABLE_RECALL = 0.5
MISSED_RECALL = 0.1
NEGLIGIBLE_SHARE_OF_CLASSES = 0.01
THIN_MARGIN = 0.2
SUSPICIOUS_ACCURACY = 0.99

# Where misses and false alarms are this close, the threshold is not what holds the model back.
EVEN_ERRORS = 0.1


def no_better_than_baseline(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """Accuracy is not clearly above always answering the largest class."""
    if _beats_baseline(sweep, stop) or _is_trade(sweep, stop):
        return None
    if sweep.value("baseline_accuracy", stop) > 1 - TOLERANCE:
        cure = "Lower the floor." if sweep.defers_any(stop) else "Judge rows of every class."
        detail = [f"Every row that counts here has the same {sweep.task.truth_noun}.", cure]
    elif _errors_removed(sweep, stop) >= THIN_MARGIN - TOLERANCE:  # a wide gap, on too few rows
        detail = [_could_be_chance(sweep, stop), more_rows(sweep, stop)]
    else:
        detail = [step(sweep, stop) for step in (_could_be_chance, _what_it_finds, _next_step)]
    return Remark("warning", _against_baseline(sweep, stop), " ".join(filter(None, detail)))


def traded_for_recall(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """Accuracy is no better than the baseline because the model looks for the rare classes."""
    if _beats_baseline(sweep, stop) or not _is_trade(sweep, stop):
        return None
    study = sweep.study
    found = "The model also finds the smaller classes, which that answer misses."
    if sweep.dataset.task == "binary":
        rare = 1 - int(sweep.metrics.confusion.commonest[stop])
        found = (
            f"The model finds {percent(_recalls(sweep, stop)[rare])} of {sweep.class_name(rare)}"
        )
        if study.has_slider and sweep.thresholds[stop] != study.start:
            at_start = percent(study.undeferred.per_class["recall"][rare, 0])
            found += f" at this threshold, and {at_start} at {exact(study.start)}"
        found += "."
    balanced = sweep.percent("balanced_accuracy", stop)
    detail = f"{_could_be_chance(sweep, stop)} {found} Judge it by balanced accuracy: {balanced}."
    return Remark("note", _against_baseline(sweep, stop), detail.lstrip())


def imbalance_hides_errors(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """The large classes carry the accuracy."""
    if not sweep.has("balanced_accuracy"):
        return None
    if (
        sweep.value("accuracy", stop) - sweep.value("balanced_accuracy", stop)
        <= HIDDEN_GAP + TOLERANCE
    ):
        return None
    _, least_recall = sweep.weakest_classes[stop]
    is_passable = least_recall >= PASSABLE_RECALL - TOLERANCE
    return Remark(
        "note" if is_passable else "warning",
        f"{_accuracy_is(sweep, stop)}, but balanced accuracy is only "
        f"{sweep.percent('balanced_accuracy', stop)}.",
        f"{_what_it_finds(sweep, stop)} {_next_step(sweep, stop)}",
    )


def class_missed(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """The model almost never finds some class."""
    _, least_recall = sweep.weakest_classes[stop]
    if least_recall >= MISSED_RECALL - TOLERANCE:
        return None
    recalls = _recalls(sweep, stop)
    missed = np.flatnonzero(recalls < MISSED_RECALL - TOLERANCE)
    if len(missed) == 1:
        found = recalls[missed[0]]
        how_much = f"only {percent(found)}" if found else "none"
        headline = f"{_finds(sweep, stop)} {how_much} of {sweep.class_name(missed[0])}."
    else:
        worst = missed[np.argsort(recalls[missed], kind="stable")[:3]]
        names = in_words([sweep.class_name(each) for each in worst], total=len(missed))
        headline = f"{_finds(sweep, stop)} under {percent(MISSED_RECALL)} of each of {names}."
    is_negligible = len(missed) < NEGLIGIBLE_SHARE_OF_CLASSES * len(recalls)
    cure = _next_step(sweep, stop)
    if sweep.task.has_label_sets and sweep.study.has_slider:
        cure = "A label may need its own threshold: see one_vs_rest(label)."
    detail = f"{_accuracy_is(sweep, stop)}{'' if sweep.defers_any(stop) else ' overall'}. {cure}"
    return Remark("note" if is_negligible else "warning", headline, detail)


def thin_margin(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """The model beats the baseline, but by little."""
    if not _beats_baseline(sweep, stop) or _errors_removed(sweep, stop) >= THIN_MARGIN - TOLERANCE:
        return None
    return Remark(
        "note",
        f"{_accuracy_is(sweep, stop)}, only a little above the "
        f"{sweep.percent('baseline_accuracy', stop)} that always answering "
        f"{sweep.baseline_answer(stop)} scores.",
        f"The model removes {percent(_errors_removed(sweep, stop))} of that baseline’s errors. "
        "Decide whether that is worth a model.",
    )


def too_good(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """The model is so good that a leak is the likelier story."""
    if not sweep.has("balanced_accuracy"):
        return None
    metrics, at = sweep.metrics, stop
    if metrics.confusion.deferred is not None:  # deferring the hard rows flatters any model
        metrics, at = sweep.study.undeferred, 0
    accuracy, balanced = (metrics[name].value[at] for name in ("accuracy", "balanced_accuracy"))
    if min(accuracy, balanced) < SUSPICIOUS_ACCURACY - TOLERANCE:
        return None
    places = percent_places(metrics["n"].value[at])
    subject = "With nothing deferred, accuracy" if sweep.defers_any(stop) else "Accuracy"
    return Remark(
        "note",
        f"{subject} is {percent(accuracy, places)}, and balanced accuracy "
        f"{percent(balanced, places)}: good enough to doubt.",
        "Rule out leakage: test rows that the model trained on, duplicates, or a feature that "
        "gives the answer away.",
    )


def sound(sweep: ThresholdSweep, stop: int) -> Remark:
    """Give the verdict where no finding does."""
    if not sweep.accepts_any(stop):
        return Remark("note", "Every row is deferred.", "Lower the floor to judge some.")
    detail = f"It removes {percent(_errors_removed(sweep, stop))} of that baseline’s errors"
    if sweep.has("balanced_accuracy"):
        detail += f", and balanced accuracy is {sweep.percent('balanced_accuracy', stop)}"
    return Remark(
        "sound",
        f"The model is sound. {_accuracy_is(sweep, stop)}, clearly above the "
        f"{sweep.percent('baseline_accuracy', stop)} that always answering "
        f"{sweep.baseline_answer(stop)} scores.",
        f"{detail}.",
    )


def _recalls(sweep: ThresholdSweep, stop: int) -> Floats:
    return np.asarray(sweep.metrics.per_class["recall"][:, stop])


def _beats_baseline(sweep: ThresholdSweep, stop: int) -> bool:
    is_above = sweep.value("accuracy", stop) > sweep.value("baseline_accuracy", stop)
    return is_above and bool(sweep.p_against_baseline[stop] < SIGNIFICANCE)


def _is_trade(sweep: ThresholdSweep, stop: int) -> bool:
    is_dominated = sweep.value("baseline_accuracy", stop) >= DOMINANT_SHARE - TOLERANCE
    if not (is_dominated and sweep.has("balanced_accuracy")):
        return False
    adjusted = sweep.metrics["adjusted_balanced_accuracy"]
    return bool(adjusted.value[stop] >= WORTHWHILE_TRADE - TOLERANCE and adjusted.low[stop] > 0)


def _errors_removed(sweep: ThresholdSweep, stop: int) -> float:
    baseline = sweep.value("baseline_accuracy", stop)
    return (sweep.value("accuracy", stop) - baseline) / (1 - baseline)


def _accuracy_is(sweep: ThresholdSweep, stop: int) -> str:
    subject = sweep.task.accuracy_subject
    if sweep.defers_any(stop):
        subject += f" on the accepted {percent(sweep.value('coverage', stop))} of rows"
    return f"{subject} is {sweep.percent('accuracy', stop)}"


def _against_baseline(sweep: ThresholdSweep, stop: int) -> str:
    accuracy, baseline = _accuracy_is(sweep, stop), sweep.percent("baseline_accuracy", stop)
    answering = f"always answering {sweep.baseline_answer(stop)}"
    gap = sweep.value("accuracy", stop) - sweep.value("baseline_accuracy", stop)
    if abs(gap) <= TOLERANCE:
        return f"{accuracy}, no better than {answering}."
    if gap < 0 and sweep.percent("accuracy", stop) != baseline:
        return f"{accuracy}, below the {baseline} that {answering} scores."
    return f"{accuracy}, but {answering} scores {baseline}."


def _could_be_chance(sweep: ThresholdSweep, stop: int) -> str:
    if sweep.value("accuracy", stop) <= sweep.value("baseline_accuracy", stop) + TOLERANCE:
        return ""
    return f"On these rows, that gap can be chance ({p_value(sweep.p_against_baseline[stop])})."


def _finds(sweep: ThresholdSweep, stop: int) -> str:
    return (
        "Among the accepted rows, the model finds" if sweep.defers_any(stop) else "The model finds"
    )


def _what_it_finds(sweep: ThresholdSweep, stop: int) -> str:
    weakest, found = sweep.weakest_classes[stop]
    if found == 1:
        return ""
    how_much = percent(found) if found else "none"
    return f"{_finds(sweep, stop)} {how_much} of {sweep.class_name(weakest)}."


def _next_step(sweep: ThresholdSweep, stop: int) -> str:
    study = sweep.study
    if first := mend_first(study):
        return first
    area = study.score_metrics.get("roc_auc")
    if study.task.defers:
        return "See in the confusion matrix which classes it mixes up, and train on more of them."
    if study.has_only_votes:
        return "The scores are all 0 or 1, so no threshold helps. Pass probabilities as y_score=."
    if area is not None and not study.has_slider:
        return "Pass threshold= to try other thresholds on the scores."
    if area is not None and area.low <= 0.5:
        return "The scores do not clearly tell the classes apart, so no threshold is sure to help."
    lean = _lean(sweep, stop)
    if not lean:
        return "Its errors are about even, so look for better features or a better model."
    if area is None:
        return "Try other thresholds with y_score=, or train with other class weights."
    return f"Try a {'lower' if lean > 0 else 'higher'} threshold."


def _lean(sweep: ThresholdSweep, stop: int) -> int:
    """Give 1 where the model flags too little, -1 where it flags too much, and else 0."""
    if sweep.task.has_label_sets:
        errors = sweep.metrics.confusion.misses, sweep.metrics.confusion.false_alarms
        missed, false = (each.weight[:, stop].sum() for each in errors)
        excess = float(ratio(missed - false, missed + false))
    else:
        # A class with no rows has no errors.
        first, second = (1 if math.isnan(x) else x for x in _recalls(sweep, stop).tolist())
        excess = first - second if sweep.dataset.classes.positive else second - first
    return int(math.copysign(1, excess)) if abs(excess) >= EVEN_ERRORS - TOLERANCE else 0
