"""Writing what an app does to a log."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pickframe.events.values import Event, EventType
from pickframe_input import LogWriter, Phase, PointerInput, Target, Update, Waiting

from .engine import Engine
from .targets import node_path, target_of


@contextmanager
def recording(engine: Engine, path: str | os.PathLike[str], overwrite: bool) -> Iterator[None]:
    def write_target(event: Event) -> None:
        if target := target_of(event, engine.views):
            writer.write(target)

    with LogWriter(path, engine.window.size, engine.window.pixel_ratio, engine.clock.time, overwrite) as writer:
        _write_presses(engine, writer)
        if waiting := [picked.waiting for picked in engine.intake.picked if not picked.resting]:
            writer.pick(waiting)
        engine.logs.append(writer)
        # A handler may start the recording. What the rest of that update dispatches is not in the log.
        updates = engine.updates
        subscription = engine.emitter.events.filter(lambda _: engine.updates > updates).subscribe(write_target)
        try:
            yield
        finally:
            subscription.dispose()
            engine.logs.remove(writer)


def _write_presses(engine: Engine, writer: LogWriter) -> None:
    """Begin a log with the presses that are under way, or their moves and clicks would mean nothing in it."""
    held = [(pointer, *item) for pointer in engine.dispatcher.pointers.values() for item in pointer.presses.items()]
    if not held:
        return
    writer.pick(
        Waiting(PointerInput(Phase.DOWN, *press.position, pointer.number, pointer.device, button, pointer.modifiers))
        for pointer, button, press in held
    )
    writer.write(Update(0))
    for pointer, _, press in held:
        node, instance = pointer.capture[0]
        writer.write(Target(EventType.POINTER_DOWN.value, press.position, node_path(node, engine.views), instance))
