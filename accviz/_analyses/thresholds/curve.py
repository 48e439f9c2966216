"""Count at any number of thresholds, in any order, a run at a time so that memory stays small."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from accviz._analyses.study import Study
from accviz._arrays import CHUNK, Floats, Integers, chunks
from accviz._counts.binary import BinaryCounter
from accviz._counts.sorted_scores import SortedScores, rising_order
from accviz._errors import InputError
from accviz._metrics.table import Metrics
from accviz._threads import in_parallel

# Thresholds × classes. So many take about half a minute.
MAX_COUNTS = 200_000_000

# Where each run costs a pass over the rows, it takes so many of those.
LONG_RUN = 1 << 22

# Gives the positions of some of the thresholds, and the metrics there.
Run: TypeAlias = Callable[[], tuple[Integers | slice, Metrics]]


def curve_runs(study: Study, thresholds: Floats) -> Iterator[Run]:
    """Share the thresholds out among runs, which are yet to be counted."""
    n_classes, counter = len(study.dataset.classes), study.counter
    if len(thresholds) * n_classes > MAX_COUNTS:
        raise InputError(
            "thresholds",
            f"holds {len(thresholds):,} values, each to be counted for {n_classes:,} "
            f"{study.task.class_nouns[1]}.",
            f"Pass at most {MAX_COUNTS // n_classes:,}, or leave it out for the slider's stops.",
        )
    order = rising_order(thresholds)
    if isinstance(counter, BinaryCounter):
        return _binary_runs(counter, thresholds, order)

    def at(run: slice) -> tuple[Integers, Metrics]:
        return order[run], study.metrics(thresholds[order[run]])

    return (partial(at, run) for run in chunks(len(order), n_classes, LONG_RUN))


def _binary_runs(counter: BinaryCounter, thresholds: Floats, order: Integers) -> Iterator[Run]:
    """Search in rising order, which is quick, and put only the ranks back in the order given."""
    cuts = counter.cuts(thresholds.take(order))

    def ranks_in(part: SortedScores) -> Integers:
        ranks = np.empty_like(order)
        ranks[order] = part.rank(cuts)
        return ranks

    missed, passed = in_parallel(ranks_in, counter.ranking.parts, len(order))

    def at(run: slice) -> tuple[slice, Metrics]:
        counts = counter.confusion_at_ranks(missed[run], passed[run])
        return run, Metrics(counter.dataset, replace(counts, thresholds=thresholds[run]))

    return (partial(at, run) for run in chunks(len(order), 2, CHUNK))
