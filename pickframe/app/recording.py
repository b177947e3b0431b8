"""Writing what an app does to a log."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pickframe.constants import LONG_PRESS_TIME, SLOP
from pickframe.events.pointer import Pointer, Press
from pickframe.scene.events import Event, EventType
from pickframe_input import Button, LogWriter, Phase, PointerInput, QueuedInput, Record, Target, Update

from .engine import Engine
from .targets import node_path, target_of

_PAST_ANY_SLOP = max(SLOP.values()) + 1


@contextmanager
def recording(engine: Engine, path: str | os.PathLike[str], overwrite: bool) -> Iterator[None]:
    with _Recorder(engine, path, overwrite) as recorder:
        recorder.begin()
        engine.logs.append(recorder)
        subscription = engine.emitter.events.subscribe(recorder.hear)
        try:
            yield
        finally:
            subscription.dispose()
            engine.logs.remove(recorder)
            recorder.close(mid_update=engine.updating)


class _Recorder(LogWriter):
    """Begins between updates, so a log that a handler starts holds nothing of the update under way."""

    def __init__(self, engine: Engine, path: str | os.PathLike[str], overwrite: bool) -> None:
        super().__init__(path, engine.window.size, engine.window.pixel_ratio, engine.clock.time, overwrite)
        self._engine = engine
        self._begun = False

    def begin(self) -> None:
        if self._begun or self._engine.updating:
            return
        self._begun = True
        self._write_presses()
        if waiting := [picked.queued for picked in self._engine.pick_stage.picked if not picked.resting]:
            self.pick(waiting)

    def pick(self, batch: Iterable[QueuedInput]) -> None:
        self.begin()
        if self._begun:
            super().pick(batch)

    def write(self, record: Record) -> None:
        self.begin()
        super().write(record)

    def hear(self, event: Event) -> None:
        if self._begun and (target := target_of(event, self._engine.views)):
            self.write(target)

    def _write_presses(self) -> None:
        """Act out the presses that are under way, so that each goes on to click, or not, as it really does."""
        engine = self._engine

        def age(press: Press) -> float:
            return 0.0 if press.strayed else min(max(engine.clock.time - press.since, 0.0), LONG_PRESS_TIME)

        held = [(each, *item) for each in engine.dispatcher.pointers.values() for item in each.presses.items()]
        if not held:
            return
        held.sort(key=lambda item: -age(item[2]))
        left = age(held[0][2])
        self.start -= left
        for pointer, button, press in held:
            self.pick([_acted(Phase.DOWN, press.position, pointer, button)])
            self.write(Update(left - age(press)))
            left = age(press)
            node, instance = pointer.capture[0]
            self.write(Target(EventType.POINTER_DOWN.value, press.position, node_path(node, engine.views), instance))
        moves = []
        for pointer, _, press in held:
            if press.strayed and math.dist(press.position, pointer.position) < _PAST_ANY_SLOP:  # it has come back
                moves.append(_acted(Phase.MOVE, (press.position[0] + _PAST_ANY_SLOP, press.position[1]), pointer))
            if press.strayed or pointer.position != press.position:
                moves.append(_acted(Phase.MOVE, pointer.position, pointer))
        self.pick(moves)
        self.write(Update(left))


def _acted(phase: Phase, position: tuple[float, float], pointer: Pointer, button: Button = Button.LEFT) -> QueuedInput:
    return QueuedInput(PointerInput(phase, *position, pointer.number, pointer.device, button, pointer.modifiers))
