"""Read a log, checking all of it before any of it is used."""

import json
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .lines import NOT_A_LOG, parse, read_header, read_record
from .records import Record, Resize, Update

MAX_LINE_LENGTH = 1_000_000
"""Characters in a line: more than the writer ever puts in one, and little enough to hold in memory."""


class LogError(ValueError):
    """A log cannot be read. The message names the file, the line if there is one, and the cause."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path = path
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{where}: {self.cause}"


class Log:
    """A checked log. The constructor reads the whole file, in constant memory, or raises `LogError`.

    Iterating reads the file again and yields the records that were checked, without the header.
    """

    size: tuple[float, float]
    """The window's size at the start, in logical pixels."""
    pixel_ratio: float
    frames: int
    """How many updates the log holds."""
    duration: float
    """The sum of their `dt`, in seconds."""
    truncated: bool
    """Whether the last line was cut short, as by a crash. That line is skipped."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._absolute = self.path.absolute()  # The working directory may change before a replay.
        self.frames, self.duration, self.truncated = 0, 0.0, False
        self._count = 0
        records = self._read()
        window = next(records, None)
        if not isinstance(window, Resize):
            raise LogError(self.path, None, "the file is empty")
        self.size, self.pixel_ratio = window.size, window.pixel_ratio
        for record in records:
            self._count += 1
            if isinstance(record, Update):
                self.frames += 1
                self.duration += record.dt

    def __iter__(self) -> Iterator[Record]:
        count = 0
        for record in islice(self._read(), 1, self._count + 1):
            count += 1
            yield record
        if count < self._count:
            raise LogError(self.path, None, "the file has become shorter since it was opened")

    def _read(self) -> Iterator[Record]:
        """The header, as a `Resize`, and then the records."""
        first = True
        for number, line in self._lines():
            try:
                values = parse(line)
                line.encode()  # Fails on the bytes that were not UTF-8.
                record = read_header(values) if first else read_record(values)
            except json.JSONDecodeError as error:
                cause = f"not valid JSON ({error.msg}: column {min(error.pos, len(line.rstrip())) + 1})"
                if first:
                    raise LogError(self.path, number, f"{NOT_A_LOG}, in UTF-8; it is {cause}") from None
                if not _is_cut_short(line, error):
                    raise LogError(self.path, number, cause) from None
                self.truncated = True
                return
            except UnicodeEncodeError:
                raise LogError(self.path, number, "not UTF-8 text: save the file as UTF-8") from None
            except (TypeError, ValueError) as error:
                raise LogError(self.path, number, str(error)) from None
            first = False
            yield record

    def _lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        try:
            if self._absolute.exists() and not self._absolute.is_file():
                raise LogError(self.path, None, "not a regular file")  # A pipe cannot be read twice.
            # surrogateescape defers a bad byte to its own line, which may be a last one cut mid-character.
            with self._absolute.open(encoding="utf-8-sig", errors="surrogateescape") as file:
                for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
                    if len(line) > MAX_LINE_LENGTH:
                        cause = f"the line is longer than {MAX_LINE_LENGTH:,} characters, as no log's is"
                        raise LogError(self.path, number, cause)
                    if not line.isspace():
                        yield number, line
        except OSError as error:
            raise LogError(self.path, None, f"cannot read the file: {error.strerror}") from None


def _is_cut_short(line: str, error: json.JSONDecodeError) -> bool:
    """Tell an unfinished last line from a finished one with a typing mistake, which must be reported."""
    if line.endswith("\n") or not line.lstrip().startswith("{"):
        return False
    return error.msg.startswith("Unterminated string") or (error.msg != "Extra data" and "}" not in line[error.pos :])
