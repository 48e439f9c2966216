"""The input warnings that are so serious that no requirement passes and no compared model wins."""

from typing import NamedTuple

from accviz._analyses.study import Study
from accviz._findings import inputs, reading
from accviz._text.wording import Remark, quoted

# By code, the finding's check and its cause in a few words. In a comparison, {of} names the model.
INPUT_DOUBTS = {
    "shape-guessed": (reading.shape_guessed, "the shape of the labels{of} may be misread"),
    "padding-label": (reading.padding_label, "the labels{of} seem to include padding"),
    "scores-inverted": (inputs.scores_inverted, "the scores{of} look reversed"),
    "labels-differ": (
        inputs.labels_differ,
        "the true and predicted labels{of} do not seem to match",
    ),
    "index-mismatch": (inputs.index_mismatch, "the rows{of} may not line up"),
}


class InputDoubt(NamedTuple):
    """A warning of `INPUT_DOUBTS` that a report has raised."""

    code: str
    cause: str
    remark: Remark


def input_doubts(study: Study, model_name: str | None = None) -> list[InputDoubt]:
    """Return the warnings that put a study's input in doubt. In a comparison, name the model."""
    of_model = "" if model_name is None else f" of {quoted(model_name)}"
    return [
        InputDoubt(code, cause.format(of=of_model), remark)
        for code, (check, cause) in INPUT_DOUBTS.items()
        if (remark := check(study)) is not None and remark.severity == "warning"
    ]
