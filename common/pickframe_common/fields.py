"""Attributes that check what they are given and tell their owner when they change."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, Generic, Protocol, Self, TypeVar, overload

from .checks import choice

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)


class Owner(Protocol):
    def _changed(self) -> None: ...


class Field(Generic[T]):
    """A checked attribute, stored as `_name`. The default sits on the class, so it costs an object nothing."""

    def __init__(self, default: T, check: Callable[[str, Any], T]) -> None:
        self._default = default
        self._check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self._store = f"_{name}"
        setattr(owner, self._store, self._default)

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else getattr(instance, self._store)

    def __set__(self, instance: Owner, value: Any) -> None:
        checked = self._check(self._name, value)
        if checked != getattr(instance, self._store):
            setattr(instance, self._store, checked)
            instance._changed()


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
