"""`compare` and `Comparison`: several reports on the same rows, side by side."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, overload

import pandas as pd

from accviz._analyses.comparison import ComparedModel, PairedComparison
from accviz._analyses.findings.comparison import comparison_verdict
from accviz._analyses.study import Study
from accviz._errors import InputError
from accviz._files import PathLike, write_atomically
from accviz._formats.pickles import read_report_state, report_state
from accviz._panels.comparison import page_content, text_content
from accviz._render.html import Document, Snapshot
from accviz._render.page_data import without_slider
from accviz._render.text import summarize
from accviz._report import Report


def compare(reports: Mapping[str, Report]) -> Comparison:
    """Compare two or more reports on the same rows, each at its threshold as it now stands.

    Parameters
    ----------
    reports : mapping of str to Report
        Each model's name and report. Multiclass reports are compared with nothing deferred.

    Examples
    --------
    >>> import accviz
    >>> y = [0, 1] * 20
    >>> both = accviz.compare({"old": accviz.Report(y, [0] * 40), "new": accviz.Report(y, y)})
    >>> both.pairs()[["a", "b", "fixed", "broken", "difference"]]
         a    b  fixed  broken  difference
    0  old  new     20       0         0.5
    """
    return Comparison(reports)


class Comparison:
    """What `compare` gives. It displays and exports as a `Report` does."""

    def __init__(self, reports: Mapping[str, Report]) -> None:
        if not isinstance(reports, Mapping) or len(set(map(str, reports))) < max(len(reports), 2):
            raise InputError(
                "reports must name two or more reports, each differently, "
                'as in compare({"old": old, "new": new}).'
            )
        for name, report in reports.items():
            if not isinstance(report, Report):
                raise InputError(
                    f"reports[{name!r}] is a {type(report).__name__}. Make a Report of it first."
                )
        views = {str(name): report._view for name, report in reports.items()}
        self._paired = PairedComparison.of(
            [ComparedModel.of(name, view.study, view.threshold) for name, view in views.items()]
        )

    def metrics(self) -> pd.DataFrame:
        """Give a row a metric and a column a model, with NaN where a model lacks the metric.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.metrics().loc["accuracy"].to_dict()
        {'old': 0.5, 'new': 1.0}
        """
        columns = {
            model.name: pd.Series(
                {name: float(e.value) for name, e in model.sweep.estimates().items()}
            )
            for model in self._paired.models
        }
        return pd.concat(columns, axis=1, sort=False).rename_axis("metric")

    def pairs(self) -> pd.DataFrame:
        """Give a row for each pair of models.

        Returns
        -------
        pandas.DataFrame
            ``fixed`` counts the rows that ``a`` gets wrong and ``b`` gets right, and ``broken``
            the reverse. ``difference`` is ``b``'s accuracy less ``a``'s, within ``low`` and
            ``high``. ``p_value`` is exact McNemar, and ``p_adjusted`` is Holm's adjustment.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.pairs()["fixed"].tolist()
        [1]
        """
        return pd.DataFrame(
            {
                "a": pair.a.name,
                "b": pair.b.name,
                "fixed": round(float(pair.fixed.rows)),
                "broken": round(float(pair.broken.rows)),
                "difference": float(pair.difference.value),
                "low": float(pair.difference.low),
                "high": float(pair.difference.high),
                "p_value": pair.p_value,
                "p_adjusted": pair.p_adjusted,
            }
            for pair in self._paired.pairs
        )

    @overload
    def to_html(self, path: None = None) -> str: ...
    @overload
    def to_html(self, path: PathLike) -> Path: ...
    def to_html(self, path: PathLike | None = None) -> str | Path:
        """Write one self-contained file and return its path; with no path, return its text.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.to_html()[:15]
        '<!doctype html>'
        """
        text = self._document().file()
        return text if path is None else write_atomically(path, text)

    def snapshot(self) -> Snapshot:
        """Give the page as a notebook output. A comparison always displays this way.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.snapshot()
        Model comparison
        ...
        """
        return Snapshot(self._document())

    def _document(self) -> Document:
        summary = summarize(text_content(self._paired), has_python=False)
        return Document(without_slider(page_content(self._paired)), summary)

    def _repr_html_(self) -> str:
        return self._document().fragment()

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _display_(self) -> object:
        return self.snapshot()._display_()

    def __getstate__(self) -> dict[str, Any]:
        """Copy and pickle the models as reports do, and leave what was worked out behind."""
        sweeps = {model.name: model.sweep for model in self._paired.models}
        return {
            name: report_state(sweep.dataset, sweep.study.given_threshold, sweep.current)
            for name, sweep in sweeps.items()
        }

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        models = []
        for name, own in state.items():
            dataset, given, threshold, _ = read_report_state(own)
            assert threshold is not None
            models.append(ComparedModel.of(name, Study(dataset, given), threshold))
        self._paired = PairedComparison.of(models)

    def __str__(self) -> str:
        return str(summarize(text_content(self._paired)))

    def __repr__(self) -> str:
        return f"<Comparison: {comparison_verdict(self._paired).headline}>"
