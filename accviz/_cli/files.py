"""Read the columns that the flags name. Nothing is guessed: an error names the cure."""

import glob
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

from accviz._cli.messages import UsageError
from accviz._errors import listing, suggestion
from accviz._inputs.features import read_features

SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t", ".tab": "\t"}
JSON_LINES, EXCEL, PARQUET = (".jsonl", ".ndjson", ".json"), (".xlsx", ".xlsm"), (".parquet", ".pq")
COMPRESSED = (".gz", ".bz2", ".xz", ".zip")  # pandas opens these by itself

# An error lists so many column names, since at a terminal there is no frame to look at.
MOST_LISTED = 100
_JSON_CURE = "JSON Lines has one object a line."
_TITLE_CURE = "If lines stand above the header, pass their number as --skip-rows."


@dataclass(frozen=True)
class Table:
    """The wanted columns, under the names that the flags give them."""

    frame: Any  # of pandas, or a lazy engine's
    is_typed: bool  # or else its numbers may still be text


def wanted_columns(flags: Namespace) -> dict[str, str]:
    """Give each column that a flag names, with that flag."""
    wanted: dict[str, str] = {}
    prices = (flags.goal or {}).get("cost", {})
    by_flag = {  # a column is read in the way that the first of its flags needs
        **{name: getattr(flags, name) for name in ("true", "pred", "score", "confidence")},
        **{name: getattr(flags, name) for name in ("model", "weight")},
        **{f"goal cost.{cell}": price for cell, price in prices.items()},
        **{name: getattr(flags, name) for name in ("by", "features", "groups")},
    }
    for flag, given in by_flag.items():
        for column in given if isinstance(given, list) else [given] * isinstance(given, str):
            wanted.setdefault(column, f"--{flag}")
    return wanted


def read_columns(flags: Namespace) -> Table:
    """Read the file by the ending of its name."""
    file = flags.file
    if not file.is_file():
        fault = "is not an ordinary file" if file.exists() else "does not exist"
        raise UsageError(f"{str(file)!r} {fault}. Name a file of predictions.")
    ending = (file.with_suffix("") if file.suffix.lower() in COMPRESSED else file).suffix.lower()
    with _explaining_failure(flags, ending):
        if ending in PARQUET:
            return Table(_parquet(flags), is_typed=True)
        if ending in JSON_LINES:
            frame = _json_lines(flags)
        elif ending in EXCEL:
            frame = _excel(flags)
        elif ending in SEPARATORS or flags.sep:
            frame = _delimited(flags, flags.sep or SEPARATORS[ending])
        else:
            raise UsageError(
                f"{str(file)!r} is of no kind that accviz reads. Save it as .csv, .tsv, .parquet, "
                ".jsonl or .xlsx, or if it is a table of text, pass --sep."
            )
    return Table(frame.reset_index(drop=True), is_typed=False)


def _delimited(flags: Namespace, sep: str) -> pd.DataFrame:
    def read(n_rows: int | None) -> pd.DataFrame:
        # All as text, so that a label such as NA or 01 stays one. With no header, pandas neither
        # renames a repeated name nor takes a surplus column for an index.
        return pd.read_csv(
            flags.file, sep=sep, header=None, nrows=n_rows, skiprows=flags.skip_rows, dtype=str,
            encoding=flags.encoding, keep_default_na=False, na_values=[""],
            skipinitialspace=sep != " ",
        )  # fmt: skip

    # The header first, which says more of a wrong separator than a later row does.
    if any(header := _names(read(1).iloc[0])):
        marks = [mark for mark in ";\t|," if mark in "".join(header) and mark != sep]
        cure = f"If those are parted by {marks[0]!r}, pass --sep {marks[0]!r}. " if marks else ""
        _match(flags, header, cure + _TITLE_CURE)
    return _under_header(flags, read(None), _TITLE_CURE)


def _excel(flags: Namespace) -> pd.DataFrame:
    _require("openpyxl", "Excel", "excel")
    # It warns of styles and extensions, which are nothing to the cells.
    with warnings.catch_warnings(), pd.ExcelFile(flags.file, "openpyxl") as book:
        warnings.simplefilter("ignore", UserWarning)
        sheets = book.sheet_names
        if (sheet := flags.sheet or sheets[0]) not in sheets:
            raise UsageError(
                f"--sheet is {sheet!r}, which is no sheet. {suggestion(sheet, sheets)}"
            )
        cells = pd.read_excel(
            book, sheet, header=None, skiprows=flags.skip_rows, dtype=object,
            keep_default_na=False, na_values=[""],
        )  # fmt: skip
    others = f" For another sheet, pass --sheet with one of {listing(sheets)}." * (len(sheets) > 1)
    return _under_header(flags, cells, _TITLE_CURE + others)


