"""A rectangle of the window that shows a scene through a camera."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.attributes import Strict
from pickframe_common.fields import instance_of
from pickframe_common.types import Array, Vec2, Vec3, Vector
from pickframe_renderer import limits
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .core.eye import Eye
from .core.frames import world_matrix
from .core.tree import tree_of
from .nodes.cameras import Camera, eye_of, viewpoint_of
from .nodes.node import Node
from .nodes.scene import Scene, as_camera

Rect: TypeAlias = Vector | Callable[[float, float], Vector] | None

as_scene = instance_of(Scene)


@dataclass(frozen=True, slots=True)
class Window:
    """A size in logical pixels, and the physical pixels to each."""

    size: Vec2
    pixel_ratio: float
    longest_side: int = field(default=limits.FRAME_SIDE, compare=False)
    """The most physical pixels that the GPU can draw along a side of it, or of a view in it."""

    @staticmethod
    def checked(size: Vector, pixel_ratio: float) -> "Window":
        window = Window(checks.vec2("size", size), checks.number("pixel_ratio", pixel_ratio, 0.01, 100))
        if min(window.size) < 0:
            raise ValueError(f"size must not be negative, but is {window.size}")
        return window.limited_to(limits.FRAME_SIDE)

    def limited_to(self, longest_side: int) -> "Window":
        limits.refuse_past(longest_side, max(self.pixels), "physical pixels along a side of size")
        return replace(self, longest_side=longest_side)

    def fitted(self, size: Vec2, pixel_ratio: float) -> "Window":
        """This window at a size that the desktop has chosen. If that is too large for the GPU, it is drawn coarser."""
        return Window.checked(size, min(pixel_ratio, self.longest_side / max(*size, 1)))

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.size[0] * self.pixel_ratio), round(self.size[1] * self.pixel_ratio)


class View(Strict):
    """Made by `App.add_view`. Positions are logical pixels from the top left of the whole window."""

    def __init__(
        self, scene: Scene, camera: Camera | None, rect: Rect, window: Window, wake: Callable[[], None]
    ) -> None:
        self._scene = scene
        self._wake = wake
        self._window = window
        self._viewpoint: Viewpoint | None = None
        self._set_rect(rect)
        self._set_camera(camera)

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def camera(self) -> Camera:
        """Its own camera, or if it was given None, the scene's."""
        return self._camera or self._scene.camera

    @camera.setter
    def camera(self, camera: Camera | None) -> None:
        tree_of(self._scene).guard.refuse_stranger(self)
        self._set_camera(camera)

    def _set_camera(self, camera: Camera | None) -> None:
        if camera is not None and as_camera("camera", camera).parent is None:
            self._scene.add(camera)
        self._camera = camera
        self._wake()

    @property
    def rect(self) -> Rect:
        """(x, y, width, height); a function from the window's width and height to that; or None for all of it."""
        return self._rect

    @rect.setter
    def rect(self, rect: Rect) -> None:
        tree_of(self._scene).guard.refuse_stranger(self)
        self._set_rect(rect)

    def _set_rect(self, rect: Rect) -> None:
        rect = rect if rect is None or callable(rect) else checks.vector("rect", rect, 4)
        self._box, self._rect = box_of(rect, self._window), rect
        self._wake()

    def ray(self, x: float, y: float) -> tuple[Vec3, Vec3]:
        """The origin and unit direction, in the world, of the ray through a position."""
        return self._current_viewpoint().ray(*self._to_pixels(checks.number("x", x), checks.number("y", y)))

    def project(self, point: ArrayLike) -> Any:
        """Where a world point is drawn, or None if it is behind the camera.

        An (n, 3) array of points gives an (n, 2) array, with NaN for those behind the camera and for gaps of NaN.
        """
        is_array = checks.as_array("point", point).shape == (0,) or np.ndim(point) > 1
        points = checks.table("point", point if is_array else [checks.vec3("point", point)], 3, allow_nan=True)
        viewpoint = self._current_viewpoint()
        x, y, depth = viewpoint.project(points)
        is_behind = (depth <= 0) & (viewpoint.perspective | (depth < viewpoint.near))
        positions = (np.column_stack((x, y)) + self._box[:2]) / viewpoint.pixel_ratio
        if is_array:
            return np.where(is_behind[:, None], np.nan, positions)
        return None if is_behind[0] else tuple(positions[0].tolist())

    def world_matrix(self, node: Node) -> Array:
        """The node's read-only 4x4 `world_matrix`, with billboards and pins placed as this view sees them."""
        return checks.read_only(world_matrix(instance_of(Node)("node", node), self._eye()))

    def _eye(self) -> Eye:
        return replace(eye_of(self.camera), viewpoint=self._current_viewpoint())

    def _to_pixels(self, x: float, y: float) -> Vec2:
        """As physical pixels from the view's own top left."""
        ratio = self._window.pixel_ratio
        return x * ratio - self._box[0], y * ratio - self._box[1]

    def _current_viewpoint(self) -> Viewpoint:
        """The camera as it stands. This asks the nodes, so a handler's edits count at once and cost no flush."""
        left, top, right, bottom = self._box
        viewpoint = viewpoint_of(self.camera, right - left, bottom - top, self._window.pixel_ratio)
        if viewpoint != self._viewpoint:  # an equal one has its planes worked out already
            self._viewpoint = viewpoint
        return self._viewpoint or viewpoint


def box_of(rect: Rect, window: Window) -> Box:
    """Where a rect lies in a window, in physical pixels."""
    if rect is None:
        return 0, 0, *window.pixels
    x, y, width, height = checks.vector("rect", rect(*window.size) if callable(rect) else rect, 4)
    if callable(rect):  # margins can add up to more than a small window, which leaves the view empty
        width, height = max(width, 0), max(height, 0)
    elif width < 0 or height < 0:
        raise ValueError(f"rect must not have a negative width or height, but is {(x, y, width, height)}")
    left, top, right, bottom = (round(side * window.pixel_ratio) for side in (x, y, x + width, y + height))
    reach = max(right - left, bottom - top, *map(abs, (left, top, right, bottom)))
    limits.refuse_past(window.longest_side, reach, "physical pixels along a side of rect")
    return left, top, right, bottom
