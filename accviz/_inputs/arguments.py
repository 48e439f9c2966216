"""The arguments that describe a report's data, and the checks that need none of it read."""

from dataclasses import dataclass
from typing import Any, get_args

from accviz._data.dataset import TaskName
from accviz._errors import InputError, check_choice
from accviz._inputs.alignment import MISSING_CHOICES
from accviz._inputs.labels.class_options import ClassOptions, read_declared, read_ignored
from accviz._inputs.prevalence import check_prevalence
from accviz._inputs.scores import SCORE_KINDS, no_logit_is_a_confidence
from accviz._text.phrases import Argument, Keyword

# Those that hold a model's answers, and all that hold a value for each row.
ANSWERS = ("y_pred", "y_score", "confidence")
OF_ROWS = ("y_true", *ANSWERS, "sample_weight", "counts", "features", "groups", "by", "images")


@dataclass(frozen=True)
class Arguments:
    """The arguments of `Report` that describe the data, not yet checked."""

    y_true: Any
    y_pred: Any = None
    y_score: Any = None
    sample_weight: Any = None
    counts: Any = None
    features: Any = None
    classes: Any = None
    pos_label: Any = None
    class_names: Any = None
    score_kind: str = "auto"
    missing: str = "raise"
    title: Any = None
    groups: Any = None
    by: Any = None
    prevalence: Any = None
    confidence: Any = None
    ignore: Any = None
    task: Any = None
    images: Any = None


def check_options(arguments: Arguments) -> None:
    """Check what can be checked without reading any data."""
    check_choices(arguments)
    if hasattr(type(arguments.y_true), "predict") or hasattr(type(arguments.y_true), "fit"):
        raise InputError("y_true", "is a model.", "Use Report.from_estimator(model, X, y).")
    if arguments.confidence is not None and arguments.y_score is not None:
        raise InputError(
            "confidence",
            (
                "and ",
                Argument("y_score"),
                " cannot be combined, since the scores already say how sure the model is.",
            ),
            "Leave one out.",
        )
    if arguments.confidence is not None and arguments.score_kind == "logit":
        raise no_logit_is_a_confidence()
    if arguments.confidence is not None and arguments.y_pred is None:
        raise InputError(
            "confidence",
            ("is how sure the model is of ", Argument("y_pred"), ", which is not given."),
            (
                ("Pass the predicted labels as ", Argument("y_pred")),
                (", or the positive class's probabilities as ", Keyword("y_score"), "."),
            ),
        )
    if arguments.y_pred is None and arguments.y_score is None:
        raise InputError(
            None,
            "There is nothing to judge.",
            (
                "Pass predicted labels as ",
                Argument("y_pred"),
                ", or scores as ",
                Keyword("y_score"),
                ".",
            ),
        )


def check_choices(arguments: Arguments) -> None:
    """Check the options that take one of a few words, or one number."""
    if arguments.prevalence is not None:
        check_prevalence(arguments.prevalence)
    if arguments.task is not None:
        check_choice("task", arguments.task, get_args(TaskName))
    check_choice("score_kind", arguments.score_kind, SCORE_KINDS)
    check_choice("missing", arguments.missing, MISSING_CHOICES)


def class_options(arguments: Arguments) -> ClassOptions:
    """Gather what the user has said about the classes."""
    declared, ignored = read_declared(arguments.classes), read_ignored(arguments.ignore)
    return ClassOptions(declared, arguments.pos_label, arguments.class_names, ignored=ignored)
