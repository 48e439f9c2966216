"""Redraw docs/report.png from the README's own example. Run it after `make test`."""

import re
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
WIDTH = 1000


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from tests.browser import chromium
    from tools.examples import run_in_order

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (output,) = run_in_order(re.findall(r"```(python)\n(.*?)```", readme, re.DOTALL), "README.md")
    with (
        sync_playwright() as playwright,
        chromium.launch(playwright, chromium.find(playwright)) as browser,
    ):
        page = browser.new_page(viewport={"width": WIDTH, "height": 2000}, device_scale_factor=1.5)
        page.set_content(output.value.to_html())
        height = page.locator("section", has_text="Low-confidence rows").bounding_box()["y"]
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": height}
        page.screenshot(path=ROOT / "docs" / "report.png", clip=clip)


if __name__ == "__main__":
    main()
