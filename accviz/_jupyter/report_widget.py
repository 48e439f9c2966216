"""A report's widget: its `threshold` trait, the moves of its page, and the rows behind a click."""

from typing import Any

import traitlets

from accviz._analyses.rows.drill_down import Query, cell_query, find_rows, swap_query
from accviz._analyses.thresholds.goals import choose_goal
from accviz._blocks.goal_controls import GoalArguments
from accviz._blocks.rows import PICTURES_A_PAGE, ROWS_A_PAGE, RowsPage
from accviz._inputs.columns.prices import PER_ROW, Prices
from accviz._inputs.labels.positive_class import refuse_ambiguous_positive
from accviz._jupyter.messages import Move, RowsRequest
from accviz._jupyter.saved_page import SavedPage
from accviz._jupyter.widget import PageWidget
from accviz._panels import rows
from accviz._view import View, check_threshold


class ReportWidget(PageWidget[View]):
    """A report's page. Its `threshold` and the report's are one state."""

    # A Float that allows None would let None past the check below, and refuse a NumPy float32.
    threshold: Any = traitlets.TraitType(None).tag(sync=True)

    # The prices of the last goal that had one for each row, which the page cannot send back.
    _row_prices: Prices | None = None

    def __init__(self, view: View, saved: SavedPage) -> None:
        super().__init__(view, saved, threshold=view.state.threshold)

    def close(self) -> None:
        """Close the widget, and drop the prices with its other data."""
        super().close()
        self._row_prices = None

    def _position_of(self, view: View) -> tuple[float | None, float]:
        return view.state.threshold, view.share

    def _follow_publicly(self, view: View) -> None:
        if view.goal and view.goal.prices and view.goal.prices.columns:
            self._row_prices = view.goal.prices
        self.threshold = view.state.threshold

    @traitlets.validate("threshold")
    def _check_threshold(self, proposal: Any) -> Any:
        if self._view is None:  # closed, but a link to it must not break the other end
            return proposal.value
        if proposal.value is None and not self._view.study.has_slider:
            return None
        threshold = check_threshold(self._view.study, proposal.value)
        # On the page, the reader sees which class the slider is for.
        if "threshold" not in self._property_lock and threshold != self._view.threshold:
            refuse_ambiguous_positive(self._view.study.dataset, "threshold")
        return threshold

    @traitlets.observe("threshold")
    def _threshold_changed(self, change: Any) -> None:
        if self._view is not None and change.new not in (None, self._view.threshold):
            self._view.move_to(change.new)

    def _move(self, view: View, move: Move) -> None:
        if move["kind"] == "threshold":
            view.move_to(move["threshold"])
        elif move["kind"] == "share":
            view.choose_share(move["share"])
        elif move["kind"] == "goal" and view.study.goal_can_move:
            self._pursue(view, move["goal"])

    def _pursue(self, view: View, arguments: GoalArguments | None) -> None:
        if arguments is None:
            view.pursue(None, None)
        elif view.goal is not None and arguments == view.goal.arguments:
            view.pursue(view.goal, view.goal.threshold)
        else:  # the page says by itself what is out of reach
            goal = choose_goal(view.study, self._with_prices(arguments), must_be_met=False)
            view.pursue(goal, goal.threshold)

    def _with_prices(self, goal: GoalArguments) -> dict[str, object]:
        """Return a goal's arguments, with the column of prices in place of each `PER_ROW`."""
        if "cost" not in goal or self._row_prices is None:
            return dict(goal)
        columns, prices = self._row_prices.given, goal["cost"].items()
        return {
            "cost": {cell: columns[cell] if price == PER_ROW else price for cell, price in prices}
        }

    def _rows(self, view: View, request: RowsRequest) -> RowsPage:
        """Return the page of rows that was asked for. A click also sets the report's selection."""
        where, study = request["where"], view.study
        if "cell" in where:
            query = cell_query(study, *where["cell"])
        elif "subgroup" in where:
            query = Query(subgroup=where["subgroup"])
        elif "swap" in where:
            query = swap_query(*where["swap"])
        else:
            query = Query(slice=where.get("slice"), share=view.share, segment=where.get("segment"))
        if request["is_click"]:
            view.selected = query
        positions = find_rows(study, view.threshold, query)
        size = PICTURES_A_PAGE if study.dataset.require_rows("rows").pictures else ROWS_A_PAGE
        start = size * max(min(request["page"], (len(positions) - 1) // size), 0)
        shown = positions[start : start + size]
        return rows.page(study, view.threshold, shown, query, start, len(positions))
