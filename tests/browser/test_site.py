"""The manual builds into a site that has no broken link, fetches nothing, and has live reports."""

import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

import accviz
from tests.browser.actions import drag

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"


class Page(HTMLParser):
    """A page's anchors, its links, and the files that a browser would load with it."""

    def __init__(self, path):
        super().__init__()
        self.anchors, self.links, self.loaded = {""}, [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        self.anchors.add(values.get("id"))
        for url in filter(None, (values.get("href"), values.get("src"))):
            if not url.startswith("data:"):
                (self.links if tag == "a" else self.loaded).append(urlsplit(url))


def assert_links_work(site):
    pages = {path: Page(path) for path in site.rglob("*.html")}
    for path, page in pages.items():
        assert [url for url in page.loaded if url.netloc] == [], path
        for url in (url for url in page.links + page.loaded if not url.netloc):
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            assert target.is_file(), (path, url)
            assert target not in pages or url.fragment in pages[target].anchors, (path, url)
    return pages


@pytest.mark.parametrize("html", ['<a href="#no">', '<a href="b.html">', '<img src="//a.test/">'])
def test_the_check_of_links_sees_a_bad_one(html, tmp_path):
    (tmp_path / "a.html").write_text(html)
    with pytest.raises(AssertionError):
        assert_links_work(tmp_path)


# This is one test, so that two processes do not each build the site.
def test_the_site_is_whole_and_works_offline(tmp_path, open_html):
    site = tmp_path.resolve() / "site"
    subprocess.run([sys.executable, "-m", "sphinx", "-q", "-W", DOCS, site], check=True)

    pages = assert_links_work(site)
    written = {path.relative_to(DOCS).with_suffix(".html") for path in DOCS.rglob("*.md")}
    assert {site / path for path in written} <= set(pages)
    anchors = set().union(*(page.anchors for page in pages.values()))
    for name in accviz.__all__:
        public = vars(getattr(accviz, name)) if name not in ("compare", "DecisionRule") else ()
        members = [f"accviz.{name}.{member}" for member in public if not member.startswith("_")]
        assert {f"accviz.{name}", *members} <= anchors

    for name in ("index.html", "guide/review-zone.html"):
        page = open_html(site / name)
        report = page.locator(".output .report")
        before = report.inner_text()
        drag(report.get_by_role("slider").last, 0.6 if "zone" in name else 0.3)
        expect(report).not_to_have_text(before, use_inner_text=True)
        assert [url for url in page.attempted_requests if not url.startswith(site.as_uri())] == []

    page.get_by_role("textbox", name="Search").fill("sensitivity")
    page.keyboard.press("Enter")
    expect(page.locator("ul.search")).to_contain_text("Tables and figures for a paper")
