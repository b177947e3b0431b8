"""The lines drawable: separate segments with round caps."""

from typing import Any, ClassVar

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array, Vec3
from pickframe_renderer import limits
from pickframe_renderer.shaders import chunks
from pickframe_renderer.vectors import Matrix, Ray, cross, dot, interpolate, subtract, transform_point

from .elements import COLORS
from .strokes import Strokes

_WGSL = """
const IS_SEGMENT = true;
@group(1) @binding(0) var<storage> ends: array<vec4u>; // a position each; the first of a pair has the colour

fn local_stroke(element: u32) -> Stroke {
    let start = ends[element * 2u];
    return Stroke(bitcast<vec3f>(start.xyz), bitcast<vec3f>(ends[element * 2u + 1u].xyz), unpack_color(start.w));
}
"""


def _read_segments(field: str, value: Any) -> Array:
    array = checks.floats(field, value)
    paired = array.ndim == 2 and array.shape[1] == 3 and len(array) % 2 == 0
    if array.size and not paired and array.shape[1:] != (2, 3):
        raise ValueError(f"{field} must be pairs of ends, (n, 2, 3) or (2 * n, 3), not {array.shape}")
    return array.reshape(-1, 2, 3)


class LinesDrawable(Strokes):
    """The arrays of a `Lines` node. A segment is hit where it passes nearest to the ray."""

    wgsl = chunks("stroke") + _WGSL
    _READERS: ClassVar = {"positions": (_read_segments, np.zeros((2, 3))), "colors": COLORS}
    _NOUN, _LIMIT, _WORDS = "lines", limits.SEGMENTS, 8

    def element_centres(self, elements: Array) -> Array:
        middles: Array = self.arrays["positions"][elements].mean(axis=1)
        return middles

    def _count_of(self, value: Any) -> int:
        return checks.length(value) // (2 if checks.length(value, 1) == 3 else 1)  # each end may be a row of its own

    def _aabbs(self, chosen: Array | slice, changed: set[str]) -> Array:
        start, end = self.arrays["positions"][chosen].transpose(1, 0, 2)
        return np.concatenate((np.minimum(start, end), np.maximum(start, end)), axis=1)

    def _fill(self, records: Array, span: slice) -> None:
        records.reshape(-1, 2, 4)[:, :, :3] = self.arrays["positions"][span] - self.origin

    def _nearest(self, world: Matrix, element: int, ray: Ray) -> Vec3:
        (origin, along), ends = ray, self.arrays["positions"][element].tolist()
        start, end = transform_point(world, ends[0]), transform_point(world, ends[1])
        sideways = cross(subtract(end, start), along)
        share = dot(cross(subtract(origin, start), along), sideways) / (dot(sideways, sideways) or 1)
        return interpolate([ends[0], ends[1], ends[1]], min(max(share, 0.0), 1.0), 0.0)
