"""Match column names to classes, and recognise the names of identifiers and codes."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from accviz._arrays import Label

# A minus sign belongs to a number, unless it joins two words.
WORD = re.compile(r"(?<![^\W_])-\d+|[^\W_]+")
_PUNCTUATION = re.compile(r"[\W_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The words that may stand beside a class's name in the name of its score.
_PROBABILITY_WORDS = frozenset(
    {"p", "pr", "prob", "probs", "proba", "probability", "probabilities"}
)
_SCORE_WORDS = _PROBABILITY_WORDS | {
    *("score", "scores", "logit", "logits", "risk", "chance", "likelihood"),
    *("pred", "preds", "predict", "predicted", "prediction", "y", "class", "of", "is"),
}

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|rownames?)$|^id[\W_])|[a-z]I[dD]$")
# A place has to be the whole name, since "distance_to_store" is a measurement.
_CODE_NAME = re.compile(
    r"(?i)(?<!of)(?<!of[\W_])code$"
    r"|^(site|store|shop|branch|clinic|hospital|school|cent(er|re)|office|plant|warehouse|team"
    r"|department|dept|region|district|county|state|country|zone|zip)"
    r"([\W_]?(no|nr|num|number|key))?$"
)


def is_name_of_codes(name: Hashable) -> bool:
    """Tell whether a column's name, such as "site" or "store_id", says that it holds codes."""
    return bool(ID_NAME.search(str(name)) or _CODE_NAME.search(str(name)))


def match_names(
    names: Sequence[Hashable] | None, labels: tuple[Label, ...], shown: Sequence[str] = ()
) -> tuple[Label, ...] | None:
    """Return the label that each column is named after, or None unless they pair one to one.

    Names such as "cat", "2" and "p_cat" match: a prefix or suffix that all share is ignored, and
    so are letter case and punctuation if need be. `shown` holds each label's display name, which a
    column may also be named after.
    """
    if not names or len(names) != len(labels):
        return None
    texts = [str(name) for name in names]
    for spellings in _spellings(labels, shown):
        for normalize, significant in ((str, str), (_normalize, _letters)):
            by_text = dict(zip(map(normalize, spellings), labels, strict=True))
            for trimmed in _without_affixes(texts, spellings, significant):
                keys = [normalize(text) for text in trimmed]
                if len(by_text) == len(labels) and set(keys) == set(by_text):
                    return tuple(by_text[key] for key in keys)
    # "p_cat" is for "has_cat", but "column_2" need not be for "class_2".
    by_stem, name_stems = dict(zip(stems(labels), labels, strict=True)), stems(names)
    if len(by_stem) == len(labels) and set(name_stems) == set(by_stem) and not is_numbering(names):
        return tuple(by_stem[stem] for stem in name_stems)
    return None


def label_in_name(name: Hashable, labels: Sequence[Label]) -> Label | None:
    """Return the label that a single column is named after, as "p_cat" or "cat_probability" is.

    Beside the label, the name may hold only words for a score: "prob_no_show" is not named after
    the label "no". Return None if no label fits.
    """
    if not isinstance(name, str) or name == "0":  # pandas' default
        return None
    # A name such as "y_score" has only words for a score, and is not named after the label "y".
    splits = _words(name), _words(_CAMEL_CASE.sub(" ", name))
    spellings = [words for words in splits if not set(words) <= _SCORE_WORDS]
    for label in sorted(labels, key=lambda label: -len(str(label))):
        label_words = _words(label)
        # In "score_0" or "pred_0", the number may as well be that of a model.
        affixes = _SCORE_WORDS if isinstance(label, str) else _PROBABILITY_WORDS
        other_words = (
            words[:i] + words[i + len(label_words) :]
            for words in spellings
            for i in range(len(words))
            if label_words and words[i : i + len(label_words)] == label_words
        )
        # R's tidymodels writes ".pred_" before any label, also a number.
        if any(map(affixes.issuperset, other_words)) or name == f".pred_{label}":
            return label
    return None


