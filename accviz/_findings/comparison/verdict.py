"""The verdict on a comparison: whether one model is better by more than noise, and at what price.

A difference is "more than noise" if the paired test of the two models gives p < 0.05, after Holm's
adjustment for the number of pairs. `_analyses.comparison` chooses the test: McNemar's exact test
for accuracy at fixed thresholds, for example, and a paired bootstrap where a goal sets them.
"""

import math
from collections.abc import Sequence

from accviz._analyses.comparison import Pair, PairedComparison
from accviz._analyses.comparison.changes import worst_first
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.comparison.standings import LabelsAgainstScores, Standings
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.comparison.figures import gain_of, title_of, written_metric
from accviz._findings.comparison.regressions import gain_in_return, recall_against_first
from accviz._findings.goal import goal_in_words, prices_in_words
from accviz._metrics.table import METRICS
from accviz._text.phrases import InPython, Phrase
from accviz._text.wording import (
    Remark,
    amount,
    counted,
    exact,
    in_sentence,
    in_words,
    p_value,
    percent,
    places_apart,
    quoted,
    sentences,
)

# A sentence names this many models, and counts the rest. The ranking has them all.
MOST_LISTED = 4


def comparison_verdict(assessor: ComparisonAssessor) -> Remark:
    """Return a remark on whether one model is clearly the best, and on what speaks against it.

    It is good only where there is a winner, with no warning of its own, and no loss or caveat.
    """
    comparison, standings = assessor.comparison, assessor.standings
    if causes := [doubts[0].cause for doubts in assessor.doubts.values()]:
        headline = f"{_capitalised(in_words(causes))}, so the models cannot be compared yet."
        return Remark("warning", headline)
    headline, detail = _standing(comparison, standings)
    loss, is_grave = _worst_loss(assessor)
    caveats = sentences(
        _unjudged_models(comparison, standings), _better_balanced_model(comparison, standings.best)
    )
    of_labels = map(_describe_labels, standings.of_labels)
    thresholds, how = _whose_thresholds(comparison)
    warning, note = _against_baseline(comparison)
    prices = comparison.goal and comparison.goal.prices
    priced = f"Here {prices_in_words(standings.best.sweep, prices)}." if prices else ""
    rest = sentences(detail, priced, caveats, *of_labels, thresholds, "" if is_grave else note)
    if warning:
        return Remark("warning", warning, sentences(headline, loss, rest), how=how)
    if is_grave or not any(model.can_win for model in comparison.models):
        return Remark("warning", sentences(headline, loss), rest, how=how)
    beats_labels = all(result.sign < 0 for result in standings.of_labels)
    is_good = assessor.winner and beats_labels and not (loss or caveats)
    return Remark("good" if is_good else "note", headline, sentences(loss, rest), how=how)


def _standing(comparison: PairedComparison, standings: Standings) -> tuple[str, str]:
    """Return a headline on the best model against the others, and its detail."""
    best, models, goal = standings.best, comparison.models, _goal_clause(comparison)
    title, n_eligible = title_of(best, comparison.metric), sum(m.can_win for m in models)
    if not n_eligible:
        return f"No model {_meets_goal(comparison)}.", ""
    if standings.is_set_by_goal and comparison.goal is not None:
        instead = title_of(best, comparison.goal.optimised)
        return f"The goal sets each model’s {title}, so compare the models on {instead}.", ""
    if ahead := next((result for result in standings.of_labels if result.sign > 0), None):
        return f"{quoted(ahead.labels.name)} beats the best of the models with scores.", ""
    rivals = [
        model
        for model in standings.ranked[1:]
        if not math.isnan(comparison.pair(model, best).p_value)
        and (model.can_win or standings.is_ahead(best, model))
    ]
    headline, detail = f"The models cannot be compared on {title}.", ""
    if rivals:
        headline, detail = _best_against_rivals(comparison, standings, rivals)
    if n_eligible == 1:
        only = f"Only {quoted(best.name)} {_meets_goal(comparison)} on these rows."
        return only, _capitalised(sentences(headline, detail)) if rivals else ""
    return _capitalised(f"{goal}, {headline}" if goal and rivals else headline), detail


def _meets_goal(comparison: PairedComparison) -> str:
    assert comparison.goal is not None
    goal = goal_in_words(comparison.models[0].sweep, comparison.goal)
    if all(model.is_out_of_reach for model in comparison.models if not model.can_win):
        return f"has a threshold {goal}"
    return f"meets the goal of {goal.removeprefix('with ')}"


def _goal_clause(comparison: PairedComparison) -> str:
    """Return the goal as a clause to open the headline, or "". Prices are too long for that."""
    goal, models = comparison.goal, comparison.models
    if goal is None or METRICS[comparison.metric].is_of_scores:
        return ""
    if goal.prices or (goal.kind == "maximize" and not all(model.is_tuned for model in models)):
        return ""
    return goal_in_words(models[0].sweep, goal)


