"""Findings on how ambiguous input was read, such as a network's or a language model's output."""

import re

import numpy as np

from accviz._analyses.study import Study
from accviz._arrays import Mask
from accviz._errors import listing
from accviz._findings.inputs import input_warning
from accviz._inputs.labels.indicators import is_one_hot
from accviz._inputs.labels.label_hints import padding_among
from accviz._stats.significance import homogeneity_p_value
from accviz._text.phrases import InPython, Keyword, Phrase, Sentences
from accviz._text.wording import Remark, counted, portion, sentences

# From this many rows, it is no accident if each has exactly one label, or none repeats a label.
NO_ACCIDENT = 10
# The shortest batch that is suspected in a list of arrays. A matrix needs twice as many columns.
SHORT_BATCH = 8
# Significance levels. Columns whose shares of 1s differ at the first are labels, and not positions
# in a batch. The second is for a matrix with more rows than columns, as labels usually have.
COLUMNS_DIFFER, TALL_COLUMNS_DIFFER = 1e-3, 0.1

# The tags of the BIO scheme and its kin, such as "B-LOC", and that of a token in no entity.
ENTITY_TAG, OUTSIDE_TAG = re.compile(r"[BIESLU][-_]\w"), "O"
# The usual labels of padding, as text. `ignore=` is meant for these.
PADDING = re.compile(r"(?i)-100|255|\W?pad\W?")

# The `fact` of each note that is shown under the verdict but never becomes it. A few answers
# outside the classes are normal for a language model, as is a void label for a mask. Each says less
# than the model's accuracy does.
NEVER_VERDICT = OFF_LIST_NOTE, IGNORED_NOTE = "answers outside the classes", "an ignored label"


def padding_label(study: Study) -> Remark | None:
    """Warn if a true label that usually marks padding is counted as a class."""
    dataset, support = study.dataset, study.undeferred.confusion.support.rows[:, 0]
    label = padding_among(dataset.classes.labels)
    if label is None or dataset.classes.declared or study.task.has_label_sets:
        return None
    if not (rows := support[dataset.classes.labels.index(label)]):
        return None
    return input_warning(
        f"The true label {label!r} looks like padding, and is counted as a class.",
        f"It has {portion(rows / support.sum())} of the rows, and every metric here includes them.",
        how=Sentences(
            ("Pass ", Keyword("ignore", label), " to leave them out."),
            ("If it is a class, list it in ", Keyword("classes"), "."),
        ),
    )


def off_list_answers(study: Study) -> Remark | None:
    """Report predictions that are none of the real classes.

    Without `classes=`, a stray number is counted as a class of its own, which gets a warning.
    Answers that are already counted as plain errors get a note.
    """
    if not len(strays := study.stray_answers):
        return _answers_outside_classes(study)
    flagged = study.undeferred.confusion.flagged.rows[strays, 0]
    commonest_first = strays[np.argsort(-flagged, kind="stable")]
    answers = [study.dataset.classes.labels[position] for position in commonest_first]
    return input_warning(
        f"{len(strays):,} labels are only ever predicted, in {counted(flagged.sum(), 'row')}: "
        f"{listing(answers, 3)}.",
        "Each is counted as a class that scores 0, which drags down the averages over classes.",
        how=(
            "List the real classes in ",
            Keyword("classes"),
            ", so that the others count as ordinary errors.",
        ),
    )


def _answers_outside_classes(study: Study) -> Remark | None:
    classes, confusion = study.dataset.classes, study.undeferred.confusion
    if not classes.off_list:
        return None
    n_respelt = sum(answer.rows for answer in study.respelt_answers)
    spelling = (
        f"In {counted(n_respelt, 'row')}, it differs from a class only in case or punctuation."
    )
    errors = f"These are errors, in the column “{classes.other}”."
    to_read = InPython(f"To read them, call rows(predicted={classes.other!r}).")
    to_list = "If some are classes, list all the classes in ", Keyword("classes"), "."
    rows = float(confusion.total.rows[0] - confusion.flagged.rows.sum())
    return Remark(
        "note",
        f"In {counted(rows, 'row')} ({portion(rows / confusion.total.rows[0])}), the prediction is "
        "none of the classes.",
        sentences(errors, spelling if n_respelt else ""),
        how=Sentences(to_read if study.dataset.rows else "", "" if classes.declared else to_list),
        fact=OFF_LIST_NOTE,
    )


def ignored_class(study: Study) -> Remark | None:
    """Report that `ignore=` names a real answer, so that the false alarms on its rows are lost."""
    dataset = study.dataset
    is_outside_tag = OUTSIDE_TAG in dataset.origin.ignored_labels and _has_entity_tags(study)
    is_predicted = study.undeferred.confusion.flagged.rows[:, 0] > 0
    predicted = np.flatnonzero(dataset.is_ignored & is_predicted)
    answers = [*(dataset.classes.labels[i] for i in predicted), *dataset.classes.off_list]
    ignored = [label for label in answers if label in dataset.origin.ignored_labels]
    label = OUTSIDE_TAG if is_outside_tag else next(iter(ignored), None)
    if label is None or not dataset.origin.ignored or PADDING.fullmatch(str(label)):
        return None
    and_then = InPython(", and read the other classes’ rows of classification_report()", "")
    return Remark(
        "warning" if is_outside_tag else "note",
        f"The rows whose true label is {label!r} are left out, with every false alarm on them.",
        "Precision and F1 are higher here than they will be on all rows.",
        how=("Unless those rows are padding, leave out ", Keyword("ignore"), and_then, "."),
        under_goal="leads" if is_outside_tag else "",
        fact="" if is_outside_tag else IGNORED_NOTE,
    )


