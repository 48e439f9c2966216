"""The widget's page follows Python in order, although decompression is asynchronous."""

import pytest
from playwright.sync_api import expect

from accviz._render import bundle
from tests import kinds
from tests.browser.reading import hook, value

TRAITS = "_precomputed", "_on_release", "_threshold", "_share", "_saved_id", "_stamp", "_variable"
# Renders the widget for a stand-in model, whose traits `update` changes as a kernel would.
SETUP = """async ([source, first]) => {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const { default: widget } = await import(url);
  const [events, traits] = [new EventTarget(), first];
  const model = {
    get: (name) => traits[name],
    send() {},
    on: (name, listener) => events.addEventListener(name, listener),
    off: (name, listener) => events.removeEventListener(name, listener),
  };
  window.render = () => widget.render({ model, el: document.querySelector("main") });
  window.update = (next) => {
    const changed = Object.keys(next).filter((name) => next[name] !== traits[name]);
    Object.assign(traits, next);
    for (const name of changed) events.dispatchEvent(new Event(`change:${name}`));
  };
}"""


@pytest.fixture
def report():
    report = kinds.binary()
    yield report
    report.widget.close()


def traits_at(report, threshold):
    report.threshold = threshold
    return {name: getattr(report.widget, name) for name in TRAITS}


@pytest.mark.parametrize("is_drawn", [True, False])
def test_the_page_ends_at_the_last_of_a_burst_of_updates(page, report, is_drawn):
    page.set_content("<main></main>")
    page.evaluate(SETUP, [bundle.widget_module(), traits_at(report, 0.5)])
    if is_drawn:
        page.evaluate("() => { render() }")
        expect(hook(page, "threshold")).to_have_value("0.5")
    burst = [traits_at(report, threshold) for threshold in (0.123456, 0.7, 0.345678)]
    start = "" if is_drawn else "render();"
    page.evaluate(f"burst => {{ {start} burst.forEach(update) }}", burst)
    expect(hook(page, "threshold")).to_have_value("0.345678")
    page.wait_for_timeout(300)
    assert value(page, "cell-0-1") == report.confusion_matrix().iloc[0, 1]


def test_a_widget_that_is_removed_before_it_is_drawn_stays_empty(page, report):
    page.set_content("<main></main>")
    page.evaluate(SETUP, [bundle.widget_module(), traits_at(report, 0.5)])
    page.evaluate("render()()")
    page.wait_for_timeout(500)
    assert page.locator("main").inner_html() == ""
