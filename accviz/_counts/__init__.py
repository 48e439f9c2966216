"""Count right and wrong answers at any threshold, behind one interface for every task.

Start with `interface.py`. A *counter* turns a dataset into a `Confusion`: each class's true
positives, false negatives and false positives at some thresholds. There are five counters:

==========  =================  =====================
Task        Predictions only   With a threshold
==========  =================  =====================
binary      `LabelCounter`     `BinaryCounter`
multiclass  `LabelCounter`     `FloorCounter`
multilabel  `LabelSetCounter`  `MultilabelCounter`
==========  =================  =====================

No interval is worked out here. The counters supply what `_metrics` and `_stats` need for one:

- Every count is a `Tally` of rows, weight and squared weight. For a proportion such as recall,
  TP / (TP + FN), those sums give the estimate and the effective sample size of its interval.
- For a smooth function of many counts, such as macro-averaged recall, `Confusion.delta_variance`
  gives the variance by the delta method.
- With `groups=`, a tally can also split its weight by cluster, so that an interval can allow for
  rows that are not independent.
"""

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
    """Return the counter for a dataset's task.

    Scores get a counter with a threshold, unless predictions were passed too and no threshold
    reproduces them.
    """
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
    """Return the model's confidence in each row's answer, and which rows can be each kind of error.

    Confidence is higher where the model is surer, and serves only to order the rows. The masks are
    keyed by the kind of error: in a binary task, only an unflagged row can be a miss, and only a
    flagged one a false alarm. Without scores, the result is `(None, {})`.
    """
    scores, any_row = dataset.scores, {"errors": np.ones(len(dataset.true), bool)}
    if scores is None:
        return None, {}
    values = scores.values.astype(np.float64)
    if dataset.task == "multiclass":
        if scores.kind == "margin" and isinstance(scores.detail, ScoreMatrix):
            # A logit shows confidence only relative to the others, so take the log-softmax.
            values -= special.logsumexp(scores.detail.values, axis=1)
        return values, any_row
    if dataset.task == "multilabel":  # P(every label is right), taking labels as independent
        probabilities = values.clip(0, 1) if scores.kind == "probability" else special.expit(values)
        return np.where(decisions.predicted, probabilities, 1 - probabilities).prod(axis=1), any_row
    flagged = decisions.predicted == dataset.classes.positive
    return np.where(flagged, values, -values), {"misses": ~flagged, "false alarms": flagged}
