"""The public form of a remark. Users' pickles name this module, so `Finding` must stay here."""

from dataclasses import dataclass

from accviz._text.terminal import printable


@dataclass(frozen=True)
class Finding:
    """A warning or a note about the model or the input.

    Attributes
    ----------
    code : str
        A stable name, such as ``"class-missed"``, with an entry in the manual.
    severity : str
        ``"warning"`` or ``"note"``.
    message : str
        This report's own numbers, and the next thing to do.
    """

    code: str
    severity: str
    message: str

    def __repr__(self) -> str:
        fields = f"code={self.code!r}, severity={self.severity!r}, message={self.message!r}"
        return printable(f"Finding({fields})")
