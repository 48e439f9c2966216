"""A comparison's page leads to what broke, and fits a phone and a sheet of paper."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.special import expit

from accviz import Report, compare
from tests.browser.reading import hook, type_into

LONG_NAMES = (
    *("LogisticRegression", "RandomForestClassifier", "HistGradientBoostingClassifier"),
    *("ExtraTreesClassifier", "GaussianNB", "KNeighborsClassifier", "DecisionTreeClassifier"),
    "linear_discriminant_analysis",
)
A4_WIDTH = 718  # in pixels, inside margins of a centimetre

# The texts of table cells in which one word runs over two lines.
BROKEN_WORDS = """root => {
  const broken = [];
  for (const cell of root.querySelectorAll("th")) {
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    while (texts.nextNode())
      for (const word of texts.currentNode.data.matchAll(/[A-Z]?[a-z]+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        if (range.getClientRects().length > 1) broken.push(cell.textContent);
      }
  }
  return broken;
}"""


def test_the_worst_of_a_thousand_classes_comes_first_and_opens_its_rows(open_html):
    rng, y = np.random.default_rng(0), pd.Series(np.repeat(np.arange(1000), 30))
    y.index = [f"photo {i}" for i in y.index]
    old = np.where(rng.random(len(y)) < 0.77, y, (y + 1) % 1000)
    new = np.where(y == 417, 418, np.where(rng.random(len(y)) < 0.5, y, old))
    old[417 * 30 : 417 * 30 + 27], new[88 * 30 : 88 * 30 + 24] = 417, 5
    both = compare({"old": Report(y, old), "new": Report(y, new)})
    page = open_html(both.to_html(rows=True))
    expect(page.locator(".verdict.warning")).to_contain_text("“new” finds none of “417”")
    table, broken = page.locator(".changes tbody"), both.rows("broken", true=417)
    expect(table.locator(".lit th")).to_have_text(["417", "88"])
    expect(table.locator("tr").first.locator("td").last).to_have_text(str(len(broken)))
    table.get_by_role("button", name="417").click()
    rows = hook(page, "rows")
    expect(rows.locator("tbody th")).to_have_text(list(broken.index[:10]))
    expect(rows.locator("tbody tr").first.locator("td")).to_have_text(["417", "417", "418"])

    page.get_by_role("searchbox").first.fill("88")
    table.get_by_role("button", name="88", exact=True).click()
    expect(rows.locator("h3")).to_have_text("What “new” broke in “88”")
    rows.get_by_role("button", name="Next").click()
    expect(rows.locator("tbody th").first).to_have_text(both.rows("broken", true=88).index[10])


def models(n):
    rng = np.random.default_rng(0)
    y, site = rng.random(2000) < 0.2, rng.choice(["north", "south"], 2000)
    scores = expit(rng.normal(2 * y - 1.5, size=(n, 2000)))
    return compare(
        {
            name: Report(y, y_score=p, by={"site": site})
            for name, p in zip(LONG_NAMES, scores, strict=False)
        }
    )


@pytest.mark.parametrize("n", [2, 3, 8])
def test_long_names_keep_their_words_whole_and_every_column_fits_a4(open_html, n):
    page = open_html(models(n).to_html(), width=360)
    page.get_by_role("button", name="Tests of each pair").click()
    overflowing = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).length"
    assert page.locator(".report").evaluate(BROKEN_WORDS) == []
    assert page.locator(".scroller:has(.pairs)").evaluate_all(overflowing) == 0
    if n == 2:
        assert page.locator(".scroller").evaluate_all(overflowing) == 0
    page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
    page.emulate_media(media="print")
    assert page.locator(".scroller").evaluate_all(overflowing) == 0
    colours = "marks => new Set(marks.map(mark => getComputedStyle(mark).backgroundColor)).size"
    assert hook(page, "ranking").locator(".point").evaluate_all(colours) == n


def test_tied_top_scores_are_said_to_flag_nothing(open_html):
    y = np.arange(400) % 4 == 0
    reports = {
        "votes": Report(y, y_score=1.0 * y),
        "fine": Report(y, y_score=np.linspace(0, 1, 400)),
    }
    page = open_html(compare(reports).to_html())
    type_into(page, "threshold", "10%")
    expect(hook(page, "workloads")).to_contain_text("“votes” flags nothing: too many rows tie for")
