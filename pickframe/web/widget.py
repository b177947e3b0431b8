"""The SceneWidget for Jupyter."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Annotated, Any

import anywidget
import msgspec
import traitlets

from pickframe.app import App, engine_of
from pickframe.constants import FRAME_TIME, TOUCH_RADIUS
from pickframe.scene import Scene
from pickframe_common.types import Vector

from .screen import MAX_VIEWERS, WebScreen
from .viewer import Refused, Viewer

_log = logging.getLogger("pickframe")

_CATCH_UP = 0.05  # seconds for the kernel to deliver a release that came while a cell was running


class SceneWidget(anywidget.AnyWidget):
    """A notebook widget that shows a scene and gives it fingers, pen, mouse, wheel and keys.

    Its `app` runs by itself on the kernel's event loop, between cells, so any cell may edit the scene. What handlers
    print or raise appears under the cell that made the widget, until the page is reloaded. `size` is in CSS pixels;
    a narrower notebook shrinks it. `device`, `touch_radius` and `palm_rejection` are the App's. Closing the widget
    closes the app, and the other way round. Running its cell again closes neither.
    """

    _esm = files(__package__).joinpath("viewer.js").read_text("utf-8")
    _size = traitlets.List(traitlets.Float()).tag(sync=True)
    _app: App | None = None  # ipywidgets closes even a widget that could not be made

    def __init__(
        self,
        scene: Scene,
        size: Vector = (640, 400),
        *,
        device: Any = None,
        touch_radius: float = TOUCH_RADIUS,
        palm_rejection: bool = True,
    ) -> None:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            raise RuntimeError(
                "a SceneWidget needs a notebook's event loop; in a script, use pickframe.web.serve(app)"
            ) from None
        app = App(scene, size, headless=True, device=device, touch_radius=touch_radius, palm_rejection=palm_rejection)
        super().__init__(_size=list(app.size))
        self._app = app
        screen = engine_of(app).screen = _KernelScreen(app, loop, self.send, super().close)
        self.on_msg(lambda _, content, __: screen.hear(content))

    @property
    def app(self) -> App:
        assert self._app is not None
        return self._app

    def close(self) -> None:
        """Close the app, and remove every display of the widget."""
        if self._app is not None:
            self._app.close()


class _Envelope(msgspec.Struct):
    """A message from one display of a widget. All of them share its comm."""

    viewer: Annotated[str, msgspec.Meta(max_length=64)]
    message: str


class _KernelScreen(WebScreen):
    """Runs the frames as a task of the kernel's loop. The task keeps the context, and so the output, of its cell."""

    is_running = True

    def __init__(
        self, app: App, loop: asyncio.AbstractEventLoop, send: Callable[..., None], close_widget: Callable[[], None]
    ) -> None:
        super().__init__(app, loop)
        self._send, self._close_widget = send, close_widget
        self._displays: dict[str, tuple[Viewer, asyncio.Task[None]]] = {}
        self._woken = asyncio.Event()
        self._engine.draws = False  # until someone watches
        self._frames = loop.create_task(self._run_frames())

    def hear(self, content: object) -> None:
        """Take a message from the comm. A kernel with subshells delivers those on another thread."""
        self._on_loop(self._receive, content)

    def wake(self) -> None:
        self._on_loop(self._woken.set)

    def run(self) -> None:
        raise RuntimeError("the notebook's event loop runs this App already: there is no need for run()")

    def close(self) -> None:
        self._close_widget()
        self._on_loop(self._stop)

    def _stop(self) -> None:
        self._frames.cancel()
        for name in list(self._displays):
            self._drop(name)

    def _receive(self, content: object) -> None:
        try:
            envelope = msgspec.convert(content, _Envelope)
        except msgspec.ValidationError:
            return
        name = envelope.viewer
        try:
            if name not in self._displays and not self._engine.closed:
                # A comm does not say when a display has gone, so one that is silent or hidden makes room if need be.
                idle = [other for other, (viewer, _) in self._displays.items() if not viewer.watching]
                if idle and len(self._displays) >= MAX_VIEWERS:
                    self._drop(idle[0])
                self._add(name)
            if name in self._displays:
                self._displays[name][0].receive(envelope.message)
        except Refused as refusal:
            self.warn(refusal)
            self._drop(name)
            self._send({"viewer": name, "refusal": str(refusal)})

    def _add(self, name: str) -> None:
        async def send(message: str | bytes) -> None:
            if isinstance(message, str):
                self._send({"viewer": name, "hint": message})
            else:
                self._send({"viewer": name}, [message])

        viewer = self.admit()
        self._displays[name] = viewer, self._loop.create_task(viewer.keep_sending(send))

    def _drop(self, name: str) -> None:
        if display := self._displays.pop(name, None):
            display[1].cancel()
            self.dismiss(display[0])

    async def _run_frames(self) -> None:
        self._pacer.start()
        try:
            while not self._engine.closed:
                self._woken.clear()
                if (delay := self._delay()) == 0:
                    await self._frame()
                else:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(delay):
                            await self._woken.wait()
        except Exception as error:
            _log.error("the scene can no longer be shown: %s", error, exc_info=error)
            self._engine.close()

    async def _frame(self) -> None:
        if self._engine.press_timer_is_due():
            await asyncio.sleep(_CATCH_UP)
        began = time.perf_counter()
        if not self._engine.closed:
            try:
                self._pacer.frame()
            except (KeyboardInterrupt, SystemExit):  # out of a task, either would end the kernel's loop
                _log.exception("a frame was interrupted")
        # The kernel needs several turns of the loop for each message, so an animation must leave it some time.
        await asyncio.sleep(max(time.perf_counter() - began, FRAME_TIME) / 2)
