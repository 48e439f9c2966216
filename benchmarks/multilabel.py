"""A new multilabel `Report` and its export, against the first release; best of three.

Then how the search for the best macro F1 grows with the labels, on 5,000 rows.
"""

from collections.abc import Iterator
from functools import partial

from benchmarks import samples
from benchmarks.release import RELEASE, now_and_in_release
from benchmarks.results import Result, faster, time_ratio
from benchmarks.samples import Sample, Scale
from benchmarks.timing import best_seconds, side_by_side


def measure(scale: Scale) -> Iterator[Result]:
    for rows, labels in ((scale.rows(100_000), 20), (scale.rows(20_000), 527)):
        (ours, stops), (old, old_stops) = now_and_in_release(_export, rows, labels)
        yield faster(f"Export, {rows:,} × {labels}", ours, old, least=4)
        yield Result("Its stops", f"{RELEASE}'s {old_stops}", str(stops), stops >= old_stops)
    searches = (partial(_best_f1, samples.multilabel(5000, labels)) for labels in (500, 50))
    work = '`best_threshold("f1_macro")`, from 50 to 500 labels'
    yield time_ratio(work, *side_by_side(*searches), most=15)


def _export(rows: int, labels: int) -> tuple[float, int]:
    sample = samples.multilabel(rows, labels)
    return best_seconds(sample.page), len(sample.report().threshold_curve())


def _best_f1(sample: Sample) -> None:
    sample.report().best_threshold("f1_macro")
