"""Write a log as the app runs."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

from pickframe_common.checks import strict_number

from ..entries import QueuedInput
from ..values import Input
from .lines import header_line, record_line
from .records import End, Pick, Record, Resize


class LogWriter:
    """Writes records to a new file, flushing each call, so that a crash loses at most the last line.

    `start` is the app time at which the log begins; input times are written relative to it. A file that
    exists raises `FileExistsError` unless `overwrite` is true.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        size: tuple[float, float],
        pixel_ratio: float,
        start: float,
        overwrite: bool = False,
    ) -> None:
        self.path = Path(path)
        self.start = strict_number("start", start)
        header = header_line(Resize(size, pixel_ratio))  # Checked before any file is touched.
        try:
            # backslashreplace writes a lone surrogate, which UTF-8 cannot hold, as its JSON escape.
            self._file = self.path.open(
                "w" if overwrite else "x", encoding="utf-8", errors="backslashreplace", newline="\n"
            )
        except FileExistsError:
            raise FileExistsError(
                f"{self.path} already exists: record to another file, or pass overwrite=True"
            ) from None
        self._file.write(header)
        self._file.flush()

    def pick(self, batch: Iterable[QueuedInput]) -> None:
        """Write the inputs that give these entries again, and then a `Pick`."""
        for entry in batch:
            self._file.writelines(map(self._line, entry.samples))
        self.write(Pick())

    def write(self, record: Record) -> None:
        """Write one record."""
        self._file.write(self._line(record))
        self._file.flush()

    def close(self, mid_update: bool = False) -> None:
        """Write the `end` line, without which a log counts as cut short. Does nothing a second time."""
        if not self._file.closed:
            with self._file:
                self._file.write(record_line(End(mid_update)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _line(self, record: Record) -> str:
        if isinstance(record, Input) and record.time is not None:
            record = replace(record, time=record.time - self.start)
        return record_line(record)
