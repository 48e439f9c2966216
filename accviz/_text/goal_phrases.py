"""The sentence templates for a goal, which Python and the page's script both fill in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    """The templates of a verdict on a goal. The page's script gets them by their field names."""

    # A minimum for one metric.
    met: str = (
        "The goal is met on these rows: {metric} is {value}, and at least {minimum} is wanted."
    )
    missed: str = "The goal is missed: {metric} is {value}, and at least {minimum} is wanted."
    no_value: str = "The goal is missed: no row here counts towards {metric}."
    surely_met: str = "All of its 95% interval, {low} to {high}, meets the goal."
    barely_met: str = "Its 95% interval is {low} to {high}, so on new rows it could fall short."
    guaranteed: str = (
        "The minimum holds on new data from the same source, with {confidence} confidence."
    )
    guaranteed_but_drifts: str = (
        "The minimum would hold on more rows like these, with {confidence} confidence. But the "
        "model did worse in some periods, so later rows may fall short."
    )
    surely_missed: str = "All of its 95% interval, {low} to {high}, falls short."
    barely_missed: str = "Its 95% interval is {low} to {high}, so the shortfall could be chance."
    beside: str = "At this threshold, {metric} is {value}."
    only_by_flagging_all: str = "But every row is flagged, which needs no model."
    only_by_flagging_none: str = "But no row is flagged, which needs no model."

    # A limit on the flagged rows.
    within_limit: str = (
        "The goal is met on these rows: {value} are flagged, and the limit is {limit}."
    )
    over_limit: str = (
        "The goal is missed: {value} of the rows are flagged, and the limit is {limit}."
    )

    # A metric to maximise.
    best: str = "The goal is the best {metric}: it is {value} here, the highest on these rows."
    short_of_best: str = (
        "The goal is the best {metric}: it is {value} here, and {best} at its best."
    )
    interval: str = "Here its 95% interval is {low} to {high}."

    # The lowest cost.
    saves: str = "This saves about {saving} ({low} to {high}) against flagging {what}."
    saves_at_typed_prices: str = "This saves about {saving} against flagging {what}."
    no_interval: str = "For typed prices, this page cannot say how much of that could be chance."
    saves_nothing: str = "This shows no saving against flagging {what}."
    loses: str = "It costs about {loss} more."
    could_be_luck: str = "That could be chance."
    totals: str = "These {rows} cost {cost}, against {other}, where {prices}."
    gains: str = "These {rows} gain {cost}, against {other}, where {prices}."
    saves_more: str = "The best threshold for these rows saves {best}."

    finds: str = (
        "The model finds {recall} of {positive}, and {precision} of the rows it flags are right."
    )
    flags_nothing: str = "The model flags nothing."


PHRASES = Phrases()
WEIGHTED_PHRASES = Phrases(
    totals="With their weights, {rows} would cost {cost}, against {other}, where {prices}.",
    gains="With their weights, {rows} would gain {cost}, against {other}, where {prices}.",
)
