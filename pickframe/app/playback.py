"""Making an app pick and update as a recording says."""

import os
import time
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from pickframe.constants import TIME_TOLERANCE
from pickframe.events.cascade import raise_first
from pickframe.events.clock import HandoverGate
from pickframe.events.pointer import Pointer
from pickframe.picking.pick_stage import Radii
from pickframe.scene.view import Rect, Window, box_of
from pickframe_input import (
    Baseline,
    CancelAll,
    DrawnOver,
    EvemuRecording,
    GuiInput,
    Handover,
    HostCamera,
    Input,
    InputQueue,
    KeyFocus,
    KeyInput,
    LeadIn,
    Log,
    LogError,
    LogWriter,
    Outcome,
    Phase,
    Pick,
    PointerId,
    PointerInput,
    Record,
    Resize,
    Signal,
    Start,
    Target,
    TouchRadius,
    Update,
    is_evemu,
)
from pickframe_input.log.secrets import STAND_IN

from .engine import Engine, Errors
from .lead_in import catch_up
from .log_update import LogUpdate
from .logged_cameras import CameraTrack
from .logged_frames import FrameTrack
from .logged_hits import ReplayMismatch, node_path
from .replay_check import ReplayCheck

THREAD_TIMEOUT = 10.0
"""Seconds that a replay waits for work from another thread."""

_KEPT_ERRORS = 10


