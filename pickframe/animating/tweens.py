"""Tweens: fields that glide from their present values to given ones."""

import copy
import itertools
import weakref
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from pickframe.constants import TIME_TOLERANCE
from pickframe.events.cascade import deliver
from pickframe.gestures.recognizer import Contact
from pickframe.scene import Node
from pickframe.scene.behavior import Behavior
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.decompose import TRANSFORM_FIELDS
from pickframe.scene.curves import mix
from pickframe.scene.systems.pins import placing_chain
from pickframe_common import checks
from pickframe_common.attributes import field_error, is_built_in
from pickframe_common.fields import Field
from pickframe_renderer import Material

from .mixer import Mixer
from .playing import Playing, end

Easing = Callable[[float], float]

EASINGS: dict[str, Easing] = {
    "linear": lambda t: t,
    "ease_in": lambda t: t**3,
    "ease_out": lambda t: 1 - (1 - t) ** 3,
    "ease_in_out": lambda t: t * t * (3 - 2 * t),
}

_MOVING_FIELDS = TRANSFORM_FIELDS | {"center", "matrix"}


class _Glide:
    """The interpolation of one field, from its present value to a goal that has been checked."""

    def __init__(self, target: object, name: str, goal: Any) -> None:
        kind, member = type(target).__name__, getattr(type(target), name, None)
        if not hasattr(target, name):
            raise field_error(target, name)
        if isinstance(member, property) and member.fset is None:
            raise TypeError(f"{kind}.{name} is read-only, so it cannot be tweened")
        self.present = copy.copy(getattr(target, name))  # as the tween last left it
        self.goal = member.checked(goal) if isinstance(member, Field) else goal
        self.is_checked = isinstance(member, Field)
        is_discrete = self.is_checked and np.asarray(self.goal).dtype.kind != "f"
        if is_discrete or np.asarray(self.present).dtype.kind not in "fiu":
            raise TypeError(f"{kind}.{name} is {self.present!r}; only numbers that vary smoothly can be tweened")
        self._start, self._end = checks.floats(name, self.present), checks.floats(name, self.goal)
        if self._start.shape != self._end.shape:
            raise ValueError(f"{name} must have the shape that it has now, {self._start.shape}, not {self._end.shape}")
        self._kind = "rotation" if isinstance(target, Node) and name in ("rotation", "scale_orientation") else ""

    def at(self, share: float) -> Any:
        values = mix(self._kind, self._start, self._end, np.array(share))
        if 0 <= share <= 1 and not self._kind:  # rounding must not take a field out of its range
            values = values.clip(np.minimum(self._start, self._end), np.maximum(self._start, self._end))
        return values.item() if values.ndim == 0 else tuple(values.tolist()) if values.ndim == 1 else values


class _Tween:
    """Some fields of one object, gliding together.

    It does not keep a node, a material or a behaviour alive, unless it sets a property of the program's own subclass.
    It holds that, and any other object, since their setters may have effects elsewhere.
    """

    handle: Playing
    elapsed = 0.0  # as of its last step
    shown_target: object = None  # held while the app shows it, so that an edit just before its removal is still seen

    def __init__(self, target: object, start: float, seconds: float, easing: Easing, fields: dict[str, Any]) -> None:
        self.start, self.seconds, self.easing = start, seconds, easing
        self.glides = {name: _Glide(target, name, goal) for name, goal in fields.items()}
        self.target_id = id(target)
        self.holders: dict[Contact, bool] = {}  # the presses that have paused it, and if each would drag its target
        has_our_setters = is_built_in(type(target)) or all(glide.is_checked for glide in self.glides.values())
        is_weak = has_our_setters and isinstance(target, Node | Material | Behavior)
        self._target: Callable[[], object] = weakref.ref(target) if is_weak else lambda: target

    @property
    def target(self) -> object:
        """None once it has been freed."""
        return self._target()

    @property
    def is_paused(self) -> bool:
        return any(contact.is_open for contact in self.holders)

    def check(self) -> None:
        """Raise if a field cannot be set or refuses its goal. A property can only be asked by setting it."""
        target, glides = self.target, self.glides.items()
        has_ranges = isinstance(target, Behavior)  # where one field may bound another, so the goals must be tried
        try:
            self.assign(
                {name: each.present if each.is_checked and not has_ranges else each.goal for name, each in glides}
            )
        finally:
            moved = [name for name, each in glides if not np.array_equal(getattr(target, name), each.present)]
            self.assign({name: self.glides[name].present for name in moved})

    def assign(self, values: dict[str, Any], may_refuse: bool = False) -> None:
        """Set the fields. With `may_refuse`, one that refuses its value keeps the one that it has."""
        refused = []
        for name, value in values.items():
            try:
                setattr(self.target, name, value)
            except ValueError:
                refused.append(name)
        for name in refused:  # another of the fields may have been its bound, as `far` is of `near`
            try:
                setattr(self.target, name, values[name])
            except ValueError:
                if not may_refuse:
                    raise

    def note_values(self, is_shown: bool) -> None:
        """Read the fields back, since a setter may round or clamp what it is given."""
        self.shown_target = self.target if is_shown else None
        for name, glide in self.glides.items():
            glide.present = copy.copy(getattr(self.target, name))


