"""Errors, warnings and advice speak of arguments in Python, and of flags on the command line."""

import ast
import pickle
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from accviz import InputError, Report
from accviz._analyses.thresholds.search import OutOfReachError
from accviz._cli import main
from accviz._cli.messages import CommandLine
from accviz._errors import InputWarning
from accviz._text.phrases import PYTHON, Argument, InPython, Keyword, OnCommandLine, Sentences

PACKAGE = Path(__file__).parents[1] / "accviz"
REPORT, COMPARE = CommandLine("report"), CommandLine("compare")
CODE = re.compile(
    r"\b(?:y_true|y_pred|y_score|sample_weight|pos_label|score_kind|class_names|best_threshold)\b"
    r"|\b(?:Report|pandas|numpy|scipy|Series|DataFrame|CalibratedClassifierCV|lazy frame)\b"
    r"|\w\(|\{|(?<!recall)(?<!specificity)\["  # a requirement has brackets in a shell too
)
KEYWORD = re.compile(r"(?<![\w.-])[a-z_]+=")
GOALS = re.compile(r"--goal(?: [\w.]+=\S*)+")


def example_rows(n=400):
    rng = np.random.default_rng(0)
    y, kind, first = rng.random(n) < 0.3, rng.integers(3, size=n), np.arange(n) == 0
    margin = 2.0 * y - 1 + rng.normal(size=n)
    p, noise = 1 / (1 + np.exp(-2 * margin + 0.85)), rng.random(n)
    names, third = np.array(["ant", "bee", "cat"]), np.arange(n) == 2
    logits = 2.5 * np.eye(3)[kind] + rng.normal(size=(n, 3))
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    guess, site = np.where(p > 0.5, "bad", "good"), np.where(rng.random(n) < 0.5, "north", "south")
    return pd.DataFrame(
        {
            "y": y * 1,
            "p": p,
            "q": 1 - p,
            "noise": noise,
            "margin": margin,
            "bold": p**0.2,
            "flag": (p > 0.5) * 1,
            "coin": (noise > 0.5) * 1,
            "sure": np.maximum(p, 1 - p),
            "word": np.where(y, "bad", "good"),
            "guess": guess,
            "site": site,
            "rare": np.where(np.arange(n) % 10, "usual", "odd"),
            "zero": 0,
            "one": "bad",
            "kind": names[kind],
            "top": names[logits.argmax(axis=1)],
            "code": kind,
            "any": names[rng.integers(3, size=n)],
            "shifted": (kind + 1) % 3,
            **dict(zip(names, shares.T, strict=True)),
            "id": np.arange(n),
            "name": [f"n{i}" for i in range(n)],
            "client_id": np.arange(n) // 4,
            "ward": [f"w{i % 100}" for i in range(n)],
            "p_bad": 1 - p,
            "log_p": np.log(p),
            "gappy": np.where(third, np.nan, p),
            "gappy_word": np.where(third, None, guess),
            "gappy_flag": np.where(third, np.nan, p > 0.5),
            "empty": np.nan,
            "endless": np.where(first, np.inf, p),
            "padded": np.where(np.arange(n) % 9, y * 1, -100),
            "stray": np.where(first, "unsure", guess),
            "shouted": np.where(noise > 0.5, np.char.upper(guess), guess),
            "tag": np.array(["O", "B-LOC", "I-LOC"])[kind],
            "patchy": np.where(site == "north", y, noise > 0.5) * 1,
        }
    )


ROWS = example_rows()


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("messages") / "rows.csv"
    ROWS.to_csv(path, index=False)
    return path


@pytest.fixture
def run(file, capsys):
    """Run a command on the rows, and check that all it says can be followed in that command."""

    def run(command):
        name, *flags = shlex.split(command)
        with pytest.raises(SystemExit):
            main([name, "--help"])
        usage = " ".join(re.findall(r"(?m)^  (-.*?)(?:  |$)", capsys.readouterr().out))
        status = main([name, str(file), *flags])
        output = " ".join(" ".join(capsys.readouterr()).split())
        assert faults_in(output, usage) == []
        return status, output

    return run


def faults_in(message, usage):
    """Return the Python code in a message, and the flags that `usage` does not list."""
    flags, accepted = (set(re.findall(r"--[a-z][a-z-]*", text)) for text in (message, usage))
    return [*CODE.findall(message), *KEYWORD.findall(GOALS.sub("", message)), *flags - accepted]


def test_python_and_a_flag_that_the_command_lacks_are_seen():
    message = "Pass y_true, classes=, clip(x), --score, --true or --goal cost.fn=1 min_recall=1."
    assert faults_in(message, "[--true] [--goal]") == ["y_true", "p(", "classes=", "--score"]


