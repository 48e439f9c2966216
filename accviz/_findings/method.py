"""Notes on how far the figures can be trusted. None of them is ever the verdict."""

import numpy as np

from accviz._analyses.segments import Segment
from accviz._analyses.segments.identifiers import repeated_identifier
from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.money import CostTotals
from accviz._data.tally import TOLERANCE, n_clusters
from accviz._findings.inputs import input_fix_first
from accviz._findings.rounding import binary_totals, round_weight_sums
from accviz._inputs.columns.prices import OF_NEGATIVES, OF_POSITIVES
from accviz._metrics.table import METRICS
from accviz._stats.significance import homogeneity_p_value
from accviz._stats.variance import kish_size
from accviz._text.phrases import InPython, Keyword, Phrase, Sentences
from accviz._text.wording import (
    Remark,
    amount,
    counted,
    decimal,
    in_points,
    p_value,
    percent,
    places_apart,
    portion,
    quoted,
    weight_sum,
)

# The manual gives the meaning of each of these limits.
WIDE_INTERVAL = 0.1
FEW_ROWS = 10
FEW_GROUPS, FEW_GROUPS_OF_A_CLASS = 20, 10
NOTABLE_RATIO = 1.25
OVERFIT_GAP = 0.1
OVERFIT_METRICS = ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc")
UNSTABLE_SIGNIFICANCE = 0.01
POOLING_LOSS = 0.05
EFFECTIVE_SHARE = 0.5
UNEVEN_PRICES, ENOUGH_PRICES = 0.2, 200


