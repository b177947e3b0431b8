"""The thread-safe queue between the sources and the frame."""

import itertools
import logging
import reprlib
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

from pickframe_common.attributes import field_error

from .coalescing import MoveRun, QueuedInput
from .palms import Palms
from .presses import Presses, Verdict
from .source import InputOverflowError, QueueFeed, Source
from .stamps import SourceClock
from .values import Button, Device, Input, KeyInput, Phase, PointerId, PointerInput

_log = logging.getLogger("pickframe")

Gate: TypeAlias = Callable[[Input], object]
"""A host's function that returns False for an input that the app must not have."""

MAX_QUEUED = 200_000
"""The most inputs that may wait, coalesced moves included. Only an app that has stopped taking input reaches it."""

_LEAVING, _RELEASING = (Phase.LEAVE, Phase.CANCEL), (Phase.UP, Phase.CANCEL)

_Source = TypeVar("_Source", bound=Source)
_Add: TypeAlias = Callable[[Input, Source | None], Verdict]


@dataclass(slots=True)
class _Batch:
    """All that has come since a frame last took the input."""

    entries: dict[MoveRun | int, MoveRun | QueuedInput] = field(default_factory=dict)
    """An ordered set: a run moves to the end in constant time. Single inputs are keyed by a number."""
    open_runs: dict[PointerId, MoveRun] = field(default_factory=dict)
    clocks: dict[MoveRun | int, SourceClock] = field(default_factory=dict)
    """For the entries whose source stamps by a clock of its own."""
    samples: int = 0
    has_release: bool = False


