"""Who gets a pointer. Each press has one claimant, and the others hear nothing.

A sensor wins at the press. Failing that, the press joins the gesture of the innermost node that can be
dragged, which wins once a finger passes the slop or a second one lands. Until then it can still be a click.
"""

from collections.abc import Callable, Sequence
from functools import partial

from reactivex import Observable

from pickframe.events.emitter import Emitter
from pickframe.events.listener_index import ListenerIndex
from pickframe.events.paths import Link, Path, path_of
from pickframe.events.pointer import Pointer, Press
from pickframe.scene.behavior import is_working
from pickframe.scene.event_target import behaviors_of, listeners_of
from pickframe.scene.events import DRAG_TYPES, DragEvent, EventType, KeyEvent
from pickframe.scene.view import View
from pickframe.scene.views import Viewport
from pickframe_common.types import Vec2
from pickframe_input import Button, PointerInput

from .controller import Controller
from .gesture import Gesture
from .sensors.keys import KeyboardSensor
from .sensors.sensing import Sensing

_MOST_NOTCHES = 50  # of one wheel event; more would overflow a zoom


class Arena:
    """Gives each press to sensors or to a gesture, and passes the wheel and the keys to what has a use for them."""

    def __init__(self, listeners: ListenerIndex, emitter: Emitter, frames: Observable[float]) -> None:
        self._listeners = listeners
        self.sensing = Sensing()
        self._emitter = emitter
        self._frames = frames
        self._gestures: dict[tuple[Link, Viewport], Gesture] = {}
        self._joined: dict[Pointer, Gesture] = {}
        self._typing: dict[KeyboardSensor, None] = {}
        self._moved: dict[Gesture, None] = {}

    def press(self, pointer: Pointer, button: Button) -> None:
        if held := self._joined.get(pointer):
            if held.started:
                pointer.presses[button].may_click = pointer.presses[button].may_long_press = False
            return
        if self.sensing.press(pointer, button):
            return
        path, controller = _claimant(path_of(*pointer.capture[0]), button)
        if not path:
            return
        gesture = self._gestures.get((path[0], pointer.view))
        if gesture and not self._is_wanted(gesture):
            self._abandon(gesture)
            if self._emitter.is_shown(pointer.capture):  # its `drag_end` ran handlers, so the claim is judged afresh
                self.press(pointer, button)
            return
        if gesture is None:
            gesture = self._gestures[path[0], pointer.view] = Gesture(path, pointer, button, controller)
        self._joined[pointer] = gesture
        gesture.join(pointer, button)
        if len(gesture.fingers) > 1:
            self._announce(gesture, pointer, moved=gesture.started)

    def move(self, pointer: Pointer, resting: bool, passed: Sequence[PointerInput]) -> None:
        positions = [(move.x, move.y) for move in passed]
        self.sensing.move(pointer, resting, positions)
        if not resting and (gesture := self._joined.get(pointer)):
            gesture.note(pointer, positions)
            self._moved[gesture] = None

    def take_steps(self, final: bool = False) -> list[Callable[[], None]]:
        moved, self._moved = list(self._moved), {}
        return [partial(self.advance, gesture) for gesture in moved + (self.unwanted() if final else [])]

    def under_way(self) -> set[tuple[Link, View]]:
        return {key for key, gesture in self._gestures.items() if gesture.started}

    def unwanted(self) -> list[Gesture]:
        """The gestures whose controller has been switched off."""
        return [gesture for gesture in self._gestures.values() if not self._is_wanted(gesture)]

    def advance(self, gesture: Gesture) -> None:
        if not self._is_wanted(gesture):
            self._abandon(gesture)
        elif gesture.fingers and (gesture.started or gesture.has_strayed()):
            moved = gesture.step(acts=self._may_act(gesture.controller, gesture.view))
            if moved or not gesture.started:
                self._announce(gesture, max(gesture.fingers, key=lambda pointer: pointer.time), moved)

    def release(self, pointer: Pointer, button: Button, press: Press) -> None:
        self.sensing.release(pointer, button)
        gesture = self._joined.get(pointer)
        if gesture and gesture.fingers[pointer].press is press:
            self.advance(gesture)
            self._leave(pointer, cancelled=False)

    def cancel(self, pointer: Pointer) -> None:
        self.sensing.cancel(pointer)
        self._leave(pointer, cancelled=True)

    def follow(self, pointer: Pointer) -> None:
        """The tree has changed, or the pointer has left."""
        self.sensing.follow(pointer)
        if gesture := self._joined.get(pointer):
            if self._is_wanted(gesture):
                gesture.path = path_of(*gesture.path[0])
            else:
                self._abandon(gesture)

    def wheel(self, pointer: Pointer, delta: Vec2) -> None:
        """It goes to whatever holds the pointer, or else to the innermost controller that has a use for it."""
        if gesture := self._joined.get(pointer):
            offered = [gesture.controller] if gesture.controller and self._is_wanted(gesture) else []
        elif self.sensing.has(pointer) or not self._emitter.is_shown(pointer.hover):
            offered = []
        else:
            offered = [each for node, _ in pointer.hover for each in behaviors_of(node) if isinstance(each, Controller)]
        across, down = (min(max(part / 100, -_MOST_NOTCHES), _MOST_NOTCHES) for part in delta)
        for controller in offered:
            if (
                controller.enabled
                and self._may_act(controller, pointer.view)
                and controller._wheel(pointer, (across, down))  # noqa: SLF001
            ):
                for other in self._gestures.values():
                    if other.controller is controller and other.drag_state:
                        other.drag_state.reanchor()
                return

    def _is_wanted(self, gesture: Gesture) -> bool:
        return gesture.is_wanted() and self._emitter.is_shown(gesture.path)

    def _may_act(self, controller: Controller | None, view: Viewport) -> bool:
        """The camera waits while anything in its view is held, which would otherwise slide from under the finger."""
        if controller is None or not controller._moves_camera:  # noqa: SLF001
            return True
        others = (each for each in self._gestures.values() if each.view is view and each.controller is not controller)
        return not (self.sensing.holds(view) or any(each.controller or each.started for each in others))

    def key(self, event: KeyEvent) -> None:
        for behavior in [behavior for node in self._listeners.attached for behavior in behaviors_of(node)]:
            if isinstance(behavior, KeyboardSensor) and is_working(behavior):
                self._typing[behavior] = None
                behavior._take(event)  # noqa: SLF001

    def forget_removed(self, everything: bool = False) -> None:
        """Stop the keyboard sensors that have left the scene, since no key will come up for them."""
        for sensor in list(self._typing):
            if everything or sensor.node not in self._listeners.attached:
                del self._typing[sensor]
                sensor._stop()  # noqa: SLF001

    def _announce(self, gesture: Gesture, pointer: Pointer, moved: bool) -> None:
        if not gesture.started:
            gesture.started = True
            self._emit(EventType.DRAG_START, gesture, pointer)
        if moved and self._emitter.is_shown(gesture.path):
            self._emit(EventType.DRAG, gesture, pointer)

    def _abandon(self, gesture: Gesture) -> None:
        for pointer in list(gesture.fingers):
            self._leave(pointer, cancelled=True)

    def _leave(self, pointer: Pointer, cancelled: bool) -> None:
        gesture = self._joined.pop(pointer, None)
        if gesture is None:
            return
        if len(gesture.fingers) > 1:
            gesture.leave(pointer)
            if self._is_wanted(gesture):
                self._emit(EventType.DRAG, gesture, pointer)
            return
        self._gestures = {key: other for key, other in self._gestures.items() if other is not gesture}
        if gesture.started:
            velocity = (0.0, 0.0) if cancelled else gesture.velocity(pointer.time)
            if gesture.drag_state and any(velocity):
                gesture.drag_state.fling(gesture.center, velocity, self._frames)
            self._emit(EventType.DRAG_END, gesture, pointer, velocity, cancelled)
        gesture.fingers.clear()

    def _emit(
        self, kind: EventType, gesture: Gesture, pointer: Pointer, velocity: Vec2 = (0.0, 0.0), cancelled: bool = False
    ) -> None:
        event = DragEvent(
            type=kind,
            target=gesture.path[0].node,
            instance=gesture.path[0].instance,
            modifiers=pointer.modifiers,
            time=pointer.time,
            translation=(gesture.translation.real, gesture.translation.imag),
            scale=gesture.scale,
            rotation=gesture.rotation,
            center=gesture.center,
            fingers=len(gesture.fingers),
            device=gesture.device,
            button=gesture.button,
            view=gesture.view,
            velocity=velocity,
            cancelled=cancelled,
        )
        # An ancestor that subscribed to drags lost the claim, so only its `events` stream hears of this one.
        self._emitter.send(event, gesture.path, by_name=1)


def _claimant(path: Path, button: Button) -> tuple[Path, Controller | None]:
    """The path of the innermost node that can be dragged with this button, and what moves it, if anything."""
    for step, (node, _) in enumerate(path):
        for behavior in behaviors_of(node):
            if isinstance(behavior, Controller) and behavior.enabled and button in behavior._buttons:  # noqa: SLF001
                return path_of(node), behavior
        if any(listener.types and listener.types & DRAG_TYPES for listener in listeners_of(node)):
            return path[step:], None
    return (), None
