"""Find a metric by the name that a user typed, which may be another field's name for it."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

from pandas.api.types import is_list_like

from accviz._errors import InputError, listing
from accviz._metrics.table import METRICS, Metric
from accviz._text.phrases import InPython, Keyword, Phrase

ALIASES = {
    "sensitivity": "recall",
    "tpr": "recall",
    "tnr": "specificity",
    "fpr": "false_positive_rate",
    "ppv": "precision",
    "auc": "roc_auc",
    "auroc": "roc_auc",
    "auprc": "average_precision",
    "c_statistic": "roc_auc",
    "brier_score": "brier",
    "positive_predictive_value": "precision",
    "negative_predictive_value": "npv",
}

_HOW_TO_SUPPLY: dict[str, Phrase] = {
    "scores": ("It needs a score for each class: pass ", Keyword("y_score"), " to the report."),
    "probabilities": InPython(
        'It needs probabilities: pass them as y_score=, or pass logits with score_kind="logit".'
    ),
    "prices": InPython('It needs prices, as in goal={"cost": {"fn": 10, "fp": 1}}.'),
    "a review zone": InPython("It needs a review zone: use report.review_zone(...).metrics()."),
}

# Words more alike than this differ by a typing error. "micro" and "macro" come to just this.
TYPO_SIMILARITY = 0.8


def canonical_name(name: str) -> str:
    """Return accviz's own name for a metric, or for a goal on one such as ``min_sensitivity``.

    >>> canonical_name("Sensitivity"), canonical_name("min_PPV")
    ('recall', 'min_precision')
    """
    typed = re.sub(r"(?<=\w)[ -]+(?=\w)", "_", name.casefold())
    prefix = "min_" * typed.startswith("min_")
    rest = typed.removeprefix(prefix)
    return prefix + ALIASES.get(rest, rest)


def find_metric(argument: str, name: object, choices: Iterable[str]) -> str:
    """Return the one of `choices` that `name` stands for, or refuse it."""
    options = list(choices)
    if isinstance(name, str) and canonical_name(name) in options:
        return canonical_name(name)
    raise InputError(argument, f"cannot be {name!r}.", metric_suggestion(name, options))


def read_metric_names(
    names: object, available: Collection[str], task: str
) -> list[tuple[str, str]]:
    """Return each of the `names` that a user listed, with the metric that it stands for."""
    given: Any = [names] if isinstance(names, str) else names
    if not is_list_like(given) or isinstance(given, Mapping) or not (given := list(given)):
        cure = 'Pass a list of metrics, such as ["roc_auc", "recall"], or leave it out for all.'
        raise InputError("names", f"is {names!r}.", cure)
    found = [(name, canonical_name(str(name))) for name in given]
    for name, metric in found:
        if metric not in METRICS:
            cause = f"has {name!r}, which is not a metric."
            raise InputError("names", cause, metric_suggestion(name, available))
        if metric not in available:
            reason = _why_not_available(METRICS[metric], available, task)
            raise InputError("names", f"has {name!r}, which cannot be computed here.", reason)
    return found


def _why_not_available(metric: Metric, available: Collection[str], task: str) -> Phrase:
    if task in metric.tasks and metric.needs != "labels":
        return _HOW_TO_SUPPLY[metric.needs]
    if not metric.is_of_one_class:
        return f"A {task} report has {listing(available, 40)}."
    average = f"{metric.name}_macro"
    return (
        f"A {task} report has no single {metric.name}. "
        + f"Use {average} for the average. " * (average in available)
        + "For one class, call one_vs_rest(label) on the report first."
    )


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
