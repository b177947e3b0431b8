"""A drag that has started: it steps its gesture, works its control, and sends the drag events."""

from collections.abc import Callable

from pickframe.events.paths import Link, path_of
from pickframe.scene import Node, Scene
from pickframe.scene.events import DragEvent, EventType
from pickframe_common.types import Vec2

from .gesture import DragState, Finger, Gesture
from .recognizer import Contact, contest_of


class DragRun:
    """Sends one `drag_start`, any number of `drag`, and one `drag_end`."""

    def __init__(self, link: Link, fingers: list[Finger], moves_camera: bool) -> None:
        self.gesture = Gesture(fingers)
        self.has_ended = False
        self._path = path_of(*link)
        self._context = contest_of(fingers[0].contact).context
        self._moves_camera = moves_camera

    def start(self, begin: Callable[[Gesture], DragState], droppable: bool) -> None:
        """`drag_start` comes before anything has been moved. Of several fingers, it tells where they landed."""
        gesture = self.gesture
        self._context.drags.add((self._path[0], gesture.view))
        if droppable and not isinstance(gesture.node, Scene):
            self._context.drops.begin(self._path[0], gesture)
        gesture.state = begin(gesture)
        gesture.state.reanchor()
        moved = len(gesture.fingers) == 1 and gesture.step()
        self._send(EventType.DRAG_START, gesture.latest())
        if self._is_wanted() and (moved or gesture.step()):
            self._follow()

    def step(self) -> None:
        if self.gesture.step():
            self._follow()

    def join(self, fingers: list[Finger]) -> None:
        if self._is_wanted():
            self.gesture.join(fingers)
            self._send(EventType.DRAG, fingers[-1].contact)

    def leave(self, finger: Finger) -> None:
        self.gesture.leave(finger)
        if self._is_wanted():
            self.gesture.state.reanchor()
            self._send(EventType.DRAG, finger.contact)

    def end(self, last: Contact, cancelled: bool) -> None:
        """The drop comes first, so that `drag_end` can tell of it. What has been dropped does not glide on."""
        gesture, self.has_ended = self.gesture, True
        target = self._context.drops.end(gesture, last.time, cancelled)
        self._context.drags.discard((self._path[0], gesture.view))
        velocity = (0.0, 0.0) if cancelled else gesture.velocity(last.time)
        if any(velocity) and target is None and not self._must_wait():
            gesture.state.fling(velocity, self._context.frames)
        self._send(EventType.DRAG_END, last, velocity, cancelled, target)

    def _is_wanted(self) -> bool:
        """False once a handler has removed the node, or disabled or detached the recognizer."""
        contact = self.gesture.fingers[0].contact
        return (
            not self.has_ended
            and contest_of(contact).is_working(contact)
            and self._context.emitter.is_shown(self._path)
        )

    def _must_wait(self) -> bool:
        return self._moves_camera and self._context.is_held(
            self.gesture.view, self.gesture.fingers[0].contact.recognizer
        )

    def _follow(self) -> None:
        if self._is_wanted():
            state = self.gesture.state
            (state.reanchor if self._must_wait() else state.follow)()
            self._send(EventType.DRAG, self.gesture.latest())

    def _send(
        self,
        kind: EventType,
        cause: Contact,
        velocity: Vec2 = (0.0, 0.0),
        cancelled: bool = False,
        dropped_on: Node | None = None,
    ) -> None:
        gesture, (node, instance) = self.gesture, self._path[0]
        if gesture.view.tree.contains(node):  # otherwise the end goes by way of its old ancestors
            self._path = path_of(node, instance)
        event = DragEvent(
            type=kind,
            target=node,
            instance=instance,
            modifiers=cause.modifiers,
            time=cause.time,
            translation=(gesture.translation.real, gesture.translation.imag),
            scale=gesture.scale,
            rotation=gesture.rotation,
            center=gesture.center,
            pivot=gesture.pivot,
            fingers=len(gesture.fingers),
            device=gesture.device,
            button=gesture.button,
            view=gesture.view,
            velocity=velocity,
            cancelled=cancelled,
            dropped_on=dropped_on,
        )
        # An ancestor that subscribed to drags has lost this press, so only its `events` stream hears of it.
        self._context.emitter.send(event, self._path, by_name=1)
