"""Input for pickframe: the values, the queue they wait in, their sources and their logs.

Nothing here knows a GPU or a node. Sources that need a window toolkit live in modules of their own
(`glfw_source`, `qt_source`, `canvas_source`), so importing this package loads none.
"""

from .coalescing import QueuedInput
from .evemu.reader import EvemuRecording, is_evemu
from .log.reader import Log
from .log.records import (
    Baseline,
    CancelAll,
    DrawnOver,
    GuiInput,
    Handover,
    HostCamera,
    KeyFocus,
    LeadIn,
    Outcome,
    Pick,
    Record,
    Resize,
    Signal,
    Start,
    Target,
    TouchRadius,
    Update,
)
from .log.text import LogError
from .log.writer import LogWriter
from .queue import InputQueue
from .source import Feed, InputOverflowError, Source
from .tuio.source import TuioSource
from .values import Button, Device, Input, KeyInput, KeyPhase, Modifier, Phase, PointerId, PointerInput, WheelInput

__all__ = [
    "Baseline",
    "Button",
    "CancelAll",
    "Device",
    "DrawnOver",
    "EvemuRecording",
    "Feed",
    "GuiInput",
    "Handover",
    "HostCamera",
    "Input",
    "InputOverflowError",
    "InputQueue",
    "KeyFocus",
    "KeyInput",
    "KeyPhase",
    "LeadIn",
    "Log",
    "LogError",
    "LogWriter",
    "Modifier",
    "Outcome",
    "Phase",
    "Pick",
    "PointerId",
    "PointerInput",
    "QueuedInput",
    "Record",
    "Resize",
    "Signal",
    "Source",
    "Start",
    "Target",
    "TouchRadius",
    "TuioSource",
    "Update",
    "WheelInput",
    "is_evemu",
]
