"""The error that a load raises, and helpers that make its message say where in the file the fault is."""

from collections.abc import Iterator
from contextlib import contextmanager


class ModelError(ValueError):
    """A model file cannot be loaded. The message names the file and the cause."""


class UnusableError(ValueError):
    """A file or picture is absent, out of reach or damaged. A model that only takes colours from it can do without."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put `where` in front of the message of any ValueError raised inside."""
    try:
        yield
    except ValueError as error:
        kind = UnusableError if isinstance(error, UnusableError) else ValueError
        raise kind(f"{where}: {error}") from error


@contextmanager
def dispensable(faults: list[str]) -> Iterator[None]:
    """End the block at an UnusableError, and add that to `faults`. Any other, such as a limit's, ends the load."""
    try:
        yield
    except UnusableError as error:
        faults.append(f"colours are missing from {error}")


def quoted(text: str) -> str:
    """Shorten and escape text from a file, so that it is safe to print on a terminal."""
    return repr(text if len(text) <= 120 else text[:120] + "...")
