"""Every kind of report can be read: nothing overlaps or is cut off, in any theme or by keyboard."""

import base64
from functools import cache
from io import BytesIO
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from tests import kinds
from tests.browser.actions import axe
from tests.browser.reading import hook

# Readers have all sorts of fonts. matplotlib brings one of the widest and one of the narrowest.
FONTS = {
    "wide": {"400": "DejaVuSans.ttf", "700": "DejaVuSans-Bold.ttf"},
    "narrow": {"400": "STIXGeneral.ttf", "700": "STIXGeneralBol.ttf"},
}
USE_FONT = """async (frame, files) => {
  for (const [weight, file] of Object.entries(files)) {
    const bytes = Uint8Array.from(atob(file), letter => letter.charCodeAt(0));
    document.fonts.add(await new FontFace("Tested", bytes, {weight}).load());
  }
  frame.style.fontFamily = "Tested";
}"""

LAYOUT_FAULTS = """host => {
  const walker = document.createTreeWalker(host.shadowRoot, NodeFilter.SHOW_TEXT);
  const report = host.shadowRoot.querySelector(".report");
  const margin = parseFloat(getComputedStyle(report).paddingLeft);
  const outer = report.getBoundingClientRect();
  const page = {left: outer.left + margin, right: outer.right - margin};
  const [boxes, faults] = [[], []];
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement, text = node.data.trim();
    if (!text || !parent?.checkVisibility({visibilityProperty: true})) continue;
    if (parent.closest(".slim")) continue;  // it floats over the page on purpose
    const range = document.createRange();
    range.selectNodeContents(node);
    const room = parent.closest(".cell")?.getBoundingClientRect()
      ?? parent.closest(".scroller > table")?.getBoundingClientRect() ?? page;
    for (const box of range.getClientRects()) {
      if (box.left < room.left - 1 || box.right > room.right + 1) faults.push(`cut off: ${text}`);
      boxes.push({box, text, node, scroller: parent.closest(".scroller")});
    }
  }
  boxes.forEach((a, i) => boxes.slice(i + 1).forEach(b => {
    const across = Math.min(a.box.right, b.box.right) - Math.max(a.box.left, b.box.left);
    const down = Math.min(a.box.bottom, b.box.bottom) - Math.max(a.box.top, b.box.top);
    if (a.node !== b.node && across > 1 && down > 4) faults.push(`${a.text} over ${b.text}`);
  }));
  const middle = cell => (box => box.left + box.width / 2)(cell.getBoundingClientRect());
  const [head, line] = host.shadowRoot.querySelector(".heatmap")?.rows ?? [];
  for (const [x, cell] of [...head?.cells ?? []].entries()) {
    if (Math.abs(middle(cell) - middle(line.cells[x])) > 1) faults.push(`askew: column ${x}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}"""


def unfold(page):
    for control in page.locator(".fold, summary").locator("visible=true").all():
        control.dispatch_event("click")


def use_font(page, font):
    folder = Path(mpl.get_data_path(), "fonts", "ttf")
    files = {
        weight: base64.b64encode((folder / name).read_bytes()).decode()
        for weight, name in FONTS[font].items()
    }
    page.locator(".frame").evaluate(USE_FONT, files)


def layout_faults(page):
    return page.locator(".accviz").evaluate(LAYOUT_FAULTS)


@cache
def file_of(kind, **options):
    return kinds.KINDS[kind]().to_html(**options)


@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize("kind", kinds.KINDS)
def test_no_label_overlaps_or_is_cut_off_and_axe_finds_nothing(open_html, kind, font):
    page = open_html(file_of(kind, rows=True))
    use_font(page, font)
    unfold(page)
    page.locator(".cell, .changes .link").first.click()
    for width, scheme in ((1200, "light"), (360, "dark")):
        page.set_viewport_size({"width": width, "height": 1000})
        page.emulate_media(color_scheme=scheme)
        expect(page.locator(".frame.dark")).to_have_count(int(scheme == "dark"))
        assert layout_faults(page) == []
        if font == "wide":  # it is slow, and judges nothing that the font changes
            assert axe(page) == []
    for width in (790, 760):  # the narrowest with two columns, with a scroll bar and without
        page.set_viewport_size({"width": width, "height": 1000})
        assert layout_faults(page) == []


def test_the_fonts_under_test_differ_in_width(open_html):
    widths = {}
    for font in FONTS:
        page = open_html(kinds.labels_only().to_html())
        use_font(page, font)
        widths[font] = page.locator(".tile b").first.bounding_box()["width"]
    assert widths["wide"] > 1.2 * widths["narrow"]


