"""Choose the positive one of two classes, and refuse what is unsafe where it was only guessed."""

from dataclasses import replace

from accviz._arrays import Array, Label
from accviz._errors import InputError, listing, suggestion
from accviz._inputs.class_options import ClassOptions
from accviz._inputs.column_names import label_in_name
from accviz._inputs.dataset import Classes, Dataset
from accviz._inputs.label_hints import hint_on_labels

# People look for the rare class. So the last in sorted order is only a guess from this share of the
# rows, and past the second share, of enough rows to tell, the other class is the better guess.
GUESSED_SHARE, MAJORITY_SHARE, ROWS_TO_TELL = 0.4, 0.6, 30

# Pairs of labels, negative and positive, that say for themselves which is which.
_OPPOSITES = (
    *(("0", "1"), ("-1", "1"), ("false", "true")),
    *(("no", "yes"), ("negative", "positive")),
)


def with_positive_class(
    classes: Classes, rows: Array, options: ClassOptions, has_lone_score: bool
) -> Classes:
    """Set the positive class, by the first rule that applies. `docs/inputs.md` lists the rules.

    `rows` holds the number of true rows of each class. `has_lone_score` says that `y_score` is a
    single column, which is the score of whichever class is chosen here.
    """
    labels = classes.labels
    if options.pos_label is not None:
        position = _position_of_pos_label(classes, options.pos_label)
        return replace(
            classes, positive=position if len(labels) == 2 else None, positive_is_named=True
        )
    if len(labels) != 2:
        return classes

    usual = _usual_position(labels, options)
    if options.estimator_positive in labels:
        position = labels.index(options.estimator_positive)
        return replace(
            classes, positive=position, positive_is_named=True, positive_is_turned=position != usual
        )
    if (named := _named_by_score(classes, options)) is not None:
        return replace(classes, positive=named, positive_is_named=True)
    if set(labels) in ({0, 1}, {-1, 1}):
        return replace(classes, positive=usual)
    if options.declared is not None:
        if has_lone_score and labels[1] != max(labels):
            raise InputError(
                f"y_score has one column, and classes= is not in sorted order, so it could be the "
                f"score of {labels[0]!r} or of {labels[1]!r}. Say which with pos_label=."
            )
        return replace(classes, positive=1, positive_is_turned=usual != 1)

    # A lone column that names no class stays the usual class's score, as predict_proba(X)[:, 1] is.
    if (meant := _position_by_meaning(labels)) is not None:
        if has_lone_score and meant != usual:
            return replace(classes, positive=usual, positive_is_guessed=True)
        return replace(classes, positive=meant, positive_is_turned=meant != usual)
    share = rows[usual] / rows.sum()
    is_turned = bool(share > MAJORITY_SHARE and rows.sum() >= ROWS_TO_TELL and not has_lone_score)
    return replace(
        classes,
        positive=1 - usual if is_turned else usual,
        positive_is_guessed=bool(share >= GUESSED_SHARE),
        positive_is_turned=is_turned,
    )


def is_only_sorted_last(dataset: Dataset) -> bool:
    """Tell whether only sorted order speaks for the positive class, and it is not the rare one."""
    classes, positive = dataset.classes, dataset.classes.positive
    if positive is None or classes.positive_is_named or (classes.declared and positive == 1):
        return False
    rows = dataset.tally_by(dataset.true, 2).rows
    is_common = bool(rows[positive] >= GUESSED_SHARE * rows.sum())
    return is_common and _position_by_meaning(classes.labels) != positive


def refuse_if_guessed(dataset: Dataset, purpose: str) -> None:
    """Refuse a gate on one class's metric, unless it is known which class matters."""
    classes = dataset.classes
    if classes.positive is None or not classes.positive_is_guessed:
        return
    positive, negative = classes.labels[classes.positive], classes.labels[1 - classes.positive]
    origin, on_scores = dataset.origin, ""
    if dataset.scores is not None and not origin.score_columns and origin.given_as != "confidence":
        on_scores = f" y_score must be that class's score: it is now read as that of {positive!r}."
    raise InputError(
        f"{purpose} needs pos_label={positive!r} or pos_label={negative!r}, since it is about the "
        f"positive class, and nothing says which that is.{on_scores}"
    )


def refuse_if_turned(classes: Classes, purpose: str) -> None:
    """Refuse a threshold or a goal that the user could have meant for either class."""
    if classes.positive is None or not classes.positive_is_turned:
        return
    positive, negative = classes.labels[classes.positive], classes.labels[1 - classes.positive]
    reason = "the positive class"
    if classes.positive_is_guessed or classes.positive_is_named:
        reason = "the rarer class" if classes.positive_is_guessed else "the estimator's own choice"
    raise InputError(
        f"{purpose} needs pos_label={positive!r} or pos_label={negative!r}, since it means the "
        f"opposite for each. The report shows {positive!r}, as {reason}, but sorted order makes "
        f"{negative!r} positive."
    )


def refuse_turned_cut(dataset: Dataset, purpose: str) -> None:
    """Refuse those, unless the slider is a confidence floor, which is the same for both classes."""
    if dataset.task == "binary" and dataset.scores is not None:
        refuse_if_turned(dataset.classes, purpose)


def _position_of_pos_label(classes: Classes, pos_label: object) -> int:
    """Find `pos_label` among the labels, or else among the names of `class_names`."""
    labels, names = classes.labels, classes.names
    has_names = names != tuple(map(str, labels))
    if has_names and isinstance(pos_label, str) and pos_label not in labels:
        if names.count(pos_label) != 1:
            raise InputError(
                f"pos_label is {pos_label!r}, which is neither a label nor the name of one class. "
                + suggestion(pos_label, dict.fromkeys([*labels, *names]))
            )
        pos_label = labels[names.index(pos_label)]
    position = classes.position(pos_label, "pos_label")
    if len(labels) > 2:
        raise InputError(
            f"pos_label is for two classes, and there are {len(labels):,}: {listing(labels)}. "
            f"{hint_on_labels(labels)}List the two in classes=, if the others are stray "
            f"predictions. Or leave it out, and call the report's one_vs_rest({pos_label!r})."
        )
    return position


def _usual_position(labels: tuple[Label, ...], options: ClassOptions) -> int:
    """Return the class that scikit-learn's convention takes: that of the second score column."""
    if set(labels) in ({0, 1}, {-1, 1}):
        return labels.index(1)
    if options.fitted is not None and len(options.fitted) == 2:
        return labels.index(options.fitted[1])
    return labels.index(max(labels)) if options.declared is None else 1


def _named_by_score(classes: Classes, options: ClassOptions) -> int | None:
    """Return the class that a lone column of scores is named after, as "p_bad" is."""
    # In "score_0" or "p_1", the number may as well be that of a model.
    if options.score_name is None or not isinstance(classes.labels[0], str):
        return None
    for spellings in (classes.labels, classes.names):
        named = label_in_name(options.score_name, spellings)
        if named is not None and spellings.count(named) == 1:
            return spellings.index(named)
    return None


def _position_by_meaning(labels: tuple[Label, ...]) -> int | None:
    words = tuple(str(label).strip().casefold() for label in labels)
    return 1 if words in _OPPOSITES else 0 if words[::-1] in _OPPOSITES else None
