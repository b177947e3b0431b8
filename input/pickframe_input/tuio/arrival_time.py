"""Reading a datagram with the time of its arrival. A handler that holds the GIL can delay the reading itself."""

import socket
import struct
import sys
import time
from contextlib import suppress

_LARGEST_DATAGRAM = 65_536  # bytes
_SO_TIMESTAMP = 29  # Linux's; the socket module has no name for it
_TIMEVAL = struct.Struct("ll")
_LONGEST_WAIT = 60.0  # seconds; the kernel goes by the wall clock, which can be set


def ask_for_times(udp: socket.socket) -> None:
    """Have the kernel note each datagram's arrival, where it can."""
    if sys.platform == "linux":
        with suppress(OSError):
            udp.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)


def receive(udp: socket.socket) -> tuple[bytes, tuple[str, int], float]:
    """The next datagram, its sender, and the `time.perf_counter()` of its arrival."""
    if sys.platform != "linux":
        return *udp.recvfrom(_LARGEST_DATAGRAM), time.perf_counter()
    datagram, notes, _, address = udp.recvmsg(_LARGEST_DATAGRAM, socket.CMSG_SPACE(_TIMEVAL.size))
    now, wall = time.perf_counter(), time.time()
    for level, kind, data in notes:
        if (level, kind, len(data)) == (socket.SOL_SOCKET, _SO_TIMESTAMP, _TIMEVAL.size):
            seconds, microseconds = _TIMEVAL.unpack(data)
            if 0 <= (waited := wall - seconds - microseconds / 1e6) <= _LONGEST_WAIT:
                return datagram, address, now - waited
    return datagram, address, now