def _capitalised(text: str) -> str:
    """Capitalise the first letter. Unlike `str.capitalize`, leave the rest as it is."""
    return text[0].upper() + text[1:]


def _best_against_rivals(
    comparison: PairedComparison, standings: Standings, rivals: list[ComparedModel]
) -> tuple[str, str]:
    """Return a headline, not yet capitalised, and its detail. `rivals` run from the best down.

    The headline is on the first rival that the best does not clearly beat, or else the runner-up.
    """
    metric, best = comparison.metric, standings.best
    close = [model for model in rivals if not comparison.pair(model, best).is_clear]
    rival, title, places = (close or rivals)[0], title_of(best, metric), best.sweep.places(0)
    if not close and not METRICS[metric].is_money:
        places = places_apart(best.value(metric), rival.value(metric), places)

    def figure(model: ComparedModel) -> str:
        return written_metric(model, metric, model.value(metric), places)

    def sentence_on(models: Sequence[ComparedModel], template: str) -> str:
        names = [f"{quoted(model.name)} ({figure(model)})" for model in models]
        return template.format(quoted(best.name), in_words(names, MOST_LISTED)) if names else ""

    others = [model for model in rivals if model is not rival]
    if len(tied := [best, *(model for model in rivals if model in standings.tied)]) > 2:
        names, behind = [quoted(model.name) for model in tied], len(rivals) + 1 - len(tied)
        return (
            f"{in_words(names, MOST_LISTED)} are tied for the best {title}, from {figure(best)} to "
            f"{figure(tied[-1])}.",
            f"These rows rule out {counted(behind, 'other model')}." * bool(behind),
        )
    if not close:
        is_better = f"has {'higher' if comparison.direction(metric) > 0 else 'lower'} {title}"
        is_better = "is more accurate" if title == "accuracy" else is_better
        claim = f"{quoted(best.name)} {is_better} than {quoted(rival.name)}, by more than noise"
        rest = sentence_on(others, "{} is also clearly better than {}.")
    else:
        both = f"{quoted(best.name)} and {quoted(rival.name)}"
        claim = f"the difference in {title} between {both} could be noise"
        beaten = [model for model in others if model not in close]
        rest = sentence_on(beaten, "{} is clearly better than {}.")
        if others and standings.tied == [best]:
            rest = sentences(f"Even so, {quoted(best.name)} is likely the best.", rest)
    headline = f"{claim}: {figure(best)} against {figure(rival)}."
    return headline, sentences(_describe_lead(comparison.pair(rival, best), metric), rest)


def _describe_lead(pair: Pair, metric: str) -> str:
    """Return the interval and p-value of `b`'s lead, and for accuracy the rows that change."""
    p_values = p_value(pair.p_adjusted)
    if pair.p_adjusted != pair.p_value or pair.adjusted_difference.low != pair.difference.low:
        p_values += ", corrected for multiple comparisons"
    _, low, high, unit = gain_of(pair, metric)
    if pair.difference.low == pair.difference.high == 0:
        return "They score the same in every row."
    lead = f"is between {low} and {high}{unit} ({p_values})."
    if metric != "accuracy" or pair.b.sweep.defers_any(0) or pair.a.sweep.defers_any(0):
        return f"Overall, the difference in favour of {quoted(pair.b.name)} {lead}"
    (fixed, broken), places = pair.changes(), pair.b.sweep.places(0)
    fixes, breaks = counted(float(fixed.rows), "row"), amount(float(broken.rows))
    if fixed.weighted:
        total = pair.b.sweep.dataset.total.weight
        fixes += f" ({percent(float(fixed.weight / total), places)} of the weight)"
        breaks += f" ({percent(float(broken.weight / total), places)})"
    return (
        f"{quoted(pair.b.name)} fixes {fixes} that {quoted(pair.a.name)} gets wrong, and breaks "
        f"{breaks}. The difference in its favour {lead}"
    )


def _worst_loss(assessor: ComparisonAssessor) -> tuple[str, bool]:
    """Return a sentence on the worst thing about the models that may be chosen, or "".

    Also return whether that makes the verdict a warning.
    """
    (first, *later), standings = assessor.comparison.models, assessor.standings
    leaders = [assessor.winner] if assessor.winner else standings.tied or [standings.best]
    # Where the first model stays, the reader still wants to know what is wrong with the others.
    at_stake = later if leaders == [first] or len(later) == 1 else leaders
    for change in worst_first([c for c in assessor.classes if c.is_grave and c.model in at_stake]):
        loss = "But " * (change.model in leaders) + recall_against_first(first, change)
        return sentences(loss, gain_in_return(first, change, assessor.classes)), True
    for model in at_stake:
        for remark in assessor.regressions(model).values():
            return "But " * (model in leaders) + remark.headline, True
    warnings = [_worst_warning(assessor, model) for model in leaders]
    if warnings[0]:
        return warnings[0], all(warnings)
    for change in worst_first([change for change in assessor.classes if change.looks_lost]):
        if change.model in leaders:
            few = f"That class has only {counted(change.n, 'row')}, so this could be chance."
            return f"But {recall_against_first(first, change)} {few}", False
    return "", False


