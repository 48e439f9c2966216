"""Say whether models that were compared differ by more than noise."""

import math

from accviz._analyses.comparison import Pair, PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._findings.doubts import model_doubts, winner_of
from accviz._findings.goal import goal_in_words
from accviz._findings.rounding import shown_money
from accviz._metrics.table import METRICS
from accviz._text.wording import (
    Remark,
    Severity,
    amount,
    counted,
    decimal,
    in_sentence,
    in_words,
    p_value,
    percent,
    places_apart,
    places_for_signs,
    quoted,
    sentences,
)

# These are read as decimals, and the other metrics as percentages.
DECIMAL_METRICS = ("roc_auc", "average_precision", "log_loss", "brier")


def title_of(model: ComparedModel, metric: str) -> str:
    """Name a metric inside a sentence."""
    return in_sentence(model.sweep.task.title(metric))


def _is_percentage(metric: str) -> bool:
    return not (METRICS[metric].is_money or metric in DECIMAL_METRICS or METRICS[metric].is_decimal)


def written_metric(model: ComparedModel, metric: str, value: float, places: int) -> str:
    """Write a value of a metric, or of the cost."""
    if (costs := model.sweep.costs) and METRICS[metric].is_money:
        return amount(float(shown_money(costs, value))) if math.isfinite(value) else "any amount"
    return percent(value, places) if _is_percentage(metric) else decimal(value, places + 2)


def gain_of(pair: Pair, metric: str) -> tuple[str, str, str, str]:
    """Write by how much `b` is better than `a`, both ends of that interval, and their unit."""
    sign, places = PairedComparison.direction(metric), pair.a.sweep.places(0)
    gain, *ends = (sign * float(each) for each in vars(pair.difference).values())
    if METRICS[metric].is_bounded:  # it cannot differ by more, though a wide interval may say so
        widest = 1 + (not _is_percentage(metric))
        ends = [min(max(end, -widest), widest) for end in ends]
    places = places_for_signs(min(ends), max(ends), places)
    if not METRICS[metric].is_money and math.isfinite(sum(ends)):
        places = places_apart(ends[0], ends[1], places)
    figures = gain, *sorted(ends)
    if _is_percentage(metric):
        lead, low, high = (decimal(100 * each, places) for each in figures)
        return lead, low, high, " points"
    lead, low, high = (written_metric(pair.a, metric, each, places) for each in figures)
    return lead, low, high, ""


def comparison_verdict(comparison: PairedComparison) -> Remark:
    """Say whether one model is clearly the best, where each of the others stands, and any doubt."""
    if causes := [
        model_doubts(model)[0].cause for model in comparison.models if model_doubts(model)
    ]:
        headline = f"{_capitalised(in_words(causes))}, so the models cannot be compared yet."
        return Remark("warning", headline)
    ranked, metric = comparison.ranked(), comparison.metric
    best, *others = ranked
    others = [each for each in others if not math.isnan(comparison.pair(each, best).p_value)]
    if others:
        headline, detail = _on_the_best(comparison, best, others)
    else:
        headline, detail = f"The models cannot be compared on {title_of(best, metric)}.", ""
    if sum(not each.misses_goal for each in ranked) == 1 and comparison.follows_goal(metric):
        only = f"Only {quoted(best.name)} has a threshold {_on_the_goal(comparison)} on these rows."
        headline, detail = only, sentences(headline.removeprefix(_opening(comparison)), detail)
        detail = _capitalised(detail)
    doubts = sentences(_on_the_unjudged(comparison), _on_balance(comparison, best))
    severity: Severity = "good" if winner_of(comparison) and not doubts else "note"
    detail = sentences(detail, doubts)
    if all(each.misses_goal for each in ranked) and comparison.follows_goal(metric):
        return Remark("warning", f"No model has a threshold {_on_the_goal(comparison)}.")
    warning, note = _on_the_baseline(comparison)
    if warning:
        return Remark("warning", warning, sentences(headline, detail))
    return Remark(severity, headline, sentences(detail, note))


def _on_the_goal(comparison: PairedComparison) -> str:
    """Word the limit or the prices under which the models are compared."""
    goal = comparison.goal
    return "" if goal is None else goal_in_words(comparison.models[0].sweep, goal)


def _opening(comparison: PairedComparison) -> str:
    words = _on_the_goal(comparison) * comparison.follows_goal(comparison.metric)
    return words and f"{_capitalised(words)}, "


def _capitalised(text: str) -> str:
    """Unlike `str.capitalize`, leave the names inside as they are."""
    return text[0].upper() + text[1:]


