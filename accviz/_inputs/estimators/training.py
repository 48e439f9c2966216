"""Read the rows that a model was fitted to, in the terms of its report on the test rows."""

from dataclasses import replace
from typing import Any

from accviz._data.dataset import Dataset
from accviz._errors import InputError
from accviz._inputs.arguments import ROW_ARGUMENTS, Arguments
from accviz._inputs.estimators.responses import read_estimator


def with_training_rows(
    dataset: Dataset, estimator: Any, train: object, response_method: str, arguments: Arguments
) -> Dataset:
    """Return the dataset of the test rows, with the model's answers on `train` beside them."""
    if not (isinstance(train, tuple | list) and len(train) in (2, 3)):
        cure = (
            "Pass the pair (X_train, y_train), or with weights (X_train, y_train, sample_weight)."
        )
        raise InputError("train", f"is a {type(train).__name__}, and not a pair.", cure)
    X, y, sample_weight = train[0], train[1], train[2] if len(train) == 3 else None
    classes = dataset.classes
    of_rows: dict[str, Any] = dict.fromkeys(ROW_ARGUMENTS) | {
        "y_true": y,
        "sample_weight": sample_weight,
    }
    arguments = replace(arguments, **of_rows, classes=classes.labels, pos_label=classes.pos_label)
    try:
        training = read_estimator(estimator, X, response_method, arguments)
    except InputError as error:
        cause = f"cannot be read in the same way as the test rows: {error}"
        raise InputError("train", cause, "Pass the rows that the model was fitted to.") from error
    # Only counts are taken from these rows, so their features are not kept.
    return replace(dataset, training=replace(training, rows=None))
