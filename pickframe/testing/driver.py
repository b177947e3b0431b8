"""Using an app as a person would."""

import cmath
import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeAlias

from pickframe.app import App, engine_of, picker_of
from pickframe.constants import DOUBLE_CLICK_TIME, LONG_PRESS_TIME, SLOP, STEP_TIME, VELOCITY_TIME
from pickframe.events.cascade import raise_first
from pickframe.scene import Node
from pickframe.scene.events import Event, EventType
from pickframe_common import checks
from pickframe_common.fields import one_of
from pickframe_common.types import Vec2, Vector
from pickframe_input import Button, Device, Input, Phase, PointerId, PointerInput, WheelInput
from pickframe_input.values import pixels

from .expectations import app_differences, node_differences
from .keys import chord_input
from .locator import AimError, Goal, named, places, pressed_at
from .rules import RuleChecker

Where: TypeAlias = Node | str | Vector
"""A node, its name or its path, or a position in logical pixels."""

Modifiers: TypeAlias = str | Iterable[str]

__tracebackhide__ = True  # pytest then points at the test's own line

_APPROACHES = 4  # tries at putting a mouse on a target that moves, or that hovering covers
_SLOP = SLOP[Device.TOUCH]
_TYPED_KEYS = {"\n": "Enter", "\r": "Enter", "\t": "Tab", "\b": "Backspace"}


def _pixels(field: str, value: Any) -> Vec2:
    x, y = checks.vec2(field, value)
    return pixels(field, x), pixels(field, y)


def _require_in_range(*places: complex) -> None:
    """Refuse a movement before any of it is sent."""
    for place in places:
        _pixels("each position of the movement", (place.real, place.imag))


