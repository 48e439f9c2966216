"""The classes of a task, and the positions that stand for them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from accviz._arrays import Array, Integers, Label
from accviz._errors import InputError, suggestion


@dataclass(frozen=True)
class Classes:
    """The classes in display order. Everywhere else, a class is its position here."""

    labels: tuple[Label, ...]
    names: tuple[str, ...]
    positive: int | None = None  # where there are two
    declared: bool = False  # whether the user listed them
    columns: tuple[Label, ...] = ()  # the label of each column of scores, as the user had them
    positive_is_named: bool = False  # by pos_label, an estimator or the name of the scores
    # Predictions that are no class. They are numbered on from the classes, and share one column.
    off_list: tuple[Label, ...] = ()
    positive_is_guessed: bool = False  # nothing says which class the user is looking for
    # There was no pos_label, and the positive class is not the last in sorted order. So a threshold
    # from the user could be meant for either class.
    positive_is_turned: bool = False
    positive_is_by_score_name: bool = False  # the scores' name overruled sorted order

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def other(self) -> str:
        """The name of the column for predictions that are no class, or "" where there are none."""
        name = "other" if self.off_list else ""
        while name and (name in self.labels or name in self.names):
            name = f"({name})"
        return name

    @property
    def n_columns(self) -> int:
        """How many columns the predictions fall into."""
        return len(self) + bool(self.off_list)

    @property
    def pos_label(self) -> Label | None:
        """The label of a binary task's positive class."""
        return None if self.positive is None else self.labels[self.positive]

    @property
    def name_of(self) -> dict[Label, str]:
        """The text to show for each label. It is empty for a decision rule that stores no names."""
        return dict(zip(self.labels, self.names, strict=False))

    @property
    def roles(self) -> dict[str, str]:
        """The names of a binary task's "positive" and "negative" class, to fill in a phrase."""
        if self.positive is None:
            return {}
        return {"positive": self.names[self.positive], "negative": self.names[1 - self.positive]}

    def position(self, label: object, argument: str) -> int:
        """Return the position of a label that the user named in `argument`."""
        if np.isscalar(label) and label in self.labels:
            return self.labels.index(label)
        raise InputError(
            argument, f"is {label!r}, which is not a class.", suggestion(label, self.labels)
        )

    def column_of(self, predicted: Integers) -> Integers:
        """Return the column of the confusion matrix that each prediction falls into."""
        return np.minimum(predicted, len(self)) if self.off_list else predicted

    def decode(self, positions: Integers) -> Array:
        """Turn positions back into the user's labels."""
        return label_array(self.labels + self.off_list)[positions]


def label_array(labels: tuple[Label, ...]) -> Array:
    """Hold labels in an array without changing any: NumPy's own text type trims them."""
    array = np.array(labels)
    return array if array.dtype.kind in "biu" else np.array(labels, dtype=object)


def positions_of(labels: Iterable[Label], among: Iterable[Label]) -> list[int]:
    """Return each label's position among other labels, such as those of a matrix's columns."""
    position = {label: i for i, label in enumerate(among)}
    return [position[label] for label in labels]
