"""Reweight a binary task's classes to the shares that they have where the model is used."""

from dataclasses import replace

import numpy as np

from accviz._data.dataset import Dataset, Reweighting
from accviz._data.tally import Tally, tally_by
from accviz._errors import InputError
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._inputs.options import share_argument
from accviz._text.phrases import Keyword

# A rarer class is lost in the rounding of sums over both.
MIN_CLASS_SHARE = 1e-9


def check_prevalence(prevalence: object) -> float:
    """Return `prevalence=` as a float, and refuse a share too near to 0 or 1."""
    share = share_argument(prevalence, "prevalence")
    if not MIN_CLASS_SHARE <= share <= 1 - MIN_CLASS_SHARE:
        raise InputError(
            "prevalence",
            f"is {prevalence!r}, which gives one class almost no weight.",
            "Pass the fraction of all rows that are positive, such as 0.02.",
        )
    return share


def at_prevalence(dataset: Dataset, prevalence: object) -> Dataset:
    """Return the dataset reweighted so that the positives hold the share `prevalence`.

    The new weights add up to the number of rows. With `prevalence=None`, nothing changes.
    """
    if prevalence is None:
        return dataset
    share = check_prevalence(prevalence)
    if dataset.task != "binary" and dataset.classes.positive is not None:
        or_scores = ", or pass the positive class's scores as ", Keyword("y_score"), "."
        cure = "Leave out ", Keyword("confidence"), or_scores
        raise InputError("prevalence", "cannot be combined with a confidence threshold.", cure)
    if dataset.task != "binary":
        raise InputError(
            "prevalence",
            f"needs a binary task, and this task is {dataset.task}.",
            ("Leave it out, or weight the classes with ", Keyword("sample_weight"), "."),
        )
    if dataset.classes.off_list:
        raise InputError(
            "prevalence",
            "cannot be combined with predictions outside the classes.",
            "Replace those predictions with the negative class's label.",
        )
    refuse_ambiguous_positive(dataset, "prevalence")
    is_positive = (dataset.true == dataset.classes.positive).astype(np.intp)
    by_class = tally_by(is_positive, 2, dataset.weights)
    if not by_class.weight.all():
        raise InputError(
            "prevalence",
            "needs true rows of both classes, and one class has none, or none with any weight.",
            "Evaluate a sample that has both.",
        )
    factors = np.array([1 - share, share]) * by_class.rows.sum() / by_class.weight
    weights = dataset.weights or Tally.of_rows(np.broadcast_to(1.0, len(is_positive)))
    return replace(
        dataset,
        weights=weights.times(factors[is_positive]),
        reweighting=Reweighting(share, tuple(factors.tolist()), dataset.weighted),
    )
