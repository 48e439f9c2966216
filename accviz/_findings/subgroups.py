"""Findings on subgroups and periods: whom the model fails, and since when."""

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.subgroups.drift import Changes
from accviz._analyses.subgroups.gaps import WIDE_GAP, Gap, named_gaps
from accviz._analyses.subgroups.partition import Partition
from accviz._analyses.subgroups.skill import skill_by_period, skill_metric
from accviz._analyses.sweep import ThresholdSweep
from accviz._data.dataset import MIN_ROWS
from accviz._data.tally import TOLERANCE, ratio
from accviz._metrics.table import Metrics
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


def subgroups_differ(sweep: ThresholdSweep) -> Remark | None:
    """Warn if, at the current threshold, some subgroup fares differently from the other rows."""
    if not (wide := sweep.study.partitions.wide_gaps(sweep.current)):
        return None
    named = named_gaps(wide)
    n_untold = len(wide) - len(named)
    more = f"The breakdown has {counted(n_untold, 'more such gap')}." * (n_untold > 0)
    at = sweep.threshold_in_words(" ({})")
    at_threshold = next((gap for gap in named if gap.metric != "roc_auc"), None)
    headline, *details = (f"{_in_words(sweep, gap)}{at * (gap is at_threshold)}." for gap in named)
    return Remark(
        "warning",
        headline,
        sentences(
            *details, more, "That is more than chance explains. It shows a gap, not its cause."
        ),
        how=InPython("See every subgroup with report.breakdown()."),
    )


def _in_words(sweep: ThresholdSweep, gap: Gap) -> str:
    title, where = sweep.task.title(gap.metric), f"is {quoted(gap.subgroup.name)}"
    if gap.subgroup.is_pool:
        where = f"has a value that under {MIN_ROWS} rows share"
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
        sentences(also, "The model could fail some of them unnoticed."),
        how=Sentences(
            "Merge them into larger ones, or judge more rows.",
            InPython(
                "If they are dates, convert them with pandas.to_datetime.",
                otherwise=("If they are dates, pass their ", Keyword("date_format"), "."),
            ),
            ("If they name who a row belongs to, pass them as ", Keyword("groups"), "."),
        ),
    )


def skill_changed(study: Study) -> Remark | None:
    """Warn if ROC AUC or balanced accuracy has fallen over time, by the test of `Changes`."""
    metric = skill_metric(study)
    for partition in timelines(study):
        changes = _changes(partition, skill_by_period(study, partition)[:, None])
        fell = changes.before - changes.during >= REAL_FALL - TOLERANCE
        # Only a fall counts, so the two-sided test may spend twice alpha.
        if found := changes.clearest(fell, 2 * _alpha(study), partition.degrees_of_freedom):
            write = decimal if metric == "roc_auc" else percent
            before, during = write(changes.before[found]), write(changes.during[found])
            return Remark(
                "warning",
                f"The model does worse {_when(partition, changes, found[0])}: "
                f"{study.task.noun(metric)} is {during}, down from an average of "
                f"{before} before.",
                f"That is the clearest fall along {quoted(partition.name)}. It is more than chance "
                "explains, and the mix of classes does not move this figure.",
            )
    return None


def class_mix_changed(study: Study) -> Remark | None:
    """Note that some class's share of the rows has changed over time."""
    classes, positive = study.ranked_classes, study.dataset.classes.positive
    for partition in timelines(study):
        counts = partition.by_period(study.undeferred_threshold)
        shares = Estimate.stack([_class_shares(period)[classes, 0] for period in counts])
        changes = _changes(partition, shares)
        odds = changes.during * (1 - changes.before), changes.before * (1 - changes.during)
        moved = np.maximum(*odds) >= NEW_MIX * np.minimum(*odds)
        if found := changes.clearest(moved, _alpha(study), partition.degrees_of_freedom):
            name = quoted(study.dataset.classes.names[classes[found[1]]])
            moves = "accuracy" if positive is None else "accuracy and precision"
            return Remark(
                "note",
                f"The share of {name} is {_moved(partition, changes, found)}.",
                f"That moves {moves} even where the model is as good as it was.",
            )
    return None


def moved_at_threshold(sweep: ThresholdSweep) -> str:
    """Return a sentence if a gap metric, such as recall, has changed over time, or else "".

    That can happen with no loss of skill, when the scores drift past the threshold.
    """
    names = sweep.task.gaps
    for partition in timelines(sweep.study):
        counts = partition.by_period(sweep.current)
        figures = Estimate.stack(
            [Estimate.stack([period[n][0] for n in names]) for period in counts]
        )
        changes = _changes(partition, figures)
        moved = np.abs(changes.during - changes.before) >= WIDE_GAP - TOLERANCE
        if found := changes.clearest(moved, _alpha(sweep.study), partition.degrees_of_freedom):
            title = sweep.task.title(names[found[1]])
            where = sweep.threshold_in_words(" at {}")
            return f"{title}{where} is {_moved(partition, changes, found)}."
    return ""


def timelines(study: Study) -> list[Partition]:
    """List the columns that have periods to compare."""
    return [partition for partition in study.partitions.tested if len(partition.periods) > 1]


def _alpha(study: Study) -> float:
    """Share the level of significance between the columns of dates (Bonferroni)."""
    return SIGNIFICANCE / len(timelines(study))


def _changes(partition: Partition, by_period: Estimate) -> Changes:
    """Test estimates of shape (periods, figures), with each period counting by its weight."""
    weights = np.array([period.counter.dataset.total.weight for period in partition.periods], float)
    return Changes.of(by_period, ratio(weights, weights.sum()))


def _moved(partition: Partition, changes: Changes, found: tuple[int, int]) -> str:
    before, during = float(changes.before[found]), float(changes.during[found])
    places = places_apart(before, during, int(min(before, during) < 0.05))
    return (
        f"{percent(during, places)} {_when(partition, changes, found[0])}, "
        f"{'up' if during > before else 'down'} from {percent(before, places)} before"
    )


def _class_shares(metrics: Metrics) -> Estimate:
    support = metrics.confusion.support
    return metrics.share_of_truth(support, metrics.confusion.total - support)


def _when(partition: Partition, changes: Changes, run: int) -> str:
    periods = partition.periods
    first, last = (periods[ends[run]] for ends in (changes.first, changes.last))
    if last is periods[-1]:
        return f"from {first.name} on" if first is not last else f"in the last period, {first.name}"
    return f"in {first.name}" if first is last else f"from {first.name} to {last.name}"
