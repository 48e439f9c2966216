"""Compute metrics at any number of thresholds, in any order, in chunks that keep memory small."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from accviz._analyses.study import Study
from accviz._arrays import CHUNK, Floats, Integers, chunks
from accviz._counts.binary import BinaryCounter
from accviz._counts.sorted_scores import SortedScores, ascending_order
from accviz._errors import InputError
from accviz._metrics.table import Metrics
from accviz._threads import in_parallel

# The limit on thresholds × classes. Counting this many takes about half a minute.
MAX_COUNTS = 200_000_000

# Thresholds × classes in one run, for the tasks where each run costs a pass over the rows.
LONG_RUN = 1 << 22

# The work on one chunk. It returns the positions of its thresholds, and the metrics at them.
Run: TypeAlias = Callable[[], tuple[Integers | slice, Metrics]]


def curve_runs(study: Study, thresholds: Floats) -> Iterator[Run]:
    """Return runs that together cover the thresholds. Each counts its chunk when called."""
    n_classes, counter = len(study.dataset.classes), study.counter
    if len(thresholds) * n_classes > MAX_COUNTS:
        raise InputError(
            "thresholds",
            f"contains {len(thresholds):,} values, each to be counted for {n_classes:,} "
            f"{study.task.class_nouns[1]}.",
            f"Pass at most {MAX_COUNTS // n_classes:,}, or leave it out to use the slider's "
            "positions.",
        )
    order = ascending_order(thresholds)
    if isinstance(counter, BinaryCounter):
        return _binary_runs(counter, thresholds, order)

    def count(run: slice) -> tuple[Integers, Metrics]:
        return order[run], study.metrics(thresholds[order[run]])

    return (partial(count, run) for run in chunks(len(order), n_classes, LONG_RUN))


def _binary_runs(counter: BinaryCounter, thresholds: Floats, order: Integers) -> Iterator[Run]:
    """Return the runs of a binary task, which keep the thresholds in the order given.

    A binary search is much quicker for sorted keys. So the thresholds are ranked among the scores
    in rising `order`, and only those ranks are put back in the order given.
    """
    cuts = counter.cuts(thresholds.take(order))

    def ranks_in(part: SortedScores) -> Integers:
        ranks = np.empty_like(order)
        ranks[order] = part.rank(cuts)
        return ranks

    positive_ranks, negative_ranks = in_parallel(ranks_in, counter.ranking.parts, len(order))

    def count(run: slice) -> tuple[slice, Metrics]:
        counts = counter.confusion_at_ranks(positive_ranks[run], negative_ranks[run])
        return run, Metrics(counter.dataset, replace(counts, thresholds=thresholds[run]))

    return (partial(count, run) for run in chunks(len(order), 2, CHUNK))
