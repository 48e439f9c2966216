"""How often the true class is among the first k guesses."""

import numbers

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._arrays import Floats
from accviz._blocks import Message, Section
from accviz._blocks.charts import Curves, Line
from accviz._blocks.series import NumberSeries
from accviz._errors import InputError
from accviz._text.wording import percent

MAX_GUESSES = 10
QUOTED_GUESSES = (1, 2, 3, 5)
# A chart of fewer points would only repeat the sentence under it.
LEAST_POINTS = 3


def accuracy(study: Study, k: object) -> float:
    """Give the accuracy with `k` guesses."""
    top_k = _accuracies(study)
    if isinstance(k, bool) or not isinstance(k, numbers.Integral) or int(k) < 1:
        raise InputError("k", f"is {k!r}.", f"Pass a whole number from 1 to {len(top_k):,}.")
    return float(top_k[min(int(k), len(top_k)) - 1])


def section(sweep: ThresholdSweep) -> Section | None:
    """Show how accuracy rises with the guesses allowed, for as long as it does."""
    # As many guesses as there are classes cannot miss.
    top_k = _accuracies(sweep.study)[:-1][:MAX_GUESSES]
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
        "Is the truth among its first guesses? On all rows, whatever the floor.",
        chart if len(top_k) >= LEAST_POINTS else None,
        [Message(" · ".join(f"Top-{k} {texts[k]}" for k in QUOTED_GUESSES if k in texts))],
    )


def _accuracies(study: Study) -> Floats:
    if study.top_k is None:
        raise InputError(
            "top_k_accuracy",
            "needs three or more classes, and scores for each.",
            "Pass y_score= with one column a class.",
        )
    return study.top_k
