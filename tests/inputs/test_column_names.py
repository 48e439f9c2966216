"""Columns are matched with classes by what is left of their names once the shared part is cut."""

import numpy as np
import pandas as pd
import pytest

from accviz import Report
from accviz._inputs.labels.column_names import match_names

LONG = "the model's score, " * 1000


@pytest.mark.parametrize(
    ("prefix", "suffix"), [("p_", ""), ("P", "x"), pytest.param(LONG, LONG, id="long")]
)
@pytest.mark.parametrize(
    ("spelt", "labels"),
    [
        (["dog", "cat"], ("dog", "cat")),
        (["big_dog_s", "big_cat_s"], ("big_dog_s", "big_cat_s")),
        (["BIG-DOG", "BIG-CAT"], ("big dog", "big cat")),
        (["11", "1", "111"], (11, 1, 111)),
        (["-1", "1"], (-1, 1)),
        (["-1", "-2", "OTHER"], (-1, -2, "other")),
        (["STRASSE", "A+"], ("straße", "a+")),
        (["true", "false"], (1, 0)),
        (["cat"], ("cat",)),
    ],
)
def test_labels_are_found_between_any_prefix_and_suffix(prefix, suffix, spelt, labels):
    names = [prefix + text + suffix for text in spelt]
    assert match_names(names, labels[::-1]) == labels


@pytest.mark.parametrize("shared", [LONG, "a" * 20_000], ids=["words", "one letter"])
def test_long_names_of_other_things_match_nothing(shared):
    assert match_names([shared + text + shared for text in "xyz"], ("b", "c", "d")) is None


def test_many_columns_with_long_names_are_read_by_name():
    labels = [f"class {i}" for i in range(200)][::-1]
    names = [LONG[:500] + label.upper() + LONG[:500] for label in labels]
    frame = pd.DataFrame(np.eye(200), columns=names).assign(y=labels)
    report = Report.from_frame(pd.concat([frame] * 3), y_true="y", y_score=names)
    assert report.metrics().loc["accuracy", "value"] == 1
