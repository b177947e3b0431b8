"""The gesture stage: opens an arena for each press, and passes it what dispatch hears of the pointer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from reactivex import Observable

from pickframe.constants import TIME_TOLERANCE
from pickframe.events.emitter import Emitter, pointer_event
from pickframe.events.listener_index import ListenerIndex
from pickframe.events.paths import Link, Path, is_heard, path_of
from pickframe.events.pointer import Pointer
from pickframe.picking.pick_point import PickPoints
from pickframe.scene import Scene
from pickframe.scene.behavior import is_working
from pickframe.scene.events import DRAG_TYPES, EventType
from pickframe.scene.view import View
from pickframe.scene.viewports import Views
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, PointerId, PointerInput

from .contest import Contest, Entrant, GestureContext
from .drag import Drag
from .drops import Drops, DropTarget
from .recognizer import Recognizer
from .sensors.pointing import SensorHover
from .tap import Tap

_TAP_TYPES = EventType.CLICK, EventType.DOUBLE_CLICK, EventType.LONG_PRESS


class Gestures:
    """One app's `GestureStage`."""

    def __init__(
        self, views: Views, emitter: Emitter, listeners: ListenerIndex, frames: Observable[float], pick: PickPoints
    ) -> None:
        self.drops = Drops(views, emitter, listeners.having(DropTarget), pick)
        self.context = GestureContext(emitter, frames, pick, self.drops)
        self.hover = SensorHover()
        self.fallback: Recognizer | None = None
        """Takes for a host the presses that no node does. Its presses are not held."""
        self._has_used = False  # in this update: a wheel, or a press that has ended
        self._tap, self._plain_drag = Tap(), Drag()

    @property
    def wants_pointer(self) -> bool:
        """Whether any press is of use here, so that a host should leave it alone."""
        return any(map(self._is_wanted, self.context.contests))

    @property
    def used_pointer(self) -> bool:
        return self._has_used or self.wants_pointer

    def holds(self, pointer: PointerId) -> bool:
        """As `wants_pointer`, for one pointer."""
        contests = (each for each in self.context.contests if (each.pointer.device, each.pointer.number) == pointer)
        return any(map(self._is_wanted, contests))

    def hint(self) -> tuple[bool, str]:
        """Whether a mouse or pen is on a sensor, and that sensor's description."""
        return self.hover.hint()

    def open_drags(self) -> set[tuple[Link, View, Device]]:
        """What has had a `drag_start` and no `drag_end` yet, with the drag's view and device."""
        return set(self.context.drags)

    def stop_flings(self) -> None:
        for fling in list(self.context.flings):
            fling.stop()

    def catch(self, nodes: Iterable[object]) -> None:
        """Stop the flings that move any of these nodes."""
        caught = set(map(id, nodes))
        for fling in [fling for fling, node in self.context.flings.items() if node in caught]:
            fling.stop()

    def begin_update(self) -> None:
        self._has_used = False

    def is_held_by_pen(self, pointer: Pointer, path: Path) -> bool:
        return self.context.is_held_by_pen(pointer.device, path)

    def is_in_use(self, touch: Pointer, pen: Path) -> bool:
        winners = [contest.arena.winner for contest in self.context.contests_of(touch) if contest.arena.winner]
        gestures = [drag.gesture.fingers for drag in self.context.running if drag.gesture.fingers.keys() & winners]
        if any(len(fingers) > 1 and any(finger.strayed for finger in fingers) for fingers in gestures):
            return True
        dragged = {winner.node for winner in winners if winner.strayed and not isinstance(winner.node, Scene)}
        return bool(dragged - {node for node, _ in pen})

    def press(self, pointer: Pointer, button: Button) -> None:
        self.hover.move(pointer)
        if not self.context.emitter.is_shown(pointer.capture):  # a sensor's subscriber has removed it
            return
        earlier = [contact for contest in self.context.contests_of(pointer) for contact in contest.arena.members]
        others = [contact for contact in earlier if contact.recognizer is not self._tap]
        contest = Contest(self.context, pointer, button)
        # A further button of a mouse takes over nothing. It can click, unless the first is dragging.
        entrants = [] if others else list(self._entrants(contest.path))
        is_dragging = others == earlier and any(contact.has_won for contact in others)
        if not is_dragging:
            entrants.append(Entrant(self._tap, contest.path[0].node, (0, 0), is_attached=False))
        if self.is_held_by_pen(pointer, contest.path):
            entrants = [each for each in entrants if Device.PEN not in each.recognizer.devices]
        self.context.contests.append(contest)
        self.context.shut_out_touches(contest)
        contest.begin(entrants)

    def track(self, pointer: Pointer, samples: Sequence[PointerInput], time: float) -> None:
        for contest in self.context.contests_of(pointer):
            contest.track(samples, time)

    def move(self, pointer: Pointer, resting: bool) -> None:
        self.hover.move(pointer, resting)

    def take_steps(self) -> list[Callable[[], None]]:
        moved = [(each, contact) for each in self.context.contests if each.moves for contact in each.take_moves()]
        moved.sort(key=lambda pair: pair[0].entrants[pair[1]].rank)
        return [partial(contest.tell_move, contact) for contest, contact in moved]

    def take_timers(self, now: float, device: Device | None = None) -> list[Callable[[], None]]:
        contests = (contest for contest in self.context.contests if device in (None, contest.pointer.device))
        due = [
            contest for contest in contests if (time := contest.next_due()) is not None and time <= now + TIME_TOLERANCE
        ]
        return [partial(contest.run_timers, now, contest.press.since) for contest in due]

    def first_touch_move(self) -> float | None:
        moved = (each for each in self.context.contests if each.moves and each.pointer.device is Device.TOUCH)
        return min((contest.stamp for contest in moved if contest.stamp is not None), default=None)

    def next_due(self) -> float | None:
        return min((due for contest in self.context.contests if (due := contest.next_due()) is not None), default=None)

    def release(self, pointer: Pointer, button: Button) -> None:
        self.hover.move(pointer)
        for contest in self.context.contests_of(pointer):
            if contest.button is button:
                self._has_used |= self._is_wanted(contest)
                contest.release()
                self.context.contests.remove(contest)
        self.hover.after_release(pointer)

    def cancel(self, pointer: Pointer) -> None:
        for contest in self.context.contests_of(pointer):
            self._has_used |= self._is_wanted(contest)
            self.context.contests.remove(contest)
            contest.cancel()

    def follow(self, pointer: Pointer) -> None:
        for contest in self.context.contests_of(pointer):
            contest.sweep()
        self.hover.follow(pointer)

    def wheel(self, pointer: Pointer, delta: Vec2) -> None:
        """It goes to whatever holds the pointer, or else to the innermost recognizer that has a use for it."""
        contacts = [contact for contest in self.context.contests_of(pointer) for contact in contest.arena.members]
        holders = [contact.recognizer for contact in contacts if contact.recognizer is not self._tap]
        offered = holders[:1]
        under = pointer.hover or path_of(pointer.view.scene)
        is_in_view = under[-1].node is pointer.view.scene  # a press keeps its view, even over another scene
        if not offered and is_in_view and self.context.emitter.is_shown(pointer.hover):
            offered = [recognizer for node, _ in pointer.hover for recognizer in node.attached(Recognizer)]
        event = pointer_event(EventType.WHEEL, pointer, under[0], delta=delta)
        if self.drops.wheel(contacts, event):
            self._has_used = True
            return
        for recognizer in offered:
            if (
                is_working(recognizer)
                and pointer.device in recognizer.devices
                and not self.context.must_wait(recognizer, pointer.view)
                and recognizer.wheel(event)
            ):
                self._has_used = True
                for drag in [drag for drag in self.context.running if drag.recognizer is recognizer]:
                    drag.anchor()
                if recognizer.moves_camera:
                    self.context.on_camera_move(pointer.view.camera)
                return

    def _is_wanted(self, contest: Contest) -> bool:
        members = contest.arena.members
        if any(contact.recognizer not in (self._tap, self.fallback) for contact in members):
            return True
        # The scene hears every press, so its subscribers would leave a host with none.
        kinds = (EventType.POINTER_DOWN, *(_TAP_TYPES if any(x.recognizer is self._tap for x in members) else ()))
        return any(is_heard(kind, contest.path[:-1]) for kind in kinds)

    def _entrants(self, path: Path) -> Iterator[Entrant]:
        """The recognizers along a path: innermost first, and on one node in the order they were attached."""
        for step, (node, _) in enumerate(path):
            depth = len(path) - step
            recognizers = node.attached(Recognizer)
            if any(each.holds_camera for each in recognizers):  # the camera would win the press only to wait
                recognizers.sort(key=lambda each: each.moves_camera)
            yield from (Entrant(each, node, (-depth, n)) for n, each in enumerate(recognizers) if each.enabled)
            dragged = any(each.drags_node and (each.enabled or each.mutes_when_disabled) for each in recognizers)
            if not dragged and any(is_heard(kind, (Link(node, None),)) for kind in DRAG_TYPES):
                yield Entrant(self._plain_drag, node, (-depth, len(recognizers)), is_attached=False)
        if self.fallback:
            yield Entrant(self.fallback, path[-1].node, (0, -1), is_attached=False)
