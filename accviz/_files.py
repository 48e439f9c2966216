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
    """Return an argument as a path with `~` expanded, or refuse it if it cannot name a file."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            "path", f"is a {type(path).__name__}.", "Pass a file name, as text or a Path."
        )
    name = os.fspath(path)
    if "\0" in name:
        raise InputError("path", f"{name!r} contains a null character.", "Pass a file name.")
    if os.path.split(name)[1] in ("", ".", ".."):  # which Path would drop
        raise InputError("path", f"{name!r} is a folder.", "Add a file name.")
    # Unlike Path's method, this leaves "~report.html" alone, as a shell does.
    return Path(os.path.expanduser(name))  # noqa: PTH111


def writable_target(path: PathLike) -> Path:
    """Return the file that a path leads to through any links, or say why it cannot be written."""
    requested = as_path(path)
    target = Path(os.path.realpath(requested))
    if any(map(os.path.islink, (target, *target.parents))):
        cause, cure = "leads through a link that loops.", "Fix the link, or choose another name."
    elif target.is_dir():
        cause, cure = "is a folder.", "Add a file name."
    elif requested.exists() and not requested.is_file():  # a pipe or a device would be destroyed
        cause, cure = "is not an ordinary file.", "Choose another name."
    elif target.exists() and _is_read_only(target):  # replacing a file ignores its permissions
        cause, cure = "is read-only.", "Make it writable, or choose another name."
    elif not target.parent.is_dir():
        cause = f"is in the folder {str(target.parent)!r}, which does not exist."
        cure = "Make the folder first, or choose another."
    else:
        return target
    raise InputError("path", f"{str(requested)!r} {cause}", cure)


def _is_read_only(file: Path) -> bool:
    """Tell whether a file is read-only. The mode counts too, since root always has access."""
    may_write = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return not (file.stat().st_mode & may_write and os.access(file, os.W_OK))


def write_atomically(path: PathLike, content: str | bytes) -> Path:
    """Write a temporary file and rename it to `path`, so that a failure loses nothing.

    Text is written as UTF-8. The path is returned.
    """
    requested, target = as_path(path), writable_target(path)
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():  # first, so that a private file's text is never open to others
                shutil.copymode(target, temporary)
            file.write(content.encode("utf-8") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:  # name the user's file, not the temporary one
        raise OSError(error.errno, error.strerror or str(error), str(requested)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
    return requested
