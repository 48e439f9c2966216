"""Which model is best: the ranking, each model's metrics, and the test of each pair."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from accviz._analyses.comparison import PairedComparison
from accviz._analyses.comparison.models import ComparedModel
from accviz._blocks import Message, Section
from accviz._blocks.charts import Interval, Intervals
from accviz._blocks.series import Names, NumberSeries
from accviz._blocks.tables import Paging, Table, TextColumn
from accviz._findings.comparison import ComparisonAssessor
from accviz._findings.comparison.figures import DECIMAL_METRICS, gain_of, title_of, written_metric
from accviz._metrics.table import METRICS
from accviz._panels.values import as_series
from accviz._text.wording import NOT_AVAILABLE, decimal, exact, p_value

# So many models have a colour of their own and a line in the charts. Any others are grey.
MAX_DRAWN, GREY = 8, 9
# Up to this many models each get a column of the metrics. More each get a row.
MAX_COLUMNS = 3
PAIRS_A_PAGE = 10


def dataframe(assessor: ComparisonAssessor) -> pd.DataFrame:
    """Return a row for each model, the best first."""
    standings, metric = assessor.standings, assessor.comparison.metric
    rows = [
        (*map(float, model.estimate(metric).parts), model in standings.tied)
        for model in standings.ranked
    ]
    index = pd.Index([model.name for model in standings.ranked], name="model")
    return pd.DataFrame(rows, index, ["value", "low", "high", "tied_with_best"])


def tones(assessor: ComparisonAssessor) -> dict[ComparedModel, int]:
    """Return the colour of each model that the charts draw: the first model, and the best."""
    models = assessor.comparison.models
    drawn = list(dict.fromkeys([models[0], *assessor.standings.ranked]))[:MAX_DRAWN]
    return {model: tone for tone, model in enumerate(m for m in models if m in drawn)}


def section(assessor: ComparisonAssessor) -> Section:
    """Show the ranking as dots, or as a table where the leading metric is no share.

    Two models leave room for the metrics that the leading one could hide.
    """
    comparison, ranked = assessor.comparison, assessor.standings.ranked
    if not _is_share(comparison.metric):
        return table(assessor)
    names = [comparison.metric, *_companions(comparison) * (len(ranked) == 2)]
    tone_of = tones(assessor)
    rows = [
        replace(
            _dot(model, name, tone_of.get(model, GREY)),
            group="" if rank or len(names) == 1 else model.sweep.task.title(name),
        )
        for name in names
        for rank, model in enumerate(ranked)
    ]
    if len(ranked) > 2:
        rows = [
            replace(row, caption=_status(assessor, model), is_highlighted=_is_tied(assessor, model))
            for row, model in zip(rows, ranked, strict=True)
        ]
    block = Intervals(rows, is_zoomed=True, is_cropped=len(names) == 1, key="ranking")
    question = "Which is best? Bar: each model’s own 95% interval."
    question += " Shaded: tied for the best." * (sum(row.is_highlighted for row in rows) > 1)
    return Section(_title(comparison), question, block, _notes(assessor), name="ranking")


def table(assessor: ComparisonAssessor) -> Section:
    """List the models from the best, each with its interval and its standing."""
    comparison, rows = assessor.comparison, []
    for model in assessor.standings.ranked:
        value, low, high = (
            written_metric(model, comparison.metric, float(number), model.sweep.places(0))
            for number in model.estimate(comparison.metric).parts
        )
        interval = "" if low == NOT_AVAILABLE else f"{low} to {high}"
        rows.append([model.name, value, interval, _status(assessor, model)])
    headings = ["Value", "95% interval", "Standing"]
    if not any(row[-1] for row in rows):
        headings, rows = headings[:-1], [row[:-1] for row in rows]
    block = text_table("Model", headings, rows)
    return Section(_title(comparison), "Which is best?", block, _notes(assessor), name="ranking")


def metrics(assessor: ComparisonAssessor) -> Section:
    """List each model's main metrics, beginning with those that it is judged on."""
    comparison = assessor.comparison
    models, task, goal = comparison.models, comparison.models[0].sweep.task, comparison.goal
    is_many = len(models) > MAX_COLUMNS
    models = assessor.standings.ranked if is_many else models
    # The baseline is the same for all, and without a goal nothing is deferred.
    left_out = {"baseline_accuracy", *["coverage"] * (goal is None)}
    left_out |= {"f1_macro"} if "f1" in comparison.metric_names else set()
    usual = [name for name in (*task.summary, "log_loss", "brier") if name not in left_out]
    leading = [comparison.metric, *([goal.own_metric] if goal else []), "cost", "saving"]

    def cell(model: ComparedModel, name: str) -> str:
        if name not in model.metric_names:
            return ""
        value, is_money = model.value(name), METRICS[name].is_money
        return written_metric(model, name, value, 0) if is_money else decimal(value, 3)

    rows = [
        [task.title(name), *(cell(model, name) for model in models)]
        for name in dict.fromkeys([*leading, *usual])
        if name in comparison.metric_names
    ]
    thresholds = [
        exact(sweep.current) if sweep.study.has_slider and (goal or not sweep.task.defers) else ""
        for sweep in (model.sweep for model in models)
    ]
    if any(thresholds):
        rows.insert(0, [task.slider_title, *thresholds])
    cells = [["", *(model.name for model in models)], *rows]
    (_, *headings), *rows = map(list, zip(*cells, strict=True)) if is_many else cells
    block = text_table("", headings, rows)
    return Section("Metrics", "How does each model score?", block, is_wide=is_many)


