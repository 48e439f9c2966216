"""The reader's moves and the cells reach Python in one order, and the last move wins."""

import numpy as np
import pytest
from playwright.sync_api import expect

from accviz import Report
from tests.browser.actions import drag
from tests.browser.hosted import (
    QUIET_MS,
    SETUP,
    assert_agrees_with_scikit_learn,
    drag_and_check,
    enter,
    expect_threshold,
    hook,
    live,
    shown_number,
    shown_threshold,
    wait_for_widgets,
)
from tests.browser.hosted_data import p, y

pytestmark = pytest.mark.hosts

REPORT = "report = Report(y, y_score=p)\nreport"
STATE = "(report.threshold, report.goal, report.low_confidence_share)"


def click(cell, name):
    cell.get_by_role("button", name=name).click()


class Reader:
    """Acts on a live page, and does the same at once to `report`, which no notebook shows."""

    def __init__(self, lab, cell):
        self.lab, self.cell, self.report = lab, cell, Report(y, y_score=p)
        self.expected_by_cells, self.end_busy_spell = [], None
        lab.execute("seen_by_cells = []")

    def drag(self, random):
        drag(hook(self.cell, "slider"), random.uniform(0.05, 0.95))
        self.report.threshold = shown_threshold(self.cell)

    def tap_an_arrow(self, random):
        hook(self.cell, "slider").press(random.choice(["ArrowLeft", "ArrowRight"]))
        self.report.threshold = shown_threshold(self.cell)

    def type_a_threshold(self, random):
        self.report.threshold = round(random.uniform(0.05, 0.95), 5)
        hook(self.cell, "threshold").fill(str(self.report.threshold))
        hook(self.cell, "threshold").press(random.choice(["Enter", "Tab"]))

    def go_to_the_start(self, _random):
        click(self.cell, "Start, 0.5")
        self.report.threshold = 0.5

    def click_a_goal(self, _random):
        click(self.cell, "Best F1")
        self.report.goal = {"maximize": "f1"}

    def type_a_goal(self, random):
        percentage = int(random.integers(600, 950)) / 10
        enter(hook(self.cell, "goal-recall"), str(percentage))
        self.report.goal = {"min_recall": round(percentage / 100, 3)}

    def clear_a_goal(self, random):
        self.click_a_goal(random)
        self.type_a_threshold(random)
        click(self.cell, "Clear the goal")
        self.report.goal = None

    def choose_a_share(self, random):
        percentage = int(random.choice([1, 5, 10, 20, 7, 35]))
        if percentage in (7, 35):
            enter(hook(self.cell, "share"), str(percentage))
        else:
            click(self.cell, f"Least confident {percentage}%")
        self.report.low_confidence_share = percentage / 100

    def run_a_cell(self, random):
        code = random.choice(
            [
                "pass",
                "pass",
                f"report.threshold = {random.uniform(0.1, 0.9):.4f}",
                "report.goal = {'min_precision': 0.7}",
                "report.low_confidence_share = 0.15",
            ]
        )
        exec(code, {"report": self.report})
        self.expected_by_cells.append(eval(STATE, {"report": self.report}))
        self.lab.queue(f"{code}\nseen_by_cells.append({STATE})")

    def start_or_end_a_busy_spell(self, _random):
        if self.end_busy_spell is None:
            self.end_busy_spell = self.lab.keep_busy()
        else:
            self.end_busy_spell()
            self.end_busy_spell = None

    def assert_all_agree(self):
        if self.end_busy_spell is not None:
            self.start_or_end_a_busy_spell(None)
        report = self.report
        self.lab.wait_until(f"{STATE} == {eval(STATE, {'report': report})}")
        self.lab.page.wait_for_timeout(QUIET_MS)
        assert self.lab.evaluate(STATE) == eval(STATE, {"report": report})
        assert self.lab.evaluate("seen_by_cells") == self.expected_by_cells
        expect_threshold(self.cell, report.threshold)
        assert_agrees_with_scikit_learn(self.cell)
        expect(hook(self.cell, "verdict")).to_have_text(report.to_dict()["verdict"])
        accuracy = shown_number(self.cell, "low-confidence-accuracy")
        assert accuracy == pytest.approx(report.low_confidence().accuracy, abs=1e-6)


