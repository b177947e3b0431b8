"""Read a log, checking all of it before any of it is used."""

import json
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .lines import NOT_A_LOG, parse, read_header, read_record
from .records import MAX_LEAD_IN, End, Handover, LeadIn, Pick, Record, Resize, Start, Update
from .text import LogError, numbered_lines


class Log:
    """A checked log. The constructor reads the whole file, in constant memory, or raises `LogError`.

    Iterating reads the file again and yields the records that were checked, without the header and the end.
    """

    format: int
    start: float | None
    """The app's time when the recording began, if the log says."""
    size: tuple[float, float]
    """The window's size at the start, in logical pixels."""
    pixel_ratio: float
    frames: int
    """How many updates the log holds."""
    duration: float
    """The sum of their `dt`, in seconds."""
    truncated: bool
    """Whether the `end` line is missing, as after a crash. An unfinished last line is skipped."""
    ends_mid_update: bool
    """Whether the recording stopped during its last update, so that some of that update's targets may be missing."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._absolute = self.path.absolute()  # The working directory may change before a replay.
        self.frames, self.duration, self.truncated, self.ends_mid_update = 0, 0.0, True, True
        self.start, self._count = None, 0
        records = self._read()
        window = next(records, None)
        if not isinstance(window, Resize):
            raise LogError(self.path, None, "the file is empty")
        self.size, self.pixel_ratio = window.size, window.pixel_ratio
        for record in records:
            if isinstance(record, End):
                self.truncated, self.ends_mid_update = False, record.mid_update
                continue
            self._count += 1
            if isinstance(record, Update):
                self.frames += 1
                self.duration += record.dt
            elif isinstance(record, Start):
                self.start = record.time

    def __iter__(self) -> Iterator[Record]:
        count = 0
        for record in islice(self._read(), 1, self._count + 1):
            if not isinstance(record, End):
                count += 1
                yield record
        if count < self._count:
            raise LogError(self.path, None, "the file has become shorter since it was opened")

    def _read(self) -> Iterator[Record | End]:
        """The header, as a `Resize`, and then the records."""
        first, end, order = True, None, _Order()
        for number, line in numbered_lines(self._absolute, self.path):
            if end is not None:
                raise LogError(self.path, number, f"the log ended at line {end}: its `end` line must be the last")
            try:
                values = parse(line)
                line.encode()  # Fails on the bytes that were not UTF-8.
                record: Record | End
                if first:
                    self.format, record = read_header(values)
                else:
                    order.check(record := read_record(values, self.format))
            except json.JSONDecodeError as error:
                cause = f"not valid JSON ({error.msg}: column {min(error.pos, len(line.rstrip())) + 1})"
                if first:
                    raise LogError(self.path, number, f"{NOT_A_LOG}, in UTF-8; it is {cause}") from None
                if not _is_cut_short(line, error):
                    raise LogError(self.path, number, cause) from None
                return
            except UnicodeEncodeError:
                raise LogError(self.path, number, "not UTF-8 text: save the file as UTF-8") from None
            except (TypeError, ValueError) as error:
                raise LogError(self.path, number, str(error)) from None
            first, end = False, number if isinstance(record, End) else None
            yield record


class _Order:
    """Checks that the lines which tell of the time before the recording come first, and the counts of frames."""

    def __init__(self) -> None:
        self._begun = self._updated = False
        self._lead_in = self._host_frames = 0

    def check(self, record: Record | End) -> None:
        if isinstance(record, LeadIn | Start) and self._begun:
            raise ValueError("lead_in lines and then one start line must come before the inputs, picks and updates")
        if isinstance(record, Handover) and not self._updated:
            raise ValueError("a handover must follow the update or lead_in in which it ran")
        if isinstance(record, Pick) and record.host_frames:
            if record.host_frames < self._host_frames:
                raise ValueError(f"host_frames cannot fall, and an earlier pick has {self._host_frames}")
            self._host_frames = record.host_frames
        if isinstance(record, LeadIn):
            self._lead_in += record.count
            if self._lead_in > MAX_LEAD_IN:
                raise ValueError(f"the lead_in lines count more than {MAX_LEAD_IN:,} updates: use fewer, longer ones")
        elif not isinstance(record, Handover):
            self._begun = True
        if isinstance(record, LeadIn | Start | Update):
            self._updated = not isinstance(record, Start)


def _is_cut_short(line: str, error: json.JSONDecodeError) -> bool:
    """Tell an unfinished last line from a finished one with a typing mistake, which must be reported."""
    if line.endswith("\n") or not line.lstrip().startswith("{"):
        return False
    return error.msg.startswith("Unterminated string") or (error.msg != "Extra data" and "}" not in line[error.pos :])
