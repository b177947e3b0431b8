"""The lines of a recording, and the error that names one."""

from collections.abc import Iterator
from pathlib import Path

MAX_LINE_LENGTH = 1_000_000
"""Characters in a line: more than the writer ever puts in one, and little enough to hold in memory."""


class LogError(ValueError):
    """A log cannot be read. The message names the file, the line if there is one, and the cause."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = path, line, cause

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{where}: {self.cause}"


def numbered_lines(file: Path, path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers. Errors call the file `path`."""
    try:
        if file.exists() and not file.is_file():
            raise LogError(path, None, "not a regular file")  # A pipe cannot be read twice.
        # surrogateescape defers a bad byte to its own line, which may be a last one cut mid-character.
        with file.open(encoding="utf-8-sig", errors="surrogateescape") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    cause = f"the line is longer than {MAX_LINE_LENGTH:,} characters, as no log's is"
                    raise LogError(path, number, cause)
                if not line.isspace():
                    yield number, line
    except OSError as error:
        raise LogError(path, None, f"cannot read the file: {error.strerror}") from None
