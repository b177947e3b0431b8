"""Tolerance and priority: the search for what one pointer hits in one view."""

import math
from collections.abc import Callable

import numpy as np

from pickframe.scene import Hit
from pickframe.scene.viewports import Viewport
from pickframe_renderer.spatial.viewpoint import Box

from .backend import HIGHEST_PRIORITY, OBJECT, Tile
from .hits import hit_at
from .pick_point import Accept, PickPoint
from .ranking import Rank, Ranking, Responders

_WIDENING = 3  # times the search radius, from one round to the next
_LEAST_RADIUS = 2.0  # physical pixels, of the first round


class Probe:
    """One pointer's search. Of the pixels within its radius, the highest `Rank` wins, and then the nearest.

    Where a finger covers very many triangles, the search starts with a smaller radius. That is enough if it finds
    something of the highest rank present; otherwise it widens. Positions are the view's own physical pixels.
    """

    def __init__(self, view: Viewport, point: PickPoint, responders: Responders | None) -> None:
        self.view, self.accept = view, point.accept
        self.x, self.y = view.to_pixels(point.x, point.y)
        self.radius = point.radius * view.pixel_ratio
        self.ranking = Ranking(view, responders if self.radius else None, point.device)
        self.highest_rank: Rank | None = None  # among the candidates within the whole radius, once estimated
        self.hit: Hit | None = None
        self.pixel = int(self.x), int(self.y)
        """Where the hit was found."""
        self.is_exact = False
        """Whether something is at the pointer's own pixel."""
        self.rank = Rank(), 0.0
        """The hit's rank and nearness, by which it competes with those in other views."""
        self._search(self.radius)

    @property
    def share(self) -> float:
        """How much of the whole area the present round searches."""
        return (self._search_radius / self.radius) ** 2

    def at_hit(self, accept: Accept | None) -> "Probe":
        """A search of only the pixel in which this one found its hit."""
        probe = Probe(self.view, PickPoint(0, 0, 0, accept), None)
        probe.x, probe.y = self.pixel[0] + 0.5, self.pixel[1] + 0.5
        probe.box = *self.pixel, self.pixel[0] + 1, self.pixel[1] + 1
        return probe

    def narrow(self, share: float) -> None:
        """Search only about this share of the area first."""
        self._search(max(_LEAST_RADIUS, self.radius * math.sqrt(share)))

    def read_all(self, tile: Tile, hit_of: Callable[..., Hit | None]) -> None:
        """Search a tile of the whole radius, with no estimate of what is in it. `hit_of` stands in for `hit_at`."""
        self.highest_rank = Rank(HIGHEST_PRIORITY + 1)
        self.read(tile, hit_of)

    def read(self, tile: Tile, hit_of: Callable[..., Hit | None] = hit_at) -> bool:
        """Look at the tile of `box`. Says whether the search is over; if not, `box` is the next to ask for."""
        left, top = self.box[:2]
        column, line = int(self.x) - left, int(self.y) - top
        number = tile.pixels.item(line, column, OBJECT)
        self.is_exact = number > 0
        rank = None
        if self.radius:
            rank = self.ranking.of(tile.node(number)) if number else None
            if rank != self.highest_rank:
                number, rank, column, line = self._best(tile)
            if rank != self.highest_rank and self._search_radius < self.radius:
                self._search(self._search_radius * _WIDENING)
                return False
        if number:
            pixel = tile.pixels[line, column].tolist()
            if rank:
                own = (left + column, top + line) == (int(self.x), int(self.y))
                distance = 0.0 if own else math.hypot(left + column + 0.5 - self.x, top + line + 0.5 - self.y)
                self.rank = rank, -distance
            self.pixel = left + column, top + line
            self.hit = hit_of(self.view, tile.node(number), pixel, (self.x, self.y), *self.pixel)
        return True

    def _best(self, tile: Tile) -> tuple[int, Rank | None, int, int]:
        """The object, rank, column and line of the winning pixel."""
        lines, columns = tile.pixels[:, :, OBJECT].nonzero()
        distances = np.hypot(columns + (self.box[0] + 0.5 - self.x), lines + (self.box[1] + 0.5 - self.y))
        distances[(columns == int(self.x) - self.box[0]) & (lines == int(self.y) - self.box[1])] = 0
        near = np.flatnonzero(distances <= self._search_radius)
        if not len(near):
            return 0, None, 0, 0
        near = near[distances[near].argsort(kind="stable")]
        numbers = tile.pixels[lines[near], columns[near], OBJECT].tolist()
        ranks = {number: self.ranking.of(tile.node(number)) for number in dict.fromkeys(numbers)}
        number = max(ranks, key=ranks.__getitem__)  # the first of equals
        best = near.item(numbers.index(number))
        return number, ranks[number], columns.item(best), lines.item(best)

    def _search(self, radius: float) -> None:
        x, y = self.x, self.y
        self._search_radius = radius = min(radius, self.radius)
        self.box: Box = int(x), int(y), int(x) + 1, int(y) + 1
        if radius:  # the pixels whose centres are within it, and always the pointer's own
            left, top, right, bottom = self.view.visible_box()
            self.box = (
                max(left, min(math.ceil(x - 0.5 - radius), int(x))),
                max(top, min(math.ceil(y - 0.5 - radius), int(y))),
                min(right, max(math.floor(x - 0.5 + radius), int(x)) + 1),
                min(bottom, max(math.floor(y - 0.5 + radius), int(y)) + 1),
            )
