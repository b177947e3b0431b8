"""The fingers and pens that no node takes: one is pygfx's mouse, and two work its controller."""

import logging
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
import pygfx as gfx

from pickframe.app import App
from pickframe.constants import JOIN_TIME
from pickframe.events.paths import is_heard, path_of
from pickframe.gestures.drag import DragRecognizer
from pickframe.gestures.gesture import DragHandler, Gesture
from pickframe.gestures.recognizer import Contact
from pickframe.scene.events import Event, EventType, PointerEvent
from pickframe_common.types import Vec2
from pickframe_input import Device

from .controllers import CURE, can_pinch, controller_of, pinch, settle
from .hits import PygfxHit
from .host_input import Aim, HostInput
from .last_frame import Part, Picture
from .tolerance import objects_near, responds

_log = logging.getLogger("pickframe")


class HostDrag(DragRecognizer):
    """Competes last for each press. pygfx hears of one once it is known to be a tap, a hold or a one-finger drag."""

    drags_node = False
    moves_camera = True

    def __init__(self, app: App, renderer: gfx.WgpuRenderer, picture: Picture, mouse: HostInput) -> None:
        super().__init__(devices=(Device.TOUCH, Device.PEN))
        self._app, self._renderer, self._picture, self._mouse = app, renderer, picture, mouse
        self._aims = WeakKeyDictionary[Contact, Aim]()
        self._has_warned = False
        self._landed: object = None  # the pointer and button of the last `pointer_down`
        self._taps = WeakValueDictionary[object, Contact]()  # the presses that pygfx hears of if they click
        self._held: Contact | None = None  # that pygfx has heard of, though it is not yet a drag
        app.events.subscribe(self._on_event)

    @property
    def may_scale(self) -> bool:  # type: ignore[override]
        return any(can_pinch(controller_of(self._renderer, part)) for part in self._picture.parts)

    def wants(self, contact: Contact) -> bool:
        return self._mouse.is_on

    def pointer_down(self, contact: Contact) -> None:
        self._aims[contact] = self._aim(contact)  # now, while the picture is the one that was pressed
        self._taps[press := self._landed] = contact
        self._end_hold(self._held)  # or a resting thumb would keep the mouse from every other finger
        if is_heard(EventType.POINTER_DOWN, path_of(contact.target, contact.instance)[:-1]):
            contact.reject()  # the node holds it
            return
        contact.after(JOIN_TIME, lambda: self._begin_hold(contact, press))
        super().pointer_down(contact)

    def pointer_move(self, contact: Contact) -> None:
        super().pointer_move(contact)
        if contact is self._held:
            x, y = (np.subtract(contact.position, contact.start) + self._aims[contact].position).tolist()
            self._mouse.move(contact, (x, y), contact.modifiers)

    def pointer_up(self, contact: Contact) -> None:
        self._end_hold(contact)
        super().pointer_up(contact)

    def lost(self, contact: Contact) -> None:
        self._end_hold(contact)
        super().lost(contact)

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        return _Handler(gesture, self, self._mouse)

    def press(self, contact: Contact) -> Aim:
        """Press pygfx's mouse where a contact landed. If a hold has done so, its moves count from there again."""
        aim = self._aims[contact]
        if contact is self._held:
            self._held, self._mouse.position = None, aim.position
        else:
            self._mouse.approach(aim.position, contact.modifiers)
            self._mouse.press(contact, aim, contact.button, contact.modifiers)
        return aim

    def part_under(self, contact: Contact) -> Part | None:
        """The topmost of pygfx's views where a contact landed. Its own view may be an overlay."""
        parts = [part for part in reversed(self._picture.parts) if part.view.covers(*contact.start)]
        return next((part for part in parts if controller_of(self._renderer, part)), None)

    def take_controller(self, part: Part) -> gfx.PanZoomController | None:
        """A view's controller, with its own motion ended, if fingers can work it."""
        settle(self._renderer)
        if can_pinch(controller := controller_of(self._renderer, part)):
            return controller
        if not self._has_warned:
            self._has_warned = True
            _log.warning("two fingers cannot work this %s: %s", type(controller).__name__, CURE)
        return None

    def move_camera(self, part: Part, controller: gfx.Controller, before: Vec2, after: Vec2, scale: float) -> None:
        if controller.enabled:
            with controller.pause():  # which ends a drag of its own, as that would put its saved camera back
                pinch(controller, part.camera, part.rect or self._renderer.rect, before, after, scale)
            self._picture.is_host_ahead = True
            self._renderer.request_draw()

    def _on_event(self, event: Event) -> None:
        """A tap is pygfx's by the same rules that make it a click, whichever nodes hear that."""
        if not isinstance(event, PointerEvent):
            return
        press = event.device, event.pointer, event.button
        if event.type is EventType.POINTER_DOWN:
            self._landed = press
            self._taps.pop(press, None)
        elif event.type is EventType.CLICK and (contact := self._taps.pop(press, None)):
            aim = self.press(contact)
            self._mouse.show_press()
            self._mouse.release(contact, aim, contact.button, contact.modifiers)

    def _begin_hold(self, contact: Contact, press: object) -> None:
        """A lone finger that has rested, and that no node may yet drag, is a button held down."""
        is_free = not contact.has_won and all(rival.recognizer.is_tap for rival in contact.rivals)
        if is_free and self.contacts == (contact,):
            self._taps.pop(press, None)
            self.press(contact)
            self._held = contact

    def _end_hold(self, contact: Contact | None) -> None:
        """It ends on the object that it pressed, so that a slow tap on a thin line clicks though the finger rolls."""
        if contact and contact is self._held:
            self._held, aim = None, Aim(self._mouse.position, self._aims[contact].info)
            self._mouse.release(contact, aim, contact.button, contact.modifiers)

    def _aim(self, contact: Contact) -> Aim:
        radius = self._app.touch_radius if contact.device is Device.TOUCH else self._app.mouse_radius
        near = objects_near(self._renderer, self._picture.targets.pick, contact.start, radius)
        if isinstance(contact.hit, PygfxHit) and contact.hit.info["world_object"] not in near:
            return Aim(contact.start, contact.hit.info)  # a viewer pressed it in an earlier frame
        position = next(iter(near.values()), contact.start)
        return Aim(position, self._renderer.get_pick_info(position))


