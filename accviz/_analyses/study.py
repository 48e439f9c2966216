"""One dataset, with everything about it that does not depend on the threshold."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from accviz._analyses.caching import cached_last_call
from accviz._analyses.calibration import Calibration, calibrate
from accviz._analyses.label_mismatch import (
    Renaming,
    RespeltAnswer,
    better_renaming,
    miscoded_labels,
    respelt_answers,
    respelt_labels,
    stray_answers,
)
from accviz._analyses.segments import BinnedFeatures, Evidence, Segment, weak_segments
from accviz._analyses.subgroups.pooling import PooledPartitions
from accviz._analyses.tasks import task_of
from accviz._analyses.thresholds.defaults import default_threshold, lowest_floor
from accviz._arrays import Floats, Integers, Label
from accviz._counts import counter_for, error_risks
from accviz._counts.binary import BinaryCounter
from accviz._counts.interface import Counter, SliderCounter
from accviz._counts.ranking import Ranking
from accviz._data.dataset import Dataset, ScoreDigest, ScoreMatrix
from accviz._data.one_vs_rest import one_vs_rest
from accviz._data.tally import TOLERANCE
from accviz._errors import InputError
from accviz._metrics.score_metrics import ScoreStatistics, top_k_accuracies
from accviz._metrics.table import Metrics, score_metrics
from accviz._stats import design_of
from accviz._stats.intervals import Estimate
from accviz._text.phrases import Argument, InPython, Keyword
from accviz._text.wording import sentences

NO_THRESHOLD = math.nan
# For `repeats_rows_of_rule`. The first is a share of an interval's width.
ROUNDING_OF_SCORES, MANY_ROWS, MANY_SCORES = 0.001, 5000, 20


class Study:
    """A dataset and its counter. It works each result out when it is first needed, and keeps it.

    A `threshold` is where the user asked the report to open. It then makes the predictions, in
    place of any `y_pred`, unless it is a confidence floor.
    """

    def __init__(
        self,
        dataset: Dataset,
        threshold: float | None = None,
        counter: Callable[[Dataset], Counter] = counter_for,
    ) -> None:
        self.task = task_of(dataset)
        if threshold is not None and dataset.scores is not None and not self.task.defers:
            dataset = dataset.without_predictions()
        self.dataset, self.counter, self.design = dataset, counter(dataset), design_of(dataset)
        self.given_threshold = None if threshold is None else self.on_grid(threshold)

    @property
    def has_slider(self) -> bool:
        """Whether a threshold changes the predictions."""
        return isinstance(self.counter, SliderCounter)

    @property
    def goal_can_move(self) -> bool:
        """Whether a goal may move the slider, which a frozen rule forbids."""
        return self.has_slider and self.dataset.origin.rule is None

    def slider(self, purpose: str, aside: str = "") -> SliderCounter:
        """Return the counter that follows a threshold, or raise an error about `purpose`."""
        self.dataset.require_scores(purpose, aside)
        problem = sentences(aside, "needs a slider, and this report has none, because")
        if self.dataset.label_thresholds is not None:
            raise InputError(
                purpose,
                f"{problem} each label has a threshold of its own.",
                ("Build it with one number as ", Keyword("threshold"), "."),
            )
        if self.dataset.awaits_threshold:
            raise InputError(
                purpose,
                f"{problem} it evaluates the model's own choice of class.",
                "Set the report's threshold or goal first.",
            )
        if not isinstance(self.counter, SliderCounter):
            cause = " no threshold on ", Argument("y_score"), " gives ", Argument("y_pred"), "."
            cure = InPython("Build it with threshold=", ("Leave out ", Keyword("y_pred")))
            raise InputError(purpose, (problem, cause), (cure, " to evaluate the scores instead."))
        return self.counter

    @property
    def of_scores(self) -> Study:
        """A study whose slider cuts the scores, if this one `awaits_threshold`; else this one."""
        return self.cut_by_threshold if self.dataset.awaits_threshold else self

    @property
    def cut_by_threshold(self) -> Study:
        """A study whose slider cuts the scores, whatever the predictions were."""
        return self if self.has_slider else self._with_slider

    @cached_property
    def _with_slider(self) -> Study:
        return Study(self.dataset.without_predictions())

    def on_grid(self, threshold: float) -> float:
        """Return the threshold, or for binned scores the nearest at which counts are exact."""
        counter = self.slider("threshold")
        return threshold if counter.scores.grid is None else counter.ranking.snap(threshold)

    def metrics(self, thresholds: Floats | float) -> Metrics:
        """Return the metrics at one threshold, or at several in rising order."""
        return Metrics(self.dataset, self.counter.confusion(np.atleast_1d(thresholds)))

    @cached_property
    def start(self) -> float:
        """The threshold at which the report opens."""
        return self.default if self.given_threshold is None else self.given_threshold

    @cached_property
    def default(self) -> float:
        """The threshold at which the report would open if the user gave none."""
        if not isinstance(self.counter, SliderCounter):
            return NO_THRESHOLD
        return (lowest_floor if self.task.defers else default_threshold)(self.counter)

    def without_floor(self, threshold: float) -> float:
        """Return a threshold that decides as this one does, and defers nothing."""
        return self.default if self.task.defers else threshold

    @property
    def undeferred_threshold(self) -> float:
        """The opening threshold or, if that is a confidence floor, one that defers nothing."""
        return self.without_floor(self.start)

    @cached_property
    def undeferred(self) -> Metrics:
        """The metrics of all rows, at `undeferred_threshold`."""
        return self.metrics(self.undeferred_threshold)

    @cached_property
    def repeats_rows_of_rule(self) -> bool:
        """Whether these seem to be the very rows that their frozen rule was chosen on.

        They do if they are as many, and every metric of the scores is as recorded, to within what
        rounding the scores in a file could do. Coarse scores on few rows can do that by chance.
        """
        rule, scores = self.dataset.origin.rule, self.dataset.scores
        recorded = {} if rule is None else dict(rule.metrics)
        n_rows = float(self.dataset.total.rows)
        if scores is None or not math.isclose(recorded.get("n", 0), n_rows):
            return False
        shared = {name: now for name, now in self.score_metrics.items() if name in recorded}
        if not shared or (recorded.get("roc_auc") == 1 and "log_loss" not in shared):
            return False
        allowed = ROUNDING_OF_SCORES if len(shared) > 1 else TOLERANCE
        are_same = all(
            abs(now.value - recorded[name]) <= allowed * (now.high - now.low)
            for name, now in shared.items()
        )
        return are_same and (n_rows >= MANY_ROWS or len(np.unique(scores.values)) >= MANY_SCORES)

    @cached_property
    def training(self) -> Study | None:
        """The study of the rows that the model was fitted to, if they were given."""
        return None if self.dataset.training is None else Study(self.dataset.training)

    def training_metrics(self, thresholds: Floats) -> Metrics:
        """Return the metrics of the training rows, where they are decided as these rows are."""
        training, by_label = self.training, self.dataset.label_thresholds
        assert training is not None
        if by_label is not None:
            return Study(training.dataset.with_label_thresholds(by_label)).undeferred
        return (
            training.cut_by_threshold.metrics(thresholds)
            if self.has_slider
            else training.undeferred
        )

    @cached_property
    def miscoded_labels(self) -> tuple[set[Label], set[Label]] | None:
        """The true and the predicted labels, where they seem to be coded differently."""
        return miscoded_labels(self.dataset, self.undeferred.confusion)

    @cached_property
    def renaming(self) -> Renaming | None:
        """Other names for the predicted classes, under which the model would be far better."""
        if self.task.has_label_sets or (self.has_slider and not self.task.defers):
            return None  # with one score, that is for `scores-inverted` to say
        at = np.array([self.undeferred_threshold])
        return better_renaming(self.undeferred, lambda: self.counter.cells(at))

    @cached_property
    def stray_answers(self) -> Integers:
        """The classes that seem to be only stray answers, and are counted as classes even so."""
        return stray_answers(self.dataset, self.undeferred.confusion)

    @cached_property
    def respelt_labels(self) -> tuple[Label, Label] | None:
        """Two labels that differ only by case, spaces or stray marks."""
        return respelt_labels(self.dataset, self.respelt_answers, self.undeferred.confusion)

    @cached_property
    def respelt_answers(self) -> list[RespeltAnswer]:
        """The answers outside the classes that are spelt almost as one of them."""
        return respelt_answers(self.dataset)

    @cached_property
    def ranking(self) -> Ranking:
        """The sorted scores, also where they disagree with the predictions."""
        if isinstance(self.counter, SliderCounter):
            return self.counter.ranking
        return BinaryCounter(self.dataset).ranking

    @property
    def prevalence(self) -> float:
        """The positives' share of the weight, where a binary task has scores."""
        return float(self.ranking.positives.total.weight / self.ranking.total.weight)

    @property
    def ranked_classes(self) -> list[int]:
        """The classes that have a ROC curve: the positive one, or each against the rest."""
        classes = self.dataset.classes
        return list(range(len(classes))) if classes.positive is None else [classes.positive]

    def ranking_of(self, position: int) -> Ranking:
        """Return the sorted scores of one of `ranked_classes` against the rest."""
        if position == self.dataset.classes.positive:
            return self.ranking
        return BinaryCounter(one_vs_rest(self.dataset, position)).ranking

    @cached_property
    def score_statistics(self) -> ScoreStatistics:
        """The areas under the curves, from which the metrics of the scores follow."""
        classes = self.ranked_classes if self.dataset.has_class_scores else []
        return ScoreStatistics(
            self.dataset,
            classes,
            self.ranking if self.dataset.task == "binary" and classes else None,
        )

    @cached_property
    def score_metrics(self) -> dict[str, Estimate]:
        """The metrics of the scores themselves."""
        return score_metrics(self.score_statistics)

    @cached_property
    def scores_rank(self) -> bool:
        """Whether the whole interval of ROC AUC lies above 0.5."""
        area = self.score_metrics.get("roc_auc")
        return area is not None and bool(area.low > 0.5)

    @cached_property
    def has_only_votes(self) -> bool:
        """Whether the scores are all 0 or 1, as predicted labels are."""
        scores = self.dataset.scores
        if scores is None or scores.kind == "margin" or self.dataset.task != "binary":
            return False
        return all(part.rank(0, "right") == part.rank(1) for part in self.ranking.parts)

    @cached_property
    def calibration(self) -> Calibration | None:
        """How well the probabilities match what happened; None for margins and for multilabel."""
        scores = self.dataset.scores
        if scores is None or scores.kind != "probability" or self.task.has_label_sets:
            return None
        return calibrate(self.design, self.ranking)

    @cached_property
    def top_k(self) -> Floats | None:
        """The top-k accuracy for k from 1 up."""
        detail = None if self.dataset.scores is None else self.dataset.scores.detail
        if detail is None or (isinstance(detail, ScoreDigest) and detail.rank_weights is None):
            return None
        return top_k_accuracies(self.dataset, detail)

    @cached_property
    def partitions(self) -> PooledPartitions:
        """The rows split by each column of `by`."""
        return PooledPartitions(self.counter, self.start)

    @cached_property
    def binned_features(self) -> BinnedFeatures | None:
        """The features in bins, from which segments are made."""
        rows = self.dataset.rows
        if rows is None or rows.features is None:
            return None
        # A segment of a subgroup without the few rows that joined it would give those rows away.
        joined = [part.column.name for part in self.partitions.tested if part.joined is not None]
        return BinnedFeatures(rows.features, self.repeats, withheld=joined)

    @cached_last_call
    def weak_segments(self, threshold: float) -> list[Segment]:
        """Search for the segments that have too many errors at a threshold."""
        features = self.binned_features
        return [] if features is None else weak_segments(features, self.evidence(threshold))

    @cached_last_call
    def evidence(self, threshold: float) -> Evidence:
        """Return the errors at a threshold, for the segment search."""
        dataset, decisions = self.dataset, self.counter.decisions(threshold)
        has_weight = True if dataset.weights is None else dataset.weights.weight > 0
        confidence, kinds = error_risks(dataset, decisions)
        return Evidence(
            wrong=~decisions.right,
            judged=decisions.accepted & has_weight,
            counts=self.repeats,
            confidence=confidence,
            kinds=kinds,
            weights=dataset.weights if dataset.weighted else None,
            error_correlation=self.design.error_correlation,
        )

    @cached_property
    def repeats(self) -> Floats | None:
        """How many rows each aggregated row stands for, or None if that is always one."""
        weights = self.dataset.weights
        return None if weights is None or (weights.rows == 1).all() else weights.rows

    def part(self, rows: Integers) -> Study:
        """Study some of the rows, such as a subgroup's, decided and counted as the whole is."""
        dataset, scores = self.dataset.part(rows), self.dataset.scores
        if scores is not None and dataset.scores is not None:  # for the metrics of the scores
            detail = scores.detail if isinstance(scores.detail, ScoreMatrix) else None
            kept = replace(
                dataset.scores,
                detail=detail and replace(detail, values=detail.values[rows]),
                negative=None if scores.negative is None else scores.negative[rows],
            )
            dataset = replace(dataset, scores=kept)
        return Study(dataset, counter=type(self.counter))

    def one_vs_rest(self, threshold: float, position: int) -> Study:
        """Study one class or label against the rest, on the same decisions and with no floor."""
        dataset = one_vs_rest(self.dataset, position)
        if self.task.defers and dataset.rows is None:  # an engine's bins have their own decisions
            return Study(dataset)
        if self.dataset.label_thresholds is not None:
            return Study(dataset, self.dataset.label_thresholds[position])
        if self.has_slider and not self.task.defers and position in self.ranked_classes:
            return Study(dataset, threshold)
        predicted = self.counter.decisions(threshold).predicted
        flagged = predicted[:, position] if predicted.ndim == 2 else predicted == position
        return Study(replace(dataset, predicted=flagged.astype(np.int8)))
