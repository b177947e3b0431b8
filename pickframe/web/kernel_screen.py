"""Running a widget's app on a notebook kernel's event loop, for the displays that share its comm."""

import asyncio
import contextvars
import gc
import io
import logging
import weakref
from collections.abc import Callable
from contextlib import nullcontext
from typing import Annotated, NamedTuple

import msgspec

from pickframe.app import App, engine_of
from pickframe.constants import FRAME_TIME
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import Event, EventType, PointerEvent
from pickframe.scene.nodes.event_target import listeners_of

from .output import copying_output
from .screen import MAX_VIEWERS, WebScreen
from .viewer import Refused, Viewer

_log = logging.getLogger("pickframe")

_CATCH_UP = 0.05  # seconds for the kernel to deliver a release that came while a cell was running
_GRACE = 2.0  # seconds for a display to come back, as it does when its cell is moved

_screens: "weakref.WeakSet[KernelScreen]" = weakref.WeakSet()


class _Envelope(msgspec.Struct):
    """A message from one display of a widget. Its last says that it has been removed."""

    viewer: Annotated[str, msgspec.Meta(max_length=64)]
    page: Annotated[str, msgspec.Meta(max_length=64)] = ""
    message: str = "[]"
    removed: bool = False


class _Display(NamedTuple):
    """A viewer, the task that sends to it, and the name of the page that it is in."""

    viewer: Viewer
    sending: asyncio.Task[None]
    page: str