class _Handler(DragHandler):
    """Moves pygfx's mouse with the first finger, until a second one makes it a pinch."""

    def __init__(self, gesture: Gesture, drag: HostDrag, mouse: HostInput) -> None:
        super().__init__(gesture)
        self._drag, self._mouse = drag, mouse
        self._first = next(iter(gesture.fingers))
        self._part = drag.part_under(self._first)
        self._state = self._part and self._part.camera.get_state()
        self._aim: Aim | None = None
        self._controller: gfx.Controller | None = None

    def anchor(self) -> None:
        gesture = self.gesture
        if len(gesture.fingers) > 1 and self._part and not (self._controller or self._drags_object(self._part)):
            self._controller = self._drag.take_controller(self._part)
        if self._controller or self._first not in gesture.fingers:
            self._release()
        elif self._aim is None:
            self._aim = self._drag.press(self._first)
        self._fingers, self._pivot, self._scale = gesture.fingers, gesture.pivot, gesture.scale

    def move(self) -> None:
        gesture, first = self.gesture, self._first
        if self._controller and self._part:
            scale = gesture.scale / self._scale
            self._drag.move_camera(self._part, self._controller, self._pivot, gesture.pivot, scale)
        elif self._mouse.owner is first:
            x, y = (np.subtract(gesture.fingers[first], self._fingers[first]) + self._mouse.position).tolist()
            self._mouse.move(first, (x, y), gesture.modifiers)
        self._fingers, self._pivot, self._scale = gesture.fingers, gesture.pivot, gesture.scale

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        if self.gesture.escaped and self._controller and self._part:
            self._part.camera.set_state(self._state)
            self._drag.move_camera(self._part, self._controller, self._pivot, self._pivot, 1)  # linked cameras follow
        elif self.gesture.escaped and self._aim and self._mouse.owner is self._first:
            self._mouse.move(self._first, self._aim.position, self.gesture.modifiers)
        self._release()

    def _release(self) -> None:
        self._mouse.release(self._first, Aim(self._mouse.position), self._first.button, self.gesture.modifiers)

    def _drags_object(self, part: Part) -> bool:
        """Whether the first finger works a selector or the like: it is on a handler's object, and moves no camera."""
        pressed = self._aim and self._aim.info and self._aim.info["world_object"]
        if not (pressed and self._state and responds(pressed)):
            return False
        return np.array_equal(self._state["position"], part.camera.get_state()["position"])
