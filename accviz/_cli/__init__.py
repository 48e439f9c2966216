"""The command line: a thin layer over `Report` and `compare`.

`flags` reads the command. `join` has `readers` take the `columns` that it names from one file or
two, and `cells` gives them their types. `reports` judges them, `outputs` fills the files to write,
and `messages` words the library's errors for someone who typed flags.
"""

import io
import shutil
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from tqdm import tqdm

from accviz._check import CheckResult
from accviz._cli import outputs, reports
from accviz._cli.flags import read_flags
from accviz._cli.messages import CommandLine, UsageError
from accviz._errors import InputError, InputWarning
from accviz._files import write_atomically
from accviz._text.terminal import printable

PASSED, NOT_PASSED, NOT_JUDGED = 0, 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    interface = CommandLine("report")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            flags = read_flags(arguments)
            interface = CommandLine(flags.command)
            text, result = _run(flags, interface)
            _print(text if result is None else f"{text}\n\n{result}")
        except Exception as error:  # Python would exit with 1, as if a requirement had failed
            if sys.flags.dev_mode and not isinstance(error, UsageError | InputError):
                raise
            _say("error", _worded(error, interface), *_doubts(caught, interface))
            return NOT_JUDGED
    for doubt in _doubts(caught, interface):
        _say("warning", doubt)
    return PASSED if result is None or result else NOT_PASSED


def _run(flags: Namespace, interface: CommandLine) -> tuple[str, CheckResult | None]:
    """Read, judge and write. Give the text to print, and what became of any requirements."""
    with _progress(n_steps=2 + len(flags.output)) as begin:
        begin(f"Reading {' and '.join(file.name for file in flags.files)}")
        judge = reports.read(flags)
        begin("Judging")
        judged = judge()
        result = judged.check(*flags.require, on=flags.on) if flags.require else None
        text = str(judged._summary(interface))
        for path in flags.output:
            begin(f"Writing {path.name}")
            write_atomically(path, outputs.content(judged, result, path))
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


def _print(text: str) -> None:
    try:
        print(text, flush=True)  # noqa: T201
    except OSError as error:
        sys.stdout = io.StringIO()  # or Python would try again on leaving
        if not isinstance(error, BrokenPipeError):  # as when piped to head
            raise UsageError(
                f"The report cannot be printed: {error.strerror}. Send the output elsewhere."
            ) from error


def _worded(problem: Exception | str, interface: CommandLine) -> str:
    if isinstance(problem, InputError | InputWarning):
        return problem.worded(interface)
    if isinstance(problem, UsageError | UserWarning | str):
        return str(problem)
    if isinstance(problem, OSError):
        return f"{problem.filename or 'A file'}: {problem.strerror or problem}."
    if isinstance(problem, MemoryError):
        return "The memory ran out. Judge fewer rows, or save them as Parquet and pass --stream."
    return (
        f"A fault in accviz stopped it: {type(problem).__name__}: {str(problem).rstrip('.')}. "
        "To see where, run the same command with python -X dev -m accviz."
    )


def _doubts(caught: Sequence[warnings.WarningMessage], interface: CommandLine) -> list[str]:
    ours = (UserWarning, InputWarning)
    texts = (_worded(one.message, interface) for one in caught if one.category in ours)
    return list(dict.fromkeys(texts))


def _say(kind: str, *sentences: str) -> None:
    with suppress(OSError):  # a full disk must not change the exit status
        sys.stderr.write(f"accviz: {kind}: {printable(' '.join(sentences))}\n")
