"""The base of the plane, sphere and cylinder sensors."""

import math
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from pickframe.constants import SLOP
from pickframe.gestures.pointer_plane import PointerPlane
from pickframe.gestures.recognizer import Contact, contest_of
from pickframe_common import checks
from pickframe_common.fields import Field
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_input import Device

from .pointing import PointingSensor
from .sensor import Output

V = TypeVar("V")

_GRAZING = 0.1  # the sine of the angle below which half a pixel is a long way over a surface
_UNDISTORTED = 1.01  # a viewpoint's distortion below which angles look as they are


class DragSensor(PointingSensor, ABC, Generic[V]):
    """Its frame is frozen at the press, so moving the sensor's own node does not feed back into it. The next
    press starts from the frame as it is then: attach the sensor to a still parent, and route it to a child.

    The output is the change since the press, combined with `offset`. With `auto_offset`, the release stores
    the output as the new offset. A cancelled drag goes back to its offset.
    """

    auto_offset = Field(True, checks.flag)
    offset: Field[V]
    _value: V

    def __init__(self, **fields: Any) -> None:
        self.track_point_changed = Output[Vec3](self._outbox)
        self.offset_changed = Output[V](self._outbox)
        super().__init__(**fields)

    @abstractmethod
    def _begin(self, position: Vec2) -> V:
        """Start at the position of the press, and return the first value."""

    @abstractmethod
    def _track(self, position: Vec2) -> tuple[Array, V] | None:
        """The track point and the value for a pointer's position, or None to keep the last."""

    @abstractmethod
    def _output(self, value: V) -> None: ...

    def pointer_move(self, contact: Contact) -> None:
        if contact is not self._owner:
            return
        if math.dist(contact.start, contact.position) > SLOP[Device.MOUSE]:  # it has no slop, so this is a drag already
            for rival in contact.rivals:
                if rival.recognizer.is_tap:
                    rival.reject()
        # Moves that were merged in the queue count too, or a quick spin of a dial would lose whole turns.
        tracked = [self._track(position) for position in contact.moves]
        if last := next(filter(None, reversed(tracked)), None):
            point, self._value = last
            self._report(point)

    def _activate(self, contact: Contact) -> None:
        self._view, self._frame = contact.view, contact.view.world_matrix(contact.node)
        frame, viewpoint = self._frame, contest_of(contact).view.current_viewpoint()
        # Whether a plane is edge-on is judged in the sensor's frame, unless the view itself distorts angles.
        is_plain = viewpoint.distortion < _UNDISTORTED or not np.linalg.det(frame)
        self._to_seen: Array = np.eye(3) if is_plain else viewpoint.rows @ frame[:3, :3]
        point, self._gap = _pressed_point(contact)
        self._pressed = np.array(PointerPlane(self._view, frame).to_frame(point))
        self._value = self._begin(contact.position)
        super()._activate(contact)
        self._report(self._pressed)

    def _finish(self, contact: Contact, cancelled: bool) -> None:
        if cancelled:
            self._output(self.offset)
        elif self.auto_offset:
            self.offset = self._value
            self.offset_changed.send(self.offset)

    def _report(self, point: Array) -> None:
        # A subscriber may disable the sensor at any step.
        if self._owner:
            self.track_point_changed.send(checks.vec3("track point", point))
        if self._owner:
            self._output(self._value)

    def _ray(self, position: Vec2) -> tuple[Array, Array]:
        """The origin and unit direction of a pointer's ray, in the sensor's frame."""
        origin, along = PointerPlane(self._view, self._frame).ray(position + self._gap)
        return np.array(origin), unit(np.array(along))

    def _on_plane(self, position: Vec2, normal: Array) -> Array | None:
        """The point under a pointer on a plane through the pressed point, in the sensor's frame."""
        point = PointerPlane(self._view, self._frame, self._pressed, normal).point_under(position + self._gap)
        return None if point is None else np.array(point)


def unit(vector: Array) -> Array:
    result: Array = vector / (np.linalg.norm(vector) or 1)
    return result


def _pressed_point(contact: Contact) -> tuple[Vec3, Array]:
    """The pressed point in the world, and the pixels from the pointer to it.

    A finger may hit something beside it. The drag keeps that gap, so that nothing jumps.
    """
    hit, view, position = contact.hit, contact.view, contact.position
    assert hit is not None
    gap = np.subtract(view.project(hit.point) or position, position)
    # By a triangle's edge the hit can lie elsewhere in the pointer's own pixel, which is no gap to keep.
    is_under = np.abs(gap).max() < 0.51 and abs(np.dot(view.ray(*position)[1], hit.normal)) > _GRAZING
    exact = PointerPlane(view, point=hit.point, normal=hit.normal).point_under(position) if is_under else None
    return (hit.point, gap) if exact is None else (exact, np.zeros(2))
