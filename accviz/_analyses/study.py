"""One dataset, with everything about it that does not depend on the threshold."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from accviz._analyses.calibration import Calibration, calibrate
from accviz._analyses.coding import miscoded_labels
from accviz._analyses.opening import default_threshold
from accviz._analyses.segments import Segment, Vocabulary, weak_segments
from accviz._arrays import Floats, Label, Mask
from accviz._counts import count
from accviz._counts.binary import BinaryCounts
from accviz._counts.interface import SliderCounts
from accviz._counts.ranking import Ranking
from accviz._errors import InputError
from accviz._inputs.against_rest import against_rest
from accviz._inputs.classes import spelt_alike
from accviz._inputs.dataset import Dataset, ScoreDigest
from accviz._inputs.options import finite_number
from accviz._metrics import scores as score_metrics
from accviz._metrics.decisions import Metrics
from accviz._metrics.intervals import Estimate
from accviz._metrics.scores import Areas

NO_THRESHOLD = math.nan


class Study:
    """Works each result out when it is first needed, and keeps it."""

    def __init__(self, dataset: Dataset, threshold: object = None) -> None:
        self.dataset = dataset
        self.counts = count(dataset)
        self.chosen = None if threshold is None else self.check_threshold(threshold)
        self._last_search: tuple[float, list[Segment]] | None = None

    @property
    def has_slider(self) -> bool:
        """Whether a threshold changes the predictions."""
        return isinstance(self.counts, SliderCounts)

    def slider(self, purpose: str) -> SliderCounts:
        """Give the counts that follow a threshold, or explain why `purpose` cannot be served."""
        self.dataset.require_scores(purpose)
        if not isinstance(self.counts, SliderCounts):
            raise InputError(
                f"{purpose} needs a slider, and this report has none, because no threshold on "
                "y_score gives y_pred. Build it with threshold= to judge the scores instead."
            )
        return self.counts

    def check_threshold(self, threshold: object) -> float:
        """Check a threshold that the user gave, and move it onto the grid if there is one."""
        counts = self.slider("threshold")
        value = finite_number(threshold, "threshold")
        return value if counts.scores.grid is None else counts.ranking.snap(value)

    def metrics(self, thresholds: Floats | float) -> Metrics:
        """Give the metrics at one threshold, or at several in rising order."""
        return Metrics(self.dataset, self.counts.confusion(np.atleast_1d(thresholds)))

    @cached_property
    def start(self) -> float:
        """The threshold at which the report opens."""
        return self.default if self.chosen is None else self.chosen

    @cached_property
    def default(self) -> float:
        """The threshold at which the report would open if the user gave none."""
        if not isinstance(self.counts, SliderCounts):
            return NO_THRESHOLD
        return default_threshold(self.counts)

    @cached_property
    def undeferred(self) -> Metrics:
        """The metrics of all rows, at the start or else with nothing deferred."""
        return self.metrics(self.default if self.dataset.task == "multiclass" else self.start)

    @cached_property
    def miscoded_labels(self) -> tuple[set[Label], set[Label]] | None:
        """The true and the predicted labels, where they seem to be coded differently."""
        return miscoded_labels(self.dataset, self.undeferred.confusion)

    @cached_property
    def respelt_labels(self) -> tuple[Label, Label] | None:
        """Two labels that differ only by case, spaces or stray marks."""
        return spelt_alike(self.dataset.classes.labels)

    @cached_property
    def ranking(self) -> Ranking:
        """The sorted scores, also where they disagree with the predictions."""
        if isinstance(self.counts, SliderCounts):
            return self.counts.ranking
        return BinaryCounts(self.dataset).ranking

    @cached_property
    def areas(self) -> list[Areas]:
        """The areas of the positive class, or of each class against the rest."""
        if self.dataset.task == "binary":
            return [score_metrics.areas(self.ranking)]
        return [
            score_metrics.areas(BinaryCounts(against_rest(self.dataset, position)).ranking)
            for position in range(len(self.dataset.classes))
        ]

    @cached_property
    def score_metrics(self) -> dict[str, Estimate]:
        """The metrics of the scores themselves."""
        scores = self.dataset.scores
        if scores is None:
            return {}
        area = score_metrics.mean_roc_auc(self.areas)
        found = {"roc_auc": area.widened(self.roc_auc_error or 0)}
        if self.dataset.task == "binary":
            found["average_precision"] = Estimate.bare(self.areas[0].average_precision)
        if self.has_probabilities:
            log_loss, brier = score_metrics.losses(self.dataset, scores)
            found |= {"log_loss": Estimate.bare(log_loss), "brier": Estimate.bare(brier)}
        return found

    @property
    def roc_auc_error(self) -> float | None:
        """For binned scores, the most by which ROC AUC can differ from that of the raw scores."""
        if self.dataset.scores is None or self.dataset.scores.grid is None:
            return None
        tied = [each.tied for each in self.areas if not math.isnan(each.tied)]
        return float(np.mean(tied)) / 2 if tied else None

    @property
    def has_probabilities(self) -> bool:
        """Whether each row has one probability that can be checked against what happened."""
        scores = self.dataset.scores
        is_probability = scores is not None and scores.kind == "probability"
        return is_probability and self.dataset.task != "multilabel"

    @cached_property
    def has_only_votes(self) -> bool:
        """Whether the scores are all 0 or 1, as predicted labels are."""
        scores = self.dataset.scores
        if scores is None or scores.kind == "margin" or self.dataset.task != "binary":
            return False
        return all(ladder.rank(0, "right") == ladder.rank(1) for ladder in self.ranking.ladders)

    @cached_property
    def calibration(self) -> Calibration | None:
        """How well the probabilities match what happened."""
        return calibrate(self.ranking) if self.has_probabilities else None

    @cached_property
    def top_k(self) -> Floats | None:
        """The top-k accuracy for k from 1 up."""
        detail = None if self.dataset.scores is None else self.dataset.scores.detail
        if detail is None or (isinstance(detail, ScoreDigest) and detail.rank_weights is None):
            return None
        return score_metrics.top_k_accuracies(self.dataset, detail)

    @cached_property
    def vocabulary(self) -> Vocabulary | None:
        """The conditions from which segments are made."""
        rows, weights = self.dataset.rows, self.dataset.weights
        if rows is None or rows.features is None:
            return None
        repeats = None if weights is None or (weights.rows == 1).all() else weights.rows
        return Vocabulary(rows.features, repeats)

    def weak_segments(self, threshold: float) -> list[Segment]:
        """Search for weak segments, unless the last search was at this threshold."""
        if self.vocabulary is None:
            return []
        last = self._last_search
        if last is None or (self.has_slider and last[0] != threshold):
            found = weak_segments(self.vocabulary, *self.errors(threshold))
            self._last_search = last = threshold, found
        return last[1]

    def errors(self, threshold: float) -> tuple[Mask, Mask]:
        """Mark the wrong rows, and the rows that count: accepted, and of some weight."""
        decisions, weights = self.counts.decisions(threshold), self.dataset.weights
        has_weight = True if weights is None else weights.weight > 0
        return ~decisions.right, decisions.accepted & has_weight
