"""A camera and a viewport at one moment: everything that maps between the world and pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np

from pickframe_common.types import Array, Vec3
from pickframe_renderer.matrices import compose
from pickframe_renderer.vectors import dot

Box: TypeAlias = tuple[int, int, int, int]
"""Physical pixels of a viewport: left, top, right, bottom, the last two excluded."""

Axes: TypeAlias = tuple[Vec3, Vec3, Vec3]

D = TypeVar("D", float, Array)

_STACK_THICKNESS = 1 / 200  # of the view's height, as in transform.wgsl
_SLACK = 1 / 16  # pixels round the pixel centres of a box: twice the coarsest rounding that Vulkan allows a GPU
_ROUNDING = 2**-21  # of a vertex's offset from the eye: what the GPU's float32 steps may add up to
# A frustum's six planes, and then the sum of each side and the next, which touches the corner between them.
_WITH_DIAGONALS = np.vstack((np.eye(6), np.eye(4, 6) + np.eye(6)[[1, 2, 3, 0]]))


@dataclass(frozen=True)
class Viewpoint:
    """The view and projection of one viewport. Positions are physical pixels from its top left.

    In view space the camera is a standard one, centred and with square pixels. That space is any affine image of the
    world, which is how a host's unequal, flipped or sheared axes and off-centre frusta are held. For pickframe's own
    cameras it is a rigid one, and `axes` and `rows` are the same three orthonormal vectors.
    """

    eye: Vec3
    axes: Axes  # from view space to the world: a step right, a step up, and a step back along the middle ray
    rows: Axes  # the inverse. The second has unit length, and the third is the unit normal of the planes of depth.
    perspective: bool
    half_height: float  # of what is seen: one unit away in perspective, anywhere otherwise
    near: float
    far: float
    width: int
    height: int
    pixel_ratio: float
    scope: int  # unsigned

    @cached_property
    def _focal(self) -> float:
        return max(self.height, 1) / 2 / self.half_height

    @cached_property
    def forward(self) -> Vec3:
        """The unit direction of the ray through the middle."""
        x, y, z = self.axes[2]
        length = 1.0 if self.axes is self.rows else math.hypot(x, y, z)
        return -x / length, -y / length, -z / length

    @cached_property
    def is_mirrored(self) -> bool:
        """Whether the picture is a mirror image, in which a triangle's outward face winds clockwise."""
        return self.axes is not self.rows and bool(np.linalg.det(self.rows) < 0)

    @cached_property
    def distortion(self) -> float:
        """The most by which view space stretches one direction more than another, and so widens a small angle."""
        return 1.0 if self.axes is self.rows else float(np.linalg.cond(self.rows))

    @cached_property
    def _from_eye(self) -> Array:
        """Rows that give x·w, y·w, w and depth of a homogeneous point measured from the eye."""
        right, up, back = np.column_stack((self.rows, np.zeros(3)))
        w = -back if self.perspective else np.array((0, 0, 0, 1.0))
        return np.array((right * self._focal + w * self.width / 2, w * self.height / 2 - up * self._focal, w, -back))

    @cached_property
    def _from_world(self) -> Array:
        rows = self._from_eye.copy()
        rows[:, 3] -= rows[:, :3] @ self.eye
        return rows

    @cached_property
    def _planes(self) -> Array:
        """The (5, 24) table that turns a box's four sides and a 1 into its six planes."""
        x, y, w, depth = self._from_world
        table = np.zeros((5, 6, 4))
        table[0, 0], table[1, 1], table[2, 2], table[3, 3] = -w, -w, w, w
        table[4] = x, y, -x, -y, depth, -depth
        table[4, :4] -= (0.5 - _SLACK) * w
        table[4, :4] += np.tile(self._rounding(), (2, 1))
        table[4, 4:, 3] += -self.near, self.far
        return table.reshape(5, 24)

    def _rounding(self) -> Array:
        """Two rows that give, for a world point, the most by which the GPU may get its x·w and its y·w wrong.

        A turned camera finds each as a small difference of terms that grow with depth. One that is far off and
        zoomed in therefore draws things whole pixels from where they are, and a pick must find them there.
        """
        terms = np.abs(self.rows[:2]) @ np.abs(self.axes[2])
        # An orthographic camera may see behind its eye, so this is the chord that lies above the depth's magnitude.
        slope = (abs(self.far) - abs(self.near)) / (self.far - self.near)
        distance = slope * self._from_world[3]
        distance[3] += abs(self.near) - slope * self.near
        return np.outer(_ROUNDING * self._focal * terms, distance)

    @cached_property
    def pixel_padding(self) -> Array:
        """Added to a frustum, this moves its four sides out by one logical pixel."""
        return np.outer((1, 1, 1, 1, 0, 0), self._from_world[2] * self.pixel_ratio)

    def frusta(self, boxes: Sequence[Box]) -> Array:
        """The frustum round the pixel centres of each box, as (k, 6, 4) world planes that face inwards."""
        planes: Array = np.array([(*box, 1) for box in boxes], float) @ self._planes
        return planes.reshape(-1, 6, 4)

    def bevelled(self, box: Box, bevels: Sequence[int]) -> tuple[Array, Array]:
        """A box's (1, 10, 4) frustum with its corners cut off, and the `pixel_padding` for that.

        The `bevels` are how far each cut runs along the sides, in pixels, clockwise from the top left.
        """
        frusta = _WITH_DIAGONALS @ self.frusta([box])
        frusta[0, 6:] -= np.outer(bevels, self._from_world[2])
        return frusta, _WITH_DIAGONALS @ self.pixel_padding

    def ray(self, x: float, y: float) -> tuple[Vec3, Vec3]:
        """The origin and unit direction of the ray through a position."""
        (rx, ry, rz), (ux, uy, uz), (bx, by, bz) = self.axes
        across, up = (x - self.width / 2) / self._focal, (self.height / 2 - y) / self._focal
        dx, dy, dz = rx * across + ux * up, ry * across + uy * up, rz * across + uz * up
        if not self.perspective:
            return (self.eye[0] + dx, self.eye[1] + dy, self.eye[2] + dz), self.forward
        dx, dy, dz = dx - bx, dy - by, dz - bz
        length = math.hypot(dx, dy, dz)
        return self.eye, (dx / length, dy / length, dz / length)

    def project(self, points: Array, world: Array | None = None) -> Array:
        """Rows of x, y and depth along the view for (n, 3) points, in the world or in the frame `world`."""
        rows = self._from_world if world is None else compose(self._from_world, world)
        x, y, w, depth = rows[:, :3] @ points.T + rows[:, 3:]
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.array((x / w, y / w, depth))

    def unproject(self, x: float, y: float, stored_depth: float) -> Vec3:
        """The world point that is drawn at a position with this value in the depth buffer."""
        return self.point_at(x, y, self.depth_of(stored_depth))

    def depth_of(self, stored_depth: D) -> D:
        """The distance along the view that a value in the depth buffer stands for."""
        slope, offset = self.depth_terms()
        return slope / (stored_depth - offset) if self.perspective else (stored_depth - offset) / slope

    def pixel_size(self, depth: D) -> D | float:
        """How wide a physical pixel is, this far along the view."""
        return (depth if self.perspective else 1) / self._focal

    def point_at(self, x: float, y: float, depth: float) -> Vec3:
        """The world point that is drawn at a position and lies this far along the view."""
        origin, along = self.ray(x, y)
        distance = depth / -dot(along, self.rows[2])
        return origin[0] + along[0] * distance, origin[1] + along[1] * distance, origin[2] + along[2] * distance

    def depths(self, points: Array) -> Array:
        depth: Array = points @ self._from_world[3, :3] + self._from_world[3, 3]
        return depth

    def depth_bits(self, depths: Array) -> Array:
        """The bits that the depth buffer would hold for these depths along the view. Nearer is larger."""
        slope, offset = self.depth_terms()
        depths = np.clip(depths, self.near, self.far)
        stored: Array = (slope / depths if self.perspective else slope * depths) + offset
        return np.abs(stored).astype(np.float32).view(np.uint32)

    def behind_stack(self, depth: D, stacks: int = 1) -> D:
        """How far along the view a stack of layers ends, if it starts at `depth`. With -1 stacks, the inverse.

        Layers that are so close stack in tree order, and not by depth.
        """
        thickness = _STACK_THICKNESS * 2 * self.half_height
        return depth * (1 + thickness) ** stacks if self.perspective else depth + thickness * stacks

    def clip_matrix(self) -> Array:
        """From a point measured from the eye to clip space. Depth is reversed: 1 is near and 0 is far."""
        x, y, w, depth = self._from_eye
        slope, offset = self.depth_terms()
        one = np.array((0, 0, 0, 1.0))
        z = slope * one + offset * depth if self.perspective else slope * depth + offset * one
        return np.array((x * 2 / max(self.width, 1) - w, w - y * 2 / max(self.height, 1), z, w))

    def depth_terms(self) -> tuple[float, float]:
        """Stored depth is slope / distance + offset in perspective, and slope * distance + offset otherwise."""
        span = self.far - self.near
        if self.perspective:
            return self.near * self.far / span, -self.near / span
        return -1 / span, self.far / span
