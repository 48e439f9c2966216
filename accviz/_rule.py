"""`DecisionRule`: a chosen threshold, in a form that ships with the model."""

from __future__ import annotations

import os
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.goals import ChosenGoal
from accviz._analyses.zone import Zone
from accviz._arrays import Array, Label, Mask
from accviz._data.classes import Classes
from accviz._data.dataset import Dataset
from accviz._data.origin import FrozenRule
from accviz._decimals import as_compared
from accviz._errors import InputError, listing
from accviz._files import PathLike
from accviz._formats.pickles import read_rule_state, rule_state
from accviz._formats.record import metric_records, strict_json, zone_metric_records
from accviz._formats.rule_file import read_rule, write_rule
from accviz._inputs.arguments import split_options
from accviz._inputs.confirmation import goal_for_rule, read_for_rule, recorded_prices
from accviz._inputs.estimators.responses import (
    KIND_OF_METHOD,
    check_classifier,
    check_fitted,
    fitted_classes,
)
from accviz._inputs.estimators.wrappers import model_name
from accviz._inputs.new_scores import NewScores

# The attributes that `FrozenEstimator` needs in the model that it holds.
_ESTIMATOR_ATTRIBUTES = ("fit", "__sklearn_tags__")


@dataclass(frozen=True, kw_only=True)
class DecisionRule:
    """A saved threshold, which turns new scores into labels exactly as the report did.

    Get one from `Report.rule`, `ReviewZone.rule` or `DecisionRule.load`. It cannot be changed.

    Attributes
    ----------
    task : str
        "binary", "multiclass" or "multilabel".
    threshold : float or tuple
        The lowest score that is positive. For multiclass, it is the confidence threshold. A
        multilabel rule may have one for each of `classes`.
    classes : tuple
        The labels, in the report's order: all text, all integers or all booleans.
    pos_label : label or None
        The positive class of a binary rule.
    score_kind : str
        "probability", "margin" or "logit". With logits, the threshold is a probability.
    response_method : str or None
        The estimator's method that gave the scores, if the report had an estimator.
    score_columns : tuple
        The label of each column of unnamed scores.
    metrics : dict
        The metrics on the rows that chose the rule, with None for NaN.
    goal : dict or None
        The report's goal. It does not affect `predict`, but `Report.from_rule` evaluates it.
    score_type : str or None
        "float16" or "float32", if the rule was chosen on such scores. New scores are rounded to
        that type, so that an array and a list of the same scores get the same decisions.
    class_names : tuple or None
        The display name of each class. New records and columns may use these names.
    review_from : float or None
        For a review zone, the lowest score that a person reviews. `threshold` is then infinite if
        no row is flagged without a review.
    prevalence : float or None
        The report's ``prevalence=``. It does not affect `predict`, but `Report.from_rule` uses it.

    Examples
    --------
    >>> from accviz import Report
    >>> report = Report(["ham", "ham", "spam", "spam"], y_score=[0.1, 0.2, 0.35, 0.8])
    >>> rule = report.rule(report.best_threshold())
    >>> rule.threshold, rule.pos_label, rule.metrics["recall"]
    (0.3, 'spam', 1.0)
    """

    task: str
    threshold: float | tuple[float, ...]
    classes: tuple[Label, ...]
    pos_label: Label | None
    score_kind: str
    response_method: str | None
    score_columns: tuple[Label, ...]
    metrics: Mapping[str, float | None] = field(repr=False, hash=False)
    goal: Mapping[str, Any] | None = field(default=None, repr=False, hash=False)
    score_type: str | None = field(default=None, repr=False)
    class_names: tuple[str, ...] | None = field(default=None, repr=False, compare=False)
    review_from: float | None = None
    prevalence: float | None = field(default=None, repr=False, compare=False)

    def predict(self, scores: Any, *, deferred: object = None, confidence: Any = None) -> Array:
        """Return the rule's decision for each row of new scores.

        Parameters
        ----------
        scores : array-like of shape (n,) or (n, k)
            Scores of the kind that the report had. If `response_method` is set, pass that method's
            output unchanged, whichever class is positive. A Series or dict whose keys name the
            classes is one row.
        deferred : object, default None
            The result for a row in a review zone, or under a confidence threshold. It cannot be
            one of the classes.
        confidence : array-like of shape (n,), optional
            The model's confidence in each row. Pass its predicted labels as `scores`.

        Returns
        -------
        numpy.ndarray
            One label per row. For multilabel, 0 or 1 for each row and each of `classes`.

        Examples
        --------
        >>> from accviz import Report
        >>> Report(["ham", "spam"], y_score=[0.1, 0.8]).rule(0.3).predict([0.2, 0.3]).tolist()
        ['ham', 'spam']
        """
        reader = self._reader()
        values, labels = reader.read(scores, confidence)

        def reaches(threshold: float | tuple[float, ...]) -> Mask:
            return np.asarray(values >= as_compared(threshold, values.dtype).astype(values.dtype))

        is_decided = reaches(self.threshold)
        if (positive := reader.classes.positive) is not None:
            labels = reader.classes.decode(np.where(is_decided, positive, 1 - positive))
            if self.review_from is None:
                return labels
            is_decided |= ~reaches(self.review_from)
        if labels is None:  # multilabel
            return is_decided.astype(int)
        if np.isscalar(deferred) and deferred in self.classes:
            raise InputError(
                "deferred", f"is {deferred!r}, which is a class.", "Choose another marker."
            )
        if is_decided.all():
            return labels
        marker = np.empty(1, object)
        marker[0] = deferred  # held whole, even if it is a tuple
        is_integer = isinstance(deferred, int | np.integer)
        if is_integer and np.asarray(deferred).dtype.kind == labels.dtype.kind == "i":
            marker = np.array([deferred])  # so that integer labels stay an array of integers
        return np.where(is_decided, labels, marker)

    def _reader(self) -> NewScores:
        """Return the reader of scores like those that this rule was chosen on."""
        positive = None if self.pos_label is None else self.classes.index(self.pos_label)
        names = self.class_names or ()
        classes = Classes(self.classes, names, positive=positive, columns=self.score_columns)
        return NewScores(self.task, classes, self.score_kind, self.response_method, self.score_type)

    def wrap(self, estimator: Any) -> Any:
        """Return a fitted scikit-learn classifier that applies this binary rule.

        Parameters
        ----------
        estimator : fitted binary classifier
            The model that gave the scores. It is neither copied nor refitted.

        Returns
        -------
        sklearn.model_selection.FixedThresholdClassifier
            You can unpickle it without accviz.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from accviz import Report
        >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
        >>> model = LogisticRegression().fit(X, y)
        >>> Report.from_estimator(model, X, y).rule(0.3).wrap(model).predict(X).tolist()
        [0, 1, 1, 1]
        """
        from sklearn.frozen import FrozenEstimator
        from sklearn.model_selection import FixedThresholdClassifier

        if self.task != "binary":
            raise InputError(
                "wrap",
                f"is for binary rules, and this one is {self.task}.",
                "Call rule.predict on the estimator's scores.",
            )
        if self.review_from is not None:
            raise InputError(
                "wrap",
                "cannot send a row to a person, and this rule has a review zone.",
                'Call rule.predict(scores, deferred="review") on the estimator\'s scores.',
            )
        method = self._response_method_for(estimator)
        wrapped = FixedThresholdClassifier(
            FrozenEstimator(estimator),
            threshold=self.threshold,
            pos_label=self.pos_label,
            response_method=method,
        )
        # A frozen estimator ignores the rows; fitting only marks the wrapper as ready.
        return wrapped.fit(np.zeros((2, 1)), np.asarray(estimator.classes_))

    def _response_method_for(self, estimator: Any) -> str:
        """Return the name of the estimator's method that gives this rule's scores, or raise."""
        check_classifier(estimator)
        check_fitted(estimator)
        labels = fitted_classes(estimator)
        if labels is None or not all(hasattr(estimator, name) for name in _ESTIMATOR_ATTRIBUTES):
            raise InputError(
                "estimator",
                f"({model_name(estimator)}) is not a scikit-learn classifier with classes_.",
                "Call rule.predict on its scores.",
            )
        # False == 0, but the False and True of `one_vs_rest` are not a model's 0 and 1.
        is_recoded = self.response_method is None and type(labels[0]) is not type(self.classes[0])
        if set(labels) != set(self.classes) or is_recoded:
            raise InputError(
                "estimator",
                f"has the classes {listing(labels)}, but the rule has {listing(self.classes)}.",
                "Pass the model that gave the scores, or call rule.predict on them.",
            )
        methods = (name for name, kind in KIND_OF_METHOD.items() if kind == self.score_kind)
        method = next(methods, "")
        if not method or self.response_method not in (None, method):
            raise InputError(
                "wrap",
                f"cannot read {self.response_method or 'scores'} as {self.score_kind}s, as this "
                "rule does.",
                "Call rule.predict, or if you passed score_kind=, leave it out.",
            )
        if not hasattr(estimator, method):
            raise InputError(
                "estimator",
                f"has no {method}, which gives the scores that this rule uses.",
                "Pass the model that gave the scores.",
            )
        return method

    def save(self, path: PathLike) -> Path:
        """Write the rule atomically to a small JSON file, and return the file's path.

        Examples
        --------
        >>> import tempfile
        >>> from accviz import DecisionRule, Report
        >>> rule = Report([0, 1], y_score=[0.1, 0.8]).rule(0.3)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     DecisionRule.load(rule.save(f"{folder}/rule.json")) == rule
        True
        """
        return write_rule(path, self)

    @classmethod
    def load(cls, path: PathLike) -> DecisionRule:
        """Read a rule that `save` wrote. No code in the file is run.

        Raises
        ------
        InputError
            If the file is missing, is damaged, or comes from a newer accviz.
        """
        return cls(**read_rule(path))

    def __getstate__(self) -> dict[str, Any]:
        return rule_state(self)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        DecisionRule.__init__(self, **read_rule_state(state))


