"""Work that waits on the app's clock."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .reactivex_adapter import Mailbox, close_if_empty


@dataclass(order=True, slots=True)
class Timer:
    """A scheduled action. `chain` counts the timers before it that each asked for the next with no delay."""

    due: float
    number: int
    chain: int = field(compare=False)
    action: Callable[[None], None] | None = field(compare=False)  # None once cancelled
    name: str | None = field(compare=False)
    """Of a handover, the name that a log knows it by. An ordinary timer has none."""
    from_thread: bool = field(compare=False)
    """Whether it came from a thread other than the app's."""
    mailbox: Mailbox | None = field(compare=False)
    """The `observe_on` whose next value it delivers, if that is what it does."""

    def has_work(self) -> bool:
        """Whether running it would do anything. If not, it is done with, and must be dropped."""
        if self.action is not None and self.mailbox is not None and close_if_empty(self.mailbox):
            self.action = None
        return self.action is not None
