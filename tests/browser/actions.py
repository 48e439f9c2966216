"""Do to a page what a reader does: drag a slider; and audit it for accessibility."""

from pathlib import Path

AXE_SCRIPT = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
# A thumb's centre stops half its width short of each end. This is the page's thumb.
THUMB_PIXELS = 22
DRAG_STEPS = 8


def drag(slider, fraction, release=True):
    """Drag a range input's thumb to `fraction` of its track, with the mouse.

    With `release=False` the button stays down, until `page.mouse.up()`.
    """
    # Centred, so that no sticky bar covers it; hover waits until it is still and reachable.
    slider.evaluate("input => input.scrollIntoView({block: 'center'})")
    slider.hover()
    box = slider.bounding_box()
    start = slider.evaluate("i => (i.value - (i.min || 0)) / ((i.max || 100) - (i.min || 0))")

    def point(at):
        x = box["x"] + THUMB_PIXELS / 2 + at * (box["width"] - THUMB_PIXELS)
        return x, box["y"] + box["height"] / 2

    mouse = slider.page.mouse
    mouse.move(*point(start))
    mouse.down()
    mouse.move(*point(fraction), steps=DRAG_STEPS)
    if release:
        mouse.up()


def download(page):
    """Click "Download HTML" in a file, and return the text that it saves."""
    with page.expect_download() as started:
        page.get_by_role("button", name="Download HTML").click()
    return started.value.path().read_text(encoding="utf-8")


def axe(page, within=None, impacts=("serious", "critical")):
    """Return a line for each violation that axe-core finds in the page, or in one locator."""
    if not AXE_SCRIPT.exists():
        raise FileNotFoundError("axe-core is not installed. Run `make test` once.")
    # Evaluated, since a page's content security policy would refuse a script tag.
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {AXE_SCRIPT.read_text(encoding='utf-8')}\n }}")
    root = within or page.locator("html")
    # Every rule still runs, but axe does not describe each of the elements that pass.
    options = {"preload": False, "resultTypes": ["violations"]}
    script = "async (root, options) => (await axe.run(root, options)).violations"
    violations = root.evaluate(script, options)
    return [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in violations
        for node in violation["nodes"]
        if node["impact"] in impacts
    ]
