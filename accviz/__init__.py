"""One line that shows whether a classifier's accuracy is worth anything."""

# Imported now, since it cannot be once the main thread has ended, when another thread may need it.
import concurrent.futures.thread  # noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Comparison", "DecisionRule", "InputError", "Report", "ReviewZone", "compare"]
__version__ = "0.2.0"

_MODULE_OF = {
    "Comparison": "_comparison",
    "DecisionRule": "_rule",
    "InputError": "_errors",
    "Report": "_report",
    "ReviewZone": "_zone",
    "compare": "_comparison",
}

if TYPE_CHECKING:
    from accviz._comparison import Comparison, compare
    from accviz._errors import InputError
    from accviz._report import Report
    from accviz._rule import DecisionRule
    from accviz._zone import ReviewZone
else:

    def __getattr__(name):
        """Import a name on first use, so that the command line can catch Ctrl-C from the start."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'accviz' has no attribute {name!r}")
        return getattr(import_module(f"accviz.{_MODULE_OF[name]}"), name)

    def __dir__():
        return [*__all__, "__version__"]
