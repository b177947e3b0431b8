"""The base of the plane, sphere and cylinder sensors."""

import math
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from pickframe.constants import PARALLEL, SLOP
from pickframe.gestures.recognizer import Contact, contest_of
from pickframe.gestures.tap import Tap
from pickframe.scene.view import View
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
    def _begin(self, pressed: Array, origin: Array, along: Array) -> V:
        """Start at the pressed point, with the ray that pressed it, in the sensor's frame. Gives the first value."""

    @abstractmethod
    def _track(self, origin: Array, along: Array) -> tuple[Array, V] | None:
        """The track point and the value for a ray, or None to keep the last."""

    @abstractmethod
    def _output(self, value: V) -> None: ...

    def pointer_move(self, contact: Contact) -> None:
        if contact is not self._owner:
            return
        if math.dist(contact.start, contact.position) > SLOP[Device.MOUSE]:  # it has no slop, so this is a drag already
            for rival in contact.rivals:
                if isinstance(rival.recognizer, Tap):
                    rival.reject()
        # Moves that were merged in the queue count too, or a quick spin of a dial would lose whole turns.
        tracked = [self._track(*self._ray(contact.view, position)) for position in contact.moves]
        if last := next(filter(None, reversed(tracked)), None):
            point, self._value = last
            self._report(point)

    def _activate(self, contact: Contact) -> None:
        frame = self._frame(contact.view)
        self._origin, self._inverse = frame[:3, 3], np.linalg.pinv(frame[:3, :3])
        viewpoint = contest_of(contact).pointer.view.current_viewpoint()
        self._sees_behind = viewpoint.near < 0
        # Whether a plane is edge-on is judged in the sensor's frame, unless the view itself distorts angles.
        is_plain = viewpoint.distortion < _UNDISTORTED or not np.linalg.det(frame)
        self._to_seen: Array = np.eye(3) if is_plain else viewpoint.rows @ frame[:3, :3]
        point, self._gap = _pressed_point(contact, self._sees_behind)
        pressed = self._inverse @ (point - self._origin)
        self._value = self._begin(pressed, *self._ray(contact.view, contact.position))
        super()._activate(contact)
        self._report(pressed)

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

    def _ray(self, view: View, position: Vec2) -> tuple[Array, Array]:
        origin, along = view.ray(*(position + self._gap))
        heading = self._inverse @ along
        return self._inverse @ (origin - self._origin), heading / (np.linalg.norm(heading) or 1)


def _pressed_point(contact: Contact, sees_behind: bool) -> tuple[Array, Array]:
    """The pressed point in the world, and the pixels from the pointer to it.

    A finger may hit something beside it. The drag keeps that gap, so that nothing jumps.
    """
    hit = contact.hit
    assert hit is not None
    point, normal = np.array(hit.point), np.array(hit.normal)
    gap = np.subtract(contact.view.project(point) or contact.position, contact.position)
    origin, along = map(np.array, contact.view.ray(*contact.position))
    # By a triangle's edge the hit can lie elsewhere in the pointer's own pixel, which is no gap to keep.
    is_under = np.abs(gap).max() < 0.51 and abs(along @ normal) > _GRAZING
    exact = crossing(origin, along, point, normal, sees_behind) if is_under else None
    return (point, gap) if exact is None else (exact, np.zeros(2))


def crossing(origin: Array, along: Array, point: Array, normal: Array, sees_behind: bool) -> Array | None:
    """Where a ray meets the plane through `point`, or None if it runs along it or meets it behind the eye.

    An orthographic camera with a negative `near` also `sees_behind` its eye.
    """
    slope = along @ normal
    if abs(slope) < PARALLEL or ((distance := (point - origin) @ normal / slope) < 0 and not sees_behind):
        return None
    found: Array = origin + distance * along
    return found
