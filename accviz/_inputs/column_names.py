"""Tell from the names of columns which class each is for."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from accviz._arrays import Label

# A minus sign belongs to a number, unless it joins two words.
WORD = re.compile(r"(?<![^\W_])-\d+|[^\W_]+")
_OF_PROBABILITY = ("p", "prob", "proba", "probability")


def match_names(
    names: Sequence[Hashable], labels: tuple[Label, ...], shown: Sequence[str] = ()
) -> tuple[Label, ...] | None:
    """Read names such as "cat", "2" or "p_cat" as the labels, or as their `shown` names."""
    if len(names) != len(labels):
        return None
    texts = [str(name) for name in names]
    for spellings in _spellings(labels, shown):
        for spell in (str, _plain):
            by_text = dict(zip(map(spell, spellings), labels, strict=True))
            for cut in _without_affixes(texts):
                found = [spell(text) for text in cut]
                if len(by_text) == len(labels) and set(found) == set(by_text):
                    return tuple(by_text[text] for text in found)
    # "p_cat" is for "has_cat", but "column_2" need not be for "class_2".
    by_stem, found = dict(zip(stems(labels), labels, strict=True)), stems(names)
    if len(by_stem) == len(labels) and set(found) == set(by_stem) and not is_numbering(names):
        return tuple(by_stem[stem] for stem in found)
    return None


def label_in_name(name: Hashable, labels: Sequence[Label]) -> Label | None:
    """Give the label that a lone column such as "cat", "p_cat" or "score_cat" is named after."""
    words = _words(name) if isinstance(name, str) and name != "0" else []  # pandas' default
    for label in labels:
        # In "score_0", the number may as well be that of a model.
        prefixes = [*_OF_PROBABILITY, *["score"] * isinstance(label, str)]
        if (
            words
            and (own := _words(label))
            and words in [own, *([each, *own] for each in prefixes)]
        ):
            return label
    return None


def names_contradict(names: Sequence[Hashable], by_position: tuple[Label, ...]) -> bool:
    """Tell whether some column is named after another class than its position gives it."""
    labels = set(by_position)
    only_count = is_numbering(names)
    if only_count and not isinstance(by_position[0], str):
        return False
    pairs = list(zip(names, by_position, strict=True))
    if any(name != label and name in labels for name, label in pairs):
        return True
    words = [set(_words(name)) for name in names]
    # A word that several columns share, such as "p", does not point to one of them.
    uses = Counter(word for each in words for word in each)
    telling = {text for text in map(_plain, labels) if uses[text] == 1}
    return not only_count and any(
        each & telling and not set(_words(label)) <= each
        for each, label in zip(words, by_position, strict=True)
    )


def stems(names: Sequence[Hashable]) -> list[str]:
    """Drop from each name the words with which they all begin or end."""
    words = [_words(name) for name in names]
    start, end = _shared_start(words), _shared_start([each[::-1] for each in words])
    return [" ".join(each[start : len(each) - end]) for each in words]


def _spellings(labels: tuple[Label, ...], shown: Sequence[str]) -> Iterator[Sequence[str]]:
    yield [str(label) for label in labels]
    if set(labels) <= {0, 1}:
        yield [str(int(label)) for label in labels]
        yield [str(bool(label)) for label in labels]
    if shown:
        yield shown


def _without_affixes(texts: Sequence[str]) -> Iterator[list[str]]:
    """Cut ever more of what all names share, since the labels may share some of it too."""
    start, end = _shared_start(texts), _shared_start([text[::-1] for text in texts])
    for head in range(start + 1):
        for tail in range(end + 1):
            yield [text[head : len(text) - tail] for text in texts]


def _shared_start(items: Sequence[Sequence[str]]) -> int:
    columns = list(zip(*items, strict=False))
    return next((i for i, column in enumerate(columns) if len(set(column)) > 1), len(columns))


def is_numbering(names: Sequence[Hashable]) -> bool:
    """Tell whether names merely count the columns, from 0 or from 1."""
    digits = [re.sub(r"\D", "", stem) for stem in stems(names)]
    return any(digits == [str(i + first) for i in range(len(names))] for first in (0, 1))


def _words(name: Hashable) -> list[str]:
    return WORD.findall(str(name).casefold())


def _plain(name: Hashable) -> str:
    return " ".join(_words(name))
