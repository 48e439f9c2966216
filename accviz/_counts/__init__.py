"""Count right and wrong answers at any threshold, behind one interface for every task."""

import numpy as np
from scipy import special

from accviz._arrays import Floats, Mask
from accviz._counts.binary import BinaryCounter
from accviz._counts.interface import Counter, Decisions
from accviz._counts.multiclass import FloorCounter, LabelCounter
from accviz._counts.multilabel import LabelSetCounter, MultilabelCounter
from accviz._counts.ranking import reproducing_range
from accviz._data.dataset import Dataset, ScoreMatrix


def counter_for(dataset: Dataset) -> Counter:
    """Choose how to count. Scores get a slider, unless no threshold gives the predictions."""
    scores, predicted = dataset.scores, dataset.predicted
    if scores is None or dataset.awaits_threshold:
        has_slider = False
    elif predicted is None or dataset.task == "multiclass":
        has_slider = True
    else:
        above, at_most = reproducing_range(dataset)
        has_slider = bool(above < at_most)
    if dataset.task == "multilabel":
        return MultilabelCounter(dataset) if has_slider else LabelSetCounter(dataset)
    if not has_slider:
        return LabelCounter(dataset)
    return BinaryCounter(dataset) if dataset.task == "binary" else FloorCounter(dataset)


def error_risks(dataset: Dataset, decisions: Decisions) -> tuple[Floats | None, dict[str, Mask]]:
    """Give how sure the scores are of each answer, and the rows open to each kind of error."""
    scores, everywhere = dataset.scores, {"errors": np.ones(len(dataset.true), bool)}
    if scores is None:
        return None, {}
    values = scores.values.astype(np.float64)
    if dataset.task == "multiclass":
        if scores.kind == "margin" and isinstance(scores.detail, ScoreMatrix):
            values -= special.logsumexp(scores.detail.values, axis=1)  # sure only beside the rest
        return values, everywhere
    if dataset.task == "multilabel":  # the chance that every label is right, were they independent
        chances = values.clip(0, 1) if scores.kind == "probability" else special.expit(values)
        return np.where(decisions.predicted, chances, 1 - chances).prod(axis=1), everywhere
    flagged = decisions.predicted == dataset.classes.positive
    return np.where(flagged, values, -values), {"misses": ~flagged, "false alarms": flagged}
