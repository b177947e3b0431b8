"""A rectangle of the window that shows a scene through a camera."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pickframe.scene import Camera, Scene
from pickframe_common import checks
from pickframe_common.fields import instance_of
from pickframe_common.types import Vec2, Vec3, Vector
from pickframe_renderer import limits
from pickframe_renderer.passes.view_resources import Stage
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .scene import as_camera
from .tree import Tree

Rect: TypeAlias = Vector | Callable[[float, float], Vector] | None

as_scene = instance_of(Scene)


@dataclass(frozen=True, slots=True)
class Window:
    """A size in logical pixels, and the physical pixels to each."""

    size: Vec2
    pixel_ratio: float

    @staticmethod
    def checked(size: Vector, pixel_ratio: float) -> "Window":
        window = Window(checks.vec2("size", size), checks.number("pixel_ratio", pixel_ratio, 0.01, 100))
        if min(window.size) < 0:
            raise ValueError(f"size must not be negative, but is {window.size}")
        limits.refuse_past(limits.FRAME_SIDE, max(window.pixels), "physical pixels along a side of size")
        return window

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.size[0] * self.pixel_ratio), round(self.size[1] * self.pixel_ratio)


class View:
    """Made by `App.add_view`. Positions are logical pixels from the top left of the whole window."""

    def __init__(
        self,
        scene: Scene,
        camera: Camera | None,
        rect: Rect,
        window: Window,
        stage: Stage,
        wake: Callable[[], None],
    ) -> None:
        self._scene = scene
        self._tree = scene._columns()
        self._stage = stage
        self._wake = wake
        self._window = window
        self._state: tuple[object, ...] = ()
        self._viewpoint: Viewpoint | None = None
        self.rect = rect
        self.camera = camera

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def camera(self) -> Camera:
        """Its own camera, or if it was given None, the scene's."""
        return self._camera or self._scene.camera

    @camera.setter
    def camera(self, camera: Camera | None) -> None:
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
        rect = rect if rect is None or callable(rect) else checks.vector("rect", rect, 4)
        self._box, self._rect = _box_of(rect, self._window), rect
        self._wake()

    def ray(self, x: float, y: float) -> tuple[Vec3, Vec3]:
        """The origin and unit direction, in the world, of the ray through a position."""
        return self._look().ray(*self._to_pixels(checks.number("x", x), checks.number("y", y)))

    def project(self, point: Vector) -> Vec2 | None:
        """Where a world point is drawn, or None if it is behind the camera."""
        viewpoint = self._look()
        x, y, depth = viewpoint.project(np.array([checks.vec3("point", point)]))[:, 0].tolist()
        if depth <= 0 and (viewpoint.perspective or depth < viewpoint.near):
            return None
        return (x + self._box[0]) / viewpoint.pixel_ratio, (y + self._box[1]) / viewpoint.pixel_ratio

    def _box_in(self, window: Window) -> Box:
        return _box_of(self._rect, window)

    def _to_pixels(self, x: float, y: float) -> Vec2:
        """As physical pixels from the view's own top left."""
        ratio = self._window.pixel_ratio
        return x * ratio - self._box[0], y * ratio - self._box[1]

    def _visible_box(self) -> Box:
        """The part of the view that is in the window, in its own pixels. It may be empty."""
        left, top, right, bottom = self._box
        width, height = self._window.pixels
        return max(0, -left), max(0, -top), min(right, width) - left, min(bottom, height) - top

    def _has_pixels(self) -> bool:
        left, top, right, bottom = self._visible_box()
        return left < right and top < bottom

    def _structure(self) -> tuple[object, int]:
        return self, self._tree.structure

    def _flush(self) -> Tree:
        """Bring the columns up to date. Gives the camera's tree, which need not be the scene's."""
        camera_tree = self.camera._columns()
        self._tree.flush()
        if camera_tree is not self._tree:
            camera_tree.watch(self._wake)
            camera_tree.flush()
        return camera_tree

    def _fingerprint(self) -> tuple[object, ...]:
        """Differs from an earlier one if the picture may."""
        camera_tree = self._flush()
        return self._tree.revision, self.camera, camera_tree, camera_tree.revision, self._box, self._window

    def _look(self) -> Viewpoint:
        """The camera as it stands. This asks the nodes, so a handler's edits count at once and cost no flush."""
        left, top, right, bottom = self._box
        viewpoint = self.camera._viewpoint(right - left, bottom - top, self._window.pixel_ratio)
        if viewpoint != self._viewpoint:  # an equal one has its planes worked out already
            self._viewpoint = viewpoint
        return self._viewpoint or viewpoint

    def _prepare(self) -> Stage:
        """Bring the columns and their GPU copy up to date for a pass."""
        state, tree = self._fingerprint(), self._tree
        if tree.billboards:  # another view, or `pick_ray`, may have turned them since
            tree.pose(self.camera._eye())
        if (state, tree.rows.moved.serial) != self._state:
            self._stage.show(self._look(), tree.lamps())
            self._state = state, tree.rows.moved.serial
        return self._stage


def _box_of(rect: Rect, window: Window) -> Box:
    if rect is None:
        return 0, 0, *window.pixels
    x, y, width, height = checks.vector("rect", rect(*window.size) if callable(rect) else rect, 4)
    if callable(rect):  # margins can add up to more than a small window, which leaves the view empty
        width, height = max(width, 0), max(height, 0)
    elif width < 0 or height < 0:
        raise ValueError(f"rect must not have a negative width or height, but is {(x, y, width, height)}")
    left, top, right, bottom = (round(side * window.pixel_ratio) for side in (x, y, x + width, y + height))
    reach = max(right - left, bottom - top, *map(abs, (left, top, right, bottom)))
    limits.refuse_past(limits.FRAME_SIDE, reach, "physical pixels along a side of rect")
    return left, top, right, bottom


def views_at(views: list[View], x: float, y: float) -> list[View]:
    """The views that can be seen at a position, top first."""
    found = []
    for number in reversed(range(len(views))):
        view = views[number]
        px, py = view._to_pixels(x, y)
        left, top, right, bottom = view._visible_box()
        if left <= px < right and top <= py < bottom:
            found.append(view)
            if number == 0 or not is_overlay(views, number):
                break
    return found


def is_overlay(views: list[View], number: int) -> bool:
    """Whether the views beneath show through. A second look at the same scene hides the first."""
    scene = views[number].scene
    if any(view.scene is scene for view in views[:number]):
        return False
    return scene.background is None or scene.background[3] < 1
