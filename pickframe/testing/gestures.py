"""The gestures of a recording, and the ways to write each as `Driver` calls, from the shortest to the most exact."""

import cmath
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, cast

from pickframe.constants import LONG_PRESS_TIME, SLOP, STEP_TIME, VELOCITY_TIME
from pickframe_common.types import Vec2
from pickframe_input import Device, KeyInput, PointerInput, Resize, Signal, WheelInput

from .steps import Step

NAME, POINT, POSITION = range(3)
"""The ways to aim: at a node, at the point of it that was hit, and at a place in the window."""
Changes: TypeAlias = dict[tuple[str | None, str], Any]
"""Values by a node's name, or None for the app, and a field."""

_JITTER = 4  # pixels by which a hand strays from a line that it means to be straight
_BRIEF_WAYS = (NAME, _JITTER, False), (NAME, 1, False), (POINT, 1, False), (POINT, 1, True), (POINT, 0, False)
_DEFAULTS = {"device": "mouse", "button": "left", "pointer": 0, "dx": 0, "notch": 100, "modifiers": (), "offsets": ()}


@dataclass
class Moment:
    """One input, with the name of the node that it hit and the point in that node's frame."""

    item: PointerInput | WheelInput | KeyInput | Signal | Resize
    time: float
    name: str | None = None
    instance: int | None = None
    point: tuple[float, ...] | None = None
    place: complex = 0j


