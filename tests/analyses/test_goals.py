"""Each goal's threshold is as good as the best of all distinct scores."""

import pickle
import re

import numpy as np
import pytest

from accviz import InputError, Report
from tests.counts.samples import draw

NOT_GOALS = {
    "flag_rate",
    "net_benefit",
    "false_positive_rate",
    "threshold",
    "n_correct",
    "error_rate",
    "hamming_loss",
    "tn",
    "fp",
    "fn",
    "tp",
}
# The larger size has several blocks of positives, most of which the search never evaluates.
SIZES = [None, 5000]


def every_threshold(sample, report):
    scores = sample.scores.max(axis=1) if sample.task == "multiclass" else sample.scores
    return report.threshold_curve([*np.unique(scores).tolist(), 99])


def at(report, threshold):
    return report.threshold_curve([threshold]).iloc[0]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("task", "n"), [("binary", None), ("binary", 5000), ("multilabel", None)])
def test_every_metric_is_maximised(task, n, seed):
    sample = draw(task, seed, n)
    if seed >= 6:  # scores that are useless, or backwards
        sample.scores = sample.scores[::-1] if seed == 6 else -sample.scores
    report = sample.report()
    curve = every_threshold(sample, report)
    for name in set(curve) - NOT_GOALS:
        reached = at(report, report.best_threshold(name))[name]
        assert reached == pytest.approx(curve[name].max(), abs=1e-10), name


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("n", SIZES)
def test_minimums_and_costs_get_the_best_that_there_is(n, seed):
    sample = draw("binary", seed, n)
    report = sample.report()
    curve = every_threshold(sample, report)
    for limited, maximised in [("recall", "precision"), ("precision", "recall")]:
        for minimum in (0.3, 0.6, 0.8, 0.95, 1):
            meeting, goal = curve[curve[limited] >= minimum - 1e-12], {f"min_{limited}": minimum}
            if meeting.empty:
                with pytest.raises(InputError, match="out of reach"):
                    report.best_threshold(**goal)
                continue
            best = meeting[meeting[maximised] >= meeting[maximised].max() - 1e-12]
            reached = at(report, report.best_threshold(**goal))
            assert reached[[limited, maximised]].tolist() == pytest.approx(
                best[[limited, maximised]].max()
            )
    for fn, fp in [(10, 1), (1, 7.5), (1, 0), (0, 1), (1000, 1)]:
        reached = at(report, report.best_threshold(cost={"fn": fn, "fp": fp}))
        least = (fn * curve["fn"] + fp * curve["fp"]).min()
        assert fn * reached["fn"] + fp * reached["fp"] == pytest.approx(least, abs=1e-8)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("n", SIZES)
def test_a_minimum_accuracy_gets_the_most_coverage(n, seed):
    sample = draw("multiclass", seed, n)
    report = sample.report()
    curve = every_threshold(sample, report)
    for minimum in (0.1, 0.7, 0.9, 1):
        meeting = curve[curve["accuracy"] >= minimum - 1e-12]
        if meeting.empty:
            with pytest.raises(InputError, match="out of reach"):
                report.best_threshold(min_accuracy=minimum)
            continue
        reached = at(report, report.best_threshold(min_accuracy=minimum))
        assert reached["accuracy"] >= minimum - 1e-12
        assert reached["coverage"] == pytest.approx(meeting["coverage"].max())


def test_the_default_stays_where_it_is_among_the_best():
    assert Report([0, 0, 1, 1], y_score=[0.1, 0.2, 0.8, 0.9]).best_threshold() == 0.5


@pytest.mark.parametrize(
    ("report", "name"),
    [
        (Report([0, 1, 1, 0], y_score=[0.1, 0.6, 0.7, 0.9]), "min_precision"),
        (Report([0, 1, 1], y_score=np.diag([2, 3, 4])), "min_accuracy"),
    ],
)
def test_an_unreachable_goal_names_one_that_can_be_reached(report, name):
    with pytest.raises(InputError, match=r"is 0\.6666 ") as caught:
        report.best_threshold(**{name: 0.9})
    named = float(re.search(r", at (\S+)\. ", str(caught.value))[1])
    assert at(report, named)[name.removeprefix("min_")] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ({"maximize": "recal"}, "Did you mean 'recall'"),
        ({"maximize": "f1", "min_recall": 0.5}, "one goal"),
        ({"min_recall": 80}, r"pass 0\.8"),
        ({"min_accuracy": 0.9}, "multiclass"),
        ({"cost": {"fn": 1}}, "price"),
        ({"cost": {"fn": 0, "fp": 0}}, "no threshold is best"),
        ({"confidence_level": 0.95}, "min_recall="),
        ({"min_recall": 0.5, "confidence_level": 0.05}, r"0\.5 or more"),
        ({"min_recall": 0.9, "confidence_level": 0.95}, r"can guarantee is 0\.223"),
    ],
)
def test_a_goal_that_cannot_be_served_says_why(goal, words):
    with pytest.raises(InputError, match=words):
        Report([0, 0, 1, 1], y_score=[0.1, 0.2, 0.8, 0.9]).best_threshold(**goal)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("option", [None, "sample_weight", "counts"])
def test_max_flagged_gives_the_most_recall_that_brute_force_finds(seed, option):
    rng = np.random.default_rng(seed)
    scores = rng.random(3000).round(1 + seed % 4)
    y, weights = rng.random(3000) < scores, rng.integers(1, 1 + (5 if option else 1), 3000)
    report = Report(y, y_score=scores, **({option: weights} if option else {}))
    if option == "sample_weight":
        weights = weights / weights.mean()
    flagged = scores >= np.append(np.unique(scores), 2)[:, None]
    for limit in (0, 1, int(rng.integers(3000)), float(rng.random()), 1.0, 10**6):
        most = limit * weights.sum() if isinstance(limit, float) else limit
        chosen = scores >= report.best_threshold(max_flagged=limit)
        assert weights @ chosen <= most + 1e-6
        reached = (flagged & y) @ weights
        assert weights @ (chosen & y) == pytest.approx(
            reached[flagged @ weights <= most + 1e-6].max()
        )


def test_a_workload_goal_is_judged_and_keeps_rows_apart_from_a_share():
    y, scores = np.arange(100) % 2, np.arange(100) / 100
    report = Report(y, y_score=scores, goal={"max_flagged": 1})
    assert "1.0% are flagged, and the limit is 1 row, or 1.0%" in repr(report)
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    report.threshold = 0.5
    assert report.findings()[0].code == "goal-missed"
    for limit in (-1, 2.5, True, "many", float("nan")):
        with pytest.raises(InputError, match="max_flagged"):
            report.best_threshold(max_flagged=limit)
