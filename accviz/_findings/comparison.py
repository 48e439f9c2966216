"""The verdict on a comparison: whether the models differ by more than noise.

A difference is "more than noise" if the paired test of the two models gives p < 0.05, after Holm's
adjustment for the number of pairs. `_analyses.comparison` chooses the test: McNemar's exact test
for accuracy at fixed thresholds, for example, and a paired bootstrap where a goal sets them.
"""

import math

from accviz._analyses.comparison import Pair, PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._findings.doubts import model_doubts, winner_of
from accviz._findings.goal import goal_in_words
from accviz._findings.rounding import shown_money
from accviz._metrics.table import METRICS
from accviz._text.wording import (
    Remark,
    amount,
    counted,
    decimal,
    in_words,
    p_value,
    percent,
    places_apart,
    places_for_signs,
    quoted,
    sentences,
)

# These metrics of the scores are written as decimals, such as 0.85, and not as percentages.
DECIMAL_METRICS = ("roc_auc", "average_precision", "log_loss", "brier")


def title_of(model: ComparedModel, metric: str) -> str:
    """Return a metric's title as it is written inside a sentence."""
    return model.sweep.task.noun(metric)


def _is_percentage(metric: str) -> bool:
    return not (METRICS[metric].is_money or metric in DECIMAL_METRICS or METRICS[metric].is_decimal)


def written_metric(model: ComparedModel, metric: str, value: float, places: int) -> str:
    """Write a value as money, as a percentage with `places` decimals, or as a decimal as fine."""
    if (costs := model.sweep.costs) and METRICS[metric].is_money:
        return amount(float(shown_money(costs, value))) if math.isfinite(value) else "any amount"
    return percent(value, places) if _is_percentage(metric) else decimal(value, places + 2)


def gain_of(pair: Pair, metric: str) -> tuple[str, str, str, str]:
    """Return as text how much better model `b` is than `a`: (gain, low, high, unit).

    `low` and `high` are the ends of the gain's interval, which allows for all the pairs, and so
    excludes 0 exactly where the pair is called more than noise. The unit is " points" or "".
    """
    sign = PairedComparison.direction(metric)
    gain, *ends = (sign * float(number) for number in pair.adjusted_difference.parts)
    if METRICS[metric].is_bounded:  # a wide interval can exceed the largest possible difference
        widest = 1 if _is_percentage(metric) else 2
        ends = [min(max(end, -widest), widest) for end in ends]
    places = places_for_signs(min(ends), max(ends), pair.a.sweep.places(0))
    if not METRICS[metric].is_money and math.isfinite(sum(ends)):
        places = places_apart(ends[0], ends[1], places)
    numbers = gain, *sorted(ends)
    if _is_percentage(metric):
        lead, low, high = (decimal(100 * number, places) for number in numbers)
        return lead, low, high, " points"
    lead, low, high = (written_metric(pair.a, metric, number, places) for number in numbers)
    return lead, low, high, ""


def comparison_verdict(comparison: PairedComparison) -> Remark:
    """Return a remark on whether one model is clearly the best, and where the others stand."""
    if causes := [doubts[0].cause for doubts in map(model_doubts, comparison.models) if doubts]:
        headline = f"{_capitalised(in_words(causes))}, so the models cannot be compared yet."
        return Remark("warning", headline)
    goal = _goal_clause(comparison)
    n_meeting_goal = sum(not model.misses_goal for model in comparison.models)
    if goal and n_meeting_goal == 0:
        return Remark("warning", f"No model has a threshold {goal}.")
    best, *others = comparison.ranked()
    rivals = [model for model in others if not math.isnan(comparison.pair(model, best).p_value)]
    headline, detail = f"The models cannot be compared on {title_of(best, comparison.metric)}.", ""
    if rivals:
        headline, detail = _best_against_rivals(comparison, best, rivals)
    if goal and n_meeting_goal == 1:
        detail = _capitalised(sentences(headline, detail))
        headline = f"Only {quoted(best.name)} has a threshold {goal} on these rows."
    else:
        headline = _capitalised(f"{goal}, {headline}" if goal and rivals else headline)
    caveats = sentences(_unjudged_models(comparison), _better_balanced_model(comparison, best))
    warning, note = _against_baseline(comparison)
    if warning:
        return Remark("warning", warning, sentences(headline, detail, caveats))
    is_good = winner_of(comparison) and not caveats
    return Remark("good" if is_good else "note", headline, sentences(detail, caveats, note))


def _goal_clause(comparison: PairedComparison) -> str:
    """Return the goal in words, or "" if there is none or the compared metric ignores it."""
    if comparison.goal is None or not comparison.follows_goal(comparison.metric):
        return ""
    return goal_in_words(comparison.models[0].sweep, comparison.goal)


def _capitalised(text: str) -> str:
    """Capitalise the first letter. Unlike `str.capitalize`, leave the rest as it is."""
    return text[0].upper() + text[1:]


