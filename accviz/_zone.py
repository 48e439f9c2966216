"""`ReviewZone`: a policy that passes some rows, flags others, and sends the rest to a person."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import pandas as pd

from accviz._analyses.study import Study
from accviz._analyses.zone import DECISIONS, Zone
from accviz._analyses.zone.goal import read_zone_goal
from accviz._check import CheckResult
from accviz._data.dataset import Dataset
from accviz._errors import InputError, check_choice
from accviz._files import PathLike, write_atomically
from accviz._findings.finding import Finding
from accviz._findings.requirements import judge_zone
from accviz._findings.requirements.parsing import read_requirements
from accviz._findings.zone import ZoneAssessor
from accviz._formats.pickles import read_zone_state, zone_state
from accviz._formats.record import zone_record
from accviz._jupyter.display import Displayed
from accviz._opening import warn_if_zone_is_odd
from accviz._panels import zone as panels
from accviz._panels.line_charts import from_section
from accviz._panels.metrics import as_dataframe
from accviz._panels.zone import counts
from accviz._render.html import Snapshot
from accviz._render.markdown import as_markdown
from accviz._rule import DecisionRule, build_zone_rule, read_to_confirm, rule_argument
from accviz._text.terminal import printable
from accviz._zone_view import ZoneView

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class ReviewZone(Displayed):
    """A policy that passes low scores, flags high ones, and sends the rest to a person.

    Get one from `Report.review_zone` or `ReviewZone.from_rule`. End a notebook cell with it to see
    its page, whose slider has two handles.

    Examples
    --------
    >>> from accviz import Report
    >>> zone = Report([0, 0, 1, 1], y_score=[0.1, 0.5, 0.6, 0.9]).review_zone(0.4, 0.7)
    >>> zone.rule().predict([0.2, 0.5, 0.8], deferred="review").tolist()
    [0, 'review', 1]
    """

    __slots__ = ()
    _view: ZoneView

    def __init__(self, *_arguments: object, **_options: object) -> None:
        cure = "Call review_zone on a report, or ReviewZone.from_rule."
        raise InputError("ReviewZone", "is not built directly.", cure)

    @classmethod
    def from_rule(cls, rule: Any, y_true: Any, y_score: Any, **options: Any) -> ReviewZone:
        """Evaluate a saved review zone on new rows, without tuning it again.

        The arguments are those of `Report.from_rule`. A ``goal=`` takes keywords of
        `Report.review_zone`. It changes what is evaluated, and never moves the thresholds.

        Examples
        --------
        >>> from accviz import Report
        >>> rule = Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7).rule()
        >>> ReviewZone.from_rule(rule, [0, 1, 1], [0.2, 0.5, 0.8]).thresholds
        (0.4, 0.7)
        """
        if (rule := rule_argument(rule)).review_from is None:
            raise InputError("rule", "has no review zone.", "Pass it to Report.from_rule.")
        return cls._at_rule(rule, *read_to_confirm(rule, y_true, y_score, options))

    @classmethod
    def _at_rule(cls, rule: DecisionRule, dataset: Dataset, goal: object) -> ReviewZone:
        """Return the zone of a rule, on the dataset that was read to confirm it."""
        assert rule.review_from is not None
        assert not isinstance(rule.threshold, tuple)
        goal = {} if goal is None else goal
        if isinstance(goal, Mapping):  # another goal is judged with the same reviewer
            goal = {"reviewer_accuracy": (rule.goal or {}).get("reviewer_accuracy"), **goal}
        wanted = read_zone_goal(Study(dataset), goal)
        return cls._of(ZoneView(Zone(wanted, rule.review_from, rule.threshold)))

    @classmethod
    def _of(cls, view: ZoneView) -> ReviewZone:
        zone = cls.__new__(cls)
        zone._view, zone._notebook = view, None
        return zone

    @property
    def thresholds(self) -> tuple[float, float]:
        """The pair ``(low, high)``. You can set it, and it follows the slider's handles.

        ``high`` is infinite if no row is flagged without a review. It equals ``low`` if no row is
        reviewed.

        Examples
        --------
        >>> from accviz import Report
        >>> zone = Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7)
        >>> zone.thresholds = 0.3, 0.8
        >>> zone.thresholds
        (0.3, 0.8)
        """
        return self._view.state

    @thresholds.setter
    def thresholds(self, pair: Any) -> None:
        is_ordered = pd.api.types.is_list_like(pair, allow_sets=False)
        if not is_ordered or isinstance(pair, Mapping) or len(pair := list(pair)) != 2:
            raise InputError("thresholds", f"is {pair!r}.", "Pass a pair, such as (0.35, 0.65).")
        low, high = pair
        self._view.move_to(low, high)
        warn_if_zone_is_odd(self._view.zone.study, low, high, stacklevel=4)

    def confusion_matrix(self) -> pd.DataFrame:
        """Return one row per true class, with the columns ``passed``, ``reviewed`` and ``flagged``.

        Examples
        --------
        >>> from accviz import Report
        >>> zone = Report([0, 0, 1, 1], y_score=[0.1, 0.5, 0.6, 0.9]).review_zone(0.4, 0.7)
        >>> zone.confusion_matrix().to_numpy().tolist()
        [[1, 1, 0], [0, 1, 1]]
        """
        return counts.matrix(self._view.zone)

    def metrics(self) -> pd.DataFrame:
        """Return the zone's metrics with their 95% confidence intervals.

        Returns
        -------
        pandas.DataFrame
            The columns are ``value``, ``low`` and ``high``. ``review_rate`` and ``flag_rate`` are
            fractions of all rows. ``recall`` is the fraction of the positives that are flagged, or
            found in review. ``npv`` is the accuracy of the passed rows, and ``precision`` that of
            the flagged rows. Prices add ``cost`` and ``saving``.

        Examples
        --------
        >>> from accviz import Report
        >>> zone = Report([0, 0, 1, 1], y_score=[0.1, 0.5, 0.6, 0.9]).review_zone(0.4, 0.7)
        >>> float(zone.metrics().loc["review_rate", "value"])
        0.5
        """
        return as_dataframe(self._view.zone.estimates)

    def findings(self) -> list[Finding]:
        """Return the warnings and notes about the zone and its input, as `Report.findings` does.

        Examples
        --------
        >>> from accviz import Report
        >>> zone = Report([0, 1] * 50, y_score=[0.1, 0.9] * 50).review_zone(0, 1)
        >>> zone.findings()[0].code
        'no-better-than-baseline'
        """
        return ZoneAssessor(self._view.zone).findings()

    def rows(self, decision: Literal["passed", "reviewed", "flagged"]) -> pd.DataFrame:
        """Return the "passed", "reviewed" or "flagged" rows with your index, highest score first.

        Examples
        --------
        >>> from accviz import Report
        >>> Report([0, 0, 1], y_score=[0.1, 0.5, 0.9]).review_zone(0.4, 0.7).rows("reviewed")
           y_true  y_score
        1       0      0.5
        """
        check_choice("decision", decision, DECISIONS)
        return counts.rows(self._view.zone, decision)

    def rule(self) -> DecisionRule:
        """Return the `DecisionRule`, with ``review_from`` at low and ``threshold`` at high.

        Examples
        --------
        >>> from accviz import Report
        >>> rule = Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7).rule()
        >>> rule.review_from, rule.threshold
        (0.4, 0.7)
        """
        return build_zone_rule(self._view.zone)

    def check(
        self, *requirements: str, on: Literal["interval", "value"] = "interval"
    ) -> CheckResult:
        """Test the zone against requirements such as "review_rate <= 20%", as `Report.check` does.

        Examples
        --------
        >>> from accviz import Report
        >>> zone = Report([0, 1] * 50, y_score=[0.1, 0.9] * 50).review_zone(0.4, 0.7)
        >>> assert zone.check("review_rate <= 5%", "recall >= 0.9")
        """
        return CheckResult(judge_zone(self._view.zone, read_requirements(requirements, on), on))

    def snapshot(self) -> Snapshot:
        """Return the page as a notebook output that needs no kernel, for a published notebook.

        Examples
        --------
        >>> from accviz import Report
        >>> Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7).snapshot()
        Review zone
        ...
        """
        return Snapshot(self._view.document())

    @overload
    def to_html(self, path: None = None) -> str: ...
    @overload
    def to_html(self, path: PathLike) -> Path: ...
    def to_html(self, path: PathLike | None = None) -> str | Path:
        """Export the page as one HTML file, which contains no individual row.

        Examples
        --------
        >>> from accviz import Report
        >>> Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7).to_html()[:15]
        '<!doctype html>'
        """
        text = self._view.document().file()
        return text if path is None else write_atomically(path, text)

    def to_markdown(self) -> str:
        """Return the verdict and the tables as Markdown, for a pull request.

        Examples
        --------
        >>> from accviz import Report
        >>> Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7).to_markdown()[:15]
        '### Review zone'
        """
        return as_markdown(self._view.summary(None))

    def plot(self, panel: str | None = None, *, ax: Axes | None = None) -> Figure:
        """Draw the whole zone, or one `panel` on `ax`, with matplotlib.

        The panels are "metrics", "threshold_curve" and "confusion_matrix".

        Examples
        --------
        >>> from accviz import Report
        >>> Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7).plot("threshold_curve")
        <...Figure size ...>
        """
        from accviz._render import figure

        content = panels.static_content(self._view.zone, self._view.stops)
        if panel is None:
            figure.refuse_without_panel(ax=ax)
            return figure.whole(content)
        sections = {section.name: section for section in content.sections}
        check_choice("panel", panel, sections)
        if (chart := from_section(sections[panel])) is None:
            return figure.one(sections[panel], ax)
        return figure.charts({"": chart}, ax)

    def to_dict(self) -> dict[str, Any]:
        """Return the main numbers as a dict that is valid JSON, with a ``format`` version.

        Examples
        --------
        >>> from accviz import Report
        >>> Report([0, 1], y_score=[0.1, 0.9]).review_zone(0.4, 0.7).to_dict()["thresholds"]
        [0.4, 0.7]
        """
        return zone_record(self._view.zone)

    def __repr__(self) -> str:
        return printable(f"<ReviewZone: {ZoneAssessor(self._view.zone).verdict.headline}>")

    def __getstate__(self) -> dict[str, Any]:
        return zone_state(self._view.zone)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        self._view, self._notebook = ZoneView(read_zone_state(state)), None
