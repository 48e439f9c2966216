"""`Report.plot` draws the report's own numbers, legibly, and leaves matplotlib as it was."""

import io
import subprocess
import sys
import warnings
from functools import cache
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.special import expit, logit, softmax
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier

from accviz import InputError, Report
from accviz._render.figure import lettering
from tests import kinds

PANELS = (
    "accuracy", "threshold_curve", "confusion_matrix", "classification_report", "low_confidence",
    "segments", "folds", "roc", "precision_recall", "calibration", "swaps",
)  # fmt: skip
RANDOM = np.random.default_rng(0)
Y = (RANDOM.random(1500) < 0.25).astype(int)
PLAN = RANDOM.choice(["basic", "plus", "pro"], 1500)
MARGIN = RANDOM.normal(size=1500) + np.where(PLAN == "basic", 0, 3 * Y - 1.5)
WEIGHT = 1e4 * RANDOM.random(1500)
MARKS = RANDOM.random((400, 15)) < 0.3
MARK_SCORES = expit(RANDOM.normal(size=MARKS.shape) + 3 * MARKS - 1.5)
LONG = [f"Malignant neoplasm of the upper lobe or bronchus, stage {i}" for i in range(12)]
CHINESE = ["正常邮件，来自已知的发件人和长期订阅的列表", "垃圾邮件"]  # noqa: RUF001


def many(k, n, names=(), **options):
    random = np.random.default_rng(k)
    y = random.permutation(n) % k
    scores = softmax(random.normal(size=(n, k)) + 2.5 * np.eye(k)[y], axis=1)
    return Report(y, y_score=scores, class_names=dict(enumerate(names)), **options)


def binary(**options):
    return Report(Y, y_score=expit(MARGIN), features=pd.DataFrame({"plan": PLAN}), **options)


KINDS = {
    "binary": lambda: binary(threshold=0.3),
    "weighted margins": lambda: Report(Y, y_score=30 * MARGIN, sample_weight=WEIGHT, threshold=1e4),
    "log-odds": lambda: Report(Y, y_score=expit(9 * MARGIN)),
    "labels": lambda: Report(Y, (MARGIN > 0).astype(int)),
    "huge counts": lambda: Report.from_confusion_matrix(10**9 * (1 + 20 * np.eye(12, dtype=int))),
    "10 classes": lambda: many(10, 1000, threshold=0.3),
    "1,000 classes": lambda: many(1000, 2000),
    "multilabel": lambda: Report(MARKS, y_score=MARK_SCORES),
    "folds": lambda: Report.from_cv(
        DecisionTreeClassifier(random_state=0), *load_wine(return_X_y=True), cv=3
    ),
    "breakdown": kinds.broken_down,
    "comparison": kinds.comparison,
    "workload": kinds.at_equal_workload,
    "12 rows": lambda: Report(Y[:12], y_score=expit(MARGIN[:12])),
    "one class": lambda: Report([1] * 20, y_score=expit(MARGIN[:20])),
    "one name": lambda: Report(["a"] * 5, ["a"] * 5),
    "all deferred": lambda: many(3, 90, threshold=1),
    "long names": lambda: many(6, 300, LONG[:6], title=" ".join(LONG)),
}


@cache
def report_of(kind):
    return KINDS[kind]()


@cache
def figure_of(kind):
    return report_of(kind).plot()


def panel_of(figure, panel):
    (ax,) = (ax for ax in figure.axes if ax.get_label() == panel)
    return ax


def drawn(kind, panel):
    return panel_of(figure_of(kind), panel)


def points(ax, gid):
    return [line.get_xydata() for line in ax.lines if line.get_gid() == gid]


def rows_of_text(ax):
    """Read a table as a person would: the texts of each line, from the left."""
    lines = {}
    for text in sorted(ax.texts, key=lambda text: text.get_position()[0]):
        lines.setdefault(round(text.get_position()[1], 3), []).append(text.get_text())
    return [lines[y] for y in sorted(lines)]


def faults(figure):
    """List the texts that leave the figure or overlap another."""
    renderer = figure.canvas.get_renderer()
    texts = []
    for ax in figure.axes:
        texts += [child for child in ax.get_children() if isinstance(child, Text)]
        if ax.axison:
            for axis in (ax.xaxis, ax.yaxis):  # a locator also lists ticks beyond the limits
                low, high = sorted(axis.get_view_interval())
                ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
                texts += [axis.label, *(text for at, text in ticks if low <= at <= high)]
            ax.get_tightbbox(renderer)  # places the axis labels
    boxes = [(t.get_text(), t.get_window_extent(renderer)) for t in texts if t.get_text()]
    assert boxes
    inside = figure.bbox.contains
    cut_off = [text for text, box in boxes if not (inside(*box.min) and inside(*box.max))]
    # A line's box is taller than its letters, so boxes may touch.
    ends = [(text, *box.padded(-0.5 * figure.dpi / 72).extents) for text, box in boxes]
    return cut_off + [
        (a[0], b[0])
        for a, b in combinations(ends, 2)
        if a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]
    ]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.thorough
