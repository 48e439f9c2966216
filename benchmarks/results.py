"""Set a measurement beside its target, and print such rows as a table."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """One row of a table. `is_met` is None for a figure that has no target."""

    work: str
    target: str
    measured: str
    is_met: bool | None


def at_most(work: str, value: float, limit: float, unit: str, detail: str = "") -> Result:
    """Return a result that is met if `value` is at most `limit`. `unit` includes any space."""
    measured = f"{value:,.{2 if value < 10 else 1}f}{unit}" + (f" ({detail})" if detail else "")
    return Result(work, f"at most {limit:,g}{unit}", measured, value <= limit)


def faster(work: str, ours: float, baseline: float, least: float) -> Result:
    """Return a result that is met if we are at least `least` times as fast as the baseline."""
    ratio = baseline / ours
    measured = f"{ratio:,.1f}× ({duration(ours)} against {duration(baseline)})"
    return Result(work, f"at least {least:g}× as fast", measured, ratio >= least)


def time_ratio(work: str, taken: float, baseline: float, most: float) -> Result:
    """Return a result that is met if the work takes at most `most` times the baseline's time."""
    return at_most(
        work, taken / baseline, most, "×", f"{duration(taken)} against {duration(baseline)}"
    )


def duration(seconds: float) -> str:
    """Return a time as text, in the unit that suits it."""
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def markdown_table(results: Iterable[Result]) -> str:
    """Return a Markdown table with one row per result."""
    outcomes = {True: "met", False: "**missed**", None: ""}
    rows = [f"| {r.work} | {r.target} | {r.measured} | {outcomes[r.is_met]} |" for r in results]
    return "\n".join(["| Work | Target | Measured | Outcome |", "|---|---|---|---|", *rows])
