"""Tie a picture to each row. None is opened or copied until it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accviz._data.dataset import Pictures
from accviz._errors import InputError
from accviz._inputs.containers import as_array, is_gap, read_array
from accviz._inputs.shapes.sequences import Sequences

CHANNELS = {1, 3, 4}  # grey, RGB and RGBA
_KINDS = "an array of pictures, or a list of Pillow images or of file paths"


def read_pictures(images: Any, n_rows: int, sequences: Sequences | None) -> Pictures:
    """Check that there is a picture for each row, or for each sequence."""
    sources = _as_sequence(images)

    def fits(n_pictures: int) -> bool:
        return n_pictures == n_rows or (
            sequences is not None and sequences.entry_of_row(n_pictures) is not None
        )

    are_batches = isinstance(sources, list) and sources and _is_batch(sources[0])
    if are_batches and all(map(np.iterable, sources)) and fits(sum(map(len, sources))):
        sources = [each for batch in sources for each in batch]
    if not fits(len(sources)):
        raise InputError(
            "images",
            f"has {len(sources):,} pictures and y_true has {n_rows:,} rows.",
            "Pass one picture a row.",
        )
    first = next((each for each in sources if not is_gap(each)), "")
    if not (isinstance(first, str | bytes | Path | Mapping) or hasattr(first, "thumbnail")):
        _check_shape(as_array(first).shape)
    of_row = (
        None if len(sources) == n_rows or not sequences else sequences.entry_of_row(len(sources))
    )
    return Pictures(sources, of_row, str(Path.cwd()))


def without_damaged(pictures: Pictures) -> Pictures:
    """Leave out Pillow images that cannot be decoded, which would stop a pickle."""
    if not isinstance(pictures.sources, list):
        return pictures
    return replace(pictures, sources=list(map(_if_whole, pictures.sources)))


def _if_whole(source: Any) -> Any:
    try:
        if hasattr(source, "thumbnail"):
            source.tobytes()
    except (OSError, ValueError, SyntaxError):
        return None
    return source


def _as_sequence(images: Any) -> Any:
    if isinstance(images, str | bytes | Mapping) or not hasattr(images, "__getitem__"):
        raise InputError("images", f"is a single {type(images).__name__}.", f"Pass {_KINDS}.")
    if isinstance(images, pd.DataFrame) and images.shape[1] == 1:
        images = images.iloc[:, 0]
    if isinstance(images, list | tuple | pd.Series):
        return list(images)
    if isinstance(images, Sequence):  # such as a data set's column, which decodes on demand
        return images
    values = read_array(images, "images").values
    return values if values.ndim > 1 else list(values)


def _is_batch(item: Any) -> bool:
    """Tell several pictures from one. Three axes are one picture if they can be."""
    if isinstance(item, list | tuple):
        return bool(item) and not isinstance(item[0], list | tuple)
    shape = tuple(getattr(item, "shape", ()))
    return len(shape) > 3 or (len(shape) == 3 and not _is_picture(shape))


def _is_picture(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 or (len(shape) == 3 and bool({shape[0], shape[-1]} & CHANNELS))


def _check_shape(shape: tuple[int, ...]) -> None:
    if _is_picture(shape):
        return
    cure = f"Pass {_KINDS}, each of (height, width) with 1, 3 or 4 channels first or last."
    if len(shape) == 1:
        side = int(np.sqrt(shape[0]))
        size = f"{side}, {side}" if side**2 == shape[0] else "height, width"
        cure = f"Pass numpy.reshape(numpy.asarray(images), (-1, {size}))."
    raise InputError("images", f"has the shape {shape} for a row, which is no picture.", cure)
