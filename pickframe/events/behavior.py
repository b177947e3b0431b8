"""The base of everything that `Node.attach` takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pickframe_renderer import checks
from pickframe_renderer.fields import Field, set_fields

if TYPE_CHECKING:
    from pickframe.scene import Node


class Behavior:
    """Acts for all the geometry at or below the one node it is attached to, while it is `enabled`."""

    enabled = Field(True, checks.flag)
    _node: Node | None = None
    _minds_hover = False

    def __init__(self, **fields: Any) -> None:
        set_fields(self, fields)

    @property
    def node(self) -> Node | None:
        return self._node

    def _is_working(self) -> bool:
        return self.enabled and self._node is not None

    def _changed(self) -> None:
        if not self._is_working():
            self._stop()

    def _stop(self) -> None:
        """Give up whatever is under way."""
