"""`plot(panel)` draws curves as scikit-learn's displays do, so that several share one Axes."""

import io
import warnings

import matplotlib as mpl
import numpy as np
import pytest
from cycler import cycler
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from accviz import InputError, Report, compare
from accviz._render.figure import lettering

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(900) < 0.3
P, WEAKER = (expit(RANDOM.normal(gap * Y - 1.5)) for gap in (2, 1))
CLASSES = RANDOM.integers(3, size=300)
SCORES, OTHER_SCORES = (softmax(RANDOM.normal(k * np.eye(3)[CLASSES]), axis=1) for k in (2, 1))
STRONG, WEAK = Report(Y, y_score=P), Report(Y, y_score=WEAKER)
CURVES = ("roc", "precision_recall", "calibration", "gains", "net_benefit")


def curves(ax):
    return [line for line in ax.lines if line.get_gid() not in ("reference", "threshold")]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def cell(report, metric, digits=2):
    return report.table(metric, digits=digits).iloc[0, 0]


@pytest.mark.parametrize("panel", CURVES)
def test_two_calls_give_two_curves_in_the_users_colours_with_a_legend_and_no_other_text(panel):
    style = {"axes.prop_cycle": cycler(color=["#ff0000", "#00aa00"]), "lines.linewidth": 3}
    with mpl.rc_context(style | {"axes.labelsize": 17}):
        ax = Figure().subplots()
        assert STRONG.plot(panel, ax=ax, label="Strong") is ax.figure
        n_lines = len(ax.lines)
        WEAK.plot(panel, ax=ax, label="Weak")
    assert len(ax.lines) == n_lines + 1  # so the grey lines are not drawn again
    assert [to_hex(line.get_color()) for line in curves(ax)] == ["#ff0000", "#00aa00"]
    assert {line.get_linewidth() for line in curves(ax)} == {3}
    assert [entry.split(":")[0] for entry in legend(ax)[:2]] == ["Strong", "Weak"]
    assert ax.xaxis.label.get_fontsize() == 17
    assert all([ax.get_xlabel(), ax.get_ylabel()])
    assert not any([*ax.texts, *map(ax.get_title, ("left", "center", "right"))])


