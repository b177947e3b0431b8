"""Everything that pickframe needs of reactivex and that it does not document. No other module uses such names.

`observe_on` keeps its values in a queue of its own, and schedules an action that delivers one. That action schedules
itself again until it finds the queue empty. So how often it is scheduled depends on timing; the deliveries do not.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

from reactivex.abc import ObserverBase
from reactivex.observer import ScheduledObserver

Mailbox: TypeAlias = ScheduledObserver[Any]
"""The queue of one subscription to `observe_on`."""

# With no scheduler, Rx queues most work that has no delay on the calling thread. These modules' work is the exception.
IMMEDIATE_MODULES = "reactivex.observable.empty", "reactivex.observable.throw", "reactivex.operators._expand"
TIMED_MODULES = ("reactivex.observable.timer",)

_SEARCHED = 200  # objects looked at in search of a name
_NAME_LENGTH = 200
_names: WeakKeyDictionary[Mailbox, str] = WeakKeyDictionary()


def mailbox_of(action: Callable[..., object]) -> Mailbox | None:
    """The queue from which a scheduled action delivers, if it is `observe_on`'s."""
    owner = getattr(action, "__self__", None)
    return owner if isinstance(owner, ScheduledObserver) else None


def close_if_empty(mailbox: Mailbox) -> bool:
    """Whether there is nothing to deliver. The next value then schedules a new action, so the old must not run."""
    with mailbox.lock:
        if mailbox.queue:
            return False
        mailbox.is_acquired = False
        return True


def name_of(action: Callable[..., object]) -> str:
    """The name of the first function outside reactivex that an action leads to. It is the same in every run."""
    if (mailbox := mailbox_of(action)) is None:
        return _first_outside(action)
    if mailbox not in _names:
        _names[mailbox] = _first_outside(mailbox.observer)
    return _names[mailbox]


def _name(function: object) -> str:
    """Lambdas share a name, so each also goes by the names that it uses. Its line would change with any edit."""
    name = str(getattr(function, "__qualname__", type(function).__qualname__))
    if isinstance(function, FunctionType) and name.endswith("<lambda>"):
        name += f"({', '.join(function.__code__.co_freevars + function.__code__.co_names)})"
    return name


def _first_outside(start: object) -> str:
    waiting = deque([start])
    for _ in range(_SEARCHED):
        if not waiting:
            break
        each = waiting.popleft()
        if not (getattr(each, "__module__", None) or "").startswith("reactivex"):
            return _name(each)[-_NAME_LENGTH:]
        if isinstance(each, MethodType):
            waiting.append(each.__self__)
        elif isinstance(each, FunctionType):  # an operator's, which closes over the user's function and the observer
            for cell in each.__closure__ or ():
                with suppress(ValueError):  # an empty cell
                    if isinstance(cell.cell_contents, FunctionType | MethodType | BuiltinMethodType | ObserverBase):
                        waiting.append(cell.cell_contents)
        elif (on_next := getattr(each, "_on_next", None)) is not None:
            waiting.append(on_next)
    return "a subscriber"
