"""From a move of the mouse to the next painted result, in JupyterLab: the median of a drag.

The baseline is an ipywidgets slider that redraws a matplotlib figure of two panels: a curve that
is worked out beforehand, and scikit-learn's confusion matrix.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Locator

from benchmarks import samples
from benchmarks.browser import launch
from benchmarks.results import Result, faster
from benchmarks.samples import Scale
from tests.browser.jupyter import NotebookDriver, jupyter_server

STEPS = 20
# Far enough to reach a new value of either slider.
STEP_PIXELS = 5
LOAD = """import numpy as np
y_true, y_score = np.load("sample.npz").values()"""
OURS = """from accviz import Report
Report(y_true, y_score=y_score)"""
BASELINE = """import matplotlib.pyplot as plt
from ipywidgets import FloatSlider, interact
from sklearn.metrics import ConfusionMatrixDisplay

grid = np.linspace(0, 1, 101)
accuracy = [np.mean((y_score >= cut) == y_true) for cut in grid]

@interact(threshold=FloatSlider(0.5, min=0, max=1, step=0.01))
def draw(threshold):
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5))
    left.plot(grid, accuracy)
    left.axvline(threshold)
    ConfusionMatrixDisplay.from_predictions(y_true, (y_score >= threshold).astype(int), ax=right)
    plt.show()"""

# Each script returns what a cell's output now shows, or nothing while it is being replaced.
OUR_RESULT = """output => [...output.querySelectorAll(".accviz")]
    .findLast((host) => host.shadowRoot)
    .shadowRoot.querySelector("[data-test=cell-1-1]").dataset.value"""
BASELINE_RESULT = """output => {
    const image = output.querySelector("img");
    return image?.complete && image.src;
}"""
# A message that is posted while a frame is being made arrives just after its paint.
WATCH = """(output, shown) => {
    const before = shown(output);
    window.latency = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("The output did not follow the slider.")), 60000);
        addEventListener("pointermove", (move) => {
            const {port1, port2} = new MessageChannel();
            port1.onmessage = () => resolve(performance.now() - move.timeStamp);
            requestAnimationFrame(function look() {
                const now = shown(output);
                if (now && now !== before) port2.postMessage(null);
                else requestAnimationFrame(look);
            });
        }, {capture: true, once: true});
    });
}"""


def measure(scale: Scale) -> Iterator[Result]:
    rows = scale.rows(100_000)
    sample = samples.binary(rows)
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_server("jupyterlab", Path(folder)) as server,
        launch() as browser,
    ):
        np.savez(Path(folder) / "sample.npz", sample.y_true, sample.y_score)
        lab = NotebookDriver(browser.new_page(viewport={"width": 1400, "height": 1000}), server)
        lab.open([LOAD, BASELINE, OURS])
        lab.run(0, 1)
        lab.cell(1).locator("img").wait_for()
        baseline = _median_seconds(lab.cell(1), ".noUi-handle", BASELINE_RESULT)
        lab.run(2)
        ours = _median_seconds(lab.cell(2), "[data-test=slider]:visible", OUR_RESULT)
        lab.close()
    yield faster(f"Input to paint, {rows:,} rows", ours, baseline, least=10)


def _median_seconds(output: Locator, handle: str, result: str) -> float:
    """Drag a slider from its middle, and wait for each step to be painted."""
    slider, page = output.locator(handle), output.page
    slider.evaluate("slider => slider.scrollIntoView({block: 'center'})")
    slider.hover()
    box = slider.bounding_box()
    assert box is not None
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.down()
    latencies = []
    for step in range(1, STEPS + 1):
        output.evaluate(f"output => ({WATCH})(output, {result})")
        # There and back, to stay on the shorter slider's track.
        page.mouse.move(x - STEP_PIXELS * min(step, STEPS - step), y)
        latencies.append(float(page.evaluate("window.latency")) / 1000)
    page.mouse.up()
    return median(latencies)
