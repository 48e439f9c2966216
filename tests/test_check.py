"""`check` passes only what the rows show, and the user's text stays text wherever it goes."""

import html
import io
import re
from contextlib import redirect_stdout

import numpy as np
import pytest
from markdown_it import MarkdownIt
from statsmodels.stats.proportion import proportion_confint

from accviz import InputError, Report, compare
from tests import kinds
from tests.populations import Population

REPORT = Report.from_confusion_matrix([[180, 20], [15, 85]])
LOW, HIGH = proportion_confint(85, 100, method="wilson")


@pytest.mark.parametrize(
    ("requirement", "by_interval", "by_value"),
    [
        ("recall >= 0.76", "pass", "pass"),
        ("recall >= 0.8", "unsure", "pass"),
        ("recall>=85%", "unsure", "pass"),
        ("recall > .85", "unsure", "fail"),
        ("recall >= 0.91", "fail", "fail"),
        ("recall < 0.91", "pass", "pass"),
        (" recall <= 7.6e-1 ", "fail", "fail"),
    ],
)
def test_the_outcome_goes_by_the_whole_interval_or_by_the_value(requirement, by_interval, by_value):
    for on, outcome in {"interval": by_interval, "value": by_value}.items():
        result = REPORT.check(requirement, on=on)
        (row,) = result.table.itertuples(index=False)
        assert row._fields == ("requirement", "value", "low", "high", "outcome", "pos_label")
        assert row == pytest.approx((requirement, 0.85, LOW, HIGH, outcome, 1))
        assert bool(result) is (outcome == "pass")


def test_every_requirement_must_pass_and_a_failure_says_which_did_not():
    never = Report([0] * 95 + [1] * 5, [0] * 100)
    result = never.check("n >= 100", "precision >= 0", "no warnings")
    assert result.table["outcome"].tolist() == ["pass", "fail", "fail"]
    assert repr(result).startswith("<CheckResult fail: precision >= 0 is n/a; fail: no warnings")
    assert "no-better-than-baseline" in str(result)
    assert REPORT.check("n >= 100", "no warnings")
    assert "0.7672 to" in str(REPORT.check("recall >= 0.7671"))


@pytest.mark.parametrize(
    ("requirements", "message"),
    [
        ((), "no requirements"),
        ((["recall > 0.8"],), "a separate string"),
        (("recal >= 0.8",), "Did you mean 'recall'"),
        (("recall == 0.8",), "cannot be read"),
        (("recall >= 0.8 or print(1)",), "cannot be read"),
        (("recall >= nan",), "cannot be read"),
        (("error_rate <= 5",), "out of range"),
        (("roc_auc >= 0.8",), "It needs scores"),
        (("saving >= 0",), "It needs prices"),
        (("f1_micro >= 0",), "A binary report has 'n', "),
    ],
)
def test_a_requirement_that_cannot_be_judged_is_refused(requirements, message):
    with pytest.raises(InputError, match=message):
        REPORT.check(*requirements)


@pytest.mark.simulation
def test_a_model_just_short_of_a_requirement_seldom_passes_and_a_good_one_mostly_does():
    population = Population(n_groups=600)
    true = population.census.metrics().loc["recall", "value"]
    wanted = f"recall >= {true + 0.001}", f"recall >= {true - 0.15}"
    passed = [r.check(*wanted).table["outcome"] == "pass" for r in population.reports(200)]
    short, good = np.mean(passed, axis=0)
    assert short <= 0.045
    assert good >= 0.95


def test_a_comparison_stops_a_model_whose_recall_fell_to_nothing():
    y, scores = kinds.binary_rows()
    models = {"old": scores, "never": scores / 100, "same": scores}
    three = compare({name: Report(y, y_score=y_score) for name, y_score in models.items()})
    result = three.check("recall >= -0.01", "precision >= -0.01", "roc_auc >= -0.01")
    assert result.table["model"].tolist() == ["never", "same"] * 3
    assert result.table["outcome"].tolist() == ["fail", "pass", "fail", "pass", "pass", "pass"]
    ends = ["low", "high"]
    assert result.table.loc[0, ends].tolist() == three.pairs("recall").loc[0, ends].tolist()
    assert "class-missed" in str(three.check("no warnings"))


