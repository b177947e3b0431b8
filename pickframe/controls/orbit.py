"""A camera that orbits, pans and zooms."""

import math

import numpy as np

from pickframe.constants import WHEEL_ZOOM
from pickframe.events.pointer import Pointer
from pickframe.gestures.drag import DragRecognizer
from pickframe.gestures.gesture import DragState, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Camera, OrthographicCamera
from pickframe.scene.cameras import eye_of
from pickframe.scene.transform import world_matrix
from pickframe.scene.views import Viewport
from pickframe_common import checks
from pickframe_common.fields import Field, optional
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_input import Button, Modifier
from pickframe_renderer import quaternions

_STEEPEST = math.radians(89)  # short of the pole, where left and right would swap


class OrbitControls(DragRecognizer):
    """Moves the camera of the view that is pressed. Attach it to the scene, and it gets what nothing else claims.

    One finger or the left button orbits `target`, a world point, about `up`. Two fingers, another button or
    shift pan, taking `target` along. A pinch or the wheel zooms towards the pointer, keeping the camera from
    `min_distance` to `max_distance` from `target`; by default, as far as its near and far planes allow. For an
    orthographic camera, the two limit its `height`. The camera stays still while anything in its view is held.
    """

    target = Field((0.0, 0.0, 0.0), checks.vec3)
    up = Field((0.0, 1.0, 0.0), checks.direction)
    min_distance = Field[float | None](None, optional(checks.positive))
    max_distance = Field[float | None](None, optional(checks.positive))

    _moves_camera = True
    _ranges = (("min_distance", "max_distance"),)

    def wants(self, contact: Contact) -> bool:
        return contact.button in (Button.LEFT, Button.MIDDLE, Button.RIGHT)

    def _begin_drag(self, gesture: Gesture) -> DragState:
        return _OrbitDrag(self, gesture)

    def _wheel(self, pointer: Pointer, notches: Vec2) -> bool:
        point = self._under(pointer.view, pointer.position, pointer.hit.point if pointer.hit else None)
        self._zoom(pointer.view.camera, point, WHEEL_ZOOM ** -notches[1])
        return True

    def _under(self, view: Viewport, position: Vec2, level: Vec3 | None = None) -> Array:
        """The world point at a position, as far off as `level` is, or the target."""
        origin, along = np.array(view.ray(*position))
        eye = eye_of(view.camera)
        back = np.array(eye.axes[2])
        depth = float(np.subtract(eye.position, level or self.target) @ back)
        if depth <= 0:
            depth = math.dist(eye.position, self.target) or 1
        point: Array = origin - along * depth / (along @ back)
        return point

    def _orbit(self, view: Viewport, shift: complex) -> None:
        """A drag across the view's height is half a turn. The camera turns rigidly, so it need not face `target`."""
        eye = eye_of(view.camera)
        right, up, back = np.array(eye.axes)
        angles = shift * math.pi * view.pixel_ratio / max(view.current_viewpoint().height, 1)
        elevation = math.asin(min(max(back @ self.up, -1), 1))
        rise = min(max(elevation + angles.imag, min(-_STEEPEST, elevation)), max(_STEEPEST, elevation)) - elevation
        level = np.cross(self.up, back)
        pitch = quaternions.axis_angle(level if level @ level > 1e-12 else right, -rise)
        turn = quaternions.to_matrix(quaternions.product(quaternions.axis_angle(self.up, -angles.real), pitch))
        position = turn @ np.subtract(eye.position, self.target) + self.target
        _move(view.camera, position - eye.position)
        reach = math.dist(position, self.target) or 1
        view.camera.look_at(position - turn @ back * reach, turn @ up)

    def _pan(self, view: Viewport, to: Vec2, shift: complex) -> None:
        offset = self._under(view, (to[0] - shift.real, to[1] - shift.imag)) - self._under(view, to)
        _move(view.camera, offset)
        self.target = self.target + offset

    def _zoom(self, camera: Camera, point: Array, factor: float) -> None:
        """Make things `factor` times as large, with `point` staying where it is on the screen."""
        eye = eye_of(camera)
        if isinstance(camera, OrthographicCamera):
            least, most = min(self.min_distance or 1e-9, camera.height), max(self.max_distance or 1e15, camera.height)
            height = min(max(camera.height / factor, least), most)
            offset = (point - eye.position) * (1 - height / camera.height)
            offset -= np.multiply(eye.axes[2], offset @ eye.axes[2])
            camera.height, self.target = height, self.target + offset
        else:
            distance = math.dist(eye.position, self.target) or camera.near
            nearest, farthest = self.min_distance or 2 * camera.near, self.max_distance or camera.far / 2
            most = min(distance / nearest, math.dist(eye.position, point) / (2 * camera.near))
            share = 1 - 1 / min(max(factor, min(distance / farthest, 1)), max(most, 1))
            offset = (point - eye.position) * share
            self.target = self.target + (point - self.target) * share
        _move(camera, offset)


class _OrbitDrag(DragState):
    """Gives the camera each step of a gesture."""

    def __init__(self, controls: OrbitControls, gesture: Gesture) -> None:
        self._controls = controls
        self._gesture = gesture
        self.reanchor()

    def reanchor(self) -> None:
        self._translation, self._scale = self._gesture.translation, self._gesture.scale

    def follow(self) -> None:
        controls, gesture, view = self._controls, self._gesture, self._gesture.view
        shift, factor = gesture.translation - self._translation, gesture.scale / self._scale
        self.reanchor()
        if len(gesture.fingers) == 1 and gesture.button is Button.LEFT and Modifier.SHIFT not in gesture.modifiers:
            controls._orbit(view, shift)  # noqa: SLF001
        else:
            controls._pan(view, gesture.pivot, shift)  # noqa: SLF001
            controls._zoom(view.camera, controls._under(view, gesture.pivot), factor)  # noqa: SLF001


def _move(camera: Camera, offset: Vec3 | Array) -> None:
    """Shift a camera by a world vector."""
    if camera.parent is not None:
        offset = np.linalg.pinv(world_matrix(camera.parent, turned=False)[:3, :3]) @ offset
    camera.translation = np.add(camera.translation, offset)
