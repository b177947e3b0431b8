"""The base of everything that `Node.attach` takes."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

from pickframe_common import checks
from pickframe_common.fields import Affects, Field, set_fields

if TYPE_CHECKING:
    from .node import Node


class Behavior:
    """It is attached to one node at a time, and works while it is `enabled`."""

    enabled = Field(True, checks.flag)
    _node: Node | None = None
    _needs_hover = False
    _ranges: ClassVar[tuple[tuple[str, str], ...]] = ()  # pairs of fields, of which the first may not be the larger

    def __init__(self, **fields: Any) -> None:
        set_fields(self, fields)

    @property
    def node(self) -> Node | None:
        return self._node

    def _set_node(self, node: Node | None) -> None:
        old, self._node = self._node, node
        if old is not None:
            old._changed(Affects.HITS | Affects.PRESENCE)  # noqa: SLF001
        self._changed()

    def _changed(self, affects: int = Affects.HITS) -> None:
        if self._node is not None:
            # A sleeping app then wakes, looks again under a resting mouse, and ends what this may no longer do.
            self._node._changed(Affects.HITS if self.enabled else Affects.HITS | Affects.PRESENCE)  # noqa: SLF001
        if not is_working(self):
            self._stop()

    def _check_node(self, node: Node) -> None:
        """Raise if it cannot be attached there."""

    def __setattr__(self, name: str, value: Any) -> None:
        for low, high in self._ranges:
            if name in (low, high):
                limits = {low: getattr(self, low), high: getattr(self, high), name: value}
                if all(isinstance(limit, Real) for limit in limits.values()) and limits[low] > limits[high]:
                    raise ValueError(f"{low} ({limits[low]}) must not be above {high} ({limits[high]})")
        super().__setattr__(name, value)

    def _stop(self) -> None:
        """Give up whatever is under way."""


def is_working(behavior: Behavior) -> bool:
    """Whether it is enabled and attached."""
    return behavior.enabled and behavior.node is not None
