"""The plane, sphere and cylinder sensors, and their base."""

import math
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from pickframe.constants import PARALLEL, SLOP
from pickframe.gestures.gesture import on_escape
from pickframe.gestures.pointer_plane import PointerPlane
from pickframe.gestures.recognizer import Contact, contest_of
from pickframe_common import checks
from pickframe_common.fields import Field
from pickframe_common.types import Array, Quaternion, Vec2, Vec3
from pickframe_input import Device
from pickframe_renderer import quaternions

from .pointing import PointingSensor
from .sensor import Output

V = TypeVar("V")

_GRAZING = 0.1  # the sine of the angle below which half a pixel is a long way over a surface
_UNDISTORTED = 1.01  # a viewpoint's distortion below which angles look as they are
_EDGE_ON = math.sin(math.radians(10))  # any flatter, and a pixel sideways would throw a slider far along
_THINNEST = 0.005  # of its distance: a few pixels. A drum any thinner would spin wildly.


class DragSensor(PointingSensor, ABC, Generic[V]):
    """Its frame is frozen at the press, so moving the sensor's own node does not feed back into it. The next
    press starts from the frame as it is then: attach the sensor to a still parent, and route it to a child.

    The output is the change since the press, combined with `offset`. With `auto_offset`, the release stores
    the output as the new offset. Escape cancels a drag, and a cancelled drag goes back to its offset.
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
        self._view, self._frame = contest_of(contact).view, contact.view.world_matrix(contact.node)
        point, self._gap = _pressed_point(contact)
        self._pressed = np.array(PointerPlane(self._view, self._frame).to_frame(point))
        self._value = self._begin(contact.position)
        self._escape = on_escape(lambda: [contact], contest_of(contact).cancel)
        super()._activate(contact)
        self._report(self._pressed)

    def _revert(self) -> None:
        self._output(self.offset)

    def _finish(self, contact: Contact, cancelled: bool) -> None:
        self._escape.dispose()
        if self.auto_offset and not cancelled:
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
        return np.array(origin), _unit(np.array(along))

    def _on_plane(self, position: Vec2, normal: Array) -> Array | None:
        """The point under a pointer on a plane through the pressed point, in the sensor's frame."""
        point = PointerPlane(self._view, self._frame, self._pressed, normal).point_under(position + self._gap)
        return None if point is None else np.array(point)


class PlaneSensor(DragSensor[Vec3]):
    """Drags along the XY plane, turned by `axis_rotation`, and emits `translation_changed`.

    An axis is clamped where `min_position` is at most `max_position`. Equal limits on one axis make a slider.
    """

    offset = Field((0.0, 0.0, 0.0), checks.vec3)
    min_position = Field((0.0, 0.0), checks.vec2)
    max_position = Field((-1.0, -1.0), checks.vec2)
    axis_rotation = Field(quaternions.IDENTITY, checks.quaternion)

    def __init__(self, **fields: Any) -> None:
        self.translation_changed = Output[Vec3](self._outbox)
        super().__init__(**fields)

    def _begin(self, position: Vec2) -> Vec3:
        self._axes, viewpoint = quaternions.to_matrix(self.axis_rotation), self._view.current_viewpoint()
        # Whether a plane is edge-on is judged in the sensor's frame, unless the view itself distorts angles.
        is_plain = viewpoint.distortion < _UNDISTORTED or not np.linalg.det(self._frame)
        self._to_seen = seen = np.eye(3) if is_plain else viewpoint.rows @ self._frame[:3, :3]
        normal, along = _unit(self._axes[:, 2] @ np.linalg.inv(seen)), _unit(seen @ self._ray(position)[1])
        self._rail: Array | None = None
        free = [axis for axis in (0, 1) if self.min_position[axis] != self.max_position[axis]]
        if len(free) == 1 and abs(along @ normal) < _EDGE_ON:
            # Of all the planes that hold the slider's line, use the one that faces the ray.
            self._rail = _unit(seen @ self._axes[:, free[0]])
            normal = along - self._rail * (along @ self._rail)
        self._normal = normal @ seen
        return self._total(self._pressed)

    def _track(self, position: Vec2) -> tuple[Array, Vec3] | None:
        if not self._normal.any() or (point := self._on_plane(position, self._normal)) is None:
            return None
        if self._rail is not None:
            length = self._rail @ self._to_seen @ (point - self._pressed)
            point = self._pressed + np.linalg.solve(self._to_seen, self._rail * length)
        return point, self._total(point)

    def _total(self, point: Array) -> Vec3:
        total = (point - self._pressed + self.offset) @ self._axes
        for axis, (low, high) in enumerate(zip(self.min_position, self.max_position, strict=True)):
            if low <= high:
                total[axis] = min(max(total[axis], low), high)
        return checks.vec3("translation", self._axes @ total)

    def _output(self, value: Vec3) -> None:
        self.translation_changed.send(value)


