"""A report leaves out a panel that says it does not apply, and never one that fails."""

import pytest

from accviz import InputError, Report, _panels
from accviz._blocks import Message, Section
from accviz._panels.applicability import NotApplicable
from tests import kinds
from tests.pages import searchable

OUTPUTS = {
    "text": str,
    "markdown": Report.to_markdown,
    "page": lambda report: report._view.precomputed(),
    "figure": Report.plot,
    "panel alone": lambda report: report.plot("zoo"),
}


@pytest.fixture
def add_panel(monkeypatch):
    def add(section, **options):
        panel = _panels.Panel("zoo", section, **options)
        monkeypatch.setattr(_panels, "PANELS", (*_panels.PANELS, panel))

    return add


@pytest.fixture
def report():
    return Report([0, 0, 1], [0, 1, 1])


def stripes(_sweep):
    return Section("Zoo", "Which?", messages=[Message("Mind the stripes.")])


def fail(_sweep):
    raise InputError("zebra", "has escaped.")


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("failing", ["section", "why_not"])
def test_an_input_error_inside_a_panel_is_not_swallowed(add_panel, report, failing, output):
    add_panel(**{"section": stripes, failing: fail})
    with pytest.raises(InputError, match="zebra has escaped"):
        OUTPUTS[output](report)


def test_an_input_error_in_a_panel_that_waits_for_the_slider_is_not_swallowed(add_panel, report):
    add_panel(fail, outputs=_panels.PAGE, on_release=True)
    with pytest.raises(InputError, match="zebra has escaped"):
        report.to_html()


def test_a_panel_applies_unless_it_says_otherwise(add_panel, report):
    add_panel(stripes)
    assert "Mind the stripes." in str(report)


def test_a_panel_that_does_not_apply_is_never_built_and_says_why_when_asked_for(add_panel, report):
    add_panel(fail, why_not=lambda _: NotApplicable("zoo", "needs animals.", "Pass some."))
    assert "Zoo" not in str(report)
    assert "Zoo" not in searchable(report.to_html())
    with pytest.raises(InputError, match=r"^zoo needs animals\. Pass some\.$") as caught:
        report.plot("zoo")
    assert caught.value.argument == "zoo"


@pytest.mark.parametrize(
    "name", ["threshold_curve", "low_confidence", "calibration", "segments", "breakdown", "folds"]
)
def test_plot_and_the_method_of_a_panel_give_the_same_reason(report, name):
    with pytest.raises(InputError, match=f"^{name} needs ") as from_plot:
        report.plot(name)
    with pytest.raises(InputError) as from_method:
        getattr(report, name)()
    assert str(from_plot.value) == str(from_method.value)


@pytest.mark.parametrize(
    "build",
    [
        lambda y, scores: Report(y, y[::-1], y_score=scores),
        lambda y, scores: Report(0 * y, y_score=scores, classes=[0, 1]),
        lambda y, scores: Report(y, y_score=10 * scores - 3),
        lambda y, scores: Report(y, y[::-1], confidence=100 * scores),
    ],
    ids=[
        "predictions that no threshold gives",
        "a single class",
        "margins",
        "confidence in percent",
    ],
)
def test_every_panel_either_builds_or_says_why_not(build):
    sweep = build(*kinds.binary_rows(200))._view.sweep()
    applicable = [panel for panel in _panels.PANELS if panel.why_not(sweep) is None]
    assert 0 < len(applicable) < len(_panels.PANELS)
    for panel in applicable:
        assert isinstance(panel.section(sweep), Section | None)
