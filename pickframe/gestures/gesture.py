"""A drag that has started: its fingers as one translation, scale and rotation, its handler, and its events.

Places on the screen are complex numbers here, x + yi, so that a turn with a scale is one product.
"""

import cmath
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from reactivex.abc import DisposableBase

from pickframe.constants import LEAST_SPREAD, VELOCITY_TIME
from pickframe.events.cascade import deliver
from pickframe.events.paths import Link, path_of
from pickframe.scene import Node, Scene
from pickframe.scene.events import DragEvent, Event, EventType, KeyEvent
from pickframe.scene.view import View
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Modifier
from pickframe_input.palms import PALM_SIZE

from .recognizer import Contact, contest_of

_STILL = 0.0, 0.0


@dataclass(eq=False, repr=False, slots=True)
class Gesture:
    """The fingers of one drag. A mouse or a pen counts as a finger.

    The amounts are those of a `DragEvent`. They grow step by step, so a finger that joins or leaves changes none.
    """

    node: Node
    view: View
    device: Device
    button: Button
    modifiers: frozenset[Modifier]
    fingers: Mapping[Contact, Vec2]
    """Each finger's position as of the last step, in the order they joined. A step replaces it, so it can be kept."""
    center: Vec2
    """The first `pivot`, moved by `translation`."""
    translation: Vec2 = _STILL
    scale: float = 1.0
    rotation: float = 0.0
    escaped: bool = False
    """Whether Escape has cancelled the drag, or only palms made it. Its handler's `end` should then put back what it
    has moved. A touch that ends over 150 pixels from where it landed counts as a finger here, whatever cancels it.
    """

    @property
    def pivot(self) -> Vec2:
        """Midway between the fingers that are down."""
        return _pair(sum(_places(self.fingers)) / len(self.fingers))

    @property
    def spread(self) -> float:
        """How far the fingers are from `pivot`, as a root mean square."""
        return spread_of(_places(self.fingers))

    @property
    def latest(self) -> Contact:
        """The finger whose input came last."""
        return max(self.fingers, key=lambda contact: contact.time)

    def cancel(self) -> None:
        """Give up all the fingers, which ends the drag as cancelled."""
        for contact in self.fingers:
            contact.reject()


class DragHandler:
    """What a `DragRecognizer` does with one drag. Override the methods that you need."""

    def __init__(self, gesture: Gesture) -> None:
        self.gesture = gesture

    def anchor(self) -> None:
        """Take hold where `gesture.fingers` are, so that nothing jumps.

        It is called before the first move, when a finger joins or leaves, when the modifiers change, after the
        recognizer has taken the wheel, and in place of `move` while a camera has to wait.
        """

    def move(self) -> None:
        """The fingers have moved. Each contact's `moves` has the positions that were merged into its last move."""

    def end(self, velocity: Vec2, cancelled: bool) -> None:
        """The drag is over. `velocity` is for a fling, in pixels a second: zero after a cancel, a drop or a rest."""


class Finger:
    """One contact's moves that no gesture has followed yet."""

    def __init__(self, contact: Contact) -> None:
        self.contact = contact
        self.position = contact.position
        """Where those moves begin."""
        self.passed: list[complex] = []
        """The places that it has been through since then, ending where it is now."""
        self._noted = contact.moves

    @property
    def has_moved(self) -> bool:
        """Whether it has left `position`, even if only to come back there within the frame."""
        start = complex(*self.position)
        return self.contact.position != self.position or any(place != start for place in self.passed)

    def note_moves(self) -> None:
        """Take in the contact's latest moves, once."""
        if self.contact.moves is not self._noted:
            self._noted = self.contact.moves
            self.passed = self.passed[-256:] + [complex(*position) for position in self._noted]

    def catch_up(self) -> None:
        self.position, self.passed = self.contact.position, []


