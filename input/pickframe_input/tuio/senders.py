"""Turning each sender's frames into downs, moves and ups. Time is passed in, as seconds on any steady clock."""

import math
from collections import deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from ..fingers import Fingers
from ..source import QueueFeed
from ..values import Phase

SILENCE = 3.0
"""Seconds after which a sender that repeats itself is taken to be gone. Such trackers do so every second."""
LATE_FRAMES = 100
"""A frame numbered further back than this comes from a sender that has restarted, as in TUIO's reference client."""
LATE_TIME = 0.25
"""So does one that comes this many seconds after a higher number, or `SILENCE` if a mistake would cancel fingers."""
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

    def contradicts(self, other: "Frame") -> bool:
        """Whether the two have one number, but cannot be copies or bundles of one frame."""
        has_moved = any(other.positions.get(session, at) != at for session, at in self.positions.items())
        return self.number == other.number and (self.alive != other.alive or has_moved)


@dataclass(slots=True)
class _Sender:
    """One tracker: when it last sent anything, its latest frame number, and its fingers by session id."""

    fingers: Fingers[int]
    last_seen: float
    last_change: float
    number: int = 0
    number_time: float = -math.inf  # when `number` arrived
    recent: deque[Frame] = field(default_factory=lambda: deque(maxlen=LATE_FRAMES))
    positions: dict[int, tuple[float, float]] = field(default_factory=dict)  # of those fingers, from 0 to 1
    cancelled: set[int] = field(default_factory=set)  # session ids that timed out, until they lift
    unchanged: int = 0  # frames since `last_change`
    repeats: bool = False

    def is_late(self, frame: Frame, arrival: float) -> bool:
        """Whether a frame with a lower number than the latest was overtaken. Otherwise the sender has restarted."""
        latest = self.number_time + (SILENCE if self.fingers else LATE_TIME)
        fits = frame in self.recent or not any(map(frame.contradicts, self.recent))
        return fits and self.number - frame.number <= LATE_FRAMES and arrival < latest


class Senders:
    """The fingers of everyone who is sending. What they do is pushed to `feed`.

    Many trackers are silent while fingers rest. Those have `timeout` seconds, and only the others `SILENCE`.
    """

    def __init__(self, feed: QueueFeed, timeout: float) -> None:
        self._feed, self._timeout = feed, timeout
        self._senders: dict[Hashable, _Sender] = {}

    def receive(self, address: Hashable, frame: Frame, arrival: float, now: float) -> None:
        """Bring a sender's fingers up to date. A frame that is late or repeated changes nothing."""
        key = address, frame.source
        if key not in self._senders:
            if not self._make_room():
                return
            self._senders[key] = _Sender(Fingers(self._feed.send, self._feed.new_pointer), now, now)
        sender = self._senders[key]
        sender.last_seen, before = now, dict(sender.fingers)
        if frame.number != _UNNUMBERED:
            # An equal number is let through: a crowded frame comes as several bundles.
            if frame.number < sender.number:
                if sender.is_late(frame, arrival):
                    return
                sender.fingers.cancel_all()
                sender.cancelled.clear()  # it has restarted, and its ids name new fingers
                sender.recent.clear()
            sender.number, sender.number_time = frame.number, arrival
            sender.recent.append(frame)
        self._follow(sender, frame)
        if sender.fingers != before or sender.cancelled.intersection(frame.positions):
            sender.last_change, sender.unchanged = now, 0
        else:
            sender.unchanged += 1
            sender.repeats |= sender.unchanged >= _REPEATS and now - sender.last_change >= _REPEAT_TIME

    def expire(self, now: float) -> None:
        """Cancel the fingers of the senders that have fallen silent. None of those goes down again."""
        for sender in self._senders.values():
            if now >= self._deadline(sender):
                sender.cancelled.update(sender.fingers)
                sender.fingers.cancel_all()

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

    def _follow(self, sender: _Sender, frame: Frame) -> None:
        fingers, (width, height) = sender.fingers, self._feed.size
        sender.cancelled &= frame.alive
        for session in [session for session in fingers if session not in frame.alive]:
            fingers.lift(session)
        for session, (x, y) in frame.positions.items():
            pixel = min(x * width, width - 0.5), min(y * height, height - 0.5)  # 1.0 is the last pixel, not past it
            if session in fingers:
                if sender.positions[session] != (x, y):
                    fingers.report(session, Phase.MOVE, pixel)
            elif session in frame.alive and session not in sender.cancelled and len(fingers) < MAX_FINGERS:
                fingers.report(session, Phase.DOWN, pixel)
        known = sender.positions | dict(frame.positions)
        sender.positions = {session: known[session] for session in fingers}
