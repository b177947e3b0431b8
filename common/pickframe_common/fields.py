"""Attributes that check what they are given and tell their owner when they change."""

import functools
from collections.abc import Callable, Iterable
from enum import IntEnum, StrEnum
from typing import Any, Generic, Protocol, Self, TypeVar, overload

from .attributes import keyword_error
from .checks import choice

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)


class Affects(IntEnum):
    """What an edit puts out of date, as bits. A change of looks redraws; one of hits looks under a resting mouse."""

    NEITHER = 0
    LOOKS = 1
    HITS = 2
    BOTH = 3
    PRESENCE = 4
    """Whether a node that is pressed, or has the focus, may go on being so."""
    IN_PART = 8
    """With `LOOKS`: the node itself looks as it did, but for any patch that is recorded with the edit."""


class Owner(Protocol):
    """An object with fields."""

    def _set_field(self, name: str, value: Any, affects: int) -> None:
        """Store a checked value under a private name, and react if it is new. Raise if this thread may not."""


class Field(Generic[T]):
    """A checked attribute, stored as `_name`. The default sits on the class, so it costs an object nothing.

    `affects` says what setting it puts out of date, or is a function of the old and new values that does.
    """

    def __init__(
        self, default: T, check: Callable[[str, Any], T], affects: int | Callable[[T, T], int] = Affects.BOTH
    ) -> None:
        self.default = default
        self.check = check
        self._affects = affects if callable(affects) else int(affects)  # an enum's members are slow in arithmetic

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self._store = f"_{name}"
        setattr(owner, self._store, self.default)

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else getattr(instance, self._store)

    def checked(self, value: Any) -> T:
        """The value as the field would store it. A bad one raises."""
        return self.check(self._name, value)

    def __set__(self, instance: Owner, value: Any) -> None:
        new, affects = value if value is self.default else self.check(self._name, value), self._affects
        if callable(affects):
            affects = affects(getattr(instance, self._store), new)
        instance._set_field(self._store, new, affects)  # noqa: SLF001


def optional(check: Callable[[str, Any], T]) -> Callable[[str, Any], T | None]:
    """The same check, with None allowed."""
    return lambda field, value: None if value is None else check(field, value)


def instance_of(kind: type[T]) -> Callable[[str, Any], T]:
    def check(field: str, value: Any) -> T:
        if not isinstance(value, kind):
            article = "an" if kind.__name__[0] in "AEIOaeio" else "a"
            raise TypeError(f"{field} must be {article} {kind.__name__}, not {type(value).__name__}")
        return value

    return check


def one_of(choices: type[E]) -> Callable[[str, Any], E]:
    return lambda field, value: choice(field, value, {member.value: member for member in choices})


def set_fields(instance: Any, values: dict[str, Any], others: Iterable[str] = ()) -> None:
    """Assign a constructor's keywords, refusing any that is not a field. The hint may name one of the `others`."""
    known = field_names(type(instance))
    for name, value in values.items():
        if name not in known:
            raise keyword_error(type(instance), name, (*known, *others))
        setattr(instance, name, value)


def _field_names(kind: type) -> frozenset[str]:
    return frozenset(name for name in dir(kind) if isinstance(getattr(kind, name, None), Field))


field_names: Callable[[type], frozenset[str]] = functools.lru_cache(maxsize=256)(_field_names)
