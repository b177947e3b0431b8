"""Which outline each item has, and where on the screen each outline may lie."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.colors import premultiplied
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

_CELL = 16  # pixels across a cell of the grid on which boxes are merged
_MANY = 1024  # AABBs; more than this are replaced by the one box that encloses them
_BIAS = 2**-11  # of a depth: more than points and lines are drawn nearer, in transform.wgsl
_OUTWARDS = np.repeat((-1, 1), 3)
_OWN, _INSIDE = 0x00FF, 0xFF00  # as in outline_mask.wgsl


class Area(NamedTuple):
    """Where one outline may lie in a view."""

    outline: int
    box: Box
    patches: Array
    """(n, 4) boxes within `box` that hold the line, and do not overlap."""
    frusta: Array
    """The frusta that contain everything which its mask must draw."""


class Outlines:
    """A table's distinct outlines, numbered from 1 with the inner ones last.

    Nodes share one if their colour and their ancestors' outline colours are the same. Each outline costs a tile.
    """

    def __init__(self, table: RowTable) -> None:
        self._table, self.source = table, table.outlines
        nestings = sorted({(), *table.outlines.values()}, key=lambda colors: (len(colors), colors))
        numbers = {colors: number for number, colors in enumerate(nestings)}
        self.colors = np.array([premultiplied(colors[-1]) if colors else (0, 0, 0, 0) for colors in nestings])
        self._outer = np.array([numbers[colors[:-1]] for colors in nestings])
        self._by_outliner = np.zeros(max(table.outlines) + 1, np.intp)
        self._by_outliner[list(table.outlines)] = [numbers[colors] for colors in table.outlines.values()]

    def numbers(self, items: Items) -> Array:
        """The outline that goes round each item, or 0."""
        numbers = self._of_rows(items.row)
        if outlined := self._table.outlined:
            places = np.flatnonzero(np.isin(items.row, list(outlined)))
            for row, some in groups(items.row.take(places)):
                these = places.take(some)
                numbers[these[~np.isin(items.element.take(these), outlined[row])]] = self._of_unchosen(row)
        return numbers

    def marks(self, items: Items, drawn: Array) -> Array:
        """What each item writes into a mask. `drawn` gives, for each item, the outline whose mask that is."""
        numbers = self.numbers(items)
        marks = np.where(numbers == drawn, _OWN, 0).astype(np.uint32)
        while numbers.any():
            marks[numbers == drawn] |= _INSIDE
            numbers = self._outer.take(numbers)
        return marks

    def areas(self, viewpoint: Viewpoint, visible: Box, reach: int, hosted: set[int]) -> list[Area]:
        """The area of each outline that may be seen, for lines that go `reach` pixels beyond their things.

        The `hosted` outlines go round things that a host draws, which may be anywhere.
        """
        table = self._table
        rows = np.flatnonzero((table.outliner[: table.count] > 0) & (table.drawn_scope[: table.count] > 0))
        rows = rows[table.drawn_scope.take(rows) & viewpoint.scope > 0]
        numbers, boxes = self._of_rows(rows), table.aabbs(rows)
        parts = [(rows, numbers, boxes)]
        for place in np.flatnonzero(np.isin(rows, list(table.outlined))).tolist() if table.outlined else ():
            own = self._chosen_aabbs(row := rows.item(place))
            parts.append((np.full(len(own), row), np.full(len(own), numbers[place]), own))
            numbers[place] = self._of_unchosen(row)
        rows, numbers, boxes = map(np.concatenate, zip(*parts, strict=True))

        metadata, slots = table.drawables.metadata, table.drawable.take(rows)
        is_anywhere = metadata["is_unbounded"].take(slots)
        if table.displaces:
            is_anywhere |= np.isinf(table.reaches(rows))
        padding = 1 + metadata["screen_size"].take(slots) * viewpoint.pixel_ratio / 2
        areas = [Area(number, visible, np.array([visible]), viewpoint.frusta([visible])) for number in hosted if number]
        enclosing = set(self._outer.tolist())
        for number, places in groups(numbers):
            if not number or number in hosted:
                continue
            if is_anywhere.take(places).any():
                pixels, depths = np.array([visible]), np.array([np.inf])
            elif len(places) > _MANY:
                pixels, depths = _on_screen(
                    viewpoint, aabb.enclosing(boxes[places])[None], padding[places].max(), visible
                )
            else:
                pixels, depths = _on_screen(viewpoint, boxes[places], padding[places], visible)
            if len(pixels):
                lined = (pixels + np.multiply(reach, (-1, -1, 1, 1))).clip(visible[:2] * 2, visible[2:] * 2)
                (left, top), (right, bottom) = lined[:, :2].min(axis=0).tolist(), lined[:, 2:].max(axis=0).tolist()
                box = left, top, right, bottom
                patches = _merged(lined, box) if len(lined) > 1 else lined
                if table.may_have_gpu_only_rows:  # these may have to be visited whole for each frustum
                    frusta = viewpoint.frusta([box])
                elif number in enclosing or _size(pixels) > 2 * _size(patches):
                    frusta = viewpoint.frusta(patches.tolist())  # the line must not cover an inner outline's objects
                else:
                    frusta = _in_front(viewpoint, pixels, np.inf if len(table.layered) > len(table.on_top) else depths)
                areas.append(Area(number, box, patches, frusta))
        return sorted(areas, key=attrgetter("outline"))

    def _of_rows(self, rows: Array) -> Array:
        return self._by_outliner.take(self._table.outliner.take(rows))

    def _of_unchosen(self, row: int) -> int:
        """The outline of a row's elements that are not in `outlined`: that of an ancestor, or 0."""
        return int(self._outer[self._by_outliner[row]]) if row in self.source else 0

    def _chosen_aabbs(self, row: int) -> Array:
        table = self._table
        drawable, chosen, world = table.drawables[table.drawable.item(row)], table.outlined[row], table.world[row]
        boxes = drawable.element_bounds(chosen[chosen < drawable.count])
        if table.displaces:
            boxes = boxes + np.nan_to_num(table.reaches(np.array([row])), posinf=0) * _OUTWARDS
        return aabb.transformed(world[None, :, :3], world[None, :, 3], boxes)


