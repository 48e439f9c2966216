"""Changes over time, where rows of one day are alike and a bad spell may come more than once."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, special

from accviz import Report
from accviz._analyses.sweep import ThresholdSweep
from accviz._findings import subgroups as findings
from tests import kinds
from tests.pages import searchable

DAYS = pd.date_range("2023-01-01", "2023-12-31")


def a_year(rng, n=15_000, memory=0.7, shocks=1.0, bad_days=slice(0), fall=0.5, hidden=0.0):
    """Return a report's arguments. Each day's shocks move its prevalence and its ROC AUC.

    They fade by `memory` a day. A `fall` of 0.5 on the `bad_days` takes ROC AUC from 0.85 to 0.75.
    """
    noise = rng.normal(size=(2, 100 + len(DAYS))) * shocks * np.sqrt(1 - memory**2)
    of_mix, of_skill = signal.lfilter([1], [1, -memory], noise)[:, 100:]
    separation = (3.2 if hidden else 1.46) + 0.3 * of_skill
    separation[bad_days] -= fall
    day = rng.integers(len(DAYS), size=n)
    y = rng.random(n) < special.expit((-3 if hidden else -1.3) + 0.5 * of_mix[day])
    scores = rng.normal(separation[day] * y * (rng.random(n) >= hidden) - 1)
    return {"y_true": y, "y_score": scores, "by": pd.Series(DAYS[day], name="day")}


def study_of(rng, design="rows", **traits):
    rows = a_year(rng, **traits)
    if design == "groups":
        rows["groups"] = rows["by"]
    elif design == "weights":
        rows["sample_weight"] = rng.lognormal(0, 0.7, len(rows["by"]))
    elif design == "months":
        rows["by"] = rows["by"].dt.to_period("M")
    elif design == "labels":
        rows["y_pred"] = rows.pop("y_score") > 0
    return Report(**rows)._view.study


def message(months, design="rows"):
    is_bad = DAYS.month.isin(months)
    study = study_of(np.random.default_rng(1), design, n=40_000, shocks=0, bad_days=is_bad, fall=1)
    remark = findings.skill_changed(study)
    return remark.message if remark else ""


@pytest.mark.parametrize("design", ["rows", "months"])
@pytest.mark.parametrize("months", [[1], [3, 9], [9, 11], [1, 12], [2, 6]], ids=str)
def test_every_bad_month_is_named_and_no_other(months, design):
    said = message(months, design)
    assert [month for month in range(1, 13) if f"2023-{month:02}" in said] == months


def test_a_bad_start_is_set_against_what_came_afterwards_and_a_long_one_is_an_improvement():
    assert "worse from 2023-01 to 2023-02: ROC AUC is 0.6" in message([1, 2])
    assert "against an average of 0.85 afterwards" in message([1, 2])
    assert not message(range(1, 7))
    rows = a_year(np.random.default_rng(0), shocks=0, bad_days=slice(120), fall=1)
    assert "does better from 2023-05 on: ROC AUC is 0.85" in searchable(Report(**rows).to_html())


@pytest.mark.parametrize("design", ["rows", "months"])
def test_a_model_that_fails_every_third_month_does_not_pass_for_steady(design):
    assert "does worse" in message([3, 6, 9, 12], design)


def test_a_promise_that_the_verdict_withdraws_passes_no_check():
    rows = a_year(np.random.default_rng(0), shocks=0, bad_days=slice(270, None), fall=1.4)
    goal = {"min_recall": 0.8, "confidence_level": 0.95}
    assert Report(**rows | {"by": None}, goal=goal).check("recall >= 0.8")
    assert not Report(**rows, goal=goal).check("recall >= 0.8")


def test_bad_spells_past_the_fourth_are_counted():
    assert "and in 1 more run of periods" in message([2, 4, 6, 8, 10])


def test_the_page_does_not_deny_a_bad_first_month():
    rows = a_year(np.random.default_rng(0), shocks=0, bad_days=slice(31), fall=1)
    page = searchable(Report(**rows).to_html())
    assert "does worse in 2023-01" in page
    assert "no clear fall" not in page


def test_a_model_that_broke_last_week_does_not_pass_for_the_usual_ups_and_downs():
    study = study_of(
        np.random.default_rng(0), n=60_000, shocks=0, bad_days=slice(-7, None), fall=1.4
    )
    assert "in the last period, 2023-12" in findings.skill_changed(study).message


@pytest.mark.simulation
def test_the_table_of_periods_allows_for_shocks_as_the_findings_do():
    rng = np.random.default_rng(0)
    tables = [Report(**a_year(rng, 8000)).breakdown() for _ in range(12)]
    least = [table.query("metric == 'prevalence'")["p_adjusted"].min() for table in tables]
    assert np.count_nonzero(np.less(least, 0.05)) <= 1


STEADY = {
    "shocks": {},
    "shocks, days as groups": {"design": "groups"},
    "shocks, weights": {"design": "weights"},
    "shocks, labels alone": {"design": "labels"},
    "shocks, few rows": {"n": 2500},
    "shocks that last a day": {"memory": 0},
    "no shocks": {"shocks": 0},
    "hidden positives": {"shocks": 0, "hidden": 0.2, "n": 2500},
    "hidden positives, many rows": {"shocks": 0, "hidden": 0.2},
    "shocks, months alone": {"design": "months"},
}


@pytest.mark.lengthy
@pytest.mark.parametrize("case", STEADY)
def test_a_steady_year_raises_nothing(case):
    rng, checks = np.random.default_rng(0), (findings.skill_changed, findings.class_mix_changed)
    years = (study_of(rng, **STEADY[case]) for _ in range(400))
    rates = np.mean([[bool(check(year)) for check in checks] for year in years], axis=0)
    print(rates)
    assert rates.max() <= (0.06 if "hidden" in case else 0.07)


@pytest.mark.lengthy
@pytest.mark.parametrize("case", STEADY)
def test_errors_seldom_rise_in_a_steady_year(case):
    rng = np.random.default_rng(0)
    years = (study_of(rng, **STEADY[case]) for _ in range(400))
    rate = np.mean([bool(findings.errors_rose(ThresholdSweep(year, year.start))) for year in years])
    print(rate)
    assert rate <= 0.05


def test_scores_that_drift_past_the_threshold_are_a_warning_that_voids_a_promise():
    rng, day = np.random.default_rng(0), pd.date_range("2024-01-01", "2024-12-31", periods=8000)
    y = rng.random(8000) < 0.2
    scores = rng.normal(4 * y - 2) - 5 * (day.month == 12)
    report = Report(y, y_score=scores, by={"day": day})
    assert report.to_dict()["verdict"].startswith("Recall at threshold 0 is 0")
    assert "errors-rose" in repr(report.check("no warnings"))
    report.goal = {"min_recall": 0.85, "confidence_level": 0.95}
    steady = Report(y, y_score=scores, goal=report.goal)
    assert steady.check("recall >= 0.85")
    assert not report.check("recall >= 0.85")


@pytest.mark.parametrize("is_dated", [False, True])
def test_a_guarantee_is_not_said_to_cover_new_data_after_errors_rose(is_dated):
    goal = {"min_recall": 0.85, "confidence_level": 0.95}
    report = kinds.scores_falling(is_dated, goal=goal)
    zone = report.review_zone(**goal)
    for result in (report, zone):
        warnings = [found.code for found in result.findings() if found.severity == "warning"]
        assert warnings == ["errors-rose"] * is_dated
        verdict = result.to_dict()["verdict"]
        assert ("on new data" in verdict) != is_dated
        assert ("rows like these" in verdict) == is_dated


@pytest.mark.parametrize("is_dated", [False, True])
def test_nor_is_a_guarantee_for_each_label(is_dated):
    rng, day = np.random.default_rng(0), pd.date_range("2024-01-01", "2024-12-31", periods=8000)
    y = rng.random((8000, 2)) < [0.2, 0.4]
    scores = rng.normal(4 * y - 2) - 5 * (day.month == 12).reshape(-1, 1)
    goal = {"min_recall": 0.85, "confidence_level": 0.95, "per_label": True}
    report = Report(y, y_score=scores, by={"day": day} if is_dated else None, goal=goal)
    covered = "rows like these" if is_dated else "new data"
    assert f"recall of at least 85% guaranteed for {covered}." in report.to_dict()["verdict"]


@pytest.mark.lengthy
@pytest.mark.parametrize("design", ["rows", "groups", "weights", "months"])
def test_a_fall_at_midyear_is_still_found(design):
    rng = np.random.default_rng(0)
    years = (study_of(rng, design, bad_days=slice(181, None)) for _ in range(200))
    print(found := np.mean([bool(findings.skill_changed(year)) for year in years]))
    assert found >= 0.85
