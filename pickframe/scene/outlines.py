"""The fields `outline` and `outlined` of a node."""

from operator import attrgetter
from typing import Any

import numpy as np

from pickframe_common.fields import Affects, Field, optional
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.elements import Elements
from pickframe_renderer.resources.colors import Rgba, rgba

from .transform import lineage
from .tree import Role

_DRAWABLE, _ROLE = attrgetter("_drawable"), attrgetter("_role")


class OutlineField(Field[Rgba | None]):
    """A colour or None. It refuses a node for which only a host draws, since no line would appear."""

    def __init__(self) -> None:
        super().__init__(None, optional(rgba), Affects.LOOKS)

    def __set__(self, node: Any, value: Any) -> None:
        if value is not None and Role.LAYER in map(_ROLE, lineage(node)) and not any(map(_DRAWABLE, node.walk())):
            raise NotImplementedError(
                f"outline cannot be set on {node!r}: a host draws it, and only what pickframe draws can be outlined"
            )
        super().__set__(node, value)


class OutlinedField(Field[Any]):
    """Indices of elements, or None for all. They are stored as bytes, which compare as one value and never change."""

    def __init__(self) -> None:
        super().__init__(None, lambda _, stored: stored, Affects.LOOKS)

    def __get__(self, node: Any, owner: type) -> Any:
        stored = super().__get__(node, owner)
        return np.frombuffer(stored, np.intp) if isinstance(stored, bytes) else stored

    def __set__(self, node: Any, value: Any) -> None:
        if value is not None:
            if not isinstance(drawable := _DRAWABLE(node), Elements):
                raise TypeError(f"outlined must be None for {node!r}, which has no instances, points or segments")
            value = distinct(drawable.chosen("outlined", value)).tobytes()
        super().__set__(node, value)
