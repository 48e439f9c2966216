"""The "Go to" row, in a file with no kernel."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix, precision_score, recall_score

from accviz import Report
from accviz._findings import verdict
from tests import kinds
from tests.browser.actions import download, drag
from tests.browser.reading import hook, remarks_of, shown_remarks, shown_threshold, type_into
from tests.populations import Population

Y, SCORES = kinds.binary_rows()
PYTHON = re.compile(r"report\.\w|\w=|Report\.|ClassifierCV")


@pytest.fixture(scope="module")
def report():
    return Report(Y, y_score=SCORES)


def test_one_click_goes_to_each_optimum_and_back_to_the_start(open_html, report):
    page = open_html(report.to_html())
    for title, metric in (("Best balanced accuracy", "balanced_accuracy"), ("Best F1", "f1")):
        page.get_by_role("button", name=title).click()
        assert shown_threshold(page) == report.best_threshold(metric)
        expect(hook(page, "goal-status")).to_contain_text("about as good")
        plateau, cursor = (
            page.locator(f".before .{n}").bounding_box() for n in ("plateau", "cursor")
        )
        assert plateau["x"] - 1 <= cursor["x"] <= plateau["x"] + plateau["width"]
    page.get_by_role("button", name="Start, 0.5").click()
    assert shown_threshold(page) == 0.5


@pytest.mark.parametrize(
    ("metric", "score", "gains"),
    [("recall", recall_score, "precision"), ("precision", precision_score, "recall")],
)
def test_a_typed_minimum_goes_to_the_best_stop_that_meets_it(
    open_html, report, metric, score, gains
):
    page = open_html(report.to_html())
    curve = report.threshold_curve().set_index("threshold")
    for typed in (55, 62):
        type_into(page, f"goal-{metric}", typed)
        assert score(Y, shown_threshold(page) <= SCORES) >= typed / 100
        assert (
            curve[gains][shown_threshold(page)] == curve[gains][curve[metric] >= typed / 100].max()
        )
        safe = report.best_threshold(**{f"min_{metric}": typed / 100}, confidence_level=0.95)
        hook(page, "goal-status").get_by_role("button", name="use a safer threshold").click()
        assert shown_threshold(page) == safe
    at_goal = shown_threshold(page)
    drag(hook(page, "slider"), 0.9 if metric == "recall" else 0.1)
    expect(hook(page, "verdict")).to_contain_text("The goal is missed")
    page.get_by_role("button", name="Back to the goal").click()
    assert shown_threshold(page) == at_goal
    page.get_by_role("button", name="Clear the goal").click()
    expect(hook(page, "verdict")).to_contain_text("Accuracy is")
    expect(hook(page, "goal-status")).to_have_text("")


def test_a_typed_cost_gets_a_verdict_on_that_cost(open_html, report):
    page = open_html(report.to_html())
    page.get_by_role("button", name="More goals").click()
    type_into(page, "goal-cost", 3)
    (_, fp), (fn, _) = confusion_matrix(Y, shown_threshold(page) <= SCORES)
    curve = report.threshold_curve()
    assert 3 * fn + fp == (3 * curve["fn"] + curve["fp"]).min()
    expect(hook(page, "verdict")).to_contain_text(f"cost {3 * fn + fp:,}, against {3 * Y.sum():,},")


@pytest.mark.parametrize(
    "options",
    [{}, {"prevalence": 0.05}, {"groups": np.arange(len(Y)) // 5, "sample_weight": 1 + SCORES}],
    ids=["plain", "prevalence", "groups and weights"],
)
@pytest.mark.parametrize(("miss", "alarm"), [(2400, 800), (90_000, 5000)])
def test_typed_prices_get_about_pythons_saving_and_no_interval(open_html, options, miss, alarm):
    page = open_html(Report(Y, y_score=SCORES, **options).to_html())
    page.get_by_role("button", name="More goals").click()
    type_into(page, "goal-cost", f"{miss:,}")
    type_into(page, "goal-alarm", alarm)
    assert_saves_as_in_python(page, {"fn": miss, "fp": alarm}, **options)


def assert_saves_as_in_python(page, cost, **options):
    """Check the verdict on typed prices, which is rounded and claims no certainty."""
    said = hook(page, "verdict").inner_text()
    saving = re.match(r"This saves about (\S+) against", said)[1]
    saving = float(saving.replace(",", "").replace("k", "e3").replace("M", "e6"))
    report = Report(Y, y_score=SCORES, goal={"cost": cost}, **options)
    most = report.metrics().loc["saving", "value"]
    report.threshold = shown_threshold(page)
    assert report.metrics().loc["saving", "value"] == pytest.approx(most, rel=0.02)
    assert saving == pytest.approx(most, rel=0.05)
    prices = re.compile(r", where (.*?)\. The")
    assert prices.search(said)[1] == prices.search(report.to_dict()["verdict"])[1]
    assert "cannot say how much of that could be chance" in said
    assert page.locator(".verdict").get_attribute("class") == "verdict note"


AMOUNTS = np.random.default_rng(0).lognormal(9, 0.7, len(Y))


@pytest.mark.parametrize("weights", [None, 1 + SCORES], ids=["plain", "weights"])
@pytest.mark.parametrize(
    "sent",
    [
        {"fn": AMOUNTS, "fp": 2500},
        {"fn": 9000, "fp": 2500, "tp": 400},
        {"tn": -0.1 * AMOUNTS, "fn": AMOUNTS, "tp": -40.5},
    ],
    ids=["by row", "a find", "gains"],
)
def test_changing_one_price_keeps_the_senders_others(open_html, sent, weights):
    report = Report(Y, y_score=SCORES, goal={"cost": sent}, sample_weight=weights)
    page = open_html(report.to_html())
    type_into(page, "goal-alarm", "1,200")
    assert_saves_as_in_python(page, sent | {"fp": 1200}, sample_weight=weights)

    copy = open_html(download(page))
    assert shown_remarks(copy) == shown_remarks(page)
    type_into(copy, "goal-cost", "15k")
    assert_saves_as_in_python(copy, sent | {"fn": 15_000, "fp": 1200}, sample_weight=weights)
    copy.get_by_role("button", name=f"As sent, {report.threshold}").click()
    assert shown_remarks(copy) == remarks_of(report)
    copy.get_by_role("button", name=f"As downloaded, {shown_threshold(page)}").click()
    assert shown_remarks(copy) == shown_remarks(page)


@pytest.mark.parametrize(
    ("sent", "miss"),
    [
        ({"fn": 5, "fp": AMOUNTS / 100, "tn": 0.0098 * AMOUNTS}, 0.5),
        ({"fn": 5, "fp": AMOUNTS / 100, "tn": 0.0098 * AMOUNTS}, 3),
        ({"fn": 300, "tn": -AMOUNTS / 100}, 60),
    ],
)
def test_the_rounding_of_large_totals_invents_no_saving(open_html, sent, miss):
    page = open_html(Report(Y, y_score=SCORES, goal={"cost": sent}).to_html())
    type_into(page, "goal-cost", miss)
    said = re.match(
        r"This saves about (\S+)|This shows no saving", hook(page, "verdict").inner_text()
    )
    opening = {"threshold": shown_threshold(page), "goal": {"cost": sent | {"fn": miss}}}
    saving = Report(Y, y_score=SCORES, **opening).metrics().loc["saving", "value"]
    assert float((said[1] or "0").replace(",", "")) <= 1.1 * max(saving, 0)
    assert bool(said[1]) or "fp" in sent


def test_a_click_or_a_touch_after_typing_is_the_last_move(open_html):
    scores = np.random.default_rng(0).beta(1, 4, 3000)
    report = Report(np.random.default_rng(1).random(3000) < scores, y_score=scores)
    page = open_html(report.to_html(), width=1100, has_touch=True)
    hook(page, "threshold").fill("0.2222")
    page.get_by_role("button", name="Best F1").click(delay=80)
    assert shown_threshold(page) == report.best_threshold("f1")
    hook(page, "goal-recall").fill("90")
    page.get_by_role("button", name="Start").click(delay=80)
    assert shown_threshold(page) == 0.5
    expect(hook(page, "verdict")).to_contain_text("at least 90% is wanted")

    hook(page, "threshold").fill("0.1")
    hook(page, "slider").tap()
    touched = shown_threshold(page)
    assert touched != 0.1
    with page.expect_download() as tapped:
        page.get_by_role("button", name="Download HTML").tap()
    assert shown_threshold(open_html(tapped.value.path().read_text(encoding="utf-8"))) == touched


def test_a_download_keeps_the_prices_though_another_goal_came_after_them(open_html):
    page = open_html(
        Report(Y, y_score=SCORES, goal={"cost": {"fn": AMOUNTS, "fp": 2500}}).to_html()
    )
    for alarm in ("2500", "900"):
        type_into(page, "goal-alarm", alarm)
        type_into(page, "goal-workload", "300")
        copy = open_html(download(page))
        expect(hook(copy, "goal-alarm")).to_have_value(alarm)
        type_into(copy, "goal-alarm", "1500")
        assert_saves_as_in_python(copy, {"fn": AMOUNTS, "fp": 1500})


def test_a_loss_and_a_goal_that_needs_no_model_are_called_so(open_html):
    page = open_html(Report(Y, y_score=SCORES, goal={"cost": {"fn": 1, "fp": 1}}).to_html())
    type_into(page, "threshold", 0)
    assert (Y == 0).sum() - Y.sum() == 1710
    expect(hook(page, "verdict")).to_contain_text("It costs about 1,700 more.")
    page.get_by_role("button", name="Recall at least").click()
    type_into(page, "threshold", 0)
    expect(hook(page, "verdict")).to_contain_text("But every row is flagged")
    assert page.locator(".verdict").get_attribute("class") == "verdict warning"


def test_a_refused_entry_is_not_lit_and_leaves_the_goal(open_html):
    report = kinds.binary(goal={"cost": {"fn": 10, "fp": 1}})
    page = open_html(report.to_html())
    for typed in ("ten", "-3", "per row", "16.500"):
        type_into(page, "goal-cost", typed)
        expect(hook(page, "goal-status")).to_contain_text("The goal stays as it was")
        expect(page.locator(".chip.active")).to_have_count(0)
        assert shown_remarks(page) == remarks_of(report)
    type_into(page, "goal-cost", "10")
    expect(page.locator(".chip.active")).to_contain_text("A miss costs")
    type_into(page, "goal-cost", "ten")
    page.get_by_role("button", name="Best F1").click()
    expect(hook(page, "goal-cost")).to_have_value("10")


@pytest.mark.parametrize("weights", [None, 1 + SCORES], ids=["plain", "weights"])
@pytest.mark.parametrize(
    ("goal", "name", "looser", "gained"),
    [
        ({"max_flagged": 200}, "workload", "201", "recall"),
        ({"min_recall": 0.836}, "recall", "83.5", "precision"),
        ({"min_specificity": 0.917}, "specificity", "91.6", "recall"),
    ],
)
def test_a_looser_goal_does_no_worse_than_the_senders(
    open_html, goal, name, looser, gained, weights
):
    report = Report(Y, y_score=SCORES, goal=goal, sample_weight=weights)
    page = open_html(report.to_html())
    type_into(page, f"goal-{name}", looser)
    sent, typed = report.threshold_curve([report.threshold, shown_threshold(page)])[gained]
    assert typed >= sent
    expect(hook(page, "verdict")).to_contain_text("The goal is met")


def test_a_phone_can_type_the_workloads_percent_sign(open_html, report):
    page = open_html(report.to_html())
    assert hook(page, "goal-workload").get_attribute("inputmode") is None
    assert hook(page, "goal-recall").get_attribute("inputmode") == "decimal"


def test_workload_and_specificity_wait_behind_a_link_and_go_to_the_best_stop(open_html, report):
    page, curve = open_html(report.to_html()), report.threshold_curve().set_index("threshold")
    expect(hook(page, "goal-workload")).to_be_hidden()
    page.get_by_role("button", name="More goals").click()
    for name, typed, meets, words in (
        ("workload", "200", curve["tp"] + curve["fp"] <= 200, "the limit is 200 rows, or 6.7%"),
        ("workload", "12.5%", curve["flag_rate"] <= 0.125, "the limit is 12.5%"),
        ("specificity", "99", curve["specificity"] >= 0.99, "at least 99% is wanted"),
    ):
        type_into(page, f"goal-{name}", typed)
        assert meets[shown_threshold(page)]
        assert curve["recall"][shown_threshold(page)] == curve["recall"][meets].max()
        expect(hook(page, "verdict")).to_contain_text(words)
    page = open_html(Report(Y, y_score=SCORES, goal={"max_flagged": 50}).to_html())
    expect(page.locator(".chip.active input")).to_have_value("50 rows")


def grouped_and_weighted():
    population = Population(n_groups=60, size=8, alike=0.5, is_weighted=True)
    return next(population.reports(1))


@pytest.mark.parametrize(
    ("build", "goal"),
    [
        (kinds.binary, {"cost": {"fn": 10, "fp": 1}}),
        (kinds.binary, {"cost": {"fn": 1.5, "fp": 2}}),
        (kinds.binary, {"cost": {"fn": 5e4 * SCORES[::-1], "tn": -3000, "tp": 40}}),
        (lambda: Report(Y, y_score=SCORES, prevalence=0.02), {"cost": {"fn": 0.5, "fp": 0.01}}),
        (kinds.binary, {"min_specificity": 0.9, "confidence_level": 0.95}),
        (kinds.binary, {"min_recall": 0.8}),
        (kinds.binary, {"min_precision": 0.655, "confidence_level": 0.9}),
        (kinds.drifting, {"min_recall": 0.6, "confidence_level": 0.95}),
        (kinds.binary, {"max_flagged": 200}),
        (grouped_and_weighted, {"max_flagged": 0.125}),
        (kinds.binary, {"maximize": "f1"}),
        (kinds.binary, {"maximize": "mcc"}),
        (lambda: kinds.binary(lambda scores: scores[::-1]), {"min_recall": 0.5}),
        (lambda: kinds.binary(lambda scores: 1 - scores), {"min_recall": 0.5}),
        (grouped_and_weighted, {"cost": {"fn": 4, "fp": 1}}),
        (kinds.KINDS["3 classes"], {"min_accuracy": 0.9}),
        (kinds.multilabel, {"maximize": "f1_macro"}),
    ],
)
def test_a_file_judges_a_goal_word_for_word_as_python_does(open_html, build, goal):
    report = build()
    report.goal = goal
    at_goal, stops = report.threshold, report.threshold_curve()["threshold"]
    report.threshold = 0.123456  # so the file needs two thresholds that are no stops
    page = open_html(report.to_html())

    def assert_same():
        report.threshold = shown_threshold(page)
        assert shown_remarks(page) == remarks_of(report)
        severity = verdict(report._view.sweep()).severity
        assert page.locator(".verdict").get_attribute("class") == f"verdict {severity}"

    assert_same()
    page.get_by_role("button", name="Back to the goal").click()
    assert shown_threshold(page) == at_goal
    assert_same()
    for threshold in [*stops[:: len(stops) // 8], stops.iloc[-1]]:
        type_into(page, "threshold", threshold)
        assert_same()


def test_a_file_claims_nothing_for_new_data_after_errors_rose(open_html):
    report = kinds.scores_falling(goal={"min_recall": 0.85, "confidence_level": 0.95})
    page = open_html(report.to_html())
    assert shown_remarks(page) == remarks_of(report)
    expect(hook(page, "verdict")).to_contain_text("later rows may fall short")
    type_into(page, "goal-recall", 80)
    expect(hook(page, "goal-status")).to_contain_text("80% on rows like these")
    page.get_by_role("button", name="use a safer threshold").click()
    expect(hook(page, "verdict")).to_contain_text("later rows may fall short")
    expect(hook(page, "verdict")).not_to_contain_text("on new data")


def test_a_goal_that_was_clicked_travels_in_a_download(open_html, report):
    page = open_html(report.to_html())
    type_into(page, "goal-recall", 90)
    at_goal = shown_threshold(page)
    type_into(page, "threshold", 0.6)
    copy = open_html(download(page))
    expect(hook(copy, "verdict")).to_contain_text("at least 90% is wanted")
    expect(hook(copy, "goal-recall")).to_have_value("90")
    copy.get_by_role("button", name="Back to the goal").click()
    assert shown_threshold(copy) == at_goal


def test_a_click_on_an_optimum_says_that_it_is_tuned(open_html):
    page = open_html(kinds.binary(n=150).to_html())
    expect(page.locator(".verdict")).not_to_contain_text("tuned to these rows")
    page.get_by_role("button", name="Best F1").click()
    expect(page.locator(".verdict")).to_contain_text("tuned to these rows")


def test_a_file_shows_no_line_of_python(open_html):
    y, scores, features = kinds.rows_with_features()
    for report in (Report(y, y_score=1 - scores, features=features), Report(1 - Y, 0 * Y + 1)):
        assert re.search(PYTHON, str(report))
        page = open_html(report.to_html())
        if report.threshold:
            type_into(page, "threshold", 0.3)
        assert not re.search(PYTHON, page.locator(".report").text_content())


def test_a_goal_out_of_reach_or_out_of_range_moves_nothing_and_says_why(open_html):
    page = open_html(Report([1, 0, 1, 0], y_score=[0.2, 0.4, 0.6, 0.8]).to_html())
    for typed, words in ((90, "The best is 50.0%"), (150, "Type a percentage"), ("", "Type a")):
        type_into(page, "goal-precision", typed)
        expect(hook(page, "goal-status")).to_contain_text(words)
        assert shown_threshold(page) == 0.5


def test_a_multiclass_accuracy_goal_keeps_the_most_rows_that_a_stop_can(open_html):
    y, scores = kinds.multiclass_rows(5, 3000)
    report = Report(y, y_score=scores)
    page = open_html(report.to_html())
    type_into(page, "goal-accuracy", 95)
    accepted = scores.max(axis=1) >= shown_threshold(page)
    assert np.mean(scores.argmax(axis=1)[accepted] == y[accepted]) >= 0.95
    assert accepted.mean() == report.threshold_curve().query("accuracy >= 0.95")["coverage"].max()


def test_a_click_on_the_goal_that_is_set_keeps_its_guarantee(open_html):
    report = Report(Y, y_score=SCORES, goal={"min_recall": 0.8, "confidence_level": 0.95})
    page = open_html(report.to_html())
    type_into(page, "threshold", 0.6)
    page.get_by_role("button", name="Recall at least").click()
    assert shown_threshold(page) == report.threshold
    expect(hook(page, "verdict")).to_contain_text("with 95% confidence")


@pytest.mark.parametrize(
    ("build", "metric", "typed"),
    [
        (lambda: kinds.binary(lambda scores: scores / 50), "recall", "83"),
        (kinds.binary, "precision", "60,0"),
        (kinds.KINDS["3 classes"], "accuracy", "90%"),
        (lambda: kinds.multiclass(3000, 3000), "accuracy", "10"),  # which affords few stops
    ],
)
def test_one_click_reaches_the_threshold_that_is_advised_for_new_data(
    open_html, build, metric, typed
):
    report = build()
    page = open_html(report.to_html())
    type_into(page, f"goal-{metric}", typed)
    held = float(re.search(r"To guarantee ([\d.]+)%", hook(page, "goal-status").text_content())[1])
    assert held >= int(typed[:2])
    hook(page, "goal-status").get_by_role("button").click()
    report.goal = {f"min_{metric}": held / 100, "confidence_level": 0.95}
    assert shown_threshold(page) == report.threshold
    assert shown_remarks(page) == remarks_of(report)
    expect(page.locator(".verdict")).to_contain_text("holds on new data")


def test_one_click_goes_back_to_the_senders_threshold_and_goal(open_html):
    report = kinds.binary(goal={"min_recall": 0.8})
    report.threshold = 0.123456
    page = open_html(report.to_html())
    as_sent = shown_remarks(page)
    page.get_by_role("button", name="Best F1").click()
    page.get_by_role("button", name="As sent, 0.123456").click()
    assert (shown_threshold(page), shown_remarks(page)) == (0.123456, as_sent)


def test_a_goal_is_lit_only_while_it_is_met(open_html, report):
    page = open_html(report.to_html())
    page.get_by_role("button", name="More goals").click()
    for name, still_met in (("Recall at least", 0.1), ("Best F1", None), ("A miss costs", None)):
        page.get_by_role("button", name=name).click()
        expect(page.locator(".chip.active")).to_contain_text(name)
        if still_met:
            type_into(page, "threshold", still_met)
            expect(page.locator(".chip.active")).to_contain_text(name)
        type_into(page, "threshold", 0.8)
        expect(page.locator(".chip.active")).to_have_count(0)
        expect(page.locator(".chip.unmet")).to_contain_text(name)


def test_the_senders_own_goal_keeps_its_exact_threshold(open_html):
    report = kinds.binary(goal={"cost": {"fn": 10, "fp": 1}})
    page = open_html(report.to_html())
    page.get_by_role("button", name="Clear the goal").press("Enter")
    expect(page.get_by_role("button", name="Start")).to_be_focused()
    page.get_by_role("button", name="A miss costs").click()
    assert shown_threshold(page) == report.threshold


@pytest.mark.parametrize("places", [1, 9], ids=["at a stop", "between stops"])
def test_the_page_shows_pythons_intervals_at_a_tuned_threshold_and_beside_it(open_html, places):
    report = Report(Y[:400], y_score=SCORES[:400].round(places))
    report.to_html()  # what this keeps must not hide the goal that follows
    report.goal = {"maximize": "mcc"}
    page = open_html(report.to_html())

    def assert_same():
        report.threshold = shown_threshold(page)
        low, high = 100 * report.metrics().loc["balanced_accuracy", ["low", "high"]]
        expect(hook(page, "balanced-accuracy").locator("..")).to_contain_text(
            f"{low:.0f}–{high:.0f}%"
        )

    assert report._view.sweep().metrics.optimism[0]["balanced_accuracy"] > 0.005
    assert_same()
    type_into(page, "threshold", 0.8)
    assert_same()
    page.get_by_role("button", name="Back to the goal").click()
    assert_same()
    page.get_by_role("button", name="Best F1").click()
    assert_same()