def small_sample(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """Note that there are too few rows, overall or in a class."""
    accuracy = sweep.metrics["accuracy"]
    low, high = accuracy.low[stop], accuracy.high[stop]
    noun = "accepted row" if sweep.defers_any(stop) else "row"
    if high - low > WIDE_INTERVAL:
        dataset, (advice, how) = sweep.dataset, more_rows(sweep)
        sample = counted(sweep.value("n", stop), noun)
        if dataset.n_groups is not None:
            sample += " in these groups"
        return Remark(
            "note",
            f"With {sample}{' and these weights' * dataset.weighted}, the true accuracy could be "
            f"anywhere from {percent(low)} to {percent(high)}.",
            advice,
            "Or defer fewer rows." * sweep.defers_any(stop),
            how,
        )
    return small_class(sweep, stop)


def small_class(sweep: ThresholdSweep, stop: int) -> Remark | None:
    """Note that some class has too few rows."""
    noun = "accepted row" if sweep.defers_any(stop) else "row"
    smallest, rows = sweep.smallest_classes[stop]
    if not 0 < round(rows, 6) < FEW_ROWS:
        return None
    return Remark(
        "note",
        f"{sweep.class_name(smallest)} has only {counted(rows, noun)}.",
        "Its metrics, and the averages over classes, are imprecise. Evaluate more rows of that "
        "class.",
    )


def more_rows(sweep: ThresholdSweep) -> tuple[str, Phrase]:
    """Return advice on what would narrow the intervals, and any `how` that goes with it."""
    dataset = sweep.dataset
    advice = f"Evaluate more {'rows' if dataset.n_groups is None else 'groups'}."
    how_many = InPython('report.rows_needed("accuracy", half_width=0.05) says how many.')
    all_rows = InPython(
        "If you held these rows out of a larger set, Report.from_cv would test them all."
    )
    is_held_out = not (dataset.origin.is_pooled or dataset.origin.rule)
    return advice, Sentences(how_many, all_rows if is_held_out else "")


def few_groups(study: Study) -> Remark | None:
    """Note that there are too few groups, overall or with some class."""
    dataset = study.dataset
    if dataset.groups is None:
        return None
    weights = dataset.weights.weight if dataset.weights else None
    if (n_groups := int(np.count_nonzero(np.bincount(dataset.groups, weights)))) < FEW_GROUPS:
        headline = f"The evaluated rows come from only {counted(n_groups, 'group')}."
        return Remark(
            "note", headline, "The intervals and tests are only approximate. Evaluate more groups."
        )
    support = study.undeferred.confusion.support[:, 0]
    at_least = support.rows if support.by_cluster is None else n_clusters(support)
    rarest = int(np.where(at_least > 0, at_least, np.inf).argmin())
    if not 0 < at_least[rarest] < FEW_GROUPS_OF_A_CLASS:
        return None
    has_class = dataset.true[:, rarest] if study.task.has_label_sets else dataset.true == rarest
    if (n_groups := len(np.unique(dataset.groups[has_class]))) >= FEW_GROUPS_OF_A_CLASS:
        return None
    name = quoted(dataset.classes.names[rarest])
    return Remark(
        "note",
        f"{name} occurs in only {counted(n_groups, 'group')}.",
        "Its metrics, and the averages over classes, are imprecise. Evaluate more groups that "
        "have that class.",
    )


def repeated_ids(study: Study) -> Remark | None:
    """Note that a feature seems to name groups, though the rows were taken as independent."""
    dataset = study.dataset
    if dataset.groups is not None or dataset.rows is None or dataset.rows.features is None:
        return None
    for name, column in dataset.rows.features.items():
        if (found := repeated_identifier(name, column, study.repeats)) is not None:
            rows, values = found
            return Remark(
                "note",
                f"{quoted(str(name))} has {values:,} distinct values in {counted(rows, 'row')}.",
                "If rows with the same value are alike, every interval here is too "
                f"narrow{', and the cross-validation is optimistic' * dataset.origin.is_pooled}.",
                how=("Pass that column as ", Keyword("groups"), "."),
            )
    return None


def overfit(study: Study) -> Remark | None:
    """Note that the model does far better on the rows that it trained on."""
    figures = _training_and_test(study)
    gaps = {name: train - test for name, (train, test) in figures.items()}
    if max(gaps.values(), default=0) <= OVERFIT_GAP + TOLERANCE:
        return None
    worst = max(gaps, key=gaps.__getitem__)
    train, test = map(decimal, figures[worst])
    return Remark(
        "note",
        f"{METRICS[worst].title} is {train} on training rows, but {test} on test rows.",
        "The model overfits, so rely on the test rows. That is usual for forests. For other "
        "models, try more regularisation or more rows.",
    )


def _training_and_test(study: Study) -> dict[str, tuple[float, float]]:
    """Return the figures on the training rows and on the test rows, where the report opens.

    They are the means over any folds. One split is noisier, so its intervals must lie apart.
    """
    if (folds := study.dataset.origin.folds) is not None:
        means = folds.mean().dropna()
        return {
            name: (means[f"train_{name}"], means[f"test_{name}"])
            for name in OVERFIT_METRICS
            if f"train_{name}" in means and f"test_{name}" in means
        }
    if (training := study.training) is None:
        return {}
    if study.given_threshold is None and study.dataset.label_thresholds is None:
        on_training_rows = training.undeferred
    else:
        on_training_rows = study.training_metrics(np.array([study.undeferred_threshold]))
    train, test = (
        {name: metrics[name][0] for name in OVERFIT_METRICS if name in metrics.names}
        | side.score_metrics
        for side, metrics in ((training, on_training_rows), (study, study.undeferred))
    )
    return {
        name: (float(train[name].value), float(test[name].value))
        for name in OVERFIT_METRICS
        if name in train and name in test and train[name].low > test[name].high
    }


def unstable_folds(study: Study) -> Remark | None:
    """Note that the folds' accuracies differ beyond chance, by a test of homogeneity."""
    folds, sizes = study.dataset.origin.folds, study.dataset.origin.fold_sizes
    if folds is None or sizes is None:
        return None
    scored = folds["test_accuracy"].notna().to_numpy()
    accuracy, n = folds["test_accuracy"].to_numpy()[scored], kish_size(sizes)[scored]
    pooled = np.average(accuracy, weights=n)
    if len(accuracy) < 2 or not 0 < pooled < 1:
        return None
    counts = study.undeferred.confusion
    design = study.design.without_training  # what the folds share does not set them apart
    design_effect = design.proportion_design_effect(counts.right, counts.wrong)[0]
    chance = homogeneity_p_value(accuracy, n / design_effect)
    if chance >= UNSTABLE_SIGNIFICANCE:
        return None
    places = places_apart(accuracy.min(), accuracy.max())
    return Remark(
        "note",
        f"Accuracy runs from {percent(accuracy.min(), places)} to "
        f"{percent(accuracy.max(), places)} over the folds, more than chance explains for folds "
        f"of this size ({p_value(chance)}).",
        "Look for groups or drift in the rows. New rows may be like those of the worst fold.",
    )


def pooled_scores_rank_worse(study: Study) -> Remark | None:
    """Note that the folds' scores rank worse together than apart, and yet share one threshold."""
    if "roc_auc" not in study.score_metrics or study.score_statistics.over_folds is None:
        return None
    by_fold = float(study.score_metrics["roc_auc"].value)
    pooled = float(study.score_statistics.pooled_roc_auc.value)
    if by_fold - pooled < POOLING_LOSS - TOLERANCE:
        return None
    if by_fold - study.score_statistics.over_folds.areas.mean() >= POOLING_LOSS / 2:
        return Remark(
            "note",
            f"ROC AUC is {decimal(by_fold)} for the model’s margins, but only {decimal(pooled)} "
            "for its probabilities, which the threshold applies to.",
            "Many of the probabilities are tied.",
            how=InPython('To use the margins instead, pass response_method="decision_function".'),
        )
    return Remark(
        "note",
        f"ROC AUC is {decimal(by_fold)} on average within a fold, but only {decimal(pooled)} over "
        "all the rows together.",
        "The same score means different things in different folds, for example when sites differ "
        "in prevalence. One threshold applies to all the rows, so the curves and the metrics at a "
        "threshold reflect the lower value.",
    )


def miscalibrated(study: Study) -> Remark | None:
    """Note that the probabilities do not come true as often as they say."""
    calibration = study.calibration
    if calibration is None or not calibration.is_off:
        return None
    first, roles = input_fix_first(study), {} if study.task.defers else study.dataset.classes.roles
    refit = InPython("refit with scikit-learn’s CalibratedClassifierCV", "calibrate the model")
    how = "" if first else ("To fix them, ", refit, ".")
    expected, observed = calibration.expected, calibration.observed
    outcome = quoted(roles["positive"]) if roles else "right"
    if is_complement := expected + observed > 1:  # a ratio means most for the rarer outcome
        expected, observed = 1 - expected, 1 - observed
    factor = max(expected, observed) / max(min(expected, observed), 1e-300)
    if factor >= NOTABLE_RATIO and abs(expected - observed) >= calibration.gap / 2:
        if is_complement:
            outcome = quoted(roles["negative"]) if roles else "wrong"
        times = f"about {decimal(factor, int(factor < 3))} times" if factor < 1000 else "far"
        side = "small" if expected < observed else "large"
        headline = f"The probabilities of {outcome} are {times} too {side}."
        if not roles:
            is_overconfident = calibration.expected > calibration.observed
            headline = (
                f"The probabilities are too {'confident' if is_overconfident else 'cautious'}."
            )
        places = places_apart(expected, observed, 1 + int(min(expected, observed) < 0.005))
        detail = (
            f"They expect {percent(expected, places)} of the rows to be {outcome}, and "
            f"{percent(observed, places)} are."
        )
    elif not calibration.is_wide:
        expected, observed = calibration.errors
        places = places_apart(expected, observed, 1)
        headline = "The probabilities are too confident."
        detail = (
            f"They expect the less likely outcome in {percent(expected, places)} of the rows, but "
            f"it occurs in {percent(observed, places)}."
        )
    else:
        bins, worst = calibration.bins, calibration.worst
        score, share = bins.mean_score[worst], float(bins.observed.value[worst])
        places = places_apart(score, share, int(not 0.1 < score < 0.9))
        headline = f"The probabilities are off by {in_points(calibration.gap)} on average."
        detail = (
            f"Rows whose scores average {percent(score, places)} are {outcome} "
            f"{percent(share, places)} of the time."
        )
    return Remark(
        "note",
        headline,
        f"{detail} {first or 'Do not take the probabilities at face value.'}",
        how=how,
    )


def weak_segment(sweep: ThresholdSweep) -> Remark | None:
    """Note the weakest segment at the current threshold. With scores, it must be a blind spot."""
    if not sweep.segments or not (sweep.segments[0].blind_to or sweep.dataset.scores is None):
        return None
    segment, how = sweep.segments[0], InPython("Read its rows with report.rows(segment=0).")
    if segment.blind_to:
        detail = "That is a blind spot: the scores miss something about these rows."
        return Remark(
            "note", f"Where {segment.text}, {blind_spot(sweep, segment)}.", detail, how=how
        )
    inside = sweep.judge(segment)
    accuracy, overall = float(inside.metrics.value("accuracy")[0]), sweep.value("accuracy", 0)
    if not accuracy < overall:  # by weight, which the search does not go by
        return None
    places = places_apart(accuracy, overall)
    return Remark(
        "note",
        f"Where {segment.text}, accuracy is {percent(accuracy, places)}, against "
        f"{percent(overall, places)} overall.",
        f"That segment contains {portion(inside.error_share[0])} of the errors, and its own "
        f"baseline is {percent(inside.metrics.value('baseline_accuracy')[0])}.",
        how=how,
    )


def blind_spot(sweep: ThresholdSweep, segment: Segment) -> str:
    """Return a clause comparing a blind spot's errors with those of rows with the same scores."""
    evidence = sweep.study.evidence(sweep.current)
    _, errors, expected, _ = evidence.weighed(segment.rows, segment.blind_to)
    if sweep.dataset.weighted:
        errors, expected = round_weight_sums(
            sweep.study, [errors, expected], _weight_at_risk(sweep, segment)
        )
    else:
        errors, expected = round(errors), round(expected)
    kind = segment.blind_to + " by weight" * sweep.dataset.weighted
    at = sweep.threshold_in_words(" ({})") * (not sweep.task.defers or sweep.defers_any(0))
    return (
        f"there are {weight_sum(errors)} {kind}{at}, but rows with the same scores would "
        f"typically have {weight_sum(expected)}"
    )


def _weight_at_risk(sweep: ThresholdSweep, segment: Segment) -> float:
    """Return the total weight of the classes that can make a blind spot's kind of error."""
    if not sweep.task.has_positive_class:
        return float(sweep.dataset.total.weight)
    positives, negatives = binary_totals(sweep.study)
    return positives if segment.blind_to == "misses" else negatives


def rows_dropped(study: Study) -> Remark | None:
    """Note that rows with a missing value were left out."""
    dropped = study.dataset.origin.dropped
    if not dropped:
        return None
    given = study.dataset.origin.given or dropped + float(study.dataset.total.rows)
    return Remark(
        "note",
        f"{dropped:,} of {amount(given)} rows had a missing value, and "
        f"{'is' if dropped == 1 else 'are'} left out.",
        "If hard rows are more likely to have missing values, these metrics are optimistic.",
    )


def few_large_prices(sweep: ThresholdSweep) -> Remark | None:
    """Note that a few rows carry most of the money under a cost goal."""
    return uneven_prices(sweep.costs) if sweep.costs else None


def uneven_prices(costs: CostTotals) -> Remark | None:
    """Note that a few rows carry most of the money in some class."""
    for role, cells in (("positive", OF_POSITIVES), ("negative", OF_NEGATIVES)):
        rows, effective = costs.effective_rows(cells)
        if 0 < effective < min(UNEVEN_PRICES * rows, ENOUGH_PRICES):
            name = quoted(costs.metrics.dataset.classes.roles[role])
            return Remark(
                "note",
                f"A few large prices make up much of the money: the {counted(rows, 'row')} of "
                f"{name} are only as informative as {counted(round(effective), 'row')} with equal "
                "prices.",
                "The cost and the saving depend on those few prices, and new rows may bring a "
                "larger one. Check those prices, and evaluate more rows.",
            )
    return None


def few_heavy_weights(study: Study) -> Remark | None:
    """Note that a few rows carry most of the weight."""
    if (weights := study.dataset.given_weights) is None:
        return None
    total = weights.sum()
    effective = float(kish_size(total))
    if effective >= (EFFECTIVE_SHARE - TOLERANCE) * total.rows:
        return None
    return Remark(
        "note",
        f"The weights are so uneven that {counted(float(total.rows), 'row')} are only as "
        f"informative as {counted(round(effective), 'unweighted row')}.",
        "The intervals account for that. Check that the heaviest rows deserve their weight.",
    )
