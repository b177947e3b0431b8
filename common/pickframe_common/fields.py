"""Attributes that check what they are given and tell their owner when they change."""

from collections.abc import Callable
from enum import IntEnum, StrEnum
from typing import Any, Generic, Protocol, Self, TypeVar, overload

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


class Owner(Protocol):
    """An object with fields."""

    def _changed(self, affects: int) -> None: ...


class Field(Generic[T]):
    """A checked attribute, stored as `_name`. The default sits on the class, so it costs an object nothing.

    `affects` says what setting it puts out of date, or is a function of the old and new values that does.
    """

    def __init__(
        self, default: T, check: Callable[[str, Any], T], affects: int | Callable[[T, T], int] = Affects.BOTH
    ) -> None:
        self.default = default
        self._check = check
        self._affects = affects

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

    def __set__(self, instance: Owner, value: Any) -> None:
        old, new, affects = getattr(instance, self._store), self._check(self._name, value), self._affects
        if new != old:
            setattr(instance, self._store, new)
            instance._changed(affects if isinstance(affects, int) else affects(old, new))  # noqa: SLF001


class Misnamed:
    """What other libraries call a field. Assigning it would silently do nothing, so it raises instead."""

    def __init__(self, right: str) -> None:
        self._right = right

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is not None and self._name in vars(instance):
            return vars(instance)[self._name]
        raise AttributeError(f"{owner.__name__} has no field {self._name!r}: use {self._right!r}")

    def __set__(self, instance: object, value: Any) -> None:
        if type(instance).__module__.partition(".")[0] in ("pickframe", "pickframe_renderer"):
            self.__get__(instance, type(instance))
        vars(instance)[self._name] = value  # a user's subclass may mean something of its own by the name


def optional(check: Callable[[str, Any], T]) -> Callable[[str, Any], T | None]:
    """The same check, with None allowed."""
    return lambda field, value: None if value is None else check(field, value)


def instance_of(kind: type[T]) -> Callable[[str, Any], T]:
    def check(field: str, value: Any) -> T:
        if not isinstance(value, kind):
            raise TypeError(f"{field} must be a {kind.__name__}, not {type(value).__name__}")
        return value

    return check


def one_of(choices: type[E]) -> Callable[[str, Any], E]:
    return lambda field, value: choice(field, value, {member.value: member for member in choices})


def set_fields(instance: object, values: dict[str, Any]) -> None:
    """Assign a constructor's keywords, refusing any that is not a field."""
    for name, value in values.items():
        if not isinstance(getattr(type(instance), name, None), Field):
            raise TypeError(f"{type(instance).__name__} has no field {name!r}")
        setattr(instance, name, value)
