"""A panel is one module and one line, and a metric is one entry, as CONTRIBUTING.md shows."""

import re
from pathlib import Path

import pytest

from accviz import InputError, _panels
from accviz._blocks import Message, Section
from accviz._blocks.charts import Curves, Interval, Intervals, Line
from accviz._blocks.series import Names, NumberSeries
from accviz._blocks.tables import Column, Table
from accviz._metrics import table
from accviz._render import page_data
from tests import kinds
from tests.browser.reading import type_into
from tests.pages import searchable

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
MODULE, LISTING, _, METRIC = (
    re.sub(r"(?m)^\+", "", code)
    for code in re.findall(r"```(?:python|diff)\n(.*?)```", GUIDE, re.DOTALL)
)

BLOCKS = {
    "tiles": lambda share: Intervals([Interval("Zebra", share)], "tiles"),
    "dots": lambda share: Intervals([Interval("Zebra", share, group="Animals")], is_zoomed=True),
    "table": lambda share: Table(
        "", Names(["Zebra"]), [Column("Share", NumberSeries([share.values]), "percent")]
    ),
    "curves": lambda _: Curves(
        "Zebra", "Share", [Line(NumberSeries([0.25, 0.75]), NumberSeries([0.8, 0.9]))],
        x_labels=["few", "many"], is_zoomed=True,
    ),
}  # fmt: skip


def outputs(report, open_html):
    """Give the text of the page, the figure, the text and the HTML with no script."""
    html = report.to_html()
    name = _panels.PANELS[-1].name
    (alone,) = report.plot(name).axes
    assert alone.lines or alone.texts
    (ax,) = (axes for axes in report.plot().axes if axes.get_label() == name)
    return [
        open_html(html).locator(".report").inner_text(),
        " ".join([ax.get_xlabel(), *(text.get_text() for text in ax.texts)]),
        str(report),
        open_html(html, java_script_enabled=False).locator("main").inner_text(),
    ]


def test_the_guides_panel_appears_in_every_output_and_follows_the_slider(monkeypatch, open_html):
    module = type(re)("workload")
    exec(MODULE, vars(module))
    panel = eval(LISTING.strip().rstrip(","), {"Panel": _panels.Panel, "workload": module})
    monkeypatch.setattr(_panels, "PANELS", (*_panels.PANELS, panel))
    report, (_, scores) = kinds.binary(), kinds.binary_rows()

    def line(threshold):
        rounded_half_up = int(100 * (scores >= threshold).mean() + 0.5)
        return rf"(?s)Predicted “1”.*?{rounded_half_up}%"

    assert module.dataframe(report._view.sweep()).loc[1, "share"] == (scores >= 0.5).mean()
    for text in outputs(report, open_html):
        assert re.search(line(0.5), text)
    page = open_html(report.to_html())
    type_into(page, "threshold", 0.2)
    assert re.search(line(0.2), page.locator("section", has_text="Workload").inner_text())


@pytest.mark.parametrize("block", BLOCKS)
def test_every_renderer_draws_every_ordinary_block(monkeypatch, open_html, block):
    def section(sweep):
        share = NumberSeries(sweep.metrics.value("accuracy"))
        return Section("Zoo", "Which?", BLOCKS[block](share), [Message("Mind the stripes.")])

    monkeypatch.setattr(_panels, "PANELS", (*_panels.PANELS, _panels.Panel("zoo", section)))
    for text in outputs(kinds.binary(n=200), open_html):
        assert "Zebra" in text
        assert "Mind the stripes." in text


def test_the_guides_metric_is_listed_everywhere_and_never_maximised(monkeypatch):
    metric = eval(METRIC.strip().rstrip(","), vars(table))
    monkeypatch.setitem(table.METRICS, metric.name, metric)
    report = kinds.binary()
    found = report.metrics()
    assert found.loc[metric.name].tolist() == pytest.approx(
        (1 - found.loc["recall", ["value", "high", "low"]]).tolist()
    )
    assert metric.name in report.threshold_curve()
    assert metric.name in report.to_dict()["metrics"]
    assert metric.title in searchable(report.to_html())
    with pytest.raises(InputError, match="maximize"):
        report.best_threshold(metric.name)


@pytest.mark.parametrize("kind", ["binary", "weighted", "3 classes", "multilabel", "folds"])
def test_panels_give_the_same_blocks_at_one_threshold_as_at_all_the_stops(kind):
    view = kinds.KINDS[kind]()._view
    view.move_to(1.5)  # where many figures have no value

    def without_plateaus(data):  # they are ranges of stops, which a spare stop does not need
        return re.sub(r"'plateau': \[.*?\]", "", str(data["static"]))

    here = page_data.precomputed(_panels.precomputed(view.sweep()), [])
    assert without_plateaus(here) == without_plateaus(view.precomputed())
