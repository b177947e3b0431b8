"""A cascade is everything that one input, timer or frame causes.

Within it a subscriber's error is put aside, so that it costs the others nothing, and work that could
loop (a route setting a field that feeds the route) is queued and runs at most once.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar, Token
from typing import Any, TypeVar

T = TypeVar("T")

_current: ContextVar["Cascade | None"] = ContextVar("pickframe_cascade", default=None)


class Cascade:
    """A context manager. Errors raised by what is delivered inside it go to `errors`."""

    __slots__ = ("_done", "_token", "_waiting", "errors", "is_open")
    _token: Token["Cascade | None"]

    def __init__(self, errors: list[BaseException]) -> None:
        self.errors = errors
        self._waiting: dict[Hashable, tuple[Callable[[Any], object], Any]] = {}
        self._done: set[Hashable] = set()

    def __enter__(self) -> None:
        self.is_open = True
        self._token = _current.set(self)

    def __exit__(self, *exception: object) -> None:
        try:
            while self._waiting:
                key = next(iter(self._waiting))
                self._done.add(key)
                deliver(*self._waiting.pop(key))
        finally:
            self.is_open = False  # an asyncio task started by a handler keeps a copy of the context
            _current.reset(self._token)

    def defer(self, key: Hashable, callback: Callable[[T], object], value: T) -> None:
        if key not in self._done:
            self._waiting[key] = callback, value


def within_cascade(action: Callable[[], object]) -> None:
    """Run `action` in the cascade under way, or else in a new one whose errors are raised at its end."""
    cascade = _current.get()
    if cascade is not None and cascade.is_open:
        action()
        return
    errors: list[BaseException] = []
    with Cascade(errors):
        action()
    raise_first(errors)


def deliver(callback: Callable[[T], object], value: T) -> None:
    """Call a user's function. Only for use within a cascade."""
    try:
        callback(value)
    except BaseException as error:  # not only Exception: pytest's own failures lie outside it
        cascade = _current.get()
        assert cascade is not None
        cascade.errors.append(error)


def deliver_once(key: Hashable, callback: Callable[[T], object], value: T) -> None:
    """Queue a call for the end of the cascade. Each key runs once, with the last value given before it runs."""

    def queue() -> None:
        cascade = _current.get()
        assert cascade is not None
        cascade.defer(key, callback, value)

    within_cascade(queue)


def deliver_last(action: Callable[[], object]) -> None:
    """Queue a call for the end of the cascade, after the routes that subscribers have yet to set off."""
    deliver_once(object(), lambda _: deliver_once(object(), lambda _: action(), None), None)


def raise_first(errors: list[BaseException]) -> None:
    """Raise the first error as itself, with a note for each of the others. An exit or interrupt goes first."""
    if not errors:
        return
    first = next((error for error in errors if not isinstance(error, Exception)), errors[0])
    others = [error for error in errors if error is not first]
    for error in others[:10]:
        first.add_note(f"Another subscriber raised {type(error).__name__}: {error}")
    if len(others) > 10:
        first.add_note(f"And {len(others) - 10} more.")
    raise first
