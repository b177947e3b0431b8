"""Serving an app to browsers."""

import asyncio
import logging
import socket
import threading
import weakref
from contextlib import suppress
from typing import Self
from urllib.parse import quote

from websockets.asyncio import server as websockets
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from pickframe.app import App, engine_of
from pickframe.app.pacer import LoopScreen
from pickframe_common import checks
from pickframe_common.fields import instance_of

from .access import AccessControl, new_token
from .address import authorities, listen
from .messages import MAX_MESSAGE
from .screen import WebScreen, prepare_to_show
from .viewer import Refused, Viewer

_log = logging.getLogger("pickframe")
# websockets would log requests and messages, and with them the token and whatever is typed.
_UNHEARD = logging.Logger("pickframe.web", logging.CRITICAL + 1)

_GOODBYE = 1.0  # seconds that a viewer has to answer the closing of its socket


class Server:
    """Shows a headless app to every browser that opens `url`, and gives the app their input. It does not block.

    The app's frames come from `app.run()`, `step` or `replay`, as with a window. Only this computer can connect,
    unless `host` says otherwise: "0.0.0.0" admits anyone on the network who has the URL, without encryption. Port 0
    takes a free port. `title` is the tab's. The address holds a new random token, unless you give a secret `token`
    of at least 16 characters: with that and a fixed port, it outlives a restart. Closing the app closes the server.
    """

    def __init__(
        self, app: App, host: str = "127.0.0.1", port: int = 0, *, title: str = "pickframe", token: str | None = None
    ) -> None:
        prepare_to_show(instance_of(App)("app", app))
        if not isinstance(token := new_token() if token is None else token, str):  # the error must not repeat it
            raise TypeError(f"token must be a str, not {type(token).__name__}")
        access = AccessControl(checks.text("host", host), checks.text("title", title), token)
        listener = listen(host, checks.integer("port", checks.strict_integer("port", port), 0, 65_535))
        self._urls = tuple(f"http://{each}/?token={quote(token, safe='')}" for each in authorities(host, listener))
        self._screen = _ServerScreen(app, listener, access)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        """The address to open. It holds the token, so whoever has it can see and work the scene."""
        return self._urls[0]

    @property
    def urls(self) -> tuple[str, ...]:
        """`url`, and the same for each other network that it listens on, since the first may be a VPN's."""
        return self._urls

    def close(self) -> None:
        """Disconnect the viewers, cancel their presses and free the port. `run` returns, and the app stays open."""
        self._screen.close()


def serve(
    app: App, host: str = "127.0.0.1", port: int = 0, *, title: str = "pickframe", token: str | None = None
) -> None:
    """Print the address of a new `Server`, and run the app until it closes or Ctrl-C closes it."""
    with Server(app, host, port, title=title, token=token) as server, suppress(KeyboardInterrupt):
        print_addresses(server)
        app.run()


def print_addresses(server: Server) -> None:
    others = [f"From another of this computer's networks, open {url}" for url in server.urls[1:]]
    print(f"Open {server.url} in a browser. Ctrl-C stops the server.", *others, sep="\n", flush=True)


class _ServerScreen(WebScreen, LoopScreen):
    """Keeps the sockets on a thread of their own, so that input is heard and stamped during a frame too."""

    def __init__(self, app: App, listener: socket.socket, access: AccessControl) -> None:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)  # with a factory, this thread's loop is left alone
        super().__init__(app, runner.get_loop())
        self._interrupted, self._stopping = threading.Event(), asyncio.Event()
        self._closed = False

        def work() -> None:
            with runner:
                runner.run(self._serve(listener, access))

        self._before = engine_of(app).screen, self._engine.draws
        self._engine.draws = False  # until someone watches
        engine_of(app).screen = self
        self._thread = threading.Thread(target=work, name="pickframe web", daemon=True)
        self._thread.start()

    def pause(self, seconds: float) -> None:
        if self.is_watched:
            super().pause(seconds)

    def run(self) -> None:
        engine_of(self._app).run_here()
        super().run()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._on_loop(self._stopping.set)
        self.wake()
        if threading.current_thread() is not self._thread:  # a gate runs there
            self._thread.join()
        if not self.is_running:  # otherwise `run` does this, between frames
            self._leave_app()

    def _wait(self, seconds: float) -> None:
        if self._interrupted.wait(seconds):
            self._interrupted.clear()

    def _interrupt_wait(self) -> None:
        self._interrupted.set()

    def _is_open(self) -> bool:
        return not self._closed

    def _end_run(self) -> None:
        if self._closed:
            self._leave_app()
        else:
            self._engine.close()

    def _leave_app(self) -> None:
        engine = engine_of(self._app)
        if engine.screen is self:
            engine.screen, engine.draws = self._before
            engine.follow_clock(None, 0.0)
            if engine.host:
                engine.host.set_served(False)

    async def _serve(self, listener: socket.socket, access: AccessControl) -> None:
        connections = weakref.WeakSet[websockets.ServerConnection]()

        class Connection(websockets.ServerConnection):
            """A connection that is known from its start, and not only once it has become a socket."""

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                connections.add(self)
                # asyncio leaves Nagle's algorithm on for a listener that it did not make, which holds up small frames.
                transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

        server = await websockets.serve(
            self._attend,
            create_connection=Connection,
            sock=listener,
            process_request=access.answer,
            max_size=MAX_MESSAGE,
            compression=None,  # the frames are compressed already
            close_timeout=_GOODBYE,
            server_header=None,
            logger=_UNHEARD,
        )
        await self._stopping.wait()
        server.close()
        # Browsers open spare connections and send nothing on them, which websockets would wait for.
        for connection in list(connections):
            if connection.request is None:
                connection.transport.abort()
        with suppress(TimeoutError):
            await asyncio.wait_for(server.wait_closed(), _GOODBYE)
        for connection in list(connections):
            connection.transport.abort()

    async def _attend(self, connection: websockets.ServerConnection) -> None:
        try:
            viewer = self.admit()
            sending = asyncio.create_task(_send(viewer, connection))
            try:
                async for message in connection:
                    viewer.receive(message)
                    await asyncio.sleep(0)  # a viewer with much to say takes turns with the others
            finally:
                sending.cancel()
                self.dismiss(viewer)
        except Refused as refusal:
            self.warn(refusal)
            await connection.close(CloseCode.POLICY_VIOLATION, str(refusal))
        except ConnectionClosed:
            pass
        except Exception:
            _log.exception("a viewer was disconnected by an error")


async def _send(viewer: Viewer, connection: websockets.ServerConnection) -> None:
    with suppress(ConnectionClosed):
        await viewer.keep_sending(connection.send)
