"""Tell from the names of columns which class each is for, or that one holds codes."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from accviz._arrays import Label

# A minus sign belongs to a number, unless it joins two words.
WORD = re.compile(r"(?<![^\W_])-\d+|[^\W_]+")
_MARKS = re.compile(r"[\W_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The words that may stand beside a class's name in the name of its score.
_OF_A_PROBABILITY = frozenset({"p", "pr", "prob", "probs", "proba", "probability", "probabilities"})
_OF_A_SCORE = _OF_A_PROBABILITY | {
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
    """Tell a name such as "site", "store_id" or "zip_code", whose numbers measure nothing."""
    return bool(ID_NAME.search(str(name)) or _CODE_NAME.search(str(name)))


def match_names(
    names: Sequence[Hashable], labels: tuple[Label, ...], shown: Sequence[str] = ()
) -> tuple[Label, ...] | None:
    """Read names such as "cat", "2" or "p_cat" as the labels, or as their `shown` names."""
    if len(names) != len(labels):
        return None
    texts = [str(name) for name in names]
    for spellings in _spellings(labels, shown):
        for spell, essence in ((str, str), (_plain, _letters)):
            by_text = dict(zip(map(spell, spellings), labels, strict=True))
            for cut in _without_affixes(texts, spellings, essence):
                found = [spell(text) for text in cut]
                if len(by_text) == len(labels) and set(found) == set(by_text):
                    return tuple(by_text[text] for text in found)
    # "p_cat" is for "has_cat", but "column_2" need not be for "class_2".
    by_stem, found = dict(zip(stems(labels), labels, strict=True)), stems(names)
    if len(by_stem) == len(labels) and set(found) == set(by_stem) and not is_numbering(names):
        return tuple(by_stem[stem] for stem in found)
    return None


def label_in_name(name: Hashable, labels: Sequence[Label]) -> Label | None:
    """Give the label that a lone column is named after, as "p_cat" or "cat_probability" is.

    The name may hold nothing else: "prob_no_show" is not named after the label "no".
    """
    if not isinstance(name, str) or name == "0":  # pandas' default
        return None
    spellings = _words(name), _words(_CAMEL_CASE.sub(" ", name))
    for label in sorted(labels, key=lambda each: -len(str(each))):
        own = _words(label)
        # In "score_0" or "pred_0", the number may as well be that of a model.
        affixes = _OF_A_SCORE if isinstance(label, str) else _OF_A_PROBABILITY
        for words in spellings:
            rests = (
                words[:i] + words[i + len(own) :]
                for i in range(len(words))
                if own and words[i : i + len(own)] == own
            )
            is_plain_score = set(words) <= _OF_A_SCORE  # as "y_score" is beside the label "y"
            if not is_plain_score and any(set(rest) <= affixes for rest in rests):
                return label
        if name == f".pred_{label}":  # as R's tidymodels names it, also for a number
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
    start, end = _shared_ends(words)
    return [" ".join(each[start : len(each) - end]) for each in words]


def _spellings(labels: tuple[Label, ...], shown: Sequence[str]) -> Iterator[Sequence[str]]:
    yield [str(label) for label in labels]
    if set(labels) <= {0, 1}:
        yield [str(int(label)) for label in labels]
        yield [str(bool(label)) for label in labels]
    if shown:
        yield shown


def _without_affixes(
    texts: Sequence[str], wanted: Sequence[str], essence: Callable[[str], str]
) -> Iterator[list[str]]:
    """Cut off what all texts share, in the few ways that could leave the `essence` of `wanted`."""
    (start, end), first = _shared_ends(texts), texts[0] if texts else ""
    from_start, from_end = (
        list(accumulate((len(essence(character)) for character in shared), initial=0))
        for shared in (first[:start], first[::-1][:end])
    )
    for before, after in _affix_sizes([*map(essence, texts)], [*map(essence, wanted)]):
        tail = bisect_left(from_end, after)
        # With the marks that follow the prefix and without, since one may be a minus sign.
        for head in (bisect_left(from_start, before), bisect_right(from_start, before) - 1):
            if head <= start and tail <= end:
                yield [text[head : len(text) - tail] for text in texts]


def _affix_sizes(texts: Sequence[str], wanted: Sequence[str]) -> list[tuple[int, int]]:
    """List the lengths that a prefix and a suffix can have, if `texts` are `wanted` with both."""
    longest, longest_wanted = (max(each, key=len, default="") for each in (texts, wanted))
    surplus = len(longest) - len(longest_wanted)
    (start, end), (kept_start, kept_end) = _shared_ends(texts), _shared_ends(wanted)
    # What the labels share must stay. That settles it, unless one both begins and ends the others.
    found = longest.find(longest_wanted, max(surplus - end, 0))
    heads = sorted({start - kept_start, surplus - (end - kept_end), found})
    return [(head, surplus - head) for head in heads if 0 <= head <= surplus]


def _shared_ends(items: Sequence[Any]) -> tuple[int, int]:
    return _shared_start(items), _shared_start([item[::-1] for item in items])


def _shared_start(items: Sequence[Any]) -> int:
    if not items:
        return 0
    first, last = min(items), max(items)  # all the others sort between these
    return next((i for i, each in enumerate(first) if each != last[i]), len(first))


def is_numbering(names: Sequence[Hashable]) -> bool:
    """Tell whether names merely count the columns, from 0 or from 1."""
    digits = [re.sub(r"\D", "", stem) for stem in stems(names)]
    return any(digits == [str(i + first) for i in range(len(names))] for first in (0, 1))


def _words(name: Hashable) -> list[str]:
    return WORD.findall(str(name).casefold())


def _letters(text: str) -> str:
    return _MARKS.sub("", text.casefold())


def _plain(name: Hashable) -> str:
    return " ".join(_words(name))
