"""Listening on a port, and the addresses by which a browser reaches it."""

import ipaddress
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress

_SIOCGIFFLAGS, _SIOCGIFADDR, _IFF_RUNNING = 0x8913, 0x8915, 0x40


def listen(host: str, port: int) -> socket.socket:
    """A listening socket, or an `OSError` that gives the cure."""
    if not host:
        raise ValueError('host must not be empty: pass "127.0.0.1" for this computer alone, or "0.0.0.0" for all')
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host, port), family=family, dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6()
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while attempting")[0].rstrip(".")
        raise OSError(
            error.errno,
            f"cannot listen on port {port} of {host}: {cause}. "
            "Choose an address of this computer, and a port that no other program is using, or 0 for any free one.",
        ) from None


def authorities(host: str, listener: socket.socket) -> list[str]:
    """The host and port for each URL. A socket that listens everywhere has one for each of the computer's networks."""
    address, port = listener.getsockname()[:2]
    hosts = [host]
    if ipaddress.ip_address(address).is_unspecified:
        alone = "::1" if ":" in address else "127.0.0.1"
        hosts = [each for each in _own_addresses() if not ipaddress.ip_address(each).is_loopback] or [alone]
    return [f"[{each}]:{port}" if ":" in each else f"{each}:{port}" for each in hosts]


def _own_addresses() -> Iterator[str]:
    """This computer's IPv4 addresses. On Linux its own name often gives only loopback, so the interfaces are asked."""
    if sys.platform == "linux":
        import fcntl

        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
            for _, name in socket.if_nameindex():
                request = struct.pack("40s", name.encode())
                with suppress(OSError):  # it has no address
                    if struct.unpack_from("H", fcntl.ioctl(handle, _SIOCGIFFLAGS, request), 16)[0] & _IFF_RUNNING:
                        yield socket.inet_ntoa(fcntl.ioctl(handle, _SIOCGIFADDR, request)[20:24])
    else:
        with suppress(OSError):
            yield from socket.gethostbyname_ex(socket.gethostname())[2]
