"""Short ways to read a report, and to compare two."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from accviz import InputError


def value(report, metric):
    return report.metrics().loc[metric, "value"]


def cells(report):
    return report.confusion_matrix().to_numpy().tolist()


def labels(report):
    return report.confusion_matrix().index.tolist()


def codes(report):
    return [finding.code for finding in report.findings()]


def refusal(pattern):
    return pytest.raises(InputError, match=pattern)


def assert_same_numbers(report, other):
    """Compare every table and record, whatever the classes are called."""
    tables = ["metrics", "confusion_matrix", "classification_report"]
    assert report.threshold == other.threshold
    if report.threshold is not None:
        tables.append("threshold_curve")
        for share in (0.05, 0.4):
            ours, theirs = (astuple(side.low_confidence(share)) for side in (report, other))
            np.testing.assert_allclose(np.array(ours, float), np.array(theirs, float), atol=1e-9)
    if "log_loss" in report.metrics().index:
        tables.append("calibration")
    for table in tables:
        ours, theirs = (getattr(side, table)().to_numpy(float) for side in (report, other))
        np.testing.assert_allclose(ours, theirs, atol=1e-9, err_msg=table)
    assert codes(report) == codes(other)


def assert_same_report(report, other):
    """Compare the numbers, the labels and the words."""
    assert_same_numbers(report, other)
    pd.testing.assert_index_equal(report.confusion_matrix().index, other.confusion_matrix().index)
    assert report.findings() == other.findings()
