"""What one app's presses share, and the rules that reach from one press to another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reactivex import Observable

from pickframe.events.emitter import Emitter
from pickframe.events.paths import Link, Path
from pickframe.events.pointer import Pointer
from pickframe.picking.pick_point import PickPoints
from pickframe.scene import Scene
from pickframe.scene.view import View
from pickframe_input import Device

from .contest import Contest
from .drops import Drops
from .recognizer import Contact, Recognizer

if TYPE_CHECKING:
    from .drag_claim import DragClaim


class GestureContext:
    """The presses under way, and what the built-in recognizers need to send events and to keep moving."""

    def __init__(self, emitter: Emitter, frames: Observable[float], pick: PickPoints, drops: Drops) -> None:
        self.emitter, self.frames, self.pick, self.drops = emitter, frames, pick, drops
        self.contests: list[Contest] = []
        self.claims: dict[Contact, DragClaim] = {}
        """The claim of each drag recognizer's open contact."""
        self.drags: set[tuple[Link, View]] = set()
        """Where a drag has started. A node has one at a time in each view."""

    def contests_of(self, pointer: Pointer) -> list[Contest]:
        return [contest for contest in self.contests if contest.pointer is pointer]

    def is_held(self, view: View, camera: Recognizer) -> bool:
        """Whether anything in the view is held, and so would slide from under its finger if the camera moved."""
        contacts = (contact for contest in self.contests if contest.view is view for contact in contest.arena.members)
        others = (contact for contact in contacts if contact.recognizer is not camera)
        return any(contact.has_won or contact.recognizer.holds_camera for contact in others)

    def is_palm(self, device: Device, path: Path) -> bool:
        """Whether a press along this path is a touch on a node that a pen holds."""
        pens = (contest for contest in self.contests if contest.pointer.device is Device.PEN)
        return device is Device.TOUCH and any(_holds(pen, path) for pen in pens)

    def reject_palms(self, contest: Contest) -> None:
        """If this is a pen's press, end the gestures of the touches on what it holds. A palm often lands first."""
        if contest.pointer.device is Device.PEN and contest.button in contest.pointer.presses:
            for other in list(self.contests):
                if other.pointer.device is Device.TOUCH and _holds(contest, other.path):
                    other.cancel()


def _holds(pen: Contest, path: Path) -> bool:
    """A pen holds the node or instance that it pressed, and the node whose recognizer has won it; never a scene."""
    pressed, winner = pen.path[0], pen.arena.winner
    if pressed in path and not isinstance(pressed.node, Scene):
        return True
    return winner is not None and not isinstance(winner.node, Scene) and Link(winner.node, None) in path
