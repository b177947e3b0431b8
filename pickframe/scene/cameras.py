"""Cameras look down their own -Z with Y up. Scaling one does not zoom it, though a negative scale turns it round."""

import math
from abc import ABC, abstractmethod
from typing import Any

from pickframe_renderer import checks
from pickframe_renderer.fields import Field
from pickframe_renderer.viewpoint import Viewpoint

from . import rotations
from .facing import Eye
from .node import Node


def _fov(field: str, value: Any) -> float:
    degrees = checks.number(field, value)
    if not 0 < degrees < 180:
        raise ValueError(f"{field} must be above 0 and below 180 degrees, not {value}")
    return degrees


class Camera(Node, ABC):
    """Sees what lies between `near` and `far` and shares a bit of its `scope`."""

    _perspective: bool
    _pose: object = None

    def __init__(self, near: float, far: float, fields: dict[str, Any]) -> None:
        self._set_range(near, far)
        super().__init__(**fields)

    @property
    def near(self) -> float:
        return self._near

    @near.setter
    def near(self, near: float) -> None:
        self._set_range(near, self._far)

    @property
    def far(self) -> float:
        return self._far

    @far.setter
    def far(self, far: float) -> None:
        self._set_range(self._near, far)

    def _set_range(self, near: float, far: float) -> None:
        near = checks.positive("near", near) if self._perspective else checks.number("near", near)
        if not near < checks.number("far", far):
            raise ValueError(f"near ({near:g}) must be less than far ({far:g})")
        self._near, self._far = near, float(far)
        self._changed()

    @abstractmethod
    def _half_height(self) -> float:
        """Of what it sees: one unit away in perspective, anywhere otherwise."""

    def _eye(self) -> Eye:
        """Where the camera is. The same object is given until it or an ancestor moves."""
        lineage = self._lineage()
        pose = [(n, n._mode, n.translation, n.rotation, n.scale, n.center, n.scale_orientation) for n in lineage]
        if pose != self._pose:
            world = self._world(turned=False)
            right, up, back = map(tuple, rotations.frame(world[:3, 2], world[:3, 1]).T.tolist())
            x, y, z = world[:3, 3].tolist()
            self._pose = pose
            self._posed_eye = Eye((x, y, z), (right, up, back), tuple(node for node in lineage if node._mode))
        return self._posed_eye

    def _viewpoint(self, width: int, height: int, pixel_ratio: float) -> Viewpoint:
        eye, lens = self._eye(), (self._perspective, self._half_height(), self._near, self._far)
        return Viewpoint(eye.position, eye.axes, *lens, width, height, pixel_ratio, self.scope % 2**32)


class PerspectiveCamera(Camera):
    """`fov` is the vertical field of view, in degrees."""

    fov = Field(45.0, _fov)
    _perspective = True

    def __init__(self, fov: float = 45, near: float = 0.1, far: float = 100_000, **fields: Any) -> None:
        super().__init__(near, far, {"fov": fov, **fields})

    def _half_height(self) -> float:
        return math.tan(math.radians(self.fov) / 2)


class OrthographicCamera(Camera):
    """`height` is how many world units fit between the view's top and bottom."""

    height = Field(2.0, checks.positive)
    _perspective = False

    def __init__(self, height: float = 2, near: float = 0, far: float = 1000, **fields: Any) -> None:
        super().__init__(near, far, {"height": height, **fields})

    def _half_height(self) -> float:
        return self.height / 2