class Playback:
    """Replays one log into an engine. The whole file is validated on construction, before anything is dispatched."""

    def __init__(self, engine: Engine, path: str | os.PathLike[str]) -> None:
        window = engine.window
        self.log = EvemuRecording(path, window.size, window.pixel_ratio) if is_evemu(path) else Log(path)
        self._engine = engine
        # Live input goes on waiting in the app's own queue. A log holds what was let in, and evemu what a device said.
        has_palms = engine.input.palm_rejection and not isinstance(self.log, Log)
        self._queue = InputQueue(size=lambda: engine.window.size, time=engine.clock.read, palm_rejection=has_palms)
        self._errors: Errors = []
        self._frame = 0
        self.first_error: tuple[int, BaseException] | None = None
        """The first that a subscriber raised, and the frame in which it did. The lead-in is frame 0."""
        self.check: ReplayCheck | None = None
        """That of a checked replay, once it has begun."""
        self._gui_inputs: list[Input] = []  # of the next pick
        self._resizing: list[Resize | HostCamera] = []  # put off until the host has run its frames of the old size
        self._radii: Radii | None = None  # the log's, once it has given them
        self._logged_start = self.log.start if isinstance(self.log, Log) else None
        self._is_format_1 = isinstance(self.log, Log) and self.log.format == 1
        self.works_host = not isinstance(self.log, Log) or self.log.format >= 3
        self._handover_names: set[str] = set()
        self._shown_times: list[float] = []
        self._focus: str | None = None
        self._next_focus: KeyFocus | None = None
        self._key_focuses: dict[int, KeyFocus] = {}  # by the id of a key that has yet to be dispatched
        self._signals: list[Signal] = []  # of the next update
        self.has_targets = self.has_outcomes = self.has_cameras = self.has_host_frames = self._has_masked_keys = False
        pushed = picked = False
        pressed_frames = 0  # from the first that dispatches a down
        self._require_fit(size := Resize(self.log.size, self.log.pixel_ratio))
        for record in self.log:
            if isinstance(record, Resize):
                self._require_fit(size := record)
            elif isinstance(record, HostCamera):
                self._require_fit(size, record.rect)
                self.has_cameras = True
            elif isinstance(record, Handover):
                self._handover_names.add(record.name)
            elif isinstance(record, Start):
                self._focus = record.focus
            elif isinstance(record, PointerInput) and record.shown is not None:
                self._shown_times.append(record.shown)
            self.has_targets |= isinstance(record, Target)
            self.has_host_frames |= isinstance(record, Pick) and record.host_frames > 0
            self.has_outcomes |= isinstance(record, Baseline | Outcome)
            pushed |= isinstance(record, PointerInput) and record.phase is Phase.DOWN
            picked |= pushed and isinstance(record, Pick)
            pressed_frames += picked and isinstance(record, Update)
        self._has_presses = pressed_frames > int(self.log.ends_mid_update)

    @property
    def can_be_checked(self) -> bool:
        return self.has_targets or (self.has_outcomes and not self._has_presses)

    @property
    def start(self) -> float:
        """The app's time when the log's first frame would begin: the recording's own, unless the app is past that."""
        return max(self._engine.clock.time, self._logged_start or 0.0)

    def frames(self, check: bool, timeout: float = THREAD_TIMEOUT, update: LogWriter | None = None) -> Iterator[int]:
        """Play it, yielding the number of each frame once that is done.

        As in `run`, a subscriber's error stops nothing, and the first is raised at the end. With `check`, the
        first hit or outcome that differs from the log's raises `ReplayMismatch`. `timeout` is for other threads' work.
        With `update`, it plays as a log of the latest format, and is written there with the replay's own outcomes.
        """
        engine, log = self._engine, self.log
        if check and self._has_presses and not self.has_targets:
            raise LogError(log.path, None, "it does not say what its presses hit, so there is nothing to check")
        if log.truncated:
            warnings.warn(f"{log.path} was cut short; replaying up to its last whole line", stacklevel=3)
        held_before = self._held_pointers()
        self._frame = 0
        self.check = ReplayCheck(engine, log.path, self.has_outcomes) if check else None
        judge = self.check or (LogUpdate(engine, update) if update else None)
        subscription = engine.events.subscribe(judge.hear if judge else None)
        self._start, self._radii = self.start, None
        self._gate = HandoverGate(self._handover_names, timeout)
        self._notes: list[str] = []  # what may explain a mismatch
        self._cameras = CameraTrack(engine.views)
        self._shown = FrameTrack(engine, self._start, self._shown_times)
        self._ahead = self._updates()
        self._next: tuple[Update, list[Handover]] | None = None
        self._own_radii = self._set_radii = engine.pick_stage.radii
        engine.ask_for_window(Window.checked(log.size, log.pixel_ratio))
        engine.replays.append(self)
        engine.picker.has_old_rules = not update and isinstance(log, Log) and log.format < 3
        engine.dispatcher.watchers.append(self._focus_for)
        try:
            self._keep(engine.lay_out())  # the recorded app had been laid out for that size before its first pick
            if self._logged_start is not None:
                self._lead_in(self._logged_start)
            self._shown.keep_due()
            self._began = time.perf_counter()
            for record in map(self._with_time, log):
                if (engine.closed and not judge) or self._is_interrupted():
                    break
                if judge:
                    judge.take(record)
                if engine.closed:
                    continue  # to the next target, if it closed sooner than it did in the log
                self._frame += isinstance(record, Update)
                item = record.item if isinstance(record, GuiInput) else record
                self._has_masked_keys |= isinstance(item, KeyInput) and item.key == STAND_IN
                self._apply(record)
                if isinstance(record, Update):
                    yield self._frame
            self._finish_resizing(Pick())
            if judge:
                judge.finish(log.ends_mid_update)
        except ReplayMismatch as mismatch:
            if engine.closed:
                mismatch.add_note(f"The app closed in frame {self._frame} of {log.frames}")
            for name in sorted(self._gate.shared):
                self._notes.append(f"Several subscriptions hand work to {name}, and it may have come in another order")
            if self._has_masked_keys:
                self._notes.append(f"Any keys typed into a secret field or into ImGui were replayed as {STAND_IN!r}")
            for note in (*(judge.notes if judge else ()), *self._notes, *self._cameras.notes()):
                mismatch.add_note(note)
            self._errors.insert(0, mismatch)
        finally:
            subscription.dispose()
            if judge:
                judge.close()
            engine.replays.remove(self)
            engine.keyboard.skips_fields = False
            engine.picker.has_old_rules = False
            engine.dispatcher.watchers.remove(self._focus_for)
            engine.clock.hold_handovers(None)
            self._use_radii(None)
            if not engine.closed:
                if len(self._queue):
                    if not log.truncated:
                        warnings.warn(f"{log.path} ends with input that no pick and update follow", stacklevel=3)
                    engine.pick(self._queue.take())
                # Nothing will release these now. The next frame cancels them, so the replay's events stay the log's.
                held = [pointer for key, pointer in self._held_pointers().items() if key not in held_before]
                engine.input.push(*(PointerInput(Phase.CANCEL, *x.position, x.number, x.device) for x in held))
        raise_first(self._errors)

    def _lead_in(self, start: float) -> None:
        """Bring the clock to where the recording began, at full speed and without drawing."""
        engine = self._engine
        if engine.clock.time > start + TIME_TOLERANCE:
            self._notes.append(
                f"The recording began at {start:g} s on the app's clock and this replay at {engine.clock.time:g} s, "
                "so whatever moves with time may differ"
            )
        engine.clock.hold_handovers(self._gate)
        is_listed = True
        for dt, handovers in catch_up(self.log, start, engine.clock.time, is_fresh=not engine.updates):
            if engine.closed or self._is_interrupted():
                return
            if handovers is None and is_listed:
                is_listed = False
                self._notes.append("Threads handed over more work before the recording than a log lists")
                engine.clock.hold_handovers(None)
            self._update(Update(dt), handovers or [], start)
        self._gate.wait_anew()  # what was missing may have come of input before the recording
        engine.clock.hold_handovers(self._gate)
        if self._focus is not None and not engine.closed:
            self._move_focus(self._focus)

    def _focus_for(self, item: Input | None) -> None:
        focus = self._key_focuses.pop(id(item), None)
        self._engine.keyboard.skips_fields = focus is not None and focus.no_field
        if focus and not focus.no_field:
            self._move_focus(focus.path)

    def _move_focus(self, path: str | None) -> None:
        focus, views = self._engine.focus, self._engine.views
        focus.move_to(next((node for node in focus.stops() if node_path(node, views) == path), None))

    def _updates(self) -> Iterator[tuple[Update, list[Handover]]]:
        """Each update with its handovers, whose lines come after its own."""
        update, handovers = None, list[Handover]()
        for record in self.log:
            if isinstance(record, Update):
                if update:
                    yield update, handovers
                update, handovers = record, []
            elif isinstance(record, Handover):
                handovers.append(record)
        if update:
            yield update, handovers

    def _coming(self) -> tuple[Update, list[Handover]]:
        """The next update to be played. Only a log that needs this is read a second time."""
        self._next = self._next or next(self._ahead, None)
        return self._next or (Update(0), [])

    def _update(self, update: Update, handovers: list[Handover], start: float) -> None:
        engine = self._engine
        self._gate.expect([replace(handover, time=start + handover.time) for handover in handovers])
        signals, self._signals = self._signals, []
        with self._ignoring_pushes():
            self._keep(engine.update(update.dt, update.release_waiting, signals))
        self._shown.keep_due()
        for name in self._gate.take_overdue():
            self._notes.append(
                f"At {engine.clock.time:g} s the recorded app ran {name}, which another thread or observe_on had "
                f"handed to its scheduler. No such work came in {self._gate.timeout:g} s, so the replay went on "
                "without it; if that work is slow, give the replay a longer timeout"
            )
            warnings.warn(f"{self.log.path}: {self._notes[-1]}", stacklevel=5)

    def _pick(self, record: Pick) -> None:
        engine, gui_inputs, self._gui_inputs = self._engine, self._gui_inputs, []
        self._use_radii(self._radii)
        self._cameras.hold()
        record = self._finish_resizing(record)
        for item in gui_inputs:
            engine.note_gui_input(item)
        with self._ignoring_pushes():
            engine.pick(self._queue.take(), record)
        self._shown.drop_used()
        for item in gui_inputs:
            if engine.host and not engine.closed:
                engine.host.send_to_gui(item)

    def _finish_resizing(self, pick: Pick) -> Pick:
        """Run each of the host's frames at the size that it had. A pick may see a picture of the old size."""
        engine, waiting, self._resizing = self._engine, self._resizing, []
        for record in waiting:
            if isinstance(record, HostCamera):
                self._cameras.take(record)
            elif engine.host and not engine.closed:
                is_seen = record.host_frames == pick.host_frames
                for camera in (each for each in waiting if is_seen and isinstance(each, HostCamera)):
                    self._cameras.place(camera)
                with self._ignoring_pushes():
                    engine.host.choose_picture(pick if is_seen else Pick(True, record.host_frames, blank=True), True)
                pick = replace(pick, same_picture=pick.same_picture or is_seen)
                if not engine.closed:
                    engine.ask_for_window(Window.checked(record.size, record.pixel_ratio))
        return pick

    def _ignoring_pushes(self) -> AbstractContextManager[None]:
        """What handlers and a host's draw function push is in the log already, as input of a later pick."""
        return self._engine.input.ignoring_this_thread() if isinstance(self.log, Log) else nullcontext()

    def _use_radii(self, radii: Radii | None) -> None:
        """Pick with these radii, or with None restore the app's own, which a handler may have changed meanwhile."""
        stage = self._engine.pick_stage
        if stage.radii != self._set_radii:
            self._own_radii = stage.radii
        stage.radii = self._set_radii = self._own_radii if radii is None else radii

    def _held_pointers(self) -> dict[PointerId, Pointer]:
        return {key: pointer for key, pointer in self._engine.in_progress().pointers.items() if pointer.presses}

    def _is_interrupted(self) -> bool:
        return not all(isinstance(error, Exception) for error in self._errors)

    def _with_time(self, record: Record) -> Record:
        """In format 1 a press lasts until the update that dispatches its up, and so may be long."""
        if self._is_format_1 and isinstance(record, PointerInput) and record.phase is Phase.UP and record.time is None:
            return replace(record, time=self._engine.clock.time + self._coming()[0].dt - self._start)
        return record

    def _apply(self, record: Record) -> None:
        engine = self._engine
        if isinstance(record, Update | CancelAll):
            self._finish_resizing(Pick())
        match record:
            case Resize() if engine.host and record.host_frames > engine.host.frames_begun:
                self._resizing.append(record)
            case Resize() | HostCamera() if self._resizing:
                self._resizing.append(record)
            case Pick():
                self._pick(record)
            case GuiInput(item):
                self._gui_inputs.append(item)
            case Update(dt):
                engine.screen.pause(engine.clock.time + dt - self._start - (time.perf_counter() - self._began))
                handovers = self._coming()[1] if self._handover_names or self._is_format_1 else []
                self._next = None
                if not engine.closed:
                    self._cameras.hold()
                    self._update(record, handovers, self._start)
                if engine.screen.is_watched and not engine.closed:
                    engine.draw()
            case Resize(size, pixel_ratio):
                engine.ask_for_window(Window.checked(size, pixel_ratio))
            case CancelAll():
                self._keep(engine.end_presses())
            case TouchRadius(touch, mouse):
                self._radii = Radii(touch, mouse)
            case HostCamera():
                self._cameras.take(record)
            case DrawnOver():
                engine.note_drawn_over()
            case KeyFocus():
                self._next_focus = record
            case Signal():
                self._signals.append(record)
            case Target() | Handover() | LeadIn() | Start() | Baseline() | Outcome():
                pass
            case _:
                item = replace(record, time=None if record.time is None else self._start + record.time)
                if isinstance(item, PointerInput) and item.shown is not None:
                    item = replace(item, shown=self._shown.take(item.shown))
                if self._next_focus and isinstance(item, KeyInput):
                    self._key_focuses[id(item)], self._next_focus = self._next_focus, None
                self._queue.push(item)

    def _keep(self, errors: Errors) -> None:
        if errors and not self.first_error:
            self.first_error = self._frame, errors[0]
        room = len(self._errors) < _KEPT_ERRORS
        self._errors += [error for error in errors if room or not isinstance(error, Exception)]

    def _require_fit(self, resize: Resize, rect: Rect = None) -> None:
        try:
            box_of(rect, Window.checked(resize.size, resize.pixel_ratio))
        except ValueError as error:
            raise LogError(self.log.path, None, str(error)) from None
