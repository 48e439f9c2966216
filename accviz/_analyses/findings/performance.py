"""Findings on whether the accuracy is worth anything. They follow the threshold."""

from __future__ import annotations

import math

import numpy as np

from accviz._analyses.findings.inputs import mend_first
from accviz._analyses.findings.remarks import Remark, Scene
from accviz._arrays import Floats
from accviz._metrics.paired import SIGNIFICANCE
from accviz._tally import HAIR, ratio
from accviz._wording import exact, in_words, p_value, percent, percent_places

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


def no_better_than_baseline(scene: Scene, stop: int) -> Remark | None:
    """Accuracy is not clearly above always answering the largest class."""
    if _beats_baseline(scene, stop) or _is_trade(scene, stop):
        return None
    if scene.value("baseline_accuracy", stop) > 1 - HAIR:
        alike = "set of labels" if _is_multilabel(scene) else "class"
        cure = "Lower the floor." if scene.defers(stop) else "Judge rows of every class."
        detail = [f"Every row that counts here has the same {alike}.", cure]
    elif _errors_removed(scene, stop) >= THIN_MARGIN - HAIR:  # a wide gap, on too few rows
        detail = [_could_be_chance(scene, stop), scene.more_rows(stop)]
    else:
        detail = [step(scene, stop) for step in (_could_be_chance, _what_it_finds, _next_step)]
    return Remark("warning", _against_baseline(scene, stop), " ".join(filter(None, detail)))


def traded_for_recall(scene: Scene, stop: int) -> Remark | None:
    """Accuracy is no better than the baseline because the model looks for the rare classes."""
    if _beats_baseline(scene, stop) or not _is_trade(scene, stop):
        return None
    study, found = (
        scene.study,
        "The model also finds the smaller classes, which that answer misses.",
    )
    if study.dataset.task == "binary":
        rare = 1 - int(scene.metrics.confusion.commonest[stop])
        found = (
            f"The model finds {percent(_recalls(scene, stop)[rare])} of {scene.class_name(rare)}"
        )
        if study.has_slider and scene.thresholds[stop] != study.start:
            at_start = percent(study.undeferred.per_class["recall"][rare, 0])
            found += f" at this threshold, and {at_start} at {exact(study.start)}"
        found += "."
    balanced = scene.headline("balanced_accuracy", stop)
    detail = f"{_could_be_chance(scene, stop)} {found} Judge it by balanced accuracy: {balanced}."
    return Remark("note", _against_baseline(scene, stop), detail.lstrip())


def imbalance_hides_errors(scene: Scene, stop: int) -> Remark | None:
    """The large classes carry the accuracy."""
    if _is_multilabel(scene):
        return None
    if scene.value("accuracy", stop) - scene.value("balanced_accuracy", stop) <= HIDDEN_GAP + HAIR:
        return None
    _, least_recall = scene.weakest_classes[stop]
    is_passable = least_recall >= PASSABLE_RECALL - HAIR
    return Remark(
        "note" if is_passable else "warning",
        f"{_accuracy_is(scene, stop)}, but balanced accuracy is only "
        f"{scene.headline('balanced_accuracy', stop)}.",
        f"{_what_it_finds(scene, stop)} {_next_step(scene, stop)}",
    )


def class_missed(scene: Scene, stop: int) -> Remark | None:
    """The model almost never finds some class."""
    _, least_recall = scene.weakest_classes[stop]
    if least_recall >= MISSED_RECALL - HAIR:
        return None
    recalls = _recalls(scene, stop)
    missed = np.flatnonzero(recalls < MISSED_RECALL - HAIR)
    if len(missed) == 1:
        found = recalls[missed[0]]
        how_much = f"only {percent(found)}" if found else "none"
        headline = f"{_finds(scene, stop)} {how_much} of {scene.class_name(missed[0])}."
    else:
        worst = missed[np.argsort(recalls[missed], kind="stable")[:3]]
        names = in_words([scene.class_name(each) for each in worst], total=len(missed))
        headline = f"{_finds(scene, stop)} under {percent(MISSED_RECALL)} of each of {names}."
    is_negligible = len(missed) < NEGLIGIBLE_SHARE_OF_CLASSES * len(recalls)
    cure = _next_step(scene, stop)
    if _is_multilabel(scene) and scene.study.has_slider:
        cure = "A label may need its own threshold: see one_vs_rest(label)."
    detail = f"{_accuracy_is(scene, stop)}{'' if scene.defers(stop) else ' overall'}. {cure}"
    return Remark("note" if is_negligible else "warning", headline, detail)


def thin_margin(scene: Scene, stop: int) -> Remark | None:
    """The model beats the baseline, but by little."""
    if not _beats_baseline(scene, stop) or _errors_removed(scene, stop) >= THIN_MARGIN - HAIR:
        return None
    return Remark(
        "note",
        f"{_accuracy_is(scene, stop)}, only a little above the "
        f"{scene.headline('baseline_accuracy', stop)} that always answering "
        f"{scene.baseline_answer(stop)} scores.",
        f"The model removes {percent(_errors_removed(scene, stop))} of that baseline’s errors. "
        "Decide whether that is worth a model.",
    )


