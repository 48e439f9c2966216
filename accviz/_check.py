"""`CheckResult`: what `check` returns, for an `assert` or a pull request."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from accviz._findings.requirements.outcomes import CheckOutcome, RequirementResult
from accviz._formats.record import strict_json
from accviz._metrics.table import METRICS
from accviz._render.markdown import check_as_markdown
from accviz._render.text import TextTable
from accviz._text.terminal import printable
from accviz._text.wording import NOT_AVAILABLE, counted, decimal, percent, quoted

# A figure gets more decimals than the usual where rounding would carry it across its limit.
DECIMALS, MAX_DECIMALS = 3, 8
# A star can stand for a thousand classes. The text and a failed `assert` list this many rows.
MAX_ROWS_IN_TEXT, MAX_ROWS_IN_REPR = 50, 8


class CheckResult:
    """The result of ``check``. It is true only if every requirement passes, and prints as a table.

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
        self._coverage, self._units = outcome.coverage, outcome.units
        self._least_covered = outcome.least_covered

    @property
    def table(self) -> pd.DataFrame:
        """A DataFrame of each ``requirement`` with its ``value``, ``low``, ``high``, ``outcome``.

        The outcome is "pass", "fail" or "unsure". A comparison adds the column ``model``, a binary
        task adds ``pos_label``, and a suspected input error adds ``reason``.
        """
        rows = [
            (judged.requirement.text, float(judged.value), judged.low, judged.high, judged.outcome)
            for judged in self._judged
        ]
        table = pd.DataFrame(rows, columns=["requirement", "value", "low", "high", "outcome"])
        if self._first_model is not None:
            table["model"] = [judged.model for judged in self._judged]
        if self._classes.positive is not None:
            table["pos_label"] = self._classes.pos_label
        if self._doubts:
            table["reason"] = self._reason()
        return table

    def to_markdown(self) -> str:
        """Return the outcomes as a Markdown table. If it is too long, passes are left out first."""
        return check_as_markdown(self._table_of(self._judged), self._table_of(self._worst_first))

    @property
    def _worst_first(self) -> list[RequirementResult]:
        order = ("fail", "unsure", "pass")
        return sorted(self._judged, key=lambda judged: order.index(judged.outcome))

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
        return all(judged.outcome == "pass" for judged in self._judged)

    def __str__(self) -> str:
        return "\n".join(filter(None, [str(self._as_text()), self._how_to_be_sure()]))

    def _how_to_be_sure(self) -> str:
        """Point to `rows_needed` for the first requirement that more rows could settle."""
        for judged in self._judged if self._units and not self._doubts else ():
            is_of_whole = judged.requirement.selector is None
            if (
                judged.outcome == "unsure"
                and is_of_whole
                and 0 < (width := judged.high - judged.low) < math.inf
            ):
                half = float(f"{width / 4:.1g}")
                call = f'rows_needed("{judged.requirement.metric}", half_width={half:g})'
                return f"The report's {call} says how many {self._units} would narrow it."
        return ""

    def __repr__(self) -> str:
        """Say what went wrong in one line, which is all that a failed `assert` shows."""
        failures = [
            f"{_outcome_in_words(judged)}: {self._subject(judged)} is {value}"
            f"{interval and f' ({interval})'}"
            for judged in (
                self._judged if len(self._judged) <= MAX_ROWS_IN_REPR else self._worst_first
            )
            if judged.outcome != "pass"
            for value, interval in [_format_estimate(judged)]
        ]
        if len(failures) > MAX_ROWS_IN_REPR:
            failures[MAX_ROWS_IN_REPR:] = [f"and {len(failures) - MAX_ROWS_IN_REPR:,} more"]
        failures += [f"nothing passes while {self._reason()}"] * bool(self._doubts)
        return printable(f"<CheckResult {'; '.join(failures) or 'pass'}>")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _as_text(self) -> TextTable:
        if len(self._judged) <= MAX_ROWS_IN_TEXT:
            return self._table_of(self._judged)
        table = self._table_of(self._worst_first[:MAX_ROWS_IN_TEXT])
        return replace(table, title=f"{table.title} (the worst {MAX_ROWS_IN_TEXT} are listed)")

    def _table_of(self, listed: Sequence[RequirementResult]) -> TextTable:
        outcomes = [judged.outcome for judged in self._judged if not judged.is_unasked]
        title = f"Check {'passed' if self else 'not passed'}: {outcomes.count('pass')} of "
        title += f"{counted(len(outcomes), 'requirement')} met"
        if self._coverage < 1:
            title += (
                f", on the {percent(self._coverage)} of rows that the confidence threshold accepts"
            )
            if self._least_covered is not None:
                name, share = self._least_covered
                title += f" ({percent(share)} of {quoted(name)})"
        if self._doubts:
            title += f", since {self._reason()}"
        elif "unsure" in outcomes:
            title += f", and {outcomes.count('unsure')} cannot be decided on so few rows"
        if unasked := next((j.requirement for j in self._judged if j.is_unasked), None):
            lost = f"a class is lost. To accept that, require {f'{unasked.text} >= -1'!r} too"
            title += f", but {lost if unasked.metric else 'a model misses the goal'}"
        rows = [
            [self._subject(judged), *_format_estimate(judged), _outcome_in_words(judged)]
            for judged in listed
        ]
        positive = self._classes.roles.get("positive")
        corner = "" if positive is None else f"Positive class {quoted(positive)}"
        return TextTable(title, [corner, "Value", "95% interval", "Outcome"], rows)

    def _reason(self) -> str:
        """Return why the input is in doubt, with the code of each warning."""
        return " and ".join(f"{doubt.cause} ({doubt.code})" for doubt in self._doubts)

    def _subject(self, judged: RequirementResult) -> str:
        """Return a requirement's text, with the models that it is about in a comparison."""
        text = judged.requirement.text
        if judged.model is None:
            return text
        if not judged.requirement.metric:
            return f"{text} for “{judged.model}”"
        return f"from “{self._first_model}” to “{judged.model}”, change in {text}"


def _outcome_in_words(judged: RequirementResult) -> str:
    """Return an outcome, with its reason where the interval alone would not give it."""
    if judged.is_unasked and judged.requirement.metric:
        return "fail, class lost"
    if judged.is_reversed:
        better, sign = ("lower", "<=") if judged.requirement.limit < 0 else ("higher", ">=")
        return f"fail, since {better} is better: require {sign} {-judged.requirement.limit:g}"
    is_guaranteed = judged.is_guaranteed and judged.outcome == "pass"
    return "pass, as guaranteed" if is_guaranteed else judged.outcome


def _format_estimate(judged: RequirementResult) -> tuple[str, str]:
    """Return a value and its interval as text, with enough decimals to compare with the limit."""
    requirement, numbers = judged.requirement, judged.shown
    if not requirement.metric:
        return ", ".join(judged.warnings) or "none", ""
    if math.isnan(judged.value) and math.isnan(judged.low):
        return NOT_AVAILABLE, ""
    metric = METRICS[requirement.metric]
    places = (
        0
        if metric.is_count or abs(judged.value) >= (100 if metric.is_money else 1000)
        else DECIMALS
    )
    while places < MAX_DECIMALS and any(
        requirement.is_met_by(number) != requirement.is_met_by(round(number, places))
        for number in numbers
    ):
        places += 1
    value, low, high = (str(x) if math.isinf(x) else decimal(x, places) for x in numbers)
    return value, "" if math.isnan(judged.low) else f"{low} to {high}"
