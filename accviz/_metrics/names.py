"""Find a metric by the name that a user typed, which may be another field's name for it."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from accviz._errors import InputError, listing

ALIASES = {
    "sensitivity": "recall",
    "tpr": "recall",
    "tnr": "specificity",
    "fpr": "false_positive_rate",
    "ppv": "precision",
    "auc": "roc_auc",
    "auroc": "roc_auc",
    "auprc": "average_precision",
}

# Words more alike than this differ by a typing error. "micro" and "macro" come to just this.
TYPO_SIMILARITY = 0.8


def canonical_name(name: str) -> str:
    """Return accviz's own name for a metric, or for a goal on one such as ``min_sensitivity``.

    >>> canonical_name("Sensitivity"), canonical_name("min_PPV")
    ('recall', 'min_precision')
    """
    prefix = "min_" * name.casefold().startswith("min_")
    rest = name.casefold().removeprefix(prefix)
    return prefix + ALIASES.get(rest, rest)


def find_metric(argument: str, name: object, choices: Iterable[str]) -> str:
    """Return the one of `choices` that `name` stands for, or refuse it."""
    options = list(choices)
    if isinstance(name, str) and canonical_name(name) in options:
        return canonical_name(name)
    raise InputError(argument, f"cannot be {name!r}.", metric_suggestion(name, options))


def metric_suggestion(wrong: object, choices: Iterable[str]) -> str:
    """List the choices, after any of which `wrong` is a misspelling.

    Names that only look alike are often opposites, as false_negative_rate and false_positive_rate
    are, so every word has to match.
    """
    options = list(choices)
    spellings = {name: name for name in options}
    for name in options:  # a goal such as min_recall is also known by its metric
        metric = name.removeprefix("min_")
        for spelling in (metric, *(alias for alias, target in ALIASES.items() if target == metric)):
            spellings.setdefault(spelling, name)
            spellings.setdefault(name.removesuffix(metric) + spelling, name)
    meant = (name for text, name in spellings.items() if _is_misspelling(str(wrong), text))
    guess = next((f"Did you mean {name!r}? " for name in meant), "")
    return f"{guess}Choose from {listing(options, 40)}."


def _is_misspelling(typed: str, name: str) -> bool:
    typed_words, words = (re.findall(r"[^\W_]+", text.casefold()) for text in (typed, name))
    if "".join(typed_words) == "".join(words) or sorted(typed_words) == sorted(words):
        return True
    # A prefix turns a word round, as in "unweighted".
    return len(typed_words) == len(words) and all(
        a[0] == b[0] and SequenceMatcher(None, a, b).ratio() > TYPO_SIMILARITY
        for a, b in zip(typed_words, words, strict=True)
    )
