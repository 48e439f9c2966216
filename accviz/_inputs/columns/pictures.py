"""Tie a picture to each row. None is opened or copied until it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from accviz._arrays import Integers
from accviz._data.dataset import Pictures
from accviz._errors import InputError
from accviz._inputs.containers import as_array, is_missing, read_array
from accviz._inputs.shapes.sequences import Sequences

CHANNELS = {1, 3, 4}  # grey, RGB and RGBA
_KINDS = "an array of pictures, or a list of Pillow images or of file paths"


def read_pictures(images: Any, n_rows: int, sequences: Sequences | None) -> Pictures:
    """Return `images=` as pictures, and check that there is one for each row or each sequence."""
    sources = _as_sequence(images)

    def picture_of_row(n_pictures: int) -> Integers | None:
        """Return each row's picture if rows share pictures by sequence, or else None."""
        return sequences.entry_of_row(n_pictures) if sequences and n_pictures != n_rows else None

    are_batches = isinstance(sources, list) and sources and _is_batch(sources[0])
    if are_batches and all(map(np.iterable, sources)):
        n_pictures = sum(map(len, sources))
        if n_pictures == n_rows or picture_of_row(n_pictures) is not None:
            sources = [picture for batch in sources for picture in batch]
    of_row = picture_of_row(len(sources))
    if len(sources) != n_rows and of_row is None:
        cause = f"has {len(sources):,} pictures and y_true has {n_rows:,} rows."
        raise InputError("images", cause, "Pass one picture per row.")
    first = next((source for source in sources if not is_missing(source)), "")
    if not (isinstance(first, str | bytes | Path | Mapping) or hasattr(first, "thumbnail")):
        _check_shape(as_array(first).shape)
    return Pictures(sources, of_row, folder=str(Path.cwd()))


def without_damaged(pictures: Pictures) -> Pictures:
    """Replace Pillow images that cannot be decoded with None, since they cannot be pickled."""
    if not isinstance(pictures.sources, list):
        return pictures
    return replace(pictures, sources=list(map(_none_if_damaged, pictures.sources)))


def _none_if_damaged(source: Any) -> Any:
    try:
        if hasattr(source, "thumbnail"):
            source.tobytes()
    except (OSError, ValueError, SyntaxError):
        return None
    return source


def _as_sequence(images: Any) -> Any:
    """Return the pictures in a container that is indexed by position."""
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
    """Tell whether an item holds several pictures. Three axes are one picture if they can be."""
    if isinstance(item, list | tuple):
        return bool(item) and not isinstance(item[0], list | tuple)
    shape = tuple(getattr(item, "shape", ()))
    return len(shape) > 3 or (len(shape) == 3 and not _is_picture(shape))


def _is_picture(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 or (len(shape) == 3 and bool({shape[0], shape[-1]} & CHANNELS))


def _check_shape(shape: tuple[int, ...]) -> None:
    """Refuse an array shape that is not a picture's, and say how to reshape flattened pixels."""
    if _is_picture(shape):
        return
    cure = f"Pass {_KINDS}, each of shape (height, width), with 1, 3 or 4 channels first or last."
    if len(shape) == 1:
        side = int(np.sqrt(shape[0]))
        size = f"{side}, {side}" if side**2 == shape[0] else "height, width"
        cure = f"Pass numpy.reshape(numpy.asarray(images), (-1, {size}))."
    raise InputError(
        "images", f"has the shape {shape} for each row, which is not the shape of a picture.", cure
    )
