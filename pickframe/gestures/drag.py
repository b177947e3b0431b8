"""The drag recognizer, and the rules for when it takes a finger and when it leaves one to a rival."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import takewhile
from typing import Any

from pickframe.constants import JOIN_TIME, SLOP
from pickframe.events.paths import Link, is_heard, path_of
from pickframe.scene.events import EventType
from pickframe_common import checks
from pickframe_common.fields import Field, instance_of, one_of, optional
from pickframe_input import Button, Device

from .gesture import DragHandler, Finger, Gesture, RunningDrag, spread_of, stages_of
from .pointer_plane import PointerPlane
from .recognizer import Contact, Recognizer, contest_of

_TWIST = 2  # slops that a finger may go while neither the fingers' distance nor their centre has changed by one
_DRIFT = 0.25  # the least share of the quicker finger's way that the slower finger of a pinch goes


class Axis(StrEnum):
    """A direction on the screen, or in a node's frame."""

    X = "x"
    Y = "y"


_axis = optional(one_of(Axis))


@dataclass(frozen=True, slots=True, kw_only=True)
class DragOptions:
    """What a `DragRecognizer` asks of a press. Those of a drag's first finger count.

    `axis`, `fingers`, `hold` and `droppable` mean what they do for a `Drag`.
    """

    axis: str | None = None
    plane: PointerPlane | None = None
    """With this, `axis` is that of the plane's frame as it is seen, and not the screen's."""
    fingers: int = 1
    hold: float = 0.0
    droppable: bool = False
    per_instance: bool = False
    """Whether each instance, point or segment of the node is dragged on its own."""
    at_press: bool = False
    """Whether the drag starts at the press, so that it has no slop and makes no click."""
    cancel_on_escape: bool = False

    def __post_init__(self) -> None:
        _axis("axis", self.axis)
        optional(instance_of(PointerPlane))("plane", self.plane)
        checks.integer("fingers", self.fingers, 1)
        checks.not_negative("hold", self.hold)
        for name in ("droppable", "per_instance", "at_press", "cancel_on_escape"):
            checks.flag(name, getattr(self, name))
        if self.at_press and (self.axis or self.hold):
            raise ValueError("at_press cannot go with an axis or a hold, which are known only after the press")


class DragRecognizer(Recognizer):
    """The base class of drags. It takes and leaves fingers by the same rules for every subclass.

    Override `begin_drag`, and perhaps `wants` and `drag_options`. If you override a `pointer_` method or `lost`, call
    the base's too. It declares `may_drag` and `drags_node`.
    """

    may_drag = drags_node = True

    def drag_options(self, contact: Contact) -> DragOptions:
        """The conditions on which a press becomes a drag. By default, any that passes the slop does."""
        return DragOptions()

    def begin_drag(self, gesture: Gesture) -> DragHandler:
        """A drag has started, and nothing has moved yet. Return its handler. Several may run at once."""
        return DragHandler(gesture)

    def pointer_down(self, contact: Contact) -> None:
        if not contact.is_open:
            return
        options = instance_of(DragOptions)("what drag_options returns", self.drag_options(contact))
        link = Link(contact.node, contact.instance if options.per_instance and contact.node is contact.target else None)
        key = link, contact.view, contact.device, contact.button  # a gesture mixes none of these
        claim = next((claim for claim in self._claims.values() if claim.key == key), None)
        self._claims[contact] = claim = claim or _Claim(self, key, options, contact)
        claim.add(contact)

    def pointer_move(self, contact: Contact) -> None:
        if claim := self._claims.get(contact):
            claim.update()

    def pointer_up(self, contact: Contact) -> None:
        if claim := self._claims.pop(contact, None):
            claim.remove(contact, cancelled=False)

    def lost(self, contact: Contact) -> None:
        if claim := self._claims.pop(contact, None):
            claim.remove(contact, cancelled=True)

    @cached_property
    def _claims(self) -> "dict[Contact, _Claim]":
        return {}


def _buttons(field: str, value: Any) -> tuple[Button, ...]:
    names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not (chosen := {one_of(Button)(field, name) for name in names}):
        raise ValueError(f"{field} must name at least one button")
    return tuple(button for button in Button if button in chosen)


