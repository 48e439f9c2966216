"""The low-confidence slices, of which the reader chooses one."""

from collections.abc import Sequence
from dataclasses import dataclass

from accviz._blocks.charts import Interval
from accviz._blocks.message import Message
from accviz._blocks.series import NumberSeries, TextSeries


@dataclass(frozen=True)
class Slice:
    """The least sure `share` of the rows, with all that the page shows once it is chosen."""

    share: float
    # The share that it really holds, as a percentage. Slices of the same rows have the same.
    size: TextSeries
    rest_size: TextSeries  # empty where no row is left
    accuracy: Interval  # a size follows each title
    rest: Interval
    messages: Sequence[Message]
    bands: Sequence[tuple[NumberSeries, NumberSeries]]  # its ends on each of the slider's axes


@dataclass(frozen=True)
class Slices:
    """Slices from the smallest, as dots on one scale."""

    slices: Sequence[Slice]