@pytest.mark.parametrize(
    ("phrase", "in_python", "in_report", "in_compare"),
    [
        ("y_true=1", "y_true=1", "y_true=1", "y_true=1"),
        (Argument("y_score"), "y_score", "--score", "--model"),
        (Keyword("sample_weight"), "sample_weight=", "--weight", "--weight"),
        (Keyword("missing", "drop"), 'missing="drop"', "--missing drop", "--missing drop"),
        (Keyword("ignore", -100), "ignore=-100", "--ignore -100", "--ignore -100"),
        (Keyword("ignore", "-ve"), "ignore='-ve'", "--ignore=-ve", "--ignore=-ve"),
        (Keyword("by", ["a b", 1]), "by=['a b', 1]", "--by 'a b' 1", "--by 'a b' 1"),
        (Keyword("min_recall", 1), "min_recall=1", "--goal min_recall=1", "--goal min_recall=1"),
        (Keyword("cost", {"fn": 2}), "cost={'fn': 2}", "--goal cost.fn=2", "--goal cost.fn=2"),
        (("Pass ", Keyword("confidence"), "."), "Pass confidence=.", "Pass --confidence.", ""),
        (("Do", InPython(" f()"), "."), "Do f().", "", ""),
        (("Do", InPython(" f()", ""), "."), "Do f().", "Do.", "Do."),
        (InPython("f()", otherwise=Argument("metric")), "f()", "", "--metric"),
        (OnCommandLine("Do."), "", "Do.", "Do."),
        (OnCommandLine("Do.", "compare"), "", "", "Do."),
        (Sentences("A.", "", InPython("B."), Sentences("C.")), "A. B. C.", "A. C.", "A. C."),
    ],
)
def test_each_interface_words_a_phrase(phrase, in_python, in_report, in_compare):
    worded = [interface.words(phrase) for interface in (PYTHON, REPORT, COMPARE)]
    assert worded == [in_python, in_report, in_compare]


@pytest.mark.parametrize(
    ("parts", "in_python", "in_report"),
    [
        (
            ("y_true", "is empty.", "Fill it."),
            "y_true is empty. Fill it.",
            "--true is empty. Fill it.",
        ),
        (("goal", ", for 'a', fails."), "goal, for 'a', fails.", "--goal, for 'a', fails."),
        (("min_recall", "=1 fails."), "min_recall=1 fails.", "--goal min_recall=1 fails."),
        ((None, "No rows.", InPython("Call f().")), "No rows. Call f().", "No rows."),
        # A cause is never left out, even if there is no flag for it.
        (("cv", ("needs ", Keyword("n_jobs"), ".")), "cv needs n_jobs=.", "cv needs n_jobs=."),
    ],
)
def test_an_error_is_its_argument_its_cause_and_the_cures_that_apply(parts, in_python, in_report):
    error = InputError(*parts)
    assert (error.argument, str(error), error.worded(REPORT)) == (parts[0], in_python, in_report)


@pytest.mark.parametrize("kind", [InputError, OutOfReachError, InputWarning])
def test_an_error_pickles_with_its_parts(kind):
    cure = Sentences(InPython("Call f()."), ("Pass ", Keyword("classes"), "."))
    copy = pickle.loads(pickle.dumps(kind("y_true", "is odd.", cure)))
    assert (type(copy), copy.argument, copy.cause, copy.cures) == (
        kind,
        "y_true",
        "is odd.",
        (cure,),
    )
    assert str(copy) == "y_true is odd. Call f(). Pass classes=."
    assert copy.worded(REPORT) == "--true is odd. Pass --classes."


def test_the_users_own_text_is_never_reworded():
    with pytest.raises(InputError) as caught:
        Report(["y_score", "by=. Report(x)"], ["y_score"] * 2, pos_label="classes=")
    assert caught.value.worded(REPORT) == (
        "--pos-label is 'classes=', which is not a class. Choose from 'by=. Report(x)', 'y_score'."
    )


def test_a_gap_is_placed_from_0_in_python_and_from_1_on_the_command_line_counting_ignored_rows():
    with pytest.raises(InputError, match="first at position 2") as caught:
        Report([-100, 0, 1], y_score=[0.5, 0.1, None], ignore=-100)
    assert "first in row 3 of the data" in caught.value.worded(REPORT)


