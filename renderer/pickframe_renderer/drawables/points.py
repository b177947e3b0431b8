"""The points drawable: a disc on the screen for each position."""

from typing import Any, ClassVar

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array, Vec3
from pickframe_renderer import limits
from pickframe_renderer.vectors import Matrix, Ray

from .elements import COLORS
from .strokes import Strokes, in_three_dimensions, read_sizes

_WGSL = """
const IS_SEGMENT = false;
@group(1) @binding(0) var<storage> points: array<vec4u>; // position, colour

fn local_stroke(element: u32) -> Stroke {
    let point = points[element];
    return Stroke(bitcast<vec3f>(point.xyz), bitcast<vec3f>(point.xyz), unpack_color(point.w));
}
"""

_CULL_WGSL = """
@group(0) @binding(3) var<storage> points: array<vec3u>; // 16 bytes apart; not loading the colour is quicker

fn may_touch(frustum: Frustum, element: u32) -> bool {
    return is_inside(distances(frustum, points[element])); // a gap fails the test, or else is not drawn
}
"""


def _read_points(field: str, value: Any) -> Array:
    array = checks.floats(field, value, allow_nan=True)
    if array.size and (array.ndim not in (1, 2) or array.shape[-1] not in (2, 3)):
        raise ValueError(f"{field} must have shape (n, 3) or (n, 2), not {array.shape}")
    return in_three_dimensions(array) if array.size else array.reshape(0, 3)


class PointsDrawable(Strokes):
    """The arrays of a `Points` node. A point is hit at its centre."""

    _WGSL, _CULL_WGSL, _SIZE = _WGSL, _CULL_WGSL, "size"
    _READERS: ClassVar = {
        "positions": (_read_points, np.zeros(3)),
        "colors": COLORS,
        "size": (read_sizes, np.array(4.0)),
    }
    _NOUN, _LIMIT, _WORDS = "points", limits.POINTS, 4

    def disc_sizes(self, elements: Array) -> Array:
        sizes = self.arrays.get("size")
        return np.full(len(elements), self.screen_size) if sizes is None else sizes.take(elements)

    def disc_centres(self, elements: Array) -> Array:
        return self.gpu_positions.read(elements) if self.gpu_positions else self._centres(elements)

    def _aabbs(self, chosen: Array | slice, changed: set[str]) -> Array:
        positions = self.arrays["positions"][chosen]
        return self._without_gaps(positions, positions)

    def _fill(self, records: Array, span: slice) -> None:
        records[:, :3] = self.arrays["positions"][span] - self.origin

    def _nearest(self, world: Matrix, entry: Any, ray: Ray) -> Vec3:
        x, y, z = entry
        return x, y, z
