"""Making an app pick and update as a recording says."""

import os
import time
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace

from pickframe.events.cascade import raise_first
from pickframe.scene.view import Window
from pickframe_input import (
    CancelAll,
    EvemuRecording,
    InputQueue,
    Log,
    LogError,
    Phase,
    Pick,
    PointerInput,
    Record,
    Resize,
    Target,
    Update,
    is_evemu,
)

from .engine import Engine, Errors
from .targets import ReplayMismatch, TargetCheck

_KEPT_ERRORS = 10


class Playback:
    """The whole file is validated on construction, before anything is dispatched."""

    def __init__(self, engine: Engine, path: str | os.PathLike[str]) -> None:
        window = engine.window
        self.log = EvemuRecording(path, window.size, window.pixel_ratio) if is_evemu(path) else Log(path)
        self._engine = engine
        self._queue = InputQueue()  # not the app's own, where live input goes on waiting
        self._errors: Errors = []
        self.has_targets = False
        pushed = picked = False
        pressed_frames = 0  # from the first that dispatches a down
        self._require_window(Resize(self.log.size, self.log.pixel_ratio))
        for record in self.log:
            if isinstance(record, Resize):
                self._require_window(record)
            self.has_targets |= isinstance(record, Target)
            pushed |= isinstance(record, PointerInput) and record.phase is Phase.DOWN
            picked |= pushed and isinstance(record, Pick)
            pressed_frames += picked and isinstance(record, Update)
        self._has_presses = pressed_frames > int(self.log.ends_mid_update)

    def frames(self, check: bool) -> Iterator[int]:
        """Play it, yielding the number of each frame once that is done.

        As in `run`, a subscriber's error stops nothing, and the first is raised at the end. With `check`, the
        first hit that differs from the log's raises `ReplayMismatch`.
        """
        engine, log = self._engine, self.log
        if check and self._has_presses and not self.has_targets:
            raise LogError(log.path, None, "it does not say what its presses hit, so there is nothing to check")
        if log.truncated:
            warnings.warn(f"{log.path} was cut short; replaying up to its last whole line", stacklevel=3)
        held_before = {key for key, pointer in engine.dispatcher.pointers.items() if pointer.presses}
        targets = TargetCheck(log.path, engine.views)
        subscription = engine.emitter.events.filter(lambda _: check).subscribe(targets.hear)
        self._start, self._began = engine.clock.time, time.perf_counter()
        engine.ask_for_window(Window.checked(log.size, log.pixel_ratio))
        try:
            for record in log:
                if isinstance(record, Target):
                    if check:
                        targets.expect(record)
                    continue
                if (engine.closed and not check) or not all(isinstance(error, Exception) for error in self._errors):
                    break
                if engine.closed:
                    continue  # to the next target, if it closed sooner than it did in the log
                if isinstance(record, Update | CancelAll):
                    targets.expect_no_more()
                self._apply(record)
                if isinstance(record, Update):
                    targets.frame += 1
                    yield targets.frame
            if not log.ends_mid_update:
                targets.expect_no_more()
        except ReplayMismatch as mismatch:
            if engine.closed:
                mismatch.add_note(f"The app closed in frame {targets.frame} of {log.frames}")
            self._errors.insert(0, mismatch)
        finally:
            subscription.dispose()
            if not engine.closed:
                if len(self._queue):
                    if not log.truncated:
                        warnings.warn(f"{log.path} ends with input that no pick and update follow", stacklevel=3)
                    engine.pick(self._queue.take())
                # Nothing will release these now. The next frame cancels them, so the replay's events stay the log's.
                held = [x for key, x in engine.dispatcher.pointers.items() if x.presses and key not in held_before]
                engine.input.push(*(PointerInput(Phase.CANCEL, *x.position, x.number, x.device) for x in held))
        raise_first(self._errors)

    def _apply(self, record: Record) -> None:
        engine = self._engine
        match record:
            case Pick():
                engine.pick(self._queue.take())
            case Update(dt):
                engine.screen.pause(engine.clock.time + dt - self._start - (time.perf_counter() - self._began))
                if not engine.closed:
                    # What handlers push is in the log already, as input of a later pick.
                    with engine.input.ignoring_this_thread() if isinstance(self.log, Log) else nullcontext():
                        self._keep(engine.update(dt))
                if engine.screen.is_watched and not engine.closed:
                    engine.draw()
            case Resize(size, pixel_ratio):
                engine.ask_for_window(Window.checked(size, pixel_ratio))
            case CancelAll():
                self._keep(engine.end_presses())
            case Target():
                pass
            case _:
                self._queue.push(record if record.time is None else replace(record, time=self._start + record.time))

    def _keep(self, errors: Errors) -> None:
        room = len(self._errors) < _KEPT_ERRORS
        self._errors += [error for error in errors if room or not isinstance(error, Exception)]

    def _require_window(self, resize: Resize) -> None:
        try:
            Window.checked(resize.size, resize.pixel_ratio)
        except ValueError as error:
            raise LogError(self.log.path, None, str(error)) from None
