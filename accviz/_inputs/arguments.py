"""The arguments that describe a report's data, and the checks that need no data to be read."""

from dataclasses import dataclass, fields
from typing import Any, get_args

from accviz._data.dataset import TaskName
from accviz._errors import InputError, check_choice, suggestion
from accviz._inputs.alignment import MISSING_CHOICES
from accviz._inputs.labels.class_options import ClassOptions, read_declared, read_ignored
from accviz._inputs.prevalence import check_prevalence
from accviz._inputs.scores import SCORE_KINDS, logit_confidence_error
from accviz._text.phrases import Argument, Keyword

# The arguments that hold a model's output.
MODEL_OUTPUTS = ("y_pred", "y_score", "confidence")
# The arguments that weigh a row.
WEIGHTS = ("sample_weight", "counts")
# The arguments that hold a value for each row.
ROW_ARGUMENTS = ("y_true", *MODEL_OUTPUTS, *WEIGHTS, "features", "groups", "by", "images")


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


def split_options(options: dict[str, Any], **fixed: Any) -> tuple[Arguments, tuple[Any, Any]]:
    """Return the `Arguments` that describe the data, and the pair (threshold, goal).

    `options` are the user's extra keywords. `fixed` are the arguments that the calling constructor
    sets itself, which `options` may therefore not hold.
    """
    allowed = [field.name for field in fields(Arguments) if field.name not in fixed]
    allowed += ["threshold", "goal"]
    for name in options:
        if name not in allowed:
            raise InputError(name, "is not an option here.", suggestion(name, allowed))
    opening = options.pop("threshold", None), options.pop("goal", None)
    return Arguments(**fixed, **options), opening


def check_options(arguments: Arguments) -> None:
    """Refuse bad options, and arguments that are missing or cannot be combined."""
    check_choices(arguments)
    if hasattr(type(arguments.y_true), "predict") or hasattr(type(arguments.y_true), "fit"):
        raise InputError("y_true", "is a model.", "Use Report.from_estimator(model, X, y).")
    y_pred, y_score = Argument("y_pred"), Keyword("y_score")
    if arguments.confidence is not None:
        if arguments.y_score is not None:
            reason = " cannot be combined, since the scores already give the model's confidence."
            raise InputError("confidence", ("and ", Argument("y_score"), reason), "Leave one out.")
        if arguments.score_kind == "logit":
            raise logit_confidence_error()
        if arguments.y_pred is None:
            raise InputError(
                "confidence",
                ("is the model's confidence in ", y_pred, ", which is not given."),
                (
                    ("Pass the predicted labels as ", y_pred),
                    (", or the positive class's probabilities as ", y_score, "."),
                ),
            )
    if arguments.y_pred is None and arguments.y_score is None:
        cure = "Pass predicted labels as ", y_pred, ", or scores as ", y_score, "."
        raise InputError(None, "There is nothing to evaluate.", cure)


def check_choices(arguments: Arguments) -> None:
    """Check the options that take one of a few words, or one number."""
    if arguments.prevalence is not None:
        check_prevalence(arguments.prevalence)
    if arguments.task is not None:
        check_choice("task", arguments.task, get_args(TaskName))
    check_choice("score_kind", arguments.score_kind, SCORE_KINDS)
    check_choice("missing", arguments.missing, MISSING_CHOICES)


def class_options(arguments: Arguments) -> ClassOptions:
    """Return what the user has said about the classes, with `classes` and `ignore` checked."""
    return ClassOptions(
        declared=read_declared(arguments.classes),
        pos_label=arguments.pos_label,
        class_names=arguments.class_names,
        ignored=read_ignored(arguments.ignore),
    )
