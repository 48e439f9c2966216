"""`Report`: the one public entry, a thin facade over the layers."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Mapping, Sequence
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
from accviz._inputs.columns.later_by import read_later_by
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
from accviz._panels import metrics as metrics_panel
from accviz._panels import rows as rows_panel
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
    """Whether a classifier's accuracy is worth anything, and where to put its threshold.

    End a notebook cell with it to see the page. Each panel has a method that returns its
    numbers at the current `threshold`.

    Parameters
    ----------
    y_true : array-like of shape (n,) or (n, k)
        The true labels; a 0/1 matrix, one-hot or multilabel; a set of labels a row; or batches,
        sequences or masks. Rows pair by position.
    y_pred : array-like, optional
        The predicted labels, or records with a "label" and a "score". With scores too, the report
        opens on these predictions.
    y_score : array-like of shape (n,) or (n, k), optional
        The positive class's score, or one column a class. It brings the slider.
    classes : sequence, optional
        The labels in display order, which is also the order of unnamed score columns. Any other
        prediction is an error.
    pos_label : label, optional
        The positive one of two classes, by its label or by its name in `class_names`.
    threshold : float or Series, optional
        Where the slider opens; or for multilabel, a threshold for each label, and no slider.
    sample_weight : array-like of shape (n,), optional
        Each row's importance. The scale means nothing.
    counts : array-like of shape (n,), optional
        How many identical rows each row stands for.
    features : table, optional
        Columns beside the rows, for `segments` and `rows`.
    score_kind : {"auto", "probability", "margin", "logit"}
        "auto" takes scores from 0 to 1 as probabilities. Logits are turned into probabilities.
    class_names : mapping or list, optional
        The text to show for each label. A list names the labels from 0 up.
    missing : {"raise", "drop"}
        What to do with a row that lacks a label, a score or a weight.
    title : str, optional
        The page's heading.
    groups : array-like of shape (n,), optional
        Rows that belong together, such as one patient's. Intervals, tests and findings then count
        the groups as the independent units.
    goal : mapping, optional
        The arguments of `best_threshold`. The verdict is then about that goal, and the slider
        opens at its threshold unless `threshold` is given.
    by : column, table, or names of `features`, optional
        What to break the results down by. Dates show how they change over time. A list inside the
        list crosses its columns, as in ``by=["region", ["race", "sex"]]``.
    prevalence : float, optional
        The positives' share of the rows where the model will be used, if the sample's is another.
    confidence : array-like of shape (n,), optional
        How sure the model is of `y_pred`, in place of `y_score`.
    ignore : label or list, optional
        True labels, such as -100, that mark rows to leave out.
    task : {"binary", "multiclass", "multilabel"}, optional
        What the rows are, where their shape could mean two things.
    images : array or sequence, optional
        A picture a row: an array, a Pillow image or a file's path. They are not copied.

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
        """Judge a fitted classifier, opening on exactly ``estimator.predict(X)``.

        `X` also serves as the features. The scores are ``predict_proba``, or else
        ``decision_function``, unless `response_method` names one, or ``"predict"`` for none.
        With ``train=(X_train, y_train)``, the figures on those rows stand beside the others.
        `options` are those of `Report`.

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
        """Judge a frozen `DecisionRule` on new rows, beside the figures that it was chosen on.

        The classes, the kind of score, the threshold, the goal and any prevalence come from the
        rule, and nothing is tuned again. `rule` may be the path of its file. `y_score` and
        ``confidence=`` are what `DecisionRule.predict` takes. A price that the rule names is found
        in ``features=``, and ``goal=`` supplies prices that were arrays. The other `options` are
        those of `Report`.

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
        """Cross-validate a classifier, and judge its pooled out-of-fold predictions.

        A number of folds is stratified and shuffled by `random_state`, and keeps `groups`
        together; `cv` may also be any splitter. `options` are those of `from_estimator`.
        Weights weigh the judging, not the fitting.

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
        """Judge columns of a frame, each given by its name or a list of names.

        A lazy Polars, DuckDB, Dask or Spark frame is counted by its own engine.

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
        """Judge a matrix of counts, with true classes down and predicted ones across.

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
        """The slider's value, to read and to set.

        It is a Series where each label has its own threshold, and otherwise None with no slider.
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
        """What the verdict judges: the arguments of `best_threshold`, as a mapping, or None.

        Setting it moves the slider to that threshold. It stays when the slider moves on. After
        `from_rule`, it only judges, and moves nothing.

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
        """The share of the rows in the low-confidence slice, to read and to set; at first 0.05.

        It follows the page, and is the default of `low_confidence` and `rows`.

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

    def metrics(self) -> pd.DataFrame:
        """Return one row per metric: its ``value``, and ``low`` and ``high`` of its 95% interval.

        With ``train=`` in `from_estimator`, the column ``train`` has the value on those rows.

        Examples
        --------
        >>> report = Report([0, 1] * 50, [0, 1] * 45 + [1, 0] * 5)
        >>> report.metrics().loc["accuracy"].round(2).tolist()
        [0.9, 0.83, 0.94]
        """
        return metrics_panel.dataframe(self._view.sweep())

    def rows_needed(self, metric: str, half_width: float = 0.05) -> int:
        """Estimate how many rows in all would give a metric a 95% interval of ± `half_width`.

        With ``groups=``, the answer is a number of groups. It assumes more rows like these, at the
        current threshold. It does not promise a pass, since the true value may be lower.

        Examples
        --------
        >>> Report([0, 1] * 50, [0, 1] * 40 + [0, 0] * 10).rows_needed("recall", half_width=0.05)
        489
        """
        return rows_needed(self._view.sweep(), metric, half_width)

    def confusion_matrix(
        self, normalize: Literal["true", "pred", "all"] | None = None
    ) -> pd.DataFrame:
        """Return true labels down and predicted ones across, `normalize`d as in scikit-learn.

        For multilabel it has one row per label, and the columns ``tn``, ``fp``, ``fn`` and ``tp``.

        Examples
        --------
        >>> Report([0, 0, 1], [0, 1, 1]).confusion_matrix("true").to_numpy().tolist()
        [[0.5, 0.5], [0.0, 1.0]]
        """
        if normalize is not None:
            check_choice("normalize", normalize, matrix_panel.NORMALIZE_AXES)
        return matrix_panel.dataframe(self._view.sweep(), normalize)

    def classification_report(self) -> pd.DataFrame:
        """Return one row per class, with ``precision``, ``recall``, ``f1`` and ``support``.

        A report with a confidence floor also has the column ``deferred``.

        Examples
        --------
        >>> Report([0, 0, 1], [0, 1, 1]).classification_report()["precision"].tolist()
        [1.0, 0.5]
        """
        return classes_panel.dataframe(self._view.sweep())

    def threshold_curve(self, thresholds: Any = None) -> pd.DataFrame:
        """Return each metric that depends on the threshold, by default at the slider's stops.

        Under a cost goal, those include ``cost`` and ``saving``.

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
        """Judge the `share` of the rows that is nearest to the threshold, with any ties.

        By default that is `low_confidence_share`.

        Examples
        --------
        >>> unsure = Report([0, 0, 1, 1], y_score=[0.1, 0.55, 0.7, 0.9]).low_confidence(0.5)
        >>> unsure.n, unsure.accuracy, unsure.rest_accuracy
        (2, 0.5, 1.0)
        """
        shares = (self._view.share if share is None else share_argument(share, "share"),)
        return unsure_rows(self._view.study, np.array([self._view.threshold]), shares)[0].record()

    def findings(self) -> list[Finding]:
        """List what a reader should know, worst first, with ``code``, ``severity``, ``message``.

        Examples
        --------
        >>> Report([0] * 990 + [1] * 10, [0] * 1000).findings()[0].code
        'no-better-than-baseline'
        """
        return findings(self._view.sweep())

    def top_k_accuracy(self, k: int) -> float:
        """Return the share of all rows whose true class is among the `k` highest scores.

        Examples
        --------
        >>> Report([0, 1], y_score=[[0.6, 0.3, 0.1], [0.5, 0.4, 0.1]]).top_k_accuracy(2)
        1.0
        """
        if (top_k := self._view.study.top_k) is None:
            cause = "needs three or more classes, and scores for each."
            raise InputError("top_k_accuracy", cause, "Pass y_score= with one column a class.")
        if isinstance(k, bool) or not isinstance(k, numbers.Integral) or int(k) < 1:
            raise InputError("k", f"is {k!r}.", f"Pass a whole number from 1 to {len(top_k):,}.")
        return float(top_k[min(int(k), len(top_k)) - 1])

    def folds(self) -> pd.DataFrame:
        """Return one row per fold of `from_cv`, with ``test_<metric>`` and ``train_<metric>``.

        Examples
        --------
        >>> from sklearn.dummy import DummyClassifier
        >>> report = Report.from_cv(DummyClassifier(), [[0]] * 8, [0, 0, 0, 1] * 2, cv=2)
        >>> report.folds()["test_accuracy"].tolist()
        [0.75, 0.75]
        """
        return folds_panel.dataframe(self._view.sweep())

    def calibration(self, strategy: Literal["uniform", "quantile"] = "uniform") -> pd.DataFrame:
        """Return one row per probability bin: ``mean_score``, ``observed``, its interval, ``n``.

        As in scikit-learn, the ten bins are equally wide, or with "quantile" equally full.

        Examples
        --------
        >>> Report([0, 0, 0, 1], y_score=[0.25] * 4).calibration()["observed"].tolist()
        [0.25]
        """
        check_choice("strategy", strategy, get_args(Strategy))
        return calibration_panel.dataframe(self._view.sweep(), strategy)

    def segments(self, by: Hashable | None = None) -> pd.DataFrame:
        """Return the segments that are weak beyond chance, blind spots first.

        With `by`, return every segment of that feature instead, worst first.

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
        """Return one row per subgroup and metric, by the report's `by` or by another.

        ``difference`` is against the other rows, or for a period against all earlier ones.
        For crossed columns, such as ``by=[["race", "sex"]]``, each ``subgroup`` is a tuple.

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
        """Return the rows that meet all the conditions, most telling first, under your own index.

        Parameters
        ----------
        true, predicted : label, optional
        slice : {"low_confidence", "confidently_wrong", "errors", "deferred"}, optional
            Rows under a confidence floor appear only with ``"deferred"``.
        share : float, optional
            The size of the low-confidence slice; by default `low_confidence_share`.
        segment : str or int, optional
            A segment's text, or its position in `segments`.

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
        """The `rows` of what was last clicked on the page; empty before any click.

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
        """Find the threshold that best meets one goal, among all scores. Nothing changes.

        Parameters
        ----------
        maximize : str, optional
            A metric's name. With no goal at all, balanced accuracy.
        min_recall, min_precision : float, optional
            The best precision with this recall, or the best recall with this precision.
        min_accuracy : float, optional
            For multiclass, the most coverage with this accuracy.
        cost : mapping, optional
            The price of a miss and of a false alarm: ``{"fn": 10, "fp": 1}``. Each is a number,
            one number a row, or a feature's name. "tp" and "tn" may be priced too, and a negative
            price is a gain.
        confidence_level : float, optional
            How surely a minimum must hold on new data, such as 0.95.
        max_flagged : int or float, optional
            The best recall with no more rows flagged than this many, or than this share.
        min_specificity : float, optional
            The best recall with this specificity.
        per_label : bool
            For multilabel, pursue the goal for each label, by default the best F1.

        Returns
        -------
        float, or with `per_label` a Series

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

        With no argument, the rows to review are the low-confidence slice. The report is unchanged.

        Parameters
        ----------
        low, high : float, optional
            Scores under `low` are passed, and those from `high` up are flagged. `high` may be
            infinite. Beside these, minimums or prices only judge the zone.
        min_recall, min_precision : float, optional
            The zone with the fewest reviews that catches this share of the positives, and in which
            this share of the flagged rows is positive.
        confidence_level : float, optional
            How surely both minimums must hold on new data, such as 0.95.
        cost : mapping, optional
            The cheapest zone at these prices: ``{"fn": 20, "fp": 5, "review": 1}``. Each is as in
            `best_threshold`.
        reviewer_accuracy : float, optional
            How often a reviewer is right; by default always. An error has its usual price, and a
            miss lowers recall.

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
        """Hold the report to requirements such as "recall >= 0.8" and "no warnings".

        Brackets name a class, every class or a subgroup of `by`: "recall[cat] >= 0.8",
        "recall[*] >= 0.5", "recall[region=south] >= 0.7".

        One passes where its whole 95% interval meets it or the goal promises it, fails where none
        of that interval does, and is otherwise "unsure". With ``on="value"``, the value alone
        decides. None passes while a warning puts the input in doubt, and one on the positive class
        needs that class to be known.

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
        `threshold` or `goal` to cut that class's score instead, which brings the slider.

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
        """The ipywidgets widget, with a ``threshold`` trait to observe, link or put in a box.

        Examples
        --------
        >>> report = Report([0, 0, 1], y_score=[0.1, 0.6, 0.7])
        >>> report.widget.threshold = 0.65
        >>> report.threshold
        0.65
        """
        return self._in_notebook().lend_widget()

    def snapshot(self) -> Snapshot:
        """Return the page as a notebook output with no widget, for notebooks that get published.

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
        """Write one self-contained file and return its path; with no path, return its text.

        The file opens at the current threshold and needs no network. It holds no single row,
        unless ``rows=True`` adds up to 500 examples with their index and features.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).to_html()[:15]
        '<!doctype html>'
        """
        text = self._view.document(with_examples=wants_rows(rows)).file()
        return text if path is None else write_atomically(path, text)

    def to_markdown(self) -> str:
        """Return the verdict and the main tables as Markdown, for a pull request.

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).to_markdown().splitlines()[0]
        '### Classifier report'
        """
        return as_markdown(self._view.summary(None))

    def plot(self, panel: str | None = None, *, ax: Axes | None = None) -> Figure:
        """Draw the whole report, or one `panel` on `ax`, with matplotlib.

        The panels are "accuracy", "threshold_curve", "confusion_matrix",
        "classification_report", "swaps", "low_confidence", "segments", "roc",
        "precision_recall", "calibration", "folds", "breakdown" and "over_time"; and, only by name,
        "gains" and "net_benefit".

        Examples
        --------
        >>> Report([0, 0, 1], y_score=[0.1, 0.6, 0.7]).plot("roc")
        <...Figure size ...>
        """
        from accviz._render import figure

        if panel is not None:
            return figure.one(panels.figure_section(self._view.sweep(), panel), ax)
        figure.refuse_axes(ax)
        return figure.whole(panels.static_content(self._view.sweep(), panels.FIGURE))

    def to_dict(self) -> dict[str, Any]:
        """Return the main numbers as plain data that is strict JSON, with a ``format`` version.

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
