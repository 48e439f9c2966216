"""`CheckResult`: what `check` gives, for an `assert` or a pull request."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd

from accviz._findings.requirements import CheckOutcome, Judged
from accviz._formats.record import strict_json
from accviz._metrics.table import METRICS
from accviz._render.markdown import check_as_markdown
from accviz._render.text import TextTable
from accviz._text.terminal import printable
from accviz._text.wording import NOT_AVAILABLE, counted, decimal, percent, quoted

DECIMALS, MOST_DECIMALS = 3, 8


class CheckResult:
    """True only if every requirement passes.

    Examples
    --------
    >>> from accviz import Report
    >>> result = Report([0, 1] * 20, [0, 1] * 17 + [0, 0] * 3).check("recall >= 0.8")
    >>> bool(result), result.table["outcome"].tolist()
    (False, ['unsure'])
    """

    def __init__(self, outcome: CheckOutcome, first_model: str | None = None) -> None:
        self._judged, self._first_model = outcome.judged, first_model
        self._classes, self._doubts = outcome.classes, outcome.doubts
        self._coverage = outcome.coverage

    @property
    def table(self) -> pd.DataFrame:
        """A row a requirement: its ``value``, ``low``, ``high`` and ``outcome``.

        A comparison adds ``model``, two classes add ``pos_label``, and input that is in doubt adds
        ``reason``.
        """
        rows = [
            (each.requirement.text, float(each.value), each.low, each.high, each.outcome)
            for each in self._judged
        ]
        table = pd.DataFrame(rows, columns=["requirement", "value", "low", "high", "outcome"])
        if self._first_model is not None:
            table["model"] = [each.model for each in self._judged]
        if self._classes.positive is not None:
            table["pos_label"] = self._classes.pos_label
        if self._doubts:
            table["reason"] = self._reason()
        return table

    def to_markdown(self) -> str:
        """Give the outcomes as a table in Markdown. Of too many, passes are left out first."""
        table = self._as_text()
        by_outcome = sorted(table.rows, key=lambda row: row[-1] == "pass")
        return check_as_markdown(table, replace(table, rows=by_outcome))

    def _records(self) -> list[dict[str, Any]]:
        """Return the table as strict JSON, with money rounded as it is in a report's record."""
        records = self.table.to_dict("records")
        for record, judged in zip(records, self._judged, strict=True):
            if judged.requirement.metric:
                record.update(zip(("value", "low", "high"), judged.shown, strict=True))
            else:
                record["warnings"] = judged.warnings
        return list(map(strict_json, records))

    def __bool__(self) -> bool:
        return all(each.outcome == "pass" for each in self._judged)

    def __str__(self) -> str:
        return str(self._as_text())

    def __repr__(self) -> str:
        """Say what went wrong in one line, which is all that a failed `assert` shows."""
        faults = [
            f"{each.outcome}: {self._subject(each)} is {value}{ends and f' ({ends})'}"
            for each in self._judged
            if each.outcome != "pass"
            for value, ends in [_figures(each)]
        ]
        faults += [f"nothing passes while {self._reason()}"] * bool(self._doubts)
        return printable(f"<CheckResult {'; '.join(faults) or 'pass'}>")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _as_text(self) -> TextTable:
        outcomes = [each.outcome for each in self._judged]
        title = f"Check {'passed' if self else 'not passed'}: {outcomes.count('pass')} of "
        title += f"{counted(len(outcomes), 'requirement')} met"
        if self._coverage < 1:
            title += f", on the {percent(self._coverage)} of rows that the floor accepts"
        if self._doubts:
            title += f", since {self._reason()}"
        elif "unsure" in outcomes:
            title += f", and the rows are too few to be sure of {outcomes.count('unsure')}"
        rows = [[self._subject(each), *_figures(each), each.outcome] for each in self._judged]
        positive = self._classes.roles.get("positive")
        corner = "" if positive is None else f"Positive class {quoted(positive)}"
        return TextTable(title, [corner, "Value", "95% interval", "Outcome"], rows)

    def _reason(self) -> str:
        return " and ".join(f"{doubt.cause} ({doubt.code})" for doubt in self._doubts)

    def _subject(self, judged: Judged) -> str:
        text = judged.requirement.text
        if judged.model is None or not judged.requirement.metric:
            return text if judged.model is None else f"{text} for “{judged.model}”"
        return f"from “{self._first_model}” to “{judged.model}”, change in {text}"


def _figures(judged: Judged) -> tuple[str, str]:
    """Write a value and its interval, finely enough to show on which side of the limit each is."""
    requirement, numbers = judged.requirement, judged.shown
    if not requirement.metric:
        return ", ".join(judged.warnings) or "none", ""
    if math.isnan(judged.value):
        return NOT_AVAILABLE, ""
    places = 0 if METRICS[requirement.metric].is_count or abs(judged.value) >= 1000 else DECIMALS
    while places < MOST_DECIMALS and any(
        requirement.is_met_by(each) != requirement.is_met_by(round(each, places))
        for each in numbers
    ):
        places += 1
    value, low, high = (decimal(x, places) if math.isfinite(x) else str(x) for x in numbers)
    return value, "" if math.isnan(judged.low) else f"{low} to {high}"
