"""The Recognizer seam: pointer events go in, and accept or reject comes out."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pickframe.scene import Hit, Node
from pickframe.scene.behavior import Behavior
from pickframe.scene.events import PointerEvent
from pickframe.scene.view import View
from pickframe_common import checks
from pickframe_common.types import Vec2
from pickframe_input import Button, Device, Modifier

if TYPE_CHECKING:
    from .contest import Contest


class Recognizer(Behavior):
    """The base class of gestures. It competes for each press on its node, or on anything below that.

    Override the methods that you need. Of the recognizers that want a press, those on inner nodes hear each step
    first, and on one node the first attached. The first to call `accept` wins.

    With `holds_camera`, the camera waits from the press, and not only once this has won, and a camera
    control on the same node comes after it. With `stops_when_hidden`,
    this loses a press whose node is hidden. Both are False unless a subclass says otherwise.
    """

    holds_camera = False
    stops_when_hidden = False
    _contacts: tuple[Contact, ...] = ()

    @property
    def contacts(self) -> tuple[Contact, ...]:
        """The presses that it has won or still competes for, oldest first."""
        return self._contacts

    def wants(self, contact: Contact) -> bool:
        """Whether to compete for a press. By default it does."""
        return True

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


@dataclass(eq=False, repr=False, slots=True)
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

    def accept(self, sharing: Collection[Contact] = ()) -> None:
        """Win the press, unless it has been won. The rivals lose, but any in `sharing` go on hearing of it."""
        self._contest.decide(lambda: self._contest.arena.accept(self, sharing))

    def reject(self) -> None:
        """Leave the press to the others."""
        self._contest.decide(lambda: self._contest.arena.reject(self))

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Call `action` once the pointer has been down this much longer, if the contact is then still open.

        It counts in the input's time, so a slow frame does not make it fire for a press that was short.
        """
        self._contest.add_timer(self, checks.not_negative("seconds", seconds), action)


def contest_of(contact: Contact) -> Contest:
    return contact._contest  # noqa: SLF001


def set_listed(contact: Contact, listed: bool) -> None:
    """Put a contact in its recognizer's `contacts`, or take it out."""
    others = tuple(other for other in contact.recognizer.contacts if other is not contact)
    contact.recognizer._contacts = (*others, contact) if listed else others  # noqa: SLF001
