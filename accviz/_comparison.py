"""`compare` and `Comparison`: several reports on the same rows, side by side."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import pandas as pd

from accviz._analyses.comparison import PairedComparison
from accviz._blocks import Chosen
from accviz._check import CheckResult
from accviz._errors import InputError
from accviz._files import PathLike, write_atomically
from accviz._findings.comparison import comparison_verdict
from accviz._findings.doubts import winner_of
from accviz._findings.requirements import judge_comparison, read_requirements
from accviz._formats.pickles import comparison_state, read_comparison_state
from accviz._formats.record import comparison_record, pair_records
from accviz._metrics.table import METRICS
from accviz._panels.comparison import figure_content, page_content, text_content, workload
from accviz._render.html import Document, Snapshot
from accviz._render.markdown import as_markdown
from accviz._render.page_data import PageData, on_release, precomputed
from accviz._render.text import Summary, summarize
from accviz._report import Report
from accviz._text.phrases import PYTHON, Interface
from accviz._text.terminal import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def compare(
    reports: Mapping[str, Report],
    *,
    metric: str | None = None,
    goal: Mapping[str, Any] | None = None,
) -> Comparison:
    """Compare two or more reports on the same rows, and say whether one is clearly the best.

    Parameters
    ----------
    reports : mapping of str to Report
        Each model's name and report. Without `goal`, each is taken at its threshold as it now
        stands, and a multiclass one with nothing deferred.
    metric : str, optional
        The metric to judge them on. By default, the one that `goal` optimises. With no goal it is
        micro F1 for multilabel, and otherwise accuracy, unless one class holds 60% of the rows or
        more: then it is ROC AUC if every model has scores, and balanced accuracy if not.
    goal : mapping, optional
        The arguments of `Report.best_threshold`. Each model goes to its own threshold for it.

    Examples
    --------
    >>> import accviz
    >>> y = [0, 1] * 20
    >>> both = accviz.compare({"old": accviz.Report(y, [0] * 40), "new": accviz.Report(y, y)})
    >>> both.pairs()[["a", "b", "fixed", "broken", "difference"]]
         a    b  fixed  broken  difference
    0  old  new     20       0         0.5
    """
    return Comparison(reports, metric=metric, goal=goal)


class Comparison:
    """The result of `compare`. It displays and exports as a `Report` does."""

    def __init__(
        self,
        reports: Mapping[str, Report],
        *,
        metric: str | None = None,
        goal: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(reports, Mapping) or len(set(map(str, reports))) < max(len(reports), 2):
            raise InputError(
                "reports",
                "must name two or more reports, each differently, "
                'as in compare({"old": old, "new": new}).',
            )
        models = {}
        for name, report in reports.items():
            if not isinstance(report, Report):
                raise InputError(
                    f"reports[{name!r}]",
                    f"is a {type(report).__name__}.",
                    "Make a Report of it first.",
                )
            models[str(name)] = report._view.study, report._view.threshold
        self._paired = PairedComparison(models, metric, goal)

    @property
    def metric(self) -> str:
        """The name of the metric that the verdict and `winner` go by.

        Examples
        --------
        >>> y = [0] * 9 + [1]
        >>> compare({"never": Report(y, [0] * 10), "new": Report(y, y)}).metric
        'balanced_accuracy'
        """
        return self._paired.metric

    @property
    def winner(self) -> str | None:
        """The name of the model that is better than all others by more than noise, or None.

        There is none while a warning puts any report's input in doubt.

        Examples
        --------
        >>> y = [0, 1] * 20
        >>> compare({"old": Report(y, [0] * 40), "new": Report(y, y)}).winner
        'new'
        """
        return None if (model := winner_of(self._paired)) is None else model.name

    def metrics(self) -> pd.DataFrame:
        """Return one row per metric and one column per model, with NaN where a model lacks one.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.metrics().loc["accuracy"].to_dict()
        {'old': 0.5, 'new': 1.0}
        """
        columns = {
            model.name: {name: model.value(name) for name in model.metric_names}
            for model in self._paired.models
        }
        table = pd.DataFrame(columns).rename_axis("metric")
        return table.loc[[name for name in METRICS if name in table.index]]

    def pairs(self, metric: str | None = None) -> pd.DataFrame:
        """Test each pair of models on a metric: by default the one that the verdict goes by.

        Returns
        -------
        pandas.DataFrame
            ``fixed`` counts the rows that ``a`` gets wrong and ``b`` gets right, and ``broken``
            the reverse. ``difference`` is ``b``'s metric minus ``a``'s, and ``low`` and ``high``
            are its 95% interval. ``p_adjusted`` is Holm's adjustment of ``p_value``, and
            ``metric`` names the metric. ``low_adjusted`` and ``high_adjusted`` are the interval
            that agrees with ``p_adjusted``.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.pairs()["fixed"].tolist()
        [1]
        """
        paired = self._paired
        name = paired.metric if metric is None else paired.check_metric(metric)
        return pd.DataFrame(pair_records(paired, name))

    def check(
        self, *requirements: str, on: Literal["interval", "value"] = "interval"
    ) -> CheckResult:
        """Check requirements on each later model's difference from the first model.

        So "recall >= -0.01" allows recall to fall by 0.01. The arguments are those of
        `Report.check`.

        Examples
        --------
        >>> y = [0, 1] * 50
        >>> both = compare({"old": Report(y, y), "new": Report(y, [0] * 100)})
        >>> both.check("recall >= -0.01", "precision >= -0.01").table["outcome"].tolist()
        ['fail', 'fail']
        """
        outcome = judge_comparison(self._paired, read_requirements(requirements, on), on)
        return CheckResult(outcome, first_model=self._paired.models[0].name)

    def to_markdown(self) -> str:
        """Return the verdict and the main tables as Markdown, for a pull request.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.to_markdown().splitlines()[0]
        '### Model comparison'
        """
        return as_markdown(self._summary(None))

    def plot(self) -> Figure:
        """Draw the comparison with matplotlib.

        Examples
        --------
        >>> compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])}).plot()
        <...Figure size ...>
        """
        from accviz._render import figure

        return figure.whole(figure_content(self._paired))

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict and its numbers as plain data that is strict JSON, with a ``format``.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.to_dict()["models"]["new"]["metrics"]["accuracy"]["value"]
        1.0
        """
        return comparison_record(self._paired)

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
        """Return the page as a notebook output. A comparison always displays this way.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.snapshot()
        Model comparison
        ...
        """
        return Snapshot(self._document())

    def _summary(self, interface: Interface | None) -> Summary:
        return summarize(text_content(self._paired), interface)

    def _document(self) -> Document:
        content, (stops, start) = page_content(self._paired), workload.stops(self._paired)
        part = precomputed(content, stops)
        page = PageData(
            precomputed=part, on_release=on_release(part, Chosen()), share=0, threshold=start
        )
        return Document(page, self._summary(None))

    def _repr_html_(self) -> str:
        return self._document().fragment()

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _display_(self) -> object:
        return self.snapshot()._display_()

    def __getstate__(self) -> dict[str, Any]:
        return comparison_state(self._paired)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self._paired = read_comparison_state(state)

    def __str__(self) -> str:
        return str(self._summary(PYTHON))

    def __repr__(self) -> str:
        return printable(f"<Comparison: {comparison_verdict(self._paired).headline}>")
