"""The one exception that accviz raises on purpose."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input, a goal out of reach, or a question that this report cannot answer.

    Examples
    --------
    >>> from accviz import InputError, Report
    >>> try:
    ...     Report([0, 1], [0.17, 0.83])
    ... except InputError as error:
    ...     print(error)
    y_pred holds fractions such as 0.17, which look like probabilities. Pass them as y_score=.
    """

    __module__ = "accviz"


def listing(values: Iterable[object], most: int = 8) -> str:
    """Spell out the first few values, as they would be typed in Python."""
    items = list(values)
    shown = ", ".join(repr(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggestion(wrong: object, choices: Iterable[object], most: int = 20) -> str:
    """Name the choice nearest to a wrong one, if any is near, and then list the choices."""
    options = list(choices)
    by_spelling = {str(option).strip().casefold(): option for option in options}
    near = difflib.get_close_matches(str(wrong).strip().casefold(), by_spelling, n=1)
    guess = f"Did you mean {by_spelling[near[0]]!r}? " if near else ""
    return f"{guess}Choose from {listing(options, most)}."


def check_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Refuse an option that is not one of its choices."""
    options = list(choices)
    if not any(isinstance(value, type(option)) and value == option for option in options):
        raise InputError(f"{name} cannot be {value!r}. {suggestion(value, options)}")
