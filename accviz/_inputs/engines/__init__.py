"""Count a lazy frame in its own engine, or a batch at a time, and keep only sums by group."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw

from accviz._data.dataset import Dataset
from accviz._inputs.arguments import Arguments, check_options
from accviz._inputs.engines.binning import bin_scores
from accviz._inputs.engines.survey import take_survey
from accviz._inputs.engines.table import open_table
from accviz._inputs.prevalence import at_prevalence


def count_on_engine(
    table: nw.LazyFrame[Any], names: Mapping[str, list[str]], arguments: Arguments
) -> Dataset:
    """Survey the rows, which settles the classes and the grid, and then bin any scores."""
    check_options(arguments)
    opened = open_table(table, names, are_logits=arguments.score_kind == "logit")
    survey = take_survey(opened, replace(arguments, prevalence=None))
    dataset = at_prevalence(survey.dataset, arguments.prevalence)
    if survey.grid is None:
        return dataset
    prevalence = None if dataset.reweighting is None else dataset.reweighting.prevalence
    return at_prevalence(bin_scores(survey, survey.grid, prevalence), prevalence)
