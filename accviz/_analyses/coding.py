"""Notice truth and predictions that name the same classes by different labels."""

import numpy as np

from accviz._arrays import Label
from accviz._counts.interface import Confusion
from accviz._inputs.dataset import Dataset


def miscoded_labels(dataset: Dataset, confusion: Confusion) -> tuple[set[Label], set[Label]] | None:
    """Give the true and the predicted labels, if they look like two codes for the same classes."""
    classes = dataset.classes
    if dataset.task == "multilabel" or dataset.predicted is None or classes.declared:
        return None
    if dataset.scores is not None and set(classes.columns) >= set(classes.labels):
        return None  # the model scores every class, so it knows them all
    true, predicted = (
        {classes.labels[position] for position in np.flatnonzero(tally.rows[:, 0])}
        for tally in (confusion.support, confusion.flagged)
    )
    return (true, predicted) if _coded_differently(true, predicted, len(classes)) else None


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