def names_contradict(names: Sequence[Hashable], by_position: tuple[Label, ...]) -> bool:
    """Tell whether some column is named after another class than its position gives it."""
    labels, are_numbered = set(by_position), is_numbering(names)
    if are_numbered and not isinstance(by_position[0], str):
        return False
    pairs = zip(names, by_position, strict=True)
    if any(name != label and name in labels for name, label in pairs):
        return True
    name_words = [set(_words(name)) for name in names]
    # A word that several columns share, such as "p", does not point to one of them.
    uses = Counter(word for words in name_words for word in words)
    named_once = {text for text in map(_normalize, labels) if uses[text] == 1}
    return not are_numbered and any(
        words & named_once and not set(_words(label)) <= words
        for words, label in zip(name_words, by_position, strict=True)
    )


def stems(names: Sequence[Hashable]) -> list[str]:
    """Return each name in lower case, without the words with which all the names begin or end."""
    name_words = [_words(name) for name in names]
    start, end = _shared_lengths(name_words)
    return [" ".join(words[start : len(words) - end]) for words in name_words]


def _spellings(labels: tuple[Label, ...], shown: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yield each way to write the labels: as they are, as 0 and 1 or booleans, and as `shown`."""
    yield [str(label) for label in labels]
    if set(labels) <= {0, 1}:
        yield [str(int(label)) for label in labels]
        yield [str(bool(label)) for label in labels]
    if shown:
        yield shown


def _without_affixes(
    texts: Sequence[str], labels: Sequence[str], significant: Callable[[str], str]
) -> Iterator[list[str]]:
    """Yield `texts` with a shared prefix and suffix cut off, in each way that could leave `labels`.

    `significant` returns the characters of a text that count when it is compared with a label.
    """
    (start, end), first = _shared_lengths(texts), texts[0]
    from_start, from_end = (
        list(accumulate((len(significant(character)) for character in shared), initial=0))
        for shared in (first[:start], first[::-1][:end])
    )
    for before, after in _affix_sizes([*map(significant, texts)], [*map(significant, labels)]):
        tail = bisect_left(from_end, after)
        # Try with and without the punctuation after the prefix, since it may be a minus sign.
        for head in (bisect_left(from_start, before), bisect_right(from_start, before) - 1):
            if head <= start and tail <= end:
                yield [text[head : len(text) - tail] for text in texts]


def _affix_sizes(texts: Sequence[str], labels: Sequence[str]) -> list[tuple[int, int]]:
    """Return the (prefix, suffix) lengths that are possible, if `texts` are `labels` with both."""
    longest_text, longest_label = max(texts, key=len), max(labels, key=len)
    surplus = len(longest_text) - len(longest_label)
    (start, end), (label_start, label_end) = _shared_lengths(texts), _shared_lengths(labels)
    # What the labels themselves share is no affix. That settles the lengths, unless one label both
    # begins and ends the others, so the place of the longest label is tried too.
    label_position = longest_text.find(longest_label, max(surplus - end, 0))
    heads = sorted({start - label_start, surplus - (end - label_end), label_position})
    return [(head, surplus - head) for head in heads if 0 <= head <= surplus]


def _shared_lengths(items: Sequence[Any]) -> tuple[int, int]:
    """Return the lengths of the longest prefix and the longest suffix that all the items share."""
    return _prefix_length(items), _prefix_length([item[::-1] for item in items])


def _prefix_length(items: Sequence[Any]) -> int:

    first, last = min(items), max(items)  # all the others sort between these
    return next((i for i, element in enumerate(first) if element != last[i]), len(first))


def is_numbering(names: Sequence[Hashable]) -> bool:
    """Tell whether names merely number the columns, from 0 or from 1."""
    digits = [re.sub(r"\D", "", stem) for stem in stems(names)]
    return any(digits == [str(i + first) for i in range(len(names))] for first in (0, 1))


def _words(name: Hashable) -> list[str]:
    return WORD.findall(str(name).casefold())


def _letters(text: str) -> str:
    """Return only the letters and digits of a text, in lower case."""
    return _PUNCTUATION.sub("", text.casefold())


def _normalize(name: Hashable) -> str:
    """Return a name's words in lower case, joined by single spaces."""
    return " ".join(_words(name))
