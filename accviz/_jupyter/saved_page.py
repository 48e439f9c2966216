"""The output that a notebook saves of a report, and that stands in when there is no kernel."""

import hashlib
import re
import sys
import uuid
import weakref

from accviz._jupyter.ipython import display, update_display
from accviz._view import View
from accviz._zone_view import ZoneView

# IPython's names for the results of cells, which move on as more cells run.
_RESULT_NAME = re.compile(r"_+\d*")


class SavedPage:
    """A report's page as plain HTML, kept at the report's threshold, goal and share."""

    def __init__(self, report: object, view: View | ZoneView) -> None:
        self.id = uuid.uuid4().hex
        self.report = weakref.ref(report)
        self._view = view
        self._displayed_at: str | None = None  # the stamp that it had then

    @property
    def is_displayed(self) -> bool:
        """Whether the saved page is an output of some cell."""
        return self._displayed_at is not None

    @property
    def stamp(self) -> str:
        """A short hash of the view's state, by which the page can tell that a copy is stale."""
        return hashlib.sha256(repr(self._view.state).encode()).hexdigest()[:16]

    def variable(self) -> str:
        """Return the name of the report's variable in the notebook, or "" if it has none."""
        report, scope = self.report(), list(vars(sys.modules["__main__"]).items())
        names = (name for name, value in scope if value is report and report is not None)
        return next((name for name in names if not _RESULT_NAME.fullmatch(name)), "")

    def by_mime_type(self) -> dict[str, str]:
        """Return the current page as the data of a notebook output: HTML and plain text."""
        document = self._view.document(has_python=True)
        html = document.fragment(self.id, self.stamp, self.variable())
        return {"text/html": html, "text/plain": str(document.summary)}

    def display(self) -> None:
        """Add the saved page to the running cell. Copies in other cells share its display id."""
        self._displayed_at = self.stamp
        display(self.by_mime_type(), raw=True, display_id=self.id)

    def update(self) -> None:
        """Send the saved page again, if it is displayed and the view has changed since."""
        if self._displayed_at not in (None, self.stamp):
            self._displayed_at = self.stamp
            update_display(self.by_mime_type(), raw=True, display_id=self.id)

    def abandon(self) -> None:
        """Stop updating the saved page."""
        self._displayed_at = None
