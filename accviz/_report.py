"""`Report`: the one public entry, a thin facade over the layers."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

import numpy as np
import pandas as pd

from accviz import _panels as panels
from accviz._analyses.calibration import Strategy
from accviz._analyses.low_confidence import LowConfidence, unsure_rows
from accviz._analyses.rows.drill_down import Query, require_features
from accviz._analyses.sample_size import rows_needed
from accviz._analyses.study import NO_THRESHOLD
from accviz._analyses.thresholds.goals import Goal, best_threshold, choose_goal
from accviz._analyses.thresholds.label_goals import choose_for_each_label, goal_of_class
from accviz._check import CheckResult
from accviz._errors import InputError, check_choice
from accviz._files import PathLike, write_atomically
from accviz._findings import findings, verdict
from accviz._findings.finding import Finding
from accviz._findings.requirements import judge_report
from accviz._findings.requirements.parsing import read_requirements
from accviz._formats.pickles import read_report_state, report_state
from accviz._formats.record import report_record
from accviz._inputs.arguments import MODEL_OUTPUTS, ROW_ARGUMENTS, Arguments, split_options
from accviz._inputs.assemble import assemble
from accviz._inputs.columns.later_by import read_later_by, read_own_or_later_by
from accviz._inputs.estimators.cross_validation import cross_validate
from accviz._inputs.estimators.responses import read_estimator
from accviz._inputs.estimators.training import with_training_rows
from accviz._inputs.frames import read_frame, with_price_columns
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._inputs.matrices import read_matrix
from accviz._inputs.options import is_by_label, read_thresholds, share_argument, wants_rows
from accviz._jupyter.display import Displayed
from accviz._opening import (
    goal_to_confirm,
    open_at_rule,
    open_view,
    open_zone,
    restore_view,
    warn_if_odd,
)
from accviz._panels import breakdown as breakdown_panel
from accviz._panels import classes as classes_panel
from accviz._panels import matrix as matrix_panel
from accviz._panels import metric_tables
from accviz._panels import metrics as metrics_panel
from accviz._panels import rows as rows_panel
from accviz._panels.line_charts import plain_chart
from accviz._panels.overview import folds as folds_panel
from accviz._panels.rows import segments as segments_panel
from accviz._panels.scores import calibration as calibration_panel
from accviz._panels.scores import threshold as threshold_panel
from accviz._panels.scores.curves import stops_of_scores
from accviz._panels.values import class_index
from accviz._render.html import Snapshot
from accviz._render.markdown import as_markdown
from accviz._rule import DecisionRule, build_rule, read_to_confirm, rule_argument
from accviz._text.terminal import printable
from accviz._view import View, check_threshold
from accviz._zone import ReviewZone

if TYPE_CHECKING:
    from anywidget import AnyWidget
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Report(Displayed):
    """Evaluate a classifier's predictions, with a verdict, confidence intervals and a slider.

    End a notebook cell with a report to see its page. The methods return the same numbers in
    Python, at the current `threshold`. In every table, ``low`` and ``high`` are the limits of a 95%
    confidence interval. To *flag* a row means to predict that it is positive.

    Parameters
    ----------
    y_true : array-like of shape (n,) or (n, k)
        The true labels. It can also be a one-hot or multilabel 0/1 matrix, a set of labels per
        row, or batches, sequences or masks. Rows are paired by position, not by index.
    y_pred : array-like, optional
        The predicted labels, or records with a "label" and a "score". If you also pass scores, the
        report starts at a threshold that reproduces these predictions.
    y_score : array-like of shape (n,) or (n, k), optional
        The score of the positive class, or one column of scores per class. The slider needs it.
    classes : sequence, optional
        The labels in display order, which is also the order of unnamed score columns. Any other
        prediction counts as an error.
    pos_label : label, optional
        The positive class of a binary task: its label, or its name in `class_names`.
    threshold : float or Series, optional
        The starting threshold. For multilabel, a Series gives each label its own.
    sample_weight : array-like of shape (n,), optional
        The importance of each row. Multiplying all weights by a constant changes no metric.
    counts : array-like of shape (n,), optional
        The number of identical rows that each row stands for.
    features : data frame, optional
        Other columns of the same rows, for `segments` and `rows`.
    score_kind : {"auto", "probability", "margin", "logit"}, default "auto"
        "auto" reads scores from 0 to 1 as probabilities, and others as margins. Declared logits
        are converted to probabilities.
    class_names : mapping or list, optional
        The text to show for each label. A list names the labels 0, 1, 2 and so on.
    missing : {"raise", "drop"}, default "raise"
        What to do with a row whose label, score or weight is missing.
    title : str, optional
        The heading of the page, and the model's name in `table` and `plot`.
    groups : array-like of shape (n,), optional
        The cluster of each row, such as its patient. Intervals, tests and findings then treat the
        groups, and not the rows, as independent.
    goal : mapping, optional
        Arguments of `best_threshold`, such as ``{"min_recall": 0.8}``. The verdict evaluates this
        goal, and the report starts at its threshold unless you pass `threshold`.
    by : column, data frame, or names of features, optional
        Subgroups or dates to break the results down by. A list inside the list crosses its
        columns, as in ``by=["region", ["race", "sex"]]``.
    prevalence : float, optional
        The fraction of positives where the model will be used, if it differs from the sample's.
    confidence : array-like of shape (n,), optional
        The model's confidence in `y_pred`. Use it in place of `y_score`.
    ignore : label or list, optional
        True labels that mark rows to leave out, such as the padding label -100.
    task : {"binary", "multiclass", "multilabel"}, optional
        The kind of task, if the shape of the input is ambiguous.
    images : array or sequence, optional
        One image per row: an array, a Pillow image or a file path. Images are not copied.

    Examples
    --------
    >>> report = Report([0, 0, 0, 1, 1], y_score=[0.1, 0.2, 0.6, 0.4, 0.9])
    >>> report.threshold = 0.3
    >>> report.confusion_matrix().to_numpy().tolist()
    [[2, 1], [0, 2]]
    """

    # With slots, `report.treshold = 0.2` is an error.
    __slots__ = ()
    _view: View

    def __init__(
        self,
        y_true: Any,
        y_pred: Any = None,
        *,
        y_score: Any = None,
        classes: Any = None,
        pos_label: Any = None,
        threshold: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        features: Any = None,
        score_kind: Literal["auto", "probability", "margin", "logit"] = "auto",
        class_names: Mapping[Any, str] | Sequence[str] | None = None,
        missing: Literal["raise", "drop"] = "raise",
        title: str | None = None,
        groups: Any = None,
        goal: Mapping[str, Any] | None = None,
        by: Any = None,
        prevalence: float | None = None,
        confidence: Any = None,
        ignore: Any = None,
        task: Literal["binary", "multiclass", "multilabel"] | None = None,
        images: Any = None,
    ) -> None:
        arguments = Arguments(
            y_true=y_true, y_pred=y_pred, y_score=y_score, confidence=confidence, task=task,
            sample_weight=sample_weight, counts=counts, groups=groups, prevalence=prevalence,
            classes=classes, pos_label=pos_label, class_names=class_names, score_kind=score_kind,
            features=features, by=by, images=images, missing=missing, ignore=ignore, title=title,
        )  # fmt: skip
        self._open(open_view(assemble(arguments), threshold, goal))

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        response_method: str = "auto",
        train: Any = None,
        **options: Any,
    ) -> Report:
        """Evaluate a fitted classifier, starting from exactly ``estimator.predict(X)``.

        Parameters
        ----------
        estimator : fitted classifier or outlier detector
        X : array-like
            The test rows. They also serve as the features.
        y : array-like
            Their true labels.
        response_method : {"auto", "predict_proba", "decision_function", "predict"}, default "auto"
            The method that gives the scores. "auto" takes the first of those that the estimator
            has, and "predict" gives a report without scores.
        train : tuple, optional
            ``(X_train, y_train)``, with optional weights as a third item. The metrics on these rows
            are shown beside the test metrics, to reveal overfitting.
        **options
            Any option of `Report`.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> Report.from_estimator(LogisticRegression().fit(X, y), X, y).threshold
        0.5
        """
        arguments, opening = split_options(options, y_true=y, **dict.fromkeys(MODEL_OUTPUTS))
        dataset = read_estimator(estimator, X, response_method, arguments)
        if train is not None:
            dataset = with_training_rows(dataset, estimator, train, response_method, arguments)
        return cls._of(open_view(dataset, *opening))

    @classmethod
    def from_rule(cls, rule: Any, y_true: Any, y_score: Any, **options: Any) -> Report:
        """Evaluate a saved decision rule on new rows, without tuning it again.

        The rule supplies the classes, the kind of score, the threshold, the goal and any
        prevalence. The page shows the metrics that the rule recorded beside the new ones.

        Parameters
        ----------
        rule : DecisionRule or path
        y_true : array-like
            The true labels of the new rows.
        y_score : array-like
            Their scores, as `DecisionRule.predict` takes them.
        **options
            Any option of `Report` that the rule does not supply. If the rule's prices came from a
            named column, include it in ``features=``. If they were an array, pass the new one in
            ``goal=``.

        Examples
        --------
        >>> rule = Report([0, 0, 1, 1], y_score=[0.1, 0.2, 0.3, 0.8], goal={"min_recall": 1}).rule()
        >>> new = Report.from_rule(rule, [0, 0, 1, 1], [0.1, 0.15, 0.2, 0.9])
        >>> new.threshold, float(new.metrics().loc["recall", "value"])
        (0.3, 0.5)
        """
        if (rule := rule_argument(rule)).review_from is not None:
            raise InputError("rule", "has a review zone.", "Pass it to ReviewZone.from_rule.")
        return cls._of(open_at_rule(*read_to_confirm(rule, y_true, y_score, options)))

    @classmethod
    def from_cv(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        cv: Any = 5,
        groups: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        **options: Any,
    ) -> Report:
        """Cross-validate a classifier, and evaluate its pooled out-of-fold predictions.

        The intervals describe the training procedure, not one fitted model. They are wider than
        for a test set of the same size, because the folds share training rows.

        Parameters
        ----------
        estimator : classifier
            It is copied for each fold, and is not changed.
        X : array-like
            All the rows. They also serve as the features.
        y : array-like
            Their true labels.
        cv : int or splitter, default 5
            A number gives stratified, shuffled folds that keep each group together.
        groups : array-like of shape (n,), optional
            The cluster of each row. It is used both to split the rows and for the intervals.
        random_state : int, default 0
            The seed for shuffling, if `cv` is a number.
        n_jobs : int, optional
            The number of folds to fit in parallel.
        **options
            ``response_method``, and any option of `Report`. Weights apply to the metrics, and are
            not passed to ``fit``.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> len(Report.from_cv(GaussianNB(), *load_iris(return_X_y=True), cv=3).folds())
        3
        """
        method, answers = options.pop("response_method", "auto"), dict.fromkeys(MODEL_OUTPUTS)
        arguments, opening = split_options(options, y_true=y, groups=groups, **answers)
        dataset = cross_validate(
            estimator, X, arguments, cv=cv, random_state=random_state, n_jobs=n_jobs, method=method
        )
        return cls._of(open_view(dataset, *opening))

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
        y_true: Any,
        y_pred: Any = None,
        y_score: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        features: Any = None,
        groups: Any = None,
        by: Any = None,
        **options: Any,
    ) -> Report:
        """Evaluate columns of a data frame, given by name.

        Parameters
        ----------
        frame : data frame
            A pandas, Polars or PyArrow table. A lazy Polars, DuckDB, Dask or Spark frame is
            aggregated by its own engine, and is never loaded into memory.
        y_true, y_pred, y_score, sample_weight, counts, features, groups, by : name or list of names
            The columns for this argument of `Report`.
        **options
            Any other option of `Report`. ``confidence`` and ``images`` take column names too.

        Examples
        --------
        >>> frame = pd.DataFrame({"truth": ["a", "b", "b"], "guess": ["a", "b", "a"]})
        >>> report = Report.from_frame(frame, y_true="truth", y_pred="guess")
        >>> report.classification_report()["recall"].tolist()
        [1.0, 0.5]
        """
        arguments, (threshold, goal) = split_options(
            options, y_true=y_true, y_pred=y_pred, y_score=y_score,
            sample_weight=sample_weight, counts=counts, features=features, groups=groups, by=by,
        )  # fmt: skip
        dataset = with_price_columns(read_frame(frame, arguments), goal, frame)
        return cls._of(open_view(dataset, threshold, goal))

    @classmethod
    def from_confusion_matrix(cls, matrix: Any, **options: Any) -> Report:
        """Evaluate a confusion matrix.

        Parameters
        ----------
        matrix : array-like of shape (k, k)
            Counts, with one row per true class and one column per predicted class.
        **options
            Options of `Report` that need no rows, such as ``classes`` and ``pos_label``.

        Examples
        --------
        >>> report = Report.from_confusion_matrix([[45, 10], [5, 40]])
        >>> float(report.metrics().loc["accuracy", "value"])
        0.85
        """
        for name in ("groups", "by"):
            if options.pop(name, None) is not None:
                cause = "needs the rows themselves, and from_confusion_matrix has only counts."
                raise InputError(name, cause, "Pass the rows to Report.")
        arguments, opening = split_options(options, **dict.fromkeys(ROW_ARGUMENTS))
        return cls._of(open_view(read_matrix(matrix, arguments), *opening))

    @classmethod
    def _of(cls, view: View) -> Report:
        """Return a report on a view, without reading any input."""
        report = cls.__new__(cls)
        report._open(view)
        return report

    def _open(self, view: View) -> None:
        self._view = view
        self._notebook = None

    def _reopen(self, view: View) -> None:
        """Switch to a new view, as when the report gains or loses its slider.

        Any page that is on show then says that it is not connected.
        """
        if self._notebook is not None:
            self._notebook.release()
        view.share = self._view.share
        self._open(view)

    @property
    def threshold(self) -> Any:
        """The current threshold. You can set it, and it follows the slider.

        For multiclass scores it is a confidence threshold, under which rows are deferred. It is a
        Series if each label has its own threshold, and None if the report has no slider.
        """
        if (by_label := self._view.study.dataset.label_thresholds) is not None:
            return self._by_label(by_label)
        return self._view.state.threshold

    @threshold.setter
    def threshold(self, value: Any) -> None:
        dataset = self._view.study.dataset
        if is_by_label(dataset, value) or (dataset.awaits_threshold and value is not None):
            self._reopen(open_view(dataset, value, None))
        else:
            self._view.study.slider("threshold")
            refuse_ambiguous_positive(dataset, "threshold")
            self._view.move_to(value)
            warn_if_odd(self._view.study, value, stacklevel=3)

    def _by_label(self, thresholds: tuple[float, ...]) -> pd.Series[float]:
        labels = class_index(self._view.study.dataset, "class")
        return pd.Series(thresholds, labels, name="threshold")

    @property
    def goal(self) -> dict[str, Any] | None:
        """The goal that the verdict evaluates, as a dict of `best_threshold`'s arguments, or None.

        Setting it moves the report to the goal's threshold, except after `from_rule`. If you then
        move the threshold, the goal stays. Set it to None to clear it.

        Examples
        --------
        >>> report = Report([0, 0, 1, 1], y_score=[0.1, 0.22, 0.27, 0.8])
        >>> report.goal = {"min_recall": 1}
        >>> report.threshold, report.goal
        (0.27, {'min_recall': 1.0})
        """
        return self._view.goal.as_given if self._view.goal else None

    @goal.setter
    def goal(self, value: Mapping[str, Any] | None) -> None:
        study = self._view.study
        if study.dataset.origin.rule is not None:
            self._view.pursue(goal_to_confirm(study, value), None)
        elif value is None and study.dataset.label_thresholds:
            self._reopen(open_view(study.dataset, None, None))
        elif value is None:
            self._view.pursue(None, None)
        elif study.dataset.awaits_threshold or Goal.of(value).is_per_label:
            self._reopen(open_view(study.of_scores.dataset, None, value))
        else:
            study.slider("goal")
            refuse_ambiguous_positive(study.dataset, "goal")
            goal = choose_goal(study, value)
            self._view.pursue(goal, goal.threshold)

    @property
    def low_confidence_share(self) -> float:
        """The fraction of the rows that count as least confident, 0.05 at first.

        You can set it to any value above 0 and up to 1, and it follows the page. It is the default
        ``share`` of `low_confidence` and `rows`.

        Examples
        --------
        >>> report = Report([0, 0, 1, 1], y_score=[0.1, 0.55, 0.7, 0.9])
        >>> report.low_confidence_share = 0.5
        >>> report.low_confidence().n
        2
        """
        return self._view.share

    @low_confidence_share.setter
    def low_confidence_share(self, value: float) -> None:
        self._view.choose_share(value)

    def metrics(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """Return metrics with their 95% confidence intervals.

        Parameters
        ----------
        names : list of str, optional
            The metrics to return, in this order and under these names. Aliases such as
            "Sensitivity" work, in any letter case and with spaces for underscores. By default, all
            that apply, except the likelihood ratios and the calibration slope and intercept.

        Returns
        -------
        pandas.DataFrame
            One row per metric, with the columns ``value``, ``low`` and ``high``. If you passed
            ``train=`` to `from_estimator`, the column ``train`` has the value on those rows.

        Examples
        --------
        >>> report = Report([0, 1] * 50, [0, 1] * 45 + [1, 0] * 5)
        >>> report.metrics().loc["accuracy"].round(2).tolist()
        [0.9, 0.83, 0.94]
        """
        return metrics_panel.dataframe(self._view.sweep(), names)

    def table(
        self, names: Iterable[str] | None = None, *, digits: int = 2, by: Any = None
    ) -> pd.DataFrame:
        """Return metrics as text such as "0.73 (0.59–0.84)", for a paper.

        Export it with pandas, as in ``table.to_latex(escape=True)`` or ``table.to_excel(path)``.

        Parameters
        ----------
        names : list of str, optional
            As in `metrics`. Each name is also its row's label.
        digits : int, default 2
            The number of decimals. Counts and large amounts of money have none.
        by : column, data frame, or names, optional
            Add a column for each subgroup. It takes the forms of `Report`'s ``by``, or the names of
            the columns that the report was given there.

        Returns
        -------
        pandas.DataFrame
            One row per metric. Its column is named after the report's title or estimator, or "All"
            with `by`. If rows are deferred, the name also gives the coverage.

        Examples
        --------
        >>> report = Report.from_confusion_matrix([[150, 10], [12, 33]], title="Biopsy")
        >>> report.table(["Sensitivity", "Specificity"])
                               Biopsy
        Sensitivity  0.73 (0.59–0.84)
        Specificity  0.94 (0.89–0.97)
        """
        columns = () if by is None else read_own_or_later_by(by, self._view.study.dataset)
        return metric_tables.of_report(self._view.sweep(), names, digits, columns)

    def rows_needed(self, metric: str, half_width: float = 0.05) -> int:
        """Estimate the sample size that would give a metric's 95% interval a chosen width.

        It assumes more rows like these, at the current threshold. It does not guarantee that a
        check will then pass, since the true value may be worse than these rows suggest.

        Parameters
        ----------
        metric : str
        half_width : float, default 0.05
            Half the width of the interval: 0.05 means ± 5 percentage points.

        Returns
        -------
        int
            The total number of rows, or of groups if the report has ``groups=``.

        Examples
        --------
        >>> Report([0, 1] * 50, [0, 1] * 40 + [0, 0] * 10).rows_needed("recall", half_width=0.05)
        489
        """
        return rows_needed(self._view.sweep(), metric, half_width)

    def confusion_matrix(
        self, normalize: Literal["true", "pred", "all"] | None = None
    ) -> pd.DataFrame:
        """Return the confusion matrix.

        Parameters
        ----------
        normalize : {"true", "pred", "all"}, optional
            Divide by the total of each row, of each column or of the matrix, as in scikit-learn.

        Returns
        -------
        pandas.DataFrame
            One row per true class, and one column per predicted class. For multilabel, one row per
            label, with the columns ``tn``, ``fp``, ``fn`` and ``tp``.

        Examples
        --------
        >>> Report([0, 0, 1], [0, 1, 1]).confusion_matrix("true").to_numpy().tolist()
        [[0.5, 0.5], [0.0, 1.0]]
        """
        if normalize is not None:
            check_choice("normalize", normalize, matrix_panel.NORMALIZE_AXES)
        return matrix_panel.dataframe(self._view.sweep(), normalize)

    def classification_report(self, *, intervals: bool = False) -> pd.DataFrame:
        """Return the precision, recall and F1 of each class.

        Parameters
        ----------
        intervals : bool, default False
            Add the limits of their 95% intervals: ``precision_low``, ``precision_high``,
            ``recall_low``, ``recall_high``, ``f1_low`` and ``f1_high``.

        Returns
        -------
        pandas.DataFrame
            One row per class, with ``precision``, ``recall``, ``f1`` and ``support``. A confidence
            threshold adds ``deferred``, and thresholds per label add ``threshold``.

        Examples
        --------
        >>> Report([0, 0, 1], [0, 1, 1]).classification_report()["precision"].tolist()
        [1.0, 0.5]
        """
        return classes_panel.dataframe(self._view.sweep(), intervals)

    def threshold_curve(self, thresholds: Any = None) -> pd.DataFrame:
        """Return the metrics at many thresholds.

        Parameters
        ----------
        thresholds : array-like, optional
            By default, the slider's positions.

        Returns
        -------
        pandas.DataFrame
            One row per ``threshold``, with each metric that depends on it. A cost goal adds
            ``cost`` and ``saving``, and a binary task adds ``tn``, ``fp``, ``fn`` and ``tp``.

        Examples
        --------
        >>> report = Report([0, 1, 1], y_score=[0.2, 0.4, 0.9])
        >>> report.threshold_curve([0.3, 0.5])["recall"].tolist()
        [1.0, 0.5]
        """
        study = self._view.study.of_scores
        study.slider("threshold_curve")
        prices = self._view.goal.prices if self._view.goal else None
        if thresholds is None:
            return threshold_panel.dataframe(study, stops_of_scores(self._view.sweep()), prices)
        refuse_ambiguous_positive(study.dataset, "thresholds")
        return threshold_panel.dataframe(study, read_thresholds(thresholds), prices)

    def low_confidence(self, share: float | None = None) -> LowConfidence:
        """Evaluate the least confident rows, which are those nearest to the threshold.

        Parameters
        ----------
        share : float, optional
            Their fraction of all rows, by default `low_confidence_share`. Rows with equal scores
            stay together, so there may be more.

        Returns
        -------
        LowConfidence

        Examples
        --------
        >>> unsure = Report([0, 0, 1, 1], y_score=[0.1, 0.55, 0.7, 0.9]).low_confidence(0.5)
        >>> unsure.n, unsure.accuracy, unsure.rest_accuracy
        (2, 0.5, 1.0)
        """
        shares = (self._view.share if share is None else share_argument(share, "share"),)
        return unsure_rows(self._view.study, np.array([self._view.threshold]), shares)[0].record()

    def findings(self) -> list[Finding]:
        """Return the warnings and notes about the model and the input, the most serious first.

        Returns
        -------
        list of Finding

        Examples
        --------
        >>> Report([0] * 990 + [1] * 10, [0] * 1000).findings()[0].code
        'no-better-than-baseline'
        """
        return findings(self._view.sweep())

    def top_k_accuracy(self, k: int) -> float:
        """Return the fraction of rows whose true class is among the model's first `k` guesses.

        The first guess is the predicted class, and the others follow by score. It needs multiclass
        scores, and counts deferred rows too.

        Examples
        --------
        >>> Report([0, 1], y_score=[[0.6, 0.3, 0.1], [0.5, 0.4, 0.1]]).top_k_accuracy(2)
        1.0
        """
        if (top_k := self._view.study.top_k) is None:
            cause = "needs three or more classes, and scores for each."
            raise InputError("top_k_accuracy", cause, "Pass y_score= with one column per class.")
        if isinstance(k, bool) or not isinstance(k, numbers.Integral) or int(k) < 1:
            raise InputError("k", f"is {k!r}.", f"Pass a whole number from 1 to {len(top_k):,}.")
        return float(top_k[min(int(k), len(top_k)) - 1])

    def folds(self) -> pd.DataFrame:
        """Return the metrics of each fold, for a report from `from_cv`.

        Returns
        -------
        pandas.DataFrame
            One row per fold, with ``test_<metric>`` and ``train_<metric>`` as in scikit-learn's
            ``cross_validate``. They do not follow the threshold.

        Examples
        --------
        >>> from sklearn.dummy import DummyClassifier
        >>> report = Report.from_cv(DummyClassifier(), [[0]] * 8, [0, 0, 0, 1] * 2, cv=2)
        >>> report.folds()["test_accuracy"].tolist()
        [0.75, 0.75]
        """
        return folds_panel.dataframe(self._view.sweep())

    def calibration(self, strategy: Literal["uniform", "quantile"] = "uniform") -> pd.DataFrame:
        """Return the calibration curve (reliability diagram) of binary or multiclass probabilities.

        Parameters
        ----------
        strategy : {"uniform", "quantile"}, default "uniform"
            Ten bins of equal width, or with equal numbers of rows, as in scikit-learn.

        Returns
        -------
        pandas.DataFrame
            One row per bin, with its ``mean_score``, the ``observed`` fraction of positives,
            ``low``, ``high`` and its number of rows ``n``. For multiclass, the score is that of the
            predicted class, and ``observed`` is the accuracy.

        Examples
        --------
        >>> Report([0, 0, 0, 1], y_score=[0.25] * 4).calibration()["observed"].tolist()
        [0.25]
        """
        check_choice("strategy", strategy, get_args(Strategy))
        return calibration_panel.dataframe(self._view.sweep(), strategy)

    def segments(self, by: Hashable | None = None) -> pd.DataFrame:
        """Return the ranges of the features in which errors are significantly more common.

        Parameters
        ----------
        by : name of a feature, optional
            Return every level or bin of this feature instead, the worst first.

        Returns
        -------
        pandas.DataFrame
            One row per segment, blind spots first:

            - ``segment``, ``features``: its conditions, and the features in them.
            - ``n``, ``share``: its number of rows, and their fraction of all rows.
            - ``accuracy``, ``low``, ``high``: its accuracy, with the interval.
            - ``error_share``: its fraction of all errors.
            - ``p_adjusted``: the p-value, corrected for the whole search.
            - ``baseline_accuracy``: the accuracy of the best constant prediction in it.
            - ``misses``, ``false_alarms``: for binary tasks, its false negatives and positives.
            - ``expected_accuracy``: the accuracy that its scores predict, or NaN without scores.
            - ``blind_spot``: whether it has significantly more errors than its scores predict.

        Examples
        --------
        >>> plan = pd.DataFrame({"plan": ["basic"] * 50 + ["pro"] * 150})
        >>> report = Report([0, 1] * 100, [0] * 50 + [0, 1] * 75, features=plan)
        >>> report.segments()[["segment", "n", "accuracy"]]
                  segment   n  accuracy
        0  plan = "basic"  50       0.5
        """
        groups = None if by is None else require_features(self._view.study, "segments").split_by(by)
        return segments_panel.dataframe(self._view.sweep(), groups)

    def breakdown(self, by: Any = None) -> pd.DataFrame:
        """Return the metrics of each subgroup or period.

        Parameters
        ----------
        by : column, data frame, or names of features, optional
            By default, the report's own ``by``.

        Returns
        -------
        pandas.DataFrame
            One row per subgroup and metric, with ``column``, ``subgroup``, ``metric``, ``n``,
            ``value``, ``low`` and ``high``. ``difference`` is the gap to the other rows, or for a
            period to all earlier ones. ``p_adjusted`` is its p-value, corrected for multiple tests.
            If columns are crossed, each ``subgroup`` is a tuple.

        Examples
        --------
        >>> report = Report([1, 1, 1, 1], [1, 1, 1, 0], by={"site": ["a", "a", "b", "b"]})
        >>> report.breakdown().query("metric == 'recall'")[["subgroup", "value", "difference"]]
           subgroup  value  difference
        4         a    1.0         0.5
        11        b    0.5        -0.5
        """
        dataset = self._view.study.dataset
        columns = dataset.subgroups if by is None else read_later_by(by, [dataset])
        return breakdown_panel.dataframe(self._view.sweep(), columns)

    def rows(
        self,
        *,
        true: Any = None,
        predicted: Any = None,
        slice: str | None = None,  # noqa: A002
        share: float | None = None,
        segment: str | int | None = None,
    ) -> pd.DataFrame:
        """Return the rows that meet all the given conditions, the most confident errors first.

        Parameters
        ----------
        true, predicted : label, optional
            The true class and the predicted class.
        slice : {"low_confidence", "confidently_wrong", "errors", "deferred"}, optional
            Rows under a confidence threshold are returned only with "deferred".
        share : float, optional
            The fraction of rows for "low_confidence", by default `low_confidence_share`.
        segment : str or int, optional
            A segment's text, or its position in `segments`.

        Returns
        -------
        pandas.DataFrame
            Your own index, with ``y_true``, ``y_pred``, ``y_score``, the features and any weights.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.95, 0.7]).rows(slice="errors")
           y_true  y_pred  y_score
        1       0       1     0.95
        """
        classes = self._view.study.dataset.classes
        if classes.off_list:
            classes = replace(classes, labels=(*classes.labels, classes.other))
        query = Query(
            true=None if true is None else classes.position(true, "true"),
            predicted=None if predicted is None else classes.position(predicted, "predicted"),
            slice=slice,
            share=self._view.share if share is None else share,
            segment=segment,
        )
        return rows_panel.dataframe(self._view.study, self._view.threshold, query)

    @property
    def selection(self) -> pd.DataFrame:
        """The rows that were last selected on the page, as from `rows`. It is empty at first.

        Examples
        --------
        >>> len(Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).selection)
        0
        """
        view = self._view
        view.study.dataset.require_rows("selection")
        query = view.selected and replace(view.selected, share=view.share)
        return rows_panel.dataframe(view.study, view.threshold, query)

    def best_threshold(
        self,
        maximize: str | None = None,
        *,
        min_recall: float | None = None,
        min_precision: float | None = None,
        min_accuracy: float | None = None,
        cost: Mapping[str, Any] | None = None,
        confidence_level: float | None = None,
        max_flagged: float | None = None,
        min_specificity: float | None = None,
        per_label: bool = False,
    ) -> Any:
        """Return the threshold that best meets one goal. The report does not change.

        To move the report there and have the verdict evaluate the goal, set `goal` instead.

        Parameters
        ----------
        maximize : str, optional
            A metric to maximise. With no goal at all, it is balanced accuracy, or micro F1 for
            multilabel.
        min_recall : float, optional
            Find the best precision with at least this recall (sensitivity).
        min_precision : float, optional
            Find the best recall with at least this precision.
        min_accuracy : float, optional
            For multiclass, find the confidence threshold that defers the fewest rows with at least
            this accuracy.
        cost : mapping, optional
            Find the lowest total cost, given the prices of a false negative and a false positive:
            ``{"fn": 10, "fp": 1}``. A price is a number, one number per row, or a feature's name.
            "tp" and "tn" can have prices too, and a negative price is a gain.
        confidence_level : float, optional
            With a minimum, guarantee it on new data with this confidence, such as 0.95.
        max_flagged : int or float, optional
            Find the best recall with at most this many rows flagged. A float up to 1 is a fraction
            of the rows.
        min_specificity : float, optional
            Find the best recall with at least this specificity.
        per_label : bool, default False
            For multilabel, apply the goal to each label. The default goal is then the best F1.

        Returns
        -------
        float or pandas.Series
            A Series with `per_label`.

        Raises
        ------
        InputError
            If no threshold meets the goal. The message says what can be reached.

        Examples
        --------
        >>> Report([0, 0, 1, 1], y_score=[0.1, 0.22, 0.27, 0.8]).best_threshold(min_recall=1)
        0.27
        """
        goal = Goal(
            maximize=maximize, min_recall=min_recall, min_precision=min_precision,
            min_accuracy=min_accuracy, min_specificity=min_specificity, max_flagged=max_flagged,
            cost=cost, confidence_level=confidence_level, per_label=per_label,
        )  # fmt: skip
        if goal.is_per_label:
            return self._by_label(choose_for_each_label(self._view.study, goal)[1])
        study = self._view.study.of_scores
        study.slider("best_threshold")
        refuse_ambiguous_positive(study.dataset, "best_threshold")
        return best_threshold(study, goal)

    def review_zone(
        self,
        low: float | None = None,
        high: float | None = None,
        *,
        min_recall: float | None = None,
        min_precision: float | None = None,
        confidence_level: float | None = None,
        cost: Mapping[str, Any] | None = None,
        reviewer_accuracy: float | None = None,
    ) -> ReviewZone:
        """Return a policy that passes low scores, flags high ones, and sends the rest to a person.

        It needs binary scores. With no arguments, the least confident rows are reviewed. The report
        does not change.

        Parameters
        ----------
        low, high : float, optional
            Scores under `low` are passed, and scores at or above `high` are flagged. `high` may be
            infinite. If you pass these, any minimums or prices are evaluated but move nothing.
        min_recall, min_precision : float, optional
            Find the zone with the fewest reviews that catches this fraction of the positives, and
            whose flagged rows have this precision.
        confidence_level : float, optional
            Guarantee both minimums on new data with this confidence, such as 0.95.
        cost : mapping, optional
            Find the cheapest zone at these prices: ``{"fn": 20, "fp": 5, "review": 1}``. Prices
            take the same forms as in `best_threshold`.
        reviewer_accuracy : float, optional
            How often the reviewer is right; by default always. A reviewer's error has the same
            price as the model's, and a reviewer's miss lowers recall.

        Returns
        -------
        ReviewZone

        Examples
        --------
        >>> report = Report([0, 0, 1, 0, 1, 1], y_score=[0.1, 0.2, 0.4, 0.6, 0.8, 0.9])
        >>> report.review_zone(min_recall=1, min_precision=1).thresholds
        (0.4, 0.7)
        """
        goal = {
            "min_recall": min_recall, "min_precision": min_precision, "cost": cost,
            "confidence_level": confidence_level, "reviewer_accuracy": reviewer_accuracy,
        }  # fmt: skip
        return ReviewZone._of(open_zone(self._view, low, high, goal))

    def check(
        self, *requirements: str, on: Literal["interval", "value"] = "interval"
    ) -> CheckResult:
        """Test the report against requirements, at the current threshold.

        A requirement passes if its whole 95% interval meets it, or if the goal guarantees it. It
        fails if no part of the interval meets it, and is otherwise "unsure". Nothing passes while
        the report has a suspected input error.

        Parameters
        ----------
        *requirements : str
            Such as ``"recall >= 0.8"`` or ``"no warnings"``. Brackets name a class, every class or
            a subgroup: ``recall[cat]``, ``recall[*]``, ``recall[region=south]``.
        on : {"interval", "value"}, default "interval"
            With "value", the point estimate decides, and the interval is ignored.

        Returns
        -------
        CheckResult
            It is true only if every requirement passes.

        Examples
        --------
        >>> report = Report([0, 1] * 200, [0, 1] * 190 + [0, 0] * 10)
        >>> assert report.check("recall >= 0.9", "no warnings")
        >>> report.check("recall >= 0.94")
        <CheckResult unsure: recall >= 0.94 is 0.950 (0.910 to 0.973)>
        """
        parsed = read_requirements(requirements, on)
        return CheckResult(judge_report(self._view.sweep(), parsed, on))

    def rule(self, threshold: Any = None) -> DecisionRule:
        """Return the `DecisionRule` at `threshold`, by default the current one.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).rule(0.65).predict([0.6, 0.7]).tolist()
        [0, 1]
        """
        study, goal = self._view.study, self._view.goal
        # If an estimator names its positive class, the current rule is the estimator's own.
        is_estimators_own = study.dataset.origin.method and study.dataset.classes.positive_is_named
        if study.dataset.scores is not None and (threshold is not None or not is_estimators_own):
            refuse_ambiguous_positive(study.dataset, "rule")
        if threshold is None:
            return build_rule(study, self._view.threshold, goal)
        if is_by_label(study.dataset, threshold):
            return build_rule(open_view(study.dataset, threshold, None).study, NO_THRESHOLD, None)
        study, goal = study.of_scores, goal if study.has_slider else None
        warn_if_odd(study, threshold, stacklevel=3)
        return build_rule(study, check_threshold(study, threshold), goal)

    def one_vs_rest(self, label: Any) -> Report:
        """Return a binary report in which True is this class or label, and False is the rest.

        It starts from the model's own predictions, on all rows. With multiclass scores, set its
        `threshold` or `goal` to use a threshold on that class's score instead.

        Examples
        --------
        >>> report = Report(list("abcc"), list("abcb"))
        >>> report.one_vs_rest("c").confusion_matrix().to_numpy().tolist()
        [[2, 0], [1, 1]]
        """
        study = self._view.study
        position = study.dataset.classes.position(label, "label")
        view = View(study.one_vs_rest(self._view.threshold, position))
        view.share = self._view.share
        view.pursue(goal_of_class(study, self._view.goal, position), None)
        return self._of(view)

    @property
    def widget(self) -> AnyWidget:
        """The ipywidgets widget. Observe or link its ``threshold`` trait, or put it in a layout.

        Examples
        --------
        >>> report = Report([0, 0, 1], y_score=[0.1, 0.6, 0.7])
        >>> report.widget.threshold = 0.65
        >>> report.threshold
        0.65
        """
        return self._in_notebook().lend_widget()

    def snapshot(self) -> Snapshot:
        """Return the page as a notebook output that needs no kernel, for a published notebook.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).snapshot()
        Classifier report
        ...
        """
        return Snapshot(self._view.document())

    @overload
    def to_html(self, path: None = None, *, rows: bool = False) -> str: ...
    @overload
    def to_html(self, path: PathLike, *, rows: bool = False) -> Path: ...
    def to_html(self, path: PathLike | None = None, *, rows: bool = False) -> str | Path:
        """Export the page as one HTML file that works offline and starts at the current threshold.

        Parameters
        ----------
        path : str or path, optional
            The file to write.
        rows : bool, default False
            Add up to 500 example rows, with their index, features and images. By default the file
            contains no individual row.

        Returns
        -------
        pathlib.Path or str
            The path, or the HTML itself if you pass no path.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).to_html()[:15]
        '<!doctype html>'
        """
        text = self._view.document(with_examples=wants_rows(rows)).file()
        return text if path is None else write_atomically(path, text)

    def to_markdown(self) -> str:
        """Return the verdict and the main tables as Markdown, for a pull request.

        ``str(report)`` gives the same as plain text.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).to_markdown().splitlines()[0]
        '### Classifier report'
        """
        return as_markdown(self._view.summary(None))

    def plot(
        self,
        panel: str | None = None,
        *,
        ax: Axes | None = None,
        label: str | None = None,
        color: Any = None,
    ) -> Figure:
        """Draw the whole report, or one panel, with matplotlib.

        A panel of curves is drawn as scikit-learn's displays are, in your own style and colour
        cycle. Its legend gives a metric with its 95% interval. To overlay models, call `plot` on
        each report with the same `ax`.

        Parameters
        ----------
        panel : str, optional
            Curves: "roc", "precision_recall", "calibration", "net_benefit" (the decision curve),
            "gains", "threshold_curve", and with ``by``, "breakdown" (a forest plot) or "over_time".
            Others, in the report's own style: "accuracy", "confusion_matrix",
            "classification_report", "low_confidence", "segments", "swaps" or "folds".
            By default, all that apply are drawn
            on one page, except "net_benefit" and "gains".
        ax : matplotlib.axes.Axes, optional
            The axes for the panel. By default it gets a new figure, which pyplot does not manage.
        label : str, optional
            The model's name in the legend, as plain text. By default, the report's title or the
            name of its estimator.
        color : matplotlib colour, optional
            The colour of the curves. By default, the next one of the axes' cycle.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).plot("roc")
        <...Figure size ...>
        """
        from accviz._render import figure

        sweep = self._view.sweep()
        if panel is None:
            figure.refuse_without_panel(ax=ax, label=label, color=color)
            return figure.whole(panels.static_content(sweep, panels.FIGURE))
        section = panels.figure_section(sweep, panel)
        if (chart := plain_chart(sweep, panel, section)) is None:
            return figure.one(section, ax, label=label, color=color)
        name = metric_tables.name_of_model(sweep) if label is None else str(label)
        return figure.charts({name: chart}, ax, color)

    def to_dict(self) -> dict[str, Any]:
        """Return the main numbers as a dict that is valid JSON, with a ``format`` version.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).to_dict()["confusion_matrix"]
        [[1, 1], [0, 1]]
        """
        return report_record(self._view.sweep())

    def __repr__(self) -> str:
        return printable(f"<Report: {verdict(self._view.sweep()).headline}>")

    def __getstate__(self) -> dict[str, Any]:
        """Copy and pickle the data and where the page stands, and leave the widget behind."""
        study, (threshold, _, share) = self._view.study, self._view.state
        return report_state(study.dataset, study.given_threshold, threshold, self.goal, share)

    def __setstate__(self, state: object) -> None:
        self._open(restore_view(*read_report_state(state)))
