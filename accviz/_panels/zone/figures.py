"""A review zone's headline figures, each worded in full."""

from dataclasses import replace

from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._analyses.zone import Zone
from accviz._blocks import Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import NumberSeries
from accviz._blocks.zone import ByHandle, ZoneFigure, ZoneTiles
from accviz._findings.confirmation import recorded_figures
from accviz._findings.rounding import money_places, shown_money
from accviz._findings.zone import metric_clauses
from accviz._metrics.table import METRICS
from accviz._panels.other_rows import EXPECTED
from accviz._panels.values import (
    SeriesWithInterval,
    as_series,
    estimate_series,
    max_share_places,
    money_series,
)
from accviz._text.wording import percent_places, quoted

TONES = {"review_rate": 0, "recall": 2, "npv": 1, "precision": 3, "flag_rate": 4}
WHY_UNDEFINED = {
    "recall": "The positive class has no true rows.",
    "npv": "No row is passed.",
    "precision": "No row is flagged.",
}


def titles(zone: Zone) -> dict[str, tuple[str, str]]:
    """Return each headline figure's title, and the words that say which rows it counts."""
    positive = quoted(zone.study.dataset.classes.roles["positive"])
    clauses = metric_clauses(zone)
    of_rows = "of the rows, by weight," if zone.study.dataset.weighted else "of the rows"
    money = {}
    if zone.costs is not None:
        money = {"saving": ("Saving", f"against flagging {zone.costs.baseline[0]}")}
    return money | {
        "review_rate": ("Review rate", f"{of_rows} go to a person"),
        "recall": (f"Recall of {positive}", clauses["recall"]),
        "npv": ("Right when passed", clauses["npv"]),
        "precision": ("Right when flagged", clauses["precision"]),
        "flag_rate": ("Flag rate", f"{of_rows} are flagged with no review"),
    }


def estimates(zone: Zone) -> dict[str, SeriesWithInterval]:
    """Return each metric at the zone itself, rounded so as to reveal no row."""
    places = max_share_places(zone.study.dataset)
    return {
        name: money_series(zone.costs, estimate)
        if zone.costs and METRICS[name].is_money
        else as_series(estimate, places)
        for name, estimate in zone.estimates.items()
    }


def section(zone: Zone, sweep: ThresholdSweep) -> Section:
    """Show the figures as tiles that follow both handles. Only the zone's goal matters here."""
    places, right = max_share_places(sweep.dataset), zone.goal.reviewer_accuracy
    flagged, recall = sweep.metrics.value("flag_rate"), sweep.metrics.value("recall")
    values = {
        "review_rate": ByHandle(NumberSeries(flagged, places), NumberSeries(-flagged, places)),
        "recall": ByHandle(*(NumberSeries(part * recall, places) for part in (right, 1 - right))),
    }
    ends = {}
    for name in ("npv", "precision", "flag_rate", *["recall"] * (right == 1)):
        is_at_low = name in ("npv", "recall")
        value, low, high = (
            ByHandle(low=series) if is_at_low else ByHandle(high=series)
            for series in estimate_series(sweep, name)
        )
        values[name], ends[name] = value, (low, high)
    if zone.costs is not None:
        values["saving"] = _saving_by_handle(zone, zone.costs, sweep)
    recorded = _recorded(zone)
    figures = [
        ZoneFigure(
            name,
            *words,
            values[name],
            ends=ends.get(name),
            style="money" if METRICS[name].is_money else "percent",
            tone=TONES.get(name, 0),
            why_undefined=WHY_UNDEFINED.get(name, ""),
            recorded=recorded.get(name),
            minimum=zone.goal.minimums.get(name),
        )
        for name, words in titles(zone).items()
    ]
    decimals = percent_places(float(sweep.dataset.total.rows))
    return Section("Metrics", "", ZoneTiles(figures, decimals, EXPECTED))


def static_section(zone: Zone, as_tiles: bool) -> Section:
    """Show the figures at the zone: as tiles in the figure, or as a table in the text."""
    words, series, recorded = titles(zone), estimates(zone), _recorded(zone)
    decimals = NumberSeries(percent_places(float(zone.study.dataset.total.rows)), 0)
    if not as_tiles:
        words = {name: (f"{title} ({name})", "") for name, title in _table_titles(zone).items()}
    rows = []
    for name, (title, caption) in words.items():
        row = Interval(
            title,
            *series[name],
            decimals=decimals,
            caption=caption,
            other=NumberSeries(recorded[name]) if name in recorded else None,
            tone=TONES.get(name, 0),
            key=name,
        )
        is_money = METRICS[name].is_money
        rows.append(replace(row, style="money" if as_tiles else "amount") if is_money else row)
    block = Intervals(rows, "tiles" if as_tiles else "table", other_title=EXPECTED * bool(recorded))
    return Section("Metrics", "What does the zone achieve? Ranges: 95% intervals.", block)


def _table_titles(zone: Zone) -> dict[str, str]:
    """Return a title for each metric that says by itself which rows it counts."""
    roles = zone.study.dataset.classes.roles
    positive, negative = quoted(roles["positive"]), quoted(roles["negative"])
    caught = "reviewed" if zone.goal.reviewer_accuracy == 1 else "found in a review"
    shares = {
        "review_rate": "Rows that a person reviews",
        "recall": f"{positive} flagged or {caught}",
        "npv": f"Passed rows that are {negative}",
        "precision": f"Flagged rows that are {positive}",
        "flag_rate": "Rows flagged with no review",
    }
    if zone.costs is None:
        return shares
    against = f"Against flagging {zone.costs.baseline[0]}"
    return shares | {"cost": "Decisions and reviews", "saving": against}


def _recorded(zone: Zone) -> dict[str, float]:
    """Return what a frozen rule recorded, with money rounded as the zone's own is."""
    figures = recorded_figures(zone.study, zone.costs)
    return {
        name: float(shown_money(zone.costs, value))
        if zone.costs and METRICS[name].is_money
        else value
        for name, value in figures.items()
    }


def _saving_by_handle(zone: Zone, costs: CostTotals, sweep: ThresholdSweep) -> ByHandle:
    """Split the saving into what reviewing saves from one stop up, and flagging from another."""
    price, at_stops = zone.goal.price_of, CostTotals(sweep.metrics, costs.prices)
    if_all_pass = sum(costs.if_all_were(cell, price[cell]) for cell in ("fn", "tn"))
    of_low, of_high = (
        at_stops.priced({"tp": of_positive, "fp": of_negative}).weight * costs.scale
        for of_positive, of_negative in zone.goal.savings_by_handle
    )
    terms = of_low + (costs.baseline[1] - if_all_pass), of_high
    return ByHandle(
        *(NumberSeries(shown_money(costs, term), money_places(costs)) for term in terms)
    )
