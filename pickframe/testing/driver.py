"""Using an app as a person would."""

import cmath
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from pickframe.app import App, engine_of
from pickframe.constants import DOUBLE_CLICK_TIME, LONG_PRESS_TIME, STEP_TIME, VELOCITY_TIME
from pickframe.events.cascade import raise_first
from pickframe.scene import Node
from pickframe.scene.events import Event, EventType
from pickframe_common import checks
from pickframe_common.types import Vec2, Vector
from pickframe_input import Device, Input, KeyInput, PointerInput, WheelInput

from .locator import named, places
from .rules import RuleChecker

Where: TypeAlias = Node | str | Vector
"""A node, the name of one, or a position in logical pixels."""

Modifiers: TypeAlias = str | Iterable[str]

__tracebackhide__ = True  # pytest then points at the test's own line

_APPROACHES = 4  # tries at putting a mouse on a target that moves, or that hovering covers
_MODIFIER_KEYS = "Shift", "Control", "Alt", "Meta"
_KEY_NAME = re.compile(
    "Shift|Control|Alt|AltGraph|Meta|Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Pause|PrintScreen|ContextMenu"
    r"|Page(Up|Down)|Arrow(Up|Down|Left|Right)|(Caps|Num|Scroll)Lock|F\d\d?|Clear|Help|Dead|Unidentified"
)
_TYPED_KEYS = {"\n": "Enter", "\r": "Enter", "\t": "Tab", "\b": "Backspace"}