def too_good(scene: Scene, stop: int) -> Remark | None:
    """The model is so good that a leak is the likelier story."""
    if _is_multilabel(scene):
        return None
    metrics, at = scene.metrics, stop
    if metrics.confusion.deferred is not None:  # deferring the hard rows flatters any model
        metrics, at = scene.study.undeferred, 0
    accuracy, balanced = (metrics[name].value[at] for name in ("accuracy", "balanced_accuracy"))
    if min(accuracy, balanced) < SUSPICIOUS_ACCURACY - HAIR:
        return None
    places = percent_places(metrics["n"].value[at])
    subject = "With nothing deferred, accuracy" if scene.defers(stop) else "Accuracy"
    return Remark(
        "note",
        f"{subject} is {percent(accuracy, places)}, and balanced accuracy "
        f"{percent(balanced, places)}: good enough to doubt.",
        "Rule out leakage: test rows that the model trained on, duplicates, or a feature that "
        "gives the answer away.",
    )


def sound(scene: Scene, stop: int) -> Remark:
    """Give the verdict where no finding does."""
    if not scene.has_rows(stop):
        return Remark("note", "Every row is deferred.", "Lower the floor to judge some.")
    detail = f"It removes {percent(_errors_removed(scene, stop))} of that baseline’s errors"
    if not _is_multilabel(scene):
        detail += f", and balanced accuracy is {scene.headline('balanced_accuracy', stop)}"
    return Remark(
        "sound",
        f"The model is sound. {_accuracy_is(scene, stop)}, clearly above the "
        f"{scene.headline('baseline_accuracy', stop)} that always answering "
        f"{scene.baseline_answer(stop)} scores.",
        f"{detail}.",
    )


def _is_multilabel(scene: Scene) -> bool:
    return scene.study.dataset.task == "multilabel"


def _recalls(scene: Scene, stop: int) -> Floats:
    return np.asarray(scene.metrics.per_class["recall"][:, stop])


def _beats_baseline(scene: Scene, stop: int) -> bool:
    is_above = scene.value("accuracy", stop) > scene.value("baseline_accuracy", stop)
    return is_above and bool(scene.p_against_baseline[stop] < SIGNIFICANCE)


def _is_trade(scene: Scene, stop: int) -> bool:
    if _is_multilabel(scene) or scene.value("baseline_accuracy", stop) < DOMINANT_SHARE - HAIR:
        return False
    adjusted = scene.metrics["adjusted_balanced_accuracy"]
    return bool(adjusted.value[stop] >= WORTHWHILE_TRADE - HAIR and adjusted.low[stop] > 0)


def _errors_removed(scene: Scene, stop: int) -> float:
    baseline = scene.value("baseline_accuracy", stop)
    return (scene.value("accuracy", stop) - baseline) / (1 - baseline)


def _accuracy_is(scene: Scene, stop: int) -> str:
    subject = "Exact-match accuracy" if _is_multilabel(scene) else "Accuracy"
    if scene.defers(stop):
        subject += f" on the accepted {percent(scene.value('coverage', stop))} of rows"
    return f"{subject} is {scene.headline('accuracy', stop)}"


def _against_baseline(scene: Scene, stop: int) -> str:
    accuracy, baseline = _accuracy_is(scene, stop), scene.headline("baseline_accuracy", stop)
    answering = f"always answering {scene.baseline_answer(stop)}"
    gap = scene.value("accuracy", stop) - scene.value("baseline_accuracy", stop)
    if abs(gap) <= HAIR:
        return f"{accuracy}, no better than {answering}."
    if gap < 0 and scene.headline("accuracy", stop) != baseline:
        return f"{accuracy}, below the {baseline} that {answering} scores."
    return f"{accuracy}, but {answering} scores {baseline}."


def _could_be_chance(scene: Scene, stop: int) -> str:
    if scene.value("accuracy", stop) <= scene.value("baseline_accuracy", stop) + HAIR:
        return ""
    return f"On these rows, that gap can be chance ({p_value(scene.p_against_baseline[stop])})."


def _finds(scene: Scene, stop: int) -> str:
    return "Among the accepted rows, the model finds" if scene.defers(stop) else "The model finds"


def _what_it_finds(scene: Scene, stop: int) -> str:
    weakest, found = scene.weakest_classes[stop]
    if found == 1:
        return ""
    how_much = percent(found) if found else "none"
    return f"{_finds(scene, stop)} {how_much} of {scene.class_name(weakest)}."


def _next_step(scene: Scene, stop: int) -> str:
    study, dataset = scene.study, scene.study.dataset
    if first := mend_first(study):
        return first
    area = study.score_metrics.get("roc_auc")
    if dataset.task == "multiclass":
        return "See in the confusion matrix which classes it mixes up, and train on more of them."
    if study.has_only_votes:
        return "The scores are all 0 or 1, so no threshold helps. Pass probabilities as y_score=."
    if area is not None and not study.has_slider:
        return "Pass threshold= to try other thresholds on the scores."
    if area is not None and area.low <= 0.5:
        return "The scores do not clearly tell the classes apart, so no threshold is sure to help."
    lean = _lean(scene, stop)
    if not lean:
        return "Its errors are about even, so look for better features or a better model."
    if area is None:
        return "Try other thresholds with y_score=, or train with other class weights."
    return f"Try a {'lower' if lean > 0 else 'higher'} threshold."


def _lean(scene: Scene, stop: int) -> int:
    """Give 1 where the model flags too little, -1 where it flags too much, and else 0."""
    if _is_multilabel(scene):
        counts = scene.metrics.confusion
        missed, false = (
            each.weight[:, stop].sum() for each in (counts.misses, counts.false_alarms)
        )
        excess = float(ratio(missed - false, missed + false))
    else:
        # A class with no rows has no errors.
        first, second = (1 if math.isnan(x) else x for x in _recalls(scene, stop).tolist())
        excess = first - second if scene.study.dataset.classes.positive else second - first
    return int(math.copysign(1, excess)) if abs(excess) >= EVEN_ERRORS - HAIR else 0
