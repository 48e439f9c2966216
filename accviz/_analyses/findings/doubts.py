"""The warnings that put a report's input in doubt, so that no check passes and no model wins."""

from collections.abc import Callable
from typing import NamedTuple

from accviz._analyses.findings import inputs, reading
from accviz._analyses.study import Study
from accviz._wording import Remark, quoted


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


class Doubt(NamedTuple):
    """One of those warnings, as a report has raised it."""

    code: str
    cause: str
    remark: Remark


def input_doubts(study: Study, model: str | None = None) -> list[Doubt]:
    """List those that a report has. `model` is its name in a comparison."""
    of = "" if model is None else f" of {quoted(model)}"
    return [
        Doubt(code, cause.format(of=of), remark)
        for code, (check, cause) in INPUT_DOUBTS.items()
        if (remark := check(study)) is not None and remark.severity == "warning"
    ]
