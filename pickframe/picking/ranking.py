"""Which of the nodes within a pointer's radius it prefers."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.systems.markers import HitAreas
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_input import Device
from pickframe_renderer.columns import distinct


class Responders(Protocol):
    """Knows which nodes a press would have an effect on."""

    def listening(self, view: Viewport) -> set[Node]:
        """The nodes below a view's scene that have any subscription or behavior."""

    def takes_press(self, node: Node, device: Device | None) -> bool:
        """Whether the node itself responds to that device, or with None, to any."""


class Rank(NamedTuple):
    """A node's claim on a pointer. The greater wins, so each field counts only where those before it tie."""

    set_priority: int = 0
    responds: bool = False
    is_thin: bool = False


class Ranking:
    """Ranks one view's nodes for one device. Without `responders`, only the value of `pick_priority` counts.

    A `HitArea` always responds: it is there to take presses, and it hides its descendants from the first search.
    """

    def __init__(self, view: Viewport, responders: Responders | None, device: Device | None) -> None:
        self._tree, self._responders, self._device = view.tree, responders, device
        self._areas = view.tree.members(HitAreas)
        self._listening = responders.listening(view) if responders else set()
        self._all_respond = self._takes_press(view.scene)
        self.is_mixed = not self._all_respond and bool(self._listening or self._areas)
        """Whether some nodes may respond while others do not."""

    def of(self, node: Node) -> Rank:
        row = self._tree.row_of(node)
        responds = self._all_respond or row in self._areas or self._any_takes_press(lineage(node))
        return self._rank(self._tree.table.priority.item(row), responds)

    def highest(self, priority: float, rows: Array | None = None) -> Rank:
        """An upper bound on the ranks of the nodes whose priority is at most this, in these rows or else in any."""
        if self.is_mixed and rows is not None:
            return self._rank(priority, self._any_responds(distinct(rows)))
        return self._rank(priority, self._all_respond or self.is_mixed)

    def _any_responds(self, rows: Array) -> bool:
        """A finger may cover thousands of nodes, so this climbs from all of them together."""
        if not self._areas.keys().isdisjoint(rows.tolist()):
            return True
        while rows.any():
            if self._any_takes_press(map(self._tree.nodes.__getitem__, rows.tolist())):
                return True
            rows = distinct(self._tree.parent.take(rows))
        return False

    def _any_takes_press(self, nodes: Iterable[Node | None]) -> bool:
        return any(map(self._takes_press, self._listening.intersection(nodes)))

    def _takes_press(self, node: Node) -> bool:
        return self._responders is None or self._responders.takes_press(node, self._device)

    def _rank(self, priority: float, responds: bool) -> Rank:
        """In the table, points and lines whose `pick_priority` was never set have one half."""
        if self._responders is None:
            return Rank(math.ceil(priority))
        return Rank(math.floor(priority), responds, priority % 1 > 0)
