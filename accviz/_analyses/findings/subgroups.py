"""Whom the model fails, and since when."""

import numpy as np

from accviz._analyses.breakdown import Gap, Split, gaps
from accviz._analyses.drift import Changes
from accviz._analyses.skill import skill_by_period, skill_metric
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._metrics.intervals import Estimate, proportion
from accviz._metrics.paired import SIGNIFICANCE
from accviz._metrics.table import Metrics
from accviz._tally import TOLERANCE, ratio
from accviz._wording import (
    Remark,
    counted,
    decimal,
    in_sentence,
    percent,
    places_apart,
    quoted,
    sentences,
)

# The least that is worth a finding: a gap between subgroups, a fall in skill, and the factor by
# which a class's odds move.
WIDE_GAP, REAL_FALL, NEW_MIX = 0.05, 0.02, 1.25


def subgroups_differ(sweep: ThresholdSweep) -> Remark | None:
    """At the current threshold, some subgroup fares differently from the other rows."""
    splits = [split for split in sweep.study.splits if not split.is_over_time]
    wide = [
        gap
        for gap in gaps(splits, sweep.task.gaps, sweep.current)
        if gap.p_adjusted < SIGNIFICANCE and abs(gap.difference) >= WIDE_GAP - TOLERANCE
    ]
    if not wide:
        return None
    # One gap a column and metric: the clearest of those that fare worse, if any does.
    wide.sort(key=lambda gap: (not _is_worse(gap), gap.p_adjusted, -abs(gap.difference)))
    told = list({(gap.split.name, gap.metric): gap for gap in wide[::-1]}.values())
    first, *others = sorted(told, key=wide.index)
    at = sweep.threshold_in_words(" ({})")
    n_untold = len(wide) - 1 - len(others[:2])
    more = f"The breakdown has {counted(n_untold, 'more such gap')}." * (n_untold > 0)
    return Remark(
        "warning",
        f"{_in_words(sweep, first)}{at}.",
        sentences(
            *(f"{_in_words(sweep, gap)}." for gap in others[:2]),
            more,
            "That is more than chance explains. It shows a gap, not its cause.",
        ),
        how="See every subgroup with report.breakdown().",
    )


def _is_worse(gap: Gap) -> bool:
    return (gap.difference > 0) == (gap.metric == "false_positive_rate")


def _in_words(sweep: ThresholdSweep, gap: Gap) -> str:
    title = sweep.task.title(gap.metric)
    return (
        f"{title} is {percent(float(gap.own.value))} where {gap.split.name} is "
        f"{quoted(gap.subgroup.name)}, against {percent(gap.others)} in the other rows"
    )


def skill_changed(study: Study) -> Remark | None:
    """Over time, a figure that the mix of classes does not move has fallen."""
    metric = skill_metric(study)
    for split in timelines(study):
        changes = Changes.of(skill_by_period(study, split)[:, None], _sizes(split))
        fell = changes.before - changes.during >= REAL_FALL - TOLERANCE
        # Only a fall counts, so the two-sided test may spend twice the risk.
        if found := changes.clearest(fell, 2 * _risk(study), split.freedom):
            before, during = (
                decimal(each[found]) if metric == "roc_auc" else percent(each[found])
                for each in (changes.before, changes.during)
            )
            return Remark(
                "warning",
                f"The model does worse {_when(split, changes, found[0])}: "
                f"{in_sentence(study.task.title(metric))} is {during}, down from an average of "
                f"{before} before.",
                f"That is the clearest fall along {quoted(split.name)}. It is more than chance "
                "explains, and the mix of classes does not move this figure.",
            )
    return None


def class_mix_changed(study: Study) -> Remark | None:
    """Over time, the classes' shares have moved."""
    classes, positive = study.ranked_classes, study.dataset.classes.positive
    for split in timelines(study):
        counts = split.by_period(study.undeferred_threshold)
        shares = Estimate.stack([_class_shares(each)[classes, 0] for each in counts])
        changes = Changes.of(shares, _sizes(split))
        odds = changes.during * (1 - changes.before), changes.before * (1 - changes.during)
        moved = np.maximum(*odds) >= NEW_MIX * np.minimum(*odds)
        if found := changes.clearest(moved, _risk(study), split.freedom):
            name = quoted(study.dataset.classes.names[classes[found[1]]])
            moves = "accuracy" if positive is None else "accuracy and precision"
            return Remark(
                "note",
                f"The share of {name} is {_moved(split, changes, found)}.",
                f"That moves {moves} even where the model is as good as it was.",
            )
    return None


def moved_at_threshold(sweep: ThresholdSweep) -> str:
    """Say where recall or its like has moved over time, as when scores drift past a threshold."""
    names = sweep.task.gaps
    for split in timelines(sweep.study):
        counts = split.by_period(sweep.current)
        figures = Estimate.stack([Estimate.stack([own[n][0] for n in names]) for own in counts])
        changes = Changes.of(figures, _sizes(split))
        moved = np.abs(changes.during - changes.before) >= WIDE_GAP - TOLERANCE
        if found := changes.clearest(moved, _risk(sweep.study), split.freedom):
            title = sweep.task.title(names[found[1]])
            return (
                f"{title}{sweep.threshold_in_words(' at {}')} is {_moved(split, changes, found)}."
            )
    return ""


def timelines(study: Study) -> list[Split]:
    """List the columns that have periods to compare."""
    return [split for split in study.splits if len(split.periods) > 1]


def _risk(study: Study) -> float:
    return SIGNIFICANCE / len(timelines(study))


def _sizes(split: Split) -> Floats:
    weights = np.array([each.counter.dataset.total.weight for each in split.periods], np.float64)
    return ratio(weights, weights.sum())


def _moved(split: Split, changes: Changes, found: tuple[int, int]) -> str:
    before, during = float(changes.before[found]), float(changes.during[found])
    places = places_apart(before, during, int(min(before, during) < 0.05))
    return (
        f"{percent(during, places)} {_when(split, changes, found[0])}, "
        f"{'up' if during > before else 'down'} from {percent(before, places)} before"
    )


def _class_shares(metrics: Metrics) -> Estimate:
    support = metrics.confusion.support
    return proportion(support, metrics.confusion.total - support)


def _when(split: Split, changes: Changes, run: int) -> str:
    periods = split.periods
    first, last = (periods[each[run]] for each in (changes.first, changes.last))
    if last is periods[-1]:
        return f"from {first.name} on" if first is not last else f"in the last period, {first.name}"
    return f"in {first.name}" if first is last else f"from {first.name} to {last.name}"
