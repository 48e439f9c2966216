"""One seeded report of each kind that the page has to draw."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax
from sklearn.datasets import load_breast_cancer
from sklearn.naive_bayes import GaussianNB

from accviz import Report, compare

LONG_NAMES = [
    "a customer who stays with us for at least another year",
    "在十二个月内取消订阅服务的客户",
]
ANIMALS = ["wolf", "husky", "fox", "hare", "elk"]
MOODS = ["angry", "calm", "happy"]
HOSTILE = ["</SCRIPT><!--", "<img src=x onerror=alert(1)>", "{{x}} @@body@@ $& $a_b$"]


def binary_rows(n=3000, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.beta(0.7, 2.4, n)
    return (rng.random(n) < scores).astype(int), scores


def multiclass_rows(k, n, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(k, size=n)
    logits = rng.normal(size=(n, k))
    logits[np.arange(n), y] += 1 + np.log(k) / 2
    return y, softmax(2 * logits, axis=1)


def multilabel_rows(n=600, k=4):
    rng = np.random.default_rng(0)
    scores = rng.beta(0.3, 0.8, (n, k))
    return (rng.random((n, k)) < scores).astype(int), scores


def language_model_rows(n=600):
    """One answer in fifty is none of the moods."""
    y, scores = multiclass_rows(3, n)
    answers = np.take(MOODS, scores.argmax(axis=1)).astype(object)
    answers[::50] = [f"I would rather not say ({i})" for i in range(len(answers[::50]))]
    return np.take(MOODS, y), answers


def wolf_rows(n):
    """Most wolves are taken for huskies."""
    rng = np.random.default_rng(0)
    y = rng.random((n, len(ANIMALS))) < 0.2
    scores = expit(4 * y - 2.5 + rng.normal(size=y.shape))
    swapped = y[:, 0] & ~y[:, 1] & (rng.random(n) < 0.6)
    scores[swapped, :2] = scores[swapped, 1::-1]
    return y, scores


def wolves(n, **options):
    y, scores = wolf_rows(n)
    return Report(y.astype(int), y_score=scores, classes=ANIMALS, **options)


def rows_with_features(n=3000, weak_plan="basic"):
    """The labels are flipped for most of one plan, which makes it a weak segment."""
    y, scores = binary_rows(n)
    rng = np.random.default_rng(1)
    plan = rng.choice([weak_plan, "plus", "pro", "team"], n)
    features = pd.DataFrame({"plan": plan, "age": rng.integers(18, 80, n)})
    return np.where((plan == weak_plan) & (rng.random(n) < 0.6), 1 - y, y), scores, features


def rows_with_subgroups():
    y, scores, features = rows_with_features()
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(y)) % 360, "D")
    return y, scores, features[["plan"]].assign(day=days)


def broken_down():
    y, scores, by = rows_with_subgroups()
    return Report(y, y_score=scores, by=by.assign(name=np.take(LONG_NAMES, np.arange(len(y)) % 2)))


def at_equal_workload():
    y, scores = binary_rows()
    models = {"logistic": scores, LONG_NAMES[0]: scores.round(1), "random": scores[::-1]}
    reports = {name: Report(y, y_score=values) for name, values in models.items()}
    return compare(reports, goal={"max_flagged": 100})


def binary(transform=lambda scores: scores, n=3000, **options):
    y, scores = binary_rows(n)
    return Report(y, y_score=transform(scores), **options)


def multiclass(k, n, names=None):
    y, scores = multiclass_rows(k, n)
    return Report(y, y_score=scores, class_names=names and dict(enumerate(names)))


def with_features(**options):
    y, scores, features = rows_with_features()
    return Report(y, y_score=scores, features=features, **options)


def multilabel():
    y, scores = multilabel_rows()
    return Report(y, y_score=scores, classes=["sport", "politics", "tech", "health"])


def labels_only(k=2, n=3000):
    y, scores = multiclass_rows(k, n)
    return Report(y, scores.argmax(axis=1))


def two_classes_with_a_floor():
    y, scores = binary_rows(600)
    true, answers = np.take(["no", "yes"], [y, 1 * (scores > 0.4)]).tolist()
    answers[0] = "I would rather not say"
    return Report(true, answers, confidence=abs(2 * scores - 1), threshold=0.2)


def comparison():
    y, scores = binary_rows()
    noisy = expit(logit(scores) + np.random.default_rng(1).normal(size=len(y)))
    models = {"logistic": Report(y, y_score=noisy), "boosted trees": Report(y, y_score=scores)}
    return compare({**models, LONG_NAMES[1]: Report(y, scores > 0.7)})


def hostile():
    y, scores, features = rows_with_features(weak_plan=HOSTILE[1])
    names = {0: HOSTILE[0], 1: HOSTILE[2]}
    features = features.rename(columns={"age": HOSTILE[0]})
    return Report(y, y_score=scores, features=features, class_names=names, title=" ".join(HOSTILE))


KINDS = {
    "binary": with_features,
    "crowded": lambda: binary(lambda scores: expit(8 * logit(scores))),
    "margins": lambda: binary(lambda scores: 1e5 * logit(scores)),
    "long names": lambda: binary(class_names=dict(enumerate(LONG_NAMES))),
    "weighted": lambda: binary(sample_weight=np.random.default_rng(1).lognormal(size=3000) / 100),
    "12 rows": lambda: binary(n=12),
    "labels only": labels_only,
    "a single class": lambda: Report(["ok"] * 5, ["ok"] * 5),
    "3 classes": lambda: multiclass(3, 900, [*LONG_NAMES, "short"]),
    "10 classes": lambda: multiclass(10, 30_000, [f"class number {i}" for i in range(10)]),
    "20 classes": lambda: multiclass(20, 2000),
    "100 classes": lambda: multiclass(100, 3000, [f"第{i}类 {LONG_NAMES[0]}" for i in range(100)]),
    "1,000 classes": lambda: labels_only(1000, 5000),
    "not classes": lambda: Report(*language_model_rows(), classes=MOODS),
    "confidence": lambda: Report(
        *language_model_rows(), classes=MOODS, confidence=np.linspace(0.3, 1, 600), threshold=0.5
    ),
    "two with a floor": two_classes_with_a_floor,
    "one of many": lambda: multiclass(3, 900).one_vs_rest(1),
    "multilabel": multilabel,
    "folds": lambda: Report.from_cv(GaussianNB(), *load_breast_cancer(return_X_y=True)),
    "comparison": comparison,
    "workload": at_equal_workload,
    "breakdown": broken_down,
}


def scores_falling(is_dated=True, **options):
    """Return a report whose scores all fall in December, though they rank as well as before."""
    rng, day = np.random.default_rng(0), pd.date_range("2024-01-01", "2024-12-31", periods=8000)
    y = rng.random(8000) < 0.2
    scores = rng.normal(4 * y - 2) - 5 * (day.month == 12)
    return Report(y, y_score=scores, by={"day": day} if is_dated else None, **options)


def drifting(late_separation=0.8, **options):
    """A year in which the classes' mean logits lie 2 apart, and from July `late_separation`."""
    rng, days = np.random.default_rng(0), pd.date_range("2023-01-01", "2023-12-31").repeat(20)
    y = rng.random(len(days)) < 0.3
    scores = expit(rng.normal(np.where(days.month < 7, 2, late_separation) * y - 1.5))
    return Report(y, y_score=scores, by=pd.Series(days), **options)


def one_clinic_scores_lower():
    """Of 61 clinics the smallest ranks as well as the rest, but its positives score under 0.7."""
    clinic = np.repeat([f"clinic {i:02}" for i in range(61)], [60] * 60 + [50])
    y = np.arange(len(clinic)) % 2
    scores = np.where(y, np.where(clinic == "clinic 60", 0.6, 0.9), 0.1)
    return Report(y, y_score=scores, by={"clinic": clinic})
