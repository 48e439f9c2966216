"""Find the classes whose recall falls within one subgroup.

Such a fall can hide from both tests of `changes`: the other subgroups dilute it in the class's
recall, and the other classes dilute it in the subgroup's leading metric.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.changes import (
    BROKEN,
    FIXED,
    WIDE_LOSS,
    ClassChange,
    SubgroupChange,
    outcomes_of,
    recalls_before_and_after,
    resampled_recall_variance,
    tally_by_class,
)
from accviz._analyses.comparison.differences import design_for
from accviz._analyses.comparison.models import ComparedModel
from accviz._analyses.subgroups.partition import Partition, Subgroup
from accviz._arrays import Mask
from accviz._data.tally import TOLERANCE, Tally
from accviz._stats.design import SamplingDesign
from accviz._stats.distributions import SIGNIFICANCE
from accviz._stats.paired import (
    PairedTest,
    mcnemar_p_value,
    mcnemar_test,
    more_cautious_of,
    paired_t_test,
)

# On fewer rows McNemar's exact test cannot give p < 0.05. Counting such tests in the correction
# would only weaken the others.
FEWEST_TESTED_ROWS = 6


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassInSubgroupChange(SubgroupChange):
    """The change in one class's recall in one subgroup. `position` is as in `ClassChange`."""

    position: int


def class_regressions_in_subgroups(
    comparison: PairedComparison, partitions: Sequence[Partition], classes: Sequence[ClassChange]
) -> list[ClassInSubgroupChange]:
    """Return each large and significant fall in the recall of one class in one subgroup.

    Only large falls are tested, but Bonferroni's correction counts every challenger, subgroup and
    class with enough rows. `classes` are the changes over all rows. A class that has regressed
    there is not reported again, and a class that is exempt there is exempt here too.
    """
    first, *challengers = comparison.models
    subgroups = [(part, subgroup) for part in partitions for subgroup in part.subgroups]
    if not subgroups:
        return []
    dataset, outcomes = first.sweep.dataset, outcomes_of(first, first)
    sizes = (tally_by_class(dataset, outcomes, subgroup.rows).sum() for _, subgroup in subgroups)
    n_tests = len(challengers) * sum(int(_has_enough_rows(size).sum()) for size in sizes)
    changes = (
        change
        for model in challengers
        for change in _large_falls(comparison, model, subgroups, classes, n_tests)
    )
    return [change for change in changes if change.is_regression]


def _has_enough_rows(total: Tally) -> Mask:
    return np.asarray(total.rows > FEWEST_TESTED_ROWS - 0.5)  # repeated folds give fractions


def _large_falls(
    comparison: PairedComparison,
    model: ComparedModel,
    subgroups: Sequence[tuple[Partition, Subgroup]],
    classes: Sequence[ClassChange],
    n_tests: int,
) -> Iterator[ClassInSubgroupChange]:
    """Yield one challenger's large falls that are significant if its threshold is fixed."""
    first = comparison.models[0]
    design, outcomes = design_for(first, model, "recall"), outcomes_of(first, model)
    is_skipped = np.array(
        [c.is_regression or c.was_only_answer for c in classes if c.model is model]
    )
    for partition, subgroup in subgroups:
        cells = tally_by_class(first.sweep.dataset, outcomes, subgroup.rows)
        before, after = recalls_before_and_after(cells)
        is_large = before - after > WIDE_LOSS - TOLERANCE
        positions = np.flatnonzero(is_large & _has_enough_rows(cells.sum()) & ~is_skipped)
        if not len(positions):
            continue
        p_values = mcnemar_p_value(design, cells[FIXED, positions], cells[BROKEN, positions])
        for position in positions[p_values * n_tests < SIGNIFICANCE].tolist():
            of_class = cells[:, position]
            test = _test(comparison, model, design, of_class, position)
            interval = test.interval(SIGNIFICANCE)
            yield ClassInSubgroupChange(
                model=model,
                metric="recall",
                n=float(of_class.sum().rows),
                fixed=float(of_class.rows[FIXED]),
                broken=float(of_class.rows[BROKEN]),
                before=float(before[position]),
                after=float(after[position]),
                low=float(interval.low),
                high=float(interval.high),
                p_value=test.p_value,
                p_adjusted=min(test.p_value * n_tests, 1),
                partition=partition,
                subgroup=subgroup,
                position=position,
            )


def _test(
    comparison: PairedComparison,
    model: ComparedModel,
    design: SamplingDesign,
    by_outcome: Tally,
    position: int,
) -> PairedTest:
    """Test one class's recall in one subgroup, and account for any tuned threshold."""
    total = by_outcome.sum()
    test = mcnemar_test(design, by_outcome[FIXED], by_outcome[BROKEN], total)
    if not (comparison.models[0].is_tuned or model.is_tuned):
        return test
    # Noise in a threshold moves the class's recall in each subgroup about as much as in all rows.
    of_class = resampled_recall_variance(comparison, model, position)
    change, n_rows = test.interval(SIGNIFICANCE), float(total.rows)
    variance = of_class._replace(value=of_class.value + float(change.standard_error) ** 2)
    return more_cautious_of(test, paired_t_test(float(change.value), variance, n_rows, n_rows))