def _json_lines(flags: Namespace) -> pd.DataFrame:
    frame = pd.read_json(
        flags.file, lines=True, encoding=flags.encoding, precise_float=True,
        dtype=False, convert_dates=False, convert_axes=False,
    ).dropna(how="all")  # fmt: skip
    return _select(frame, _match(flags, _names(frame.columns), _JSON_CURE))


def _parquet(flags: Namespace) -> Any:
    """Leave the counting to an engine, unless an option needs the rows or their exact scores."""
    path = str(flags.file.resolve())
    if find_spec("polars"):
        scan = import_module("polars").scan_parquet(path, glob=False)
    elif find_spec("duckdb"):
        scan = import_module("duckdb").read_parquet(glob.escape(path))
    else:
        _require("pyarrow", "Parquet", "parquet")
        file = import_module("pyarrow.parquet").ParquetFile(path)
        names = file.schema_arrow.names
        named = {column: names[i] for column, i in _match(flags, names).items()}
        table = file.read(sorted(set(named.values())))
        return read_features({column: table[name] for column, name in named.items()})
    lazy = nw.from_native(scan)
    names = lazy.collect_schema().names()
    lazy = lazy.select(nw.nth(i).alias(column) for column, i in _match(flags, names).items())
    needs_rows = flags.model or flags.groups or flags.features or flags.goal
    if not needs_rows and flags.threshold is None:
        return lazy.to_native()
    return (
        read_features(lazy.collect().to_native()) if find_spec("polars") else lazy.to_native().df()
    )


def _require(package: str, kind: str, extra: str) -> None:
    if not find_spec(package):
        raise UsageError(
            f"Reading {kind} needs another package. Run: pip install 'accviz[{extra}]'"
        )


@contextmanager
def _explaining_failure(flags: Namespace, ending: str) -> Iterator[None]:
    name = repr(str(flags.file))
    try:
        yield
    except UnicodeError as error:
        raise UsageError(
            f"{name} is not text in {flags.encoding.removesuffix('-sig')}. Pass its --encoding: "
            "Excel on Windows saves CSV as cp1252, and Unicode text as utf-16."
        ) from error
    except pd.errors.EmptyDataError as error:
        raise _no_rows(flags) from error
    except (UsageError, PermissionError):
        raise
    except Exception as error:  # each reader has errors of its own for a damaged file
        cause = str(error).strip().partition("\n")[0].rpartition("C error: ")[2].rstrip(".")
        cure = "Check that it is whole, and of the kind that its name says."
        if isinstance(error, pd.errors.ParserError):
            cure = (
                "Each row needs as many fields as the header. Check --sep, and that any field "
                f"which holds that mark is in quotes. {_TITLE_CURE}"
            )
        elif ending in JSON_LINES:
            cure = _JSON_CURE
        raise UsageError(f"{name} cannot be read: {cause}. {cure}") from error


def _no_rows(flags: Namespace) -> UsageError:
    cure = "Check --skip-rows." if flags.skip_rows else "It needs a header, and rows under it."
    return UsageError(f"{str(flags.file)!r} has no rows. {cure}")


def _under_header(flags: Namespace, cells: pd.DataFrame, cure: str) -> pd.DataFrame:
    """Take the first row that is not empty as the header."""
    cells = cells.dropna(how="all")
    if len(cells) < 2:
        raise _no_rows(flags)
    return _select(cells.iloc[1:], _match(flags, _names(cells.iloc[0]), cure))


def _names(header: Any) -> list[str]:
    return ["" if pd.isna(name) else str(name).strip() for name in header]


def _select(frame: pd.DataFrame, places: dict[str, int]) -> pd.DataFrame:
    return pd.DataFrame({name: frame.iloc[:, place] for name, place in places.items()})


def _match(flags: Namespace, names: Sequence[str], cure: str = "") -> dict[str, int]:
    """Find each wanted column, in any letter case. `cure` is for a header that has none of them."""
    wanted, places = wanted_columns(flags), {}
    for column in wanted:
        places[column] = [i for i, name in enumerate(names) if name == column] or [
            i for i, name in enumerate(names) if name.casefold() == column.strip().casefold()
        ]
    for column, found in places.items():
        given = f"{wanted[column]} is {column!r}"
        if len(found) > 1:
            raise UsageError(
                f"{given}, which could be any of {listing(names[i] for i in found)}. "
                "Give each column a name of its own."
            )
        if not found:
            cure = "" if any(places.values()) else f" {cure}".rstrip()
            choices = suggestion(column, filter(None, names), most=MOST_LISTED)
            raise UsageError(f"{given}, which is not a column. {choices}{cure}")
    return {column: found[0] for column, found in places.items()}
