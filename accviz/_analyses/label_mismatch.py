"""Notice truth and predictions that name the same classes by different labels."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from accviz._arrays import Floats, Integers, Label
from accviz._counts.interface import Confusion
from accviz._data.cells import Cells
from accviz._data.dataset import Dataset
from accviz._inputs.labels.label_hints import normalize_spelling, spelt_alike
from accviz._inputs.labels.stray_answers import find_stray_answers
from accviz._metrics.table import Metrics
from accviz._stats.distributions import binomial_log_likelihood_ratio

# A renaming must gain this much balanced accuracy, and half as much accuracy. A model that it does
# not help has at most this chance of seeming helped, over all the renamings that there are.
RENAMING_GAIN, RENAMING_RISK = 0.2, 1e-3


class Renaming(NamedTuple):
    """What the model would score if predicted classes were renamed, and the largest such change."""

    accuracy: float
    true: int
    predicted: int


def better_renaming(metrics: Metrics, cells: Callable[[], Cells]) -> Renaming | None:
    """Match each true class to the predicted one that holds most of it, if that is far better."""
    support, now = metrics.confusion.support[:, 0], float(metrics.value("balanced_accuracy")[0])
    is_present = support.weight > 0
    k = int(is_present.sum())
    if k < 2 or not now <= 1 - RENAMING_GAIN:
        return None
    true, predicted, weights = _one_to_one(cells(), support.weight)
    balanced = float((weights / support.weight[true]).sum() / k)
    accuracy = float(weights.sum() / support.weight.sum())
    without = max(now, 1 / k)
    gains = balanced - without, 2 * (accuracy - float(metrics.value("accuracy")[0]))
    if min(gains) < RENAMING_GAIN:
        return None
    # Chernoff's bound on the p-value of one renaming, with Bonferroni's correction for them all.
    sizes = metrics.design.minimum_size(support)[is_present]
    size = min(k**2 / (1 / sizes).sum(), metrics.design.minimum_size(support.sum()))
    log_renamings = math.lgamma(len(is_present) + 1) - math.lgamma(len(is_present) - k + 1)
    if size * binomial_log_likelihood_ratio(balanced, 1, without) < log_renamings - np.log(
        RENAMING_RISK
    ):
        return None
    largest = np.where(true != predicted, weights, -1).argmax()
    return Renaming(accuracy, int(true[largest]), int(predicted[largest]))


def _one_to_one(cells: Cells, support: Floats) -> tuple[Integers, Integers, Floats]:
    """Take each row's largest cell, and keep the largest of those in each column."""
    true, predicted = np.divmod(cells.cell, cells.shape[1])
    chosen = np.flatnonzero((predicted < len(support)) & (cells.value > 0))
    chosen = chosen[np.argsort(-cells.value[chosen] / support[true[chosen]], kind="stable")]
    for keys in (true, predicted):
        chosen = chosen[np.sort(np.unique(keys[chosen], return_index=True)[1])]
    return true[chosen], predicted[chosen], cells.value[chosen]


def stray_answers(dataset: Dataset, confusion: Confusion) -> Integers:
    """Return the classes that look like stray answers.

    Such text is set apart when it is read. Numbers are not, since they may well be classes.
    """
    support, flagged = confusion.support.rows[:, 0], confusion.flagged.rows[:, 0]
    unseen = np.flatnonzero((support == 0) & (flagged > 0))
    is_known = dataset.knows_its_classes or dataset.task == "multilabel" or dataset.classes.off_list
    if is_known or not 0 < flagged[unseen].sum() < support.sum() / 2:
        return unseen[:0]
    true: dict[Label, float] = {int(i): support[i] for i in np.flatnonzero(support)}
    predicted: dict[Label, float] = {int(i): flagged[i] for i in unseen}
    return np.array(find_stray_answers(true, predicted), int)


class RespeltAnswer(NamedTuple):
    """An answer outside the classes that differs from one only by case, spaces or stray marks."""

    answer: Label
    position: int  # of that class
    rows: float


def rows_by_answer(dataset: Dataset) -> dict[Label, float]:
    """Count the rows of each answer outside the classes."""
    classes = dataset.classes
    if not classes.off_list or dataset.predicted is None:
        return {}
    rows = dataset.tally_by(dataset.predicted, len(classes) + len(classes.off_list)).rows
    return dict(zip(classes.off_list, rows[len(classes) :].tolist(), strict=True))


def respelt_answers(dataset: Dataset) -> list[RespeltAnswer]:
    """List the answers outside the classes that are spelt almost as a class's label or name."""
    classes, answers = dataset.classes, rows_by_answer(dataset)
    position_of = {
        normalize_spelling(str(text)): position
        for texts in ((classes.names, classes.labels) if answers else ())
        for position, text in enumerate(texts)
    }
    return [
        RespeltAnswer(answer, position, rows)
        for answer, rows in answers.items()
        if (position := position_of.get(normalize_spelling(str(answer)))) is not None
    ]


def respelt_labels(
    dataset: Dataset, answers: Sequence[RespeltAnswer], confusion: Confusion
) -> tuple[Label, Label] | None:
    """Find two classes that are spelt alike, or a class that the model usually spells otherwise.

    A user who lists both spellings in `classes=` means them as two classes.
    """
    classes = dataset.classes
    if not classes.declared and (pair := spelt_alike(classes.labels)):
        return pair
    respelt = np.zeros(len(classes))
    for answer, position, rows in sorted(answers, key=lambda answer: answer.rows):
        respelt[position] += rows
        if respelt[position] > confusion.flagged.rows[position, 0]:
            return classes.labels[position], answer
    return None


def miscoded_labels(dataset: Dataset, confusion: Confusion) -> tuple[set[Label], set[Label]] | None:
    """Return the true and predicted labels, if they look like two codes for the same classes."""
    classes = dataset.classes
    is_declared = classes.declared and not classes.off_list
    if dataset.task == "multilabel" or dataset.predicted is None or is_declared:
        return None
    if dataset.has_class_scores and set(classes.columns) >= set(classes.labels):
        return None  # the model scores every class, so it knows them all
    true, listed = (
        {classes.labels[position] for position in np.flatnonzero(tally.rows[:, 0])}
        for tally in (confusion.support, confusion.flagged)
    )
    if listed and any(isinstance(answer, str) for answer in classes.off_list):
        return None  # a model that knows some classes, and has words of its own
    predicted = listed | set(classes.off_list)
    n_labels = len(classes) + len(classes.off_list)
    return (true, predicted) if _coded_differently(true, predicted, n_labels) else None


def _coded_differently(true: set[Label], predicted: set[Label], n_classes: int) -> bool:
    if predicted <= true or n_classes == 2:
        return False
    if true.isdisjoint(predicted) or (len(true) == 2 and len(predicted) <= 2):
        return True
    strays = predicted - true
    if not all(isinstance(label, int) for label in strays):
        return len(strays) > len(predicted) / 2 and len(true - predicted) > len(true) / 2
    # Counting from 0 against counting from 1.
    is_run = len(true) > 1 and int(max(true)) - int(min(true)) == len(true) - 1
    return is_run and any({int(label) + shift for label in predicted} <= true for shift in (1, -1))