def test_the_layout_check_sees_an_overlap_and_a_cut(open_html):
    page = open_html(kinds.binary().to_html())
    page.locator("h2").evaluate("title => { title.style.translate = '-60px 24px' }")
    assert {"cut off: Classifier report", "Classifier report over"} <= {
        fault.partition(" 3,000")[0] for fault in layout_faults(page)
    }


def test_a_dark_page_prints_dark_on_white_without_its_controls(open_html):
    page = open_html(kinds.binary().to_html(), color_scheme="dark")
    expect(page.locator(".frame")).to_have_css("background-color", "rgb(17, 17, 17)")
    page.emulate_media(media="print")
    expect(page.locator(".frame")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator(".goals")).to_be_hidden()
    expect(hook(page, "threshold")).to_be_visible()


def test_tab_reaches_every_control_with_a_visible_focus_and_arrows_cross_the_matrix(open_html):
    page = open_html(kinds.with_features().to_html(rows=True))
    controls = page.locator('button, input, summary, [tabindex="0"]').locator("visible=true")
    script = "all => all.filter(node => node.tabIndex === 0 && (node.dataset.due = 'yes')).length"
    for _ in range(controls.evaluate_all(script)):
        page.keyboard.press("Tab")
        focused = page.locator(".frame :focus")
        expect(focused).to_have_css("outline-style", "solid")
        focused.evaluate("control => { delete control.dataset.due }")
    assert page.locator("[data-due]").count() == 0

    hook(page, "cell-0-0").focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(hook(page, "rows").get_by_role("heading")).to_have_text("True 1, predicted 1")


def test_reports_in_one_document_keep_out_of_each_others_way_and_the_hosts(open_html):
    report = kinds.binary()
    outputs = "".join(
        shown.snapshot()._repr_html_() for shown in (report, report, kinds.multilabel())
    )
    page = open_html(
        "<meta charset=utf-8><style>h2, .tile { display: none } body { font-size: 40px }</style>"
        f"<button class=chip>host</button>{outputs}"
    )
    hook(page, "slider").first.press("End")
    boxes = hook(page, "threshold").evaluate_all("boxes => boxes.map(box => Number(box.value))")
    assert boxes[0] > 0.9
    assert boxes[1:] == [0.5, 0.5]
    expect(page.locator(".tile").first).to_have_css("font-size", "14px")
    expect(page.get_by_role("button", name="host")).to_have_css("border-radius", "0px")


@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize("width", [700, 800])
@pytest.mark.parametrize("kind", ["10 classes", "20 classes", "100 classes"])
def test_paper_gets_every_column_and_every_finding(open_html, kind, width, font):
    page = open_html(file_of(kind), width=width)
    use_font(page, font)
    page.emulate_media(media="print")
    overflows = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    assert page.locator(".scroller").evaluate_all(overflows) == 0
    findings = page.locator(".verdict li")
    assert findings.evaluate_all("items => items.every(item => item.checkVisibility())")


def test_the_names_of_a_wide_matrix_stay_in_view_on_a_phone(open_html):
    page = open_html(file_of("20 classes"), width=360)
    page.get_by_role("button", name="As a matrix").click()
    name = page.locator(".heatmap tbody th").first
    name.scroll_into_view_if_needed()
    page.locator(".scroller:has(.heatmap)").evaluate("box => { box.scrollLeft = box.scrollWidth }")
    expect(hook(page, "cell-0-1")).not_to_be_in_viewport()
    expect(name).to_be_in_viewport(ratio=0.8)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_forced_colours_keep_the_graphics(open_html, scheme):
    page = open_html(kinds.binary().to_html(), color_scheme=scheme, forced_colors="active")

    def picture():
        return imread(BytesIO(page.screenshot(full_page=True)))[..., :3]

    whole = picture()
    for part in (".cursor", ".rail .interval", ".meter .interval", ".tick", ".mark", ".band"):
        marks = page.locator(part)
        marks.evaluate_all("all => all.forEach(mark => { mark.style.visibility = 'hidden' })")
        assert np.abs(picture() - whole).max() > 0.1, part
        marks.evaluate_all("all => all.forEach(mark => { mark.style.visibility = '' })")
    track = imread(BytesIO(hook(page, "slider").screenshot()))[:, 100, :3]
    assert np.ptp(track) > 0.9
