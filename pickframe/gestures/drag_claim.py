"""When a drag takes a finger, and when it leaves it to a rival."""

import math
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from pickframe.constants import JOIN_TIME, SLOP
from pickframe.events.paths import Link, is_heard, path_of
from pickframe.scene.events import EventType

from .drag_run import DragRun
from .gesture import DragState, Finger, Gesture, spread_of, stages_of
from .recognizer import Contact, contest_of
from .sensors.sensor import Sensor

_TWIST = 2  # slops that a finger may go while neither the fingers' distance nor their centre has changed by one
_DRIFT = 0.25  # the least share of the quicker finger's way that the slower finger of a pinch goes


class Conditions(NamedTuple):
    """What a drag needs in order to start, and what kind of drag it is."""

    fingers: int = 1
    axis: int | None = None
    hold: float = 0.0
    scales: bool = True
    moves_camera: bool = False
    droppable: bool = False


class DragClaim:
    """One drag recognizer's fingers of one device on one node. They wait here until they are part of a drag."""

    def __init__(
        self, link: Link, first: Contact, conditions: Conditions, begin: Callable[[Gesture], DragState]
    ) -> None:
        self.key = claim_key(link, first)
        self.conditions = conditions
        self.is_deciding = False
        """Whether it may yet take a finger that has passed the slop, which the drags farther out must then leave."""
        self._link, self._view, self._begin = link, first.view, begin
        self._context = contest_of(first).context
        self._fingers: dict[Contact, Finger] = {}
        self._run: DragRun | None = None
        self._may_be_taps: set[Contact] = set()
        self._held: set[Contact] = set()  # still for as long as `conditions.hold` asks
        self._verdict: tuple[list[Finger], bool] | None = None  # whether these fingers are a pinch

    def add(self, contact: Contact) -> None:
        self._fingers[contact], self._context.claims[contact] = Finger(contact), self
        if self.conditions.hold:
            contact.after(self.conditions.hold, lambda: self._held.update(() if contact.strayed else [contact]))
        if self._may_be_tap(contact):
            self._may_be_taps.add(contact)
            contact.after(JOIN_TIME, lambda: self._stop_guarding(contact))
        for finger in self._waiting():
            if finger.contact.strayed:  # it found no drag alone, and its way so far must not become a jump
                finger.catch_up()
        self.update()

    def remove(self, contact: Contact, cancelled: bool) -> None:
        finger, run = self._fingers.pop(contact), self._run
        del self._context.claims[contact]
        self._may_be_taps.discard(contact)
        self._held.discard(contact)
        self.is_deciding = False
        if run and finger in run.gesture.fingers:
            if len(run.gesture.fingers) > self.conditions.fingers:
                run.leave(finger)
            else:
                self._run = None
                run.end(contact, cancelled)

    def expect_pinch(self, contact: Contact) -> None:
        """A drag farther in has found this finger to be part of a pinch, so it need not wait to be sure of that."""
        self._may_be_taps.discard(contact)

    def reanchor(self) -> None:
        """Something other than the fingers has moved what they drag."""
        if self._run:
            self._run.gesture.state.reanchor()

    def update(self) -> None:
        """Follow the fingers, and take those that the rules give to this drag."""
        for finger in self._fingers.values():
            finger.note_moves()
        if self._run:
            self._run.step()
        if not (waiting := self._waiting()):
            return
        moving = [f for f in waiting if f.contact.strayed and not any(c.is_deciding for c in self._ahead(f.contact))]
        still = [f for f in waiting if not f.contact.strayed and self._is_free(f.contact)]
        if self._run is None:
            self._try_to_start(moving, still)
        elif (taken := _accepted(self._admitted(moving) + still)) and self._run:
            self._run.join(taken)

    def _try_to_start(self, moving: list[Finger], still: list[Finger]) -> None:
        self.is_deciding = False
        # A finger on a button is left to be a tap, unless it drifts as the slower finger of a pinch would.
        drifting = [] if self.conditions.scales else [f for f in self._waiting() if self._is_drifting(f, moving)]
        is_pinch = not self.conditions.scales and self._judge_pinch(moving + still + drifting)
        if not any(finger.passed for finger in moving) or self._leaves_pinch(moving + still + drifting, is_pinch):
            return
        if not (moving := self._admitted(moving)):
            return
        if len(moving) + len(still) < self.conditions.fingers:
            own = [finger for finger in self._waiting() if not self._is_wanted_farther_in(finger.contact)]
            self.is_deciding = len(own) >= self.conditions.fingers
            return
        taken = _accepted(moving)
        if (self._link, self._view) in self._context.drags:  # another device has the node; these wait their turn
            for finger in taken:
                finger.catch_up()
        elif len(taken := taken + _accepted(still)) >= self.conditions.fingers and self._is_shown():
            self._run = DragRun(self._link, taken, self.conditions.moves_camera)
            self._run.start(self._begin, self.conditions.droppable)

    def _judge_pinch(self, fingers: list[Finger]) -> bool | None:
        """Whether the fingers' distance passed the slop before their centre did, or None while neither has."""
        if len(fingers) < 2:
            return False
        if self._verdict is None or set(self._verdict[0]) != set(fingers):
            before, *stages = stages_of(fingers)
            changes = [
                (2 * abs(spread_of(after) - spread_of(before)), abs(sum(after) - sum(before)) / len(after))
                for after in stages
            ]
            if max(changes[-1]) <= (slop := SLOP[fingers[0].contact.device]):
                return None
            self._verdict = fingers, next(stretch > shift for stretch, shift in changes if max(stretch, shift) > slop)
        return self._verdict[1]

    def _leaves_pinch(self, fingers: list[Finger], is_pinch: bool | None) -> bool:
        """Hand a pinch to the nearest rival that scales, or wait to see whether it is one. Says if it did either."""
        heirs = [] if is_pinch is False else [self._heir(finger.contact) for finger in fingers]
        if not heirs or (heir := heirs[0]) is None or any(other is not heir for other in heirs):
            return False
        if is_pinch is None:
            farthest = max(math.dist(finger.position, finger.contact.position) for finger in fingers)
            self.is_deciding = farthest <= _TWIST * SLOP[fingers[0].contact.device]
            return self.is_deciding
        if any(f.contact in self._may_be_taps and not f.contact.strayed for f in fingers):
            self.is_deciding = True
            return True
        for finger in fingers:
            for member in contest_of(finger.contact).arena.members:
                if (claim := self._context.claims.get(member)) is heir:
                    heir.expect_pinch(member)
                    break
                if claim:
                    member.reject()
        return True

    def _heir(self, contact: Contact) -> "DragClaim | None":
        """The nearest drag farther out that scales or zooms."""
        members = contest_of(contact).arena.members
        claims = map(self._context.claims.get, members[members.index(contact) + 1 :])
        return next((claim for claim in claims if claim and claim.conditions.scales), None)

    def _admitted(self, moving: list[Finger]) -> list[Finger]:
        """Reject the fingers that set off across the axis, or too soon, and give the rest."""
        axis, needs_hold = self.conditions.axis, self.conditions.hold and self._run is None
        for contact in [finger.contact for finger in moving if not finger.contact.has_won]:
            way = contest_of(contact).slop_exit
            if (axis is not None and abs(way[axis]) < abs(way[1 - axis])) or (needs_hold and contact not in self._held):
                contact.reject()
        return [finger for finger in moving if finger.contact.is_open]

    def _waiting(self) -> list[Finger]:
        active = self._run.gesture.fingers if self._run else ()
        return [finger for finger in self._fingers.values() if finger not in active]

    def _is_shown(self) -> bool:
        return self._context.emitter.is_shown(path_of(*self._link))

    def _ahead(self, contact: Contact) -> Iterator["DragClaim"]:
        """The other drags that are asked about this press first."""
        return filter(None, map(self._context.claims.get, _rivals_ahead(contact)))

    def _is_free(self, contact: Contact) -> bool:
        """Whether a still finger may be taken."""
        return contact not in self._may_be_taps and not self._is_wanted_farther_in(contact)

    def _is_drifting(self, finger: Finger, moving: list[Finger]) -> bool:
        """Whether a finger that may be a tap is going the opposite way to a moving one, at a fair share of its pace."""
        contact = finger.contact
        if contact not in self._may_be_taps or contact.strayed or self._is_wanted_farther_in(contact):
            return False
        own, *others = (complex(*each.contact.position) - complex(*each.position) for each in (finger, *moving))
        return any(other and (own / other).real < -_DRIFT for other in others)

    def _is_wanted_farther_in(self, contact: Contact) -> bool:
        """Whether a recognizer on a node below could yet drag it. A `TouchSensor` could not."""
        inner = (rival.recognizer for rival in _rivals_ahead(contact) if rival.node is not contact.node)
        return any(not isinstance(recognizer, Sensor) for recognizer in inner)

    def _may_be_tap(self, contact: Contact) -> bool:
        """Whether the press is on something below this node that listens for clicks, or has a sensor."""
        below = tuple(takewhile(lambda link: link.node is not contact.node, contest_of(contact).path))
        sensors = (rival for rival in _rivals_ahead(contact) if isinstance(rival.recognizer, Sensor))
        is_button = any(rival.node is not contact.node for rival in sensors)
        return is_button or is_heard(EventType.CLICK, below) or is_heard(EventType.DOUBLE_CLICK, below)

    def _stop_guarding(self, contact: Contact) -> None:
        self._may_be_taps.discard(contact)
        if not any(contest_of(each).moves for each in self._fingers):  # otherwise inner drags must hear those first
            self.update()


def claim_key(link: Link, contact: Contact) -> tuple[object, ...]:
    """Contacts with the same key share a claim, so a gesture never mixes devices, buttons or views."""
    return contact.recognizer, link, contact.view, contact.device, contact.button


def _rivals_ahead(contact: Contact) -> Iterator[Contact]:
    return takewhile(lambda member: member is not contact, contest_of(contact).arena.members)


def _accepted(fingers: list[Finger]) -> list[Finger]:
    """Accept these fingers, and give those that were won. Their rivals hear of it, and may do anything meanwhile."""
    for finger in fingers:
        finger.contact.accept()
    return [finger for finger in fingers if finger.contact.has_won and finger.contact.is_open]
