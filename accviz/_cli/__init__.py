"""The command line: a thin layer over `Report` and `compare`.

`flags` reads the command and `files` the file. `columns` gives the columns their types, `reports`
judges them, and `messages` rewords the library's errors for someone who typed flags.
"""

import io
import json
import shutil
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from accviz._check import CheckResult
from accviz._cli import files, reports
from accviz._cli.flags import read_flags
from accviz._cli.messages import CommandLine, UsageError
from accviz._comparison import Comparison
from accviz._errors import InputError, InputWarning
from accviz._files import write_atomically
from accviz._report import Report
from accviz._terminal import printable

PASSED, NOT_PASSED, BAD_INPUT = 0, 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    interface = CommandLine("report")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            flags = read_flags(arguments)
            interface = CommandLine(flags.command)
            text, result = _run(flags)
        except (UsageError, InputError, OSError) as error:
            _say("error", _worded(error, interface), *_doubts(caught, interface))
            return BAD_INPUT
    for doubt in _doubts(caught, interface):
        _say("warning", doubt)
    try:
        print(text if result is None else f"{text}\n\n{result}", flush=True)  # noqa: T201
    except BrokenPipeError:  # as when piped to head. Python would flush again on leaving.
        sys.stdout = io.StringIO()
    return PASSED if result is None or result else NOT_PASSED


def _run(flags: Namespace) -> tuple[str, CheckResult | None]:
    """Read, judge and write. Give the text to print, and what became of any requirements."""
    judge = reports.comparison if flags.command == "compare" else reports.report
    with _progress(n_steps=2 + len(flags.output)) as begin:
        begin(f"Reading {flags.file.name}")
        table = files.read_columns(flags)
        begin("Judging")
        judged = judge(table, flags)
        result = judged.check(*flags.require, on=flags.on) if flags.require else None
        text = str(judged._summary(CommandLine(flags.command)))
        for path in flags.output:
            begin(f"Writing {path.name}")
            write_atomically(path, _content(judged, result, path))
    return text, result


@contextmanager
def _progress(n_steps: int) -> Iterator[Callable[[str], None]]:
    """Give a function that names the next step, on a terminal."""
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


def _content(judged: Report | Comparison, result: CheckResult | None, path: Path) -> str | bytes:
    match kind := path.suffix.lower().removeprefix("."):
        case "html":
            return judged.to_html()
        case "md":
            return judged.to_markdown() + ("" if result is None else f"\n{result.to_markdown()}")
        case "json":
            return json.dumps(judged.to_dict(), indent=2, allow_nan=False) + "\n"
    picture = io.BytesIO()
    judged.plot().savefig(picture, format=kind)
    return picture.getvalue()


def _worded(problem: Exception | str, interface: CommandLine) -> str:
    if isinstance(problem, OSError):
        return f"{problem.filename or 'A file'}: {problem.strerror or problem}."
    return (
        problem.worded(interface)
        if isinstance(problem, InputError | InputWarning)
        else str(problem)
    )


def _doubts(caught: Sequence[warnings.WarningMessage], interface: CommandLine) -> list[str]:
    ours = (UserWarning, InputWarning)
    texts = (_worded(one.message, interface) for one in caught if one.category in ours)
    return list(dict.fromkeys(texts))


def _say(kind: str, *sentences: str) -> None:
    sys.stderr.write(f"accviz: {kind}: {printable(' '.join(sentences))}\n")
