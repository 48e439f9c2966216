"""Findings on subgroups and periods: whom the model fails, and since when."""

from collections.abc import Callable, Mapping

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.subgroups.drift import Change, clearest_change, falls
from accviz._analyses.subgroups.gaps import MOST_NAMED, WIDE_GAP, Gap, named_gaps
from accviz._analyses.subgroups.partition import Partition, metric_names
from accviz._analyses.subgroups.skill import skill_metric, skill_timeline
from accviz._analyses.subgroups.timeline import Timeline
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats, Mask
from accviz._data.dataset import MIN_ROWS
from accviz._data.tally import TOLERANCE
from accviz._metrics.table import METRICS, Metrics
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate
from accviz._text.phrases import InPython, Keyword, Sentences
from accviz._text.wording import (
    Remark,
    counted,
    decimal,
    in_words,
    percent,
    places_apart,
    portion,
    quoted,
    sentences,
)

# The least that is worth a finding: a fall in skill, and the factor by which a class's odds move.
REAL_FALL, NEW_MIX = 0.02, 1.25
# A rate of errors that rises by this much over time is a warning. A smaller move is only told.
STEEP_RISE = 0.1

# The warnings that answer the question which `by=` asks. As in `_render/web/remarks.js`.
WARNINGS = ("subgroups-differ", "skill-changed", "errors-rose", "subgroups-too-small")


def with_warnings(verdict: Remark, remarks: Mapping[str, Remark | None]) -> Remark:
    """Return a verdict that also states those of `remarks` whose codes are in `WARNINGS`.

    They come first, unless the verdict is a warning itself. The page's script does the same.
    """
    warnings = [remark for code in WARNINGS if (remark := remarks.get(code))]
    first, *rest = [verdict, *warnings] if verdict.severity == "warning" else [*warnings, verdict]
    return first._replace(followed_by=tuple(rest))


def subgroups_differ(sweep: ThresholdSweep) -> Remark | None:
    """Warn if, at the current threshold, some subgroup fares differently from the other rows."""
    if not (wide := sweep.study.partitions.wide_gaps(sweep.current)):
        return None
    named = named_gaps(wide)
    n_untold = len(wide) - len(named)
    more = f"The breakdown has {counted(n_untold, 'more such gap')}." * (n_untold > 0)
    at = _at_threshold(sweep, " ({})")
    at_threshold = next((gap for gap in named if gap.metric != "roc_auc"), None)
    headline, *details = (f"{_in_words(sweep, gap)}{at * (gap is at_threshold)}." for gap in named)
    return Remark(
        "warning",
        headline,
        sentences(
            *details, more, "That is more than chance explains. It shows a gap, not its cause."
        ),
        how=InPython("See every subgroup with report.breakdown()."),
        metric=named[0].metric,
    )


def _in_words(sweep: ThresholdSweep, gap: Gap) -> str:
    title, where = sweep.task.title(gap.metric), f"is {quoted(gap.subgroup.name)}"
    if gap.subgroup.is_pool:
        where = f"has a rare value (under {MIN_ROWS} rows)"
    own, others = percent(gap.own), f"{percent(gap.others)} in the other rows"
    if gap.metric == "roc_auc":
        own, others = decimal(gap.own), f"{decimal(gap.others)} in the other subgroups"
    return f"{title} is {own} where {gap.partition.name} {where}, against {others}"


def subgroups_too_small(study: Study) -> Remark | None:
    """Warn if most rows of some column are in subgroups that are too small to test."""
    shares = study.partitions.shares_too_small()
    names = [name for name, share in shares.items() if share > 0.5]
    if not names:
        return None
    also = f"The same goes for {in_words(list(map(quoted, names[1:])))}." if names[1:] else ""
    return Remark(
        "warning",
        f"The subgroups of {quoted(names[0])} are too small to test: "
        f"{portion(shares[names[0]])} of the rows are in subgroups of under {MIN_ROWS} rows.",
        sentences(also, "Poor results in some of them could go unnoticed."),
        how=Sentences(
            "Merge them into larger ones, or evaluate more rows.",
            InPython(
                "If they are dates, convert them with pandas.to_datetime.",
                otherwise=("If they are dates, pass their ", Keyword("date_format"), "."),
            ),
            ("If they identify who a row belongs to, pass them as ", Keyword("groups"), "."),
        ),
    )


def skill_changed(study: Study) -> Remark | None:
    """Warn if ROC AUC or balanced accuracy is clearly lower in some periods, and name them."""
    metric = skill_metric(study)
    write = decimal if metric == "roc_auc" else percent
    for partition in timelines(study):
        if not (found := falls(skill_timeline(study, partition), REAL_FALL, _alpha(study))):
            continue
        fall, *others = found
        usual = f"down from an average of {write(fall.usual)} before"
        if not fall.first:
            usual = f"against an average of {write(fall.usual)} afterwards"
        named = sorted(others[:MOST_NAMED], key=lambda other: other.first)
        also = [
            f"{_when(partition, other)} ({write(other.during)}, against {write(other.usual)})"
            for other in named
        ]
        if n_more := len(others) - len(named):
            also.append(f"in {counted(n_more, 'more run')} of periods")
        return Remark(
            "warning",
            f"The model does worse {_when(partition, fall)}: "
            f"{study.task.noun(metric)} is {write(fall.during)}, {usual}.",
            sentences(
                f"It also does worse {in_words(also, len(also))}." if also else "",
                f"Chance and the usual variation over {quoted(partition.name)} do not explain "
                "that. The mix of classes does not affect this metric.",
            ),
            # Only a binary breakdown has ROC AUC, and a multilabel one has neither metric.
            metric=metric if metric in metric_names(study.dataset) else study.task.gaps[0],
        )
    return None