def rule_argument(rule: object) -> DecisionRule:
    """Return the rule that was passed to `from_rule`, or that of a file."""
    if isinstance(rule, str | os.PathLike):
        return DecisionRule.load(rule)
    if not isinstance(rule, DecisionRule):
        cure = "Pass a DecisionRule, or the path of its file, and then y_true and y_score."
        raise InputError("rule", f"is a {type(rule).__name__}.", cure)
    return rule


def read_to_confirm(
    rule: DecisionRule, y_true: Any, y_score: Any, options: dict[str, Any]
) -> tuple[Dataset, Any]:
    """Return the dataset of new rows with their frozen rule, and the goal to judge it by."""
    # Without it, a second down-sampled set would confirm a precision that production never sees.
    options = {"prevalence": rule.prevalence, **options}
    arguments, (threshold, goal) = split_options(options, y_true=y_true, y_score=y_score)
    if threshold is not None:
        raise InputError("threshold", "comes from the rule.", "Leave it out.")
    goal = goal_for_rule(rule.goal, goal, "--goal" if rule.review_from is None else "--review")
    dataset = read_for_rule(rule._reader(), arguments)
    metrics = {name: value for name, value in rule.metrics.items() if value is not None}
    then, now = rule.goal or {}, goal if isinstance(goal, Mapping) else {}
    reviewer = then.get("reviewer_accuracy", 1)
    is_same_reviewer = now.get("reviewer_accuracy", reviewer) in (reviewer, None)
    if arguments.prevalence != rule.prevalence or not is_same_reviewer:  # so money differs anyway
        metrics = {name: x for name, x in metrics.items() if name not in ("cost", "saving")}
    limit = then.get("max_flagged")
    if goal is rule.goal and isinstance(limit, int) and metrics.get("n"):
        # That many of the rows that chose the rule. Any small sample would meet it as a count.
        goal = {**now, "max_flagged": min(float(f"{limit / metrics['n']:.3g}"), 1.0)}
    frozen = FrozenRule(
        rule.threshold, rule.review_from, tuple(metrics.items()), recorded_prices(rule.goal)
    )
    return replace(dataset, origin=replace(dataset.origin, rule=frozen)), goal


