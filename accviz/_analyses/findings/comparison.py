"""Say whether models that were compared differ by more than noise."""

from accviz._analyses.comparison import ComparedModel, Pair, PairedComparison
from accviz._analyses.findings import inputs
from accviz._wording import (
    Remark,
    Severity,
    amount,
    counted,
    in_words,
    p_value,
    percent,
    places_apart,
    points_between,
    quoted,
)


def input_faults(model: ComparedModel) -> list[Remark]:
    """List the warnings that say a model's input is at fault, and its figures with it."""
    checks = inputs.scores_inverted, inputs.labels_differ, inputs.index_mismatch
    return [remark for check in checks if (remark := check(model.sweep.study)) is not None]


def comparison_verdict(comparison: PairedComparison) -> Remark:
    """Say whether the most accurate model is clearly so, against its nearest rival."""
    models = comparison.models
    best = max(models, key=lambda model: model.value("accuracy"))
    own = [pair for pair in comparison.pairs if pair.a is best or pair.b is best]
    unclear = [pair for pair in own if not pair.is_clear]
    nearest = min(unclear or own, key=lambda pair: abs(float(pair.difference.value)))
    rival = nearest.a if nearest.b is best else nearest.b
    first, second = best.value("accuracy"), rival.value("accuracy")
    places = best.sweep.places(0) if unclear else places_apart(first, second, best.sweep.places(0))
    figures = f"{percent(first, places)} against {percent(second, places)}"
    if unclear:
        headline = (
            f"The difference in accuracy between {quoted(best.name)} and {quoted(rival.name)} "
            f"could be noise: {figures}."
        )
    else:
        others = in_words([quoted(each.name) for each in models if each is not best])
        against = "" if len(own) == 1 else f" for {quoted(rival.name)}"
        headline = (
            f"{quoted(best.name)} is more accurate than {others}, by more than noise: "
            f"{figures}{against}."
        )
    if faulty := [quoted(each.name) for each in models if input_faults(each)]:
        return Remark("warning", f"First mend the input of {in_words(faulty)}.", headline)
    caveat = _balance_caveat(comparison, best)
    severity: Severity = "note" if unclear or caveat else "good"
    return Remark(severity, headline + caveat, _what_changes(nearest, best, rival))


def _balance_caveat(comparison: PairedComparison, best: ComparedModel) -> str:
    """Say so where accuracy and balanced accuracy favour different models."""
    if not best.sweep.has("balanced_accuracy"):
        return ""
    fairest = max(comparison.models, key=lambda model: model.value("balanced_accuracy"))
    ahead, behind = (percent(model.value("balanced_accuracy")) for model in (fairest, best))
    if ahead == behind:
        return ""
    return f" But balanced accuracy favours {quoted(fairest.name)}: {ahead} against {behind}."


def _what_changes(pair: Pair, best: ComparedModel, rival: ComparedModel) -> str:
    won, lost, places = pair.fixed, pair.broken, best.sweep.places(0)
    ends = [float(pair.difference.low), float(pair.difference.high)]
    if pair.a is best:
        won, lost, ends = lost, won, [-ends[1], -ends[0]]
    fixes, breaks = counted(float(won.rows), "row"), amount(float(lost.rows))
    if won.weighted:
        total = best.sweep.dataset.total.weight
        fixes += f" ({percent(float(won.weight / total), places)} of the weight)"
        breaks += f" ({percent(float(lost.weight / total), places)})"
    chance = p_value(pair.p_value)
    if p_value(pair.p_adjusted) != chance:  # the interval goes with the first of these
        chance += f"; after allowing for all the pairs, {p_value(pair.p_adjusted)}"
    return (
        f"{quoted(best.name)} fixes {fixes} that {quoted(rival.name)} gets wrong, and breaks "
        f"{breaks}. The gain is {points_between(ends[0], ends[1], places)} ({chance})."
    )
