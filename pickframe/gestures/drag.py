"""The base of every drag, the conditions that it can set, and `Drag`."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from pickframe.events.paths import Link
from pickframe_common import checks
from pickframe_common.fields import Field, instance_of, one_of, optional
from pickframe_input import Button, Device

from .claim import Claim
from .gesture import DragHandler, Gesture
from .pointer_plane import PointerPlane
from .recognizer import Contact, Recognizer, contest_of, hand_of, some_of


class Axis(StrEnum):
    """A direction on the screen, or in a node's frame."""

    X = "x"
    Y = "y"


class DragSpace(StrEnum):
    """Whose axis a `Drag` goes by."""

    SCREEN = "screen"
    LOCAL = "local"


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
    per_finger: bool = False
    """Whether each finger makes a drag of its own. Fingers that a rival could use together are left to that."""
    at_press: bool = False
    """Whether the drag starts at the press, so that it has no slop and makes no click."""

    def __post_init__(self) -> None:
        _axis("axis", self.axis)
        optional(instance_of(PointerPlane))("plane", self.plane)
        checks.integer("fingers", self.fingers, 1)
        checks.not_negative("hold", self.hold)
        for name in ("droppable", "per_instance", "per_finger", "at_press"):
            checks.flag(name, getattr(self, name))
        if self.at_press and (self.axis or self.hold):
            raise ValueError("at_press cannot go with an axis or a hold, which are known only after the press")
        if self.per_finger and self.fingers > 1:
            raise ValueError(f"per_finger gives each drag one finger, so fingers cannot be {self.fingers}")


class DragRecognizer(Recognizer):
    """The base class of drags. It takes and leaves fingers by the same rules for every subclass.

    Override `begin_drag`, and perhaps `wants` and `drag_options`. If you override a `pointer_` method or `lost`, call
    the base's too. It declares `may_drag` and `drags_node`. Escape cancels its drags.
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
        contest_of(contact).dragged[contact] = link
        key = link, hand_of(contact), contact.button  # a gesture mixes none of these
        claim = next((claim for claim in self._claims.values() if claim.key == key and not options.per_finger), None)
        self._claims[contact] = claim = claim or Claim(self, key, options, contact)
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
    def _claims(self) -> dict[Contact, Claim]:
        return {}


class Drag(DragRecognizer):
    """Gives its node the drag events, on conditions. Each instance, point or segment is dragged on its own.

    - `axis`, "x" or "y", takes only a pointer that sets off mainly along it.
    - `space` is whose axis that is: the "screen"'s, or with "local" the node's own, which turns with it.
    - `buttons` is one name or several. A finger or a pen's tip is "left".
    - `fingers` is the fewest that it takes. The drag ends when fewer are left.
    - `hold` is the seconds for which the pointer must first stay within the slop.
    - `droppable` is whether a `DropTarget` may take the node. Make it False for a drag that scrolls or works a handle.

    Subscribing to a drag event on a node that nothing else drags acts as `Drag()`.
    """

    axis = Field[Axis | None](None, _axis)
    space = Field(DragSpace.SCREEN, one_of(DragSpace))
    buttons = some_of(*Button)
    fingers = Field(1, lambda field, value: checks.integer(field, value, 1))
    hold = Field(0.0, checks.not_negative)
    droppable = Field(True, checks.flag)

    mutes_when_disabled = True

    def __init__(self, axis: str | None = None, **fields: Any) -> None:
        super().__init__(axis=axis, **fields)

    @property
    def may_scale(self) -> bool:  # type: ignore[override]
        return self.axis is None

    may_turn = may_scale

    def wants(self, contact: Contact) -> bool:
        return contact.button in self.buttons and (self.fingers == 1 or contact.device is Device.TOUCH)

    def drag_options(self, contact: Contact) -> DragOptions:
        plane = _plane_of(contact) if self.axis and self.space is DragSpace.LOCAL else None
        return DragOptions(
            axis=self.axis,
            plane=plane,
            fingers=self.fingers,
            hold=self.hold,
            droppable=self.droppable,
            per_instance=True,
        )


def _plane_of(contact: Contact) -> PointerPlane:
    """The plane of the node's x and y axes, through the pressed point."""
    view, frame = contact.view, contact.view.world_matrix(contact.node)
    return PointerPlane(
        view, frame, PointerPlane(view, frame).to_frame(contact.hit.point) if contact.hit else (0, 0, 0)
    )
