"""What the camera controls share, and `PanZoomControls`, which adds nothing that turns."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import ClassVar, cast
from weakref import WeakKeyDictionary

from pickframe.constants import WHEEL_ZOOM
from pickframe.gestures.drag import DragRecognizer, notches_of
from pickframe.gestures.drag_claim import Conditions
from pickframe.gestures.gesture import DragState, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Camera, MatrixCamera, Node, Scene, ScreenCamera
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import PointerEvent
from pickframe.scene.viewports import Viewport
from pickframe_common import checks
from pickframe_common.fields import Field, optional
from pickframe_common.types import Vec3
from pickframe_input import Button, Device

from .camera_drag import CameraDrag, CameraHooks, Turn
from .camera_limits import Home
from .camera_move import CameraMove
from .inertia import Flings
from .pan_plane import SCREEN, PanPlane, ground_normal, plane_across
from .surfaces import anchor_under
from .view_space import ViewSpace


class _RefusedDrag(DragState):
    """Moves nothing, and says why at its first step, not at every one."""

    def __init__(self, error: Exception) -> None:
        self._errors = [error]

    def follow(self) -> None:
        if self._errors:
            raise self._errors.pop()


class CameraControls(DragRecognizer):
    """In a pan, a pinch or a turn of the wheel, the touched surface stays under the pointer. A zoom stops outside it.

    - `pan` and `zoom` each allow one power. A press or a wheel that is then of no use is left to others.
    - `min_distance` and `max_distance` limit the distance to the target, or an orthographic camera's `height`.
      By default the camera goes only so far that zooming out shows the whole scene, at a size that can be hit.
    - `inertia` lets a thrown view glide on, until a press or the wheel in that view.

    The camera stays still while anything in its view is held. One that is outside a limit can only come closer.
    """

    pan = Field(True, checks.flag)
    zoom = Field(True, checks.flag)
    min_distance = Field[float | None](None, optional(checks.positive))
    max_distance = Field[float | None](None, optional(checks.positive))
    inertia = Field(False, checks.flag)

    _moves_camera = True
    _ranges: ClassVar[tuple[tuple[str, str], ...]] = (("min_distance", "max_distance"),)

    def wants(self, contact: Contact) -> bool:
        if contact.button not in (Button.LEFT, Button.MIDDLE, Button.RIGHT):
            return False
        return self._uses_alone(contact) or (contact.device is Device.TOUCH and (self.pan or self.zoom))

    def _uses_alone(self, contact: Contact) -> bool:
        """Whether one pointer would do anything."""
        return self.pan

    def _turn_for(self, gesture: Gesture) -> Turn | None:
        return None

    def _get_target(self) -> Vec3 | None:
        return None

    def _set_target(self, target: Vec3) -> None:
        """Keep the target that a move has given back."""

    def _pan_plane(self, space: ViewSpace, home: Home) -> PanPlane:
        return SCREEN

    def _conditions(self, contact: Contact) -> Conditions:
        return Conditions(fingers=1 if self._uses_alone(contact) else 2, scales=self.zoom, moves_camera=True)

    def _check_node(self, node: Node) -> None:
        if isinstance(root := lineage(node)[-1], Scene) and isinstance(root.camera, MatrixCamera | ScreenCamera):
            raise self._refusal(root.camera)

    def _refusal(self, camera: Camera) -> TypeError:
        if isinstance(camera, ScreenCamera):
            return TypeError(f"{type(self).__name__} cannot move {camera!r}, whose unit is a pixel: use a ScrollView")
        return TypeError(
            f"{type(self).__name__} cannot move {camera!r}, which its host places: "
            "move the host's camera from drag events instead"
        )

    def _begin_drag(self, gesture: Gesture) -> DragState:
        if isinstance(camera := gesture.view.camera, MatrixCamera | ScreenCamera):
            return _RefusedDrag(self._refusal(camera))
        return CameraDrag(self, CameraHooks(self._moving, self._turn_for, self._flings), gesture)

    def wheel(self, event: PointerEvent) -> bool:
        notches, view = notches_of(event), cast("Viewport", event.view)
        if not (self.zoom and notches[1]):
            return False
        with self._moving(view) as move:
            space = move.space
            anchor = anchor_under(space, event.position, event.hit)
            depth = anchor and space.of_world(anchor.point)[1]
            move.zoom(
                space.offset_at(event.position), WHEEL_ZOOM ** -notches[1], depth, bool(anchor and anchor.is_clear)
            )
        return True

    def _stop(self) -> None:
        super()._stop()
        self._flings.stop()

    @contextmanager
    def _moving(self, view: Viewport) -> Iterator[CameraMove]:
        if isinstance(view.camera, MatrixCamera | ScreenCamera):
            raise self._refusal(view.camera)
        home = self._homes.get(view) or self._homes.setdefault(view, Home())
        space = ViewSpace(view)
        yield (move := CameraMove(self, space, home, self._get_target(), self._pan_plane(space, home)))
        if target := move.finish():
            self._set_target(target)

    @cached_property
    def _homes(self) -> WeakKeyDictionary[Viewport, Home]:
        return WeakKeyDictionary()

    @cached_property
    def _flings(self) -> Flings:
        return Flings()


class PanZoomControls(CameraControls):
    """Moves the camera of the view that is pressed over a plot or a map, and never turns it. Attach it to the scene.

    A finger or a mouse button pans, and a pinch or the wheel zooms. Its target is what is in the middle of the view.
    `plane` is the world normal of the ground to pan along. None pans along a flat scene, or else across the screen.
    """

    plane = Field[Vec3 | None](None, optional(checks.direction))

    def _pan_plane(self, space: ViewSpace, home: Home) -> PanPlane:
        if self.plane is None and home.bounds.of(space.view):
            return plane_across(space, ground_normal(space, home.bounds.sides))
        return plane_across(space, self.plane)
