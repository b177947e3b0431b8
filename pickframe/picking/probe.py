"""The search for what one pointer hits in one view."""

import math

import numpy as np

from pickframe.scene import Hit
from pickframe.scene.view import View
from pickframe_common.types import Array
from pickframe_renderer.drawables.surface import surface_at
from pickframe_renderer.passes.id_pass import Request, Tile
from pickframe_renderer.spatial.viewpoint import Box

_WIDENING = 3  # times the reach, from one ring to the next
_LEAST_REACH = 1.5  # physical pixels, of the first ring


class Probe:
    """Positions and radii are the view's physical pixels.

    Where a finger covers very many triangles, the search starts with a small ring round it. That is enough
    if it finds something of the highest priority present; otherwise it widens.
    """

    __slots__ = ("box", "ceiling", "hit", "radius", "reach", "surveyed", "view", "x", "y")

    def __init__(self, view: View, x: float, y: float, radius: float) -> None:
        self.view = view
        self.x, self.y = view._to_pixels(x, y)
        self.radius = radius * view._window.pixel_ratio
        self.surveyed = False
        self.ceiling = 0  # the highest priority among the candidates within the whole radius
        self.hit: Hit | None = None
        self._set_reach(self.radius)

    def narrow(self, share: float) -> None:
        """Search only about this share of the area first."""
        self._set_reach(max(_LEAST_REACH, self.radius * math.sqrt(share)))

    def conclude(self, request: Request, tile: Tile) -> bool:
        """Read the tile. Says whether the search is over; if not, `box` is the next to draw."""
        rows = request.stage.rows
        left, top = self.box[:2]
        column, line = int(self.x) - left, int(self.y) - top
        number = tile.pixels.item(line, column, 0)
        if self.radius:
            priority = rows.priority.item(request.items.row.item(number - tile.base)) if number else None
            if priority != self.ceiling:
                number, priority, column, line = self._best(tile, rows.priority.take(request.items.row))
            if priority != self.ceiling and self.reach < self.radius:
                self._set_reach(self.reach * _WIDENING)
                return False
        if number:
            pixel = left + column + 0.5, top + line + 0.5
            self.hit = hit_of(
                self.view,
                request,
                number - tile.base,
                tile.pixels.item(line, column, 1),
                (self.x, self.y),
                pixel,
            )
        return True

    def _best(self, tile: Tile, priorities: Array) -> tuple[int, int | None, int, int]:
        """Of the pixels in reach, the one of highest priority, and then the nearest."""
        lines, columns = tile.pixels[:, :, 0].nonzero()
        distances = np.hypot(columns + (self.box[0] + 0.5 - self.x), lines + (self.box[1] + 0.5 - self.y))
        distances[(columns == int(self.x) - self.box[0]) & (lines == int(self.y) - self.box[1])] = 0
        near = np.flatnonzero(distances <= self.reach)
        if not len(near):
            return 0, None, 0, 0
        numbers = tile.pixels[lines[near], columns[near], 0]
        priority = priorities.take(numbers - tile.base)
        best = np.where(priority == priority.max(), distances[near], np.inf).argmin()
        return numbers.item(best), priority.item(best), columns.item(near[best]), lines.item(near[best])

    def _set_reach(self, reach: float) -> None:
        x, y = self.x, self.y
        self.reach = reach = min(reach, self.radius)
        self.box: Box = int(x), int(y), int(x) + 1, int(y) + 1
        if reach:
            left, top, right, bottom = self.view._visible_box()
            self.box = (
                max(left, math.floor(x - reach)),
                max(top, math.floor(y - reach)),
                min(right, math.floor(x + reach) + 1),
                min(bottom, math.floor(y + reach) + 1),
            )


def hit_of(
    view: View,
    request: Request,
    place: int,
    triangle: int,
    position: tuple[float, float],
    pixel: tuple[float, float],
) -> Hit:
    """The hit on the item at `place`, whose `triangle` the ID pass drew at the centre `pixel`."""
    stage = request.stage
    _, row, element, _, _ = request.items.columns[:, place].tolist()
    triangle -= stage.assets.first_triangle.item(stage.rows.shape.item(row))
    rays = stage.viewpoint.ray(*position), stage.viewpoint.ray(*pixel)
    # A seam may run between the pointer and the centre of its own pixel.
    steps = 4 if (int(position[0]), int(position[1])) == (int(pixel[0]), int(pixel[1])) else 0
    return view._tree.hit(surface_at(stage.rows, row, element, triangle, *rays, steps))
