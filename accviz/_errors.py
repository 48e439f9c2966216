"""The one exception that accviz raises on purpose, and its one warning."""

import difflib
from collections.abc import Iterable
from typing import Any

from accviz._text.phrases import PYTHON, Argument, Interface, Phrase, Sentences


class _InputProblem(Exception):
    """The argument at fault, the cause and the cures, as data that each interface words.

    The cause continues a sentence that starts with the argument's name, as in "is empty." or
    "=0.9 is out of reach." A cure is a sentence that says what to do.
    """

    def __init__(self, argument: str | None, cause: Phrase = "", *cures: Phrase) -> None:
        self.argument, self.cause, self.cures = argument, cause, cures
        super().__init__(self.worded(PYTHON))

    def worded(self, interface: Interface) -> str:
        """Return the message for one interface, without the cures that cannot be followed there."""
        subject = self.argument and (interface.words(Argument(self.argument)) or self.argument)
        cause = interface.words(self.cause) or PYTHON.words(self.cause)
        space = " " * bool(subject and cause and not cause.startswith((",", "=")))
        return interface.words(Sentences((subject or "", space, cause), *self.cures))

    def __reduce__(self) -> tuple[Any, ...]:
        """Keep the parts when a worker process sends the error back."""
        return type(self), (self.argument, self.cause, *self.cures), vars(self)


class InputError(_InputProblem, ValueError):
    """Bad input, a goal out of reach, or a question that this report cannot answer.

    Attributes
    ----------
    argument : str or None
        The name of the argument at fault, where the message opens with one.

    Examples
    --------
    >>> from accviz import InputError, Report
    >>> try:
    ...     Report([0, 1], [0.17, 0.83])
    ... except InputError as error:
    ...     print(error)
    y_pred contains fractions such as 0.17, which look like probabilities. Pass them as y_score=.
    """

    __module__ = "accviz"


class InputWarning(_InputProblem, UserWarning):
    """Input that accviz accepts, though it may not be what the user meant."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Return the reprs of the first `most` values, and how many more there are."""
    items = list(values)
    shown = ", ".join(map(repr, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggestion(wrong: object, choices: Iterable[object], most: int = 20) -> str:
    """Return a hint that names the choice nearest to `wrong`, if any is, and lists the choices."""
    options = list(choices)
    by_spelling = {str(option).strip().casefold(): option for option in options}
    near = difflib.get_close_matches(str(wrong).strip().casefold(), by_spelling, n=1)
    guess = f"Did you mean {by_spelling[near[0]]!r}? " if near else ""
    return f"{guess}Choose from {listing(options, most)}."


def check_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Raise an `InputError` if the argument `name` has a value that is not one of `choices`."""
    options = list(choices)
    if not any(isinstance(value, type(option)) and value == option for option in options):
        raise InputError(name, f"cannot be {value!r}.", suggestion(value, options))
