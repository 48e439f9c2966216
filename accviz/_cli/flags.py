"""Parse the command line, and refuse what can be refused before a file is opened."""

import codecs
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from accviz import __version__
from accviz._cli.cells.date_formats import EPOCH, EXCEL, NO_DATES
from accviz._cli.cells.names import normalize_text
from accviz._cli.cells.number_formats import OTHER_MARK
from accviz._cli.compound_names import split_compound_names
from accviz._cli.messages import GOAL_KEYS, REVIEW_KEYS, UsageError, as_flag
from accviz._cli.readers import format_of
from accviz._cli.thresholds import read_number, read_threshold, with_a_flag_for_each_threshold
from accviz._files import as_path, writable_target
from accviz._findings.requirements.parsing import ON_CHOICES, read_requirements
from accviz._inputs.alignment import MISSING_CHOICES
from accviz._inputs.confirmation import goal_for_rule
from accviz._inputs.scores import SCORE_KINDS
from accviz._metrics.names import canonical_name, metric_suggestion
from accviz._metrics.table import METRICS
from accviz._rule import DecisionRule

OUTPUTS = (".html", ".md", ".json", ".png", ".pdf")
EXIT_STATUS = (
    "Exit status: 0 on success, 1 if a requirement fails or is unsure, and 2 for bad input."
)


class _Parser(ArgumentParser):
    """A parser that raises `UsageError` in place of exiting."""

    def error(self, message: str) -> NoReturn:
        order = " Give the file first." * message.endswith("required: FILE")
        raise UsageError(f"{message.rstrip('.')}.{order} See {self.prog} --help.")

    def column(self, flag: str, about: str, **options: Any) -> None:
        """Add a flag that takes the name of one column."""
        self.add_argument(flag, metavar="COL", help=about, **options)

    def several(self, *flags: str, **options: Any) -> None:
        """Add a flag that takes several values, and may be given again."""
        options.setdefault("metavar", "COL")
        self.add_argument(*flags, nargs="+", action="extend", default=[], **options)


