"""Reword the library's messages for someone who typed flags, and has no Python."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace

from accviz._render.text import Summary
from accviz._wording import sentences


class UsageError(Exception):
    """Bad input, in words that already speak of flags."""


FLAGS = {
    "y_true": "--true",
    "y_pred": "--pred",
    "y_score": "--score",
    "sample_weight": "--weight",
    "pos_label": "--pos-label",
    "score_kind": "--score-kind",
}
# These are ordinary words too, and so are flags only before "=" or as the subject of a message.
_WORDS = "groups|by|features|threshold|goal|classes|missing|prevalence|metric|confidence|ignore"
_GOALS = r"maximize|min_[a-z]+|max_flagged|confidence_level|cost"

# What the user wrote is quoted, and stays as it is.
_QUOTED = r"""“[^”]*”|(?<![\w=\[])'(?:[^'\\]|\\.)*'(?!\w)"""
_VALUE = r"""(?:["']([^"']*)["']|([-\w.]*\w))?"""


def _flag(argument: str) -> str:
    return FLAGS.get(argument, f"--{argument}")


def _flag_and_value(match: re.Match[str]) -> str:
    return f"{_flag(match[1])} {shlex.quote(match[2]) if match[2] else match[3] or ''}".strip()


_REWORDINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r'\{"fn": 10, "fp": 1\}', "--goal cost.fn=10 --goal cost.fp=1"),
    (r"cost\['(\w+)'\]", r"--goal cost.\1"),
    (r"\bclasses=\[[^]]*\]", "--classes"),
    (r'\bmaximize="(\w+)"', r"maximize=\1"),
    (r"(?<!goal )\b(" + _GOALS + r")=", r"--goal \1="),
    (r"^(" + _GOALS + r")(?= )", r"--goal \1"),
    (rf"\b({_WORDS}|{'|'.join(FLAGS)})={_VALUE}", _flag_and_value),
    (rf"^({_WORDS})(?= )|\b({'|'.join(FLAGS)})\b", lambda m: _flag(m[0])),
    (r"^requirement\b", "--require"),
    (r"^path\b", "--output"),
    (r"^best_threshold\b", "--goal"),
)  # fmt: skip
_HAS_A_FLAG = re.compile(r"\b(?:pos_label|classes|confidence|ignore|score_kind)=")
# A sentence with any of these is of no use without Python.
_PYTHON = re.compile(
    r"\w\(|\b(?:Report|pandas|numpy|DataFrame|Series|counts=|class_names=|keep_default_na|[A-Z][a-z]+[A-Z]\w+)"
)


def explained(error: Exception) -> str:
    """Give an error as one plain message."""
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}."
    return str(error) if isinstance(error, UsageError) else in_flags(str(error))


def with_flags(plain: Summary, for_python: Summary) -> Summary:
    """Add to a text report those of Python's cures that a flag can follow."""

    def with_cure(text: str, plain_texts: Sequence[str]) -> str:
        start = next(filter(text.startswith, plain_texts), "")
        cure = text.removeprefix(start).strip()
        return sentences(start, in_flags(cure) if _HAS_A_FLAG.search(cure) else "")

    notes = [with_cure(note, plain.notes) for note in for_python.notes]
    verdict = with_cure(for_python.verdict, [plain.verdict]) or plain.verdict
    return replace(plain, verdict=verdict, notes=list(filter(None, notes)))


def in_flags(message: str) -> str:
    """Name flags in place of arguments, and leave out the cures that take code.

    >>> in_flags("y_score is missing in 'y_true'. Pass missing=\\"drop\\". Or use df.dropna().")
    "--score is missing in 'y_true'. Pass --missing drop."
    """
    quoted: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        quoted.append(match[0])
        return f"\0{len(quoted) - 1}\0"

    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", re.sub(_QUOTED, set_aside, message))
    message = " ".join([first, *(each for each in rest if not _PYTHON.search(each))])
    for pattern, wording in _REWORDINGS:
        message = re.sub(pattern, wording, message)
    return re.sub(r"\0(\d+)\0", lambda mark: quoted[int(mark[1])], message)
