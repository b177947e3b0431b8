"""Discs on a grid of pixels, as points are drawn: the values under each, and which of them hide which.

A disc is a run of pixels on each line, and a sparse table reads or writes a whole run in two steps.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pickframe_common.types import Array

from .viewpoint import Box, Viewpoint

_SMALLEST_RADIUS = 0.71  # as in stroke.wgsl
_WELL_IN_FRONT = 4  # diameters


class Discs(NamedTuple):
    """Centres and radii, in physical pixels from the top left of a grid."""

    x: Array
    y: Array
    radius: Array

    @staticmethod
    def drawn(viewpoint: Viewpoint, box: Box, x: Array, y: Array, sizes: Array) -> "Discs":
        """The discs, over a box, of points at these places in the viewport with these logical diameters."""
        return Discs(x - box[0], y - box[1], np.maximum(sizes * (viewpoint.pixel_ratio / 2), _SMALLEST_RADIUS))

    def take(self, places: Array) -> "Discs":
        return Discs(*(column.take(places) for column in self))

    def largest_under(self, grid: Array) -> Array:
        """Each disc's largest value of a grid that has none below 0. It is 0 for a disc that is off the grid."""
        table = self._table(grid)
        table[0] = grid
        for level in range(1, len(table)):
            half = 1 << level - 1
            np.maximum(table[level - 1, :, :-half], table[level - 1, :, half:], out=table[level, :, :-half])
        largest = np.zeros(len(self.x), grid.dtype)
        for disc, left, right in self._runs(*grid.shape):
            largest[disc] = np.maximum(largest.take(disc), np.maximum(table.take(left), table.take(right)))
        return largest

    def painted(self, grid: Array, values: Array) -> Array:
        """A copy of a grid, with each pixel raised to the largest value of the discs that cover it."""
        table = self._table(grid)
        table[0] = grid
        for disc, *halves in self._runs(*grid.shape):
            for half_run in halves:
                np.maximum.at(table.ravel(), half_run, values.take(disc))
        for level in range(len(table) - 1, 0, -1):
            half, below = 1 << level - 1, table[level - 1]
            np.maximum(below, table[level], out=below)
            np.maximum(below[:, half:], table[level, :, :-half], out=below[:, half:])
        painted: Array = table[0]
        return painted

    def _table(self, grid: Array) -> Array:
        """Room for a sparse table. An entry of level k stands for the 2**k pixels that start at it."""
        longest = min(int(2 * self.radius.max(initial=0)) + 1, grid.shape[1])
        return np.zeros((longest.bit_length(), *grid.shape), grid.dtype)

    def _runs(self, height: int, width: int) -> Iterator[tuple[Array, Array, Array]]:
        """Line by line, the discs that have pixels there, and the two entries of the table that make up each run."""
        x, y, radius = self.x - 0.5, self.y - 0.5, self.radius
        top, bottom = np.maximum(np.ceil(y - radius), 0), np.minimum(y + radius, height - 1)
        for step in range(int((bottom - top).max(initial=-1) + 1)):
            disc = (top + step <= bottom).nonzero()[0]
            line, middle = top.take(disc) + step, x.take(disc)
            half = np.sqrt(np.abs(radius.take(disc) ** 2 - (line - y.take(disc)) ** 2))
            start = np.maximum(np.ceil(middle - half), 0)
            length = np.minimum(np.floor(middle + half) + 1, width) - start
            kept = (length > 0).nonzero()[0]
            length, level = length.take(kept).astype(np.intp), np.frexp(length.take(kept))[1].astype(np.intp) - 1
            left = (line * width + start).take(kept).astype(np.intp) + level * (height * width)
            yield disc.take(kept), left, left + length - (1 << level)


def are_buried(viewpoint: Viewpoint, discs: Discs, depths: Array, is_opaque: Array, inside: Array) -> Array:
    """Which discs are covered, at all their pixels inside a mask, by opaque ones that lie well in front."""
    margins = _WELL_IN_FRONT * 2 * discs.radius * viewpoint.pixel_size(depths)
    behind = depths - depths.min()
    is_buried = behind > margins
    if not (is_buried.any() and is_opaque.any()):
        return np.zeros(len(depths), bool)
    farthest, covers = behind.max() + 1, is_opaque.nonzero()[0]
    nearness = discs.take(covers).painted(np.where(inside, 0, farthest), farthest - behind.take(covers))
    return np.asarray(discs.largest_under(farthest - nearness) < behind - margins)


def is_flat(viewpoint: Viewpoint, discs: Discs, depths: Array, points: Array) -> bool:
    """Whether (n, 3) world points are a plot: more than three, in a slab no thicker than the least of the discs."""
    thickness, axes = 2 * discs.radius.min() * viewpoint.pixel_size(depths.min()), points.T
    axes = axes.compress(~np.isnan(axes[0]), 1)
    if axes.shape[1] <= 3:
        return False
    axes -= axes.mean(axis=1, keepdims=True)
    return bool(np.ptp(np.linalg.eigh(axes @ axes.T)[1][:, 0] @ axes) <= thickness)