def _on_the_best(
    comparison: PairedComparison, best: ComparedModel, others: list[ComparedModel]
) -> tuple[str, str]:
    metric = comparison.metric
    level = [each for each in others if not comparison.pair(each, best).is_clear]
    behind = [each for each in others if comparison.pair(each, best).is_clear]
    rival, title, places = (level or behind)[0], title_of(best, metric), best.sweep.places(0)
    if not level and not METRICS[metric].is_money:
        places = places_apart(best.value(metric), rival.value(metric), places)

    def figure(model: ComparedModel) -> str:
        return written_metric(model, metric, model.value(metric), places)

    def about(models: list[ComparedModel], sentence: str) -> str:
        named = [f"{quoted(each.name)} ({figure(each)})" for each in models]
        return sentence.format(quoted(best.name), in_words(named, len(named))) if named else ""

    figures = f"{figure(best)} against {figure(rival)}"
    if level:
        headline = (
            f"the difference in {title} between {quoted(best.name)} and {quoted(rival.name)} "
            f"could be noise: {figures}."
        )
        rest = [
            about(level[1:], "The lead of {} over {} could be noise too."),
            about(behind, "{} is clearly better than {}."),
        ]
    else:
        is_better = f"has {'higher' if comparison.direction(metric) > 0 else 'lower'} {title}"
        is_better = "is more accurate" if title == "accuracy" else is_better
        headline = (
            f"{quoted(best.name)} {is_better} than {quoted(rival.name)}, by more than noise: "
            f"{figures}."
        )
        rest = [about(behind[1:], "{} is also clearly better than {}.")]
    headline = _opening(comparison) + headline
    detail = _what_changes(comparison.pair(rival, best), metric)
    return _capitalised(headline), sentences(detail, *rest)


def _what_changes(pair: Pair, metric: str) -> str:
    chance = p_value(pair.p_value)
    if p_value(pair.p_adjusted) != chance:  # the interval goes with the first of these
        chance += f"; after allowing for all the pairs, {p_value(pair.p_adjusted)}"
    _, low, high, unit = gain_of(pair, metric)
    if pair.difference.low == pair.difference.high == 0:
        return "They score the same in every row."
    lead = f"is between {low} and {high}{unit} ({chance})."
    if metric != "accuracy" or pair.b.sweep.defers_any(0) or pair.a.sweep.defers_any(0):
        return f"The lead of {quoted(pair.b.name)} {lead}"
    (won, lost), places = pair.changes(), pair.b.sweep.places(0)
    fixes, breaks = counted(float(won.rows), "row"), amount(float(lost.rows))
    if won.weighted:
        total = pair.b.sweep.dataset.total.weight
        fixes += f" ({percent(float(won.weight / total), places)} of the weight)"
        breaks += f" ({percent(float(lost.weight / total), places)})"
    return (
        f"{quoted(pair.b.name)} fixes {fixes} that {quoted(pair.a.name)} gets wrong, and breaks "
        f"{breaks}. Its lead {lead}"
    )


def _on_the_unjudged(comparison: PairedComparison) -> str:
    """Name the models that cannot meet the goal, or have no value."""
    models, title = comparison.models, title_of(comparison.models[0], comparison.metric)
    unmet = [quoted(each.name) for each in models if each.misses_goal]
    unknown = [quoted(each.name) for each in models if math.isnan(each.value(comparison.metric))]
    return sentences(
        f"No threshold meets the goal for {in_words(unmet, len(unmet))}." if unmet else "",
        f"There is no {title} for {in_words(unknown, len(unknown))}." if unknown else "",
    )


def _on_balance(comparison: PairedComparison, best: ComparedModel) -> str:
    """Say so where the most accurate model is clearly not the one with the best balance."""
    metric = "balanced_accuracy"
    if comparison.metric != "accuracy" or not best.sweep.has(metric):
        return ""
    fairest = comparison.ranked(metric)[0]
    if fairest is best or not comparison.pair(best, fairest, metric).is_clear:
        return ""
    ahead, behind = fairest.value(metric), best.value(metric)
    places = places_apart(ahead, behind)
    return (
        f"But {quoted(fairest.name)} has higher balanced accuracy than {quoted(best.name)}, by "
        f"more than noise: {percent(ahead, places)} against {percent(behind, places)}."
    )


def _on_the_baseline(comparison: PairedComparison) -> tuple[str, str]:
    """Give a warning where no model shows any skill, or a note where none beats the baseline."""
    sweeps = [model.sweep for model in comparison.models]
    first, against_baseline = sweeps[0], sweeps[0].against_baseline
    is_alone = first.has("balanced_accuracy") and first.metrics.n_present[0] < 2
    if is_alone or any(sweep.against_baseline.is_above[0] for sweep in sweeps):
        return "", ""
    baseline = (
        f"the {percent(float(against_baseline.baseline[0]), first.places(0))} "
        f"{in_sentence(first.task.title(against_baseline.name))} of always answering "
        f"{first.baseline_answer(0)}"
    )
    if comparison.metric == against_baseline.name or not any(map(_shows_skill, comparison.models)):
        return f"No model clearly beats {baseline}.", ""
    note = f"At these thresholds no model clearly beats {baseline}."
    return "", "" if comparison.goal else note


def _shows_skill(model: ComparedModel) -> bool:
    sweep = model.sweep
    if sweep.study.scores_rank or not sweep.has("balanced_accuracy"):
        return sweep.study.scores_rank
    return bool(sweep.metrics["adjusted_balanced_accuracy"].low[0] > 0)
