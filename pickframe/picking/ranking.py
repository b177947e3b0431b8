"""Which of the nodes within a pointer's radius it prefers."""

import math
from typing import NamedTuple, Protocol

from pickframe.scene import Node
from pickframe.scene.viewports import Viewport
from pickframe_input import Device


class Responders(Protocol):
    """Knows which nodes a press would have an effect on."""

    def responds(self, node: Node, device: Device | None) -> bool:
        """Whether it responds to that device, or with None, to any. All below a node that responds do too."""

    def any_below_scene(self, view: Viewport) -> bool:
        """Whether any node might respond although the scene does not."""


class Rank(NamedTuple):
    """A node's claim on a pointer. The greater wins, so each field counts only where those before it tie."""

    set_priority: int
    responds: bool
    is_thin: bool


class Ranking:
    """Ranks one view's nodes for one device. Without `responders`, only the value of `pick_priority` counts."""

    def __init__(self, view: Viewport, responders: Responders | None, device: Device | None) -> None:
        self._tree, self._responders, self._device = view.tree, responders, device
        self._all_respond = responders is not None and responders.responds(view.scene, device)
        self.is_mixed = responders is not None and not self._all_respond and responders.any_below_scene(view)
        """Whether some nodes may respond while others do not. Otherwise no node is asked."""

    def responds(self, node: Node) -> bool:
        if self._responders and self.is_mixed:
            return self._responders.responds(node, self._device)
        return self._all_respond

    def of(self, node: Node) -> Rank:
        return self._rank(self._tree.table.priority.item(self._tree.row_of(node)), self.responds(node))

    def highest(self, priority: float) -> Rank:
        """An upper bound on the ranks of the nodes whose priority is at most this."""
        return self._rank(priority, self._all_respond or self.is_mixed)

    def _rank(self, priority: float, responds: bool) -> Rank:
        """In the table, points and lines whose `pick_priority` was never set have one half."""
        if self._responders is None:
            return Rank(math.ceil(priority), False, False)
        return Rank(math.floor(priority), responds, priority % 1 > 0)