ON_THE_PAGE = [
    *[Reader.drag] * 3,
    Reader.tap_an_arrow,
    Reader.type_a_threshold,
    Reader.go_to_the_start,
    Reader.click_a_goal,
    Reader.type_a_goal,
    Reader.clear_a_goal,
    Reader.choose_a_share,
    Reader.start_or_end_a_busy_spell,
]


# With subshells a move does not wait its turn, so it has no order with the cells that are queued.
@pytest.mark.parametrize(
    ("subshells", "actions", "n_sequences"),
    [("disabled", ON_THE_PAGE + [Reader.run_a_cell] * 4, 8), ("perCommTarget", ON_THE_PAGE, 2)],
    ids=["one thread", "subshells"],
)
def test_random_moves_cells_and_busy_spells_end_where_the_last_move_led(
    lab, subshells, actions, n_sequences
):
    lab.open([SETUP, REPORT], subshells=subshells)
    lab.run()
    reader = Reader(lab, live(lab, 1))
    for seed in range(n_sequences):
        random = np.random.default_rng(seed)
        if seed % 4 != 3:
            reader.start_or_end_a_busy_spell(random)
        for action in random.choice(actions, 7):
            action(reader, random)
        reader.assert_all_agree()


def test_the_last_move_in_a_busy_spell_is_the_one_that_ships(lab, open_html):
    lab.open([SETUP, REPORT])
    lab.run()
    cell = live(lab, 1)

    end_busy_spell = lab.keep_busy()
    drag_and_check(cell, 0.2)
    dragged = drag_and_check(cell, 0.8)
    lab.queue("rule = report.rule()")
    end_busy_spell()
    assert lab.evaluate("rule.threshold") == dragged

    for last_move in (lambda: drag(hook(cell, "slider"), 0.7), lambda: click(cell, "Start")):
        end_busy_spell = lab.keep_busy()
        drag(hook(cell, "slider"), 0.3)
        click(cell, "Best F1")
        last_move()
        shown = shown_threshold(cell)
        end_busy_spell()
        assert lab.evaluate(STATE) == (shown, {"maximize": "f1"}, 0.05)
        lab.page.wait_for_timeout(QUIET_MS)
        assert shown_threshold(cell) == shown

    def downloaded(action):
        with lab.page.expect_download() as download:
            action()
        return open_html(download.value.path().read_text(encoding="utf-8"))

    # Typing counts without Enter, and the file waits for Python's figures.
    hook(cell, "threshold").fill("0.2222")
    file = downloaded(lambda: click(cell, "Download HTML"))
    assert assert_agrees_with_scikit_learn(file) == 0.2222
    hook(cell, "goal-recall").fill("83.6")
    file = downloaded(lambda: click(cell, "Download HTML"))
    assert shown_threshold(file) == lab.evaluate("report.best_threshold(min_recall=0.836)")

    end_busy_spell = lab.keep_busy()
    enter(hook(cell, "threshold"), "0.33333")
    hook(cell, "threshold").press("Enter")
    click(cell, "Download HTML")
    expect(cell.locator(".keep code:visible")).to_contain_text("report.threshold = 0.33333")
    expect(cell.get_by_text("The file will download when Python has answered")).to_be_visible()
    assert shown_threshold(downloaded(end_busy_spell)) == 0.33333

    # What a link sets in the browser shows only once Python has it.
    lab.execute("import ipywidgets as w; box = w.FloatText(0.33333)")
    lab.execute("link = w.jslink((box, 'value'), (report.widget, 'threshold'))")
    lab.execute("box.value = 0.41")
    expect_threshold(cell, 0.41)
    assert lab.evaluate("report.threshold") == 0.41

    # A callback that raises does not leave the page waiting.
    lab.execute("report.widget.observe(lambda change: change.new > 0.6 and 1 / 0, 'threshold')")
    drag_and_check(cell, 0.8)
    lab.execute("report.threshold = 0.25")
    expect_threshold(cell, 0.25)