@pytest.mark.parametrize(
    "options",
    [{"groups": "site"}, {"features": "site"}, {"goal": {"cost": {"fn": "noise", "fp": 1}}}],
    ids=["groups", "features", "prices"],
)
def test_what_needs_the_rows_is_cured_by_not_streaming(options):
    lazy = pytest.importorskip("polars").LazyFrame(
        ROWS[["y", "p", "site", "noise"]].to_dict("list")
    )
    with pytest.raises(InputError, match="lazy frame") as caught:
        Report.from_frame(lazy, y_true="y", y_score="p", **options)
    message = caught.value.worded(REPORT)
    assert message.endswith(". Leave out --stream.")
    assert faults_in(message, "--groups --features --goal --stream") == []


# A command, how its message ends, and any flags that follow that advice and must then be accepted.
REFUSALS = """
report --true y --score gappy | --missing drop to leave those rows out. | --missing drop
report --true word --pred gappy_word | in --classes. If there are two, list the positive one last.
report --true y --pred gappy_flag | in --classes. If there are two, list the positive one last.
report --true gappy_word --pred guess | --missing drop to leave those rows out. | --missing drop
report --true y --score empty --missing drop | Fill in the missing values.
report --true y --score endless | Replace them with finite ones.
report --true name --pred name | if these are classes, list them in --classes.
report --true kind --score p | Pass one column per class.
report --true kind --score p --pred top | pass it as --confidence.
report --true padded --score p | pass --ignore -100. Pass one column per class. | --ignore -100
report --true kind --score ant bee | list each column's label in --classes. | --score cat
report --true y --score id p q | Leave that column out.
report --true y --score p p | list it once.
report --true one --score p | --score is for in --pos-label. | --classes bad ok --pos-label bad
report --true word --score p --classes good bad | Say which with --pos-label. | --pos-label bad
report --true kind --pred top --classes ant bee | to --classes, or fix the labels. | --classes cat
report --true kind --pred top --classes ant ant bee | List each label once.
report --true y --pred flag --classes no yes | List the labels as the file has them.
report --true y --pred flag --ignore 0 1 | Ignore only the labels that mark padding.
report --true word --pred guess --pos-label bda | Choose from 'bad', 'good'. | --pos-label bad
report --true kind --pred top --pos-label ant | Or leave it out.
report --true y --score p --confidence sure | Leave one out.
report --true y --pred flag --confidence sure --score-kind logit | or leave --score-kind out.
report --true y --score margin --score-kind probability | --score-kind margin. | --score-kind margin
report --true y --score p q noise --classes 0 1 2 --score-kind probability | --score-kind margin.
report --true y --score p --weight margin | Pass 0 or more.
report --true y --score p --weight zero | Give at least one row a value above 0.
report --true y --score p --prevalence 30 | For 30%, pass 0.3. | --prevalence 0.3
report --true kind --pred top --prevalence 0.1 | weight the classes with --weight.
report --true y --pred flag --confidence noise --prevalence 0.1 | scores as --score.
report --true rare --pred rare --prevalence 0.1 | or --pos-label usual. | --pos-label usual
report --true y --pred flag --threshold 0.3 | Pass --score. | --score p
report --true word --score p_bad --threshold 0.3 | or --pos-label good. | --pos-label good
report --true y --pred flag --goal min_recall=0.8 | Pass --score. | --score p
report --true y --pred coin --score p --goal min_recall=0.8 | --pred to evaluate the scores instead.
report --true y --score p --goal min_recall=80 | For 80%, pass 0.8.
report --true y --score p --goal min_recall=high | Pass a finite number.
report --true y --score p --goal min_recall=0.8 min_precision=0.8 | Keep one.
report --true y --score p --goal min_accuracy=0.8 | such as --goal min_recall=0.8.
report --true y --score p --goal max_flagged=2.5 | or a fraction of them, such as 0.05.
report --true y --score q --goal min_precision=0.99 | Ask for that or less.
report --true zero --score p --goal maximize=recall | Evaluate a sample that has both classes.
report --true y --score p --goal confidence_level=0.9 | min_recall=0.8. | --goal min_recall=0.8
report --true y --score p --goal min_recall=0.999 confidence_level=0.99 | or evaluate more rows.
report --true kind --score ant bee cat --goal min_recall=0.8 | such as --goal min_accuracy=0.9.
report --true y --pred flag --confidence noise --goal min_recall=0.8 | --score, not --confidence.
report --true y --score p --goal cost.fn=10 | --goal cost.fn=10 cost.fp=1. | --goal cost.fp=1
report --true y --score p --goal cost.fn=0 cost.fp=0 | as in --goal cost.fn=10 cost.fp=1.
report --true y --score p --goal cost.fn=empty cost.fp=1 | Fill in the missing values.
report --true y --score p --require recall>80 | or a percentage such as 80%.
report --true y --pred flag --require roc_auc>0.5 | pass --score. | --score p
report --true y --score margin --require log_loss<1 | --score-kind logit. | --score-kind logit
report --true y --score p --require cost<100 | cost.fn=10 cost.fp=1. | --goal cost.fn=10 cost.fp=1
report --true y --score p --require hamming_loss<0.1 | Require one of those.
report --true kind --pred top --require recall>0.5 | name it, as in recall[ant].
report --true kind --pred top --require specificity>0.5 | name it, as in specificity[ant].
report --true site --score p --require recall>0.5 | or --pos-label north. | --pos-label north
report --true y --score p -o nowhere/page.html | Make the folder first, or choose another.
compare --true y --model p gappy | --missing drop to leave those rows out. | --missing drop
compare --true word --model guess gappy_word | pass --missing drop. | --missing drop
compare --true y --model flag gappy_flag | pass --missing drop. | --missing drop
compare --true y --model p endless | Replace them with finite ones.
compare --true kind --model top p | pass each model's predicted labels.
compare --true one --model p q | 'p' is for in --pos-label. | --classes bad ok --pos-label bad
compare --true word --model p q --classes good bad | which with --pos-label. | --pos-label bad
compare --true kind --model top any --pos-label ant | Or leave it out.
compare --true y --model p margin --score-kind probability | margin. | --score-kind margin
compare --true y --model p flag --metric roc_auc | probability. | --score-kind probability
compare --true y --model p flag --metric net_benefit | --require 'net_benefit >= 0'.
compare --true y --model p noise --metric flag_rate | --require 'flag_rate >= 0'. | --metric f1
compare --true y --model p flag --require roc_auc>0 | probability. | --score-kind probability
compare --true y --model p noise --require cost<0 | cost.fp=1. | --goal cost.fn=10 cost.fp=1
compare --true kind --model top any --require recall>0 | name it, as in recall[ant].
compare --true site --model p noise --require recall>0 | --pos-label north. | --pos-label north
compare --true y --model p noise --goal cost.fn=10 | cost.fn=10 cost.fp=1. | --goal cost.fp=1
compare --true y --model p noise --goal min_accuracy=0.9 | such as --goal min_recall=0.8.
compare --true zero --model p noise --goal min_recall=0.9 | or, for multiclass, correct predictions.
compare --true kind --model top any --prevalence 0.1 | weight the classes with --weight.
"""


