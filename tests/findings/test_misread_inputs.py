"""Findings on misread input fire on a mistake, name a cure that works, and are otherwise silent."""

from collections import Counter

import numpy as np
import pytest
from scipy import special

from accviz import Report
from accviz._findings import inputs, reading
from tests import kinds
from tests.inputs.reading import codes

Y, P = kinds.multiclass_rows(20, 640)
GUESS = P.argmax(axis=1)
BIT, CHANCE = kinds.binary_rows(640)
FLAG, SURE = (CHANCE >= 0.5).astype(int), np.maximum(CHANCE, 1 - CHANCE)
TRUTH, ANSWER = kinds.language_model_rows()
AS_TEXT = [str(i) for i in range(20)]
# For each input mistake: the arguments, (its finding's code, words of its advice, the arguments
# that follow that advice), and the arguments of the right report.
MISTAKES = {
    "padding": (
        {"y_true": np.r_[Y, [-100] * 99], "y_pred": np.r_[GUESS, [-100] * 99]},
        ("padding-label", "ignore=-100", {"ignore": -100}),
        {"y_true": Y, "y_pred": GUESS},
    ),
    "a confidence as the score": (
        {"y_true": BIT, "y_pred": FLAG, "y_score": SURE},
        ("scores-disagree", "confidence=", {"y_score": None, "confidence": SURE}),
        {"y_true": BIT, "y_score": CHANCE},
    ),
    "not classes": (
        {"y_true": TRUTH, "y_pred": ANSWER},
        ("off-list-answers", "classes=", {"classes": kinds.MOODS}),
        {
            "y_true": TRUTH,
            "y_pred": np.where(np.isin(ANSWER, kinds.MOODS), ANSWER, "?"),
            "classes": kinds.MOODS,
        },
    ),
    "numbers as text": (
        {"y_true": Y.astype(str), "y_score": P},
        ("labels-differ", "classes=", {"classes": AS_TEXT}),
        {"y_true": Y, "y_score": P},
    ),
    "numbers as text, with predictions": (
        {"y_true": Y.astype(str), "y_pred": GUESS.astype(str), "y_score": P},
        ("scores-disagree", "classes=", {"classes": AS_TEXT}),
        {"y_true": Y, "y_score": P},
    ),
    "equal batches": (
        {"y_true": np.split(BIT, 20), "y_score": np.split(CHANCE, 20)},
        ("shape-guessed", 'task="binary"', {"task": "binary"}),
        {"y_true": BIT, "y_score": CHANCE},
    ),
    "one-hot rows beside logits": (
        {"y_true": np.eye(20)[Y], "y_score": np.log(P), "score_kind": "logit"},
        ("shape-guessed", 'task="multiclass"', {"task": "multiclass"}),
        {"y_true": Y, "y_score": P},
    ),
    "log-probabilities": (
        {"y_true": Y, "y_score": np.log(P)},
        ("score-kind-guessed", 'score_kind="logit"', {"score_kind": "logit"}),
        {"y_true": Y, "y_score": P},
    ),
    "one log-probability": (
        {"y_true": BIT, "y_score": np.log(CHANCE)},
        ("score-kind-guessed", "numpy.exp", {"y_score": np.exp(np.log(CHANCE))}),
        {"y_true": BIT, "y_score": CHANCE},
    ),
    "percentages": (
        {"y_true": Y, "y_score": 100 * P},
        ("score-kind-guessed", "divide them by 100", {"y_score": 100 * P / 100}),
        {"y_true": Y, "y_score": P},
    ),
    "sentences": (
        {"y_true": Y.reshape(32, 20), "y_pred": GUESS.reshape(32, 20)},
        ("flattened", "groups=range(32)", {"groups": range(32)}),
        {"y_true": Y, "y_pred": GUESS, "groups": np.arange(640) // 20},
    ),
}


@pytest.mark.parametrize(("mistaken", "advice", "right"), MISTAKES.values(), ids=MISTAKES)
def test_following_a_finding_gives_the_right_report(mistaken, advice, right):
    code, words, cure = advice
    messages = {finding.code: finding.message for finding in Report(**mistaken).findings()}
    assert words in messages[code]
    assert "scores-inverted" not in messages
    assert "class-absent" not in messages or code == "shape-guessed"
    cured = Report(**mistaken | cure)
    np.testing.assert_allclose(cured.metrics(), Report(**right).metrics(), atol=1e-6)
    assert set(codes(cured)) - set(codes(Report(**right))) <= {"flattened"} - {code}


def single_label(rng, skill):
    """Classes of unequal sizes, some of them rare, with labels, scores or both."""
    k, n = rng.choice([2, 2, 3, 5, 10, 40]), rng.choice([30, 100, 1000])
    shares = rng.dirichlet(np.full(k, rng.choice([1, 10]))) + 0.3 / k
    y = np.r_[0, 1, rng.choice(k, n, p=shares / shares.sum())]
    logits = rng.normal(size=(len(y), k)) + skill * np.eye(k)[y] + rng.random() * np.log(shares)
    scores = special.softmax(logits, axis=1)
    outputs = {"y_pred": scores.argmax(axis=1), "y_score": scores[:, 1] if k == 2 else scores}
    names = [["y_pred"], ["y_score"], list(outputs)][rng.integers(3)]
    return Report(y, **{name: outputs[name] for name in names})


def multilabel(rng, skill):
    """Topics of documents, about two each, of which some are common and some rare."""
    k, n = rng.choice([3, 5, 8, 16, 20, 32, 64]), rng.choice([100, 300, 1000])
    shares = rng.random(k)
    y = rng.random((n, k)) < np.minimum(2 * shares / shares.sum(), 0.9)
    scores = special.expit(rng.normal(skill * y - skill / 2 - 0.5))
    return Report(y, **[{"y_score": scores}, {"y_pred": scores > 0.5}][rng.integers(2)])


INPUT_CHECKS = [
    inputs.labels_differ,
    inputs.scores_disagree,
    reading.flattened,
    reading.off_list_answers,
    reading.padding_label,
    reading.score_kind_guessed,
    reading.shape_guessed,
]


@pytest.mark.simulation
@pytest.mark.parametrize("skill", [0, 1, 3], ids=["guesses", "weak", "good"])
@pytest.mark.parametrize("draw", [single_label, multilabel])
def test_ordinary_reports_raise_none_of_these(draw, skill):
    rng = np.random.default_rng(skill)
    studies = (draw(rng, skill)._view.study for _ in range(400))
    fired = Counter(check.__name__ for study in studies for check in INPUT_CHECKS if check(study))
    assert fired.total() <= 2, fired


@pytest.mark.simulation
@pytest.mark.parametrize("k", [3, 10, 100])
def test_classes_in_another_order_are_noticed(k):
    rng = np.random.default_rng(k)
    noticed = 0
    for _ in range(100):
        y = rng.integers(k, size=200 + 20 * k)
        guess = np.where(rng.random(len(y)) < 0.7, y, rng.integers(k, size=len(y)))
        order = np.roll(np.arange(k), rng.integers(1, k))
        noticed += inputs.labels_differ(Report(y, order[guess])._view.study) is not None
    assert noticed >= 95


@pytest.mark.parametrize(("ignore", "leads"), [("O", True), ("B-LOC", False)])
def test_ignoring_the_outside_tag_is_the_verdict_and_another_class_only_a_note(ignore, leads):
    tags = ["O", "O", "B-PER", "I-PER", "B-LOC"] * 100
    predicted = ["B-PER", *tags[1:5]] * 90 + ["O", "O", "I-PER", "B-LOC", "O"] * 10
    report = Report(tags, predicted, ignore=ignore)
    (finding,) = (finding for finding in report.findings() if finding.code == "class-ignored")
    assert (finding.severity == "warning") == leads
    assert report.to_dict()["verdict"].startswith(finding.message[:40]) == leads
