"""The command line: a thin layer over `Report` and `compare`.

A command passes through these modules in turn:

1. `flags` parses and checks the arguments.
2. `readers` load the `columns` that the flags name, and `join` pairs the rows of two files.
   `compound_names` settles which columns a text such as `race+sex` stands for.
3. `cells` converts those columns to labels, numbers and dates.
4. `reports` builds the report, zone or comparison, which this module prints and writes.

`messages` words the library's errors for someone who typed flags.
"""

import io
import json
import shutil
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

from accviz._check import CheckResult
from accviz._cli import reports
from accviz._cli.flags import read_flags
from accviz._cli.messages import CommandLine, UsageError
from accviz._comparison import Comparison
from accviz._errors import InputError, InputWarning
from accviz._files import write_atomically
from accviz._text.terminal import printable

PASSED, NOT_PASSED, NOT_JUDGED = 0, 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    interface = CommandLine("report")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            flags = read_flags(arguments)
            interface = CommandLine(flags.command, has_zone=reports.has_zone(flags))
            text, result = _run(flags, interface)
            _print_report(text if result is None else f"{text}\n\n{result._as_text()}")
        except Exception as error:  # Python would exit with 1, as if a requirement had failed
            if sys.flags.dev_mode and not isinstance(error, UsageError | InputError):
                raise
            _to_stderr("error", _describe(error, interface), *_warning_texts(caught, interface))
            return NOT_JUDGED
    for warning in _warning_texts(caught, interface):
        _to_stderr("warning", warning)
    return PASSED if result is None or result else NOT_PASSED


def _run(flags: Namespace, interface: CommandLine) -> tuple[str, CheckResult | None]:
    """Read, judge and write. Return the text to print, and the result of any `--require`."""
    with _progress(n_steps=2 + len(flags.output)) as begin:
        begin(f"Reading {' and '.join(file.name for file in flags.files)}")
        judge = reports.read(flags)
        begin("Judging")
        judged = judge()
        result = judged.check(*flags.require, on=flags.on) if flags.require else None
        text = str(judged._summary(interface))
        rule = None if isinstance(judged, Comparison) or not flags.save_rule else judged.rule()
        for path in flags.output:
            begin(f"Writing {path.name}")
            write_atomically(path, _file_content(judged, result, path))
        if rule is not None and (result is None or result):
            rule.save(flags.save_rule)
        elif rule is not None:  # the file may hold the rule that is in use
            warnings.warn("The rule was not saved, since the check did not pass.", stacklevel=1)
    return text, result


def _file_content(judged: reports.Judged, result: CheckResult | None, path: Path) -> str | bytes:
    """Return what `--output` writes, by the path's suffix. Markdown and JSON include `result`."""
    match suffix := path.suffix.lower().removeprefix("."):
        case "html":
            return judged.to_html()
        case "md":
            return judged.to_markdown() + ("" if result is None else f"\n{result.to_markdown()}")
        case "json":
            record = judged.to_dict() | ({} if result is None else {"check": result._records()})
            return json.dumps(record, indent=2, allow_nan=False) + "\n"
    picture = io.BytesIO()
    judged.plot().savefig(picture, format=suffix)
    return picture.getvalue()


@contextmanager
def _progress(n_steps: int) -> Iterator[Callable[[str], None]]:
    """Show a progress bar on a terminal. Yield the function that starts and names a step."""
    # Left to itself, tqdm shows nothing on a terminal that gives no size, as in some containers.
    width, height = shutil.get_terminal_size()
    shape = "{desc} {bar} step {n} of {total}, {elapsed}"
    with tqdm(
        total=n_steps, disable=None, bar_format=shape, ncols=width - 1, nrows=height, leave=False
    ) as steps:

        def begin(step: str) -> None:
            steps.n += 1
            steps.set_description_str(printable(step))

        yield begin


def _print_report(text: str) -> None:
    try:
        print(text, flush=True)  # noqa: T201
    except OSError as error:
        sys.stdout = io.StringIO()  # or Python would try to flush it again on exit
        if not isinstance(error, BrokenPipeError):  # as when piped to head
            raise UsageError(
                f"The report cannot be printed: {error.strerror}. Send the output elsewhere."
            ) from error


def _describe(problem: Exception | str, interface: CommandLine) -> str:
    """Return the message for an error or a warning, in the command line's words."""
    if isinstance(problem, InputError | InputWarning):
        return problem.worded(interface)
    if isinstance(problem, UsageError | UserWarning | str):
        return str(problem)
    if isinstance(problem, OSError):
        return f"{problem.filename or 'A file'}: {problem.strerror or problem}."
    if isinstance(problem, MemoryError):
        return (
            "There is not enough memory. Evaluate fewer rows, or save them as Parquet and pass "
            "--stream."
        )
    return (
        f"accviz stopped on an internal error: {type(problem).__name__}: "
        f"{str(problem).rstrip('.')}. To see where, run the same command with python -X dev -m "
        "accviz."
    )


def _warning_texts(caught: Sequence[warnings.WarningMessage], interface: CommandLine) -> list[str]:
    """Return the distinct messages of the warnings that are meant for the user."""
    categories = (UserWarning, InputWarning)
    messages = (warning.message for warning in caught if warning.category in categories)
    return list(dict.fromkeys(_describe(message, interface) for message in messages))


def _to_stderr(kind: str, *sentences: str) -> None:
    with suppress(OSError):  # a full disk must not change the exit status
        sys.stderr.write(f"accviz: {kind}: {printable(' '.join(sentences))}\n")
