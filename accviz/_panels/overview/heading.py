"""The lines that say what a report is of, and what was assumed about it."""

from decimal import ROUND_CEILING, Context

from accviz._analyses.study import Study
from accviz._analyses.sweep import ThresholdSweep
from accviz._analyses.thresholds.defaults import has_natural_cut
from accviz._blocks import Heading
from accviz._findings.inputs import MAX_OVERRULED_SHARE
from accviz._panels.values import sample_size_text
from accviz._text.phrases import InPython, Keyword, Sentences
from accviz._text.wording import as_typed, counted, exact, in_words, percent, percent_places, quoted

# A positive class this common is seldom the one that the user is looking for.
LARGE_MAJORITY = 0.8
# The error that binning may cause in average precision gets a note from this size.
NOTABLE_ERROR = 0.005

NO_SCORES = Sentences(
    InPython("Scores, passed to Report as y_score=, would add a threshold slider.")
)
NO_CUT_YET = Sentences(
    InPython("Set the report’s threshold or goal to use this class’s score instead, with a slider.")
)


def heading(sweep: ThresholdSweep) -> Heading:
    """Return the title, what was judged, and what is unusual in how the input was read."""
    study, dataset = sweep.study, sweep.dataset
    return Heading(
        title=dataset.origin.title or "Classifier report",
        subtitle=subtitle(study),
        notes=score_notes(study),
        hints=_positive_class_hints(study)
        + [NO_SCORES] * (dataset.scores is None)
        + [NO_CUT_YET] * (dataset.awaits_threshold and dataset.label_thresholds is None),
        threshold=sweep.threshold_in_words("{}"),
        # A splitter that tests a row again gives it another entry in the table of rows.
        row_noun="row" if dataset.origin.max_times_tested == 1 else "prediction",
        has_rows=dataset.rows is not None,
    )


def subtitle(study: Study) -> str:
    """Return a line on the model, the rows, the classes and the scores."""
    dataset = study.dataset
    origin, classes = dataset.origin, dataset.classes
    rows = float(dataset.total.rows)
    parts = [origin.model, sample_size_text(dataset)]
    if origin.rule is not None:
        parts.append("evaluated with a frozen rule")
    if dataset.training is not None:
        parts.append(f"beside {counted(float(dataset.training.total.rows), 'training row')}")
    if origin.folds is not None:
        parts.append(f"out of fold, {counted(len(origin.folds), 'fold')}")
    if origin.max_times_tested > 1:
        parts.append(f"a row is tested up to {origin.max_times_tested} times, and counts once")
    if origin.ignored:
        labels = in_words([quoted(str(label)) for label in origin.ignored_labels])
        parts.append(f"{counted(origin.ignored, 'row')} of {labels} left out")
    reweighting = dataset.reweighting
    if reweighting.had_weights if reweighting else dataset.weighted:
        parts.append("weighted")
    if classes.positive is not None:
        share = percent(_positive_share(study, classes.positive), percent_places(rows))
        share += " of the weight" if dataset.weighted else " of rows"
        if reweighting:
            positives = study.undeferred.confusion.support.rows[classes.positive, 0]
            prevalence = float(f"{reweighting.prevalence:.4g}")
            share = (
                f"{percent(positives / rows, percent_places(rows))} of rows, weighted to a "
                f"prevalence of {as_typed(prevalence)}"
            )
        parts.append(f"positive class {quoted(classes.names[classes.positive])}, {share}")
    elif study.task.has_label_sets:
        parts.append(f"multilabel, {counted(len(classes), 'label')}")
        parts.append("one threshold per label" if dataset.label_thresholds else "")
    else:
        parts.append(counted(len(classes), "class", "classes"))
    if (scores := dataset.scores) is not None:
        kind = "probabilities" if scores.kind == "probability" else "margins"
        if origin.given_as is None:
            parts.append(kind if scores.declared else f"scores read as {kind}")
        elif dataset.has_class_scores:
            parts.append(f"{kind} from {origin.given_as}")
        else:
            parts.append("one confidence per row")
    return " · ".join(filter(None, parts))


def _positive_class_hints(study: Study) -> list[Sentences]:
    """Suggest `pos_label` where the user named no positive class and may have meant the other."""
    classes = study.dataset.classes
    if classes.positive is None or classes.positive_is_named:
        return []
    if classes.positive_is_guessed and classes.positive_is_turned:
        cure = ("To confirm it, pass ", Keyword("pos_label", classes.pos_label), ".")
        return [Sentences("The rarer class is taken as positive.", cure)]
    if not LARGE_MAJORITY <= _positive_share(study, classes.positive) < 1:
        return []
    rare = classes.labels[1 - classes.positive]
    cure = ("To look for the other class, pass ", Keyword("pos_label", rare), ".")
    return [Sentences("The positive class is the common one.", cure)]


def _positive_share(study: Study, positive: int) -> float:
    """Return the share of the total weight in the class at position `positive`."""
    support = study.undeferred.confusion.support
    return float(support.weight[positive, 0] / study.dataset.total.weight)


def score_notes(study: Study, opens_on_default: bool = True) -> list[str]:
    """Return a sentence for each thing that is unusual in the scores or in how they were read."""
    if (scores := study.dataset.scores) is None:
        return []
    notes = []
    if study.has_only_votes:
        notes.append("The scores are all 0 or 1. Probabilities would give the slider more to do.")
    if scores.overruled and scores.share_overruled <= MAX_OVERRULED_SHARE:
        notes.append(
            "In some rows the predicted class does not have the top score. If that is a surprise, "
            "check the order of the rows and columns of the scores."
        )
    origin, classes = study.dataset.origin, study.dataset.classes
    if not study.dataset.has_class_scores and len(classes) == 2 and not classes.off_list:
        notes.append(
            "Some confidences are not between 0.5 and 1, so they cannot be read as class "
            "probabilities. The slider is a confidence threshold."
        )
    if origin.method == "predict_proba" and scores.kind == "margin" and not scores.declared:
        notes.append(
            "The model’s predict_proba does not give probabilities, so its scores only rank the "
            "rows."
        )
    if origin.outliers not in (None, -1):
        notes.append(f"The detector’s outliers are read as {quoted(str(origin.outliers))}.")
    if origin.singled_out == "one of many" and not study.has_slider:
        notes.append("These are the model’s own predictions: the class with the highest score.")
    elif origin.singled_out == "one of many":
        notes.append("This class is predicted from its own score, whichever class scores highest.")
    if opens_on_default and study.given_threshold is None and not has_natural_cut(study.dataset):
        notes.append(
            "These scores all lie on one side of 0 and have no natural threshold. The report "
            f"starts at {exact(study.default)}, which flags about as many rows as are positive."
        )
    if scores.grid is not None:
        notes.append(
            "Scores were counted in bins, without loading the rows. Counts are exact, and a "
            "threshold snaps to the nearest bin edge."
        )
    if (error := study.score_statistics.roc_auc_error) is not None:
        notes.append(f"ROC AUC is within {_rounded_up(error)} of its value on the raw scores.")
    if (ends := study.score_statistics.average_precision_range) is not None:
        value = float(study.score_metrics["average_precision"].value)
        if (error := max(value - ends[0], ends[1] - value)) >= NOTABLE_ERROR:
            notes.append(f"Average precision may be off by up to {_rounded_up(error)}.")
    return notes


def _rounded_up(bound: float) -> str:
    """Write a bound to one significant digit, never understating it."""
    return exact(float(Context(prec=1, rounding=ROUND_CEILING).create_decimal(str(float(bound)))))