class Drag(DragRecognizer):
    """Gives its node the drag events, on conditions. Each instance, point or segment is dragged on its own.

    - `axis`, "x" or "y" on the screen, takes only a pointer that sets off mainly along it.
    - `buttons` is one name or several. A finger or a pen's tip is "left".
    - `fingers` is the fewest that it takes. The drag ends when fewer are left.
    - `hold` is the seconds for which the pointer must first stay within the slop.
    - `droppable` is whether a `DropTarget` may take the node. Make it False for a drag that scrolls or works a handle.

    Subscribing to a drag event on a node that nothing else drags acts as `Drag()`.
    """

    axis = Field[Axis | None](None, _axis)
    buttons = Field(tuple(Button), _buttons)
    fingers = Field(1, lambda field, value: checks.integer(field, value, 1))
    hold = Field(0.0, checks.not_negative)
    droppable = Field(True, checks.flag)

    mutes_when_disabled = True

    def __init__(self, axis: str | None = None, **fields: Any) -> None:
        super().__init__(axis=axis, **fields)

    @property
    def may_scale(self) -> bool:  # type: ignore[override]
        return self.axis is None

    def wants(self, contact: Contact) -> bool:
        return contact.button in self.buttons and (self.fingers == 1 or contact.device is Device.TOUCH)

    def drag_options(self, contact: Contact) -> DragOptions:
        return DragOptions(
            axis=self.axis, fingers=self.fingers, hold=self.hold, droppable=self.droppable, per_instance=True
        )


class _Claim:
    """The fingers that could make one drag of one recognizer. They wait here until the rules give them to it."""

    def __init__(
        self, recognizer: DragRecognizer, key: tuple[Link, *tuple[object, ...]], options: DragOptions, first: Contact
    ) -> None:
        self.key = key
        self._recognizer, self._options, self._link, self._view = recognizer, options, key[0], first.view
        self._context, self._slop = contest_of(first).context, SLOP[first.device]
        self._fingers: dict[Contact, Finger] = {}
        self._drag: RunningDrag | None = None
        self._on_buttons: set[Contact] = set()  # so recently pressed that they may yet be taps
        self._held: set[Contact] = set()  # still for as long as `options.hold` asks
        self._verdict: tuple[set[Finger], bool] | None = None  # whether these fingers are a pinch

    def add(self, contact: Contact) -> None:
        self._fingers[contact] = Finger(contact)
        if self._options.hold:
            contact.after(self._options.hold, lambda: self._held.update(() if contact.strayed else [contact]))
        if _is_on_button(contact):
            self._on_buttons.add(contact)
            contact.after(JOIN_TIME, lambda: self._rule_out_tap(contact))
        for finger in self._waiting():
            if finger.contact.strayed:  # it found no drag alone, and its way so far must not become a jump
                finger.catch_up()
        self.update()

    def remove(self, contact: Contact, cancelled: bool) -> None:
        self._set_undecided(False)
        finger, drag = self._fingers.pop(contact), self._drag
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
        for finger in self._fingers.values():
            finger.note_moves()
        if self._drag:
            self._drag.step()
        if not (waiting := self._waiting()):
            return
        eager = self._options.at_press
        moving = [f for f in waiting if eager or (f.contact.strayed and not _is_undecided_ahead(f.contact))]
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
        is_pinch = not self._recognizer.may_scale and self._judge_pinch(pinching)
        if not (options.at_press or any(finger.passed for finger in moving)):
            return
        if self._passes_pinch_up(pinching, is_pinch) or not (moving := self._admitted(moving)):
            return
        if len(moving) + len(still) < options.fingers:
            own = [finger for finger in self._waiting() if not _is_draggable_farther_in(finger.contact)]
            self._set_undecided(len(own) >= options.fingers)
            return
        taken = _accepted(moving)
        if self._is_node_busy():  # another device has the node, and these fingers wait their turn
            for finger in taken:
                finger.catch_up()
            return
        taken += _accepted(still)
        if len(taken) >= options.fingers and self._context.emitter.is_shown(path_of(*self._link)):
            self._drag = RunningDrag(self._link, taken)
            self._drag.start(self._recognizer.begin_drag, options.droppable, options.cancel_on_escape)

    def _judge_pinch(self, fingers: list[Finger]) -> bool | None:
        """Whether the fingers' distance passed the slop before their centre did, or None while neither has."""
        if len(fingers) < 2:
            return False
        if self._verdict is None or self._verdict[0] != set(fingers):
            before, *stages = stages_of(fingers)
            changes = [
                (2 * abs(spread_of(after) - spread_of(before)), abs(sum(after) - sum(before)) / len(after))
                for after in stages
            ]
            if max(changes[-1]) <= self._slop:
                return None
            stretch, shift = next(change for change in changes if max(change) > self._slop)
            self._verdict = set(fingers), stretch > shift
        return self._verdict[1]

    def _passes_pinch_up(self, fingers: list[Finger], is_pinch: bool | None) -> bool:
        """Leave a pinch to the nearest rival that scales, or wait to see whether it is one. Says if it did either."""
        heirs = set() if is_pinch is False else {_next_that_scales(finger.contact) for finger in fingers}
        if len(heirs) != 1 or (heir := heirs.pop()) is None:
            return False
        if is_pinch is None:
            farthest = max(math.dist(finger.position, finger.contact.position) for finger in fingers)
            self._set_undecided(waits := farthest <= _TWIST * self._slop)
            return waits
        if any(self._may_be_tap(finger.contact) for finger in fingers):
            self._set_undecided(True)
            return True
        for contest in [contest_of(finger.contact) for finger in fingers]:
            contest.is_pinch = True
            for member in takewhile(lambda member: member.recognizer is not heir, contest.arena.members):
                if member.recognizer.may_drag:
                    member.reject()
        return True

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
        return abs(x) < abs(y) if axis == Axis.X else abs(y) < abs(x)

    def _is_node_busy(self) -> bool:
        """A node has one drag at a time in each view, and so has a recognizer that does not drag its node."""
        own = self._recognizer
        running = (drag for drag in self._context.running if drag.link == self._link)
        others = (drag.recognizer for drag in running if drag.gesture.view is self._view)
        return any(other is own or (other.drags_node and own.drags_node) for other in others)

    def _waiting(self) -> list[Finger]:
        active = self._drag.fingers if self._drag else ()
        return [finger for finger in self._fingers.values() if finger not in active]

    def _set_undecided(self, is_undecided: bool) -> None:
        for contact in self._fingers:
            undecided = contest_of(contact).undecided
            (undecided.add if is_undecided else undecided.discard)(contact)

    def _may_be_tap(self, contact: Contact) -> bool:
        return contact in self._on_buttons and not (contact.strayed or contest_of(contact).is_pinch)

    def _is_reserved(self, contact: Contact) -> bool:
        """Whether a still finger must be left to something farther in."""
        return self._may_be_tap(contact) or _is_draggable_farther_in(contact)

    def _is_drifting(self, finger: Finger, moving: list[Finger]) -> bool:
        """Whether a finger that may be a tap is going the opposite way to a moving one, at a fair share of its pace."""
        if not self._may_be_tap(finger.contact) or _is_draggable_farther_in(finger.contact):
            return False
        own, *others = (complex(*each.contact.position) - complex(*each.position) for each in (finger, *moving))
        return any(other and (own / other).real < -_DRIFT for other in others)

    def _rule_out_tap(self, contact: Contact) -> None:
        self._on_buttons.discard(contact)
        if not any(contest_of(each).moves for each in self._fingers):  # otherwise inner drags must hear those first
            self.update()


