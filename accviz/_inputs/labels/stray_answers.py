"""Tell a language model's stray answers from classes, where no `classes=` lists the real ones."""

import re
from collections.abc import Callable, Collection, Mapping
from statistics import median

from accviz._arrays import Label
from accviz._data.dataset import MIN_ROWS

# It takes this many rare labels to suggest stray answers. A label is rare with at most this share
# of the rows, or at most two rows.
MIN_STRAYS, STRAY_SHARE = 3, 0.05

# Free text has at least this many more words than the longest class label, or this many characters
# more than twice its length. The second test is for languages that put no spaces between words.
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
        phrases = (label for label in unseen if len(str(label).split()) > 1)
        free_text += [label for label in phrases if unseen[label] < MIN_ROWS]
    if n_rare >= MIN_STRAYS * (1 + n_rare_classes) or (free_text and not n_rare_classes):
        return list(unseen)
    return free_text


def free_text_test(classes: Collection[Label]) -> Callable[[Label], bool]:
    """Return a function that tells whether an answer is free text, compared with these labels."""
    texts = [str(label) for label in classes]
    min_words = max((len(text.split()) for text in texts), default=1) + EXTRA_WORDS
    min_characters = 2 * max(map(len, texts), default=0) + EXTRA_CHARACTERS
    are_words = not any(re.search(r"[@\d]", text) for text in texts)

    def is_free_text(answer: Label) -> bool:
        return isinstance(answer, str) and (
            len(answer.split()) >= min_words
            or len(answer.strip()) >= min_characters
            or (are_words and bool(_CONTACT_DETAIL.search(answer)))
        )

    return is_free_text
