"""A record or the header as one JSON object, and back."""

import json
import math
import reprlib
from dataclasses import MISSING, fields
from typing import Any

from pickframe_common.checks import strict_integer

from ..values import MAX_PIXELS, MAX_TIME, KeyInput, PointerInput, WheelInput, clamped
from .records import (
    Baseline,
    CancelAll,
    DrawnOver,
    End,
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
    require_flag,
)

FORMAT = 3
"""The format that is written. Each earlier one is the same, less a few types and fields."""

_CLASSES: dict[str, type[Record | End]] = {
    "pointer": PointerInput,
    "wheel": WheelInput,
    "key": KeyInput,
    "pick": Pick,
    "update": Update,
    "resize": Resize,
    "cancel_all": CancelAll,
    "target": Target,
    "lead_in": LeadIn,
    "start": Start,
    "touch_radius": TouchRadius,
    "handover": Handover,
    "camera": HostCamera,
    "drawn_over": DrawnOver,
    "focus": KeyFocus,
    "signal": Signal,
    "baseline": Baseline,
    "outcome": Outcome,
    "end": End,
}
# The format that brought each type and field which format 1 lacks.
_TYPES_SINCE = {"lead_in": 2, "start": 2, "touch_radius": 2, "handover": 2, "camera": 2}
_TYPES_SINCE |= dict.fromkeys(("focus", "signal", "baseline", "outcome", "drawn_over"), 3)
_FIELDS_SINCE = {"release_waiting": 2, "same_picture": 2}
_FIELDS_SINCE |= dict.fromkeys(("pointer.size", "tilt", "screen", "shown", "palm", "notch"), 3)
_FIELDS_SINCE |= dict.fromkeys(("point", "host_frames", "blank", "gui"), 3)
_NAMES = {kind: name for name, kind in _CLASSES.items()}
_DEFAULTS = {kind: {field.name: field.default for field in fields(kind)} for kind in _NAMES}
_INTEGER_FIELDS = ("format", "pointer", "instance", "count", "turn", "view", "screen", "host_frames")
# Earlier releases recorded any finite number. A time leaves room for the start that a replay adds to it.
_INPUT_LIMITS = dict.fromkeys(("x", "y", "dx", "dy"), MAX_PIXELS) | {"time": MAX_TIME / 2}

NOT_A_LOG = 'not a pickframe log: its first line must be like {"log": "pickframe", "format": 3, ...}'


def header_line(window: Resize) -> str:
    """The first line of a log."""
    return _line({"log": "pickframe", "format": FORMAT}, window)


def record_line(record: Record | End) -> str:
    """A record's line. Fields that have their default are left out."""
    record, mark = (record.item, {"gui": True}) if isinstance(record, GuiInput) else (record, {})
    if type(record) not in _NAMES:
        raise TypeError(f"a log cannot hold {reprlib.repr(record)}")
    return _line({"type": _NAMES[type(record)], **mark}, record)


def parse(line: str) -> dict[str, Any]:
    """A line's fields. Raises `json.JSONDecodeError`, or another `ValueError` for JSON of the wrong shape."""
    try:
        values = _DECODER.decode(line)
    except RecursionError:
        raise ValueError("the line is nested too deeply") from None
    if not isinstance(values, dict):
        raise ValueError(f"a line must be a JSON object, not {reprlib.repr(values)}")
    for name in values.keys() & _INTEGER_FIELDS:
        # JSON has one kind of number, and some tools write every one with a decimal point.
        if isinstance(values[name], float) and values[name].is_integer():
            values[name] = int(values[name])
    return values


def read_header(values: dict[str, Any]) -> tuple[int, Resize]:
    """The format and the window that a header's fields describe."""
    if values.pop("log", None) != "pickframe":
        raise ValueError(NOT_A_LOG)
    version = strict_integer("format", values.pop("format", None))
    if version > FORMAT:
        raise ValueError(f"the log has format {version} and this pickframe reads up to format {FORMAT}: upgrade it")
    if version < 1:
        raise ValueError(f"format must be from 1 to {FORMAT}, not {version}")
    _check_fields("the header", Resize, values)
    return version, Resize(**values)


def read_record(values: dict[str, Any], version: int) -> Record | End:
    """The record that a line's fields describe, in a log of this format."""
    if "log" in values:
        raise ValueError("a second header: a file holds one log")
    name = values.pop("type", None)
    if not isinstance(name, str) or name not in _CLASSES:
        raise ValueError(f"type must be one of {', '.join(_CLASSES)}, not {reprlib.repr(name)}")
    kind = _CLASSES[name]
    fields_since = ((x, _FIELDS_SINCE.get(x) or _FIELDS_SINCE.get(f"{name}.{x}", 1)) for x in values)
    for what, since in (f"type {name}", _TYPES_SINCE.get(name, 1)), *fields_since:
        if version < since:
            raise ValueError(f"{what} needs format {since}, and the header says format {version}")
    is_input = kind in (PointerInput, WheelInput, KeyInput)
    require_flag("gui", is_guis := is_input and values.pop("gui", False))
    _check_fields(f"type {name}", kind, values)
    for field, limit in _INPUT_LIMITS.items() if is_input else ():
        if isinstance(value := values.get(field), int | float) and limit < abs(value) < math.inf:
            values[field] = clamped(value, limit)
    record: Any = kind(**values)
    return GuiInput(record) if is_guis else record


def _line(values: dict[str, object], record: Record | End) -> str:
    for name, default in _DEFAULTS[type(record)].items():
        value = getattr(record, name)
        if value != default:
            values[name] = sorted(value) if isinstance(value, frozenset) else value
    return _ENCODER.encode(values) + "\n"


def _check_fields(what: str, kind: type[Record | End], values: dict[str, Any]) -> None:
    defaults = _DEFAULTS[kind]
    for name in values:
        if name not in defaults:
            known = ", ".join(defaults) or "none"
            raise ValueError(f"unknown field {reprlib.repr(name)}; the fields of {what} are: {known}")
    for name, default in defaults.items():
        if default is MISSING and name not in values:
            raise ValueError(f"{what} needs the field {name!r}")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name in values:
            raise ValueError(f"the field {reprlib.repr(name)} is given twice")
        values[name] = value
    return values


_ENCODER = json.JSONEncoder(ensure_ascii=False)
_DECODER = json.JSONDecoder(object_pairs_hook=_object)
