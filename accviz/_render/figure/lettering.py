"""Set text literally, in a font that has its characters, and fit it to a width in points."""

from bisect import bisect_right
from functools import lru_cache
from typing import Any

import matplotlib as mpl
from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

BODY = 7.5
SMALL = 6.8
LEADING = 1.35

# Hinting makes small text this much wider on a screen than its outline is.
HINTING = 1.06

# No line is this long, so the rest of a huge name need not be measured.
MAX_LETTERS = 300


def literal(text: str, size: float = BODY, bold: bool = False) -> dict[str, Any]:
    """Return the arguments that make matplotlib draw text as it is, never as math or TeX."""
    return {"fontproperties": _font(text, size, bold), "parse_math": False, "usetex": False}


def width_of(text: str, size: float = BODY, bold: bool = False) -> float:
    """Return the width in points of text that is set on one line."""
    line = printable_line(text)[:MAX_LETTERS]
    font = _font(line, size, bold)
    return HINTING * float(text_to_path.get_text_width_height_descent(line, font, False)[0])


def shortened(text: str, width: float, size: float = BODY, bold: bool = False) -> str:
    """Fit text on one line. It loses its middle, since names often differ only at an end."""
    line = printable_line(text)
    if width_of(line, size, bold) <= width + 1e-6:
        return line

    def keeping(letters: int) -> str:
        tail = letters // 3
        return f"{line[: letters - tail].rstrip()}…{line[len(line) - tail :].lstrip()}"

    choices = range(1, min(len(line), MAX_LETTERS))
    return keeping(bisect_right(choices, width, key=lambda n: width_of(keeping(n), size, bold)))


def wrapped(
    text: str, width: float, size: float = BODY, bold: bool = False, most: int = 6
) -> list[str]:
    """Break text into at most `most` lines, at spaces where there are any."""
    rest, lines = printable_line(text), list[str]()
    while len(lines) < most - 1 and width_of(rest, size, bold) > width + 1e-6:
        lengths = range(1, min(len(rest), MAX_LETTERS))
        fits = bisect_right(lengths, width, key=lambda n: width_of(rest[:n], size, bold)) or 1
        space = rest.rfind(" ", fits // 2, fits + 1)
        end = space if space > 0 else fits
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, shortened(rest, width, size, bold)] if rest else lines


def printable_line(text: str) -> str:
    """Return text with single spaces in place of line breaks and control codes."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _font(text: str, size: float, bold: bool) -> FontProperties:
    weight = "bold" if bold else "normal"
    return FontProperties(family=font_families(text), size=size, weight=weight)


def font_families(text: str) -> list[str]:
    """Return the user's fonts, with fallbacks for any characters of `text` that they lack."""
    families = list(mpl.rcParams["font.family"])
    if not text.isascii():
        available = _characters(findfont(FontProperties(family=families)))
        lacking = sorted({ord(char) for char in text if char.isprintable()} - available)
        families += dict.fromkeys(filter(None, map(_family_with, lacking)))
    return families


@lru_cache(maxsize=4096)
def _family_with(character: int) -> str | None:
    # "Last Resort" has every character, as a box.
    fonts = [font for font in fontManager.ttflist if "LastResort" not in font.name.replace(" ", "")]
    fonts.sort(key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name))
    upright = (font for font in fonts if font.style == "normal" and font.weight in (400, "normal"))
    return next((font.name for font in upright if character in _characters(font.fname)), None)


@lru_cache(maxsize=256)
def _characters(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(str(path)).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list of fonts outlives the files
        return frozenset()
