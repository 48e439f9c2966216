"""Test each subgroup against the other rows, in a way that their mix of classes does not sway."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from accviz._analyses.subgroups.partition import Partition, Subgroup, metric_names
from accviz._analyses.subgroups.timeline import Timeline
from accviz._analyses.tasks import task_of
from accviz._arrays import Floats
from accviz._counts.interface import Confusion
from accviz._data.dataset import Dataset
from accviz._data.tally import TOLERANCE, ratio
from accviz._metrics.table import Metrics
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.intervals import Estimate, wilson_interval
from accviz._stats.mover import (
    mean_proportion_interval,
    unpaired_z_score,
    weighted_mean,
    weighted_terms,
)
from accviz._stats.shocks import with_more_variance
from accviz._stats.significance import holm_adjusted, two_sided_p_value

# The least gap that is worth a finding: 5 points of a share, or 0.05 of ROC AUC.
WIDE_GAP = 0.05
# A finding names this many gaps, and counts the rest.
MOST_NAMED = 3
# The least share of a subgroup's rows that its comparison on shared classes must cover.
LEAST_SHARED = 0.1


@dataclass(frozen=True)
class Gap:
    """One subgroup against its other rows, in one metric."""

    partition: Partition
    subgroup: Subgroup
    metric: str
    own: float
    others: float
    unexplained: float  # the part of the difference that the mix of labels does not account for
    p_adjusted: float

    @property
    def difference(self) -> float:
        """The subgroup's value less that of the others."""
        return self.own - self.others

    @property
    def is_worse(self) -> bool:
        """Whether the subgroup fares worse than the others."""
        return (self.difference > 0) == (self.metric == "false_positive_rate")


def gap_metrics(dataset: Dataset) -> tuple[str, ...]:
    """List the metrics in which a gap between subgroups is a finding."""
    has_area = "roc_auc" in metric_names(dataset)
    return (*task_of(dataset).gaps, *["roc_auc"] * has_area)


def gaps(partitions: Sequence[Partition], metrics: Sequence[str], threshold: float) -> list[Gap]:
    """Test every subgroup of these columns in these metrics, with Holm's adjustment over them all.

    It also allows for the tests of any subgroups that a partition has pooled for the page.
    """
    tested, p_values, n_pooled = [], [], 0
    for partition in partitions:
        n_hidden = len(partition.unpooled.subgroups) - len(partition.subgroups)
        n_pooled += len(metrics) * max(n_hidden, 0)
        for metric in metrics:
            own, others = _own_and_others(partition, metric, threshold)
            expected = (
                _at_own_mix(partition, others, own, threshold) if metric == "f1_micro" else others
            )
            degrees_of_freedom = partition.degrees_of_freedom
            if len(partition.periods) > 1:
                own, expected, most = _with_shocks(partition, metric, threshold, own, expected)
                degrees_of_freedom = np.minimum(degrees_of_freedom, most)
            z_scores = unpaired_z_score(own, expected)
            p_values += two_sided_p_value(z_scores, degrees_of_freedom).tolist()
            figures = own.value.tolist(), others.value.tolist(), expected.value.tolist()
            tested += [
                Gap(partition, subgroup, metric, mine, theirs, mine - explained, p_adjusted=np.nan)
                for subgroup, mine, theirs, explained in zip(
                    partition.subgroups, *figures, strict=True
                )
            ]
    adjusted = holm_adjusted(np.append(p_values, np.ones(n_pooled))).tolist()
    return [
        replace(gap, p_adjusted=p_value) for gap, p_value in zip(tested, adjusted, strict=False)
    ]


def wide_gaps(partitions: Sequence[Partition], threshold: float) -> list[Gap]:
    """List the gaps that are wide and beyond chance: the worse subgroups first, by p-value."""
    partitions = [partition for partition in partitions if not partition.is_over_time]
    metrics = gap_metrics(partitions[0].counter.dataset) if partitions else ()
    wide = [
        gap
        for gap in gaps(partitions, metrics, threshold)
        if gap.p_adjusted < SIGNIFICANCE and abs(gap.unexplained) >= WIDE_GAP - TOLERANCE
    ]
    return sorted(wide, key=lambda gap: (not gap.is_worse, gap.p_adjusted, -abs(gap.difference)))


def named_gaps(wide: Sequence[Gap]) -> list[Gap]:
    """Choose the gaps that a finding names: the first of each column and metric."""
    first: dict[tuple[str, str], Gap] = {}
    for gap in wide:
        first.setdefault((gap.partition.name, gap.metric), gap)
    return list(first.values())[:MOST_NAMED]


def _own_and_others(
    partition: Partition, metric: str, threshold: float
) -> tuple[Estimate, Estimate]:
    """Estimate a metric of each subgroup and of its other rows: for a period, the earlier ones."""
    if metric == "roc_auc":
        return partition.roc_auc_to_compare, _roc_auc_of_others(partition)
    own, others = partition.own_and_others(threshold)
    if metric != "balanced_accuracy":
        return partition.estimates(metric, own)[:, 0], partition.estimates(metric, others)[:, 0]
    of_own, of_others = zip(*map(_balanced_accuracies, own, others), strict=True)
    return Estimate.stack(of_own), Estimate.stack(of_others)


