"""Scroll anchoring: how far a list must scroll to keep its place when its rows move."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe_common.types import Array, Vec2

if TYPE_CHECKING:
    from .scroll_position import ScrollPosition

ROUNDING = 1e-6  # of a window's length
_FAR = 1e29


def span_of(node: Node, position: ScrollPosition) -> Vec2 | None:
    """The offsets at which a node begins and ends. None unless it is visible in that view's content."""
    if (ruler := _ruler(node, position)) is None:
        return None
    ends = np.multiply(node.local_bounds or [(0, 0, 0)], ruler[:3])
    return float(ends.min(axis=0).sum() + ruler[3]), float(ends.max(axis=0).sum() + ruler[3])


def parts_between(start: float, end: float, position: ScrollPosition, top: Node) -> dict[Node, list[float]]:
    """The nodes below `top` that draw something between two offsets, each with the offsets of that thing's ends."""
    index, margin = position.index, ROUNDING * position.window
    if (ruler := _ruler(top, position)) is None or not ruler[index]:
        return {}
    scale, shift = ruler[[index, 3]].tolist()
    low, high = [-_FAR] * 3, [_FAR] * 3
    low[index], high[index] = sorted((edge - shift) / scale for edge in (start + margin, end - margin))
    parts: dict[Node, list[float]] = {}
    for node, box in top.find_in_box(low, high).items():
        span = sorted(corner[index] * scale + shift for corner in box)
        hides_rows = span[0] < start and type(node).on_bounds_change is not Node.on_bounds_change  # such as a column
        parts |= (hides_rows and parts_between(start, end, position, node)) or {node: span}
    return parts


def _ruler(node: Node, position: ScrollPosition) -> Array | None:
    """The row of a matrix that takes a point in a node's frame to its offset, if the node is visible in the list."""
    nodes, content = lineage(node), position.view.content
    if content not in nodes:
        return None
    ruler: Array = np.eye(4)[position.index] * position.sign
    for each in reversed(nodes[: nodes.index(content)]):
        if not each.visible:
            return None
        ruler = ruler @ each.matrix
    return ruler


class Anchors:
    """The first, middle and last nodes in a window. The list follows only a move that all of them have made.

    So a row that opens, is dragged or is sorted away moves nothing else. A pager counts in whole pages.
    """

    def __init__(self, position: ScrollPosition, offset: float) -> None:
        self._position, self._setting = position, (position.index, position.sign, position.view.paging)
        parts = parts_between(offset, offset + position.window, position, position.view.content) if offset else {}
        longest = position.window * (1 + ROUNDING)  # what is longer may be a backdrop, which stays as the rows move
        rows = [node for node, (start, end) in parts.items() if end - start <= longest] or list(parts)
        rows.sort(key=parts.__getitem__)
        self._places = self._measure(rows[:1] + rows[len(rows) // 2 :][:1] + rows[-1:])
        self._moves: dict[Node, float] = {}  # the latest of each, since a layout may move one row at a time
        self.are_lost = False
        """Whether they no longer stand for what is in the window, so that others must be chosen."""

    def shift(self) -> float:
        """How far they have moved together since the last call."""
        position, before = self._position, self._places
        is_same_list = self._setting == (position.index, position.sign, position.view.paging)
        now = self._places = self._measure(before) if is_same_list else {}
        unit = position.window if position.view.paging else 1.0
        tolerance = ROUNDING * position.window / unit
        moves = {node: _shared(np.subtract(now[node], before[node]).tolist()) for node in now}
        moves = {node: move for node, move in moves.items() if abs(move) > tolerance}
        if now and (first := moves.get(next(iter(now)))):  # a new layout has begun, so other moves were an older one's
            self._moves = {node: move for node, move in self._moves.items() if abs(move - first) <= tolerance}
        self._moves |= moves
        if shift := _shared([self._moves.get(node, 0.0) for node in now]):
            self._moves.clear()
        self.are_lost = len(now) < len(before) or (len(moves) == len(now) and not shift)
        return shift * unit

    def _measure(self, nodes: Collection[Node]) -> dict[Node, tuple[float, ...]]:
        """The two ends of each node that is still there, or in a pager the page that its middle is on."""
        position = self._position
        spans = {node: span for node in dict.fromkeys(nodes) if (span := span_of(node, position))}
        if position.view.paging:
            return {node: (sum(span) / 2 // position.window,) for node, span in spans.items()}
        return dict(spans)


def _shared(moves: list[float]) -> float:
    """The shortest of some moves if all go the same way, and otherwise 0."""
    return min(max(min(moves), 0.0), max(moves)) if moves else 0.0
