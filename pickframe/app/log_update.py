"""Writing a log again, with the targets and outcomes of a replay in place of its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pickframe.scene.events import Event
from pickframe_input import Baseline, CancelAll, Handover, LeadIn, Log, LogWriter, Outcome, Record, Start, Target

from .engine import Engine
from .logged_outcomes import Outcomes


@contextmanager
def replacing(log: Log) -> Iterator[LogWriter]:
    """A writer whose file takes the log's place in one step, and only if the block raises nothing."""
    path = log.path.resolve()
    with TemporaryDirectory(prefix=".pickframe-", dir=path.parent) as folder:
        with LogWriter(new := Path(folder, path.name), log.size, log.pixel_ratio, start=0) as writer:
            yield writer
        with new.open("rb+") as file:
            os.fsync(file.fileno())
        new.replace(path)


class LogUpdate:
    """Takes the place of a `ReplayCheck`. It copies each line but those that the replay now gives."""

    def __init__(self, engine: Engine, writer: LogWriter) -> None:
        self.notes: list[str] = []
        self._engine, self._writer = engine, writer
        self._found: list[Record | None] = []  # written between updates, where a disk's error stops the replay
        self._outcomes = Outcomes(engine, lambda: self._found.append(self._outcomes.take_due()))
        self._has_begun = self._has_ended = False

    def hear(self, event: Event) -> None:
        self._found.append(self._outcomes.hear(event))

    def take(self, record: Record) -> None:
        if not self._has_begun and not isinstance(record, LeadIn | Handover | Start):
            self._has_begun, self._found = True, [self._outcomes.baseline()]
        if isinstance(record, CancelAll):
            self.finish(is_mid_update=False)
        self._write(None if isinstance(record, Target | Outcome | Baseline) else record)

    def finish(self, is_mid_update: bool) -> None:
        is_over, self._has_ended = self._has_ended or self._engine.closed or not self._has_begun, True
        self._write(None if is_over else self._outcomes.take(is_last=True))

    def close(self) -> None:
        self._outcomes.close()

    def _write(self, record: Record | None) -> None:
        found, self._found = self._found, []
        self._writer.write(*filter(None, (*found, record)))
