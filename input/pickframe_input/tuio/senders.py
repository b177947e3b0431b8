"""Turning each sender's frames into downs, moves and ups. Time is passed in, as seconds on any steady clock."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from ..source import Feed
from ..values import Device, Phase, PointerInput

SILENCE = 3.0
"""Seconds after which a sender that repeats itself is taken to be gone. Such trackers do so every second."""
LATE_FRAMES = 100
"""A frame numbered further back than this comes from a sender that has restarted, as in TUIO's reference client."""
MAX_SENDERS = 64
MAX_FINGERS = 256
"""For each sender: more than a wall of people has."""

_UNNUMBERED = -1
# A sender repeats itself if this many frames in a row change nothing, this many seconds after the last that did.
# A duplicated datagram, a frame in several bundles, or one that only says that a finger has stopped, is not enough.
_REPEATS, _REPEAT_TIME = 2, 0.5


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
    last_change: float
    number: int = 0
    number_time: float = -math.inf  # when `number` came
    fingers: dict[int, _Finger] = field(default_factory=dict)
    cancelled: set[int] = field(default_factory=set)  # session ids that timed out, until they lift
    unchanged: int = 0  # frames since `last_change`
    repeats: bool = False


class Senders:
    """The fingers of everyone who is sending. Each method returns the input to push, in order.

    Many trackers are silent while fingers rest. Those have `timeout` seconds, and only the others `SILENCE`.
    """

    def __init__(self, feed: Feed, timeout: float) -> None:
        self._feed, self._timeout = feed, timeout
        self._senders: dict[Hashable, _Sender] = {}

    def receive(self, address: Hashable, frame: Frame, now: float) -> list[PointerInput]:
        """Bring a sender's fingers up to date. A frame that is late or repeated changes nothing."""
        key = address, frame.source
        if key not in self._senders and not self._make_room():
            return []
        sender = self._senders.setdefault(key, _Sender(now, now))
        sender.last_seen = now
        fingers, changes = sender.fingers, []
        if frame.number != _UNNUMBERED:
            # An equal number is let through: a crowded frame comes as several bundles.
            if frame.number < sender.number:
                if sender.number - frame.number <= LATE_FRAMES and now - sender.number_time < SILENCE:
                    return []
                changes += self._cancel(sender)
                sender.cancelled.clear()  # it has restarted, and its ids name new fingers
            sender.number, sender.number_time = frame.number, now
        sender.cancelled &= frame.alive
        lifted = [session for session in fingers if session not in frame.alive]
        changes += [self._input(Phase.UP, fingers.pop(session)) for session in lifted]
        for session, position in frame.positions.items():
            if finger := fingers.get(session):
                if finger.position != position:
                    finger.position = position
                    changes.append(self._input(Phase.MOVE, finger))
            elif session in frame.alive and session not in sender.cancelled and len(fingers) < MAX_FINGERS:
                fingers[session] = _Finger(self._feed.new_pointer(), position)
                changes.append(self._input(Phase.DOWN, fingers[session]))
        if changes or sender.cancelled.intersection(frame.positions):
            sender.last_change, sender.unchanged = now, 0
        else:
            sender.unchanged += 1
            sender.repeats |= sender.unchanged >= _REPEATS and now - sender.last_change >= _REPEAT_TIME
        return changes

    def expire(self, now: float) -> list[PointerInput]:
        """Cancel the fingers of the senders that have fallen silent. None of those goes down again."""
        silent = [sender for sender in self._senders.values() if now >= self._deadline(sender)]
        return [cancel for sender in silent for cancel in self._cancel(sender)]

    def time_to_expiry(self, now: float) -> float | None:
        """Seconds until `expire` could have something to do, or None if no finger is down."""
        return min(
            (max(self._deadline(each) - now, 0) for each in self._senders.values() if each.fingers), default=None
        )

    def _deadline(self, sender: _Sender) -> float:
        return sender.last_seen + (min(SILENCE, self._timeout) if sender.repeats else self._timeout)

    def _make_room(self) -> bool:
        """Whether a new sender fits, after evicting the longest silent one that has no finger down, if need be."""
        senders = self._senders
        if len(senders) >= MAX_SENDERS and (idle := [key for key, sender in senders.items() if not sender.fingers]):
            del senders[min(idle, key=lambda key: (bool(senders[key].cancelled), senders[key].last_seen))]
        return len(senders) < MAX_SENDERS

    def _cancel(self, sender: _Sender) -> list[PointerInput]:
        cancels = [self._input(Phase.CANCEL, finger) for finger in sender.fingers.values()]
        sender.cancelled.update(sender.fingers)
        sender.fingers.clear()
        return cancels

    def _input(self, phase: Phase, finger: _Finger) -> PointerInput:
        (x, y), (width, height) = finger.position, self._feed.size
        x, y = min(x * width, width - 0.5), min(y * height, height - 0.5)  # 1.0 is the last pixel, not past it
        return PointerInput(phase, x, y, finger.pointer, Device.TOUCH)
