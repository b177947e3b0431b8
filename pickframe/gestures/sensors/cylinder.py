"""The CylinderSensor."""

import math
from typing import Any

import numpy as np

from pickframe.constants import PARALLEL
from pickframe_common import checks
from pickframe_common.fields import Field
from pickframe_common.types import Array, Quaternion, Vec2
from pickframe_renderer import quaternions

from .dragging import DragSensor
from .sensor import Output

_THINNEST = 0.005  # of its distance: a few pixels. A drum any thinner would spin wildly.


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
