"""The points drawable: a disc on the screen for each position."""

from typing import ClassVar

import numpy as np

from pickframe_common.types import Array, Vec3
from pickframe_renderer import limits
from pickframe_renderer.shaders import chunks
from pickframe_renderer.vectors import Matrix, Ray

from .elements import COLORS, read_vectors
from .strokes import Strokes

_WGSL = """
const IS_SEGMENT = false;
@group(1) @binding(0) var<storage> points: array<vec4u>; // position, colour

fn local_stroke(element: u32) -> Stroke {
    let point = points[element];
    return Stroke(bitcast<vec3f>(point.xyz), bitcast<vec3f>(point.xyz), unpack_color(point.w));
}
"""


class PointsDrawable(Strokes):
    """The arrays of a `Points` node. A point is hit at its centre."""

    wgsl = chunks("stroke") + _WGSL
    _READERS: ClassVar = {"positions": (read_vectors, np.zeros(3)), "colors": COLORS}
    _NOUN, _LIMIT, _WORDS = "points", limits.POINTS, 4

    def resize(self, field: str, size: float) -> None:
        super().resize(field, size)
        self.anchor_radius = self.screen_size / 2

    def _aabbs(self, chosen: Array | slice, changed: set[str]) -> Array:
        positions = self.arrays["positions"][chosen]
        return np.concatenate((positions, positions), axis=1)

    def _fill(self, records: Array, span: slice) -> None:
        records[:, :3] = self.arrays["positions"][span] - self.origin

    def _nearest(self, world: Matrix, element: int, ray: Ray) -> Vec3:
        x, y, z = self.arrays["positions"][element].tolist()
        return x, y, z
