"""Writing what an app does to a log."""

import errno
import logging
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby

from pickframe.constants import SLOP
from pickframe.events.pointer import Pointer, Press
from pickframe.gestures.text_fields import Verdict
from pickframe.picking.pick_stage import Radii
from pickframe.scene.events import Event, EventType, KeyEvent
from pickframe_input import (
    Button,
    CancelAll,
    DrawnOver,
    GuiInput,
    Input,
    LogWriter,
    Phase,
    Pick,
    PointerInput,
    QueuedInput,
    Record,
    Resize,
    Signal,
    Start,
    Target,
    TouchRadius,
    Update,
)

from .engine import Engine
from .logged_cameras import CameraWatch
from .logged_hits import node_path
from .logged_outcomes import Outcomes
from .secret_filter import SecretFilter

_log = logging.getLogger("pickframe")

_PAST_ANY_SLOP = max(SLOP.values()) + 1
_LONGEST_FRAME = 2.0  # seconds; before any longer one the app was asleep, and a replay should not wait that out
# The disk's faults. Any other error in making the file, such as a folder that is not there, is the caller's to see.
_DISK_FAULTS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EPIPE


@contextmanager
def recording(engine: Engine, path: str | os.PathLike[str], overwrite: bool) -> Iterator["Recording"]:
    recorder = Recording(engine, path, overwrite)
    engine.logs.append(recorder)
    engine.dispatcher.watchers.append(recorder.watch)
    subscription = engine.events.subscribe(recorder.hear)
    try:
        recorder.begin()
        yield recorder
    finally:
        subscription.dispose()
        engine.logs.remove(recorder)
        engine.dispatcher.watchers.remove(recorder.watch)
        recorder.close()


