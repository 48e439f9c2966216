"""Count right and wrong answers at any threshold, behind one interface for every task."""

from accviz._counts.binary import BinaryCounter
from accviz._counts.interface import Counter
from accviz._counts.multiclass import FloorCounter, LabelCounter
from accviz._counts.multilabel import LabelSetCounter, MultilabelCounter
from accviz._counts.ranking import reproducing_range
from accviz._inputs.dataset import Dataset


def counter_for(dataset: Dataset) -> Counter:
    """Choose how to count. Scores get a slider, unless no threshold gives the predictions."""
    scores, predicted = dataset.scores, dataset.predicted
    if scores is None:
        has_slider = False
    elif predicted is None or dataset.task == "multiclass":
        has_slider = True
    else:
        above, at_most = reproducing_range(dataset)
        has_slider = above < at_most
    if dataset.task == "multilabel":
        return MultilabelCounter(dataset) if has_slider else LabelSetCounter(dataset)
    if not has_slider:
        return LabelCounter(dataset)
    return BinaryCounter(dataset) if dataset.task == "binary" else FloorCounter(dataset)
