"""The fields `outline` and `outlined` of a node."""

from numbers import Real
from operator import attrgetter
from typing import Any

import numpy as np

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import Role
from pickframe_common import checks
from pickframe_common.fields import Affects, Field
from pickframe_common.types import Array
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.elements import Elements
from pickframe_renderer.resources.colors import Rgba, rgba

_DRAWABLE, _ROLE = attrgetter("_drawable"), attrgetter("_role")
_HOST_ELEMENTS = 0xFFFFFFFF  # that a host can number; this value itself means no element


def outline_color(field: str, value: Any) -> Rgba | None:
    """People try True or a width first, for which a colour's own error would talk only of numbers."""
    if isinstance(value, Real | np.bool_):
        raise TypeError(f'{field} must be a colour, such as "orange", or None for no line, not {value!r}')
    return None if value is None else rgba(field, value)


class OutlinedField(Field[Any]):
    """Indices of elements, or None for all. They are stored as bytes, which compare as one value and never change."""

    def __init__(self) -> None:
        super().__init__(None, lambda _, stored: stored, Affects.LOOKS)

    def __get__(self, node: Any, owner: type) -> Any:
        stored = super().__get__(node, owner)
        return np.frombuffer(stored, np.intp) if isinstance(stored, bytes) else stored

    def __set__(self, node: Any, value: Any) -> None:
        super().__set__(node, None if value is None else distinct(_chosen(node, value)).tobytes())


def _chosen(node: Any, value: Any) -> Array:
    if isinstance(drawable := _DRAWABLE(node), Elements):
        return drawable.chosen("outlined", value)
    if drawable or Role.LAYER not in map(_ROLE, lineage(node)):
        raise TypeError(f"outlined must be None for {node!r}, which has no instances, points or segments")
    if isinstance(value, slice):
        raise TypeError(f"outlined cannot be a slice for {node!r}: only its host knows how many elements it has")
    array = checks.as_array("outlined", value)
    indices = np.flatnonzero(array) if array.dtype == bool and array.ndim == 1 else array
    return checks.indices("outlined", indices, _HOST_ELEMENTS).reshape(-1).astype(np.intp)