MARKUP = [
    *("a|b", "**b**", "_i_", "`c`", "[a](b)", "![a](b)", "<img src=x>", "&amp;", "~~s~~", "a\\"),
    *("# h", "- l", "1. n", "---", "$x$", "https://example.org", "www.example.org", ":smile:"),
]


@pytest.mark.parametrize("text", MARKUP)
def test_text_stays_text_in_markdown(text):
    y = [0, 1] * 20
    report = Report(y, [0, 1] * 19 + [1, 0], class_names={0: text}, title=text)
    both = compare({text: report, "other": Report(y, y)})
    for written in (report.to_markdown(), both.to_markdown(), both.check("f1 > 0").to_markdown()):
        page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(written)
        tags = set(re.findall(r"<(\w+)", page)) - {"table", "thead", "tbody", "tr", "th", "td"}
        assert tags <= {"h3", "h4", "p", "strong", "ul", "li"}
        assert page.count("<strong>") <= 1
        assert text in html.unescape(page)
        assert not re.search(r"(?<!\\)(\$|://|:smile)|www\.", written)


def test_markdown_notifies_nobody_and_holds_no_python():
    written = Report(["@ann", "#12"] * 9, ["@ann"] * 18).to_markdown()
    assert not re.search(r"@ann|#12|y_score", written)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "utf-8"])
def test_anything_prints_in_any_locale_with_no_control_code(encoding):
    name, y = "\x1b[2J\x9b\x07\u202e猫\r\ud800", [0, 1] * 20
    report = Report(y, [0] * 40, class_names={1: name}, title=name)
    both = compare({name: report, "b": Report(y, y)})
    shown = report, both, both.check("recall > 0"), report.findings()
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as out:
        print(*shown, *map(repr, shown), flush=True)
    text = out.buffer.getvalue().decode(encoding)
    assert all(map(str.isprintable, text.split("\n")))
    assert "\\x1b[2J" in text
    assert ("猫" if encoding == "utf-8" else "\\u732b") in text


@pytest.mark.parametrize("metric", ["f1", "balanced_accuracy", "mcc", "npv", "f1_macro"])
@pytest.mark.simulation
def test_models_that_happen_to_agree_are_not_shown_to_be_as_good(metric):
    y, rng, passes = np.arange(500) < 20, np.random.default_rng(0), 0
    limit = 0.002 if metric == "npv" else 0.01  # each well under the true loss
    for _ in range(60):
        old = rng.random(500) < np.where(y, 0.9, 0.02)
        new = old & ~(y & (rng.random(500) < 0.08))
        both = compare({"old": Report(y, old), "new": Report(y, new)})
        passes += bool(both.check(f"{metric} >= -{limit}"))
    assert passes <= 1
    many = Report(np.tile(y, 100), np.tile(old, 100))
    assert compare({"old": many, "new": many}).check(f"{metric} >= -{limit}")


def test_nor_are_they_under_a_goal():
    few = kinds.binary(n=60)
    both = compare({"old": few, "new": few}, goal={"cost": {"fn": 10, "fp": 1}})
    assert set(both.check("cost <= 5", "recall >= -0.05").table["outcome"]) == {"unsure"}


def test_models_whose_scores_both_point_the_wrong_way_are_not_gated():
    y, scores = kinds.binary_rows()
    both = compare({"old": Report(y, y_score=1 - scores), "new": Report(y, y_score=-scores)})
    assert both.check("roc_auc >= -0.01").table["outcome"].tolist() == ["unsure"]
    with pytest.raises(InputError, match=r"'cost < 0'.*checked for 'old'.*goal="):
        both.check("cost < 0")
