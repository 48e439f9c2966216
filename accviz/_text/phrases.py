"""Sentences that mention arguments, kept as parts so that each interface can word them.

A user of Python is told to pass `missing="drop"`, and a user of the command line `--missing drop`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Argument:
    """An argument that the user has passed, such as `y_score`."""

    name: str


@dataclass(frozen=True)
class Keyword:
    """An argument to pass, as in `classes=`, or with a value, as in `pos_label='bad'`."""

    name: str
    value: object = ...


@dataclass(frozen=True)
class InPython:
    """Words that apply only in Python, and the words to use `otherwise`, on the command line.

    If `otherwise` is None, the command line leaves out the whole sentence.
    """

    words: Phrase
    otherwise: Phrase | None = None


@dataclass(frozen=True)
class OnCommandLine:
    """Words that apply only on the command line, or only in one of its commands."""

    words: Phrase
    command: str | None = None


@dataclass(frozen=True, init=False)
class Sentences:
    """Several sentences, each of which an interface words or leaves out by itself."""

    sentences: tuple[Phrase, ...]

    def __init__(self, *sentences: Phrase) -> None:
        object.__setattr__(self, "sentences", tuple(filter(None, sentences)))

    def __bool__(self) -> bool:
        return bool(self.sentences)


# The parts of a tuple are joined with nothing between them. Plain text is the same everywhere.
Phrase: TypeAlias = (
    str | Argument | Keyword | InPython | OnCommandLine | Sentences | tuple["Phrase", ...]
)

# These arguments take one of a few fixed words, which the manual writes in double quotes.
_TAKE_A_CHOICE = frozenset({"maximize", "missing", "response_method", "score_kind", "task"})


class Interface:
    """Words phrases for a user of Python. The command line has a subclass."""

    has_python = True
    command = ""

    def argument(self, name: str) -> str | None:
        """Return the name of an argument, or None if this interface has no such argument."""
        return name

    def keyword(self, name: str, value: object) -> str | None:
        """Return how an argument is passed, or None if it cannot be. `...` stands for no value."""
        if value is ...:
            return f"{name}="
        return f'{name}="{value}"' if name in _TAKE_A_CHOICE else f"{name}={value!r}"

    def words(self, phrase: Phrase) -> str:
        """Return a phrase as text, which is empty if some part does not apply in this interface."""
        return self._words(phrase) or ""

    def _words(self, phrase: Phrase | None) -> str | None:
        match phrase:
            case Argument(name):
                return self.argument(name)
            case Keyword(name, value):
                return self.keyword(name, value)
            case InPython(words, otherwise):
                return self._words(words if self.has_python else otherwise)
            case OnCommandLine(words, command):
                applies = not self.has_python and command in (None, self.command)
                return self._words(words) if applies else None
            case Sentences():
                return " ".join(filter(None, map(self._words, phrase.sentences)))
            case tuple():
                parts = list(map(self._words, phrase))
                return None if None in parts else "".join(filter(None, parts))
        return phrase


PYTHON = Interface()

# The command line has a lazy frame only when it is asked to stream a file.
LAZY_FRAME = InPython("a lazy frame", otherwise="--stream")
STOP_STREAMING = "Leave out --stream."
