"""Count a lazy frame in its own engine (Polars, DuckDB, Dask or Spark), and fetch only sums.

`table.py` selects the columns. `survey.py` makes the first pass, which settles the classes and
the grid of thresholds. `binning.py` makes the later passes, which count the scores in the bins
of that grid. The result is a `Dataset` of aggregated rows, each with a count.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from accviz._data.dataset import Dataset
from accviz._inputs.arguments import Arguments, check_options
from accviz._inputs.columns.by_forms import PartPositions
from accviz._inputs.engines.binning import bin_scores
from accviz._inputs.engines.queries import Lazy
from accviz._inputs.engines.survey import take_survey
from accviz._inputs.engines.table import open_table
from accviz._inputs.prevalence import at_prevalence


def count_on_engine(
    frame: Lazy, names: Mapping[str, list[str]], by_positions: PartPositions, arguments: Arguments
) -> Dataset:
    """Return the dataset of a lazy frame.

    `names` holds the frame's columns for each argument. `by_positions` says which of those of `by`
    make up each column of subgroups.
    """
    check_options(arguments)
    table = open_table(frame, names, by_positions, are_logits=arguments.score_kind == "logit")
    survey = take_survey(table, arguments)
    # Refuse a prevalence that the labels rule out before the frame is read again. Whether the
    # scores contradict their column's name can be checked only once they are binned.
    classes = replace(survey.labels.classes, positive_is_by_score_name=False)
    reweighted = at_prevalence(replace(survey.labels, classes=classes), arguments.prevalence)
    if survey.grid is None:
        return reweighted
    prevalence = None if reweighted.reweighting is None else reweighted.reweighting.prevalence
    return at_prevalence(bin_scores(survey, survey.grid, prevalence), prevalence)
