"""One step of the slider in an exported page: script and forced layout, at the 95th percentile.

The slider goes from end to end and back, one step a frame, in headless Chromium with no GPU.
With 24 classes the page has its most cells, and with errors scattered, nearly all change each step.
What the page puts off to a timer or a later frame counts towards the step that it follows. In a
second sweep the slider pauses after every few steps, and what is then caught up is timed alone.
The pages take turns over several rounds, since the machine's speed drifts. A page is set against
the plain binary one within each round, and the median of those ratios is judged.
"""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
from numpy.typing import ArrayLike
from playwright.sync_api import Browser, Locator, Page, ViewportSize

from benchmarks.browser import launch
from benchmarks.exports import binary_page, multiclass_page
from benchmarks.results import Result, at_most
from benchmarks.samples import Scale, in_subgroups

STEPS = 200
ROUNDS = 7
WINDOW = ViewportSize(width=1200, height=1000)
FRAME_MILLISECONDS = 16
MOST_TIMES_PLAIN = 1.25
# Enough steps for the digits to fall as far behind as they can, and time for them to catch up.
STEPS_A_PAUSE, PAUSE_MILLISECONDS = 10, 150
# Starting the browser and drawing the page for the first time are no part of a step.
SETTLING_MILLISECONDS = 1000
# Returns the time of each step (or of each pause, if it pauses), and how often accuracy changed.
SWEEP = """async (slider, [steps, stepsAPause, pause]) => {
    const accuracy = slider.getRootNode().querySelector("[data-test=accuracy]");
    const [low, high] = [Number(slider.min), Number(slider.max)];
    const {setTimeout, requestAnimationFrame} = window;
    let spent = 0;
    const timed = (work) => (...args) => {
        const start = performance.now();
        work(...args);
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

    const times = [];
    let changes = 0;
    slider.dispatchEvent(new PointerEvent("pointerdown"));
    await nextFrame();
    for (let step = 1; step <= steps; step++) {
        const before = accuracy.dataset.value;
        spent = 0;
        move(step);
        if (!stepsAPause) {
            await nextFrame();
            times.push(spent);
        } else if (step % stepsAPause === 0) {
            spent = 0;
            await new Promise((done) => setTimeout(done, pause));
            times.push(spent);
        }
        if (accuracy.dataset.value !== before) changes++;
    }
    slider.dispatchEvent(new PointerEvent("pointerup"));
    Object.assign(window, {setTimeout, requestAnimationFrame});
    return [times, changes];
}"""


def measure(scale: Scale) -> Iterator[Result]:
    few, many, wide = scale.rows(100_000), scale.rows(10_000_000), scale.rows(50_000)
    plain = f"Binary, {few:,} rows"
    busy_pages = {
        f"Binary, {few:,} rows in 20 subgroups": in_subgroups(few).page(),
        f"10 classes, {few:,} rows": multiclass_page(few, 10),
        f"24 classes, {few:,} rows": multiclass_page(few, 24),
    }
    pages = {
        plain: binary_page(few),
        **busy_pages,
        f"Binary, {many:,} rows": binary_page(many),
        f"{wide:,} × 1,000 scores": multiclass_page(wide, 1000),
    }
    with launch() as browser, ExitStack() as stack:
        sliders = {
            work: _slider(stack.enter_context(browser.new_page(viewport=WINDOW)), html)
            for work, html in pages.items()
        }
        steps: dict[str, list[list[float]]] = {work: [] for work in pages}
        for _ in range(ROUNDS):
            for work, slider in sliders.items():
                steps[work].append(_step_milliseconds(slider))
        for work, slider in sliders.items():
            yield _within_a_frame(work, np.ravel(steps[work]), browser)
            pauses, _ = slider.evaluate(SWEEP, [STEPS, STEPS_A_PAUSE, PAUSE_MILLISECONDS])
            if any(pauses):
                yield _within_a_frame(f"{work}, catching up at a pause", pauses, browser)
    for work in busy_pages:
        yield _against_plain(work, steps[work], steps[plain])


def _slider(page: Page, html: str) -> Locator:
    page.set_content(html)
    slider = page.locator("[data-test=slider]")
    slider.evaluate("slider => slider.scrollIntoView({block: 'center'})")
    page.wait_for_timeout(SETTLING_MILLISECONDS)
    return slider


def _step_milliseconds(slider: Locator) -> list[float]:
    times: list[float]
    times, changes = slider.evaluate(SWEEP, [STEPS, 0, 0])
    if changes < STEPS / 2:
        raise RuntimeError(f"Accuracy changed in {changes} of {STEPS} steps: too few to time.")
    return times


def _within_a_frame(work: str, milliseconds: ArrayLike, browser: Browser) -> Result:
    median, slow = np.percentile(np.asarray(milliseconds), [50, 95])
    detail = f"median {median:.1f} ms, Chromium {browser.version}"
    return at_most(work, slow, FRAME_MILLISECONDS, " ms", detail)


def _against_plain(work: str, rounds: list[list[float]], plain: list[list[float]]) -> Result:
    """Judge the median, over the rounds, of the ratio of the two pages' 95th percentiles."""
    ratios = np.percentile(rounds, 95, axis=1) / np.percentile(plain, 95, axis=1)
    detail = f"{ratios.min():.2f} to {ratios.max():.2f} in {len(ratios)} rounds"
    median = float(np.median(ratios))
    return at_most(f"{work}, against the plain page", median, MOST_TIMES_PLAIN, "×", detail)