class SphereSensor(DragSensor[Quaternion]):
    """A trackball about the origin, through the pressed point. It emits `rotation_changed`."""

    offset = Field(quaternions.IDENTITY, checks.quaternion)

    def __init__(self, **fields: Any) -> None:
        self.rotation_changed = Output[Quaternion](self._outbox)
        super().__init__(**fields)

    def _begin(self, position: Vec2) -> Quaternion:
        self._side = 1 if self._pressed @ self._ray(position)[1] > 0 else -1  # the press may be on the ball's far half
        return self.offset

    def _track(self, position: Vec2) -> tuple[Array, Quaternion]:
        origin, along = self._ray(position)
        nearest = origin - along * (origin @ along)
        radius, miss = float(np.linalg.norm(self._pressed)), float(np.linalg.norm(nearest))
        if miss <= radius:
            point = nearest + along * (self._side * math.sqrt(radius**2 - miss**2))
        else:
            point = nearest * (radius / miss)
        return point, quaternions.product(quaternions.arc(self._pressed, point), self.offset)

    def _output(self, value: Quaternion) -> None:
        self.rotation_changed.send(value)


class CylinderSensor(DragSensor[float]):
    """Turns about Y, itself turned by `axis_rotation`, and emits `rotation_changed`. `offset` is an angle.

    Pressed from within `disk_angle` of the axis it is a dial, and otherwise a drum. The angle can pass ±π, and
    is clamped if `min_angle` is at most `max_angle`.
    """

    offset = Field(0.0, checks.number)
    disk_angle = Field(math.pi / 12, checks.not_negative)
    min_angle = Field(0.0, checks.number)
    max_angle = Field(-1.0, checks.number)
    axis_rotation = Field(quaternions.IDENTITY, checks.quaternion)

    def __init__(self, **fields: Any) -> None:
        self.rotation_changed = Output[Quaternion](self._outbox)
        super().__init__(**fields)

    def _begin(self, position: Vec2) -> float:
        self._axes = quaternions.to_matrix(self.axis_rotation)
        origin, along = self._ray(position)
        pressed, heading = self._pressed @ self._axes, along @ self._axes
        self._is_dial = math.acos(min(abs(heading[1]), 1)) < self.disk_angle
        self._distance = math.dist(origin, self._pressed)
        self._radius = max(math.hypot(pressed[0], pressed[2]), _THINNEST * self._distance, 1e-30)
        self._far = bool(pressed[::2] @ heading[::2] > PARALLEL * self._distance)
        self._turned = 0.0
        self._last: tuple[float, float] | None = None
        self._track(position)
        return self._total()

    def _track(self, position: Vec2) -> tuple[Array, float] | None:
        found = (self._on_dial if self._is_dial else self._on_drum)(position)
        if found is None:
            return None
        point, bearing, roll = found
        if self._last is not None:
            self._turned += math.remainder(bearing - self._last[0], math.tau) + roll - self._last[1]
        self._last = bearing, roll
        return self._axes @ point, self._total()

    # These two return the track point, and its angle about Y as a bearing, which wraps, plus a roll, which does not.

    def _on_dial(self, position: Vec2) -> tuple[Array, float, float] | None:
        if (found := self._on_plane(position, self._axes[:, 1])) is None:
            return None
        point = found @ self._axes
        if math.hypot(point[0], point[2]) <= PARALLEL * self._distance:
            return None
        return point, math.atan2(point[0], point[2]), 0.0

    def _on_drum(self, position: Vec2) -> tuple[Array, float, float] | None:
        origin, along = (part @ self._axes for part in self._ray(position))
        level = math.hypot(along[0], along[2])
        if level < PARALLEL:
            return None
        bearing = math.atan2(-along[0], -along[2])
        aside = (origin[0] * math.cos(bearing) - origin[2] * math.sin(bearing)) / self._radius
        # Past the edge it rolls on, as if the pointer pulled a string wound round it.
        roll = math.asin(aside) if abs(aside) <= 1 else math.copysign(math.pi / 2 + abs(aside) - 1, aside)
        if self._far:
            roll = math.pi - roll
        point = np.array((math.sin(bearing + roll), 0, math.cos(bearing + roll))) * self._radius
        point[1] = origin[1] + along[1] * ((point - origin)[::2] @ along[::2]) / level**2
        return point, bearing, roll

    def _total(self) -> float:
        total = self._turned + self.offset
        return min(max(total, self.min_angle), self.max_angle) if self.min_angle <= self.max_angle else total

    def _output(self, value: float) -> None:
        self.rotation_changed.send(quaternions.axis_angle(self._axes[:, 1], value))


def _unit(vector: Array) -> Array:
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
