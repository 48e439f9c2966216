"""The exported file in Firefox and WebKit, which Playwright cannot drive as Debian builds them."""

import json
import os
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from accviz import Report
from tests import kinds
from tests.browser import servers
from tests.browser.actions import THUMB_PIXELS
from tests.browser.reading import IS_DRAWN
from tests.browser.test_looks import LAYOUT_FAULTS

pytestmark = pytest.mark.hosts

BACKSPACE, ENTER, END, RIGHT = "\ue003\ue007\ue010\ue014"  # WebDriver's codes
WATCH = "<script>errors = []; onerror = (message) => errors.push(message)</script>"
# The report in a frame, since neither browser's window gets as narrow as a phone.
FRAME = '<body style="margin:0"><iframe src="page.html" style="border:0;width:100%;height:600px">'


@contextmanager
def session(name, folder):
    from selenium import webdriver

    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = os.environ.get("ACCVIZ_FIREFOX") or shutil.which("firefox-esr")
        options.add_argument("-headless")
        for setting in ("toolkit.telemetry.enabled", "app.update.auto"):
            options.set_preference(setting, False)
        command = ["geckodriver", "--host=127.0.0.1", "--port={port}", "--websocket-port=0"]
    else:
        options = webdriver.WebKitGTKOptions()
        options.add_argument("--automation")
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24"]
        command += ["WebKitWebDriver", "--host=127.0.0.1", "--port={port}"]
    with servers.serve(command, folder) as url, webdriver.Remote(url, options=options) as driver:
        driver.set_window_size(1200, 900)
        yield driver


class Page:
    """An exported file, open in a WebDriver session."""

    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def open(self, html):
        page = html.replace("<body>", f"<body>{WATCH}", 1)
        (self.folder / "page.html").write_text(page, encoding="utf-8")
        (self.folder / "frame.html").write_text(FRAME, encoding="utf-8")
        self.driver.get((self.folder / "page.html").as_uri())
        self.wait_for(lambda: self.run(IS_DRAWN))

    def run(self, function):
        script = f"return ({function})(document.querySelector('.accviz'))"
        return self.driver.execute_script(script)

    def find(self, selector):
        return self.run(f"host => host.shadowRoot.querySelector({json.dumps(selector)})")

    def hook(self, name):
        return self.find(f'[data-test="{name}"]')

    def threshold(self):
        return float(self.hook("threshold").get_property("value"))

    def matrix(self):
        cells = [self.hook(f"cell-{i}-{j}") for i in (0, 1) for j in (0, 1)]
        return np.reshape([float(cell.get_dom_attribute("data-value")) for cell in cells], (2, 2))

    def drag(self, slider, start, end):
        from selenium.webdriver import ActionChains

        box = self.driver.execute_script("return arguments[0].getBoundingClientRect()", slider)
        left, length = box["left"] + THUMB_PIXELS / 2, box["width"] - THUMB_PIXELS
        actions = ActionChains(self.driver, duration=20)
        mouse = actions.w3c_actions.pointer_action
        for step, fraction in enumerate(np.linspace(start, end, 5)):
            mouse.move_to_location(round(left + fraction * length), box["top"] + box["height"] // 2)
            if not step:
                mouse.pointer_down()
        mouse.pointer_up()
        actions.perform()

    def wait_for(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 20, 0.1).until(lambda _: condition())


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def engine(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    with session(request.param, folder) as driver:
        yield Page(driver, folder)


def test_a_reader_can_drag_type_choose_a_goal_and_open_rows(engine):
    y, scores, features = kinds.rows_with_features()
    report = Report(y, y_score=scores, features=features)
    engine.open(report.to_html(rows=True))

    def expect_at(threshold, within=0):
        engine.wait_for(lambda: abs(engine.threshold() - threshold) <= within)
        assert (engine.matrix() == confusion_matrix(y, scores >= engine.threshold())).all()

    engine.drag(engine.hook("slider"), 0.5, 0.2)
    expect_at(0.2, within=0.01)
    engine.hook("threshold").send_keys(END + BACKSPACE * 10 + "0,25" + ENTER)
    expect_at(0.25)
    engine.hook("slider").send_keys(RIGHT)
    expect_at(report.threshold_curve().query("threshold > 0.25")["threshold"].iloc[0])
    engine.find(".goals .chip:nth-of-type(3)").click()
    expect_at(report.best_threshold("f1"))

    engine.hook("cell-1-0").click()
    engine.wait_for(lambda: engine.find(".rows tbody tr"))
    engine.driver.execute_script("scrollTo(0, document.body.scrollHeight)")
    engine.wait_for(lambda: engine.find(".slim > div:not([hidden])"))
    engine.drag(engine.find(".slim input"), engine.threshold(), 0.7)
    expect_at(0.7, within=0.02)
    assert engine.run("() => errors") == []


@pytest.mark.parametrize(
    "kind", ["binary", "long names", "10 classes", "100 classes", "multilabel", "comparison"]
)
def test_no_label_overlaps_or_is_cut_off(engine, kind):
    engine.open(kinds.KINDS[kind]().to_html())
    engine.driver.get((engine.folder / "frame.html").as_uri())
    for width in (1100, 790, 375):
        engine.driver.switch_to.default_content()
        engine.driver.execute_script(f"document.querySelector('iframe').style.width = '{width}px'")
        engine.driver.switch_to.frame(0)
        engine.wait_for(lambda: engine.run(IS_DRAWN))
        closed = "'.fold[aria-expanded=false]'"
        engine.run(f"host => host.shadowRoot.querySelectorAll({closed}).forEach(b => b.click())")
        assert engine.run(LAYOUT_FAULTS) == []
    assert engine.run("() => errors") == []
