"""Make any text safe to print: no control codes, and no character that the terminal lacks."""

import re
import sys

# Control codes, codes that change the direction of the text, and surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ASCII_SUBSTITUTES = dict(zip("“”‘’·–−×", "\"\"''|--x", strict=True)) | {"…": "..."}  # noqa: RUF001


def one_line(text: str) -> str:
    r"""Join the lines of a text, and spell out the codes that would act in a terminal.

    >>> print(one_line("red\x1b[31m\nalert"))
    red\x1b[31m alert
    """
    joined = " ".join(text.splitlines()).replace("\t", " ")
    return _UNSAFE.sub(lambda code: ascii(code[0])[1:-1], joined)


def printable(text: str) -> str:
    """Return a text on one line, with substitutes for what standard output cannot encode."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    text = one_line(text)
    for character, substitute in _ASCII_SUBSTITUTES.items():
        if not character.encode(encoding, "ignore"):
            text = text.replace(character, substitute)
    return text.encode(encoding, "backslashreplace").decode(encoding)
