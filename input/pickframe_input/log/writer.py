"""Write a log as the app runs."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from pickframe_common.checks import strict_number
from pickframe_common.files import open_private

from ..values import MAX_TIME, Input, PointerInput, clamped
from .lines import header_line, record_line
from .records import End, Handover, Record, Resize


class LogWriter:
    """Writes records to a file that only its owner can read, flushing each call, so that a crash loses at most that.

    `start` is the app time at which the log begins; input times are written relative to it. A file that
    exists raises `FileExistsError` unless `overwrite` is true. A write that fails raises `OSError` and closes the
    file, which then reads as cut short.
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
            self._file = open_private(self.path, overwrite)
        except FileExistsError:
            raise FileExistsError(
                f"{self.path} already exists: record to another file, or pass overwrite=True"
            ) from None
        self._put(header)

    def write(self, *records: Record) -> None:
        """Write records, a line each."""
        self._put("".join(map(self._line, records)))

    def close(self, mid_update: bool = False) -> None:
        """Write the `end` line, without which a log counts as cut short. Does nothing a second time."""
        if not self._file.closed:
            with self._file:
                self._put(record_line(End(mid_update)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _line(self, record: Record) -> str:
        if isinstance(record, Input | Handover) and record.time is not None:
            record = replace(record, time=clamped(record.time - self.start, MAX_TIME))
        if isinstance(record, PointerInput) and record.shown is not None:
            record = replace(record, shown=clamped(record.shown - self.start, MAX_TIME))
        return record_line(record)

    def _put(self, lines: str) -> None:
        try:
            # backslashreplace writes a lone surrogate, which UTF-8 cannot hold, as its JSON escape.
            self._file.write(lines.encode(errors="backslashreplace"))
            self._file.flush()
        except OSError:
            with suppress(OSError):
                self._file.close()
            raise