class RunningDrag:
    """Steps a gesture, calls its handler, and sends one `drag_start`, any number of `drag`, and one `drag_end`."""

    def __init__(self, link: Link, fingers: list[Finger]) -> None:
        first, latest = fingers[0].contact, max((finger.contact for finger in fingers), key=lambda each: each.time)
        self.link, self.fingers, self.recognizer = link, fingers, first.recognizer
        self.gesture = Gesture(first.node, first.view, first.device, first.button, latest.modifiers, {}, _STILL)
        self._publish_fingers()
        self.gesture.center = self.gesture.pivot
        self._start, self._shift = complex(*self.gesture.center), 0j
        self._handler = DragHandler(self.gesture)
        self._path, self._context = path_of(*link), contest_of(first).context
        self._lifted: deque[tuple[float, complex]] = deque(maxlen=16)  # when each finger left, and at what velocity
        self._escape = on_escape(lambda: self.gesture.fingers, self._give_up)
        self._is_announced = self._has_ended = False
        self._was_meant = False  # whether a finger that is no palm has moved in it and left

    def start(self, begin: Callable[[Gesture], DragHandler], droppable: bool) -> None:
        """`drag_start` comes before anything has been moved. Of several fingers, it tells where they landed."""
        self._context.running.append(self)
        if droppable and not isinstance(self.link.node, Scene):
            self._context.drops.begin(self.link, self.gesture)
        deliver(self._make_handler, begin)
        if self._has_ended:
            return
        moved = len(self.fingers) == 1 and self._step()
        self._is_announced = self.recognizer.drags_node
        self._send(EventType.DRAG_START, self.gesture.latest)
        if self._is_wanted() and (moved or self._step()):
            self._follow()

    def anchor(self) -> None:
        deliver(lambda handler: handler.anchor(), self._handler)

    def step(self) -> None:
        if self._step():
            self._follow()

    def repeat(self) -> None:
        """Move again to where the fingers are, since a list has scrolled the node from under them."""
        self._follow()

    def join(self, fingers: list[Finger]) -> None:
        if self._is_wanted():
            for finger in fingers:
                finger.catch_up()
            self.fingers += fingers
            self._publish_fingers()
            self.anchor()
            self._send(EventType.DRAG, fingers[-1].contact)

    def leave(self, finger: Finger) -> None:
        self.fingers.remove(finger)
        self._was_meant |= finger.contact.strayed and not _is_accident(finger.contact)
        self._publish_fingers()
        self._lifted.append((finger.contact.time, complex(*finger.contact.velocity)))
        if self._is_wanted():
            self.anchor()
            self._send(EventType.DRAG, finger.contact)

    def end(self, last: Contact, cancelled: bool) -> None:
        """The drop comes first, so that `drag_end` can tell of it. What has been dropped does not glide on."""
        self._has_ended = True
        self.gesture.escaped |= _is_accident(last) and not self._was_meant
        self._escape.dispose()
        target = self._context.drops.end(self.gesture, last.time, cancelled)
        self._context.running.remove(self)
        velocity = _STILL if cancelled else self._velocity(last.time)
        throw = velocity if target is None and not self._must_wait() else _STILL
        deliver(lambda handler: handler.end(throw, cancelled), self._handler)
        self._send(EventType.DRAG_END, last, velocity, cancelled, target)

    def _give_up(self) -> None:
        self.gesture.escaped = True
        self.gesture.cancel()

    def _make_handler(self, begin: Callable[[Gesture], DragHandler]) -> None:
        if not isinstance(handler := begin(self.gesture), DragHandler):
            raise TypeError(f"{type(self.recognizer).__name__}.begin_drag must return a DragHandler, not {handler!r}")
        self._handler = handler
        if self._has_ended:  # `begin` has cancelled it
            handler.end(_STILL, cancelled=True)
        else:
            handler.anchor()

    def _publish_fingers(self) -> None:
        self.gesture.fingers = {finger.contact: finger.position for finger in self.fingers}

    def _step(self) -> bool:
        """Catch up with the pointers, and say whether any had moved."""
        gesture = self.gesture
        if (modifiers := gesture.latest.modifiers) != gesture.modifiers:
            gesture.modifiers = modifiers
            self.anchor()
        before, turn = _places(gesture.fingers), _turn_of(self.fingers)
        has_moved = any(finger.has_moved for finger in self.fingers)
        for finger in self.fingers:
            finger.catch_up()
        if not has_moved:
            return False
        self._publish_fingers()
        after = _places(gesture.fingers)
        self._shift += (sum(after) - sum(before)) / len(after)
        gesture.translation, gesture.center = _pair(self._shift), _pair(self._start + self._shift)
        if len(after) > 1:
            gesture.scale *= max(spread_of(after), LEAST_SPREAD) / max(spread_of(before), LEAST_SPREAD)
            gesture.rotation += turn
        return True

    def _follow(self) -> None:
        if self._is_wanted():
            if self.recognizer.moves_camera and not self._must_wait():
                self._context.on_camera_move(self.gesture.view.camera)
            deliver(lambda handler: handler.anchor() if self._must_wait() else handler.move(), self._handler)
            if not self._has_ended:
                self._send(EventType.DRAG, self.gesture.latest)

    def _velocity(self, now: float) -> Vec2:
        """What the fingers that lifted together have in common, so that letting go of a pinch flings nothing."""
        velocities = [complex(*contest_of(contact).velocity(now)) for contact in self.gesture.fingers]
        velocities += [velocity for time, velocity in self._lifted if now - time <= VELOCITY_TIME]
        mean = sum(velocities) / len(velocities)
        return _pair(mean * min(min(map(abs, velocities)) / abs(mean), 1)) if mean else _STILL

    def _is_wanted(self) -> bool:
        """False once a subscriber has removed the node, or disabled or detached the recognizer."""
        contact = self.fingers[0].contact
        is_working = not self._has_ended and contest_of(contact).is_working(contact)
        return is_working and self._context.emitter.is_shown(self._path)

    def _must_wait(self) -> bool:
        return self._context.must_wait(self.recognizer, self.gesture.view)

    def _send(
        self,
        kind: EventType,
        cause: Contact,
        velocity: Vec2 = _STILL,
        cancelled: bool = False,
        dropped_on: Node | None = None,
    ) -> None:
        if not self._is_announced:
            return
        gesture, (node, instance) = self.gesture, self.link
        if contest_of(cause).view.tree.contains(node):  # otherwise the end goes by way of its old ancestors
            self._path = path_of(node, instance)
        event = DragEvent(
            type=kind,
            target=node,
            instance=instance,
            modifiers=cause.modifiers,
            time=cause.time,
            translation=gesture.translation,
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


def spread_of(places: list[complex]) -> float:
    """How far places are from their centre, as a root mean square. For two, it is half their distance."""
    return math.hypot(*map(abs, _centred(places))) / math.sqrt(len(places))


def stages_of(fingers: list[Finger]) -> list[list[complex]]:
    """Where the fingers were at the last step, at some moments among the moves since then, and now."""
    ways = [[complex(*f.position), *f.passed[:-1], complex(*f.contact.position)] for f in fingers]
    count = min(max(map(len, ways)) - 1, 32)
    return [[_along(way, stage / count) for way in ways] for stage in range(count + 1)]


def angle_between(before: list[complex], after: list[complex]) -> float:
    """How far places have turned about their centre, by the shorter way."""
    return cmath.phase(sum(b.conjugate() * a for b, a in zip(_centred(before), _centred(after), strict=True)))


def _turn_of(fingers: list[Finger]) -> float:
    """The angle since the last step, by way of the merged moves, which may add up to more than a half turn."""
    if len(fingers) < 2:
        return 0.0
    return sum(
        angle_between(before, after)
        for before, after in itertools.pairwise(stages_of(fingers))
        if min(spread_of(before), spread_of(after)) >= LEAST_SPREAD
    )


def _along(way: list[complex], share: float) -> complex:
    leg, part = divmod(share * (len(way) - 1), 1)
    return way[int(leg)] if part == 0 else way[int(leg)] * (1 - part) + way[int(leg) + 1] * part


def _centred(places: list[complex]) -> list[complex]:
    centre = sum(places) / len(places)
    return [place - centre for place in places]


def _places(fingers: Mapping[Contact, Vec2]) -> list[complex]:
    return [complex(*position) for position in fingers.values()]


def _pair(place: complex) -> Vec2:
    return place.real, place.imag


def on_escape(contacts: Callable[[], Iterable[Contact]], action: Callable[[], None]) -> DisposableBase:
    """Call `action` at each Escape on the screen of any contact that `contacts` then gives, until disposed of."""

    def hear(event: Event) -> None:
        if not (isinstance(event, KeyEvent) and event.type is EventType.KEY_DOWN and event.key == "Escape"):
            return
        if any(contest_of(each).pointer.screen == event.screen for each in contacts()):
            action()

    return contest_of(next(iter(contacts()))).context.emitter.events.subscribe(hear)


def _is_accident(contact: Contact) -> bool:
    """A palm rolls no farther than its own width. A touch that has is a finger, which a pen has only interrupted."""
    return contest_of(contact).pointer.is_palm and math.dist(contact.start, contact.position) <= PALM_SIZE