def test_no_label_of_the_whole_report_overlaps_or_is_cut_off(kind):
    assert faults(figure_of(kind)) == []


@pytest.mark.parametrize("panel", PANELS)
def test_a_panel_fits_a_figure_of_its_own_and_axes_large_or_small(panel):
    report = report_of({"folds": "folds", "swaps": "multilabel"}.get(panel, "binary"))
    assert faults(report.plot(panel)) == []
    for inches in [(6.4, 4.8), (3.2, 2.6)]:
        figure = FigureCanvasAgg(Figure(inches, dpi=150)).figure
        ax = figure.add_axes((0.2, 0.2, 0.73, 0.68))  # with room for labels in the default font
        assert report.plot(panel, ax=ax) is figure
        assert figure.axes == [ax]
        assert faults(figure) == []


def test_the_check_for_overlaps_sees_them():
    figure = report_of("labels").plot("accuracy")
    figure.axes[0].text(5, 22, "on top")
    figure.axes[0].text(-50, 22, "outside")
    assert "outside" in faults(figure)
    assert any("on top" in fault for fault in faults(figure))


def test_axes_in_a_subfigure_give_the_figure_that_can_be_saved():
    figure = Figure()
    assert report_of("labels").plot("accuracy", ax=figure.subfigures(2)[0].subplots()) is figure


@pytest.mark.parametrize(
    ("kind", "lacking"),
    [
        ("binary", "folds"),
        ("weighted margins", "folds segments calibration"),
        (
            "labels",
            "folds segments calibration roc precision_recall threshold_curve low_confidence",
        ),
        ("multilabel", "folds segments calibration roc precision_recall"),
        ("one class", "folds segments roc precision_recall"),
        ("folds", ""),
    ],
)
def test_the_whole_report_has_the_panels_that_apply_and_the_others_are_refused(kind, lacking):
    report, lacking = report_of(kind), lacking + " swaps" * (kind != "multilabel")
    heading, *panels = figure_of(kind).axes
    assert {ax.get_label() for ax in panels} == set(PANELS) - set(lacking.split())
    said = " ".join(text.get_text() for text in heading.texts)
    assert report.to_dict()["verdict"] in said
    for panel in lacking.split():
        ax = Figure().subplots()
        with pytest.raises(InputError, match=panel):
            report.plot(panel, ax=ax)
        assert not ax.has_data()


def test_bad_arguments_say_what_to_pass():
    report = report_of("labels")
    with pytest.raises(InputError, match="Did you mean 'confusion_matrix'"):
        report.plot("confusion")
    with pytest.raises(InputError, match="ax is for one panel"):
        report.plot(ax=Figure().subplots())
    with pytest.raises(InputError, match="one matplotlib Axes"):
        report.plot("accuracy", ax=Figure().subplots(2))
    with pytest.raises(InputError, match="one_vs_rest"):
        report_of("1,000 classes").plot("roc")


def test_the_headline_figures_are_the_metrics():
    ax, table = drawn("binary", "accuracy"), report_of("binary").metrics()["value"]
    figures = rows_of_text(ax)[2][::2]
    assert figures[:2] == [f"{table[name]:.1%}" for name in ("accuracy", "balanced_accuracy")]
    assert figures[2:4] == [f"{table[name]:.0%}" for name in ("recall", "precision")]
    assert figures[4:] == [f"{table['roc_auc']:.2f}"]


def test_the_matrix_shades_right_answers_and_errors_apart_by_share_of_the_true_class():
    ax = Report.from_confusion_matrix([[900, 90, 10], [0, 9, 1], [5, 0, 5]]).plot(
        "confusion_matrix"
    )
    (ax,) = ax.axes
    counts = [row for row in rows_of_text(ax) if all(text.isdigit() for text in row)]
    # Between the lines of counts stand the rows' names.
    assert [row for row in counts if len(row) > 1][1:] == [
        ["900", "90", "10"], ["9", "1"], ["5", "5"]
    ]  # fmt: skip
    fills = np.array([patch.get_facecolor() for patch in ax.patches]).reshape(3, 3, 4)
    assert [to_hex(fills[2, j, :3]) for j in (0, 2)] == ["#d2550a", "#2563c9"]
    assert fills[0, 0, 3] == pytest.approx(fills[1, 1, 3])
    assert fills[2, 0, 3] > fills[0, 1, 3] > fills[1, 0, 3]


