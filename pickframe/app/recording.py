"""Writing what an app does to a log, and playing a log back."""

from __future__ import annotations

import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pickframe.picking.view import Window
from pickframe_input import CancelAll, InputQueue, Log, LogError, Pick, Resize, Target, Update

if TYPE_CHECKING:
    from .app import App


def play(app: App, log: Log) -> Iterator[int]:
    """Make the app pick and update as the log says. Yields the number of each frame once it is done."""
    for resize in (Resize(log.size, log.pixel_ratio), *(r for r in log if isinstance(r, Resize))):
        try:
            Window.checked(resize.size, resize.pixel_ratio)
        except ValueError as error:
            raise LogError(log.path, None, str(error)) from None
    if log.truncated:
        warnings.warn(f"{log.path} was cut short; replaying up to its last whole line", stacklevel=3)
    queue = InputQueue()  # not the app's own, where live input goes on waiting
    start, began, frame = app.time, time.perf_counter(), 0
    app._set_window(Window.checked(log.size, log.pixel_ratio))
    for record in log:
        if app.closed:
            return
        match record:
            case Pick():
                app._pick(queue.take())
            case Update(dt):
                app._screen.pause(app.time + dt - start - (time.perf_counter() - began))
                if app.closed:
                    return
                app.update(dt)
                app._show_replay()
                frame += 1
                yield frame
            case Resize(size, pixel_ratio):
                app._set_window(Window.checked(size, pixel_ratio))
            case CancelAll():
                app._cancel_all()
            case Target():
                pass
            case _:
                queue.push(record if record.time is None else replace(record, time=start + record.time))
    if len(queue) and not app.closed:
        app._pick(queue.take())