def _with_shocks(
    partition: Partition, metric: str, threshold: float, own: Estimate, earlier: Estimate
) -> tuple[Estimate, Estimate, float]:
    """Add the shocks of time to both sides, and return their degrees of freedom too."""

    def by_period(part: Partition) -> Estimate:
        if metric == "roc_auc":
            return part.roc_auc_to_compare[: len(part.periods), None]
        return part.estimates(metric, part.by_period(threshold))

    timeline = Timeline.of(partition, by_period)
    shocks, weights = timeline.shocks.variance[:, 0], timeline.weights
    of_earlier = np.nan_to_num(ratio(np.cumsum(weights**2 * shocks), np.cumsum(weights) ** 2))
    none = np.zeros(len(partition.subgroups) - len(weights))  # for rows with no place in time
    return (
        with_more_variance(own, np.append(shocks, none)),
        with_more_variance(earlier, np.concatenate([[0], of_earlier[:-1], none])),
        float(timeline.shock_degrees_of_freedom[0]),
    )


def _balanced_accuracies(own: Metrics, others: Metrics) -> tuple[Estimate, Estimate]:
    """Estimate the balanced accuracy of both sides, on the classes that both have.

    So a subgroup that lacks an easy class is no worse for it. One that shares next to none of its
    rows' classes, as where each department has its own, is compared on all of them.
    """
    mine, theirs = (side.confusion.support.weight[:, 0] for side in (own, others))
    shared = (mine > 0) & (theirs > 0)
    is_shared = mine[shared].sum() >= LEAST_SHARED * mine.sum()
    classes = np.flatnonzero(shared) if is_shared else np.arange(len(mine))

    def mean(side: Metrics) -> Estimate:
        counts, design = side.confusion, side.design
        hits, misses = counts.hits[classes], counts.misses[classes]
        usual = mean_proportion_interval(design, hits, misses)
        sizes = design.sizes_for_mean(hits, misses)
        # With a row or two a class, that interval is too short in the far tail that a test among
        # many reads. One proportion at the mean's effective size, k² / Σ(1/n), has the right skew.
        has_rows = sizes > 0
        size = ratio(has_rows.sum(axis=0) ** 2, np.where(has_rows, ratio(1, sizes), 0).sum(axis=0))
        single = wilson_interval(usual.value, size)
        ends = np.minimum(usual.low, single.low), np.maximum(usual.high, single.high)
        return Estimate(usual.value, *ends)[0]

    return mean(own), mean(others)


def _roc_auc_of_others(partition: Partition) -> Estimate:
    """Average the other subgroups' own ROC AUC, by their weight.

    The ROC AUC of their pooled rows would also gain from their base rates, where those differ.
    """
    whole = partition.unpooled
    sizes = [float(group.counter.dataset.total.weight) for group in whole.subgroups]
    terms = weighted_terms(whole.roc_auc_to_compare, np.divide(sizes, max(sizes)))
    # Each subgroup of the unpooled partition lies in one of this one's.
    inside = partition.column.codes[[group.rows[0] for group in whole.subgroups]]
    own = np.array([np.bincount(inside, term, len(partition.column.values)) for term in terms])
    own = own[:, [group.code for group in partition.subgroups]]
    earlier = np.cumsum(own, axis=1) - own
    later = np.cumsum(own[:, ::-1], axis=1)[:, ::-1] - own
    is_period = np.array([group.is_period for group in partition.subgroups])
    sums = (earlier + later * ~is_period).clip(0)
    return weighted_mean(np.where(sums[0] > TOLERANCE, sums, 0))


def _at_own_mix(
    partition: Partition, others: Estimate, own: Estimate, threshold: float
) -> Estimate:
    """Move the others' micro F1 towards each subgroup's, as far as its mix of labels explains.

    That is indirect standardisation: the others' rates for each label, on the subgroup's labels.
    """
    expected = list(map(_expected_f1, *partition.own_and_others(threshold)))
    low, high = np.sort([own.value, others.value], axis=0)
    shift = np.clip(expected, low, high) - others.value
    return others.map(lambda end: end + shift)


def _expected_f1(own: Metrics, others: Metrics) -> float:
    """Return the micro F1 that a subgroup would have at the others' rates for each label."""
    sizes, flagged = _sizes_and_flagged(own.confusion)
    other_sizes, other_flagged = _sizes_and_flagged(others.confusion)
    rates = ratio(other_flagged, other_sizes)
    hits, false_alarms = np.where(np.isnan(rates), flagged, sizes * rates).sum(axis=1)
    return float(ratio(2 * hits, hits + false_alarms + sizes[0].sum()))


def _sizes_and_flagged(counts: Confusion) -> tuple[Floats, Floats]:
    """Weigh each label's positives and negatives, and the flagged ones among them."""
    positives = counts.support.weight[:, 0]
    sizes = np.array([positives, counts.total.weight[0] - positives])
    return sizes, np.array([counts.hits.weight[:, 0], counts.false_alarms.weight[:, 0]])