class Driver:
    """Sends input through an app's real queue and ID pass, a frame at a time, and never sleeps.

    A node is aimed at where it can really be hit; if there is no such place, AssertionError says why.
    `instance` aims at one element of it. Each action ends with nothing pressed, even if a handler raises,
    and the event rules are checked throughout. `events` holds all that has been dispatched.
    """

    def __init__(self, app: App) -> None:
        self.app = app
        self.events: list[Event] = []
        self.rules = RuleChecker(app)
        self._errors: list[BaseException] = []
        self._clicked = -math.inf
        app.events.subscribe(self._hear)

    def locate(self, target: Where, *, instance: int | None = None, device: str = "mouse") -> Vec2:
        """The position that an action on `target` would use."""
        if isinstance(target, Node | str):
            return next(places(self.app, self._node(target), instance, self._radius(device)))[0]
        return checks.vec2("target", target)

    def hover(self, target: Where, *, instance: int | None = None) -> None:
        with self._action():
            self._frame(PointerInput("move", *self.locate(target, instance=instance)))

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
        with self._pressed(target, instance, device=device, button=button, modifiers=modifiers):
            pass

    def tap(self, target: Where, *, instance: int | None = None) -> None:
        self.click(target, instance=instance, device="touch")

    def double_click(self, target: Where, *, instance: int | None = None, device: str = "mouse") -> None:
        with self._pressed(target, instance, device=device) as position:
            self._frame(PointerInput("up", *position, device=device))
            self._frame(PointerInput("down", *position, device=device))

    def long_press(self, target: Where, *, instance: int | None = None, device: str = "touch") -> None:
        with self._pressed(target, instance, device=device):
            self._idle(LONG_PRESS_TIME + STEP_TIME)

    def drag(
        self,
        target: Where,
        to: Where | None = None,
        *,
        by: Vector | None = None,
        via: Iterable[Vector] = (),
        instance: int | None = None,
        button: str = "left",
        modifiers: Modifiers = (),
        device: str = "mouse",
        steps: int = 10,
        throw: bool = False,
    ) -> None:
        """Drag `to` another target or `by` some pixels, a step a frame. It rests before release, unless `throw`.

        It passes through the positions `via` on the way, as for a lasso, with `steps` to each leg.
        """
        if (to is None) == (by is None):
            raise TypeError("drag needs either `to` or `by`")
        steps = checks.integer("steps", steps, 1)
        fields: dict[str, Any] = {"device": device, "button": button, "modifiers": modifiers}
        with self._action():
            self._outlast_click()
            end = complex(*(checks.vec2("by", by) if to is None else self.locate(to, device=device)))
            start = complex(*self._arrive(target, instance, fields))
            end += start if to is None else 0
            legs = itertools.pairwise([start, *(complex(*checks.vec2("via", corner)) for corner in via), end])
            moves = [[a + (b - a) * step / steps] for a, b in legs for step in range(1, steps + 1)]
            self._stroke([[start], *moves], throw, fields)

    def pinch(
        self, target: Where, scale: float = 2, rotation: float = 0, *, by: Vector = (0, 0), steps: int = 10
    ) -> None:
        """Two fingers on `target` spread by `scale`, turn clockwise by `rotation` radians, and move `by` pixels."""
        scale, rotation = checks.positive("scale", scale), checks.number("rotation", rotation)
        shift, steps = complex(*checks.vec2("by", by)), checks.integer("steps", steps, 1)
        with self._action():
            centre, arm = self._two_fingers(target)
            shares = [step / steps for step in range(steps + 1)]
            arms = [arm * cmath.rect(1 + (scale - 1) * share, rotation * share) for share in shares]
            frames = [[centre + shift * s - a, centre + shift * s + a] for s, a in zip(shares, arms, strict=True)]
            self._stroke(frames, False, {"device": "touch"})

    def wheel(
        self, target: Where, dy: float = 100, dx: float = 0, *, instance: int | None = None, modifiers: Modifiers = ()
    ) -> None:
        """A notch is 100. Positive `dy` scrolls down, which zooms out."""
        with self._action():
            position = self.locate(target, instance=instance)
            self._frame(PointerInput("move", *position), WheelInput(*position, dx, dy, modifiers=modifiers))

    def press(self, keys: str) -> None:
        """Press and release a key by its DOM name, perhaps after modifiers: "a", "Enter", "Control+Shift+Z"."""
        held: list[str] = []
        while (name := keys.partition("+")[0]) in _MODIFIER_KEYS and len(keys) > len(name) + 1:
            held.append(name)
            keys = keys[len(name) + 1 :]
        if len(keys) > 1 and "+" in keys:
            raise ValueError(f"{keys!r} is not a key: before a + must come one of {', '.join(_MODIFIER_KEYS)}")
        if len(keys) > 1 and not _KEY_NAME.fullmatch(keys):
            raise ValueError(
                f"{keys!r} is not a key: use a character, or a DOM name such as Enter, Escape or ArrowLeft"
            )
        chord = [*held, keys]
        active = [[key for key in chord[:count] if key in _MODIFIER_KEYS] for count in range(len(chord) + 1)]
        downs = [KeyInput("down", key, active[count + 1]) for count, key in enumerate(chord)]
        if len(keys) == 1 and not set(held) - {"Shift"}:
            downs.append(KeyInput("char", keys, held))
        with self._action():
            self._frame(*downs)
            self._frame(*reversed([KeyInput("up", key, active[count]) for count, key in enumerate(chord)]))

    def type(self, text: str) -> None:
        """Press the key of each character. A newline is Enter."""
        for character in text.replace("\r\n", "\n"):
            self.press(_TYPED_KEYS.get(character, character))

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

    def _radius(self, device: str) -> float:
        return self.app.touch_radius if device == Device.TOUCH else 0

    def _two_fingers(self, target: Where) -> tuple[complex, complex]:
        """A centre, and the way from it to one of two fingers that both land on the target."""
        arms = [cmath.rect(length, turn * math.pi / 4) for length in (30, 20, 10, 5) for turn in (0, 2, 1, 3)]
        if not isinstance(target, Node | str):
            return complex(*self.locate(target)), arms[0]
        node, radius = self._node(target), self.app.touch_radius
        for position, goal in places(self.app, node, None, radius):
            centre = complex(*position)
            for arm in arms:
                if all(goal.is_met_by(self.app.pick(at.real, at.imag, radius)) for at in (centre - arm, centre + arm)):
                    return centre, arm
        raise AssertionError(f"too little of {node!r} shows to put two fingers on it")

    @contextmanager
    def _action(self) -> Iterator[None]:
        engine_of(self.app).require_open()
        try:
            yield
        except Exception as error:
            self._errors.append(error)
        errors, self._errors = self._errors, []
        raise_first(errors)

    @contextmanager
    def _pressed(self, target: Where, instance: int | None, **fields: Any) -> Iterator[Vec2]:
        with self._action():
            self._outlast_click()
            position = self._arrive(target, instance, fields)
            self._frame(PointerInput("down", *position, **fields))
            yield position
            self._frame(PointerInput("up", *position, **fields))

    def _outlast_click(self) -> None:
        self._idle(self._clicked + DOUBLE_CLICK_TIME + STEP_TIME - self.app.time)

    def _arrive(self, target: Where, instance: int | None, fields: dict[str, Any]) -> Vec2:
        """Bring a mouse or pen to where it can press the target, even once the scene has answered its coming."""
        if fields["device"] == Device.TOUCH or not isinstance(target, Node | str):
            position = self.locate(target, instance=instance, device=fields["device"])
            if fields["device"] != Device.TOUCH:
                self._frame(PointerInput("move", *position, **fields))
            return position
        node = self._node(target)
        for tries in range(_APPROACHES):
            position, goal = next(places(self.app, node, instance, 0))
            self._frame(PointerInput("move", *position, **fields), dt=0 if tries else STEP_TIME)
            if self.app.closed or goal.is_met_by(hit := self.app.pick(*position)):
                return position
        cause = f"it is covered by {hit.node!r}" if hit else "it moves away"
        raise AssertionError(f"{goal} cannot be pressed: each time the pointer arrives, {cause}")

    def _stroke(self, frames: list[list[complex]], throw: bool, fields: dict[str, Any]) -> None:
        """Press at the first frame's places, one for each finger, move through the others, and release."""

        def send(phase: str, fingers: list[complex]) -> None:
            self._frame(*(PointerInput(phase, at.real, at.imag, n, **fields) for n, at in enumerate(fingers)))

        for number, fingers in enumerate(frames):
            send("move" if number else "down", fingers)
        if not throw:
            self._idle(VELOCITY_TIME + STEP_TIME)
        send("up", frames[-1])

    def _idle(self, seconds: float) -> None:
        count = math.ceil(max(seconds, 0) / STEP_TIME - 1e-6)
        for _ in range(count):
            self._frame(dt=seconds / count)

    def _frame(self, *inputs: Input, dt: float = STEP_TIME) -> None:
        """A step that draws only if there is a window to see it in."""
        engine = engine_of(self.app)
        if engine.closed:  # by a handler
            return
        engine.input.push(*inputs)
        if engine.screen.is_watched:
            self._errors += engine.step(dt)
        else:
            engine.pick(engine.input.take())
            self._errors += engine.update(dt)