class Tweens:
    """An app's running tweens. Each gives up a field once a new tween, or anything else, sets it."""

    def __init__(self, check_thread: Callable[[], None], mixer: Mixer) -> None:
        self.running: dict[_Tween, None] = {}
        self._check_thread, self._mixer = check_thread, mixer
        self._owners: dict[tuple[int, str], _Tween] = {}  # by the target's id and the field

    def start(self, target: object, now: float, seconds: float, easing: Easing, fields: dict[str, Any]) -> Playing:
        if not fields:
            raise TypeError("tween needs at least one field, as in tween(node, 0.5, alpha=0)")
        tween = _Tween(target, now, seconds, easing, fields)
        tween.check()
        tween.note_values(self._mixer.shows(target))
        tween.handle = Playing(lambda: self._stop(tween))
        emptied = []
        for name in fields:
            other = self._owners.get((id(target), name))
            if other and other.target is target:  # the id of a freed target may be used again
                del other.glides[name]
                emptied += [] if other.glides else [other]
            self._owners[id(target), name] = tween
        self.running[tween] = None
        for other in emptied:
            self._end(other)
        return tween.handle

    def advance(self, now: float, on_turn: Callable[[Playing], None]) -> None:
        """Call this within a cascade. `on_turn` hears of each before it moves. One that raises ends, and no other."""
        for tween in list(self.running):
            if tween in self.running:
                on_turn(tween.handle)
                deliver(lambda each: self._step(each, now), tween)

    def hold(self, contact: Contact, now: float) -> None:
        """Pause the tweens that move what a press may drag. One that began just now is the answer to that press."""
        if self.running and (node := contact.recognizer.dragged_node(contact)):
            carriers = {*placing_chain(node)} - {*lineage(contact.view.camera)}  # the others move the view with it
            for key in itertools.product(map(id, (node, *carriers)), _MOVING_FIELDS):
                if (tween := self._owners.get(key)) and tween.start < now:
                    tween.holders[contact] = tween.target is node

    def stop_those_of(self, target: object) -> None:
        for tween in [tween for tween in self.running if tween.target is target]:
            self._end(tween)

    def needs_frame(self) -> bool:
        return any(tween.target is not None and not tween.is_paused for tween in self.running)

    def ends(self) -> list[float]:
        """When the tweens finish. They do so on time even if their targets have been freed."""
        return [tween.start + tween.seconds for tween in self.running if not tween.holders]

    def stop_all(self) -> None:
        for tween in list(self.running):
            self._end(tween)

    def _step(self, tween: _Tween, now: float) -> None:
        is_dragged = any(contact.has_won and drags for contact, drags in tween.holders.items())
        if tween.is_paused and not is_dragged:
            return
        if tween.holders:
            tween.holders, tween.start = {}, now - tween.elapsed
        elapsed = tween.elapsed = max(now - tween.start, 0)
        is_over = elapsed >= tween.seconds - TIME_TOLERANCE
        try:
            if (target := tween.target) is not None:
                self._let_go(tween, target, _MOVING_FIELDS if is_dragged else ())
                share = 1 if is_over else checks.number("what easing returns", tween.easing(elapsed / tween.seconds))
                values = {name: glide.goal if is_over else glide.at(share) for name, glide in tween.glides.items()}
                tween.assign(values, may_refuse=not 0 <= share <= 1)  # an easing may overshoot a field's range
                tween.note_values(self._mixer.shows(target))
        except Exception:
            self._end(tween)
            raise
        if is_over:
            self._end(tween, reached_end=True)

    def _let_go(self, tween: _Tween, target: object, taken: Container[str]) -> None:
        """Give up the `taken` fields and those that something else has set since the last step. End if none is left."""
        for name, glide in list(tween.glides.items()):
            is_changed = not np.array_equal(getattr(target, name), glide.present)
            if name in taken or is_changed or self._mixer.drives(target, name):
                del tween.glides[name], self._owners[tween.target_id, name]
        if not tween.glides:
            self._end(tween)

    def _stop(self, tween: _Tween) -> None:
        self._check_thread()
        self._end(tween)

    def _end(self, tween: _Tween, reached_end: bool = False) -> None:
        if tween in self.running:
            del self.running[tween]
            for name in tween.glides:
                if self._owners.get((tween.target_id, name)) is tween:
                    del self._owners[tween.target_id, name]
            end(tween.handle, reached_end)