def test_a_binary_matrix_names_its_cells_by_the_positive_class():
    report = Report.from_confusion_matrix([[3, 1], [2, 8]], pos_label=0)
    lines = rows_of_text(report.plot("confusion_matrix").axes[0])
    assert ["75% · found", "25% · missed"] in lines
    assert ["20% · false alarms", "80% · passed"] in lines


def test_deferred_rows_get_a_column():
    report = report_of("10 classes")
    expected = report.confusion_matrix().assign(deferred=report.classification_report()["deferred"])
    lines = rows_of_text(drawn("10 classes", "confusion_matrix"))
    for label, counts in expected.iterrows():
        assert [str(label), *map(str, counts[counts > 0])] in lines


def test_many_classes_show_the_worst():
    report = report_of("1,000 classes")
    matrix = report.confusion_matrix().to_numpy()
    listed = np.array(rows_of_text(drawn("1,000 classes", "confusion_matrix"))[2:])[:, :3]
    true, predicted, rows = listed.astype(int).T
    assert (matrix[true, predicted] == rows).all()
    assert rows.tolist() == sorted(matrix[~np.eye(1000, dtype=bool)])[::-1][:12]

    report = report_of("multilabel")
    worst = report.classification_report().nsmallest(12, "f1")
    cells = report.confusion_matrix().loc[worst.index]
    lines = rows_of_text(drawn("multilabel", "confusion_matrix"))
    assert [line for line in lines if len(line) == 5] == [
        list(map(str, row)) for row in cells.itertuples()
    ]


def test_the_classification_report_is_scikit_learns():
    expected = metrics.classification_report(Y, expit(MARGIN) >= 0.3).splitlines()
    lines = rows_of_text(drawn("binary", "classification_report"))[2:]
    numbers = [[text.replace(",", "") for text in line[1:]] for line in lines]
    assert numbers == [expected[i].split()[-4:] for i in (2, 3, 6, 7)]


@pytest.mark.parametrize(("kind", "place"), [("binary", np.asarray), ("log-odds", logit)])
def test_the_threshold_curve_lies_on_the_sliders_axis(kind, place):
    report, ax = report_of(kind), drawn(kind, "threshold_curve")
    table = report.threshold_curve()
    for name in ("accuracy", "balanced_accuracy", "recall", "precision"):
        (curve,) = points(ax, name)
        assert len(curve) > 100
        stops = place(table["threshold"].to_numpy().clip(0, 1)).searchsorted(curve[1:-1, 0])
        np.testing.assert_allclose(curve[1:-1, 1], table[name].to_numpy()[stops])
        now = [[place(report.threshold), report.metrics().loc[name, "value"]]]
        np.testing.assert_allclose(points(ax, f"{name}_now")[0], now)
    labelled = [float(label.get_text()) for label in ax.get_xticklabels()]
    np.testing.assert_allclose(ax.get_xticks(), place(labelled))


def test_the_histograms_are_of_each_true_class():
    for bars, label in zip(drawn("binary", "threshold_curve").containers, (0, 1), strict=True):
        counts, _ = np.histogram(expit(MARGIN[label == Y]), 60, (0, 1))
        expected = (counts[counts > 0] / counts.max()).clip(0.04)
        np.testing.assert_allclose(bars.datavalues / bars.datavalues.max(), expected)


def test_roc_and_precision_recall_are_scikit_learns_with_a_dot_at_the_threshold():
    report = Report(Y[:900], y_score=MARGIN[:900], sample_weight=WEIGHT[:900], threshold=0.4)
    inputs, now = (Y[:900], MARGIN[:900]), report.metrics()["value"]
    figure = report.plot()
    ax = panel_of(figure, "roc")
    x, y, _ = metrics.roc_curve(*inputs, sample_weight=WEIGHT[:900], drop_intermediate=False)
    np.testing.assert_allclose(points(ax, "curve")[0][::-1].T, [x, y], atol=1e-9)
    np.testing.assert_allclose(points(ax, "threshold")[0], [[1 - now.specificity, now.recall]])
    ax = panel_of(figure, "precision_recall")
    area = metrics.average_precision_score(*inputs, sample_weight=WEIGHT[:900])
    assert metrics.auc(*points(ax, "curve")[0].T) == pytest.approx(area)
    np.testing.assert_allclose(points(ax, "threshold")[0], [[now.recall, now.precision]])


def test_a_few_labels_get_a_curve_each():
    ax = panel_of(Report(MARKS[:, :3], y_score=MARK_SCORES[:, :3]).plot(), "roc")
    areas = metrics.roc_auc_score(MARKS[:, :3], MARK_SCORES[:, :3], average=None)
    assert [metrics.auc(*curve.T) for curve in points(ax, "curve")] == pytest.approx(areas)
    assert rows_of_text(ax)[1:] == [[str(i), f"{area:.3f}"] for i, area in enumerate(areas)]


