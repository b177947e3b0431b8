"""The two kinds of line that matter in an evemu file: axis ranges and kernel events."""

import re
import reprlib
from dataclasses import dataclass

SYN, KEY, ABS = 0x00, 0x01, 0x03
SYN_REPORT, SYN_MT_REPORT, SYN_DROPPED = 0, 2, 3

TAG = re.compile(r"\s*[NIPBALSE]:")
"""How every line but a comment begins."""

_HEX, _NUMBER = r"\s+([0-9a-fA-F]{1,4})", r"\s+(-?[0-9]{1,10})"
_AXIS = re.compile(rf"A:{_HEX}{_NUMBER}{_NUMBER}(?:(?:\s+-?[0-9]+){{2}}{_NUMBER})?(?:\s+-?[0-9]+)*")
_EVENT = re.compile(rf"E:\s*([0-9]{{1,10}}(?:\.[0-9]+)?){_HEX}{_HEX}{_NUMBER}")


@dataclass(frozen=True, slots=True)
class Axis:
    """The values that a device reports for `code`, both ends included."""

    code: int
    low: int
    high: int
    resolution: int = 0
    """Units to a millimetre, or to a radian. It is 0 if the device does not say."""

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def pixel(self, value: float, side: float) -> float:
        """The position along a window's side. The maximum is the last pixel, not past it."""
        return min(self.normalize(value) * side, side - 0.5)

    def normalize(self, value: float) -> float:
        """From 0 at `low` to 1 at `high`, and no further: devices report a little beyond their range."""
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)


@dataclass(frozen=True, slots=True)
class KernelEvent:
    """An `input_event` of Linux. Whole microseconds stay exact however far from the epoch they are."""

    microseconds: int
    type: int
    code: int
    value: int


def parse(line: str) -> Axis | KernelEvent | None:
    """None for a comment, or for what a device says of itself beside its axes. Raises `ValueError`."""
    text = line.partition("#")[0].strip()
    if event := _EVENT.fullmatch(text):
        return KernelEvent(round(float(event[1]) * 1e6), int(event[2], 16), int(event[3], 16), int(event[4]))
    if axis := _AXIS.fullmatch(text):
        return Axis(int(axis[1], 16), int(axis[2]), int(axis[3]), int(axis[4] or 0))
    if text.startswith("E:"):
        raise ValueError(f"an event must be like 'E: 0.25 0003 0035 100', not {reprlib.repr(text)}")
    if text.startswith("A:"):
        raise ValueError(f"an axis must be like 'A: 35 0 799 0 0', not {reprlib.repr(text)}")
    if text and not TAG.match(text):
        raise ValueError(f"not a line of an evemu recording: {reprlib.repr(text)}")
    return None
