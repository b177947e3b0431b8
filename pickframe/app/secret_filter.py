"""Holding a log's lines back until it is known whether they tell a secret, and masking or leaving out those that do."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice

from pickframe.gestures.keyboard import KeyboardState, KeyRoute, is_button
from pickframe.gestures.text_fields import Verdict, field_on
from pickframe.scene import Node
from pickframe_input import (
    CancelAll,
    Handover,
    Input,
    KeyFocus,
    KeyInput,
    KeyPhase,
    Outcome,
    Pick,
    PointerInput,
    Record,
    Signal,
    Start,
    Target,
    Update,
    WheelInput,
)
from pickframe_input.log.records import MAX_DT
from pickframe_input.log.secrets import KEPT_KEYS, MOVING_KEYS, KeyMask

from .keypad_presses import KeypadPresses, Press, Way

_MOST_HELD = 10_000  # lines; the oldest is then decided on the safe side, so that the rest can be written
_SECRET, _HARMLESS = Verdict(True), Verdict(False)


@dataclass(slots=True, eq=False)
class _Aftermath:
    """The presses and the hovering that an outcome or a signal may tell of. It is secret if any of them is."""

    sources: list[Verdict | Way]

    @property
    def is_secret(self) -> bool | None:
        verdicts = {source.is_secret for source in self.sources}
        return True if True in verdicts else None if None in verdicts else False


@dataclass(slots=True, eq=False)
class _Line:
    """A record that is held back, and what has been learnt about it."""

    record: Record
    is_ready: bool = True  # it need not wait for its dispatch, or has had it
    owner: Verdict | Way | _Aftermath = _HARMLESS  # if that is secret, the line is left out
    cause: "_Line | None" = None  # a target's input
    during: Way | None = None  # of an update while a secret field shows
    verdict: Verdict = _SECRET  # if that is secret, a key is masked
    focus: KeyFocus | None = None  # where a replay should put the focus for a key, without naming a keypad's key
    is_true_focus: bool = False
    needs_focus: bool = False  # a replay would send the key elsewhere, because there no handler pushes it


class SecretFilter:
    """Passes a log's records on in order. Secret keys are masked, and the presses that typed them are left out."""

    def __init__(self, state: Callable[[], KeyboardState], path_of: Callable[[Node], str]) -> None:
        self._state, self._path_of = state, path_of
        self._presses, self._output = KeypadPresses(), _Output()
        self._waiting: deque[_Line] = deque()
        self._for_this_update: deque[_Line] = deque()  # the inputs that are yet to be dispatched
        self._for_next_update: deque[_Line] = deque()
        self._pushed: deque[tuple[Verdict, Verdict | Way | None]] = deque()  # keys and their causes, from any thread
        self._last = self._last_input = _Line(Pick())
        self._current: _Line | None = None  # being dispatched
        self._came_from: Node | None = None  # the focus before that

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Take these records, and give all that can be written now."""
        state = self._state()
        while self._pushed:
            key, cause = self._pushed.popleft()
            if state.shows_secret or self._presses.is_masking:
                self._presses.blame(key, cause)
        for record in records:
            self._last = self._line(record, state)
            self._waiting.append(self._last)
        if len(self._waiting) > _MOST_HELD:
            self._stop_waiting(self._waiting[0], state)
        ready: list[Record] = []
        while self._waiting and self._is_decided():
            ready += self._output.take(self._waiting.popleft())
        return ready

    def expect(self, keys: list[Verdict], in_update: bool, in_handover: bool) -> None:
        """Note keys that the program has pushed. Any thread may call this."""
        cause = self._current.owner if in_update and self._current else None
        assert not isinstance(cause, _Aftermath)
        self._pushed.extend((key, cause) for key in keys)
        if in_update and in_handover and self._presses.recent and isinstance(self._last.record, Handover):
            self._last.owner = self._presses.recent[-1]  # without the press, a replay would wait for it in vain

    def watch(self, item: Input | None) -> None:
        """An input is about to be dispatched, or with None it has been."""
        state = self._state()
        if item is None:
            if self._current:
                self._end_dispatch(self._current, state)
            self._current = None
        elif any(line.record is item for line in self._for_this_update):  # not so before the recording has begun
            while (line := self._next_input(state)).record is not item:
                line.is_ready = True  # a move that has been merged into this one
            self._current, self._came_from = line, state.focus

    def judge_key(self, route: KeyRoute) -> None:
        """The key that is being dispatched has found its target, and no subscriber has heard it yet."""
        line, state = self._current, self._state()
        if line is None or not isinstance(key := line.record, KeyInput):
            return
        line.verdict, node = route.verdict, state.focus
        if route.pushed:
            route.pushed.is_secret = route.verdict.is_secret and key.key not in KEPT_KEYS
            line.needs_focus = state.shows_secret and (route.verdict.is_secret or node is None)
        else:
            line.owner = self._presses.owner_of_key(key, route.clicks and state.shows_secret, state.time) or _HARMLESS
        if route.field and route.verdict.is_secret is not None:
            node = route.field.node
        elif is_button(node) and not route.clicks:
            line.focus = KeyFocus(no_field=True)
            return
        line.focus, line.is_true_focus = KeyFocus(self._path_of(node) if node else None), node is state.focus

    def finish(self) -> list[Record]:
        """Give the rest, because the recording stops. Keys and presses that are still under way count as secret."""
        written = self.add(())
        self._for_this_update += self._for_next_update
        unseen = [self._current, *self._for_this_update]
        self._skip_inputs(self._state())
        for press in self._presses.recent:
            if press.ended == math.inf or any(line and line.owner is press for line in unseen):
                press.is_secret = True
        self._presses.settle(math.inf, shows_secret=False)
        for line in self._waiting:
            line.is_ready = True
            line.verdict = _HARMLESS if line.verdict.is_secret is None else line.verdict  # a hotkey, as nothing follows
            line.owner = _SECRET if line.owner.is_secret is None else line.owner
        return written + self.add(()) + self._output.flush()

    def _line(self, record: Record, state: KeyboardState) -> _Line:
        line, presses = _Line(record), self._presses
        if isinstance(record, Input):
            is_suspect = isinstance(record, KeyInput) or presses.is_masking or state.shows_secret
            line.is_ready = not (is_suspect or self._waiting)
            self._for_next_update.append(line)
            self._last_input = line
        elif isinstance(record, Target):
            line.cause = self._current or self._last_input
        elif isinstance(record, Outcome | Signal):
            is_on_way = state.shows_secret and presses.way.is_secret
            is_on_way = is_on_way or any(each.owner is presses.way for each in self._waiting)
            line.owner = _Aftermath([*presses.recent, presses.way] if is_on_way else [*presses.recent])
        elif isinstance(record, Start) and state.shows_secret:
            presses.way.start = Verdict(state.is_on_keypad)
            line.owner = presses.way if is_button(state.focus) else _HARMLESS
        elif isinstance(record, Update | CancelAll):
            self._skip_inputs(state)
            self._for_this_update, self._for_next_update = self._for_next_update, deque()
            presses.settle(state.time, state.shows_secret)
            line.during = presses.way if state.shows_secret else None
        return line

    def _next_input(self, state: KeyboardState) -> _Line:
        line, presses = self._for_this_update.popleft(), self._presses
        may_type = not line.is_ready and state.shows_secret
        if isinstance(line.record, PointerInput):
            press = presses.press_of(line.record, may_type, state.time)
            line.owner = press or (presses.way if may_type or presses.is_masking else _HARMLESS)
        elif isinstance(line.record, WheelInput) and may_type:  # once the field has gone, what follows needs the wheel
            line.owner = presses.way
        return line

    def _skip_inputs(self, state: KeyboardState) -> None:
        """Give up waiting for inputs that were only acted out, or were lost when an error cut their update short."""
        while self._for_this_update:
            (line := self._next_input(state)).is_ready = True
            if isinstance(line.owner, Press) and state.is_on_keypad:
                line.owner.is_secret = True  # it may have typed before the recording began

    def _end_dispatch(self, line: _Line, state: KeyboardState) -> None:
        line.is_ready, key = True, line.record
        if isinstance(key, KeyInput) and key.phase is KeyPhase.DOWN and (key.key in MOVING_KEYS or key.key == "Shift"):
            is_in_fields = all(node and field_on([node]) for node in (self._came_from, state.focus))
            if state.shows_secret and (self._presses.way.has_keys or not is_in_fields):
                line.owner = self._presses.add_to_way(key)

    def _stop_waiting(self, first: _Line, state: KeyboardState) -> None:
        """Of a way, only what may point to a key is left out: hovering, and keys that led the focus to a button."""
        owner = first.owner
        if isinstance(owner, _Aftermath):
            owner = next((source for source in owner.sources if source.is_secret is None), owner)
        if isinstance(owner, Way) and owner.is_secret is None:
            for line in self._waiting:
                if line.owner is owner and isinstance(line.record, PointerInput | WheelInput):
                    line.owner = _SECRET if isinstance(line.record, PointerInput) else _HARMLESS
            self._presses.decide(owner, is_button(state.focus))
        elif isinstance(owner, Press) and owner.is_secret is None:
            owner.is_secret = True
        for line in islice(self._waiting, 2):  # a key's down waits for its character
            line.verdict = _SECRET if line.verdict.is_secret is None else line.verdict

    def _is_decided(self) -> bool:
        first = self._waiting[0]
        if not (source := first.cause or first).is_ready or None in (source.owner.is_secret, first.verdict.is_secret):
            return False
        # A key's down may itself move the focus to a secret field, which then gets its character.
        if isinstance(key := first.record, KeyInput) and key.phase is KeyPhase.DOWN and key.key not in KEPT_KEYS:
            after = self._waiting[1] if len(self._waiting) > 1 else None
            if after and isinstance(after.record, KeyInput) and after.record.phase is KeyPhase.CHAR:
                first.verdict = _SECRET if after.is_ready and after.verdict.is_secret else first.verdict
                return after.is_ready and after.verdict.is_secret is not None
        return True


class _Output:
    """Turns the lines that have been decided into the records to write."""

    def __init__(self) -> None:
        self._mask = KeyMask()
        self._is_astray = False  # a replay's focus may not be where the recorded app's was
        self._lacks_outcome = False  # one has been left out, so the next ones do not list all that has changed
        self._has_input = False  # written since the last update
        self._pick: list[Record] = []  # one that took no input, until it is known whether its update is merged
        self._merged: Update | None = None
        self._last_dt = 0.0  # of the last update in that

    def take(self, line: _Line) -> list[Record]:
        record = line.record
        if (line.cause or line).owner.is_secret:
            self._is_astray = True
            self._lacks_outcome |= isinstance(record, Outcome | Signal)
            if not isinstance(record, Start):
                return []
            record = replace(record, focus=None)
        if isinstance(record, Outcome) and self._lacks_outcome:
            record = replace(record, partial=True)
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
        keys = self._mask.key(key, bool(line.verdict.is_secret))
        if keys and line.focus and (self._is_astray or line.needs_focus):
            self._is_astray = not line.is_true_focus
            return [line.focus, *keys]
        return [*keys]
