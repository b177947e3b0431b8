"""The rules for when a drag takes a finger, and when it leaves one to a rival."""

from __future__ import annotations

import math
from itertools import permutations, takewhile
from typing import TYPE_CHECKING

from pickframe.constants import JOIN_TIME, SLOP
from pickframe.events.paths import Link, path_of
from pickframe.scene import Scene

from .gesture import Finger, RunningDrag
from .pinch import Lead, Pinch
from .recognizer import Contact, Recognizer, contest_of
from .rivals import is_draggable_farther_in, is_on_button, is_undecided_ahead, partners_of

if TYPE_CHECKING:
    from .drag import DragOptions, DragRecognizer

_TWIST = 2  # slops that a finger may go while it is not known whether the fingers travel, turn or spread
_DRIFT = 0.25  # the least share of the quicker finger's way that the slower finger of a pinch goes
_LAG = 0.15  # seconds by which one of two fingers that travel together may pass the slop after the other


class Claim:
    """The fingers that could make one drag of one recognizer. They wait here until the rules give them to it."""

    def __init__(
        self, recognizer: DragRecognizer, key: tuple[Link, *tuple[object, ...]], options: DragOptions, first: Contact
    ) -> None:
        self.key = key
        self._recognizer, self._options, self._link, self._view = recognizer, options, key[0], first.view
        self._context, self._device, self._slop = contest_of(first).context, first.device, SLOP[first.device]
        self._fingers: dict[Contact, Finger] = {}
        self._together: dict[Contact, Finger] = {}  # the same fingers, but only their ways since the last one landed
        self._drag: RunningDrag | None = None
        self._on_buttons: set[Contact] = set()  # so recently pressed that they may yet be taps
        self._held: set[Contact] = set()  # still for as long as `options.hold` asks
        self._verdict: tuple[set[Finger], Lead] | None = None  # what these fingers did first
        self._lag_ends = math.inf  # when a finger that stays behind proves to be the pivot of a twist

    def add(self, contact: Contact) -> None:
        self._fingers[contact] = Finger(contact)
        self._together, self._lag_ends = {each: Finger(each) for each in self._fingers}, math.inf
        if self._options.hold:
            contact.after(self._options.hold, lambda: self._held.update(() if contact.strayed else [contact]))
        if is_on_button(contact, contact.node):
            self._on_buttons.add(contact)
            contact.after(JOIN_TIME, lambda: self._rule_out_tap(contact))
        for finger in self._waiting():
            if finger.contact.strayed:  # it found no drag alone, and its way so far must not become a jump
                finger.catch_up()
        self.update()

    def remove(self, contact: Contact, cancelled: bool) -> None:
        if not (cancelled or self._drag) and (self._lag_ends < math.inf or contest_of(contact).is_pinch):
            self._lag_ends = -math.inf  # this is the last chance to make a twist that was in doubt
            self.update()
        self._set_undecided(False)
        finger, drag = self._fingers.pop(contact), self._drag
        del self._together[contact]
        self._on_buttons.discard(contact)
        self._held.discard(contact)
        if drag and finger in drag.fingers:
            if len(drag.fingers) > self._options.fingers:
                drag.leave(finger)
            else:
                self._drag = None
                drag.end(contact, cancelled)

    def update(self) -> None:
        """Follow the fingers, and take those that the rules give to this drag."""
        for finger in (*self._fingers.values(), *self._together.values()):
            finger.note_moves()
        if self._drag:
            self._drag.step()
        elif self._options.per_finger:
            self._leave_to_rival()
        if not (waiting := self._waiting()):
            return
        eager = self._options.at_press
        moving = [f for f in waiting if eager or (f.contact.strayed and not is_undecided_ahead(f.contact))]
        still = [f for f in waiting if not (eager or f.contact.strayed or self._is_reserved(f.contact))]
        if self._drag is None:
            self._try_to_start(moving, still)
        elif (taken := _accepted(self._admitted(moving) + still)) and self._drag:
            self._drag.join(taken)

    def _try_to_start(self, moving: list[Finger], still: list[Finger]) -> None:
        options = self._options
        self._set_undecided(False)
        # A finger on a button is left to be a tap, unless it drifts as the slower finger of a pinch would.
        pinching = moving + still + [finger for finger in self._waiting() if self._is_drifting(finger, moving)]
        pinch = Pinch([self._together[finger.contact] for finger in pinching], self._slop)
        if pinch.lead and (self._verdict is None or self._verdict[0] != set(pinching)):
            self._verdict = set(pinching), pinch.lead
        if not (options.at_press or pinch.has_turned or any(finger.passed for finger in moving)):
            return
        if self._passes_up(pinching, pinch.heirs):
            return
        if pinch.has_turned and self._recognizer.may_turn and not isinstance(self._link.node, Scene):
            moving, still = moving + still, []  # neither need have passed the slop, but on a scene they may be two taps
        if not (moving := self._admitted(moving)):
            return
        if len(moving) + len(still) < options.fingers:
            own = [finger for finger in self._waiting() if not is_draggable_farther_in(finger.contact)]
            self._set_undecided(len(own) >= options.fingers)
            return
        taken = _accepted(moving)
        if self._is_node_busy():  # another device or screen has the node, and these fingers wait their turn
            for finger in taken:
                finger.catch_up()
            return
        taken += _accepted(still)
        if len(taken) >= options.fingers and self._context.emitter.is_shown(path_of(*self._link)):
            self._drag = RunningDrag(self._link, taken)
            self._drag.start(self._recognizer.begin_drag, options.droppable)

    def _passes_up(self, fingers: list[Finger], heirs: dict[Lead, Recognizer]) -> bool:
        """Leave a pinch or a twist to its heir, or wait to see whether it is one. Says if it did either."""
        if not heirs:
            return False
        if self._verdict is None or self._verdict[0] != set(fingers):
            farthest = max(math.dist(finger.position, finger.contact.position) for finger in fingers)
            self._set_undecided(waits := farthest <= _TWIST * self._slop)
            return waits
        if (heir := heirs.get(self._verdict[1])) is None:
            return False
        contacts = [finger.contact for finger in fingers]
        are_opposed = _are_opposed([self._together[contact] for contact in contacts])
        may_travel = self._verdict[1] is Lead.TURN and not are_opposed
        if may_travel and all(contact.strayed for contact in contacts):
            return False
        has_resting = any(one.rests_beside(other) for one, other in permutations(map(contest_of, contacts), 2))
        if (may_travel or (has_resting and not are_opposed)) and self._may_be_scroll(contacts):
            return False
        if (may_travel and self._waits_for_lag(contacts)) or any(map(self._may_be_tap, contacts)):
            self._set_undecided(True)
            return True
        for contest in map(contest_of, contacts):
            contest.is_pinch = True
            for member in takewhile(lambda member: member.recognizer is not heir, contest.arena.members):
                if member.recognizer.may_drag:
                    member.reject()
        return True

    def _may_be_scroll(self, contacts: list[Contact]) -> bool:
        """People keep a thumb on a list while a finger scrolls it, which looks like a twist or a pinch about that."""
        return self._recognizer.scrolls and not any(each.strayed and self._is_across_axis(each) for each in contacts)

    def _waits_for_lag(self, contacts: list[Contact]) -> bool:
        """Real fingers set off one after the other, which at first looks like a twist about the later one."""
        now = max(contact.time for contact in contacts)
        self._lag_ends = min(self._lag_ends, now + _LAG)
        return now < self._lag_ends

    def _leave_to_rival(self) -> None:
        """Give up a finger that a rival could use together with others, and those others too."""
        for contact in list(self._fingers):
            if partners := partners_of(contact):
                for each in self._recognizer.contacts:
                    if each is contact or not partners.isdisjoint(each.rivals):
                        each.reject()

    def _admitted(self, moving: list[Finger]) -> list[Finger]:
        """Reject the fingers that set off across the axis, or before the hold was over, and give the rest."""
        needs_hold = self._options.hold and self._drag is None
        for contact in [finger.contact for finger in moving if not finger.contact.has_won]:
            if self._is_across_axis(contact) or (needs_hold and contact not in self._held):
                contact.reject()
        return [finger for finger in moving if finger.contact.is_open]

    def _is_across_axis(self, contact: Contact) -> bool:
        if (axis := self._options.axis) is None:
            return False
        x, y = contest_of(contact).slop_exit
        if plane := self._options.plane:
            way, units = plane.vector_at(contact.start, (x, y)) or (0, 0, 0), plane.pixels_per_unit(contact.start)
            x, y = way[0] * units[0], way[1] * units[1]
        return abs(x) < abs(y) if axis == "x" else abs(y) < abs(x)

    def _is_node_busy(self) -> bool:
        running = (drag for drag in self._context.running if drag.link == self._link)
        return any(self._must_follow(drag) for drag in running if drag.gesture.view is self._view)

    def _must_follow(self, drag: RunningDrag) -> bool:
        """A node has one drag at a time, unless two recognizers take none of each other's pointers."""
        own, other = self._recognizer, drag.recognizer
        if own.drags_node and other.drags_node:
            return drag.gesture.device in own.devices or self._device in other.devices
        return other is own and not self._options.per_finger

    def _waiting(self) -> list[Finger]:
        """The fingers that are not in the drag. On a scene, those that only rest beside it do not count."""
        active = self._drag.fingers if self._drag else []
        waiting = [finger for finger in self._fingers.values() if finger not in active]
        if not isinstance(self._link.node, Scene):
            return waiting
        leaders = [contest_of(f.contact) for f in active or [f for f in waiting if f.contact.strayed] or waiting]
        return [finger for finger in waiting if not any(map(contest_of(finger.contact).rests_beside, leaders))]

    def _set_undecided(self, is_undecided: bool) -> None:
        for contact in self._fingers:
            undecided = contest_of(contact).undecided
            (undecided.add if is_undecided else undecided.discard)(contact)

    def _may_be_tap(self, contact: Contact) -> bool:
        return contact in self._on_buttons and not (contact.strayed or contest_of(contact).is_pinch)

    def _is_reserved(self, contact: Contact) -> bool:
        """Whether a still finger must be left to something farther in."""
        return self._may_be_tap(contact) or is_draggable_farther_in(contact)

    def _is_drifting(self, finger: Finger, moving: list[Finger]) -> bool:
        """Whether a finger that may be a tap is going the opposite way to a moving one, at a fair share of its pace."""
        if not self._may_be_tap(finger.contact) or is_draggable_farther_in(finger.contact):
            return False
        own, *others = (complex(*each.contact.position) - complex(*each.position) for each in (finger, *moving))
        return any(other and (own / other).real < -_DRIFT for other in others)

    def _rule_out_tap(self, contact: Contact) -> None:
        self._on_buttons.discard(contact)
        if not any(contest_of(each).moves for each in self._fingers):  # otherwise inner drags must hear those first
            self.update()


def _are_opposed(fingers: list[Finger]) -> bool:
    """Whether any finger set off the opposite way to the quickest, at a fair share of its pace."""
    ways = [
        complex(*contest_of(each).slop_exit) if each.strayed else complex(*each.position) - complex(*start)
        for each, start in ((finger.contact, finger.position) for finger in fingers)
    ]
    quickest = max(ways, key=abs)
    return any(quickest and (way / quickest).real < -_DRIFT for way in ways)


def _accepted(fingers: list[Finger]) -> list[Finger]:
    """Accept these fingers, and give those that were won. Their rivals hear of it, and may do anything meanwhile."""
    for finger in fingers:
        finger.contact.accept()
    return [finger for finger in fingers if finger.contact.has_won and finger.contact.is_open]
