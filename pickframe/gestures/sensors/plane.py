"""The PlaneSensor."""

import math
from typing import Any

import numpy as np

from pickframe_common import checks
from pickframe_common.fields import Field
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer import quaternions

from .dragging import DragSensor, unit
from .sensor import Output

_EDGE_ON = math.sin(math.radians(10))  # any flatter, and a pixel sideways would throw a slider far along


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
        self._axes, seen = quaternions.to_matrix(self.axis_rotation), self._to_seen
        normal, along = unit(self._axes[:, 2] @ np.linalg.inv(seen)), unit(seen @ self._ray(position)[1])
        self._rail: Array | None = None
        free = [axis for axis in (0, 1) if self.min_position[axis] != self.max_position[axis]]
        if len(free) == 1 and abs(along @ normal) < _EDGE_ON:
            # Of all the planes that hold the slider's line, use the one that faces the ray.
            self._rail = unit(seen @ self._axes[:, free[0]])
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
