"""Read what each outcome of a binary decision costs."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from accviz._arrays import Floats, Integers, Mask
from accviz._data.dataset import Dataset
from accviz._errors import InputError, listing, suggestion
from accviz._inputs.alignment import indexes_disagree
from accviz._inputs.containers import is_unnamed, unwrap
from accviz._inputs.numeric import read_numbers
from accviz._inputs.options import finite_number
from accviz._text.phrases import Argument, InPython, Keyword

Price: TypeAlias = float | Floats  # one number for all rows, or one for each row
GivenPrice: TypeAlias = "Price | str | pd.Series[float]"  # text is the name of a feature

# The confusion matrix's cells for each true class: first where it is flagged, then where it is not.
OF_POSITIVES, OF_NEGATIVES = ("tp", "fn"), ("fp", "tn")
CELLS = ("fn", "fp", "tp", "tn")
# A review zone also prices the review of a row, of either class. It has a cell for each class.
REVIEW, REVIEWED_POSITIVE, REVIEWED_NEGATIVE = "review", "reviewed positive", "reviewed negative"

# What stands for a column of prices in records, rules and pages, none of which holds a row.
PER_ROW = "per row"

# Intervals cube the prices and sum them.
LARGEST_PRICE = 1e50

EXAMPLE_PRICES = InPython('{"fn": 10, "fp": 1}', Keyword("cost", {"fn": 10, "fp": 1}))


@dataclass(frozen=True)
class Prices:
    """The price of each cell of a binary confusion matrix. A negative price is a gain.

    `of_cell` has all four cells, and for a zone `REVIEW`. Its arrays line up with the rows that the
    dataset kept. `given` has only the cells that the user priced, as they were passed.
    """

    of_cell: Mapping[str, Price] = field(repr=False, compare=False)
    given: Mapping[str, GivenPrice] = field(repr=False, compare=False)  # copies of the user's
    digest: str  # a hash of `of_cell`, by which prices are compared

    @property
    def described(self) -> dict[str, float | str]:
        """The prices that were given, with `PER_ROW` in place of each array."""
        return {
            cell: price if isinstance(price, float | str) else PER_ROW
            for cell, price in self.given.items()
        }

    @property
    def columns(self) -> list[Floats]:
        """The prices that are arrays, with a value for each row."""
        return [price for price in self.of_cell.values() if isinstance(price, np.ndarray)]

    def without_review(self) -> Prices:
        """Return the prices of the four cells that one threshold fills."""
        return replace(self, of_cell={cell: self.of_cell[cell] for cell in CELLS})

    def take(self, rows: Integers) -> Prices:
        """Return the prices of the rows at these positions."""
        kept = {
            cell: price[rows] if isinstance(price, np.ndarray) else price
            for cell, price in self.of_cell.items()
        }
        return replace(self, of_cell=kept)


def is_of_positives(cell: str) -> bool:
    """Return whether a cell holds rows of the positive class."""
    return cell in (*OF_POSITIVES, REVIEWED_POSITIVE)


def rows_of_true_class(cell: str, dataset: Dataset) -> Mask:
    """Return a mask of the rows that can fall into a cell: the positives for "tp" and "fn"."""
    return np.asarray((dataset.true == dataset.classes.positive) == is_of_positives(cell))


def read_prices(cost: object, dataset: Dataset, cells: tuple[str, ...] = CELLS) -> Prices:
    """Return `cost` as checked prices, with any columns lined up with the dataset's rows."""
    if isinstance(cost, Prices):
        return cost
    cure = "Give the price of a miss and of a false alarm, such as ", EXAMPLE_PRICES, "."
    if not isinstance(cost, Mapping):
        raise InputError("cost", f"is a {type(cost).__name__}.", cure)
    for cell in cost:
        if cell not in cells:
            zone = InPython(
                "To put a price on reviews, call review_zone." if cell == REVIEW else ""
            )
            raise InputError("cost", f"cannot price {cell!r}.", suggestion(cell, cells), zone)
    if any(set(pair).isdisjoint(cost) for pair in (OF_POSITIVES, OF_NEGATIVES)):
        raise InputError(
            "cost", ("prices only ", InPython(str(list(cost)), listing(cost)), "."), cure
        )
    given = {cell: _copy_price(cell, price, dataset) for cell, price in cost.items()}
    of_cell = {cell: _align_price(cell, given.get(cell, 0.0), dataset) for cell in cells}
    if not any(_prices_differ(of_cell, *pair, dataset) for pair in (OF_POSITIVES, OF_NEGATIVES)):
        raise InputError(
            "cost",
            "is the same whatever is flagged, so no threshold is best.",
            ("Give an error a higher price than a correct prediction, as in ", EXAMPLE_PRICES, "."),
        )
    digest = hashlib.sha256(b"".join(np.asarray(price).tobytes() for price in of_cell.values()))
    return Prices(of_cell=of_cell, given=given, digest=digest.hexdigest())


