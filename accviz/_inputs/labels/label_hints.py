"""Spot labels that are probably not classes: padding, or a misspelling of another label."""

import re
import unicodedata
from collections.abc import Iterable

from accviz._arrays import Label
from accviz._text.phrases import Keyword, Phrase

# What copying and exporting leave in text: terminal colours, HTML and invisible characters.
STRAY_MARKS = re.compile(r"\x1b\[[\d;]*m|</?[a-z]+>|&nbsp;|[\x00\xad\u200b-\u200f\u2060\ufeff]")

# Masks mark void pixels with 255. Beside labels as high as this, it is more likely a class.
FAR_FROM_255 = 200


def hint_on_labels(labels: tuple[Label, ...]) -> Phrase:
    """Return a sentence on a label that may explain why there are too many classes, or ""."""
    if (padding := padding_among(labels)) is not None:
        return f"If {padding!r} is padding, pass ", Keyword("ignore", padding), "."
    if pair := spelt_alike(labels):
        return f"{pair[0]!r} and {pair[1]!r} are spelt almost the same: are they one class?"
    return ""


def padding_among(labels: Iterable[Label]) -> Label | None:
    """Return the label that looks like padding, if any: -100, or a 255 far above the others."""
    by_text = {str(label): label for label in labels}
    if "-100" in by_text:
        return by_text["-100"]
    others = [int(text) for text in by_text if text.isdecimal() and text != "255"]
    # Beside only one other label, as in a black and white mask, it is a class.
    return by_text.get("255") if len(others) > 1 and max(others) < FAR_FROM_255 else None


def spelt_alike(labels: Iterable[Label]) -> tuple[str, str] | None:
    """Return the first two labels that differ only in letter case, spaces or stray marks."""
    first_spelling: dict[str, str] = {}
    for label in labels:
        normalized = normalize_spelling(label) if isinstance(label, str) else ""
        if normalized and first_spelling.setdefault(normalized, str(label)) != label:
            return first_spelling[normalized], str(label)
    return None


def normalize_spelling(label: str) -> str:
    """Return a label in lower case, without extra spaces, markup, quotes or a final full stop."""
    text = STRAY_MARKS.sub("", unicodedata.normalize("NFKC", label))
    text = " ".join(text.split()).casefold().removesuffix(".")
    # Only marks on both sides are wrapping: the grade "A*" is not the grade "A".
    while len(text) > 2 and text[0] == text[-1] and text[0] in "\"'`*":
        text = text[1:-1]
    return text