class KernelScreen(WebScreen):
    """Runs the frames by timers of the kernel's loop, in the context, and so with the output, of the widget's cell.

    The timers hold it weakly, so only a display, by `keep_widget(True)`, or the user's own reference keeps it running.
    """

    is_running = True

    def __init__(
        self,
        app: App,
        loop: asyncio.AbstractEventLoop,
        send: Callable[..., None],
        close_widget: Callable[[], None],
        keep_widget: Callable[[bool], None],
    ) -> None:
        super().__init__(app, loop)
        self._send, self._close_widget, self._keep_widget = send, close_widget, keep_widget
        self._displays: dict[str, _Display] = {}
        self._first_page: str | None = None  # which ran the widget's cell, and alone hears its output
        self._expects_display = self._is_resting = self._has_caught_up = False
        self._context = contextvars.copy_context()
        self._timer: asyncio.TimerHandle | None = None
        self._busy_until = 0.0  # on the loop's clock
        self._wheels: list[PointerEvent] = []  # of the frame under way
        app.events.subscribe(self._note_wheel)
        self._engine.draws = False  # until someone watches
        for other in _screens:
            other.rest_if_never_shown()
        _screens.add(self)
        if len(_screens) > 1:
            loop.call_soon(gc.collect)  # after the cell, which may have dropped an earlier widget
        self.wake()

    def hear(self, content: object) -> None:
        """Take a message from the comm. A kernel with subshells delivers those on another thread."""
        self._on_loop(self._receive, content)

    def expect_display(self) -> None:
        """The widget has been put in a cell's output."""
        self._expects_display = True
        self._keep_widget(True)

    def rest_if_never_shown(self) -> None:
        """If a cell is run twice in quick succession, its first output is cleared before any display is made."""
        self._is_resting |= self._expects_display and not self._displays

    def wake(self) -> None:
        self._on_loop(_call, weakref.WeakMethod(self._schedule))

    def run(self) -> None:
        raise RuntimeError("the notebook's event loop runs this App already: there is no need for run()")

    def close(self) -> None:
        self._close_widget()
        self._on_loop(self._drop_all)

    # Displays

    def _receive(self, content: object) -> None:
        try:
            envelope = msgspec.convert(content, _Envelope)
        except msgspec.ValidationError:
            return
        name = envelope.viewer
        if envelope.removed:
            self._remove(name)
        elif not self._engine.closed:
            try:
                (self._displays.get(name) or self._add(name, envelope.page)).viewer.receive(envelope.message)
            except Refused as refusal:
                self.warn(refusal)
                self._drop(name)
                self._send({"viewer": name, "refusal": str(refusal)})

    def _add(self, name: str, page: str) -> _Display:
        async def send(message: str | bytes) -> None:
            if isinstance(message, str):
                self._send({"viewer": name, "hint": message})
            else:
                self._send({"viewer": name}, [message])

        if len(self._displays) >= MAX_VIEWERS and (idle := self._idle()):
            self._drop(idle[0])
        viewer = self.admit()
        self._displays[name] = _Display(viewer, self._loop.create_task(viewer.keep_sending(send)), page)
        self._first_page = page if self._first_page is None else self._first_page
        self._is_resting = False
        self._keep_widget(True)
        self.wake()
        return self._displays[name]

    def _idle(self) -> list[str]:
        """The displays that may have gone, since a page that is reloaded or closed says nothing."""
        return [name for name, display in self._displays.items() if not display.viewer.watching]

    def _remove(self, name: str) -> None:
        """Rest, and soon let go of the widget, unless another display is watching or answers a roll call."""
        self._drop(name)
        for other in self._idle():
            self._drop(other)
            self._tell([other], roll_call=True)
        self._is_resting, self._expects_display = not self._displays, False
        self._loop.call_later(_GRACE, _collect_after, weakref.WeakMethod(self._let_go))

    def _drop(self, name: str) -> None:
        if display := self._displays.pop(name, None):
            display.sending.cancel()
            self.dismiss(display.viewer)

    def _drop_all(self) -> None:
        for name in list(self._displays):
            self._drop(name)

    def _let_go(self) -> None:
        self._keep_widget(bool(self._displays) or self._expects_display)

    # Frames

    def _schedule(self, delay: float = 0.0) -> None:
        if self._timer:
            self._timer.cancel()
        due = max(self._loop.time() + delay, self._busy_until)
        self._timer = self._loop.call_at(due, _call, weakref.WeakMethod(self._take_turn), context=self._context)

    def _take_turn(self) -> None:
        engine = engine_of(self._app)
        if engine.closed or (self._is_resting and not len(engine.input) and not engine.closing):
            return
        try:
            if (delay := self._delay()) == 0:
                pause = self._catch_up() or self._frame()
                self._busy_until = self._loop.time() + pause
            if delay is not None:
                self._schedule(delay)
        except Exception as error:
            _log.error("the scene can no longer be shown: %s", error, exc_info=error)
            engine.close()

    def _catch_up(self) -> float:
        """Seconds to wait first, if this frame would make a press long."""
        self._has_caught_up = not self._has_caught_up and self._engine.press_timer_is_due()
        return _CATCH_UP if self._has_caught_up else 0.0

    def _frame(self) -> float:
        """Returns the seconds to leave to the kernel, which needs several turns of the loop for each message."""
        began, printed = self._loop.time(), io.StringIO()
        deaf = [name for name, display in self._displays.items() if display.page != self._first_page]
        self._wheels.clear()
        with copying_output(printed) if deaf else nullcontext():
            try:
                self._pacer.frame()
            except (KeyboardInterrupt, SystemExit):  # either would end the kernel's loop
                _log.exception("a frame was interrupted")
        if text := printed.getvalue():
            self._tell(deaf, printed=text)
        if (scroll := sum(event.delta[1] for event in self._wheels)) and not self._app.used_pointer:
            self._tell(list(self._displays), scroll=scroll)  # only the one that had the wheel acts on it
        return max(self._loop.time() - began, FRAME_TIME) / 2

    def _note_wheel(self, event: Event) -> None:
        """Keep a turn of the wheel that no node's subscriber hears. A host is given each of those."""
        if self._engine.host or not (isinstance(event, PointerEvent) and event.type is EventType.WHEEL):
            return
        listeners = (listener for node in lineage(event.target) for listener in listeners_of(node))
        if not any(EventType.WHEEL in (listener.types or ()) for listener in listeners):
            self._wheels.append(event)

    def _tell(self, names: list[str], **content: object) -> None:
        for name in names:
            self._send({"viewer": name, **content})


def _call(reference: "weakref.WeakMethod[Callable[[], None]]") -> None:
    if method := reference():
        method()


def _collect_after(reference: "weakref.WeakMethod[Callable[[], None]]") -> None:
    """An app is full of cycles, and Python does not know how much of the GPU's memory waits for their collection."""
    _call(reference)
    gc.collect()
