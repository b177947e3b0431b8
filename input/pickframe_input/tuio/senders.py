"""Turning each sender's frames into downs, moves and ups. Time is passed in, as seconds on any steady clock."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from ..source import Feed
from ..values import Device, Phase, PointerInput

SILENCE = 3.0
"""Seconds after which a sender is taken to be gone. Trackers repeat themselves every second."""
LATE_FRAMES = 100
"""A frame numbered further back than this comes from a sender that has restarted, as in TUIO's reference client."""
MAX_SENDERS = 64
MAX_FINGERS = 256
"""For each sender: more than a wall of people has."""

_UNNUMBERED = -1


@dataclass(frozen=True, slots=True)
class Frame:
    """One bundle: every finger that is down, and the positions, from 0 to 1, of those that changed."""

    source: str
    number: int
    alive: frozenset[int]
    positions: Mapping[int, tuple[float, float]]


@dataclass(slots=True)
class _Finger:
    """A finger that is down: its pointer number, and its position from 0 to 1."""

    pointer: int
    position: tuple[float, float]


@dataclass(slots=True)
class _Sender:
    """One tracker: when it last sent anything, its latest frame number, and its fingers by session id."""

    last_seen: float
    number: int = 0
    number_time: float = -math.inf  # when `number` came
    fingers: dict[int, _Finger] = field(default_factory=dict)


class Senders:
    """The fingers of everyone who is sending. Each method returns the input to push, in order."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._senders: dict[Hashable, _Sender] = {}

    def receive(self, address: Hashable, frame: Frame, now: float) -> list[PointerInput]:
        """Bring a sender's fingers up to date. A frame that is late or repeated changes nothing."""
        key = address, frame.source
        if key not in self._senders and not self._make_room():
            return []
        sender = self._senders.setdefault(key, _Sender(now))
        sender.last_seen = now
        fingers, changes = sender.fingers, []
        if frame.number != _UNNUMBERED:
            # An equal number is let through: a crowded frame comes as several bundles.
            if frame.number < sender.number:
                if sender.number - frame.number <= LATE_FRAMES and now - sender.number_time < SILENCE:
                    return []
                changes += self._cancel(sender)
            sender.number, sender.number_time = frame.number, now
        lifted = [session for session in fingers if session not in frame.alive]
        changes += [self._input(Phase.UP, fingers.pop(session)) for session in lifted]
        for session, position in frame.positions.items():
            if finger := fingers.get(session):
                if finger.position != position:
                    finger.position = position
                    changes.append(self._input(Phase.MOVE, finger))
            elif session in frame.alive and len(fingers) < MAX_FINGERS:
                fingers[session] = _Finger(self._feed.new_pointer(), position)
                changes.append(self._input(Phase.DOWN, fingers[session]))
        return changes

    def expire(self, now: float) -> list[PointerInput]:
        """Forget the senders that have fallen silent, and cancel their fingers."""
        silent = [key for key, sender in self._senders.items() if now >= sender.last_seen + SILENCE]
        return [cancel for key in silent for cancel in self._cancel(self._senders.pop(key))]

    def time_to_expiry(self, now: float) -> float | None:
        """Seconds until `expire` could have something to do, or None if nobody is sending."""
        return min((max(sender.last_seen + SILENCE - now, 0) for sender in self._senders.values()), default=None)

    def _make_room(self) -> bool:
        """Whether a new sender fits, after evicting the longest silent one that has no finger down, if need be."""
        senders = self._senders
        if len(senders) >= MAX_SENDERS and (idle := [key for key, sender in senders.items() if not sender.fingers]):
            del senders[min(idle, key=lambda key: senders[key].last_seen)]
        return len(senders) < MAX_SENDERS

    def _cancel(self, sender: _Sender) -> list[PointerInput]:
        cancels = [self._input(Phase.CANCEL, finger) for finger in sender.fingers.values()]
        sender.fingers.clear()
        return cancels

    def _input(self, phase: Phase, finger: _Finger) -> PointerInput:
        (x, y), (width, height) = finger.position, self._feed.size
        x, y = min(x * width, width - 0.5), min(y * height, height - 0.5)  # 1.0 is the last pixel, not past it
        return PointerInput(phase, x, y, finger.pointer, Device.TOUCH)