@pytest.mark.parametrize(
    ("panel", "entry", "metric", "digits"),
    [
        ("roc", "AUC {}", "roc_auc", 2),
        ("precision_recall", "AP {}", "average_precision", 2),
        ("calibration", "slope {}", "calibration_slope", 2),
        ("gains", "lift {} at 0.5", "lift", 2),
        ("net_benefit", "{} at 0.5", "net_benefit", 3),
    ],
)
def test_the_legend_has_the_tables_value_and_interval(panel, entry, metric, digits):
    report = Report(Y, y_score=P, groups=np.arange(900) // 30)
    assert legend(report.plot(panel).axes[0])[0] == entry.format(cell(report, metric, digits))


def test_the_label_is_by_default_the_title_or_the_estimator():
    assert legend(Report(Y, y_score=P, title="Mine").plot("roc").axes[0])[0].startswith("Mine: ")
    report = Report.from_cv(LogisticRegression(), P[:, None], Y)
    expected = f"LogisticRegression: mean AUC {cell(report, 'roc_auc')}"
    assert legend(report.plot("roc").axes[0]) == [expected]


def test_the_curves_are_scikit_learns_and_the_tables():
    (roc,), (steps,), (bins,), (benefit,) = (
        curves(STRONG.plot(panel).axes[0]) for panel in CURVES if panel != "gains"
    )
    x, y, _ = metrics.roc_curve(Y, P, drop_intermediate=False)
    np.testing.assert_allclose(roc.get_xydata()[::-1].T, [x, y], atol=1e-9)
    area = metrics.average_precision_score(Y, P)
    assert metrics.auc(*steps.get_xydata().T) == pytest.approx(area)
    table = STRONG.calibration("quantile")
    np.testing.assert_allclose(bins.get_xydata(), table[["mean_score", "observed"]])
    (bars,) = bins.axes.collections
    np.testing.assert_allclose(np.array(bars.get_segments())[..., 1], table[["low", "high"]])
    for t, found in benefit.get_xydata()[:30]:
        flagged = t <= P
        assert found == pytest.approx(np.mean(flagged * np.where(Y, 1, -t / (1 - t))))


def test_what_the_user_drew_and_set_stays():
    ax = Figure().subplots()
    ax.plot([0, 1], [0.2, 0.9], label="Clinician")
    ax.set(title="Mine", xlim=(0, 0.5))
    STRONG.plot("roc", ax=ax, color="black")
    WEAK.plot("roc", ax=ax)
    assert (ax.get_title(), ax.get_xlim(), legend(ax)[0]) == ("Mine", (0, 0.5), "Clinician")
    assert [to_hex(line.get_color()) for line in curves(ax)] == list(map(to_hex, ["C0", "k", "C1"]))


def test_the_axes_make_room_for_both_models_in_either_order():
    rare = Report(Y & (np.arange(900) % 20 == 0), y_score=P / 25)
    for reports in ([rare, STRONG], [STRONG, rare]):
        ax = Figure().subplots()
        for report in reports:
            report.plot("calibration", ax=ax)
        assert ax.get_xlim()[1] >= 1
    assert rare.plot("calibration").axes[0].get_xlim()[1] < 0.5


def test_curves_of_one_colour_differ_in_their_dashes():
    (ax,) = Report(CLASSES, y_score=SCORES).plot("roc", color="k", label="Net").axes
    assert len({str(line._unscaled_dash_pattern) for line in curves(ax)}) == 3
    one = Report(CLASSES, y_score=SCORES).one_vs_rest(2)
    assert legend(ax)[2] == f"Net, 2: AUC {cell(one, 'roc_auc')}"


@pytest.mark.parametrize("label", ["_hidden", r"$a_b$ \oops 50%", "$5 or $6"])
def test_a_label_stays_text_also_in_a_legend_that_is_drawn_again(label):
    file = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none"}):
        (ax,) = STRONG.plot("roc", label=label).axes
        ax.legend(loc="center")
        ax.figure.savefig(file, format="svg")
    assert f"{label}: AUC" in file.getvalue().decode()


@pytest.mark.skipif(lettering._family_with(ord("邮")) is None, reason="No Chinese font")
def test_a_chinese_label_gets_a_font_that_has_it():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # matplotlib's word of a missing glyph
        STRONG.plot("roc", label="垃圾邮件").savefig(io.BytesIO(), format="pdf")


@pytest.mark.parametrize(
    ("panel", "options", "message"),
    [
        (None, {"label": "A"}, "label is for one panel"),
        (None, {"color": "k"}, "color is for one panel"),
        ("confusion_matrix", {"color": "k"}, "color is for panels that draw curves"),
        ("roc", {"color": "reddish"}, "color is 'reddish'"),
        ("roc", {"ax": [1]}, "one matplotlib Axes"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused(panel, options, message):
    with pytest.raises(InputError, match=message):
        STRONG.plot(panel, **options)


@pytest.mark.parametrize("place", ["left", "center"])
@pytest.mark.parametrize("panel", ["accuracy", "confusion_matrix", "low_confidence"])
def test_a_panel_without_curves_asks_no_question_and_keeps_the_users_title(panel, place):
    ax = Figure().subplots()
    ax.set_title("B", loc=place)
    STRONG.plot(panel, ax=ax)
    assert ax.get_title("left") + ax.get_title() == "B"
    assert "?" not in "".join(text.get_text() for text in ax.texts)


@pytest.mark.parametrize("panel", CURVES)
def test_a_comparison_draws_what_its_reports_would(panel):
    by_hand = Figure().subplots()
    STRONG.plot(panel, ax=by_hand, label="a")
    WEAK.plot(panel, ax=by_hand, label="b")
    (ax,) = compare({"a": STRONG, "b": WEAK}).plot(panel).axes
    assert legend(ax) == legend(by_hand)
    for found, expected in zip(ax.lines, by_hand.lines, strict=True):
        np.testing.assert_array_equal(found.get_xydata(), expected.get_xydata())


def test_a_model_of_labels_is_a_point_or_says_that_it_has_no_curve():
    rule = Report(Y, WEAKER > 0.3)
    both, rates = compare({"rule": rule, "model": STRONG}), rule.metrics(["fpr", "tpr"])
    assert curves(both.plot("roc").axes[0])[0].get_xydata().tolist() == [rates["value"].tolist()]
    assert legend(both.plot("calibration").axes[0])[0] == "rule: no scores"
    for t, found in curves(both.plot("net_benefit").axes[0])[0].get_xydata()[:15]:
        assert found == pytest.approx(np.mean((WEAKER > 0.3) * np.where(Y, 1, -t / (1 - t))))
    with pytest.raises(InputError, match="needs subgroups"):
        both.plot("breakdown")
    with pytest.raises(InputError, match=r"none of these models\. For 'a': roc needs scores"):
        compare({"a": rule, "b": rule}).plot("roc")


def test_a_comparison_has_panels_of_its_own():
    old, new = (Report(CLASSES, y_score=s, by=np.arange(300) % 2) for s in (SCORES, OTHER_SCORES))
    both = compare({"old": old, "new": new})
    assert legend(both.plot("accuracy_coverage").axes[0]) == ["old", "new"]
    for panel in ("ranking", "classes", "breakdown"):
        ax = Figure().subplots()
        assert both.plot(panel, ax=ax) is ax.figure
        assert "new" in " ".join(text.get_text() for text in ax.texts)
    with pytest.raises(InputError, match="Did you mean 'ranking'"):
        both.plot("rankings")
    with pytest.raises(InputError, match="ax is for one panel"):
        both.plot(ax=Figure().subplots())


@pytest.mark.parametrize(
    "scores", [P, expit(9 * (P - 0.4) * 9), 40 * P], ids=["p", "steep", "risk"]
)
def test_the_threshold_curve_is_on_the_scale_of_the_scores(scores):
    report = Report(Y, y_score=scores, threshold=0.3 * scores.max())
    (ax,) = report.plot("threshold_curve").axes
    assert legend(ax) == ["Accuracy", "Balanced accuracy", "Recall", "Precision"]
    for line in curves(ax):
        xs, ys = line.get_xydata()[1:-1].T
        assert len(xs) > 100
        at = report.threshold_curve(xs)
        np.testing.assert_allclose(ys, at[line.get_gid()])
    (mark,) = (line for line in ax.lines if line.get_gid() == "threshold")
    assert mark.get_xdata()[0] == report.threshold
    assert ax.get_xlim()[0] <= report.threshold <= ax.get_xlim()[1]


def test_the_breakdown_is_a_forest_plot_on_which_models_share_their_rows():
    site = np.resize(["$a$", "b", "c"], 900)
    first, second = (
        Report(Y[rows], y_score=P[rows], by={"site": site[rows]})
        for rows in (site != "$a$", site != "")
    )
    ax = Figure().subplots()
    for label, report in {"first": first, "second": second}.items():
        report.plot("breakdown", ax=ax, label=label)
    names = [text.get_text() for text in ax.get_yticklabels()]
    assert (legend(ax), len(names)) == (["first", "second"], 9)
    for dots, bars, report in zip(ax.lines, ax.collections, (first, second), strict=True):
        expected = report.breakdown().query("metric == 'recall' and subgroup == 'c'").iloc[0]
        (at,) = np.flatnonzero(dots.get_ydata().round() == names.index("Recall, by site: c"))
        assert dots.get_xdata()[at] == pytest.approx(expected.value)
        assert bars.get_segments()[at][:, 0] == pytest.approx([expected.low, expected.high])


def test_dates_alone_are_drawn_over_time():
    days = np.datetime64("2025-01-01") + np.arange(900) // 3
    (ax,) = Report(Y, y_score=P, by={"day": days}).plot("over_time").axes
    assert "Recall" in legend(ax)


def test_a_decision_curve_names_no_threshold_that_is_off_its_axis():
    rare = Report(Y, y_score=P / 30, prevalence=0.01)
    assert legend(rare.plot("net_benefit").axes[0]) == ["Model", "Treat all", "Treat none"]