def _worst_warning(assessor: ComparisonAssessor, model: ComparedModel) -> str:
    """Return a sentence on one of a model's own warnings, if possible on a class that it misses."""
    remarks = assessor.own_remarks(model).items()
    warnings = {code: remark for code, remark in remarks if remark.severity == "warning"}
    if not model.can_win or not warnings:
        return ""
    headline = warnings.get("class-missed", next(iter(warnings.values()))).headline
    if "class-missed" in warnings and headline.startswith("The model "):
        where = model.sweep.threshold_in_words(" at {}") * (not model.sweep.task.defers)
        return f"But{where} {quoted(model.name)} {headline.removeprefix('The model ')}"
    return f"{quoted(model.name)} has a warning of its own: {in_sentence(headline)}"


def _unjudged_models(comparison: PairedComparison, standings: Standings) -> str:
    """Return sentences that name the models that cannot win, or have no value."""
    metric, goal, models = comparison.metric, comparison.goal, standings.ranked

    def named(some: Sequence[ComparedModel], template: str) -> str:
        names = [quoted(model.name) for model in some]
        return template.format(in_words(names, MOST_LISTED)) if names else ""

    def shortfall(model: ComparedModel) -> str:
        assert goal is not None
        value = written_metric(model, goal.own_metric, model.value(goal.own_metric), 1)
        chance = "" if model.surely_misses_goal else ", though that could be chance"
        figure = f"its {title_of(model, goal.own_metric)} is {value}"
        return f"{quoted(model.name)} misses the goal: {figure}{chance}."

    short = [model for model in models if model.misses_goal and not model.is_out_of_reach]
    unknown = [m for m in models if metric in m.metric_names and math.isnan(m.value(metric))]
    return sentences(
        named([m for m in models if m.is_out_of_reach], "No threshold meets the goal for {}."),
        *map(shortfall, short[:MOST_LISTED]),
        named(short[MOST_LISTED:], "The same goes for {}."),
        named(
            [model for model in models if not (model.can_win or model.misses_goal)],
            "{} met the goal only by flagging every row or none.",
        ),
        named(unknown, f"There is no {title_of(models[0], metric)} for {{}}."),
    )


def _describe_labels(result: LabelsAgainstScores) -> str:
    """Say how a model that gives only labels was judged, and how it fared."""
    labels, rival, metric = result.labels, result.rival, result.metric
    if labels.is_constant:
        return f"{quoted(labels.name)} predicts the same label for every row."
    places = places_apart(labels.value(metric), rival.value(metric))
    own, other = (percent(model.value(metric), places) for model in (labels, rival))
    cut = " when it flags no more rows" if result.is_cut else ""
    outcome = {1: "clearly better", -1: "clearly worse", 0: "not clearly different"}[result.sign]
    return (
        f"{quoted(labels.name)} has no scores, so it is compared on {title_of(labels, metric)}. "
        f"It is {outcome}: {own}, against {other} for {quoted(rival.name)}{cut}."
    )


def _whose_thresholds(comparison: PairedComparison) -> tuple[str, Phrase]:
    """Say if `goal=` moved a threshold that the user had set, or the reports' goals differ."""
    moved = [
        f"{quoted(model.name)} from {exact(report.current)} to {exact(model.sweep.current)}"
        for model, report in zip(comparison.models, comparison.reports.values(), strict=True)
        if model.was_moved and report.study.has_slider
        if report.current != model.sweep.current
        if report.study.given_threshold is not None or report.current != report.study.default
    ]
    if moved:
        how = InPython("To keep your thresholds, pass the goal to each report, not to compare.")
        return f"The goal moved the threshold of {in_words(moved, MOST_LISTED)}.", how
    if comparison.prices_differ:
        return "The reports have different prices, so their costs are not compared.", ""
    return "", ""


def _better_balanced_model(comparison: PairedComparison, best: ComparedModel) -> str:
    """Return a sentence if another model clearly beats the best where all classes count alike.

    Of two classes, that matters only against accuracy. Otherwise it is a choice of threshold.
    """
    is_of_many = not best.sweep.dataset.classes.roles and comparison.goal is None
    metrics = ["balanced_accuracy", *["f1_macro"] * is_of_many]
    for metric in metrics if comparison.metric == "accuracy" or is_of_many else ():
        if not best.sweep.has(metric) or (other := comparison.ranked(metric)[0]) is best:
            continue
        ahead, behind = other.value(metric), best.value(metric)
        if ahead > behind and comparison.pair(best, other, metric).is_clear:
            places = places_apart(ahead, behind)
            return (
                f"But {quoted(other.name)} has higher {title_of(best, metric)} than "
                f"{quoted(best.name)}, by more than noise: {percent(ahead, places)} against "
                f"{percent(behind, places)}."
            )
    return ""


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
