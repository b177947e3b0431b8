"""One tab, or one display of a widget: what it may send, and what it is sent."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

import msgspec

from pickframe.app.screen import KeptIds
from pickframe_input import InputQueue
from pickframe_renderer.spatial.viewpoint import Box

from .encoding import Backlog, Picture
from .messages import MAX_MESSAGE, Blur, Hidden, Hint, Pointer, Shown, Watching, decode
from .source import ViewerSource

Send: TypeAlias = Callable[[str | bytes], Awaitable[None]]

_IN_FLIGHT = 2  # frames: one can travel while the page decodes another
_REMEMBERED = 6  # frames whose ids are kept: two on the page, two in flight, and two sent while a press is queued
_RATE = 6000  # reports a second; ten fingers at 240 Hz make 2,400
_BURST = 30_000  # reports at once, as when a stalled network delivers twelve seconds of those fingers
_REPORT_BYTES = 256  # a longer report counts as several
_TICK = 1.0  # seconds between two of the page's signs of life
_SILENT_TICKS = 5


class Refused(Exception):
    """A viewer is turned away. The message is for its user, and never repeats what it sent."""


class Viewer:
    """A page's input source, and the frames on their way to it. Use it on its event loop.

    It calls `on_change` when it starts or stops watching, changes its size, or lifts its last pointer.
    """

    def __init__(self, queue: InputQueue, on_change: Callable[["Viewer"], None]) -> None:
        self.watching: Watching | None = None
        """Its size, or None while it is hidden or silent."""
        self._announced: Watching | None = None  # what the page last said of itself, which silence does not change
        self._queue, self._on_change = queue, on_change
        self._source = queue.attach(ViewerSource())
        self._backlog: Backlog | None = None
        self._sent: dict[int, KeptIds] = {}  # the ids of the last few frames, by number
        self._hint = Hint()
        self._hint_sent: Hint | None = None
        self._in_flight = self._silent_ticks = 0
        self._allowance, self._allowed_at = float(_BURST), time.monotonic()
        self._due = asyncio.Event()
        self._ticker: asyncio.TimerHandle | None = None

    @property
    def is_pressing(self) -> bool:
        """Whether it has a pointer down. Any thread may ask."""
        return self._source.is_pressing

    def receive(self, message: str | bytes) -> None:
        """Act on a message from the page. Raises `Refused` if it is too large, malformed or over the rate limit."""
        if len(message) > MAX_MESSAGE:
            raise Refused("it sent a message that is too large")
        try:
            reports = decode(message)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Refused("it sent a malformed message") from None
        self._spend(max(len(reports), len(message) / _REPORT_BYTES, 1))
        self._silent_ticks = 0
        self._watch(self._announced)  # after a stall, the input that waited comes ahead of the next sign of life
        was_pressing = self.is_pressing
        for report in reports:
            match report:
                case Watching() | Hidden():
                    self._announced = report if isinstance(report, Watching) else None
                    self._watch(self._announced)
                    self._hint_sent = None  # the answer shows the page that the connection is alive
                    self._due.set()
                case Shown():
                    self._in_flight = max(self._in_flight - 1, 0)
                    self._due.set()
                case Pointer(frame=number) if self.watching and number in self._sent:
                    self._source.take(report, self._sent[number].time)
                case _ if self.watching:
                    self._source.take(report)
        if was_pressing and not self.is_pressing:
            self._on_change(self)

    def offer(self, picture: Picture | None, hint: Hint, changed: Sequence[Box] = ()) -> None:
        """Have the hint, and what the page lacks of the picture, sent as soon as there is room."""
        if self._backlog and self._backlog.picture is picture:
            self._backlog.add(changed)
        else:
            self._start_over(picture)
        self._hint = hint
        self._due.set()

    async def keep_sending(self, send: Send) -> None:
        """Send the latest hint and picture whenever they are new, until this is cancelled."""
        while True:
            await self._due.wait()
            self._due.clear()
            if self.watching and self._hint_sent != self._hint:
                self._hint_sent = self._hint
                await send(msgspec.json.encode(self._hint).decode())
            if self._backlog and self._in_flight < _IN_FLIGHT and (message := self._backlog.take()):
                self._in_flight += 1
                self._sent[self._backlog.picture.number] = self._backlog.picture.ids
                self._sent = dict(list(self._sent.items())[-_REMEMBERED:])
                await send(message)

    def close(self) -> None:
        """Cancel its presses, release its keys, and hear no more of it."""
        self._watch(None)
        self._queue.detach(self._source)

    def _watch(self, watching: Watching | None) -> None:
        if watching == self.watching:
            return
        self.watching = watching
        if self._ticker:
            self._ticker.cancel()
        if watching:
            self._source.size = watching.width, watching.height
            self._tick()
        else:
            self._source.take(Blur(pointers=True))
            self._in_flight = 0  # what was on its way may never be shown
            self._start_over(None)
        self._on_change(self)

    def _start_over(self, picture: Picture | None) -> None:
        if self._backlog:
            self._backlog.close()
        self._backlog = Backlog(picture, self._due.set) if picture else None

    def _spend(self, cost: float) -> None:
        """Limit the rate of reports with a token bucket, and refuse a viewer that empties it."""
        now = time.monotonic()
        self._allowance = min(self._allowance + (now - self._allowed_at) * _RATE, _BURST) - cost
        self._allowed_at = now
        if self._allowance < 0:
            raise Refused("it sent too much input")

    def _tick(self) -> None:
        """Silence is counted in ticks, so that a page does not seem silent because this process was held up."""
        self._ticker = asyncio.get_running_loop().call_later(_TICK, self._tick)
        self._silent_ticks += 1
        if self._silent_ticks >= _SILENT_TICKS:
            self._watch(None)