def _on_screen(viewpoint: Viewpoint, boxes: Array, padding: Array, visible: Box) -> tuple[Array, Array]:
    """The boxes of pixels that hold world AABBs with some padding, and their farthest depths, for those in sight."""
    x, y, depth = viewpoint.project(boxes[:, aabb.CORNERS].reshape(-1, 3)).reshape(3, -1, 8)
    pixels = np.column_stack((x.min(1) - padding, y.min(1) - padding, x.max(1) + padding + 1, y.max(1) + padding + 1))
    if viewpoint.perspective:
        pixels[depth.min(1) <= 0] = visible  # it reaches behind the eye, where its corners say nothing
        pixels[depth.max(1) <= 0] = 0
    pixels = np.floor(pixels.clip(visible[:2] * 2, visible[2:] * 2))
    kept = (pixels[:, :2] < pixels[:, 2:]).all(axis=1)
    return pixels[kept].astype(np.intp), depth.max(1)[kept]


def _in_front(viewpoint: Viewpoint, boxes: Array, depths: Array | float) -> Array:
    """The boxes' frusta, ending just beyond some depths. Only a layer can hide what is nearer than itself."""
    frusta = viewpoint.frusta(boxes.tolist())
    ends = depths + _BIAS * (np.abs(depths) + (0 if viewpoint.perspective else viewpoint.far - viewpoint.near))
    frusta[:, 5, 3] -= np.maximum(viewpoint.far - ends, 0)
    return frusta


def _size(boxes: Array) -> int:
    return int((boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum())


def _merged(boxes: Array, within: Box) -> Array:
    """Boxes that cover the given ones and do not overlap: the runs of the cells that they touch, row by row."""
    origin = np.array(within[:2] * 2)
    left, top, right, bottom = ((boxes - origin + (0, 0, _CELL - 1, _CELL - 1)) // _CELL).T
    steps = np.zeros((bottom.max() + 1, right.max() + 1), np.intp)
    for y, x, step in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(steps, (y, x), step)
    is_touched = steps.cumsum(0).cumsum(1) > 0
    if 2 * np.count_nonzero(is_touched) > is_touched.size:
        return np.array([within])
    y, x = np.diff(is_touched, prepend=False).nonzero()
    runs = np.column_stack((x[::2], y[::2], x[1::2], y[::2] + 1)) * _CELL + origin
    merged: Array = np.minimum(runs, within[2:] * 2)
    return merged