def pairs(assessor: ComparisonAssessor) -> Section:
    """List each pair in the order of the ranking, with the higher model first."""
    comparison, rows, unit = assessor.comparison, [], ""
    for better, worse in combinations(assessor.standings.ranked, 2):
        pair = comparison.pair(worse, better)
        cells = [NOT_AVAILABLE, "not tested"]
        if not np.isnan(pair.p_value):
            gain, low, high, unit = gain_of(pair, comparison.metric)
            verdict = "real" if pair.is_clear else "noise"
            verdict = "check input" if assessor.doubts.keys() & {better, worse} else verdict
            cells = [f"{gain}\n({low} to {high})", f"{verdict},\n{p_value(pair.p_adjusted)}"]
        rows.append([f"{better.name} over {worse.name}", *cells])
    block = text_table("Pair", [f"Lead{unit and ', points'} (95% interval)", "Verdict"], rows)
    paging = Paging(PAIRS_A_PAGE, "pairs") if len(rows) > PAIRS_A_PAGE else None
    note = "“Noise” means that these rows show no clear difference. The models may still differ."
    note += " Intervals and p-values are corrected for multiple comparisons." * (len(rows) > 1)
    return Section(
        f"Pairs, by {title_of(comparison.models[0], comparison.metric)}",
        "Is the difference more than noise?",
        replace(block, key="pairs", paging=paging),
        [Message(note, is_footnote=True)],
    )


def text_table(heading: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Make a table of rows of text, each of which begins with its name."""
    names, *columns = zip(*rows, strict=True)
    text_columns = list(map(TextColumn, headings, columns))
    return Table(heading, Names(names), text_columns, keeps_words_whole=True)


def _title(comparison: PairedComparison) -> str:
    return f"Ranking, by {title_of(comparison.models[0], comparison.metric)}"


def _is_share(metric: str) -> bool:
    return METRICS[metric].is_bounded and not METRICS[metric].is_decimal


def _companions(comparison: PairedComparison) -> list[str]:
    """Return up to two more shares that all the models have, with any goal's own first."""
    goal, task = comparison.goal, comparison.models[0].sweep.task
    usual = ("recall", "precision", "balanced_accuracy", *task.headline)
    return [
        name
        for name in dict.fromkeys([*([goal.own_metric] if goal else []), *usual])
        if name != comparison.metric and _is_share(name)
        if all(name in model.metric_names for model in comparison.models)
    ][:2]


def _dot(model: ComparedModel, metric: str, tone: int) -> Interval:
    is_decimal = metric in DECIMAL_METRICS
    return Interval(
        model.name,
        *as_series(model.estimate(metric), 6),
        style="decimal" if is_decimal else "percent",
        decimals=NumberSeries(model.sweep.places(0) + 2 * is_decimal, 0),
        why_undefined=METRICS[metric].why_undefined,
        tone=tone,
    )


def _is_tied(assessor: ComparisonAssessor, model: ComparedModel) -> bool:
    return model in assessor.standings.tied and not assessor.doubts


def _status(assessor: ComparisonAssessor, model: ComparedModel) -> str:
    """Say in a word or two where a model stands. Of two, the verdict says which is better."""
    standings = assessor.standings
    if model in assessor.doubts:
        return "check input"
    if not model.can_win:
        return "misses goal" if model.misses_goal else "one label"
    if assessor.comparison.metric not in model.metric_names:
        return "labels only"
    if len(standings.ranked) == 2 or assessor.doubts or model not in standings.contenders:
        return ""
    if model not in standings.tied:
        return "behind"
    return "tied" if standings.tied[1:] else "best" if assessor.winner else "likely best"


def _notes(assessor: ComparisonAssessor) -> list[Message]:
    """Return a footnote on what "tied" means, and on what the tests allow for."""
    comparison, notes = assessor.comparison, []
    models, tuned = comparison.models, [model for model in comparison.models if model.is_tuned]
    if any(_status(assessor, model) == "tied" for model in models):
        notes.append("A “tied” model may be the best: no other clearly beats it.")
    if len(models) > MAX_DRAWN:
        notes.append("The charts leave out the grey models.")
    if any(model.sweep.dataset.origin.is_refitted for model in models):
        notes.append("The tests account for the folds’ shared training rows.")
        is_by_fold = any(model.sweep.dataset.fold_of_row is not None for model in models)
        if comparison.metric == "roc_auc" and not is_by_fold:
            notes.append("The models have different folds, so ROC AUC uses pooled scores.")
    if tuned:
        notes.append("The tests account for tuning the thresholds on these rows.")
    elif comparison.goal is not None:
        notes.append("Each model keeps its own threshold.")
    return [Message(" ".join(notes), is_footnote=True)] if notes else []
