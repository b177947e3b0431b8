"""The socket and the thread that listen for TUIO."""

import logging
import selectors
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from pickframe_common.checks import integer, strict_integer, strict_number, text

from ..source import Feed, QueueFeed
from ..stamps import SourceClock
from .arrival_time import ask_for_times, receive
from .senders import Frame, Senders

_log = logging.getLogger("pickframe")

_RECEIVE_BUFFER = 1 << 20  # bytes asked of the system, to ride out a long frame
_BURST = 256  # datagrams read before looking for silent senders or a request to stop


class TuioSource:
    """Fingers from TUIO 1.1 trackers (`/tuio/2Dcur` over UDP), stretched over the whole window.

    It listens from `app.input.attach(source)` until `detach` or `app.close()`. Only this computer is heard unless
    `host` says otherwise; "0.0.0.0" lets anyone on the network touch. Port 0 takes a free port: read `port` after
    attaching.

    Up to 64 senders can hold 256 fingers each. A sender's fingers are cancelled once it has been silent for `timeout`
    seconds (0.1 to 86,400), or for 3 if it has been seen to repeat itself while nothing changed. A cancelled finger
    does not go down again until it has lifted. Malformed packets are dropped, and so are late ones, if the sender
    numbers its frames.
    """

    def __init__(self, port: int = 3333, host: str = "127.0.0.1", timeout: float = 60.0) -> None:
        self._port = self._wanted_port = integer("port", strict_integer("port", port), 0, 65_535)
        self._host = text("host", host)
        self._timeout = strict_number("timeout", timeout, 0.1, 86_400)
        try:
            from .packets import read_frame
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                'TUIO needs python-osc. In the pickframe folder, run: pip install ".[tuio]"', name=error.name
            ) from error
        self._read_frame = read_frame
        self._running: ExitStack | None = None

    def __repr__(self) -> str:
        return f"TuioSource(port={self._port}, host={self._host!r})"

    @property
    def port(self) -> int:
        """The UDP port to send to."""
        return self._port

    def start(self, push: Feed) -> None:
        """Begin to listen. Raises `OSError` if the port is taken or the host is not this computer's."""
        if self._running is not None:
            raise RuntimeError(f"{self!r} is attached to another app: detach it from that one first")
        with ExitStack() as stack:
            family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
            udp = stack.enter_context(socket.socket(family, socket.SOCK_DGRAM))
            try:
                udp.bind((self._host, self._wanted_port))
            except OSError as error:
                raise OSError(
                    error.errno,
                    f"cannot listen for TUIO on UDP port {self._wanted_port} of {self._host}: {error.strerror}. "
                    "Choose a port that no other program is using, and an address of this computer.",
                ) from None
            udp.setblocking(False)
            with suppress(OSError):  # Some systems refuse a size that others would cut down.
                udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER)
            ask_for_times(udp)
            assert isinstance(push, QueueFeed)
            push.stamp_by(SourceClock(push.time))
            self._port = udp.getsockname()[1]
            stopped, stopper = map(stack.enter_context, socket.socketpair())
            listener = _Listener(udp, push, self._read_frame, self._timeout)
            thread = threading.Thread(target=listener.run, args=(stopped,), name="pickframe TUIO", daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(stopper.send, b"\0")
            self._running = stack.pop_all()

    def stop(self) -> None:
        """End the thread and free the port."""
        running, self._running = self._running, None
        if running is not None:
            running.close()


class _Listener:
    """Receives datagrams and pushes their input, on the source's own thread."""

    def __init__(
        self, udp: socket.socket, feed: QueueFeed, read_frame: Callable[[bytes], Frame | None], timeout: float
    ) -> None:
        self._socket, self._feed, self._read_frame = udp, feed, read_frame
        self._senders = Senders(feed, timeout)
        self._has_warned = False

    def run(self, stopped: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            selector.register(stopped, selectors.EVENT_READ)
            timeout = self._senders.time_to_expiry
            while all(key.fileobj is self._socket for key, _ in selector.select(timeout(time.monotonic()))):
                # Read first: after this process has been held up, a sender only seems to have been silent.
                with suppress(BlockingIOError):
                    for _ in range(_BURST):
                        self._receive(*receive(self._socket))
                self._feed.stamp = None
                self._senders.expire(time.monotonic())

    def _receive(self, datagram: bytes, address: tuple[str, int], arrival: float) -> None:
        try:
            frame = self._read_frame(datagram)
        except ValueError as error:
            if not self._has_warned:
                self._has_warned = True
                _log.warning("ignored a malformed TUIO packet from %s: %s (reported only once)", address[0], error)
            return
        if frame is not None:
            self._feed.stamp = arrival
            self._senders.receive(address, frame, arrival, time.monotonic())