def build_rule(study: Study, threshold: float, goal: ChosenGoal | None) -> DecisionRule:
    """Return the rule whose decisions are those that a study counts at a threshold."""
    (study.of_scores if study.dataset.label_thresholds else study).slider("rule")
    records = metric_records(ThresholdSweep(study, threshold, goal=goal))
    thresholds = study.dataset.label_thresholds or float(threshold)
    return _rule_for(study.dataset, thresholds, records, goal.arguments if goal else None)


def build_zone_rule(zone: Zone) -> DecisionRule:
    """Return the rule whose decisions are those that a review zone counts."""
    records = zone_metric_records(zone, with_those_of_the_rows=True)
    rule = _rule_for(zone.study.dataset, zone.high, records, zone.goal.arguments or None)
    return replace(rule, review_from=zone.low)


def _rule_for(
    dataset: Dataset,
    threshold: float | tuple[float, ...],
    records: Mapping[str, Mapping[str, float]],
    goal: Mapping[str, Any] | None,
) -> DecisionRule:
    classes, scores = dataset.classes, dataset.require_scores("rule")
    if dataset.origin.singled_out == "negative class":
        raise InputError(
            "rule",
            "cannot come from one_vs_rest of the negative class, whose scores are the model's "
            "scores reversed.",
            "Build the report with that class as pos_label=.",
        )
    if scores.overruled:
        raise InputError(
            "rule",
            "needs predictions that follow from the scores, but y_pred is not the top score in "
            "every row.",
            "Build the report from y_score alone.",
        )
    is_unnamed = dataset.origin.is_one_vs_rest or classes.names == tuple(map(str, classes.labels))
    return DecisionRule(
        task=dataset.task,
        threshold=threshold,
        classes=classes.labels,
        pos_label=classes.pos_label if dataset.task == "binary" else None,
        score_kind="logit" if dataset.origin.given_as == "logits" else scores.kind,
        response_method=dataset.origin.method,
        score_columns=classes.columns,
        metrics=strict_json({name: record["value"] for name, record in records.items()}),
        goal=deepcopy(goal),
        score_type=scores.values.dtype.name if scores.values.dtype.itemsize < 8 else None,
        class_names=None if is_unnamed else classes.names,
        prevalence=dataset.reweighting.prevalence if dataset.reweighting else None,
    )
