"""Tell a language model's stray answers from classes, where no `classes=` lists the real ones."""

import re
from collections.abc import Callable, Collection, Mapping
from statistics import median

from accviz._arrays import Label
from accviz._data.dataset import MIN_ROWS

# Stray answers are so many labels, of which each has at most this share of the rows, or two rows.
LEAST_STRAYS, STRAY_SHARE = 3, 0.05

# Free text has so many more words than any class's label, or so many characters more than twice
# as many. The second is for languages that put no spaces between words.
EXTRA_WORDS, EXTRA_CHARACTERS = 2, 8
_CONTACT_DETAIL = re.compile(r"@|\d{4}")


def find_stray_answers(
    true_rows: Mapping[Label, float], predicted_rows: Mapping[Label, float]
) -> list[Label]:
    """Return the labels that are only ever predicted, and are unlikely to be classes.

    Each mapping gives the number of rows by label. Those labels are stray answers if several are
    rare, or if one is free text. But where the truth has rare classes too, others like them are
    likely to be missing from it, and then only free text is stray.
    """
    unseen = {label: rows for label, rows in predicted_rows.items() if label not in true_rows}
    if not unseen:
        return []
    few_rows, typical = max(STRAY_SHARE * sum(true_rows.values()), 2), median(unseen.values())
    n_rare = sum(rows <= few_rows for rows in unseen.values())
    n_rare_classes = sum(rows <= min(3 * typical + 1, few_rows) for rows in true_rows.values())
    free_text = list(filter(free_text_test(true_rows), unseen))
    if not n_rare_classes:  # then a phrase that only a few rows hold is no class, however short
        free_text += [
            x for x, rows in unseen.items() if rows < MIN_ROWS and len(str(x).split()) > 1
        ]
    if n_rare >= LEAST_STRAYS * (1 + n_rare_classes) or (free_text and not n_rare_classes):
        return list(unseen)
    return free_text


def free_text_test(classes: Collection[Label]) -> Callable[[Label], bool]:
    """Return a test of whether an answer reads as free text, beside the labels of these classes."""
    texts = [str(label) for label in classes]
    least_words = max((len(text.split()) for text in texts), default=1) + EXTRA_WORDS
    least_characters = 2 * max(map(len, texts), default=0) + EXTRA_CHARACTERS
    are_words = not any(re.search(r"[@\d]", text) for text in texts)

    def is_free_text(answer: Label) -> bool:
        return isinstance(answer, str) and (
            len(answer.split()) >= least_words
            or len(answer.strip()) >= least_characters
            or (are_words and bool(_CONTACT_DETAIL.search(answer)))
        )

    return is_free_text
