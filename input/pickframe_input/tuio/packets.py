"""Reading one datagram as a frame of TUIO 1.1 cursors."""

import math
import reprlib
from collections.abc import Iterator

from pythonosc.osc_message import OscMessage, ParseError

from .senders import Frame

_BUNDLE = b"#bundle\0"
_BUNDLE_HEADER = 16  # bytes: the mark and a time tag, which TUIO does not use
_CURSOR = b"/tuio/2Dcur\0"


def read_frame(datagram: bytes) -> Frame | None:
    """The cursors in a datagram, or None if it is about other things. Raises `ValueError` if it is malformed."""
    try:
        messages = [OscMessage(element).params for element in _elements(datagram) if element.startswith(_CURSOR)]
    except ParseError as error:
        raise ValueError("an OSC message cannot be read") from error
    if not messages:
        return None
    name, alive, number, positions = "", None, None, {}
    for message in messages:
        match message:
            case ["source", str(source)]:
                name = source
            case ["fseq", int(fseq)]:
                number = fseq
            case ["alive", *ids] if all(isinstance(session, int) for session in ids):
                alive = frozenset(ids)
            case ["set", int(session), float(x) | int(x), float(y) | int(y), *_] if math.isfinite(x + y):
                positions[session] = min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
            case ["source" | "fseq" | "alive" | "set", *_]:
                raise ValueError(f"a message has the wrong arguments: {reprlib.repr(message)}")
    if alive is None or number is None:
        raise ValueError("a bundle must have both an alive and an fseq message")
    return Frame(name, number, alive, positions)


def _elements(datagram: bytes) -> Iterator[bytes]:
    """The messages of a packet, in order. python-osc's own bundle reader never returns from a negative length."""
    pending = [datagram]
    while pending:
        packet = pending.pop()
        if packet.startswith(b"/"):
            yield packet
            continue
        if not packet.startswith(_BUNDLE):
            raise ValueError("it is not OSC")
        parts, end = [], _BUNDLE_HEADER
        while end < len(packet):
            start = end + 4
            end = start + int.from_bytes(packet[end:start])
            parts.append(packet[start:end])
        if end > len(packet):
            raise ValueError("a bundle is cut short")
        pending += reversed(parts)
