"""The ids of a frame that a remote screen may still be showing, and picks in them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from pickframe.scene import Hit, Node
from pickframe.scene.systems.upright import shown_drawable
from pickframe.scene.viewports import Versions, Viewport
from pickframe_common.types import Array, Vec2
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .backend import ELEMENT, NO_ELEMENT, OBJECT, TRIANGLE, Query, Tile
from .hits import carried, hit_at
from .probe import Probe

CELL = 64
"""Pixels along a side of the squares in which ids are kept. Frames share the squares in which nothing has changed."""

_CHANNELS = 8


class _Things(NamedTuple):
    """The nodes that one tile showed, with their world matrices then, in the order of their numbers in it."""

    numbers: Array
    nodes: list[Node]
    worlds: Array


class ShownView:
    """What could be hit at each pixel of one view, at one moment."""

    def __init__(self, view: Viewport, is_overlay: bool, earlier: "ShownView | None") -> None:
        """It starts with the ids of an `earlier` frame. The view is prepared."""
        self.view, self.box, self.is_overlay = view, view.box, is_overlay
        self._viewpoint: Viewpoint = view.viewpoint
        self.cells: dict[tuple[int, int], tuple[Box, Array, _Things]] = dict(earlier.cells) if earlier else {}

    def replace(self, box: Box, tile: Tile) -> None:
        """Keep the tile of a box of whole cells, less what lies outside the window. The view is prepared."""
        tree = self.view.tree
        numbers = np.bincount(tile.pixels[..., OBJECT].ravel())[1:].nonzero()[0] + 1
        nodes = list(map(tile.node, numbers.tolist()))
        rows = numbers if tile.nodes is tree.nodes else np.array(list(map(tree.row_of, nodes)), np.intp)
        things = _Things(numbers, nodes, tree.table.world.take(rows, 0))
        for cell, part in _cells_of(box):
            self.cells[cell] = part, tile.pixels[_within(part, box)].copy(), things

    def search(self, probe: Probe, is_removed: bool) -> None:
        """Finish a probe. The view is up to date, unless it has been removed and all its nodes with it."""
        tile, worlds = self._tile(probe.box)
        own = int(probe.y) - probe.box[1], int(probe.x) - probe.box[0]
        was_covered = tile.pixels[own][OBJECT] > 0
        if not is_removed:
            self._erase_what_has_gone(tile)
        if is_removed or (was_covered and not tile.pixels[own][OBJECT]):
            probe.is_exact = bool(was_covered)  # what has gone still hides the lower views
            return

        def hit_now(view: Viewport, node: Node, pixel: list[int], position: Vec2, column: int, line: int) -> Hit | None:
            then = worlds[node]
            hit = hit_at(view, node, pixel, position, column, line, (self._viewpoint, then))
            return carried(hit, then, view.tree.table.world[view.tree.row_of(node)])

        probe.read_all(tile, hit_now)

    def _tile(self, box: Box) -> tuple[Tile, dict[Node, Array]]:
        """The ids in a box, and the world matrices that their nodes had."""
        pixels = np.zeros((box[3] - box[1], box[2] - box[0], _CHANNELS), np.uint32)
        nodes: list[Node | None] = [None]
        worlds = {}
        for cell, part in _cells_of(box):
            kept_box, kept, things = self.cells[cell]
            kept, target = kept[_within(part, kept_box)], pixels[_within(part, box)]
            target[..., : kept.shape[-1]] = kept
            for number in set(kept[..., OBJECT].ravel().tolist()) - {0}:
                place = things.numbers.searchsorted(number)
                target[kept[..., OBJECT] == number, OBJECT] = len(nodes)
                nodes.append(things.nodes[place])
                worlds[things.nodes[place]] = things.worlds[place]
        return Tile(pixels, nodes), worlds

    def _erase_what_has_gone(self, tile: Tile) -> None:
        """Clear the nodes and elements that can no longer be hit, and forget the triangles that no longer exist."""
        query, pixels = Query(self.view, ()), tile.pixels
        for number in range(1, len(tile.nodes)):
            node, its = tile.node(number), pixels[..., OBJECT] == number
            if not query.admits(node):
                pixels[its] = 0
            elif drawable := shown_drawable(node):
                pixels[its & (pixels[..., TRIANGLE] > drawable.triangles), TRIANGLE] = 0
                pixels[its & (pixels[..., ELEMENT] >= drawable.count) & (pixels[..., ELEMENT] != NO_ELEMENT)] = 0


class ShownFrame:
    """The ids of all the views of a frame, as they were at `time` on the app's clock. They last while this is held."""

    def __init__(self, time: float, versions: Versions) -> None:
        self.time, self.versions = time, versions
        self.window: object = None
        self.views: list[ShownView] = []
        """Bottom first."""

    def at(self, x: float, y: float) -> list[ShownView]:
        """The views that could be seen at a position, top first."""
        found = []
        for shown in reversed(self.views):
            if shown.view.covers(x, y):
                found.append(shown)
                if not shown.is_overlay:
                    break
        return found


def _cells_of(box: Box) -> Iterator[tuple[tuple[int, int], Box]]:
    """Each cell that a box touches, and the part of the box that is in it."""
    left, top, right, bottom = box
    for x, y in product(range(left - left % CELL, right, CELL), range(top - top % CELL, bottom, CELL)):
        yield (x, y), (max(x, left), max(y, top), min(x + CELL, right), min(y + CELL, bottom))


def _within(part: Box, box: Box) -> tuple[slice, slice]:
    return slice(part[1] - box[1], part[3] - box[1]), slice(part[0] - box[0], part[2] - box[0])
