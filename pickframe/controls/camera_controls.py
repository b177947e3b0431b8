"""`OrbitControls` and `PanZoomControls`: their fields, the input that they take, and `fly_to`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from pickframe.animating.playing import Playing
from pickframe.constants import WHEEL_ZOOM
from pickframe.gestures.drag import DragOptions, DragRecognizer
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Camera, MatrixCamera, Node, Scene, ScreenCamera
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import PointerEvent
from pickframe.scene.nodes.cameras import eye_of
from pickframe.scene.nodes.scene import first_viewer
from pickframe.scene.view import View
from pickframe.scene.viewports import Viewport
from pickframe_common import checks
from pickframe_common.fields import Affects, Field, instance_of, optional
from pickframe_common.types import Vec3
from pickframe_input import Button, Device, Modifier

from .camera_drag import CameraDrag, Turn
from .camera_flight import plan_flight
from .camera_limits import CameraHistory, Corners, corners
from .camera_move import CameraMove, middle_of
from .ray_casts import anchor_under
from .scene_bounds import SceneBounds, Sphere
from .view_space import SCREEN, PanPlane, ViewSpace, ground_normal, plane_across
from .wheel import notches_of

_ON_POLE = 1 - 1e-9  # the least cosine at which a camera looks along `up`, so that every roll is as upright as another


class CameraControls(DragRecognizer):
    """In a pan, a pinch or a turn of the wheel, the touched surface stays under the pointer. A zoom stops outside it.

    - `pan` and `zoom` each allow one power. A press or a wheel that is then of no use is left to others.
    - `min_distance` and `max_distance` limit the distance to the target, or an orthographic camera's `height`.
      By default the camera goes only so far that zooming out shows the whole scene, at a size that can be hit.
    - By default, every move leaves 24 pixels of the scene's bounds in view, or all of them if they are smaller. A pan
      or a zoom in leaves more, unless it holds a surface that is in view. A scene that is empty, of unknown size or
      out of view already sets no such limit.
    - `bounds` replaces that limit with a low and a high world corner for the target. Infinite ones lift it.
    - `inertia` lets a thrown view glide on, until a press or the wheel in that view.

    The camera waits while one of its `devices` holds anything in its view. Outside a limit, it can only come closer.
    Escape puts a dragged camera back, as does a touch that proves to be a palm.
    """

    pan = Field(True, checks.flag)
    zoom = Field(True, checks.flag)
    min_distance = Field[float | None](None, optional(checks.positive))
    max_distance = Field[float | None](None, optional(checks.positive))
    bounds = Field[Corners | None](None, optional(corners))
    inertia = Field(False, checks.flag)

    moves_camera = True
    _ranges: ClassVar[tuple[tuple[str, str], ...]] = (("min_distance", "max_distance"),)

    @property
    def may_scale(self) -> bool:  # type: ignore[override]
        return self.zoom

    def fly_to(self, node: Node | None = None, seconds: float = 0.5, view: View | None = None) -> Playing:
        """Move smoothly, without turning, until `node` or else the whole scene fills the view. The target goes along.

        It keeps to `min_distance`, `max_distance` and `bounds`. It is a tween of the camera, which the user's next
        move stops. `view` is by default the first that looks through the scene's camera. A node with no `bounds`, such
        as one whose positions are a `GpuArray`, has its origin brought to the middle, with no zoom.
        """
        seconds, shown = checks.not_negative("seconds", seconds), self._view_for(view)
        space, history = ViewSpace(shown), self._history_of(shown)
        scene = history.bounds.of(shown)
        start = self._get_target() or middle_of(space, self._pan_plane(space, history), scene)
        low, high = _box_to_frame(node, shown, history.bounds) or (start, start)
        middle = np.add(low, high) / 2
        centre = checks.vec3("centre", middle.clip(*self.bounds) if self.bounds else middle)
        goal = Sphere(centre, math.dist(low, high) / 2 + math.dist(centre, middle))
        # With no target, a distance counts from the surface, which may be a radius nearer than the centre.
        relief = goal.radius if space.viewpoint.perspective and not self._get_target() else 0.0
        least = self.min_distance and self.min_distance + relief
        fields, easing = plan_flight(space, goal, start, least, self.max_distance)
        self.stop_flings()
        following = self._get_target() and shown.start_tween(self, seconds, easing, {"target": centre})
        flight: Playing = shown.start_tween(shown.camera, seconds, easing, fields)
        if following:
            flight.finished.subscribe(on_completed=following.stop)
        return flight

    def wants(self, contact: Contact) -> bool:
        if contact.button not in (Button.LEFT, Button.MIDDLE, Button.RIGHT):
            return False
        return self._uses_alone(contact) or (contact.device is Device.TOUCH and (self.pan or self.zoom))

    def drag_options(self, contact: Contact) -> DragOptions:
        return DragOptions(fingers=1 if self._uses_alone(contact) else 2)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        self._check_camera(gesture.view.camera)
        return CameraDrag(gesture, self, self._moving, self._turn_for)

    def wheel(self, event: PointerEvent) -> bool:
        notches, view = notches_of(event), cast("Viewport", event.view)
        if not (self.zoom and notches[1]):
            return False
        with self._moving(view) as move:
            anchor, aim = anchor_under(move.space, event.position, event.hit), move.space.offset_at(event.position)
            depth = anchor and move.space.of_world(anchor.point)[1]
            move.held = [anchor.point] if anchor else []
            move.zoom(aim, WHEEL_ZOOM ** -notches[1], depth, bool(anchor and anchor.is_clear))
        return True

    def _uses_alone(self, contact: Contact) -> bool:
        """Whether one pointer would do anything."""
        return self.pan

    def _turn_for(self, gesture: Gesture) -> Turn | None:
        """How the gesture orbits as it stands, or None if it pans."""
        return None

    def _get_target(self) -> Vec3 | None:
        return None

    def _set_target(self, target: Vec3) -> None:
        """Keep the target that a move has given back."""

    def _pan_plane(self, space: ViewSpace, history: CameraHistory) -> PanPlane:
        return SCREEN

    def _check_node(self, node: Node) -> None:
        if isinstance(root := lineage(node)[-1], Scene):
            self._check_camera(root.camera)

    def _check_camera(self, camera: Camera) -> None:
        if isinstance(camera, ScreenCamera):
            raise TypeError(f"{type(self).__name__} cannot move {camera!r}, whose unit is a pixel: use a ScrollView")
        if isinstance(camera, MatrixCamera):
            raise TypeError(
                f"{type(self).__name__} cannot move {camera!r}, which its host places: "
                "move the host's camera from drag events instead"
            )

    @contextmanager
    def _moving(self, view: Viewport) -> Iterator[CameraMove]:
        self._check_camera(view.camera)
        history = self._history_of(view)
        space, distances = ViewSpace(view), (self.min_distance, self.max_distance)
        plane = self._pan_plane(space, history)
        move = CameraMove(space, history, self._get_target(), plane, self.pan, distances, self.bounds)
        yield move
        if target := move.finish():
            self._set_target(target)

    def _view_for(self, view: View | None) -> Viewport:
        root = self.node and lineage(self.node)[-1]
        if not (isinstance(root, Scene) and (first := first_viewer(root))):
            raise RuntimeError("fly_to needs controls that are attached to a scene in an App; or use camera.frame")
        shown = cast("Viewport", first if view is None else instance_of(View)("view", view))
        if shown.scene is not root:
            raise ValueError("view must show the scene that the controls are attached to")
        shown.tree.guard.refuse_stranger(self)
        self._check_camera(shown.camera)
        return shown

    def _history_of(self, view: Viewport) -> CameraHistory:
        return self._histories.get(view) or self._histories.setdefault(view, CameraHistory())

    @cached_property
    def _histories(self) -> WeakKeyDictionary[Viewport, CameraHistory]:
        return WeakKeyDictionary()


def _box_to_frame(node: Node | None, view: Viewport, scene: SceneBounds) -> Corners | None:
    if node is None:
        scene_box = scene.exact_box(view)
        return view.scene.bounds if scene_box is None else (tuple(scene_box[:3]), tuple(scene_box[3:]))
    if not view.tree.contains(instance_of(Node)("node", node)):
        raise ValueError(f"{node!r} is not in the scene that the controls are attached to")
    return node.bounds or (node.local_to_world((0, 0, 0)),) * 2


class PanZoomControls(CameraControls):
    """Moves the camera of the view that is pressed over a plot or a map, and never turns it. Attach it to the scene.

    A finger or a mouse button pans, and a pinch or the wheel zooms. Its target is what is in the middle of the view.
    `plane` is the world normal of the ground to pan along. None pans along a flat scene, or else across the screen.
    """

    plane = Field[Vec3 | None](None, optional(checks.direction))

    def _pan_plane(self, space: ViewSpace, history: CameraHistory) -> PanPlane:
        if self.plane is None and history.bounds.of(space.view):
            return plane_across(space, ground_normal(space, history.bounds.sides))
        return plane_across(space, self.plane)


def _polar(field: str, value: Any) -> float:
    if not 0 <= (angle := checks.number(field, value)) <= math.pi:
        raise ValueError(f"{field} must be from 0 to π radians, not {value}")
    return angle


def _pivot(field: str, value: Any) -> str:
    return checks.choice(field, value, {name: name for name in ("target", "pointer")})


class OrbitControls(CameraControls):
    """Moves the camera of the view that is pressed. Attach it to the scene, and it gets what nothing else claims.

    One finger or the left button orbits `target`, a world point, about `up`, unless `rotate` is False. Two fingers,
    another button or shift pan, taking `target` along. A pinch or the wheel zooms towards the pointer.
    `min_polar` and `max_polar` limit the angle from `up` to the camera, in radians. It stays a degree from the poles.
    With `pivot="pointer"`, an orbit that starts on a surface turns about the pressed point, and takes `target` round.
    A new `up` becomes that of the scene's camera, which is rolled upright.
    """

    target = Field((0.0, 0.0, 0.0), checks.vec3, Affects.NEITHER)
    up = Field((0.0, 1.0, 0.0), checks.direction)
    pivot = Field("target", _pivot)
    rotate = Field(True, checks.flag)
    min_polar = Field(0.0, _polar)
    max_polar = Field(math.pi, _polar)

    _ranges = (("min_distance", "max_distance"), ("min_polar", "max_polar"))
    _given_up = up.default

    def _changed(self, affects: int = Affects.HITS) -> None:
        super()._changed(affects)
        if self.up != self._given_up and self.node and isinstance(root := lineage(self.node)[-1], Scene):
            camera, eye = root.camera, eye_of(root.camera)
            is_free = not isinstance(camera, ScreenCamera | MatrixCamera)
            if is_free and camera.up != self.up and abs(np.dot(eye.axes[2], self.up)) < _ON_POLE:
                camera.look_at(np.subtract(eye.position, eye.axes[2]), self.up)
            camera.up = self._given_up = self.up

    def _uses_alone(self, contact: Contact) -> bool:
        return self.rotate if _asks_to_orbit(contact.button, contact.modifiers) else self.pan

    def _turn_for(self, gesture: Gesture) -> Turn | None:
        # With nothing else for them to do, several fingers orbit like one.
        is_alone = len(gesture.fingers) == 1 or not (self.pan or self.zoom)
        return self._orbit if is_alone and _asks_to_orbit(gesture.button, gesture.modifiers) else None

    def _orbit(self, move: CameraMove, shift: complex, pivot: Vec3 | None) -> None:
        if self.rotate:
            move.orbit(shift, self.up, (self.min_polar, self.max_polar), pivot)

    def _get_target(self) -> Vec3:
        return self.target

    def _set_target(self, target: Vec3) -> None:
        self.target = target


def _asks_to_orbit(button: Button, modifiers: frozenset[Modifier]) -> bool:
    return button is Button.LEFT and Modifier.SHIFT not in modifiers