@pytest.mark.parametrize("case", REFUSALS.strip().splitlines(), ids=lambda c: c.split(" | ")[0])
def test_a_refusal_ends_with_a_cure_for_that_command(run, case):
    command, cure, *cured = case.split(" | ")
    status, output = run(command)
    assert (status, output[-len(cure) :]) == (2, cure)
    for flags in cured:
        assert run(f"{command} {flags}")[0] != 2


def test_a_refusal_in_a_comparison_names_what_is_at_fault(run):
    assert "error: --model 'endless' contains" in run("compare --true y --model p endless")[1]
    assert "error: --require cannot be 'n'" in run("compare --true y --model p q --require n>0")[1]


# A command, and words of a finding or a warning that it prints.
FINDINGS = """
report --true y --score q | the class to look for, pass --pos-label 0.
report --true y --score p q | If the two columns are swapped, pass --classes 1 0.
report --true word --pred shouted | spell them the same way. If not, list both in --classes.
report --true word --pred site | If these really are all the classes, list them in --classes.
report --true code --pred shifted | If the labels are right, list them in --classes.
report --true code --score bee cat ant | each column of --score, in order, in --classes.
report --true kind --pred any --score ant bee cat | each column of --score is for the right class.
report --true y --pred flag --score sure | Pass them as --confidence, not as --score.
report --true y --pred coin --score p | with a slider, pass --threshold 0.5.
report --true y --pred coin | Scores, passed as --score, would let you try other thresholds.
report --true y --score coin | Pass probabilities as --score.
report --true padded --pred flag | Pass --ignore -100 to leave them out.
report --true word --pred stray --classes good bad | the prediction is none of the classes.
report --true kind --pred top --ignore ant | Unless those rows are padding, leave out --ignore.
report --true tag --pred tag | For span-level F1, use a span scorer.
report --true y --score margin | If not, pass --score-kind margin.
report --true y --score log_p | If they are, pass their exponentials
report --true y --score bold | To fix them, calibrate the model.
report --true y --score p --features client_id | Pass that column as --groups.
report --true y --pred patchy --features site | That segment contains all of the errors
report --true y --pred patchy --by site | It shows a gap, not its cause.
report --true y --score p --by ward | If they identify who a row belongs to, pass them as --groups.
report --true y --pred flag --groups site | Evaluate more groups.
report --true y --pred flag --classes 0 1 2 | If the split lost them, stratify it.
report --true y --score p --threshold 30 | --threshold 30 is above every probability. For 30%,
report --true y --score p --score-kind logit | If they are probabilities, leave out --score-kind.
compare --true y --model p q | the class to look for, pass --pos-label 0.
compare --true code --model code shifted | If the labels are right, list them in --classes.
compare --true y --model p margin --score-kind logit | leave out --score-kind.
"""


