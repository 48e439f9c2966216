"""The figures and curves that stand for each task, on the page and in the plot alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from accviz._analyses.findings import Scene
from accviz._arrays import Array
from accviz._metrics.titles import TITLES, title_of
from accviz._tally import Tally, ratio
from accviz._wording import amount, percent, quoted

# The curves along the threshold. The last of each task is shown only on request.
LINES = {
    "binary": ("accuracy", "balanced_accuracy", "recall", "precision", "f1"),
    "multiclass": ("accuracy", "balanced_accuracy", "coverage", "f1_macro"),
    "multilabel": ("accuracy", "jaccard_samples", "f1_micro", "hamming_loss"),
}


@dataclass(frozen=True)
class Headline:
    """One headline figure, at each stop of a scene."""

    metric: str
    title: str
    rows: Array  # how many rows the figure rests on
    caption: Callable[[int], str]
    tick: Array | None = None  # what knowing nothing would score


def headlines(scene: Scene, shorten: Callable[[str], str] = str) -> list[Headline]:
    """Choose the headline figures. `shorten` fits a class's name to the room that there is."""
    metrics, dataset = scene.metrics, scene.study.dataset
    counts, rows, classes = metrics.confusion, metrics.value("n"), dataset.classes

    def plain(metric: str, caption: str) -> Headline:
        return Headline(metric, TITLES[metric], rows, lambda _: caption)

    def of_accepted(caption: Callable[[int], str]) -> Callable[[int], str]:
        return lambda stop: caption(stop) if scene.has_rows(stop) else "no rows are accepted"

    @of_accepted
    def baseline(stop: int) -> str:
        answer = "the commonest set"
        if dataset.task != "multilabel":
            answer = f"always {quoted(shorten(classes.names[counts.commonest[stop]]))}"
        return f"{answer} scores {scene.headline('baseline_accuracy', stop)}"

    title = title_of("accuracy", dataset.task)
    accuracy = Headline("accuracy", title, rows, baseline, metrics.value("baseline_accuracy"))
    if dataset.task == "multilabel":
        return [
            accuracy,
            plain("jaccard_samples", "overlap with the true labels"),
            plain("f1_micro", "over all labels of all rows"),
            plain("hamming_loss", "of single answers are wrong"),
        ]

    chance = ratio(1, metrics.n_present)

    @of_accepted
    def by_chance(stop: int) -> str:
        return f"chance scores {percent(chance[stop], int(chance[stop] < 0.01))}"

    balanced = Headline(
        "balanced_accuracy",
        TITLES["balanced_accuracy"],
        rows,
        by_chance,
        chance,
    )
    if classes.positive is not None:
        name = quoted(shorten(classes.names[classes.positive]))
        return [accuracy, balanced, *_of_positive_class(scene, name)]
    chosen = [accuracy, balanced, plain("f1_macro", "every class counts the same")]
    if counts.deferred is not None:
        everyone = counts.total + counts.deferred.sum()
        caption = _part_of(counts.total, everyone, "accepted")
        chosen.append(Headline("coverage", TITLES["coverage"], everyone.rows, caption))
    return chosen


def histogram_names(scene: Scene) -> tuple[str, str]:
    """Name the rows that belong above the threshold, and the rest."""
    dataset = scene.study.dataset
    if (positive := dataset.classes.positive) is not None:
        names = dataset.classes.names
        return f"true {names[positive]}", f"true {names[1 - positive]}"
    if dataset.task == "multilabel":
        return "label applies", "does not apply"
    return "right answers", "errors"


def _of_positive_class(scene: Scene, name: str) -> list[Headline]:
    cells, total = scene.metrics.binary, scene.metrics.confusion.total
    true, flagged = cells["tp"] + cells["fn"], cells["tp"] + cells["fp"]
    # Flagging at random finds as large a share as it flags, as precisely as the class is common.
    return [
        Headline(
            metric,
            f"{TITLES[metric]} of {name}",
            whole.rows,
            _part_of(cells["tp"], whole, words),
            ratio(other.weight, total.weight),
        )
        for metric, whole, other, words in (
            ("recall", true, flagged, "found"),
            ("precision", flagged, true, "flagged are right"),
        )
    ]


def _part_of(part: Tally, whole: Tally, words: str) -> Callable[[int], str]:
    parts, wholes = part.weight.tolist(), whole.weight.tolist()
    suffix = ", by weight" if whole.weighted else ""
    return lambda stop: f"{amount(parts[stop])} of {amount(wholes[stop])} {words}{suffix}"