class InputQueue:
    """Holds input from any thread, in order, until a frame takes it.

    A pointer's moves merge into one entry, which stands where the latest of them came. Only a key, a `palm`, or
    that pointer's own down, up, cancel, leave or wheel ends the run. Nothing else is ever merged.

    With `palm_rejection`, a touch is dropped if it is more than 150 logical pixels across, or if it lands near a pen
    that is down or has moved 2 pixels in the last half second. One that grows that large is cancelled. So is one that
    a pen comes near, unless it is in a pinch or is dragging a node other than that pen's. Near is within 350, or half
    the screen's shorter side if that is less; and once the pen has leant by 15 degrees, only on that side. Each source
    has its own pens, and so has pushed input. Input without a `time` is judged as it is pushed, by the app's clock or
    by the real time between its steps, whichever has run farther.
    """

    def __init__(
        self,
        wake: Callable[[], None] | None = None,
        *,
        size: Callable[[], tuple[float, float]] = lambda: (1.0, 1.0),
        time: Callable[[], float] = lambda: 0.0,
        idle_time: Callable[[], float] = lambda: 0.0,
        backlog: Callable[[], int] = lambda: 0,
        pushed: Callable[[tuple[Input, ...]], None] = lambda inputs: None,
        palm_rejection: bool = False,
    ) -> None:
        """`wake` is called after input arrives, on the pushing thread and with no lock held.

        Sources read the window's `size` and the app's `time`, and `idle_time` counts the real seconds between its
        steps. `backlog` counts inputs that were taken and still wait elsewhere, which use up room as those in here
        do. `pushed` is given the inputs of each `push`, on the pushing thread.
        """
        self._wake, self._size, self._time, self._backlog = wake, size, time, backlog
        self._pushed, self._palm_rejection, self._idle_time = pushed, palm_rejection, idle_time
        self._palms = {id(None): self._new_palms(None)}  # By the source's id.
        self._pointers = itertools.count(1 << 32)
        self._lock = threading.Lock()
        self._batch = _Batch()
        self._source_clocks: dict[int, SourceClock] = {}  # By the source's id.
        self._gate: Gate | None = None
        self._hovering: set[PointerId] = set()  # The mice and pens that have had input let in since they last left.
        self._presses = Presses(MAX_QUEUED)
        self._sources: dict[int, Source] = {}  # By id, since a source need not be hashable.
        self._closed = False
        self._ignored_thread: int | None = None

    if not TYPE_CHECKING:  # A type checker that saw this would accept any name.

        def __setattr__(self, name, value):
            if not (name.startswith("_") or hasattr(type(self), name)):  # A misspelt gate would let everything in.
                raise AttributeError(*field_error(self, name).args)
            super().__setattr__(name, value)

    def __len__(self) -> int:
        """How many entries `take` would return."""
        with self._lock:
            return len(self._batch.entries)

    @property
    def release_waiting(self) -> bool:
        """Whether a pointer's up or cancel is among what waits."""
        return self._batch.has_release

    @property
    def palm_rejection(self) -> bool:
        """Whether palms are kept from the app."""
        return self._palm_rejection

    @property
    def gate(self) -> Gate | None:
        """None, or a host's function of each input, whose False withholds that input from the app.

        It is called as the input is pushed, on that thread and with no lock held. A press is judged once, at its
        down, and a key's up follows its down. Cancels, leaves and replays are never withheld. If the gate raises,
        the error is logged and the input is let in.
        """
        return self._gate

    @gate.setter
    def gate(self, gate: Gate | None) -> None:
        if gate is not None and not callable(gate):
            raise TypeError(f"gate must be a function of one input, or None, not {reprlib.repr(gate)}")
        self._gate = gate

    def push(self, *inputs: Input) -> None:
        """Add inputs, with no other thread's between them.

        Past 200,000 waiting inputs, anything that needs more room raises `InputOverflowError`, once the
        rest of the call's inputs are dealt with. The moves and the end of a refused press are dropped
        without another error; the end of an accepted press or key always gets in.
        """
        self.push_for_driver(inputs, may_be_palms=True)

    def push_for_driver(self, inputs: tuple[Input, ...], may_be_palms: bool) -> None:
        """As `push`. Unless the inputs `may_be_palms`, none is a palm or makes one."""
        if not self.ignores_this_thread():
            self._pushed(inputs)
            self._push(None, *inputs, may_be_palms=may_be_palms)

    def ignores_this_thread(self) -> bool:
        return self._ignored_thread == threading.get_ident()

    @contextmanager
    def ignoring_this_thread(self) -> Iterator[None]:
        """Within the `with` block, drop whatever the calling thread gives to `push`."""
        self._ignored_thread = threading.get_ident()
        try:
            yield
        finally:
            self._ignored_thread = None

    def take(self, until: float | None = None) -> list[QueuedInput]:
        """Remove and return everything that waits, oldest first. Works after `close` too.

        `until` is the app's time in the update that will dispatch it, if that is known. The times that a platform
        gave come out on the app's clock, and no later than that.
        """
        with self._lock:
            batch, self._batch = self._batch, _Batch()
        entries, clocks = batch.entries, batch.clocks
        taken = {key: entry.to_entry() if isinstance(entry, MoveRun) else entry for key, entry in entries.items()}
        for clock in set(clocks.values()):
            keys, now = [key for key, its in clocks.items() if its is clock], self._time()
            end = now if until is None else until
            taken.update(zip(keys, clock.convert([taken[key] for key in keys], max(now, end), end), strict=True))
        return list(taken.values())

    def attach(self, source: _Source) -> _Source:
        """Start a source that feeds this queue, and return it."""
        if isinstance(source, type) or not all(callable(getattr(source, name, None)) for name in ("start", "stop")):
            raise TypeError(f"source must be an object with start(push) and stop(), not {reprlib.repr(source)}")
        with self._lock:
            self._require_open()
            if id(source) in self._sources:
                raise ValueError(f"{source!r} is already attached to this input queue")
            self._sources[id(source)] = source
            palms = self._palms[id(source)] = self._new_palms(source)
        push, held = partial(self._push, source), partial(self._held_buttons, source)
        stamp_by = partial(self._source_clocks.__setitem__, id(source))
        is_palm = partial(self._would_drop, palms)
        try:
            source.start(QueueFeed(push, self._size, self._time, self._pointers, held, stamp_by, palms, is_palm))
        except BaseException:
            self._release(source)
            raise
        return source

    def detach(self, source: Source) -> None:
        """Stop a source, cancel the presses it holds and release its keys. Does nothing a second time."""
        with self._lock:
            if id(source) not in self._sources:
                return
        try:
            source.stop()  # Not under the lock: it may wait for a thread that is pushing.
        finally:
            self._release(source)

    def close(self) -> None:
        """Detach every source and refuse later pushes. What waits, cancels included, can still be taken."""
        with self._lock:
            self._closed = True
            sources = list(self._sources.values())
        with ExitStack() as stack:  # One source that fails to stop does not leave the others running.
            for source in reversed(sources):
                stack.callback(self.detach, source)

    def _push(self, source: Source | None, *inputs: Input, may_be_palms: bool = True) -> None:
        for item in inputs:
            if not isinstance(item, Input):
                raise TypeError(
                    "push takes PointerInput, WheelInput and KeyInput values, one an argument, "
                    f"not {reprlib.repr(item)}"
                )
        withheld = None if (gate := self._gate) is None else self._ask(gate, source, inputs)
        now, rejects = self._time(), self._palm_rejection and may_be_palms
        with self._lock:
            if source is None:
                self._require_open()
            elif id(source) not in self._sources:
                return  # Its thread lost a race with detach, which has ended its presses.
            verdicts, samples = [], self._batch.samples
            for item, is_withheld in zip(inputs, withheld or itertools.repeat(False), strict=False):
                add = self._withhold if is_withheld else self._add
                verdicts.append(self._add_unless_palm(item, source, add, now) if rejects else add(item, source))
            has_grown = self._batch.samples > samples
        if self._wake is not None and (has_grown or Verdict.ACCEPT in verdicts):
            self._wake()
        if Verdict.REFUSE in verdicts:
            raise InputOverflowError(
                f"refused {verdicts.count(Verdict.REFUSE):,} of {len(inputs):,} inputs: {MAX_QUEUED:,} are "
                "already waiting or held down. Step or update the app between pushes, and end every press."
            )

    def _ask(self, gate: Gate, source: Source | None, inputs: tuple[Input, ...]) -> list[bool] | None:
        """Which inputs the gate withholds. All are judged before any is added, so that they stay together."""
        with self._lock:
            if self._closed if source is None else id(source) not in self._sources:
                return None
            asked = self._presses.for_gate(inputs)
        return [is_asked and _withholds(gate, item) for item, is_asked in zip(inputs, asked, strict=True)]

    def _new_palms(self, source: Source | None) -> Palms:
        return Palms(self._size, lambda pointer: bool(self._presses.held_by(source, pointer)), self._idle_time)

    def _would_drop(self, palms: Palms, touch: PointerInput) -> bool:
        now = self._time()
        with self._lock:
            return self._palm_rejection and palms.is_palm(touch, now)

    def _add_unless_palm(self, item: Input, source: Source | None, add: _Add, now: float) -> Verdict:
        """Call `add`, unless this is a palm's input. A pen's is followed even if a gate withholds it."""
        if not isinstance(item, PointerInput) or item.device is Device.MOUSE:
            return add(item, source)
        palms = self._palms[id(source)]
        if item.device is Device.TOUCH:
            may_be_palm = item.phase is Phase.DOWN or item.id in self._presses.buttons
            return self._drop_palm(item, source) if may_be_palm and palms.is_palm(item, now) else add(item, source)
        touches = [last for last in self._presses.latest_of(source) if last.device is Device.TOUCH]
        if not (reached := palms.follow_pen(item, touches, now)):
            return add(item, source)
        # Only dispatch knows which touches are in a gesture. It learns first what the pen is over, and ends the palms
        # before the pen presses or lifts, so that they hold nothing that it wants.
        verdict = add(replace(item, phase=Phase.MOVE), source)
        for touch in reached:
            self._add(replace(touch, phase=Phase.PALM, time=item.time), source)
        return verdict if item.phase is Phase.MOVE else add(item, source)

    def _drop_palm(self, item: PointerInput, source: Source | None) -> Verdict:
        """Cancel a touch if it had begun, and let in no more of it."""
        if item.id in self._presses.buttons:
            # A down's cancel is of an earlier finger with that number, whose release was lost.
            self._add(replace(_as_phase(item, Phase.CANCEL), palm=item.phase is not Phase.DOWN), source)
        if item.phase not in _RELEASING:
            self._presses.drop_press(item, source)
        return Verdict.DROP

    def _withhold(self, item: Input, source: Source | None) -> Verdict:
        """Keep an input from the app. Returns ACCEPT if a leave or a cancel was queued in its place."""
        verdict = Verdict.WITHHOLD
        if isinstance(item, PointerInput):
            held = self._presses.buttons.get(item.id, {})
            if item.phase is Phase.DOWN and item.button in held:  # The release of the earlier press was lost.
                verdict = self._add(_as_phase(item, Phase.CANCEL), source)
            elif item.phase is Phase.MOVE and not held and item.id in self._hovering:
                self._append(_as_phase(item, Phase.LEAVE), source)  # Like the end of a press, it needs no room.
                verdict = Verdict.ACCEPT
        self._presses.withhold(item, source)
        return verdict

    def _add(self, item: Input, source: Source | None) -> Verdict:
        room = self._batch.samples + self._backlog() < MAX_QUEUED
        if isinstance(item, PointerInput) and item.phase is Phase.MOVE:
            return self._add_move(item, source, room)
        verdict = self._presses.judge(item, source, room)
        if verdict is Verdict.ACCEPT:
            self._append(item, source)
        return verdict

    def _append(self, item: Input, source: Source | None) -> None:
        batch = self._batch
        if isinstance(item, KeyInput):
            batch.open_runs.clear()
        else:
            pointer = item.id
            batch.open_runs.pop(pointer, None)
            if item.device is not Device.TOUCH:
                self._hovering.add(pointer)
            elif item.time is not None:
                # Gestures compare fingers by their stamps, so no earlier move may be merged into a later run.
                batch.open_runs = {key: run for key, run in batch.open_runs.items() if key[0] is not item.device}
            if isinstance(item, PointerInput):
                if item.phase is Phase.PALM:  # What a touch is doing is judged by the moves that came before this.
                    batch.open_runs.clear()
                batch.has_release |= item.phase in _RELEASING or item.phase is Phase.PALM
                if item.phase in _LEAVING:
                    self._hovering.discard(pointer)
        if clock := self._source_clocks.get(id(source)):
            batch.clocks[batch.samples] = clock
        batch.entries[batch.samples] = QueuedInput(item)
        batch.samples += 1

    def _add_move(self, move: PointerInput, source: Source | None, room: bool) -> Verdict:
        pointer, batch = move.id, self._batch
        run, clock = batch.open_runs.get(pointer), self._source_clocks.get(id(source))
        if run is not None and batch.clocks.get(run) is not clock:
            run = None  # The times of one run are on one clock.
        # A move that joins a run needs no room: it can take the place of the run's oldest.
        verdict = self._presses.judge(move, source, room or run is not None)
        if verdict is not Verdict.ACCEPT:
            return self._withhold(move, source) if verdict is Verdict.WITHHOLD else verdict
        if run is None:
            run = batch.open_runs[pointer] = MoveRun()
            if move.device is not Device.TOUCH:
                self._hovering.add(pointer)
        batch.entries[run] = batch.entries.pop(run, run)  # The run moves to the end.
        if clock:
            batch.clocks[run] = clock
        batch.samples += run.add(move, self._presses.buttons.get(pointer, {}), room)
        return verdict

    def _held_buttons(self, source: Source, pointer: PointerId) -> set[Button]:
        with self._lock:
            return self._presses.held_by(source, pointer)

    def _release(self, source: Source) -> None:
        with self._lock:
            self._sources.pop(id(source), None)
            self._source_clocks.pop(id(source), None)
            self._palms.pop(id(source), None)
            ends = self._presses.ends(source)
            for end in ends:
                self._add(end, source)
            self._presses.forget_refused(source)
        if ends and self._wake is not None:
            self._wake()

    def _require_open(self) -> None:
        if self._closed:
            raise RuntimeError("this input queue is closed: an app takes no input after close()")


def _withholds(gate: Gate, item: Input) -> bool:
    """Only False withholds, so that neither an error nor a forgotten `return` leaves the app deaf."""
    try:
        answer = gate(item)
    except Exception:
        # The input is not named, since it may be a key of a password.
        _log.exception("app.input.gate raised an error, so the %s was let in", type(item).__name__)
        return False
    return answer is False or answer is np.False_


def _as_phase(item: PointerInput, phase: Phase) -> PointerInput:
    return replace(item, phase=phase, button=Button.LEFT, pressure=None)
