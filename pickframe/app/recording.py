"""Writing what an app does to a log, and playing a log back."""

import os
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pickframe.events.cascade import raise_first
from pickframe.events.pointer import Pointer
from pickframe.picking.view import Window
from pickframe_input import (
    CancelAll,
    InputQueue,
    Log,
    LogError,
    LogWriter,
    Phase,
    Pick,
    PointerInput,
    Resize,
    Target,
    Update,
    Waiting,
)

from .engine import Engine

_KEPT_ERRORS = 10


def play(engine: Engine, log: Log) -> Iterator[int]:
    """Make the app pick and update as the log says. Yields the number of each frame once it is done.

    As in `run`, a subscriber's error stops nothing. The first is raised at the end.
    """
    for resize in (Resize(log.size, log.pixel_ratio), *(r for r in log if isinstance(r, Resize))):
        try:
            Window.checked(resize.size, resize.pixel_ratio)
        except ValueError as error:
            raise LogError(log.path, None, str(error)) from None
    if log.truncated:
        warnings.warn(f"{log.path} was cut short; replaying up to its last whole line", stacklevel=3)
    queue = InputQueue()  # not the app's own, where live input goes on waiting
    errors: list[BaseException] = []
    held_before = {key for key, pointer in engine.dispatcher.pointers.items() if pointer.presses}
    start, began, frame = engine.clock.time, time.perf_counter(), 0
    engine.ask_for_window(Window.checked(log.size, log.pixel_ratio))
    for record in log:
        if engine.closed:
            break
        match record:
            case Pick():
                engine.pick(queue.take())
            case Update(dt):
                engine.screen.pause(engine.clock.time + dt - start - (time.perf_counter() - began))
                if engine.closed:
                    break
                errors += engine.update(dt)
                if errors and not all(isinstance(error, Exception) for error in errors):
                    break
                del errors[_KEPT_ERRORS:]
                if engine.screen.is_watched and not engine.closed:
                    engine.draw()
                frame += 1
                yield frame
            case Resize(size, pixel_ratio):
                engine.ask_for_window(Window.checked(size, pixel_ratio))
            case CancelAll():
                errors += engine.end_presses()
            case Target():
                pass
            case _:
                queue.push(record if record.time is None else replace(record, time=start + record.time))
    if not engine.closed:
        if len(queue):
            engine.pick(queue.take())
        # Nothing will release these now. The next frame cancels them, so the replay's own events stay the log's.
        held = [x for key, x in engine.dispatcher.pointers.items() if x.presses and key not in held_before]
        engine.input.push(*(PointerInput(Phase.CANCEL, *x.position, x.number, x.device) for x in held))
    raise_first(errors)


@contextmanager
def recording(engine: Engine, path: str | os.PathLike[str], overwrite: bool) -> Iterator[None]:
    with LogWriter(path, engine.window.size, engine.window.pixel_ratio, engine.clock.time, overwrite) as writer:
        _log_presses(writer, engine.dispatcher.pointers.values())
        if waiting := [picked.waiting for picked in engine.intake.picked if not picked.resting]:
            writer.pick(waiting)
        engine.logs.append(writer)
        try:
            yield
        finally:
            engine.logs.remove(writer)


def _log_presses(writer: LogWriter, pointers: Iterable[Pointer]) -> None:
    """Begin a log with the presses that are under way, or their moves and clicks would mean nothing in it."""
    downs = [
        Waiting(PointerInput(Phase.DOWN, *press.position, pointer.number, pointer.device, button, pointer.modifiers))
        for pointer in pointers
        for button, press in pointer.presses.items()
    ]
    if downs:
        writer.pick(downs)
        writer.write(Update(0))
