"""Choose the positive one of two classes, and refuse what is unsafe where it was only guessed."""

from dataclasses import replace

import numpy as np

from accviz._arrays import Array, Label
from accviz._data.classes import Classes
from accviz._data.dataset import Dataset
from accviz._data.tally import ratio
from accviz._errors import InputError, listing, suggestion
from accviz._inputs.labels.class_options import ClassOptions
from accviz._inputs.labels.column_names import label_in_name
from accviz._inputs.labels.label_hints import hint_on_labels
from accviz._text.phrases import Argument, InPython, Keyword, OnCommandLine, Phrase, Sentences

# People usually look for the rare class. So the class that sorts last is only a guess if it has
# GUESSED_SHARE of the rows. If it has over MAJORITY_SHARE of at least MIN_ROWS_TO_SWAP rows, the
# other class is the better guess.
GUESSED_SHARE, MAJORITY_SHARE, MIN_ROWS_TO_SWAP = 0.4, 0.6, 30

# Pairs of labels, negative and positive, that say for themselves which is which.
_OPPOSITES = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"))


def with_positive_class(
    classes: Classes, rows: Array, options: ClassOptions, has_lone_score: bool
) -> Classes:
    """Return `classes` with the positive one set, by the first rule of the manual that fits.

    `rows` holds the number of true rows of each class. `has_lone_score` says that `y_score` is a
    single column, which is the score of whichever class is chosen here.
    """
    labels, as_named = classes.labels, replace(classes, positive_is_named=True)
    if options.pos_label is not None:
        position = _position_of_pos_label(classes, options.pos_label)
        return replace(as_named, positive=position if len(labels) == 2 else None)
    if len(labels) != 2:
        return classes

    usual = _usual_position(labels, options)
    if options.estimator_pos_label in labels:
        position = labels.index(options.estimator_pos_label)
        return replace(as_named, positive=position, positive_is_turned=position != usual)
    if (named := _position_by_score_name(classes, options)) is not None:
        return replace(as_named, positive=named, positive_is_by_score_name=named != usual)
    if has_one_as_positive(labels):
        return replace(classes, positive=usual)
    if options.declared is not None:
        if has_lone_score and labels[1] != max(labels):
            either = f"so it could be the score of {labels[0]!r} or of {labels[1]!r}."
            raise InputError(
                "y_score",
                ("has one column, and ", Keyword("classes"), f" is not in sorted order, {either}"),
                ("Say which with ", Keyword("pos_label"), "."),
            )
        return replace(classes, positive=1, positive_is_turned=usual != 1)

    # A lone column that names no class stays the usual class's score, as predict_proba(X)[:, 1] is.
    if (meant := _position_by_meaning(labels)) is not None:
        if has_lone_score and meant != usual:
            return replace(classes, positive=usual, positive_is_guessed=True)
        return replace(classes, positive=meant, positive_is_turned=meant != usual)
    share = rows[usual] / rows.sum()
    if share > MAJORITY_SHARE and rows.sum() >= MIN_ROWS_TO_SWAP and not has_lone_score:
        rarer = 1 - usual
        return replace(classes, positive=rarer, positive_is_guessed=True, positive_is_turned=True)
    return replace(classes, positive=usual, positive_is_guessed=bool(share >= GUESSED_SHARE))


def has_one_as_positive(labels: tuple[Label, ...]) -> bool:
    """Tell whether the labels are 1 or True, against 0, -1 or False."""
    return set(labels) in ({0, 1}, {-1, 1})


def is_only_sorted_last(dataset: Dataset) -> bool:
    """Tell whether only sorted order speaks for the positive class, and it is not the rare one."""
    classes, positive = dataset.classes, dataset.classes.positive
    if positive is None or classes.positive_is_named or (classes.declared and positive == 1):
        return False
    rows = dataset.tally_by(dataset.true, 2).rows
    is_common = bool(rows[positive] >= GUESSED_SHARE * rows.sum())
    return is_common and _position_by_meaning(classes.labels) != positive


def refuse_if_guessed(dataset: Dataset, purpose: str, aside: str) -> None:
    """Refuse a requirement on the positive class's metric, if that class was only guessed.

    The error message opens with `purpose`, the argument at fault, and then `aside`, its value.
    """
    classes, origin = dataset.classes, dataset.origin
    if classes.positive is None or not classes.positive_is_guessed:
        return
    reason: Phrase = "it is about the positive class, and that class was not named."
    if dataset.scores is not None and not origin.score_columns and origin.given_as != "confidence":
        read_as = (
            f" must be that class's score: it is now read as the score of {classes.pos_label!r}."
        )
        reason = Sentences(reason, (Argument("y_score"), read_as))
    raise _needs_pos_label(classes, purpose, reason, aside)


