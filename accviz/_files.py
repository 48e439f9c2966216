"""Write a file whole or not at all."""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from accviz._errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: object) -> Path:
    """Check that an argument names a file."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path is a {type(path).__name__}. Pass a file name, as text or a Path.")
    if "\0" in str(path):
        raise InputError(f"path {str(path)!r} holds a null character. Pass a file name.")
    return Path(path).expanduser()


def write_atomically(path: PathLike, text: str) -> Path:
    """Write UTF-8 text beside the target and then swap it in, so a failure loses nothing."""
    given = as_path(path)
    target = given.resolve()  # write through a link, do not replace it
    if target.is_dir():
        raise InputError(f"path {str(given)!r} is a folder. Add a file name.")
    if given.exists() and not given.is_file():  # swapping would destroy a pipe or a device
        raise InputError(f"path {str(given)!r} is not an ordinary file. Choose another name.")
    if not target.parent.is_dir():
        raise InputError(
            f"path is in the folder {str(target.parent)!r}, which does not exist. "
            "Make the folder first, or choose another."
        )
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():  # first, so that a private file's text is never open to others
                shutil.copymode(target, draft)
            file.write(text.encode("utf-8"))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror or str(error), str(given)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return given