def skill_rose(study: Study) -> str:
    """Return a sentence if the model has clearly improved over time, or else ""."""
    metric = skill_metric(study)
    write = decimal if metric == "roc_auc" else percent

    def matters(before: Floats, during: Floats) -> Mask:
        return np.asarray(during - before >= REAL_FALL - TOLERANCE)

    for partition in timelines(study):
        if rise := clearest_change(skill_timeline(study, partition), matters, _alpha(study)):
            return (
                f"The model does better {_when(partition, rise)}: {study.task.noun(metric)} is "
                f"{write(rise.during)}, up from an average of {write(rise.usual)} before."
            )
    return ""


def class_mix_changed(study: Study) -> Remark | None:
    """Note that some class's share of the rows has changed over time."""
    classes, positive = study.ranked_classes, study.dataset.classes.positive

    def shares(partition: Partition) -> Estimate:
        counts = partition.by_period(study.undeferred_threshold)
        return Estimate.stack([_class_shares(period)[classes, 0] for period in counts])

    def matters(before: Floats, during: Floats) -> Mask:
        odds = during * (1 - before), before * (1 - during)
        return np.asarray(np.maximum(*odds) >= NEW_MIX * np.minimum(*odds))

    for partition in timelines(study):
        if change := clearest_change(Timeline.of(partition, shares), matters, _alpha(study)):
            name = quoted(study.dataset.classes.names[classes[change.figure]])
            moves = "accuracy" if positive is None else "accuracy and precision"
            return Remark(
                "note",
                f"The share of {name} is {_moved(partition, change)}.",
                f"That changes {moves} even if the model is as good as before.",
            )
    return None


def errors_rose(sweep: ThresholdSweep) -> Remark | None:
    """Warn if the decisions have got much worse over time, though the scores rank as well as ever.

    That happens when the scores drift past the threshold.
    """
    signs = np.array([1 if METRICS[name].better == "lower" else -1 for name in sweep.task.gaps])
    moved = _move_in_gaps(sweep, lambda change: signs * change >= STEEP_RISE - TOLERANCE)
    if moved is None or skill_changed(sweep.study):
        return None
    detail = "Chance and the usual variation over time do not explain that."
    if sweep.study.has_slider and not sweep.task.defers:
        detail += " The scores may have drifted past the threshold."
    return Remark("warning", moved[1], detail, metric=moved[0])


def has_drifted(sweep: ThresholdSweep) -> bool:
    """Return whether the model did worse in some periods, so that no guarantee covers new data."""
    return bool(skill_changed(sweep.study) or errors_rose(sweep))


def moved_at_threshold(sweep: ThresholdSweep) -> str:
    """Return a sentence if a gap metric, such as recall, has moved with no warning, or ""."""
    moved = _move_in_gaps(sweep, lambda change: np.abs(change) >= WIDE_GAP - TOLERANCE)
    warning = errors_rose(sweep) if moved else None
    return "" if moved is None or (warning and warning.headline == moved[1]) else moved[1]


def _move_in_gaps(
    sweep: ThresholdSweep, matters: Callable[[Floats], Mask]
) -> tuple[str, str] | None:
    """Return the gap metric with the clearest change over time that `matters`, and a sentence."""
    names = sweep.task.gaps

    def figures(partition: Partition) -> Estimate:
        counts = partition.by_period(sweep.current)
        return Estimate.stack([Estimate.stack([period[n][0] for n in names]) for period in counts])

    for partition in timelines(sweep.study):
        timeline, alpha = Timeline.of(partition, figures), _alpha(sweep.study)
        if change := clearest_change(timeline, lambda then, now: matters(now - then), alpha):
            name, where = names[change.figure], _at_threshold(sweep, " at {}")
            return name, f"{sweep.task.title(name)}{where} is {_moved(partition, change)}."
    return None


def _at_threshold(sweep: ThresholdSweep, phrase: str) -> str:
    """Name the threshold in a phrase, unless it is a confidence floor that defers nothing."""
    is_idle = sweep.task.defers and sweep.current == sweep.study.default
    return "" if is_idle else sweep.threshold_in_words(phrase)


def timelines(study: Study) -> list[Partition]:
    """List the columns that have periods to compare."""
    return [partition for partition in study.partitions.tested if len(partition.periods) > 1]


def _alpha(study: Study) -> float:
    """Share the level of significance between the columns of dates (Bonferroni)."""
    return SIGNIFICANCE / len(timelines(study))


def _moved(partition: Partition, change: Change) -> str:
    before, during = change.usual, change.during
    places = places_apart(before, during, int(min(before, during) < 0.05))
    return (
        f"{percent(during, places)} {_when(partition, change)}, "
        f"{'up' if during > before else 'down'} from {percent(before, places)} before"
    )


def _class_shares(metrics: Metrics) -> Estimate:
    support = metrics.confusion.support
    return metrics.share_of_truth(support, metrics.confusion.total - support)


def _when(partition: Partition, change: Change) -> str:
    periods = partition.periods
    first, last = periods[change.first], periods[change.last]
    if last is periods[-1]:
        return f"from {first.name} on" if first is not last else f"in the last period, {first.name}"
    return f"in {first.name}" if first is last else f"from {first.name} to {last.name}"
