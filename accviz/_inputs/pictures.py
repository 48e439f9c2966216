"""Tie a picture to each row. None is opened or copied until it is shown."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accviz._errors import InputError
from accviz._inputs.containers import as_array, is_gap, read_array
from accviz._inputs.dataset import Pictures
from accviz._inputs.sequences import Sequences

_KINDS = "an array of pictures, or a list of Pillow images or of file paths"


def read_pictures(images: Any, n_rows: int, sequences: Sequences | None) -> Pictures:
    """Check that there is a picture for each row, or for each sequence."""
    sources = _as_sequence(images)
    if len(sources) != n_rows and (in_batches := _joined(sources, n_rows)) is not None:
        sources = in_batches
    if len(sources) != n_rows and (sequences is None or len(sources) != len(sequences)):
        raise InputError(
            f"images has {len(sources):,} pictures and y_true has {n_rows:,} rows. "
            "Pass one picture a row."
        )
    first = next((each for each in sources if not is_gap(each)), "")
    if not (isinstance(first, str | bytes | Path | Mapping) or hasattr(first, "thumbnail")):
        _check_shape(as_array(first).shape)
    of_row = None if len(sources) == n_rows or sequences is None else sequences.of_row
    return Pictures(sources, of_row, str(Path.cwd()))


def _as_sequence(images: Any) -> Any:
    if isinstance(images, str | bytes | Mapping) or not hasattr(images, "__getitem__"):
        raise InputError(f"images is a single {type(images).__name__}. Pass {_KINDS}.")
    if isinstance(images, pd.DataFrame) and images.shape[1] == 1:
        images = images.iloc[:, 0]
    if isinstance(images, list | tuple | pd.Series):
        return list(images)
    if isinstance(images, Sequence):  # such as a data set's column, which decodes on demand
        return images
    values = read_array(images, "images").values
    return values if values.ndim > 1 else list(values)


def _joined(batches: Any, n_rows: int) -> list[Any] | None:
    if not all(isinstance(batch, list | tuple) or np.ndim(batch) > 2 for batch in batches):
        return None
    return (
        [each for batch in batches for each in batch] if sum(map(len, batches)) == n_rows else None
    )


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) == 2 or (len(shape) == 3 and {shape[0], shape[-1]} & {1, 3, 4}):
        return
    cure = f"Pass {_KINDS}, each of (height, width) with 1, 3 or 4 channels first or last."
    if len(shape) == 1:
        side = int(np.sqrt(shape[0]))
        size = f"{side}, {side}" if side**2 == shape[0] else "height, width"
        cure = f"Pass numpy.reshape(numpy.asarray(images), (-1, {size}))."
    raise InputError(f"images has the shape {shape} for a row, which is no picture. {cure}")