@dataclass
class Gesture:
    """Inputs that belong together, and what had changed by the start of the next gesture.

    `kind` is "press", from the first down to the last up, or "double", "hover", "wheel", "text", "key" or "call".
    """

    kind: str
    is_over_host: bool  # whether the app's own nodes were hit over a `HostLayer`'s
    moments: list[Moment] = field(default_factory=list)
    changes: Changes = field(default_factory=dict)
    late: set[tuple[str | None, str]] = field(default_factory=set)  # the changes that came after its last input
    pause: float = 0.0  # the seconds before it that the last gesture did not need to settle
    settling: float = 0.0  # the seconds from its last input to its last change
    velocity: Vec2 = (0.0, 0.0)
    hovers: list[Moment] = field(default_factory=list)  # those before it that seemed not to matter

    def wordings(self) -> list[list[Step]]:
        """Each is a list of calls. The later ones also repeat the hovers and the time that came before."""
        brief = [steps for way in _BRIEF_WAYS if (steps := self._brief(*way))]
        full = [list(self._in_full(*way)) for way in ((NAME, 1), (POINT, 1), (POINT, 0), (POSITION, 0))]
        hovers, length = [_single(hover, NAME) for hover in self.hovers], self.moments[-1].time - self.moments[0].time
        ways = [*brief, *full[:2]]
        ways += [[*hovers, *_wait(round(self.pause + length, 1), 0.1), *steps] for steps in brief]
        ways += [[*hovers, *_wait(self.pause, 0.1), *steps] for steps in full[1:]]
        if self.kind in ("text", "key", "call"):
            ways.insert(1, _wait(0.05))  # a handler may have sent it, as an on-screen key does
        return list({"\n".join(map(str, steps)): steps for steps in ways}.values())

    def _brief(self, aim: int, pixels: float, is_thrown: bool) -> list[Step]:
        """The gesture as one call, if there is one for it."""
        first, last, items = self.moments[0], self.moments[-1], [moment.item for moment in self.moments]
        if self.kind == "text":
            return [Step("type", ("".join(item.key for item in items if isinstance(item, KeyInput)),))]
        if isinstance(item := first.item, WheelInput):
            dx, dy = _pair(sum(complex(each.dx, each.dy) for each in items if isinstance(each, WheelInput)))
            return [_aimed("wheel", first, aim, dy=dy, dx=dx, modifiers=_modifiers(item))]
        if self.kind not in ("press", "double") or not isinstance(item, PointerInput):
            return [_single(last, aim)]
        phases = [each.phase.value if isinstance(each, PointerInput) else "other" for each in items]
        presses = [phase for phase in phases if phase != "move"]
        options: dict[str, Any] = {
            "device": item.device.value,
            "button": item.button.value,
            "modifiers": _modifiers(item),
        }
        if self.kind == "double":
            return [_aimed("double_click", first, aim, device=item.device.value)]
        are_fingers = all(getattr(each, "device", None) is Device.TOUCH for each in items)
        if are_fingers and presses == ["down", "down", "up", "up"] and len(tracks := _tracks(self.moments)) == 2:
            (a, *_, a2), (b, *_, b2) = ([moment.place for moment in track] for track in tracks)
            scale, turn = cmath.polar((b2 - a2) / (b - a or 1))
            pinch = {"scale": round(scale, 3), "rotation": round(turn, 3), "by": _pair((a2 + b2 - a - b) / 2)}
            return [Step("pinch", (first.name or _pair((a + b) / 2),), pinch)] if scale else []
        if presses != ["down", "up"]:
            return []
        if any(abs(moment.place - first.place) > SLOP[item.device] for moment in self.moments):
            *offsets, by = (_pair(moment.place - first.place) for moment in _corners(self.moments, pixels)[1:])
            throw = _pair(complex(*self.velocity)) if any(self.velocity) and is_thrown else None
            options |= {"offsets": tuple(offsets), "steps": 2 if len(offsets) > 3 else None, "throw": throw}
            return [_aimed("drag", first, aim, by=by, **options, **_stylus(self.moments[len(items) // 2]))]
        if last.time - first.time >= LONG_PRESS_TIME:
            step = _aimed("long_press", first, aim)
            return [step if item.device == "touch" else replace(step, options={**step.options, "device": item.device})]
        is_tap = item.device == "touch" and not item.modifiers
        return [_aimed("tap", first, aim) if is_tap else _aimed("click", first, aim, **options)]

    def _in_full(self, aim: int, pixels: float) -> Iterator[Step]:
        """Each pointer's own calls, true to so many pixels. With 0, every frame is there, with its length."""
        if self.kind not in ("press", "double"):
            yield from (_single(moment, aim) for moment in self.moments)
            return
        kept = {id(moment) for track in _tracks(self.moments) for moment in _corners(track, pixels)}
        frames = [list(group) for _, group in itertools.groupby(self.moments, lambda moment: moment.time)]
        times = [frames[0][0].time - STEP_TIME, *(frame[0].time for frame in frames), math.inf]
        sent: dict[object, complex] = {}
        moved: dict[object, Moment] = {}
        for frame, before, now, after in zip(frames, times, times[1:], times[2:], strict=False):
            others, presses = [], []
            for moment in frame:
                if not isinstance(moment.item, PointerInput):
                    others.append(_single(moment, aim))
                    continue
                if moment.item.id in sent:
                    moved[moment.item.id] = moment
                if moment.item.phase != "move":
                    presses.append(moment)
            is_corner = not pixels or after - now > VELOCITY_TIME or any(id(moment) in kept for moment in frame)
            if not (is_corner or presses or others):
                continue
            steps = [_move(moment, sent) for key, moment in moved.items() if _pair(moment.place - sent[key]) != (0, 0)]
            moved.clear()
            if pixels:
                yield from _wait(now - before, VELOCITY_TIME) + _together(steps)
                is_lifted = any(getattr(moment.item, "phase", "") == "up" for moment in presses)
                if is_lifted and any(self.velocity) and (steps or now - before <= VELOCITY_TIME):
                    yield Step("wait", (0.12,))  # so that nothing is thrown
                steps = []
            steps += [_press(moment, aim, sent) for moment in presses]
            yield from _together(steps, None if pixels else round(now - before, 5)) + others


def _single(moment: Moment, aim: int) -> Step:
    match moment.item:
        case KeyInput() as key:
            return Step("press", ("+".join([*map(str.title, _modifiers(key)), key.key]),))
        case Signal(name, value):
            return Step("signal", (name, value))
        case Resize(size):
            return Step("resize", (tuple(size),))
        case WheelInput() as wheel:
            return _aimed(
                "wheel", moment, aim, dy=wheel.dy, dx=wheel.dx, modifiers=_modifiers(wheel), notch=wheel.notch
            )
        case pointer:
            return _aimed("hover", moment, aim, device=pointer.device.value)


def _press(moment: Moment, aim: int, sent: dict[object, complex]) -> Step:
    item = cast("PointerInput", moment.item)
    options = {"pointer": item.pointer, "device": item.device.value, "button": item.button.value}
    if item.phase == "cancel":
        return _of_held(_call("cancel", **options | {"button": None}, palm=item.palm or None), item, sent)
    if item.phase == "up":
        return _of_held(_call("up", **options), item, sent)
    sent[item.id] = moment.place
    return _aimed("down", moment, aim, **options, modifiers=_modifiers(item), **_stylus(moment))


def _move(moment: Moment, sent: dict[object, complex]) -> Step:
    item = cast("PointerInput", moment.item)
    by = _pair(moment.place - sent[item.id])
    sent[item.id] += complex(*by)
    return _of_held(_call("move", by=by, pointer=item.pointer, device=item.device.value, **_stylus(moment)), item, sent)


def _of_held(step: Step, item: PointerInput, sent: dict[object, complex]) -> Step:
    """Even the mouse has to be named, if a finger or a pen of its number has been pressed too."""
    is_shared = sum((device, item.pointer) in sent for device in Device) > 1
    return replace(step, options={**step.options, "device": item.device.value}) if is_shared else step


def _aimed(action: str, moment: Moment, aim: int, **options: Any) -> Step:
    if moment.name is None or aim == POSITION:
        return _call(action, _pair(moment.place), **options)
    if aim == POINT and moment.point:
        return _call(action, _call("locate", moment.name, at=moment.point), **options)
    return _call(action, moment.name, instance=moment.instance, **options)


def _call(action: str, *arguments: Any, **options: Any) -> Step:
    return Step(action, arguments, {k: v for k, v in options.items() if v is not None and v != _DEFAULTS.get(k)})


def _together(steps: list[Step], seconds: float | None = None) -> list[Step]:
    if not steps:
        return _wait(seconds or 0)
    is_plain = len(steps) == 1 and abs((seconds or STEP_TIME) - STEP_TIME) < 1e-4
    return steps if is_plain else [Step("together", () if seconds is None else (seconds,), body=tuple(steps))]


def _wait(seconds: float, least: float = 0) -> list[Step]:
    return [Step("wait", (round(seconds, 3),))] if seconds > least else []


def _stylus(moment: Moment) -> dict[str, Any]:
    if not isinstance(item := moment.item, PointerInput) or item.device != "pen":
        return {}
    tilt = item.tilt and tuple(int(angle * 100) / 100 for angle in item.tilt)
    return {"pressure": item.pressure and round(item.pressure, 3), "tilt": tilt}


def _modifiers(item: PointerInput | WheelInput | KeyInput) -> tuple[str, ...]:
    return tuple(sorted(modifier.value for modifier in item.modifiers))


def _pair(place: complex) -> Vec2:
    return round(place.real, 2), round(place.imag, 2)


def _tracks(moments: list[Moment]) -> list[list[Moment]]:
    tracks: dict[object, list[Moment]] = {}
    for moment in moments:
        if isinstance(moment.item, PointerInput):
            tracks.setdefault(moment.item.id, []).append(moment)
    return list(tracks.values())


def _corners(track: list[Moment], pixels: float) -> list[Moment]:
    """The ends of a track, and enough between them to stay within so many pixels of it (Douglas and Peucker)."""
    start, way = track[0].place, track[-1].place - track[0].place
    shares = [min(max(((moment.place - start) / way).real, 0), 1) if way else 0 for moment in track]
    gaps = [abs(moment.place - start - share * way) for moment, share in zip(track, shares, strict=True)]
    if max(gaps) <= max(pixels, 0.01):
        return [track[0], track[-1]]
    farthest = gaps.index(max(gaps))
    return _corners(track[: farthest + 1], pixels)[:-1] + _corners(track[farthest:], pixels)
