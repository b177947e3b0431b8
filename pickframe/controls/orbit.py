"""A camera that orbits, pans and zooms."""

import math
from typing import Any

from pickframe.gestures.gesture import Gesture
from pickframe.gestures.recognizer import Contact
from pickframe_common import checks
from pickframe_common.fields import Affects, Field
from pickframe_common.types import Vec3
from pickframe_input import Button, Modifier

from .camera_controls import CameraControls
from .camera_drag import Turn
from .camera_move import CameraMove


def _polar(field: str, value: Any) -> float:
    if not 0 <= (angle := checks.number(field, value)) <= math.pi:
        raise ValueError(f"{field} must be from 0 to π radians, not {value}")
    return angle


class OrbitControls(CameraControls):
    """Moves the camera of the view that is pressed. Attach it to the scene, and it gets what nothing else claims.

    One finger or the left button orbits `target`, a world point, about `up`, unless `rotate` is False. Two fingers,
    another button or shift pan, taking `target` along. A pinch or the wheel zooms towards the pointer.
    `min_polar` and `max_polar` limit the angle from `up` to the camera, in radians. It stays a degree from the poles.
    """

    target = Field((0.0, 0.0, 0.0), checks.vec3, Affects.NEITHER)
    up = Field((0.0, 1.0, 0.0), checks.direction)
    rotate = Field(True, checks.flag)
    min_polar = Field(0.0, _polar)
    max_polar = Field(math.pi, _polar)

    _ranges = (("min_distance", "max_distance"), ("min_polar", "max_polar"))

    def _uses_alone(self, contact: Contact) -> bool:
        return self.rotate if _asks_to_orbit(contact.button, contact.modifiers) else self.pan

    def _turn_for(self, gesture: Gesture) -> Turn | None:
        # With nothing else for them to do, several fingers orbit like one.
        is_alone = len(gesture.fingers) == 1 or not (self.pan or self.zoom)
        return self._orbit if is_alone and _asks_to_orbit(gesture.button, gesture.modifiers) else None

    def _orbit(self, move: CameraMove, shift: complex) -> None:
        if self.rotate:
            move.orbit(shift, self.up, (self.min_polar, self.max_polar))

    def _get_target(self) -> Vec3:
        return self.target

    def _set_target(self, target: Vec3) -> None:
        self.target = target


def _asks_to_orbit(button: Button, modifiers: frozenset[Modifier]) -> bool:
    return button is Button.LEFT and Modifier.SHIFT not in modifiers
