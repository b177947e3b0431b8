"""The Recognizer seam: pointer events go in, and accept or reject comes out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from pickframe.constants import FRICTION, LEAST_SPEED
from pickframe.events.cascade import within_cascade
from pickframe.scene import Hit, Node
from pickframe.scene.behavior import Behavior
from pickframe.scene.events import KeyEvent, PointerEvent
from pickframe.scene.view import View
from pickframe_common import checks
from pickframe_common.fields import Affects, Field
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Modifier

from .fling import Fling

if TYPE_CHECKING:
    from .contest import Contest
    from .gesture import Gesture

E = TypeVar("E", bound=StrEnum)


def some_of(*choices: E) -> Field[tuple[E, ...]]:
    """A field that takes the name of one choice, or several. By default it has them all."""

    def check(field: str, value: Any) -> tuple[E, ...]:
        names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        if not (chosen := {checks.choice(field, name, {each.value: each for each in choices}) for name in names}):
            raise ValueError(f"{field} must name at least one of {', '.join(choices)}")
        return tuple(each for each in choices if each in chosen)

    return Field(choices, check)


class Recognizer(Behavior):
    """The base class of gestures. It competes for each press on its node, or on anything below that.

    Override the methods that you need. Of the recognizers that want a press, those on inner nodes hear each step
    first, and on one node the first attached. The first to call `accept` wins.

    `devices` is "mouse", "touch" or "pen", or several of them. It hears no press, wheel or hover of any other. A change
    leaves alone the presses that are under way.

    The rules between recognizers read only what each declares, in these attributes. All are False by default.

    - `is_tap`: its node is a button, so a drag farther out may take a finger that has rested on it. It also goes on
      hearing of a press that a sensor has won, until that sensor drags.
    - `is_sensor`: its node is a button, and it answers a press together with the sensors.
    - `may_scale`: it is given the pinches that drags farther in cannot use.
    - `may_turn`: it is given the twists that they cannot use. Below a scene, a twist past the slop starts its drag.
    - `may_drag`: it follows a moving pointer, so it loses a pinch or a twist that passes through it to one farther out.
    - `drags_node`: its drags are its node's. That node's subscribers hear them, it has one at a time, and a
      `TouchSensor` on or above it comes first. With `mutes_when_disabled`, they hear no drag while this is disabled.
    - `holds_camera`: the camera waits from the press, and not only once this has won. A camera control on the same
      node comes after it.
    - `moves_camera`: it is a camera control, so it waits while one of its `devices` holds anything in the view.
    - `stops_when_hidden`: it loses a press whose node is hidden.
    - `scrolls`: it hears `key_down`, `reveal` and `drag_over`, and has the wheel of a mouse that drags a node over it.
      A finger that sets off along its axis beside a still thumb is no twist, nor a pinch if the thumb was resting.
    """

    devices = some_of(Device.MOUSE, Device.TOUCH, Device.PEN)

    may_drag = may_scale = may_turn = drags_node = mutes_when_disabled = scrolls = False
    is_tap = is_sensor = holds_camera = moves_camera = stops_when_hidden = False
    _contacts: tuple[Contact, ...] = ()

    @property
    def contacts(self) -> tuple[Contact, ...]:
        """The presses that it has won or still competes for, oldest first."""
        return self._contacts

    def wants(self, contact: Contact) -> bool:
        """Whether to compete for a press. By default it does."""
        return True

    def dragged_node(self, contact: Contact) -> Node | None:
        """The node that this press would drag. The tweens that move it wait, and its own stop if this one wins."""
        return contact.node if self.drags_node and not self.moves_camera else None

    def pointer_down(self, contact: Contact) -> None:
        """A press that it wants has begun."""

    def pointer_move(self, contact: Contact) -> None:
        """The pointer has moved. Fingers that moved together are all in their new places by now."""

    def pointer_up(self, contact: Contact) -> None:
        """The pointer has lifted. This is the last chance to accept; if nothing does, a tap is a click."""

    def won(self, contact: Contact) -> None:
        """It has the press, and the others have been told that they lost."""

    def lost(self, contact: Contact) -> None:
        """It will hear no more of a press: another won, it rejected, the press ended unclaimed, or it was cancelled.

        A winner hears this only if it is cut short, in place of `pointer_up`.
        """

    def wheel(self, event: PointerEvent) -> bool:
        """The wheel has turned over its node. Return True to take it, or False to leave it to those farther out."""
        return False

    def key_down(self, event: KeyEvent, view: View) -> bool:
        """A key has gone down with the focus, or else the last press, at or below its node. Return True to take it.

        It hears no key that a subscriber has stopped or has moved the focus for, nor one that a sensor farther in
        hears. A text field leaves it the Page keys.
        """
        return False

    def reveal(self, node: Node) -> None:
        """Bring into sight a node below its own, which has got the focus other than by a press, or a key's click."""

    def drag_over(self, gesture: Gesture, view: View, held: float, dt: float) -> bool:
        """A node is being dragged over its own, which holds a `DropTarget` or is in one. Return True to scroll.

        It alone is then called in every frame, wherever the drag goes, until it returns False. `held` is the seconds
        for which it has returned True, of which `dt` have passed since the last call. A drag of a node below its own
        is moved again after each such call, so that the node stays in hand.
        """
        return False

    def reconfigured(self) -> None:
        """It has been attached or detached, or a field such as `enabled` has changed, perhaps in its constructor."""

    def stop_flings(self) -> None:
        """Stop the flings that its contacts have started. Disabling or detaching it does so too."""
        for fling in list(self._contact_flings):
            fling.stop()

    def _changed(self, affects: int = Affects.HITS) -> None:
        super()._changed(affects)
        self.reconfigured()

    def _stop(self) -> None:
        super()._stop()
        self.stop_flings()

    @cached_property
    def _contact_flings(self) -> WeakSet[Fling]:
        """Held weakly, so that a scene does not keep alive an app that closed during one."""
        return WeakSet()


