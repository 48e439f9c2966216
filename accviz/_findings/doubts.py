"""The warnings that put a report's input in doubt, so that no check passes and no model wins."""

from collections.abc import Callable
from typing import NamedTuple

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.study import Study
from accviz._findings import inputs, reading
from accviz._text.wording import Remark, quoted


class InputCheck(NamedTuple):
    """A finding's check, and its cause in a few words. {of} stands for any name of the model."""

    check: Callable[[Study], Remark | None]
    cause: str


INPUT_DOUBTS = {
    "shape-guessed": InputCheck(
        reading.shape_guessed, "the shape of the labels{of} may be misread"
    ),
    "padding-label": InputCheck(reading.padding_label, "the labels{of} seem to include padding"),
    "scores-inverted": InputCheck(inputs.scores_inverted, "the scores{of} look reversed"),
    "labels-differ": InputCheck(
        inputs.labels_differ, "the true and predicted labels{of} do not seem to match"
    ),
    "index-mismatch": InputCheck(inputs.index_mismatch, "the rows{of} may not line up"),
}


class InputDoubt(NamedTuple):
    """One of those warnings, as a report has raised it."""

    code: str
    cause: str
    remark: Remark


def input_doubts(study: Study, model: str | None = None) -> list[InputDoubt]:
    """List those that a report has. `model` is its name in a comparison."""
    of = "" if model is None else f" of {quoted(model)}"
    return [
        InputDoubt(code, cause.format(of=of), remark)
        for code, (check, cause) in INPUT_DOUBTS.items()
        if (remark := check(study)) is not None and remark.severity == "warning"
    ]


def model_doubts(model: ComparedModel) -> list[InputDoubt]:
    """List the warnings that put one compared model's input in doubt."""
    return input_doubts(model.sweep.study, model.name)


def winner_of(comparison: PairedComparison) -> ComparedModel | None:
    """Return the model that clearly beats all others, unless any model's input is in doubt."""
    return None if any(map(model_doubts, comparison.models)) else comparison.clear_leader
