"""Read a `by` that is passed to `breakdown` or `table`, after the reports were built."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from accviz._data.dataset import Dataset, Subgroups
from accviz._errors import InputError, suggestion
from accviz._inputs.alignment import indexes_disagree, user_index
from accviz._inputs.columns.by import read_by
from accviz._text.phrases import Keyword


def read_own_or_later_by(by: Any, dataset: Dataset) -> tuple[Subgroups, ...]:
    """Read `by`, in which a name may also be that of one of the report's own columns of `by`."""
    features = dataset.require_rows("by").features
    own = {str(column.name): column for column in dataset.subgroups}
    items = [by] if isinstance(by, str) else by
    # A list that is as long as the rows is a column of text.
    is_short_list = isinstance(items, list | tuple) and len(items) < len(dataset.true)
    if not (own and is_short_list and all(map(_is_name, items))):
        return read_later_by(by, [dataset])
    names = [item if isinstance(item, str) else "+".join(item) for item in items]
    columns: list[Subgroups] = []
    for item, name in zip(items, names, strict=True):
        if name not in own and features is None:
            raise InputError(
                "by", f"names {name!r}, which the report lacks.", suggestion(name, own)
            )
        columns += [own[name]] if name in own else read_later_by([item], [dataset])
    return tuple(columns)


def _is_name(item: object) -> bool:
    """Return whether an item of `by` is a name, or a list of names to cross."""
    parts = item if isinstance(item, list | tuple) else [item]
    return all(isinstance(part, str) for part in parts)


def read_later_by(by: Any, datasets: Sequence[Dataset]) -> tuple[Subgroups, ...]:
    """Read `by`, and check that it pairs with the rows, which all these datasets share.

    It may name a feature of any of them.
    """
    dataset, origin = datasets[0], datasets[0].origin
    rows, *others = every = [one.require_rows("breakdown(by)") for one in datasets]
    if others:
        tables = [one.features.reset_index(drop=True) for one in every if one.features is not None]
        features = pd.concat(tables, axis=1) if tables else None
        rows = replace(
            rows,
            index=user_index((one.index for one in every), len(rows.index)),
            features=None if features is None else features.loc[:, ~features.columns.duplicated()],
        )
    if rows.places is None and (origin.dropped or origin.given) and not isinstance(by, str):
        raise InputError(
            "by",
            "cannot be paired with the rows of this report, because an earlier release saved the "
            "report with only a selection of its rows.",
            ("Name a feature, or build the report again with ", Keyword("by"), "."),
        )
    is_indexed = isinstance(by, pd.Series | pd.DataFrame) and rows.places is None
    if is_indexed and len(by) == len(rows.index) and indexes_disagree(rows.index, by.index):
        cause = "has a different index from the report's rows, but rows are paired by position."
        raise InputError(
            "by",
            cause,
            "Put it in the order of the report's rows. If it already is, pass by.to_numpy().",
        )
    return read_by(by, rows, dataset.weights)