def test_the_unsure_rows_calibration_segments_and_folds_are_their_tables():
    report, ax = report_of("binary"), drawn("binary", "low_confidence")
    slices = [report.low_confidence(share) for share in (0.01, 0.05, 0.1, 0.2)]
    measured = [*(part.accuracy for part in slices), slices[1].rest_accuracy]
    assert [dot[0, 0] for dot in points(ax, "values")] == pytest.approx(measured)
    ticks = [tick[0, 0] for tick in points(ax, "tick")]
    assert ticks[:4] == pytest.approx([part.expected_accuracy for part in slices])

    (bins,) = points(drawn("binary", "calibration"), "observed")
    judged = report._view.study.calibration.bins
    np.testing.assert_allclose(bins, np.column_stack([judged.mean_score, judged.observed.value]))

    worst = report.segments().iloc[0]
    line = [worst.segment, str(worst.n), f"{worst.accuracy:.0%}", f"{worst.error_share:.0%}"]
    assert line in rows_of_text(drawn("binary", "segments"))

    ax, folds = drawn("folds", "folds"), report_of("folds").folds()
    shown = np.transpose([dots[:, 0] for dots in points(ax, "values")])
    np.testing.assert_allclose(shown, folds.filter(regex="^test_"), atol=1e-6)
    ticks = [tick[0, 0] for tick in points(ax, "tick")]
    np.testing.assert_allclose(ticks, folds.filter(regex="^train_").mean())


@pytest.mark.parametrize(
    ("file_type", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")]
)
def test_users_text_stays_text_even_under_tex_and_in_every_file_type(file_type, start):
    names = {0: r"_x $\oops$", 1: "$a_b$ 50%"}
    report = Report(Y[:60], y_score=expit(MARGIN[:60]), class_names=names, title="$a^$ & #1")
    file = io.BytesIO()
    with mpl.rc_context({"text.usetex": True, "svg.fonttype": "none"}):
        report.plot().savefig(file, format=file_type)
    assert file.getvalue().startswith(start)
    if file_type == "svg":
        for text in (*names.values(), "$a^$ &amp; #1"):
            assert f">{text}<" in file.getvalue().decode()


@pytest.mark.skipif(lettering._family_with(ord("邮")) is None, reason="No Chinese font")
def test_chinese_names_get_a_font_that_has_them():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # matplotlib's word of a missing glyph
        figure = binary(class_names=dict(enumerate(CHINESE)), title=CHINESE[0] * 3).plot()
        figure.savefig(io.BytesIO(), format="pdf")
        assert faults(figure) == []


def test_long_names_stay_distinct():
    names = [line[0] for line in rows_of_text(drawn("long names", "roc"))[1:]]
    assert len(set(names)) == 6


def test_plotting_leaves_matplotlib_as_it_was():
    before = dict(mpl.rcParams), mpl.get_backend(), plt.get_fignums()
    report_of("labels").plot()
    assert (dict(mpl.rcParams), mpl.get_backend(), plt.get_fignums()) == before


def test_plotting_does_not_import_pyplot():
    script = (
        "import sys, accviz; accviz.Report([0, 1], [0, 1]).plot('accuracy')._repr_png_();"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_a_cell_that_ends_with_plot_shows_one_picture_before_and_after_pyplot(monkeypatch):
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    monkeypatch.delenv("MPLBACKEND", raising=False)
    cells = [
        "import accviz; report = accviz.Report([0, 1], [0, 1]); report.plot()",
        "import matplotlib.pyplot as plt; plt.close(plt.figure()); report.plot()",
        "figure = report.plot()",
    ]
    notebook = NotebookClient(new_notebook(cells=list(map(new_code_cell, cells)))).execute()
    pictures = [
        sum("image/png" in output.get("data", {}) for output in cell.outputs)
        for cell in notebook.cells
    ]
    assert pictures == [1, 1, 0]


def test_a_floor_that_defers_every_row_draws_no_empty_chart():
    report = kinds.KINDS["3 classes"]()
    report.threshold = 1.5
    (ax,) = report.plot("low_confidence").axes
    assert [text.get_text() for text in ax.texts] == ["No rows are left to evaluate."]


def test_a_footnote_stays_under_its_table_on_tall_axes():
    ax = FigureCanvasAgg(Figure((6, 12))).figure.subplots()
    y, scores, features = kinds.rows_with_features()
    Report(y, y_score=scores, features=features).plot("segments", ax=ax)
    (note,) = (text for text in ax.texts if text.get_text().endswith("0.5."))
    assert note.get_window_extent().y0 > ax.bbox.y0 + ax.bbox.height / 2


def test_a_forest_plot_of_many_subgroups_gets_a_figure_that_is_tall_enough():
    figure = Report(Y, y_score=expit(MARGIN), by={"site": np.arange(1500) % 15}).plot("breakdown")
    figure.draw_without_rendering()
    assert faults(figure) == []