@dataclass(eq=False, repr=False, slots=True, weakref_slot=True)
class Contact:
    """One recognizer's part in one press of a finger, pen or mouse button. Times are the input's own."""

    _contest: Contest
    recognizer: Recognizer
    node: Node
    """The recognizer's node."""
    target: Node
    """The pressed node."""
    instance: int | None
    hit: Hit | None
    """As it was at the press."""
    view: View
    device: Device
    button: Button
    start: Vec2
    start_time: float
    position: Vec2
    time: float
    modifiers: frozenset[Modifier]
    moves: tuple[Vec2, ...] = field(default=(), init=False)
    """The positions that were merged into the latest move, oldest first."""
    strayed: bool = field(default=False, init=False)
    """Whether it has ever been farther from `start` than a click may be."""

    def __repr__(self) -> str:
        return f"<Contact of {self.device} on {self.target!r} at {self.position}>"

    @property
    def is_open(self) -> bool:
        """Whether the recognizer has won the press or still competes for it."""
        return self in self._contest.arena.members

    @property
    def has_won(self) -> bool:
        return self._contest.arena.winner is self

    @property
    def rivals(self) -> tuple[Contact, ...]:
        """The other recognizers' contacts for this press that are still open."""
        return tuple(member for member in self._contest.arena.members if member is not self)

    @property
    def velocity(self) -> Vec2:
        """In logical pixels a second, over the last 0.1 s of its moves. Zero if it had rested that long by `time`."""
        return self._contest.velocity(self.time)

    def accept(self, sharing: Collection[Contact] = ()) -> None:
        """Win the press, unless it has been won. The rivals lose, but any in `sharing` go on hearing of it."""
        within_cascade(lambda: self._contest.arena.accept(self, sharing))  # it may be called outside an update

    def reject(self) -> None:
        """Leave the press to the others."""
        within_cascade(lambda: self._contest.arena.reject(self))

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Call `action` once the pointer has been down this much longer, if the contact is then still open.

        It counts in the input's time, so a slow frame does not make it fire for a press that was short.
        """
        self._contest.add_timer(self, checks.not_negative("seconds", seconds), action)

    def fling(
        self,
        step: Callable[[float], bool | None],
        speed: float,
        friction: float = FRICTION,
        least_speed: float = LEAST_SPEED,
    ) -> Fling:
        """Glide on from `speed` until `least_speed`, in pixels a second, slowing by a factor of e `friction` times a
        second. Each frame calls `step(seconds)`, which moves by that many seconds at the first speed. Returning False
        stops it, and so does a new tween or animation of the `dragged_node`'s translation.
        """
        if not callable(step):
            raise TypeError(f"step must be a function of seconds, not {step!r}")
        speed, least_speed = checks.not_negative("speed", speed), checks.positive("least_speed", least_speed)
        friction, frames = checks.positive("friction", friction), self._contest.context.frames
        fling = Fling(frames, step, friction, last_share=least_speed / max(speed, least_speed))
        self.recognizer._contact_flings.add(fling)  # noqa: SLF001
        self._contest.context.flings[fling] = id(self.recognizer.dragged_node(self))
        return fling


def scrollers_on(node: Node) -> list[Recognizer]:
    return [each for each in node.attached(Recognizer) if each.scrolls and each.enabled]


def contest_of(contact: Contact) -> Contest:
    return contact._contest  # noqa: SLF001


def hand_of(contact: Contact) -> tuple[View, Device, int]:
    """A value that is equal for presses that may act together: those in one view, of one device and on one screen."""
    return contact.view, contact.device, contest_of(contact).pointer.screen


def set_listed(contact: Contact, listed: bool) -> None:
    """Put a contact in its recognizer's `contacts`, or take it out."""
    others = tuple(other for other in contact.recognizer.contacts if other is not contact)
    contact.recognizer._contacts = (*others, contact) if listed else others  # noqa: SLF001