def _rivals_ahead(contact: Contact) -> list[Contact]:
    """The contacts that hear of this press before this one does."""
    return list(takewhile(lambda member: member is not contact, contest_of(contact).arena.members))


def _is_undecided_ahead(contact: Contact) -> bool:
    return not contest_of(contact).undecided.isdisjoint(_rivals_ahead(contact))


def _inner_recognizers(contact: Contact) -> list[Recognizer]:
    return [rival.recognizer for rival in _rivals_ahead(contact) if rival.node is not contact.node]


def _is_button(recognizer: Recognizer) -> bool:
    return recognizer.is_tap or recognizer.is_sensor


def _is_draggable_farther_in(contact: Contact) -> bool:
    """Whether a recognizer on a node below could yet drag it. Any could that does not declare itself a button."""
    return not all(map(_is_button, _inner_recognizers(contact)))


def _is_on_button(contact: Contact) -> bool:
    """Whether a node below the contact's listens for clicks, or has a tap or a sensor."""
    below = tuple(takewhile(lambda link: link.node is not contact.node, contest_of(contact).path))
    is_clicked = is_heard(EventType.CLICK, below) or is_heard(EventType.DOUBLE_CLICK, below)
    return is_clicked or any(map(_is_button, _inner_recognizers(contact)))


def _next_that_scales(contact: Contact) -> Recognizer | None:
    members = contest_of(contact).arena.members
    return next((each.recognizer for each in members[members.index(contact) + 1 :] if each.recognizer.may_scale), None)


def _accepted(fingers: list[Finger]) -> list[Finger]:
    """Accept these fingers, and give those that were won. Their rivals hear of it, and may do anything meanwhile."""
    for finger in fingers:
        finger.contact.accept()
    return [finger for finger in fingers if finger.contact.has_won and finger.contact.is_open]
