"""Read `--threshold`, which in `accviz compare` may give each model its own."""

from argparse import ArgumentTypeError
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from accviz._cli.messages import UsageError
from accviz._errors import suggestion

FLAG = "--threshold"


class Threshold(NamedTuple):
    """One value of `--threshold`, and the model that it names, if any."""

    model: str | None
    value: float


def read_number(text: str) -> float:
    """Parse a number or a percentage. An integer stays one, since it may be a count of rows."""
    try:
        if text.endswith("%"):
            return float(Decimal(text[:-1]) / 100)
        return int(text) if text.isdecimal() else float(text)
    except (ValueError, ArithmeticError):
        raise ArgumentTypeError(f"{text!r} is not a number such as 0.25 or 25%") from None


def read_threshold(text: str) -> Threshold:
    """Parse "0.3" or "old=0.3". The name may itself hold an equals sign."""
    name, has_name, number = text.rpartition("=")
    return Threshold(name.strip() if has_name else None, read_number(number))


def with_a_flag_for_each_threshold(words: Sequence[str]) -> Iterator[str]:
    """Rewrite `--threshold 0.3 0.1 FILE` as `--threshold 0.3 --threshold=0.1 FILE`.

    If argparse were left to take several values, it would take the file for one more.
    """
    is_open = False  # whether the word before was a threshold
    for previous, word in zip(["", *words], words, strict=False):
        is_further = is_open and _looks_like_threshold(word)
        is_open = is_further or previous == FLAG
        yield f"{FLAG}={word}" if is_further else word


def _looks_like_threshold(word: str) -> bool:
    try:
        read_number(word)
    except ArgumentTypeError:
        if "=" not in word or word.startswith("-"):
            return False
    return not Path(word).exists()  # such as the partition "year=2024"


def threshold_of_each_model(
    given: Sequence[Threshold], models: Sequence[str], scored: Sequence[str]
) -> dict[str, float]:
    """Return the thresholds by the models' names. `scored` are the models that have scores."""
    if not given:
        return {}
    if not scored:
        raise UsageError(
            f"{FLAG} needs scores, but every --model contains labels. Leave it out. If the values "
            "are probabilities of 0 and 1, pass --score-kind probability."
        )
    names = [threshold.model for threshold in given if threshold.model is not None]
    example = f"{FLAG} {quote(f'{scored[0]}=0.3')}"
    if not names and len(given) == 1:
        return dict.fromkeys(scored, given[0].value)
    if names and len(names) < len(given):
        raise UsageError(
            f"{FLAG} names a model for only some of its values. Name a model for each, as in "
            f"{example}."
        )
    if not names and len(given) != len(models):
        raise UsageError(
            f"{FLAG} has {len(given)} values, and there are {len(models)} models. Give one for "
            f"all, one for each in the order of --model, or name them, as in {example}."
        )
    thresholds: dict[str, float] = {}
    for name, threshold in zip(names or models, given, strict=True):
        if name not in models:
            choices = suggestion(name, models)
            raise UsageError(f"{FLAG} names {name!r}, which is not a --model. {choices}")
        if name in thresholds:
            raise UsageError(f"{FLAG} gives {name!r} twice. Keep one.")
        if name not in scored:
            raise UsageError(
                f"{FLAG} needs scores, but --model {name!r} contains labels. Name only the models "
                f"that have scores, as in {example}."
            )
        thresholds[name] = threshold.value
    return thresholds