@pytest.mark.parametrize("case", FINDINGS.strip().splitlines(), ids=lambda c: c.split(" | ")[0])
def test_a_finding_names_only_what_that_command_has(run, case):
    command, words = case.split(" | ")
    status, output = run(command)
    assert status == 0
    assert words in output


# The modules and functions that the command line never reaches: they take a model, a rule, a
# matrix or nested rows, or serve a method of `Report`.
PYTHON_ONLY = {
    *("_report", "_rule", "_data/one_vs_rest"),
    *("_panels/breakdown", "_panels/matrix", "_panels/scores/calibration", "_panels/scores/curves"),
    *("_analyses/rows/drill_down", "_analyses/thresholds/label_goals"),
    "_analyses/segments/binned_features",
    *("_inputs/estimators/responses", "_inputs/estimators/splitters", "_inputs/labels/indicators"),
    *("_inputs/shapes/label_sets", "_inputs/shapes/records", "_inputs/shapes/sequences"),
    *("_inputs/columns/pictures", "_inputs/matrices", "_inputs/outcomes"),
    *("shape_guessed", "_looks_like_sets", "flattened", "_note_how_it_was_read", "as_indicators"),
    *("join_columns", "refuse_a_known_misfit", "misfit"),
}
# A function that uses one of these names makes a message.
MAKERS = {
    *("InputError", "OutOfReachError", "InputWarning", "NotApplicable"),
    *("Remark", "slip", "Phrase"),
}
ARGUMENT = re.compile(r"\by_(?:true|pred|score)\b|(?<![\w.-])(?<!--goal )(?<!--review )[a-z_]+=")


def plain_mentions(source):
    """Yield each text that names an argument outside `InPython`, with its function's name.

    A message may be put together before it is raised, so the whole function is searched. So are
    the constants of a module that has such a function.
    """

    def makes_messages(node):
        return any(getattr(child, "id", None) in MAKERS for child in ast.walk(node))

    def texts(node):
        children = list(ast.iter_child_nodes(node))
        match node:
            case ast.Expr(ast.Constant()):  # a docstring
                return
            case ast.Call(ast.Name("InPython"), [python, *_]):
                children.remove(python)
            case ast.Constant(str(text)) if not text.isidentifier() and ARGUMENT.search(text):
                yield text
        for child in children:
            yield from texts(child)

    module = ast.parse(source)
    for outer in module.body if makes_messages(module) else ():
        for node in outer.body if isinstance(outer, ast.ClassDef) else [outer]:
            if not isinstance(node, ast.FunctionDef) or makes_messages(node):
                yield from ((getattr(node, "name", ""), text) for text in texts(node))


def test_no_message_that_the_command_line_reaches_names_an_argument_in_plain_text():
    mentions = [
        (path.relative_to(PACKAGE).with_suffix("").as_posix(), function, text)
        for path in sorted(PACKAGE.rglob("*.py"))
        for function, text in plain_mentions(path.read_text(encoding="utf-8"))
    ]
    assert [mention for mention in mentions if PYTHON_ONLY.isdisjoint(mention[:2])] == []
    assert PYTHON_ONLY.difference(*mentions) == set()  # no exemption outlives its need


@pytest.mark.parametrize(
    ("body", "is_seen"),
    [
        ('raise InputError("y_true", "is bad.", "Pass classes=.")', True),
        ('raise InputError("by", f"is {by}, unlike y_true.")', True),
        ('cure = "Pass by=."; warn(InputWarning(None, "Odd.", cure))', True),
        ('return Remark("note", "Odd.", how="Check y_pred.")', True),
        ('raise InputError(None, "Bad.", InPython("Call f().", "Pass by=."))', True),
        ('raise InputError("y_true", "is bad.", InPython("Pass by=.", "Pass --by."))', False),
        ('raise InputError("y_true", "is bad.", ("Pass ", Keyword("y_score"), "."))', False),
    ],
)
def test_a_plain_mention_is_seen_however_it_is_written(body, is_seen):
    assert any(plain_mentions(f"def check():\n    {body}")) == is_seen