class Recording:
    """Logs an engine's frames, and never raises into them: if the file fails, it says so once and writes no more.

    It begins between updates, so a log that a handler starts holds nothing of the update under way.
    """

    def __init__(self, engine: Engine, path: str | os.PathLike[str], overwrite: bool) -> None:
        self.failed = False
        self._engine, self._path = engine, path
        self._begun = False
        self._is_mid_update = False  # from an update's line to its outcome; Ctrl-C can leave it so
        self._outcomes: Outcomes | None = None
        self._window = engine.window
        self._host_frames = 0  # as of the last pick
        self._radii: Radii | None = None
        self._secrets = SecretFilter(engine.keyboard.state, lambda node: node_path(node, engine.views))
        self._cameras = CameraWatch(engine.views)
        try:
            self._writer = LogWriter(path, self._window.size, self._window.pixel_ratio, engine.clock.time, overwrite)
        except OSError as error:
            if error.errno not in _DISK_FAULTS:
                raise
            self._fail(error)

    def begin(self) -> None:
        engine = self._engine
        if self._begun or self.failed or engine.updating:
            return
        self._begun = True
        self._write_presses()
        self._is_mid_update = False
        if waiting := [picked.queued for picked in engine.pick_stage.picked if not picked.resting]:
            self._pick(waiting)
        if engine.pick_stage.is_waiting:
            self.take(engine.pick_stage.unpicked)

    def take(self, batch: Iterable[QueuedInput]) -> None:
        self.begin()
        if self._begun:
            if (radii := self._engine.pick_stage.radii) != self._radii:
                self._radii = radii
                self._add(TouchRadius(*radii))
            inputs = (item for entry in batch for item in entry.samples)
            self._add(*self._cameras.changes(), *inputs)

    def write(self, record: Record) -> None:
        self.begin()
        self._is_mid_update |= isinstance(record, Update)
        if isinstance(record, Pick):
            self._host_frames = record.host_frames
        if isinstance(record, GuiInput) and self._engine.keyboard.state().shows_secret:
            return  # the GUI may be that field's keypad
        if self._outcomes and isinstance(record, CancelAll) and not self._is_mid_update:
            self._write_last_outcome(self._outcomes)
        if self._outcomes and isinstance(record, Signal):
            is_slider = record in self._engine.signals.from_outside and isinstance(record.value, int | float | None)
            if is_slider or not self._outcomes.is_hushed():
                self._add(Signal(*self._engine.keyboard.known_secrets.masked([record.name, record.value])))
        elif self._outcomes:
            self._add(*(self._cameras.changes() if isinstance(record, Update) else ()), record)

    def expect(self, pushed: list[Verdict]) -> None:
        if not self.failed:
            self._secrets.expect(pushed, self._engine.clock.is_pinned_here(), self._engine.clock.is_handing_over)

    def watch(self, item: Input | None) -> None:
        self._secrets.watch(item)
        self._add()

    def hear(self, event: Event) -> None:
        if not self._outcomes or self.failed:
            return
        if isinstance(event, KeyEvent):
            route, host = self._engine.keyboard.route, self._engine.host
            is_guis = host is not None and host.gui_may_be_typing()
            self._secrets.judge_key(route._replace(verdict=Verdict(True)) if is_guis else route)
        if (target := self._outcomes.hear(event)) and not self._is_interrupted():
            self._add(target)

    def close(self) -> None:
        is_mid_update = self._is_mid_update or self._engine.updating
        if self._outcomes:
            if not (is_mid_update or self._engine.closed):
                self._write_last_outcome(self._outcomes)
            self._outcomes.close()
        self._write(self._secrets.finish())
        if not self.failed:
            try:
                self._writer.close(is_mid_update)
            except OSError as error:
                self._fail(error)

    def _end_update(self, outcomes: Outcomes) -> None:
        if not self._is_interrupted():
            self._add(outcomes.take_due())
            self._is_mid_update = False

    def _write_last_outcome(self, outcomes: Outcomes) -> None:
        """A host steps the app as each frame begins, so the outcome has what a frame did after the last pick."""
        if (host := self._engine.host) and host.frames_begun > self._host_frames:
            self.write(Pick(host_frames=host.frames_begun))
        self._add(outcomes.take(is_last=True))

    def _is_interrupted(self) -> bool:
        """Whether Ctrl-C has cut a subscriber short. A replay would run all of it, and so differ from here on."""
        return any(isinstance(error, KeyboardInterrupt) for error in self._engine.update_errors)

    def _pick(self, batch: Iterable[QueuedInput]) -> None:
        self.take(batch)
        self._add(Pick())

    def _add(self, *records: Record | None) -> None:
        """Write these records, and any that were held back, as far as the first that may yet prove secret."""
        if not self.failed:
            self._write(self._secrets.add(filter(None, records)))

    def _write(self, ready: list[Record]) -> None:
        if ready and not self.failed:
            try:
                self._writer.write(*ready)
            except OSError as error:
                self._fail(error)

    def _fail(self, error: OSError) -> None:
        self.failed = True
        _log.error(
            "the recording has stopped, because %s cannot be written: %s. The app goes on.",
            os.fspath(self._path),
            error.strerror or error,
        )

    def _write_start(self, time: float) -> None:
        """Say how the app's clock came to `time`, from which the log's own times count."""
        engine = self._engine
        self._writer.start = time
        focus = engine.focus.node
        self._add(*engine.history.lead_in(), Start(time, None if focus is None else node_path(focus, engine.views)))
        outcomes: Outcomes = Outcomes(engine, lambda: self._end_update(outcomes))
        self._outcomes = outcomes
        self._add(outcomes.baseline())
        if engine.window != self._window:  # a handler began the recording, and then resized the app
            self._add(Resize(engine.window.size, engine.window.pixel_ratio))
        self._add(*self._cameras.changes(), DrawnOver() if engine.views.are_drawn_over else None)

    def _write_presses(self) -> None:
        """Log made-up input for the presses under way, so that in a replay each ends in a click only if it does now.

        Each is picked at the time of the picture that it was made in, so that it hits a thing which has moved since.
        """
        engine, now = self._engine, self._engine.clock.time
        held = [(each, *item) for each in engine.in_progress().pointers.values() for item in each.presses.items()]
        held.sort(key=lambda item: item[2].seen)

        def seen(press: Press) -> float:
            return max(press.seen, min(press.since, now) - _LONGEST_FRAME, 0.0)

        time = min(seen(held[0][2]), now) if held else now
        self._write_start(time)
        if not held:
            return

        def update(until: float, holds_timers: bool = True) -> None:
            nonlocal time
            before, time = time, min(max(until, time), now)
            self.write(Update(time - before, release_waiting=holds_timers))

        for _, group in groupby(held, key=lambda item: item[2].seen):
            downs = list(group)
            if seen(first := downs[0][2]) > time:
                update(seen(first))
            self._pick(_acted(Phase.DOWN, press.position, pointer, button) for pointer, button, press in downs)
            update(first.since)
            for pointer, _, press in downs:
                node, instance = pointer.capture[0]
                path = node_path(node, engine.views)
                self.write(Target(EventType.POINTER_DOWN.value, press.position, path, instance))
        if (waited := min((press.since + press.waited for *_, press in held if press.strayed), default=0)) > time:
            update(waited, holds_timers=False)
        moves = []
        for pointer, _, press in held:
            if press.strayed and math.dist(press.position, pointer.position) < _PAST_ANY_SLOP:  # it has come back
                moves.append(_acted(Phase.MOVE, (press.position[0] + _PAST_ANY_SLOP, press.position[1]), pointer))
            if press.strayed or pointer.position != press.position:
                moves.append(_acted(Phase.MOVE, pointer.position, pointer))
        self._pick(moves)
        update(time)  # the moves come first, since they may rule out a long press
        update(now, holds_timers=False)


def _acted(phase: Phase, position: tuple[float, float], pointer: Pointer, button: Button = Button.LEFT) -> QueuedInput:
    who = pointer.number, pointer.device
    return QueuedInput(PointerInput(phase, *position, *who, button, pointer.modifiers, screen=pointer.screen))