class Driver:
    """Sends input through an app's real queue and ID pass, a frame at a time, and never sleeps.

    A node is aimed at where it can really be hit; if there is no such place, AssertionError says why.
    One without a name of its own can be given by its path in a log, such as "/table/Mesh[2]".
    `instance` aims at one element of it. Each action but `down` and `move` ends its own presses, even if a handler
    raises, and the event rules are checked throughout. `events` holds all that has been dispatched.

    `pressure`, `tilt` and `size` are those of a `PointerInput`, and a pen's other end is the button "eraser". Only
    `hover`, `down`, `move` and `up` can make a palm. The other actions' touches always count, and their pens make none.
    """

    def __init__(self, app: App) -> None:
        self.app = app
        self.events: list[Event] = []
        self.rules = RuleChecker(app)
        self._errors: list[BaseException] = []
        self._clicked = -math.inf
        self._latest: dict[PointerId, PointerInput] = {}
        self._buttons: dict[PointerId, dict[Button, None]] = {}  # an ordered set of those that `down` has left down
        self._together: list[Input] | None = None
        self._may_be_palms = False  # in the action under way
        app.events.subscribe(self._hear)

    def expect(self, target: Node | str, /, **fields: Any) -> None:
        """Assert that a node has these values, within about a pixel. They are a log's, such as `material_color`."""
        if differences := list(node_differences(self.app, self._node(target), fields)):
            raise AssertionError("\n".join(differences))

    def expect_app(self, **fields: Any) -> None:
        """Assert the name of the `focus`, that of the last `animation` that input started, or a dict of `watches`.

        For a pygfx program, `cameras` is a dict by the number of a view. Each value is the three points in the world
        that show at the view's top left, top right and bottom left, as deep as the camera's focus.
        """
        if differences := list(app_differences(self.app, fields)):
            raise AssertionError("\n".join(differences))

    def locate(
        self, target: Where, *, instance: int | None = None, device: str = "mouse", at: Vector | None = None
    ) -> Vec2:
        """The position that an action on `target` would use, or that of the point `at` in the node's own frame."""
        if at is not None:
            if not isinstance(target, Node | str):
                raise TypeError("`at` is a point of a node, so the target cannot be a position")
            return self._point_on(Goal(self._node(target), instance, below=True), checks.vec3("at", at))
        if isinstance(target, Node | str):
            return next(places(self.app, self._node(target), instance, one_of(Device)("device", device)))[0]
        return _pixels("target", target)

    def hover(
        self, target: Where, *, instance: int | None = None, device: str = "mouse", tilt: Vector | None = None
    ) -> None:
        """Move the mouse or a pen to a target."""
        if device == Device.TOUCH:
            raise ValueError("a finger cannot hover: use down and move")
        with self._action(may_be_palms=True):
            position = self.locate(target, instance=instance, device=device)
            self._frame(PointerInput("move", *position, device=device, tilt=tilt))

    def down(
        self,
        target: Where,
        *,
        pointer: int = 0,
        device: str = "mouse",
        button: str = "left",
        modifiers: Modifiers = (),
        instance: int | None = None,
        pressure: float | None = None,
        tilt: Vector | None = None,
        size: Vector | None = None,
    ) -> None:
        """Press a pointer and leave it down, for `move` and `up`. Give each finger a `pointer` number of its own."""
        fields: dict[str, Any] = {"pointer": pointer, "device": device, "button": button, "modifiers": modifiers}
        fields |= {"pressure": pressure, "tilt": tilt, "size": size}
        with self._action(may_be_palms=True):
            self._send(PointerInput("down", *self._arrive(target, instance, fields), **fields))

    def move(
        self,
        to: Where | None = None,
        *,
        by: Vector | None = None,
        pointer: int = 0,
        device: str | None = None,
        instance: int | None = None,
        steps: int = 1,
        pressure: float | None = None,
        tilt: Vector | None = None,
        size: Vector | None = None,
    ) -> None:
        """Move a pointer `to` a target or `by` some pixels, a step a frame.

        `device` is by default that of the pointer of this number that is down, or else the mouse. Its `pressure`,
        `tilt` and `size` stay as they were, unless they are given.
        """
        if (to is None) == (by is None):
            raise TypeError("move needs either `to` or `by`")
        steps = checks.integer("steps", steps, 1)
        given: dict[str, Any] = {"pressure": pressure, "tilt": tilt, "size": size}
        with self._action(may_be_palms=True):
            last = replace(self._last_input(pointer, device), **{k: v for k, v in given.items() if v is not None})
            start = complex(last.x, last.y)
            way = (
                complex(*_pixels("by", by))
                if to is None
                else complex(*self.locate(to, instance=instance, device=last.device)) - start
            )
            _require_in_range(start + way)
            for step in range(1, steps + 1):
                at = start + way * step / steps
                self._send(replace(last, phase=Phase.MOVE, x=at.real, y=at.imag))

    def up(self, *, pointer: int = 0, device: str | None = None, button: str | None = None) -> None:
        """Lift a pointer where it is. `button` is by default the one that it pressed last."""
        with self._action(may_be_palms=True):
            last = self._last_input(pointer, device)
            if not (held := list(self._buttons.get(last.id, ()))) or (button is not None and button not in held):
                raise ValueError(f"{last.device} {pointer} has no {f'{button} ' if button else ''}button down")
            self._send(replace(last, phase=Phase.UP, button=Button(button or held[-1]), pressure=None))

    def cancel(self, *, pointer: int = 0, device: str | None = None, palm: bool = False) -> None:
        """End a pointer's presses without a release, as a loss of focus does, or as when a touch proves a `palm`."""
        with self._action(may_be_palms=True):
            self._send(replace(self._last_input(pointer, device), phase=Phase.CANCEL, palm=palm))

    @contextmanager
    def together(self, seconds: float = STEP_TIME) -> Iterator[None]:
        """The `down`, `move` and `up` calls within the `with` block happen in one frame of this length, at its end."""
        seconds = checks.not_negative("seconds", seconds)
        if self._together is not None:
            raise RuntimeError("together() cannot be nested")
        inputs: list[Input] = []
        self._together = inputs
        try:
            yield
        finally:
            self._together = None
            with self._action(may_be_palms=True):
                self._frame(*inputs, dt=seconds)

    def click(
        self,
        target: Where,
        *,
        instance: int | None = None,
        button: str = "left",
        modifiers: Modifiers = (),
        device: str = "mouse",
    ) -> None:
        """Time passes first if need be, so that two calls never make a double click."""
        self._hold(target, instance, 0, device=device, button=button, modifiers=modifiers)

    def tap(self, target: Where, *, instance: int | None = None) -> None:
        self.click(target, instance=instance, device="touch")

    def double_click(self, target: Where, *, instance: int | None = None, device: str = "mouse") -> None:
        with self._action():
            self._outlast_click()
            position = self._arrive(target, instance, {"device": device})
            pointer = self._free_pointers(device)[0]
            for dt in (0, STEP_TIME):  # no time passes between the presses, in which the target could move away
                self._frame(PointerInput("down", *position, pointer, device), dt=0)
                self._frame(PointerInput("up", *position, pointer, device), dt=dt)
                if not dt and isinstance(target, Node | str):
                    with suppress(AssertionError):  # the first click may have removed or hidden it
                        position = self._moved_to(self._node(target), instance, position, device) or position

    def long_press(self, target: Where, *, instance: int | None = None, device: str = "touch") -> None:
        self._hold(target, instance, LONG_PRESS_TIME + STEP_TIME, device=device)

    def drag(
        self,
        target: Where,
        to: Where | None = None,
        *,
        by: Vector | None = None,
        via: Iterable[Vector] = (),
        offsets: Iterable[Vector] = (),
        instance: int | None = None,
        button: str = "left",
        modifiers: Modifiers = (),
        device: str = "mouse",
        steps: int = 10,
        throw: bool | Vector = False,
        pressure: float | None = None,
        tilt: Vector | None = None,
        size: Vector | None = None,
    ) -> None:
        """Drag `to` another target or `by` some pixels, a step a frame. It rests before release, unless `throw`.

        On the way, as for a lasso, it passes through the positions `via` and then the `offsets` from its press, with
        `steps` to each leg. `throw` may be the velocity of the release, in pixels a second.
        """
        if (to is None) == (by is None):
            raise TypeError("drag needs either `to` or `by`")
        steps, corners = checks.integer("steps", steps, 1), [complex(*_pixels("via", corner)) for corner in via]
        fields: dict[str, Any] = {"device": device, "button": button, "modifiers": modifiers}
        fields |= {"pressure": pressure, "tilt": tilt, "size": size}
        with self._action():
            self._outlast_click()
            end = complex(*(_pixels("by", by) if to is None else self.locate(to, device=device)))
            start = complex(*self._arrive(target, instance, fields))
            end += start if to is None else 0
            corners += [start + complex(*_pixels("offsets", offset)) for offset in offsets]
            legs = itertools.pairwise([start, *corners, end])
            moves = [[a + (b - a) * step / steps] for a, b in legs for step in range(1, steps + 1)]
            self._stroke([[start], *moves], throw, fields)

    def pinch(
        self, target: Where, scale: float = 2, rotation: float = 0, *, by: Vector = (0, 0), steps: int = 10
    ) -> None:
        """Two fingers on `target` spread by `scale`, turn clockwise by `rotation` radians, and move `by` pixels."""
        scale, rotation = checks.positive("scale", scale), checks.number("rotation", rotation)
        shift, steps = complex(*_pixels("by", by)), checks.integer("steps", steps, 1)
        with self._action():
            centre, arm = self._two_fingers(target)
            shares = [step / steps for step in range(steps + 1)]
            arms = [arm * cmath.rect(1 + (scale - 1) * share, rotation * share) for share in shares]
            frames = [[centre + shift * s - a, centre + shift * s + a] for s, a in zip(shares, arms, strict=True)]
            if not any(
                abs(at - start) > _SLOP for places in frames for at, start in zip(places, frames[0], strict=True)
            ):
                # So slight a pinch would be two taps. As real fingers do, these first go past the slop, and come back.
                way = (_SLOP + 1) * arm / abs(arm) * (1j if abs(rotation) > abs(scale - 1) else 1)
                frames.insert(1, [frames[0][0] + (-way if scale != 1 or rotation else way), frames[0][1] + way])
            self._stroke(frames, False, {"device": "touch"})

    def wheel(
        self,
        target: Where,
        dy: float = 100,
        dx: float = 0,
        *,
        instance: int | None = None,
        modifiers: Modifiers = (),
        notch: float = 100,
    ) -> None:
        """A notch is 100. Positive `dy` scrolls down, which zooms out. `notch` is that of a `WheelInput`."""
        with self._action():
            position = self.locate(target, instance=instance)
            turn = WheelInput(*position, dx, dy, modifiers=modifiers, notch=notch)
            self._frame(PointerInput("move", *position), turn)

    def press(self, keys: str) -> None:
        """Press and release a key by its DOM name, perhaps after modifiers: "a", "Enter", "Control+Shift+Z".

        It sends what a real window does: "Control+Z" is the key "z", and "Z" alone is typed with Shift.
        Symbols differ between keyboards, so they are sent as given: write "Shift+!" for both.
        """
        downs, ups = chord_input(keys)
        with self._action():
            self._frame(*downs)
            self._frame(*ups)

    def type(self, text: str) -> None:
        """Press the key of each character. A newline is Enter."""
        for character in text.replace("\r\n", "\n"):
            self.press(_TYPED_KEYS.get(character, character))

    def signal(self, name: str, value: object = None) -> None:
        """Send an `App.signal`, and run the frame that delivers it."""
        with self._action():
            self.app.signal(name, value)
            self._frame()

    def resize(self, size: Vector) -> None:
        """Give the window this size, and run a frame."""
        with self._action():
            self.app.size = size
            self._frame()

    def draw_over(self) -> None:
        """Stand in for a host's `app.draw` with `over=True`, after which own nodes are hit over a `HostLayer`'s."""
        engine_of(self.app).note_drawn_over()

    def wait(self, seconds: float) -> None:
        """Step until the app's clock has moved on by this much."""
        with self._action():
            self._idle(checks.not_negative("seconds", seconds))

    def _hear(self, event: Event) -> None:
        self.events.append(event)
        if event.type is EventType.CLICK:
            self._clicked = self.app.time

    def _node(self, target: Node | str) -> Node:
        return named(self.app, target) if isinstance(target, str) else target

    def _point_on(self, goal: Goal, point: Vector) -> Vec2:
        for view in reversed(picker_of(self.app).views):
            if view.tree.contains(goal.node) and (seen := view.project(view.world_matrix(goal.node)[:3] @ (*point, 1))):
                position = round(seen[0], 1), round(seen[1], 1)
                if any(goal.is_met_by(pressed_at(self.app, position, device)) for device in Device):
                    return position
        raise AimError(f"{goal} cannot be hit at its point {point}: it is covered, hidden or off screen there")

    def _two_fingers(self, target: Where) -> tuple[complex, complex]:
        """A centre and an offset, such that fingers at the centre plus and minus the offset both hit the target."""
        arms = [cmath.rect(length, turn * math.pi / 4) for length in (30, 20, 10, 5) for turn in (0, 2, 1, 3)]
        if not isinstance(target, Node | str):
            return complex(*self.locate(target)), arms[0]
        node = self._node(target)
        for position, goal in places(self.app, node, None, Device.TOUCH):
            centre = complex(*position)
            for arm in arms:
                hits = (pressed_at(self.app, (at.real, at.imag), Device.TOUCH) for at in (centre - arm, centre + arm))
                if all(map(goal.is_met_by, hits)):
                    return centre, arm
        raise AimError(f"too little of {node!r} shows to put two fingers on it")

    @contextmanager
    def _action(self, may_be_palms: bool = False) -> Iterator[None]:
        engine_of(self.app).require_open()
        self._may_be_palms = may_be_palms
        try:
            yield
        except Exception as error:
            self._errors.append(error)
        errors, self._errors = self._errors, []
        raise_first(errors)

    def _hold(self, target: Where, instance: int | None, seconds: float, **fields: Any) -> None:
        with self._action():
            self._outlast_click()
            position = self._arrive(target, instance, fields)
            pointer = self._free_pointers(fields["device"])[0]
            self._frame(PointerInput("down", *position, pointer, **fields))
            self._idle(seconds)
            self._frame(PointerInput("up", *position, pointer, **fields))

    def _free_pointers(self, device: str) -> list[int]:
        """Two numbers for an action's pointers. A tap can then be made while `down` holds other fingers."""
        held = {
            number for (kind, number), buttons in self._buttons.items() if buttons and kind == device == Device.TOUCH
        }
        return sorted(set(range(len(held) + 2)) - held)[:2]

    def _outlast_click(self) -> None:
        self._idle(self._clicked + DOUBLE_CLICK_TIME + STEP_TIME - self.app.time)

    def _arrive(self, target: Where, instance: int | None, fields: dict[str, Any]) -> Vec2:
        """Move a mouse or pen to where it can press the target, allowing for what the scene does when it hovers."""
        position = self.locate(target, instance=instance, device=fields["device"])
        if fields["device"] == Device.TOUCH or self._together is not None:
            return position
        hovering = replace(PointerInput("move", *position, **fields), pressure=None)
        self._frame(hovering)
        if not isinstance(target, Node | str):
            return position
        node = self._node(target)
        for _ in range(_APPROACHES):
            if self.app.closed:
                return position
            if moved := self._moved_to(node, instance, position, fields["device"]):
                return moved
            place, goal = next(places(self.app, node, instance, None))
            if goal.is_met_by(hit := self.app.pick(*position)):
                return position
            position = place
            self._frame(replace(hovering, x=position[0], y=position[1]), dt=0)
        cause = f"each time the pointer arrives, it is covered by {hit and hit.node!r}"
        raise AimError(f"{goal} cannot be pressed: {cause}")

    def _moved_to(self, node: Node, instance: int | None, position: Vec2, device: str) -> Vec2 | None:
        """Where to press a node that is no longer at a position. None if it is there still, even if it is covered."""
        is_there = Goal(node, instance, below=True).is_met_by
        if self.app.closed or is_there(self.app.pick(*position)):
            return None
        with suppress(NotImplementedError):  # pygfx cannot say what is covered
            if any(map(is_there, self.app.pick_all(*position))):
                return None
        return self.locate(node, instance=instance, device=device)

    def _send(self, item: PointerInput) -> None:
        held = self._buttons.setdefault(item.id, {})
        if item.phase is Phase.DOWN:
            held[item.button] = None
        elif item.phase is Phase.UP:
            del held[item.button]
        elif item.phase is Phase.CANCEL:
            held.clear()
        if self._together is None:
            self._frame(item)
        else:
            self._latest[item.id] = item
            self._together.append(item)

    def _last_input(self, pointer: int, device: str | None) -> PointerInput:
        """Where a pointer is, and with which modifiers."""
        down = [kind for (kind, number), buttons in self._buttons.items() if number == pointer and buttons]
        if device is None and len(down) > 1:
            raise ValueError(f"pointer {pointer} is down as {' and '.join(down)}: say which device")
        if device is None and pointer and not down:
            raise ValueError(f"pointer {pointer} is not down")
        first = PointerInput("move", 0, 0, pointer, device or (down[0] if down else "mouse"))
        return self._latest.get(first.id, first)

    def _stroke(self, frames: list[list[complex]], throw: bool | Vector, fields: dict[str, Any]) -> None:
        """Press at the first frame's places, one for each finger, move through the others, and release."""
        _require_in_range(*itertools.chain(*frames))
        free = self._free_pointers(fields["device"])
        velocity = None if isinstance(throw, int) else complex(*_pixels("throw", throw))

        def send(phase: str, fingers: list[complex]) -> None:
            self._frame(
                *(PointerInput(phase, at.real, at.imag, n, **fields) for n, at in zip(free, fingers, strict=False))
            )

        for number, fingers in enumerate(frames):
            send("move" if number else "down", fingers)
        if velocity is not None:  # the last stretch again, at that speed, for as long as a release looks back
            for left in range(round(VELOCITY_TIME / STEP_TIME) + 2, 0, -1):
                send("move", [at - velocity * left * STEP_TIME for at in frames[-1]])
        elif not throw:
            self._idle(VELOCITY_TIME + STEP_TIME)
        fields = fields | {"pressure": None}
        send("up", frames[-1])

    def _idle(self, seconds: float) -> None:
        count = math.ceil(max(seconds, 0) / STEP_TIME - 1e-6)
        for _ in range(count):
            self._frame(dt=seconds / count)

    def _frame(self, *inputs: Input, dt: float = STEP_TIME) -> None:
        """Push these inputs, and run one frame."""
        if self._together is not None:
            raise RuntimeError("only down, move and up can be called within together()")
        if self.app.closed:  # by a handler
            return
        self._latest |= {item.id: item for item in inputs if isinstance(item, PointerInput)}
        self.app.input.push_for_driver(inputs, self._may_be_palms)
        self._errors += engine_of(self.app).step_for_driver(dt)
