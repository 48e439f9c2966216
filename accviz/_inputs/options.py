"""Check the numbers that users pass to a report's methods."""

import math
import numbers

import numpy as np

from accviz._arrays import Floats
from accviz._errors import InputError
from accviz._inputs.containers import unwrap
from accviz._inputs.numeric import read_numbers


def finite_number(value: object, argument: str) -> float:
    """Return an argument as a float, and refuse anything but one finite number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(argument, f"is {value!r}.", "Pass a finite number.")
    return float(value)


def share_argument(value: object, argument: str) -> float:
    """Return an argument as a float, and refuse it unless it is above 0 and at most 1."""
    number = finite_number(value, argument)
    if not 0 < number <= 1:
        example = number / 100 if 1 < number <= 100 else 0.8
        raise InputError(
            argument,
            f"is {value!r}, but it is a share: above 0 and at most 1.",
            f"For {100 * example:g}%, pass {example:g}.",
        )
    return number


def read_thresholds(thresholds: object) -> Floats:
    """Return one threshold, or a flat list of them, as a 1-D array of floats."""
    listed = [thresholds] if np.isscalar(thresholds) else thresholds
    values = read_numbers(unwrap(listed, "thresholds")).values.astype(np.float64)
    if values.ndim > 1 or not len(values) or np.isnan(values).any():
        raise InputError(
            "thresholds", "is empty, nested or has a gap.", "Pass a flat list of numbers."
        )
    return values
