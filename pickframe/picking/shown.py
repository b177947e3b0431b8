"""The ids of a frame that a remote screen may still be showing, and picks in them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from pickframe.scene import Hit, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.systems.markers import hit_area_rows
from pickframe.scene.systems.upright import shown_drawable
from pickframe.scene.viewports import Versions, Viewport
from pickframe_common.types import Array, Vec2
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .backend import ELEMENT, NO_ELEMENT, OBJECT, TRIANGLE, Query, Tile
from .hits import carried, hit_at, is_hit_area
from .pick_point import DescendantsOf
from .probe import Probe

CELL = 64
"""Pixels along a side of the squares in which ids are kept. Frames share the squares in which nothing has changed."""

_CHANNELS = 8


class _Things(NamedTuple):
    """The nodes that one tile showed, with their world matrices then, in the order of their numbers in it."""

    numbers: Array
    nodes: list[Node]
    worlds: Array


class _Layer(NamedTuple):
    """The ids in the part of a cell that is in the window."""

    box: Box
    pixels: Array
    things: _Things


class ShownView:
    """What could be hit at each pixel of one view, at one moment."""

    def __init__(self, view: Viewport, is_overlay: bool, earlier: "ShownView | None") -> None:
        """It starts with the ids of an `earlier` frame. The view is prepared."""
        self.view, self.box, self.is_overlay = view, view.box, is_overlay
        self._viewpoint: Viewpoint = view.viewpoint
        self.cells: dict[tuple[int, int], tuple[_Layer, ...]] = dict(earlier.cells) if earlier else {}
        """What is on top in each, and then, if that includes a `HitArea`, what would be without the areas."""

    def keep(self, box: Box, tile: Tile, layer: int = 0) -> list[Box]:
        """Keep the tile of a box of whole cells, and return those that show a `HitArea`. The view is prepared."""
        tree = self.view.tree
        numbers = np.bincount(tile.pixels[..., OBJECT].ravel())[1:].nonzero()[0] + 1
        nodes = list(map(tile.node, numbers.tolist()))
        rows = numbers if tile.nodes is tree.nodes else np.array(list(map(tree.row_of, nodes)), np.intp)
        things = _Things(numbers, nodes, tree.table.world.take(rows, 0))
        areas, covered = numbers[np.isin(rows, hit_area_rows(tree))], []
        for cell, part in _cells_of(box):
            pixels = tile.pixels[_within(part, box)].copy()
            self.cells[cell] = *self.cells.get(cell, ())[:layer], _Layer(part, pixels, things)
            if len(areas) and np.isin(pixels[..., OBJECT], areas).any():
                covered.append(part)
        return covered

    def search(self, probe: Probe, is_removed: bool = False, area: Node | None = None) -> None:
        """Finish a probe, or search only the descendants of an `area`. The view is up to date, or has been removed."""
        tile, worlds = self._tile(probe.box, area)
        own = int(probe.y) - probe.box[1], int(probe.x) - probe.box[0]
        was_covered = tile.pixels[own][OBJECT] > 0
        if not is_removed:
            self._erase_what_has_gone(tile)
        if is_removed or (was_covered and not tile.pixels[own][OBJECT]):
            probe.is_exact = bool(was_covered)  # what has gone still hides the lower views
            return
        if area:
            is_inside = DescendantsOf(area, None)
            strangers = [number for number, node in enumerate(tile.nodes) if node and not is_inside(node, None)]
            tile.pixels[np.isin(tile.pixels[..., OBJECT], strangers)] = 0

        def hit_now(view: Viewport, node: Node, pixel: list[int], position: Vec2, column: int, line: int) -> Hit | None:
            then = worlds[node]
            hit = hit_at(view, node, pixel, position, column, line, (self._viewpoint, then))
            return carried(hit, then, view.tree.table.world[view.tree.row_of(node)])

        probe.read_all(tile, hit_now)

    def _tile(self, box: Box, area: Node | None) -> tuple[Tile, dict[Node, Array]]:
        """The ids in a box, seen through an `area` and those round it, and the world matrices that their nodes had."""
        pixels = np.zeros((box[3] - box[1], box[2] - box[0], _CHANNELS), np.uint32)
        nodes: list[Node | None] = [None]
        worlds, clear = {}, set(filter(is_hit_area, lineage(area))) if area else set()
        for cell, part in _cells_of(box):
            target = pixels[_within(part, box)]
            is_open = np.ones(target.shape[:2], bool)
            for layer in self.cells[cell]:
                kept, things = layer.pixels[_within(part, layer.box)], layer.things
                for number in set(kept[is_open, OBJECT].tolist()) - {0}:
                    place, its = things.numbers.searchsorted(number), is_open & (kept[..., OBJECT] == number)
                    if (node := things.nodes[place]) not in clear:
                        target[its, : kept.shape[-1]] = kept[its]
                        target[its, OBJECT], is_open[its] = len(nodes), False
                        nodes.append(node)
                        worlds[node] = things.worlds[place]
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
    """The ids of all the views of the frame that was first drawn at `time`. They last while this is held."""

    def __init__(self, time: float, versions: Versions) -> None:
        self.time, self.versions = time, versions
        self.ids_time = time
        """When the ids last changed. That is later if the change could not be seen."""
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
