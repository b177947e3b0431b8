"""Cameras look down their own -Z with Y up. Scaling one does not zoom it, though a negative scale turns it round."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from pickframe.constants import FRAME_MARGIN
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.eye import Eye
from pickframe.scene.core.frames import depends_on_view, world_matrix
from pickframe.scene.core.tree import editing
from pickframe_common import checks
from pickframe_common.fields import Affects, Field, optional
from pickframe_common.types import Vec3, Vector
from pickframe_renderer import quaternions
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .node import Node

_Y = 0.0, 1.0, 0.0
_STRAIGHT_DOWN = math.cos(math.radians(1))
_OBLIQUE = 0.35, 0.35, 1.0  # where `frame` looks from, if Y is up


def _fov(field: str, value: Any) -> float:
    degrees = checks.number(field, value)
    if not 0 < degrees < 180:
        raise ValueError(f"{field} must be above 0 and below 180 degrees, not {value}")
    return degrees


class Camera(Node, ABC):
    """Sees what lies between `near` and `far` and shares a bit of its `scope`.

    A `PerspectiveCamera` or an `OrthographicCamera` fits the view's height. In a view whose width over height is below
    `min_aspect`, it zooms out to keep the sides.

    `up` is the world direction that `frame` keeps upwards. Setting it turns nothing. It is also set by an `up` that is
    given to `frame`, to `look_at` or to the scene's `OrbitControls`.
    """

    min_aspect = Field[float | None](None, optional(checks.positive))
    up = Field(_Y, checks.direction, Affects.NEITHER)

    _perspective: bool
    _pose: object = None

    def __init__(self, near: float, far: float, fields: dict[str, Any]) -> None:
        self._set_range(near, far)
        super().__init__(**fields)

    @property
    def near(self) -> float:
        return self._range()[0]

    @near.setter
    def near(self, near: float) -> None:
        self._set_range(near, self.far)

    @property
    def far(self) -> float:
        return self._range()[1]

    @far.setter
    def far(self, far: float) -> None:
        self._set_range(self.near, far)

    def _range(self) -> tuple[float, float]:
        return self._near, self._far

    def _set_range(self, near: float, far: float) -> None:
        near = checks.positive("near", near) if self._perspective else checks.number("near", near)
        if not near < checks.number("far", far):
            raise ValueError(f"near ({near:g}) must be less than far ({far:g})")
        with editing(self):
            self._near, self._far = near, float(far)
            self._changed()

    def look_at(self, target: Vector, up: Vector | None = None) -> None:
        """Turn to a world point, with the world direction `up` upwards, or else Y.

        The camera keeps that `up`, unless it looks straight down on its present one, as for a plan view.
        """
        super().look_at(target, _Y if up is None else up)
        if up is not None and np.dot(self._eye().axes[2], self.up) < _STRAIGHT_DOWN:
            self.up = up

    def frame(self, node: Node, direction: Vector | None = None, up: Vector | None = None) -> Vec3:
        """Look at `node` from a world `direction`, so that all of it fits the view's height however it is orbited.

        `up` is by default the camera's own, and `direction` is from a little above and to the right.
        Sets `near` and `far` to suit its size, and returns its centre: the `target` for `OrbitControls`.
        A `MatrixCamera` or a `ScreenCamera` refuses it.
        """
        upward = checks.direction("up", self.up if up is None else up)
        if direction is None:
            direction = quaternions.to_matrix(quaternions.arc(_Y, upward)) @ _OBLIQUE
        back = np.array(checks.direction("direction", direction))
        low, high = np.array(node.bounds or ((-1, -1, -1), (1, 1, 1)))
        centre, radius = (low + high) / 2, math.dist(low, high) / 2 or 1.0
        distance = self._fit(radius * FRAME_MARGIN)
        self._set_range(radius / 1000, distance + radius * 1000)
        place = centre + back * distance
        self.translation = place if self.parent is None else self.parent.world_to_local(place)
        self.look_at(centre, upward)
        self.up = upward
        return checks.vec3("centre", centre)

    @abstractmethod
    def _fit(self, radius: float) -> float:
        """Get ready to show a ball of this radius at the view's full height, and say from how far."""

    @abstractmethod
    def _half_height(self) -> float:
        """Of what it sees: one unit away in perspective, anywhere otherwise."""

    def _unshare(self) -> None:
        self._pose = None

    def _eye(self) -> Eye:
        """Where the camera is. The same object is given until it or an ancestor moves."""
        nodes = lineage(self)
        pose = [(n, n.translation, n.rotation, n.scale, n.center, n.scale_orientation) for n in nodes]
        if pose != self._pose:
            world = world_matrix(self, turned=False)
            right, up, back = map(tuple, quaternions.look_basis(world[:3, 2], world[:3, 1]).T.tolist())
            x, y, z = world[:3, 3].tolist()
            self._pose, carriers = pose, tuple(node for node in nodes if depends_on_view(node))
            self._posed_eye = Eye((x, y, z), (right, up, back), carriers)
        return self._posed_eye

    def _viewpoint(self, width: int, height: int, pixel_ratio: float) -> Viewpoint:
        zoom_out = max((self.min_aspect or 0) * height / max(width, 1), 1)
        eye, lens = self._eye(), (self._perspective, self._half_height() * zoom_out, self._near, self._far)
        return Viewpoint(eye.position, eye.axes, eye.axes, *lens, width, height, pixel_ratio, self.scope % 2**32)


def eye_of(camera: Camera) -> Eye:
    return camera._eye()  # noqa: SLF001


def viewpoint_of(camera: Camera, width: int, height: int, pixel_ratio: float) -> Viewpoint:
    """What the camera sees in a viewport of this many physical pixels."""
    return camera._viewpoint(width, height, pixel_ratio)  # noqa: SLF001


class PerspectiveCamera(Camera):
    """A camera with perspective. `fov` is the vertical field of view, in degrees."""

    fov = Field(45.0, _fov)
    _perspective = True

    def __init__(self, fov: float = 45, near: float = 0.1, far: float = 100_000, **fields: Any) -> None:
        super().__init__(near, far, {"fov": fov, **fields})

    def _fit(self, radius: float) -> float:
        return radius / math.sin(math.radians(self.fov) / 2)

    def _half_height(self) -> float:
        return math.tan(math.radians(self.fov) / 2)


class OrthographicCamera(Camera):
    """A camera with parallel rays. `height` is how many world units fit between the view's top and bottom."""

    height = Field(2.0, checks.positive)
    _perspective = False

    def __init__(self, height: float = 2, near: float = 0, far: float = 1000, **fields: Any) -> None:
        super().__init__(near, far, {"height": height, **fields})

    def _fit(self, radius: float) -> float:
        self.height = 2 * radius
        return 2 * radius

    def _half_height(self) -> float:
        return self.height / 2