def _prices_differ(of_cell: Mapping[str, Price], first: str, second: str, dataset: Dataset) -> bool:
    """Tell whether two cells of one class differ in price, for any row of that class."""
    differ = np.not_equal(of_cell[first], of_cell[second])
    return bool(np.any(differ[rows_of_true_class(first, dataset)] if differ.ndim else differ))


def _copy_price(cell: str, price: Any, dataset: Dataset) -> GivenPrice:
    """Check one cell's price, and return a copy in the form that the user passed it."""
    argument = f"cost[{cell!r}]"
    if isinstance(price, str):
        return str(price)
    if not pd.api.types.is_list_like(price):
        return finite_number(price, argument)
    rows = dataset.require_rows(argument, ", with a price per row,")
    values = _read_column(price, argument)
    if len(values) != rows.given_length:
        expected = Argument("y_true"), f" has {rows.given_length:,} rows."
        raise InputError(
            argument,
            (f"has {len(values):,} prices and ", expected),
            "Pass one price per row, or one number for all.",
        )
    price = price.iloc[:, 0] if isinstance(price, pd.DataFrame) else price
    if isinstance(price, pd.Series):
        index = price.index if rows.places is None else price.index[rows.places]
        is_numbering = rows.places is not None and is_unnamed(price.index)
        if not is_numbering and indexes_disagree(rows.index, index):
            raise InputError(
                argument,
                "and the report's rows differ in their index or its order, but rows are paired by "
                "position.",
                "Align it with .loc, or if its order is right, pass .to_numpy().",
            )
        return pd.Series(values, price.index.copy(deep=True), name=price.name)
    return values


def _read_column(container: Any, argument: str) -> Floats:
    values = read_numbers(unwrap(container, argument)).values.astype(np.float64)
    if values.ndim > 1:
        raise InputError(argument, f"has {values.shape[1]} columns.", "Pass one price per row.")
    return values


def _align_price(cell: str, given: GivenPrice, dataset: Dataset) -> Price:
    """Return one cell's price as a number, or as an array for the rows that the dataset kept.

    An array is 0 in the rows of the other class, whatever the user passed there.
    """
    argument = f"cost[{cell!r}]"
    if isinstance(given, str):
        price: Price = _read_column(_feature(given, argument, dataset), argument)
    elif isinstance(given, float):
        price = given
    else:
        places = dataset.require_rows(argument).places
        price = np.asarray(given)[slice(None) if places is None else places]
    if isinstance(price, np.ndarray):
        price = price if cell == REVIEW else np.where(rows_of_true_class(cell, dataset), price, 0)
        if n_gaps := np.count_nonzero(np.isnan(price)):
            cause = f"is missing for {n_gaps:,} of the rows that it applies to."
            raise InputError(argument, cause, "Fill in the missing values.")
    if np.abs(price).max() > LARGEST_PRICE:
        raise InputError(argument, f"reaches {np.abs(price).max():.3g}.", "Use a larger unit.")
    return price


def _feature(name: str, argument: str, dataset: Dataset) -> pd.Series[Any]:
    """Return the feature that a price names, or else the frame's column."""
    rows = dataset.require_rows(argument, ", with a price per row,")
    features = rows.features
    for table in (features, rows.prices):
        if table is not None and name in table:
            return table[name]
    cause, pass_it = (
        f"is {name!r}, which is not a feature.",
        ("Pass that column in ", Keyword("features")),
    )
    if dataset.origin.rule is not None:
        cause = f"is the column {name!r}, which these rows do not have."
        cure = pass_it, ", or the prices themselves in ", Keyword("goal"), "."
        raise InputError(argument, cause, cure)
    if features is not None:
        raise InputError(argument, cause, suggestion(name, features.columns))
    raise InputError(
        argument, cause, (pass_it, InPython(", or pass the prices themselves", ""), ".")
    )
