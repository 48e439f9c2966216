"""Read which rows belong together: to one patient, one user, one day."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from accviz._arrays import Integers, Mask
from accviz._errors import InputError
from accviz._inputs.containers import unwrap


@dataclass(frozen=True)
class Groups:
    """Each row's group, as its position among the sorted group names, or -1 if it is missing."""

    codes: Integers
    argument: str = "groups"

    def __len__(self) -> int:
        return len(self.codes)

    def missing(self) -> Mask:
        """Return a mask of the rows with no group."""
        return self.codes < 0

    def take(self, rows: Integers) -> Groups:
        """Return only the rows at these positions."""
        return Groups(self.codes[rows])


def read_groups(container: object) -> Groups:
    """Read `groups=`, and number the groups in a way that does not depend on the order of rows."""
    column = unwrap(container, "groups")
    if column.is_matrix:
        raise InputError(
            "groups",
            "has several values per row.",
            "Pass one value per row. To group by several columns, use "
            "frame.groupby(columns).ngroup().",
        )
    # A categorical would be sorted by its categories, which may come in the order of the rows.
    is_categorical = isinstance(column.values, pd.Categorical)
    names = np.asarray(column.values) if is_categorical else column.values
    try:
        codes, _ = pd.factorize(names, sort=True)  # type: ignore[arg-type]
    except TypeError as error:
        raise InputError(
            "groups",
            f"contains values that cannot be compared and sorted ({error}).",
            "Pass numbers, text or dates, all of one kind.",
        ) from error
    return Groups(codes)
