"""How often the true class is among the first k guesses."""

import numpy as np

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Message, Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._text.wording import percent

MAX_GUESSES = 10
QUOTED_GUESSES = (1, 2, 3, 5)
# A chart of fewer points would only repeat the sentence under it.
MIN_POINTS = 3


def section(sweep: ThresholdSweep) -> Section | None:
    """Show how accuracy rises with the guesses allowed, for as long as it does."""
    if sweep.study.top_k is None:
        return None
    # The last is left out, since as many guesses as there are classes cannot miss.
    top_k = sweep.study.top_k[:-1][:MAX_GUESSES]
    top_k = top_k[: top_k.argmax() + 1]
    if len(top_k) == 1:  # which is plain accuracy
        return None
    texts = {k: percent(share, 1) for k, share in enumerate(top_k, 1)}
    xs = NumberSeries((np.arange(len(top_k)) + 0.5) / len(top_k))
    line = Line(xs, NumberSeries(top_k), dots=[f"Top-{k}: {text}" for k, text in texts.items()])
    labels = list(map(str, texts))
    chart = Curves("Guesses allowed", "Accuracy", [line], x_labels=labels, is_zoomed=True)
    return Section(
        "Top-k accuracy",
        "Is the truth among its first guesses? On all rows, whatever the threshold.",
        chart if len(top_k) >= MIN_POINTS else None,
        [Message(" · ".join(f"Top-{k} {texts[k]}" for k in QUOTED_GUESSES if k in texts))],
    )
