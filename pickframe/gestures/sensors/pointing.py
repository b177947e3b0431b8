"""The base of the sensors that a pointer works, and the TouchSensor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from reactivex import Observable

from pickframe.events.pointer import Pointer
from pickframe.scene.cameras import eye_of
from pickframe.scene.transform import world_matrix
from pickframe_common import checks
from pickframe_common.types import Array, Vec2, Vec3

from .sensor import Output, Sensor, Switch


class PointingSensor(Sensor):
    """One pointer owns it at a time, from a press of the left button or a touch to its release."""

    _needs_hover = True

    def __init__(self, **fields: Any) -> None:
        self._is_over = Switch(self._outbox)
        self._over: set[Pointer] = set()
        self._owner: Pointer | None = None
        super().__init__(**fields)

    @property
    def is_over(self) -> Observable[bool]:
        """Whether its owner is over its geometry, or while it has none, whether any pointer is."""
        return self._is_over

    def _stop(self) -> None:
        self._over.clear()
        self._deactivate(cancelled=True)
        self._report_over()

    def _frame(self, pointer: Pointer) -> Array:
        """The matrix from the sensor's frame to the world, in the pointer's view."""
        assert self._node is not None
        return world_matrix(self._node, eye_of(pointer.view.camera))

    def _report_over(self) -> None:
        self._is_over.set(self._owner in self._over if self._owner else bool(self._over))

    def _activate(self, pointer: Pointer) -> None:
        self._owner = pointer
        self._is_active.set(True)

    def _deactivate(self, cancelled: bool) -> None:
        owner, self._owner = self._owner, None
        if owner is not None:
            self._is_active.set(False)
            self._finish(owner, cancelled)
            self._report_over()

    def _touched(self, pointer: Pointer) -> None:
        """The pointer has moved over the geometry."""

    def _dragged(self, pointer: Pointer, passed: Sequence[Vec2]) -> None:
        """The owner has moved, anywhere, by way of the positions `passed`."""

    def _finish(self, pointer: Pointer, cancelled: bool) -> None:
        """The owner has let go."""


class TouchSensor(PointingSensor):
    """A button. `touch_time` needs a press and a release over its geometry, and the pointer may stray between.

    `hit_point_changed` and `hit_normal_changed` are in the sensor's frame; `hit_tex_coord_changed` is the hit's `uv`.
    """

    def __init__(self, **fields: Any) -> None:
        self.hit_point_changed = Output[Vec3](self._outbox)
        self.hit_normal_changed = Output[Vec3](self._outbox)
        self.hit_tex_coord_changed = Output[Vec2](self._outbox)
        self.touch_time = Output[float](self._outbox)
        super().__init__(**fields)

    def _touched(self, pointer: Pointer) -> None:
        hit, frame = pointer.hit, self._frame(pointer)
        assert hit is not None
        normal = frame[:3, :3].T @ hit.normal
        if not normal.any():
            return
        self.hit_point_changed.send(checks.vec3("point", np.linalg.pinv(frame[:3, :3]) @ (hit.point - frame[:3, 3])))
        # A subscriber may disable the sensor at any step.
        if self._over:
            self.hit_normal_changed.send(checks.direction("normal", normal))
        if self._over and hit.uv is not None:
            self.hit_tex_coord_changed.send(hit.uv)

    def _finish(self, pointer: Pointer, cancelled: bool) -> None:
        if not cancelled and pointer in self._over:
            self.touch_time.send(pointer.time)
