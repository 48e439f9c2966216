"""A warning on subgroups or periods is part of the verdict, in every output."""

import numpy as np
import pytest

from accviz import Report
from accviz._render.markdown import escaped
from tests import kinds
from tests.subgroup_reports import by_site, rows_by_site


def message_of(report, code):
    return next(finding.message for finding in report.findings() if finding.code == code)


def verdict_of(report):
    return report.to_dict()["verdict"]


def assert_stated_once(report, *parts):
    """Check that the verdict is made of these parts, and that the text does not repeat them."""
    verdict = " ".join(parts)
    assert verdict_of(report) == verdict
    assert str(report).split("\n\n")[1] == verdict
    bold = next(line for line in report.to_markdown().splitlines() if line.startswith("**"))
    # Markdown leaves out what to do in Python, which ends a part.
    starts = [bold.index(escaped(part.split(". ")[0])) for part in parts]
    assert starts[0] == len("**") < starts[1]
    assert [str(report).count(part) for part in parts] == [1] * len(parts)


@pytest.mark.parametrize("goal", [None, {"min_recall": 0.8}])
def test_a_gap_leads_a_calm_verdict(goal):
    y, scores, _ = rows_by_site()
    report, gap = by_site(goal=goal, threshold=0.5), "False positive rate is"
    calm = verdict_of(Report(y, y_score=scores, goal=goal, threshold=0.5))
    assert_stated_once(report, message_of(report, "subgroups-differ"), calm)
    assert repr(report).startswith(f"<Report: {gap}")


def test_a_fall_in_skill_leads_a_calm_verdict():
    report = kinds.drifting(late_separation=1.4)
    fall = message_of(report, "skill-changed")
    assert verdict_of(report).startswith(f"{fall} Accuracy is")
    assert str(report).count(fall) == 1


def test_a_gap_leads_the_verdict_on_a_frozen_rule():
    rule = by_site().rule()
    y, scores, by = rows_by_site(seed=1)
    report = Report.from_rule(rule, y, y_score=scores, by=by)
    calm = verdict_of(Report.from_rule(rule, y, y_score=scores))
    assert calm.startswith("Under the rule")
    assert_stated_once(report, message_of(report, "subgroups-differ"), calm)


def test_another_warning_stays_first_and_the_gap_follows_it():
    y, scores, by = rows_by_site()
    report = Report(y, y_score=1 - scores, by=by)
    other = verdict_of(Report(y, y_score=1 - scores))
    assert_stated_once(report, other, message_of(report, "subgroups-differ"))


def test_subgroups_that_are_too_small_lead_a_good_verdict():
    y, scores, _ = rows_by_site()
    report = Report(y, y_score=scores, by={"shop": [f"s{i // 5}" for i in range(len(y))]})
    good = verdict_of(Report(y, y_score=scores))
    assert_stated_once(report, message_of(report, "subgroups-too-small"), good)


def test_subgroups_that_are_alike_leave_the_verdict_alone():
    y, scores, _ = rows_by_site()
    report = Report(y, y_score=scores, by={"half": np.arange(len(y)) < len(y) / 2})
    assert verdict_of(report) == verdict_of(Report(y, y_score=scores))


def test_a_gap_leads_the_verdict_on_a_zone():
    y, scores, _ = rows_by_site()
    zone = by_site().review_zone(min_recall=0.85, min_precision=0.95)
    calm = verdict_of(Report(y, y_score=scores).review_zone(min_recall=0.85, min_precision=0.95))
    assert_stated_once(zone, message_of(zone, "subgroups-differ"), calm)


def test_the_figure_has_the_whole_verdict():
    report = by_site()
    heading = next(axes for axes in report.plot().axes if axes.get_label() == "heading")
    drawn = " ".join(text.get_text() for text in heading.texts)
    assert verdict_of(report).replace(" See every subgroup with report.breakdown().", "") in drawn


def test_the_figure_gives_a_subgroups_roc_auc_to_two_decimals():
    report = by_site()
    areas = report.breakdown().query("metric == 'roc_auc'")["value"]
    rows = next(axes for axes in report.plot().axes if axes.get_label() == "breakdown")
    assert {f"{area:.2f}" for area in areas} <= {text.get_text() for text in rows.texts}
