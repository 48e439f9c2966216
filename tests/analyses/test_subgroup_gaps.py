"""Every subgroup is tested, on what its mix of classes does not explain."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from accviz import Report
from accviz._findings.subgroups import subgroups_differ
from tests import kinds
from tests.inputs.reading import codes
from tests.pages import decompress


def message(report, code="subgroups-differ"):
    return {finding.code: finding.message for finding in report.findings()}.get(code, "")


def shown(report):
    return {row["subgroup"] for row in report.to_dict()["breakdown"]}


@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize("n_clinics", [71, 260])
def test_the_smallest_of_many_subgroups_is_tested_named_and_shown(n_clinics, is_lazy):
    clinic = np.repeat([f"c{i:03}" for i in range(n_clinics)], [120] * (n_clinics - 1) + [100])
    row, worst = np.arange(len(clinic)), clinic[-1]
    wrong = np.where(clinic == worst, row // 2 % 2 == 0, row // 2 % 10 == 0)
    frame = pl.DataFrame({"y": row % 2, "guess": row % 2 ^ wrong, "clinic": clinic})
    frame = frame.lazy() if is_lazy else frame
    report = Report.from_frame(frame, y_true="y", y_pred="guess", by="clinic")
    assert f"50% where clinic is “{worst}”" in message(report)
    assert not report.check("no warnings")
    assert worst in shown(report)
    assert len(shown(report)) == 51
    exact = report.breakdown().query("metric == 'recall'").set_index("subgroup")
    assert len(exact) == n_clinics
    (record,) = (
        r
        for r in report.to_dict()["breakdown"]
        if (r["subgroup"], r["metric"]) == (worst, "recall")
    )
    assert record["p_adjusted"] == pytest.approx(exact.loc[worst, "p_adjusted"], rel=0.01)


def test_a_subgroup_that_fails_only_at_another_threshold_is_shown_there():
    report = kinds.one_clinic_scores_lower()
    widget = report.widget
    assert "clinic 60" not in shown(report)
    report.threshold = 0.7
    assert "clinic 60" in message(report)
    assert "clinic 60" in shown(report)
    assert "clinic 60" in decompress(widget._precomputed)


def test_a_subgroup_in_which_the_model_only_guesses_is_named_by_its_roc_auc():
    rng = np.random.default_rng(0)
    p, channel = expit(rng.normal(-3.2, 1, 8000)), np.repeat(["web", "branch"], 4000)
    y = rng.random(8000) < p
    p[4000:] = rng.permutation(p[4000:])
    own, others = roc_auc_score(y[4000:], p[4000:]), roc_auc_score(y[:4000], p[:4000])
    said = message(Report(y, y_score=p, by={"channel": channel}))
    assert said.startswith(f"ROC AUC is {own:.2f} where channel is “branch”, against {others:.2f}")


def binary(n, k, prevalence, separation, hard=0.0, spread=1):
    """Subgroups whose classes have the same scores. A share `hard` of positives looks negative."""

    def draw(rng):
        by = np.arange(n) % k
        y = rng.random(n) < prevalence * np.geomspace(1 / spread, spread, k)[by]
        scores = rng.normal(separation * y * (rng.random(n) >= hard) - 1.5)
        return Report(y, y_score=expit(scores), by=pd.Categorical(by))

    return draw


def multiclass(n, k, recalls):
    """Subgroups with the same recalls, and each its own mix of classes."""

    def draw(rng):
        by, mixes = np.arange(n) % k, rng.dirichlet(np.ones(len(recalls)), k)
        y = (rng.random((n, 1)) > mixes.cumsum(axis=1)[by, :-1]).sum(axis=1)
        guess = np.where(rng.random(n) < np.take(recalls, y), y, (y + 1) % len(recalls))
        return Report(y, guess, by=pd.Categorical(by))

    return draw


def multilabel(rng):
    by = np.arange(3000) % 2
    y = rng.random((3000, 3)) < np.array([[0.5, 0.1, 0.1], [0.05, 0.1, 0.4]])[by]
    return Report(y, rng.random(y.shape) < np.where(y, [0.95, 0.7, 0.4], 0.05), by=by)


EQUAL = {
    "2 subgroups": (binary(2000, 2, 0.3, 1.5), 200),
    "2, rare and hard positives": (binary(4000, 2, 0.05, 3, hard=0.2), 200),
    "10, rare and hard positives": (binary(4000, 10, 0.05, 3, hard=0.2), 200),
    "5, base rates": (binary(4000, 5, 0.1, 1.5, spread=4), 200),
    "200 of 10 rows": (binary(2000, 200, 0.3, 1.5), 60),
    "200, base rates": (binary(20_000, 200, 0.1, 1.5, spread=3), 60),
    "2, mixes of 3 classes": (multiclass(4000, 2, [0.95, 0.7, 0.5]), 200),
    "200, mixes of 3 classes": (multiclass(6000, 200, [0.95, 0.7, 0.5]), 60),
    "30, mixes of 21 classes": (multiclass(3000, 30, [0.99, 0.9, 0.3] * 7), 100),
    "50, a row or two of 20 easy classes": (multiclass(1500, 50, [0.95] * 20), 100),
    "200, a row of 10 easy classes": (multiclass(2400, 200, [0.97] * 10), 60),
    "2, mixes of labels": (multilabel, 200),
}


def false_alarm_rate(name, n_samples):
    rng = np.random.default_rng(0)
    reports = (EQUAL[name][0](rng) for _ in range(n_samples))
    rate = np.mean([bool(subgroups_differ(report._view.sweep())) for report in reports])
    print(f"{name}: {rate:.1%} of {n_samples}")
    return rate


# Those with 200 subgroups are slow, and are left to the next test.
@pytest.mark.parametrize("name", [name for name in EQUAL if not name.startswith("200")])
@pytest.mark.simulation
def test_subgroups_that_differ_only_in_their_mix_seldom_raise_the_finding(name):
    assert false_alarm_rate(name, EQUAL[name][1]) <= 0.05


@pytest.mark.parametrize("name", EQUAL)
@pytest.mark.simulation
@pytest.mark.lengthy
def test_nor_do_they_in_a_thousand_samples(name):
    assert false_alarm_rate(name, 1000) <= 0.05


@pytest.mark.simulation
def test_a_subgroup_of_30_positives_that_is_only_guessed_is_mostly_found():
    rng, by, found = np.random.default_rng(0), np.arange(3000) % 5, []
    for _ in range(200):
        y = rng.random(3000) < 0.05
        report = Report(y, y_score=expit(rng.normal(0.95 * y * (by > 0) - 4)), by=by)
        remark = subgroups_differ(report._view.sweep())
        found.append(bool(remark) and "where by is “0”" in remark.headline)
    print(f"found in {np.mean(found):.1%}")
    assert np.mean(found) >= 0.8


def test_base_rates_that_the_scores_know_do_not_make_the_others_rank_better():
    rng, by = np.random.default_rng(0), np.arange(60_000) % 3
    p = expit(rng.normal(np.array([-3, -1, 1])[by], 0.7))
    table = Report(rng.random(len(p)) < p, y_score=p, by=by).breakdown()
    assert table.query("metric == 'roc_auc'")["difference"].abs().max() < 0.03


def test_nor_do_those_of_a_pool_of_small_subgroups():
    rng, by = np.random.default_rng(0), np.repeat(np.arange(802), [3000] * 2 + [5] * 800)
    p = expit(rng.normal(np.r_[0, 0, rng.normal(0, 2, 800)][by], 1))
    assert "ROC AUC" not in message(Report(rng.random(len(p)) < p, y_score=p, by=by.astype(str)))


def test_a_subgroup_with_classes_of_its_own_is_tested_all_the_same():
    rng, y = np.random.default_rng(0), np.arange(3000) % 9
    department = np.take(["bags", "hats", "shoes"], y // 3)
    guess = np.where(rng.random(3000) < np.where(y < 3, 0.4, 0.95), y, (y + 1) % 9)
    assert "where by is “bags”" in message(Report(y, guess, by=department))


def test_real_gaps_among_classes_and_labels_are_still_found():
    for y, scores in (kinds.multiclass_rows(3, 3000), kinds.multilabel_rows(3000)):
        scores[:500] = scores[:500][::-1]
        assert "where by is “True”" in message(Report(y, y_score=scores, by=np.arange(3000) < 500))


def test_a_column_of_small_subgroups_warns_until_they_are_merged():
    y, scores = kinds.binary_rows(900)
    ids = pd.Series(np.arange(900) // 3, name="patient", dtype="category")
    assert "“patient”" in message(Report(y, y_score=scores, by=ids), "subgroups-too-small")
    for cure in ({"by": ids.astype(int) // 100}, {"groups": ids}):
        assert "subgroups-too-small" not in codes(Report(y, y_score=scores, **cure))
