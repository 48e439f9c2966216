"""How a panel says that it does not apply to a report, and why."""

from collections.abc import Callable
from dataclasses import dataclass

from accviz._errors import InputError
from accviz._text.phrases import Phrase, Sentences


@dataclass(frozen=True)
class NotApplicable:
    """The reason why a report lacks a panel, in the same three parts as an `InputError`.

    A whole report just leaves the panel out. The reason becomes an error only where the user asks
    for that one panel, with `Report.plot(name)` or its DataFrame method.
    """

    subject: str | None
    cause: Phrase
    cure: Phrase

    def as_error(self) -> InputError:
        """Return the error to raise for a user who asked for the panel."""
        return InputError(self.subject, self.cause, self.cure)


def reason_from(guard: Callable[[str], object], subject: str) -> NotApplicable | None:
    """Return the reason for which a guard such as `Study.slider` refuses `subject`, if it does.

    A panel then words a lack of scores, a slider or features as every method does. Pass only a
    guard that computes nothing, so that no other error can be taken for a reason.
    """
    try:
        guard(subject)
    except InputError as refusal:
        return NotApplicable(refusal.argument, refusal.cause, Sentences(*refusal.cures))
    return None
