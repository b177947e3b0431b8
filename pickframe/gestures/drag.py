"""The drag recognizers: `Drag`, and the base that it shares with the manipulator and the camera controls."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from pickframe.events.paths import Link
from pickframe.scene.events import PointerEvent
from pickframe_common import checks
from pickframe_common.fields import Field, one_of, optional
from pickframe_common.types import Vec2
from pickframe_input import Button, Device

from .drag_claim import Conditions, DragClaim, claim_key
from .gesture import DragState, Gesture
from .recognizer import Contact, Recognizer, contest_of

_MOST_NOTCHES = 50  # of one wheel event; more would overflow a zoom


class DragRecognizer(Recognizer):
    """Its node's subscribers hear its drags, as `drag_start`, `drag` and `drag_end`."""

    _moves_camera = False

    def pointer_down(self, contact: Contact) -> None:
        if contact.is_open:
            link, claims = self._link(contact), contest_of(contact).context.claims.values()
            key = claim_key(link, contact)
            claim = next((claim for claim in claims if claim.key == key), None)
            (claim or DragClaim(link, contact, self._conditions(contact), self._begin_drag)).add(contact)

    def pointer_move(self, contact: Contact) -> None:
        if claim := _claim_of(contact):
            claim.update()

    def pointer_up(self, contact: Contact) -> None:
        if claim := _claim_of(contact):
            claim.remove(contact, cancelled=False)

    def lost(self, contact: Contact) -> None:
        if claim := _claim_of(contact):
            claim.remove(contact, cancelled=True)

    def _link(self, contact: Contact) -> Link:
        """What a drag from this press is of."""
        return Link(contact.node, None)

    def _conditions(self, contact: Contact) -> Conditions:
        return Conditions(moves_camera=self._moves_camera)

    def _begin_drag(self, gesture: Gesture) -> DragState:
        return DragState()


def notches_of(event: PointerEvent) -> Vec2:
    """How far a wheel has turned, to the right and down."""
    across, down = (min(max(part / 100, -_MOST_NOTCHES), _MOST_NOTCHES) for part in event.delta)
    return across, down


def moves_camera(recognizer: Recognizer) -> bool:
    return isinstance(recognizer, DragRecognizer) and recognizer._moves_camera  # noqa: SLF001


def _claim_of(contact: Contact) -> DragClaim | None:
    return contest_of(contact).context.claims.get(contact)


class Axis(StrEnum):
    """A direction on the screen."""

    X = "x"
    Y = "y"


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

    axis = Field[Axis | None](None, optional(one_of(Axis)))
    buttons = Field(tuple(Button), _buttons)
    fingers = Field(1, lambda field, value: checks.integer(field, value, 1))
    hold = Field(0.0, checks.not_negative)
    droppable = Field(True, checks.flag)

    def __init__(self, axis: str | None = None, **fields: Any) -> None:
        super().__init__(axis=axis, **fields)

    def wants(self, contact: Contact) -> bool:
        return contact.button in self.buttons and (self.fingers == 1 or contact.device is Device.TOUCH)

    def _link(self, contact: Contact) -> Link:
        return Link(contact.node, contact.instance if contact.node is contact.target else None)

    def _conditions(self, contact: Contact) -> Conditions:
        axis = None if self.axis is None else list(Axis).index(self.axis)
        return Conditions(self.fingers, axis, self.hold, scales=axis is None, droppable=self.droppable)
