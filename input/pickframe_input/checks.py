"""Turn what a caller or a log gives for one field into a plain value, or raise naming the field."""

import math
import operator
import reprlib
from enum import StrEnum
from typing import SupportsFloat, SupportsIndex, TypeVar

_Choice = TypeVar("_Choice", bound=StrEnum)


def finite(field: str, value: SupportsFloat) -> float:
    """A finite float from any real number, numpy's included. Text and booleans are not numbers."""
    if type(value) is not float:
        try:
            if isinstance(value, str | bytes | bool):
                raise TypeError
            value = float(value)
        except TypeError:
            raise TypeError(f"{field} must be a number, not {reprlib.repr(value)}") from None
        except OverflowError:
            value = math.inf
    if not math.isfinite(value):
        raise ValueError(f"{field} must be finite, not {value}")
    return value


def between(field: str, value: SupportsFloat, low: float, high: float) -> float:
    """A float from `low` to `high`, both included."""
    number = finite(field, value)
    if not low <= number <= high:
        raise ValueError(f"{field} must be from {low:g} to {high:g}, not {number}")
    return number


def pair(field: str, value: tuple[float, float]) -> tuple[float, float]:
    """Two finite floats from any sequence of two numbers."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise TypeError(f"{field} must be two numbers, not {reprlib.repr(value)}") from None
    return finite(field, first), finite(field, second)


def integer(field: str, value: SupportsIndex) -> int:
    """An int that fits 64 bits, signed or not, from any integer, numpy's included."""
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{field} must be an integer, not {reprlib.repr(value)}") from None
    if number.bit_length() > 64:
        raise ValueError(f"{field} must fit in 64 bits")
    return number


def text(field: str, value: object) -> str:
    """The value, if it is a string."""
    if not isinstance(value, str):
        raise TypeError(f"{field} must be a string, not {reprlib.repr(value)}")
    return value


def choice(field: str, value: str, members: dict[str, _Choice]) -> _Choice:
    """The member that `value` names. A dict look-up is several times quicker than calling the enum."""
    try:
        return members[value]
    except (KeyError, TypeError):
        raise ValueError(f"{field} must be one of {', '.join(members)}, not {reprlib.repr(value)}") from None
