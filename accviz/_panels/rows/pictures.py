"""Make the small pictures that stand beside the rows."""

import base64
import io
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from accviz._arrays import Integers
from accviz._data.dataset import Pictures, Rows
from accviz._inputs.columns.pictures import CHANNELS
from accviz._inputs.containers import as_array

SIDE = 112  # in pixels
# A file's 500 examples then take 1.4 MB at most. A busy picture gets coarser until it fits.
MAX_BYTES = 2100
ATTEMPTS = ((SIDE, 75), (SIDE, 45), (84, 40), (56, 35), (36, 30), (20, 20))  # side and quality
# A picture with sides up to this is stored without loss if it fits, since it is shown enlarged.
TINY = 32

# The errors of a file that is missing, truncated or no picture. Pillow raises SyntaxError too,
# and a path into an unknown home folder raises RuntimeError.
_UNREADABLE = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    SyntaxError,
    RuntimeError,
    EOFError,
    struct.error,
    Image.DecompressionBombError,
)


def thumbnails(rows: Rows, positions: Integers) -> list[str]:
    """Return each row's picture as a data URL, or "" where it cannot be read."""
    if (pictures := rows.pictures) is None:
        return []
    places = positions if rows.places is None else rows.places[positions]
    places = places if pictures.of_row is None else pictures.of_row[places]
    urls = {place: _thumbnail(pictures, place) for place in set(places.tolist())}
    return [urls[place] for place in places.tolist()]


def _thumbnail(pictures: Pictures, place: int) -> str:
    try:
        image = _small(pictures.sources[place], Path(pictures.folder))
    except _UNREADABLE:
        return ""
    data = _encoded(image, lossless=True) if max(image.size) <= TINY else b""
    for side, quality in ATTEMPTS:
        if 0 < len(data) <= MAX_BYTES:
            break
        image.thumbnail((side, side))
        data = _encoded(image, quality=quality)
    return f"data:image/webp;base64,{base64.b64encode(data).decode()}"


def _small(source: Any, folder: Path) -> Image.Image:
    """Return a picture in RGB or RGBA, at most `SIDE` pixels a side and with no metadata."""
    if isinstance(source, Mapping):  # as a data set stores a picture that it has not decoded
        source = source["bytes"] or source["path"]
    if isinstance(source, str | Path | bytes):
        file = (
            io.BytesIO(source) if isinstance(source, bytes) else folder / Path(source).expanduser()
        )
        with Image.open(file) as opened:
            opened.draft(None, (SIDE, SIDE))
            return _small(opened, folder)
    image = _upright(source) if isinstance(source, Image.Image) else None
    if image is None or image.mode.startswith(("I", "F")):  # more than eight bits
        image = _from_array(source if image is None else image)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((SIDE, SIDE))
    image.info.clear()  # nothing but the pixels may travel
    return image


def _upright(image: Image.Image) -> Image.Image:
    """Return a copy that is rotated as its EXIF orientation says.

    The copy keeps only that tag, since Pillow would rewrite all the EXIF data, which may be broken.
    """
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except _UNREADABLE:
        orientation = None
    bare = image.copy()
    bare.info = {key: value for key, value in bare.info.items() if key == "transparency"}
    if isinstance(orientation, int):
        bare.getexif()[ExifTags.Base.Orientation] = orientation
    return ImageOps.exif_transpose(bare) or bare


def _from_array(source: Any) -> Image.Image:
    """Return an array as a picture, with its channels first or last.

    Bytes and values from 0 to 1 keep their scale. Other numbers are stretched from black to white.
    """
    values = as_array(source)
    if values.ndim == 3 and values.shape[-1] not in CHANNELS:
        values = np.moveaxis(values, 0, -1)
    if values.ndim not in (2, 3) or not values.size:
        raise ValueError("it is not a picture")
    if values.dtype != np.uint8 or values.max() <= 1:
        values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
        low, high = values.min(), values.max()
        low, high = (0, 1) if low >= 0 and high <= 1 else (low, high)
        values = ((values - low) / (high - low or 1) * 255).round().astype(np.uint8)
    return Image.fromarray(values[..., 0] if values.shape[2:] == (1,) else values)


def _encoded(image: Image.Image, **settings: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, "WEBP", **settings)
    return file.getvalue()
