"""Turn what users pass, and what logs hold, into clean values. Every error names the field it was meant for.

A scene's numbers may be booleans, since routes send those. Input and logs use the `strict_` checks, which refuse
booleans and are not limited to what fits the GPU.
"""

import math
import operator
import reprlib
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from .types import Array, Quaternion, Vec2, Vec3

T = TypeVar("T")

MAGNITUDE = 1e30
"""The largest number accepted in a scene, so that it still fits the GPU's 32-bit floats."""

UNIT_TOLERANCE = 1e-12
"""A quaternion this near unit length is left alone, so that a field reads back exactly as it was set."""

_ARRAY = np.ndarray  # numpy's attributes are slow to look up


def number(field: str, value: Any, low: float = -MAGNITUDE, high: float = MAGNITUDE) -> float:
    """A finite float in `low..high`, ends included."""
    if isinstance(value, str) or not hasattr(value, "__float__") or getattr(value, "ndim", 0) > 0:
        raise _wrong_type(field, "a number", value)
    if not low <= value <= high:
        shown = _brief(value) if isinstance(value, int) else value
        raise ValueError(f"{field} must be a finite number from {low:g} to {high:g}, not {shown}")
    return float(value)


def strict_number(field: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite float in `low..high`, from any real number, numpy's included. Text and booleans are refused."""
    if type(value) is float and low < value < high:  # the usual case, kept quick; NaN and the infinities fail it
        return value
    try:
        if isinstance(value, (str, bytes, bool)):
            raise TypeError
        result = float(value)
    except TypeError:
        raise _wrong_type(field, "a number", value) from None
    except OverflowError:
        result = math.inf
    if not math.isfinite(result):
        raise ValueError(f"{field} must be finite, not {result}")
    if not low <= result <= high:
        raise ValueError(f"{field} must be from {low:g} to {high:g}, not {result}")
    return result


def strict_pair(field: str, value: Any) -> Vec2:
    """Two strict numbers, from any sequence of two."""
    try:
        first, second = value
    except (TypeError, ValueError):
        raise _wrong_type(field, "two numbers", value) from None
    return strict_number(field, first), strict_number(field, second)


def not_negative(field: str, value: Any) -> float:
    return number(field, value, 0)


def fraction(field: str, value: Any) -> float:
    return number(field, value, 0, 1)


def positive(field: str, value: Any) -> float:
    result = number(field, value)
    if result <= 0:
        raise ValueError(f"{field} must be above zero, not {value}")
    return result


def integer(field: str, value: Any, low: int = -(2**31), high: int = 2**31 - 1) -> int:
    result = _index(field, value)
    if not low <= result <= high:
        raise ValueError(f"{field} must be from {low} to {high}, not {_brief(result)}")
    return result


def strict_integer(field: str, value: Any) -> int:
    """An int that fits 64 bits, signed or not, from any integer, numpy's included. Booleans are refused."""
    if type(value) is bool:
        raise _wrong_type(field, "an integer", value)
    result = value if type(value) is int else _index(field, value)
    if result.bit_length() > 64:
        raise ValueError(f"{field} must fit in 64 bits")
    return result


def text(field: str, value: object) -> str:
    if not isinstance(value, str):
        raise _wrong_type(field, "a string", value)
    return value


def choice(field: str, value: Any, members: Mapping[str, T]) -> T:
    """The member that `value` names. A dict look-up is several times quicker than calling an enum."""
    try:
        return members[value]
    except (KeyError, TypeError):
        raise ValueError(f"{field} must be one of {', '.join(members)}, not {_brief(value)}") from None


def flag(field: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise _wrong_type(field, "True or False", value)
    return bool(value)


def vector(field: str, value: Any, length: int) -> Any:
    """A tuple of `length` finite floats."""
    try:
        parts = tuple(value.tolist() if isinstance(value, np.ndarray) else value)
        if len(parts) == length and math.hypot(*parts) <= MAGNITUDE:  # False for NaN too
            return tuple(map(float, parts))
    except (TypeError, OverflowError):
        pass
    raise _not_a_vector(field, value, length)


def vec2(field: str, value: Any) -> Vec2:
    result: Vec2 = vector(field, value, 2)
    return result


def vec3(field: str, value: Any) -> Vec3:
    try:  # as `vector`, unrolled, because moving a node is mostly this
        x, y, z = value.tolist() if type(value) is _ARRAY else value
        if math.hypot(x, y, z) <= MAGNITUDE:
            if type(x) is float and type(y) is float and type(z) is float:
                return x, y, z
            return float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        pass
    raise _not_a_vector(field, value, 3)


def direction(field: str, value: Any) -> Vec3:
    """A unit vector along `value`, which must not be zero."""
    x, y, z = vec3(field, value)
    length = math.hypot(x, y, z)
    if length == 0:
        raise ValueError(f"{field} must not be zero: it has to point somewhere")
    return x / length, y / length, z / length


def quaternion(field: str, value: Any) -> Quaternion:
    """A unit quaternion (x, y, z, w). Other lengths are normalised; zero is refused."""
    try:  # unrolled, as `vec3` is
        x, y, z, w = value.tolist() if type(value) is _ARRAY else value
        length = math.hypot(x, y, z, w)
    except (TypeError, ValueError, OverflowError):
        length = math.nan
    if not length <= MAGNITUDE:
        raise _not_a_vector(field, value, 4)
    if not (type(x) is float and type(y) is float and type(z) is float and type(w) is float):
        x, y, z, w = float(x), float(y), float(z), float(w)
    if abs(length - 1.0) < UNIT_TOLERANCE:
        return x, y, z, w
    if length == 0:
        raise ValueError(f"{field} must be a unit quaternion (x, y, z, w), not zero")
    return x / length, y / length, z / length, w / length


def floats(field: str, value: Any, allow_nan: bool = False) -> Array:
    """A new float64 array of any shape, all finite unless NaN is allowed."""
    try:
        array = np.array(value, dtype=np.float64, order="C")
    except OverflowError:
        raise ValueError(f"{field} must be finite numbers within ±{MAGNITUDE:g}, but one is too large") from None
    except (TypeError, ValueError):
        raise ValueError(f"{field} must be an array of numbers, not {_brief(value)}") from None
    if array.size and not -MAGNITUDE <= array.min() <= array.max() <= MAGNITUDE:
        sizes = np.abs(np.atleast_1d(array))
        if len(bad := np.argwhere(sizes > MAGNITUDE if allow_nan else ~(sizes <= MAGNITUDE))):
            raise ValueError(f"{field} must be finite numbers within ±{MAGNITUDE:g}, but entry {bad[0, 0]} is not")
    return array


def table(field: str, value: Any, width: int, allow_nan: bool = False) -> Array:
    """A new float64 array of shape (n, width), all finite unless NaN is allowed."""
    array = floats(field, value, allow_nan)
    if array.size == 0:
        return array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise ValueError(f"{field} must have shape (n, {width}), not {array.shape}")
    return array


def length(value: Any, axis: int = 0) -> int:
    """Of an array or nested sequence along an axis, without copying it; 0 if it has no such axis."""
    try:
        return len(value) if axis == 0 else length(value[0], axis - 1)
    except (TypeError, LookupError):
        return 0


def as_array(field: str, value: Any) -> Array:
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"{field} must be an array with rows of one length, not {_brief(value)}") from None


def indices(field: str, value: Any, count: int) -> Array:
    """An integer array of any shape whose entries all lie below `count`."""
    array = as_array(field, value)
    if array.size == 0:
        return array.astype(np.intp)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{field} must be integers, not {array.dtype}")
    for end in (array.min(), array.max()):
        if not 0 <= end < count:
            raise ValueError(f"{field} holds {end}, which is out of range: there are {count}")
    return array


def read_only(array: Array) -> Array:
    """A view that cannot be written, so that an edit in place fails instead of doing nothing."""
    view = array.view()
    view.flags.writeable = False
    return view


def _brief(value: object) -> str:
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to print it
        return "an integer of thousands of digits"


def _index(field: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise _wrong_type(field, "an integer", value) from None


def _not_a_vector(field: str, value: object, length: int) -> ValueError:
    return ValueError(f"{field} must be {length} finite numbers within ±{MAGNITUDE:g}, not {_brief(value)}")


def _wrong_type(field: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{field} must be {wanted}, not {_brief(value)}")
