"""Each fold of a cross-validation, beside its score on the training rows."""

import pandas as pd

from accviz._analyses.sweep import ThresholdSweep
from accviz._blocks import Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import NumberSeries
from accviz._metrics.table import METRICS
from accviz._panels.applicability import NotApplicable
from accviz._text.wording import decimal

# Leave-one-out has as many folds as rows. More dots than this only cover each other.
MAX_DOTS = 100

NO_FOLDS = NotApplicable(
    "folds", "needs a cross-validated report.", "Build it with Report.from_cv."
)


def why_not(sweep: ThresholdSweep) -> NotApplicable | None:
    """Return the reason why this report has no folds, or None if it has them."""
    return NO_FOLDS if sweep.dataset.origin.folds is None else None


def dataframe(sweep: ThresholdSweep) -> pd.DataFrame:
    """Return one row per fold."""
    if (folds := sweep.dataset.origin.folds) is None:
        raise NO_FOLDS.as_error()
    return folds.copy()


def section(sweep: ThresholdSweep) -> Section:
    """Show one dot per fold, for each metric that some fold has."""
    folds, rows = dataframe(sweep), []
    for name in (column.removeprefix("test_") for column in folds.filter(regex="^test_").columns):
        test, train = folds[f"test_{name}"].dropna(), folds[f"train_{name}"].dropna()
        if len(test) and len(train):
            gap = decimal(train.mean() - test.mean(), 3)
            dots = test if len(test) <= MAX_DOTS else test.drop_duplicates()
            row = Interval(
                METRICS[name].title,
                NumberSeries(test.mean()),
                text=f"{decimal(test.mean(), 3)} ± {decimal(test.std(ddof=0), 3)}",
                caption=f"training {'' if gap.startswith('-') else '+'}{gap}",
                tick=NumberSeries(train.mean()),
                samples=dots.round(6).head(MAX_DOTS).tolist(),
            )
            rows.append(row)
    question = (
        "Does it hold from fold to fold? Dot: one fold, using the model’s own predictions. "
        "Tick: training rows."
    )
    return Section("Folds", question, Intervals(rows, is_zoomed=True, key="folds"))
