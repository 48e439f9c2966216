"""Open a file, and read the wanted columns with the reader for its format."""

import bz2
import gzip
import io
import lzma
import zipfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

from accviz._cli.columns import FileTable, WantedColumns
from accviz._cli.messages import UsageError
from accviz._cli.readers.delimited import read_delimited
from accviz._cli.readers.json_records import read_json
from accviz._cli.readers.parquet import read_parquet
from accviz._cli.readers.workbook import read_workbook
from accviz._errors import listing

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON"),
    **dict.fromkeys((".xlsx", ".xlsm"), "Excel"),
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
    # These are listed to be refused by name. Otherwise they would seem text in an unknown encoding.
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers", ".feather", ".arrow", ".orc"), "other"),
    **dict.fromkeys((".pkl", ".pickle", ".npy", ".npz", ".rds", ".sav", ".dta", ".avro"), "other"),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".zst"), "other"),
}
DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def format_of(file: PurePath) -> str:
    """Return a file's format by its last known suffix, or else by its first bytes.

    So "part-0.parquet.gzip" is Parquet. A `PurePath` names a file in an archive, and is not opened.
    """
    if isinstance(file, Path) and file.is_dir():
        return "Parquet"
    if known := [FORMATS[ending] for ending in map(str.lower, file.suffixes) if ending in FORMATS]:
        return known[-1]
    if not (isinstance(file, Path) and file.is_file()):
        return "text"
    with file.open("rb") as content:  # Hive and Vertex AI give their files no ending
        start = content.read(4)
    return "Parquet" if start == b"PAR1" else "JSON" if start.startswith(b"{") else "text"


def read_table(file: Path, wanted: WantedColumns, flags: Namespace) -> FileTable:
    """Read the wanted columns that one file has."""
    with explaining_failure(file, flags), ExitStack() as stack:
        kind = format_of(file)
        if kind == "Parquet" and file.suffix.lower() != ".zip":
            table = read_parquet(file, wanted)
        else:
            content, kind = _open(file, kind, stack)
            table = _read(content, kind, wanted, flags)
        if not len(table.frame):
            cure = "It needs a header, and rows under it."
            raise UsageError(f"It has no rows. {'Check --skip-rows.' if flags.skip_rows else cure}")
    return table


def _read(content: IO[bytes], kind: str, wanted: WantedColumns, flags: Namespace) -> FileTable:
    if kind == "Excel":
        return read_workbook(content, wanted, flags)
    if kind == "Parquet":
        raise UsageError("It is Parquet in a zip. Unpack it first.")
    if kind == "other":
        raise UsageError(
            "It is not in a format that accviz reads. Save it as .csv, .parquet, .jsonl or .xlsx."
        )
    with io.TextIOWrapper(content, flags.encoding) as text:
        return read_json(text, wanted) if kind == "JSON" else read_delimited(text, wanted, flags)


def _open(file: Path, kind: str, stack: ExitStack) -> tuple[IO[bytes], str]:
    """Open a file, decompressing it if need be, and return its bytes and its format.

    In a zip archive, the name of the one file inside can overrule the format `kind`.
    """
    if file.suffix.lower() != ".zip":
        unpack = DECOMPRESSORS.get(file.suffix.lower(), Path.open)
        return stack.enter_context(unpack(file, "rb")), kind
    archive = stack.enter_context(zipfile.ZipFile(file))
    # macOS adds hidden files, such as "__MACOSX/._test.csv" and ".DS_Store".
    names = [name for name in archive.namelist() if name.rpartition("/")[2][:1] not in ("", ".")]
    if len(names) != 1:
        raise UsageError(
            f"It contains {len(names)} files: {listing(names)}. Unpack it, and name the one to "
            "evaluate."
        )
    inner_kind = format_of(PurePath(names[0]))
    return stack.enter_context(archive.open(names[0])), kind if inner_kind == "text" else inner_kind


@contextmanager
def explaining_failure(file: Path, flags: Namespace) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into one message that names it."""
    name = repr(str(file))
    if not (file.is_file() or file.is_dir()):
        fault = "is not an ordinary file" if file.exists() else "does not exist"
        raise UsageError(f"{name} {fault}. Name a file of predictions.")
    try:
        yield
    except UnicodeError as error:
        raise UsageError(
            f"{name} is not text in {flags.encoding.removesuffix('-sig')}. Pass its --encoding: "
            "Excel on Windows saves CSV as cp1252, and Unicode text as utf-16."
        ) from error
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from error
    except (PermissionError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise unreadable_file(file, error) from error


def unreadable_file(file: Path, error: BaseException) -> UsageError:
    """Return the error for a damaged file, which quotes the first line of a library's `error`."""
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    cure = "Check that it is complete, and that its format matches its extension."
    if file.is_dir():
        cure = "A folder must contain only Parquet files, all complete and with the same columns."
    return UsageError(f"{str(file)!r} cannot be read: {cause}. {cure}")