def positive_is_ambiguous(dataset: Dataset) -> bool:
    """Tell whether a threshold, a goal or a prevalence could be meant for either class.

    That is so if, with no `pos_label`, the positive class is not the one that scikit-learn would
    take. If the name of the scores chose it, it is so only where they are higher for the negatives.
    """
    classes = dataset.classes
    if not classes.positive_is_by_score_name:
        # A confidence floor, whose task is multiclass, means the same for both classes.
        return classes.positive_is_turned and dataset.task == "binary"
    values, weights = dataset.require_scores("A threshold").values, dataset.row_weights
    is_positive = (dataset.true == classes.positive).astype(np.intp)
    negative_mean, positive_mean = ratio(
        np.bincount(is_positive, weights * values, 2), np.bincount(is_positive, weights, 2)
    )
    return bool(negative_mean > positive_mean)  # as in `1 - frame.p_bad`


def refuse_ambiguous_positive(dataset: Dataset, purpose: str) -> None:
    """Refuse a threshold, a goal or a prevalence that could be meant for either class.

    `purpose` names that setting in the error message, which asks for `pos_label`.
    """
    classes = dataset.classes
    if classes.positive is None or not positive_is_ambiguous(dataset):
        return
    shown, other = classes.pos_label, classes.labels[1 - classes.positive]
    cause: Phrase = Argument("y_score"), f" is named after {shown!r}, but is higher for {other!r}."
    if classes.positive_is_turned:
        why = ", as the rarer class" * classes.positive_is_guessed
        why += ", as the model does" * classes.positive_is_named
        cause = f"The report takes {shown!r} as positive{why}, but sorted order gives {other!r}."
    raise _needs_pos_label(
        classes, purpose, ("its meaning depends on which class is positive. ", cause)
    )


def _needs_pos_label(classes: Classes, purpose: str, reason: Phrase, aside: str = "") -> InputError:
    """Return the error that asks for `pos_label`, since `purpose` is ambiguous without it."""
    first, second = sorted(classes.labels, key=lambda label: label != classes.pos_label)
    either = Keyword("pos_label", first), " or ", Keyword("pos_label", second)
    needs = InPython(("needs a report built with ", either), otherwise="is ambiguous")
    return InputError(
        purpose,
        Sentences(aside, (needs, ", since ", reason)),
        OnCommandLine(("Name the positive class, with ", either, ".")),
    )


def _position_of_pos_label(classes: Classes, pos_label: object) -> int:
    """Return the position of `pos_label` among the labels, or else among their display names."""
    labels, names = classes.labels, classes.names
    has_names = names != tuple(map(str, labels))
    if has_names and isinstance(pos_label, str) and pos_label not in labels:
        if names.count(pos_label) != 1:
            raise InputError(
                "pos_label",
                f"is {pos_label!r}, which is neither a label nor the name of one class.",
                suggestion(pos_label, dict.fromkeys([*labels, *names])),
            )
        pos_label = labels[names.index(pos_label)]
    position = classes.position(pos_label, "pos_label")
    if len(labels) > 2:
        raise InputError(
            "pos_label",
            f"is for two classes, and there are {len(labels):,}: {listing(labels)}.",
            hint_on_labels(labels),
            (
                "List the two in ",
                Keyword("classes"),
                ", if the others are only invalid predictions.",
            ),
            InPython(
                f"Or leave it out, and call the report's one_vs_rest({pos_label!r}).",
                "Or leave it out.",
            ),
        )
    return position


def _usual_position(labels: tuple[Label, ...], options: ClassOptions) -> int:
    """Return the position of the class that scikit-learn would take as positive."""
    if has_one_as_positive(labels):
        return labels.index(1)
    if options.fitted is not None and len(options.fitted) == 2:
        return labels.index(options.fitted[1])
    return labels.index(max(labels)) if options.declared is None else 1


def _position_by_score_name(classes: Classes, options: ClassOptions) -> int | None:
    """Return the position of the class that a single score column is named after, as "p_bad" is."""
    # In "score_0" or "p_1", the number may as well be that of a model.
    if options.score_name is None or not isinstance(classes.labels[0], str):
        return None
    for spellings in (classes.labels, classes.names):
        named = label_in_name(options.score_name, spellings)
        if named is not None and spellings.count(named) == 1:
            return spellings.index(named)
    return None


def _position_by_meaning(labels: tuple[Label, ...]) -> int | None:
    """Return the position of the positive one in a pair such as "no" and "yes", or else None."""
    words = tuple(str(label).strip().casefold() for label in labels)
    return 1 if words in _OPPOSITES else 0 if words[::-1] in _OPPOSITES else None
