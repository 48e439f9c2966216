"""Whom the model fails, and since when."""

import numpy as np

from accviz._analyses.breakdown import Gap, Split, Subgroup, gaps
from accviz._analyses.drift import Changes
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
    exact,
    in_sentence,
    percent,
    places_apart,
    quoted,
    sentences,
)

# The least that is worth a finding: a gap between subgroups, a fall in skill, and the factor by
# which a class's odds move.
WIDE_GAP, REAL_FALL, NEW_MIX = 0.05, 0.02, 1.25

# ROC AUC is worked out for each class in each period, which past so many classes takes too long.
MAX_RANKED_CLASSES = 100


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
    at = f" ({sweep.task.slider_title.lower()} {exact(sweep.current)})" * sweep.study.has_slider
    more = f"The breakdown has {counted(len(others) - 2, 'more such gap')}." * (len(others) > 2)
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
    for split in _over_time(study):
        periods, counts, sizes = _periods(study, split)
        metric = skill_metric(study)
        changes = Changes.of(split.estimates(metric, counts)[: len(periods)], sizes)
        fell = changes.before - changes.during >= REAL_FALL - TOLERANCE
        # Only a fall counts, so the two-sided test may spend twice the risk.
        if found := changes.clearest(
            fell, 2 * SIGNIFICANCE / len(_over_time(study)), split.freedom
        ):
            before, during = (
                decimal(each[found]) if metric == "roc_auc" else percent(each[found])
                for each in (changes.before, changes.during)
            )
            title = in_sentence(study.task.title(metric))
            cause = "The mix of classes does not move this figure. " * (metric != "f1_micro")
            return Remark(
                "warning",
                f"The model does worse {_when(periods, changes, found[0])}: {title} fell from "
                f"{before} to {during}.",
                f"{cause}The fall, by {split.name}, is more than chance explains.",
            )
    return None


def class_mix_changed(study: Study) -> Remark | None:
    """Over time, the classes' shares have moved."""
    positive = study.dataset.classes.positive
    for split in _over_time(study):
        periods, counts, sizes = _periods(study, split)
        classes = study.ranked_classes
        shares = [_class_shares(each)[classes, 0] for each in counts[: len(periods)]]
        changes = Changes.of(Estimate.stack(shares), sizes)
        odds = changes.during * (1 - changes.before), changes.before * (1 - changes.during)
        moved = np.maximum(*odds) >= NEW_MIX * np.minimum(*odds)
        if found := changes.clearest(moved, SIGNIFICANCE / len(_over_time(study)), split.freedom):
            before, during = float(changes.before[found]), float(changes.during[found])
            places = places_apart(before, during, int(min(before, during) < 0.05))
            name = quoted(study.dataset.classes.names[classes[found[1]]])
            moves = "accuracy" if positive is None else "accuracy and precision"
            return Remark(
                "note",
                f"The share of {name} is {percent(during, places)} "
                f"{_when(periods, changes, found[0])}, {'up' if during > before else 'down'} from "
                f"{percent(before, places)} before.",
                f"That moves {moves} even where the model is as good as it was.",
            )
    return None


def skill_metric(study: Study) -> str:
    """Name the figure by which the model's skill is followed over time."""
    if study.dataset.scores is not None and len(study.ranked_classes) <= MAX_RANKED_CLASSES:
        return "roc_auc"
    return "f1_micro" if study.task.has_label_sets else "balanced_accuracy"


def _over_time(study: Study) -> list[Split]:
    return [s for s in study.splits if sum(each.is_period for each in s.subgroups) > 1]


def _periods(study: Study, split: Split) -> tuple[list[Subgroup], list[Metrics], Floats]:
    """Give the periods, every subgroup's counts with nothing deferred, and the periods' weights."""
    periods = [each for each in split.subgroups if each.is_period]
    weights = np.array([each.counter.dataset.total.weight for each in periods], np.float64)
    counts = split.metrics(np.array([study.without_floor(study.start)]))
    return periods, counts, ratio(weights, weights.sum())


def _class_shares(metrics: Metrics) -> Estimate:
    support = metrics.confusion.support
    return proportion(support, metrics.confusion.total - support)


def _when(periods: list[Subgroup], changes: Changes, run: int) -> str:
    first, last = (periods[each[run]] for each in (changes.first, changes.last))
    if last is periods[-1]:
        return f"from {first.name} on" if first is not last else f"in the last period, {first.name}"
    return f"in {first.name}" if first is last else f"from {first.name} to {last.name}"
