"""One step of the slider in an exported page: script and forced layout, at the 95th percentile.

The slider goes from end to end and back, one step a frame, in headless Chromium with no GPU.
With 24 classes the page has its most cells, and with errors scattered, nearly all change each step.
What the page puts off to a timer or a later frame counts towards the step that it follows. In a
second sweep the slider pauses after every few steps, and what is then caught up is timed alone.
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
# Enough steps for the digits to fall as far behind as they can, and time for them to catch up.
STEPS_A_PAUSE, PAUSE_MILLISECONDS = 10, 150
# Starting the browser and drawing the page for the first time are no part of a step.
SETTLING_MILLISECONDS = 1000
SWEEP = """async (slider, [steps, stepsAPause, pause]) => {
    const accuracy = slider.getRootNode().querySelector("[data-test=accuracy]");
    const [low, high] = [Number(slider.min), Number(slider.max)];
    const {setTimeout, requestAnimationFrame} = window;
    let spent = 0;
    const timed = (work) => (...given) => {
        const start = performance.now();
        work(...given);
        document.body.getBoundingClientRect();
        spent += performance.now() - start;
    };
    window.setTimeout = (work, ...rest) => setTimeout(timed(work), ...rest);
    window.requestAnimationFrame = (work) => requestAnimationFrame(timed(work));
    const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const move = timed((step) => {
        slider.value = high - (high - low) * Math.abs(1 - (2 * step) / steps);
        slider.dispatchEvent(new Event("input", {bubbles: true}));
    });

    const [times, pauses] = [[], []];
    let changes = 0;
    slider.dispatchEvent(new PointerEvent("pointerdown"));
    await nextFrame();
    for (let step = 0; step < steps; step++) {
        const before = accuracy.dataset.value;
        spent = 0;
        move(step);
        await nextFrame();
        times.push(spent);
        if (accuracy.dataset.value !== before) changes++;
    }
    for (let step = 1; step <= steps; step++) {
        move(step);
        spent = 0;
        if (step % stepsAPause === 0) {
            await new Promise((done) => setTimeout(done, pause));
            pauses.push(spent);
        }
    }
    return [times, pauses, changes];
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
            steps, pauses = _sweep_milliseconds(browser, html)
            yield _within_a_frame(work, steps, browser)
            if any(pauses):
                yield _within_a_frame(f"{work}, catching up at a pause", pauses, browser)


def _within_a_frame(work: str, milliseconds: list[float], browser: Browser) -> Result:
    median, slow = np.percentile(milliseconds, [50, 95])
    detail = f"median {median:.1f} ms, Chromium {browser.version}"
    return at_most(work, slow, FRAME_MILLISECONDS, " ms", detail)


def _sweep_milliseconds(browser: Browser, html: str) -> tuple[list[float], list[float]]:
    """Give the time that each step took, and the time spent in each pause."""
    with browser.new_page(viewport={"width": 1200, "height": 1000}) as page:
        page.set_content(html)
        page.wait_for_timeout(SETTLING_MILLISECONDS)
        plan = [STEPS, STEPS_A_PAUSE, PAUSE_MILLISECONDS]
        times, pauses, changes = page.locator("[data-test=slider]").evaluate(SWEEP, plan)
    if changes < STEPS / 2:
        raise RuntimeError(f"Accuracy changed in {changes} of {STEPS} steps: too few to time.")
    return times, pauses
