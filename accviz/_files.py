"""Write a file whole or not at all."""

import os
import shutil
import stat
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from accviz._errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: object) -> Path:
    """Check that an argument names a file."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            "path", f"is a {type(path).__name__}.", "Pass a file name, as text or a Path."
        )
    name = os.fspath(path)
    if "\0" in name:
        raise InputError("path", f"{name!r} holds a null character.", "Pass a file name.")
    if os.path.split(name)[1] in ("", ".", ".."):  # which Path would drop
        raise InputError("path", f"{name!r} is a folder.", "Add a file name.")
    # Unlike Path's method, this leaves "~report.html" alone, as a shell does.
    return Path(os.path.expanduser(name))  # noqa: PTH111


def writable_target(path: PathLike) -> Path:
    """Give the file that a path leads to through any links, or explain why it cannot be written."""
    given = as_path(path)
    target = Path(os.path.realpath(given))
    if any(map(os.path.islink, (target, *target.parents))):
        fault = "leads through a link that loops.", "Mend the link, or choose another name."
    elif target.is_dir():
        fault = "is a folder.", "Add a file name."
    elif given.exists() and not given.is_file():  # swapping would destroy a pipe or a device
        fault = "is not an ordinary file.", "Choose another name."
    elif target.exists() and _is_read_only(target):  # swapping would not ask
        fault = "is read-only.", "Make it writable, or choose another name."
    elif not target.parent.is_dir():
        fault = (
            f"is in the folder {str(target.parent)!r}, which does not exist.",
            "Make the folder first, or choose another.",
        )
    else:
        return target
    cause, cure = fault
    raise InputError("path", f"{str(given)!r} {cause}", cure)


def _is_read_only(file: Path) -> bool:
    """Go by the mode too, since an administrator has access whatever it says."""
    may_write = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return not (file.stat().st_mode & may_write and os.access(file, os.W_OK))


def write_atomically(path: PathLike, content: str | bytes) -> Path:
    """Write beside the target and then swap it in, so a failure loses nothing. Text is UTF-8."""
    given, target = as_path(path), writable_target(path)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():  # first, so that a private file's text is never open to others
                shutil.copymode(target, draft)
            file.write(content.encode("utf-8") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:  # name the user's file, not the draft
        raise OSError(error.errno, error.strerror or str(error), str(given)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return given
