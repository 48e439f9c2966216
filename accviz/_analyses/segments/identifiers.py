"""Detect columns of identifiers and free text.

A segment on such a column explains nothing, and its wording could leak personal data.
"""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Array, Floats
from accviz._data.dataset import MIN_ROWS
from accviz._inputs.labels.column_names import ID_NAME

# A column with no more values than this is a set of categories, unless it plainly names people.
FEW_VALUES = 20
# Categories have short names. Values that average more than either of these are prose.
MAX_CHARACTERS, MAX_WORDS = 40, 4.5
# If chance predicts this many repeated values, a measurement has none with probability exp(-8), or
# about 1 in 3,000. So a column with far fewer repeats is taken for serial numbers.
MIN_EXPECTED_REPEATS = 8
# Unique numbers of equal length, with this many digits or more, are account or phone numbers.
ACCOUNT_DIGITS = 7

# Column names that may be of people. They also fit "plan_name" and "is_customer", so they count
# only for a column with many values.
PERSONAL_NAME = re.compile(
    r"(?i)(name|phone|ssn|email|address|account|customer|client|user|patient|person|employee)"
    r"([\W_]?(no|nr|num|number|code|key))?$"
)
# Column names, in snake_case, that are of people however few the values.
_PERSON = "patient|customer|client|user|person|employee|member|student|applicant|doctor|nurse"
_PART = "first|last|full|given|family|middle|sur|fore|nick"
PERSONAL_KEY = re.compile(
    rf"^(name|patient|person|employee)$|(^|_)(({_PART})_?name|name_({_PART}))(_|$)"
    rf"|(^|_)({_PERSON}|account|card|national|tax)_?(name|id|no|nr|num|number|key)$"
)
# These words also occur in "phone_type" and "years_at_address", so the values must match `DETAIL`.
PERSONAL_DETAIL = re.compile(
    r"(^|_)(ssn|social_security|passport|iban|mrn|(tele|cell_?)?phone|tel|mobile|e_?mail|address"
    r"|dob|date_of_birth|birth_?date)\d*(_|$)"
)
# Four digits, an @, or a house number and its street.
DETAIL = re.compile(r"(\D*\d){4}|.*@|\d+\w?,? \w+ \w")
FLAG_VALUES = {"0", "1", "true", "false", "yes", "no", "y", "n", "t", "f", "none", "unknown"}
# Nine digits or more that are no date or range: a phone, card or social security number.
LONG_NUMBER = re.compile(r"(?!\d{4}-\d\d-\d\d|\d+ ?- ?\d+$)([+() -]*\d){9,}")
SERIAL = re.compile(r"(\D*\d){5}")  # five digits: a phone, account or customer number
ADDRESS_OR_HASH = re.compile(r"\S@\S+\.\w|[0-9a-fA-F-]{24}")


def is_numeric_identifier(name: Hashable, values: Array, sizes: Array) -> bool:
    """Return whether a numeric column looks like identifiers.

    `values` are sorted and distinct, and `sizes` says how many rows hold each.
    """
    kind = values.dtype.kind
    if len(values) <= FEW_VALUES:
        return _names_people(name, values.tolist())
    if kind in "mM" or (kind == "f" and not all(float(value).is_integer() for value in values)):
        return False
    is_long = abs(int(values[0])) >= 10 ** (ACCOUNT_DIGITS - 1)
    if ID_NAME.search(str(name)) or (is_long and PERSONAL_NAME.search(str(name))):
        return True
    n, repeats = len(values), float(np.maximum(sizes - 1, 0).sum())
    if repeats > n / 100:
        return False
    # Measurements such as incomes collide now and then, as birthdays do. Serial numbers never do.
    # n values that are spread evenly over a range collide about n² / (2 × range) times.
    spread = 2 * (int(values[3 * n // 4]) - int(values[n // 4]))
    expected_repeats = n * n / (2 * spread)
    if expected_repeats >= max(MIN_EXPECTED_REPEATS, 10 * repeats):
        return True
    fewest_digits, most_digits = (len(str(int(value))) for value in values[[0, -1]])
    return not repeats and values[0] > 0 and fewest_digits == most_digits >= ACCOUNT_DIGITS


def is_text_or_identifier(name: Hashable, examples: Sequence[object], sizes: Array) -> bool:
    """Return whether a categorical column looks like free text or identifiers.

    `examples` are some of its levels, and `sizes` says how many rows hold each of all its levels.
    """
    mostly_rare = sizes[sizes < MIN_ROWS].sum() > sizes.sum() / 2
    texts = [str(example) for example in examples]
    if _names_people(name, examples):
        return True
    if len(sizes) > FEW_VALUES and (
        mostly_rare
        or ID_NAME.search(str(name))
        or PERSONAL_NAME.search(str(name))
        or sum(bool(SERIAL.match(text)) for text in texts) > len(texts) / 2
    ):
        return True
    return bool(texts) and bool(
        np.mean([len(text) for text in texts]) > MAX_CHARACTERS
        or np.mean([len(text.split()) for text in texts]) > MAX_WORDS
        or np.mean([_is_contact(text) for text in texts]) >= 0.5
    )


def _names_people(name: Hashable, values: Sequence[object]) -> bool:
    """Return whether a column identifies people, by its name and values. "has_phone" does not."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", str(name)).strip("_").lower()
    texts = [str(value).lower().removesuffix(".0") for value in values]
    if PERSONAL_KEY.search(words) or words in ("ssn", "phone", "email", "address"):
        return not set(texts) <= FLAG_VALUES
    n_details = sum(bool(DETAIL.match(text)) for text in texts)
    return bool(PERSONAL_DETAIL.search(words)) and n_details > len(texts) / 2


def _is_contact(text: str) -> bool:
    return bool(ADDRESS_OR_HASH.search(text) or LONG_NUMBER.fullmatch(text))


def repeated_identifier(
    name: Hashable, column: "pd.Series[Any]", counts: Floats | None
) -> tuple[float, int] | None:
    """Return the numbers of rows and of distinct values, if a column looks like a cluster's id.

    It must be named like an identifier, and have many values, with two or more rows a value.
    """
    if not (ID_NAME.search(str(name)) or PERSONAL_NAME.search(str(name))):
        return None
    try:
        n_values = column.nunique()
    except TypeError:  # lists or dicts
        return None
    is_present = column.notna().to_numpy()
    n_rows = float(is_present.sum() if counts is None else np.round(counts @ is_present))
    return (n_rows, n_values) if n_values > FEW_VALUES and n_rows >= 2 * n_values else None


def is_private(level: object) -> bool:
    """Return whether one level of a categorical column looks like a comment or contact detail."""
    text = str(level)
    is_long = len(text) > 1.5 * MAX_CHARACTERS or len(text.split()) > 1.5 * MAX_WORDS
    return is_long or _is_contact(text)
