"""Holding a log's lines back until it is known whether they tell a secret, and masking or leaving out those that do."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pickframe.gestures.keyboard import CLICKING_KEYS, is_button
from pickframe.gestures.text_fields import field_on
from pickframe.scene import Node
from pickframe_input import (
    CancelAll,
    Handover,
    Input,
    KeyFocus,
    KeyInput,
    KeyPhase,
    Pick,
    PointerInput,
    Record,
    Start,
    Target,
    Update,
    WheelInput,
)
from pickframe_input.log.records import MAX_DT
from pickframe_input.log.secrets import KEPT_KEYS, MOVING_KEYS, KeyMask

from .engine import Engine
from .keypad_presses import KeypadPresses, Press, Way
from .logged_hits import node_path

_MOST_HELD = 10_000  # lines; a way that has led to no press by then is decided, so that the rest can be written


@dataclass(slots=True, eq=False)
class _Line:
    """A record that is held back, and what has been learnt about it."""

    record: Record
    is_ready: bool  # it need not wait for its dispatch, or has had it
    owner: Press | Way | None = None  # if that is secret, the line is left out
    cause: "_Line | None" = None  # a target's input
    during: Way | None = None  # of an update while a secret field shows
    is_secret: bool = True  # of a key
    focus: KeyFocus | None = None  # where a replay should put the focus for a key, without naming a keypad's key
    is_true_focus: bool = False
    needs_focus: bool = False  # a replay would send the key elsewhere, because there no handler pushes it


class SecretFilter:
    """Passes a log's records on in order. Secret keys are masked, and the presses that typed them are left out."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._fields = engine, engine.keyboard.fields
        self._presses, self._output = KeypadPresses(), _Output()
        self._waiting: deque[_Line] = deque()
        self._undispatched: deque[_Line] = deque()
        self._handed_over = 0  # how many of those an update has taken to dispatch
        self._last_input: _Line | None = None
        self._current: _Line | None = None  # being dispatched
        self._came_from: Node | None = None  # the focus before that

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Take these records, and give all that can be written now."""
        for record in records:
            self._waiting.append(self._line(record))
        if len(self._waiting) > _MOST_HELD and self._waiting[0].owner is self._presses.way:
            self._give_up_way()
        ready: list[Record] = []
        while self._waiting and self._is_decided():
            ready += self._output.take(self._waiting.popleft())
        return ready

    def expect(self, pushed: list[KeyInput]) -> None:
        """Note the keys that a handler has pushed."""
        cause = self._current.owner if self._current else None
        for key in pushed if self._fields.shows_secret or self._presses.is_masking else ():
            if self._engine.clock.is_handing_over and self._waiting and isinstance(self._waiting[-1].record, Handover):
                self._waiting[-1].owner = self._presses.latest  # without the press, a replay would wait for it in vain
            self._presses.expect(key, cause if isinstance(cause, Press) else None, self._engine.clock.time)

    def watch(self, item: Input | None) -> None:
        """An input is about to be dispatched, or with None it has been."""
        if item is None:
            if self._current:
                self._end_dispatch(self._current)
            self._current = None
        elif any(line.record is item for line in self._undispatched):  # not so before the recording has begun
            while (line := self._next_input()).record is not item:
                line.is_ready = True  # a move that has been merged into this one
            self._current, self._came_from = line, self._engine.focus.node

    def judge_key(self) -> None:
        """The key that is being dispatched has found its target, and no subscriber has heard it yet."""
        line, keyboard = self._current, self._engine.keyboard
        if line is None or not isinstance(key := line.record, KeyInput):
            return
        line.is_secret, focus = keyboard.is_secret, keyboard.focus.node
        is_pushed = self._presses.judge(key, line.is_secret and key.key not in KEPT_KEYS)
        clicks = key.key in CLICKING_KEYS and key.phase is KeyPhase.DOWN and is_button(focus) and not is_pushed
        if not is_pushed:
            line.owner = self._presses.owner_of_key(key, clicks and self._fields.shows_secret, self._engine.clock.time)
        if clicks:
            node = focus
        elif keyboard.field:
            node = keyboard.field.node
        else:
            node = None if is_button(focus) else focus
        line.is_true_focus = node is focus
        line.needs_focus = is_pushed and focus is None and node is not None and self._fields.shows_secret
        if node or line.is_true_focus:
            line.focus = KeyFocus(node_path(node, self._engine.views) if node else None)

    def finish(self) -> list[Record]:
        """Give the rest, because the recording stops. Keys and presses that are still under way count as secret."""
        unseen = [line for line in (self._current, *self._undispatched) if line]
        self._skip(len(self._undispatched))
        for line in unseen:
            line.is_ready = True
        self._presses.finish([line.owner for line in unseen])
        return self.add(()) + self._output.flush()

    def _give_up_way(self) -> None:
        """Leave out only what may point to a key: hovering, and the keys that have led the focus to a button."""
        for line in self._waiting:
            if line.owner is self._presses.way and isinstance(line.record, PointerInput | WheelInput):
                line.owner = Press(is_secret=isinstance(line.record, PointerInput))
        self._presses.end_way(is_secret=is_button(self._engine.focus.node))

    def _line(self, record: Record) -> _Line:
        line = _Line(record, is_ready=True)
        if isinstance(record, Input):
            is_suspect = isinstance(record, KeyInput) or self._presses.is_masking or self._fields.shows_secret
            line.is_ready = not (is_suspect or self._waiting)
            self._undispatched.append(line)
            self._last_input = line
        elif isinstance(record, Target):
            line.cause = self._current or self._last_input
        elif isinstance(record, Start) and self._fields.shows_secret:
            self._presses.way.start.is_secret = self._engine.keyboard.is_on_keypad
            line.owner = self._presses.way if is_button(self._engine.focus.node) else None
        elif isinstance(record, Update | CancelAll):
            self._skip(self._handed_over)
            self._handed_over = len(self._undispatched)
            self._presses.settle(self._engine.clock.time, self._fields.shows_secret)
            line.during = self._presses.way if self._fields.shows_secret else None
        return line

    def _next_input(self) -> _Line:
        line = self._undispatched.popleft()
        self._handed_over = max(self._handed_over - 1, 0)
        if not isinstance(item := line.record, KeyInput):
            may_type = not line.is_ready and self._fields.shows_secret
            if isinstance(item, PointerInput):
                press = self._presses.press_of(item, may_type, self._engine.clock.time)
                line.owner = press or (self._presses.way if may_type or self._presses.is_masking else None)
            elif may_type:  # once the secret field has gone, the wheel is needed for what follows
                line.owner = self._presses.way
        return line

    def _skip(self, count: int) -> None:
        """Give up waiting for inputs that were only acted out, or were lost when an error cut their update short."""
        for _ in range(count):
            (line := self._next_input()).is_ready = True
            if isinstance(line.owner, Press) and self._engine.keyboard.is_on_keypad:
                line.owner.is_secret = True  # it may have typed before the recording began

    def _end_dispatch(self, line: _Line) -> None:
        line.is_ready, key = True, line.record
        if isinstance(key, KeyInput) and key.phase is KeyPhase.DOWN and (key.key in MOVING_KEYS or key.key == "Shift"):
            is_in_fields = all(node and field_on([node]) for node in (self._came_from, self._engine.focus.node))
            if self._fields.shows_secret and (self._presses.way.has_keys or not is_in_fields):
                line.owner = self._presses.add_to_way(key)

    def _is_decided(self) -> bool:
        first = self._waiting[0]
        owner = (first.cause or first).owner
        if not (first.cause or first).is_ready or (owner and owner.is_secret is None):
            return False
        # A key's down may itself move the focus to a secret field, which then gets its character.
        if isinstance(key := first.record, KeyInput) and key.phase is KeyPhase.DOWN and key.key not in KEPT_KEYS:
            after = self._waiting[1] if len(self._waiting) > 1 else None
            if after and isinstance(after.record, KeyInput) and after.record.phase is KeyPhase.CHAR:
                first.is_secret |= after.is_ready and after.is_secret
                return after.is_ready
        return True


class _Output:
    """Turns the lines that have been decided into the records to write."""

    def __init__(self) -> None:
        self._mask = KeyMask()
        self._is_astray = False  # a replay's focus may not be where the recorded app's was
        self._has_input = False  # written since the last update
        self._pick: list[Record] = []  # one that took no input, until it is known whether its update is merged
        self._merged: Update | None = None
        self._last_dt = 0.0  # of the last update in that

    def take(self, line: _Line) -> list[Record]:
        record, owner = line.record, (line.cause or line).owner
        if owner and owner.is_secret:
            self._is_astray = True
            if not isinstance(record, Start):
                return []
            record = replace(record, focus=None)
        way = line.during
        if isinstance(record, Update) and way and way.has_keys and way.is_secret and not self._has_input:
            # A window that sleeps has a frame for each Tab, so their number would tell how far the focus went.
            self._merged = replace(record, dt=min(record.dt + (self._merged.dt if self._merged else 0), MAX_DT))
            self._pick, self._last_dt = [], record.dt
            return []
        if isinstance(record, Handover) and (merged := self._merged) and merged.dt > self._last_dt:
            # It counts the timers of its own update, and an earlier frame may have started its work.
            self._merged = replace(merged, dt=self._last_dt)
            return [Pick(), Update(merged.dt - self._last_dt), *self.flush(), record]
        if isinstance(record, Pick) and self._is_astray and not (self._has_input or self._pick):
            self._pick = [record]
            return []
        self._has_input = isinstance(record, Input) or (self._has_input and not isinstance(record, Update))
        written = self._key(line, record) if isinstance(record, KeyInput) else [self._mask.other(record)]
        return [*self.flush(), *written]

    def flush(self) -> list[Record]:
        held: list[Record] = [Pick(), self._merged, *self._pick] if self._merged else self._pick
        self._merged, self._pick = None, []
        return held

    def _key(self, line: _Line, key: KeyInput) -> list[Record]:
        keys = self._mask.key(key, line.is_secret)
        if keys and line.focus and (self._is_astray or line.needs_focus):
            self._is_astray = not line.is_true_focus
            return [line.focus, *keys]
        return [*keys]
