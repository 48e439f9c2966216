"""One step of the slider in an exported page: script and forced layout, at the 95th percentile.

The slider goes from end to end and back, one step a frame, in headless Chromium with no GPU.
With 24 classes the page has its most cells, and with errors scattered, nearly all change each step.
"""

from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Browser

from benchmarks.browser import launch
from benchmarks.exports import binary_page, multiclass_page
from benchmarks.results import Result, at_most
from benchmarks.samples import Scale, in_subgroups

STEPS = 200
FRAME_MILLISECONDS = 16
# Starting the browser and drawing the page for the first time are no part of a step.
SETTLING_MILLISECONDS = 1000
SWEEP = """async (slider, steps) => {
    const accuracy = slider.getRootNode().querySelector("[data-test=accuracy]");
    const [low, high] = [Number(slider.min), Number(slider.max)];
    const times = [];
    let changes = 0;
    slider.dispatchEvent(new PointerEvent("pointerdown"));
    for (let step = 0; step < steps; step++) {
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        const before = accuracy.dataset.value;
        const start = performance.now();
        slider.value = high - (high - low) * Math.abs(1 - (2 * step) / steps);
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        document.body.getBoundingClientRect();
        times.push(performance.now() - start);
        if (accuracy.dataset.value !== before) changes++;
    }
    return [times, changes];
}"""


def measure(scale: Scale) -> Iterator[Result]:
    few, many, wide = scale.rows(100_000), scale.rows(10_000_000), scale.rows(50_000)
    pages = {
        f"Binary, {few:,} rows": binary_page(few),
        f"Binary, {many:,} rows": binary_page(many),
        f"Binary, {few:,} rows in 20 subgroups": in_subgroups(few).page(),
        f"10 classes, {few:,} rows": multiclass_page(few, 10),
        f"24 classes, {few:,} rows": multiclass_page(few, 24),
        f"{wide:,} × 1,000 scores": multiclass_page(wide, 1000),
    }
    with launch() as browser:
        for work, html in pages.items():
            median, slow = np.percentile(_step_milliseconds(browser, html), [50, 95])
            detail = f"median {median:.1f} ms, Chromium {browser.version}"
            yield at_most(work, slow, FRAME_MILLISECONDS, " ms", detail)


def _step_milliseconds(browser: Browser, html: str) -> list[float]:
    with browser.new_page(viewport={"width": 1200, "height": 1000}) as page:
        page.set_content(html)
        page.wait_for_timeout(SETTLING_MILLISECONDS)
        times, changes = page.locator("[data-test=slider]").evaluate(SWEEP, STEPS)
    if changes < STEPS / 2:
        raise RuntimeError(f"Accuracy changed in {changes} of {STEPS} steps: too few to time.")
    return list(times)
