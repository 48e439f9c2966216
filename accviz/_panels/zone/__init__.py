"""What a review zone says: its page, which follows two handles, and its text and figure."""

import math
from dataclasses import replace

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.stops import Stops
from accviz._analyses.zone import Zone
from accviz._blocks import Chosen, Content, Heading, Message, Section
from accviz._blocks.charts import MetricLine, ThresholdChart
from accviz._blocks.series import NumberSeries, RemarkSeries
from accviz._blocks.zone import Bounds, SentZone
from accviz._findings.zone import ZoneAssessor, thresholds_in_words
from accviz._panels.overview import heading, methods
from accviz._panels.scores.threshold import threshold_chart
from accviz._panels.values import metric_series
from accviz._panels.zone import counts, figures
from accviz._text.wording import quoted

# Each line of the chart, and whether it is read at the high threshold.
LINES = {"npv": False, "recall": False, "precision": True, "flag_rate": True}

DEFINITIONS = {
    "The zone": "A row is passed if its score is under the low threshold, and flagged if it is at "
    "least the high one. A person reviews the rest.",
    "The reviewer": (
        "A reviewer is assumed to have the same error rate in both classes. Each such error has "
        "the price of a miss or a false alarm, and a miss lowers recall."
    ),
    "Intervals": (
        "95% intervals: Wilson’s for a proportion. If a goal chose the zone on these rows, that "
        "choice biases the metrics, and each interval is widened by the estimated bias. In a "
        "file, a metric that depends on both handles has an interval only at the zone that was "
        "sent."
    ),
}


def precomputed(zone: Zone, sweep: ThresholdSweep) -> Content:
    """Return the part of the page that does not depend on the zone's thresholds."""
    sections = [
        figures.section(zone, sweep),
        _chart(zone, sweep, sweep),
        counts.section(sweep),
        replace(_methods(sweep), drawer="How these numbers are made"),
    ]
    sections = [replace(section, position=i) for i, section in enumerate(sections)]
    return Content(_heading(zone), RemarkSeries([None]), {}, sections)


def on_release(zone: Zone) -> Chosen:
    """Return the verdict, the findings and the exact figures at the zone."""
    assessor, home = ZoneAssessor(zone), home_of(zone)
    remarks = assessor.for_page
    is_rule = zone.study.dataset.origin.rule is not None
    sent = SentZone(
        _bounds(zone.low, zone.high), figures.estimates(zone), home and _bounds(*home), is_rule
    )
    return Chosen({code: RemarkSeries([remark]) for code, remark in remarks.items()}, zone=sent)


def home_of(zone: Zone) -> tuple[float, float] | None:
    """Return the thresholds that the page leads back to: a frozen rule's, or else the goal's."""
    if (rule := zone.study.dataset.origin.rule) is None:
        return zone.goal.chosen
    assert rule.review_from is not None
    assert not isinstance(rule.threshold, tuple)
    return rule.review_from, rule.threshold


def static_content(zone: Zone, stops: Stops | None) -> Content:
    """Return the zone for the text or, with the `stops` to draw a chart through, for the figure."""
    sections = {"metrics": figures.static_section(zone, as_tiles=stops is not None)}
    if stops is not None:
        sections["threshold_curve"] = _static_chart(zone, stops)
    sections["confusion_matrix"] = counts.static_section(zone)
    assessor = ZoneAssessor(zone)
    return Content(
        replace(_heading(zone), threshold=thresholds_in_words(zone.low, zone.high)),
        RemarkSeries([assessor.verdict]),
        {code: RemarkSeries([remark]) for code, remark in assessor.other_remarks.items()},
        [replace(section, name=name) for name, section in sections.items()],
    )


def _bounds(low: float, high: float) -> Bounds:
    return Bounds(low, high if math.isfinite(high) else None)


def _heading(zone: Zone) -> Heading:
    study = zone.study
    title = study.dataset.origin.title
    return Heading(
        title=f"{title}: review zone" if title else "Review zone",
        subtitle=heading.subtitle(study),
        notes=heading.score_notes(study, opens_on_default=False),
    )


def _chart(zone: Zone, sweep: ThresholdSweep, along: ThresholdSweep) -> Section:
    """Draw what each handle decides, with the marks of `sweep` on lines through `along`."""
    titles = {name: title for name, (title, _) in figures.titles(zone).items()}
    positive = quoted(sweep.dataset.classes.roles["positive"])
    if zone.goal.reviewer_accuracy < 1:  # recall then rests on both handles
        titles["recall"] = f"{positive} not passed"
    lines = [
        MetricLine(
            name,
            titles[name],
            figures.TONES[name],
            curve=metric_series(along, name),
            value=metric_series(sweep, name),
            scale=0,
            stroke="main" if name in ("recall", "precision") else "thin",
            is_optional=False,
            is_at_high=is_at_high,
        )
        for name, is_at_high in LINES.items()
    ]
    chart = replace(threshold_chart(sweep, along), lines=lines, baseline=None, has_zone=True)
    effect = (
        "Scores under the low threshold are passed, and those from the high one up are flagged "
        f"{positive}. A person reviews the rest."
    )
    return Section("Thresholds", effect, chart, is_wide=True)


def _static_chart(zone: Zone, stops: Stops) -> Section:
    study = zone.study
    high = zone.high if math.isfinite(zone.high) else max(stops.thresholds[-1], zone.low)
    low_sweep, high_sweep = (ThresholdSweep(study, at, stops=stops) for at in (zone.low, high))
    along = ThresholdSweep(study, zone.low, np.union1d(stops.thresholds, [zone.low, high]), stops)
    section = _chart(zone, low_sweep, along)
    chart = section.block
    assert isinstance(chart, ThresholdChart)
    lines = [
        replace(line, value=metric_series(high_sweep, line.key)) if line.is_at_high else line
        for line in chart.lines
    ]
    band = list(map(NumberSeries, stops.axes[0].share_along(np.array([zone.low, zone.high]))))
    return replace(section, block=replace(chart, lines=lines, high=zone.high, band=band))


def _methods(sweep: ThresholdSweep) -> Section:
    shared = [
        message
        for message in methods.section(sweep).messages
        if message.term in ("Groups", "Weights", "Prevalence")
    ]
    own = [Message(text, term=term) for term, text in DEFINITIONS.items()]
    return Section("Methods", "How are these numbers made?", messages=[*own, *shared])
