"""Seeded samples of every task, with each row's decision worked out the plain way."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from accviz import Report

TASKS = ("binary", "multiclass", "multilabel")


@dataclass
class Sample:
    task: str
    true: np.ndarray
    scores: np.ndarray
    kind: str
    weights: np.ndarray | None
    classes: list
    positive: int | None
    thresholds: list

    def report(self, **options):
        arguments = {
            "y_score": self.scores,
            "classes": self.classes,
            "pos_label": self.positive,
            "score_kind": self.kind,
            "sample_weight": self.weights,
        }
        return Report(self.true, **arguments | options)

    @property
    def weight(self):
        return np.ones(len(self.true)) if self.weights is None else self.weights

    def decide(self, threshold):
        """Return the predictions, and a mask of the accepted rows."""
        if self.task == "multiclass":
            return self.scores.argmax(axis=1), self.scores.max(axis=1) >= threshold
        flagged, accepted = self.scores >= threshold, np.ones(len(self.true), bool)
        if self.task == "binary":
            return np.where(flagged, self.positive, 1 - self.positive), accepted
        return flagged.astype(int), accepted

    def right(self, threshold):
        same = self.decide(threshold)[0] == self.true
        return same.reshape(len(same), -1).all(axis=1)


def draw(task, seed, n=None):
    """Vary the float type, kind of score, weights, ties and absent classes with the seed."""
    rng = np.random.default_rng([seed, TASKS.index(task)])
    n = n or int(rng.integers(20, 200))
    k = 2 if task == "binary" else int(rng.integers(3, 6))
    kind = "margin" if seed % 4 == 3 else "probability"
    has_absent_class, positive = seed % 5 == 4, None
    if task == "multilabel":
        true = (rng.random((n, k)) < 0.3).astype(int)
        true[0, :2], true[:, -1] = 1, true[:, -1] * (not has_absent_class)
        logits = 2 * true - 1 + rng.normal(0, 1.5, (n, k))
    elif task == "multiclass":
        true = rng.integers(0, k - has_absent_class, n)
        true[:2] = 0, 1
        logits = 2 * np.eye(k)[true] + rng.normal(0, 1.5, (n, k))
    else:
        true, positive = (rng.random(n) < 0.3).astype(int), int(rng.integers(2))
        true[:2] = 0, 1
        logits = 2 * (true == positive) - 1 + rng.normal(0, 1.5, n)
    if rng.random() < 0.5:
        logits = (2 * logits).round() / 2
    scores = logits
    if kind == "probability":
        scores = special.softmax(logits, axis=1) if task == "multiclass" else special.expit(logits)
        if task != "multiclass" and rng.random() < 0.5:
            scores = scores.round(2)
    scores = scores.astype([np.float64, np.float32, np.float16][seed % 3])

    weights = None
    if seed // 2 % 2 != seed % 2 or seed % 7 == 0:
        weights = rng.lognormal(size=n) * (rng.random(n) > 0.15)
        weights[:2] = 1
    cut = scores.max(axis=1) if task == "multiclass" else scores.ravel()
    on_score, other = (float(value) for value in rng.choice(cut, 2))
    thresholds = [on_score, round(other, 2), float(rng.uniform(cut.min(), cut.max())), -50.0]
    return Sample(task, true, scores, kind, weights, list(range(k)), positive, thresholds)
