"""Telling a pinch from a twist, and both from fingers that travel together, before any drag has them."""

from enum import Enum, auto

from .gesture import Finger, angle_between, spread_of, stages_of
from .recognizer import Recognizer
from .rivals import rivals_behind


class Lead(Enum):
    """The ways in which fingers can move. A tie goes to the first."""

    TRAVEL = auto()
    TURN = auto()
    SPREAD = auto()


class Pinch:
    """What the fingers that wait for one drag have done, and who could use that. One finger alone does nothing."""

    def __init__(self, fingers: list[Finger], slop: float) -> None:
        self.heirs: dict[Lead, Recognizer] = {}
        """For each way that the drag cannot use, the nearest rival that can."""
        self.lead: Lead | None = None
        """The way that passed the slop first, if any has and it matters."""
        self.has_turned = False
        """Whether the turn has passed the slop. It does not count where nothing can turn."""
        if len(fingers) < 2:
            return
        own = fingers[0].contact.recognizer
        for way in (Lead.TURN, Lead.SPREAD):
            found = {next((r for r in rivals_behind(f.contact) if _can_use(r, way)), None) for f in fingers}
            if not _can_use(own, way) and len(found) == 1 and (heir := found.pop()):
                self.heirs[way] = heir
        if not (self.heirs or own.may_turn):
            return
        before, *stages = stages_of(fingers)
        for after in stages:
            amounts = _amounts(before, after, turns=own.may_turn or Lead.TURN in self.heirs)
            self.has_turned |= amounts[Lead.TURN] > slop
            if self.lead is None and max(amounts.values()) > slop:
                self.lead = max(Lead, key=amounts.__getitem__)


def _can_use(recognizer: Recognizer, way: Lead) -> bool:
    return recognizer.may_turn if way is Lead.TURN else recognizer.may_scale


def _amounts(before: list[complex], after: list[complex], turns: bool) -> dict[Lead, float]:
    """In pixels: the way of the fingers' centre, their angle times their distance, and the change in that distance."""
    old, new = 2 * spread_of(before), 2 * spread_of(after)
    return {
        Lead.TRAVEL: abs(sum(after) - sum(before)) / len(after),
        Lead.TURN: abs(angle_between(before, after)) * min(old, new) if turns else 0.0,
        Lead.SPREAD: abs(new - old),
    }
