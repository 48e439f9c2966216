"""Each row's log loss, for rows in memory and for the queries of a lazy engine alike."""

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from accviz._arrays import Floats

if TYPE_CHECKING:
    from narwhals import Expr

Column = TypeVar("Column", Floats, "Expr")


def log_loss(probability_of_truth: Column, dtype: np.dtype[Any]) -> Column:
    """Return -log(p) for each row, where p is the probability that its true class was given.

    As in scikit-learn, p is first clipped to [eps, 1 - eps], where eps is the machine precision
    of the scores' `dtype`. So a confident error has a large loss, and not an infinite one.
    """
    eps = float(np.finfo(dtype).eps)
    clipped = probability_of_truth.clip(eps, 1 - eps)
    if isinstance(clipped, np.ndarray):
        return np.asarray(np.negative(np.log(clipped, out=clipped), out=clipped))
    return 0.0 - clipped.log()
