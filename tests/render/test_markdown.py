"""Markdown fits a comment on GitHub, and says what it left out."""

import numpy as np
import pytest

from accviz import Report, compare
from tests import kinds

COMMENT = 65_536
LEFT_OUT = "*Left out, to fit a comment on GitHub: "
Y, P = kinds.binary_rows(400)


def with_long_names(length):
    names = np.array([f"{i:02}" + "_*" * (length // 2) for i in range(20)])
    y = np.arange(400) % 20
    return Report(names[y], names[np.where(P > 0.5, y[::-1], y)], title="t" * length)


def many_models():
    rng = np.random.default_rng(0)
    names = [f"model {i} " + "_" * 300 for i in range(20)]
    return compare({name: Report(Y, y_score=(P + rng.random(400)) / 2) for name in names})


@pytest.mark.parametrize(
    "build", [lambda: with_long_names(2000), lambda: with_long_names(100_000), many_models]
)
def test_a_report_and_its_check_fit_one_comment(build):
    judged = build()
    check = judged.check(*(f"accuracy >= {limit / 100}" for limit in range(0, 100, 3)))
    text = judged.to_markdown()
    assert len(text + "\n" + check.to_markdown()) <= COMMENT
    assert text.splitlines()[-1].startswith(LEFT_OUT)
    assert "the ends of long names" in text.splitlines()[-1]
    assert "Accuracy" in text


def test_a_check_that_is_too_long_keeps_what_did_not_pass_and_counts_the_rest():
    passing = [f"accuracy >= {limit / 10_000}" for limit in range(1000)]
    lines = Report(Y, y_score=P).check(*passing, "recall >= 0.999").to_markdown().splitlines()
    rows = [line for line in lines if line.endswith(("pass |", "fail |"))]
    assert rows[0].endswith("fail |")
    assert lines[-1].startswith(f"{LEFT_OUT}{1001 - len(rows)} rows of")


def test_what_fits_is_whole():
    text = with_long_names(100).to_markdown()
    assert "19" + r"\_\*" * 50 in text
    assert LEFT_OUT not in text