def read_flags(arguments: Sequence[str] | None) -> Namespace:
    """Return the checked flags, with `goal`, `review` and `rule` as the library takes them."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words[:1] == ["compare"]:
        words = list(with_a_flag_for_each_threshold(words))
    flags = _parser().parse_args(words)
    flags.parts_of = split_compound_names(flags)
    flags.classes = list(map(normalize_text, flags.classes))
    flags.ignore = list(map(normalize_text, flags.ignore))
    flags.pos_label = flags.pos_label and normalize_text(flags.pos_label)
    if flags.command == "compare" and len(set(flags.model)) < max(len(flags.model), 2):
        raise UsageError("compare takes two or more different columns as --model.")
    if flags.command == "report" and not (flags.pred or flags.score):
        raise UsageError("There is nothing to evaluate. Name a column with --pred or --score.")
    _check_files(flags)
    if flags.decimal and flags.decimal == flags.thousands:
        raise UsageError(f"--decimal and --thousands are both {flags.decimal!r}. Leave one out.")
    flags.decimal = flags.decimal or OTHER_MARK.get(flags.thousands)
    if flags.require:
        read_requirements(flags.require, flags.on)
    _check_outputs(flags)
    flags.output = list(map(Path, flags.output))
    flags.goal = _keywords("--goal", flags.goal, GOAL_KEYS)
    flags.review = _keywords("--review", flags.review, REVIEW_KEYS)
    _check_policy(flags)
    return flags


def _check_outputs(flags: Namespace) -> None:
    """Refuse a file that cannot be written, or whose writing would lose another."""
    inputs = [*flags.files, *([as_path(flags.rule)] if flags.rule else [])]
    for name in flags.output:
        if Path(name).suffix.lower() not in OUTPUTS:
            writable_target(name)
            raise UsageError(f"--output {name!r} must end in one of {', '.join(OUTPUTS)}.")
    targets = [("--output", name, writable_target(name)) for name in flags.output]
    if flags.save_rule is not None:
        with as_flag("--save-rule"):
            target = writable_target(flags.save_rule)
        if target in [other for *_, other in targets]:
            raise UsageError(f"--save-rule and --output are both {flags.save_rule!r}. Rename one.")
        targets.append(("--save-rule", flags.save_rule, target))
    for flag, name, target in targets:
        if target.exists() and any(file.exists() and target.samefile(file) for file in inputs):
            raise UsageError(f"{flag} {name!r} is also an input file. Choose another name.")


def _check_policy(flags: Namespace) -> None:
    """Load any rule, and refuse flags that would choose the threshold in two ways."""
    if flags.review and (flags.goal or flags.threshold is not None):
        other = "--goal" if flags.goal else "--threshold"
        raise UsageError(f"--review sets two thresholds, and {other} sets one. Leave one out.")
    if flags.rule is None:
        return
    with as_flag("--rule"):
        rule = flags.rule = DecisionRule.load(flags.rule)
    has_zone, review = rule.review_from is not None, flags.review or {}
    refusals = {
        "--save-rule": flags.save_rule is not None,
        "--stream": flags.stream,
        "--threshold": flags.threshold is not None,
        "--pred together with --score": flags.pred and flags.score,
        "--review": review and not has_zone,
        "--review low or high": review.keys() & {"low", "high"},
    }
    for flag, is_given in refusals.items():
        if is_given:
            raise UsageError(
                f"--rule confirms a rule as it is, and takes no {flag}. Leave one out."
            )
    if flags.goal and has_zone:
        raise UsageError("This rule has a review zone. Give its prices as --review, not --goal.")
    if rule.task == "multilabel":
        raise UsageError("--rule is a multilabel rule, which needs Python: see Report.from_rule.")
    if flags.pred and not flags.confidence:
        raise UsageError("--rule needs scores. Pass --score, or --confidence together with --pred.")
    flag = "review" if has_zone else "goal"
    setattr(flags, flag, goal_for_rule(rule.goal, getattr(flags, flag), f"--{flag}"))


def _check_files(flags: Namespace) -> None:
    """Refuse flags that do not fit the number or the format of the files."""
    if len(flags.files) > 2:
        raise UsageError(
            f"There are {len(flags.files)} files, and the limit is two: the truth, and then the "
            "predictions. Combine the files first. If they are parts of one Parquet dataset, pass "
            "their folder."
        )
    if len(flags.files) == 2 and flags.id is None:
        raise UsageError(
            "To join two files, name the column that they share as --id. If they contain "
            "different rows, concatenate them into one file."
        )
    if len(flags.files) == 1 and flags.id is not None:
        raise UsageError(
            "--id joins two files. Pass the file of true labels, and then the file of predictions."
        )
    if len(flags.files) == 1 and flags.true in (*flags.score, flags.confidence):
        raise UsageError(f"{flags.true!r} is named as the truth and as a score. Name two columns.")
    if flags.stream and list(map(format_of, flags.files)) != ["Parquet"]:
        raise UsageError("--stream works only on one Parquet file or folder. Leave it out.")


def _parser() -> _Parser:
    top = _Parser("accviz", description="Evaluate a classifier from a file of its predictions.")
    top.add_argument("--version", action="version", version=f"accviz {__version__}")
    commands = top.add_subparsers(dest="command", required=True)
    report = _add_command(commands, "report", "evaluate one model")
    compare = _add_command(commands, "compare", "compare models on the same rows")
    report.column("--pred", "the predicted labels")
    report.several("--score", help="the positive class's scores, or a column for each class")
    report.column("--confidence", "the model's confidence in each label of --pred")
    report.add_argument(
        "--stream",
        action="store_true",
        help="read Parquet without loading it all, by counting the scores in bins",
    )
    report.several(
        "--review",
        metavar="KEY=VALUE",
        help="set a review zone, such as low=0.35 high=0.65, or cost.fn=20 cost.fp=5 cost.review=1",
    )
    report.add_argument("--save-rule", metavar="FILE", help="write the rule as JSON")
    report.add_argument("--rule", metavar="FILE", help="confirm a saved rule on these rows")
    report.add_argument(
        "--threshold",
        type=read_number,
        metavar="T",
        help="predict positive if the score is at least T",
    )
    report.set_defaults(model=[])
    compare.several(
        "--model",
        required=True,
        help="a model's scores or labels, or NAME=COL1,COL2,COL3 with a score for each class; the "
        "others are compared with the first",
    )
    compare.add_argument(
        "--threshold",
        type=read_threshold,
        action="append",
        metavar="T",
        help="predict positive if the score is at least T; give one T for all, one for each "
        "model, or NAME=T ...",
    )
    compare.add_argument("--metric", metavar="NAME", help="the metric to compare the models on")
    compare.set_defaults(
        pred=None, score=[], confidence=None, stream=False, review=[], save_rule=None, rule=None
    )
    _add_options(report)
    _add_options(compare)
    return top


def _add_command(commands: Any, name: str, about: str) -> _Parser:
    """Add a command, with its files and `--true`, and return its parser."""
    description = f"{about.capitalize()}."
    command: _Parser = commands.add_parser(
        name, help=about, description=description, epilog=EXIT_STATUS, allow_abbrev=False
    )
    formats = (
        "CSV, TSV, Parquet, JSON Lines or Excel; or two files: the true labels, then the "
        "predictions"
    )
    command.add_argument("files", type=Path, nargs="+", metavar="FILE", help=formats)
    command.column("--true", "the true labels", required=True)
    return command


def _add_options(command: _Parser) -> None:
    """Add the flags that both commands have."""
    add = command.add_argument
    add("--pos-label", metavar="LABEL", help="the positive class of a binary task")
    command.several(
        "--classes",
        metavar="LABEL",
        help="all the class labels; also the order of score columns that are not named after them",
    )
    command.several(
        "--ignore", metavar="LABEL", help="leave out the rows with these true labels, such as -100"
    )
    add("--score-kind", choices=SCORE_KINDS, default="auto", help="how to read the scores")
    command.column("--weight", "each row's sample weight")
    command.column(
        "--groups", "the group of each row, such as a patient ID, if rows are not independent"
    )
    command.several("--by", help="break the results down by these columns; race+sex crosses two")
    command.several("--features", help="search these columns for weak segments")
    add(
        "--prevalence",
        type=read_number,
        metavar="SHARE",
        help="the fraction of rows that are positive in real use",
    )
    add(
        "--missing",
        choices=MISSING_CHOICES,
        default="raise",
        help="what to do with rows that have missing values",
    )
    command.several(
        "--goal",
        metavar="KEY=VALUE",
        help="choose the threshold for a goal, such as min_recall=0.8, or cost.fn=COL cost.fp=5",
    )
    command.several(
        "--require",
        metavar="EXPRESSION",
        help='requirements to check, such as "recall >= 0.8" or "no warnings"',
    )
    add(
        "--on",
        choices=ON_CHOICES,
        default="interval",
        help="whether the whole 95%% interval or only the value must meet a requirement",
    )
    command.several("-o", "--output", metavar="OUT", help=f"files to write: {', '.join(OUTPUTS)}")
    add("--title", metavar="TEXT", help="the report's title")
    command.column("--id", "the column that joins two files")
    add(
        "--no-header",
        action="store_true",
        help="the file has no header; name the columns 1, 2 and so on",
    )
    add("--sep", type=_separator, metavar="CHAR", help="the column separator, such as ';' or tab")
    add("--decimal", choices=(".", ","), metavar="CHAR", help="the decimal mark")
    add("--thousands", choices=(".", ",", " ", "'"), metavar="CHAR", help="the thousands separator")
    add(
        "--date-format",
        type=_date_format,
        metavar="FORMAT",
        help=f"the format of dates, such as %%d/%%m/%%Y; for dates stored as numbers, {EXCEL}, "
        f"{EPOCH} or {NO_DATES}",
    )
    add(
        "--encoding",
        type=_encoding,
        default="utf-8-sig",
        metavar="NAME",
        help="the text encoding, such as cp1252; by default UTF-8",
    )
    add(
        "--skip-rows",
        type=_line_count,
        default=0,
        metavar="N",
        help="the number of lines to skip above the header",
    )
    add(
        "--sheet",
        metavar="NAME",
        help="the sheet of an Excel workbook; by default the one that has the columns",
    )


def _keywords(flag: str, pairs: Sequence[str], keys: Sequence[str]) -> dict[str, Any] | None:
    """Turn a flag's KEY=VALUE pairs into a dict, in which `cost.fn` is nested."""
    goal: dict[str, Any] = {}
    for pair in pairs:
        key, _, text = (part.strip() for part in pair.partition("="))
        key = canonical_name(key)
        if key not in keys or not text:
            cure = f"Write {key}=VALUE." if key in keys else metric_suggestion(key, keys)
            if key in METRICS and not text and "maximize" in keys:
                cure = f"Write maximize={key}."
            raise UsageError(f"{flag} {pair!r} is not a KEY=VALUE such as min_recall=0.8. {cure}")
        name, _, cell = key.partition(".")
        target, entry = (goal.setdefault(name, {}), cell) if cell else (goal, name)
        if entry in target:
            raise UsageError(f"{flag} gives {key} twice. Keep one.")
        target[entry] = text  # a metric's name, or a column's
        with suppress(ArgumentTypeError):
            target[entry] = read_number(text)
    return goal or None


def _line_count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 7):
        raise ArgumentTypeError(f"{text!r} is not a number of lines under a million")
    return int(text)


def _separator(text: str) -> str:
    mark = {"tab": "\t", "\\t": "\t"}.get(text.lower(), text)
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        raise ArgumentTypeError(f"{text!r} is not one character such as ';', or the word tab")
    return mark


def _date_format(text: str) -> str:
    if text.lower() in (EXCEL, EPOCH, NO_DATES):
        return text.lower()
    with suppress(ValueError, re.error):
        pd.to_datetime([""], format=text, errors="coerce")  # which still refuses a bad directive
        if re.search("%[Yy]", text):
            return text
    raise ArgumentTypeError(
        f"{text!r} is not a format with a year, such as '%d/%m/%Y', nor one of {EXCEL}, {EPOCH} "
        f"and {NO_DATES}"
    )


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ArgumentTypeError(f"{name!r} is not an encoding such as cp1252 or utf-16") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
