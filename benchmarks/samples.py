"""Make seeded labels, scores and features that look like a real model's."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from accviz import Report

# With fewer, a thousand classes would look like identifiers and be refused.
MIN_ROWS = 5_000


@dataclass(frozen=True)
class Scale:
    """Shrinks every size alike, for a quick trial."""

    share: float

    def rows(self, full_size: int) -> int:
        return max(round(full_size * self.share), MIN_ROWS)


@dataclass(frozen=True)
class Sample:
    """What a user has after running a model."""

    y_true: Any
    y_pred: Any
    y_score: Any
    sample_weight: Any = None
    features: pd.DataFrame | None = None
    groups: Any = None
    by: Any = None

    def report(self) -> Report:
        """Build a new report, from the scores where there are any."""
        arguments = {name: value for name, value in vars(self).items() if value is not None}
        return Report(**arguments | ({} if self.y_score is None else {"y_pred": None}))

    def page(self) -> str:
        """Do all of accviz's work: build a new report and export it."""
        return self.report().to_html()


def binary(rows: int, seed: int = 0) -> Sample:
    """Return calibrated float64 probabilities with no ties, and about 22% positives."""
    rng = np.random.default_rng(seed)
    score = expit(rng.normal(-2, 2, rows))
    return Sample((rng.random(rows) < score).astype(int), (score >= 0.5).astype(int), score)


def weighted(rows: int) -> Sample:
    """Return a binary sample with a weight for each row."""
    weights = np.random.default_rng(1).lognormal(sigma=0.5, size=rows)
    return replace(binary(rows), sample_weight=weights)


def multilabel(rows: int, labels: int) -> Sample:
    """Return calibrated probabilities. A row has a few labels, and some labels are far commoner."""
    rng = np.random.default_rng(0)
    score = expit(rng.normal(np.log(3 / labels) + rng.normal(-1.5, 0.5, labels), 2, (rows, labels)))
    return Sample((rng.random(score.shape) < score).astype(int), None, score)


def multiclass(rows: int, classes: int, dtype: type[np.floating[Any]] = np.float64) -> Sample:
    """Return probabilities that are right on about three rows in four, with scattered errors."""
    rng = np.random.default_rng(0)
    y_true = rng.permutation(rows) % classes
    logits = rng.standard_normal((rows, classes), dtype=np.float32).astype(dtype, copy=False)
    best_rival = np.median(logits.max(axis=1))
    logits[np.arange(rows), y_true] += best_rival + rng.normal(1, 1, rows)
    return Sample(y_true, logits.argmax(axis=1), softmax(3 * logits, axis=1))


def with_features(rows: int, columns: int) -> Sample:
    """Return a binary sample with mixed columns, often wrong in a segment that two define."""
    rng = np.random.default_rng(1)
    kinds = (
        lambda: rng.normal(size=rows),
        lambda: rng.choice(list("abcdef"), rows),
        lambda: rng.poisson(3, rows),
        lambda: rng.random(rows) < 0.3,
        lambda: np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(size=rows)),
    )
    features = pd.DataFrame({f"x{i}": kinds[i % len(kinds)]() for i in range(columns)})
    sample = binary(rows)
    is_weak = (features["x0"] > 0.5) & (features["x1"] == "a")
    flipped = is_weak.to_numpy() & (rng.random(rows) < 0.5)
    return replace(sample, y_true=sample.y_true ^ flipped, features=features)


def in_subgroups(rows: int, n_subgroups: int = 20) -> Sample:
    """Return binary scores, with a column of text to break them down by."""
    names = pd.Series([f"site {number}" for number in range(n_subgroups)])
    return replace(
        binary(rows), by=names.sample(rows, replace=True, random_state=0, ignore_index=True)
    )
