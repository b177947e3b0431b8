"""The contest for each press: its arena, its pointer's way and its timers; and the rules between presses."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from reactivex import Observable

from pickframe.constants import REST_TIME, SLOP, TIME_TOLERANCE, VELOCITY_TIME
from pickframe.events.cascade import deliver
from pickframe.events.emitter import Emitter
from pickframe.events.paths import Link, Path, path_of
from pickframe.events.pointer import Pointer
from pickframe.picking.pick_point import PickPoints
from pickframe.scene import Node, Scene
from pickframe.scene.core.ancestry import is_hidden
from pickframe.scene.view import View
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Phase, PointerInput

from .arena import Arena
from .fling import Fling
from .recognizer import Contact, Recognizer, contest_of, set_listed

if TYPE_CHECKING:
    from .drops import Drops
    from .gesture import RunningDrag

_MOST_TIMERS = 1000  # in a row; an action that keeps asking for no delay gets the rest later


class Entrant(NamedTuple):
    """A recognizer that may want a press. Those of lower `rank` are asked first."""

    recognizer: Recognizer
    node: Node
    rank: tuple[int, int]
    is_attached: bool = True


class _Timer(NamedTuple):
    """An action that is due when the press is `age` seconds old."""

    age: float
    contact: Contact
    action: Callable[[], object]


class Contest:
    """Tells the recognizers in one press's arena what the pointer does. An error in one costs the others nothing."""

    def __init__(self, context: GestureContext, pointer: Pointer, button: Button) -> None:
        self.context, self.pointer, self.button = context, pointer, button
        self.press, self.view = pointer.presses[button], pointer.view
        self.path: Path = path_of(*pointer.capture[0])
        self.arena = Arena[Contact]((), self._on_won, self._on_lost)
        self.entrants: dict[Contact, Entrant] = {}
        self.slop_exit: Vec2 = (0.0, 0.0)
        """The offset from the press at which the pointer first passed the slop."""
        self.moves: list[Vec2] = []
        """The positions that the recognizers have yet to hear of."""
        self.stamp: float | None = None
        """The platform's time of the latest input, or of the move in it that passed the slop."""
        self.undecided: set[Contact] = set()
        """The drags that may yet take the press, though it has passed the slop. Those farther out wait for them."""
        self.is_pinch = False
        """Whether a drag has passed the press up as part of a pinch or a twist, so that it is known to be no tap."""
        self.is_bystander = False
        """Whether it has rested while a later press on its screen made a gesture."""
        self.dragged: dict[Contact, Link] = {}
        """The node or instance that each drag would take."""
        self._position = self.press.position
        self._trail = deque([(self.press.time, complex(*self._position))], 64)
        self._timers: list[_Timer] = []
        self._begun: set[Contact] = set()

    def begin(self, entrants: Iterable[Entrant]) -> None:
        press, pointer = self.press, self.pointer
        where = *self.path[0], press.hit, self.view, pointer.device, self.button
        when = press.position, press.time, press.position, press.time, pointer.modifiers
        for entrant in entrants:
            deliver(self._offer, (Contact(self, entrant.recognizer, entrant.node, *where, *when), entrant))
        hidden = is_hidden(self.path[0].node)
        self.arena.members = members = tuple(contact for contact in self.entrants if self._may_go_on(contact, hidden))
        for contact in members:
            set_listed(contact, True)
            self._begun.add(contact)
            was_open = contact.is_open
            deliver(self.context.on_press, contact)
            deliver(contact.recognizer.pointer_down, contact)
            if not was_open:  # an earlier one won at the press
                self._on_lost(contact)

    def track(self, samples: Sequence[PointerInput], time: float) -> None:
        """Take in an input, with the moves merged into it. First the timers run that its stamps show to be due."""
        press, last = self.press, samples[-1]
        slop = SLOP[self.pointer.device]
        beyond = (
            None if press.strayed else next((s for s in samples if math.dist((s.x, s.y), press.position) > slop), None)
        )
        self.stamp = (beyond or last).time
        if self._timers and self.stamp is not None:
            self.run_timers(self.stamp, press.time)
        if last.phase not in (Phase.CANCEL, Phase.LEAVE):
            if beyond:
                press.strayed, self.slop_exit = True, (beyond.x - press.position[0], beyond.y - press.position[1])
            if last.phase is Phase.MOVE or (last.x, last.y) != self._position:
                self.moves += [(sample.x, sample.y) for sample in samples]
                self._move_to((last.x, last.y), time)
        for contact in self.arena.members:
            contact.position, contact.strayed = self._position, press.strayed
            contact.time, contact.modifiers = time, last.modifiers

    def velocity(self, now: float) -> Vec2:
        end, reached = self._trail[-1]
        earlier = [sample for sample in self._trail if sample[0] < end]
        if not earlier or now - end > VELOCITY_TIME + TIME_TOLERANCE:
            return 0.0, 0.0
        start, left = next((s for s in earlier if end - s[0] <= VELOCITY_TIME + TIME_TOLERANCE), earlier[-1])
        velocity = (reached - left) / max(end - start, 1e-3)
        return velocity.real, velocity.imag

    def take_moves(self) -> tuple[Contact, ...]:
        """Give the contacts the moves that they have yet to hear of. Each then needs `tell_move`."""
        moves, self.moves = tuple(self.moves), []
        for contact in self.arena.members:
            contact.moves = moves
        return self.arena.members

    def tell_move(self, contact: Contact) -> None:
        if self._is_listening(contact):
            deliver(contact.recognizer.pointer_move, contact)
            self._mark_bystanders()

    def release(self) -> None:
        for contact in self.take_moves() if self.moves else ():
            self.tell_move(contact)
        for contact in self.arena.members:
            if self._is_listening(contact):
                deliver(contact.recognizer.pointer_up, contact)
            else:
                contact.reject()
        self._mark_bystanders()
        self.arena.close()
        if self.arena.winner:
            set_listed(self.arena.winner, False)

    def cancel(self, sparing: Collection[Contact] = ()) -> None:
        for contact in self.arena.members:
            contact.time = max(contact.time, self.pointer.time)
        self.arena.cancel(sparing)

    def sweep(self) -> None:
        """Take out the recognizers that an edit has disabled, detached, removed or hidden."""
        self.path = path_of(*self.path[0])
        hidden = is_hidden(self.path[0].node)
        for contact in self.arena.members:
            if not self._may_go_on(contact, hidden):
                contact.reject()

    def add_timer(self, contact: Contact, seconds: float, action: Callable[[], object]) -> None:
        self._timers.append(_Timer(contact.time - self.press.time + seconds, contact, action))
        self._timers.sort(key=lambda timer: timer.age)

    def next_due(self) -> float | None:
        """When the next timer is due, on the app's clock."""
        return next((self.press.since + timer.age for timer in self._timers if timer.contact.is_open), None)

    def run_timers(self, now: float, pressed: float) -> None:
        """Run those that are due at `now`, by a clock on which the press was at `pressed`."""
        for _ in range(_MOST_TIMERS):
            if not self._timers or now < pressed + self._timers[0].age - TIME_TOLERANCE:
                return
            timer = self._timers.pop(0)
            self.press.waited = self.press.waited if self.press.strayed else timer.age
            if self._is_listening(timer.contact):
                timer.contact.time = max(timer.contact.time, min(pressed + timer.age, now))
                deliver(lambda action: action(), timer.action)

    def is_working(self, contact: Contact) -> bool:
        """Whether the recognizer is still enabled and in its place. Any handler may end either."""
        recognizer = contact.recognizer
        attached = recognizer.node is contact.node or not self.entrants[contact].is_attached
        return recognizer.enabled and attached and self.view.tree.contains(contact.node)

    def rests_beside(self, other: Contest) -> bool:
        """Whether this is a finger that has done nothing yet, and had long been down when the other press began."""
        is_idle = self.pointer.device is Device.TOUCH and not (self.press.strayed or self.is_pinch or self.arena.winner)
        return is_idle and other.press.time - self.press.time >= REST_TIME - TIME_TOLERANCE

    def _mark_bystanders(self) -> None:
        if (winner := self.arena.winner) and (winner.strayed or winner.recognizer.may_drag):
            for other in self.context.contests:
                other.is_bystander |= other.pointer.screen == self.pointer.screen and other.rests_beside(self)

    def _move_to(self, position: Vec2, time: float) -> None:
        if position != self._position:
            if self._trail[-1][0] == time:
                self._trail.pop()
            self._trail.append((time, complex(*position)))
            self._position = position

    def _is_listening(self, contact: Contact) -> bool:
        return contact in self.arena.members and self.is_working(contact)

    def _may_go_on(self, contact: Contact, hidden: bool) -> bool:
        return self.is_working(contact) and not (hidden and contact.recognizer.stops_when_hidden)

    def _offer(self, pair: tuple[Contact, Entrant]) -> None:
        contact, entrant = pair
        if contact.device in contact.recognizer.devices and contact.recognizer.wants(contact):
            self.entrants[contact] = entrant

    def _on_won(self, contact: Contact) -> None:
        self.context.shut_out_touches(self)
        deliver(contact.recognizer.won, contact)

    def _on_lost(self, contact: Contact) -> None:
        if contact in self._begun:  # otherwise it hears of the press first, and then of its loss
            set_listed(contact, False)
            deliver(contact.recognizer.lost, contact)


