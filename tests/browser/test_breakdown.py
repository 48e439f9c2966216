"""The sliders of a breakdown and of a comparison give scikit-learn's numbers."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn import metrics

from accviz import Report, compare
from tests import kinds
from tests.browser.actions import drag
from tests.browser.reading import hook, shown_threshold, table_text, type_into, value


def test_each_subgroup_and_period_follows_the_slider_in_the_chosen_metric(open_html):
    y, scores, by = kinds.rows_with_subgroups()
    page = open_html(Report(y, y_score=scores, by=by).to_html(rows=True))
    keys = [by["plan"], by["day"].dt.to_period("M")]
    for title, score, fraction in [
        ("Recall", metrics.recall_score, 0.2),
        ("False positive rate", lambda *p: 1 - metrics.recall_score(*p, pos_label=0), 0.6),
        ("Balanced accuracy", metrics.balanced_accuracy_score, 0.35),
    ]:
        page.locator(".choices").get_by_role("button", name=title).click()
        drag(hook(page, "slider"), fraction, release=False)
        flagged = scores >= shown_threshold(page)
        for column, key in enumerate(keys):
            for i, (_, rows) in enumerate(pd.Series(range(len(y))).groupby(key)):
                expected = score(y[rows], flagged[rows])
                assert value(page, f"subgroup-{column}-{i}") == pytest.approx(expected, abs=1e-4)
        page.mouse.up()

    for control, is_meant in [
        (page.locator(".breakdown").get_by_role("button", name="pro"), by["plan"] == "pro"),
        (hook(page, "subgroup-1-2"), by["day"].dt.month == 3),
    ]:
        control.click()
        listed = [int(line[0]) for line in table_text(hook(page, "rows").locator("tbody tr"))]
        assert listed
        assert is_meant[listed].all()


@pytest.mark.parametrize("is_weighted", [False, True])
def test_one_slider_holds_all_the_models_at_equal_workload(open_html, is_weighted):
    y, scores = kinds.binary_rows()
    weights = 1 + is_weighted * np.arange(len(y)) % 3
    scores_by_model = {"fine": scores, "coarse": scores.round(1)}
    options = {"sample_weight": weights} if is_weighted else {}
    both = compare({name: Report(y, y_score=s, **options) for name, s in scores_by_model.items()})
    page = open_html(both.to_html())
    verdict = hook(page, "verdict").text_content()
    for fraction in (0.05, 0.7, 1, 0):
        drag(hook(page, "slider"), fraction, release=False)
        share = shown_threshold(page)
        assert share == pytest.approx(fraction, abs=0.01)
        for i, model_scores in enumerate(scores_by_model.values()):
            choices = model_scores >= np.append(np.unique(model_scores), 2)[:, None]
            flagged = choices[choices @ weights <= share * weights.sum() + 1e-6][0]
            recall = metrics.recall_score(y, flagged, sample_weight=weights)
            assert value(page, f"recall-{i}") == pytest.approx(recall, abs=1e-4)
        page.mouse.up()
    type_into(page, "threshold", "10%")
    expect(hook(page, "workloads")).to_contain_text("“fine” flags 10.0% at")
    assert hook(page, "verdict").text_content() == verdict