def _best_against_rivals(
    comparison: PairedComparison, best: ComparedModel, rivals: list[ComparedModel]
) -> tuple[str, str]:
    """Return a headline, not yet capitalised, and its detail. `rivals` run from the best down.

    The headline is on the first rival that `best` does not clearly beat, or else on the runner-up.
    """
    metric = comparison.metric
    tied = [model for model in rivals if not comparison.pair(model, best).is_clear]
    beaten = [model for model in rivals if comparison.pair(model, best).is_clear]
    rival, title, places = (tied or beaten)[0], title_of(best, metric), best.sweep.places(0)
    if not tied and not METRICS[metric].is_money:
        places = places_apart(best.value(metric), rival.value(metric), places)

    def figure(model: ComparedModel) -> str:
        return written_metric(model, metric, model.value(metric), places)

    def sentence_on(models: list[ComparedModel], template: str) -> str:
        names = [f"{quoted(model.name)} ({figure(model)})" for model in models]
        return template.format(quoted(best.name), in_words(names, len(names))) if names else ""

    if tied:
        both = f"{quoted(best.name)} and {quoted(rival.name)}"
        claim = f"the difference in {title} between {both} could be noise"
        also_tied = sentence_on(tied[1:], "The lead of {} over {} could be noise too.")
        rest = sentences(also_tied, sentence_on(beaten, "{} is clearly better than {}."))
    else:
        is_better = f"has {'higher' if comparison.direction(metric) > 0 else 'lower'} {title}"
        is_better = "is more accurate" if title == "accuracy" else is_better
        claim = f"{quoted(best.name)} {is_better} than {quoted(rival.name)}, by more than noise"
        rest = sentence_on(beaten[1:], "{} is also clearly better than {}.")
    headline = f"{claim}: {figure(best)} against {figure(rival)}."
    return headline, sentences(_describe_lead(comparison.pair(rival, best), metric), rest)


def _describe_lead(pair: Pair, metric: str) -> str:
    """Return the interval and p-value of `b`'s lead, and for accuracy the rows that change."""
    p_values = p_value(pair.p_adjusted)
    if pair.p_adjusted != pair.p_value or pair.adjusted_difference.low != pair.difference.low:
        p_values += ", allowing for all the pairs"
    _, low, high, unit = gain_of(pair, metric)
    if pair.difference.low == pair.difference.high == 0:
        return "They score the same in every row."
    lead = f"is between {low} and {high}{unit} ({p_values})."
    if metric != "accuracy" or pair.b.sweep.defers_any(0) or pair.a.sweep.defers_any(0):
        return f"The lead of {quoted(pair.b.name)} {lead}"
    (fixed, broken), places = pair.changes(), pair.b.sweep.places(0)
    fixes, breaks = counted(float(fixed.rows), "row"), amount(float(broken.rows))
    if fixed.weighted:
        total = pair.b.sweep.dataset.total.weight
        fixes += f" ({percent(float(fixed.weight / total), places)} of the weight)"
        breaks += f" ({percent(float(broken.weight / total), places)})"
    return (
        f"{quoted(pair.b.name)} fixes {fixes} that {quoted(pair.a.name)} gets wrong, and breaks "
        f"{breaks}. Its lead {lead}"
    )


def _unjudged_models(comparison: PairedComparison) -> str:
    """Return sentences that name the models that cannot meet the goal, or have no value."""
    models, title = comparison.models, title_of(comparison.models[0], comparison.metric)
    unmet = [quoted(model.name) for model in models if model.misses_goal]
    unknown = [quoted(model.name) for model in models if math.isnan(model.value(comparison.metric))]
    return sentences(
        f"No threshold meets the goal for {in_words(unmet, len(unmet))}." if unmet else "",
        f"There is no {title} for {in_words(unknown, len(unknown))}." if unknown else "",
    )


def _better_balanced_model(comparison: PairedComparison, best: ComparedModel) -> str:
    """Return a sentence if another model clearly beats the most accurate on balanced accuracy."""
    metric = "balanced_accuracy"
    if comparison.metric != "accuracy" or not best.sweep.has(metric):
        return ""
    other = comparison.ranked(metric)[0]
    if other is best or not comparison.pair(best, other, metric).is_clear:
        return ""
    ahead, behind = other.value(metric), best.value(metric)
    places = places_apart(ahead, behind)
    return (
        f"But {quoted(other.name)} has higher balanced accuracy than {quoted(best.name)}, by "
        f"more than noise: {percent(ahead, places)} against {percent(behind, places)}."
    )


def _against_baseline(comparison: PairedComparison) -> tuple[str, str]:
    """Return (warning, note) on models of which none beats the baseline. At least one is "".

    It is a warning if they are compared on the baseline's own metric, or if none shows any skill.
    """
    sweep = comparison.models[0].sweep
    has_one_class = sweep.has("balanced_accuracy") and sweep.metrics.n_present[0] < 2
    if has_one_class or any(m.sweep.against_baseline.is_above[0] for m in comparison.models):
        return "", ""
    metric, value = sweep.against_baseline.name, float(sweep.against_baseline.baseline[0])
    figure = f"{percent(value, sweep.places(0))} {sweep.task.noun(metric)}"
    baseline = f"the {figure} of always answering {sweep.baseline_answer(0)}"
    if comparison.metric == metric or not any(map(_shows_skill, comparison.models)):
        return f"No model clearly beats {baseline}.", ""
    return "", "" if comparison.goal else f"At these thresholds no model clearly beats {baseline}."


def _shows_skill(model: ComparedModel) -> bool:
    """Return whether the 95% interval of ROC AUC, or of balanced accuracy, lies above chance."""
    sweep = model.sweep
    return sweep.study.scores_rank or (
        sweep.has("balanced_accuracy") and sweep.metrics["adjusted_balanced_accuracy"].low[0] > 0
    )
