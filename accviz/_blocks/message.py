"""A paragraph under a block."""

from dataclasses import KW_ONLY, dataclass

from accviz._blocks.rows import Selection
from accviz._blocks.series import Words, words_now
from accviz._text.phrases import Sentences


@dataclass(frozen=True)
class Message:
    """A paragraph under a block. It is left out wherever it is empty."""

    text: Words
    _: KW_ONLY
    link: Words = ""  # its opening words, which lead to the rows of `selection`
    selection: Selection | None = None
    term: str = ""  # what it defines
    how: Sentences | None = None  # what to do next, for a reader who can
    is_footnote: bool = False
    key: str = ""  # here and in every block: a name by which tests and styles find it

    def __str__(self) -> str:
        term = self.term and f"{self.term}:"
        return " ".join(filter(None, [term, words_now(self.link), words_now(self.text)]))
