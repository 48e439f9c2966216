"""A new multilabel `Report` and its export; best of three.

Then how the search for the best macro F1 grows with the labels, on 5,000 rows.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks import samples
from benchmarks.results import Result, duration, time_ratio
from benchmarks.samples import Sample, Scale
from benchmarks.timing import best_seconds, side_by_side


def measure(scale: Scale) -> Iterator[Result]:
    for rows, labels in ((scale.rows(100_000), 20), (scale.rows(20_000), 527)):
        sample = samples.multilabel(rows, labels)
        n_stops = len(sample.report().threshold_curve())
        measured = f"{duration(best_seconds(sample.page))}, {n_stops} stops"
        yield Result(f"Export, {rows:,} × {labels}", "", measured, None)
    searches = (partial(_best_f1, samples.multilabel(5000, labels)) for labels in (500, 50))
    work = '`best_threshold("f1_macro")`, from 50 to 500 labels'
    yield time_ratio(work, *side_by_side(*searches), most=15)


def _best_f1(sample: Sample) -> None:
    sample.report().best_threshold("f1_macro")