def entity_tags(study: Study) -> Remark | None:
    """Note that the labels mark spans of tokens, which are usually judged as whole spans."""
    if not _has_entity_tags(study):
        return None
    return Remark(
        "note",
        "The labels look like entity tags, and are evaluated token by token.",
        "An entity with one wrong token is mostly right here, so F1 over whole spans can be far "
        "lower.",
        how=("For span-level F1, use a span scorer", InPython(" such as seqeval", ""), "."),
    )


def _has_entity_tags(study: Study) -> bool:
    tags = [name for name in study.dataset.classes.names if name != OUTSIDE_TAG]
    has_start = any(name.startswith(("B", "I")) for name in tags)
    return has_start and all(ENTITY_TAG.match(name) or PADDING.fullmatch(name) for name in tags)


def shape_guessed(study: Study) -> Remark | None:
    """Warn if the task was guessed from the shape of the labels, and they look like another task.

    A matrix of 0s and 1s that was read as multilabel may be one-hot rows, or batches of a binary
    task. A chi-squared test of homogeneity over its columns tells batches from labels.
    """
    dataset, origin = study.dataset, study.dataset.origin
    if origin.guessed_from is None:
        return None
    if origin.guessed_from == "narrow masks":
        return input_warning(
            f"y_true is read as {counted(origin.n_sequences, 'mask')} of 0 and 1, but it looks "
            "like batches of multilabel rows.",
            "Each 0 or 1 is counted as one row of a binary task.",
            how='If the last axis has one entry per label, pass task="multilabel". If not, pass '
            'task="binary".',
        )
    if origin.guessed_from == "lists with no repeats":
        return _looks_like_sets(origin.n_sequences)
    n_rows, width = dataset.true.shape
    read_as = f"y_true is read as {counted(n_rows, 'row')} of {width:,} labels each"
    has_logits = dataset.scores and (dataset.scores.kind == "margin" or origin.given_as == "logits")
    is_unnamed = dataset.classes.labels == tuple(range(width))
    if has_logits and n_rows >= NO_ACCIDENT and is_one_hot(dataset.true):
        headline, task = f"{read_as}, but every row has exactly one.", "multiclass"
        cure = "If the rows are one-hot and the scores are logits"
    elif is_unnamed and _looks_like_batches(dataset.true, origin.guessed_from):
        headline, task = f"{read_as}, but it looks like batches or sequences.", "binary"
        cure = "If each 0 or 1 is a separate case"
    else:
        return None
    return input_warning(
        headline,
        "If the task is not multilabel, the metrics here mean little.",
        how=f'{cure}, pass task="{task}". If it is multilabel, pass task="multilabel".',
    )


def _looks_like_sets(n_lists: int) -> Remark | None:
    if n_lists < NO_ACCIDENT:
        return None
    return input_warning(
        f"y_true is read as {n_lists:,} sequences, but none of them repeats a label.",
        "If they are sets of labels, whose order means nothing, the metrics here are wrong.",
        how='For sets, pass task="multilabel". For sequences, pass task="multiclass".',
    )


def _looks_like_batches(true: Mask, container: str) -> bool:
    """Return whether the rows of a 0/1 matrix look like batches, and not like sets of labels.

    Every position in a batch has the same expected share of 1s, and labels seldom do. So the matrix
    must have a batch's shape, and Pearson's chi-squared test must find no difference between its
    columns. `container` says in words what the user passed.
    """
    (n_rows, width), share = true.shape, true.mean()
    is_long = width >= 2 * SHORT_BATCH
    if (container == "a list of arrays" and width >= SHORT_BATCH) or (is_long and width >= n_rows):
        level = COLUMNS_DIFFER
    elif is_long and width.bit_count() == 1:  # a power of two, as batch sizes often are
        level = TALL_COLUMNS_DIFFER
    else:
        return False
    return bool(
        0 < share < 1 and homogeneity_p_value(true.mean(axis=0), np.full(width, n_rows)) > level
    )


def flattened(study: Study) -> Remark | None:
    """Note that sequences were flattened without `groups=`, so intervals may be too narrow."""
    dataset = study.dataset
    if not (n := dataset.origin.n_sequences) or dataset.groups is not None:
        return None
    how = f"For those, pass groups=range({n})."
    if dataset.classes.labels == (0, 1) and not dataset.origin.ignored:
        how += ' If the last axis has one entry per label, pass task="multilabel".'
    return Remark(
        "note",
        f"The rows are the elements of {counted(n, 'batch or sequence', 'batches or sequences')}, "
        "and the intervals treat the rows as independent.",
        "That is right for batches, but makes the intervals too narrow for sentences or masks.",
        how=how,
    )


def score_kind_guessed(study: Study) -> Remark | None:
    """Note that the scores were read as margins, but look convertible to probabilities."""
    origin = study.dataset.origin
    if (kind := origin.scores_resemble) is None:
        return None
    if kind == "percentages":
        cure: Phrase = "divide them by 100"
    elif kind == "log-probabilities" and origin.score_columns is None:
        cure = InPython("pass numpy.exp of them", "pass their exponentials")
    elif origin.given_as == "confidence":
        return None
    else:
        cure = "pass ", Keyword("score_kind", "logit")
    return Remark(
        "note",
        f"The scores look like {kind}, but are used only to rank the rows.",
        how=Sentences(
            ("If they are, ", cure, " to get probabilities and calibration."),
            ("If not, pass ", Keyword("score_kind", "margin"), "."),
        ),
    )