def test_a_typed_share_and_a_price_beside_a_column_reach_python_and_the_saved_page(lab):
    lab.open([SETUP, REPORT])
    lab.run()
    cell = live(lab, 1)

    lab.execute("report.goal = {'cost': {'fn': 9e4 * p[::-1], 'fp': 5e3, 'tp': 40}}")
    expect(hook(cell, "goal-cost")).to_have_value("per row")
    enter(hook(cell, "goal-alarm"), "15,000")
    lab.wait_until("report.goal['cost']['fp'] == 15000")
    prices = lab.evaluate("report.goal['cost']")
    assert prices["tp"] == 40
    np.testing.assert_array_equal(prices["fn"], 9e4 * p[::-1])
    expect(hook(cell, "verdict")).to_have_text(lab.evaluate("report.to_dict()['verdict']"))
    lab.execute("report.goal = {'cost': {'fn': 5 + 0 * p, 'fp': 1, 'tp': 1, 'tn': 1}}")
    expect(hook(cell, "goal-found")).to_have_value("1")
    enter(hook(cell, "goal-found"), "5")
    expect(hook(cell, "notice")).to_contain_text("is the same whatever is flagged")
    expect(hook(cell, "goal-found")).to_have_value("1")
    click(cell, "Clear the goal")
    expect(hook(cell, "goal-cost")).to_have_value("10")

    hook(cell, "low-confidence").click()
    for typed, n_rows in (("7,5", 150), ("33%", 660)):
        enter(hook(cell, "share"), typed)
        expect(hook(cell, "low-confidence")).to_have_text(
            f"Checking the {n_rows} least confident rows"
        )
        expect(hook(cell, "rows")).to_contain_text(f"of {n_rows}")
        assert lab.evaluate("len(report.selection), report.low_confidence().n") == (n_rows, n_rows)
    enter(hook(cell, "share"), "250")
    expect(cell.get_by_text("Type a percentage above 0")).to_be_visible()
    expect(cell.locator(".keep code:visible")).to_contain_text("report.low_confidence_share = 0.33")

    lab.reopen_without_kernel()
    expect(lab.cell(1).locator(".lit:visible")).to_contain_text("Least confident 33%")


# Made apart from their boxes: anywidget gives up on a model that takes two seconds to start, as one
# can while the browser is drawing others.
WIDGETS = """\
import ipywidgets as widgets
reports = [Report(y, y_score=p) for _ in range(8)]
made = [report.widget for report in reports]
a, b, c, d, e, f, g, h = reports
outputs = [widgets.Output(), widgets.Output()]
for output, report in zip(outputs, (c, d)):
    with output:
        display(report)"""
BOXES = """\
display(
    widgets.HBox([a.widget, b.widget]),
    widgets.HBox(outputs),
    widgets.HBox([widgets.VBox([widgets.Label("old"), e.widget]), widgets.VBox([f.widget])]),
    widgets.TwoByTwoLayout(top_left=g.widget, top_right=h.widget),
)"""


def test_reports_side_by_side_share_the_width(lab):
    lab.open([SETUP, WIDGETS, BOXES])
    lab.run(0, 1)
    lab.page.wait_for_timeout(QUIET_MS)
    lab.run(2)
    room = lab.cell(2).bounding_box()
    for i, page in enumerate(wait_for_widgets(lab.page, 8)):
        box = page.locator(".frame").bounding_box()
        assert 0.4 * room["width"] < box["width"] <= 0.5 * room["width"]
        assert box["x"] + box["width"] <= room["x"] + room["width"] + 1
        assert box["height"] < 2500
        lab.wait_until(f"reports[{i}].threshold == {drag_and_check(page, 0.3)}")
