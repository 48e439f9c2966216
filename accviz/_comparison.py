"""`compare` and `Comparison`: several reports on the same rows, side by side."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import pandas as pd

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.changes import subgroup_changes
from accviz._analyses.subgroups.partition import Partition
from accviz._check import CheckResult
from accviz._errors import InputError, check_choice, suggestion
from accviz._files import PathLike, write_atomically
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.comparison.verdict import comparison_verdict
from accviz._findings.finding import Finding
from accviz._findings.requirements.of_comparison import judge_comparison
from accviz._findings.requirements.parsing import read_requirements
from accviz._formats.pickles import comparison_state, read_comparison_state
from accviz._formats.record import comparison_record, pair_records
from accviz._inputs.columns.later_by import read_later_by
from accviz._inputs.options import wants_rows
from accviz._opening import restore_view
from accviz._panels import comparison as panels
from accviz._panels import metric_tables
from accviz._panels.comparison import changes, ranking, workload
from accviz._panels.comparison import rows as changed_rows
from accviz._render.html import Document, Snapshot
from accviz._render.markdown import as_markdown
from accviz._render.page_data import PageData, on_release, precomputed
from accviz._render.text import Summary, summarize
from accviz._report import Report
from accviz._text.phrases import PYTHON, Interface, Keyword
from accviz._text.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def compare(
    reports: Mapping[str, Report],
    *,
    metric: str | None = None,
    goal: Mapping[str, Any] | None = None,
) -> Comparison:
    """Compare two or more models on the same rows, with paired tests.

    Parameters
    ----------
    reports : mapping of str to Report
        Each model's name and report. The first is the reference, or champion, and the others are
        challengers. Without `goal`, each keeps its threshold. Multiclass models defer no rows,
        unless all the reports have the same goal.
    metric : str, optional
        The *leading metric*, which decides the verdict. By default it is the one that the goal
        optimises. With no goal it is micro F1 for multilabel, and accuracy if no class has 60% of
        the rows. Otherwise it is ROC AUC if two models have scores, and else balanced accuracy.
    goal : mapping, optional
        Arguments of `Report.best_threshold`. Each model is evaluated at its own best threshold for
        this goal, except that a report from `Report.from_rule` keeps its rule.

    Returns
    -------
    Comparison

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
    """The result of `compare`, whose arguments it takes. End a notebook cell with it to see it."""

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
            models[str(name)] = report._view.sweep()
        self._assessor = ComparisonAssessor(PairedComparison(models, metric, goal))

    @property
    def _paired(self) -> PairedComparison:
        return self._assessor.comparison

    @property
    def metric(self) -> str:
        """The name of the leading metric, which decides the verdict and `winner`.

        Examples
        --------
        >>> y = [0] * 9 + [1]
        >>> compare({"never": Report(y, [0] * 10), "new": Report(y, y)}).metric
        'balanced_accuracy'
        """
        return self._paired.metric

    @property
    def winner(self) -> str | None:
        """The name of the model that is significantly better than every other, or None.

        There is no winner while any report has a suspected input error. A winner may still be worse
        in some class or subgroup: see `findings`.

        Examples
        --------
        >>> y = [0, 1] * 20
        >>> compare({"old": Report(y, [0] * 40), "new": Report(y, y)}).winner
        'new'
        """
        return None if (model := self._assessor.winner) is None else model.name

    def ranking(self) -> pd.DataFrame:
        """Return the models in order of the leading metric, the best first.

        Returns
        -------
        pandas.DataFrame
            One row per model. ``value``, ``low`` and ``high`` are its metric and 95% interval.
            ``tied_with_best`` is true unless another model beats it in a one-sided test, at the 5%
            level over all its rivals.

        Examples
        --------
        >>> y = [0, 1] * 20
        >>> both = compare({"old": Report(y, [0] * 40), "new": Report(y, y)})
        >>> both.ranking()["tied_with_best"].to_dict()
        {'new': True, 'old': False}
        """
        return ranking.dataframe(self._assessor)

    def classes(self) -> pd.DataFrame:
        """Return how each class's recall changes from the first model to each challenger.

        Returns
        -------
        pandas.DataFrame
            One row per ``model`` and ``class``:

            - ``n``: the number of true rows of the class.
            - ``fixed``, ``broken``: how many of them only the challenger, or only the first model,
              gets right. These ignore weights, and a row that was tested repeatedly counts once.
            - ``before``, ``after``: the recall of the first model, and of the challenger.
            - ``difference``, ``low``, ``high``: the change in recall, with its 95% interval.
            - ``p_value``, ``p_adjusted``: McNemar's exact test, without and with Holm's correction
              over the whole table.

        Examples
        --------
        >>> y = ["a", "b", "b"]
        >>> both = compare({"old": Report(y, y), "new": Report(y, ["a", "b", "a"])})
        >>> both.classes()[["class", "n", "broken", "difference"]]
          class  n  broken  difference
        0     a  1       0         0.0
        1     b  2       1        -0.5
        """
        return changes.class_table(self._paired, self._assessor.classes)

    def breakdown(self, by: Any = None) -> pd.DataFrame:
        """Return how the leading metric changes in each subgroup.

        Parameters
        ----------
        by : column, data frame, or names of features, optional
            By default, the reports' own ``by``.

        Returns
        -------
        pandas.DataFrame
            As from `classes`, with ``column``, ``subgroup`` and ``metric`` in place of ``class``.

        Examples
        --------
        >>> y = [0, 1, 0, 1]
        >>> both = compare({"old": Report(y, y), "new": Report(y, [0, 1, 1, 1])})
        >>> both.breakdown({"site": list("aabb")})[["subgroup", "broken", "difference"]]
          subgroup  broken  difference
        0        a       0         0.0
        1        b       1        -0.5
        """
        paired, columns = self._paired, self._paired.models[0].sweep.dataset.subgroups
        if by is not None:
            columns = read_later_by(by, [model.sweep.dataset for model in paired.models])
        if not columns:
            cause = "needs a column to split the rows by, and these reports have none."
            raise InputError("breakdown", cause, ("Pass ", Keyword("by"), "."))
        partitions = [Partition(paired.models[0].sweep.study.counter, one) for one in columns]
        return changes.subgroup_table(paired, subgroup_changes(paired, partitions))

    def rows(
        self, change: Literal["broken", "fixed"], *, model: str | None = None, true: Any = None
    ) -> pd.DataFrame:
        """Return the rows that a challenger broke or fixed, the most confident error first.

        Parameters
        ----------
        change : {"broken", "fixed"}
            A row is broken if only the first model gets it right, and fixed if only `model` does.
        model : str, optional
            The challenger's name. By default, the last.
        true : label, optional
            Keep only the rows of this class. For multilabel, keep the rows in which only one of the
            two models finds this label.

        Returns
        -------
        pandas.DataFrame
            Your own index, with ``y_true``, ``y_pred_before``, ``y_pred_after``,
            ``y_score_before``, ``y_score_after`` and any features.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 1]), "new": Report([0, 1], [0, 0])})
        >>> both.rows("broken")[["y_true", "y_pred_before", "y_pred_after"]]
           y_true  y_pred_before  y_pred_after
        1       1              1             0
        """
        check_choice("change", change, changed_rows.CHANGES)
        first, *others = self._paired.models
        later = {other.name: other for other in others}
        if (name := others[-1].name if model is None else str(model)) not in later:
            cause = f"is {model!r}, which is not one of the models after {first.name!r}."
            raise InputError("model", cause, suggestion(model, later))
        position = None if true is None else first.sweep.dataset.classes.position(true, "true")
        return changed_rows.dataframe(first, later[name], change, position)

    def findings(self) -> list[Finding]:
        """Return the regressions of each challenger, and each model's own findings.

        Returns
        -------
        list of Finding
            Warnings come first, and every message names its model.

        Examples
        --------
        >>> y = list("abc") * 20
        >>> both = compare({"old": Report(y, y), "new": Report(y, list("abb") * 20)})
        >>> both.findings()[0].code
        'class-regressed'
        """
        return self._assessor.findings()

    def metrics(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """Return each model's metrics, without intervals.

        Parameters
        ----------
        names : list of str, optional
            As in `Report.metrics`.

        Returns
        -------
        pandas.DataFrame
            One row per metric and one column per model, with NaN if a model lacks a metric.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.metrics().loc["accuracy"].to_dict()
        {'old': 0.5, 'new': 1.0}
        """
        return metric_tables.values_of_comparison(self._paired, names)

    def table(self, names: Iterable[str] | None = None, *, digits: int = 2) -> pd.DataFrame:
        """Return each model's metrics as text such as "0.73 (0.59–0.84)", for a paper.

        Each interval is the model's own. Two intervals can overlap although the models differ
        significantly, so use `pairs` to test a difference.

        Parameters
        ----------
        names : list of str, optional
            As in `Report.metrics`. Each name is also its row's label.
        digits : int, default 2
            The number of decimals.

        Returns
        -------
        pandas.DataFrame
            One row per metric and one column per model, with "n/a" if a model lacks a metric.

        Examples
        --------
        >>> y = [0, 1] * 20
        >>> compare({"old": Report(y, [0, 1, 0, 0] * 10), "new": Report(y, y)}).table(["Recall"])
                             old               new
        Recall  0.50 (0.30–0.70)  1.00 (0.84–1.00)
        """
        return metric_tables.of_comparison(self._paired, names, digits)

    def pairs(self, metric: str | None = None) -> pd.DataFrame:
        """Test the difference between each pair of models.

        Parameters
        ----------
        metric : str, optional
            By default, the leading metric. ROC AUC gets DeLong's test, and accuracy, recall and
            specificity get McNemar's exact test.

        Returns
        -------
        pandas.DataFrame
            One row per pair of models, ``a`` and ``b``, in the order given:

            - ``fixed``, ``broken``: the rows that only ``b``, or only ``a``, gets right.
            - ``metric``: the name of the metric.
            - ``difference``: the metric of ``b`` minus that of ``a``, or NaN if either has none.
            - ``low``, ``high``, ``p_value``: its 95% interval and p-value, for this pair alone.
            - ``low_adjusted``, ``high_adjusted``, ``p_adjusted``: the same with Holm's correction
              over all pairs. The page and the verdict use these.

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
        """Test each challenger's difference from the first model against requirements.

        For example, ``"recall >= -0.01"`` allows recall to fall by 0.01. The arguments are those of
        `Report.check`. A challenger that almost never finds some class any more does not pass,
        unless a requirement on that class's recall allows it.

        Returns
        -------
        CheckResult

        Examples
        --------
        >>> y = [0, 1] * 50
        >>> both = compare({"old": Report(y, y), "new": Report(y, [0] * 100)})
        >>> both.check("recall >= -0.01", "precision >= -0.01").table["outcome"].tolist()
        ['fail', 'fail']
        """
        outcome = judge_comparison(self._assessor, read_requirements(requirements, on), on)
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

    def plot(self, panel: str | None = None, *, ax: Axes | None = None) -> Figure:
        """Draw the whole comparison, or one panel, with matplotlib.

        Parameters
        ----------
        panel : str, optional
            One curve per model, as in `Report.plot`: "roc", "precision_recall", "calibration",
            "net_benefit" or "gains"; for multiclass also "accuracy_coverage", and for multilabel
            "pooled_precision_recall". A model without scores is a point, or a line of net benefit.
            The other panels are "ranking", "classes" and, with ``by``, "breakdown".
        ax : matplotlib.axes.Axes, optional
            The axes for the panel. By default it gets a new figure.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])}).plot()
        <...Figure size ...>
        """
        from accviz._render import figure

        if panel is None:
            figure.refuse_without_panel(ax=ax)
            return figure.whole(panels.figure_content(self._assessor))
        found = panels.figure_panel(self._assessor, panel)
        return figure.charts(found, ax) if isinstance(found, dict) else figure.one(found, ax)

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict and its numbers as a dict that is valid JSON, with a ``format``.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.to_dict()["models"]["new"]["metrics"]["accuracy"]["value"]
        1.0
        """
        return comparison_record(self._assessor)

    @overload
    def to_html(self, path: None = None, *, rows: bool = False) -> str: ...
    @overload
    def to_html(self, path: PathLike, *, rows: bool = False) -> Path: ...
    def to_html(self, path: PathLike | None = None, *, rows: bool = False) -> str | Path:
        """Export the page as one HTML file, as `Report.to_html` does.

        ``rows=True`` adds up to 500 broken rows from the 50 worst classes and subgroups, with their
        index and features.

        Examples
        --------
        >>> both = compare({"old": Report([0, 1], [0, 0]), "new": Report([0, 1], [0, 1])})
        >>> both.to_html()[:15]
        '<!doctype html>'
        """
        text = self._document(wants_rows(rows)).file()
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
        return summarize(panels.text_content(self._assessor), interface)

    def _document(self, with_rows: bool = False) -> Document:
        content, chosen = panels.page_content(self._assessor, with_rows)
        stops, start = workload.stops(self._assessor)
        part = precomputed(content, stops)
        page = PageData(
            precomputed=part, on_release=on_release(part, chosen), share=0, threshold=start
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
        stored, metric, goal = read_comparison_state(state)
        reports = {name: restore_view(*report).sweep() for name, report in stored.items()}
        self._assessor = ComparisonAssessor(PairedComparison(reports, metric, goal))

    def __str__(self) -> str:
        return str(self._summary(PYTHON))

    def __repr__(self) -> str:
        return printable(f"<Comparison: {comparison_verdict(self._assessor).headline}>")
