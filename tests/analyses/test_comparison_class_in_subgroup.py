"""A challenger gets a warning if one class fails inside one subgroup."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from statsmodels.stats.contingency_tables import mcnemar

from accviz import Report, compare
from accviz._analyses.comparison import class_in_subgroup
from accviz._findings.comparison.verdict import comparison_verdict

# Ten regions of 1,000 rows, each with 40 frauds.
POSITION = np.arange(10_000) % 1000
REGION = np.repeat(["south", *"abcdefghi"], 1000)
IS_FRAUD, IS_SOUTH = POSITION < 40, REGION == "south"


def labels(is_right):
    return np.where(is_right == IS_FRAUD, "fraud", "ok")


Y = labels(True)
OLD_IS_RIGHT = np.where(IS_FRAUD, POSITION < 34, POSITION < 900)


def challenger(found_in_south=8, found_elsewhere=34):
    """Mark the rows that it gets right. It has fewer false alarms than the old model."""
    n_found = np.where(IS_SOUTH, found_in_south, found_elsewhere)
    return np.where(IS_FRAUD, n_found > POSITION, POSITION < 980)


def against_old(is_right, old=OLD_IS_RIGHT, **options):
    options |= {"by": {"region": REGION}, "pos_label": "fraud"}
    models = {"old": old, "new": is_right}
    reports = {name: Report(Y, labels(right), **options) for name, right in models.items()}
    return compare(reports, metric="accuracy")


def regressions(comparison):
    return {f.code: f.message for f in comparison.findings() if f.code.endswith("regressed")}


def failures(comparison):
    changes = comparison._assessor.classes_in_subgroups
    return [(change.position, change.subgroup.value) for change in changes]


def test_a_class_that_fails_in_one_subgroup_is_named_though_accuracy_rises_there():
    both = against_old(challenger())
    assert (both.breakdown()["difference"] > 0).all()
    assert regressions(both) == {
        "subgroup-regressed": "“new” is worse than “old” where region is “south”: the recall of "
        "“fraud” is 20%, against 85%. Of those 40 rows, “new” breaks 26 and fixes 0. The loss "
        "is statistically significant. List the broken rows of that class with "
        "comparison.rows(\"broken\", true='fraud')."
    }
    assert (both.winner, comparison_verdict(both._assessor).severity) == ("new", "warning")
    assert "the recall of “fraud” is 20%" in repr(both)
    assert "subgroup-regressed" in repr(both.check("no warnings"))
    assert regressions(against_old(challenger(found_in_south=34))) == {}


def test_scores_that_shift_in_one_subgroup_are_seen_though_roc_auc_stays():
    old = np.random.default_rng(0).normal(4.0 * IS_FRAUD - 3)
    both = compare(
        {
            name: Report(IS_FRAUD, y_score=expit(scores), by={"region": REGION})
            for name, scores in {"old": old, "new": old - 2 * IS_SOUTH}.items()
        }
    )
    assert (both.metric, both.breakdown()["difference"].abs().max()) == ("roc_auc", 0)
    assert "“south”: the recall of “True” is " in regressions(both)["subgroup-regressed"]


def test_the_exact_test_is_corrected_for_every_challenger_class_and_subgroup():
    models = {"old": OLD_IS_RIGHT, "same": OLD_IS_RIGHT, "new": challenger()}
    reports = {name: Report(Y, labels(right), by=REGION) for name, right in models.items()}
    (change,) = compare(reports)._assessor.classes_in_subgroups
    expected = 2 * 2 * 10 * mcnemar([[0, 0], [26, 0]], exact=True).pvalue
    assert (change.model.name, change.p_adjusted) == ("new", pytest.approx(expected, abs=0))
    assert failures(against_old(challenger(found_in_south=24))) == [(0, "south")]
    assert failures(against_old(challenger(found_in_south=25))) == []  # p = 0.004, of 20 tests


def test_a_significant_fall_of_under_ten_points_is_no_regression():
    for n_broken, expected in ((95, []), (96, [(1, "south")])):  # of 960 rows
        is_broken = IS_SOUTH & ~IS_FRAUD & (40 + n_broken > POSITION)
        assert failures(against_old(OLD_IS_RIGHT & ~is_broken)) == expected


def test_a_class_that_regressed_in_all_rows_is_not_reported_again():
    assert list(regressions(against_old(challenger(8, 8)))) == ["class-regressed"]


def test_a_class_that_the_first_model_predicts_for_every_row_is_exempt():
    assert regressions(against_old(challenger(), old=~IS_FRAUD)) == {}
    assert failures(against_old(challenger(), old=IS_FRAUD)) == []


def test_a_fall_that_rests_on_two_groups_or_on_light_rows_is_no_regression():
    is_broken = OLD_IS_RIGHT & ~challenger()
    rows = np.arange(len(Y))
    assert failures(against_old(challenger(), groups=np.where(is_broken, rows % 2, rows))) == []
    assert failures(against_old(challenger(), groups=rows // 2)) == [(0, "south")]
    assert failures(against_old(challenger(), sample_weight=np.where(is_broken, 0.01, 1))) == []


def test_a_class_is_also_named_after_a_subgroup_that_regressed_in_the_leading_metric():
    message = regressions(against_old(challenger() & ((REGION != "a") | (POSITION < 700))))
    assert "where region is “a”: accuracy is " in message["subgroup-regressed"]
    also = "also worse in the recall of “fraud” where region is “south” (from 85% to 20%)"
    assert also in message["subgroup-regressed"]


def test_a_label_of_a_multilabel_task_is_matched_by_name():
    y = np.column_stack([IS_FRAUD, POSITION % 2 == 0, POSITION % 3 == 0])
    new = y & ~np.outer(IS_SOUTH & (POSITION < 30), [True, False, False])
    reports = {
        "old": Report(y, y, classes=list("xyz"), by={"region": REGION}),
        "new": Report(y[:, ::-1], new[:, ::-1], classes=list("zyx")),
    }
    message = regressions(compare(reports))["subgroup-regressed"]
    assert "“south”: the recall of “x” is 25%, against 100%." in message


def test_a_class_that_is_deferred_in_one_subgroup_is_not_found_there():
    y = np.where(IS_FRAUD, 2, POSITION % 2)
    old = softmax(np.random.default_rng(0).normal(size=(len(y), 3)) + 3 * np.eye(3)[y], axis=1)
    new = np.where((IS_FRAUD & IS_SOUTH & (POSITION < 30))[:, None], [0.3, 0.3, 0.4], old)
    options = {"goal": {"min_accuracy": 0.9}, "threshold": 0.5, "by": REGION}
    reports = {"old": Report(y, y_score=old, **options), "new": Report(y, y_score=new, **options)}
    assert failures(compare(reports)) == [(2, "south")]


def test_many_classes_in_many_subgroups_are_not_tested_one_by_one(monkeypatch):
    monkeypatch.setattr(class_in_subgroup, "mcnemar_test", None)
    both = sample(np.random.default_rng(0), n=100_000, n_classes=200, n_sites=50)
    assert failures(both) == []


def sample(rng, n, n_classes, n_sites, *, group_size=1, is_weighted=False, has_failure=False):
    """Compare two models with a recall of 85%. With a failure, class 0 falls to 20% in site 0."""
    groups = np.arange(n) // group_size
    y, site = (rng.integers(k, size=n)[groups] for k in (n_classes, n_sites))
    noise = (rng.normal(size=(2, n))[:, groups] + rng.normal(size=(2, n))) / 2**0.5
    is_right = noise < 1.036
    if has_failure:
        is_right[1] = np.where((y == 0) & (site == 0), noise[1] < -0.842, is_right[1])
    options = {
        "by": {"site": site.astype(str)},
        "groups": groups if group_size > 1 else None,
        "sample_weight": rng.lognormal(sigma=0.7, size=n) if is_weighted else None,
    }
    guesses = np.where(is_right, y, (y + 1) % n_classes)
    return compare({str(i): Report(y, guess, **options) for i, guess in enumerate(guesses)})


def tuned(rng, goal, has_failure=False):
    y, site = rng.random(4000) < 0.15, rng.integers(10, size=4000)
    scores = rng.normal(size=(2, 4000)) + 2.5 * y - 1.5
    scores[1] -= 2 * has_failure * (site == 0)
    by = {"site": site.astype(str)}
    return compare(
        {str(i): Report(y, y_score=expit(s), by=by) for i, s in enumerate(scores)}, goal=goal
    )


POPULATIONS = {
    "3 classes": lambda rng, **more: sample(rng, 600, 3, 4, **more),
    "2 classes": lambda rng, **more: sample(rng, 300, 2, 3, **more),
    "2 classes in 20 sites": lambda rng, **more: sample(rng, 4000, 2, 20, **more),
    "50 classes": lambda rng, **more: sample(rng, 25_000, 50, 10, **more),
    "groups": lambda rng, **more: sample(rng, 4800, 3, 8, group_size=4, **more),
    "weights": lambda rng, **more: sample(rng, 2400, 3, 8, is_weighted=True, **more),
    "20 classes, groups and weights": lambda rng, **more: sample(
        rng, 24_000, 20, 6, group_size=4, is_weighted=True, **more
    ),
    "best F1": lambda rng, **more: tuned(rng, {"maximize": "f1"}, **more),
    "a minimum of recall": lambda rng, **more: tuned(rng, {"min_recall": 0.8}, **more),
}
CASES = [
    pytest.param(name, marks=[pytest.mark.lengthy] * (i > 0)) for i, name in enumerate(POPULATIONS)
]


def warnings_of(comparison):
    assessor = comparison._assessor
    return assessor.regressions(assessor.comparison.models[1])


@pytest.mark.simulation
@pytest.mark.parametrize("name", CASES)
def test_equal_models_seldom_get_any_regression_warning(name):
    rng, n_samples = np.random.default_rng(0), 120 if name == "3 classes" else 400
    rate = np.mean([bool(warnings_of(POPULATIONS[name](rng))) for _ in range(n_samples)])
    print(f"{name}: false warnings in {rate:.1%}")
    assert rate <= 0.05


@pytest.mark.simulation
@pytest.mark.parametrize("name", CASES)
def test_a_class_that_fails_in_one_subgroup_is_found(name):
    rng, n_found = np.random.default_rng(0), 0
    for _ in range(50):
        both = POPULATIONS[name](rng, has_failure=True)
        names_it = any(site == "0" for _, site in failures(both))
        n_found += names_it or "class-regressed" in warnings_of(both)
    print(f"{name}: found in {n_found / 50:.0%}")
    assert n_found >= 45
