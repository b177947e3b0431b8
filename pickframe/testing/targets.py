"""Which nodes respond, and where in the window each node shows."""

from collections import defaultdict

import numpy as np

from pickframe import App, Node, Recognizer, lineage
from pickframe.app import engine_of, picker_of
from pickframe.picking.backend import ELEMENT, NO_ELEMENT, OBJECT, Query
from pickframe.scene.nodes.event_target import listeners_of
from pickframe.scene.viewports import Viewport


def responds(node: Node) -> bool:
    """Whether it has a listener or a recognizer of its own. A subscriber of `events` only watches."""
    return bool(node.attached(Recognizer)) or any(listener.types for listener in listeners_of(node))


def window_slices(view: Viewport) -> tuple[slice, slice]:
    """The rows and columns of the window's physical pixels that a view takes."""
    left, top, right, bottom = np.add(view.visible_box(), view.box[:2] * 2).tolist()
    return slice(top, bottom), slice(left, right)


class IdMap:
    """What is on top at each physical pixel of the window, with all the views composited."""

    def __init__(self, app: App) -> None:
        picker = picker_of(app)
        width, height = picker.views.window.pixels
        self.numbers = np.zeros((height, width), np.intp)
        self.nodes: dict[int, Node] = {}
        """The node of each number that shows."""
        self._elements = np.zeros((height, width), np.uint32)
        for view in filter(Viewport.has_pixels, picker.views):
            with engine_of(app).querying():
                tile = picker.tiles([Query(view, [view.visible_box()])])[0][0]
            objects, first, area = tile.pixels[..., OBJECT], max(self.nodes, default=0), window_slices(view)
            hides = objects > 0 if picker.views.is_overlay(view) else True
            np.copyto(self.numbers[area], np.where(objects, objects + first, 0), where=hides)
            np.copyto(self._elements[area], tile.pixels[..., ELEMENT], where=hides)
            self.nodes |= {first + n: tile.node(n) for n in np.bincount(objects.ravel()).nonzero()[0].tolist() if n}
        counts = np.bincount(self.numbers.ravel(), minlength=max(self.nodes, default=0) + 1)
        self.nodes = {number: node for number, node in self.nodes.items() if counts[number]}
        self.below: defaultdict[Node, list[int]] = defaultdict(list)
        """For each node that responds or can take the focus, the numbers of what shows at or below it."""
        for number, node in self.nodes.items():
            for each in lineage(node):
                if each.focusable or responds(each):
                    self.below[each].append(number)

    def instance_at(self, row: int, column: int) -> int | None:
        element = int(self._elements[row, column])
        return None if element == NO_ELEMENT else element