class GestureContext:
    """The presses under way, and what recognizers need in order to send events, to pick and to fling."""

    def __init__(self, emitter: Emitter, frames: Observable[float], pick: PickPoints, drops: Drops) -> None:
        self.emitter, self.frames, self.pick, self.drops = emitter, frames, pick, drops
        self.contests: list[Contest] = []
        self.running: list[RunningDrag] = []
        self.flings = WeakKeyDictionary[Fling, int]()
        """Each fling, with the id of the node that it moves."""
        self.on_press: Callable[[Contact], None] = lambda contact: None
        self.on_camera_move: Callable[[Node], None] = lambda camera: None

    @property
    def drags(self) -> set[tuple[Link, View, Device]]:
        """Each node or instance that has had `drag_start` and not yet `drag_end`, with the drag's view and device."""
        announced = (drag for drag in self.running if drag.recognizer.drags_node)
        return {(drag.link, drag.gesture.view, drag.gesture.device) for drag in announced}

    def contests_of(self, pointer: Pointer) -> list[Contest]:
        return [contest for contest in self.contests if contest.pointer is pointer]

    def must_wait(self, recognizer: Recognizer, view: View) -> bool:
        """Whether it moves the camera while something in the view is held, which would slide from under its finger."""
        if not recognizer.moves_camera:
            return False
        contests = (each for each in self.contests if each.view is view and each.pointer.device in recognizer.devices)
        contacts = (contact for contest in contests for contact in contest.arena.members)
        return any(contact.recognizer is not recognizer and self._holds_camera(contact) for contact in contacts)

    def _holds_camera(self, contact: Contact) -> bool:
        """A finger that rests on the background holds nothing, though a lasso there may yet take it."""
        if contact.has_won or not contact.recognizer.holds_camera:
            return contact.has_won
        return not (isinstance(contact.node, Scene) and any(map(contest_of(contact).rests_beside, self.contests)))

    def is_held_by_pen(self, device: Device, path: Path) -> bool:
        """Whether a press along this path is a touch on a node that a pen holds."""
        pens = (contest for contest in self.contests if contest.pointer.device is Device.PEN)
        return device is Device.TOUCH and any(_holds(pen, path) for pen in pens)

    def shut_out_touches(self, contest: Contest) -> None:
        """If this is a pen's press, take from the touches on what it holds the gestures that a pen could make."""
        if contest.pointer.device is Device.PEN and contest.button in contest.pointer.presses:
            for other in list(self.contests):
                if other.pointer.device is Device.TOUCH and _holds(contest, other.path):
                    other.cancel([each for each in other.arena.members if Device.PEN not in each.recognizer.devices])


def _holds(pen: Contest, path: Path) -> bool:
    """A pen holds the node or instance that it pressed, and the node whose recognizer has won it; never a scene."""
    pressed, winner = pen.path[0], pen.arena.winner
    if pressed in path and not isinstance(pressed.node, Scene):
        return True
    return winner is not None and not isinstance(winner.node, Scene) and Link(winner.node, None) in path
