"""The SphereSensor."""

import math
from typing import Any

import numpy as np

from pickframe_common import checks
from pickframe_common.fields import Field
from pickframe_common.types import Array, Quaternion, Vec2
from pickframe_renderer import quaternions

from .dragging import DragSensor
from .sensor import Output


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
