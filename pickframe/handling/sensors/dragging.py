"""The base of the plane, sphere and cylinder sensors."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from pickframe.events.pointer import Pointer
from pickframe.events.streams import Stream
from pickframe_renderer import checks
from pickframe_renderer.checks import Array, Vec3
from pickframe_renderer.fields import Field

from .pointing import PointingSensor

V = TypeVar("V")

PARALLEL = 1e-6
"""The sine of the angle below which a ray runs along a plane."""


class DragSensor(PointingSensor, ABC, Generic[V]):
    """Its frame is frozen at the press, so moving the sensor's own node does not feed back into it.

    The output is the change since the press, combined with `offset`. With `auto_offset`, the release stores
    the output as the new offset. A cancelled drag goes back to its offset.
    """

    auto_offset = Field(True, checks.flag)
    offset: Field[V]
    _value: V

    def __init__(self, **fields: Any) -> None:
        self.track_point_changed = Stream[Vec3]()
        self.offset_changed = Stream[V]()
        super().__init__(**fields)

    @abstractmethod
    def _begin(self, pressed: Array, origin: Array, along: Array) -> V:
        """Start at the pressed point, with the ray that pressed it, in the sensor's frame. Gives the first value."""

    @abstractmethod
    def _track(self, origin: Array, along: Array) -> tuple[Array, V] | None:
        """The track point and the value for a ray, or None to keep the last."""

    @abstractmethod
    def _output(self, value: V) -> None: ...

    def _activate(self, pointer: Pointer) -> None:
        hit, frame = pointer.hit, self._frame(pointer)
        assert hit is not None
        self._origin, self._inverse = frame[:3, 3], np.linalg.pinv(frame[:3, :3])
        # A finger may hit something beside it. The drag keeps that gap, so that nothing jumps.
        self._gap = np.subtract(pointer.view.project(hit.point) or pointer.position, pointer.position)
        pressed = self._inverse @ (hit.point - self._origin)
        self._value = self._begin(pressed, *self._ray(pointer))
        super()._activate(pointer)
        self._report(pressed)

    def _dragged(self, pointer: Pointer) -> None:
        if tracked := self._track(*self._ray(pointer)):
            point, self._value = tracked
            self._report(point)

    def _finish(self, pointer: Pointer, cancelled: bool) -> None:
        if cancelled:
            self._output(self.offset)
        elif self.auto_offset:
            self.offset = self._value
            self.offset_changed._emit(self.offset)

    def _report(self, point: Array) -> None:
        # A subscriber may disable the sensor at any step.
        if self._owner:
            self.track_point_changed._emit(checks.vec3("track point", point))
        if self._owner:
            self._output(self._value)

    def _ray(self, pointer: Pointer) -> tuple[Array, Array]:
        origin, along = pointer.view.ray(*(pointer.position + self._gap))
        heading = self._inverse @ along
        return self._inverse @ (origin - self._origin), heading / (np.linalg.norm(heading) or 1)


def crossing(origin: Array, along: Array, point: Array, normal: Array) -> Array | None:
    """Where a ray meets the plane through `point`, or None if it runs along it or meets it behind the eye."""
    slope = along @ normal
    if abs(slope) < PARALLEL or (distance := (point - origin) @ normal / slope) < 0:
        return None
    found: Array = origin + distance * along
    return found
