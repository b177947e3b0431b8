"""Snapping: the nearest corner or edge that is seen, from one tile and the few triangles under it. Nothing is kept."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from pickframe.scene import Hit, Label, Node
from pickframe.scene.hit import hit_on
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_renderer.passes.nearby import THINNEST, Nearby
from pickframe_renderer.spatial.features import Marks, clipped

from .backend import DEPTH, ELEMENT, NO_ELEMENT, OBJECT, Query, Tile
from .hits import hit_at, moved_to
from .pick_point import PickPoint
from .picker import Picker

_MARGIN = 2  # pixels of the tile beyond the radius
_TIP = 3  # pixels. A corner that is this near a pixel of its own node is not in a hole.
_SAMPLES = 10  # places that are tried on each side of an edge's nearest one
_AT_ONCE = 8  # places whose lines of sight are tested together


def snap(picker: Picker, point: PickPoint) -> Hit | None:
    """The best hit in the views that can be seen at a position. A surface at the pointer hides the views beneath."""
    searches = []
    for view in picker.views.at(point.x, point.y):
        searches.append(search := _Search(picker, view, point))
        if search.is_exact:
            break
    for feature in ("vertex", "edge", None):
        if found := [each for search in searches if (each := search.nearest(feature))]:
            return min(found, key=lambda each: each[0])[1]
    return None


class _Search:
    """What one view shows round a pointer. Positions are the view's own physical pixels."""

    def __init__(self, picker: Picker, view: Viewport, point: PickPoint) -> None:
        self._picker, self._view = picker, view
        self._pointer = x, y = view.to_pixels(point.x, point.y)
        self._radius = point.radius * view.pixel_ratio
        (left, top, right, bottom), reach = view.visible_box(), self._radius + _MARGIN
        left, right = int(max(left, x - reach)), int(min(right, x + reach))
        top, bottom = int(max(top, y - reach)), int(min(bottom, y + reach))
        box = left, top, right, bottom
        self._low, self._high = np.array(box[:2]), np.array(box[2:])
        self._tile = tile = picker.tiles([Query(view, [box], is_selection=True)])[0][0]
        if not all(_shows_its_shape(tile.nodes[number]) for number in np.unique(tile.pixels[..., OBJECT]).tolist()):
            tile = picker.tiles([Query(view, [box], _shows_its_shape, is_selection=True)])[0][0]
        self._own_pixel = int(y) - top, int(x) - left
        self.is_exact = tile.pixels[self._own_pixel][OBJECT] > 0
        view.prepare()
        self._rows, elements = _rows_and_elements(view, tile)
        bits = np.stack([each.pixels[..., DEPTH] for each in (tile, tile.own or tile)])
        self._depths, self._own_depths = view.viewpoint.depth_of(bits.view(np.float32).astype(float))
        displace = partial(picker.built_in.corners, view)
        self._nearby = Nearby(view.tree.table, view.viewpoint, box, self._rows, elements, self._depths.min(), displace)

    def nearest(self, feature: Literal["vertex", "edge"] | None) -> tuple[float, Hit] | None:
        """The distance and hit of the nearest feature of a kind that is seen within the radius."""
        self._view.prepare()
        if feature is None:
            return self._nearest_surface()
        marks = self._nearby.corners if feature == "vertex" else self._along_edges()
        for place, position in self._seen(marks):
            if not self._is_under_another_view(*position):
                point, ray = tuple(marks.places[place].tolist()), self._view.viewpoint.ray(*position)
                self._view.prepare()
                row, surface = self._nearby.surface(marks.source.item(place), point, ray)
                hit = hit_on(self._view.tree.node(row), moved_to(point, surface, ray, self._view.tree.table.world[row]))
                return math.dist(position, self._pointer), replace(hit, feature=feature)
        return None

    def _nearest_surface(self) -> tuple[float, Hit] | None:
        lines, columns = np.indices(self._rows.shape)
        x, y = self._pointer - self._low - 0.5
        distances = np.hypot(columns - x, lines - y)
        distances[self._own_pixel] = 0
        distances[self._tile.pixels[..., OBJECT] == 0] = np.inf
        line, column = divmod(int(distances.argmin()), distances.shape[1])
        if distances[line, column] > self._radius:
            return None
        pixel = self._tile.pixels[line, column].tolist()
        node = self._tile.node(pixel[OBJECT])
        if self._view.tree.row_of(node) in self._nearby.unknown_rows:
            raise NotImplementedError(
                f"snap cannot find the corners and edges of {node!r}, because it gives no triangles or lines. "
                "Use app.pick for its surface"
            )
        position = (self._low + np.array((column, line))).tolist()
        return distances.item(line, column), hit_at(self._view, node, pixel, self._pointer, *position)

    def _along_edges(self) -> Marks:
        """Each edge's nearest place on the screen and, in case that is hidden, others along it."""
        viewpoint = self._view.viewpoint
        ends, source = clipped(self._nearby.edges, self._nearby.frustum, 0)
        projected = viewpoint.project(ends.reshape(-1, 3)).T.reshape(-1, 2, 3)
        start, along = projected[:, 0, :2], projected[:, 1, :2] - projected[:, 0, :2]
        length = np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        nearest = ((self._pointer - start) * along).sum(axis=1, keepdims=True) / length
        steps = np.arange(-_SAMPLES, _SAMPLES + 1) * self._radius / _SAMPLES
        shares = (np.clip(nearest, 0, length) + steps) / length
        edge, step = ((shares >= 0) & (shares <= 1)).nonzero()
        share = shares[edge, step]
        if viewpoint.perspective:  # equal steps on the screen are longer at the far end
            near, far = projected[edge, :, 2].T
            share = share * near / (share * near + (1 - share) * far)
        return Marks(ends[edge, 0] + share[:, None] * (ends[edge, 1] - ends[edge, 0]), source[edge])

    def _seen(self, marks: Marks) -> Iterator[tuple[int, list[float]]]:
        """The index and position of each that is seen within the radius, nearest first."""
        viewpoint, nearby = self._view.viewpoint, self._nearby
        projected = viewpoint.project(marks.places).T
        positions, depths = projected[:, :2], projected[:, 2]
        distances = np.hypot(*(positions - self._pointer).T)
        is_near = (distances <= self._radius) & (depths >= viewpoint.near) & (depths <= viewpoint.far)
        is_near &= ((positions >= self._low) & (positions <= self._high)).all(axis=1)
        near = (is_near & (nearby.facing[marks.source] > 0)).nonzero()[0]

        # The tile knows of holes and shaders, but only at the pixels' centres.
        pixels, owner = self._pixels_round(positions[near], 1), nearby.owner[marks.source[near], None]
        owners, is_over = nearby.owners_at(pixels, marks.source[near]), self._view.are_drawn(nearby.row[marks.source])
        drawn = np.where(is_over[near, None], self._own_depths.take(pixels), self._depths.take(pixels))
        slope = (owners == owner) * (np.ptp(drawn, axis=1, keepdims=True) + _TIP * nearby.pixel)  # as round a pit
        behind = depths[near, None] - drawn - nearby.lead(owner, owners, depths[near, None])
        is_open = (behind <= slope + nearby.pixel).any(axis=1)
        near, owner, owners, behind = near[is_open], owner[is_open], owners[is_open], behind[is_open]

        # The tip of a spike covers no pixel's centre, so it counts if it is in front of all that is round it.
        pixels = self._pixels_round(positions[near], _TIP)
        is_shown = (nearby.owners_at(pixels, marks.source[near]) == owner).any(axis=1)
        is_shown |= (behind < -THINNEST * nearby.pixel).all(axis=1) & ~nearby.has_holes(marks.source[near])
        near, owners = near[is_shown], owners[is_shown]

        # Of several in one place the nearest to the eye comes first, on the face that is turned most towards it.
        keys = -nearby.facing[marks.source[near]], (depths[near] / nearby.pixel).round(3), distances[near].round(6)
        order = np.lexsort(keys)
        for start in range(0, len(order), _AT_ONCE):
            some = order[start : start + _AT_ONCE]
            for each in near[some][~nearby.hides(marks.where(near[some]), owners[some])].tolist():
                yield each, positions[each].tolist()

    def _pixels_round(self, positions: Array, reach: int) -> Array:
        """The flat indices in the tile of the square of pixels round each position."""
        around = (positions - self._low).astype(np.intp)[:, :, None] + np.arange(-reach, reach + 1)
        columns, lines = np.clip(around, 0, (self._high - self._low - 1)[:, None]).transpose(1, 0, 2)
        pixels: Array = lines[:, :, None] * self._rows.shape[1] + columns[:, None, :]
        return pixels.reshape(len(positions), (2 * reach + 1) ** 2)

    def _is_under_another_view(self, x: float, y: float) -> bool:
        view = self._view
        x, y = (x + view.box[0]) / view.pixel_ratio, (y + view.box[1]) / view.pixel_ratio
        views = self._picker.views.at(x, y)
        if view not in views:
            return True
        above = [PickPoint(x, y, 0, accept=_shows_its_shape, view=each) for each in views[: views.index(view)]]
        return any(hit for hit, _ in self._picker.pick(above))


def _shows_its_shape(node: Node | None, element: int | None = None) -> bool:
    """Without a background, a label's quad has no edges to see and hides none."""
    return not isinstance(node, Label) or bool(node.background and node.background[3])


def _rows_and_elements(view: Viewport, tile: Tile) -> tuple[Array, Array]:
    """The row of the tree's table at each pixel, or 0, and the element as an item counts it."""
    objects, elements = tile.pixels[..., OBJECT], tile.pixels[..., ELEMENT]
    numbers = np.unique(objects)
    rows = np.array([number and view.tree.row_of(tile.node(number)) for number in numbers.tolist()])
    return rows[numbers.searchsorted(objects)], np.where(elements == NO_ELEMENT, 0, elements)
