"""The lines drawable: separate segments with round caps."""

from typing import Any, ClassVar

import numpy as np

from pickframe_common import checks
from pickframe_common.types import Array, Vec3
from pickframe_renderer import limits
from pickframe_renderer.columns import chunks
from pickframe_renderer.spatial.bvh import SCAN_UP_TO, TooLooseError
from pickframe_renderer.spatial.segments import SegmentScan, segments_may_touch
from pickframe_renderer.vectors import Matrix, Ray, cross, dot, interpolate, subtract, transform_point

from .elements import COLORS
from .strokes import Strokes, in_three_dimensions, read_sizes

_FEW = 32  # segments; drawing so many costs no more than clipping them
_SCAN_GAIN = 32  # times as many segments as the BVH tests boxes, which a scan tests in the same time

_WGSL = """
const IS_SEGMENT = true;
@group(1) @binding(0) var<storage> ends: array<vec4u>; // a position each; the first of a pair has the colour

fn local_stroke(element: u32) -> Stroke {
    let start = ends[element * 2u];
    return Stroke(bitcast<vec3f>(start.xyz), bitcast<vec3f>(ends[element * 2u + 1u].xyz), unpack_color(start.w));
}
"""

_CULL_WGSL = """
@group(0) @binding(3) var<storage> ends: array<vec4u>;

fn may_touch(frustum: Frustum, element: u32) -> bool {
    let start = ends[element * 2u].xyz;
    let end = ends[element * 2u + 1u].xyz;
    return !is_gap(start) && !is_gap(end) && is_inside(either(distances(frustum, start), distances(frustum, end)));
}
"""


def _read_segments(field: str, value: Any) -> Array:
    array = checks.floats(field, value, allow_nan=True)
    paired = array.shape[1:] in ((2,), (3,)) and len(array) % 2 == 0
    if array.size and not paired and array.shape[1:] not in ((2, 2), (2, 3)):
        raise ValueError(
            f"{field} must be pairs of ends, (n, 2, 3) or (2 * n, 3), with or without z, not {array.shape}"
        )
    return (in_three_dimensions(array) if array.size else array).reshape(-1, 2, 3)


class LinesDrawable(Strokes):
    """The arrays of a `Lines` node. A segment is hit where it passes nearest to the ray."""

    _WGSL, _CULL_WGSL, _SIZE = _WGSL, _CULL_WGSL, "width"
    _READERS: ClassVar = {
        "positions": (_read_segments, np.zeros((2, 3))),
        "colors": COLORS,
        "width": (read_sizes, np.array(1.0)),
    }
    _NOUN, _LIMIT, _WORDS = "lines", limits.SEGMENTS, 8

    _scan: SegmentScan | None = None  # made when the BVH first proves too loose

    def _candidates(self, frusta: Array) -> tuple[Array, Array]:
        if self.gpu_positions:
            return super()._candidates(frusta)
        ends = self.arrays["positions"]
        try:
            pair, segment = self._bvh.query(frusta, most=len(frusta) * max(self.count // _SCAN_GAIN, SCAN_UP_TO))
        except TooLooseError:
            self._scan = self._scan or SegmentScan(ends, self.origin)
            pair, segment = self._scan.query(frusta)
        if len(segment) <= _FEW:
            return pair, segment
        parts = zip(chunks(pair), chunks(segment), strict=True)
        touching = np.concatenate([segments_may_touch(frusta, at, ends.take(of, 0), self.origin) for at, of in parts])
        return pair.compress(touching), segment.compress(touching)

    def _move(self, chosen: Array | slice, changed: set[str]) -> bool:
        rebased, ends = super()._move(chosen, changed), self.arrays["positions"]
        if self._scan and "positions" in changed:
            if rebased or isinstance(chosen, slice) or self._scan.count != self.count:
                self._scan = None
            else:
                self._scan.set(chosen, ends[chosen])
        return rebased

    def _centres(self, elements: Array) -> Array:
        middles: Array = self.arrays["positions"][elements].mean(axis=1)
        return middles

    def _count_of(self, value: Any) -> int:
        return checks.length(value) // (1 if checks.length(value, 2) else 2)  # each end may be a row of its own

    def _aabbs(self, chosen: Array | slice, changed: set[str]) -> Array:
        start, end = self.arrays["positions"][chosen].transpose(1, 0, 2)
        return self._without_gaps(np.minimum(start, end), np.maximum(start, end))

    def _fill(self, records: Array, span: slice) -> None:
        records.reshape(-1, 2, 4)[:, :, :3] = self.arrays["positions"][span] - self.origin

    def _nearest(self, world: Matrix, entry: Any, ray: Ray) -> Vec3:
        (origin, along), ends = ray, entry
        start, end = transform_point(world, ends[0]), transform_point(world, ends[1])
        sideways = cross(subtract(end, start), along)
        share = dot(cross(subtract(origin, start), along), sideways) / (dot(sideways, sideways) or 1)
        return interpolate([ends[0], ends[1], ends[1]], min(max(share, 0.0), 1.0), 0.0)
